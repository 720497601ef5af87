"""Reverse-mode differentiation of a graph."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from sporeling.base import dtypes
from sporeling.compiler.simplify import simplify
from sporeling.ir.graph import Graph, Value, ancestry, placeholder
from sporeling.prims.pointwise import Broadcasting
from sporeling.prims.reductions import sum_to
from sporeling.prims.views import View, full


def dependents(nodes: Sequence[Value], sources: Sequence[Value]) -> set[Value]:
    """Return `sources` and those of `nodes` that are computed from them."""
    found = set(sources)
    for node in nodes:
        if not found.isdisjoint(node.operands):
            found.add(node)
    return found


class Pullback(NamedTuple):
    """A graph from the inputs and one seed per output, to the gradients of the inputs at `positions`."""

    graph: Graph
    positions: tuple[int, ...]


def pullback(graph: Graph, wanted: Sequence[bool]) -> Pullback:
    """Differentiate with respect to the `wanted` inputs, leaving out those that no gradient reaches."""
    seeds = [placeholder(output.spec) for output in graph.outputs]
    active = dependents(graph.nodes, [value for value, flag in zip(graph.inputs, wanted) if flag])
    gradients: dict[Value, Value] = {}

    def accumulate(value: Value, part: Value | None) -> None:
        if part is not None and value in active and value.dtype is not dtypes.bool_:
            assert part.dtype is value.dtype, f"{part.dtype} gradient for a {value.dtype} result of {value.prim}"
            part = sum_to(part, value.shape)
            gradients[value] = gradients[value] + part if value in gradients else part

    for output, seed in zip(graph.outputs, seeds):
        accumulate(output, seed)
    for node in reversed(graph.nodes):
        if node in gradients:
            for operand, part in zip(node.operands, node.prim.vjp(gradients.pop(node), node, *node.operands)):
                accumulate(operand, part)
    positions = tuple([position for position, value in enumerate(graph.inputs) if value in gradients])
    return Pullback(Graph((*graph.inputs, *seeds), [gradients[graph.inputs[i]] for i in positions]), positions)


class Split(NamedTuple):
    """A graph cut into a forward and a backward pass."""

    forward: Graph
    """The original outputs, then further values that the backward pass needs."""
    saved: tuple[int, ...]
    """What to keep, as positions among the forward pass's inputs followed by its outputs."""
    backward: Pullback
    """From what was kept and one seed per original output."""


def split(graph: Graph, wanted: Sequence[bool], is_repeated: bool = False) -> Split:
    """Cut a graph and its derivative in two, keeping what is costly or small and recomputing the rest.

    What a graph that `is_repeated` keeps piles up, so there nothing counts as small.
    """
    derivative = pullback(graph, wanted)
    joint = simplify(Graph(derivative.graph.inputs, graph.outputs + derivative.graph.outputs))
    count = len(graph.outputs)
    outputs, gradients, seeds = joint.outputs[:count], joint.outputs[count:], joint.inputs[len(graph.inputs) :]
    varying, late = dependents(joint.nodes, graph.inputs), dependents(joint.nodes, seeds)
    largest = max(value.spec.size for value in (*graph.inputs, *outputs))

    def is_recomputed(value: Value) -> bool:
        if value in outputs:
            return False
        cheap = isinstance(value.prim, Broadcasting) and value.prim.is_native(*[x.spec for x in value.operands])
        is_trivial = isinstance(value.prim, Broadcasting) and value.prim.cost <= 1
        return isinstance(value.prim, View) or (cheap and (is_trivial if is_repeated else value.spec.size >= largest))

    boundary = {value for value in varying - late if not is_recomputed(value)}
    needed = {operand for node in ancestry(gradients, boundary) for operand in node.operands} | set(gradients)
    kept = sorted(needed & boundary, key=lambda value: value.serial)
    known = [*graph.inputs, *outputs]
    extra = [value for value in kept if value not in known]
    inputs = [placeholder(value.spec) for value in (*kept, *seeds)]
    return Split(
        Graph(graph.inputs, (*outputs, *extra)),
        tuple([(known + extra).index(value) for value in kept]),
        Pullback(Graph(inputs, Graph((*kept, *seeds), gradients).inline(inputs)), derivative.positions),
    )


def without_seeds(derivative: Pullback, present: Sequence[bool]) -> Pullback:
    """Specialise a derivative to calls where only some outputs have a gradient.

    Passing zeros instead would not do: zero times an infinite slope is NaN.
    """
    graph = derivative.graph
    fixed, seeds = graph.inputs[: -len(present)], graph.inputs[-len(present) :]
    given = [seed for seed, flag in zip(seeds, present) if flag]
    zero = dependents(graph.nodes, seeds) - dependents(graph.nodes, given)
    live = [(position, output) for position, output in zip(derivative.positions, graph.outputs) if output not in zero]

    def drop(node: Value, operands: tuple[Value, ...]) -> Value:
        return full(node.shape, 0, node) if node in zero else Value(node.prim, operands, node.spec)

    pruned = Graph((*fixed, *given), [output for _, output in live]).transform(drop)
    return Pullback(pruned, tuple([position for position, _ in live]))
