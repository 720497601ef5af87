"""Ordering, ranking and searching. Sorts are stable, and NaN counts as the greatest value."""

from __future__ import annotations

from typing import Any

import numpy as np

from sporeling.base import check, dtypes
from sporeling.base.dtypes import ORDERED, DType
from sporeling.ir import loops
from sporeling.ir.graph import Array, Spec
from sporeling.lib import arithmetic, gathering, joining, logic, reductions, views
from sporeling.lib.creation import astype, iota, zeros_like
from sporeling.lib.host import host_call
from sporeling.lib.types import T
from sporeling.prims.indexing import Gather
from sporeling.runtime.composite import composite

_FEW_COMPARISONS = 4096
"""NumPy is through with these before the passes of a bisection are set up."""


def _keys(values: Array, xp: Any = np) -> Any:
    """Return signed integers of 32 or 64 bits that are ordered as `values` are."""
    signed: Any = np.int64 if values.itemsize == 8 else np.int32
    if values.dtype.kind == "u" and values.itemsize >= 4:
        return values.view(signed) ^ np.iinfo(signed).min
    if values.dtype.kind in "iub":
        return values.astype(signed, copy=False)
    # Adding zero makes the two zeros equal. The other bits of a negative float grow as it falls.
    floats = xp.asarray(values.astype(np.float64 if values.itemsize == 8 else np.float32, copy=False) + 0)
    bits, greatest = floats.view(signed), (1 << (8 * floats.itemsize - 1)) - 1
    bits[xp.isnan(floats)] = greatest
    return bits ^ ((bits >> (8 * bits.itemsize - 1)) & greatest)


def _is_quicker_without_keys(values: Array) -> bool:
    """NumPy orders its own dtypes as the keys do, only more slowly for each element."""
    return values.size <= 512 and values.dtype.kind != "V"


def _leading(values: Array, count: int, descending: bool) -> Any:
    """Return where the first `count` elements of each sorted row are."""
    extent = values.shape[-1]
    if _is_quicker_without_keys(values):
        order = (values[..., ::-1] if descending else values).argsort(kind="stable")
        return ((extent - 1) - order[..., ::-1] if descending else order)[..., :count]
    keys = ~_keys(values) if descending else _keys(values)
    if keys.itemsize == 8 or extent > 2**32:
        return np.argsort(keys, stable=True)[..., :count]
    # With the position in its low half, every key is distinct, so NumPy's vectorised unstable sort will do.
    tagged = np.left_shift(keys, 32, dtype=np.int64, order="C")
    tagged |= np.arange(extent)
    if 0 < 2 * count < extent:
        tagged.partition(count - 1)
        tagged = tagged[..., :count]
    tagged.sort()
    return tagged[..., :count] & 0xFFFFFFFF


def _leading_on_gpu(cupy: Any, values: Any, count: int, descending: bool) -> Any:
    keys = _keys(values, cupy)
    return cupy.argsort(~keys if descending else keys, kind="stable")[..., :count]


def _greatest_few(rows: T, count: int) -> T:
    """Do what `_leading` does in descending order, with two vector passes for each element found."""
    extent, values = rows.shape[-1], astype(rows, dtypes.widened(rows.dtype))
    positions: T = iota(rows.shape, -1, dtypes.int32 if extent < 2**31 else dtypes.int64)
    is_left, found = positions >= 0, []
    for _ in range(count):
        greatest = reductions.amax(logic.where(is_left, values, loops.identity("max", values.dtype)), -1, True)
        is_next = is_left & (logic.equal(values, greatest) | logic.isnan(values))
        found.append(reductions.amin(logic.where(is_next, positions, extent), -1, True))
        is_left = is_left & logic.not_equal(positions, found[-1])
    return astype(joining.concat(found, -1), dtypes.int64)


