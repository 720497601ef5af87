"""Methods of linear algebra."""

from __future__ import annotations

from typing import TYPE_CHECKING, Self, cast

from mindspore import _linalg
from mindspore._arguments import optional_dtype, renamed
from sporeling.base import check, dtypes
from sporeling.base.dtypes import DType
from sporeling.lib import products, subscripts
from sporeling.lib.creation import copy
from sporeling.lib.linalg import contractions, factorizations, norms, powers, solvers, spectra
from sporeling.lib.sparse import patterns
from sporeling.lib.tensor import TensorBase
from sporeling.lib.types import Scalar
from sporeling.lib.views import broadcast_to

if TYPE_CHECKING:
    from mindspore.common.sparse_tensor import COOTensor, CSRTensor
    from mindspore.common.tensor import Tensor


class LinalgMethods(TensorBase):
    matmul = renamed(tensor2="other")(products.matmul)
    mm = _linalg.mm
    mv = _linalg.mv
    bmm = _linalg.bmm
    dot = contractions.dot
    inner = contractions.inner
    outer = contractions.outer
    ger = contractions.outer
    cross = contractions.cross
    addmm = _linalg.addmm
    addmv = _linalg.addmv
    addr = _linalg.addr
    addbmm = _linalg.addbmm
    baddbmm = _linalg.baddbmm
    norm = _linalg.norm
    renorm = norms.renorm

    inverse = solvers.inverse
    det = solvers.det
    matrix_determinant = solvers.det
    logdet = solvers.logdet
    slogdet = solvers.slogdet
    log_matrix_determinant = solvers.slogdet
    matrix_power = powers.matrix_power
    cholesky = factorizations.cholesky
    cholesky_inverse = factorizations.cholesky_inverse
    cholesky_solve = factorizations.cholesky_solve
    geqrf = factorizations.geqrf
    orgqr = factorizations.orgqr
    ormqr = renamed(input2="tau", input3="other")(factorizations.ormqr)
    lu_solve = _linalg.lu_solve
    lstsq = _linalg.lstsq
    svd = _linalg.svd
    eigvals = spectra.eigvals

    def addmm_(self, mat1: Self, mat2: Self, *, beta: Scalar = 1, alpha: Scalar = 1) -> Self:
        """Do `addmm` in place."""
        result = _linalg.addmm(self, mat1, mat2, beta=beta, alpha=alpha)
        check.shape("addmm_", "input", self.shape, result.shape)
        subscripts.setitem(self, ..., result)
        return self

    def trace(self, offset: int = 0, axis1: int = 0, axis2: int = 1, dtype: DType | None = None) -> Self:
        """Add up a diagonal of the matrices in two axes. Integers give int64."""
        return contractions.trace(self, offset, axis1, axis2, optional_dtype("trace", dtype))

    def qr(self, some: bool = True) -> tuple[Self, Self]:
        """Return `Q` and `R`; without `some`, `Q` is square."""
        return factorizations.qr(self, not check.boolean("qr", "some", some))

    def triangular_solve(
        self, A: Self, upper: bool = True, transpose: bool = False, unitriangular: bool = False
    ) -> tuple[Self, Self]:
        """Return `x` such that one triangle of `A`, or its transpose, times `x` is this tensor; and a copy of `A`."""
        solution = solvers.solve_triangular(A, self, not upper, "T" if transpose else "N", unitriangular)
        return solution, copy(broadcast_to(A, solution.shape[:-2] + A.shape[-2:]))

    def to_coo(self) -> COOTensor:
        """List the elements that are not zero, with int32 indices."""
        from mindspore.common.sparse_tensor import COOTensor

        return COOTensor(*patterns.from_dense("to_coo", cast("Tensor", self), dtypes.int32))

    def to_csr(self) -> CSRTensor:
        """List a matrix's elements that are not zero, as compressed rows."""
        return self.to_coo().to_csr()
