"""The operator classes behind `mindspore.scipy`."""

from __future__ import annotations

from mindspore import _linalg
from mindspore._arguments import plain
from mindspore.common.tensor import Tensor
from mindspore.ops.functions import factorizations as functions
from mindspore.ops.primitive import Primitive
from mindspore.ops.primitives.factorizations import Cholesky as Cholesky, Eigh as Eigh
from sporeling.base import check, dtypes
from sporeling.lib import views
from sporeling.lib.linalg import assignment, factorizations, spectra

solve_triangular = functions.solve_triangular


class SolveTriangular(Primitive):
    """The class form of `solve_triangular`."""

    def __init__(self, lower: bool = False, unit_diagonal: bool = False, trans: str = "N") -> None:
        self.lower, self.unit_diagonal, self.trans = lower, unit_diagonal, _linalg.orientation(self.name, trans)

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