@composite(accepts=ORDERED)
def topk(input: T, k: int | None, axis: int = -1, largest: bool = True, dtype: DType = dtypes.int64) -> tuple[T, T]:
    """Return the `k` greatest or least elements along an axis in order, or with None all, and their positions."""
    op = "sort" if k is None else "topk"
    position = check.axis(op, "axis", axis, input.ndim)
    rows = views.swapaxes(views.at_least(input, 1), position, -1)
    count = rows.shape[-1] if k is None else check.integer(op, "k", k, 0)
    if count > rows.shape[-1]:
        raise ValueError(f"For 'topk', 'k' must be at most {rows.shape[-1]}, the length of axis {axis}, but got {k}.")
    descending = check.boolean(op, "descending" if k is None else "largest", largest)
    spec = Spec((*rows.shape[:-1], count), dtypes.int64)
    if descending and 0 < count <= min(8, rows.shape[-1] // 16) and rows.size > 2**14:
        order = _greatest_few(views.stop_gradient(rows), count)
    else:
        (order,) = host_call(_leading, [views.stop_gradient(rows)], [spec], count, descending, on_gpu=_leading_on_gpu)
    order = views.swapaxes(order, position, -1)
    values, order = Gather(position)(views.at_least(input, 1), order), astype(order, dtype)
    return (values, order) if input.ndim or not count else (values.reshaped(()), order.reshaped(()))


def sort(input: T, axis: int = -1, descending: bool = False, dtype: DType = dtypes.int64) -> tuple[T, T]:
    """Return the elements in order along an axis, and the positions that they had."""
    return topk(input, None, axis, descending, dtype)


@composite(accepts=ORDERED)
def argsort(input: T, axis: int = -1, descending: bool = False, dtype: DType = dtypes.int64) -> T:
    """Return the positions that would sort an axis."""
    return sort(input, axis, descending, dtype)[1]


@composite(accepts=ORDERED)
def kthvalue(input: T, k: int, axis: int = -1, keepdims: bool = False, largest: bool = False) -> tuple[T, T]:
    """Return the `k`th least or greatest element along an axis, counting from 1, and its position."""
    values, order = topk(input, check.positive_int("kthvalue", "k", k), axis, largest)
    if not input.ndim:
        return values, order
    values, order = views.narrow(values, axis, k - 1, 1), views.narrow(order, axis, k - 1, 1)
    return (values, order) if keepdims else (views.squeeze(values, axis), views.squeeze(order, axis))


@composite(accepts=dtypes.REAL)
def in_top_k(x1: T, x2: T, k: int) -> T:
    """Test for each row of scores `x1` whether fewer than `k` beat that of its class in `x2`.

    A class out of range, or a row with a score that is not finite, gives False.
    """
    check.rank("intopk", "x1", x1.shape, 2)
    check.shape("intopk", "x2", x2.shape, x1.shape[:1])
    is_class = (x2 >= 0) & (x2 < x1.shape[1])
    scores = gathering.gather_elements(x1, 1, views.expand_dims(logic.where(is_class, x2, 0), 1))
    is_near_top = reductions.sum(x1 > scores, 1) < check.integer("intopk", "k", k)
    return is_class & is_near_top & reductions.all(logic.isfinite(x1), 1)


def _search_few(rows: Array, values: Array, right: bool) -> Any:
    if rows.ndim > 1:
        return (np.less_equal if right else np.less)(_keys(rows)[..., None, :], _keys(values)[..., None]).sum(-1)
    if not (_is_quicker_without_keys(rows) and _is_quicker_without_keys(values)):
        rows, values = _keys(rows), _keys(values)
    return rows.searchsorted(values, "right" if right else "left")


def _bisect(rows: T, values: T, right: bool) -> T:
    """Search rows that have the rank of `values` all at once, deciding the bits of each answer from the highest."""
    extent, is_nan = rows.shape[-1], values != values
    found = zeros_like(values, dtype=dtypes.int32 if extent < 1 << 30 else dtypes.int64)
    for bit in reversed(range(extent.bit_length())):
        trial = found + (1 << bit)
        last = Gather(rows.ndim - 1)(rows, astype(arithmetic.minimum(trial, extent) - 1, dtypes.int64))
        is_before = (last <= values) | is_nan if right else (last < values) | (is_nan & (last == last))
        found = logic.where((trial <= extent) & is_before, trial, found)
    return found


@composite(accepts=ORDERED, promote=("sorted_sequence", "values"))
def searchsorted(sorted_sequence: T, values: T | float, right: bool, dtype: DType, sorter: T | None = None) -> T:
    """Return where `values` belong in the ascending last axis: before equal elements, or with `right` after them.

    `sorter` holds the positions that sort a sequence that is not.
    """
    wanted: T = values  # type: ignore[assignment]
    rows = sorted_sequence if sorter is None else gathering.gather_elements(sorted_sequence, -1, sorter)
    if rows.ndim != 1 and (not rows.ndim or wanted.ndim != rows.ndim or wanted.shape[:-1] != rows.shape[:-1]):
        raise ValueError(
            "For 'searchsorted', 'sorted_sequence' must be a vector or differ from 'values' on the last axis only,"
            f" but got shapes {rows.shape} and {wanted.shape}."
        )
    check.dtype("searchsorted", "the result", dtype, dtypes.INDICES)
    check.boolean("searchsorted", "right", right)
    rows, wanted = views.stop_gradient(rows), views.stop_gradient(wanted)
    if wanted.size * (1 if rows.ndim == 1 else rows.shape[-1]) <= _FEW_COMPARISONS:
        return host_call(_search_few, [rows, wanted], [Spec(wanted.shape, dtype)], right)[0]
    found = _bisect(rows, views.flatten(wanted) if rows.ndim == 1 else wanted, right)
    return astype(found, dtype).reshaped(wanted.shape)
