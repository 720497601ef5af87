"""Sparse tensors."""

from __future__ import annotations

from typing import Any, Self

from mindspore._arguments import plain, renamed
from mindspore.common.tensor import Tensor
from sporeling.base import check, dtypes, trees
from sporeling.base.dtypes import DType
from sporeling.base.shapes import Shape
from sporeling.lib import creation, reductions, views
from sporeling.lib.sparse import compressed, coordinates, patterns
from sporeling.lib.sparse.coordinates import Coo


class _Sparse(trees.Node):
    """Indices and values, with the shape of the dense tensor that they stand for."""

    def __init__(self, indices: Any, values: Any, shape: Any) -> None:
        op = type(self).__name__
        self.indices: Tensor = check.instance(op, "indices", indices, Tensor)
        self.values: Tensor = check.instance(op, "values", values, Tensor)
        self.shape: Shape = check.integers(op, "shape", check.instance(op, "shape", plain(shape), tuple), 0)
        check.dtype(op, "indices", self.indices.dtype, dtypes.INTEGERS)

    @property
    def _entries(self) -> Coo[Tensor]:
        return coordinates.checked(type(self).__name__, self.indices, self.values, self.shape)

    def as_gradient(self, attributes: Self) -> Self:
        """Return the gradient of the values, at this tensor's positions."""
        return self._holding(attributes.values)

    def _holding(self, values: Tensor) -> Self:
        """Return a tensor with other values in the same places."""
        result = object.__new__(type(self))
        vars(result).update(vars(self), values=values)
        return result

    @property
    def dense_shape(self) -> Shape:
        """The same as `shape`."""
        return self.shape

    @property
    def dtype(self) -> DType:
        """The dtype of the values."""
        return self.values.dtype

    @property
    def size(self) -> int:
        """The number of stored elements."""
        return self.values.size

    @property
    def itemsize(self) -> int:
        """The bytes of one element."""
        return self.values.itemsize

    @property
    def ndim(self) -> int:
        """The number of axes."""
        return len(self.shape)

    def to_dense(self) -> Tensor:
        """Return the dense tensor. Entries in the same place add up."""
        return coordinates.to_dense("to_dense", self._entries)

    def astype(self, dtype: DType) -> Self:
        """Convert the values."""
        return self._holding(creation.astype(self.values, dtypes.resolve("astype", "dtype", dtype)))

    def abs(self) -> Self:
        """Take the magnitude of each value."""
        return self._holding(abs(self.values))

    def _sampled(self, op: str, dense: Tensor | float) -> Tensor | float:
        if isinstance(dense, int | float):
            return dense
        return coordinates.sample(op, self._entries.indices, self.shape, dense)

    def __neg__(self) -> Self:
        return self._holding(-self.values)

    def __mul__(self, other: Tensor | float) -> Self:
        return self._holding(self.values * self._sampled("mul", other))

    __rmul__ = __mul__

    def __truediv__(self, other: Tensor | float) -> Self:
        return self._holding(self.values / self._sampled("div", other))

    def _plus(self, other: Self) -> Self:
        raise TypeError(f"Two of type {type(self).__name__} cannot be added.")

    def __add__(self, other: Self | Tensor) -> Self | Tensor:
        if isinstance(other, Tensor):
            return self.to_dense() + other
        return self._plus(check.instance("add", "other", other, type(self)))

    def __sub__(self, other: Self | Tensor) -> Self | Tensor:
        return self + -other

    def __repr__(self) -> str:
        parts = [f"{name}={vars(self)[name]!r}" for name in ("indptr", "indices", "values") if name in vars(self)]
        return f"{type(self).__name__}(shape={list(self.shape)}, dtype={self.dtype}, {', '.join(parts)})"


class COOTensor(_Sparse):
    """A sparse tensor in which each row of `indices` is the place of one of the `values`."""

    @renamed(dense_shape="shape")
    def __init__(
        self,
        indices: Tensor | None = None,
        values: Tensor | None = None,
        shape: Shape | None = None,
        coo_tensor: COOTensor | None = None,
    ) -> None:
        if coo_tensor is not None:
            indices, values, shape = check.instance("COOTensor", "coo_tensor", coo_tensor, COOTensor).to_tuple()
        super().__init__(indices, values, shape)
        check.rank("COOTensor", "values", self._entries.values.shape, 1)

    def to_tuple(self) -> tuple[Tensor, Tensor, Shape]:
        """Return the indices, the values and the shape."""
        return self.indices, self.values, self.shape

    def to_csr(self) -> CSRTensor:
        """Convert a matrix to compressed rows."""
        check.rank("to_csr", "self", self.shape, 2)
        return _compress(self._entries)

    def coalesce(self) -> COOTensor:
        """Add up the entries that share a place, and put them in row-major order."""
        return COOTensor(*patterns.coalesce("coalesce", self._entries))

    def add(self, other: COOTensor, thresh: Tensor) -> COOTensor:
        """Add another sparse tensor. Where entries meet, a sum whose magnitude is below `thresh` is dropped."""
        addend = check.instance("coo_add", "other", other, COOTensor)._entries
        return COOTensor(*patterns.add("coo_add", self._entries, addend, thresh))

    def _plus(self, other: Self) -> Self:
        return type(self)(*patterns.combine("add", Tensor.__add__, self._entries, other._entries))


