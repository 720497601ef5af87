"""Decide which values get memory. The others are recomputed inside each kernel that reads them."""

from __future__ import annotations

from collections import Counter

from sporeling.compiler.layout import merges_axes, root_of
from sporeling.ir.graph import Elemental, Graph, Piecewise, Value
from sporeling.prims.indexing import Require
from sporeling.prims.pointwise import Copy
from sporeling.prims.pooling import Pooling
from sporeling.prims.reductions import Reducing
from sporeling.prims.views import Embed, View

_CHEAP = 8
"""Instructions per element that are better repeated than stored."""
_LARGEST_EXPRESSION = 72
"""Nodes in one expression: bounds both recursion and the compile time of a kernel."""


def is_native(node: Value) -> bool:
    """Whether generated code can compute `node`."""
    specs = [operand.spec for operand in node.operands]
    return not any(spec.dtype.is_complex for spec in (node.spec, *specs)) and node.prim.is_native(*specs)


def is_product(node: Value) -> bool:
    return isinstance(node.prim, Piecewise) and node.prim.is_product(*[operand.spec for operand in node.operands])


def stored_values(graph: Graph) -> set[Value]:
    """Return the values that are kept in memory. No view is among them."""
    stored = {*graph.inputs, *map(root_of, graph.outputs)}
    readers: Counter[Value] = Counter(graph.outputs)
    reread: set[Value] = set()
    for node in reversed(graph.nodes):
        prim, is_view = node.prim, isinstance(node.prim, View)
        in_memory = merges_axes(node) if is_view else not is_native(node) or is_product(node)
        for operand in set(node.operands):
            readers[operand] += readers[node] if is_view else 1
            if in_memory:
                stored.add(root_of(operand))
            elif isinstance(prim, Elemental | Piecewise) and (
                prim.rereads(node.spec, operand.spec) or (is_view and node in reread)
            ):
                reread.add(operand)

    padded = {node.operands[0] for node in graph.nodes if isinstance(node.prim, Embed) and node in stored}
    inlined: dict[Value, set[Value]] = {}
    for node in graph.nodes:
        prim = node.prim
        if not isinstance(prim, View) and (
            not isinstance(prim, Elemental)
            or isinstance(prim, Reducing | Pooling | Require | Copy)
            or not is_native(node)
        ):
            stored.add(node)
        if node in stored:
            continue
        parts = inlined[node] = {node}.union(*[inlined.get(operand, ()) for operand in node.operands])
        if not isinstance(prim, View) and _is_worth_storing(node, parts, readers, node in reread, node in padded):
            stored.add(node)
            del inlined[node]
    return stored


def _is_worth_storing(
    node: Value, parts: set[Value], readers: Counter[Value], is_reread: bool, is_padded: bool
) -> bool:
    cost = sum(part.prim.cost for part in parts if isinstance(part.prim, Elemental))
    if len(parts) > _LARGEST_EXPRESSION or (is_reread and cost):
        return True
    if readers[node] < 2 and not is_padded:
        return False
    sources = {x for part in parts for x in part.operands if x not in parts and x.spec.size >= node.spec.size}
    # A product's only reader is computed in its epilogue, and is stored in its place.
    is_epilogue = any(is_product(x) and readers[x] == 1 for x in sources)
    return is_epilogue or (readers[node] > 1 and (cost > _CHEAP or len(sources) > 2))
