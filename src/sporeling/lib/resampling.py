"""Fixed linear maps along one axis, in which each result reads a few positions.

The transpose of such a map is another, so gradients are gathers too, and need no scatter.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace

import numpy as np

from sporeling.base import dtypes
from sporeling.ir.graph import Array
from sporeling.lib import gathering, joining, reductions
from sporeling.lib.creation import as_tensor, astype, full_like
from sporeling.lib.logic import where
from sporeling.lib.types import T
from sporeling.runtime.composite import with_gradient

Table = tuple[Array, Array]
"""Positions and weights, with a row for each result and a column for each tap. A weight of 0 reads nothing."""
_UNROLLED_TAPS = 6


@dataclass(frozen=True)
class Taps:
    """The map whose table is `build(extent, *settings)`, or its transpose."""

    build: Callable[..., Table]
    extent: int
    settings: tuple[Hashable, ...]
    is_transposed: bool = False

    def transposed(self) -> Taps:
        return replace(self, is_transposed=not self.is_transposed)

    def table(self) -> Table:
        positions, weights = np.broadcast_arrays(*self.build(self.extent, *self.settings))
        positions = np.clip(positions, 0, self.extent - 1).astype(np.int64)
        if not self.is_transposed:
            used = weights.any(0) | (np.arange(weights.shape[1]) == 0)
            return positions[:, used], weights[:, used]
        results, columns = np.nonzero(weights)
        pairs, merged = np.unique(positions[results, columns] * len(positions) + results, return_inverse=True)
        rows = pairs // len(positions)
        places = np.arange(len(rows)) - np.searchsorted(rows, rows)
        readers, shares = [np.zeros((self.extent, places.max(initial=0) + 1), kind) for kind in (np.int64, np.float64)]
        readers[rows, places] = pairs % len(positions)
        shares[rows, places] = np.bincount(merged, weights[results, columns])
        return readers, shares


def _weighed(x: T, axis: int, positions: Array, weights: Array) -> T:
    picked = gathering.pick(x, as_tensor(np.ascontiguousarray(positions)), axis)
    shape = (*weights.shape, *[1] * (x.ndim - axis - 1))
    if not np.isin(weights, (0, 1)).all():
        factors: T = as_tensor(weights.reshape(shape), x.dtype)
        picked = picked * factors
    if weights.all():
        return picked
    counts: T = as_tensor(weights.reshape(shape) != 0)
    return where(counts, picked, full_like(picked, 0))


def _rule(grad: T, out: T, x: T, axis: int, taps: Taps) -> tuple[T]:
    return (astype(resample(astype(grad, dtypes.widened(grad.dtype)), axis, taps.transposed()), x.dtype),)


def resample(x: T, axis: int, taps: Taps) -> T:
    """Apply the map along a non-negative `axis`. For use in the body of an operator."""
    positions, weights = taps.table()
    count, width = positions.shape
    # Repeating along the last axis would make the innermost loop a few elements long.
    if (
        width == 1
        and (axis < x.ndim - 1 or count == x.shape[axis])
        and count % x.shape[axis] == 0
        and (weights == 1).all()
    ):
        repeats = count // x.shape[axis]
        if (positions[:, 0] == np.arange(count) // repeats).all():
            return joining.repeat_interleave(x, repeats, axis)
    if width > _UNROLLED_TAPS:
        result = reductions.sum(_weighed(x, axis, positions, weights), axis + 1, False, x.dtype)
    else:
        result, *others = [_weighed(x, axis, *column) for column in zip(positions.T, weights.T)]
        result = sum(others, result)
    return with_gradient(result, _rule, [x], axis, taps)
