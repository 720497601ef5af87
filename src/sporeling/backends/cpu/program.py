"""Links a schedule's kernels into a program that runs on NumPy arrays."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import groupby
from time import perf_counter
from typing import Any

import numpy as np

from sporeling.backends import allocator, profile
from sporeling.backends.cpu import loader, threads
from sporeling.backends.cpu.densify import densified
from sporeling.backends.cpu.generate import generate
from sporeling.backends.cpu.launch import SLOT_SHIFT
from sporeling.backends.host.interpreter import quietly
from sporeling.backends.llvm.recipes import Launch
from sporeling.compiler import memory
from sporeling.compiler.homes import Placement
from sporeling.compiler.layout import Request
from sporeling.compiler.schedule import HostStep, KernelStep, schedule
from sporeling.ir.graph import Array
from sporeling.ir.loops import Buffer
from sporeling.prims.indexing import Require

_STEP_BYTES = 24
Action = Callable[[tuple[Array, ...]], None]


def _buffers(step: Launch | HostStep) -> list[Buffer]:
    return step.buffers if isinstance(step, Launch) else [place.buffer for place in (*step.operands, step.result)]


class Program:
    """A compiled graph. A call's arrays are its inputs, the constants, the results' memory, then the arena."""

    def __init__(self, request: Request, specialized: bool) -> None:
        plan = schedule(request, densified)
        self.strides = [result.strides for result in plan.results]
        self.steps: list[Launch | HostStep] = []
        self.labels: list[str] = []
        for step in plan.steps:
            parts: Sequence[Launch | HostStep] = (
                generate(step.kernel, specialized) if isinstance(step, KernelStep) else [step]
            )
            self.steps += parts
            self.labels += [step.label] * len(parts)

        self._constants = tuple(plan.constants.values())
        given = [*plan.inputs, *plan.constants]
        fresh = {result.root.buffer: result.root for result in plan.results if result.root.buffer not in given}
        slots = {buffer: slot for slot, buffer in enumerate([*given, *fresh])}
        offsets, self.arena_bytes = memory.plan([_buffers(step) for step in self.steps], slots)
        self._makers = [allocator.maker(root.spec, root.strides) for root in fresh.values()]
        self._makers += [partial(allocator.allocator.take, self.arena_bytes)] if offsets else []
        self._places = {buffer: (slot, 0) for buffer, slot in slots.items()}
        self._places |= {buffer: (len(slots), offset) for buffer, offset in offsets.items()}
        self._results = [(slots[result.root.buffer], result.views) for result in plan.results]
        self._checks: list[Require] = []
        self._library = loader.library()
        self._link()

    def _word(self, parameter: Any) -> int:
        if isinstance(parameter, Buffer):
            slot, offset = self._places[parameter]
            return (slot + 1) << SLOT_SHIFT | offset
        if isinstance(parameter, Require):
            self._checks.append(parameter)
            return len(self._checks)
        return self._library.load(parameter) if isinstance(parameter, str) else int(parameter) % (1 << 64)

    def _link(self) -> None:
        launches = [step for step in self.steps if isinstance(step, Launch)]
        self._words = np.array([self._word(p) for launch in launches for p in launch.parameters], np.uint64)
        rows, address = [], self._words.ctypes.data
        for launch in launches:
            rows.append((self._library.load(launch.code), address, launch.chunks))
            address += 8 * len(launch.parameters)
        self._table = np.array(rows, np.uint64)
        self._actions: list[Action] = []
        self._single_actions: list[Action] = []
        address = self._table.ctypes.data
        for is_native, run in groupby(self.steps, key=lambda step: isinstance(step, Launch)):
            first, singles, is_parallel = address, [], False
            for step in run:
                if isinstance(step, Launch):
                    singles.append(self._native(address, address + _STEP_BYTES, step.chunks > 1))
                    address, is_parallel = address + _STEP_BYTES, is_parallel or step.chunks > 1
                else:
                    singles.append(self._host(step))
            self._actions += [self._native(first, address, is_parallel)] if is_native else singles
            self._single_actions += singles

    def _native(self, first: int, end: int, is_parallel: bool) -> Action:
        checks = self._checks

        def action(arrays: tuple[Array, ...]) -> None:
            if failure := threads.pool().run(first, end, arrays, is_parallel):
                raise checks[failure[0] - 1].failure(failure[1])

        return action

    def _host(self, step: HostStep) -> Action:
        places = self._places

        def view(place: Placement, arrays: tuple[Array, ...]) -> Array:
            if not place.spec.size:
                return np.empty(place.spec.shape, place.spec.dtype.numpy)
            (slot, offset), dtype = places[place.buffer], place.spec.dtype
            start = arrays[slot].ctypes.data + offset + place.offset * dtype.itemsize
            return _window(start, place)

        def action(arrays: tuple[Array, ...]) -> None:
            operands = [view(place, arrays) for place in step.operands]
            quietly(step.prim.compute_into, view(step.result, arrays), *operands)

        return action

    def repeat(self, turns: Iterable[tuple[Array, ...]]) -> None:
        """Run on each set of inputs, and drop the results. This costs less than so many calls."""
        rest = (*self._constants, *[make() for make in self._makers])
        for inputs in turns:
            self._run(inputs + rest)

    def _run(self, arrays: tuple[Array, ...]) -> None:
        if profile.recording is None:
            for action in self._actions:
                action(arrays)
        else:
            for label, action in zip(self.labels, self._single_actions):
                start = perf_counter()
                action(arrays)
                profile.recording.append(profile.Event(label, start, perf_counter() - start))

    def __call__(self, *inputs: Array) -> list[Array]:
        arrays = (*inputs, *self._constants, *[make() for make in self._makers])
        self._run(arrays)
        results = []
        for slot, views in self._results:
            array = arrays[slot]
            for view in views:
                array = view.compute(array)
            results.append(array)
        return results


class _Address:
    def __init__(self, interface: dict[str, Any]) -> None:
        self.__array_interface__ = interface


def _window(address: int, place: Placement) -> Array:
    """Return an array over memory that the caller keeps alive."""
    (shape, dtype), strides = place.spec, tuple([step * place.spec.dtype.itemsize for step in place.strides])
    interface = {
        "version": 3,
        "data": (address, False),
        "shape": shape,
        "strides": strides,
        "typestr": f"|V{dtype.itemsize}",
    }
    return np.asarray(_Address(interface)).view(dtype.numpy)
