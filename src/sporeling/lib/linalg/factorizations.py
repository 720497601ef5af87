"""The Cholesky, LU and QR factorizations, and what is computed from their factors."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NoReturn

import numpy as np

from sporeling.base import check, dtypes, shapes
from sporeling.ir.graph import Array, Spec
from sporeling.lib import gathering, joining, logic, views
from sporeling.lib.creation import astype, iota
from sporeling.lib.host import host_call
from sporeling.lib.linalg import matrices
from sporeling.lib.linalg.matrices import MatrixError, adjoint, identity_like, offsets, per_row, spec_of, triangle
from sporeling.lib.linalg.solvers import over_adjoint, solve_triangular
from sporeling.lib.types import T
from sporeling.prims.indexing import Gather
from sporeling.runtime.composite import composite, with_gradient


def _host_cholesky(a: Array) -> Array:
    try:
        return matrices.where_finite(lambda x: [np.linalg.cholesky(x)], np.tril(a))[0]
    except np.linalg.LinAlgError:
        raise MatrixError("For 'cholesky', the matrix must be positive definite, but it is not.") from None


def _hermitian_part(x: T) -> T:
    return (x + adjoint(x)) / 2


@composite(inexact=True, widen=True)
def cholesky_gradient(factor: T, grad: T) -> T:
    """Return the Hermitian gradient of a matrix, given its lower Cholesky factor and that factor's gradient."""
    matrices.require_square("CholeskyGrad", "x", factor)
    check.shape("CholeskyGrad", "grad", grad.shape, factor.shape)
    middle = _hermitian_part(matrices.mirrored(adjoint(triangle(factor, True)) @ grad, True)) / 2
    return adjoint(solve_triangular(factor, adjoint(solve_triangular(factor, middle, True, "C")), True, "C"))


def _cholesky_rule(grad: T, out: T, input: T) -> tuple[T]:
    return (cholesky_gradient(out, grad),)


@composite(inexact=True, widen=True)
def cholesky(input_x: T, upper: bool = False) -> T:
    """Return the lower triangular `L` with `L @ L.H == input_x`, or with `upper` its adjoint. Reads that triangle."""
    matrices.require_square("cholesky", "input_x", input_x)
    source = adjoint(input_x) if check.boolean("cholesky", "upper", upper) else input_x
    lower = with_gradient(host_call(_host_cholesky, [source], [spec_of(source)])[0], _cholesky_rule, [source])
    return adjoint(lower) if upper else lower


@composite(inexact=True, widen=True)
def cholesky_solve(input: T, input2: T, upper: bool = False) -> T:
    """Solve the system whose right side is `input` and whose matrix has the Cholesky factor `input2`."""
    first, second = ("C", "N") if check.boolean("cholesky_solve", "upper", upper) else ("N", "C")
    return solve_triangular(input2, solve_triangular(input2, input, not upper, first), not upper, second)


@composite(inexact=True, widen=True)
def cholesky_inverse(input_x: T, upper: bool = False) -> T:
    """Return the inverse of the matrix whose Cholesky factor is `input_x`."""
    matrices.require_square("cholesky_inverse", "input_x", input_x)
    return cholesky_solve(identity_like(input_x), input_x, upper)


def _host_lu(a: Array) -> Sequence[Array]:
    from scipy.linalg import get_lapack_funcs

    pivots = np.zeros((*a.shape[:-2], min(a.shape[-2:])), np.int32)
    return matrices.each_matrix(get_lapack_funcs("getrf", [a]), [a], np.zeros_like(a), pivots)


def _host_row_order(pivots: Array, rows: int) -> Array:
    order = np.tile(np.arange(rows), (*pivots.shape[:-1], 1))
    for row in range(pivots.shape[-1]):
        partner, held = pivots[..., row : row + 1], order[..., row : row + 1].copy()
        order[..., row : row + 1] = np.take_along_axis(order, partner, -1)
        np.put_along_axis(order, partner, held, -1)
    return order


@composite(accepts=dtypes.INTEGERS)
def row_order(pivots: T, rows: int, first: int = 0) -> T:
    """Return where each row comes from, after each in turn is swapped with its pivot. Pivots count from `first`."""
    if not pivots.ndim or pivots.shape[-1] > rows:
        raise ValueError(f"For 'lu', there must be at most {rows} pivots in a row, but got shape {pivots.shape}.")
    valid = gathering.checked("lu", f"pivots - {first}" if first else "pivots", pivots - first, rows, wrap=False)
    return host_call(_host_row_order, [valid], [Spec((*pivots.shape[:-1], rows), dtypes.int64)], rows)[0]


