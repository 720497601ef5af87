"""Datasets and their operations. This path offers all the names of `mindspore.dataset`."""

from mindspore._paths import offer

__getattr__ = offer(__name__, "mindspore.dataset")
