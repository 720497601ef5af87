"""Operators that return views: a write to the result reaches the input, and the other way round."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod

from sporeling.base import check, shapes
from sporeling.base.bounded import affordable
from sporeling.base.shapes import Shape
from sporeling.lib.types import Axes, T
from sporeling.prims.markers import Detach
from sporeling.prims.views import Expand, Permute, Region, Reshape, Slice, whole
from sporeling.runtime.core import TensorCore
from sporeling.runtime.viewing import Chain, repeatable, view


def require_tensor(op: str, name: str, value: T) -> T:
    """Return `value` if it is a tensor. Operators that are not composites check for themselves."""
    if not isinstance(value, TensorCore):
        raise TypeError(f"For '{op}', '{name}' must be a Tensor, but got {type(value).__name__}.")
    return value


def stop_gradient(input: T) -> T:
    """Return the same elements, through which no gradient passes."""
    return view(Detach(), input)


@repeatable
def reshape(input: T, shape: int | Sequence[int]) -> T:
    """Show the elements, in row-major order, under another shape. One extent may be -1, to be worked out.

    The result is a copy if the elements are not evenly spaced in the new shape, as after a transpose.
    """
    size, extents = require_tensor("reshape", "input", input).size, check.integers("reshape", "shape", shape, -1)
    known = prod(extent for extent in extents if extent != -1)
    if extents.count(-1) == 1 and known:
        extents = shapes.replace(extents, extents.index(-1), size // known)
    if prod(extents) != size or -1 in extents:
        raise ValueError(
            f"For 'reshape', 'shape' must hold the {size} elements of shape {input.shape}, but got {shape}."
        )
    return view(Reshape(extents), input)


@repeatable
def flatten(input: T, start_dim: int = 0, end_dim: int = -1) -> T:
    """Join the axes from `start_dim` to `end_dim`, both included."""
    shape = require_tensor("flatten", "input", input).shape
    first, last = (
        check.axis("flatten", "start_dim", start_dim, len(shape)),
        check.axis("flatten", "end_dim", end_dim, len(shape)),
    )
    if first > last:
        raise ValueError(
            f"For 'flatten', 'start_dim' must not come after 'end_dim', but got {start_dim} and {end_dim}."
        )
    return view(Reshape((*shape[:first], prod(shape[first : last + 1]), *shape[last + 1 :])), input)


def unflatten(input: T, axis: int, sizes: Sequence[int]) -> T:
    """Spread one axis over several. One of the `sizes` may be -1, to be worked out."""
    shape = require_tensor("unflatten", "input", input).shape
    position = check.axis("unflatten", "axis", axis, len(shape))
    return reshape(input, (*shape[:position], *check.integers("unflatten", "sizes", sizes, -1), *shape[position + 1 :]))


@repeatable
def at_least(input: T, rank: int) -> T:
    """Add axes of length 1 to reach a rank of 1, 2 or 3: in front, but the third one at the end."""
    shape = require_tensor(f"atleast_{rank}d", "inputs", input).shape
    shape = (1,) * (min(rank, 2) - len(shape)) + shape
    return view(Reshape(shape + (1,) * (rank - len(shape))), input)


@repeatable
def expand_dims(input: T, axis: int) -> T:
    """Insert an axis of length 1."""
    shape = require_tensor("expand_dims", "input", input).shape
    position = check.axis("expand_dims", "axis", axis, len(shape) + 1)
    return view(Reshape((*shape[:position], 1, *shape[position:])), input)


@repeatable
def squeeze(input: T, axis: Axes = None) -> T:
    """Remove the given axes, which must have length 1, or by default all that have."""
    shape = require_tensor("squeeze", "input", input).shape
    axes = check.axes("squeeze", "axis", () if axis is None else axis, len(shape))
    if any(shape[position] != 1 for position in axes):
        raise ValueError(f"For 'squeeze', 'axis' must name axes of length 1 in shape {shape}, but got {axis}.")
    return view(
        Reshape(tuple([n for position, n in enumerate(shape) if (position not in axes if axes else n != 1)])), input
    )


def squeeze_where_possible(input: T, axis: int | Sequence[int]) -> T:
    """Remove those of the given axes that have length 1."""
    shape = require_tensor("squeeze", "input", input).shape
    axes = check.axes("squeeze", "axis", axis, len(shape))
    return view(Reshape(tuple([n for position, n in enumerate(shape) if n != 1 or position not in axes])), input)


@repeatable
def permute(input: T, axes: Sequence[int]) -> T:
    """Reorder the axes: axis `i` of the result is axis `axes[i]` of the input."""
    rank = require_tensor("transpose", "input", input).ndim
    order = check.axes("transpose", "input_perm", axes, rank)
    if len(order) != rank:
        raise ValueError(f"For 'transpose', 'input_perm' must name all axes of shape {input.shape}, but got {axes}.")
    return view(Permute(order), input)


@repeatable
def swapaxes(input: T, axis0: int, axis1: int) -> T:
    """Exchange two axes."""
    rank = require_tensor("swapaxes", "input", input).ndim
    first, second = check.axis("swapaxes", "axis0", axis0, rank), check.axis("swapaxes", "axis1", axis1, rank)
    return view(Permute(tuple([{first: second, second: first}.get(axis, axis) for axis in range(rank)])), input)


@repeatable
def moveaxis(input: T, source: int | Sequence[int], destination: int | Sequence[int]) -> T:
    """Move axes to new places, keeping the others in order."""
    rank = require_tensor("moveaxis", "input", input).ndim
    moved, places = (
        check.axes("moveaxis", "source", source, rank),
        check.axes("moveaxis", "destination", destination, rank),
    )
    if len(moved) != len(places):
        raise ValueError(
            f"For 'moveaxis', 'source' and 'destination' must be equally long, but got {source} and {destination}."
        )
    order = [axis for axis in range(rank) if axis not in moved]
    for place, axis in sorted(zip(places, moved)):
        order.insert(place, axis)
    return view(Permute(tuple(order)), input)


@repeatable
def broadcast_to(input: T, shape: Sequence[int]) -> T:
    """Repeat axes of length 1, and add leading ones. An extent of -1 keeps the input's."""
    extents = check.integers("broadcast_to", "shape", shape, -1)
    added = len(extents) - require_tensor("broadcast_to", "input", input).ndim
    if (
        added < 0
        or -1 in extents[:added]
        or any(old != 1 and new not in (old, -1) for old, new in zip(input.shape, extents[added:]))
    ):
        raise ValueError(f"For 'broadcast_to', shape {input.shape} must broadcast to 'shape', but got {shape}.")
    extents = tuple([input.shape[at - added] if n == -1 else n for at, n in enumerate(extents)])
    # If nothing is repeated, the result can be written to as any other view.
    return view(Reshape(extents) if prod(extents) == input.size else Expand(extents), input)


