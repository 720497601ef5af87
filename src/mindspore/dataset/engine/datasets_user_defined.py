"""Sources whose rows come from the program."""

from __future__ import annotations

import functools
import itertools
import types
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Sized
from typing import Any

import numpy as np

from mindspore.dataset import _checks, _values
from mindspore.dataset._checks import Names
from mindspore.dataset.engine import _flow
from mindspore.dataset.engine._chunks import Chunk, Column, stacked
from mindspore.dataset.engine._flow import Flow, Run, Stage
from mindspore.dataset.engine.datasets import Dataset
from mindspore.dataset.engine.schema import Schema, SchemaSource, to_schema
from mindspore.dataset.engine.sources import ArrayDataset, MappableDataset, Sampling
from sporeling.base import dtypes
from sporeling.base.dtypes import DType

_IMMUTABLE = frozenset({bool, int, float, str, *[dtype.numpy.type for dtype in dtypes.ALL]})


def _is_resumed(source: object) -> bool:
    """Whether `source` is an iterator that cannot start again, as those written in Python often can."""
    return isinstance(source, Iterator) and not isinstance(type(source).__iter__, types.FunctionType)


class GeneratorDataset(MappableDataset):
    """Rows from a generator function, an iterable, or an object with `__getitem__` and `__len__`.

    A row is a tuple or list with an item for each column, or for one column the bare item. Only a source with random
    access is shuffled, sampled or sharded, and only that kind uses several workers.
    """

    def __init__(
        self,
        source: Any,
        column_names: Names | None = None,
        column_types: Sequence[DType] | None = None,
        schema: SchemaSource | None = None,
        num_samples: int | None = None,
        num_parallel_workers: int | None = 1,
        shuffle: bool | None = None,
        sampler: Sampling = None,
        num_shards: int | None = None,
        shard_id: int | None = None,
        python_multiprocessing: bool = True,
        max_rowsize: int | None = None,
        batch_sampler: Iterable[Sequence[int]] | None = None,
        collate_fn: Callable[[list[Any]], Any] | None = None,
    ) -> None:
        super().__init__(num_parallel_workers, sampler, num_samples, shuffle, num_shards, shard_id)
        op = type(self).__name__
        self.source, self.python_multiprocessing = source, python_multiprocessing
        self.batch_sampler, self.collate_fn = batch_sampler, collate_fn
        self.column_names = _checks.names(op, "column_names", column_names)
        self.column_types = [dtypes.resolve(op, "column_types", dtype) for dtype in column_types or ()]
        if schema is not None:
            described: Schema = to_schema(schema)
            self.column_names = self.column_names or list(described.fields)
            self.column_types = self.column_types or [field.dtype for field in described.fields.values()]
        if not self.column_names:
            raise ValueError(f"For '{op}', either 'column_names' or 'schema' must be given.")
        self._is_indexed = hasattr(source, "__getitem__") and hasattr(source, "__len__")
        if not (callable(source) or isinstance(source, Iterable) or hasattr(source, "__getitem__")):
            raise TypeError(f"For '{op}', 'source' must be callable, iterable or indexable, but got {source!r}.")
        if not self._is_indexed and (sampler is not None or batch_sampler is not None or (num_shards or 1) > 1):
            raise ValueError(f"For '{op}', samplers and shards need a 'source' with '__getitem__' and '__len__'.")
        if batch_sampler is not None and any(x is not None for x in (sampler, shuffle, num_shards, num_samples)):
            raise ValueError(f"For '{op}', 'batch_sampler' excludes 'sampler', 'shuffle', shards and 'num_samples'.")
        if batch_sampler is None and collate_fn is not None:
            raise ValueError(f"For '{op}', 'collate_fn' goes with 'batch_sampler'.")
        self._replayed: Iterator[list[Any]] | None = (
            map(self._copied, zip(source)) if not self._is_indexed and _is_resumed(source) else None
        )

    @property
    def source_len(self) -> int:
        """The length of the source, or -1 if it has none."""
        return len(self.source) if hasattr(self.source, "__len__") else -1

    def _total(self) -> int:
        return len(self.source)

    def _items(self, row: Any) -> Sequence[Any]:
        items = row if isinstance(row, tuple | list) else (row,)
        if len(items) != len(self.column_names):
            raise RuntimeError(
                f"For '{type(self).__name__}', each row must have an item for each of the columns "
                f"{self.column_names}, but one has {len(items)}."
            )
        return items

    def _copied(self, rows: Iterable[Any]) -> list[Any]:
        """List the items of all rows. Each is copied before the next row is made, which may use its memory again."""
        width, array = len(self.column_names), np.ndarray
        return [
            item.copy()
            if type(item) is array and not item.dtype.hasobject
            else item
            if type(item) in _IMMUTABLE
            else _values.cell(item)
            for row in rows
            for item in (row if type(row) is tuple and len(row) == width else self._items(row))
        ]

    def _columns(self, rows: Iterable[Any]) -> list[Column]:
        items, width = self._copied(rows), len(self.column_names)
        columns: list[Column] = []
        for values in (items[position::width] for position in range(width)):
            kinds = set(map(type, values))
            if kinds.isdisjoint(_IMMUTABLE):
                columns.append(values)
            else:
                array = np.array(values) if len(kinds) == 1 and str not in kinds else None
                columns.append(list(map(_values.cell, values)) if array is None or array.dtype.hasobject else array)
        for name, column, dtype in zip(self.column_names, columns, self.column_types):
            for found in {value.dtype for value in column}:
                if dtypes.from_numpy(found) is not dtype:
                    raise RuntimeError(f"For 'GeneratorDataset', column '{name}' must be {dtype}, but got {found}.")
        return columns

    def _load(self, indices: list[int]) -> list[Column]:
        # Unlike `map`, a generator does not take a StopIteration from users' code for its own end.
        if self.batch_sampler is not None:
            return self._columns(self._collated(batch) for batch in indices)
        source = self.source
        return self._columns(source[index] for index in indices)

    def _collated(self, batch: Any) -> Any:
        if self.collate_fn is not None:
            return self.collate_fn([self.source[index] for index in batch])
        columns = self._columns(self.source[index] for index in batch)
        return [stacked(name, column) for name, column in zip(self.column_names, columns)]

    def _stage(self) -> Stage:
        return _flow.user_stage(self._load_chunk, self.num_parallel_workers or 1, self.python_multiprocessing)

    def _rows(self) -> Iterable[Any]:
        if self._replayed is not None:
            self._replayed, rows = itertools.tee(self._replayed)
            return rows
        source = self.source() if callable(self.source) and not isinstance(self.source, Iterable) else self.source
        return source._arrays() if isinstance(source, Dataset) else source

    def _stream(self, size: int) -> Iterator[Chunk]:
        rows = itertools.islice(self._rows(), self.num_samples or None)
        while count := len((columns := self._columns(itertools.islice(rows, size)))[0]):
            yield Chunk(columns, count)

    def _plan(self, run: Run) -> Flow:
        batches = self.batch_sampler
        if batches is not None:
            return Flow(lambda epoch, rows: (Chunk([[list(batch)]], 1) for batch in batches), (self._stage(),))
        if self._is_indexed:
            return super()._plan(run)
        part = run.new_part()
        return Flow(lambda epoch, rows: run.seeded(functools.partial(self._stream, rows or 1), epoch, part))

    def _size(self) -> int | None:
        if self.batch_sampler is not None:
            return len(self.batch_sampler) if isinstance(self.batch_sampler, Sized) else None
        if self._is_indexed:
            return super()._size()
        return None if self.source_len < 0 else min(self.source_len, self.num_samples or self.source_len)

    def _part(self, positions: Any, is_random: bool) -> Dataset:
        is_sampled = self._is_indexed and self.batch_sampler is None
        return super()._part(positions, is_random) if is_sampled else Dataset._part(self, positions, is_random)

    def is_shuffled(self) -> bool:
        return self._is_indexed and self.batch_sampler is None and super().is_shuffled()


