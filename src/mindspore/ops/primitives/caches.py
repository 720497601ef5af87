"""Tables of embeddings that hold only a range of the keys."""

from __future__ import annotations

from mindspore._arguments import needs_tensors, plain
from mindspore.common.tensor import Tensor
from mindspore.ops.primitive import Primitive
from sporeling.base import check
from sporeling.lib import caches, creation, subscripts


class UpdateCache(Primitive):
    """Writes rows into a table, leaving out the indices that are not in `[0, max_num)`, and gives one zero."""

    def __call__(self, input_x: Tensor, indices: Tensor, updates: Tensor, max_num: int) -> Tensor:
        subscripts.assign(input_x, caches.updated_within(input_x, indices, updates, plain(max_num)), self.name)
        return creation.full(1, 0, input_x.dtype)


class SubAndFilter(Primitive):
    """Subtracts `offset` from a vector, and gives the elements in `[0, max_num)` with their positions."""

    @needs_tensors
    def __call__(self, input_x: Tensor, max_num: int, offset: int) -> tuple[Tensor, Tensor]:
        shifted = input_x - offset
        is_kept = (shifted >= 0) & (shifted < max_num)
        positions: Tensor = creation.iota(input_x.shape, 0, input_x.dtype)
        return shifted[is_kept], positions[is_kept]


class MapUniform(Primitive):
    """Gives `input % group_num * per_group_size + input // group_num`."""

    def __call__(self, input: Tensor, per_group_size: int, group_num: int) -> Tensor:
        return caches.dealt(input, plain(per_group_size), plain(group_num))


class CacheSwapTable(Primitive):
    """Replaces rows of a table, and gives those that were there. An index of -1 is skipped, and gives zeros."""

    def __call__(self, cache_table: Tensor, swap_cache_idx: Tensor, miss_value: Tensor) -> Tensor:
        old = caches.rows_within(cache_table, swap_cache_idx)
        UpdateCache()(cache_table, swap_cache_idx, miss_value, len(cache_table))
        return old


class PadAndShift(Primitive):
    """Gives `cum_sum_arr[-1]` times -1, with the first of `input_x` between entry `shift_idx` of it and the next."""

    def __call__(self, input_x: Tensor, cum_sum_arr: Tensor, shift_idx: int) -> Tensor:
        ends = plain(cum_sum_arr)
        part = check.axis(self.name, "shift_idx", plain(shift_idx), len(ends) - 1)
        return caches.shifted_among_gaps(input_x, ends[part], ends[part + 1], ends[-1])
