"""Runs a plan as CUDA graphs, so that a whole step costs the host a few calls."""

from __future__ import annotations

import warnings
import weakref
from collections.abc import Callable, Collection, Sequence
from functools import partial
from itertools import groupby

from sporeling.backends.cuda.api import CudaError
from sporeling.backends.cuda.gpu import Recording
from sporeling.backends.cuda.memory import Block
from sporeling.backends.cuda.plan import ALIGNMENT, Action, Plan
from sporeling.base.shapes import round_up

_RESTLESS = 8
"""An input that moves twice within so many calls, such as a batch of data, is expected to go on moving."""


def _run_all(actions: Sequence[Action], bases: Sequence[int]) -> None:
    for action in actions:
        action(bases)


class Replayer:
    """A graph holds its addresses. So results, and inputs that keep moving, get fixed places after the arena."""

    def __init__(self, plan: Plan, spans: Sequence[tuple[int, int]], written: Collection[int]) -> None:
        self._plan, self._written, self._inputs = plan, written, len(spans)
        self._spans = [*spans, *[(0, nbytes) for nbytes in plan.fresh]]
        self._places: dict[int, int] = {}
        self._nbytes = round_up(plan.arena_bytes, ALIGNMENT)
        for slot in range(len(spans), len(self._spans)):
            self._settle(slot)
        self._calls, self._moved = 0, dict[int, int]()
        self._given: list[int] = []
        self._bases: list[int] = []
        self._workspace: weakref.ref[Block] | None = None
        self._parts: list[Callable[[], None]] = []

    def _settle(self, slot: int) -> None:
        start, nbytes = self._spans[slot]
        self._places[slot] = self._nbytes + round_up(-start, ALIGNMENT)
        self._nbytes = round_up(self._places[slot] + start + nbytes, ALIGNMENT)

    def _watch(self, inputs: list[int]) -> None:
        self._calls += 1
        for slot in [at for at, (now, before) in enumerate(zip(inputs, self._given)) if now != before]:
            is_restless = self._calls - self._moved.get(slot, -_RESTLESS) < _RESTLESS
            if is_restless and slot not in self._places and slot not in self._written:
                self._settle(slot)
            self._moved[slot] = self._calls
        self._given = inputs

    def __call__(self, addresses: list[int]) -> None:
        """Run, given the addresses of the inputs and of the results' memory."""
        self._watch(addresses[: self._inputs])
        workspace = self._plan.gpu.pool.workspace(self._nbytes)
        bases = [*addresses, workspace.address]
        for slot, offset in self._places.items():
            bases[slot] = workspace.address + offset
        self._copy(bases, addresses, [slot for slot in self._places if slot < self._inputs])
        # A graph's copies and fills may be tied to the allocation, and not only to its address.
        if bases != self._bases or self._workspace != weakref.ref(workspace):
            # Libraries load their kernels in the first run, and addresses that are new may not come again.
            self._plan.run(bases)
            self._parts, self._bases, self._workspace = [], bases, weakref.ref(workspace)
        else:
            self._parts = self._parts or self._record(bases)
            for part in self._parts:
                part()
        self._copy(addresses, bases, range(self._inputs, len(addresses)))

    def _copy(self, targets: Sequence[int], sources: Sequence[int], slots: Collection[int]) -> None:
        for slot in slots:
            start, nbytes = self._spans[slot]
            self._plan.gpu.copy(targets[slot] + start, sources[slot] + start, nbytes)

    def _record(self, bases: Sequence[int]) -> list[Callable[[], None]]:
        parts: list[Callable[[], None]] = []
        for waits, run in groupby(zip(self._plan.steps, self._plan.actions), key=lambda pair: pair[0].waits):
            enqueue = partial(_run_all, [action for _, action in run], bases)
            try:
                parts.append(enqueue if waits else Recording(self._plan.gpu, enqueue))
            except CudaError as error:  # As when another library's thread waits for the whole device meanwhile.
                warnings.warn(f"A CUDA graph could not be recorded, so calls cost more: {error}", RuntimeWarning, 1)
                parts.append(enqueue)
        return parts
