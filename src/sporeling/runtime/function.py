"""A graph as an operation on tensors: compiled for each layout, inlined into traces, and recorded on the tape."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from sporeling import backends
from sporeling.backends import devices
from sporeling.backends.devices import GpuTarget
from sporeling.backends.host.interpreter import Interpreter
from sporeling.base import dtypes
from sporeling.base.bounded import remember
from sporeling.compiler import autodiff
from sporeling.compiler.layout import Request
from sporeling.ir.graph import Graph, Prim, Value, ancestry, placeholder
from sporeling.runtime import residence, tape
from sporeling.runtime.core import Layout, TensorCore, make
from sporeling.runtime.state import state
from sporeling.runtime.trace import CHECKING, array_of

if TYPE_CHECKING:
    from sporeling.backends.cuda.gpu import Gpu


class Compiled(NamedTuple):
    """Code for one set of input layouts, and the layouts of what it returns."""

    run: backends.Executable
    layouts: list[Layout]
    gpu: Gpu | None

    def __call__(self, tensors: Sequence[TensorCore]) -> list[Any]:
        arrays = residence.arrays_on(self.gpu, tensors) if devices.opened else map(array_of, tensors)
        return list(map(make, self.run(*arrays), self.layouts))

    def bare(self) -> Callable[..., Any]:
        """Return the quickest function of host arrays, as `Interpreter.bare` is one."""
        run = self.run
        if isinstance(run, Interpreter):
            return run.bare
        return (lambda *arrays: run(*arrays)[0]) if len(self.layouts) == 1 else run


def compile_request(request: Request, specialized: bool, target: GpuTarget | None) -> Compiled:
    graph = request.graph
    if target is not None and any(value.dtype is dtypes.string for value in (*graph.inputs, *graph.outputs)):
        target = None
    executable = backends.build(request, specialized, target)
    returned = [value for position, value in enumerate(graph.outputs) if position not in request.written]
    layouts = [Layout.of(value.spec, strides) for value, strides in zip(returned, executable.strides)]
    return Compiled(executable, layouts, target.gpu if target else None)


class Function:
    """With `aliasing`, results may share memory with the inputs."""

    def __init__(self, graph: Graph, aliasing: bool = False) -> None:
        self.graph, self._aliasing = graph, aliasing
        self._compiled: dict[tuple[object, ...], Compiled] = {}
        self._splits: dict[tuple[bool, ...], tuple[Function, tuple[int, ...], _Derivative]] = {}
        self._pullbacks: dict[tuple[bool, ...], _Derivative] = {}

    def compiled(self, tensors: Sequence[TensorCore]) -> Compiled:
        target = devices.target()
        key = (target, *[tensor._layout for tensor in tensors])
        found = self._compiled.get(key)
        if found is None:
            request = Request(self.graph, tuple([x._layout.strides for x in tensors]), aliasing=self._aliasing)
            found = self._compiled[key] = compile_request(request, False, target)
        return found

    def evaluate(self, tensors: Sequence[TensorCore]) -> list[Any]:
        """Return the results, without recording."""
        trace = state.trace
        if trace is None:
            return self.compiled(tensors)(tensors)
        inputs = [trace.read(tensor) for tensor in tensors]
        outputs = self.graph.inline(inputs)
        if self._has_checks:
            trace.note_checks(ancestry(outputs, inputs))
        return list(map(trace.wrap, outputs))

    @cached_property
    def _has_checks(self) -> bool:
        return any(isinstance(node.prim, CHECKING) for node in self.graph.nodes)

    def __call__(self, tensors: Sequence[TensorCore]) -> list[Any]:
        parents = tape.edges_of(tensors)
        if parents is None:
            return self.evaluate(tensors)
        if len(state.tapes) > 1:
            # The gradient will be differentiated in turn, so it must be a function of the inputs alone.
            outputs, inputs = self.evaluate(tensors), [tape.snapshot(tensor) for tensor in tensors]
            tape.record(outputs, parents, lambda gradients, needs: self.pullback(needs)(inputs, gradients))
            return outputs
        forward, positions, derivative = self._split(tuple([parent is not None for parent in parents]))
        results = forward.evaluate(tensors)
        outputs, known = results[: len(self.graph.outputs)], [*tensors, *results]
        if derivative.positions:
            saved = [tape.snapshot(known[position]) for position in positions]
            tape.record(outputs, parents, lambda gradients, _: derivative(saved, gradients))
        return outputs

    def pullback(self, needs: Sequence[bool]) -> _Derivative:
        """Return the derivative as a function of the inputs."""
        key = tuple(needs)
        if key not in self._pullbacks:
            self._pullbacks[key] = _Derivative(autodiff.pullback(self.graph, key), len(key))
        return self._pullbacks[key]

    def _split(self, needs: tuple[bool, ...]) -> tuple[Function, tuple[int, ...], _Derivative]:
        found = self._splits.get(needs)
        if found is None:
            forward, saved, backward = autodiff.split(self.graph, needs)
            found = self._splits[needs] = Function(forward), saved, _Derivative(backward, len(needs))
        return found


_functions: dict[Hashable, Function] = {}


def function_of(prim: Prim, tensors: Sequence[TensorCore]) -> Function:
    """Return one primitive as a function of such tensors."""
    key = (prim, *[tensor._layout for tensor in tensors])
    found = _functions.get(key)
    if found is None:
        inputs = tuple([placeholder(tensor._layout.spec) for tensor in tensors])
        found = remember(_functions, key, Function(Graph(inputs, [Value(prim, inputs)])), 4096)
    return found


class _Derivative:
    """Maps saved tensors and the outputs' gradients, some of which may be None, to the inputs' gradients."""

    def __init__(self, whole: autodiff.Pullback, count: int) -> None:
        self._whole, self._count, self.positions = whole, count, whole.positions
        self._variants: dict[tuple[bool, ...], tuple[Function, tuple[int, ...]]] = {}

    def __call__(self, saved: Sequence[TensorCore], gradients: Sequence[TensorCore | None]) -> list[Any]:
        present = tuple([gradient is not None for gradient in gradients])
        if present not in self._variants:
            graph, positions = self._whole if all(present) else autodiff.without_seeds(self._whole, present)
            self._variants[present] = Function(graph, aliasing=True), positions
        function, positions = self._variants[present]
        results: list[Any] = [None] * self._count
        if positions:
            given = [gradient for gradient in gradients if gradient is not None]
            for position, result in zip(positions, function([*saved, *given])):
                results[position] = result
        return results
