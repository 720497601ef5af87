"""Collects operations on tensors into a graph instead of running them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from sporeling.backends.cuda.arrays import DeviceArray
from sporeling.base import trees
from sporeling.ir.graph import Graph, Input, Spec, Value, placeholder
from sporeling.prims.constants import literal
from sporeling.prims.indexing import Positions, Require
from sporeling.prims.repeating import Repeating
from sporeling.runtime.core import Layout, TensorCore, make
from sporeling.runtime.state import switched

CHECKING = (Require, Positions, Repeating)
"""The primitives that check elements when they run, or whose body may."""


class Trace:
    """The trace of an operator's body, which sees only its arguments. Any other tensor counts as a constant."""

    def read(self, tensor: TensorCore) -> Value:
        """Return the value that stands for `tensor`."""
        data = tensor._data
        return data if isinstance(data, Value) else literal(data.to_host() if type(data) is DeviceArray else data)

    def wrap(self, value: Value) -> Any:
        """Return a new tensor for `value`."""
        return make(value, Layout.of(value.spec))

    def adopt(self, tensor: TensorCore, value: Value) -> None:
        """Make a tensor that was constructed elsewhere stand for `value`."""
        tensor._data, tensor._layout = value, Layout.of(value.spec)

    def anticipate_write(self, tensor: TensorCore) -> None:
        """Note that `tensor`, which is no view, is about to be written to. This may make it a view."""

    def rebind(self, tensor: TensorCore, value: Value) -> None:
        """Give `tensor`, which is no view, new contents."""
        assert isinstance(tensor._data, Value), "an operator's body must not write to tensors outside it"
        tensor._data = value

    def settle(self, tensor: TensorCore) -> None:
        """Run what it takes for `tensor` to hold its present value as an array."""
        if isinstance(tensor._data, Value):
            raise TypeError("This argument must be a Python value, but a Tensor was given.")

    def note_checks(self, values: Iterable[Value]) -> None:
        """Note that the operator which is being called made `values`, some of which are `CHECKING`."""

    def guard(self, holder: object, attribute: str) -> None:
        """Note that what is being traced depends on the present value of an attribute."""

    def forbid_replay(self) -> None:
        """Note that what is being traced has an effect in Python, so that the Python must run on every call."""


def is_constant(value: Value) -> bool:
    """Whether `value` depends on no input."""
    seen, pending = set(), [value]
    while pending:
        value = pending.pop()
        if isinstance(value.prim, Input):
            return False
        if value not in seen:
            seen.add(value)
            pending += value.operands
    return True


def on_values(function: Callable[..., Any], values: Sequence[Value]) -> Any:
    """Call a function of tensors on graph values, and return its results with values in place of tensors."""
    trace = Trace()
    return switched(trace).run(lambda: trees.map_leaves(trace.read, function(*map(trace.wrap, values)), TensorCore))


def to_graph(function: Callable[..., Any], specs: Sequence[Spec]) -> tuple[Graph, Any]:
    """Trace a function of tensors. Return its graph, and its result with the graph's outputs in place of tensors."""
    inputs = [placeholder(spec) for spec in specs]
    result = on_values(function, inputs)
    return Graph(inputs, trees.leaves(result, Value)), result


def array_of(tensor: TensorCore) -> Any:
    """Return the array of a tensor outside any trace, on whichever device it is."""
    if isinstance(tensor._data, Value):
        raise RuntimeError("This Tensor has no value: it was left behind by a compiled function that did not finish.")
    return tensor._data
