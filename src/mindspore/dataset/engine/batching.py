"""Operations that stack rows."""

from __future__ import annotations

import bisect
import functools
import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from mindspore.dataset import _checks, _values
from mindspore.dataset._checks import Names
from mindspore.dataset.engine import _flow
from mindspore.dataset.engine._chunks import Chunk, Column, Row, cells, from_rows, regrouped, rows_of, stacked
from mindspore.dataset.engine._columns import Replacement
from mindspore.dataset.engine._flow import Flow, Run, Stage
from mindspore.dataset.engine.datasets import Dataset, PadInfo
from mindspore.dataset.transforms.transforms import pad_end
from sporeling.base import check


class BatchInfo:
    """Tells `per_batch_map`, or a function for the batch size, which batch is being made."""

    def __init__(self, epoch: int, number: int) -> None:
        self._epoch, self._number = epoch, number

    def get_batch_num(self) -> int:
        """Return the batch's place in its epoch, from 0."""
        return self._number

    def get_epoch_num(self) -> int:
        """Return the iterator's epoch, from 0. A `repeat` does not count."""
        return self._epoch


def _pad(name: str, column: Column, pad_info: PadInfo) -> Column:
    values, (shape, value) = cells(column), pad_info.get(name) or (None, None)
    rank = values[0].ndim if shape is None else len(shape)
    if any(array.ndim != rank for array in values):
        raise RuntimeError(f"For padding, all rows of column '{name}' must have {rank} dimensions.")
    largest = [max(sizes) for sizes in zip(*[array.shape for array in values])]
    target = [most if size is None or size == -1 else size for size, most in zip(shape or largest, largest)]
    return [pad_end(array, target, value) for array in values]


def _padded(names: list[str], pad_info: PadInfo, chunk: Chunk) -> list[Column]:
    """Pad the columns in `pad_info`, or all if it is empty."""
    _checks.positions("padded_batch", list(pad_info), names)
    return [
        _pad(name, column, pad_info) if not pad_info or name in pad_info else column
        for name, column in zip(names, chunk.columns)
    ]


def _collate(names: list[str], pad_info: PadInfo | None, chunk: Chunk) -> Chunk:
    columns = chunk.columns if pad_info is None else _padded(names, pad_info, chunk)
    return chunk.holding([[stacked(name, column)] for name, column in zip(names, columns)], 1)


