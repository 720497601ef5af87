"""Making, converting, rearranging and selecting."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from mindspore._arguments import dtype_or, plain
from mindspore.common.tensor import Tensor
from sporeling.base import dtypes
from sporeling.base.dtypes import DType
from sporeling.lib import creation, gathering, joining, subscripts, views

broadcast_to = views.broadcast_to
cat = concat = joining.concat
expand_dims = views.expand_dims
one_hot = gathering.one_hot
ones_like = creation.ones_like
squeeze = views.squeeze
stack = joining.stack
zeros_like = creation.zeros_like


def zeros(size: int | Sequence[int], dtype: DType | None = None) -> Tensor:
    """Return a tensor of zeros, by default float32."""
    return creation.full(plain(size), 0, dtype_or("zeros", dtype, dtypes.float32))


def ones(shape: int | Sequence[int], dtype: DType | None = None) -> Tensor:
    """Return a tensor of ones, by default float32."""
    return creation.full(plain(shape), 1, dtype_or("ones", dtype, dtypes.float32))


def cast(input: Any, dtype: DType) -> Tensor:
    """Convert a tensor or a number to `dtype`."""
    return creation.as_tensor(input, dtypes.resolve("cast", "dtype", dtype))


def reshape(input: Tensor, shape: Sequence[int]) -> Tensor:
    """Show the elements under another shape, in which one extent may be -1."""
    return views.reshape(input, plain(shape))


def transpose(input: Tensor, input_perm: Sequence[int]) -> Tensor:
    """Reorder all axes."""
    return views.permute(input, plain(input_perm))


def gather(input_params: Tensor, input_indices: Tensor, axis: int, batch_dims: int = 0) -> Tensor:
    """Replace one axis by the slices at `input_indices`."""
    return gathering.take(input_params, input_indices, plain(axis), batch_dims)


def assign(variable: Tensor, value: Any) -> Tensor:
    """Write `value` into `variable`, and return that."""
    return subscripts.assign(variable, value)


def depend(value: Any, expr: Any) -> Any:
    """Return `value`. Effects keep the program's order by themselves."""
    return value
