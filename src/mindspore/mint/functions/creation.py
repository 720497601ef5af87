"""Making tensors: constants, ranges and grids."""

from __future__ import annotations

from collections.abc import Sequence

from mindspore._arguments import dtype_or, plain, unpacked
from mindspore.common.tensor import Tensor
from mindspore.ops._ranges import range_of
from mindspore.ops.functions import creation as functions
from sporeling.base import dtypes
from sporeling.base.dtypes import DType
from sporeling.lib import creation, diagonals, grids, views
from sporeling.lib.types import Scalar

eye = functions.eye
full = functions.full
full_like = functions.full_like
ones = functions.ones
ones_like = functions.ones_like
tril = diagonals.tril
triu = diagonals.triu
zeros = functions.zeros
zeros_like = functions.zeros_like


def arange(
    start: float | Tensor = 0,
    end: float | Tensor | None = None,
    step: float | Tensor = 1,
    *,
    dtype: DType | None = None,
) -> Tensor:
    """Like `ops.arange`, with fractional steps counted in double precision."""
    return creation.arange(*range_of(start, end, step, dtype))


def empty(
    *size: int | Sequence[int], dtype: DType | None = None, device: str | None = None, pin_memory: bool = False
) -> Tensor:
    """Return a tensor whose elements are yet to be set, by default float32."""
    return functions.zeros(unpacked(size), dtype)


def empty_like(
    input: Tensor, *, dtype: DType | None = None, device: str | None = None, pin_memory: bool = False
) -> Tensor:
    """Return a tensor whose elements are yet to be set, in the shape and by default the dtype of `input`."""
    return functions.zeros_like(input, dtype=dtype)


def clone(input: Tensor) -> Tensor:
    """Return a tensor with the same value and memory of its own."""
    return creation.copy(views.require_tensor("clone", "input", input))


def linspace(start: Scalar | Tensor, end: Scalar | Tensor, steps: int, *, dtype: DType | None = None) -> Tensor:
    """Return `steps` evenly spaced values from `start` to `end`, both included; by default as float32."""
    return grids.linspace(start, end, plain(steps), dtype_or("linspace", dtype, dtypes.float32))


def meshgrid(*tensors: Tensor | Sequence[Tensor], indexing: str | None = None) -> tuple[Tensor, ...]:
    """Spread each vector along its own axis of one grid. With "xy", the first two axes are exchanged."""
    return functions.meshgrid(*tensors, indexing=indexing or "ij")


def diag(input: Tensor, diagonal: int = 0) -> Tensor:
    """Return the matrix that has a vector on a diagonal, or a diagonal of a matrix."""
    return diagonals.diag(input, diagonal)
