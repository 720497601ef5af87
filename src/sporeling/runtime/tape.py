"""Records which tensors came from which, and sends gradients back along that record."""

from __future__ import annotations

import heapq
import itertools
import weakref
from collections.abc import Callable, Sequence
from typing import Any

from sporeling.prims import pointwise
from sporeling.runtime.core import C, TensorCore, make
from sporeling.runtime.state import state

Rule = Callable[[list[Any], Sequence[bool]], Sequence[Any]]
"""Maps the outputs' gradients, and which inputs need one, to the inputs' gradients. None stands for zero."""

_serials = itertools.count()


class Node:
    """One recorded operation."""

    __slots__ = ("count", "parents", "rule", "serial")

    def __init__(self, parents: Sequence[Edge | None], rule: Rule | None, count: int) -> None:
        self.parents, self.rule, self.count = parents, rule, count
        self.serial = next(_serials)


Edge = tuple[Node, int]
"""A node and which of its outputs is meant."""

unfinished: set[weakref.ref[Tape]] = set()
"""Tapes that may still read what they saved. While there is one, a write gives its tensor new memory."""


def edges_of(tensors: Sequence[TensorCore]) -> list[Edge | None] | None:
    """Return the tensors' places on the current tapes, or None if none of them has one."""
    if not state.tapes:
        return None
    since = state.tapes[0].start
    edges = [edge if (edge := tensor._edge) is not None and edge[0].serial > since else None for tensor in tensors]
    return edges if any(edges) else None


def record(outputs: Sequence[TensorCore], parents: Sequence[Edge | None], rule: Rule) -> None:
    """Note that `outputs`, which are new tensors, came from those at `parents`."""
    node = Node(parents, rule, len(outputs))
    for position, output in enumerate(outputs):
        output._edge = node, position


def snapshot(tensor: C) -> C:
    """Return a tensor that keeps the present value and history of `tensor` for as long as a tape is unfinished."""
    trace = state.trace
    copy: C = make(tensor._data, tensor._layout) if trace is None else trace.wrap(trace.read(tensor))
    copy._edge, copy._is_snapshot = tensor._edge, True
    return copy


def _unchanged(gradients: list[Any], needs: Sequence[bool]) -> Sequence[Any]:
    return gradients


class Tape:
    """One differentiation. Tapes nest: going back along an inner one is recorded on those around it."""

    def __init__(self) -> None:
        self.start = next(_serials)
        self._sources: list[Node] = []
        unfinished.add(weakref.ref(self, unfinished.discard))

    def watch(self, tensor: TensorCore) -> None:
        """Make `tensor` the next of the tensors whose gradients `backward` returns."""
        record([tensor], [tensor._edge], _unchanged)
        assert tensor._edge is not None
        self._sources.append(tensor._edge[0])

    def backward(self, edges: Sequence[Edge | None], seeds: Sequence[TensorCore], keep: bool = False) -> list[Any]:
        """Return the watched tensors' gradients, or None for zero. Unless `keep`, free what was saved on the way."""
        pending: dict[Node, list[Any]] = {}
        queue: list[tuple[int, Node]] = []

        def send(edge: Edge | None, gradient: TensorCore | None) -> None:
            if edge is not None and gradient is not None and edge[0].serial > self.start:
                node, position = edge
                if node not in pending:
                    pending[node] = [None] * node.count
                    heapq.heappush(queue, (-node.serial, node))
                earlier = pending[node][position]
                pending[node][position] = gradient if earlier is None else pointwise.add(earlier, gradient)

        for edge, seed in zip(edges, seeds):
            send(edge, seed)
        sources, is_last = set(self._sources), not keep and not state.tapes
        while queue:
            _, node = heapq.heappop(queue)
            if node not in sources:
                assert node.rule is not None
                needs = [parent is not None and parent[0].serial > self.start for parent in node.parents]
                for parent, gradient in zip(node.parents, node.rule(pending.pop(node), needs)):
                    send(parent, gradient)
                if is_last:
                    node.rule, node.parents = None, ()
        return [pending.get(source, [None])[0] for source in self._sources]

    def finish(self) -> None:
        unfinished.discard(weakref.ref(self))
