"""Operators that build a larger tensor from smaller ones."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from sporeling.base import check, promotion, shapes
from sporeling.base.dtypes import DType
from sporeling.lib import gathering, views
from sporeling.lib.creation import as_tensor, astype
from sporeling.lib.types import Scalar, T
from sporeling.prims.views import Concat, Embed, Slice
from sporeling.runtime.composite import composite


def _require_alike(op: str, tensors: Sequence[T], axis: int | None) -> None:
    if not tensors:
        raise ValueError(f"For '{op}', 'tensors' must not be empty.")
    if len({tensor.dtype for tensor in tensors}) > 1:
        raise TypeError(f"For '{op}', all 'tensors' must have one dtype, but got {[str(x.dtype) for x in tensors]}.")
    rest = {
        tensor.shape if axis is None else (tensor.ndim, shapes.replace(tensor.shape, axis, 0)) for tensor in tensors
    }
    if len(rest) > 1 or (axis is not None and not tensors[0].ndim):
        rule = "be equal" if axis is None else f"have an axis {axis} and differ only there"
        raise ValueError(f"For '{op}', the shapes of 'tensors' must {rule}, but got {[x.shape for x in tensors]}.")


@composite()
def concat(tensors: Sequence[T], axis: int = 0) -> T:
    """Join tensors along an axis that they have."""
    position = check.axis("concat", "axis", axis, tensors[0].ndim if tensors else 1)
    _require_alike("concat", tensors, position)
    return Concat(position)(*tensors)


@composite()
def stack(tensors: Sequence[T], axis: int = 0) -> T:
    """Join tensors of one shape along a new axis."""
    _require_alike("stack", tensors, None)
    position = check.axis("stack", "axis", axis, tensors[0].ndim + 1)
    return Concat(position)(*[views.expand_dims(tensor, position) for tensor in tensors])


def promoted(op: str, tensors: Sequence[T]) -> list[T]:
    """Return a tuple or list of tensors in the dtype in which they all meet."""
    if not isinstance(tensors, tuple | list):
        raise TypeError(f"For '{op}', 'tensors' must be a tuple or list of Tensors, but got {type(tensors).__name__}.")
    found = list(dict.fromkeys([views.require_tensor(op, "tensors", tensor).dtype for tensor in tensors]))
    return list(tensors) if len(found) < 2 else [astype(tensor, promotion.result_type(found)) for tensor in tensors]


def broadcast_together(tensors: Sequence[T]) -> list[T]:
    """Return the tensors in the shape and the dtype in which they all meet."""
    shape = shapes.broadcast(*[x.shape for x in tensors])
    return [views.broadcast_to(tensor, shape) for tensor in promoted("broadcast", tensors)]


def _raised(op: str, tensors: Sequence[T], rank: int) -> list[T]:
    return [views.at_least(tensor, rank) for tensor in promoted(op, tensors)]


def hstack(tensors: Sequence[T]) -> T:
    """Join vectors end to end, and anything larger along axis 1."""
    parts = _raised("hstack", tensors, 1)
    return concat(parts, 1 if parts and parts[0].ndim > 1 else 0)


def vstack(tensors: Sequence[T]) -> T:
    """Join along axis 0, taking vectors as rows."""
    return concat(_raised("vstack", tensors, 2), 0)


def dstack(tensors: Sequence[T]) -> T:
    """Join along axis 2, taking vectors as rows and matrices as planes."""
    return concat(_raised("dstack", tensors, 3), 2)


def column_stack(tensors: Sequence[T]) -> T:
    """Join along axis 1, taking vectors as columns."""
    parts = _raised("column_stack", tensors, 1)
    return concat([part if part.ndim > 1 else views.expand_dims(part, 1) for part in parts], 1)


@composite()
def block_diag(tensors: Sequence[T]) -> T:
    """Lay matrices out along a diagonal, among zeros. Vectors count as rows."""
    blocks = [views.at_least(tensor, 2) for tensor in tensors]
    width, start, bands = sum(block.shape[1] for block in blocks), 0, []
    for block in blocks:
        check.rank("block_diag", "inputs", block.shape, 2)
        bands.append(pad_constant(block, [(start, width - (start := start + block.shape[1]))]))
    return concat(bands)


@composite()
def roll(input: T, shifts: int | Sequence[int], dims: int | Sequence[int] | None = None) -> T:
    """Shift elements cyclically along the given axes, or by default along the flattened tensor."""
    if dims is None or dims in ((), []):
        return roll(views.flatten(input), shifts, 0).reshaped(input.shape)
    distances, axes = check.integers("roll", "shifts", shifts), check.integers("roll", "dims", dims)
    if len(distances) != len(axes):
        raise ValueError(f"For 'roll', 'shifts' and 'dims' must be equally long, but got {shifts} and {dims}.")
    for distance, axis in zip(distances, axes):
        position = check.axis("roll", "dims", axis, input.ndim)
        if input.ndim and (extent := input.shape[position]):
            input = concat(views.split(input, (extent - distance % extent, distance % extent), axis)[::-1], axis)
    return input


@composite()
def _repeat_evenly(input: T, count: int, axis: int) -> T:
    spaced = views.expand_dims(input, axis + 1)
    spread = views.broadcast_to(spaced, shapes.replace(spaced.shape, axis + 1, count))
    return spread.reshaped(shapes.replace(input.shape, axis, input.shape[axis] * count))


def repeat_interleave(input: T, repeats: int | Sequence[int], axis: int | None = None) -> T:
    """Repeat each slice along an axis in its place, all equally often or each by its own count.

    Without an axis, the elements of the flattened tensor are repeated.
    """
    rank = views.require_tensor("repeat_interleave", "input", input).ndim
    source = views.flatten(input) if axis is None or not rank else input
    position = 0 if axis is None else check.axis("repeat_interleave", "axis", axis, rank)
    counts = check.integers("repeat_interleave", "repeats", repeats, 0)
    if len(counts) == 1:
        return _repeat_evenly(source, counts[0], position)
    if len(counts) != source.shape[position]:
        raise ValueError(
            f"For 'repeat_interleave', 'repeats' must hold 1 or {source.shape[position]} counts, but got {len(counts)}."
        )
    return gathering.take(source, as_tensor(np.repeat(np.arange(len(counts)), np.array(counts, np.int64))), position)


@composite()
def tile(input: T, dims: Sequence[int]) -> T:
    """Repeat the whole tensor so many times along each of its last axes, adding leading axes as needed."""
    counts = check.integers("tile", "dims", dims, 0)
    rank = max(len(counts), input.ndim)
    pairs = list(zip((1,) * (rank - len(counts)) + counts, (1,) * (rank - input.ndim) + input.shape))
    spaced = input.reshaped(tuple([n for _, extent in pairs for n in (1, extent)]))
    return views.broadcast_to(spaced, [n for pair in pairs for n in pair]).reshaped(tuple([a * b for a, b in pairs]))


@composite()
def pad_constant(input: T, margins: Sequence[tuple[int, int]], value: T | Scalar = 0) -> T:
    """Surround the last axes with `value`: so many cells before and after on each. A negative margin crops."""
    pairs = [(0, 0)] * (input.ndim - len(margins)) + [tuple(check.integers("pad", "padding", pair)) for pair in margins]
    kept = [range(max(-before, 0), n - max(-after, 0)) for n, (before, after) in zip(input.shape, pairs)]
    if len(pairs) > input.ndim or any(part.start > part.stop for part in kept):
        raise ValueError(f"For 'pad', the padding must fit shape {input.shape}, but got {margins}.")
    region = tuple([range(max(before, 0), max(before, 0) + len(part)) for part, (before, _) in zip(kept, pairs)])
    shape = tuple([before + n + after for n, (before, after) in zip(input.shape, pairs)])
    background: T = as_tensor(value, input.dtype)
    return Embed(shape, region)(Slice(tuple(kept))(input), astype(views.reshape(background, ()), input.dtype))


def margin_pairs(op: str, name: str, value: Sequence[Sequence[int]], least: int | None) -> list[tuple[int, int]]:
    """Check margins that are given as a pair for each axis."""
    if not isinstance(value, tuple | list):
        raise TypeError(f"For '{op}', '{name}' must be a tuple or list of pairs, but got {value!r}.")
    pairs = [check.integers(op, name, pair, least) for pair in value]
    if any(len(pair) != 2 for pair in pairs):
        raise ValueError(f"For '{op}', '{name}' must hold a pair for each axis, but got {value}.")
    return [(before, after) for before, after in pairs]


def concat_offsets(parts: Sequence[shapes.Shape], axis: int) -> list[shapes.Shape]:
    """Return the coordinates at which tensors of these shapes begin in their concatenation."""
    position = check.axis("ConcatOffset", "axis", axis, len(parts[0]))
    if len({shapes.replace(shape, position, 0) for shape in parts}) > 1:
        raise ValueError(f"For 'ConcatOffset', the shapes must differ only on axis {axis}, but got {parts}.")
    starts = np.cumsum([0, *[shape[position] for shape in parts[:-1]]]).tolist()
    return [shapes.replace((0,) * len(parts[0]), position, start) for start in starts]


@composite()
def packed_by_dtype(tensors: Sequence[T], limit: int) -> list[T]:
    """Join the elements of tensors into vectors of one dtype each, and unless `limit` is 0 of at most so many bytes."""
    groups: dict[DType, list[list[T]]] = {}
    for tensor in tensors:
        if 0 < limit < (size := tensor.size * tensor.dtype.itemsize):
            raise ValueError(f"For 'FlattenConcat', 'fusion_size' must hold a tensor's {size} bytes, but got {limit}.")
        chunks = groups.setdefault(tensor.dtype, [[]])
        if 0 < limit < size + sum(x.size for x in chunks[-1]) * tensor.dtype.itemsize:
            chunks.append([])
        chunks[-1].append(views.flatten(tensor))
    return [concat(chunk) for chunks in groups.values() for chunk in chunks]