class SparseTensor(COOTensor):
    """The earlier name of `COOTensor`."""


class CSRTensor(_Sparse):
    """A sparse matrix whose row `i` has the columns `indices` and the `values` from `indptr[i]` to `indptr[i + 1]`."""

    def __init__(
        self,
        indptr: Tensor | None = None,
        indices: Tensor | None = None,
        values: Tensor | None = None,
        shape: Shape | None = None,
        csr_tensor: CSRTensor | None = None,
    ) -> None:
        op = "CSRTensor"
        if csr_tensor is not None:
            indptr, indices, values, shape = check.instance(op, "csr_tensor", csr_tensor, CSRTensor).to_tuple()
        self.indptr = check.instance(op, "indptr", indptr, Tensor)
        super().__init__(indices, values, shape)
        check.dtype(op, "indptr", self.indptr.dtype, dtypes.INTEGERS)
        check.integer(op, "len(shape)", self.ndim, 2)
        check.shape(op, "indptr", self.indptr.shape, (self.shape[0] + 1,))
        check.rank(op, "indices", self.indices.shape, 1)
        check.shape(op, "values", self.values.shape, (len(self.indices), *self.shape[2:]))

    @property
    def _entries(self) -> Coo[Tensor]:
        return compressed.expanded("CSRTensor", *self.to_tuple())

    def to_tuple(self) -> tuple[Tensor, Tensor, Tensor, Shape]:
        """Return the row pointers, the columns, the values and the shape."""
        return self.indptr, self.indices, self.values, self.shape

    def to_coo(self) -> COOTensor:
        """Convert a matrix to coordinates."""
        return COOTensor(*self._entries)

    def mm(self, matrix: Tensor | CSRTensor) -> Tensor | CSRTensor:
        """Multiply by a matrix. The result is sparse if that is."""
        if isinstance(matrix, CSRTensor):
            return _compress(patterns.product("csr_mm", self._entries, matrix._entries))
        return coordinates.matmul("csr_mm", self._entries, matrix)

    def mv(self, dense_vector: Tensor) -> Tensor:
        """Multiply by a matrix of one column."""
        check.shape("csr_mv", "dense", views.require_tensor("csr_mv", "dense", dense_vector).shape, (self.shape[1], 1))
        return coordinates.matmul("csr_mv", self._entries, dense_vector)

    def sum(self, axis: int) -> Tensor:
        """Return the dense sums along an axis, which stays with length 1."""
        position, entries = check.axis("csr_reduce_sum", "axis", axis, self.ndim), self._entries
        if position > 1:
            return reductions.sum(self.to_dense(), position, True, self.dtype)
        targets = entries.places("csr_reduce_sum")[1 - position]
        return views.expand_dims(coordinates.collect(self.values, targets, self.shape[1 - position]), position)

    def add(self, b: CSRTensor, alpha: Tensor | float, beta: Tensor | float) -> CSRTensor:
        """Return `alpha * self + beta * b`."""
        addend = check.instance("csr_add", "b", b, CSRTensor)._entries
        return _compress(patterns.combine("csr_add", lambda x, y: x * alpha + y * beta, self._entries, addend))

    def _plus(self, other: Self) -> Self:
        return type(self)(csr_tensor=self.add(other, 1, 1))


def _compress(entries: Coo[Tensor]) -> CSRTensor:
    _, pointers, columns, values = compressed.compressed("to_csr", entries)
    return CSRTensor(pointers, columns, values, entries.shape)


class RowTensor(_Sparse):
    """A sparse tensor that has the rows `values` at `indices` of its first axis."""

    @renamed(dense_shape="shape")
    def __init__(
        self,
        indices: Tensor | None = None,
        values: Tensor | None = None,
        shape: Shape | None = None,
        row_tensor: RowTensor | None = None,
    ) -> None:
        if row_tensor is not None:
            source = check.instance("RowTensor", "row_tensor", row_tensor, RowTensor)
            indices, values, shape = source.indices, source.values, source.shape
        super().__init__(indices, values, shape)
        check.rank("RowTensor", "indices", self.indices.shape, 1)

    @property
    def _entries(self) -> Coo[Tensor]:
        return coordinates.checked("RowTensor", views.expand_dims(self.indices, 1), self.values, self.shape)


RowTensorInner = RowTensor
