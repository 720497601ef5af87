"""Turn a graph into a list of kernels and host calls over buffers. The result is the same for every device."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from sporeling.base.shapes import Strides, reach
from sporeling.compiler.fusion import Fusion, Group
from sporeling.compiler.layout import Layouts, Request, root_of, views_of
from sporeling.compiler.simplify import Rule, simplify
from sporeling.compiler.stages import Stage, lower
from sporeling.compiler.storage import is_native, is_product, stored_values
from sporeling.ir import loops
from sporeling.ir.graph import Array, Piece, Piecewise, Prim, Spec, Value
from sporeling.ir.loops import Buffer, Expr, Index, Kernel, Rewriter, Store, Var
from sporeling.prims.constants import Const, Literal
from sporeling.prims.indexing import Require
from sporeling.prims.pointwise import Copy
from sporeling.prims.views import View


class Placement(NamedTuple):
    """Where a value's elements are."""

    buffer: Buffer
    spec: Spec
    strides: Strides
    offset: int = 0

    def address(self, index: Index) -> Expr:
        return loops.linear(zip(index, self.strides), self.offset)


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
        self.fusion = Fusion(lower(node, stored, self.layouts) for node in computed if node.spec.size)
        self.homes = {value: self._new_home(value) for value in (*graph.inputs, *constants, *computed)}
        self.escaping = set(map(root_of, graph.outputs))
        self.skips_copy: set[Value] = set()
        # No input is overwritten before all checks have passed, so that a step that fails changes nothing.
        copies, checks = [], [group for group in self.fusion.groups if group.is_check]
        for position, target in request.written.items():
            value, destination = graph.outputs[position], graph.inputs[target]
            if value.spec.size and not self._reuse(destination, value, checks):
                copies.append(self._copy_step(value, destination))
        for value in computed:
            base = value.operands[0] if isinstance(value.prim, Piecewise) and value.prim.overwrites else None
            if base in self.fusion.group_of and base not in self.escaping and self.strides(base) == self.strides(value):
                self._reuse(base, value)
        steps = [step for group in self.fusion.in_order() for step in self._steps(group)]
        results = [
            Result(self.placement(root_of(value)), views_of(value), self.layouts.strides(value))
            for position, value in enumerate(graph.outputs)
            if position not in request.written
        ]
        arrays = {self.homes[node].buffer: node.prim.compute() for node in constants}
        self.schedule = Schedule([self.homes[value].buffer for value in graph.inputs], arrays, steps + copies, results)

    def strides(self, value: Value) -> Strides:
        return self.homes[value].strides

    def _new_home(self, value: Value) -> Placement:
        strides = self.layouts.strides(value)
        first, last = reach(value.shape, strides)
        return Placement(Buffer(value.dtype, last, first), value.spec, strides)

    def placement(self, value: Value) -> Placement:
        root = root_of(value)
        if value is root:
            return self.homes[value]
        return Placement(self.homes[root].buffer, value.spec, self.layouts.strides(value), self.layouts.offset(value))

    def _reuse(self, old: Value, new: Value, after: Sequence[Group] = ()) -> bool:
        """Compute `new` into the memory of `old`, if all that reads `old`, and `after`, can be done by then."""
        group, readers = self.fusion.group_of[new], [*self.fusion.readers[old], *after]
        own = [(read, stage) for stage in group.stages.values() for read in stage.reads if root_of(read.attr) is old]
        is_update = isinstance(new.prim, Piecewise)
        if not is_native(new) or group in after:
            return False
        if is_update:
            is_safe = len(own) == 1
        else:
            is_safe = all(
                read.attr is old and not stage.pieces and group.is_own_element(read, group.stages[new])
                for read, stage in own
            )
        if not (is_safe and self.fusion.can_run_after(group, readers)):
            return False
        self.fusion.run_after(group, readers)
        self.homes[new] = self.homes[old]
        if is_update:
            self.skips_copy.add(new)
        self.escaping.add(old)
        return True

    def _copy_step(self, source: Value, destination: Value) -> KernelStep | HostStep:
        index, origin, home = loops.counters(source.shape), self.homes[source], self.homes[destination]
        if source.dtype.is_complex:
            return HostStep(Copy(), (origin,), home, "copy")
        store = Store(home.buffer, home.address(index), loops.load(origin.buffer, origin.address(index)))
        return KernelStep(Kernel(_by_stride(loops.variables_in(index), store.address), (store,)), "copy")

    def _steps(self, group: Group) -> list[KernelStep] | list[HostStep]:
        first = group.first
        names = [getattr(value.prim, "name", type(value.prim).__name__) for value in group.stages]
        label = f"{'+'.join(names)} {list(first.value.shape)}"
        if first.element is None and not first.pieces:
            operands = tuple(map(self.placement, first.value.operands))
            return [HostStep(first.value.prim, operands, self.homes[first.value], label)]
        computed: dict[Value, Expr] = {}

        def resolve(expr: Expr) -> Expr:
            if expr.op != "read":
                return expr
            if expr.attr in computed:
                return computed[expr.attr]
            placement = self.placement(expr.attr)
            return loops.load(placement.buffer, placement.address(expr.args))

        rewrite, stores = Rewriter(group.renamed, resolve), []
        for value, stage in group.stages.items():
            computed[value] = Expr("piece", value.dtype) if stage.element is None else rewrite(stage.element)
            is_read = any(reader is not group for reader in self.fusion.readers[value])
            if is_read or value in self.escaping or isinstance(value.prim, Require):
                home = self.homes[value]
                stores.append(Store(home.buffer, rewrite(home.address(stage.index)), computed[value]))
        if first.pieces:
            pieces = first.pieces[first.value in self.skips_copy :]
            return [KernelStep(_piece_kernel(first, p, rewrite, computed[first.value], stores), label) for p in pieces]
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


def _by_stride(variables: tuple[Var, ...], address: Expr) -> tuple[Var, ...]:
    """Order loops so that the inner ones take the shortest steps through `address`."""
    terms = loops.terms_of(address)[0]

    def step(variable: Var) -> int:
        indirect = [abs(factor) for atom, factor in terms.items() if variable in atom.variables]
        return abs(terms[variable]) if variable in terms else max(indirect, default=0)

    return tuple(sorted(variables, key=step, reverse=True))
