"""Samplers, which choose the rows of a source with random access and their order."""

from __future__ import annotations

import enum
import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from mindspore.dataset import _checks
from sporeling.base import check
from sporeling.ir.graph import Array


class Shuffle(enum.StrEnum):
    """How a source that reads files shuffles: only their order, only within each, or all rows."""

    FALSE = "false"
    ADAPTIVE = "adaptive"
    GLOBAL = "global"
    PARTIAL = "partial"
    FILES = "files"
    INFILE = "infile"


class Population(NamedTuple):
    """What a sampler draws from in one epoch."""

    size: int
    generator: np.random.Generator
    shared_generator: np.random.Generator
    """Gives the same numbers on all ranks."""
    labels: Callable[[str], Array]
    """Returns a column's value for each row."""


class Sampler:
    """The base of samplers. Subclasses define `__iter__`, which can read `dataset_size`, and may define `reset`."""

    num_samples: int | None = None
    dataset_size = 0
    child_sampler: Sampler | None = None

    def __init__(self, num_samples: int | None = None) -> None:
        self.num_samples = _checks.optional_count(type(self).__name__, "num_samples", num_samples)

    def __iter__(self) -> Iterator[int]:
        raise NotImplementedError(f"'{type(self).__name__}' must define '__iter__'.")

    def reset(self) -> None:
        """Prepare for the next epoch."""

    def add_child(self, sampler: Sampler) -> None:
        """Choose among the rows that `sampler` chose."""
        self.child_sampler = sampler

    def get_child(self) -> Sampler | None:
        """Return the sampler that chooses first."""
        return self.child_sampler

    def get_num_samples(self) -> int | None:
        """Return the least limit on the number of rows that this sampler and its children have."""
        limits = [self.num_samples, self.child_sampler and self.child_sampler.get_num_samples()]
        return min((limit for limit in limits if isinstance(limit, int) and limit), default=None)

    def is_shuffled(self) -> bool:
        """Whether the order is random."""
        return self.child_sampler is not None and self.child_sampler.is_shuffled()

    def is_sharded(self) -> bool:
        """Whether the rows are one rank's part."""
        return self.child_sampler is not None and self.child_sampler.is_sharded()

    def _choose(self, population: Population) -> Array:
        self.dataset_size = population.size
        chosen = np.array(list(itertools.islice(self, self.num_samples or None)))
        if chosen.size and (chosen.ndim > 1 or chosen.dtype.kind not in "iu"):
            raise TypeError(f"For '{type(self).__name__}', a sampler's indices must be ints, but got {chosen}.")
        return chosen.astype(np.int64)

    def _indices(self, population: Population, is_counting: bool = False) -> Array:
        """Return an epoch's rows. Merely counting them does not end an epoch."""
        if self.child_sampler is None:
            among, inner = None, population
        else:
            among = self.child_sampler._indices(population, is_counting)
            inner = population._replace(size=len(among), labels=lambda name: population.labels(name)[among])
        chosen = self._choose(inner)[: self.num_samples or None] if inner.size else np.arange(0)
        if not is_counting:
            self.reset()
        if len(chosen) and not 0 <= chosen.min() <= chosen.max() < inner.size:
            wrong = chosen[(chosen < 0) | (chosen >= inner.size)][0]
            raise RuntimeError(f"A sampler's indices must be in [0, {inner.size}), but got {wrong}.")
        return chosen if among is None else among[chosen]


BuiltinSampler = Sampler


class IterSampler(Sampler):
    """Takes the indices that an iterable yields in each epoch."""

    def __init__(self, sampler: Iterable[int], num_samples: int | None = None) -> None:
        super().__init__(num_samples)
        self.sampler = sampler if hasattr(sampler, "__len__") or iter(sampler) is not sampler else _Replayed(sampler)

    def __iter__(self) -> Iterator[int]:
        return iter(self.sampler)


