"""Evenly spaced values, and tables of coordinates."""

from __future__ import annotations

import itertools
from collections.abc import Sequence

import numpy as np

from sporeling.base import check, dtypes
from sporeling.base.dtypes import DType
from sporeling.base.shapes import Shape
from sporeling.lib import gathering, joining, logic, views
from sporeling.lib.creation import as_tensor, astype, copy, iota, scalar
from sporeling.lib.types import Scalar, T
from sporeling.runtime import exchange
from sporeling.runtime.composite import composite


@composite()
def _spaced(start: T, end: T, steps: int, base: float | None, dtype: DType) -> T:
    counts: T = iota((steps,), 0, dtypes.float64)
    step = (end - start) / max(steps - 1, 1)
    # Each half is measured from its own end, so that both ends are exact.
    values = logic.where(counts < steps / 2, start + step * counts, end - step * (steps - 1 - counts))
    return astype(values if base is None else base**values, dtype)


def linspace(start: T | Scalar, end: T | Scalar, steps: int, dtype: DType, base: float | None = None) -> T:
    """Return `steps` evenly spaced values from `start` to `end`, both included; or `base` to those powers."""
    op, wide = "linspace" if base is None else "logspace", dtypes.complex128 if dtype.is_complex else dtypes.float64
    first: T = scalar(op, "start", start, wide)
    return _spaced(first, scalar(op, "end", end, wide), check.integer(op, "steps", steps, 0), base, dtype)


def meshgrid(tensors: Sequence[T], indexing: str = "xy") -> tuple[T, ...]:
    """Spread each vector along its own axis of one grid. With "xy", the first two axes are exchanged."""
    axes = list(range(len(tensors)))
    if check.choice("meshgrid", "indexing", indexing, ("xy", "ij")) == "xy":
        axes[:2] = axes[1::-1]
    for tensor in tensors:
        check.rank("meshgrid", "inputs", views.require_tensor("meshgrid", "inputs", tensor).shape, 0, 1)
    shape = tuple([tensors[axis].size for axis in axes])
    # Each grid is a broadcast, and so costs no memory; but of a copy, so that writes to the vector do not reach it.
    lines = [gathering.in_line(copy(x), axis, len(axes)) for x, axis in zip(tensors, axes)]
    return tuple([views.broadcast_to(line, shape) for line in lines])


@composite()
def cartesian_prod(tensors: Sequence[T]) -> T:
    """Return a row for each way to take one element from each vector."""
    table = joining.stack(meshgrid(tensors, "ij"), -1)
    return views.flatten(table, 0, -2)


@composite()
def combinations(input: T, r: int = 2, with_replacement: bool = False) -> T:
    """Return a row for each way to choose `r` elements of a vector."""
    check.rank("combinations", "input", input.shape, 1)
    repeats = check.boolean("combinations", "with_replacement", with_replacement)
    choose = itertools.combinations_with_replacement if repeats else itertools.combinations
    rows = np.array(list(choose(range(len(input)), check.integer("combinations", "r", r, 0))), np.int64)
    return gathering.pick(input, as_tensor(rows.reshape((-1, r) if r else (0,))), 0)


@composite()
def sequence_mask(lengths: T, maxlen: int) -> T:
    """Add a last axis of `maxlen` booleans, of which the first `lengths` are true."""
    check.dtype("sequence_mask", "lengths", lengths.dtype, dtypes.REAL)
    steps: T = iota((check.integer("sequence_mask", "maxlen", maxlen, 0),), 0)
    return steps < views.expand_dims(lengths, -1)


@composite()
def unravel_index(indices: T, shape: Shape) -> T:
    """Turn row-major positions in `shape` into coordinates, which lie along a new first axis."""
    extents = check.integers("unravel_index", "dims", shape, 1)
    rest, coordinates = gathering.checked("unravel_index", "indices", indices, int(np.prod(extents)), False), []
    for extent in reversed(extents):
        coordinates.append(rest % extent)
        rest = rest // extent
    return astype(joining.stack(coordinates[::-1]), indices.dtype)


def ragged_range(starts: T, limits: T, deltas: T, index_dtype: DType) -> tuple[T, T]:
    """Return where each of several ranges begins in their concatenation, and that concatenation."""
    for name, bound in {"starts": starts, "limits": limits, "deltas": deltas}.items():
        check.shape("RaggedRange", name, views.require_tensor("RaggedRange", name, bound).shape, starts.shape)
    check.same_dtype("RaggedRange", starts=starts.dtype, limits=limits.dtype, deltas=deltas.dtype)
    first, limit, step = [np.atleast_1d(exchange.peek(x)) for x in (starts, limits, deltas)]
    check.rank("RaggedRange", "starts", first.shape, 1)
    if not step.all():
        raise ValueError(f"For 'RaggedRange', no element of 'deltas' may be 0, but got {step}.")
    counts = np.maximum(-((first - limit) // step) if starts.dtype.is_integer else np.ceil((limit - first) / step), 0)
    splits = np.concatenate([[0], np.cumsum(counts)]).astype(np.int64)
    rows = np.repeat(np.arange(len(first)), np.diff(splits))
    origins, strides = [gathering.take_with_mode(x, as_tensor(rows)) for x in (starts, deltas)]
    counters: T = as_tensor(np.arange(len(rows)) - splits[rows], starts.dtype)
    return as_tensor(splits, index_dtype), origins + strides * counters
