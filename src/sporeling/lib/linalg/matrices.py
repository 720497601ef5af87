"""What the operators on stacks of matrices share."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from sporeling.base import dtypes, promotion, shapes
from sporeling.base.dtypes import DType
from sporeling.base.shapes import Shape
from sporeling.ir.graph import Array, Spec
from sporeling.lib import diagonals, logic, views
from sporeling.lib.creation import astype, iota
from sporeling.lib.types import T
from sporeling.prims import pointwise


class MatrixError(np.linalg.LinAlgError, RuntimeError):
    """A matrix is singular or not positive definite. NumPy's users expect the one base class, MindSpore's the other."""


def require_matrices(op: str, name: str, x: T) -> Shape:
    """Return the leading axes of `x`, which must have two more."""
    if x.ndim < 2:
        raise ValueError(f"For '{op}', '{name}' must have at least 2 dimensions, but got shape {x.shape}.")
    return x.shape[:-2]


def require_square(op: str, name: str, x: T) -> Shape:
    """Return the leading axes of `x`, which must hold square matrices."""
    batch = require_matrices(op, name, x)
    if x.shape[-1] != x.shape[-2]:
        raise ValueError(f"For '{op}', '{name}' must hold square matrices, but got shape {x.shape}.")
    return batch


def as_system(op: str, matrix: T, rhs: T) -> tuple[T, T]:
    """Return both sides of a linear system with the same leading axes and dtype."""
    batch = shapes.broadcast(require_matrices(op, "matrix", matrix), require_matrices(op, "rhs", rhs), op=op)
    if matrix.shape[-2] != rhs.shape[-2]:
        raise ValueError(f"For '{op}', both sides must have equally many rows, but got {matrix.shape} and {rhs.shape}.")
    dtype = promotion.promote(matrix.dtype, rhs.dtype)
    left, right = [views.broadcast_to(astype(x, dtype), batch + x.shape[-2:]) for x in (matrix, rhs)]
    return left, right


def spec_of(x: T) -> Spec:
    return Spec(x.shape, x.dtype)


def complex_dtype(dtype: DType) -> DType:
    """Return the complex dtype that is as precise as `dtype`."""
    return promotion.promote(dtype, dtypes.complex64)


def conjugated(x: T) -> T:
    return pointwise.conj(x) if x.dtype.is_complex else x


def real(x: T) -> T:
    return astype(x, dtypes.real_part(x.dtype))


def transposed(x: T) -> T:
    return views.swapaxes(x, -1, -2)


def adjoint(x: T) -> T:
    return conjugated(transposed(x))


def offsets(x: T) -> T:
    """Return which diagonal each element is on: positive above the main one."""
    rows: T = iota(x.shape[-2:], 0)
    columns: T = iota(x.shape[-2:], 1)
    return columns - rows


def identity_like(x: T) -> T:
    """Return one matrix with ones on the main diagonal, in the shape and dtype of those in `x`."""
    return diagonals.eye(x.shape[-2], x.shape[-1], x.dtype)


def triangle(x: T, lower: bool, unit: bool = False) -> T:
    """Keep one triangle. With `unit`, the diagonal becomes ones."""
    keep = diagonals.tril if lower else diagonals.triu
    return keep(x, -1 if lower else 1) + identity_like(x) if unit else keep(x)


def mirrored(x: T, lower: bool) -> T:
    """Return the Hermitian matrices that share one triangle with `x`."""
    return logic.where(offsets(x) <= 0 if lower else offsets(x) >= 0, x, adjoint(x))


def per_row(values: T) -> T:
    """Shape vectors so that each entry meets one row."""
    return views.expand_dims(values, -1)


def per_column(values: T) -> T:
    """Shape vectors so that each entry meets one column."""
    return views.expand_dims(values, -2)


def per_matrix(values: T) -> T:
    return values.reshaped((*values.shape, 1, 1))


def each_matrix(function: Callable[..., Sequence[Any]], stacks: Sequence[Array], *results: Array) -> Sequence[Array]:
    """Fill `results` by a LAPACK routine that takes one matrix of each stack at a time."""
    for index in np.ndindex(stacks[0].shape[:-2]) if all(stack.size for stack in stacks) else ():
        for result, part in zip(results, function(*[stack[index] for stack in stacks])):
            result[index] = part
    return results


def where_finite(function: Callable[[Array], Sequence[Array]], a: Array) -> Sequence[Array]:
    """Apply a routine that would fail on NaN or infinity: matrices that hold either give NaN."""
    is_bad = np.asarray(~np.isfinite(a).all(axis=(-2, -1), keepdims=True))
    if not is_bad.any():
        return function(a)
    parts = function(np.where(is_bad, np.eye(*a.shape[-2:], dtype=a.dtype), a))
    return [np.where(is_bad if part.ndim == a.ndim else is_bad[..., 0], np.nan, part) for part in parts]
