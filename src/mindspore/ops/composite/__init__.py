"""Operators on functions, and the functions that older programs import from here."""

from mindspore._paths import deferred
from mindspore.ops.composite import math_ops as math_ops

__getattr__ = deferred(__name__, {}, "mindspore.ops.functional", "mindspore.ops.composite._presets")

# The rest of this file is written by tools/exports.py.
# ruff: noqa: RUF022, RUF100
# isort: off
# fmt: off
from mindspore.ops.composite.base import GradOperation
from mindspore.ops.composite.mapping import HyperMap, Map, MultitypeFuncGraph, add_flags, core, hyper_add
from mindspore.ops.functional import (
    batch_dot, clip_by_global_norm, clip_by_value, count_nonzero, cummin, dot, gamma, laplace, matmul, mm, multinomial,
    normal, ones_like, poisson, repeat_elements, repeat_interleave, sequence_mask, tail, tensor_dot, uniform, vecdot,
    zeros_like, zip_operation,
)

__all__ = [
    "GradOperation", "HyperMap", "Map", "MultitypeFuncGraph", "add_flags", "batch_dot", "clip_by_global_norm",
    "clip_by_value", "core", "count_nonzero", "cummin", "dot", "gamma", "hyper_add", "laplace", "matmul", "mm",
    "multinomial", "normal", "ones_like", "poisson", "repeat_elements", "repeat_interleave", "sequence_mask", "tail",
    "tensor_dot", "uniform", "vecdot", "zeros_like", "zip_operation",
]
