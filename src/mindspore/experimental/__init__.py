"""Interfaces that MindSpore calls experimental."""

from mindspore._paths import deferred

__getattr__ = deferred(__name__, {"MapParameter": "mindspore.experimental.map_parameter"})
