"""The older home of `mindspore.train.metrics.metric`."""

from mindspore._paths import offer

__getattr__ = offer(__name__, "mindspore.train.metrics.metric", "mindspore.train.metrics.classification")
