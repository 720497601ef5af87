"""Operators on sparse tensors that are passed as indices, values and a shape."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from mindspore._arguments import needs_tensors, plain
from mindspore.common.tensor import Tensor
from mindspore.ops.primitive import Primitive
from sporeling.base import check, dtypes
from sporeling.base.dtypes import DType
from sporeling.lib import arithmetic, creation, views
from sporeling.lib.linalg import matrices
from sporeling.lib.sparse import coordinates, crossing, patterns
from sporeling.lib.sparse.coordinates import Coo

_Shape = Tensor | Sequence[int]
_Triple = tuple[Tensor, Tensor, Tensor]


def _parts(x: Coo[Tensor]) -> _Triple:
    return x.indices, x.values, creation.as_tensor(x.shape, dtypes.int64)


def _number(op: str, name: str, value: Tensor | int) -> int:
    """Read an int that may come as a tensor of one element."""
    return check.per_axis(op, name, plain(value), 1, -(2**63))[0]


class _OnCoordinates(Primitive):
    def _read(self, indices: Tensor, values: Tensor, shape: _Shape) -> Coo[Tensor]:
        return coordinates.checked(self.name, indices, values, plain(shape))


class SparseToDense(_OnCoordinates):
    """Gives the dense tensor. The last entry of a place stays."""

    def __call__(self, indices: Tensor, values: Tensor, sparse_shape: _Shape) -> Tensor:
        return coordinates.to_dense(self.name, self._read(indices, values, sparse_shape), None)


class SparseToDenseV2(_OnCoordinates):
    """Gives a dense tensor of `default_value` with `values`, or one value, at `indices`, in whatever order they are."""

    def __init__(self, validate_indices: bool = True) -> None:
        self.validate_indices = check.boolean(self.name, "validate_indices", validate_indices)

    @needs_tensors
    def __call__(self, indices: Tensor, output_shape: _Shape, values: Tensor, default_value: Tensor) -> Tensor:
        rows = indices if indices.ndim == 2 else views.reshape(indices, (-1, 1))
        entries = self._read(rows, views.broadcast_to(values, rows.shape[:1]), output_shape)
        return coordinates.to_dense(self.name, entries, None, views.reshape(default_value, ()))


class SparseTensorDenseAdd(_OnCoordinates):
    """Adds a sparse tensor to a dense one."""

    def __call__(self, x1_indices: Tensor, x1_values: Tensor, x1_shape: _Shape, x2: Tensor) -> Tensor:
        entries = self._read(x1_indices, x1_values, x1_shape)
        check.shape(self.name, "x2", x2.shape, entries.shape)
        return coordinates.to_dense(self.name, entries) + x2


class SparseTensorDenseMatmul(_OnCoordinates):
    """Multiplies a sparse matrix by a dense one, either of which may be transposed and conjugated first."""

    def __init__(self, adjoint_st: bool = False, adjoint_dt: bool = False) -> None:
        self.adjoint_st = check.boolean(self.name, "adjoint_st", adjoint_st)
        self.adjoint_dt = check.boolean(self.name, "adjoint_dt", adjoint_dt)

    def __call__(self, indices: Tensor, values: Tensor, sparse_shape: _Shape, dense: Tensor) -> Tensor:
        entries = self._read(indices, values, sparse_shape)
        entries = coordinates.transposed(entries, True) if self.adjoint_st else entries
        return coordinates.matmul(self.name, entries, matrices.adjoint(dense) if self.adjoint_dt else dense)


class SparseAddmm(_OnCoordinates):
    """Gives `alpha * x1 @ x2 + beta * x3`, of which only `x1` is sparse."""

    def __call__(
        self,
        x1_indices: Tensor,
        x1_values: Tensor,
        x1_shape: _Shape,
        x2: Tensor,
        x3: Tensor,
        alpha: Tensor,
        beta: Tensor,
    ) -> Tensor:
        return alpha * coordinates.matmul(self.name, self._read(x1_indices, x1_values, x1_shape), x2) + beta * x3


class Sspaddmm(_OnCoordinates):
    """Gives `beta * x1 + alpha * x2 @ x3_dense` as a sparse matrix. Here each entry's place is a column of indices."""

    def __call__(
        self,
        x1_indices: Tensor,
        x1_values: Tensor,
        x1_shape: _Shape,
        x2_indices: Tensor,
        x2_values: Tensor,
        x2_shape: _Shape,
        x3_dense: Tensor,
        alpha: Tensor,
        beta: Tensor,
    ) -> _Triple:
        first = self._read(matrices.transposed(x1_indices), x1_values, x1_shape)
        second = self._read(matrices.transposed(x2_indices), x2_values, x2_shape)
        indices, values, shape = _parts(patterns.add_product(self.name, first, second, x3_dense, alpha, beta))
        return matrices.transposed(indices), values, shape


