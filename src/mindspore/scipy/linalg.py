"""Linear algebra with SciPy's signatures. Inputs are never overwritten or checked for being finite."""

from __future__ import annotations

from mindspore import _linalg
from mindspore.common.tensor import Tensor
from mindspore.numpy._conversion import arrays_of
from mindspore.scipy import ops
from mindspore.scipy.ops import LU as LU, SolveTriangular as SolveTriangular
from sporeling.base import check, dtypes
from sporeling.lib import creation, joining, reductions, views
from sporeling.lib.linalg import factorizations, norms, solvers, spectra


def _inexact(op: str, a: Tensor) -> Tensor:
    return a if views.require_tensor(op, "a", a).dtype in dtypes.INEXACT else creation.astype(a, dtypes.float64)


def block_diag(*arrs: Tensor) -> Tensor:
    """Put matrices along the diagonal of one, among zeros. A vector counts as a row."""
    return joining.block_diag(arrays_of(arrs)) if arrs else creation.full((1, 0), 0.0)


def inv(a: Tensor, overwrite_a: bool = False, check_finite: bool = True) -> Tensor:
    """Return the inverse of each matrix."""
    return solvers.inverse(_inexact("inv", a))


def det(a: Tensor, overwrite_a: bool = False, check_finite: bool = True) -> Tensor:
    """Return the determinant of each matrix."""
    return solvers.det(_inexact("det", a))


def solve_triangular(
    a: Tensor,
    b: Tensor,
    trans: int | str = 0,
    lower: bool = False,
    unit_diagonal: bool = False,
    overwrite_b: bool = False,
    debug: None = None,
    check_finite: bool = True,
) -> Tensor:
    """Solve with one triangle of `a`, transposed for a `trans` of 1 and conjugated too for 2."""
    return ops.solve_triangular(a, b, trans, lower, unit_diagonal)


def cholesky(a: Tensor, lower: bool = False, overwrite_a: bool = False, check_finite: bool = True) -> Tensor:
    """Return the upper or lower Cholesky factor of the Hermitian matrix in that triangle of `a`."""
    return factorizations.cholesky(_inexact("cholesky", a), not check.boolean("cholesky", "lower", lower))


def cho_factor(
    a: Tensor, lower: bool = False, overwrite_a: bool = False, check_finite: bool = True
) -> tuple[Tensor, bool]:
    """Return the result of `cholesky` and `lower`, as `cho_solve` takes them."""
    return cholesky(a, lower), lower


def cho_solve(
    c_and_lower: tuple[Tensor, bool], b: Tensor, overwrite_b: bool = False, check_finite: bool = True
) -> Tensor:
    """Solve a system, given the result of `cho_factor` for its matrix."""
    factor, upper = _inexact("cho_solve", c_and_lower[0]), not check.boolean("cho_solve", "lower", c_and_lower[1])
    return solvers.on_columns("cho_solve", lambda rhs: factorizations.cholesky_solve(rhs, factor, upper), factor, b)


def eigh(
    a: Tensor,
    b: Tensor | None = None,
    lower: bool = True,
    eigvals_only: bool = False,
    overwrite_a: bool = False,
    overwrite_b: bool = False,
    turbo: bool = True,
    eigvals: tuple[int, int] | None = None,
    type: int = 1,
    check_finite: bool = True,
) -> Tensor | tuple[Tensor, Tensor]:
    """Return the rising eigenvalues, from `eigvals[0]` to `eigvals[1]` if given, and the eigenvectors of `a`.

    With a positive definite `b`, types 1, 2 and 3 solve `a v = w b v`, `a b v = w v` and `b a v = w v`.
    """
    matrix, side = _inexact("eigh", a), check.boolean("eigh", "lower", lower)
    values, vectors = (
        spectra.eigh(matrix, side) if b is None else spectra.pencil_eigh(matrix, _inexact("eigh", b), side, type)
    )
    if eigvals is not None:
        first, last = check.per_axis("eigh", "eigvals", eigvals, 2, 0)
        values, vectors = [views.narrow(x, -1, first, last - first + 1) for x in (values, vectors)]
    return values if check.boolean("eigh", "eigvals_only", eigvals_only) else (values, vectors)


def lu_factor(a: Tensor, overwrite_a: bool = False, check_finite: bool = True) -> tuple[Tensor, Tensor]:
    """Return `L` and `U` packed into one matrix, and the row that each row in turn was swapped with."""
    return factorizations.lu_factor(_inexact("lu_factor", a))


def lu(a: Tensor, permute_l: bool = False, overwrite_a: bool = False, check_finite: bool = True) -> tuple[Tensor, ...]:
    """Return the int32 `P`, `L` and `U`, whose product is `a`; or with `permute_l`, `P @ L` and `U`."""
    p, lower, upper = factorizations.lu_unpack(*lu_factor(a), 0)
    if check.boolean("lu", "permute_l", permute_l):
        return p @ lower, upper
    return creation.astype(p, dtypes.int32), lower, upper


def lu_solve(
    lu_and_piv: tuple[Tensor, Tensor], b: Tensor, trans: int = 0, overwrite_b: bool = False, check_finite: bool = True
) -> Tensor:
    """Solve a system, given the result of `lu_factor` for its matrix. `trans` is as in `solve_triangular`."""
    (packed, pivots), orientation = lu_and_piv, _linalg.orientation("lu_solve", trans)
    return solvers.on_columns(
        "lu_solve", lambda rhs: factorizations.lu_solve(rhs, packed, pivots, 0, orientation), packed, b
    )


def lu_pivots_to_permutation(pivots: Tensor, permutation_size: int) -> Tensor:
    """Return where each row comes from after the swaps that `pivots` list."""
    return creation.astype(factorizations.row_order(pivots, permutation_size), dtypes.int32)


def lstsq(A: Tensor, B: Tensor, rcond: float | None = None, driver: str | None = None) -> tuple[Tensor, ...]:
    """Return the least-squares solution, the squared residuals, the rank and the singular values.

    The `driver` only decides which are left empty: the residuals for "gelsy", the default, or unless `A` is tall; the
    rank for "gels"; the singular values for both.
    """
    method = check.choice("lstsq", "driver", driver or "gelsy", ("gels", "gelsy", "gelsd", "gelss"))
    solution = solvers.on_columns("lstsq", lambda rhs: spectra.lstsq(A, rhs, None, rcond), A, B)
    values = spectra.singular_values(A)
    rank = reductions.sum(spectra.significant(values, max(A.shape[-2:]), None, rcond), -1)
    errors = A @ solvers.as_columns(solution, A) - solvers.as_columns(B, A)
    parts = (
        (norms.vector_norm(errors, 2, -2) ** 2, method != "gelsy" and A.shape[-2] > A.shape[-1]),
        (rank, method != "gels"),
        (values, method in ("gelsd", "gelss")),
    )
    return solution, *[part if is_given else views.flatten(part)[:0] for part, is_given in parts]
