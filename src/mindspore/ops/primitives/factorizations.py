"""Factorizations of matrices, inverses, determinants and solvers."""

from __future__ import annotations

from mindspore.common.tensor import Tensor
from mindspore.ops.functions import factorizations as functions
from mindspore.ops.primitive import Primitive
from sporeling.base import check, dtypes
from sporeling.base.dtypes import DType
from sporeling.lib import creation
from sporeling.lib.linalg import factorizations, matrices, powers, solvers, spectra

_Pair = tuple[Tensor, Tensor]
_Triple = tuple[Tensor, Tensor, Tensor]


class _Adjoinable(Primitive):
    def __init__(self, adjoint: bool = False) -> None:
        self.adjoint = check.boolean(self.name, "adjoint", adjoint)


class MatrixInverse(_Adjoinable):
    """Inverts each matrix, or its conjugate transpose."""

    def __call__(self, x: Tensor) -> Tensor:
        inverse = solvers.inverse(x)
        return matrices.adjoint(inverse) if self.adjoint else inverse


class MatrixSolve(_Adjoinable):
    """The class form of `ops.matrix_solve`."""

    def __call__(self, matrix: Tensor, rhs: Tensor) -> Tensor:
        return solvers.solve(matrix, rhs, self.adjoint)


class MatrixTriangularSolve(_Adjoinable):
    """Solves with one triangle of `matrix`, or with its conjugate transpose."""

    def __init__(self, lower: bool = True, adjoint: bool = False) -> None:
        super().__init__(adjoint)
        self.lower = check.boolean(self.name, "lower", lower)

    def __call__(self, matrix: Tensor, rhs: Tensor) -> Tensor:
        return solvers.solve_triangular(matrix, rhs, self.lower, "C" if self.adjoint else "N")


class TridiagonalSolve(Primitive):
    """Solves with the matrix whose upper, main and lower diagonals are the rows of `diagonals`. It always pivots."""

    def __init__(self, partial_pivoting: bool = True) -> None:
        self.partial_pivoting = check.boolean(self.name, "partial_pivoting", partial_pivoting)

    def __call__(self, diagonals: Tensor, rhs: Tensor) -> Tensor:
        return solvers.tridiagonal_solve(diagonals, rhs)


class MatrixSolveLs(Primitive):
    """Solves a least-squares problem, with the ridge `l2_regularizer` if `fast`."""

    def __init__(self, fast: bool = True) -> None:
        self.fast = check.boolean(self.name, "fast", fast)

    def __call__(self, matrix: Tensor, rhs: Tensor, l2_regularizer: Tensor | float) -> Tensor:
        ridge: Tensor = creation.as_tensor(l2_regularizer, dtypes.float64)
        return spectra.lstsq(matrix, rhs, ridge if self.fast else None)


class Lstsq(Primitive):
    """The class form of `ops.lstsq`, which has no ridge."""

    def __init__(self, fast: bool = True, l2_regularizer: float = 0.0) -> None:
        self.fast = check.boolean(self.name, "fast", fast)
        self.l2_regularizer = check.number(self.name, "l2_regularizer", l2_regularizer, 0, 0)

    def __call__(self, x: Tensor, a: Tensor) -> Tensor:
        return functions.lstsq(x, a)


class MatrixDeterminant(Primitive):
    """The class form of `ops.det`."""

    def __call__(self, input: Tensor) -> Tensor:
        return solvers.det(input)


class LogMatrixDeterminant(Primitive):
    """The class form of `ops.slogdet`."""

    def __call__(self, input: Tensor) -> _Pair:
        return solvers.slogdet(input)


class MatrixExp(Primitive):
    """The class form of `ops.matrix_exp`."""

    def __call__(self, input: Tensor) -> Tensor:
        return powers.matrix_exp(input)


class MatrixLogarithm(Primitive):
    """Gives the principal logarithm of each complex square matrix."""

    def __call__(self, x: Tensor) -> Tensor:
        return powers.matrix_logarithm(x)


class MatrixPower(Primitive):
    """The class form of `ops.matrix_power`."""

    def __init__(self, n: int) -> None:
        self.n = check.integer(self.name, "n", n)

    def __call__(self, x: Tensor) -> Tensor:
        return powers.matrix_power(x, self.n)


class _Triangular(Primitive):
    def __init__(self, upper: bool = False) -> None:
        self.upper = check.boolean(self.name, "upper", upper)


class Cholesky(_Triangular):
    """The class form of `ops.cholesky`."""

    def __call__(self, input_x: Tensor) -> Tensor:
        return factorizations.cholesky(input_x, self.upper)


class CholeskyInverse(_Triangular):
    """The class form of `ops.cholesky_inverse`."""

    def __call__(self, input_x: Tensor) -> Tensor:
        return factorizations.cholesky_inverse(input_x, self.upper)


