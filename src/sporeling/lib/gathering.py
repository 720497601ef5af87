"""Reading and writing at positions that a tensor holds. A position out of range is an error."""

from __future__ import annotations

from math import prod

from sporeling.base import check, dtypes, shapes
from sporeling.base.dtypes import INTEGERS
from sporeling.base.shapes import Shape
from sporeling.lib import arithmetic, logic, views
from sporeling.lib.creation import astype, full, iota
from sporeling.lib.types import Scalar, T
from sporeling.prims.indexing import Gather, Positions, Scatter
from sporeling.prims.views import Embed, Slice, whole
from sporeling.runtime.composite import composite, fused


def checked(op: str, name: str, positions: T, extent: int, wrap: bool = True) -> T:
    """Return `positions` as int64 in `[0, extent)`, or raise when they are computed. With `wrap`, -1 is the last."""
    check.dtype(op, name, positions.dtype, INTEGERS)
    low = -extent if wrap and not positions.dtype.is_unsigned else 0
    message = f"For '{op}', every element of '{name}' must be in [{low}, {extent}), but got {{}}."
    if not extent and positions.size:
        raise check.OutOfRangeError(message.format("positions for an empty axis"))
    return Positions(extent, low < 0, message)(astype(positions, dtypes.int64))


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


def flat_positions(op: str, indices: T, shape: Shape) -> T:
    """Turn rows of coordinates on the leading axes of `shape` into checked row-major positions on those axes."""
    if not indices.ndim or indices.shape[-1] > len(shape):
        raise ValueError(
            f"For '{op}', the last axis of 'indices' must hold at most {len(shape)} coordinates,"
            f" but got shape {indices.shape}."
        )
    check.dtype(op, "indices", indices.dtype, INTEGERS)
    positions: T = full(indices.shape[:-1], 0)
    for extent, coordinates in zip(shape, views.unbind(indices, -1)):
        positions = positions * extent + checked(op, "indices", coordinates, extent, False)
    return positions


def as_rows(input: T, depth: int) -> T:
    """Join the first `depth` axes, which may be none."""
    return input.reshaped((prod(input.shape[:depth]), *input.shape[depth:]))


@composite()
def gather_nd(input_x: T, indices: T) -> T:
    """Return the slices at the coordinates that the last axis of `indices` holds."""
    positions = flat_positions("gather_nd", indices, input_x.shape)
    return pick(as_rows(input_x, indices.shape[-1]), positions, 0)


@fused
def index_select(input: T, axis: int, index: T) -> T:
    """Keep the slices of one axis that the vector `index` lists."""
    check.rank("index_select", "index", views.require_tensor("index_select", "index", index).shape, 0, 1)
    return take(input, views.at_least(index, 1), axis, 0, "index_select")


def _confined(op: str, indices: T, extent: int, mode: str) -> T:
    check.dtype(op, "indices", indices.dtype, INTEGERS)
    wide, mode = astype(indices, dtypes.int64), check.choice(op, "mode", mode, ("raise", "wrap", "clip"))
    if mode == "raise" or not extent:
        return checked(op, "indices", wide, extent)
    return wide % extent if mode == "wrap" else arithmetic.minimum(arithmetic.maximum(wide, 0), extent - 1)


@composite()
def take_with_mode(input: T, indices: T, axis: int | None = None, mode: str = "raise") -> T:
    """Like `take`, by default from the flattened tensor. Indices past either end "raise", "wrap" or "clip"."""
    source = views.flatten(input) if axis is None or not input.ndim else input
    position = check.axis("take", "axis", axis or 0, source.ndim)
    extent = source.shape[position]
    if mode == "clip" and indices.dtype.is_integer:
        indices = logic.where(indices < 0, astype(indices, dtypes.int64) + extent, astype(indices, dtypes.int64))
    return pick(source, _confined("take", indices, extent, mode), position)


@composite()
def choose(indices: T, choices: T, mode: str = "raise") -> T:
    """Take each element from the slice of `choices` that its index names. The slices and `indices` broadcast."""
    shape = shapes.broadcast(indices.shape, choices.shape[1:], op="choose")
    spaced = choices.reshaped((len(choices), *(1,) * (len(shape) + 1 - choices.ndim), *choices.shape[1:]))
    positions = views.broadcast_to(_confined("choose", indices, len(choices), mode), (1, *shape))
    return Gather(0)(views.broadcast_to(spaced, (len(choices), *shape)), positions).reshaped(shape)


@composite()
def reverse_sequence(x: T, seq_lengths: T, seq_dim: int, batch_dim: int = 0) -> T:
    """Reverse the first `seq_lengths[i]` positions along `seq_dim` of slice `i` along `batch_dim`."""
    time, batch = check.axes("reverse_sequence", "seq_dim and batch_dim", (seq_dim, batch_dim), x.ndim)
    check.shape("reverse_sequence", "seq_lengths", seq_lengths.shape, (x.shape[batch],))
    lengths = in_line(checked("reverse_sequence", "seq_lengths", seq_lengths, x.shape[time] + 1, False), batch, x.ndim)
    steps: T = iota(x.shape, time)
    return Gather(time)(x, logic.where(steps < lengths, lengths - 1 - steps, steps))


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
