"""A path that programs import image transforms from."""

from mindspore._paths import offer

__getattr__ = offer(__name__, "mindspore.dataset.vision")
