"""Gathering, masking, and reducing by segment."""

from __future__ import annotations

from mindspore._arguments import renamed
from mindspore.common.tensor import Tensor
from mindspore.ops.functions import indexing as functions
from mindspore.ops.primitive import Primitive
from sporeling.base import check
from sporeling.lib import (
    gathering,
    masking,
    segments,
)


class Gather(Primitive):
    """The class form of `ops.gather`."""

    def __init__(self, batch_dims: int = 0) -> None:
        self.batch_dims = check.integer(self.name, "batch_dims", batch_dims)

    def __call__(self, input_params: Tensor, input_indices: Tensor, axis: int | Tensor) -> Tensor:
        return functions.gather(input_params, input_indices, axis, self.batch_dims)


class GatherV2(Gather):
    """An older name for `Gather`."""


class SparseGatherV2(Gather):
    """The same as `Gather`; its gradient is dense."""


class ReverseSequence(Primitive):
    """The class form of `ops.reverse_sequence`."""

    def __init__(self, seq_dim: int, batch_dim: int = 0) -> None:
        self.seq_dim = check.integer(self.name, "seq_dim", seq_dim)
        self.batch_dim = check.integer(self.name, "batch_dim", batch_dim)

    def __call__(self, x: Tensor, seq_lengths: Tensor) -> Tensor:
        return gathering.reverse_sequence(x, seq_lengths, self.seq_dim, self.batch_dim)


class MaskedScatter(Primitive):
    """Returns `input` with the elements of `source`, one after another, where `mask` is true."""

    __call__ = staticmethod(renamed(x="input", updates="source")(masking.masked_scatter))


class GatherD(Primitive):
    """The class form of `ops.gather_d`."""

    __call__ = staticmethod(functions.gather_d)


class GatherNd(Primitive):
    """The class form of `ops.gather_nd`."""

    __call__ = staticmethod(functions.gather_nd)


class MaskedFill(Primitive):
    """The class form of `ops.masked_fill`."""

    __call__ = staticmethod(functions.masked_fill)


class MaskedSelect(Primitive):
    """The class form of `ops.masked_select`."""

    __call__ = staticmethod(functions.masked_select)


class NonZero(Primitive):
    """The class form of `ops.argwhere`."""

    __call__ = staticmethod(functions.argwhere)


class UnsortedSegmentSum(Primitive):
    """The class form of `ops.unsorted_segment_sum`."""

    __call__ = staticmethod(functions.unsorted_segment_sum)


class UnsortedSegmentProd(Primitive):
    """The class form of `ops.unsorted_segment_prod`."""

    __call__ = staticmethod(functions.unsorted_segment_prod)


class UnsortedSegmentMax(Primitive):
    """The class form of `ops.unsorted_segment_max`."""

    __call__ = staticmethod(functions.unsorted_segment_max)


class UnsortedSegmentMin(Primitive):
    """The class form of `ops.unsorted_segment_min`."""

    __call__ = staticmethod(functions.unsorted_segment_min)


class _SortedSegments(Primitive):
    _kind: str

    def __call__(self, input_x: Tensor, segment_ids: Tensor) -> Tensor:
        return segments.sorted_segments(input_x, segment_ids, self._kind, self.name)


class SegmentSum(_SortedSegments):
    """Adds up the rows that share an id. Ids ascend, and a skipped one gives 0."""

    _kind = "add"


class SegmentProd(_SortedSegments):
    """Multiplies the rows that share an id. Ids ascend, and a skipped one gives 1."""

    _kind = "mul"


class SegmentMax(_SortedSegments):
    """Takes the maximum of the rows that share an id. Ids ascend, and a skipped one gives 0."""

    _kind = "max"


class SegmentMin(_SortedSegments):
    """Takes the minimum of the rows that share an id. Ids ascend, and a skipped one gives 0."""

    _kind = "min"


class SegmentMean(_SortedSegments):
    """Averages the rows that share an id. Ids ascend, and a skipped one gives 0."""

    _kind = "mean"
