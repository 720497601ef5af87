"""Turns one call of a Python function into a graph, whether or not a trace or a tape is active around it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from sporeling.base import dtypes, trees
from sporeling.ir.graph import Graph, Spec, Value, placeholder
from sporeling.runtime import mutation
from sporeling.runtime.core import TensorCore, root_of
from sporeling.runtime.state import state, switched
from sporeling.runtime.tape import Edge, Tape
from sporeling.runtime.trace import Trace
from sporeling.runtime.viewing import view_value
from sporeling.transforms import grad


class _NotAGraph(BaseException):
    """The function does something that a graph cannot hold. It passes through the function's own handlers."""


class _Capture(Trace):
    """Tensors from outside become inputs, and writes to them are held back."""

    def __init__(self) -> None:
        self.outer = state.trace
        self.is_differentiated = bool(state.tapes)
        self._start = placeholder(Spec((), dtypes.bool_)).serial
        self.sources: dict[int, tuple[TensorCore, Value, Edge | None]] = {}
        self.written: dict[int, Value] = {}

    def owns(self, tensor: TensorCore) -> bool:
        return isinstance(tensor._data, Value) and tensor._data.serial > self._start

    def read(self, tensor: TensorCore) -> Value:
        if self.owns(tensor):
            return tensor._data  # type: ignore[no-any-return]
        if tensor._link is not None and id(root_of(tensor)) in self.written:
            return view_value(tensor._link.prim, self.read(tensor._link.parent))
        if id(tensor) not in self.sources:
            self.sources[id(tensor)] = tensor, placeholder(tensor._layout.spec), tensor._edge
        return self.written.get(id(tensor)) or self.sources[id(tensor)][1]

    def rebind(self, tensor: TensorCore, value: Value) -> None:
        if self.owns(tensor):
            tensor._data = value
        else:
            self.read(tensor)
            self.written[id(tensor)] = value

    def settle(self, tensor: TensorCore) -> None:
        if self.owns(tensor) or id(root_of(tensor)) in self.written:
            raise _NotAGraph
        if self.outer is not None:
            with switched(self.outer):
                self.outer.settle(tensor)

    def guard(self, holder: object, attribute: str) -> None:
        if self.outer is not None:
            self.outer.guard(holder, attribute)

    def forbid_replay(self) -> None:
        if self.outer is not None:
            self.outer.forbid_replay()

    def restore(self) -> None:
        """Take back what the held writes did to the history and the views of tensors outside."""
        for key in self.written:
            tensor, _, edge = self.sources[key]
            tensor._edge = edge
            mutation.refresh_views(tensor, record=bool(state.tapes))


class Captured(NamedTuple):
    """A call as a graph from its arguments and `sources`, to the values in `result` and then the new contents."""

    graph: Graph
    sources: list[TensorCore]
    """The tensors that the function reached by itself."""
    written: list[int]
    """The inputs that it writes to."""
    result: Any
    """Its result, with graph values in place of tensors."""

    def conclude(self, outputs: Sequence[Any], inputs: Sequence[TensorCore]) -> Any:
        """Carry out the writes and return the result, given tensors for the graph's outputs and inputs."""
        remaining = iter(outputs)
        result = trees.map_leaves(lambda _: next(remaining), self.result, Value)
        for position, content in zip(self.written, remaining):
            mutation.write(inputs[position], content)
        return result


def idle_tape() -> Tape:
    """Return a tape that watches nothing. Under it, inner tapes record so that their gradients are differentiable."""
    tape = Tape()
    tape.finish()
    return tape


def capture(function: Callable[..., Any], specs: Sequence[Spec] = ()) -> Captured | None:
    """Call `function` on stand-ins of `specs`, and change no tensor.

    Return None if it reads a value that it computed, or has a derivative in Python that a tape around it needs.
    """
    trace = _Capture()
    inputs = [placeholder(spec) for spec in specs]
    stand_ins = list(map(trace.wrap, inputs))
    try:
        with switched(trace, (idle_tape(),) if state.tapes else ()):
            result = trees.map_leaves(trace.read, function(*stand_ins), TensorCore)
    except _NotAGraph:
        return None
    finally:
        trace.restore()
    contents = [stand_in._data for stand_in in stand_ins]
    for key, (_, value, _) in trace.sources.items():
        inputs.append(value)
        contents.append(trace.written.get(key, value))
    written = [position for position, value in enumerate(inputs) if contents[position] is not value]
    graph = Graph(inputs, trees.leaves(result, Value) + [contents[position] for position in written])
    return Captured(graph, [tensor for tensor, _, _ in trace.sources.values()], written, result)


def require_python() -> None:
    """Say that a derivative in Python follows. A graph would lose it, so a capture under a tape gives up."""
    if isinstance(state.trace, _Capture) and state.trace.is_differentiated:
        raise _NotAGraph


def call_with_rule(
    function: Callable[..., Any], args: Sequence[Any], rule: Callable[[Any, Any, Any], Sequence[Any]]
) -> Any:
    """Do as `grad.call_with_rule` does, also where the call is being captured."""
    require_python()
    return grad.call_with_rule(function, args, rule)
