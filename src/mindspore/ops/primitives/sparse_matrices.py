"""Operators on compressed sparse rows.

A matrix or a stack of them is five tensors: its shape, where each matrix starts, and its row pointers, columns and
values. The second follows from the third, and is not read.
"""

from __future__ import annotations

from mindspore._arguments import needs_tensors, plain
from mindspore.common.sparse_tensor import CSRTensor
from mindspore.common.tensor import Tensor
from mindspore.ops.primitive import Primitive
from sporeling.base import check, dtypes
from sporeling.base.dtypes import DType
from sporeling.base.shapes import Shape
from sporeling.lib import creation
from sporeling.lib.linalg import matrices, solvers
from sporeling.lib.sparse import compressed, coordinates, patterns
from sporeling.lib.sparse.coordinates import Coo

_Five = tuple[Tensor, Tensor, Tensor, Tensor, Tensor]


class _OnRows(Primitive):
    def _read(self, shape: Tensor, pointers: Tensor, columns: Tensor, values: Tensor) -> Coo[Tensor]:
        extents = check.integers(self.name, "dense_shape", plain(shape), 0)
        check.rank(self.name, "dense_shape", extents, 2, 3)
        return compressed.expanded(self.name, pointers, columns, values, extents)

    def _write(self, x: Coo[Tensor]) -> _Five:
        return creation.as_tensor(x.shape, x.indices.dtype), *compressed.compressed(self.name, x)

    def _flags(self, **flags: bool) -> list[bool]:
        return [check.boolean(self.name, name, flag) for name, flag in flags.items()]

    def _oriented(self, x: Coo[Tensor], transpose: bool, adjoint: bool) -> Coo[Tensor]:
        if transpose and adjoint:
            raise ValueError(f"For '{self.name}', an operand can be transposed or adjoint, but not both.")
        return coordinates.transposed(x, adjoint) if transpose or adjoint else x


class SparseTensorToCSRSparseMatrix(_OnRows):
    """Converts from coordinates."""

    @needs_tensors
    def __call__(self, x_indices: Tensor, x_values: Tensor, x_dense_shape: Tensor) -> _Five:
        return self._write(coordinates.checked(self.name, x_indices, x_values, plain(x_dense_shape)))


class DenseToCSRSparseMatrix(_OnRows):
    """Takes the elements at `indices` from a dense tensor."""

    @needs_tensors
    def __call__(self, dense_input: Tensor, indices: Tensor) -> _Five:
        check.rank(self.name, "indices", indices.shape, 2)
        values = coordinates.sample(self.name, indices, dense_input.shape, dense_input)
        return self._write(coordinates.checked(self.name, indices, values, dense_input.shape))


class CSRSparseMatrixToSparseTensor(_OnRows):
    """Converts to indices, values and a shape."""

    def __call__(
        self,
        x_dense_shape: Tensor,
        x_batch_pointers: Tensor,
        x_row_pointers: Tensor,
        x_col_indices: Tensor,
        x_values: Tensor,
    ) -> tuple[Tensor, Tensor, Tensor]:
        return self._read(x_dense_shape, x_row_pointers, x_col_indices, x_values).indices, x_values, x_dense_shape


class CSRSparseMatrixToDense(_OnRows):
    """Gives the dense tensor."""

    def __call__(
        self,
        x_dense_shape: Tensor,
        x_batch_pointers: Tensor,
        x_row_pointers: Tensor,
        x_col_indices: Tensor,
        x_values: Tensor,
    ) -> Tensor:
        return coordinates.to_dense(self.name, self._read(x_dense_shape, x_row_pointers, x_col_indices, x_values))


class SparseMatrixNNZ(_OnRows):
    """Gives the int32 number of entries in each matrix."""

    def __call__(
        self,
        x_dense_shape: Tensor,
        x_batch_pointers: Tensor,
        x_row_pointers: Tensor,
        x_col_indices: Tensor,
        x_values: Tensor,
    ) -> Tensor:
        rows = self._read(x_dense_shape, x_row_pointers, x_col_indices, x_values).shape[-2]
        return creation.copy(creation.astype(x_row_pointers[rows :: rows + 1], dtypes.int32))


