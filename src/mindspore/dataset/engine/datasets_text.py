"""Sources that read text."""

from __future__ import annotations

import contextlib
import csv
import io
import json
from collections.abc import Iterator, Sequence
from typing import Any, ClassVar

import numpy as np

from mindspore.dataset import _checks
from mindspore.dataset._checks import Location, Locations
from mindspore.dataset.engine import _lines
from mindspore.dataset.engine._chunks import Row
from mindspore.dataset.engine._lines import Lines
from mindspore.dataset.engine.datasets_vision import entries
from mindspore.dataset.engine.records import RecordDataset
from mindspore.dataset.engine.samplers import Shuffle
from mindspore.dataset.engine.sources import MappableDataset, Sampling
from sporeling.base import check
from sporeling.ir.graph import Array

csv.field_size_limit(max(csv.field_size_limit(), 2**31 - 1))


class TextFileDataset(RecordDataset):
    """The lines of text files that are not empty, in the column `text`."""

    def __init__(
        self,
        dataset_files: Locations,
        num_samples: int | None = None,
        num_parallel_workers: int | None = None,
        shuffle: bool | Shuffle = Shuffle.GLOBAL,
        num_shards: int | None = None,
        shard_id: int | None = None,
        cache: object = None,
    ) -> None:
        files = _checks.files(type(self).__name__, dataset_files)
        super().__init__(files, num_samples, num_parallel_workers, shuffle, num_shards, shard_id)
        self.column_names = ["text"]

    def _is_blank(self, line: str) -> bool:
        return not line.rstrip("\r\n")

    def _scan(self, path: str) -> Iterator[tuple[int, int]]:
        lines = Lines(path)
        start = lines.offset
        for line in lines:
            if not self._is_blank(line):
                yield start, lines.offset
            start = lines.offset

    def _parse(self, data: bytes, origin: str) -> Row:
        return [np.array(data.decode().rstrip("\r\n"))]


_FLOAT32_OVERFLOW = 2.0**128 - 2.0**103
"""The least number that rounds to infinity in float32."""


def _typed(name: str, text: str, default: str | float) -> Array:
    if isinstance(default, str):
        return np.array(text)
    is_float = isinstance(default, float)
    with contextlib.suppress(ValueError, OverflowError):
        number = float(text)
        overflows = abs(number) >= _FLOAT32_OVERFLOW and "inf" not in text.lower()
        if (is_float or number.is_integer()) and not overflows and "_" not in text:
            return np.array(number, np.float32) if is_float else np.array(int(number), np.int32)
    raise ValueError(f"column '{name}' must hold {'float32' if is_float else 'int32'}, but got {text!r}.")


