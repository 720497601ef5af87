"""Sparse tensors as lists of coordinates and values: operators whose results have a shape known in advance."""

from __future__ import annotations

import math
from typing import Generic, NamedTuple

import numpy as np

from sporeling.base import check, dtypes, promotion, shapes
from sporeling.base.shapes import Shape
from sporeling.ir.graph import Array, Spec
from sporeling.lib import arithmetic, elementary, gathering, joining, views
from sporeling.lib.creation import as_tensor, astype, full, full_like
from sporeling.lib.host import host_call
from sporeling.lib.linalg import matrices
from sporeling.lib.types import Scalar, T
from sporeling.prims.indexing import Scatter
from sporeling.runtime.composite import composite


class Coo(NamedTuple, Generic[T]):
    """Each row of `indices` places one of the `values` along the first axes of `shape`. Equal places add up."""

    indices: T
    values: T
    shape: Shape

    def places(self, op: str) -> list[T]:
        """Return each column of `indices` as int64, checked to be in range."""
        columns = zip(range(self.indices.shape[1]), self.shape)
        return [gathering.checked(op, "indices", self.indices[:, axis], extent, False) for axis, extent in columns]

    def offsets(self, op: str) -> T:
        """Return the row-major position of each entry."""
        return ravel(op, self.places(op), self.shape)


def checked(op: str, indices: T, values: T, shape: object) -> Coo[T]:
    """Return the parts of a sparse tensor, provided that their shapes and dtypes fit together."""
    check.dtype(op, "indices", views.require_tensor(op, "indices", indices).dtype, dtypes.INTEGERS)
    check.rank(op, "indices", indices.shape, 2)
    extents, (count, rank) = check.integers(op, "shape", shape, 0), indices.shape
    if not 0 < rank <= len(extents) or views.require_tensor(op, "values", values).shape != (count, *extents[rank:]):
        raise ValueError(
            f"For '{op}', 'indices' must have a row for each of the 'values' and a column for each axis of {extents},"
            f" but got shapes {indices.shape} and {values.shape}."
        )
    return Coo(indices, values, extents)


def ravel(op: str, places: list[T], shape: Shape) -> T:
    if math.prod(shape[: len(places)]) >= 2**63:
        raise ValueError(f"For '{op}', the dense shape must have fewer than 2**63 elements, but got {shape}.")
    offsets = places[0]
    for place, extent in zip(places[1:], shape[1:]):
        offsets = offsets * extent + place
    return offsets


