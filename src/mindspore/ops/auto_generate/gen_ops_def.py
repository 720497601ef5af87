"""One of the paths that programs import operators from. Each of these paths offers them all."""

from mindspore._paths import offer

__getattr__ = offer(__name__, "mindspore.ops.auto_generate")
