"""A path that programs import samplers from."""

from mindspore._paths import offer

__getattr__ = offer(__name__, "mindspore.dataset.engine.samplers")
