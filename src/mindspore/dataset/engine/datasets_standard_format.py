"""Sources that read MindRecord and TFRecord files."""

from __future__ import annotations

import contextlib
import functools
import itertools
import os
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, BinaryIO

import numpy as np

from mindspore._arguments import renamed
from mindspore.dataset import _checks, _values
from mindspore.dataset._checks import Locations
from mindspore.dataset.engine import _tfrecord
from mindspore.dataset.engine._chunks import Column, Row, from_rows
from mindspore.dataset.engine.records import RecordDataset
from mindspore.dataset.engine.samplers import Shuffle, shuffle_mode
from mindspore.dataset.engine.schema import Field, SchemaSource, to_schema
from mindspore.dataset.engine.sources import FileSampler, MappableDataset, Sampling
from sporeling.base import check
from sporeling.ir.graph import Array


class MindDataset(MappableDataset):
    """The listed MindRecord files, or for one path all the shards that were written with it.

    A bytes field comes as a NumPy string of shape (1,). `num_padded` copies of `padded_sample` follow the rows, so
    that they divide evenly among `num_shards`.
    """

    @renamed(dataset_file="dataset_files")
    def __init__(
        self,
        dataset_files: Locations,
        columns_list: Sequence[str] | None = None,
        num_parallel_workers: int | None = None,
        shuffle: bool | Shuffle | None = None,
        num_shards: int | None = None,
        shard_id: int | None = None,
        sampler: Sampling = None,
        padded_sample: Mapping[str, Any] | None = None,
        num_padded: int | None = None,
        num_samples: int | None = None,
        cache: object = None,
    ) -> None:
        from mindspore.mindrecord._shards import open_shards

        super().__init__(num_parallel_workers, sampler, num_samples, shuffle, num_shards, shard_id, cache)
        for path in [dataset_files] if isinstance(dataset_files, str | os.PathLike) else dataset_files:
            _checks.files("MindDataset", path)
        self.dataset_files, self._shards = dataset_files, open_shards(dataset_files)
        self._fields = self._shards[0].design.format.schema
        self.column_names = _checks.names("MindDataset", "columns_list", columns_list) or list(self._fields)
        _checks.positions("MindDataset", self.column_names, list(self._fields))
        if padded_sample is not None and num_padded is None:
            raise RuntimeError("For 'MindDataset', 'padded_sample' needs 'num_padded'.")
        self.padded_sample = padded_sample or {}
        self.num_padded = _checks.optional_count("MindDataset", "num_padded", num_padded) or 0
        counts = [len(shard.spans) for shard in self._shards]
        self._starts = np.cumsum([0, *counts])
        if self.num_padded and (
            self._total() % (num_shards or 1) or not self.padded_sample.keys() >= {*self.column_names}
        ):
            raise RuntimeError(
                f"For 'MindDataset', 'padded_sample' must have the columns {self.column_names}, and with 'num_padded' "
                f"the {sum(counts)} rows must divide among 'num_shards', but got {num_padded} and {num_shards}."
            )
        if sampler is None and shuffle_mode("MindDataset", shuffle) in (Shuffle.FILES, Shuffle.INFILE):
            self.sampler = FileSampler(lambda: [*counts, self.num_padded], shuffle, num_shards, shard_id, num_samples)

    def _total(self) -> int:
        return int(self._starts[-1]) + self.num_padded

    def _cell(self, name: str, value: Any, origin: str) -> Array:
        kind = self._fields[name]["type"]
        if kind == "bytes":
            return _values.Encoded.of(np.array([bytes(value)]), origin)
        try:
            return np.asarray(value, str if kind == "string" else kind)
        except OverflowError:
            raise RuntimeError(f"The field '{name}' {origin} does not fit {kind}.") from None

    def _fetch(self, indices: Iterable[int], names: Sequence[str]) -> list[Column]:
        rows, files = [], {}
        with contextlib.ExitStack() as stack:
            for index in indices:
                number = int(self._starts.searchsorted(index, "right")) - 1
                values, origin = self.padded_sample, "in 'padded_sample'"
                if number < len(self._shards):
                    shard, row = self._shards[number], index - int(self._starts[number])
                    if number not in files:
                        files[number] = stack.enter_context(open(shard.path, "rb"))
                    values, origin = shard.read(files[number], row, names), f"in record {row + 1} of {shard.path}"
                else:
                    values = {name: np.array(values[name]) for name in names}
                rows.append([self._cell(name, values[name], origin) for name in names])
        return from_rows(rows).columns

    def _load(self, indices: list[int]) -> list[Column]:
        return self._fetch(indices, self.column_names)

    def _labels(self, name: str) -> Array:
        _checks.positions("PKSampler", [name], list(self._fields))
        return np.array(self._fetch(range(self._total()), [name])[0])

    def num_classes(self) -> int | None:
        return len(np.unique(self._labels("label"))) if "label" in self._fields else None


