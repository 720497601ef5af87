"""Gathering, masking, and reducing by segment."""

from __future__ import annotations

from mindspore._arguments import renamed
from mindspore.common.tensor import Tensor
from sporeling.lib import gathering, masking, segments, views
from sporeling.lib.types import Scalar

argwhere = masking.nonzero
gather_nd = gathering.gather_nd
index_select = gathering.index_select
masked_select = renamed(x="input")(masking.masked_select)
reverse_sequence = gathering.reverse_sequence


def gather(input_params: Tensor, input_indices: Tensor, axis: int | Tensor, batch_dims: int = 0) -> Tensor:
    """Replace one axis by the slices at `input_indices`. The first `batch_dims` axes of both go together."""
    table = views.require_tensor("gather", "input_params", input_params)
    indices = views.require_tensor("gather", "input_indices", input_indices)
    return gathering.take(table, indices, int(axis) if isinstance(axis, Tensor) else axis, batch_dims)


def gather_elements(input: Tensor, dim: int | Tensor, index: Tensor) -> Tensor:
    """Return a tensor shaped as `index`, whose elements come from the positions that it holds along `dim`."""
    return gathering.gather_elements(input, int(dim) if isinstance(dim, Tensor) else dim, index)


def gather_d(x: Tensor, dim: int | Tensor, index: Tensor) -> Tensor:
    """Do what `gather_elements` does."""
    return gather_elements(x, dim, index)


def take(input: Tensor, index: Tensor) -> Tensor:
    """Return the elements at row-major positions."""
    return gathering.take_with_mode(input, index)


@renamed(input="input_x")
def masked_fill(input_x: Tensor, mask: Tensor, value: Scalar | Tensor) -> Tensor:
    """Return `input_x` with `value` where `mask` is true. They broadcast."""
    return masking.masked_fill(input_x, mask, value)


def nonzero(input: Tensor, *, as_tuple: bool = False) -> Tensor | tuple[Tensor, ...]:
    """Return the coordinates of the elements that are not zero: a row for each, or a vector for each axis."""
    return masking.nonzero_by_axis(input) if as_tuple else masking.nonzero(input)


def _count(num_segments: int | Tensor) -> int:
    return int(num_segments) if isinstance(num_segments, Tensor) else num_segments


def unsorted_segment_sum(input_x: Tensor, segment_ids: Tensor, num_segments: int | Tensor) -> Tensor:
    """Add up the slices that share an id. A negative id leaves its slice out."""
    return segments.unsorted_segments(input_x, segment_ids, _count(num_segments), "add", "unsorted_segment_sum")


def unsorted_segment_prod(x: Tensor, segment_ids: Tensor, num_segments: int | Tensor) -> Tensor:
    """Multiply the slices that share an id. A negative id leaves its slice out."""
    return segments.unsorted_segments(x, segment_ids, _count(num_segments), "mul", "unsorted_segment_prod")


def unsorted_segment_max(x: Tensor, segment_ids: Tensor, num_segments: int | Tensor) -> Tensor:
    """Return the maximum of the slices that share an id; for an unused id, the dtype's least finite value."""
    return segments.unsorted_segments(x, segment_ids, _count(num_segments), "max", "unsorted_segment_max")


def unsorted_segment_min(x: Tensor, segment_ids: Tensor, num_segments: int | Tensor) -> Tensor:
    """Return the minimum of the slices that share an id; for an unused id, the dtype's greatest finite value."""
    return segments.unsorted_segments(x, segment_ids, _count(num_segments), "min", "unsorted_segment_min")
