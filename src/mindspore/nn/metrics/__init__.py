"""The older home of `mindspore.train.metrics`."""

from mindspore._paths import deferred

__getattr__ = deferred(__name__, {}, "mindspore.train.metrics")