class _Replayed:
    """Makes an iterator, which counting the rows would use up, iterable again and again."""

    def __init__(self, iterator: Iterable[int]) -> None:
        self.iterator = iterator

    def __iter__(self) -> Iterator[int]:
        if not hasattr(self.iterator, "gi_frame") and hasattr(self.iterator, "__dict__"):
            return iter(self.iterator)
        self.iterator, copy = itertools.tee(self.iterator)
        return copy


class SequentialSampler(Sampler):
    """Takes the rows in order, from `start_index`."""

    def __init__(self, start_index: int | None = None, num_samples: int | None = None) -> None:
        super().__init__(num_samples)
        self.start_index = _checks.optional_count("SequentialSampler", "start_index", start_index) or 0

    def _choose(self, population: Population) -> Array:
        if self.start_index >= population.size:
            raise RuntimeError(
                f"For 'SequentialSampler', 'start_index' must be below {population.size}, but got {self.start_index}."
            )
        return np.arange(self.start_index, population.size)


class RandomSampler(Sampler):
    """Takes rows at random, no more than there are."""

    def __init__(
        self, replacement: bool = False, num_samples: int | None = None, shuffle: Shuffle = Shuffle.GLOBAL
    ) -> None:
        super().__init__(num_samples)
        self.replacement = check.boolean("RandomSampler", "replacement", replacement)
        if shuffle is Shuffle.FALSE or not isinstance(shuffle, Shuffle):
            raise TypeError(f"For 'RandomSampler', 'shuffle' must be a Shuffle other than FALSE, but got {shuffle!r}.")
        if shuffle in (Shuffle.FILES, Shuffle.INFILE):
            raise NotImplementedError(f"For 'RandomSampler', {shuffle!r} is not supported. Give it to the dataset.")

    def _choose(self, population: Population) -> Array:
        size, generator = population.size, population.generator
        return generator.integers(size, size=size) if self.replacement else generator.permutation(size)

    def is_shuffled(self) -> bool:
        return True


class SubsetSampler(Sampler):
    """Takes the rows at `indices`, in that order."""

    def __init__(self, indices: Iterable[int] | int, num_samples: int | None = None) -> None:
        super().__init__(num_samples)
        self.indices = list(indices) if isinstance(indices, Iterable) else [indices]
        check.integers(type(self).__name__, "indices", self.indices)

    def _choose(self, population: Population) -> Array:
        return np.array(self.indices, np.int64)


class SubsetRandomSampler(SubsetSampler):
    """Takes the rows at `indices`, in a random order."""

    def _choose(self, population: Population) -> Array:
        return population.generator.permutation(super()._choose(population))

    def is_shuffled(self) -> bool:
        return True


class WeightedRandomSampler(Sampler):
    """Draws rows with chances in proportion to `weights`, no more than there are."""

    def __init__(self, weights: Sequence[float], num_samples: int | None = None, replacement: bool = True) -> None:
        super().__init__(num_samples)
        self.weights = np.array(weights, np.float64, ndmin=1)
        self.replacement = check.boolean("WeightedRandomSampler", "replacement", replacement)
        if not (np.isfinite(self.weights).all() and self.weights.any() and self.weights.min() >= 0):
            raise RuntimeError("For 'WeightedRandomSampler', 'weights' must be finite, at least 0, and not all 0.")

    def _choose(self, population: Population) -> Array:
        if len(self.weights) > population.size:
            raise RuntimeError(
                f"For 'WeightedRandomSampler', there are {len(self.weights)} 'weights' for {population.size} rows."
            )
        count = population.size if self.replacement else np.count_nonzero(self.weights)
        chances = self.weights / self.weights.sum()
        size = min(count, self.num_samples or count)
        return population.generator.choice(len(chances), size, self.replacement, chances)

    def is_shuffled(self) -> bool:
        return True


