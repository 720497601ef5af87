"""Products and norms."""

from __future__ import annotations

from collections.abc import Sequence

from mindspore._arguments import needs_tensors, plain
from mindspore.common.tensor import Tensor
from mindspore.ops.functions import linalg
from mindspore.ops.primitive import Primitive
from sporeling.base import check
from sporeling.lib import creation
from sporeling.lib.linalg import contractions, einsum, norms, solvers
from sporeling.lib.types import Axes

_FIRST_OF_LENGTH_THREE = -65530


class _Product(Primitive):
    def __init__(self, transpose_a: bool = False, transpose_b: bool = False) -> None:
        self.transpose_a = check.boolean(self.name, "transpose_a", transpose_a)
        self.transpose_b = check.boolean(self.name, "transpose_b", transpose_b)


class MatMul(_Product):
    """Multiplies two matrices, either of which may be transposed first."""

    def __call__(self, input: Tensor, mat2: Tensor) -> Tensor:
        return contractions.product_of("MatMul", (2, 2), self.transpose_a, self.transpose_b)(input, mat2)


class BatchMatMul(_Product):
    """Multiplies stacks of matrices, either of which may be transposed first. Leading axes broadcast."""

    def __call__(self, x: Tensor, y: Tensor) -> Tensor:
        return contractions.product_of("BatchMatMul", None, self.transpose_a, self.transpose_b)(x, y)


class Einsum(Primitive):
    """The class form of `ops.einsum`, which takes its operands as one tuple."""

    def __init__(self, equation: str) -> None:
        self.equation = check.instance("Einsum", "equation", equation, str)

    def __call__(self, x: Sequence[Tensor]) -> Tensor:
        return einsum.einsum(self.equation, [x] if isinstance(x, Tensor) else x)


class Ger(Primitive):
    """The class form of `ops.outer`."""

    def __call__(self, x1: Tensor, x2: Tensor) -> Tensor:
        return contractions.outer(x1, x2)


class Cross(Primitive):
    """The class form of `ops.cross`."""

    def __init__(self, dim: int = _FIRST_OF_LENGTH_THREE) -> None:
        self.dim = check.integer("Cross", "dim", dim)

    def __call__(self, input: Tensor, other: Tensor) -> Tensor:
        return contractions.cross(input, other, None if self.dim == _FIRST_OF_LENGTH_THREE else self.dim)


class Trace(Primitive):
    """The class form of `ops.trace`."""

    def __call__(self, input: Tensor) -> Tensor:
        return linalg.trace(input)


class TridiagonalMatMul(Primitive):
    """Multiplies by the matrix with three given diagonals. The last upper and first lower entry are unused."""

    def __call__(self, superdiag: Tensor, maindiag: Tensor, subdiag: Tensor, rhs: Tensor) -> Tensor:
        return solvers.tridiagonal_matmul(superdiag, maindiag, subdiag, rhs)


class LpNorm(Primitive):
    """Gives the `p`-norm over `axis`, but no less than `epsilon`."""

    def __init__(self, axis: Axes, p: float = 2, keep_dims: bool = False, epsilon: float = 1e-12) -> None:
        self.axis, self.p = check.integers("LpNorm", "axis", axis), check.number("LpNorm", "p", p)
        self.keep_dims = check.boolean("LpNorm", "keep_dims", keep_dims)
        self.epsilon = check.number("LpNorm", "epsilon", epsilon, 0)

    def __call__(self, input: Tensor) -> Tensor:
        return norms.lp_norm(input, self.axis, self.p, self.keep_dims, self.epsilon)


class EuclideanNorm(Primitive):
    """Gives the 2-norm over `axes`, in the dtype of `x`. Over none, that is the magnitude."""

    def __init__(self, keep_dims: bool = False) -> None:
        self.keep_dims = check.boolean("EuclideanNorm", "keep_dims", keep_dims)

    def __call__(self, x: Tensor, axes: Tensor | Axes) -> Tensor:
        listed = plain(axes)
        return creation.astype(abs(x) if listed == () else norms.vector_norm(x, 2, listed, self.keep_dims), x.dtype)


class NuclearNorm(Primitive):
    """Adds up the singular values of the matrices in the two axes `dim`."""

    def __init__(self, dim: Sequence[int] | None = None, keepdim: bool = False) -> None:
        self.dim = None if dim is None else check.integers("NuclearNorm", "dim", dim)
        self.keepdim = check.boolean("NuclearNorm", "keepdim", keepdim)

    @needs_tensors
    def __call__(self, x: Tensor) -> Tensor:
        return norms.matrix_norm(x, "nuc", self.dim or tuple(range(x.ndim)), self.keepdim)


class Renorm(Primitive):
    """The class form of `ops.renorm`."""

    def __init__(self, p: float, dim: int, maxnorm: float) -> None:
        self.p, self.dim = check.number("Renorm", "p", p, 0, ends="(]"), check.integer("Renorm", "dim", dim)
        self.maxnorm = check.number("Renorm", "maxnorm", maxnorm, 0)

    def __call__(self, x: Tensor) -> Tensor:
        return norms.renorm(x, self.p, self.dim, self.maxnorm)


class _Distance(Primitive):
    def __init__(self, p: float = 2.0) -> None:
        self.p = check.number(self.name, "p", p, 0)


class Cdist(_Distance):
    """The class form of `ops.cdist`."""

    def __call__(self, x1: Tensor, x2: Tensor) -> Tensor:
        return norms.cdist(x1, x2, self.p)


class Pdist(_Distance):
    """The class form of `ops.pdist`."""

    def __call__(self, x: Tensor) -> Tensor:
        return norms.pdist(x, self.p)