class TFRecordDataset(RecordDataset):
    """TensorFlow's files of `Example` records.

    Without `schema`, the columns are those of the first record by name, as int64, float32 or uint8 vectors.
    Shards differ by at most one row, or with `shard_equal_rows` not at all.
    """

    def __init__(
        self,
        dataset_files: Locations,
        schema: SchemaSource | None = None,
        columns_list: Sequence[str] | None = None,
        num_samples: int | None = None,
        num_parallel_workers: int | None = None,
        shuffle: bool | Shuffle = Shuffle.GLOBAL,
        num_shards: int | None = None,
        shard_id: int | None = None,
        shard_equal_rows: bool = False,
        cache: object = None,
        compression_type: str | None = None,
    ) -> None:
        op, described = "TFRecordDataset", None if schema is None else to_schema(schema)
        limit = num_samples or (described and described.num_rows) or None
        sharding = num_shards, shard_id, check.boolean(op, "shard_equal_rows", shard_equal_rows)
        super().__init__(_checks.files(op, dataset_files), limit, num_parallel_workers, shuffle, *sharding)
        self.compression_type = check.choice(op, "compression_type", compression_type or "", ("", "GZIP", "ZLIB"))
        self._inflated: dict[str, str] = {}
        self._fields: Mapping[str, Field] = described.fields if described else self._first_fields()
        self.column_names = _checks.names(op, "columns_list", columns_list) or list(self._fields)
        _checks.positions(op, self.column_names, list(self._fields))

    @functools.cached_property
    def _scratch(self) -> tempfile.TemporaryDirectory[str]:
        return tempfile.TemporaryDirectory(prefix="tfrecord-")

    def _open(self, path: str) -> BinaryIO:
        if self.compression_type and path not in self._inflated:
            # Rows are read in any order, which a compressed stream does not allow.
            target = os.path.join(self._scratch.name, str(len(self._inflated)))
            self._inflated[path] = _tfrecord.inflate(path, target)
        return super()._open(self._inflated.get(path, path))

    def _scan(self, path: str) -> Iterable[tuple[int, int]]:
        with self._open(path) as file:
            yield from _tfrecord.spans(file, path)

    def _first_fields(self) -> dict[str, Field]:
        for path in self.dataset_files:
            for start, stop in itertools.islice(self._scan(path), 1):
                with self._open(path) as file:
                    file.seek(start)
                    try:
                        return _tfrecord.fields(_tfrecord.features(file.read(stop - start)))
                    except ValueError as error:
                        raise RuntimeError(f"There is a fault in record 1 of {path}: {error}") from None
        raise RuntimeError(f"For 'TFRecordDataset', the files {self.dataset_files} have no records.")

    def _parse(self, data: bytes, origin: str) -> Row:
        features = _tfrecord.features(data)
        return [_tfrecord.value(features, name, self._fields[name], origin) for name in self.column_names]
