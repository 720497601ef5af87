"""Chooses a kernel's GPU schedule."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

from sporeling.backends.cuda import elements, scattering, teams
from sporeling.backends.cuda.emitter import widest_lanes
from sporeling.backends.llvm.recipes import Launch, recall
from sporeling.compiler.nests import crossing, merge_loops, split_reductions
from sporeling.ir.loops import Kernel, Var

_MOST_TILES = 4
"""So many tiles of the widest dtype fit in shared memory."""


class Terms(NamedTuple):
    """What the code may assume, and what it must keep to."""

    specialized: bool
    aligned: bool
    """Whether all buffers start at multiples of the widest load."""
    deterministic: bool


def generate(kernel: Kernel, terms: Terms) -> list[Launch]:
    """Return the launches that carry out `kernel`."""
    return recall(kernel, terms.specialized, terms, lambda: _launches(replace(kernel, product=None), terms))


def _launches(kernel: Kernel, terms: Terms, is_split: bool = False) -> list[Launch]:
    if kernel.serial and kernel.stores[0].combine is None:
        return [launch for part in scattering.last_wins(kernel) for launch in _launches(part, terms)]
    kernel, specialized = merge_loops(kernel), terms.specialized

    def lanes_along(variable: Var) -> int:
        return widest_lanes(kernel, variable) if terms.aligned else 1

    if kernel.serial and scattering.atomic_operation(kernel.stores[0], terms.deterministic):
        return [elements.flat(kernel, specialized, 1, scattering.write_atomically)]
    if kernel.serial:
        return [scattering.in_order(kernel, specialized)]
    if kernel.stores[0].value.op == "running":
        return [teams.running(kernel, specialized)]
    if formed := teams.form_teams(kernel, lanes_along):
        if passes := None if is_split else split_reductions(kernel, formed.stretch, formed.lanes):
            return [*_launches(passes[0], terms, True), *_launches(passes[1], terms)]
        return [teams.reducing(kernel, formed, specialized)]
    kernel, crossed = crossing(kernel, _MOST_TILES) if kernel.loops else (kernel, [])
    if crossed:
        return [elements.transposing(kernel, crossed, specialized)]
    return [elements.flat(kernel, specialized, lanes_along(kernel.loops[-1]) if kernel.loops else 1)]
