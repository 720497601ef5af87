"""Runs of rows, stored by column. They are the unit in which a pipeline works."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from sporeling.ir.graph import Array

Column = Array | list[Any]
"""A value for each row: in a list, or if they are alike perhaps along the first axis of one array."""
Row = Sequence[Any]


class Chunk(NamedTuple):
    """Some rows. Their random draws come from `seed`, so that it does not matter which worker makes them."""

    columns: list[Column]
    size: int
    seed: int = 0
    epoch: int = 0
    number: int = 0
    """The chunk's place in its epoch."""

    def holding(self, columns: list[Column], size: int | None = None) -> Chunk:
        """Return this piece of work with other contents."""
        return Chunk(columns, self.size if size is None else size, self.seed, self.epoch, self.number)

    def part(self, start: int, stop: int) -> Chunk:
        """Return a range of the rows."""
        stop = min(stop, self.size)
        return self if stop - start == self.size else Chunk([c[start:stop] for c in self.columns], stop - start)

    def pick(self, kept: Sequence[int]) -> Chunk:
        """Return the rows at these positions."""
        columns = [[c[row] for row in kept] if isinstance(c, list) else c[list(kept)] for c in self.columns]
        return self.holding(columns, len(kept))

    def rows(self) -> Iterator[Row]:
        """Yield the rows."""
        return zip(*map(cells, self.columns))


def cells(column: Column) -> list[Any]:
    """List a column's values."""
    if isinstance(column, list):
        return column
    return [column[row, ...] for row in range(len(column))]


def from_rows(rows: Sequence[Row]) -> Chunk:
    """Return a chunk of these rows."""
    return Chunk(list(map(list, zip(*rows))), len(rows))


def chunked(rows: Iterable[Row], size: int) -> Iterator[Chunk]:
    """Yield the rows in chunks of `size`, of which the last may be short."""
    remaining = iter(rows)
    while group := list(itertools.islice(remaining, size)):
        yield from_rows(group)


def rows_of(chunks: Iterable[Chunk]) -> Iterator[Row]:
    """Yield the rows of all chunks."""
    return itertools.chain.from_iterable(map(Chunk.rows, chunks))


def _joined(parts: Sequence[Column]) -> Column:
    arrays = [part for part in parts if isinstance(part, np.ndarray)]
    if len(arrays) == len(parts) and len({(part.shape[1:], part.dtype) for part in arrays}) == 1:
        return np.concatenate(arrays)
    return [value for part in parts for value in cells(part)]


def regrouped(chunks: Iterable[Chunk], sizes: Iterator[int], drop_remainder: bool = False) -> Iterator[Chunk]:
    """Yield the same rows in chunks of the given sizes."""
    held: list[Chunk] = []
    missing = 0

    def release() -> Chunk:
        parts, held[:] = held[:], []
        if len(parts) == 1:
            return parts[0]
        return Chunk(list(map(_joined, zip(*[part.columns for part in parts]))), sum(part.size for part in parts))

    for chunk in chunks:
        start = 0
        while start < chunk.size:
            missing = missing or next(sizes)
            held.append(chunk.part(start, start + missing))
            start, missing = start + held[-1].size, missing - held[-1].size
            if not missing:
                yield release()
    if held and not drop_remainder:
        yield release()


def stacked(name: str, column: Column) -> Any:
    """Return a column as one value with a leading axis for its rows. Dictionaries are stacked key by key."""
    if isinstance(column, np.ndarray):
        return column
    if isinstance(column[0], dict):
        if any(not isinstance(value, dict) or value.keys() != column[0].keys() for value in column):
            raise RuntimeError(f"For 'batch', the dictionaries in column '{name}' must all have the same keys.")
        entries = {key: [value[key] for value in column] for key in column[0]}
        return {
            key: stacked(f"{name}.{key}", values) if all(isinstance(v, np.ndarray | dict) for v in values) else values
            for key, values in entries.items()
        }
    try:
        return np.array(column)
    except ValueError:
        shapes = list(dict.fromkeys(map(np.shape, column)))
        raise RuntimeError(
            f"For 'batch', the rows of column '{name}' must have one shape, but got {shapes[:4]}. "
            f"Resize them, or use 'padded_batch'."
        ) from None
