"""Merge stages into groups, each of which becomes one kernel, and put the groups in order.

A group loops over one domain. It holds stages over the whole domain, reductions of it, and stages over what the
reductions leave. Its first stage may be a product or another piecewise result, with the rest as its epilogue.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable

from sporeling.compiler.layout import root_of
from sporeling.compiler.stages import Stage
from sporeling.ir import loops
from sporeling.ir.graph import Piecewise, Value
from sporeling.ir.loops import Expr, Var
from sporeling.prims.indexing import Require
from sporeling.prims.pointwise import Copy

_LONGEST_ROW = 1 << 16
"""Elements of a row that stay in a core's own cache between the passes over it."""
_MOST_STAGES, _MOST_VALUES = 12, 150
"""These bound a kernel's time to compile, and the recursion through its expressions. A copy is half a stage."""


def _extents(variables: Iterable[Var]) -> list[int]:
    return [variable.extent for variable in variables]


class Group:
    """Stages that share their loops."""

    def __init__(self, first: Stage, number: int) -> None:
        self.stages = {first.value: first}
        self.first = first
        self.renamed: dict[Expr, Expr] = {}
        """Maps the variables of later stages to those of the first."""
        self.reduced = first.reduced
        self.bit = 1 << number
        self.needs: dict[Group, None] = {}
        self.ancestors = 0
        """The bits of all groups that must run earlier."""
        self.is_awaited = False

    @property
    def kept(self) -> tuple[Var, ...]:
        return tuple([variable for variable in self.first.domain if variable not in self.reduced])

    @property
    def is_check(self) -> bool:
        return any(isinstance(value.prim, Require) for value in self.stages)

    def is_own_element(self, read: Expr, stage: Stage, renamed: dict[Expr, Expr] | None = None) -> bool:
        """Whether `read` is at the index at which this group computes `stage`."""
        here = [(renamed or self.renamed).get(entry, entry) for entry in read.args]
        return here == [self.renamed.get(entry, entry) for entry in stage.index]

    def absorb(self, stage: Stage) -> bool:
        """Take `stage` in, if it can share this group's loops."""
        first = self.first
        prim = first.value.prim
        takes_epilogue = isinstance(prim, Piecewise) and prim.takes_epilogue and not prim.overwrites
        if first.element is None and not (first.pieces and takes_epilogue and not stage.reduced):
            return False
        if sum(1 if isinstance(value.prim, Copy) else 2 for value in self.stages) >= 2 * _MOST_STAGES:
            return False
        if sum(member.size for member in (*self.stages.values(), stage)) > _MOST_VALUES:
            return False
        is_whole = _extents(stage.domain) == _extents(first.domain)
        if not is_whole and (stage.reduced or not self.reduced or _extents(stage.domain) != _extents(self.kept)):
            return False
        renamed: dict[Expr, Expr] = dict(zip(stage.domain, first.domain if is_whole else self.kept))
        reduced = frozenset(loops.variables_in(renamed[variable] for variable in stage.reduced)) or self.reduced
        if self.reduced not in (reduced, frozenset()):
            return False
        if is_whole and tuple([renamed[variable] for variable in stage.nesting]) != first.nesting:
            return False
        inner = [read for read in stage.reads if root_of(read.attr) in self.stages]
        if not all(r.attr in self.stages and self.is_own_element(r, self.stages[r.attr], renamed) for r in inner):
            return False
        passes_again = is_whole and (bool(inner) or not stage.reduced or not self.reduced)
        if reduced and passes_again and not self._has_short_rows(reduced):
            return False
        self.stages[stage.value] = stage
        self.renamed |= renamed
        self.reduced = reduced
        return True

    def _has_short_rows(self, reduced: frozenset[Var]) -> bool:
        return set(self.first.nesting[-len(reduced) :]) == reduced and loops.volume(reduced) <= _LONGEST_ROW


class Fusion:
    """The groups of a program, and their dependencies."""

    def __init__(self, stages: Iterable[Stage]) -> None:
        self.groups: list[Group] = []
        self.group_of: dict[Value, Group] = {}
        self.readers: defaultdict[Value, dict[Group, None]] = defaultdict(dict)
        for stage in stages:
            producers = [self.group_of[source] for source in stage.sources if source in self.group_of]
            group = self._join(stage, producers)
            if group is None:
                group = Group(stage, len(self.groups))
                self.groups.append(group)
            self.group_of[stage.value] = group
            self.run_after(group, producers)
            for source in stage.sources:
                self.readers[source][group] = None

    def _join(self, stage: Stage, producers: list[Group]) -> Group | None:
        if stage.element is None:
            return None
        large = [source for source in stage.sources if source.spec.size >= loops.volume(stage.domain) > 1]
        siblings = [group for source in large for group in list(self.readers[source])[-2:] if not group.first.pieces]
        by_benefit = sorted(producers, key=lambda group: (-loops.volume(group.first.domain), -group.bit))
        for group in dict.fromkeys(by_benefit + siblings):
            # A check should wait for nothing that it does not need.
            would_delay = group.is_check and any(other is not group for other in producers)
            if not would_delay and self.can_run_after(group, producers) and group.absorb(stage):
                return group
        return None

    def can_run_after(self, group: Group, others: Iterable[Group]) -> bool:
        return not any(other.ancestors & group.bit for other in others)

    def run_after(self, group: Group, others: Iterable[Group]) -> None:
        """Make `group` wait for `others`."""
        gained = 0
        for other in others:
            if other is not group:
                group.needs[other] = None
                other.is_awaited = True
                gained |= other.ancestors | other.bit
        if gained & ~group.ancestors:
            group.ancestors |= gained
            for later in self.groups if group.is_awaited else ():
                if later.ancestors & group.bit:
                    later.ancestors |= gained

    def in_order(self) -> list[Group]:
        """Order the groups as the program did, as far as their dependencies allow."""
        ordered: dict[Group, None] = {}
        pending = self.groups[::-1]
        while pending:
            waiting = [other for other in pending[-1].needs if other not in ordered]
            if waiting:
                pending += sorted(waiting, key=lambda group: -group.bit)
            else:
                ordered[pending.pop()] = None
        return list(ordered)
