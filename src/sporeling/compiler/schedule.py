"""Turn a graph into a list of kernels and host calls over buffers. The result is the same for every device."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import NamedTuple

from sporeling.base.shapes import Strides
from sporeling.compiler.fusion import Fusion, Group
from sporeling.compiler.homes import Homes, Placement, framings
from sporeling.compiler.layout import Layouts, Request, is_update, root_of, views_of
from sporeling.compiler.simplify import Rule, simplify
from sporeling.compiler.stages import Stage, lower
from sporeling.compiler.storage import is_product, stored_values
from sporeling.ir import loops
from sporeling.ir.graph import Array, Piece, Prim, Value
from sporeling.ir.loops import Buffer, Expr, Kernel, Rewriter, Store, Var
from sporeling.prims.constants import Const, Literal
from sporeling.prims.indexing import Require
from sporeling.prims.pointwise import Copy
from sporeling.prims.views import View

_MOST_MERGED = 4
"""More stores than these make a kernel slow to compile, and more streams than a processor follows."""


class KernelStep(NamedTuple):
    kernel: Kernel
    label: str
    """Names the primitives that the kernel computes."""


class HostStep(NamedTuple):
    prim: Prim
    operands: tuple[Placement, ...]
    result: Placement
    label: str


class Result(NamedTuple):
    """An output: `views` applied to the array at `root` give it, with `strides`."""

    root: Placement
    views: list[View]
    strides: Strides


@dataclass(frozen=True)
class Schedule:
    """A compiled graph. Buffers that are neither inputs, constants nor the roots of results are temporary."""

    inputs: list[Buffer]
    constants: dict[Buffer, Array]
    steps: list[KernelStep | HostStep]
    results: list[Result]


def schedule(request: Request, rule: Rule | None = None) -> Schedule:
    """Simplify, with a back end's `rule` too, choose layouts, fuse, and order."""

    def prepared(prim: Prim, *operands: Value) -> Value | None:
        return (rule and rule(prim, *operands)) or prim.prepare(*operands)

    graph = simplify(request.graph, prepared)
    return _Scheduler(replace(request, graph=graph)).schedule


