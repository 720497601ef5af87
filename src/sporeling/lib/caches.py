"""Tables of embeddings that hold only a range of the keys."""

from __future__ import annotations

from sporeling.base import check, dtypes
from sporeling.lib import joining, logic, scattering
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