class _WithDense(_OnCoordinates):
    _function: Callable[[Tensor, Tensor], Tensor]

    @needs_tensors
    def __call__(self, x1_indices: Tensor, x1_values: Tensor, x1_shape: _Shape, x2: Tensor) -> Tensor:
        shape = self._read(x1_indices, x1_values, x1_shape).shape
        return self._function(x1_values, coordinates.sample(self.name, x1_indices, shape, x2))


class SparseDenseCwiseAdd(_WithDense):
    """Adds to each value the element of `x2` in its place."""

    _function = staticmethod(arithmetic.add)


class SparseDenseCwiseMul(_WithDense):
    """Multiplies each value by the element of `x2` in its place."""

    _function = staticmethod(arithmetic.mul)


class SparseDenseCwiseDiv(_WithDense):
    """Divides each value by the element of `x2` in its place. Integers truncate."""

    _function = staticmethod(arithmetic.real_divide)


class _WithSparse(_OnCoordinates):
    _function: Callable[[Tensor, Tensor], Tensor]

    def __call__(
        self,
        x1_indices: Tensor,
        x1_values: Tensor,
        x1_shape: _Shape,
        x2_indices: Tensor,
        x2_values: Tensor,
        x2_shape: _Shape,
    ) -> tuple[Tensor, Tensor]:
        pair = self._read(x1_indices, x1_values, x1_shape), self._read(x2_indices, x2_values, x2_shape)
        return patterns.combine(self.name, self._function, *pair)[:2]


class SparseSparseMaximum(_WithSparse):
    """Gives the indices and values of the larger element wherever either tensor has an entry."""

    _function = staticmethod(arithmetic.maximum)


class SparseSparseMinimum(_WithSparse):
    """Gives the indices and values of the smaller element wherever either tensor has an entry."""

    _function = staticmethod(arithmetic.minimum)


class SparseAdd(_OnCoordinates):
    """The class form of `ops.coo_add`."""

    @needs_tensors
    def __call__(
        self,
        x1_indices: Tensor,
        x1_values: Tensor,
        x1_shape: _Shape,
        x2_indices: Tensor,
        x2_values: Tensor,
        x2_shape: _Shape,
        thresh: Tensor,
    ) -> _Triple:
        pair = self._read(x1_indices, x1_values, x1_shape), self._read(x2_indices, x2_values, x2_shape)
        return _parts(patterns.add(self.name, *pair, thresh))


class SparseConcat(_OnCoordinates):
    """The class form of `ops.coo_concat`."""

    def __init__(self, concat_dim: int = 0) -> None:
        self.concat_dim = check.integer(self.name, "concat_dim", concat_dim)

    def __call__(
        self, sp_input_indices: Sequence[Tensor], sp_input_values: Sequence[Tensor], sp_input_shape: Sequence[_Shape]
    ) -> _Triple:
        parts = [self._read(*part) for part in zip(sp_input_indices, sp_input_values, sp_input_shape, strict=True)]
        return _parts(coordinates.concat(self.name, parts, self.concat_dim))


