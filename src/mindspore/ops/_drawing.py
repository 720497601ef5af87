"""The arguments that random operators share."""

from __future__ import annotations

from collections.abc import Sequence

from mindspore._arguments import dtype_or, plain
from mindspore.common.tensor import Tensor
from sporeling.base import check, dtypes
from sporeling.base.dtypes import DType
from sporeling.base.shapes import Shape


def extents(op: str, shape: int | Sequence[int] | Tensor) -> Shape:
    """Return the shape of a draw."""
    return check.integers(op, "shape", plain(shape), 0)


def real_dtype(op: str, dtype: DType | None) -> DType:
    """Return the dtype of a continuous draw, by default float32."""
    wanted = dtype_or(op, dtype, dtypes.float32)
    if not wanted.is_float:
        raise ValueError(f"For '{op}', 'dtype' must be a float type, but got {wanted}.")
    return wanted
