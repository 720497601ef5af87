"""Reading and writing at positions that a tensor holds. A position out of range is an error."""

from __future__ import annotations

from math import prod

from sporeling.base import check, dtypes, shapes
from sporeling.base.dtypes import INTEGERS
from sporeling.lib import logic, views
from sporeling.lib.creation import astype, iota
from sporeling.lib.types import Scalar, T
from sporeling.prims.indexing import Gather, Require, Scatter
from sporeling.prims.views import Embed, Slice, whole
from sporeling.runtime.composite import composite


def checked(op: str, name: str, positions: T, extent: int, wrap: bool = True) -> T:
    """Return `positions` as int64 in `[0, extent)`, or raise when they are computed. With `wrap`, -1 is the last."""
    check.dtype(op, name, positions.dtype, INTEGERS)
    low = -extent if wrap and not positions.dtype.is_unsigned else 0
    message = f"For '{op}', every element of '{name}' must be in [{low}, {extent}), but got {{}}."
    if not extent and positions.size:
        raise check.OutOfRangeError(message.format("positions for an empty axis"))
    wide = astype(positions, dtypes.int64)
    valid = Require(check.OutOfRangeError, message)(wide, (wide >= low) & (wide < extent))
    return logic.where(valid < 0, valid + extent, valid) if low else valid


def in_line(positions: T, axis: int, rank: int) -> T:
    """Lay all `positions` out along one axis of so many."""
    return positions.reshaped(shapes.replace((1,) * rank, axis, positions.size))


def pick(input: T, positions: T, axis: int) -> T:
    """Like `take`, for positions that have been `checked`."""
    picked = Gather(axis)(input, in_line(positions, axis, input.ndim))
    return picked.reshaped((*input.shape[:axis], *positions.shape, *input.shape[axis + 1 :]))


@composite()
def take(input: T, indices: T, axis: int = 0, batch_dims: int = 0, op: str = "gather", wrap: bool = True) -> T:
    """Replace one axis by the slices at `indices`. The first `batch_dims` axes of both go together."""
    if not input.ndim:
        raise ValueError(f"For '{op}', the input must have at least one dimension.")
    position = check.axis(op, "axis", axis, input.ndim)
    positions = checked(op, "indices", indices, input.shape[position], wrap)
    batch = check.integer(op, "batch_dims", batch_dims) + (indices.ndim if batch_dims < 0 else 0)
    if not 0 <= batch <= min(position, indices.ndim) or input.shape[:batch] != indices.shape[:batch]:
        raise ValueError(
            f"For '{op}', 'batch_dims' must count leading axes that shapes {input.shape} and {indices.shape} share"
            f" before axis {axis}, but got {batch_dims}."
        )
    line = shapes.replace(indices.shape[:batch] + (1,) * (input.ndim - batch), position, prod(indices.shape[batch:]))
    picked = Gather(position)(input, positions.reshaped(line))
    return picked.reshaped((*input.shape[:position], *indices.shape[batch:], *input.shape[position + 1 :]))


def _corner(op: str, input: T, axis: int, index: T) -> tuple[int, tuple[range, ...]]:
    """Return the axis, and the part of `input` that `index` covers."""
    position = check.axis(op, "dim", axis, input.ndim)
    covered = shapes.replace(index.shape, position, input.shape[position]) if input.ndim else ()
    if index.ndim != input.ndim or not input.ndim or any(n > limit for n, limit in zip(covered, input.shape)):
        raise ValueError(f"For '{op}', 'index' must have the rank of {input.shape} and fit it, but got {index.shape}.")
    return position, whole(covered)


@composite()
def gather_elements(input: T, dim: int, index: T) -> T:
    """Return a tensor shaped as `index`, whose elements come from the positions that it holds along `dim`."""
    axis, region = _corner("gather_elements", input, dim, index)
    return Gather(axis)(Slice(region)(input), checked("gather_elements", "index", index, input.shape[axis]))


@composite()
def scatter_elements(input: T, dim: int, index: T, updates: T, combine: str | None = None) -> T:
    """Return `input` with `updates` put where `gather_elements` would read.

    `combine` is "add", "mul", "max" or "min"; without it, the last update of a position stays.
    """
    axis, region = _corner("scatter", input, dim, index)
    check.shape("scatter", "updates", updates.shape, index.shape)
    check.same_dtype("scatter", input=input.dtype, updates=updates.dtype)
    changed = Scatter(axis, combine)(
        Slice(region)(input), checked("scatter", "index", index, input.shape[axis]), updates
    )
    return Embed(input.shape, region)(changed, input)


@composite(promote=("on_value", "off_value"))
def one_hot(indices: T, depth: int, on_value: T | Scalar = 1, off_value: T | Scalar = 0, axis: int = -1) -> T:
    """Insert an axis of length `depth` that has `on_value` at each index. An index out of range marks nothing."""
    check.dtype("one_hot", "indices", indices.dtype, INTEGERS)
    position = check.axis("one_hot", "axis", axis, indices.ndim + 1)
    labels = views.expand_dims(astype(indices, dtypes.int64), position)
    classes: T = iota(shapes.replace(labels.shape, position, check.integer("one_hot", "depth", depth, 0)), position)
    return logic.where(labels == classes, on_value, off_value)


@composite()
def embedding(input: T, weight: T, padding_idx: int | None = None) -> T:
    """Look rows of `weight` up. The row at `padding_idx` gets no gradient."""
    check.rank("embedding", "weight", weight.shape, 2)
    rows = take(weight, input, op="embedding", wrap=False)
    if padding_idx is None:
        return rows
    is_padding = logic.equal(input, check.axis("embedding", "padding_idx", padding_idx, len(weight)))
    return logic.where(views.expand_dims(is_padding, -1), views.stop_gradient(rows), rows)
