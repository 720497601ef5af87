"""The plan of a pipeline for one iterator, and its execution.

A dataset plans a `Flow`: a stream of chunks, and stages that are still to be applied to each. A source with random
access streams only indices, and its first stage loads them. So an operation that just orders or groups rows can act on
the indices, and one worker can then take a batch from its files to its final arrays.
"""

from __future__ import annotations

import collections
import contextlib
import enum
import functools
import itertools
import secrets
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from typing import NamedTuple

import numpy as np

from mindspore import _groups
from mindspore.dataset import _seeds, config
from mindspore.dataset.engine import _workers
from mindspore.dataset.engine._chunks import Chunk
from sporeling.base.settings import settings, usable_cores

TASK_ROWS = 64
"""The most rows that are loaded or mapped together, unless they come from memory."""
_THREAD_SECONDS, _THREAD_SECONDS_PER_ROW = 5e-4, 3e-5
"""Work that takes less than either is not worth handing to a thread."""


class Code(enum.Enum):
    """Whose code a stage runs, which limits where it may run."""

    BUILT_IN = enum.auto()
    HERE = enum.auto()
    """Users' code that stays in the thread that iterates."""
    THREADS = enum.auto()
    PROCESSES = enum.auto()


class Stage(NamedTuple):
    """One step of the work on a chunk."""

    apply: _workers.Work
    code: Code = Code.BUILT_IN
    workers: int | None = None
    keeps_rows: bool = True
    """Whether each row gives exactly one."""
    is_rowwise: bool = False
    """Whether it reads files or runs users' code, so that a row may be large and slow."""


def user_stage(apply: _workers.Work, workers: int | None, in_processes: bool, keeps_rows: bool = True) -> Stage:
    """Return a stage of users' code. It leaves the iterating thread only if it asks for several workers."""
    wanted = workers or (config.get_num_parallel_workers() if in_processes else 1)
    code = Code.HERE if wanted == 1 else Code.PROCESSES if in_processes else Code.THREADS
    return Stage(apply, code, wanted, keeps_rows, True)


Open = Callable[[int, int | None], Iterator[Chunk]]
"""Given an epoch and the number of rows that its reader would like in a chunk, if it cares, starts a stream."""


class Flow(NamedTuple):
    """Rows that are partly made."""

    open: Open
    stages: tuple[Stage, ...] = ()

    def then(self, stage: Stage) -> Flow:
        """Add a stage."""
        return Flow(self.open, (*self.stages, stage))

    @property
    def is_aligned(self) -> bool:
        """Whether the stream has a row for each row of the result."""
        return all(stage.keeps_rows for stage in self.stages)

    @property
    def commutes(self) -> bool:
        """Whether the stream may be reordered in place of the result. Users' code may depend on the order of calls."""
        return self.is_aligned and all(stage.code is Code.BUILT_IN for stage in self.stages)


class Run:
    """What the parts of one iterator's pipeline share."""

    def __init__(self, in_lockstep: bool = False) -> None:
        seed = _seeds.current()
        self.is_seeded = seed is not None
        self.seed = secrets.randbits(63) if seed is None else seed
        self.shared_seed = config.get_seed()
        self.user_seed = _seeds.derive(self.seed, _seeds.count_iterator())
        self.rank = _groups.world().rank if _groups.GlobalComm.INITED else 0
        self.in_lockstep = in_lockstep or config.get_debug_mode()
        """Whether rows are made only when they are asked for."""
        self.passes = 1
        """How often, in each epoch, the `repeat`s after the part that is being planned go through it."""
        self._crews: list[_Crew] = []
        self._parts = itertools.count()
        self._fixed: tuple[int, Iterator[int]] | None = None

    def orders(self, is_shared: bool = False) -> Callable[[int], np.random.Generator]:
        """Return a generator for each epoch, to order rows with. Shared ones are the same on all ranks."""
        if self._fixed is not None:
            fixed = self._fixed[0], next(self._fixed[1])
            return lambda epoch: np.random.default_rng(fixed)
        seeds = [self.shared_seed if is_shared else self.seed, self.new_part()]
        return lambda epoch: np.random.default_rng([*seeds, epoch])

    @contextlib.contextmanager
    def fixed_order(self, seed: int) -> Iterator[None]:
        """Give what is planned in this block an order that depends on `seed` alone, in any pipeline and epoch."""
        outer, self._fixed = self._fixed, (seed, itertools.count())
        yield
        self._fixed = outer

    @contextlib.contextmanager
    def repeated(self, count: int) -> Iterator[None]:
        """Tell what is planned in this block that `count` of its passes make one."""
        self.passes *= count
        yield
        self.passes //= count

    def seeded(self, chunks: Callable[[], Iterator[Chunk]], epoch: int, part: int) -> Iterator[Chunk]:
        """Yield chunks that users' code makes, giving that code random numbers of its own if a seed is set."""
        if not self.is_seeded:
            yield from chunks()
            return
        seeds = (_seeds.derive(self.user_seed, self.rank, part, epoch, number) for number in itertools.count())
        stream = _seeds.with_globals(next(seeds), chunks)
        while (chunk := _seeds.with_globals(next(seeds), lambda: next(stream, None))) is not None:
            yield chunk

    def new_part(self) -> int:
        """Return a number that no other part of the pipeline has."""
        return next(self._parts)

    def settle(self, flow: Flow) -> Flow:
        """Return a flow whose stream is the result of `flow`."""
        if not flow.stages:
            return flow
        part, is_rowwise = self.new_part(), any(stage.is_rowwise for stage in flow.stages)
        crews = [_Crew(self, group) for group in _grouped(flow.stages)]
        self._crews += crews
        seed, rank = self.seed, self.rank

        def open_(epoch: int, rows: int | None) -> Iterator[Chunk]:
            size = min(rows or 1, TASK_ROWS) if is_rowwise else rows or 32
            stream: Iterator[Chunk] = (
                Chunk(chunk.columns, chunk.size, _seeds.derive(seed, rank, part, epoch, number), epoch, number)
                for number, chunk in enumerate(flow.open(epoch, size))
            )
            for crew in crews:
                stream = (chunk for chunk in crew.process(stream) if chunk.size)
            return stream

        return Flow(open_)

    def close(self) -> None:
        """Stop all workers."""
        for crew in self._crews:
            crew.close()


