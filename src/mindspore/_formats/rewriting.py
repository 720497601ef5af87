"""Restates the primitives that model formats lack in terms of those that they have."""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np

from sporeling.base import dtypes, shapes
from sporeling.compiler.simplify import simplify
from sporeling.ir.graph import Array, Graph, Value
from sporeling.prims import pointwise as p
from sporeling.prims.constants import literal
from sporeling.prims.formulas import Formula
from sporeling.prims.indexing import Gather, Positions, Require
from sporeling.prims.pooling import WindowReduce
from sporeling.prims.products import widened
from sporeling.prims.reductions import Reduce, Reducing
from sporeling.prims.views import Embed, Expand, Reshape
from sporeling.prims.windows import Sliding, Windows
from sporeling.runtime.loop import Loop


def _expm1(x: Value) -> Value:
    half = p.tanh(x / 2)
    return p.where(p.abs_(x) < 1, 2 * half / (1 - half), p.exp(x) - 1)


def _log1p(x: Value) -> Value:
    rounded = 1 + x
    return p.where(p.equal(rounded, 1), x, p.log(rounded) * p.where(x < 1, x / (rounded - 1), 1))


_POINTWISE: dict[str, Callable[..., Value]] = {
    "not_equal": lambda a, b: p.not_(p.equal(a, b)),
    "expm1": _expm1,
    "log1p": _log1p,
    "log2": lambda x: p.log(x) / math.log(2),
    "log10": lambda x: p.log(x) / math.log(10),
    "exp2": lambda x: p.exp(x * math.log(2)),
    "trunc": lambda x: p.where(x < 0, p.ceil(x), p.floor(x)),
    "floor_div": lambda a, b: p.floor(a / b) if a.dtype.is_float else (a - p.mod(a, b)) / b,
}
_ON_BOOLEANS: dict[str, Callable[..., Value]] = {
    "add": p.or_,
    "max": p.or_,
    "mul": p.and_,
    "min": p.and_,
    "where": lambda c, a, b: p.or_(p.and_(c, a), p.and_(p.not_(c), b)),
}


def _along(x: Value, axis: int, entries: Array) -> Value:
    return literal(entries.reshape(shapes.replace((1,) * len(x.shape), axis, entries.size)))


def _pool_axis(x: Value, kind: str, axis: int, windows: Windows) -> Value:
    """Pool one axis by gathering the cells of each window."""
    positions, conditions = windows.cell(*np.indices((windows.count, windows.taps)))
    is_inside = np.logical_and.reduce([(value >= 0) & (value < extent) for value, extent in conditions])
    cells = Gather(axis)(x, _along(x, axis, np.where(is_inside, positions, 0).astype(np.int64)))
    if not is_inside.all():
        cells = p.where(_along(x, axis, is_inside), cells, 0 if kind == "add" else dtypes.extremes(x.dtype)[0])
    split = Reshape((*x.shape[:axis], windows.count, windows.taps, *x.shape[axis + 1 :]))(cells)
    return Reshape(shapes.replace(x.shape, axis, windows.count))(Reduce(kind, (axis + 1,))(split))


def _is_plain(axis: Windows) -> bool:
    return (
        isinstance(axis, Sliding)
        and axis.dilation == 1
        and 0 <= axis.before < axis.taps
        and -axis.stride < axis.after < axis.taps
    )


def _pool(prim: WindowReduce, x: Value, pooled_ranks: tuple[int, ...]) -> Value | None:
    first = len(x.shape) - len(prim.windows)
    if all(axis == Sliding(axis.extent, 1, axis.extent, getattr(axis, "stride", 1)) for axis in prim.windows):
        return Reduce(prim.kind, tuple(range(first, len(x.shape))))(x)
    if first == 2 and len(prim.windows) in pooled_ranks and x.dtype.is_float and all(map(_is_plain, prim.windows)):
        return None
    for axis, windows in enumerate(prim.windows, first):
        x = _pool_axis(x, prim.kind, axis, windows)
    return x


def _embed(prim: Embed, x: Value, background: Value) -> Value | None:
    if not background.shape and x.dtype is not dtypes.bool_ and all(kept.step == 1 for kept in prim.region):
        return None
    inside = literal(np.array(True))
    for axis, (extent, kept) in enumerate(zip(prim.shape, prim.region)):
        if kept != range(extent):
            sources = np.full(extent, -1, np.int64)
            sources[list(kept)] = range(len(kept))
            x = Gather(axis)(x, _along(x, axis, np.maximum(sources, 0)))
            inside = p.and_(inside, _along(x, axis, sources >= 0))
    return p.where(inside, x, background)


def _restated(node: Value, operands: tuple[Value, ...], pooled_ranks: tuple[int, ...]) -> Value | None:
    match node.prim:
        case Loop() as loop:
            return loop.unrolled(*operands)
        case Require() | p.Copy():
            return operands[0]
        case Formula() | Positions():
            return node.prim.prepare(*operands)
        case p.Pointwise(name="mod") if node.dtype.is_float:
            return operands[0] - p.floor(operands[0] / operands[1]) * operands[1]
        case p.Pointwise(name=name):
            rule = _ON_BOOLEANS.get(name) if operands[-1].dtype is dtypes.bool_ else None
            return rule(*operands) if (rule := rule or _POINTWISE.get(name)) else None
        case Reducing() as reduction if operands[0].dtype is dtypes.bool_:
            return p.Cast(node.dtype)(reduction(p.Cast(dtypes.int32)(operands[0])))
        case WindowReduce() as pool:
            return _pool(pool, operands[0], pooled_ranks)
        case Embed() as embed:
            return _embed(embed, *operands)
        case Gather(axis=axis) if operands[1].spec.size > operands[1].shape[axis] and operands[1].shape != node.shape:
            return node.prim(operands[0], Expand(node.shape)(operands[1]))
    return None


def portable(graph: Graph, pooled_ranks: tuple[int, ...]) -> Graph:
    """Return an equal graph, for a format that can pool over these numbers of axes. Indices go unchecked."""
    while True:
        changed: list[Value] = []

        def rule(node: Value, operands: tuple[Value, ...], changed: list[Value] = changed) -> Value:
            if (other := _restated(node, operands, pooled_ranks)) is not None:
                changed.append(other)
            return other or Value(node.prim, operands, node.spec)

        graph = simplify(graph, widened).transform(rule)
        if not changed:
            return graph
