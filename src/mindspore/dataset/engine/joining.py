"""Operations on several datasets."""

from __future__ import annotations

import builtins
import functools
import itertools
from collections.abc import Iterator, Sequence

import numpy as np

from mindspore.dataset.engine import ordering
from mindspore.dataset.engine._chunks import Chunk, chunked, rows_of
from mindspore.dataset.engine._flow import Flow, Run
from mindspore.dataset.engine.datasets import Dataset
from mindspore.dataset.engine.samplers import DistributedSampler, RandomSampler, Sampler
from sporeling.ir.graph import Array


class ZipDataset(Dataset):
    """The result of `zip`."""

    def get_col_names(self) -> list[str]:
        names = [name for child in self.children for name in child.get_col_names()]
        if len(set(names)) < len(names):
            raise RuntimeError(f"For 'zip', the columns need distinct names, but got {names}. Use 'rename'.")
        return names

    def _plan(self, run: Run) -> Flow:
        flows = [run.settle(child._plan(run)) for child in self.children]

        def open_(epoch: int, rows: int | None) -> Iterator[Chunk]:
            beside = builtins.zip(*[rows_of(flow.open(epoch, rows)) for flow in flows])
            return chunked((list(itertools.chain(*parts)) for parts in beside), rows or 1)

        return Flow(open_)

    def _size(self) -> int:
        sizes = [len(child) for child in self.children if not ordering.is_endless(child)]
        return min(sizes or map(len, self.children))


def zip(datasets: Sequence[Dataset]) -> ZipDataset:
    """Put the datasets' columns side by side, as far as the shortest goes."""
    if not isinstance(datasets, tuple | list) or len(datasets) < 2:
        raise ValueError(f"For 'zip', 'datasets' must be a tuple of at least two datasets, but got {datasets!r}.")
    return ZipDataset(datasets)


def _masked(flow: Flow, is_kept: Array, epoch: int, rows: int | None) -> Iterator[Chunk]:
    return ordering.selected(flow.open(epoch, rows), is_kept)


class ConcatDataset(Dataset):
    """The result of `concat`."""

    def __init__(self, datasets: Sequence[Dataset]) -> None:
        super().__init__(datasets)
        self.sampler: Sampler | None = None
        self.children = [
            part
            for child in self.children
            for part in (child.children if isinstance(child, ConcatDataset) and child.sampler is None else [child])
        ]

    def use_sampler(self, sampler: Sampler) -> None:
        """Shard the joined rows with a `DistributedSampler`, or mix them with a `RandomSampler`."""
        if not isinstance(sampler, DistributedSampler | RandomSampler):
            raise TypeError(f"For 'concat', the sampler must be distributed or random, but got {sampler!r}.")
        if sampler.num_samples or getattr(sampler, "replacement", False):
            raise ValueError("For 'concat', the sampler must have neither 'num_samples' nor 'replacement'.")
        self.sampler, self.dataset_size = sampler, None

    def get_col_names(self) -> list[str]:
        first, *others = [child.get_col_names() for child in self.children]
        for names in others:
            if sorted(names) != sorted(first):
                raise RuntimeError(f"For 'concat', the datasets need the same columns, but got {first} and {names}.")
        return first

    def _masks(self) -> list[Array]:
        """Say for each child which of its rows belong to this shard."""
        ends = list(itertools.accumulate(map(len, self.children)))
        is_kept, sampler = np.ones(ends[-1], bool), self.sampler
        if isinstance(sampler, DistributedSampler):
            is_kept = np.arange(ends[-1]) % sampler.num_shards == sampler.shard_id
        return np.split(is_kept, ends[:-1])

    def _plan(self, run: Run) -> Flow:
        children = [child.project(self.get_col_names()) for child in self.children]
        if self.sampler is None:
            flows = [run.settle(child._plan(run)) for child in children]
            return Flow(lambda epoch, rows: itertools.chain.from_iterable(flow.open(epoch, rows) for flow in flows))
        masks, flows, orders, is_random = self._masks(), [], run.orders(), self.is_shuffled()
        for child, mask in builtins.zip(children, masks):
            with run.fixed_order(run.shared_seed):
                whole = ordering.reorderable(child, run)
            part = whole._replace(open=functools.partial(_masked, whole, mask))
            flows.append(run.settle(ordering.mixed(part, run, len(mask)) if is_random else part))

        def open_(epoch: int, rows: int | None) -> Iterator[Chunk]:
            turns = np.repeat(np.arange(len(flows)), [mask.sum() for mask in masks])
            streams = [rows_of(flow.open(epoch, rows)) for flow in flows]
            order = orders(epoch).permutation(turns) if is_random else turns
            return chunked((next(streams[turn]) for turn in order), rows or 1)

        return Flow(open_)

    def _size(self) -> int:
        return sum(int(mask.sum()) for mask in self._masks())

    def is_shuffled(self) -> bool:
        return super().is_shuffled() or (self.sampler is not None and self.sampler.is_shuffled())

    def is_sharded(self) -> bool:
        return super().is_sharded() or isinstance(self.sampler, DistributedSampler)
