"""Products with so few filters that a loop nest, with a running total for each, beats register tiles."""

from __future__ import annotations

from dataclasses import replace

from sporeling.backends.cpu.roles import Roles, step
from sporeling.compiler.nests import written_out
from sporeling.ir import loops
from sporeling.ir.loops import Kernel, Rewriter, Var
from sporeling.prims.convolution import FEW_FILTERS, FEWEST_FILTERS

_LONG_SUM = 96
"""Terms that repay adding up the lanes of a vector at the end."""


def _with_sum(kernel: Kernel, over: tuple[Var, ...], window: bool) -> Kernel:
    assert kernel.product is not None
    total = loops.reduce("add", over, kernel.product.args[0], window=window)
    return replace(kernel.rewritten(Rewriter({kernel.product: total}), kernel.loops), product=None)


def as_nest(kernel: Kernel, roles: Roles) -> Kernel | None:
    """Return the kernel with its filters written out, if vectors should run along the image's rows or channels."""
    assert kernel.product is not None
    rows, columns, depth = roles.sizes
    is_sliding = any(abs(step(roles.right, variable)) < columns for variable in roles.depth)
    if kernel.product.attr.window and rows <= FEW_FILTERS and step(roles.right, roles.column) == 1 and is_sliding:
        taps_last = sorted(roles.depth, key=lambda variable: -abs(step(roles.right, variable)))
        return written_out(_with_sum(kernel, tuple(taps_last), window=True), roles.rows)
    is_along = all(step(load, roles.depth[-1]) == 1 for load in (roles.left, roles.right))
    if kernel.product.attr.window and columns <= FEWEST_FILTERS and depth >= _LONG_SUM and is_along:
        return written_out(_with_sum(kernel, roles.depth, window=False), [roles.column])
    return None