def _grouped(stages: Sequence[Stage]) -> list[list[tuple[int, Stage]]]:
    """Cut numbered stages into runs that have one place. Built-in stages join users' code that has workers."""
    groups: list[list[tuple[int, Stage]]] = []
    for position, stage in enumerate(stages):
        codes = {stage.code, *[member.code for _, member in groups[-1]]} if groups else set()
        if len(codes) == 1 or codes == {Code.BUILT_IN, Code.PROCESSES}:
            groups[-1].append((position, stage))
        else:
            groups.append([(position, stage)])
    return groups


def _work(stages: Sequence[tuple[int, Stage]], user_seed: int, seeds_globals: bool, chunk: Chunk) -> Chunk:
    for position, stage in stages:
        step, seed = functools.partial(stage.apply, chunk), _seeds.derive(chunk.seed, position)
        if stage.code is not Code.BUILT_IN:
            seed = _seeds.derive(seed, user_seed)
            if seeds_globals:
                step = functools.partial(_seeds.with_globals, seed, step)
        chunk = _seeds.with_draws(seed, step)
        if not chunk.size:
            break
    return chunk


class _Crew:
    """Applies a run of stages to a stream, in order: here, or ahead of time on threads or processes."""

    def __init__(self, run: Run, stages: list[tuple[int, Stage]]) -> None:
        codes = {stage.code for _, stage in stages}
        asked = max(stage.workers or 0 for _, stage in stages) or config.get_num_parallel_workers()
        neighbours = len(_groups.world().neighbours) if _groups.GlobalComm.INITED else 1
        self.count = min(asked, max(usable_cores() // neighbours, settings.threads))
        self.forks = Code.PROCESSES in codes and self.count > 1 and _workers.can_fork()
        self.stays = run.in_lockstep or Code.HERE in codes
        self.must_watch = run.is_seeded and codes != {Code.BUILT_IN}
        self.stages, self.user_seed, self.is_seeded = stages, run.user_seed, run.is_seeded
        self.pool: _workers.Pool | None = None
        self.slow_tasks = 0

    def close(self) -> None:
        if self.pool is not None:
            self.pool.close()
            self.pool = None

    def _start(self) -> None:
        work = functools.partial(_work, self.stages, self.user_seed, self.forks)
        self.pool = _workers.Pool(work, self.count, self.forks)

    def _watched(self, apply: _workers.Work, chunk: Chunk) -> Chunk:
        """Threads share the global generators, so code that draws from them under a seed has to stay here."""
        before = _seeds.globals_state()
        result = apply(chunk)
        self.stays |= _seeds.globals_state() != before
        return result

    def _try_here(self, chunk: Chunk) -> Chunk:
        """Do a task here, and start threads if that shows them to be safe and worth their cost."""
        stages = self.stages
        if self.must_watch:
            stages = [(n, s._replace(apply=functools.partial(self._watched, s.apply))) for n, s in stages]
        start = time.perf_counter()
        result = _work(stages, self.user_seed, self.is_seeded, chunk)
        ratio = (time.perf_counter() - start) / max(_THREAD_SECONDS, _THREAD_SECONDS_PER_ROW * chunk.size)
        self.slow_tasks = self.slow_tasks + 1 if ratio > 1 else 0
        if not self.stays and (self.slow_tasks >= 3 or (ratio > 10 and not self.must_watch)):
            self._start()
        return result

    def process(self, chunks: Iterator[Chunk]) -> Iterator[Chunk]:
        while self.pool is None:
            chunk = next(chunks, None)
            if chunk is None:
                return
            if self.stays:
                yield _work(self.stages, self.user_seed, self.is_seeded, chunk)
            elif self.forks:
                # By now the source has its index, which the processes inherit. Users' code is not tried here first,
                # since they would all share any file that it opened.
                self._start()
                chunks = itertools.chain([chunk], chunks)
            else:
                yield self._try_here(chunk)
        yield from _ahead(self.pool, chunks, self.count + min(config.get_prefetch_size(), self.count + 1))


def _ahead(pool: _workers.Pool, chunks: Iterator[Chunk], depth: int) -> Iterator[Chunk]:
    """Yield the results in order, keeping `depth` tasks under way. An error comes after the rows before it."""
    pending: collections.deque[Future[Chunk]] = collections.deque()
    try:
        while True:
            try:
                pending.extend(map(pool.submit, itertools.islice(chunks, depth - len(pending))))
            except Exception as error:
                pending.append(Future())
                pending[-1].set_exception(error)
                chunks = iter(())
            if not pending:
                return
            yield pending.popleft().result()
    finally:
        for future in pending:
            future.cancel()
