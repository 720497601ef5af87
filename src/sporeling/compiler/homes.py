"""Give each stored value its buffer, and let values share one where that saves a pass over memory."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from sporeling.base.shapes import Strides, reach
from sporeling.compiler.fusion import Fusion, Group
from sporeling.compiler.layout import Layouts, is_update, root_of
from sporeling.compiler.storage import is_native, is_product
from sporeling.ir import loops
from sporeling.ir.graph import Graph, Piecewise, Spec, Value
from sporeling.ir.loops import Buffer, Expr, Index
from sporeling.prims.constants import constant_of
from sporeling.prims.pooling import Pooling
from sporeling.prims.views import Embed, View

_LEAST_FRAMED, _LEAST_REPLACED = 1 << 14, 1 << 17
"""With fewer elements, filling margins costs more than a copy, and fresh memory is in the cache anyway."""


class Placement(NamedTuple):
    """Where a value's elements are."""

    buffer: Buffer
    spec: Spec
    strides: Strides
    offset: int = 0

    def address(self, index: Index) -> Expr:
        return loops.linear(zip(index, self.strides), self.offset)


def framings(graph: Graph, stored: set[Value], layouts: Layouts) -> dict[Value, Value]:
    """Map paddings to the values that can be computed straight into their middles, and be read from there."""
    unfit = {*graph.inputs, *graph.outputs}
    for node in graph.nodes:
        if isinstance(node.prim, View) or not is_native(node) or is_update(node) or not node.operands:
            unfit.update([node, *node.operands])
    found, results = {}, set(map(root_of, graph.outputs))
    for node in graph.nodes:
        if isinstance(node.prim, Embed) and node in stored and node not in results:
            (inner, background), order = node.operands, layouts.order(node)
            is_free = inner in stored and inner not in unfit and inner.spec.size >= _LEAST_FRAMED
            is_plain = all(kept.step == 1 for kept in node.prim.region) and constant_of(background) is not None
            if (
                is_free
                and is_plain
                and layouts.order(inner) == order
                and inner.shape[order[-1]] == node.shape[order[-1]] > 1
            ):
                found[node] = inner
                unfit.update([node, inner])
    return found


class Homes:
    """Where the stored values are."""

    def __init__(
        self, values: Iterable[Value], layouts: Layouts, fusion: Fusion, framed: Mapping[Value, Value]
    ) -> None:
        self._layouts, self._fusion = layouts, fusion
        self._homes = {value: self._new_home(value) for value in values}
        self.pinned = {*map(root_of, layouts.graph.outputs), *framed, *framed.values()}
        """The values that must be stored, and whose memory no other may take over."""
        self.updated: set[Value] = set()
        """The updates that are done in place, and so need not copy their base first."""
        for padding, inner in framed.items():
            assert isinstance(padding.prim, Embed)
            home = self._homes[padding]
            offset = sum(kept.start * step for kept, step in zip(padding.prim.region, home.strides))
            self._homes[inner] = home._replace(spec=inner.spec, offset=offset)

    def _new_home(self, value: Value) -> Placement:
        strides = self._layouts.strides(value)
        first, last = reach(value.shape, strides)
        return Placement(Buffer(value.dtype, last, first), value.spec, strides)

    def of(self, value: Value) -> Placement:
        """Return the place of a stored value, or of a view of one."""
        home = self._homes[root_of(value)]
        if not isinstance(value.prim, View):
            return home
        return Placement(home.buffer, value.spec, self._layouts.strides(value), self._layouts.offset(value))

    def reuse(self, old: Value, new: Value, after: Sequence[Group] = ()) -> bool:
        """Compute `new` into the memory of `old`, if all that reads `old`, and `after`, can be done by then."""
        group, readers = self._fusion.group_of[new], [*self._fusion.readers[old], *after]
        own = [(read, stage) for stage in group.stages.values() for read in stage.reads if root_of(read.attr) is old]
        if not is_native(new) or group in after or (isinstance(new.prim, Piecewise) and not is_update(new)):
            return False
        if is_update(new):
            is_safe = len(own) == 1
        else:
            is_safe = all(
                read.attr is old and not stage.pieces and group.is_own_element(read, group.stages[new])
                for read, stage in own
            )
        if not (is_safe and self._fusion.can_run_after(group, readers)):
            return False
        self._fusion.run_after(group, readers)
        self._homes[new] = self._homes[old]
        if is_update(new):
            self.updated.add(new)
        self.pinned.add(old)
        return True

    def reuse_temporaries(self) -> None:
        """Do updates in place, and write large elementwise results over operands that nothing reads later."""
        group_of, readers = self._fusion.group_of, self._fusion.readers

        def is_spare(old: Value, new: Value) -> bool:
            is_free = old in group_of and old not in self.pinned
            return is_free and old.spec == new.spec and self._homes[old].strides == self._homes[new].strides

        for value in [value for value in group_of if is_update(value)]:
            if is_spare(value.operands[0], value):
                self.reuse(value.operands[0], value)
        turns = {group: turn for turn, group in enumerate(self._fusion.in_order())}
        for group in [group for group in turns if _can_overwrite(group)]:
            for new, stage in group.stages.items():
                is_stored = any(reader is not group for reader in readers[new])
                for old in stage.sources if is_stored and new not in self.pinned else ():
                    is_last = group_of.get(old) is not group and all(turns[x] <= turns[group] for x in readers[old])
                    if is_last and is_spare(old, new) and self.reuse(old, new):
                        break


def _can_overwrite(group: Group) -> bool:
    """Whether a group is large, and would not rather compute some elements twice than mask its vectors."""
    first = group.first
    if first.value.spec.size < _LEAST_REPLACED or group.reduced or not first.nesting:
        return False
    is_simple = is_product(first.value) or (first.element is not None and not isinstance(first.value.prim, Pooling))
    return is_simple and first.nesting[-1].extent % 8 == 0
