"""The base of all datasets."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from mindspore._arguments import renamed
from mindspore._paths import offer
from mindspore.dataset import _checks, config
from mindspore.dataset._checks import Location, Names
from mindspore.dataset.engine._flow import Flow, Run
from mindspore.dataset.engine.iterators import DictIterator, TupleIterator
from sporeling.base import check

PadInfo = dict[str, tuple[Sequence[int | None] | None, Any] | None]

__getattr__ = offer(__name__, "mindspore.dataset")


class Dataset:
    """Rows with named columns. Each operation returns a new dataset, and nothing is read until one is iterated."""

    dataset_size: int | None = None
    """The number of rows, once it is known."""
    _init_step = 0

    def __init__(
        self,
        children: Dataset | Sequence[Dataset] | None = None,
        num_parallel_workers: int | None = None,
        cache: object = None,
    ) -> None:
        op = type(self).__name__
        listed = [] if children is None else list(children) if isinstance(children, tuple | list) else [children]
        self.children = [check.instance(op, "datasets", child, Dataset) for child in listed]
        self.num_parallel_workers = _checks.optional_count(op, "num_parallel_workers", num_parallel_workers, 1)
        self.cache = cache

    def _plan(self, run: Run) -> Flow:
        raise NotImplementedError(f"'{type(self).__name__}' has no rows of its own. Wrap it in a GeneratorDataset.")

    def _size(self) -> int | None:
        """Return the number of rows, or None if they must be counted."""
        return self.children[0].get_dataset_size()

    def _needs_lockstep(self) -> bool:
        return any(child._needs_lockstep() for child in self.children)

    @renamed(columns_order="column_order")
    def map(
        self,
        operations: Any = None,
        input_columns: Names | None = None,
        output_columns: Names | None = None,
        num_parallel_workers: int | Names | None = None,
        *,
        python_multiprocessing: bool = False,
        column_order: Names | None = None,
        callbacks: Any = None,
        cache: object = None,
        max_rowsize: object = None,
        offload: bool | None = None,
    ) -> Dataset:
        """Pass `input_columns`, by default the first, through one operation or a list of them in turn.

        The results replace those columns, under the names `output_columns`. If their number differs, they come first.
        """
        # Compat: in MindSpore 1.x the fourth argument was `column_order`.
        if isinstance(num_parallel_workers, str | Sequence):
            column_order, num_parallel_workers = num_parallel_workers, None
        mapped = mapping.MapDataset(
            self,
            operations,
            input_columns,
            output_columns,
            num_parallel_workers,
            python_multiprocessing,
            cache,
            callbacks,
        )
        return mapped.project(column_order) if column_order else mapped

    def filter(
        self, predicate: Callable[..., Any], input_columns: Names | None = None, num_parallel_workers: int | None = None
    ) -> Dataset:
        """Keep the rows for whose `input_columns`, by default all, `predicate` is true."""
        return mapping.FilterDataset(self, predicate, input_columns, num_parallel_workers)

    def project(self, columns: Names) -> Dataset:
        """Keep these columns, in this order."""
        return mapping.ProjectDataset(self, columns)

    def rename(self, input_columns: Names, output_columns: Names) -> Dataset:
        """Give columns other names."""
        return mapping.RenameDataset(self, input_columns, output_columns)

    def batch(
        self,
        batch_size: int | Callable[[batching.BatchInfo], int],
        drop_remainder: bool = False,
        num_parallel_workers: int | None = None,
        per_batch_map: Callable[..., Any] | None = None,
        input_columns: Names | None = None,
        output_columns: Names | None = None,
        column_order: Names | None = None,
        pad_info: PadInfo | None = None,
        python_multiprocessing: bool = False,
        max_rowsize: object = None,
    ) -> Dataset:
        """Stack runs of rows along a new first axis.

        `per_batch_map(*columns, info)` first gets a list for each of `input_columns`, and returns the new columns.
        """
        mapped = per_batch_map, input_columns, output_columns, python_multiprocessing
        batched = batching.BatchDataset(
            self, batch_size, drop_remainder, num_parallel_workers, *mapped, pad_info=pad_info
        )
        return batched.project(column_order) if column_order else batched

    def padded_batch(
        self,
        batch_size: int | Callable[[batching.BatchInfo], int],
        drop_remainder: bool = False,
        num_parallel_workers: int | None = None,
        pad_info: PadInfo | None = None,
    ) -> Dataset:
        """Batch rows after padding or cutting the columns in `pad_info`, or all if it is empty, to a (shape, value).

        A shape or an extent of None stands for the largest in the batch.
        """
        return batching.PaddedBatchDataset(self, batch_size, drop_remainder, num_parallel_workers, pad_info)

    def bucket_batch_by_length(
        self,
        column_names: Names,
        bucket_boundaries: Sequence[int],
        bucket_batch_sizes: Sequence[int],
        element_length_function: Callable[..., int] | None = None,
        pad_info: PadInfo | None = None,
        pad_to_bucket_boundary: bool = False,
        drop_remainder: bool = False,
    ) -> Dataset:
        """Batch and pad rows of similar length. Each boundary is the least length of the next bucket.

        With `pad_to_bucket_boundary`, each None within a shape in `pad_info` is the bucket's greatest length.
        """
        padding = pad_info, pad_to_bucket_boundary, drop_remainder
        return batching.BucketBatchByLengthDataset(
            self, column_names, bucket_boundaries, bucket_batch_sizes, element_length_function, *padding
        )

    def shuffle(self, buffer_size: int) -> Dataset:
        """Draw each row at random from a buffer that the following rows refill."""
        return ordering.ShuffleDataset(self, buffer_size)

    def repeat(self, count: int | None = None) -> Dataset:
        """Go through the rows `count` times, or for None and -1 without end."""
        return ordering.RepeatDataset(self, count)

    def skip(self, count: int) -> Dataset:
        """Leave out the first rows."""
        return ordering.SkipDataset(self, count)

    def take(self, count: int = -1) -> Dataset:
        """Keep only the first rows, or for -1 all."""
        return ordering.TakeDataset(self, count)

    def split(self, sizes: Sequence[int] | Sequence[float], randomize: bool = True) -> tuple[Dataset, ...]:
        """Return parts that never share a row, of the given sizes or shares. A seed always gives the same parts."""
        if self.is_sharded():
            raise RuntimeError("For 'split', the dataset must not be sharded. Split it first, and shard the parts.")
        total = self.get_dataset_size()
        order = np.arange(total)
        if check.boolean("split", "randomize", randomize):
            np.random.default_rng(config.get_seed()).shuffle(order)
        ends = list(itertools.accumulate(_split_sizes(sizes, total)))
        return tuple([self._part(np.sort(kept), randomize) for kept in np.split(order, ends[:-1])])

    def _part(self, positions: Any, is_random: bool) -> Dataset:
        return ordering.PartDataset(self, positions, is_random)

    def zip(self, datasets: Dataset | Sequence[Dataset]) -> Dataset:
        """Put other datasets' columns beside these, as far as the shortest goes."""
        return joining.ZipDataset([self, *(datasets if isinstance(datasets, tuple | list) else [datasets])])

    def concat(self, datasets: Dataset | Sequence[Dataset]) -> joining.ConcatDataset:
        """Follow these rows with those of other datasets that have the same columns."""
        return joining.ConcatDataset([self, *(datasets if isinstance(datasets, tuple | list) else [datasets])])

    __add__ = concat

    def flat_map(self, func: Callable[..., Dataset]) -> Dataset:
        """Join the datasets that `func` makes of each row's values."""
        return joining.ConcatDataset([func(*row) for row in self._arrays()])

    def apply(self, apply_func: Callable[[Dataset], Dataset]) -> Dataset:
        """Return the dataset that `apply_func` makes of this one."""
        return check.instance("apply", "the result of apply_func", apply_func(self), Dataset)

    def sync_wait(
        self, condition_name: str, num_batch: int = 1, callback: Callable[[Any], object] | None = None
    ) -> Dataset:
        """Make each row only when it is asked for, so that it sees what `sync_update` passed to `callback`."""
        return ordering.SyncWaitDataset(self, condition_name, num_batch, callback)

    def sync_update(self, condition_name: str, num_batch: int | None = None, data: Any = None) -> None:
        """Pass `data` to the callback of the `sync_wait` of that name."""
        callbacks = self.get_sync_notifiers()
        if condition_name not in callbacks:
            raise RuntimeError(f"For 'sync_update', there is no 'sync_wait' named {condition_name!r}.")
        callbacks[condition_name](data)

    def get_sync_notifiers(self) -> dict[str, Callable[[Any], object]]:
        """Return the callbacks of the pipeline's `sync_wait` operations by name."""
        return {name: notify for child in self.children for name, notify in child.get_sync_notifiers().items()}

    def is_sync(self) -> bool:
        """Whether the pipeline has a `sync_wait`."""
        return bool(self.get_sync_notifiers())

    def create_tuple_iterator(
        self, columns: list[str] | None = None, num_epochs: int = -1, output_numpy: bool = False, do_copy: bool = False
    ) -> TupleIterator:
        """Return an iterator that yields each row as a list."""
        return TupleIterator(self, columns, num_epochs, output_numpy)

    def create_dict_iterator(
        self, num_epochs: int = -1, output_numpy: bool = False, do_copy: bool = False
    ) -> DictIterator:
        """Return an iterator that yields each row as a dictionary."""
        return DictIterator(self, num_epochs, output_numpy)

    def __iter__(self) -> TupleIterator:
        return self.create_tuple_iterator(num_epochs=1)

    def _arrays(self) -> Iterator[list[Any]]:
        return TupleIterator(self, None, 1, output_numpy=True)

    def get_dataset_size(self) -> int:
        """Return the number of rows, or of batches, in an epoch."""
        if self.dataset_size is None:
            size = self._size()
            if size is None:
                run = Run(self._needs_lockstep())
                flow = self._plan(run)
                size = sum(chunk.size for chunk in (flow if flow.is_aligned else run.settle(flow)).open(0, None))
                run.close()
            self.dataset_size = size
        return self.dataset_size

    def __len__(self) -> int:
        return self.get_dataset_size()

    def __bool__(self) -> bool:
        return True

    def get_col_names(self) -> list[str]:
        """List the columns."""
        return self.children[0].get_col_names()

    def output_shapes(self, estimate: bool = False) -> list[list[int | None]]:
        """List the shapes in the first row. With `estimate`, extents that vary in the first rows are None."""
        rows = [[np.shape(value) for value in row] for row in self.take(8 if estimate else 1)._arrays()]
        return [[sizes[0] if len(set(sizes)) == 1 else None for sizes in zip(*shapes)] for shapes in zip(*rows)]

    def output_types(self) -> list[np.dtype[Any]]:
        """List the NumPy dtypes in the first row."""
        return [np.asarray(value).dtype for row in self.take(1)._arrays() for value in row]

    def get_batch_size(self) -> int:
        """Return the size of the last `batch`: 1 if there is none, and -1 if a function gives it."""
        return self.children[0].get_batch_size() if self.children else 1

    def get_repeat_count(self) -> int:
        """Return the count of the last `repeat`."""
        return self.children[0].get_repeat_count() if self.children else 1

    def num_classes(self) -> int | None:
        """Return the number of classes, if the source knows it."""
        return self.children[0].num_classes() if self.children else None

    def get_class_indexing(self) -> dict[str, Any]:
        """Return the labels by class name, if the source knows them."""
        return self.children[0].get_class_indexing() if self.children else {}

    def is_shuffled(self) -> bool:
        """Whether the order of rows is random."""
        return any(child.is_shuffled() for child in self.children)

    def is_sharded(self) -> bool:
        """Whether this is one rank's part of the rows."""
        return any(child.is_sharded() for child in self.children)

    def reset(self) -> None:
        """Do nothing: each iterator starts afresh."""

    def set_init_step(self, init_step: int) -> None:
        """Let iterators start after this many rows, counted over epochs, to resume training."""
        self._init_step = check.integer("set_init_step", "init_step", init_step, 0)

    def get_init_step(self) -> int:
        """Return the step at which iterators start."""
        return self._init_step

    def save(self, file_name: Location, num_files: int = 1, file_type: str = "mindrecord") -> None:
        """Write one epoch to MindRecord files."""
        from mindspore.mindrecord._saving import save_rows

        check.choice("save", "file_type", file_type, ["mindrecord"])
        save_rows((row for row in self.create_dict_iterator(1, output_numpy=True)), file_name, num_files)


def _split_sizes(sizes: Sequence[float], total: int) -> list[int]:
    if not isinstance(sizes, tuple | list) or not sizes or min(sizes) <= 0:
        raise ValueError(f"For 'split', 'sizes' must be a list of positive numbers, but got {sizes!r}.")
    if all(isinstance(size, int | np.integer) for size in sizes):
        counts = [int(size) for size in sizes]
    elif math.isclose(sum(sizes), 1, abs_tol=1e-5):
        counts = [round(share * total) for share in sizes]
        excess = sum(counts) - total
        counts[next((n for n, count in enumerate(counts) if count > excess), 0)] -= excess
    else:
        raise ValueError(f"For 'split', shares must add up to 1, but got {sizes}.")
    if sum(counts) != total or min(counts) < 1:
        raise RuntimeError(f"For 'split', the {total} rows cannot be split into parts of {sizes}.")
    return counts


def _set_training_dataset(dataset: Dataset) -> None:
    """Accept the hint that MindSpore's recovery from device failures takes."""


# The operations are subclasses of `Dataset`, so they can only be imported now.
from mindspore.dataset.engine import batching, joining, mapping, ordering  # noqa: E402
