"""Factorizations of matrices, inverses, determinants and solvers."""

from __future__ import annotations

from mindspore import _linalg
from mindspore._arguments import renamed
from mindspore.common.tensor import Tensor
from sporeling.base import check
from sporeling.lib import views
from sporeling.lib.linalg import factorizations, powers, solvers, spectra
from sporeling.lib.types import T

inverse = renamed(x="input")(solvers.inverse)
det = solvers.det
matrix_determinant = solvers.det
logdet = solvers.logdet
slogdet = solvers.slogdet
log_matrix_determinant = solvers.slogdet
matrix_solve = solvers.solve

cholesky = factorizations.cholesky
cholesky_inverse = factorizations.cholesky_inverse
cholesky_solve = factorizations.cholesky_solve
geqrf = factorizations.geqrf
orgqr = factorizations.orgqr
ormqr = factorizations.ormqr

eig = spectra.eig
eigvals = spectra.eigvals
pinv = spectra.pinv
matrix_exp = powers.matrix_exp
matrix_power = powers.matrix_power

svd = _linalg.svd
lstsq = _linalg.lstsq
lu_solve = _linalg.lu_solve


def qr(input: T, mode: str = "reduced") -> tuple[T, T]:
    """Return `Q` with orthonormal columns and upper triangular `R`. `Q` is square for "complete", empty for "r"."""
    mode = check.choice("qr", "mode", mode, ("reduced", "complete", "r"))
    q, r = factorizations.qr(input, mode == "complete")
    return views.flatten(q)[:0] if mode == "r" else q, r


def lu_unpack(
    LU_data: T, LU_pivots: T, unpack_data: bool = True, unpack_pivots: bool = True
) -> tuple[T | None, T | None, T | None]:
    """Return `P`, `L` and `U` from a factorization with pivots that count from 1, or None for those not asked for."""
    p, lower, upper = factorizations.lu_unpack(LU_data, LU_pivots, 1)
    factors = (lower, upper) if check.boolean("lu_unpack", "unpack_data", unpack_data) else (None, None)
    return p if check.boolean("lu_unpack", "unpack_pivots", unpack_pivots) else None, factors[0], factors[1]


def solve_triangular(
    a: Tensor, b: Tensor, trans: int | str = 0, lower: bool = False, unit_diagonal: bool = False
) -> Tensor:
    """Solve with one triangle of `a`, transposed for a `trans` of 1 and conjugated too for 2. `b` may hold vectors."""
    op = "solve_triangular"
    options = (
        check.boolean(op, "lower", lower),
        _linalg.orientation(op, trans),
        check.boolean(op, "unit_diagonal", unit_diagonal),
    )
    return solvers.on_columns(op, lambda rhs: solvers.solve_triangular(a, rhs, *options), a, b)