def _reordered(x: T, order: T) -> T:
    batch = shapes.broadcast(x.shape[:-2], order.shape[:-1], op="lu_solve")
    rows = views.broadcast_to(per_row(order), (*batch, -1, 1))
    return Gather(len(batch))(views.broadcast_to(x, (*batch, -1, -1)), rows)


def permutation_matrix(order: T, dtype: dtypes.DType) -> T:
    """Return the matrix that puts rows back where `order` took them from."""
    rows: T = iota((order.shape[-1], 1), 0)
    return astype(logic.equal(rows, matrices.per_column(order)), dtype)


def triangles(lu: T) -> tuple[T, T]:
    """Return the two factors that `lu_factor` packs into one matrix."""
    rank = min(lu.shape[-2:])
    return triangle(lu[..., :rank], True, unit=True), triangle(lu[..., :rank, :], False)


@composite()
def triangles_gradient(lower_grad: T, upper_grad: T, lu: T) -> tuple[T, T]:
    """Return the gradients of the packed matrix that come from each of its `triangles`."""
    matrices.require_matrices("LuUnpackGrad", "LU_data", lu)
    check.same_dtype("LuUnpackGrad", L_grad=lower_grad.dtype, U_grad=upper_grad.dtype, LU_data=lu.dtype)
    for name, grad, factor in zip(("L_grad", "U_grad"), (lower_grad, upper_grad), triangles(lu)):
        check.shape("LuUnpackGrad", name, grad.shape, factor.shape)
    lower, upper = [
        joining.pad_constant(grad, [(0, lu.shape[axis] - grad.shape[axis]) for axis in (-2, -1)])
        for grad in (lower_grad, upper_grad)
    ]
    return logic.where(offsets(lu) < 0, lower, 0), triangle(upper, False)


def _lu_gradient(grad: T, out: T, reordered: T) -> tuple[T]:
    rank = min(out.shape[-2:])
    square, corner = out[..., :rank, :rank], grad[..., :rank, :rank]
    lower, upper = triangles(square)
    below, beside = over_adjoint(grad[..., rank:, :rank], upper), grad[..., :rank, rank:]
    beside = solve_triangular(lower, beside, True, "C")
    lower_grad = logic.where(offsets(square) < 0, corner - beside @ adjoint(out[..., :rank, rank:]), 0)
    upper_grad = triangle(corner - adjoint(out[..., rank:, :rank]) @ below, False)
    middle = logic.where(offsets(square) < 0, adjoint(lower) @ lower_grad, upper_grad @ adjoint(upper))
    head = over_adjoint(solve_triangular(lower, middle, True, "C"), upper)
    return (joining.concat([head, below], -2) if below.size else joining.concat([head, beside], -1),)


@composite(inexact=True, widen=True)
def lu_factor(input: T) -> tuple[T, T]:
    """Return `L` below the diagonal and `U` in the rest of one matrix, and the int32 pivots, which count from 0."""
    batch = matrices.require_matrices("lu", "input", input)
    lu, pivots = host_call(_host_lu, [input], [spec_of(input), Spec((*batch, min(input.shape[-2:])), dtypes.int32)])
    return with_gradient(lu, _lu_gradient, [_reordered(input, row_order(pivots, input.shape[-2]))]), pivots


@composite(accepts=dtypes.NUMBERS)
def lu_unpack(lu: T, pivots: T, first: int) -> tuple[T, T, T]:
    """Return `P`, `L` and `U`, whose product is the factored matrix. The pivots count from `first`."""
    batch = matrices.require_matrices("lu_unpack", "LU_data", lu)
    check.shape("lu_unpack", "LU_pivots", pivots.shape, (*batch, min(lu.shape[-2:])))
    return permutation_matrix(row_order(pivots, lu.shape[-2], first), lu.dtype), *triangles(lu)


@composite(inexact=True, widen=True)
def lu_solve(rhs: T, lu: T, pivots: T, first: int, trans: str = "N") -> T:
    """Solve with a factored matrix, oriented as in `solve_triangular`. The pivots count from `first`."""
    matrices.require_square("lu_solve", "LU_data", lu)
    check.shape("lu_solve", "LU_pivots", pivots.shape, lu.shape[:-1])
    rhs, order = matrices.as_system("lu_solve", lu, rhs)[1], row_order(pivots, lu.shape[-1], first)
    if trans == "N":
        return solve_triangular(lu, solve_triangular(lu, _reordered(rhs, order), True, unit=True), False)
    solution = solve_triangular(lu, solve_triangular(lu, rhs, False, trans), True, trans, True)
    return permutation_matrix(order, solution.dtype) @ solution


