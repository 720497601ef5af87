"""The arguments of `arange`, in its several spellings."""

from __future__ import annotations

from mindspore._arguments import dtype_or
from mindspore.common.tensor import Tensor
from sporeling.base import dtypes
from sporeling.base.dtypes import DType


def _number(bound: float | Tensor) -> float:
    number = bound.item() if hasattr(bound, "item") else bound
    if not isinstance(number, int | float):
        raise TypeError(f"For 'arange', bounds and steps must be real numbers or Tensors of one, but got {bound!r}.")
    return int(number) if isinstance(number, bool) else number


def range_of(
    start: float | Tensor, end: float | Tensor | None, step: float | Tensor, dtype: DType | None
) -> tuple[float, float, float, DType]:
    """Return the start, the end and the step as Python numbers, and the dtype of the result."""
    first, limit, delta = map(_number, (0, start, step) if end is None else (start, end, step))
    is_whole = isinstance(first + limit + delta, int)
    return first, limit, delta, dtype_or("arange", dtype, dtypes.int64 if is_whole else dtypes.float32)
