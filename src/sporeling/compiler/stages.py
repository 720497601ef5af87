"""Lower each stored value to loop expressions, with the values that are not stored inlined."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import partial

from sporeling.compiler.layout import Layouts, merges_axes, root_of
from sporeling.compiler.storage import is_native
from sporeling.ir import loops
from sporeling.ir.graph import Elemental, Operand, Piece, Piecewise, Value
from sporeling.ir.loops import Expr, Index, Var
from sporeling.prims.constants import Const
from sporeling.prims.reductions import Reducing
from sporeling.prims.views import Embed


@dataclass(eq=False)
class Stage:
    """How one stored value is computed: by `element`, by `pieces`, or with neither on the host.

    Other stored values appear in the expressions as "read", with the value as attribute and its index as arguments.
    """

    value: Value
    index: Index
    element: Expr | None = None
    pieces: list[Piece] = field(default_factory=list)
    domain: tuple[Var, ...] = ()
    """The variables of `index` and the reduced ones, in the order of the axes."""
    nesting: tuple[Var, ...] = ()
    """`domain` in the order of memory."""
    reduced: frozenset[Var] = frozenset()
    reads: list[Expr] = field(default_factory=list)
    sources: list[Value] = field(default_factory=list)
    size: int = 0
    """How many values are inlined or read."""


def lower(value: Value, stored: set[Value], layouts: Layouts, is_framed: bool = False) -> Stage:
    """Return the stage that computes `value`. If it `is_framed`, it is a padding whose middle is already there."""
    stage = Stage(value, loops.counters(value.shape))
    if not is_native(value):
        stage.sources = [root_of(operand) for operand in value.operands]
        return stage
    if is_framed:
        inner, background = value.operands
        assert isinstance(value.prim, Embed) and isinstance(background.prim, Const)
        stage.pieces, stage.sources = value.prim.margins(background.prim.element(())), [inner]
        return stage
    known: dict[tuple[Value, Index], Expr] = {}

    def operands_of(node: Value) -> list[Operand]:
        return [Operand(operand.shape, operand.dtype, partial(read, operand)) for operand in node.operands]

    def read(node: Value, index: Index) -> Expr:
        result = known.get((node, index))
        if result is None:
            if (node in stored and not isinstance(node.prim, Const)) or merges_axes(node):
                result = Expr("read", node.dtype, index, node)
                stage.reads.append(result)
            else:
                assert isinstance(node.prim, Elemental)
                result = node.prim.element(index, *operands_of(node))
            known[node, index] = result
        return result

    prim, axes, order = value.prim, stage.index, layouts.order(value)
    if isinstance(prim, Reducing):
        axes, order = prim.source(stage.index, value.operands[0].shape), layouts.order(value.operands[0])
        stage.element = prim.combine(axes, *operands_of(value))
        stage.reduced = frozenset(loops.variables_in(axes[axis] for axis in prim.axes))
    elif isinstance(prim, Piecewise):
        stage.pieces = prim.pieces(*operands_of(value))
    else:
        assert isinstance(prim, Elemental)
        stage.element = prim.element(stage.index, *operands_of(value))
    stage.size = len(known)
    stage.domain = loops.variables_in(axes)
    stage.nesting = loops.variables_in(axes[axis] for axis in order)
    stage.sources = list(dict.fromkeys(root_of(expr.attr) for expr in stage.reads))
    return stage