class PKSampler(Sampler):
    """Takes `num_val` rows of each class, using a class's rows again if it has fewer."""

    def __init__(
        self,
        num_val: int,
        num_class: int | None = None,
        shuffle: bool = False,
        class_column: str = "label",
        num_samples: int | None = None,
    ) -> None:
        super().__init__(num_samples)
        if num_class is not None:
            raise NotImplementedError("For 'PKSampler', 'num_class' is not supported.")
        self.num_val = check.positive_int("PKSampler", "num_val", num_val)
        self.shuffle, self.class_column = check.boolean("PKSampler", "shuffle", shuffle), class_column

    def _choose(self, population: Population) -> Array:
        labels = population.labels(self.class_column)
        order = population.generator.permutation(len(labels)) if self.shuffle else np.arange(len(labels))
        order = order[np.argsort(labels[order], kind="stable")]
        classes = np.split(order, np.unique(labels[order], return_index=True)[1][1:])
        chosen = np.stack([np.resize(rows, self.num_val) for rows in classes])
        return (population.generator.permutation(chosen) if self.shuffle else chosen).ravel()

    def is_shuffled(self) -> bool:
        return self.shuffle or super().is_shuffled()


class DistributedSampler(Sampler):
    """Takes every `num_shards`-th row. Shards wrap round to equal length, unless the rows start at shard `offset`."""

    def __init__(
        self,
        num_shards: int,
        shard_id: int,
        shuffle: bool | Shuffle = True,
        num_samples: int | None = None,
        offset: int = -1,
    ) -> None:
        super().__init__(num_samples)
        op = "DistributedSampler"
        self.num_shards = check.positive_int(op, "num_shards", num_shards)
        self.shard_id, self.offset = check.integer(op, "shard_id", shard_id), check.integer(op, "offset", offset)
        self.shuffle = shuffle_mode(op, shuffle) is not Shuffle.FALSE
        if not 0 <= shard_id < num_shards:
            raise ValueError(f"For '{op}', 'shard_id' must be in [0, {num_shards}), but got {shard_id}.")

    def _choose(self, population: Population) -> Array:
        size, shards = population.size, self.num_shards
        order = population.shared_generator.permutation(size) if self.shuffle else np.arange(size)
        if self.offset >= 0:
            return order[(self.shard_id - self.offset) % shards :: shards]
        return np.resize(order, size + -size % shards)[self.shard_id :: shards]

    def set_offset(self, offset: int) -> DistributedSampler:
        """Change `offset`."""
        self.offset = offset
        return self

    def is_shuffled(self) -> bool:
        return self.shuffle or super().is_shuffled()

    def is_sharded(self) -> bool:
        return self.num_shards > 1 or super().is_sharded()


def shuffle_mode(op: str, shuffle: bool | Shuffle | None) -> Shuffle:
    """Return the mode that a `shuffle` argument asks for. None shuffles."""
    if isinstance(shuffle, Shuffle):
        return shuffle
    return Shuffle.GLOBAL if shuffle is None or check.boolean(op, "shuffle", shuffle) else Shuffle.FALSE


def select_sampler(
    num_samples: int | None,
    input_sampler: Sampler | Iterable[int] | int | None,
    shuffle: bool | Shuffle | None,
    num_shards: int | None,
    shard_id: int | None,
) -> Sampler:
    """Return the sampler that a source's arguments describe."""
    if input_sampler is not None:
        if shuffle is not None or num_shards is not None or shard_id is not None:
            raise RuntimeError("A dataset takes either 'sampler', or 'shuffle', 'num_shards' and 'shard_id'.")
        if isinstance(input_sampler, Sampler):
            if num_samples is not None:
                raise RuntimeError("A dataset takes either a Sampler or 'num_samples', which the Sampler can have.")
            return input_sampler
        return IterSampler(input_sampler if isinstance(input_sampler, Iterable) else [input_sampler], num_samples)
    if (num_shards is None) != (shard_id is None):
        raise RuntimeError(f"'num_shards' and 'shard_id' go together, but got {num_shards} and {shard_id}.")
    mode = shuffle_mode("Dataset", shuffle)
    if num_shards is not None and shard_id is not None:
        return DistributedSampler(num_shards, shard_id, mode, num_samples)
    return SequentialSampler(None, num_samples) if mode is Shuffle.FALSE else RandomSampler(False, num_samples)
