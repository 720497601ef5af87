"""Finds the accesses of a loop nest that are worth prefetching."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from math import inf
from typing import NamedTuple

from sporeling.backends.cpu.target import OWN_CACHE_BYTES, SHARED_CACHE_BYTES
from sporeling.compiler.nests import loads_in, step_of
from sporeling.ir import loops
from sporeling.ir.loops import Buffer, Expr, Kernel, Var

_LEAST_BYTES, _LINE = 1 << 20, 16
"""A smaller buffer is likely to be in a near cache, and taps that are fewer elements apart share a line of it."""


class Stream(NamedTuple):
    buffer: Buffer
    address: Expr
    is_written: bool

    @property
    def is_far(self) -> bool:
        """Whether it is too large to be in a core's own cache."""
        return self.buffer.nbytes > OWN_CACHE_BYTES


def accesses(kernel: Kernel) -> list[Stream]:
    """List a kernel's stores, and then its loads."""
    stores = [Stream(store.buffer, store.address, True) for store in kernel.stores]
    return stores + [Stream(expr.attr, expr.args[0], False) for expr in kernel.expressions() if expr.op == "load"]


def _fresh_taps(address: Expr, taps: Sequence[Var], nest: Sequence[Var]) -> dict[Var, int]:
    """Give the first turn of each tap that reads what the previous window did not."""
    firsts = {}
    for tap in [tap for tap in taps if step_of(address, tap)]:
        pitch = abs(step_of(address, tap))
        stride = min([x for variable in nest if (x := step_of(address, variable) / pitch) >= 1], default=tap.extent)
        firsts[tap] = tap.extent - (1 if pitch < _LINE else int(stride))
    return firsts


def rising(kernel: Kernel, specialized: bool) -> dict[Expr, dict[Var, int]]:
    """Return the addresses that the loops take through a large buffer in order, as `Addressing.rising` holds them."""
    found = {}
    reductions = [expr.attr for expr in reversed(kernel.expressions()) if expr.op == "reduce"]
    taps = [tap for reduction in reductions if reduction.window for tap in reduction.over]
    nest = list(dict.fromkeys([*kernel.loops, *[x for its in reductions if not its.window for x in its.over]]))
    # Stores hold nothing up, unless several take turns in one buffer.
    written = Counter(store.buffer for store in kernel.stores)
    places = [place for place in accesses(kernel) if not place.is_written or written[place.buffer] > 1]
    # Plain passes over cached data only lose by it. Code that takes sizes at run time must not change with them.
    least = (_LEAST_BYTES if specialized else 0) if reductions else SHARED_CACHE_BYTES // 2 if specialized else inf
    for address in [place.address for place in places if place.buffer.nbytes > least]:
        steps = [step_of(address, variable) for variable in nest if variable in address.variables]
        is_indexed = any(expr.op == "as_index" for expr in loops.walk([address]))
        if not steps or steps[-1] <= 0 or is_indexed:
            continue
        # A window that slides along its vectors reads each element so often that memory keeps up.
        is_sliding = steps[-1] == 1 and any(abs(step_of(address, tap)) == 1 for tap in taps)
        if not is_sliding and all(outer >= inner for outer, inner in pairwise(steps)):
            found[address] = _fresh_taps(address, taps, nest)
    return found


def down_columns(totals: Sequence[Expr], across: Var, most: int) -> dict[Expr, tuple[Var, Var]]:
    """Return the addresses that walk down the columns of at most `most` elements, as `Addressing.streamed` does."""
    found = {}
    for total in [total for total in totals if not total.attr.window]:
        for load in loads_in(total.args):
            address, row = load.args[0], total.attr.over[-1]
            is_dense = step_of(address, row) == across.extent and step_of(address, across) == 1
            if is_dense and row.extent * across.extent <= most:
                found[address] = row, across
    return found


def indexed_rows(kernel: Kernel) -> list[Stream]:
    """List the rows that the second loop from the inside picks by indices."""
    if len(kernel.loops) < 2 or kernel.loops[-1].extent < _LINE:
        return []
    (*_, turn, across), nest = kernel.loops, set(kernel.loops)
    rows = [x for x in accesses(kernel) if x.address.variables <= nest and step_of(x.address, across) == 1]

    def is_picked(address: Expr) -> bool:
        return any(atom.op == "as_index" and turn in atom.variables for atom in loops.terms_of(address)[0])

    # A thread of a scatter skips the rows that it does not own, so it must ask for the updates too.
    return rows if kernel.serial and is_picked(kernel.stores[0].address) else [x for x in rows if is_picked(x.address)]
