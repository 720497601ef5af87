"""The bases of the datasets that have rows of their own."""

from __future__ import annotations

import copy
from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np

from mindspore.dataset import _checks, config
from mindspore.dataset.engine._chunks import Chunk, Column, Row, from_rows
from mindspore.dataset.engine._flow import Flow, Run, Stage
from mindspore.dataset.engine.datasets import Dataset
from mindspore.dataset.engine.samplers import (
    DistributedSampler,
    Population,
    RandomSampler,
    Sampler,
    SequentialSampler,
    Shuffle,
    select_sampler,
    shuffle_mode,
)
from sporeling.base import check
from sporeling.ir.graph import Array

Sampling = Sampler | Iterable[int] | None


class MappableDataset(Dataset):
    """A source with random access, whose `sampler` chooses the rows of each epoch.

    A subclass sets `column_names`, and defines `_total` and either `_row` or `_load`.
    """

    column_names: list[str]
    _reads_files = True
    _subset: Array | None = None
    """The rows that `split` gave to this part."""

    def __init__(
        self,
        num_parallel_workers: int | None = None,
        sampler: Sampling = None,
        num_samples: int | None = None,
        shuffle: bool | Shuffle | None = None,
        num_shards: int | None = None,
        shard_id: int | None = None,
        cache: object = None,
    ) -> None:
        super().__init__(None, num_parallel_workers, cache)
        self.num_samples, self.num_shards, self.shard_id = num_samples, num_shards, shard_id
        self.sampler = select_sampler(num_samples, sampler, shuffle, num_shards, shard_id)

    def _total(self) -> int:
        raise NotImplementedError

    def _row(self, index: int) -> Row:
        raise NotImplementedError

    def _load(self, indices: list[int]) -> list[Column]:
        return from_rows([self._row(index) for index in indices]).columns

    def _labels(self, name: str) -> Array:
        """Return a column's value for every row."""
        (position,) = _checks.positions("PKSampler", [name], self.column_names)
        return np.array([self._load([index])[position][0] for index in range(self._total())])

    def _indices(self, generator: np.random.Generator, shared: np.random.Generator, is_counting: bool = False) -> Array:
        subset = self._subset
        if subset is None:
            return self.sampler._indices(Population(self._total(), generator, shared, self._labels), is_counting)
        population = Population(len(subset), generator, shared, lambda name: self._labels(name)[subset])
        return subset[self.sampler._indices(population, is_counting)]

    def _fixed_indices(self) -> Array:
        generator = np.random.default_rng(config.get_seed())
        return self._indices(generator, generator, is_counting=True)

    def _load_chunk(self, chunk: Chunk) -> Chunk:
        return chunk.holding(self._load(list(chunk.columns[0])))

    def _stage(self) -> Stage:
        return Stage(self._load_chunk, workers=self.num_parallel_workers, is_rowwise=self._reads_files)

    def _plan(self, run: Run) -> Flow:
        own, shared = run.orders(), run.orders(is_shared=True)

        def open_(epoch: int, rows: int | None) -> Iterator[Chunk]:
            # Whatever a shard's sampler draws from must be in the same order on all ranks.
            indices, step = self._indices((shared if self.is_sharded() else own)(epoch), shared(epoch)), rows or 1
            for start in range(0, len(indices), step):
                part = indices[start : start + step].tolist()
                yield Chunk([part], len(part))

        return Flow(open_, (self._stage(),))

    def _size(self) -> int | None:
        return len(self._fixed_indices())

    def _part(self, positions: Array, is_random: bool) -> Dataset:
        part = copy.copy(self)
        part._subset = self._fixed_indices()[positions]
        part.use_sampler(RandomSampler() if is_random or self.is_shuffled() else SequentialSampler())
        return part

    def get_col_names(self) -> list[str]:
        return list(self.column_names)

    def use_sampler(self, new_sampler: Sampler) -> None:
        """Replace the sampler."""
        self.sampler, self.dataset_size = check.instance("use_sampler", "new_sampler", new_sampler, Sampler), None

    def add_sampler(self, new_sampler: Sampler) -> None:
        """Let `new_sampler` choose among the rows that the present sampler chooses."""
        check.instance("add_sampler", "new_sampler", new_sampler, Sampler).add_child(self.sampler)
        self.use_sampler(new_sampler)

    def is_shuffled(self) -> bool:
        return self.sampler.is_shuffled()

    def is_sharded(self) -> bool:
        return self.sampler.is_sharded()


SourceDataset = MappableDataset


class ArrayDataset(MappableDataset):
    """A source whose columns are arrays in memory, so that a batch is loaded in one step."""

    _reads_files = False
    _columns: Sequence[Array]

    def _total(self) -> int:
        return len(self._columns[0])

    def _load(self, indices: list[int]) -> list[Column]:
        rows = np.array(indices)
        return [column[rows] for column in self._columns]

    def _labels(self, name: str) -> Array:
        return self._columns[_checks.positions("PKSampler", [name], self.column_names)[0]]


class FileSampler(DistributedSampler):
    """Shuffles the rows of files whose numbers of rows `counts` gives, and gives each shard a stretch of them."""

    def __init__(
        self,
        counts: Callable[[], Sequence[int]],
        shuffle: bool | Shuffle | None,
        num_shards: int | None,
        shard_id: int | None,
        num_samples: int | None,
        equal_rows: bool = True,
    ) -> None:
        select_sampler(num_samples, None, shuffle, num_shards, shard_id)
        self.counts, self.mode, self.equal_rows = counts, shuffle_mode("Dataset", shuffle), equal_rows
        super().__init__(num_shards or 1, shard_id or 0, self.mode, num_samples)

    def _choose(self, population: Population) -> Array:
        order, generator = np.arange(population.size), population.generator
        files = np.split(order, np.cumsum(self.counts())[:-1])
        if self.mode is Shuffle.FILES:
            order = np.concatenate([files[position] for position in generator.permutation(len(files))])
        elif self.mode is Shuffle.INFILE:
            order = np.concatenate([generator.permutation(rows) for rows in files])
        elif self.mode is not Shuffle.FALSE:
            generator.shuffle(order)
        if self.equal_rows:
            order = np.resize(order, len(order) + -len(order) % self.num_shards)
        return np.array_split(order, self.num_shards)[self.shard_id]
