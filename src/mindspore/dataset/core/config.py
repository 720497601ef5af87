"""A path that programs import the settings of datasets from."""

from mindspore._paths import offer

__getattr__ = offer(__name__, "mindspore.dataset.config")
