"""Runs a graph through its primitives' NumPy twins."""

from __future__ import annotations

import contextvars
from collections.abc import Callable, Iterable
from functools import lru_cache
from types import CodeType, FunctionType
from typing import Any, TypeVar

import numpy as np

from sporeling.base import shapes
from sporeling.base.shapes import Order, Strides
from sporeling.compiler.layout import Request, root_of, views_of
from sporeling.ir.graph import Array, Elemental, Graph, Value
from sporeling.prims.indexing import Positions, Require
from sporeling.prims.pointwise import Copy
from sporeling.prims.views import Reshape, View

T = TypeVar("T")
_LARGEST_FOLDED = 2048
_SYMBOLS: dict[Callable[..., Any], str] = {
    np.add: "+",
    np.subtract: "-",
    np.multiply: "*",
    np.divide: "/",
    np.bitwise_and: "&",
    np.bitwise_or: "|",
    np.bitwise_xor: "^",
    np.left_shift: "<<",
    np.right_shift: ">>",
}
"""On NumPy's real scalars, these operators give the same bits as the ufuncs in a tenth of the time."""

# NumPy keeps its error state in a context variable. Entering a prepared context costs a tenth of `np.errstate`.
QUIET = contextvars.Context()
QUIET.run(np.seterr, all="ignore")


def quietly(function: Callable[..., T], *arguments: Any) -> T:
    """Call `function` with no warnings of overflow or invalid operations, whose results IEEE 754 defines."""
    return QUIET.copy().run(function, *arguments)


def _folded(graph: Graph) -> dict[Value, Array]:
    """Compute what depends on no input, unless it is large or may have an effect."""
    known: dict[Value, Array] = {}
    for node in graph.nodes:
        is_small = isinstance(node.prim, Elemental) and node.spec.size <= _LARGEST_FOLDED
        is_pure = not isinstance(node.prim, Require | Positions)
        if not node.operands or (is_small and is_pure and known.keys() >= set(node.operands)):
            result = quietly(node.prim.compute, *[known[operand] for operand in node.operands])
            known[node] = quietly(np.asarray, result, node.dtype.numpy)
    return known


def _is_exact(twin: Callable[..., Any], node: Value) -> bool:
    """Whether `twin` is known to give the node's dtype, and a row-major result if the operands are so."""
    if not (isinstance(twin, np.ufunc) and twin.signature is None):
        return False
    return bool(twin.resolve_dtypes((*[x.dtype.numpy for x in node.operands], None))[-1] == node.dtype.numpy)


def _arranged(array: Array, order: Order) -> Array:
    return array.transpose(order).copy().transpose(shapes.inverse(order))


@lru_cache(maxsize=1024)
def _code(source: str) -> CodeType:
    return next(item for item in compile(source, "<graph>", "exec").co_consts if isinstance(item, CodeType))


class _Listing:
    """The source of a Python function with a line for each primitive. It has no text but names made up here."""

    def __init__(self, request: Request) -> None:
        graph = request.graph
        self._globals: dict[str, Any] = {"__name__": __name__, "asarray": np.asarray}
        self._lines: list[str] = []
        self._known = _folded(graph)
        self.parameters = [f"x{position}" for position in range(len(graph.inputs))]
        self._names = dict(zip(graph.inputs, self.parameters)) | {x: self.name(a) for x, a in self._known.items()}
        self._row_major = {x for x, array in self._known.items() if array.flags.c_contiguous}
        self._row_major |= {x for x, its in zip(graph.inputs, request.strides) if its == shapes.dense_strides(x.shape)}
        self._owners: set[Value] = set()
        self._scalars = {x: self.name(array[()]) for x, array in self._known.items() if not x.shape}
        """0-d values as NumPy scalars. Each of the two forms is made from the other when it is first needed."""
        for node in graph.nodes:
            if node not in self._known:
                self._compute(node)

    def name(self, constant: object) -> str:
        self._globals[name := f"c{len(self._globals)}"] = constant
        return name

    def assign(self, expression: str, target: str | None = None) -> str:
        target = target or f"v{len(self._lines)}"
        self._lines.append(f"{target} = {expression}")
        return target

    def _array(self, value: Value) -> str:
        if value not in self._names:
            self._names[value] = self.assign(f"asarray({self._scalars[value]})")
        return self._names[value]

    def _scalar(self, value: Value) -> str:
        if value not in self._scalars:
            self._scalars[value] = self.assign(f"{self._names[value]}[()]")
        return self._scalars[value]

    def _compute(self, node: Value) -> None:
        twin = node.prim.twin(*[operand.spec for operand in node.operands])
        is_exact = _is_exact(twin, node)
        if is_exact and (not node.shape or self._row_major.issuperset(node.operands)):
            self._row_major.add(node)
        if is_exact and not node.shape and twin in _SYMBOLS and node.dtype.numpy.kind in "iuf":
            self._scalars[node] = self.assign(f" {_SYMBOLS[twin]} ".join(map(self._scalar, node.operands)))
        else:
            call = f"{self.name(twin)}({', '.join(map(self._array, node.operands))})"
            is_ready = (is_exact and node.shape) or isinstance(node.prim, View)
            self._names[node] = self.assign(call if is_ready else f"asarray({call}, {self.name(node.dtype.numpy)})")

    def owned(self, output: Value) -> str:
        """Name a row-major array of `output` that shares memory with no other result, input or constant."""
        root, name = root_of(output), self._array(output)
        is_whole = all(isinstance(view, Reshape) for view in views_of(output))
        is_shared = not (is_whole and root.operands) or root in self._owners or root in self._known
        self._owners.add(root)
        if is_shared:
            return self.assign(f"{name}.copy()")
        return name if output in self._row_major else self.assign(f"asarray({name}, None, 'C')")

    def function(self, result: str) -> Callable[..., Any]:
        lines = [f"def run({', '.join(self.parameters)}):", *self._lines, f"return {result}"]
        # Python specialises a code object for one set of globals, so each function gets a copy.
        return FunctionType(_code("\n ".join(lines)).replace(), self._globals)


class Interpreter:
    """A graph, already simplified, as a run of NumPy calls. Results share no memory, and by default are row-major."""

    def __init__(self, request: Request) -> None:
        listing, outputs = _Listing(request), request.graph.outputs
        names = [listing.owned(output) for output in outputs]
        for position, target in request.written.items():
            listing.assign(names[position], f"{listing.parameters[target]}[...]")
        self.strides: list[Strides] = []
        returned = []
        for position, (output, name) in enumerate(zip(outputs, names)):
            if position not in request.written:
                order = output.prim.arrangement if isinstance(output.prim, Copy) else None
                self.strides.append(shapes.dense_strides(output.shape, order))
                is_row_major = order is None or order == shapes.row_major(len(order))
                returned.append(name if is_row_major else f"{listing.name(_arranged)}({name}, {listing.name(order)})")
        self._is_single = len(returned) == 1
        self.bare = listing.function(returned[0] if self._is_single else f"[{', '.join(returned)}]")
        """Runs the graph for a caller that is already `QUIET`. A single result comes without a list."""

    def __call__(self, *inputs: Array) -> list[Array]:
        result = QUIET.copy().run(self.bare, *inputs)
        return [result] if self._is_single else result

    def repeat(self, turns: Iterable[tuple[Array, ...]]) -> None:
        """Run on each set of inputs, and drop the results."""
        for inputs in turns:
            self(*inputs)
