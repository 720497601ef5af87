"""Ring buffers, which keep the latest rows: `count` of them, with the oldest at `head`."""

from __future__ import annotations

from collections.abc import Sequence

from sporeling.base import dtypes
from sporeling.lib import gathering, logic, random, scattering, sorting
from sporeling.lib.creation import astype, iota
from sporeling.lib.types import T
from sporeling.prims.indexing import Require
from sporeling.runtime.composite import composite


def _scalar(x: T) -> T:
    return astype(x, dtypes.int64).reshaped(())


@composite()
def appended(columns: Sequence[T], rows: Sequence[T], count: T, head: T) -> tuple[list[T], T, T]:
    """Return the columns, the count and the head after `rows`: for each column, one row or a batch of them."""
    capacity, added = len(columns[0]), len(rows[0]) if rows[0].ndim == columns[0].ndim else 1
    if added > capacity:
        raise ValueError(f"For 'BufferAppend', at most {capacity} rows fit, but got {added}.")
    steps: T = iota((added,), 0)
    positions, total = (_scalar(head) + _scalar(count) + steps) % capacity, _scalar(count) + added
    batches = [
        row.reshaped((1, *row.shape)) if row.ndim < column.ndim else row
        for column, row in zip(columns, rows, strict=True)
    ]
    kept = logic.where(total > capacity, capacity, total)
    return (
        [scattering.scatter_slices(x, 0, positions, batch, None, "BufferAppend") for x, batch in zip(columns, batches)],
        kept,
        (_scalar(head) + total - kept) % capacity,
    )


@composite()
def rows_at(columns: Sequence[T], count: T, head: T, index: T) -> list[T]:
    """Return the rows at `index`, which counts from the oldest, or if negative from the newest."""
    given, size = astype(index, dtypes.int64), _scalar(count)
    message = "A row of a replay buffer must be among those that it holds, but got position {}."
    given = Require(ValueError, message)(given, (given >= -size) & (given < size))
    positions = (_scalar(head) + logic.where(given < 0, given + size, given)) % len(columns[0])
    return [gathering.take(column, positions) for column in columns]


@composite()
def sample(key: T, columns: Sequence[T], count: T, head: T, size: int, unique: bool) -> list[T]:
    """Draw `size` rows evenly; with `unique`, each at most once."""
    capacity = len(columns[0])
    if not unique:
        draws = random.uniform(key, (size,), dtypes.float64) * _scalar(count)
        return rows_at(columns, count, head, astype(draws, dtypes.int64))
    slots: T = iota((capacity,), 0)
    ranks = logic.where(slots < _scalar(count), random.uniform(key, (capacity,), dtypes.float64), 2)
    return rows_at(columns, count, head, sorting.argsort(ranks)[:size])
