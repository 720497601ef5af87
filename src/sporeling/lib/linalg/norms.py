"""Norms of vectors and matrices, and distances. The gradient of a norm of zero is zero."""

from __future__ import annotations

import math

import numpy as np

from sporeling.base import check, dtypes, shapes
from sporeling.base.dtypes import DType
from sporeling.lib import arithmetic, elementary, gathering, logic, reductions, views
from sporeling.lib.creation import as_tensor, astype, full, zeros_like
from sporeling.lib.linalg import matrices
from sporeling.lib.linalg.solvers import inverse, safe_reciprocal
from sporeling.lib.linalg.spectra import singular_values
from sporeling.lib.types import Axes, T
from sporeling.prims.indexing import Scatter
from sporeling.prims.reductions import Reduce
from sporeling.runtime.composite import composite, with_gradient

Order = float | str | None


def _slope(x: T, length: T, p: float, axes: tuple[int, ...]) -> T:
    """Return the derivative of `length`, the norm of `x` with its reduced axes kept."""
    if p in (0, 1):
        return arithmetic.sign(x) if p else zeros_like(x)
    if math.isinf(p):
        is_extreme = astype(logic.equal(arithmetic.abs(x), length), length.dtype)
        return arithmetic.sign(x) * is_extreme * safe_reciprocal(Reduce("add", axes)(is_extreme))
    ratio = x / logic.where(logic.equal(length, 0), math.inf, length)
    if p == 2:
        return ratio
    return arithmetic.sign(ratio) * logic.where(logic.equal(ratio, 0), 1, arithmetic.abs(ratio)) ** (p - 1)


def _length_gradient(grad: T, out: T, x: T, p: float, axes: tuple[int, ...]) -> tuple[T]:
    return (grad * _slope(x, out, p, axes),)


def _length(x: T, p: float, axes: tuple[int, ...]) -> T:
    size = arithmetic.abs(x)
    if p in (0, 1):
        length = Reduce("add", axes)(size if p else astype(logic.not_equal(x, 0), size.dtype))
    elif p == 2:
        wide = astype(size, dtypes.float64)  # The square of a float32 neither overflows nor underflows there.
        length = astype(elementary.sqrt(Reduce("add", axes)(wide * wide)), size.dtype)
    else:
        length = arithmetic.maximum(Reduce("max" if p > 0 else "min", axes)(size), 0)
        if not math.isinf(p):
            scale = logic.where(logic.isfinite(length) & (length > 0), length, 1)
            length = Reduce("add", axes)((size / scale) ** p) ** (1 / p) * scale
    return with_gradient(length, _length_gradient, [x], p, axes)


@composite(inexact=True, widen=True)
def _vector_norm(op: str, x: T, p: float, axis: Axes, keepdims: bool) -> T:
    axes = reductions.reduced_axes(op, x, axis)
    return reductions.finish(op, _length(x, check.number(op, "ord", p), axes), axes, keepdims)


def _converted(op: str, x: T, dtype: DType | None) -> T:
    return x if dtype is None else astype(views.require_tensor(op, "input", x), dtypes.resolve(op, "dtype", dtype))


def vector_norm(x: T, ord: float = 2, axis: Axes = None, keepdims: bool = False, *, dtype: DType | None = None) -> T:
    """Return `sum(abs(x) ** ord) ** (1 / ord)` over some or all axes. An `ord` of 0 counts what is not zero."""
    return _vector_norm("vector_norm", _converted("vector_norm", x, dtype), ord, axis, keepdims)


@composite(inexact=True, widen=True)
def _matrix_norm(op: str, x: T, ord: Order, axis: Axes, keepdims: bool) -> T:
    matrices.require_matrices(op, "A", x)
    axes = check.axes(op, "dim", axis, x.ndim)
    if len(axes) != 2:
        raise ValueError(f"For '{op}', a matrix norm takes two axes, but got {axis}.")
    if ord in (None, "fro"):
        length = _length(x, 2, tuple(sorted(axes)))
    elif ord in ("nuc", 2, -2):
        values = singular_values(views.moveaxis(x, axes, (-2, -1)))
        length = _length(values, 1 if isinstance(ord, str) else ord * math.inf, (values.ndim - 1,))
        length = length.reshaped(tuple([1 if position in axes else n for position, n in enumerate(x.shape)]))
    elif not isinstance(ord, str) and abs(ord) in (1, math.inf):
        summed, compared = axes if abs(ord) == 1 else axes[::-1]
        length = _length(_length(x, 1, (summed,)), ord * math.inf, (compared,))
    else:
        raise ValueError(f"For '{op}', the 'ord' of a matrix must be 'fro', 'nuc', or ±1, ±2 or ±inf, but got {ord!r}.")
    return reductions.finish(op, length, axes, keepdims)


def matrix_norm(
    A: T, ord: Order = "fro", axis: Axes = (-2, -1), keepdims: bool = False, *, dtype: DType | None = None
) -> T:
    """Return the Frobenius or nuclear norm, or the extreme column sum (±1), singular value (±2) or row sum (±inf)."""
    return _matrix_norm("matrix_norm", _converted("matrix_norm", A, dtype), ord, axis, keepdims)


def norm(A: T, ord: Order = None, dim: Axes = None, keepdim: bool = False, *, dtype: DType | None = None) -> T:
    """Return `matrix_norm` over two axes and `vector_norm` over any other number. By default it is Euclidean."""
    x = _converted("norm", views.require_tensor("norm", "A", A), dtype)
    axes = tuple(range(x.ndim)) if dim is None else check.integers("norm", "dim", dim)
    if ord is not None and len(axes) == 2:
        return _matrix_norm("norm", x, ord, axes, keepdim)
    if isinstance(ord, str):
        raise TypeError(f"For 'norm', 'ord' can be a string only for two axes, but got {ord!r} for axes {axes}.")
    return _vector_norm("norm", x, 2 if ord is None else ord, axes, keepdim)