def _column(values: Any) -> Any:
    """Return a column as an array, which is not copied, or as a list if its rows differ in shape."""
    if isinstance(values, np.ndarray) and not values.dtype.hasobject:
        return values
    try:
        return _values.cell(values)
    except (TypeError, ValueError):
        return [_values.cell(value) for value in values]


class NumpySlicesDataset(ArrayDataset):
    """Slices along the first axis of one array, or of each in a tuple or a dictionary of columns."""

    def __init__(
        self,
        data: Any,
        column_names: Names | None = None,
        num_samples: int | None = None,
        num_parallel_workers: int | None = 1,
        shuffle: bool | None = None,
        sampler: Sampling = None,
        num_shards: int | None = None,
        shard_id: int | None = None,
    ) -> None:
        super().__init__(num_parallel_workers, sampler, num_samples, shuffle, num_shards, shard_id)
        op = type(self).__name__
        given = list(data.values()) if isinstance(data, Mapping) else data if isinstance(data, tuple) else [data]
        self._columns = [_column(values) for values in given]
        default = list(data) if isinstance(data, Mapping) else [f"column_{n}" for n in range(len(given))]
        self.column_names = _checks.names(op, "column_names", column_names or default)
        lengths = [len(column) if getattr(column, "ndim", 1) else 0 for column in self._columns]
        if len(set(lengths)) != 1 or not lengths[0]:
            raise ValueError(f"For '{op}', the columns must have one length, which is not 0, but got {lengths}.")
        if len(self.column_names) != len(given):
            raise ValueError(f"For '{op}', the {len(given)} columns need that many names, but got {column_names}.")

    def _load(self, indices: list[int]) -> list[Column]:
        rows = np.array(indices)
        return [
            np.asarray(column[rows]) if isinstance(column, np.ndarray) else [_values.cell(column[n]) for n in indices]
            for column in self._columns
        ]


class PaddedDataset(GeneratorDataset):
    """The given dictionaries as rows, to be added to another dataset so that its shards come out even."""

    def __init__(self, padded_samples: Sequence[Mapping[str, Any]]) -> None:
        if not padded_samples:
            raise ValueError("For 'PaddedDataset', 'padded_samples' must not be empty.")
        names = list(padded_samples[0])
        super().__init__([[sample[name] for name in names] for sample in padded_samples], names, shuffle=False)
        self.padded_samples = padded_samples
