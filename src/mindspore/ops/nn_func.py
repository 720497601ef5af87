"""One of the paths that programs import functions from. Each of these paths offers them all."""

from mindspore._paths import offer

__getattr__ = offer(__name__, "mindspore.ops.functional")
