"""Hashed crosses of categorical features."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from sporeling.base import check, dtypes
from sporeling.ir.graph import Array
from sporeling.lib.creation import as_tensor
from sporeling.lib.types import T
from sporeling.runtime.exchange import peek

_MULTIPLIER = np.uint64(0xC6A4A7935BD1E995)


def _folded(x: Array) -> Array:
    folded: Array = x ^ (x >> np.uint64(47))
    return folded


def _joined(first: Array, second: Array) -> Array:
    """Combine two fingerprints, as FingerprintCat64 does."""
    mixed = (first ^ _MULTIPLIER ^ _folded(second * _MULTIPLIER) * _MULTIPLIER) * _MULTIPLIER
    return _folded(_folded(mixed) * _MULTIPLIER)


def _cross(features: Sequence[tuple[Array, Array]], batch: int, key: int, buckets: int) -> tuple[Array, Array, Array]:
    """Each feature is a pair of its entries' rows and their values."""
    rows, hashes = np.arange(batch), np.full(batch, key % 2**64, np.uint64)
    for owners, values in features:
        if ((owners < 0) | (owners >= batch)).any():
            raise ValueError(f"For 'SparseCross', every entry must be in one of the {batch} rows, but got {owners}.")
        counts = np.bincount(owners, minlength=batch)
        parents = np.repeat(np.arange(len(rows)), counts[rows])
        rows = rows[parents]
        places = (np.cumsum(counts) - counts)[rows] + np.arange(len(rows)) - np.searchsorted(parents, parents)
        hashes = _joined(hashes[parents], values[np.argsort(owners, kind="stable")][places].astype(np.uint64))
    columns = np.arange(len(rows)) - np.searchsorted(rows, rows)
    reduced = (hashes % np.uint64(buckets or 2**63 - 1)).astype(np.int64)
    return np.stack([rows, columns], 1), reduced, np.array([batch, columns.max(initial=-1) + 1])


def cross(
    indices: Sequence[T], values: Sequence[T], shapes: Sequence[T], dense: Sequence[T], key: int, buckets: int
) -> tuple[T, ...]:
    """Hash every way to take one value of each input within a row. Return the sparse indices, values and shape."""
    op, batches = "SparseCross", {int(shape[0]) for shape in shapes} | {len(x) for x in dense}
    if len(batches) != 1 or not len(indices) == len(values) == len(shapes):
        raise ValueError(f"For '{op}', all inputs must be complete and have one number of rows, but got {batches}.")
    for x in (*values, *dense):
        check.dtype(op, "values", x.dtype, dtypes.INTEGERS)
    for places, x in zip(indices, values):
        check.shape(op, "indices", places.shape, (*x.shape, 2))
    features = [(peek(places)[:, 0], peek(x)) for places, x in zip(indices, values)]
    features += [(np.indices(x.shape)[0].ravel(), peek(x).ravel()) for x in dense]
    return tuple([as_tensor(part) for part in _cross(features, batches.pop(), key, buckets)])
