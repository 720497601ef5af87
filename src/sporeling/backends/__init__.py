"""Back ends, which turn a graph into something that runs."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, Protocol

from sporeling.backends.devices import GpuTarget
from sporeling.backends.host.interpreter import Interpreter
from sporeling.base.dtypes import float64
from sporeling.base.settings import settings
from sporeling.base.shapes import Strides
from sporeling.compiler.layout import Request
from sporeling.compiler.simplify import simplify
from sporeling.compiler.storage import is_native
from sporeling.ir.graph import Graph
from sporeling.prims.products import widened
from sporeling.prims.views import View

_LONGEST_INTERPRETED, _LONGEST_EAGER = 48, 8
"""With more primitives, one native call is so much quicker than a NumPy call for each that it repays compiling."""


class Executable(Protocol):
    """Takes arrays with the requested strides, updates the written ones, and returns arrays with `strides`."""

    @property
    def strides(self) -> Sequence[Strides]: ...

    def __call__(self, *inputs: Any) -> list[Any]: ...


class HostExecutable(Executable, Protocol):
    def repeat(self, turns: Iterable[tuple[Any, ...]]) -> None:
        """Run on each set of inputs, and drop the results."""


def _suits_numpy(graph: Graph, specialized: bool) -> bool:
    computed = [node for node in graph.nodes if node.operands]
    work = [node.prim.work(node.spec, *[operand.spec for operand in node.operands]) for node in computed]
    is_tiny = max([*work, *[value.spec.size for value in (*graph.inputs, *graph.outputs)]], default=0) <= settings.tiny
    arithmetic = [node for node in computed if not isinstance(node.prim, View)]
    is_long = len(arithmetic) > _LONGEST_EAGER and all(is_native(x) and x.dtype is not float64 for x in arithmetic)
    if is_tiny and not (len(computed) > _LONGEST_INTERPRETED if specialized else is_long):
        return True
    return bool(arithmetic) and not any(is_native(node) or node.prim.prepare(*node.operands) for node in arithmetic)


def build(request: Request, specialized: bool, target: GpuTarget | None = None) -> Executable:
    """Compile a request, by default for the CPU.

    `specialized` code is for these very shapes; other code takes sizes at run time.
    """
    if target is not None:
        from sporeling.backends.cuda import program

        return program.Program(request, specialized, target)
    return build_on_host(request, specialized)


def build_on_host(request: Request, specialized: bool) -> HostExecutable:
    request = replace(request, graph=simplify(request.graph, widened))
    if _suits_numpy(request.graph, specialized):
        return Interpreter(request)
    from sporeling.backends.cpu.program import Program  # LLVM is slow to import.

    return Program(request, specialized)
