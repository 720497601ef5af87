"""Operators that MindSpore keeps out of its public list."""

from mindspore._paths import offer

__getattr__ = offer(__name__, "mindspore.ops.operations")

# The rest of this file is written by tools/exports.py.
# isort: split
from mindspore.ops.inner.dynamic import ConvertToDynamic, ErrorOnDynamicShapeInput, GpuConvertToDynamicShape
from mindspore.ops.inner.updates import Lamb

__all__ = ["ConvertToDynamic", "ErrorOnDynamicShapeInput", "GpuConvertToDynamicShape", "Lamb"]
