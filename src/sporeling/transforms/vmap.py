"""Applies a function of one example to a whole batch."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from typing import Any

from sporeling.base import dtypes, trees
from sporeling.base.bounded import remember
from sporeling.ir.graph import Graph, Spec, Value, placeholder
from sporeling.lib import creation, joining
from sporeling.lib.tensor import TensorBase
from sporeling.runtime.function import Function
from sporeling.transforms.batching import batch, spread
from sporeling.transforms.capture import Captured, capture

_functions: dict[Hashable, Function] = {}


def vmap(function: Callable[..., Any], batches: Sequence[TensorBase]) -> Any:
    """Return the results of `function` for the examples along the first axis of `batches`, stacked along theirs.

    The function is traced once, and its graph is batched. It runs once for each example instead if it reads values,
    draws random numbers, or writes an example's result to a tensor that all examples share.
    """
    size = len(batches[0])
    captured = capture(function, [Spec(x.shape[1:], x.dtype) for x in batches])
    batched = captured and _batched(captured, len(batches), size)
    if captured is None or batched is None:
        return loop([function] * size, batches)
    inputs = [*batches, *captured.sources]
    return captured.conclude(batched(inputs), inputs)


def _batched(captured: Captured, count: int, size: int) -> Function | None:
    graph, written = captured.graph, captured.written
    key = graph.structure(), tuple(written), count, size
    if key in _functions:
        return _functions[key]
    varies = [position < count for position in range(len(graph.inputs))]
    inputs = [placeholder(Spec((size,) * flag + x.shape, x.dtype)) for x, flag in zip(graph.inputs, varies)]
    outputs: list[Value] = []
    targets = [-1] * (len(graph.outputs) - len(written)) + written
    for (output, is_batch), target in zip(batch(graph, inputs, varies, size), targets):
        is_random_state = output.spec == ((), dtypes.uint64)
        if target >= count and (is_batch or is_random_state):
            return None
        outputs.append(spread(output, is_batch, size) if target < count else output)
    return remember(_functions, key, Function(Graph(inputs, outputs)), 256)


def loop(functions: Sequence[Callable[..., Any]], batches: Sequence[TensorBase]) -> Any:
    """Do as `vmap` does, with a function of its own for each example."""
    if not functions:
        raise ValueError("For 'vmap', a function that runs example by example needs a batch that is not empty.")
    results = [
        # A later example may overwrite a tensor that this one returned.
        trees.map_leaves(creation.copy, function(*[x[number] for x in batches]), TensorBase)
        for number, function in enumerate(functions)
    ]
    columns = zip(*[trees.leaves(result, TensorBase) for result in results], strict=True)
    return trees.map_leaves(lambda _: joining.stack(next(columns)), results[0], TensorBase)
