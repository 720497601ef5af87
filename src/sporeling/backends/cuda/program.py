"""A compiled graph that runs on a GPU's arrays."""

from __future__ import annotations

from functools import cached_property, reduce
from time import perf_counter

from sporeling.backends import profile
from sporeling.backends.cuda.arrays import DeviceArray, span
from sporeling.backends.cuda.builder import WIDEST
from sporeling.backends.cuda.gpu import Event
from sporeling.backends.cuda.plan import Plan
from sporeling.backends.cuda.replay import Replayer
from sporeling.backends.devices import GpuTarget
from sporeling.compiler.layout import Request

_WORTH_RECORDING = 4
"""With fewer steps, copying to and from a CUDA graph's fixed places takes more calls than it saves."""


class Program:
    """A call queues the work and returns, unless it has to wait for a check."""

    def __init__(self, request: Request, specialized: bool, target: GpuTarget) -> None:
        self._request, self._specialized, self._target, self.gpu = request, specialized, target, target.gpu
        with self.gpu:
            self._plan = Plan(request, target, specialized, aligned=True)
        self.strides = [result.strides for _, result in self._plan.results]
        self.labels = [step.label for step in self._plan.steps]
        specs = [value.spec for value in request.graph.inputs]
        self._wide = [slot for slot, spec in enumerate(specs) if spec.size > 1]
        spans, is_long = list(map(span, specs, request.strides)), len(self._plan.steps) >= _WORTH_RECORDING
        self._replay = Replayer(self._plan, spans, set(request.written.values())) if specialized and is_long else None

    @cached_property
    def _unaligned(self) -> Plan:
        """The plan for inputs that start anywhere, as slices may."""
        plan = Plan(self._request, self._target, self._specialized, aligned=False)
        assert [result.strides for _, result in plan.results] == self.strides
        return plan

    def __call__(self, *inputs: DeviceArray) -> list[DeviceArray]:
        gpu, addresses, blocks = self.gpu, [array.address for array in inputs], [array.base for array in inputs]
        with gpu:
            plan = self._unaligned if any(addresses[slot] % WIDEST for slot in self._wide) else self._plan
            gpu.pool.tidy()
            fresh = list(map(gpu.pool.take, plan.fresh))
            addresses += [block.address for block in fresh]
            if self._replay is not None and plan is self._plan and profile.recording is None:
                self._replay(addresses)
            else:
                workspace = gpu.pool.workspace(plan.arena_bytes)
                addresses.append(workspace.address)
                plan.run(addresses) if profile.recording is None else _time(plan, addresses, profile.recording)
        blocks += fresh
        results = []
        for slot, (root, views, _) in plan.results:
            array = DeviceArray(gpu, blocks[slot], addresses[slot], root.spec, root.strides)
            results.append(reduce(DeviceArray.viewed, views, array))
        return results


def _time(plan: Plan, bases: list[int], events: list[profile.Event]) -> None:
    for step, action in zip(plan.steps, plan.actions):
        start, before = perf_counter(), Event(plan.gpu)
        action(bases)
        events.append(profile.Event(step.label, start, before.until(Event(plan.gpu))))
