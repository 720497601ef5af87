"""Indexing and assignment with NumPy's rules: integers, slices, None, Ellipsis, index arrays and masks."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from math import prod
from typing import Any, NamedTuple

import numpy as np

from sporeling.base import dtypes, shapes
from sporeling.base.shapes import Shape
from sporeling.lib import gathering, logic, views
from sporeling.lib.creation import as_tensor, copy
from sporeling.lib.types import T
from sporeling.prims.indexing import Scatter
from sporeling.prims.views import Region, Reshape, Slice, whole
from sporeling.runtime import exchange, mutation
from sporeling.runtime.composite import composite
from sporeling.runtime.core import TensorCore
from sporeling.runtime.state import state
from sporeling.runtime.viewing import Chain, view


class _UnfitKeyError(IndexError, TypeError, ValueError):
    """For a key that cannot index a tensor, NumPy raises the first base class, and MindSpore any of the three."""


class Subscript(NamedTuple):
    """A key taken apart: a view of `region` under `shape`, in which `arrays` index `axes`."""

    region: Region
    shape: Shape
    axes: tuple[int, ...]
    arrays: list[Any]
    place: int
    """Where the arrays' own axes go among those that remain."""

    def basic(self, input: T) -> T:
        """Return the view."""
        if self.region == whole(input.shape):
            return input.reshaped(self.shape)
        part = Slice(self.region)
        return view(part if tuple(map(len, self.region)) == self.shape else Chain(part, Reshape(self.shape)), input)


def _entry(item: Any) -> Any:
    """Return an entry of a key as an int, a slice, None, Ellipsis or a tensor."""
    if type(item) in (int, slice) or item is None or item is Ellipsis:
        return item
    if isinstance(item, np.integer):
        return int(item)
    if isinstance(item, TensorCore | list | tuple | range | np.ndarray | bool | np.bool_):
        tensor: Any = as_tensor(item, dtypes.int64 if isinstance(item, Sequence) and not item else None)
        if tensor.dtype.is_integer or tensor.dtype is dtypes.bool_:
            return tensor
    raise _UnfitKeyError(
        f"A Tensor is indexed by integers, slices, None, Ellipsis, or integer or boolean arrays, but got {item!r}."
    )


def _is_mask(entry: Any) -> bool:
    return isinstance(entry, TensorCore) and entry.dtype is dtypes.bool_


def _is_tuple(key: Any) -> bool:
    """Whether `key` lists an entry for each axis."""
    # Compat: so does a short list that holds anything but numbers, as in NumPy before 1.23.
    is_short_list = type(key) is list and len(key) < 32
    return isinstance(key, tuple) or (is_short_list and not all(isinstance(x, int | float | np.generic) for x in key))


def _entries(key: Any, shape: Shape) -> list[Any]:
    """Return the key's entries, with slices for the axes that it leaves out."""
    entries = [_entry(item) for item in (key if _is_tuple(key) else (key,))]
    used = sum([entry.ndim if _is_mask(entry) else entry is not None and entry is not Ellipsis for entry in entries])
    gaps = [position for position, entry in enumerate(entries) if entry is Ellipsis]
    if used > len(shape) or len(gaps) > 1:
        raise _UnfitKeyError(
            f"A key may have one Ellipsis and index {len(shape)} axes of shape {shape}, but got {key!r}."
        )
    at = gaps[0] if gaps else len(entries)
    # The Ellipsis stays, since even an empty one separates index arrays.
    return [*entries[:at], *[slice(None)] * (len(shape) - used), *entries[at:]]


def parse(key: Any, shape: Shape) -> Subscript:
    """Take a key apart. The contents of masks are read here."""
    region: list[range] = []
    seen: list[int] = []
    axes: list[int] = []
    arrays: list[Any] = []
    picks, place = [], None
    for number, entry in enumerate(_entries(key, shape)):
        if isinstance(entry, slice):
            bounds = [
                None if bound is None else operator.index(bound) for bound in (entry.start, entry.stop, entry.step)
            ]
            region.append(range(shape[len(region)])[slice(*bounds)])
            seen.append(len(region[-1]))
        elif entry is None:
            seen.append(1)
        elif entry is not Ellipsis:
            picks.append(number)
            place = len(seen) if place is None else place
            if isinstance(entry, int):
                extent = shape[len(region)]
                if not -extent <= entry < extent:
                    raise IndexError(f"Index {entry} is out of range for axis {len(region)} of shape {shape}.")
                region.append(range(entry % extent, entry % extent + 1))
                continue
            extents = shape[len(region) : len(region) + (entry.ndim if _is_mask(entry) else 1)]
            if _is_mask(entry) and entry.shape != extents:
                raise _UnfitKeyError(
                    f"A mask at axis {len(region)} of shape {shape} must have shape {extents}, but got {entry.shape}."
                )
            arrays += map(_entry, np.atleast_1d(exchange.peek(entry)).nonzero()) if _is_mask(entry) else [entry]
            axes += range(len(seen), len(seen) + max(len(extents), 1))
            region += whole(extents)
            seen += extents or [1]
    is_together = not picks or picks[-1] - picks[0] == len(picks) - 1
    return Subscript(tuple(region), tuple(seen), tuple(axes), arrays, (place or 0) if is_together else 0)


