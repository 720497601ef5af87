"""Inverses, determinants and linear systems."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np

from sporeling.base import check, dtypes
from sporeling.ir.graph import Array, Spec
from sporeling.lib import elementary, joining, logic, reductions, views
from sporeling.lib.creation import astype
from sporeling.lib.host import host_call
from sporeling.lib.linalg import matrices
from sporeling.lib.linalg.matrices import MatrixError, adjoint, conjugated, per_matrix, per_row, spec_of
from sporeling.lib.types import T
from sporeling.runtime.composite import composite, with_gradient


def _singular(op: str) -> MatrixError:
    return MatrixError(f"For '{op}', the matrix must be invertible, but it is singular.")


def _host_inverse(a: Array) -> Array:
    try:
        return matrices.where_finite(lambda x: [np.linalg.inv(x)], a)[0]
    except np.linalg.LinAlgError:
        raise _singular("inverse") from None


def _inverse_gradient(grad: T, out: T, input: T) -> tuple[T]:
    return (-(adjoint(out) @ grad @ adjoint(out)),)


@composite(inexact=True, widen=True)
def inverse(input: T) -> T:
    """Return the inverse of each matrix. A singular one is an error."""
    matrices.require_square("inverse", "input", input)
    return with_gradient(host_call(_host_inverse, [input], [spec_of(input)])[0], _inverse_gradient, [input])


def _host_solve(a: Array, b: Array, lower: bool | None) -> Array:
    try:
        # NumPy loops over many small systems faster than Python can, which outweighs knowing their structure.
        if lower is None or a.size > a.shape[-1] ** 3:
            return matrices.where_finite(lambda x: [np.linalg.solve(x, b)], a)[0]
        from scipy.linalg import solve_triangular

        def solve_one(matrix: Array, rhs: Array) -> list[Array]:
            return [solve_triangular(matrix, rhs, lower=lower, check_finite=False)]

        return matrices.each_matrix(solve_one, [a, b], np.zeros_like(b))[0]
    except np.linalg.LinAlgError:
        raise _singular("solve") from None


def _solve_gradient(grad: T, out: T, a: T, b: T, lower: bool | None) -> tuple[T, T]:
    back = _solve(adjoint(a), grad, None if lower is None else not lower)
    return -(back @ adjoint(out)), back


def _solve(a: T, b: T, lower: bool | None) -> T:
    """`lower` says which triangle holds all that is not zero, if one does."""
    return with_gradient(host_call(_host_solve, [a, b], [spec_of(b)], lower)[0], _solve_gradient, [a, b], lower)


@composite(inexact=True, widen=True)
def solve(matrix: T, rhs: T, adjoint: bool = False) -> T:
    """Return `x` such that `matrix @ x` is `rhs`. With `adjoint`, the matrix is transposed and conjugated first."""
    matrices.require_square("matrix_solve", "matrix", matrix)
    a, b = matrices.as_system("matrix_solve", matrix, rhs)
    return _solve(matrices.adjoint(a) if check.boolean("matrix_solve", "adjoint", adjoint) else a, b, None)


def oriented(x: T, trans: str) -> T:
    """Return `x` as it is for "N", transposed for "T", and conjugated too for "C"."""
    return x if trans == "N" else matrices.transposed(x) if trans == "T" else adjoint(x)


@composite(inexact=True, widen=True)
def solve_triangular(matrix: T, rhs: T, lower: bool, trans: str = "N", unit: bool = False) -> T:
    """Solve with one triangle of `matrix`, `oriented` by `trans`. With `unit`, its diagonal counts as ones."""
    matrices.require_square("solve_triangular", "matrix", matrix)
    a, b = matrices.as_system("solve_triangular", matrices.triangle(matrix, lower, unit), rhs)
    return _solve(oriented(a, trans), b, lower == (trans == "N"))


def over_adjoint(x: T, upper: T) -> T:
    """Return `x @ inverse(adjoint(upper))` for an upper triangular matrix."""
    return adjoint(solve_triangular(upper, adjoint(x), False))


def _host_cofactors(a: Array) -> Array:
    try:
        return np.conj(np.linalg.det(a)[..., None, None] * np.linalg.inv(a).swapaxes(-1, -2))  # type: ignore[no-any-return]
    except np.linalg.LinAlgError:
        u, s, vh = matrices.where_finite(np.linalg.svd, a)
        others = np.where(np.eye(a.shape[-1], dtype=bool), 1, s[..., None, :]).prod(-1)
        return np.conj(np.linalg.det(u @ vh))[..., None, None] * (u * others[..., None, :] @ vh)  # type: ignore[no-any-return]


def _cofactors_gradient(grad: T, out: T, input: T) -> tuple[T]:
    back = adjoint(inverse(input))
    return (reductions.sum(conjugated(grad) * out, (-2, -1), True) * back - back @ adjoint(grad) @ out,)


def _det_gradient(grad: T, out: T, input: T) -> tuple[T]:
    # The cofactors exist for singular matrices too, where `det * inverse` does not.
    (cofactors,) = host_call(_host_cofactors, [input], [spec_of(input)])
    return (per_matrix(grad) * with_gradient(cofactors, _cofactors_gradient, [input]),)


@composite(inexact=True, widen=True)
def det(input: T) -> T:
    """Return the determinant of each matrix."""
    batch = matrices.require_square("det", "input", input)
    return with_gradient(host_call(np.linalg.det, [input], [Spec(batch, input.dtype)])[0], _det_gradient, [input])


def _magnitude_gradient(grad: T, out: T, input: T) -> tuple[T]:
    return (per_matrix(grad) * adjoint(inverse(input)),)


def _phase_gradient(grad: T, out: T, input: T) -> tuple[T]:
    turned = conjugated(out) * grad
    return _magnitude_gradient(turned - matrices.real(turned), out, input)


@composite(inexact=True, widen=True)
def slogdet(input: T) -> tuple[T, T]:
    """Return the sign of each determinant and the logarithm of its magnitude, both in the dtype of `input`."""
    batch = matrices.require_square("slogdet", "input", input)
    specs = [Spec(batch, input.dtype), Spec(batch, dtypes.real_part(input.dtype))]
    sign, magnitude = host_call(np.linalg.slogdet, [input], specs)
    sign = with_gradient(sign, _phase_gradient, [input]) if input.dtype.is_complex else sign
    return sign, astype(with_gradient(magnitude, _magnitude_gradient, [input]), input.dtype)


@composite(inexact=True, widen=True)
def logdet(input: T) -> T:
    """Return the logarithm of each determinant, which is NaN for a negative real one."""
    sign, magnitude = slogdet(input)
    return elementary.log(sign) + magnitude


def _shifted(x: T, step: int) -> T:
    """Move the rows down by `step`, filling with zeros."""
    return joining.pad_constant(x, [(step, -step), (0, 0)])


def _neighbours(x: T) -> Sequence[T]:
    """Return the rows of `x` that the upper, main and lower diagonal of a tridiagonal matrix multiply."""
    return _shifted(x, -1), x, _shifted(x, 1)


def _bands(op: str, diagonals: T, rhs: T) -> Sequence[T]:
    """Return the three diagonals as columns, with zeros for the two entries that are outside the matrix."""
    batch = matrices.require_matrices(op, "rhs", rhs)
    check.shape(op, "diagonals", diagonals.shape, (*batch, 3, rhs.shape[-2]))
    check.same_dtype(op, diagonals=diagonals.dtype, rhs=rhs.dtype)
    upper, main, lower = views.split(matrices.transposed(diagonals), 1, -1)
    return _shifted(_shifted(upper, 1), -1), main, _shifted(_shifted(lower, -1), 1)


@composite(accepts=dtypes.NUMBERS, widen=True)
def tridiagonal_matmul(superdiag: T, maindiag: T, subdiag: T, rhs: T) -> T:
    """Multiply by the matrix with these diagonals, each a row. The last upper and first lower entry are unused."""
    bands = _bands("TridiagonalMatMul", joining.concat([superdiag, maindiag, subdiag], -2), rhs)
    upper, main, lower = [band * rows for band, rows in zip(bands, _neighbours(rhs))]
    return upper + main + lower


def _host_tridiagonal(upper: Array, main: Array, lower: Array, rhs: Array) -> Array:
    from scipy.linalg import solve_banded

    # The systems of a batch are the blocks of one long tridiagonal system.
    bands = np.stack([np.roll(upper.ravel(), 1), main.ravel(), np.roll(lower.ravel(), -1)])
    try:
        solution: Array = solve_banded((1, 1), bands, rhs.reshape(main.size, rhs.shape[-1]), check_finite=False)
    except np.linalg.LinAlgError:
        raise _singular("TridiagonalSolve") from None
    return solution.reshape(rhs.shape)


def _tridiagonal_gradient(grad: T, out: T, upper: T, main: T, lower: T, rhs: T) -> list[T]:
    back = _tridiagonal(conjugated(_shifted(lower, -1)), conjugated(main), conjugated(_shifted(upper, 1)), grad)
    return [*[-reductions.sum(back * conjugated(rows), -1, True) for rows in _neighbours(out)], back]


def _tridiagonal(*operands: T) -> T:
    (solution,) = host_call(_host_tridiagonal, operands, [spec_of(operands[-1])])
    return with_gradient(solution, _tridiagonal_gradient, operands)


@composite(inexact=True, widen=True)
def tridiagonal_solve(diagonals: T, rhs: T) -> T:
    """Undo `tridiagonal_matmul`, whose three diagonals are the rows of `diagonals`."""
    return _tridiagonal(*_bands("TridiagonalSolve", diagonals, rhs), rhs)


def as_columns(rhs: T, matrix: T) -> T:
    """Return `rhs` as matrices. It holds vectors if it has one axis, or one fewer than `matrix`."""
    return per_row(rhs) if rhs.ndim in (1, matrix.ndim - 1) else rhs


def on_columns(op: str, solver: Callable[[T], T], matrix: T, rhs: T) -> T:
    """Apply a solver that takes matrices to a right side that may hold vectors."""
    columns = as_columns(views.require_tensor(op, "b", rhs), views.require_tensor(op, "a", matrix))
    return solver(rhs) if columns is rhs else solver(columns)[..., 0]


def safe_reciprocal(x: T) -> T:
    """Return `1 / x`, and 0 for 0, with no NaN in the gradient."""
    is_zero = logic.equal(x, 0)
    return logic.where(is_zero, 0, 1 / logic.where(is_zero, 1, x))
