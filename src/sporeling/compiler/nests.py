"""Rewrites of a kernel's loops that every schedule starts from."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial, reduce
from itertools import pairwise, product

from sporeling.base.shapes import ceil_div, round_up
from sporeling.ir import loops
from sporeling.ir.loops import Buffer, Expr, Kernel, Reduction, Rewriter, Store, Var

NEAR = 4
"""Neighbours along a loop that are at most this many elements apart are read together."""
_MOST_JAMMED = 9


def loads_in(roots: Iterable[Expr]) -> list[Expr]:
    return [expr for expr in loops.walk(roots) if expr.op == "load"]


def step_of(address: Expr, variable: Var) -> float:
    """Return how many elements `address` moves, on average, as `variable` advances by one."""
    if address is variable:
        return 1
    if variable not in address.variables:
        return 0
    if address.op == "linear":
        return sum(factor * step_of(atom, variable) for atom, factor in zip(address.args, address.attr[0]))
    if address.op == "quotient":
        return step_of(address.args[0], variable) / int(address.attr)
    return step_of(address.args[0], variable) if address.op == "confine" else float(address.attr)


def far_loads(expr: Expr, variable: Var) -> int:
    """Count the loads under `expr` that take long steps along `variable`."""
    return sum(abs(step_of(load.args[0], variable)) > NEAR for load in loads_in(expr.args))


def is_plain(address: Expr, variables: tuple[Var, ...]) -> bool:
    """Whether `address` is linear in `variables`, and depends on nothing else."""
    return all(atom in variables for atom in loops.terms_of(address)[0])


def crossing(kernel: Kernel, most: int) -> tuple[Kernel, list[Expr]]:
    """Find loads that run across the innermost loop, and make the loop that they do follow the next one out."""
    expressions, across = kernel.expressions(), kernel.loops[-1]
    if across.extent < 8 or kernel.serial or any(expr.op in ("reduce", "running") for expr in expressions):
        return kernel, []
    plain = [expr for expr in expressions if expr.op == "load" and is_plain(expr.args[0], kernel.loops)]
    far = [load for load in plain if abs(step_of(load.args[0], across)) > NEAR]
    for variable in kernel.loops[:-1]:
        crossed = [load for load in far if step_of(load.args[0], variable) == 1][:most]
        if crossed and variable.extent >= 4:
            outer = [other for other in kernel.loops[:-1] if other is not variable]
            return replace(kernel, loops=(*outer, variable, across)), crossed
    return kernel, []


def _in_memory_order(expr: Expr) -> Expr:
    if expr.op != "reduce" or expr.attr.window or expr.attr.limited or len(expr.attr.over) < 2:
        return expr
    addresses = [load.args[0] for load in loads_in(expr.args)]
    over = sorted(expr.attr.over, key=lambda variable: -sum(abs(step_of(address, variable)) for address in addresses))
    return Expr("reduce", expr.dtype, expr.args, expr.attr._replace(over=tuple(over)))


def merge_loops(kernel: Kernel) -> Kernel:
    """Order each reduction's loops by stride, and join neighbouring loops that every index walks as one."""
    if any(expr.op == "reduce" for expr in kernel.expressions()):
        kernel = kernel.rewritten(Rewriter({}, _in_memory_order), kernel.loops)
    expressions = kernel.expressions()
    indices = [store.address for store in kernel.stores]
    indices += [arg for expr in expressions if expr.op != "linear" for arg in expr.args if arg.dtype is loops.INDEX]
    forms = [loops.terms_of(index)[0] for index in indices]
    reductions = [expr for expr in expressions if expr.op == "reduce"]
    nests = [kernel.loops, *[expr.attr.over for expr in reductions]]
    fixed = set(kernel.serial)
    for expr in reductions:
        if expr is not kernel.product:
            fixed.update(expr.attr.over if expr.attr.window else expr.attr.over[: expr.attr.limited])

    replacements: dict[Var, Expr] = {}
    for nest in nests:
        for outer, inner in pairwise(nest):
            if (
                outer not in fixed
                and inner not in fixed
                and replacements.get(outer) is not loops.ZERO
                and inner not in replacements
                and all(form.get(outer, 0) == form.get(inner, 0) * inner.extent for form in forms)
                and all((outer in other) == (inner in other) for other in nests)
            ):
                (merged,) = loops.variables_in([replacements.get(outer, outer)])
                replacements |= {outer: loops.ZERO, inner: Var(merged.extent * inner.extent)}
    if not replacements:
        return kernel
    rewrite = Rewriter(replacements)
    return kernel.rewritten(rewrite, loops.variables_in(map(rewrite, kernel.loops)))


