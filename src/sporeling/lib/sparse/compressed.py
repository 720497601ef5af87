"""Conversions to and from compressed sparse rows, in which pointers say where each row's entries start."""

from __future__ import annotations

import math

import numpy as np

from sporeling.base import check, dtypes
from sporeling.base.shapes import Shape
from sporeling.ir.graph import Array, Spec
from sporeling.lib import gathering, joining, views
from sporeling.lib.creation import astype
from sporeling.lib.host import host_call
from sporeling.lib.sparse import coordinates
from sporeling.lib.sparse.coordinates import Coo
from sporeling.lib.types import T
from sporeling.runtime.composite import composite


def _host_rows(pointers: Array, op: str, count: int) -> Array:
    lengths: Array = np.diff(pointers.astype(np.int64))
    if pointers[..., 0].any() or (lengths < 0).any() or lengths.sum() != count:
        raise ValueError(f"For '{op}', the row pointers must rise from 0 over {count} entries, but got {pointers}.")
    return np.repeat(np.arange(lengths.size), lengths.ravel())


@composite(accepts=dtypes.INTEGERS)
def rows_of(op: str, pointers: T, count: int) -> T:
    """Return the row of each of `count` entries. Rows are numbered on through a stack of matrices."""
    return host_call(_host_rows, [pointers], [Spec((check.integer(op, "nnz", count, 0),), pointers.dtype)], op, count)[
        0
    ]


def _host_pointers(rows: Array, shape: Shape) -> Array:
    lengths = np.bincount(rows, minlength=math.prod(shape)).reshape(shape)
    return np.insert(lengths.cumsum(-1), 0, 0, -1)


@composite(accepts=dtypes.INTEGERS)
def pointers_of(op: str, rows: T, shape: Shape) -> T:
    """Undo `rows_of`. The last axis of `shape` counts the rows of one matrix."""
    check.rank(op, "row_indices", rows.shape, 1)
    valid = gathering.checked(op, "row_indices", rows, math.prod(check.integers(op, "height", shape, 0)), False)
    return host_call(_host_pointers, [valid], [Spec((*shape[:-1], shape[-1] + 1), rows.dtype)], shape)[0]


def expanded(op: str, pointers: T, columns: T, values: T, shape: Shape) -> Coo[T]:
    """Return the coordinates of a matrix, or of a stack whose matrices' pointers follow one another."""
    check.rank(op, "indices", views.require_tensor(op, "indices", columns).shape, 1)
    leading = shape[: len(shape) - views.require_tensor(op, "values", values).ndim]
    if not leading or views.require_tensor(op, "indptr", pointers).shape != (
        math.prod(leading[:-1]) * (leading[-1] + 1),
    ):
        raise ValueError(f"For '{op}', there must be one pointer more than rows in {shape}, but got {pointers.shape}.")
    rows = rows_of(op, pointers.reshaped((*leading[:-1], leading[-1] + 1)), len(columns))
    indices = joining.concat([coordinates.unravel(rows, leading, columns.dtype), views.expand_dims(columns, 1)], 1)
    return coordinates.checked(op, indices, values, shape)


@composite()
def compressed(op: str, x: Coo[T]) -> tuple[T, T, T, T]:
    """Undo `expanded`: return where each matrix starts, the row pointers, the columns and the values."""
    x = coordinates.ordered(op, x)
    *leading, _ = x.places(op)
    if not leading:
        raise ValueError(f"For '{op}', the tensor must have at least 2 dimensions, but got shape {x.shape}.")
    extents, rows = x.shape[: len(leading)], coordinates.ravel(op, leading, x.shape)
    starts = pointers_of(op, rows // max(extents[-1], 1), (math.prod(extents[:-1]),))
    pointers = views.flatten(pointers_of(op, rows, extents))
    return astype(starts, x.indices.dtype), astype(pointers, x.indices.dtype), x.indices[:, -1], x.values
