"""One of the paths that programs import operator classes from. Each of these paths offers them all."""

from mindspore._paths import offer

__getattr__ = offer(__name__, "mindspore.ops.operations")
