"""Runs a graph through its primitives' NumPy twins."""

from __future__ import annotations

import contextvars
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from sporeling.base import shapes
from sporeling.compiler.layout import Request, root_of
from sporeling.ir.graph import Array, Value
from sporeling.prims.pointwise import Copy, Pointwise

T = TypeVar("T")

# NumPy keeps its error state in a context variable. Entering a prepared context costs a tenth of `np.errstate`.
QUIET = contextvars.Context()
QUIET.run(np.seterr, all="ignore")


def quietly(function: Callable[..., T], *arguments: Any) -> T:
    """Call `function` with no warnings of overflow or invalid operations, whose results IEEE 754 defines."""
    return QUIET.copy().run(function, *arguments)


def _only_ufunc(request: Request) -> np.ufunc | None:
    """Return what does the whole job, if the graph is one elementwise function of row-major inputs."""
    graph = request.graph
    if len(graph.nodes) != 1 or request.strides != tuple([shapes.dense_strides(x.shape) for x in graph.inputs]):
        return None
    (node,) = graph.nodes
    function = node.prim.function if isinstance(node.prim, Pointwise) else None
    if not (
        isinstance(function, np.ufunc) and node.shape and node.operands == graph.inputs and graph.outputs == (node,)
    ):
        return None
    is_exact = function.resolve_dtypes((*[x.dtype.numpy for x in graph.inputs], None))[-1] == node.dtype.numpy
    return function if is_exact else None


class Interpreter:
    """A graph, already simplified, as a list of NumPy calls. Results share no memory, and by default are row-major."""

    def __init__(self, request: Request) -> None:
        graph, self._written = request.graph, request.written
        self._constants = [node.prim.compute() for node in graph.nodes if not node.operands]
        computed = [node for node in graph.nodes if node.operands]
        order = [*graph.inputs, *[node for node in graph.nodes if not node.operands], *computed]
        slots = {value: slot for slot, value in enumerate(order)}
        self._steps = [
            (
                node.prim.function if isinstance(node.prim, Pointwise) else node.prim.compute,
                [slots[operand] for operand in node.operands],
                node.dtype.numpy,
            )
            for node in computed
        ]
        owners: set[Value] = set()
        self._outputs = []
        for output in graph.outputs:
            is_shared = root_of(output) is not output or not output.operands or output in owners
            self._outputs.append((slots[output], True if is_shared else None))
            owners.add(output)
        returned = [output for position, output in enumerate(graph.outputs) if position not in self._written]
        orders = [output.prim.arrangement if isinstance(output.prim, Copy) else None for output in returned]
        self.strides = [shapes.dense_strides(output.shape, order) for output, order in zip(returned, orders)]
        self._arranged = [(at, order) for at, order in enumerate(orders) if order and order != tuple(sorted(order))]

        self.ufunc = _only_ufunc(request)

    def __call__(self, *inputs: Array) -> list[Array]:
        return QUIET.copy().run(self._run, inputs)

    def _run(self, inputs: tuple[Array, ...]) -> list[Array]:
        values = [*inputs, *self._constants]
        for function, slots, dtype in self._steps:
            values.append(np.asarray(function(*[values[slot] for slot in slots]), dtype))
        results = [np.asarray(values[slot], order="C", copy=copy) for slot, copy in self._outputs]
        if self._written:
            for position, target in self._written.items():
                inputs[target][...] = results[position]
            results = [result for position, result in enumerate(results) if position not in self._written]
        for at, order in self._arranged:
            results[at] = results[at].transpose(order).copy().transpose(shapes.inverse(order))
        return results
