"""Measuring where a program spends its time."""

from mindspore.profiler.profiling import Profiler as Profiler
