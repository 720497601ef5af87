"""Where the random draws of datasets come from."""

from __future__ import annotations

import itertools
import os
import random
import threading
from collections.abc import Callable
from typing import TypeVar

import numpy as np
from numpy.random import mtrand

from mindspore.common import seed as global_seed

R = TypeVar("R")
SHARED_DEFAULT = 5489
"""The seed of what ranks must agree on, such as shards and splits, while none is set."""

_seed: int | None = None
_global_seeds_seen = 0
_iterators = itertools.count()


def _adopt(seed: int | None) -> None:
    global _seed, _global_seeds_seen, _iterators
    _seed, _global_seeds_seen, _iterators = seed, global_seed._times_set, itertools.count()


def choose(seed: int) -> None:
    """Seed datasets, and the global generators that users' transforms draw from."""
    _adopt(seed)
    random.seed(seed)
    np.random.seed(seed % 2**32)


def current() -> int | None:
    """Return the seed that was set last, for datasets or for everything."""
    if _global_seeds_seen != global_seed._times_set:
        _adopt(global_seed.get_seed())
    return _seed


def count_iterator() -> int:
    """Return how many iterators were made since the seed was set, and count one more."""
    current()
    return next(_iterators)


def derive(*numbers: int) -> int:
    """Return a seed that depends on all `numbers`, and is the same in every process."""
    return hash(numbers) % 2**63


class _GlobalDraws(random.Random):
    """Draws from NumPy's global generator."""

    def random(self) -> float:
        return np.random.random()


class _Task(threading.local):
    """The piece of work that this thread is doing for a pipeline."""

    seed: int | None = None
    generator: random.Random | None = None


_task, _global_draws = _Task(), _GlobalDraws()


def draws() -> random.Random:
    """Return the generator of built-in transforms: in a pipeline that of the rows in hand, otherwise NumPy's."""
    if _task.seed is None:
        return _global_draws
    if _task.generator is None:
        _task.generator = random.Random(_task.seed)
    return _task.generator


def array_draws() -> np.random.Generator:
    """Return a NumPy generator that is seeded from `draws`."""
    return np.random.default_rng(int(draws().random() * 2**53))


def with_draws(seed: int, work: Callable[[], R]) -> R:
    """Do `work`, during which built-in transforms in this thread draw from `seed`."""
    outer = _task.seed, _task.generator
    _task.seed, _task.generator = seed, None
    try:
        return work()
    finally:
        _task.seed, _task.generator = outer


_spare_generators: list[np.random.MT19937] = []
_borrowers: dict[int, int] = {}
"""By process, the thread that has put the global generators aside."""


def with_globals(seed: int, work: Callable[[], R]) -> R:
    """Do `work` with the global generators of Python and NumPy started from `seed`, and then put them back.

    While another thread is doing so, `work` shares that thread's draws; two threads would put back each other's.
    """
    process, thread = os.getpid(), threading.get_ident()
    is_nested = _borrowers.get(process) == thread
    if _borrowers.setdefault(process, thread) != thread:
        return work()
    python_state, numpy_generator = random.getstate(), mtrand.get_bit_generator()
    spare = _spare_generators.pop() if _spare_generators else np.random.MT19937()
    try:
        mtrand.set_bit_generator(spare)
        np.random.seed((seed ^ seed >> 32) % 2**32)
        random.seed(seed + 1)
        return work()
    finally:
        random.setstate(python_state)
        mtrand.set_bit_generator(numpy_generator)
        _spare_generators.append(spare)
        if not is_nested:
            del _borrowers[process]


def globals_state() -> object:
    """Return a value that changes with every draw from the global generators."""
    return random.getstate(), mtrand.get_bit_generator().state["state"]["pos"]