def _qr_gradient(grad: T, out: T, input: T, complete: bool, is_q: bool) -> tuple[T]:
    rank = input.shape[-1]
    whole, r = qr(input, complete)
    q, r = whole[..., :rank], r[..., :rank, :]
    products = -(adjoint(q) @ grad[..., :rank]) if is_q else grad[..., :rank, :] @ adjoint(r)
    total = q @ _hermitian_part(matrices.mirrored(products, False))
    if is_q:
        # The columns that complete the basis are taken not to turn among themselves.
        total = total + grad[..., :rank] - whole[..., rank:] @ (adjoint(grad[..., rank:]) @ q)
    return (over_adjoint(total, r),)


@composite(inexact=True, widen=True)
def qr(input: T, complete: bool = False) -> tuple[T, T]:
    """Return `Q` with orthonormal columns, square if `complete`, and upper triangular `R` with `Q @ R == input`."""
    batch, (rows, columns) = matrices.require_matrices("qr", "input", input), input.shape[-2:]
    if rows < columns:
        q, r = qr(input[..., :rows])
        return q, joining.concat([r, adjoint(q) @ input[..., rows:]], -1)
    inner = rows if complete else columns
    specs = [Spec((*batch, rows, inner), input.dtype), Spec((*batch, inner, columns), input.dtype)]
    q, r = host_call(np.linalg.qr, [input], specs, "complete" if complete else "reduced")
    return with_gradient(q, _qr_gradient, [input], complete, True), with_gradient(
        r, _qr_gradient, [input], complete, False
    )


def _host_geqrf(a: Array) -> tuple[Array, Array]:
    packed, tau = np.linalg.qr(a, "raw")
    return packed.swapaxes(-1, -2), tau


def _geqrf_gradient(grad: T, out: T, input: T) -> NoReturn:
    raise NotImplementedError("'geqrf' has no gradient: use 'qr', or stop the gradient of its input.")


@composite(inexact=True, widen=True)
def geqrf(input: T) -> tuple[T, T]:
    """Return `R` with the Householder vectors of `Q` below its diagonal, and their factors `tau`."""
    batch = matrices.require_matrices("geqrf", "input", input)
    packed, tau = host_call(_host_geqrf, [input], [spec_of(input), Spec((*batch, min(input.shape[-2:])), input.dtype)])
    return with_gradient(packed, _geqrf_gradient, [input]), with_gradient(tau, _geqrf_gradient, [input])


def _reflections(op: str, packed: T, tau: T) -> tuple[T, T]:
    """Return `V` and `W` such that the product of the Householder reflections is `I - V @ W`."""
    batch = matrices.require_matrices(op, "input", packed)
    check.same_dtype(op, input=packed.dtype, tau=tau.dtype)
    if not tau.ndim or tau.shape[:-1] != batch or tau.shape[-1] > min(packed.shape[-2:]):
        raise ValueError(
            f"For '{op}', 'tau' must have at most one entry for each row and column of shape {packed.shape},"
            f" but got shape {tau.shape}."
        )
    vectors = triangle(packed[..., : tau.shape[-1]], True, unit=True)
    scaled = per_row(tau) * adjoint(vectors)
    return vectors, solve_triangular(scaled @ vectors, scaled, False, unit=True)


@composite(inexact=True, widen=True)
def orgqr(input: T, input2: T) -> T:
    """Return the first columns of the `Q` that the results of `geqrf` describe."""
    vectors, weights = _reflections("orgqr", input, input2)
    if input.shape[-2] < input.shape[-1]:
        raise ValueError(f"For 'orgqr', 'input' must not have more columns than rows, but got shape {input.shape}.")
    return identity_like(input) - vectors @ weights[..., : input.shape[-1]]


@composite(inexact=True, widen=True)
def ormqr(input: T, tau: T, other: T, left: bool = True, transpose: bool = False) -> T:
    """Multiply `other`, from the left or the right, by the `Q` that the results of `geqrf` describe or its adjoint."""
    first, second = _reflections("ormqr", input, tau)
    matrices.require_matrices("ormqr", "other", other)
    if check.boolean("ormqr", "transpose", transpose):
        first, second = adjoint(second), adjoint(first)
    return other - (first @ (second @ other) if check.boolean("ormqr", "left", left) else other @ first @ second)