class CholeskySolve(_Triangular):
    """The class form of `ops.cholesky_solve`."""

    def __call__(self, x1: Tensor, x2: Tensor) -> Tensor:
        return factorizations.cholesky_solve(x1, x2, self.upper)


class Lu(Primitive):
    """Gives the packed `L` and `U`, and the rows of the input in the order in which `L @ U` has them."""

    def __init__(self, output_idx_type: DType = dtypes.int32) -> None:
        self.output_idx_type = dtypes.resolve(self.name, "output_idx_type", output_idx_type)
        check.dtype(self.name, "output_idx_type", self.output_idx_type, dtypes.INDICES)

    def __call__(self, input: Tensor) -> _Pair:
        lu, pivots = factorizations.lu_factor(input)
        return lu, creation.astype(factorizations.row_order(pivots, lu.shape[-2]), self.output_idx_type)


class LuSolve(Primitive):
    """The class form of `ops.lu_solve`."""

    def __call__(self, x: Tensor, lu_data: Tensor, lu_pivots: Tensor) -> Tensor:
        return functions.lu_solve(x, lu_data, lu_pivots)


class LuUnpack(Primitive):
    """The class form of `ops.lu_unpack`, which always gives all three matrices."""

    def __init__(self, unpack_data: bool = True, unpack_pivots: bool = True) -> None:
        self.unpack_data = check.boolean(self.name, "unpack_data", unpack_data)
        self.unpack_pivots = check.boolean(self.name, "unpack_pivots", unpack_pivots)

    def __call__(self, LU_data: Tensor, LU_pivots: Tensor) -> _Triple:
        return factorizations.lu_unpack(LU_data, LU_pivots, 1)


class Qr(Primitive):
    """The class form of `ops.qr`."""

    def __init__(self, full_matrices: bool = False) -> None:
        self.full_matrices = check.boolean(self.name, "full_matrices", full_matrices)

    def __call__(self, x: Tensor) -> _Pair:
        return factorizations.qr(x, self.full_matrices)


class Geqrf(Primitive):
    """The class form of `ops.geqrf`."""

    def __call__(self, input: Tensor) -> _Pair:
        return factorizations.geqrf(input)


class Orgqr(Primitive):
    """The class form of `ops.orgqr`."""

    def __call__(self, x: Tensor, tau: Tensor) -> Tensor:
        return factorizations.orgqr(x, tau)


class Ormqr(Primitive):
    """The class form of `ops.ormqr`."""

    def __init__(self, left: bool = True, transpose: bool = False) -> None:
        self.left = check.boolean(self.name, "left", left)
        self.transpose = check.boolean(self.name, "transpose", transpose)

    def __call__(self, x: Tensor, tau: Tensor, other: Tensor) -> Tensor:
        return factorizations.ormqr(x, tau, other, self.left, self.transpose)


class Svd(Primitive):
    """The class form of `ops.svd`. Without `compute_uv`, a single zero stands for each of `U` and `V`."""

    def __init__(self, full_matrices: bool = False, compute_uv: bool = True) -> None:
        self.full_matrices = check.boolean(self.name, "full_matrices", full_matrices)
        self.compute_uv = check.boolean(self.name, "compute_uv", compute_uv)

    def __call__(self, input: Tensor) -> _Triple:
        if self.compute_uv:
            return spectra.svd(input, self.full_matrices)
        return spectra.singular_values(input), creation.full(1, 0, input.dtype), creation.full(1, 0, input.dtype)


class Eig(Primitive):
    """The class form of `ops.eig`. Without `compute_v`, a single zero stands for the eigenvectors."""

    def __init__(self, compute_v: bool = False) -> None:
        self.compute_v = check.boolean(self.name, "compute_v", compute_v)

    def __call__(self, x: Tensor) -> _Pair:
        values, vectors = spectra.eig(x)
        return values, vectors if self.compute_v else creation.full((), 0, values.dtype)


class Eigh(Primitive):
    """Gives the rising eigenvalues, in the input's dtype, of Hermitian matrices, and if asked their eigenvectors."""

    def __init__(self, compute_eigenvectors: bool = True, lower: bool = True) -> None:
        self.compute_eigenvectors = check.boolean(self.name, "compute_eigenvectors", compute_eigenvectors)
        self.lower = check.boolean(self.name, "lower", lower)

    def __call__(self, a: Tensor) -> _Pair | Tensor:
        values, vectors = spectra.eigh(a, self.lower)
        values = creation.astype(values, vectors.dtype)
        return (values, vectors) if self.compute_eigenvectors else values


class SelfAdjointEig(Primitive):
    """Like `Eigh` on the lower triangle, but it always gives the eigenvectors."""

    def __init__(self, compute_v: bool = True) -> None:
        self.compute_v = check.boolean(self.name, "compute_v", compute_v)

    def __call__(self, x: Tensor) -> _Pair:
        values, vectors = spectra.eigh(x)
        return creation.astype(values, vectors.dtype), vectors