class BatchDataset(Dataset):
    """The result of `batch`."""

    def __init__(
        self,
        input_dataset: Dataset,
        batch_size: int | Callable[[BatchInfo], int],
        drop_remainder: bool = False,
        num_parallel_workers: int | None = None,
        per_batch_map: Callable[..., Any] | None = None,
        input_columns: Names | None = None,
        output_columns: Names | None = None,
        python_multiprocessing: bool = False,
        max_rowsize: object = None,
        pad_info: PadInfo | None = None,
    ) -> None:
        super().__init__(input_dataset, num_parallel_workers)
        self.batch_size = batch_size if callable(batch_size) else check.positive_int("batch", "batch_size", batch_size)
        self.drop_remainder = check.boolean("batch", "drop_remainder", drop_remainder)
        self.per_batch_map = per_batch_map and _checks.function("batch", "per_batch_map", per_batch_map)
        self.input_columns = _checks.names("batch", "input_columns", input_columns)
        self.output_columns = _checks.names("batch", "output_columns", output_columns)
        self.python_multiprocessing = python_multiprocessing
        self.pad_info = None if pad_info is None else check.instance("batch", "pad_info", pad_info, dict)
        if per_batch_map is None and (self.input_columns or self.output_columns):
            raise ValueError("For 'batch', 'input_columns' and 'output_columns' go with 'per_batch_map'.")

    def _replacement(self) -> Replacement:
        names = super().get_col_names()
        return Replacement("batch", names, self.input_columns or names, self.output_columns)

    def get_col_names(self) -> list[str]:
        return super().get_col_names() if self.per_batch_map is None else self._replacement().names

    def get_batch_size(self) -> int:
        return -1 if callable(self.batch_size) else self.batch_size

    def _size(self) -> int | None:
        if callable(self.batch_size):
            return None
        whole, rest = divmod(self.children[0].get_dataset_size(), self.batch_size)
        return whole + bool(rest and not self.drop_remainder)

    def _sizes(self, epoch: int) -> Iterator[int]:
        size = self.batch_size
        if not callable(size):
            return itertools.repeat(size)
        return (check.positive_int("batch", "batch_size", size(BatchInfo(epoch, n))) for n in itertools.count())

    def _plan(self, run: Run) -> Flow:
        flow, hint = self.children[0]._plan(run), None if callable(self.batch_size) else self.batch_size
        is_large = (hint is None or hint > _flow.TASK_ROWS) and any(stage.is_rowwise for stage in flow.stages)
        source, passes = run.settle(flow) if is_large or not flow.is_aligned else flow, run.passes

        def open_(epoch: int, rows: int | None) -> Iterator[Chunk]:
            return regrouped(source.open(epoch, hint), self._sizes(epoch // passes), self.drop_remainder)

        grouped = source._replace(open=open_)
        if self.per_batch_map is not None:
            apply = functools.partial(_map_batch, self.per_batch_map, self._replacement(), passes)
            grouped = grouped.then(_flow.user_stage(apply, self.num_parallel_workers, self.python_multiprocessing))
        return grouped.then(Stage(functools.partial(_collate, self.get_col_names(), self.pad_info), keeps_rows=False))


def _map_batch(function: Callable[..., Any], replacement: Replacement, passes: int, chunk: Chunk) -> Chunk:
    inputs = [list(map(_values.owned, cells(chunk.columns[position]))) for position in replacement.sources]
    returned = function(*inputs, BatchInfo(chunk.epoch // passes, chunk.number))
    is_several = isinstance(returned, tuple) or (isinstance(returned, list) and replacement.count > 1)
    results: list[Column] = [
        [_values.cell(item) for item in result] if isinstance(result, list | tuple) else _values.cell(result)
        for result in (returned if is_several else [returned])
    ]
    return chunk.holding(replacement.apply(chunk.columns, results))


class PaddedBatchDataset(BatchDataset):
    """The result of `padded_batch`."""

    def __init__(
        self,
        input_dataset: Dataset,
        batch_size: int | Callable[[BatchInfo], int],
        drop_remainder: bool = False,
        num_parallel_workers: int | None = None,
        pad_info: PadInfo | None = None,
    ) -> None:
        super().__init__(input_dataset, batch_size, drop_remainder, num_parallel_workers, pad_info=pad_info)


class BucketBatchByLengthDataset(Dataset):
    """The result of `bucket_batch_by_length`."""

    def __init__(
        self,
        input_dataset: Dataset,
        column_names: Names,
        bucket_boundaries: Sequence[int],
        bucket_batch_sizes: Sequence[int],
        element_length_function: Callable[..., int] | None,
        pad_info: PadInfo | None,
        pad_to_bucket_boundary: bool,
        drop_remainder: bool,
    ) -> None:
        super().__init__(input_dataset)
        op = "bucket_batch_by_length"
        self.column_names = _checks.names(op, "column_names", column_names)
        self.bucket_boundaries = check.integers(op, "bucket_boundaries", bucket_boundaries, 1)
        self.bucket_batch_sizes = check.integers(op, "bucket_batch_sizes", bucket_batch_sizes, 1)
        if list(self.bucket_boundaries) != sorted(set(self.bucket_boundaries)):
            raise ValueError(f"For '{op}', 'bucket_boundaries' must increase, but got {bucket_boundaries}.")
        if len(self.bucket_batch_sizes) != len(self.bucket_boundaries) + 1:
            raise ValueError(f"For '{op}', 'bucket_batch_sizes' needs one more entry than 'bucket_boundaries'.")
        if element_length_function is None and len(self.column_names) != 1:
            raise ValueError(f"For '{op}', several 'column_names' need an 'element_length_function'.")
        self.element_length_function, self.pad_info = element_length_function or len, pad_info or {}
        self.pad_to_bucket_boundary = check.boolean(op, "pad_to_bucket_boundary", pad_to_bucket_boundary)
        self.drop_remainder = check.boolean(op, "drop_remainder", drop_remainder)

    def _size(self) -> None:
        return None

    def _extent(self, bucket: int, size: int | None) -> int | None:
        if not self.pad_to_bucket_boundary or size not in (None, -1):
            return size
        if bucket == len(self.bucket_boundaries):
            raise RuntimeError(
                f"For 'bucket_batch_by_length', 'pad_to_bucket_boundary' needs lengths "
                f"below {self.bucket_boundaries[-1]}."
            )
        return self.bucket_boundaries[bucket] - 1

    def _batch(self, names: list[str], bucket: int, rows: list[Row]) -> Chunk:
        pad_info = dict(self.pad_info)
        for name, entry in self.pad_info.items():
            if entry and entry[0]:
                pad_info[name] = [self._extent(bucket, size) for size in entry[0]], entry[1]
        return _collate(names, pad_info, from_rows(rows))

    def _plan(self, run: Run) -> Flow:
        flow, names = run.settle(self.children[0]._plan(run)), self.get_col_names()
        measured = _checks.positions("bucket_batch_by_length", self.column_names, names)

        def open_(epoch: int, rows: int | None) -> Iterator[Chunk]:
            buckets: list[list[Row]] = [[] for _ in self.bucket_batch_sizes]
            for row in rows_of(flow.open(epoch, min(self.bucket_batch_sizes))):
                length = self.element_length_function(*[row[position] for position in measured])
                bucket = bisect.bisect(self.bucket_boundaries, length)
                buckets[bucket].append(row)
                if len(buckets[bucket]) == self.bucket_batch_sizes[bucket]:
                    yield self._batch(names, bucket, buckets[bucket])
                    buckets[bucket] = []
            if not self.drop_remainder:
                yield from (self._batch(names, bucket, left) for bucket, left in enumerate(buckets) if left)

        return Flow(open_)
