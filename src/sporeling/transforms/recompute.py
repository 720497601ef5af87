"""Trades time for memory: a function's intermediate results are computed again when its gradient is due."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import Any

from sporeling.base.bounded import remember
from sporeling.runtime import tape
from sporeling.runtime.function import Function
from sporeling.runtime.state import state
from sporeling.transforms.capture import capture

_functions: dict[Hashable, Function] = {}


def recomputed(function: Callable[[], Any]) -> Any:
    """Return `function()`, keeping for its gradient only the tensors that it reads.

    Random draws are repeated exactly, and writes happen once. A function that is no graph is recorded as usual.
    """
    captured = capture(function) if state.tapes else None
    if captured is None:
        return function()
    key, sources = captured.graph.structure(), captured.sources
    graph = _functions.get(key) or remember(_functions, key, Function(captured.graph), 256)
    outputs, parents = graph.evaluate(sources), tape.edges_of(sources)
    if parents is not None:
        saved = list(map(tape.snapshot, sources))
        tape.record(outputs, parents, lambda gradients, needs: graph.pullback(needs)(saved, gradients))
    return captured.conclude(outputs, sources)
