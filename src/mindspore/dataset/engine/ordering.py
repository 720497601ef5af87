"""Operations that choose rows and their order."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from mindspore.dataset import config
from mindspore.dataset.engine._chunks import Chunk, Row, chunked, rows_of
from mindspore.dataset.engine._flow import Flow, Run
from mindspore.dataset.engine.datasets import Dataset
from sporeling.base import check
from sporeling.ir.graph import Array

_ENDLESS_STRIDE = 2**32
_BUFFERED_ROWS = 1024


def reorderable(dataset: Dataset, run: Run) -> Flow:
    """Plan `dataset` so that its stream can be reordered, with as much work as possible still pending."""
    flow = dataset._plan(run)
    return flow if flow.commutes else run.settle(flow)


def _buffered(rows: Iterator[Row], size: int, generator: np.random.Generator) -> Iterator[Row]:
    buffer = list(itertools.islice(rows, size))
    places = itertools.chain.from_iterable(generator.integers(size, size=256).tolist() for _ in itertools.count())
    for row, place in zip(rows, places):
        yield buffer[place]
        buffer[place] = row
    for place in generator.permutation(len(buffer)).tolist():
        yield buffer[place]
        buffer[place] = ()


def shuffled(flow: Flow, run: Run, buffer_size: int) -> Flow:
    """Shuffle a reorderable flow through a buffer."""
    orders = run.orders()

    def open_(epoch: int, rows: int | None) -> Iterator[Chunk]:
        return chunked(_buffered(rows_of(flow.open(epoch, rows)), buffer_size, orders(epoch)), rows or 1)

    return flow._replace(open=open_)


def mixed(flow: Flow, run: Run, size: int) -> Flow:
    """Shuffle a reorderable flow of `size` rows: wholly if they are yet to be loaded, and otherwise locally."""
    return shuffled(flow, run, max(size, 1) if flow.stages else _BUFFERED_ROWS)


def selected(chunks: Iterable[Chunk], is_kept: Array) -> Iterator[Chunk]:
    """Yield the rows at the positions where a mask is true."""
    start = 0
    for chunk in chunks:
        kept = np.flatnonzero(is_kept[start : start + chunk.size]).tolist()
        start += chunk.size
        if kept:
            yield chunk.pick(kept)


class ShuffleDataset(Dataset):
    """The result of `shuffle`."""

    def __init__(self, input_dataset: Dataset, buffer_size: int) -> None:
        super().__init__(input_dataset)
        self.buffer_size = check.integer("shuffle", "buffer_size", buffer_size, 2)

    def _plan(self, run: Run) -> Flow:
        return shuffled(reorderable(self.children[0], run), run, self.buffer_size)

    def is_shuffled(self) -> bool:
        return True


class RepeatDataset(Dataset):
    """The result of `repeat`. The size of an endless one is that of one pass."""

    def __init__(self, input_dataset: Dataset, count: int | None) -> None:
        super().__init__(input_dataset)
        self.count = -1 if count in (None, -1) else check.positive_int("repeat", "count", count)

    def _plan(self, run: Run) -> Flow:
        count = _ENDLESS_STRIDE if self.count < 0 else self.count
        with run.repeated(count):
            planned = self.children[0]._plan(run)
        if count == 1:
            return planned
        flow = planned if planned.is_aligned else run.settle(planned)

        def open_(epoch: int, rows: int | None) -> Iterator[Chunk]:
            for turn in range(epoch * count, (epoch + 1) * count):
                chunks = flow.open(turn, rows)
                first = next(chunks, None)
                if first is None:
                    return
                yield first
                yield from chunks

        return flow._replace(open=open_)

    def _size(self) -> int:
        return self.children[0].get_dataset_size() * abs(self.count)

    def get_repeat_count(self) -> int:
        return self.count


class SkipDataset(Dataset):
    """The result of `skip`."""

    def __init__(self, input_dataset: Dataset, count: int) -> None:
        super().__init__(input_dataset)
        self.count = check.integer("skip", "count", count, 0)

    def _plan(self, run: Run) -> Flow:
        flow = reorderable(self.children[0], run)

        def open_(epoch: int, rows: int | None) -> Iterator[Chunk]:
            left = self.count
            for chunk in flow.open(epoch, rows):
                if left < chunk.size:
                    yield chunk.part(left, chunk.size)
                left = max(left - chunk.size, 0)

        return flow._replace(open=open_)

    def _size(self) -> int:
        return max(self.children[0].get_dataset_size() - self.count, 0)


def is_endless(dataset: Dataset) -> bool:
    """Whether `dataset` repeats for ever."""
    if isinstance(dataset, TakeDataset) and dataset.count > 0:
        return False
    return (isinstance(dataset, RepeatDataset) and dataset.count < 0) or any(map(is_endless, dataset.children))


def _is_counted_cheaply(dataset: Dataset) -> bool:
    return all(map(_is_counted_cheaply, dataset.children)) and dataset._size() is not None


class TakeDataset(Dataset):
    """The result of `take`."""

    def __init__(self, input_dataset: Dataset, count: int) -> None:
        super().__init__(input_dataset)
        self.count = -1 if count == -1 else check.positive_int("take", "count", count)

    def _plan(self, run: Run) -> Flow:
        planned = self.children[0]._plan(run)
        if self.count < 0:
            return planned
        flow = planned if planned.is_aligned else run.settle(planned)

        def open_(epoch: int, rows: int | None) -> Iterator[Chunk]:
            left = self.count
            for chunk in flow.open(epoch, rows):
                yield chunk.part(0, left)
                left -= chunk.size
                if left <= 0:
                    return

        return flow._replace(open=open_)

    def _size(self) -> int | None:
        (child,) = self.children
        if self.count < 0:
            return child.get_dataset_size()
        # The child may be a generator without end, so it is never counted in full.
        return None if is_endless(child) or not _is_counted_cheaply(child) else min(self.count, len(child))


class PartDataset(Dataset):
    """A part that `split` made: the rows at some positions of one fixed order of the input."""

    def __init__(self, input_dataset: Dataset, positions: Array, is_random: bool) -> None:
        super().__init__(input_dataset)
        self._is_kept = np.zeros(len(input_dataset), bool)
        self._is_kept[positions] = True
        self._is_random, self._seed = is_random, config.get_seed()

    def _plan(self, run: Run) -> Flow:
        with run.fixed_order(self._seed):
            whole = reorderable(self.children[0], run)
        part = whole._replace(open=lambda epoch, rows: selected(whole.open(epoch, rows), self._is_kept))
        return mixed(part, run, self._size()) if self.is_shuffled() else part

    def _size(self) -> int:
        return int(self._is_kept.sum())

    def is_shuffled(self) -> bool:
        return self._is_random or super().is_shuffled()


class SyncWaitDataset(Dataset):
    """The result of `sync_wait`."""

    def __init__(
        self,
        input_dataset: Dataset,
        condition_name: str,
        num_batch: int,
        callback: Callable[[Any], object] | None = None,
    ) -> None:
        super().__init__(input_dataset)
        check.positive_int("sync_wait", "num_batch", num_batch)
        if condition_name in input_dataset.get_sync_notifiers():
            raise RuntimeError(f"For 'sync_wait', the name {condition_name!r} is already in use.")
        self._notifiers = {condition_name: callback or (lambda data: None)}

    def _plan(self, run: Run) -> Flow:
        return self.children[0]._plan(run)

    def _needs_lockstep(self) -> bool:
        return True

    def get_sync_notifiers(self) -> dict[str, Callable[[Any], object]]:
        return {**super().get_sync_notifiers(), **self._notifiers}