def limiting(kernel: Kernel) -> frozenset[Var]:
    """Return the variables on which the length of a reduction depends. Their turns cannot run side by side."""
    limits = [expr.args[-1] for expr in kernel.expressions() if expr.op == "reduce" and expr.attr.limited]
    return frozenset[Var]().union(*[limit.variables for limit in limits])


def outer_reductions(kernel: Kernel) -> list[Expr]:
    """List the reductions that are not inside another."""
    found = [expr for expr in kernel.expressions() if expr.op == "reduce"]
    nested = set(loops.walk(arg for expr in found for arg in expr.args))
    return [expr for expr in found if expr not in nested]


def in_two_passes(
    kernel: Kernel, reductions: Sequence[Expr], shares: Sequence[Var], part: Callable[[Expr], Expr]
) -> tuple[Kernel, Kernel]:
    """Return a kernel that stores `part(reduction)` for all values of `shares`, and one that finishes from those."""
    nest, share = (*shares, *kernel.loops), Var(loops.volume(shares))
    stores, finished = [], {}
    for expr in reductions:
        buffer = Buffer(expr.dtype, loops.volume(nest) - 1)
        stores.append(Store(buffer, loops.flatten(nest, [variable.extent for variable in nest]), part(expr)))
        address = loops.flatten((share, *kernel.loops), [variable.extent for variable in (share, *kernel.loops)])
        finished[expr] = loops.reduce(expr.attr.kind, [share], loops.load(buffer, address))
    return Kernel(nest, tuple(stores)), Kernel(kernel.loops, kernel.rewritten(Rewriter(finished), ()).stores)


