"""Runs a graph through its primitives' NumPy twins."""

from __future__ import annotations

import contextvars
from collections.abc import Callable, Iterable
from operator import itemgetter
from typing import Any, TypeVar

import numpy as np

from sporeling.base import shapes
from sporeling.compiler.layout import Request, root_of, views_of
from sporeling.ir.graph import Array, Elemental, Value
from sporeling.prims.constants import Const
from sporeling.prims.indexing import Require
from sporeling.prims.pointwise import Copy, Pointwise, div
from sporeling.prims.views import Reshape

T = TypeVar("T")
_LARGEST_FOLDED = 2048

# NumPy keeps its error state in a context variable. Entering a prepared context costs a tenth of `np.errstate`.
QUIET = contextvars.Context()
QUIET.run(np.seterr, all="ignore")


def quietly(function: Callable[..., T], *arguments: Any) -> T:
    """Call `function` with no warnings of overflow or invalid operations, whose results IEEE 754 defines."""
    return QUIET.copy().run(function, *arguments)


def _twin(node: Value) -> Callable[..., Any]:
    if node.prim is div and node.dtype.is_float:
        return np.divide
    return node.prim.function if isinstance(node.prim, Pointwise) else node.prim.compute


def _only_ufunc(request: Request) -> Callable[..., Array] | None:
    """Return what does the whole job, if the graph is one elementwise function of row-major inputs and a constant."""
    graph = request.graph
    node, count = graph.outputs[0] if len(graph.outputs) == 1 else None, len(graph.inputs)
    function = node and _twin(node)
    if not (node and node.shape and isinstance(function, np.ufunc) and node.operands[:count] == graph.inputs):
        return None
    is_dense = request.strides == tuple([shapes.dense_strides(x.shape) for x in graph.inputs])
    is_exact = function.resolve_dtypes((*[x.dtype.numpy for x in node.operands], None))[-1] == node.dtype.numpy
    rest = node.operands[count:]
    if not (is_dense and is_exact and all(isinstance(operand.prim, Const) for operand in rest)):
        return None
    constants = [operand.prim.compute() for operand in rest]
    return (lambda *inputs: function(*inputs, *constants)) if constants else function


class Interpreter:
    """A graph, already simplified, as a list of NumPy calls. Results share no memory, and by default are row-major."""

    def __init__(self, request: Request) -> None:
        graph, self._written = request.graph, request.written
        # What depends on no input is computed now, unless it is large or may have an effect.
        known: dict[Value, Array] = {}
        for node in graph.nodes:
            is_small = isinstance(node.prim, Elemental) and node.spec.size <= _LARGEST_FOLDED
            if not node.operands or (
                is_small and not isinstance(node.prim, Require) and known.keys() >= set(node.operands)
            ):
                result = quietly(node.prim.compute, *[known[operand] for operand in node.operands])
                known[node] = quietly(np.asarray, result, node.dtype.numpy)
        self._constants, computed = list(known.values()), [node for node in graph.nodes if node not in known]
        order = [*graph.inputs, *known, *computed]
        slots = {value: slot for slot, value in enumerate(order)}
        self._steps = [
            (
                _twin(node),
                itemgetter(*[slots[operand] for operand in node.operands]),
                len(node.operands) > 1,
                node.dtype.numpy,
            )
            for node in computed
        ]
        owners: set[Value] = set()
        self._outputs = []
        for output in graph.outputs:
            root, is_whole = root_of(output), all(isinstance(view, Reshape) for view in views_of(output))
            is_shared = not (is_whole and root.operands) or root in owners or root in known
            self._outputs.append((slots[output], True if is_shared else None))
            owners.add(root)
        returned = [output for position, output in enumerate(graph.outputs) if position not in self._written]
        orders = [output.prim.arrangement if isinstance(output.prim, Copy) else None for output in returned]
        self.strides = [shapes.dense_strides(output.shape, order) for output, order in zip(returned, orders)]
        self._arranged = [(at, order) for at, order in enumerate(orders) if order and order != tuple(sorted(order))]

        self.ufunc = _only_ufunc(request)

    def __call__(self, *inputs: Array) -> list[Array]:
        return QUIET.copy().run(self._run, inputs)

    def repeat(self, turns: Iterable[tuple[Array, ...]]) -> None:
        """Run on each set of inputs, and drop the results."""
        for inputs in turns:
            self(*inputs)

    def _run(self, inputs: tuple[Array, ...]) -> list[Array]:
        values = [*inputs, *self._constants]
        for function, pick, is_several, dtype in self._steps:
            values.append(np.asarray(function(*pick(values)) if is_several else function(pick(values)), dtype))
        results = [np.asarray(values[slot], order="C", copy=copy) for slot, copy in self._outputs]
        if self._written:
            for position, target in self._written.items():
                inputs[target][...] = results[position]
            results = [result for position, result in enumerate(results) if position not in self._written]
        for at, order in self._arranged:
            results[at] = results[at].transpose(order).copy().transpose(shapes.inverse(order))
        return results
