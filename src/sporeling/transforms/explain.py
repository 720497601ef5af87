"""Describes what a function compiles to."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from itertools import groupby
from typing import Any

from sporeling.backends.host.interpreter import Interpreter
from sporeling.compiler.simplify import simplify
from sporeling.ir.graph import Graph, Value
from sporeling.prims.constants import Const
from sporeling.transforms.jit import Jitted


def _operation(value: Value) -> str:
    name = getattr(value.prim, "name", None) or repr(value.prim)
    return re.sub(r"\(.{60,}\)|\(\)", "", name)


def _listing(graph: Graph, labels: list[str], written: tuple[int, ...]) -> Iterator[str]:
    names = {value: f"in{position}" for position, value in enumerate(graph.inputs)}
    for value, label in zip(graph.inputs, labels):
        yield f"{names[value]}: {value.dtype.name}{list(value.shape)}{label}"
    for number, value in enumerate(node for node in graph.nodes if not isinstance(node.prim, Const)):
        names[value] = f"v{number}"
        operands = [str(x.prim.value) if isinstance(x.prim, Const) else names[x] for x in value.operands]
        yield f"v{number}: {value.dtype.name}{list(value.shape)} = {_operation(value)} {' '.join(operands)}".rstrip()
    results = [str(x.prim.value) if isinstance(x.prim, Const) else names[x] for x in graph.outputs]
    count = len(results) - len(written)
    yield from [f"in{position} <- {result}" for position, result in zip(written, results[count:])]
    yield f"return {', '.join(results[:count])}".rstrip()


def explain(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> str:
    """Return the graph of a call, and the kernels that it is fused into. No tensor is changed.

    If the function reads a value, this is the graph after the last read.
    """
    segment, sources = Jitted().compile(function, args, kwargs)
    labels = [f"  # {getattr(source, 'name', 'state')}" if source._is_state else "" for source in sources]
    lines = ["Graph:", *[f"  {line}" for line in _listing(simplify(segment.graph), labels, segment.written)]]
    program: Any = segment.compiled(sources, in_place=True).run
    if isinstance(program, Interpreter):
        return "\n".join([*lines, "No kernels: NumPy runs this graph."])
    kernels = [(label, len(list(launches))) for label, launches in groupby(program.labels)]
    listed = [f"  {label}{f' ({count} launches)' * (count > 1)}" for label, count in kernels]
    return "\n".join([*lines, "Kernels:", *listed])
