"""MindRecord, MindSpore's file format for data sets."""

from mindspore._paths import deferred
from mindspore.mindrecord.filereader import FileReader as FileReader
from mindspore.mindrecord.filewriter import FAILED as FAILED, SUCCESS as SUCCESS, FileWriter as FileWriter

__getattr__ = deferred(__name__, dict.fromkeys(["ImageNetToMR", "MnistToMR"], "mindspore.mindrecord.converters"))
