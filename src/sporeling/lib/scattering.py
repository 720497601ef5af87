"""Copies of a tensor with some elements updated.

`combine` is "add", "sub", "mul", "div", "max" or "min", or None to overwrite.
"""

from __future__ import annotations

from collections.abc import Sequence

from sporeling.base import check, dtypes, shapes
from sporeling.base.shapes import Shape
from sporeling.lib import arithmetic, gathering, logic, subscripts, views
from sporeling.lib.creation import as_tensor, astype, full, full_like, scalar
from sporeling.lib.types import Scalar, T
from sporeling.prims.indexing import Scatter
from sporeling.prims.views import Embed, Slice, whole
from sporeling.runtime.composite import composite
from sporeling.runtime.core import TensorCore


def update(input: T, axis: int, positions: T, updates: T, combine: str | None) -> T:
    """Combine slices into one axis, at `positions` that have been checked and are shaped as the slices lie."""
    if combine in ("sub", "div", "max", "min"):
        allowed = dtypes.NUMBERS if combine in ("sub", "div") else dtypes.ORDERED
        check.dtype(f"scatter_{combine}", "input_x", input.dtype, allowed)
    line = gathering.in_line(positions, axis, input.ndim)
    slices = astype(updates, input.dtype).reshaped(shapes.replace(input.shape, axis, positions.size))
    if combine == "sub":
        return Scatter(axis, "add")(input, line, 0 - slices)
    if combine != "div":
        return Scatter(axis, combine)(input, line, slices)
    # Repeated divisors are multiplied first, in a dtype where their product is unlikely to overflow.
    wide = {"f": dtypes.float64, "i": dtypes.int64, "u": dtypes.uint64}.get(input.dtype.numpy.kind, input.dtype)
    divisors = Scatter(axis, "mul")(full_like(input, 1, wide), line, astype(slices, wide))
    return astype(arithmetic.real_divide(astype(input, wide), divisors), input.dtype)


@composite()
def scatter_slices(
    input: T, axis: int, indices: T, updates: T, combine: str | None, op: str = "scatter", wrap: bool = True
) -> T:
    """Update the slices that `gathering.take` would read."""
    if not input.ndim:
        raise ValueError(f"For '{op}', the input must have at least one dimension.")
    axis = check.axis(op, "axis", axis, input.ndim)
    check.shape(op, "updates", updates.shape, (*input.shape[:axis], *indices.shape, *input.shape[axis + 1 :]))
    return update(input, axis, gathering.checked(op, "indices", indices, input.shape[axis], wrap), updates, combine)


def scatter_rows(x: T, indices: int | Sequence[int] | T, v: T, combine: str | None, op: str) -> T:
    """Update the rows that an int, a sequence of ints or a vector lists."""
    rows: T = as_tensor(indices if isinstance(indices, TensorCore) else check.integers(op, "indices", indices))
    return scatter_slices(x, 0, views.flatten(rows), v, combine, op)


@composite()
def scatter_at(input_x: T, indices: T, updates: T, combine: str | None, op: str) -> T:
    """Update the slices that `gathering.gather_nd` would read."""
    positions = gathering.flat_positions(op, indices, input_x.shape)
    rows = gathering.as_rows(input_x, indices.shape[-1])
    check.shape(op, "updates", updates.shape, positions.shape + rows.shape[1:])
    return update(rows, 0, positions, updates, combine).reshaped(input_x.shape)


@composite()
def scatter_nd(indices: T, updates: T, shape: Shape) -> T:
    """Add `updates` to zeros of `shape`, at the coordinates that the last axis of `indices` holds."""
    zeros: T = full(check.integers("scatter_nd", "shape", shape, 0), 0, updates.dtype)
    return scatter_at(zeros, indices, updates, "add", "scatter_nd")