class CSVDataset(RecordDataset):
    """The rows of CSV files. The first row of each names the columns, unless `column_names` does.

    Columns are text, or int32 and float32 where `column_defaults` has an int or a float. Blank rows are left out.
    """

    def __init__(
        self,
        dataset_files: Locations,
        field_delim: str = ",",
        column_defaults: Sequence[Any] | None = None,
        column_names: Sequence[str] | None = None,
        num_samples: int | None = None,
        num_parallel_workers: int | None = None,
        shuffle: bool | Shuffle = Shuffle.GLOBAL,
        num_shards: int | None = None,
        shard_id: int | None = None,
        cache: object = None,
    ) -> None:
        op = type(self).__name__
        super().__init__(
            _checks.files(op, dataset_files), num_samples, num_parallel_workers, shuffle, num_shards, shard_id
        )
        if len(check.instance(op, "field_delim", field_delim, str)) != 1 or field_delim in '"\r\n':
            raise ValueError(f"For '{op}', 'field_delim' must be one character and no quote, but got {field_delim!r}.")
        self.field_delim, self._has_header = field_delim, not column_names
        given = [column_names] if isinstance(column_names, str) and column_names else column_names
        header = given or next((fields for fields, _, _ in self._records(self.dataset_files[0])), None)
        if header is None:
            raise RuntimeError(f"For '{op}', {self.dataset_files[0]} is empty, but needs a row that names the columns.")
        if len(set(header)) < len(header):
            raise RuntimeError(
                f"For '{op}', the columns of {self.dataset_files[0]} need distinct names, but got {header}."
            )
        self.column_names = list(header)
        defaults = list(column_defaults or ())
        if not all(isinstance(default, str | int | float) for default in defaults):
            raise TypeError(f"For '{op}', 'column_defaults' must be strings, ints and floats, but got {defaults}.")
        self.column_defaults = defaults + [""] * (len(header) - len(defaults))
        if len(defaults) > len(header):
            raise RuntimeError(
                f"For '{op}', 'column_defaults' must match the columns {header} of {self.dataset_files[0]}, "
                f"but got {column_defaults}. Is 'field_delim' right?"
            )

    def _records(self, path: str) -> Iterator[tuple[list[str], int, Lines]]:
        """Yield the fields of each row that is not blank, with its first byte."""
        lines = Lines(path)
        start = lines.offset
        try:
            for fields in csv.reader(lines, delimiter=self.field_delim, strict=True):
                # An empty line has no fields, so a lone empty one was quoted on purpose.
                if "".join(fields).strip() or fields == [""]:
                    yield fields, start, lines
                start = lines.offset
        except csv.Error as error:
            raise RuntimeError(f"Line {lines.number} of {path} is not valid CSV: {error}.") from None

    def _scan(self, path: str) -> Iterator[tuple[int, int]]:
        records = self._records(path)
        header = next((fields for fields, _, _ in records), None) if self._has_header else None
        if header not in (None, self.column_names):
            raise RuntimeError(f"The columns of {path} must be {self.column_names}, but are {header}.")
        for fields, start, lines in records:
            if len(fields) != len(self.column_names):
                raise RuntimeError(
                    f"Line {lines.number} of {path} has {len(fields)} fields, but the columns are {self.column_names}. "
                    f"Is 'field_delim' right, and is the header the first row?"
                )
            yield start, lines.offset

    def _parse(self, data: bytes, origin: str) -> Row:
        (fields,) = csv.reader(io.StringIO(data.decode(), newline=""), delimiter=self.field_delim)
        return list(map(_typed, self.column_names, fields, self.column_defaults))


_CLUE_KEYS = {
    "AFQMC": ("sentence1 sentence2 label", "id sentence1 sentence2"),
    "CMNLI": ("sentence1 sentence2 label", "id sentence1 sentence2"),
    "CSL": ("id abst keyword label", "id abst keyword"),
    "IFLYTEK": ("label label_des sentence", "id sentence"),
    "TNEWS": ("label label_desc sentence keywords", "id sentence keywords"),
    "WSC": (
        "span1_index span2_index span1_text span2_text idx text label",
        "span1_index span2_index span1_text span2_text idx text",
    ),
}
"""For each task, the keys of the labelled rows and of the test rows."""


def _clue_cell(name: str, value: Any) -> Array:
    if isinstance(value, int) and -(2**31) <= value < 2**32:
        return np.array(value, np.int32 if value < 0 else np.uint32)
    if isinstance(value, float):
        return np.array(value, np.float32)
    if isinstance(value, str) or (isinstance(value, list) and all(isinstance(item, str) for item in value)):
        return np.array(value, str)
    raise ValueError(f"'{name}' must be text, a list of texts or a number of 32 bits, but got {value!r}.")


class CLUEDataset(TextFileDataset):
    """A classification task of the CLUE benchmark, from files of JSON lines."""

    def __init__(
        self,
        dataset_files: Locations,
        task: str = "AFQMC",
        usage: str = "train",
        num_samples: int | None = None,
        num_parallel_workers: int | None = None,
        shuffle: bool | Shuffle = Shuffle.GLOBAL,
        num_shards: int | None = None,
        shard_id: int | None = None,
        cache: object = None,
    ) -> None:
        super().__init__(dataset_files, num_samples, num_parallel_workers, shuffle, num_shards, shard_id)
        self.task = check.choice("CLUEDataset", "task", task, _CLUE_KEYS)
        self.usage = check.choice("CLUEDataset", "usage", usage, ("train", "test", "eval"))
        self.column_names = sorted(_CLUE_KEYS[self.task][self.usage == "test"].split())

    def _is_blank(self, line: str) -> bool:
        return not line.strip()

    def _parse(self, data: bytes, origin: str) -> Row:
        record = json.loads(data)
        try:
            values = [(record["target"] if name.startswith("span") else record)[name] for name in self.column_names]
        except (KeyError, TypeError):
            raise ValueError(f"it must have the keys {self.column_names}.") from None
        return list(map(_clue_cell, self.column_names, values))


