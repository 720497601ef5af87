"""Finds where a kernel's windows lie wholly inside their arrays, so that there it can do without its edge tests."""

from __future__ import annotations

from typing import NamedTuple

from sporeling.base.shapes import ceil_div
from sporeling.ir import loops
from sporeling.ir.loops import Expr, Kernel, Rewriter, Var


class Interior(NamedTuple):
    """`kernel` is right while the innermost variable is from `low` up to `high`, and all `tests` are in range."""

    kernel: Kernel
    low: int
    high: int
    tests: list[tuple[Expr, int]]
    """Indices of the outer loops, each with the extent that it must be below."""


def _test(edge: Expr, nest: tuple[Var, ...]) -> tuple[Expr, int] | None:
    """Return what implies an "inside" or a "confine" for all taps, if that is simple and mostly true."""
    terms, offset = loops.terms_of(edge.args[0])
    taps = {atom: factor for atom, factor in terms.items() if not atom.variables <= set(nest)}
    low, high = loops.bounds(loops.linear(taps.items()))
    index = loops.linear([term for term in terms.items() if term[0] not in taps], offset + low)
    is_simple = all(isinstance(atom, Var) for atom in taps) and (
        nest[-1] not in index.variables or set(loops.terms_of(index)[0]) == {nest[-1]}
    )
    is_direct = all(expr.dtype is loops.INDEX and expr.op != "confine" for expr in loops.walk([index]))
    return (index, edge.attr - high + low) if is_simple and is_direct and 2 * (high - low + 1) <= edge.attr else None


def _folded(expr: Expr) -> Expr:
    if expr.op in ("where", "and") and expr.args[0] is loops.TRUE:
        return expr.args[1]
    return expr.args[0] if expr.op == "and" and expr.args[1] is loops.TRUE else expr


def interior(kernel: Kernel) -> Interior | None:
    """Return the kernel for the interior, unless it has no windows that reach past an edge."""
    expressions, across = kernel.expressions(), kernel.loops[-1]
    windows = [expr for expr in expressions if expr.op == "reduce" and expr.attr.window and across in expr.variables]
    edges = [expr for expr in loops.walk(windows) if expr.op in ("inside", "confine")]
    tests = {edge: test for edge in edges if (test := _test(edge, kernel.loops))}
    if not tests:
        return None
    # What does not change along the loop is read ahead of it, and so ahead of the tests.
    early = {expr: expr for expr in expressions if expr.op == "load" and across not in expr.variables}
    replacements = {edge: loops.TRUE if edge.op == "inside" else edge.args[0] for edge in tests}
    low, high, outer = 0, across.extent, {}
    for index, extent in tests.values():
        terms, offset = loops.terms_of(index)
        if across not in terms:
            outer[(*terms.items(), offset, extent)] = index, extent
            continue
        step, (first, last) = (
            abs(terms[across]),
            (-offset, extent - 1 - offset) if terms[across] > 0 else (offset - extent + 1, offset),
        )
        low, high = max(low, ceil_div(first, step)), min(high, last // step + 1)
    inside = kernel.rewritten(Rewriter(replacements | early, _folded), kernel.loops)
    return Interior(inside, low, high, list(outer.values()))
