"""Gradients of sparse operators."""

from __future__ import annotations

from mindspore._arguments import needs_tensors
from mindspore.common.tensor import Tensor
from mindspore.ops.primitive import Primitive
from mindspore.ops.primitives.sparse import _number
from sporeling.lib.sparse import coordinates, patterns


class SparseAddGrad(Primitive):
    """Gives the gradients of both addends' values, from that of the sum's."""

    @needs_tensors
    def __call__(
        self, backprop_val_grad: Tensor, x1_indices: Tensor, x2_indices: Tensor, sum_indices: Tensor
    ) -> tuple[Tensor, ...]:
        return tuple([patterns.look_up(self.name, backprop_val_grad, sum_indices, x) for x in (x1_indices, x2_indices)])


class SparseSliceGrad(Primitive):
    """Gives the gradient of the values at `indices`, from that of a slice's values at `new_indices`."""

    @needs_tensors
    def __call__(self, backprop_val_grad: Tensor, indices: Tensor, start: Tensor, new_indices: Tensor) -> Tensor:
        return patterns.look_up(self.name, backprop_val_grad, new_indices + start, indices)


class SparseFillEmptyRowsGrad(Primitive):
    """Gives the gradients of the values and of the default value."""

    @needs_tensors
    def __call__(self, reverse_index_map: Tensor, grad_values: Tensor) -> tuple[Tensor, Tensor]:
        return patterns.fill_empty_rows_gradient(self.name, reverse_index_map, grad_values)


class _SegmentsGrad(Primitive):
    _kind: str

    def __call__(self, x: Tensor, indices: Tensor, segment_ids: Tensor, output_dim0: Tensor | int) -> Tensor:
        count = _number(self.name, "output_dim0", output_dim0)
        return coordinates.reduce_segments(self.name, x, indices, segment_ids, count, self._kind, True)


class SparseSegmentSumGrad(_SegmentsGrad):
    """Gives the gradient of the `output_dim0` rows that `SparseSegmentSum` reads, from that of the segments."""

    _kind = "sum"


class SparseSegmentMeanGrad(_SegmentsGrad):
    """Gives the gradient of the `output_dim0` rows that `SparseSegmentMean` reads, from that of the segments."""

    _kind = "mean"


class SparseSegmentSqrtNGrad(_SegmentsGrad):
    """Gives the gradient of the `output_dim0` rows that `SparseSegmentSqrtN` reads, from that of the segments."""

    _kind = "sqrtn"
