"""Making tensors: constants, ranges and grids."""

from __future__ import annotations

import builtins
from collections.abc import Sequence
from typing import Any

from mindspore._arguments import dtype_or, optional_dtype, plain, renamed
from mindspore.common.tensor import Tensor
from mindspore.ops._ranges import range_of
from sporeling.base import check, dtypes, promotion
from sporeling.base.dtypes import DType
from sporeling.lib import creation, diagonals, gathering, grids, reductions, subscripts, views
from sporeling.lib.numeric import polynomials
from sporeling.lib.types import Scalar
from sporeling.runtime.composite import fused

_Shape = int | Sequence[int] | Tensor

combinations = renamed(x="input")(grids.combinations)


@renamed(shape="size")
@fused
def zeros(size: _Shape, dtype: DType | None = None) -> Tensor:
    """Return a tensor of zeros, by default float32."""
    return creation.full(plain(size), 0, dtype_or("zeros", dtype, dtypes.float32))


@renamed(size="shape")
@fused
def ones(shape: _Shape, dtype: DType | None = None) -> Tensor:
    """Return a tensor of ones, by default float32."""
    return creation.full(plain(shape), 1, dtype_or("ones", dtype, dtypes.float32))


def full(size: _Shape, fill_value: Scalar | Tensor, *, dtype: DType | None = None) -> Tensor:
    """Return a tensor filled with one value, by default in the dtype that goes with the value."""
    return creation.full(plain(size), fill_value, optional_dtype("full", dtype))


def fill(type: DType, shape: _Shape, value: Scalar | Tensor) -> Tensor:
    """Return a tensor of dtype `type` filled with one value."""
    return creation.full(plain(shape), value, dtypes.resolve("fill", "type", type))


fill_ = fill


def full_like(input: Tensor, fill_value: Scalar | Tensor, *, dtype: DType | None = None) -> Tensor:
    """Return a tensor filled with one value, in the shape and by default the dtype of `input`."""
    return creation.full_like(input, fill_value, optional_dtype("full_like", dtype))


@fused
def zeros_like(input: Tensor, *, dtype: DType | None = None) -> Tensor:
    """Return zeros in the shape and by default the dtype of `input`."""
    return full_like(creation.as_tensor(input), 0, dtype=dtype)


@fused
def ones_like(input: Tensor, *, dtype: DType | None = None) -> Tensor:
    """Return ones in the shape and by default the dtype of `input`."""
    return full_like(creation.as_tensor(input), 1, dtype=dtype)


def fills(x: Tensor, value: Scalar | Tensor) -> Tensor:
    """Return a tensor filled with one value, in the shape and the dtype of `x`."""
    return creation.full_like(x, value)


def zero_(input: Tensor) -> Tensor:
    """Fill `input` with zeros, and return it."""
    return subscripts.assign(input, creation.zeros_like(input), "zero_")


def eye(n: int, m: int | None = None, dtype: DType | None = None) -> Tensor:
    """Return a matrix with ones on its main diagonal, by default square and float32."""
    return diagonals.eye(plain(n), plain(n if m is None else m), dtype_or("eye", dtype, dtypes.float32))


def _counting(dtype: DType) -> DType:
    # Compat: fractional steps are counted in float32, so (1, 1.3, 0.1) has three elements where NumPy's has four.
    return dtypes.widened(dtype) if dtype.is_float else dtypes.float64


def arange(
    start: float | Tensor = 0,
    end: float | Tensor | None = None,
    step: float | Tensor = 1,
    *,
    dtype: DType | None = None,
) -> Tensor:
    """Return `start`, `start + step` and so on, up to but without `end`. One bound alone is the end.

    By default the result is int64 if all three are integers, and otherwise float32.
    """
    first, limit, delta, wanted = range_of(start, end, step, dtype)
    return creation.arange(first, limit, delta, wanted, _counting(wanted))


def range(start: float | Tensor, end: float | Tensor, step: float | Tensor, maxlen: int = 1000000) -> Tensor:
    """Like `arange`, in the dtype of the bounds. `step` must lead towards `end`, in at most `maxlen` steps."""
    first, limit, delta, default = range_of(start, end, step, None)
    given = [bound.dtype for bound in (start, end, step) if isinstance(bound, Tensor)]
    dtype, most = (
        promotion.result_type([*given, float if default.is_float else int]),
        check.positive_int("range", "maxlen", maxlen),
    )
    # The rough count comes first, so that nothing too large is made.
    if not delta or 0 <= (limit - first) / delta < 2 * most:
        values = arange(first, limit, delta, dtype=dtype)
        if len(values) <= most:
            return values
    raise ValueError(f"For 'range', 'step' must lead from {first} to {limit} in at most {most} steps, but got {delta}.")


tensor_range = range


@renamed(stop="end", num="steps")
def linspace(start: Scalar | Tensor, end: Scalar | Tensor, steps: int | Tensor) -> Tensor:
    """Return `steps` evenly spaced values from `start` to `end`, both included."""
    given = [x.dtype for x in (start, end) if isinstance(x, Tensor)]
    return grids.linspace(start, end, plain(steps), promotion.result_type([*given, float]))


def logspace(
    start: Scalar | Tensor, end: Scalar | Tensor, steps: int, base: float = 10, *, dtype: DType = dtypes.float32
) -> Tensor:
    """Return `base` to the powers that `linspace` gives."""
    wanted = dtype_or("logspace", dtype, dtypes.float32)
    return grids.linspace(start, end, steps, wanted, check.number("logspace", "base", base))


def meshgrid(*inputs: Tensor | Sequence[Tensor], indexing: str = "xy") -> tuple[Tensor, ...]:
    """Spread each vector along its own axis of one grid. With "xy", the first two axes are exchanged."""
    vectors: Any = inputs[0] if len(inputs) == 1 and isinstance(inputs[0], tuple | list) else inputs
    return grids.meshgrid(vectors, indexing)


def cartesian_prod(*inputs: Tensor) -> Tensor:
    """Return a row for each way to take one element from each vector."""
    return grids.cartesian_prod(inputs)


def one_hot(
    indices: Tensor, depth: int, on_value: Scalar | Tensor = 1, off_value: Scalar | Tensor = 0, axis: int = -1
) -> Tensor:
    """Insert an axis of length `depth` that has `on_value` at each index. An index out of range marks nothing."""
    return gathering.one_hot(indices, plain(depth), on_value, off_value, axis)


def sequence_mask(lengths: Tensor, maxlen: int | None = None) -> Tensor:
    """Add a last axis of booleans, of which the first `lengths` are true. By default it fits the longest."""
    return grids.sequence_mask(
        lengths, builtins.max(int(reductions.amax(lengths)), 0) if maxlen is None else plain(maxlen)
    )


def vander(x: Tensor, N: int | None = None) -> Tensor:
    """Return a row for each element of a vector, with its first `N` powers in descending order."""
    return polynomials.vander(x, views.require_tensor("vander", "x", x).size if N is None else N, False)
