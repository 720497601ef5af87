"""Algebraic clean-up: fold constants, apply each primitive's shortcuts, and share equal values."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from sporeling.ir.graph import Graph, Prim, Value
from sporeling.prims.constants import Const, literal
from sporeling.prims.views import Expand, full

Rule = Callable[..., Value | None]
"""Maps `(prim, *operands)` to an equal value that suits a back end better, or to None."""


def simplify(graph: Graph, rule: Rule | None = None) -> Graph:
    """Return an equal graph that costs no more. It has no markers, so it must not be differentiated."""
    shared: dict[tuple[Prim, tuple[Value, ...]], Value] = {}
    finished = set(graph.inputs)

    def visit(node: Value, operands: tuple[Value, ...]) -> Value:
        key = (node.prim, operands)
        result = shared.get(key)
        if result is None:
            better = _shortcut(node, operands) or (rule(node.prim, *operands) if rule else None)
            # A fresh value, even if nothing changed, keeps the nodes in program order.
            result = shared[key] = Value(node.prim, operands, node.spec) if better is None else finish(better)
            finished.add(result)
        return result

    def finish(value: Value) -> Value:
        return value if value in finished else visit(value, tuple(map(finish, value.operands)))

    return graph.transform(visit)


def _shortcut(node: Value, operands: tuple[Value, ...]) -> Value | None:
    if 0 in node.shape:
        return None if isinstance(node.prim, Expand) and not operands[0].shape else full(node.shape, 0, node)
    better = node.prim.simplify(*operands)
    if better is None and operands and not node.shape and all(isinstance(operand.prim, Const) for operand in operands):
        with np.errstate(all="ignore"):
            result = node.prim.compute(*[operand.prim.compute() for operand in operands])
            return literal(np.asarray(result).astype(node.dtype.numpy))
    return better
