"""Singular values and eigenvalues, and the pseudo-inverse. Equal values share no gradient between their vectors."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from sporeling.base import check, dtypes
from sporeling.ir.graph import Array, Spec
from sporeling.lib import arithmetic, elementary, joining, logic, reductions, views
from sporeling.lib.creation import astype, full
from sporeling.lib.host import host_call
from sporeling.lib.linalg import matrices
from sporeling.lib.linalg.factorizations import cholesky
from sporeling.lib.linalg.matrices import adjoint, identity_like, per_column, per_row, spec_of
from sporeling.lib.linalg.solvers import safe_reciprocal, solve, solve_triangular
from sporeling.lib.types import T
from sporeling.runtime.composite import composite, with_gradient
from sporeling.runtime.state import state


def _inverse_gaps(values: T) -> T:
    return safe_reciprocal(per_column(values) - per_row(values))


def _host_svd(a: Array, complete: bool) -> Sequence[Array]:
    u, s, vh = matrices.where_finite(lambda x: np.linalg.svd(x, complete), a)
    return s, u, vh.conj().swapaxes(-1, -2)


def _host_singular_values(a: Array) -> Array:
    return matrices.where_finite(lambda x: [np.linalg.svd(x, compute_uv=False)], a)[0]


def _singular_values_gradient(grad: T, out: T, input: T, complete: bool) -> tuple[T]:
    _, u, v = svd(input, complete)
    return (u[..., : out.shape[-1]] * per_column(grad) @ adjoint(v[..., : out.shape[-1]]),)


def _singular_vectors_gradient(grad: T, out: T, input: T, complete: bool, is_left: bool) -> tuple[T]:
    s, left, right = svd(input, complete)
    rank, scales = s.shape[-1], per_column(safe_reciprocal(s))
    u, v, own = out[..., :rank], (right if is_left else left)[..., :rank], grad[..., :rank]
    products = adjoint(u) @ own
    weights = _inverse_gaps(s * s) * per_column(s) + identity_like(products) * scales / 4
    total = u @ ((products - adjoint(products)) * weights)
    if u.shape[-2] > rank:
        total = total + (own - u @ products - out[..., rank:] @ (adjoint(grad[..., rank:]) @ u)) * scales
    return (total @ adjoint(v) if is_left else v @ adjoint(total),)


def _values_spec(op: str, input: T) -> Spec:
    return Spec((*matrices.require_matrices(op, "input", input), min(input.shape[-2:])), dtypes.real_part(input.dtype))


@composite(inexact=True, widen=True)
def svd(input: T, complete: bool = False) -> tuple[T, T, T]:
    """Return falling `s`, `U` and `V` with `U * s @ V.H == input`. With `complete`, `U` and `V` are square."""
    values = _values_spec("svd", input)
    bases = [Spec((*input.shape[:-2], n, n if complete else values.shape[-1]), input.dtype) for n in input.shape[-2:]]
    s, u, v = host_call(_host_svd, [input], [values, *bases], complete)
    return (
        with_gradient(s, _singular_values_gradient, [input], complete),
        with_gradient(u, _singular_vectors_gradient, [input], complete, True),
        with_gradient(v, _singular_vectors_gradient, [input], complete, False),
    )


def singular_values(input: T) -> T:
    """Return the singular values of each matrix, largest first."""
    # A gradient needs the vectors, so one factorization then serves both passes.
    return svd(input)[0] if state.tapes else _singular_values(input)


@composite(inexact=True, widen=True)
def _singular_values(input: T) -> T:
    (values,) = host_call(_host_singular_values, [input], [_values_spec("svd", input)])
    return with_gradient(values, _singular_values_gradient, [input], False)


def _host_eigh(a: Array, lower: bool) -> Sequence[Array]:
    return matrices.where_finite(np.linalg.eigh, np.tril(a if lower else a.conj().swapaxes(-1, -2)))


def _eigh_gradient(grad: T, out: T, input: T, lower: bool, is_values: bool) -> tuple[T]:
    values, vectors = eigh(input, lower)
    if is_values:
        return (vectors * per_column(grad) @ adjoint(vectors),)
    products = adjoint(vectors) @ grad
    return (vectors @ ((products - adjoint(products)) / 2 * _inverse_gaps(values)) @ adjoint(vectors),)


@composite(inexact=True, widen=True)
def eigh(input: T, lower: bool = True) -> tuple[T, T]:
    """Return the rising real eigenvalues, and the eigenvectors as columns, of Hermitian matrices in one triangle."""
    matrices.require_square("eigh", "input", input)
    values, vectors = host_call(_host_eigh, [input], [_values_spec("eigh", input), spec_of(input)], lower)
    return (
        with_gradient(values, _eigh_gradient, [input], lower, True),
        with_gradient(vectors, _eigh_gradient, [input], lower, False),
    )


@composite(inexact=True, widen=True)
def pencil_eigh(a: T, b: T, lower: bool, kind: int) -> tuple[T, T]:
    """Like `eigh`, for `a v = w b v`, `a b v = w v` or `b a v = w v` by `kind`, with a positive definite `b`."""
    matrices.require_square("eigh", "a", a)
    check.number("eigh", "type", check.integer("eigh", "type", kind), 1, 3)
    a, factor = matrices.as_system("eigh", matrices.mirrored(a, lower), cholesky(matrices.mirrored(b, lower)))
    if kind == 1:
        values, vectors = eigh(solve_triangular(factor, adjoint(solve_triangular(factor, a, True)), True))
    else:
        values, vectors = eigh(adjoint(factor) @ a @ factor)
    return values, factor @ vectors if kind == 3 else solve_triangular(factor, vectors, True, "C")


def _host_eig(a: Array) -> Sequence[Array]:
    return matrices.where_finite(np.linalg.eig, a)


def _eig_gradient(grad: T, out: T, input: T, is_values: bool) -> tuple[T]:
    values, vectors = eig(input)
    back = adjoint(vectors)
    if is_values:
        middle = per_row(grad) * back
    else:
        stretch = matrices.real(reductions.sum(matrices.conjugated(vectors) * grad, -2, True))
        middle = (back @ (grad - vectors * stretch)) * matrices.conjugated(_inverse_gaps(values)) @ back
    return (astype(solve(back, middle), input.dtype),)


@composite(inexact=True, widen=True)
def eig(A: T) -> tuple[T, T]:
    """Return the complex eigenvalues of square matrices, and their eigenvectors as columns of length 1."""
    matrices.require_square("eig", "A", A)
    dtype = matrices.complex_dtype(A.dtype)
    values, vectors = host_call(_host_eig, [A], [Spec(A.shape[:-1], dtype), Spec(A.shape, dtype)])
    return with_gradient(values, _eig_gradient, [A], True), with_gradient(vectors, _eig_gradient, [A], False)


@composite(inexact=True, widen=True)
def eigvals(A: T) -> T:
    """Return the complex eigenvalues of square matrices."""
    return eig(A)[0]


def significant(s: T, size: int, atol: T | float | None, rtol: T | float | None) -> T:
    """Test which singular values of matrices whose longer side is `size` are above both tolerances."""
    if rtol is None:
        rtol = size * float(np.finfo(s.dtype.numpy).eps)
        rtol = rtol if atol is None else astype(logic.less_equal(atol, 0), s.dtype) * rtol
    floor = s[..., 0] * rtol if s.shape[-1] else reductions.sum(s, -1)
    return logic.logical_not(s <= per_row(floor if atol is None else arithmetic.maximum(floor, atol)))


def _pinv_gradient(grad: T, out: T, x: T) -> tuple[T]:
    back, turned = adjoint(out), adjoint(grad)
    left, right = turned @ out @ back, back @ (out @ turned)
    return (left - x @ (out @ left) + right - right @ out @ x - back @ grad @ back,)


@composite(inexact=True, widen=True)
def pinv(x: T, *, atol: T | float | None = None, rtol: T | float | None = None, hermitian: bool = False) -> T:
    """Return the pseudo-inverse, without the singular values up to `atol` or `rtol` times the largest.

    With `hermitian`, only the lower triangle is read.
    """
    if check.boolean("pinv", "hermitian", hermitian):
        matrices.require_square("pinv", "x", x)
        x = matrices.mirrored(x, True)
    s, u, v = svd(views.stop_gradient(x))
    scales = logic.where(significant(s, max(x.shape[-2:]), atol, rtol), 1 / s, 0)
    return with_gradient(v * per_column(scales) @ adjoint(u), _pinv_gradient, [x])


@composite(inexact=True, widen=True)
def lstsq(matrix: T, rhs: T, ridge: T | None = None, rtol: float | None = None) -> T:
    """Return the shortest `x` that minimises `|matrix @ x - rhs|^2 + ridge * |x|^2`."""
    a, b = matrices.as_system("lstsq", matrix, rhs)
    if ridge is None:
        return pinv(a, rtol=rtol) @ b
    square: T = full((a.shape[-1],) * 2, 0, a.dtype)
    penalty = identity_like(square) * astype(elementary.sqrt(views.reshape(ridge, ())), a.dtype)
    stacked = joining.concat([a, views.broadcast_to(penalty, a.shape[:-2] + square.shape)], -2)
    return pinv(stacked, rtol=rtol)[..., : a.shape[-2]] @ b