def split_reductions(kernel: Kernel, length: int, multiple: int = 1) -> tuple[Kernel, Kernel] | None:
    """Cut long reductions into stretches of about `length`, which run in parallel and keep rounding errors small.

    If the innermost loop is cut, that is at multiples of `multiple`.
    """
    reductions = outer_reductions(kernel)
    if not reductions or any(expr.attr.over != reductions[0].attr.over or expr.attr.limited for expr in reductions):
        return None
    over = reductions[0].attr.over
    if loops.volume(over) <= 2 * length or over[0] in kernel.loops or any(len(expr.args) > 1 for expr in reductions):
        return None
    if any(e.op == "reduce" and e.attr.over == over for e in loops.walk(expr.args[0] for expr in reductions)):
        return None  # Each stretch would need the inner reduction of the whole.
    level = next(level for level in range(len(over)) if loops.volume(over[level + 1 :]) <= length)
    cut, inner = over[level], over[level + 1 :]
    count = ceil_div(cut.extent, length // loops.volume(inner))
    size = round_up(ceil_div(cut.extent, count), 1 if inner else multiple)
    block, position = Var(ceil_div(cut.extent, size)), Var(size)
    rewrite, remaining = Rewriter({cut: block * size + position}), loops.linear([(block, -size)], cut.extent)

    def part(expr: Expr) -> Expr:
        attribute = Reduction(expr.attr.kind, (position, *inner), limited=True)
        return Expr("reduce", expr.dtype, (rewrite(expr.args[0]), remaining), attribute)

    return in_two_passes(kernel, reductions, (*over[:level], block), part)


def jam(kernel: Kernel, across: Var | None) -> Kernel:
    """Unroll short loops, such as those over a filter's taps, round a long sum in which their turns share a load."""
    reductions = outer_reductions(kernel)
    if len(reductions) != 1 or len(kernel.stores) != 1 or loops.volume(reductions[0].attr.over) < 32:
        return kernel
    if reductions[0].attr.window:
        return kernel
    loads, chosen = loads_in(reductions[0].args), list[Var]()
    limit = limiting(kernel)
    for variable in [variable for variable in reversed(kernel.loops) if variable not in limit]:
        is_shared = variable in reductions[0].variables and any(variable not in load.variables for load in loads)
        if is_shared and variable is not across and loops.volume([*chosen, variable]) <= _MOST_JAMMED:
            chosen.append(variable)
    return written_out(kernel, chosen)


def written_out(kernel: Kernel, chosen: Sequence[Var]) -> Kernel:
    """Return a kernel that has the stores of all turns of some loops, in place of those loops."""
    stores: list[Store] = []
    for turn in product(*[range(variable.extent) for variable in chosen]):
        stores += kernel.rewritten(Rewriter({v: loops.linear([], at) for v, at in zip(chosen, turn)}), ()).stores
    return replace(kernel, loops=tuple([v for v in kernel.loops if v not in chosen]), stores=tuple(stores))


def unroll_last(kernel: Kernel) -> Kernel | None:
    """Write out the turns of the innermost loop and of the reductions along it, if it has no other reductions."""
    *outer, last = kernel.loops
    reductions = [expr for expr in kernel.expressions() if expr.op in ("reduce", "running")]
    if any(e.op == "running" or e.attr.over != (last,) or len(e.args) > 1 for e in reductions):
        return None
    turns = [Rewriter({last: loops.linear([], at)}) for at in range(last.extent)]
    for expr in reductions:
        total = reduce(partial(loops.call, expr.attr.kind), [turn(expr.args[0]) for turn in turns])
        for turn in turns:
            turn.replace(expr, total)
    stores = [
        store._replace(address=turn(store.address), value=turn(store.value))
        for store in kernel.stores
        for turn in (turns if last in store.address.variables else turns[:1])
    ]
    return replace(kernel, loops=tuple(outer), stores=tuple(stores))


def jam_windows(kernel: Kernel) -> tuple[Kernel, list[Var]]:
    """Let each turn of the second loop from the inside do several neighbours, if they share weights and inputs.

    Return the kernel, and the variables that must be bound to 0, 1 and so on. That loop must then step by their number.
    """
    expressions = kernel.expressions()
    windows = [expr for expr in expressions if expr.op == "reduce"]
    if len(kernel.loops) < 2 or len(windows) != 1 or not windows[0].attr.window or kernel.loops[-2].extent < 4:
        return kernel, []
    variable, loads, taps = kernel.loops[-2], loads_in(windows[0].args), set(windows[0].attr.over)
    has_weights = any(variable not in load.variables and load.variables & taps for load in loads)
    is_whole = all(set(kernel.loops) <= store.address.variables for store in kernel.stores)
    steps = [(step_of(load.args[0], variable), abs(step_of(load.args[0], tap))) for load in loads for tap in taps]
    if not (has_weights and is_whole and any(tap and own in (tap, 2 * tap) for own, tap in steps)):
        return kernel, []
    # The sums of large windows are so long that the processor cannot overlap those of one turn with the next one's.
    count = 7 if loops.volume(taps) > 16 and variable.extent >= 7 else 4
    shifts = [Var(turn + 1) for turn in range(count)]
    stores = [store for x in shifts for store in kernel.rewritten(Rewriter({variable: variable + x}), ()).stores]
    return replace(kernel, stores=tuple(stores)), shifts


def is_repeatable(kernel: Kernel) -> bool:
    """Whether computing some elements twice is harmless."""
    written = {store.buffer for store in kernel.stores}
    is_read = any(expr.op == "load" and expr.attr in written for expr in kernel.expressions())
    return not (is_read or kernel.serial or any(store.combine for store in kernel.stores))
