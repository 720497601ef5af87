"""The operator classes behind `mindspore.scipy`."""

from __future__ import annotations

from mindspore._arguments import plain
from mindspore.common.tensor import Tensor
from mindspore.ops.primitive import Primitive
from mindspore.ops.primitives.factorizations import Cholesky as Cholesky, Eigh as Eigh
from sporeling.base import check, dtypes
from sporeling.lib import views
from sporeling.lib.linalg import assignment, factorizations, solvers, spectra


def _orientation(op: str, trans: int | str) -> str:
    """Read SciPy's `trans`: 0 or "N", 1 or "T", 2 or "C"."""
    if isinstance(trans, str):
        return check.choice(op, "trans", trans, ("N", "T", "C"))
    return "NTC"[int(check.number(op, "trans", check.integer(op, "trans", trans), 0, 2))]


def solve_triangular(
    a: Tensor, b: Tensor, trans: int | str = 0, lower: bool = False, unit_diagonal: bool = False
) -> Tensor:
    """Solve with one triangle of `a`, transposed for a `trans` of 1 and conjugated too for 2. `b` may hold vectors."""
    op = "solve_triangular"
    options = (
        check.boolean(op, "lower", lower),
        _orientation(op, trans),
        check.boolean(op, "unit_diagonal", unit_diagonal),
    )
    return solvers.on_columns(op, lambda rhs: solvers.solve_triangular(a, rhs, *options), a, b)


class SolveTriangular(Primitive):
    """The class form of `solve_triangular`."""

    def __init__(self, lower: bool = False, unit_diagonal: bool = False, trans: str = "N") -> None:
        self.lower, self.unit_diagonal, self.trans = lower, unit_diagonal, _orientation(self.name, trans)

    def __call__(self, a: Tensor, b: Tensor) -> Tensor:
        return solve_triangular(a, b, self.trans, self.lower, self.unit_diagonal)


class Eig(Primitive):
    """Gives the complex eigenvalues, and if `compute_v` the eigenvectors."""

    def __init__(self, compute_v: bool = True) -> None:
        self.compute_v = check.boolean(self.name, "compute_v", compute_v)

    def __call__(self, a: Tensor) -> Tensor | tuple[Tensor, Tensor]:
        return spectra.eig(a) if self.compute_v else spectra.eigvals(a)


class LU(Primitive):
    """Gives the packed `L` and `U`, the pivots, which count from 0, and the int32 permutation matrix."""

    def __call__(self, a: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        lu, pivots = factorizations.lu_factor(a)
        return (
            lu,
            pivots,
            factorizations.permutation_matrix(factorizations.row_order(pivots, lu.shape[-2]), dtypes.int32),
        )


class LinearSumAssignment(Primitive):
    """Matches rows to the first `dimension_limit` columns at the least, or greatest, total cost."""

    def __call__(
        self, cost_matrix: Tensor, dimension_limit: Tensor | int, maximize: Tensor | bool
    ) -> tuple[Tensor, Tensor]:
        check.rank(self.name, "cost_matrix", views.require_tensor(self.name, "cost_matrix", cost_matrix).shape, 2)
        (limit,) = check.per_axis(self.name, "dimension_limit", plain(dimension_limit), 1)
        return assignment.linear_sum_assignment(
            cost_matrix, limit, check.boolean(self.name, "maximize", plain(maximize))
        )
