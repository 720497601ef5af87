"""Distinct elements and differences. The size of each result depends on the data, which is read at once."""

from __future__ import annotations

from math import prod
from typing import Generic, NamedTuple

import numpy as np

from sporeling.base import check, dtypes
from sporeling.base.dtypes import DType
from sporeling.ir.graph import Array
from sporeling.lib import gathering, views
from sporeling.lib.creation import as_tensor
from sporeling.lib.types import T
from sporeling.runtime import exchange


class Groups(NamedTuple, Generic[T]):
    """One element or slice for each group of equal ones, the group of each of the input's, and the groups' sizes."""

    values: T
    inverse: T
    counts: T

    def chosen(self, return_inverse: bool, return_counts: bool) -> T | tuple[T, ...]:
        """Return the values alone, or with the other parts that are asked for."""
        parts = self.values, *[self.inverse] * bool(return_inverse), *[self.counts] * bool(return_counts)
        return parts if len(parts) > 1 else self.values


def _items(op: str, input: T, axis: int | None) -> Array:
    """Return the elements as a vector, or the slices along an axis as the rows of a matrix."""
    array = exchange.peek(views.require_tensor(op, "input", input))
    array = array.astype(dtypes.widened(input.dtype).numpy, copy=False)
    if axis is None or not input.ndim:
        return array.reshape(-1)
    array = np.moveaxis(array, check.axis(op, "dim", axis, input.ndim), 0)
    return array.reshape(len(array), prod(array.shape[1:]))


def _groups(input: T, axis: int | None, firsts: Array, inverse: Array, counts: Array, dtype: DType) -> Groups[T]:
    values = gathering.take_with_mode(input, as_tensor(firsts), axis)
    return Groups(
        values, as_tensor(inverse.reshape(input.shape if axis is None else -1), dtype), as_tensor(counts, dtype)
    )


def _ascending_groups(items: Array) -> tuple[Array, Array, Array]:
    """Return each group's first position, each item's group, and the groups' sizes."""
    if items.ndim > 1 or items.dtype.kind != "i" or not items.size or int(items.max()) - int(items.min()) > items.size:
        return np.unique(items, True, True, True, 0 if items.ndim > 1 else None, equal_nan=False)[1:]
    # Integers in a narrow range, such as labels and token numbers, are counted instead of sorted.
    offsets = np.subtract(items, items.min(), dtype=np.int64)
    counts = np.bincount(offsets)
    firsts = np.full(len(counts), len(items))
    np.minimum.at(firsts, offsets, np.arange(len(items)))
    return firsts[counts > 0], (np.cumsum(counts > 0) - 1)[offsets], counts[counts > 0]


def unique(input: T, ascending: bool = True, axis: int | None = None, dtype: DType = dtypes.int64) -> Groups[T]:
    """Group equal elements, or slices along an axis: in ascending order, or else as they first appear."""
    items = _items("unique", input, axis)
    firsts, inverse, counts = _ascending_groups(items)
    if not ascending:
        order = np.argsort(firsts)
        firsts, inverse, counts = firsts[order], np.argsort(order)[inverse], counts[order]
    return _groups(input, axis, firsts, inverse, counts, dtype)


def unique_consecutive(input: T, axis: int | None = None, dtype: DType = dtypes.int64) -> Groups[T]:
    """Group runs of equal elements, or of equal slices along an axis."""
    items = _items("unique_consecutive", input, axis)
    is_new = np.ones(len(items), bool)
    is_new[1:] = (items[1:] != items[:-1]).any(tuple(range(1, items.ndim)))
    firsts = np.flatnonzero(is_new)
    return _groups(input, axis, firsts, np.cumsum(is_new) - 1, np.diff(firsts, append=len(items)), dtype)


def difference(x: T, y: T, dtype: DType = dtypes.int64) -> tuple[T, T]:
    """Return the elements of the vector `x` that the vector `y` lacks, and their positions."""
    for name, vector in (("x", x), ("y", y)):
        check.rank("ListDiff", name, views.require_tensor("ListDiff", name, vector).shape, 1)
    check.same_dtype("ListDiff", x=x.dtype, y=y.dtype)
    is_absent = np.isin(_items("ListDiff", x, None), _items("ListDiff", y, None), invert=True)
    positions: T = as_tensor(np.flatnonzero(is_absent), dtype)
    return gathering.take(x, positions), positions
