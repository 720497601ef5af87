"""The path of `parallel._transformer.layers` in MindSpore 1.x."""

from mindspore._paths import offer

__getattr__ = offer(__name__, "mindspore.parallel._transformer.layers")
