"""Methods that gather and scatter. Those whose names end in an underscore write into the tensor and return it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Self

from mindspore._arguments import plain, renamed
from mindspore.common.methods.random import RandomMethods
from mindspore.common.methods.sorting import SortingMethods
from sporeling.base import check
from sporeling.lib import creation, gathering, joining, logic, masking, scattering, segments, subscripts, views
from sporeling.lib.tensor import TensorBase
from sporeling.lib.types import Scalar


class IndexingMethods(SortingMethods, RandomMethods):
    @renamed(input_indices="first", dim="first", axis="second", index="second")
    def gather(self, first: Any, second: Any, batch_dims: int = 0) -> Self:
        """Given `(dim, index)`, do `gather_elements`. Given `(input_indices, axis)`, take whole slices."""
        if isinstance(first, TensorBase):
            return gathering.take(self, first, plain(second), batch_dims)  # type: ignore[return-value]
        return gathering.gather_elements(self, first, second)

    def take(self, indices: Any = None, axis: int | None = None, mode: str = "clip", *, index: Any = None) -> Self:
        """Return the slices along an axis, or by default the elements at row-major positions.

        `mode` says what `indices` out of range do: "clip", "wrap" or "raise". An `index` out of range raises.
        """
        if index is not None:
            indices, mode = index, "raise"
        return gathering.take_with_mode(self, creation.as_tensor(indices), axis, mode)

    def choose(self, choices: Any, mode: str = "clip") -> Self:
        """Take each element from the one of `choices` that this tensor's element names."""
        if not isinstance(choices, TensorBase):
            choices = joining.stack(joining.broadcast_together([creation.as_tensor(choice) for choice in choices]))
        return gathering.choose(self, choices, mode)

    @renamed(condition="dim", y="index")
    def select(self, dim: int | Self, index: Any) -> Self:
        """Keep one position of an axis. Given `(condition, y)`, take `y` where the condition is false."""
        return logic.where(dim, self, index) if isinstance(dim, TensorBase) else views.select(self, dim, plain(index))

    def nonzero(self, *, as_tuple: bool = False) -> Self | tuple[Self, ...]:
        """Return the coordinates of the elements that are not zero: a row for each, or a vector for each axis."""
        return masking.nonzero_by_axis(self) if as_tuple else masking.nonzero(self)

    def reverse_sequence(self, seq_lengths: Self, seq_dim: int = 0, batch_dim: int = 0) -> Self:
        """Reverse the first `seq_lengths[i]` positions along `seq_dim` of slice `i` along `batch_dim`."""
        return gathering.reverse_sequence(self, seq_lengths, seq_dim, batch_dim)

    @renamed(axis="dim", value="src")
    def scatter(self, dim: int, index: Self, src: Self | Scalar, *, reduce: str = "none") -> Self:
        """Update the elements that `gather_elements` would read, in a copy. `reduce` may be "add" or "multiply"."""
        combinations = {"none": None, "add": "add", "multiply": "mul"}
        combine = combinations[check.choice("scatter", "reduce", reduce, combinations)]
        return scattering.scatter(self, dim, index, src, combine)

    @renamed(value="src")
    def scatter_(self, dim: int, index: Self, src: Self | Scalar, *, reduce: str = "none") -> Self:
        """Do `scatter` in place."""
        return subscripts.assign(self, self.scatter(dim, index, src, reduce=reduce))

    @renamed(indices="dim", updates="index")
    def scatter_add(self, dim: Any, index: Self, src: Self | None = None) -> Self:
        """Add `src` where `gather_elements` would read, in a copy; or `(indices, updates)` where `gather_nd` would."""
        if src is None:
            return scattering.scatter_at(self, dim, index, "add", "scatter_add")
        return scattering.scatter(self, dim, index, src, "add")

    def scatter_add_(self, dim: int, index: Self, src: Self) -> Self:
        """Do `scatter_add` in place."""
        return subscripts.assign(self, scattering.scatter(self, dim, index, src, "add"))

    def scatter_sub(self, indices: Self, updates: Self) -> Self:
        """Subtract from the slices that `gather_nd` would read, in a copy."""
        return scattering.scatter_at(self, indices, updates, "sub", "scatter_sub")

    def scatter_mul(self, indices: Self, updates: Self) -> Self:
        """Multiply the slices that `gather_nd` would read, in a copy."""
        return scattering.scatter_at(self, indices, updates, "mul", "scatter_mul")

    def scatter_div(self, indices: Self, updates: Self) -> Self:
        """Divide the slices that `gather_nd` would read, in a copy."""
        return scattering.scatter_at(self, indices, updates, "div", "scatter_div")

    def scatter_max(self, indices: Self, updates: Self) -> Self:
        """Raise to at least `updates` the slices that `gather_nd` would read, in a copy."""
        return scattering.scatter_at(self, indices, updates, "max", "scatter_max")

    def scatter_min(self, indices: Self, updates: Self) -> Self:
        """Lower to at most `updates` the slices that `gather_nd` would read, in a copy."""
        return scattering.scatter_at(self, indices, updates, "min", "scatter_min")

    @renamed(indices="dim", y="index", axis="source")
    def index_add(
        self,
        dim: Any,
        index: Self,
        source: Any,
        use_lock: bool = True,
        check_index_bound: bool = True,
        *,
        alpha: Scalar = 1,
    ) -> Self:
        """Add `alpha * source` to the slices at `index`, in a copy. Given `(indices, y, axis)`, add in place."""
        if isinstance(dim, TensorBase):
            return self.index_add_(source, dim, index)  # type: ignore[arg-type]
        return scattering.index_add(self, dim, index, source, alpha)

    def index_add_(self, dim: int, index: Self, source: Self, *, alpha: Scalar = 1) -> Self:
        """Add `alpha * source` to the slices at `index`."""
        return subscripts.assign(self, scattering.index_add(self, dim, index, source, alpha))

    def index_copy_(self, dim: int, index: Self, tensor: Self) -> Self:
        """Overwrite the slices at `index` with those of `tensor`."""
        positions = views.at_least(index, 1)
        return subscripts.assign(self, scattering.scatter_slices(self, dim, positions, tensor, None, "index_copy_"))

    @renamed(dim="axis")
    def index_fill(self, axis: int, index: Self, value: Scalar | Self) -> Self:
        """Fill the slices at `index` with one value, in a copy."""
        return scattering.index_fill(self, plain(axis), index, value)

    def index_fill_(self, dim: int, index: Self, value: Scalar | Self) -> Self:
        """Do `index_fill` in place."""
        return subscripts.assign(self, scattering.index_fill(self, dim, index, value))

    def index_put_(self, indices: Sequence[Self], values: Self, accumulate: bool = False) -> Self:
        """Do `index_put` in place."""
        return subscripts.assign(self, scattering.index_put(self, indices, values, accumulate))

    def put_(self, index: Self, source: Self, accumulate: bool = False) -> Self:
        """Overwrite the elements at row-major positions, or with `accumulate` add to them."""
        return subscripts.assign(self, scattering.put_flat(self, index, source, accumulate))

    def inplace_update(self, v: Self, indices: int | Sequence[int] | Self) -> Self:
        """Return a copy with `v` as its rows at `indices`."""
        return scattering.scatter_rows(self, indices, v, None, "inplace_update")

    def masked_fill_(self, mask: Self, value: Scalar | Self) -> Self:
        """Do `masked_fill` in place."""
        return subscripts.assign(self, masking.masked_fill(self, mask, value), "masked_fill_")

    def masked_scatter_(self, mask: Self, source: Self) -> Self:
        """Do `masked_scatter` in place."""
        return subscripts.assign(self, masking.masked_scatter(self, mask, source))

    def unsorted_segment_max(self, segment_ids: Self, num_segments: int) -> Self:
        """Take the maximum of the slices that share an id."""
        return segments.unsorted_segments(self, segment_ids, plain(num_segments), "max", "unsorted_segment_max")

    def unsorted_segment_min(self, segment_ids: Self, num_segments: int) -> Self:
        """Take the minimum of the slices that share an id."""
        return segments.unsorted_segments(self, segment_ids, plain(num_segments), "min", "unsorted_segment_min")

    def unsorted_segment_prod(self, segment_ids: Self, num_segments: int) -> Self:
        """Multiply the slices that share an id."""
        return segments.unsorted_segments(self, segment_ids, plain(num_segments), "mul", "unsorted_segment_prod")

    argwhere = masking.nonzero
    gather_elements = gathering.gather_elements
    gather_nd = gathering.gather_nd
    index_put = scattering.index_put
    index_select = renamed(dim="axis")(gathering.index_select)
    masked_fill = masking.masked_fill
    masked_scatter = renamed(tensor="source", x="source")(masking.masked_scatter)
    masked_select = masking.masked_select
    select_scatter = renamed(dim="axis")(scattering.select_scatter)
    slice_scatter = renamed(dim="axis")(scattering.slice_scatter)