def along(shape: Shape, axis: int, kept: range) -> Region:
    """Return the region that has `kept` on one axis and all of the others."""
    return (*whole(shape[:axis]), kept, *whole(shape[axis + 1 :]))


@repeatable
def narrow(input: T, axis: int, start: int, length: int) -> T:
    """Keep `length` positions of one axis, from `start`."""
    position = check.axis("narrow", "axis", axis, require_tensor("narrow", "input", input).ndim)
    extent, count = input.shape[position] if input.ndim else -1, check.integer("narrow", "length", length, 0)
    first = check.integer("narrow", "start", start) + (extent if start < 0 else 0)
    if not 0 <= first <= extent - count:
        raise ValueError(
            f"For 'narrow', 'start' and 'length' must fit shape {input.shape}, but got {start} and {length}."
        )
    return view(Slice(along(input.shape, position, range(first, first + count))), input)


def _cut_axis(op: str, input: T, axis: int) -> tuple[int, int]:
    """Return the axis that is to be cut, and its length."""
    if not require_tensor(op, "input", input).ndim:
        raise ValueError(f"For '{op}', 'input' must have at least one dimension.")
    position = check.axis(op, "axis", axis, input.ndim)
    return position, input.shape[position]


@repeatable
def select(input: T, axis: int, index: int) -> T:
    """Keep one position of an axis, and drop the axis."""
    position, extent = _cut_axis("select", input, axis)
    if not -extent <= check.integer("select", "index", index) < extent:
        raise ValueError(f"For 'select', 'index' must be in [{-extent}, {extent}), but got {index}.")
    part = Slice(along(input.shape, position, range(index % extent, index % extent + 1)))
    return view(Chain(part, Reshape(input.shape[:position] + input.shape[position + 1 :])), input)