def _lined_up(input: T, axes: tuple[int, ...], arrays: Sequence[T], place: int) -> tuple[T, T]:
    """Return `input` with the indexed axes joined into one at `place`, and the positions along that axis."""
    try:
        shapes.broadcast(*[array.shape for array in arrays])
    except ValueError:
        raise _UnfitKeyError(
            f"Index arrays must broadcast together, but got shapes {[x.shape for x in arrays]}."
        ) from None
    positions = gathering.checked("getitem", "index", arrays[0], input.shape[axes[0]])
    for axis, array in zip(axes[1:], arrays[1:]):
        positions = positions * input.shape[axis] + gathering.checked("getitem", "index", array, input.shape[axis])
    return views.flatten(
        views.moveaxis(input, axes, list(range(place, place + len(axes)))), place, place + len(axes) - 1
    ), positions


@composite()
def _pick(input: T, axes: tuple[int, ...], arrays: Sequence[T], place: int) -> T:
    return gathering.pick(*_lined_up(input, axes, arrays, place), place)


@composite()
def _pick_leading(input: T, *arrays: Any) -> T:
    """`_pick` for the commonest key, with arguments that the quickest kind of call can take."""
    return _pick(input, tuple(range(len(arrays))), arrays, 0)


def fitted(value: T, shape: Shape) -> T:
    """Broadcast a value that is being assigned, which may have surplus leading axes of length 1."""
    surplus = max(value.ndim - len(shape), 0)
    if value.shape == shape:
        return value
    if prod(value.shape[:surplus]) != 1 or any(n not in (1, m) for n, m in zip(value.shape[::-1], shape[::-1])):
        raise ValueError(f"For 'setitem', the value must broadcast to shape {shape}, but got {value.shape}.")
    return views.broadcast_to(value.reshaped(value.shape[surplus:]) if surplus else value, shape)


@composite()
def put(input: T, axes: tuple[int, ...], arrays: Sequence[T], place: int, value: T, combine: str | None = None) -> T:
    """Return `input` with `value` at the positions that `arrays` give on `axes`; see `Subscript` and `Scatter`."""
    lined, positions = _lined_up(input, axes, arrays, place)
    before, after = lined.shape[:place], lined.shape[place + 1 :]
    updates = fitted(value, (*before, *positions.shape, *after)).reshaped((*before, positions.size, *after))
    changed = Scatter(place, combine)(lined, gathering.in_line(positions, place, lined.ndim), updates)
    spread = changed.reshaped((*before, *[input.shape[axis] for axis in axes], *after))
    return views.moveaxis(spread, list(range(place, place + len(axes))), axes)


def getitem(input: T, key: Any) -> T:
    """Return `input[key]`: a view, unless the key has arrays or masks."""
    arrays = key if type(key) is tuple else (key,)
    if 0 < len(arrays) <= input.ndim and all(isinstance(x, TensorCore) and x.dtype.is_integer for x in arrays):
        return _pick_leading(input, *arrays)
    subscript = parse(key, input.shape)
    basic = subscript.basic(input)
    return _pick(basic, subscript.axes, subscript.arrays, subscript.place) if subscript.arrays else basic


def setitem(target: T, key: Any, value: Any) -> None:
    """Carry out `target[key] = value`, converting the value to the target's dtype."""
    source: T = as_tensor(value, target.dtype)
    if type(key) in (int, slice):
        part = target[key]
        mutation.write(part, fitted(source, part.shape))
        return
    if _is_mask(key) and source.size == 1 and key.shape == target.shape[: key.ndim]:
        # One value under a mask needs no count of the mask, and so no break in a compiled graph.
        mask = key.reshaped(key.shape + (1,) * (target.ndim - key.ndim))
        mutation.write(target, logic.where(mask, source.reshaped(()), target))
        return
    subscript = parse(key, target.shape)
    basic = subscript.basic(target)
    if subscript.arrays:
        mutation.write(basic, put(basic, subscript.axes, subscript.arrays, subscript.place, source))
    else:
        mutation.write(basic, fitted(source, basic.shape))


def assign(target: T, value: Any, op: str = "assign") -> T:
    """Write `value`, converted to the dtype of `target`, into `target`, and return that."""
    source: T = as_tensor(value, views.require_tensor(op, "variable", target).dtype)
    if source.shape != target.shape:
        if source.size != 1 or target.size != 1:
            raise ValueError(f"For '{op}', 'value' must have shape {target.shape}, but got {source.shape}.")
        source = source.reshaped(target.shape)
    mutation.write(target, source)
    return target


def outcome(target: T) -> T:
    """Return the result of an operator that wrote to `target`: that, or while tracing its present value."""
    # Compat: what a compiled function returns does not follow later writes to the target.
    return target if state.trace is None else copy(target)
