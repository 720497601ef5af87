"""Linear algebra."""

from __future__ import annotations

from mindspore.common.tensor import Tensor
from mindspore.ops.functions import factorizations, linalg
from sporeling.base import check
from sporeling.base.dtypes import DType
from sporeling.lib import subscripts, views
from sporeling.lib.linalg import contractions, norms
from sporeling.lib.types import Axes, Scalar

matmul = linalg.matmul
mm = linalg.mm
addmm = linalg.addmm
addmv = linalg.addmv
addbmm = linalg.addbmm
baddbmm = linalg.baddbmm
outer = linalg.outer
cross = linalg.cross
einsum = linalg.einsum
vdot = contractions.vdot
inverse = factorizations.inverse


def bmm(input: Tensor, mat2: Tensor) -> Tensor:
    """Multiply two stacks of matrices."""
    return contractions.product_of("bmm", (3, 3))(input, mat2)


def mv(input: Tensor, vec: Tensor) -> Tensor:
    """Multiply a matrix by a vector."""
    return linalg.mv(input, vec)


def dot(input: Tensor, other: Tensor) -> Tensor:
    """Return the dot product of two vectors."""
    return contractions.product_of("dot", (1, 1))(input, other)


def addr_(input: Tensor, vec1: Tensor, vec2: Tensor, beta: Scalar = 1, alpha: Scalar = 1) -> Tensor:
    """Set `input` to `beta * input + alpha * outer(vec1, vec2)`."""
    result = linalg.addr(input, vec1, vec2, beta, alpha)
    check.shape("addr_", "input", input.shape, result.shape)
    subscripts.setitem(input, ..., result)
    return input


def trace(input: Tensor) -> Tensor:
    """Return the sum of a matrix's main diagonal. Integers give int64."""
    check.rank("trace", "input", views.require_tensor("trace", "input", input).shape, 2)
    return contractions.trace(input)


def norm(
    input: Tensor, p: norms.Order = "fro", dim: Axes = None, keepdim: bool = False, *, dtype: DType | None = None
) -> Tensor:
    """Return a vector norm over some or all axes, or for "nuc" the nuclear norm."""
    if p == "nuc":
        return norms.norm(input, p, dim, keepdim, dtype=dtype)
    order = 2 if p in ("fro", None) else check.number("norm", "p", p)
    return norms.vector_norm(input, order, dim, keepdim, dtype=dtype)


def cdist(x1: Tensor, x2: Tensor, p: float = 2.0, compute_mode: str = "use_mm_for_euclid_dist_if_necessary") -> Tensor:
    """Return the `p`-norm distance from each row of `x1` to each row of `x2`. Every mode is equally accurate."""
    modes = "use_mm_for_euclid_dist_if_necessary", "use_mm_for_euclid_dist", "donot_use_mm_for_euclid_dist"
    check.choice("cdist", "compute_mode", compute_mode, modes)
    return norms.cdist(x1, x2, p)


def triangular_solve(
    b: Tensor, A: Tensor, upper: bool = True, transpose: bool = False, unitriangular: bool = False
) -> tuple[Tensor, Tensor]:
    """Return `x` such that one triangle of `A`, or its transpose, times `x` is `b`; and a copy of `A`."""
    return Tensor.triangular_solve(b, A, upper, transpose, unitriangular)