@repeatable
def unbind(input: T, axis: int = 0) -> tuple[T, ...]:
    """Return the slices along an axis, without that axis."""
    return tuple([select(input, axis, index) for index in range(_cut_axis("unstack", input, axis)[1])])


@repeatable
def split(input: T, sizes: int | Sequence[int], axis: int = 0) -> tuple[T, ...]:
    """Cut an axis into parts of the given sizes, or of one size with a shorter last part."""
    position, extent = _cut_axis("split", input, axis)
    if isinstance(sizes, tuple | list):
        lengths = check.integers("split", "split_size_or_sections", sizes, 0)
    else:
        size = check.positive_int("split", "split_size_or_sections", sizes)
        lengths = tuple([min(size, extent - start) for start in range(0, max(extent, 1), size)])
    if sum(lengths) != extent:
        raise ValueError(f"For 'split', the sizes must add up to {extent}, the length of axis {axis}, but got {sizes}.")
    parts, start = [], 0
    for length in lengths:
        parts.append(view(Slice(along(input.shape, position, range(start, start := start + length))), input))
    return tuple(parts)


@repeatable
def chunk(input: T, chunks: int, axis: int = 0) -> tuple[T, ...]:
    """Cut an axis into at most `chunks` parts of one size, with a shorter last part."""
    count, extent = check.positive_int("chunk", "chunks", chunks), _cut_axis("chunk", input, axis)[1]
    return split(input, shapes.ceil_div(extent, count) or (0,) * count, axis)


@repeatable
def split_evenly(input: T, count: int, axis: int = 0) -> tuple[T, ...]:
    """Cut an axis into `count` equal parts."""
    size, rest = divmod(_cut_axis("Split", input, axis)[1], check.positive_int("Split", "output_num", count))
    if rest:
        raise ValueError(f"For 'Split', 'output_num' must divide axis {axis} of shape {input.shape}, but got {count}.")
    return split(input, (size,) * count, axis)


def tensor_split(input: T, indices_or_sections: int | Sequence[int], axis: int = 0) -> tuple[T, ...]:
    """Cut an axis at the given positions, or into so many parts whose sizes differ by at most 1."""
    position, extent = _cut_axis("tensor_split", input, axis)
    if not isinstance(indices_or_sections, tuple | list):
        count = affordable("tensor_split", "indices_or_sections", indices_or_sections, 1)
        return split(input, [extent // count + (part < extent % count) for part in range(count)], axis)
    cuts = check.integers("tensor_split", "indices_or_sections", indices_or_sections)
    spans = [range(extent)[start:stop] for start, stop in zip((0, *cuts), (*cuts, extent))]
    return tuple([view(Slice(along(input.shape, position, span)), input) for span in spans])


@repeatable
def flip(input: T, axes: Sequence[int]) -> T:
    """Reverse the given axes."""
    flipped = check.axes("flip", "dims", axes, require_tensor("flip", "input", input).ndim)
    return view(
        Slice(tuple([kept[::-1] if axis in flipped else kept for axis, kept in enumerate(whole(input.shape))])), input
    )


def rot90(input: T, k: int = 1, dims: Sequence[int] = (0, 1)) -> T:
    """Turn `k` quarter turns in the plane of two axes, from the first towards the second."""
    axes = check.axes("rot90", "dims", dims, require_tensor("rot90", "input", input).ndim)
    if len(axes) != 2:
        raise ValueError(f"For 'rot90', 'dims' must name two axes of shape {input.shape}, but got {dims}.")
    turns = check.integer("rot90", "k", k) % 4
    flipped = flip(input, ((), axes[1:], axes, axes[:1])[turns])
    return swapaxes(flipped, *axes) if turns % 2 else flipped