class SparseMatrixOrderingAMD(_OnRows):
    """Gives a minimum-degree order of each square matrix's rows, which keeps its Cholesky factor sparse."""

    def __call__(
        self,
        x_dense_shape: Tensor,
        x_batch_pointers: Tensor,
        x_row_pointers: Tensor,
        x_col_indices: Tensor,
        x_values: Tensor,
    ) -> Tensor:
        return patterns.minimum_degree_order(
            self.name, self._read(x_dense_shape, x_row_pointers, x_col_indices, x_values)
        )


class SparseMatrixTranspose(_OnRows):
    """Transposes each matrix, and with `conjugate` conjugates it."""

    def __init__(self, conjugate: bool = False) -> None:
        self.conjugate = check.boolean(self.name, "conjugate", conjugate)

    def __call__(
        self,
        x_dense_shape: Tensor,
        x_batch_pointers: Tensor,
        x_row_pointers: Tensor,
        x_col_indices: Tensor,
        x_values: Tensor,
    ) -> _Five:
        return self._write(
            coordinates.transposed(self._read(x_dense_shape, x_row_pointers, x_col_indices, x_values), self.conjugate)
        )


class SparseMatrixSoftmax(_OnRows):
    """Takes the softmax of each row's entries, in `dtype`."""

    def __init__(self, dtype: DType) -> None:
        self.dtype = dtypes.resolve(self.name, "dtype", dtype)

    @needs_tensors
    def __call__(
        self,
        x_dense_shape: Tensor,
        x_batch_pointers: Tensor,
        x_row_pointers: Tensor,
        x_col_indices: Tensor,
        x_values: Tensor,
    ) -> _Five:
        entries = self._read(x_dense_shape, x_row_pointers, x_col_indices, creation.astype(x_values, self.dtype))
        return x_dense_shape, x_batch_pointers, x_row_pointers, x_col_indices, coordinates.softmax(self.name, entries)


class SparseMatrixAdd(_OnRows):
    """Gives `alpha * x1 + beta * x2`."""

    def __call__(
        self,
        x1_dense_shape: Tensor,
        x1_batch_pointers: Tensor,
        x1_row_pointers: Tensor,
        x1_col_indices: Tensor,
        x1_values: Tensor,
        x2_dense_shape: Tensor,
        x2_batch_pointers: Tensor,
        x2_row_pointers: Tensor,
        x2_col_indices: Tensor,
        x2_values: Tensor,
        alpha: Tensor,
        beta: Tensor,
    ) -> _Five:
        first = self._read(x1_dense_shape, x1_row_pointers, x1_col_indices, x1_values)
        second = self._read(x2_dense_shape, x2_row_pointers, x2_col_indices, x2_values)
        return self._write(patterns.combine(self.name, lambda a, b: alpha * a + beta * b, first, second))


class SparseMatrixMatMul(_OnRows):
    """Multiplies sparse matrices by dense ones. The operands and the result may be transposed or conjugated."""

    def __init__(
        self,
        transpose_x1: bool = False,
        transpose_x2: bool = False,
        adjoint_x1: bool = False,
        adjoint_x2: bool = False,
        transpose_output: bool = False,
        conjugate_output: bool = False,
    ) -> None:
        self.transpose_x1, self.adjoint_x1 = self._flags(transpose_x1=transpose_x1, adjoint_x1=adjoint_x1)
        self.transpose_x2, self.adjoint_x2 = self._flags(transpose_x2=transpose_x2, adjoint_x2=adjoint_x2)
        self.transpose_output = check.boolean(self.name, "transpose_output", transpose_output)
        self.conjugate_output = check.boolean(self.name, "conjugate_output", conjugate_output)

    def __call__(
        self,
        x1_dense_shape: Tensor,
        x1_batch_pointers: Tensor,
        x1_row_pointers: Tensor,
        x1_col_indices: Tensor,
        x1_values: Tensor,
        x2_dense: Tensor,
    ) -> Tensor:
        return self._product(self._read(x1_dense_shape, x1_row_pointers, x1_col_indices, x1_values), x2_dense)

    def _product(self, entries: Coo[Tensor], x2_dense: Tensor) -> Tensor:
        dense = solvers.oriented(x2_dense, "C" if self.adjoint_x2 else "T" if self.transpose_x2 else "N")
        product = coordinates.matmul(self.name, self._oriented(entries, self.transpose_x1, self.adjoint_x1), dense)
        product = matrices.transposed(product) if self.transpose_output else product
        return matrices.conjugated(product) if self.conjugate_output else product