class SparseSlice(_OnCoordinates):
    """Gives the part that reaches `size` from `start`, or to the edge."""

    def __call__(self, indices: Tensor, values: Tensor, shape: _Shape, start: _Shape, size: _Shape) -> _Triple:
        return _parts(patterns.box(self.name, self._read(indices, values, shape), plain(start), plain(size)))


class SparseSplit(_OnCoordinates):
    """Cuts an axis into `num_split` parts, and gives all their indices, then their values, then their shapes."""

    def __init__(self, num_split: int = 1) -> None:
        self.num_split = check.positive_int(self.name, "num_split", num_split)

    def __call__(self, split_dim: Tensor | int, indices: Tensor, values: Tensor, shape: _Shape) -> tuple[Tensor, ...]:
        axis = _number(self.name, "split_dim", split_dim)
        parts = patterns.split(self.name, self._read(indices, values, shape), axis, self.num_split)
        return tuple([tensor for kind in zip(*map(_parts, parts)) for tensor in kind])


class SparseReorder(_OnCoordinates):
    """Gives the indices and values in row-major order."""

    @needs_tensors
    def __call__(self, indices: Tensor, values: Tensor, shape: _Shape) -> tuple[Tensor, Tensor]:
        return coordinates.ordered(self.name, self._read(indices, values, shape))[:2]


class SparseReshape(Primitive):
    """Gives the indices under `new_shape`, one of whose extents may be -1, and that shape."""

    @needs_tensors
    def __call__(self, indices: Tensor, shape: _Shape, new_shape: _Shape) -> tuple[Tensor, Tensor]:
        moved, extents = coordinates.reshape(self.name, indices, plain(shape), plain(new_shape))
        return moved, creation.as_tensor(extents, dtypes.int64)


class SparseSoftmax(_OnCoordinates):
    """Gives the values of the softmax along the last axis, in which only the entries take part."""

    def __call__(self, indices: Tensor, values: Tensor, shape: _Shape) -> Tensor:
        return coordinates.softmax(self.name, self._read(indices, values, shape))


class SparseFillEmptyRows(_OnCoordinates):
    """Puts `default_value` first in each empty row. Also gives which rows were empty, and where entries went."""

    def __call__(
        self, indices: Tensor, values: Tensor, dense_shape: _Shape, default_value: Tensor
    ) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        entries = self._read(indices, values, dense_shape)
        filled, was_empty, destinations = patterns.fill_empty_rows(self.name, entries, default_value)
        return filled.indices, filled.values, was_empty, destinations


class SparseCountSparseOutput(_OnCoordinates):
    """Counts how often each value is in each row, by `weights` unless those are empty."""

    def __init__(self, binary_output: bool = False, minlength: int = -1, maxlength: int = -1) -> None:
        self.binary_output = check.boolean(self.name, "binary_output", binary_output)
        self.minlength = check.integer(self.name, "minlength", minlength, -1)
        self.maxlength = check.integer(self.name, "maxlength", maxlength, -1)

    def __call__(self, indices: Tensor, values: Tensor, dense_shape: _Shape, weights: Tensor) -> _Triple:
        entries = self._read(indices, values, dense_shape)
        return _parts(patterns.count(self.name, entries, weights, self.binary_output, self.minlength, self.maxlength))


class Coalesce(_OnCoordinates):
    """Adds up the entries that share a place, and sorts them. Here each entry's place is a column of indices."""

    @needs_tensors
    def __call__(self, x_indices: Tensor, x_values: Tensor, x_shape: _Shape) -> _Triple:
        entries = self._read(matrices.transposed(x_indices), x_values, x_shape)
        indices, values, shape = _parts(patterns.coalesce(self.name, entries))
        return matrices.transposed(indices), values, shape


