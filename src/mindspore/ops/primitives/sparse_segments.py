"""Reductions over segments of chosen rows."""

from __future__ import annotations

from mindspore.common.tensor import Tensor
from mindspore.ops.primitive import Primitive
from mindspore.ops.primitives.sparse import _number
from sporeling.lib import reductions, views
from sporeling.lib.sparse import coordinates


class _Segments(Primitive):
    _kind: str

    def __call__(self, x: Tensor, indices: Tensor, segment_ids: Tensor) -> Tensor:
        is_empty = not views.require_tensor(self.name, "segment_ids", segment_ids).size
        count = 0 if is_empty else int(reductions.amax(segment_ids)) + 1
        return coordinates.reduce_segments(self.name, x, indices, segment_ids, count, self._kind)


class SparseSegmentSum(_Segments):
    """Adds the rows of `x` at `indices` into the segments that `segment_ids` name."""

    _kind = "sum"


class SparseSegmentMean(_Segments):
    """Like `SparseSegmentSum`, divided by each segment's number of rows."""

    _kind = "mean"


class SparseSegmentSqrtN(_Segments):
    """Like `SparseSegmentSum`, divided by the square root of each segment's number of rows."""

    _kind = "sqrtn"


class _CountedSegments(Primitive):
    _kind: str

    def __call__(self, x: Tensor, indices: Tensor, segment_ids: Tensor, num_segments: Tensor | int) -> Tensor:
        count = _number(self.name, "num_segments", num_segments)
        return coordinates.reduce_segments(self.name, x, indices, segment_ids, count, self._kind)


class SparseSegmentSumWithNumSegments(_CountedSegments):
    """`SparseSegmentSum` with a given number of segments."""

    _kind = "sum"


class SparseSegmentMeanWithNumSegments(_CountedSegments):
    """`SparseSegmentMean` with a given number of segments."""

    _kind = "mean"


class SparseSegmentSqrtNWithNumSegments(_CountedSegments):
    """`SparseSegmentSqrtN` with a given number of segments."""

    _kind = "sqrtn"