class SparseMatrixSparseMatMul(_OnRows):
    """Multiplies sparse matrices, either of which may be transposed, or conjugated too."""

    def __init__(
        self, transpose_a: bool = False, transpose_b: bool = False, adjoint_a: bool = False, adjoint_b: bool = False
    ) -> None:
        self.transpose_a, self.adjoint_a = self._flags(transpose_a=transpose_a, adjoint_a=adjoint_a)
        self.transpose_b, self.adjoint_b = self._flags(transpose_b=transpose_b, adjoint_b=adjoint_b)

    def __call__(
        self,
        x1_dense_shape: Tensor,
        x1_batch_pointers: Tensor,
        x1_row_pointers: Tensor,
        x1_col_indices: Tensor,
        x1_values: Tensor,
        x2_dense_shape: Tensor,
        x2_batch_pointers: Tensor,
        x2_row_pointers: Tensor,
        x2_col_indices: Tensor,
        x2_values: Tensor,
    ) -> _Five:
        first = self._read(x1_dense_shape, x1_row_pointers, x1_col_indices, x1_values)
        second = self._read(x2_dense_shape, x2_row_pointers, x2_col_indices, x2_values)
        return self._write(self._product(first, second))

    def _product(self, a: Coo[Tensor], b: Coo[Tensor]) -> Coo[Tensor]:
        first = self._oriented(a, self.transpose_a, self.adjoint_a)
        return patterns.product(self.name, first, self._oriented(b, self.transpose_b, self.adjoint_b))


class COO2CSR(Primitive):
    """Gives the pointers of `height` rows, from the row of each entry."""

    def __call__(self, row_indices: Tensor, height: int) -> Tensor:
        return compressed.pointers_of(self.name, row_indices, (plain(height),))


class CSR2COO(Primitive):
    """Gives the row of each of `nnz` entries, from the row pointers."""

    def __call__(self, indptr: Tensor, nnz: int) -> Tensor:
        return compressed.rows_of(self.name, indptr, plain(nnz))


class CSRGather(Primitive):
    """Gives the elements of `dense` in the places of a sparse matrix's entries."""

    def __call__(self, indptr: Tensor, indices: Tensor, dense: Tensor, sparse_shape: Shape) -> Tensor:
        shape = plain(sparse_shape)
        places = compressed.expanded(self.name, indptr, indices, indices, shape[:2]).indices
        return coordinates.sample(self.name, places, shape, dense)


class CSRMul(Primitive):
    """Gives the values of `ops.csr_mul`."""

    def __call__(self, indptr: Tensor, indices: Tensor, values: Tensor, shape: Shape, dense_tensor: Tensor) -> Tensor:
        return (CSRTensor(indptr, indices, values, shape) * dense_tensor).values


class CSRDiv(Primitive):
    """The class form of `ops.csr_div`."""

    def __call__(self, indptr: Tensor, indices: Tensor, values: Tensor, shape: Shape, dense_tensor: Tensor) -> Tensor:
        return (CSRTensor(indptr, indices, values, shape) / dense_tensor).values


class CSRMV(Primitive):
    """The class form of `ops.csr_mv`."""

    def __call__(self, indptr: Tensor, indices: Tensor, values: Tensor, shape: Shape, dense_tensor: Tensor) -> Tensor:
        return CSRTensor(indptr, indices, values, shape).mv(dense_tensor)


class CSRMM(Primitive):
    """Multiplies a sparse matrix by a dense one."""

    @needs_tensors
    def __call__(self, indptr: Tensor, indices: Tensor, values: Tensor, shape: Shape, dense: Tensor) -> Tensor:
        return coordinates.matmul(self.name, compressed.expanded(self.name, indptr, indices, values, shape), dense)


class CSRReduceSum(Primitive):
    """The class form of `ops.csr_reduce_sum`."""

    def __call__(self, indptr: Tensor, indices: Tensor, values: Tensor, shape: Shape, axis: int) -> Tensor:
        return CSRTensor(indptr, indices, values, shape).sum(axis)
