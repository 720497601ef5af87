"""Layers that are one operator of linear algebra."""

from __future__ import annotations

from mindspore.common.tensor import Tensor
from mindspore.nn.cell import Cell
from sporeling.base import check
from sporeling.lib import products
from sporeling.lib.linalg import norms, solvers
from sporeling.lib.types import Axes


class MatMul(Cell):
    """Like `ops.matmul`, after transposing either operand."""

    def __init__(self, transpose_x1: bool = False, transpose_x2: bool = False) -> None:
        super().__init__()
        self.transpose_x1 = check.boolean("MatMul", "transpose_x1", transpose_x1)
        self.transpose_x2 = check.boolean("MatMul", "transpose_x2", transpose_x2)

    def construct(self, x1: Tensor, x2: Tensor) -> Tensor:
        return products.matmul(x1, x2, self.transpose_x1, self.transpose_x2)


class Norm(Cell):
    """Gives the Euclidean norm over some axes, by default all."""

    def __init__(self, axis: Axes = (), keep_dims: bool = False) -> None:
        super().__init__()
        self.axis = check.integers("Norm", "axis", axis)
        self.keep_dims = check.boolean("Norm", "keep_dims", keep_dims)

    def construct(self, x: Tensor) -> Tensor:
        return norms.vector_norm(x, 2, self.axis, self.keep_dims)


class MatInverse(Cell):
    """Inverts each matrix."""

    def construct(self, a: Tensor) -> Tensor:
        return solvers.inverse(a)


class MatDet(Cell):
    """Gives the determinant of each matrix."""

    def construct(self, a: Tensor) -> Tensor:
        return solvers.det(a)