def unravel(offsets: T, shape: Shape, dtype: dtypes.DType) -> T:
    """Return the coordinates of row-major positions, one row for each."""
    columns = [offsets // max(math.prod(shape[axis + 1 :]), 1) % max(n, 1) for axis, n in enumerate(shape)]
    return astype(joining.stack(columns, 1), dtype)


def collect(values: T, targets: T, count: int, combine: str | None = "add", fill: T | Scalar = 0) -> T:
    """Return `count` rows that start as `fill`, each combined with the rows of `values` that target it."""
    base: T = views.broadcast_to(as_tensor(fill, values.dtype), (count, *values.shape[1:]))
    kind = "max" if combine == "add" and values.dtype is dtypes.bool_ else combine
    return Scatter(0, kind)(base, gathering.in_line(targets, 0, values.ndim), values)


@composite()
def to_dense(op: str, x: Coo[T], combine: str | None = "add", fill: T | Scalar = 0) -> T:
    """Return the dense tensor. With a `combine` of None, the last entry of a place stays."""
    return collect(x.values, x.offsets(op), math.prod(x.shape[: x.indices.shape[1]]), combine, fill).reshaped(x.shape)


@composite()
def sample(op: str, indices: T, shape: Shape, dense: T) -> T:
    """Return the elements at `indices` of `dense`, which broadcasts to `shape`."""
    if shapes.broadcast(dense.shape, shape, op=op) != shape:
        raise ValueError(f"For '{op}', the dense tensor must broadcast to {shape}, but got shape {dense.shape}.")
    extents, rank = (1,) * (len(shape) - dense.ndim) + dense.shape, indices.shape[1]
    places = [place * int(n > 1) for place, n in zip(Coo(indices, dense, shape).places(op), extents)]
    picked = gathering.pick(dense.reshaped((math.prod(extents[:rank]), *extents[rank:])), ravel(op, places, extents), 0)
    return views.broadcast_to(picked, (len(indices), *shape[rank:]))


def transposed(x: Coo[T], conjugate: bool = False) -> Coo[T]:
    """Exchange the last two axes, leaving the entries in their order."""
    indices = joining.concat([x.indices[:, :-2], views.flip(x.indices[:, -2:], [1])], 1)
    return Coo(indices, matrices.conjugated(x.values) if conjugate else x.values, (*x.shape[:-2], *x.shape[:-3:-1]))


@composite()
def matmul(op: str, x: Coo[T], dense: T) -> T:
    """Multiply a sparse matrix, or a stack of them, by a dense one."""
    check.same_dtype(op, values=x.values.dtype, dense=dense.dtype)
    if x.values.ndim != 1 or dense.ndim < 2 or (*x.shape[:-2], x.shape[-1]) != dense.shape[:-1]:
        raise ValueError(f"For '{op}', the matrices must fit for a product, but got {x.shape} and {dense.shape}.")
    *batch, rows, columns = x.places(op)
    sources = gathering.pick(views.flatten(dense, 0, -2), ravel(op, [*batch, columns], dense.shape), 0)
    terms = astype(sources, dtypes.widened(dense.dtype)) * matrices.per_row(x.values)
    total = collect(terms, ravel(op, [*batch, rows], x.shape), math.prod(x.shape[:-1]))
    return astype(total, dense.dtype).reshaped((*x.shape[:-1], dense.shape[-1]))


def _host_order(keys: Array) -> Array:
    return np.argsort(keys, kind="stable")


def selected(x: Coo[T], positions: T) -> Coo[T]:
    return Coo(gathering.pick(x.indices, positions, 0), gathering.pick(x.values, positions, 0), x.shape)


@composite()
def ordered(op: str, x: Coo[T]) -> Coo[T]:
    """Put the entries in row-major order."""
    return selected(x, host_call(_host_order, [x.offsets(op)], [Spec((len(x.values),), dtypes.int64)])[0])


def _host_groups(keys: Array) -> Array:
    return np.unique(keys, return_inverse=True)[1]


@composite()
def softmax(op: str, x: Coo[T]) -> T:
    """Return the values of the softmax along the last axis, in which only the entries take part."""
    check.dtype(op, "values", x.values.dtype, dtypes.FLOATS)
    count, values = len(x.values), astype(x.values, dtypes.widened(x.values.dtype))
    (rows,) = host_call(_host_groups, [x.offsets(op) // max(x.shape[-1], 1)], [Spec((count,), dtypes.int64)])
    peaks = collect(views.stop_gradient(values), rows, count, "max", -math.inf)
    weights = elementary.exp(values - gathering.pick(peaks, rows, 0))
    return astype(weights / gathering.pick(collect(weights, rows, count), rows, 0), x.values.dtype)


def concat(op: str, parts: list[Coo[T]], axis: int) -> Coo[T]:
    """Join sparse tensors along an axis, with the entries in row-major order."""
    position = check.axis(op, "concat_dim", axis, len(parts[0].shape) if parts else 1)
    if len({shapes.replace(x.shape, position, 0) for x in parts}) != 1:
        raise ValueError(f"For '{op}', the shapes must differ only on axis {axis}, but got {[x.shape for x in parts]}.")
    extent, indices = 0, []
    for x in parts:
        indices.append(x.indices + as_tensor(shapes.replace((0,) * len(x.shape), position, extent), x.indices.dtype))
        extent += x.shape[position]
    values = joining.concat([x.values for x in parts])
    return ordered(op, Coo(joining.concat(indices), values, shapes.replace(parts[0].shape, position, extent)))


def reshape(op: str, indices: T, shape: Shape, new_shape: Shape) -> tuple[T, Shape]:
    """Return the same row-major positions under another shape, one of whose extents may be -1, and that shape."""
    entries: Coo[T] = checked(op, indices, full(indices.shape[:1], False), shape)
    known = math.prod(n for n in check.integers(op, "new_shape", new_shape, -1) if n != -1)
    extents = tuple([math.prod(shape) // max(known, 1) if n == -1 else n for n in new_shape])
    if math.prod(extents) != math.prod(shape) or new_shape.count(-1) > 1:
        raise ValueError(f"For '{op}', 'new_shape' must hold as many elements as {shape}, but got {new_shape}.")
    return unravel(entries.offsets(op), extents, indices.dtype), extents


@composite(widen=True)
def reduce_segments(op: str, x: T, indices: T, segment_ids: T, count: int, kind: str, backward: bool = False) -> T:
    """Add the rows of `x` at `indices` into `count` segments: "sum", "mean", or "sqrtn" to divide by the root of n.

    With `backward`, `x` is the gradient of the segments, and the result that of `count` rows.
    """
    check.rank(op, "indices", indices.shape, 1)
    check.shape(op, "segment_ids", segment_ids.shape, indices.shape)
    check.integer(op, "num_segments", count, 0)
    rows = gathering.checked(op, "indices", indices, count if backward else len(x), False)
    segments = gathering.checked(op, "segment_ids", segment_ids, len(x) if backward else count, False)
    total = x if backward else collect(gathering.pick(x, rows, 0), segments, count)
    if kind != "sum":
        sizes = arithmetic.maximum(collect(full_like(segments, 1), segments, len(total)), 1)
        sizes = astype(gathering.in_line(sizes, 0, x.ndim), promotion.inexact(x.dtype))
        total = total / (sizes if kind == "mean" else elementary.sqrt(sizes))
    return collect(gathering.pick(total, segments, 0), rows, count) if backward else total
