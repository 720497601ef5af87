"""Choose how each value lies in memory, and insert the copies that reshapes and results need."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from sporeling.base import shapes
from sporeling.base.shapes import Order, Strides
from sporeling.ir.graph import Graph, Piecewise, Value
from sporeling.prims.pointwise import Copy
from sporeling.prims.views import Embed, Expand, Permute, Reshape, Slice, View


@dataclass(frozen=True)
class Request:
    """A graph to compile, with what is known of its inputs and asked of its outputs."""

    graph: Graph
    strides: tuple[Strides, ...]
    written: Mapping[int, int] = field(default_factory=dict)
    """Outputs that replace an input's contents instead of being returned: output position to input position."""
    aliasing: bool = False
    """Whether results may share memory with inputs and with each other."""


def root_of(value: Value) -> Value:
    """Return the value whose memory `value` is a view of, which may be itself."""
    while isinstance(value.prim, View):
        value = value.operands[0]
    return value


def views_of(value: Value) -> list[View]:
    """List the views that lead from `root_of(value)` to `value`."""
    return [*views_of(value.operands[0]), value.prim] if isinstance(value.prim, View) else []


def is_update(value: Value) -> bool:
    """Whether `value` is its first operand with some parts written over."""
    return isinstance(value.prim, Piecewise) and value.prim.overwrites


def merges_axes(value: Value) -> bool:
    return isinstance(value.prim, Reshape) and value.prim.merges(value.operands[0].shape)


class Layouts:
    """The strides that each value of `graph` has, or would have if it were stored."""

    def __init__(self, request: Request) -> None:
        graph = request.graph
        self._placed: dict[Value, tuple[Strides, int]] = {}
        self._orders: dict[Value, Order | None] = {}
        for value, strides in zip(graph.inputs, request.strides):
            self._placed[value] = strides, 0
            is_broadcast = any(extent > 1 and not step for extent, step in zip(value.shape, strides))
            self._orders[value] = None if is_broadcast else shapes.order_of(strides)
        self._copies: dict[tuple[Value, Order], Value] = {}
        self._taken = set(graph.inputs)
        outputs = [
            self._destined(value, graph.inputs[request.written[position]])
            if position in request.written
            else self._returned(value, request.aliasing)
            for position, value in enumerate(graph.transform(self._place).outputs)
        ]
        self.graph = Graph(graph.inputs, outputs)

    def strides(self, value: Value) -> Strides:
        return self._placed[value][0]

    def offset(self, value: Value) -> int:
        """Return where `value` starts within the memory of its root."""
        return self._placed[value][1]

    def order(self, value: Value) -> Order:
        return self._orders[value] or shapes.row_major(len(value.shape))

    def _place(self, node: Value, operands: Sequence[Value]) -> Value:
        prim = node.prim
        if isinstance(prim, View):
            (source,) = operands
            if prim.strides(source.shape, self.strides(source)) is None:
                operands = [self._readable(source, shapes.row_major(len(source.shape)))]
        else:
            specs = [operand.spec for operand in operands]
            operands = [self._arranged(x, prim.operand_order(at, *specs)) for at, x in enumerate(operands)]
            operands = [self._readable(x, prim.needed_order(x.spec, *self._placed[x])) for x in operands]
        value = Value(prim, tuple(operands), node.spec)
        self._orders[value] = prim.order(node.spec, [(x.spec, self._orders[x]) for x in operands])
        if isinstance(prim, View):
            placed = prim.strides(operands[0].shape, self.strides(operands[0]))
            assert placed is not None
            self._placed[value] = placed[0], placed[1] + self.offset(operands[0])
        else:
            self._placed[value] = shapes.dense_strides(value.shape, self._orders[value]), 0
        return value

    def _arranged(self, value: Value, order: Order | None) -> Value:
        """Return `value`, or a copy of it in `order` if its innermost axis is another."""
        if order is None or self.strides(value)[order[-1]] == 1:
            return value
        if (value, order) not in self._copies:
            # Transposing is fast only between plain arrays, so padding comes after it.
            if isinstance(value.prim, Embed):
                self._copies[value, order] = self._place(
                    value, [self._arranged(value.operands[0], order), value.operands[1]]
                )
            else:
                self._copies[value, order] = self._copy(value, order)
        return self._copies[value, order]

    def _readable(self, value: Value, order: Order | None) -> Value:
        if order is not None and (value, order) not in self._copies:
            self._copies[value, order] = self._copy(value, order)
        return value if order is None else self._copies[value, order]

    def _copy(self, value: Value, order: Order | None = None) -> Value:
        return self._place(Copy(order)(value), [value])

    def _returned(self, value: Value, aliasing: bool) -> Value:
        """Return `value`, or a copy if its memory cannot be handed to the caller."""
        root = root_of(value)
        allowed = (Permute, Reshape, Slice, Expand) if aliasing else (Permute, Reshape)
        is_free = aliasing or root not in self._taken
        if not (
            is_free and (root.operands or root in self._taken) and all(isinstance(v, allowed) for v in views_of(value))
        ):
            root = value = self._copy(value)
        self._taken.add(root)
        return value

    def _destined(self, value: Value, target: Value) -> Value:
        """Return a value that can be computed straight into the memory of the input `target`."""
        updates_target = is_update(value) and value.operands[0] is target
        is_dense = self.strides(target) == shapes.dense_strides(target.shape, self._orders[target])
        if not (updates_target and is_dense and value not in self._taken):
            value = self._copy(value, self.order(target))
        self._taken.add(value)
        return value
