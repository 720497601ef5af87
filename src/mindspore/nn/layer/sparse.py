"""Layers on sparse tensors."""

from __future__ import annotations

from mindspore._aliases import also_at
from mindspore.common.sparse_tensor import COOTensor, CSRTensor
from mindspore.common.tensor import Tensor
from mindspore.nn.cell import Cell
from mindspore.ops.primitives import sparse
from sporeling.base.shapes import Shape

also_at(__name__, "mindspore.nn", "sparse", "sparse.sparse")


class SparseToDense(Cell):
    """Gives the dense form of a sparse tensor."""

    def construct(self, sparse_tensor: COOTensor | CSRTensor) -> Tensor:
        if not isinstance(sparse_tensor, COOTensor | CSRTensor):
            raise TypeError(f"For 'SparseToDense', the input must be sparse, but got {type(sparse_tensor).__name__}.")
        return sparse_tensor.to_dense()


class SparseTensorDenseMatmul(Cell):
    """Multiplies a sparse matrix by a dense one, either of which may be transposed and conjugated first."""

    def __init__(self, adjoint_st: bool = False, adjoint_dt: bool = False) -> None:
        super().__init__()
        self.sparse_dense_matmul = sparse.SparseTensorDenseMatmul(adjoint_st, adjoint_dt)

    def construct(self, indices: Tensor, values: Tensor, sparse_shape: Shape, dense: Tensor) -> Tensor:
        return self.sparse_dense_matmul(indices, values, sparse_shape, dense)
