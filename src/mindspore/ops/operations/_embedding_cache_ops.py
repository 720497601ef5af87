"""One of the paths that programs import operator classes from. Each of these paths offers them all."""

from mindspore._paths import OPERATOR_CLASSES, offer

__getattr__ = offer(__name__, *OPERATOR_CLASSES)
