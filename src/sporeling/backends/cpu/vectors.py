"""Chooses which loop of a nest runs in vectors, and how many of them it takes at once."""

from __future__ import annotations

from sporeling.backends.llvm import arithmetic, elementary
from sporeling.backends.llvm.emitter import WIDE_WINDOW, is_unrolled
from sporeling.compiler.nests import NEAR, far_loads, limiting, step_of
from sporeling.ir import loops
from sporeling.ir.loops import Expr, Kernel, Var


def has_stubby_rows(kernel: Kernel) -> bool:
    """Whether costly functions would fill few lanes of a vector along the innermost loop."""
    if len(kernel.loops) < 2 or kernel.serial or kernel.loops[-1].extent > NEAR or kernel.loops[-2].extent < 64:
        return False
    return any(expr.op in arithmetic.FUNCTIONS for expr in kernel.expressions())


def vector_loop(kernel: Kernel) -> Var | None:
    """Return the loop to run in vectors, or None where reductions do better with vectors of their own."""
    if not kernel.loops or kernel.loops[-1] in kernel.serial | limiting(kernel):
        return None
    last = kernel.loops[-1]
    if kernel.stores[0].value.op == "running":
        return last if step_of(kernel.stores[0].address, last) == 1 else None
    if last.extent < 4 and len(kernel.loops) > 1 and weight(kernel.expressions()) < 8:
        return None  # A masked vector costs more than these few moves.
    for expr in kernel.expressions():
        if expr.op == "reduce" and last in expr.variables:
            own = expr.attr.over[-1]
            if own.extent >= (WIDE_WINDOW if is_unrolled(expr) else 4) and (far_loads(expr, own), own.extent < 8) < (
                far_loads(expr, last),
                last.extent < 8,
            ):
                return None
    return last


def weight(expressions: list[Expr]) -> int:
    """Estimate the instructions for one element."""
    return sum(16 if expr.op in arithmetic.FUNCTIONS else expr.dtype is not loops.INDEX for expr in expressions)


def unroll(totals: list[Expr], expressions: list[Expr]) -> int:
    """Choose how many vectors a loop takes at once, to hide the latency of running totals and of polynomials."""
    registers = sum(max(1, arg.dtype.itemsize // 4) for e in totals for arg in e.args if arg.dtype is not loops.INDEX)
    if not registers:
        if all(expr.dtype.itemsize == 1 for expr in expressions if expr.dtype is not loops.INDEX):
            return 4
        return 4 if any(expr.op in elementary.FUNCTIONS for expr in expressions) and weight(expressions) < 48 else 1
    return 1 if registers > 5 else 4 if registers <= 2 and weight(expressions) < 48 else 2