class SetSize(_OnCoordinates):
    """Counts the distinct values along the last axis, in whatever order the entries are."""

    def __init__(self, validate_indices: bool = True) -> None:
        self.validate_indices = check.boolean(self.name, "validate_indices", validate_indices)

    def __call__(self, set_indices: Tensor, set_values: Tensor, set_shape: _Shape) -> Tensor:
        return patterns.set_sizes(self.name, self._read(set_indices, set_values, set_shape))


class _SetOperation(_OnCoordinates):
    def __init__(self, set_operation: str = "a-b", validate_indices: bool = True) -> None:
        self.set_operation = check.choice(self.name, "set_operation", set_operation, patterns.SET_OPERATIONS)
        self.validate_indices = check.boolean(self.name, "validate_indices", validate_indices)


class DenseToDenseSetOperation(_SetOperation):
    """Takes "a-b", "b-a", the "intersection" or the "union" of the sets along the last axis of two tensors."""

    @needs_tensors
    def __call__(self, x1: Tensor, x2: Tensor) -> _Triple:
        return _parts(patterns.set_operation(self.name, self.set_operation, x1, x2))


class DenseToSparseSetOperation(_SetOperation):
    """Like `DenseToDenseSetOperation`, with a sparse second operand."""

    def __call__(self, x1: Tensor, x2_indices: Tensor, x2_values: Tensor, x2_shape: _Shape) -> _Triple:
        second = self._read(x2_indices, x2_values, x2_shape)
        return _parts(patterns.set_operation(self.name, self.set_operation, x1, second))


class RaggedTensorToTensor(Primitive):
    """Crops or fills a ragged tensor to `shape`. Its rows are "ROW_SPLITS", or "FIRST_DIM_SIZE" and "VALUE_ROWIDS"."""

    def __init__(self, row_partition_types: Sequence[str]) -> None:
        kinds = "ROW_SPLITS", "FIRST_DIM_SIZE", "VALUE_ROWIDS"
        self.row_partition_types = [
            check.choice(self.name, "row_partition_types", x, kinds) for x in row_partition_types
        ]

    def __call__(
        self, shape: _Shape, values: Tensor, default_value: Tensor, row_partition_tensors: Sequence[Tensor]
    ) -> Tensor:
        splits = patterns.row_splits(self.name, self.row_partition_types, row_partition_tensors)
        return patterns.ragged_to_dense(
            self.name, patterns.from_ragged(self.name, splits, values), plain(shape), default_value
        )


class RaggedTensorToSparse(Primitive):
    """Lists the elements of a ragged tensor, given where the rows of each level start in the next."""

    def __init__(self, Tsplits: DType) -> None:
        self.Tsplits = dtypes.resolve(self.name, "Tsplits", Tsplits)
        check.dtype(self.name, "Tsplits", self.Tsplits, dtypes.INDICES)

    def __call__(self, rt_nested_splits: Sequence[Tensor], rt_dense_values: Tensor) -> _Triple:
        return _parts(patterns.from_ragged(self.name, rt_nested_splits, rt_dense_values))


class SparseCross(Primitive):
    """Hashes every way to take, within a row, one value of each input; into `num_buckets` unless that is 0."""

    def __init__(
        self, hashed_output: bool, hash_key: int, out_type: DType, internal_type: DType, num_buckets: int = 0
    ) -> None:
        if not check.boolean(self.name, "hashed_output", hashed_output):
            raise NotImplementedError(f"For '{self.name}', 'hashed_output' must be True; strings are not supported.")
        for name, dtype in (("out_type", out_type), ("internal_type", internal_type)):
            check.dtype(self.name, name, dtype, [dtypes.int64])
        self.hash_key = check.integer(self.name, "hash_key", hash_key)
        self.num_buckets = check.integer(self.name, "num_buckets", num_buckets, 0)

    def __call__(
        self,
        indices: Sequence[Tensor],
        values: Sequence[Tensor],
        shapes: Sequence[Tensor],
        dense_inputs: Sequence[Tensor],
    ) -> tuple[Tensor, ...]:
        return crossing.cross(indices, values, shapes, dense_inputs, self.hash_key, self.num_buckets)
