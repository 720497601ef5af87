"""A path that programs import text transforms from."""

from mindspore._paths import offer

__getattr__ = offer(__name__, "mindspore.dataset.text")
