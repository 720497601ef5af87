"""Tables of embeddings that hold only a range of the keys."""

from __future__ import annotations

from sporeling.base import check, dtypes
from sporeling.lib import arithmetic, gathering, joining, logic, scattering
from sporeling.lib.types import T
from sporeling.runtime.composite import composite


@composite()
def updated_within(table: T, indices: T, updates: T, limit: int) -> T:
    """Replace rows of `table`, leaving out the indices that are not in `[0, limit)`."""
    if updates.size != indices.size * table[0].size:
        check.shape("UpdateCache", "updates", updates.shape, (indices.size, *table.shape[1:]))
    # What is left out goes to a spare first row.
    rows = logic.where((indices >= 0) & (indices < limit), indices + 1, 0).reshaped((indices.size,))
    slices = updates.reshaped((indices.size, *table.shape[1:]))
    return scattering.scatter_slices(joining.concat([table[:1], table]), 0, rows, slices, None, "UpdateCache")[1:]


@composite(accepts=dtypes.INTEGERS)
def dealt(keys: T, per_group: int, groups: int) -> T:
    """Return the places of keys that are dealt out in turn to `groups` groups of `per_group` places each."""
    return keys % groups * per_group + keys // groups


@composite()
def rows_within(table: T, indices: T) -> T:
    """Return rows of `table`, and zeros for negative indices."""
    is_wanted = (indices >= 0).reshaped(indices.shape + (1,) * (table.ndim - 1))
    return logic.where(is_wanted, gathering.take(table, arithmetic.maximum(indices, 0), 0, 0, "CacheSwapTable"), False)


@composite()
def shifted_among_gaps(x: T, first: int, stop: int, length: int) -> T:
    """Return a vector of -1, with the first elements of `x` at the positions from `first` up to `stop`."""
    check.rank("PadAndShift", "input_x", x.shape, 1)
    if not 0 <= first <= stop <= min(length, first + len(x)):
        raise ValueError(
            f"For 'PadAndShift', 'cum_sum_arr' must rise by at most {len(x)}, but got {first}, {stop} and {length}."
        )
    return joining.pad_constant(x[: stop - first], [(first, length - stop)], -1)