@composite(inexact=True, widen=True)
def lp_norm(input: T, axis: Axes, p: float, keep_dims: bool, epsilon: float) -> T:
    """Return `vector_norm`, but no less than `epsilon`."""
    return arithmetic.clamp(_vector_norm("LpNorm", input, p, axis, keep_dims), epsilon)


@composite(promote=("input", "other"), inexact=True, widen=True)
def dist(input: T, other: T, p: float = 2) -> T:
    """Return the `p`-norm of all elements of `input - other`."""
    return _vector_norm("dist", input - other, p, None, False)


@composite(inexact=True, widen=True)
def cond(A: T, p: Order = None) -> T:
    """Return the condition number of each matrix in the norm `p`, by default 2."""
    if p in (None, 2, -2):
        values = singular_values(A)
        return values[..., -1] / values[..., 0] if p == -2 else values[..., 0] / values[..., -1]
    return _matrix_norm("cond", A, p, (-2, -1), False) * _matrix_norm("cond", inverse(A), p, (-2, -1), False)


@composite(inexact=True, widen=True)
def renorm(input: T, p: float, axis: int, maxnorm: float) -> T:
    """Shrink each slice along `axis` whose `p`-norm is above `maxnorm` to that norm."""
    kept, limit = check.axis("renorm", "axis", axis, input.ndim), check.number("renorm", "maxnorm", maxnorm, 0)
    others = tuple([position for position in range(input.ndim) if position != kept])
    length = _length(input, check.number("renorm", "p", p, 0, ends="(]"), others)
    return input * logic.where(length > limit, limit * safe_reciprocal(length), 1)


def _differences(x1: T, x2: T) -> T:
    shapes.broadcast(matrices.require_matrices("cdist", "x1", x1), matrices.require_matrices("cdist", "x2", x2))
    check.same_dtype("cdist", x1=x1.dtype, x2=x2.dtype)
    if x1.shape[-1] != x2.shape[-1]:
        raise ValueError(f"For 'cdist', the rows must be equally long, but got shapes {x1.shape} and {x2.shape}.")
    return views.expand_dims(x1, -2) - views.expand_dims(x2, -3)


def _distances_by_product(x1: T, x2: T) -> T:
    """Expand the square. In float64, what cancels is below the resolution of float32 points."""
    a, b = astype(x1, dtypes.float64), astype(x2, dtypes.float64)
    total = reductions.sum(a * a, -1, True) + matrices.per_column(reductions.sum(b * b, -1))
    squares = total - 2 * (a @ matrices.transposed(b))
    is_noise = squares <= total * 4e-15
    distances = logic.where(is_noise, 0, elementary.sqrt(logic.where(is_noise, 1, squares)))
    return astype(logic.where(logic.isinf(total), math.inf, distances), x1.dtype)


@composite(accepts=dtypes.REAL, inexact=True, widen=True)
def cdist(x1: T, x2: T, p: float = 2.0) -> T:
    """Return the `p`-norm distance from each row of `x1` to each row of `x2`."""
    differences = _differences(x1, x2)
    if check.number("cdist", "p", p, 0) == 2 and x1.dtype is dtypes.float32 and min(differences.shape[-3:]) >= 32:
        return _distances_by_product(x1, x2)
    return _vector_norm("cdist", differences, p, -1, False)


def _pulls(op: str, grad: T, differences: T, distances: T, p: float) -> T:
    check.shape(op, "grad", grad.shape, differences.shape[:-1])
    check.shape(op, "distances", distances.shape, grad.shape)
    return matrices.per_row(grad) * _slope(differences, matrices.per_row(distances), p, (grad.ndim,))


@composite(accepts=dtypes.FLOATS, widen=True)
def cdist_gradient(grad: T, x1: T, x2: T, distances: T, p: float) -> T:
    """Return the gradient of `x1`, given the result of `cdist` and its gradient."""
    return reductions.sum(_pulls("CdistGrad", grad, _differences(x1, x2), distances, p), -2)


def _pairs(input: T) -> tuple[T, list[T]]:
    """Return the difference of each pair of rows, and the positions of the pairs' first and second rows."""
    matrices.require_matrices("pdist", "input", input)
    ends: list[T] = [as_tensor(rows, dtypes.int64) for rows in np.triu_indices(input.shape[-2], 1)]
    return gathering.pick(input, ends[0], input.ndim - 2) - gathering.pick(input, ends[1], input.ndim - 2), ends


@composite(accepts=dtypes.REAL, inexact=True, widen=True)
def pdist(input: T, p: float = 2.0) -> T:
    """Return the `p`-norm distances from each row to every later one, in one vector."""
    return _vector_norm("pdist", _pairs(input)[0], check.number("pdist", "p", p, 0), -1, False)


@composite(accepts=dtypes.FLOATS, widen=True)
def pdist_gradient(grad: T, input: T, distances: T, p: float) -> T:
    """Return the gradient of `input`, given the result of `pdist` and its gradient."""
    (differences, ends), axis = _pairs(input), input.ndim - 2
    pulls = _pulls("PdistGrad", grad, differences, distances, p)
    total: T = full(input.shape, 0, pulls.dtype)
    for rows, updates in zip(ends, (pulls, -pulls)):
        total = Scatter(axis, "add")(total, gathering.in_line(rows, axis, input.ndim), updates)
    return total