class _Scheduler:
    def __init__(self, request: Request) -> None:
        self.layouts = Layouts(request)
        graph = self.layouts.graph
        stored = stored_values(graph)
        constants = [node for node in graph.nodes if node in stored and isinstance(node.prim, Const | Literal)]
        computed = [node for node in graph.nodes if node in stored and not isinstance(node.prim, Const | Literal)]
        framed = framings(graph, stored, self.layouts)
        stages = [lower(node, stored, self.layouts, node in framed) for node in computed if node.spec.size]
        self.fusion = Fusion(stages)
        self.homes = Homes([*graph.inputs, *constants, *computed], self.layouts, self.fusion, framed)
        # No input is overwritten before all checks have passed, so that a step that fails changes nothing.
        copies, checks = [], [group for group in self.fusion.groups if group.is_check]
        for position, target in request.written.items():
            value, destination = graph.outputs[position], graph.inputs[target]
            if value.spec.size and not self.homes.reuse(destination, value, checks):
                copies.append(self._copy_step(value, destination))
        self.homes.reuse_temporaries()
        steps = [step for group in self.fusion.in_order() for step in self._steps(group)]
        results = [
            Result(self.homes.of(root_of(value)), views_of(value), self.layouts.strides(value))
            for position, value in enumerate(graph.outputs)
            if position not in request.written
        ]
        arrays = {self.homes.of(node).buffer: node.prim.compute() for node in constants}
        self.schedule = Schedule(
            [self.homes.of(value).buffer for value in graph.inputs], arrays, steps + copies, results
        )

    def _copy_step(self, source: Value, destination: Value) -> KernelStep | HostStep:
        index, origin, home = loops.counters(source.shape), self.homes.of(source), self.homes.of(destination)
        if source.dtype.is_complex:
            return HostStep(Copy(), (origin,), home, "copy")
        store = Store(home.buffer, home.address(index), loops.load(origin.buffer, origin.address(index)))
        return KernelStep(Kernel(_by_stride(loops.variables_in(index), store.address), (store,)), "copy")

    def _steps(self, group: Group) -> list[KernelStep] | list[HostStep]:
        first = group.first
        names = [getattr(value.prim, "name", type(value.prim).__name__) for value in group.stages]
        label = f"{'+'.join(names)} {list(first.value.shape)}"
        if first.element is None and not first.pieces:
            operands = tuple(map(self.homes.of, first.value.operands))
            return [HostStep(first.value.prim, operands, self.homes.of(first.value), label)]
        computed: dict[Value, Expr] = {}

        def resolve(expr: Expr) -> Expr:
            if expr.op != "read":
                return expr
            if expr.attr in computed:
                return computed[expr.attr]
            placement = self.homes.of(expr.attr)
            return loops.load(placement.buffer, placement.address(expr.args))

        rewrite, stores = Rewriter(group.renamed, resolve), []
        for value, stage in group.stages.items():
            computed[value] = Expr("piece", value.dtype) if stage.element is None else rewrite(stage.element)
            is_read = any(reader is not group for reader in self.fusion.readers[value])
            if is_read or value in self.homes.pinned or isinstance(value.prim, Require):
                home = self.homes.of(value)
                stores.append(Store(home.buffer, rewrite(home.address(stage.index)), computed[value]))
        if first.pieces:
            pieces = first.pieces[first.value in self.homes.updated :]
            kernels = [_piece_kernel(first, piece, rewrite, computed[first.value], stores) for piece in pieces]
            is_ordered = is_update(first.value)
            return [KernelStep(kernel, label) for kernel in (kernels if is_ordered else _side_by_side(kernels))]
        used = frozenset[Var]().union(*[store.address.variables for store in stores])
        nest = tuple([variable for variable in first.nesting if variable in used])
        return [KernelStep(Kernel(nest, tuple(stores)), label)]


def _piece_kernel(stage: Stage, piece: Piece, resolve: Rewriter, stand_in: Expr, stores: list[Store]) -> Kernel:
    """Specialise `stores`, which are written for the whole of a piecewise result, to one piece."""
    value = resolve(piece.value)
    positions = {entry: resolve(place) for entry, place in zip(stage.index, piece.place) if isinstance(entry, Var)}
    rewrite = Rewriter({**positions, stand_in: value})
    parts = tuple([Store(s.buffer, rewrite(s.address), rewrite(s.value), piece.combine) for s in stores])
    product = value if value.op == "reduce" and is_product(stage.value) else None
    return Kernel(_by_stride(piece.loops, parts[0].address), parts, piece.serial, product)


def _side_by_side(kernels: list[Kernel]) -> list[Kernel]:
    """Merge independent kernels whose loops are alike, since they tend to touch neighbouring memory."""
    merged: list[Kernel] = []
    for kernel in kernels:
        for at, other in enumerate(merged):
            is_alike = [loop.extent for loop in kernel.loops] == [loop.extent for loop in other.loops]
            is_small = len(kernel.stores) + len(other.stores) <= _MOST_MERGED
            if is_alike and is_small and not (kernel.product or other.product or kernel.serial or other.serial):
                renamed = kernel.rewritten(Rewriter(dict(zip(kernel.loops, other.loops))), other.loops)
                merged[at] = replace(other, stores=other.stores + renamed.stores)
                break
        else:
            merged.append(kernel)
    return merged


def _by_stride(variables: tuple[Var, ...], address: Expr) -> tuple[Var, ...]:
    """Order loops so that the inner ones take the shortest steps through `address`."""
    terms = loops.terms_of(address)[0]

    def step(variable: Var) -> int:
        indirect = [abs(factor) for atom, factor in terms.items() if variable in atom.variables]
        return abs(terms[variable]) if variable in terms else max(indirect, default=0)

    return tuple(sorted(variables, key=step, reverse=True))