def scatter(input: T, dim: int, index: T, src: T | Scalar, combine: str | None = None) -> T:
    """Update the elements that `gathering.gather_elements` would read, from a number or from a corner of `src`."""
    dtype, shape = (
        views.require_tensor("scatter", "input", input).dtype,
        views.require_tensor("scatter", "index", index).shape,
    )
    source: T = as_tensor(src, dtype)
    if not input.ndim:
        return scatter(input.reshaped((1,)), dim, views.at_least(index, 1), source, combine).reshaped(())
    if not source.ndim:
        source = views.broadcast_to(source, shape)
    elif source.shape != shape and source.ndim == len(shape) and all(n <= m for n, m in zip(shape, source.shape)):
        source = Slice(whole(shape))(source)
    return gathering.scatter_elements(input, dim, index, source, combine)


def index_add(input: T, dim: int, index: T, source: T, alpha: Scalar = 1) -> T:
    """Add `alpha` times the slices of `source` to those that the vector `index` lists."""
    check.rank("index_add", "index", views.require_tensor("index_add", "index", index).shape, 0, 1)
    return scatter_slices(
        input, dim, views.at_least(index, 1), source if alpha == 1 else source * alpha, "add", "index_add"
    )


@composite()
def _index_fill(input: T, axis: int, index: T, value: T) -> T:
    check.rank("index_fill", "index", index.shape, 0, 1)
    source = views.at_least(input, 1)
    axis = check.axis("index_fill", "axis", axis, source.ndim)
    unmarked: T = full(source.shape[axis], False)
    marks = scatter_slices(unmarked, 0, index, full_like(index, True, dtypes.bool_), None, "index_fill")
    return logic.where(gathering.in_line(marks, axis, source.ndim), value, source).reshaped(input.shape)


def index_fill(input: T, axis: int, index: T, value: T | Scalar) -> T:
    """Fill the slices that the vector `index` lists with one value."""
    dtype = views.require_tensor("index_fill", "input", input).dtype
    return _index_fill(input, axis, index, scalar("index_fill", "value", value, dtype))


def index_put(input: T, indices: Sequence[T], values: T, accumulate: bool = False) -> T:
    """Return what `input[*indices] = values` would leave; with `accumulate`, every value is added instead."""
    if not isinstance(indices, tuple | list) or not indices or not all(isinstance(x, TensorCore) for x in indices):
        raise TypeError(f"For 'index_put', 'indices' must be a tuple or list of Tensors, but got {indices!r}.")
    subscript = subscripts.parse(tuple(indices), views.require_tensor("index_put", "input", input).shape)
    source = astype(views.require_tensor("index_put", "values", values), input.dtype)
    combine = "add" if accumulate else None
    changed = subscripts.put(subscript.basic(input), subscript.axes, subscript.arrays, subscript.place, source, combine)
    return changed.reshaped(input.shape)


@composite()
def put_flat(input: T, index: T, source: T, accumulate: bool = False) -> T:
    """Update the elements at row-major positions; with `accumulate`, by adding."""
    flat = [views.flatten(x) for x in (input, index, source)]
    return scatter_slices(flat[0], 0, flat[1], flat[2], "add" if accumulate else None, "put_").reshaped(input.shape)


@composite()
def slice_scatter(
    input: T, src: T, axis: int = 0, start: int | None = None, end: int | None = None, step: int = 1
) -> T:
    """Return `input` with `src` in the slice `start:end:step` of one axis."""
    position = check.axis("slice_scatter", "axis", axis, input.ndim)
    kept = range(input.shape[position])[start : end : check.positive_int("slice_scatter", "step", step)]
    check.shape("slice_scatter", "src", src.shape, shapes.replace(input.shape, position, len(kept)))
    return Embed(input.shape, views.along(input.shape, position, kept))(astype(src, input.dtype), input)


@composite()
def select_scatter(input: T, src: T, axis: int, index: int) -> T:
    """Return `input` with `src` at one position of an axis."""
    check.shape("select_scatter", "src", src.shape, views.select(input, axis, index).shape)
    return slice_scatter(input, views.expand_dims(src, axis), axis, index, index + 1 or None)
