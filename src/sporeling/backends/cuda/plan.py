"""Turns a graph into the steps of a GPU program, with each buffer at a place among the call's addresses."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from math import prod

from sporeling.backends.cuda import blas, detours, dnn, steps
from sporeling.backends.cuda.arrays import DeviceArray
from sporeling.backends.cuda.builder import WIDEST
from sporeling.backends.cuda.generate import Terms, generate
from sporeling.backends.cuda.steps import Step, scratch, start_of
from sporeling.backends.devices import GpuTarget
from sporeling.base import dtypes, shapes
from sporeling.compiler import memory
from sporeling.compiler.layout import Request
from sporeling.compiler.schedule import HostStep, KernelStep, schedule
from sporeling.compiler.simplify import simplify
from sporeling.ir.graph import Graph, Prim, Spec, Value
from sporeling.ir.loops import Buffer
from sporeling.prims.convolution import Convolving
from sporeling.prims.indexing import Require
from sporeling.prims.pointwise import Copy
from sporeling.prims.products import Bilinear, widened
from sporeling.prims.repeating import Repeating

SMALL_PRODUCT = 1 << 18
"""With fewer multiplications a generated kernel is as quick as a library, and takes its epilogue along."""
ALIGNMENT = 256
"""What cuBLAS and cuDNN need for their fastest kernels."""

Action = Callable[[Sequence[int]], None]


def _use_libraries(target: GpuTarget, prim: Prim, *operands: Value) -> Value | None:
    specs = [operand.spec for operand in operands]
    if isinstance(prim, Bilinear) and prim.is_product(*specs) and prim.multiplications(*specs) >= SMALL_PRODUCT:
        (a, b), options = operands, target.options
        if a.dtype is dtypes.bfloat16 and target.gpu.card.capability < (8, 0):
            result = None  # Such a card has no instructions for it.
        elif isinstance(prim, Convolving):
            result = dnn.convolution(target.gpu, prim, a, b, options.conv_tf32, options.deterministic)
        else:
            result = blas.matmul(a, b, options.matmul_tf32)
        if result is not None:
            return result
        if a.dtype not in dtypes.HALVES:  # Those get another try in float32.
            warnings.warn(
                f"NVIDIA's libraries cannot do {prim} on {specs}, so a slower kernel does.", RuntimeWarning, 1
            )
    return widened(prim, *operands)


def _realigned(graph: Graph) -> Graph:
    """Give cuDNN copies of its operands, which might otherwise start anywhere in an input."""

    def rule(node: Value, operands: tuple[Value, ...]) -> Value:
        return Value(node.prim, tuple(map(Copy(), operands)) if isinstance(node.prim, dnn.Cudnn) else operands)

    return graph.transform(rule)


class Plan:
    """A call's addresses are those of its inputs, of the results' memory (`fresh`), and then of the arena.

    Making and running one needs the GPU's lock.
    """

    def __init__(self, request: Request, target: GpuTarget, specialized: bool, aligned: bool) -> None:
        self.gpu, self._target = target.gpu, target
        graph = simplify(request.graph, partial(_use_libraries, target))
        plan = schedule(replace(request, graph=graph if aligned else _realigned(graph)))
        self._terms = Terms(specialized, aligned, target.options.deterministic)
        self.steps = list(self._steps(plan.steps))

        homes = {result.root.buffer: result.root for result in plan.results if result.root.buffer not in plan.inputs}
        slots = {buffer: slot for slot, buffer in enumerate([*plan.inputs, *homes])}
        self.fresh = [buffer.nbytes for buffer in homes]
        self.results = [(slots[result.root.buffer], result) for result in plan.results]
        self._constants = {
            buffer: DeviceArray.of(array, self.gpu, Spec(array.shape, buffer.dtype), shapes.dense_strides(array.shape))
            for buffer, array in plan.constants.items()
        }
        uses = [step.buffers for step in self.steps]
        offsets, self.arena_bytes = memory.plan(uses, {*slots, *self._constants}, ALIGNMENT)
        self._places: dict[Buffer, tuple[int | None, int]] = {buffer: (slot, 0) for buffer, slot in slots.items()}
        self._places |= {buffer: (len(slots), offset) for buffer, offset in offsets.items()}
        self._places |= {buffer: (None, array.address) for buffer, array in self._constants.items()}
        self.actions = list(map(self._linked, self.steps))

    def _steps(self, scheduled: Sequence[KernelStep | HostStep]) -> Iterator[Step]:
        """Yield the steps. The checks are judged once the last has run, and before any step that leaves the device."""
        launches = {at: generate(x.kernel, self._terms) for at, x in enumerate(scheduled) if isinstance(x, KernelStep)}
        found = {
            at: [x for launch in parts for x in launch.parameters if isinstance(x, Require)]
            for at, parts in launches.items()
        }
        checks = list(dict.fromkeys(check for own in found.values() for check in own))
        numbers = {check: number for number, check in enumerate(checks, 1)}
        last, is_open = max([at for at, own in found.items() if own], default=-1), False
        for at, step in enumerate(scheduled):
            if isinstance(step, HostStep):
                parts = [self._library_step(step)]
            else:
                parts = [steps.kernel_step(self.gpu, step.label, launch, numbers) for launch in launches[at]]
            if is_open and (at > last or any(part.waits for part in parts)):
                is_open = False
                yield steps.verdict_step(self.gpu, checks)
            if found.get(at) and not is_open:
                is_open = True
                yield steps.reset_step(self.gpu)
            yield from parts
        if is_open:
            yield steps.verdict_step(self.gpu, checks)

    def _library_step(self, step: HostStep) -> Step:
        match step.prim:
            case blas.Gemm() as prim:
                return blas.gemm_step(self.gpu, prim, step)
            case dnn.Cudnn() as prim:
                return dnn.cudnn_step(prim, step)
            case Repeating() as prim:
                return _loop_step(self._target, prim, step, self._terms.aligned)
        return detours.detour_step(self.gpu, step)

    def _linked(self, step: Step) -> Action:
        places, run = [self._places[buffer] for buffer in step.buffers], step.run
        return lambda bases: run(*[offset if slot is None else bases[slot] + offset for slot, offset in places])

    def run(self, bases: Sequence[int]) -> None:
        for action in self.actions:
            action(bases)


def _loop_step(target: GpuTarget, loop: Repeating, step: HostStep, aligned: bool) -> Step:
    """Return the step that queues a loop's body for each turn. The state goes to and fro between two places."""
    states, first_shared, itemsize = loop.states, loop.states + loop.rows, step.result.spec.dtype.itemsize
    operands, outputs = step.operands, loop.body.outputs
    strides = [x.strides[1:] if states <= at < first_shared else x.strides for at, x in enumerate(operands)]
    graph, written = loop.writing_body()
    request = Request(graph, (*strides, *[shapes.dense_strides(output.shape) for output in outputs]), written)
    starts, sizes = [start * itemsize for start in loop.starts], [prod(x.shape) * itemsize for x in outputs]
    rows = [x.strides[0] * x.spec.dtype.itemsize for x in operands[states:first_shared]]
    offsets = list(map(start_of, operands))
    is_even = aligned and not any(number % WIDEST for number in (*starts, *sizes, *rows, *offsets))
    body = Plan(request, target, specialized=True, aligned=is_even)

    def run(*addresses: int) -> None:
        *given, result, spare, arena = addresses
        given = [address + offset for address, offset in zip(given, offsets)]
        state = given[:states]
        for count, turn in enumerate(range(loop.length)[:: -1 if loop.reverse else 1]):
            following = [(result if (loop.length - count) % 2 else spare) + start for start in starts[:states]]
            current = [address + turn * row for address, row in zip(given[states:], rows)]
            stacked = [result + start + turn * size for start, size in zip(starts[states:], sizes[states:])]
            body.run([*state, *current, *given[first_shared:], *following, *stacked, arena])
            state = following

    buffers = [x.buffer for x in (*operands, step.result)] + [scratch(starts[states]), scratch(body.arena_bytes)]
    return Step(step.label, buffers, run, waits=any(part.waits for part in body.steps))