class _CsvCorpus(CSVDataset):
    """A corpus in `train.csv` and `test.csv`, which have no header."""

    _names: ClassVar[tuple[str, ...]]

    def __init__(
        self,
        dataset_dir: Location,
        usage: str | None = None,
        num_samples: int | None = None,
        num_parallel_workers: int | None = None,
        shuffle: bool | Shuffle = Shuffle.GLOBAL,
        num_shards: int | None = None,
        shard_id: int | None = None,
        cache: object = None,
    ) -> None:
        folder = _checks.folder(type(self).__name__, dataset_dir)
        files = [folder / f"{part}.csv" for part in _checks.usage(type(self).__name__, usage)]
        super().__init__(
            files, ",", None, self._names, num_samples, num_parallel_workers, shuffle, num_shards, shard_id
        )


class AGNewsDataset(_CsvCorpus):
    """AG News: `index`, `title` and `description`, as text."""

    _names = ("index", "title", "description")


class AmazonReviewDataset(_CsvCorpus):
    """Amazon reviews: `label`, `title` and `content`, as text."""

    _names = ("label", "title", "content")


class DBpediaDataset(_CsvCorpus):
    """DBpedia: `class`, `title` and `content`, as text."""

    _names = ("class", "title", "content")


class SogouNewsDataset(_CsvCorpus):
    """Sogou News: `index`, `title` and `content`, as text."""

    _names = ("index", "title", "content")

    def __init__(
        self,
        dataset_dir: Location,
        usage: str | None = None,
        num_samples: int | None = None,
        shuffle: bool | Shuffle = Shuffle.GLOBAL,
        num_shards: int | None = None,
        shard_id: int | None = None,
        num_parallel_workers: int | None = None,
        cache: object = None,
    ) -> None:
        super().__init__(dataset_dir, usage, num_samples, num_parallel_workers, shuffle, num_shards, shard_id, cache)


class YahooAnswersDataset(_CsvCorpus):
    """Yahoo! Answers: `class`, `title`, `content` and `answer`, as text."""

    _names = ("class", "title", "content", "answer")


class PennTreebankDataset(TextFileDataset):
    """The lines of the Penn Treebank's `ptb.<usage>.txt`."""

    _pattern = "ptb.{}.txt"

    def __init__(
        self,
        dataset_dir: Location,
        usage: str | None = None,
        num_samples: int | None = None,
        num_parallel_workers: int | None = None,
        shuffle: bool | Shuffle = Shuffle.GLOBAL,
        num_shards: int | None = None,
        shard_id: int | None = None,
        cache: object = None,
    ) -> None:
        folder = _checks.folder(type(self).__name__, dataset_dir)
        parts = _checks.usage(type(self).__name__, usage, ("train", "valid", "test"))
        files = [folder / self._pattern.format(part) for part in parts]
        super().__init__(files, num_samples, num_parallel_workers, shuffle, num_shards, shard_id)


class WikiTextDataset(PennTreebankDataset):
    """The lines of WikiText's `wiki.<usage>.tokens`."""

    _pattern = "wiki.{}.tokens"


class IMDBDataset(MappableDataset):
    """Film reviews in `<usage>/pos` and `<usage>/neg`: `text`, and `label` as int32, which is 1 for positive."""

    def __init__(
        self,
        dataset_dir: Location,
        usage: str | None = None,
        num_samples: int | None = None,
        num_parallel_workers: int | None = None,
        shuffle: bool | None = None,
        sampler: Sampling = None,
        num_shards: int | None = None,
        shard_id: int | None = None,
        cache: object = None,
    ) -> None:
        super().__init__(num_parallel_workers, sampler, num_samples, shuffle, num_shards, shard_id, cache)
        root, self.column_names = _checks.folder("IMDBDataset", dataset_dir), ["text", "label"]
        self._reviews = [
            (entry.path, label)
            for part in _checks.usage("IMDBDataset", usage)
            for name, label in (("pos", 1), ("neg", 0))
            for entry in entries(_checks.folder("IMDBDataset", root / part / name))
        ]

    def _total(self) -> int:
        return len(self._reviews)

    def _row(self, index: int) -> Row:
        path, label = self._reviews[index]
        return np.array("\n".join(_lines.read(path))), np.array(label, np.int32)
