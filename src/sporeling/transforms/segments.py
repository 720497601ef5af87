"""The trace of a compiled function. Reading a value ends a segment of the graph and runs it."""

from __future__ import annotations

import weakref
from collections.abc import Hashable, Iterable, Sequence
from typing import Any

from sporeling.backends import devices
from sporeling.base import shapes, trees
from sporeling.base.bounded import remember
from sporeling.compiler.layout import Request
from sporeling.ir.graph import Array, Graph, Input, Value, placeholder
from sporeling.lib import random
from sporeling.runtime import mutation, residence, tape
from sporeling.runtime.core import Layout, TensorCore, make, root_of, seen_strides
from sporeling.runtime.exchange import detached_copy, rearrange
from sporeling.runtime.function import Compiled, compile_request
from sporeling.runtime.state import switched
from sporeling.runtime.trace import Trace, array_of
from sporeling.runtime.viewing import is_broadcast, make_alias, view_value
from sporeling.transforms.checks import Checks

_segments: dict[Hashable, Segment] = {}


class Segment:
    """A graph whose last outputs are the new contents of the inputs at `written`."""

    def __init__(self, graph: Graph, written: tuple[int, ...]) -> None:
        self.graph, self.written = graph, written
        self._compiled: dict[Hashable, Compiled] = {}
        self._latest: tuple[list[object], Compiled] | None = None

    def compiled(self, sources: Sequence[TensorCore], in_place: bool) -> Compiled:
        target, latest = devices.target(), self._latest
        conditions: list[object] = [target, in_place, *[source._layout for source in sources]]
        if latest is None or latest[0] != conditions:
            compiled = self._compiled.get(tuple(conditions))
            if compiled is None:
                first = len(self.graph.outputs) - len(self.written)
                written = dict(enumerate(self.written, first)) if in_place else {}
                request = Request(self.graph, tuple([source._layout.strides for source in sources]), written)
                compiled = remember(self._compiled, tuple(conditions), compile_request(request, True, target), 8)
            latest = self._latest = conditions, compiled
        return latest[1]

    def run(self, sources: Sequence[TensorCore], checks: Checks, may_overwrite: bool = True) -> list[Any]:
        """Update the written tensors among `sources`, and return the other outputs. No trace may be active."""
        in_place = may_overwrite and not tape.unfinished
        with random.turn([sources[position] for position in self.written]):
            try:
                results = self.compiled(sources, in_place)(sources)
            except Exception as error:
                checks.locate(error, sources)
                raise
            for position in reversed(self.written):
                if in_place:
                    mutation.mark_changed(sources[position])
                else:
                    mutation.replace(sources[position], results.pop())
        return results


def overlaps_another(argument: TensorCore, siblings: Iterable[TensorCore]) -> bool:
    """Whether a write to `argument` may change one of `siblings`, which have the same root."""
    is_unknown = root_of(argument)._has_copied_views
    return any(x is not argument and (is_unknown or residence.may_overlap(x._data, argument._data)) for x in siblings)


class Recorder(Trace):
    """Tensors from outside become inputs, and writes to them are held back until the segment runs.

    An argument's stand-in is a tensor of its own, unless a write must pass between it and another tensor that shares
    the argument's memory. It then becomes an alias of the argument, and the trace serves this one call.

    A `dry` recorder runs only what it must to read a value, and `undo` takes back what that wrote.
    """

    def __init__(self, dry: bool = False) -> None:
        self.dry = dry
        self.guards: dict[tuple[int, str], tuple[object, str, object]] = {}
        self.is_replayable = True
        self.printed: list[str] = []
        self._originals: dict[int, tuple[TensorCore, Array, Layout]] = {}
        self._arguments: dict[TensorCore, TensorCore] = {}
        self._families: dict[TensorCore, list[TensorCore]] = {}
        """By the root of their arguments, the stand-ins that are still tensors of their own."""
        self._changed: set[TensorCore] = set()
        self._begin()

    def _begin(self) -> None:
        self.sources: list[TensorCore] = []
        self._inputs: dict[Value, int] = {}
        self._current: dict[int, Value] = {}
        self._written: dict[int, int] = {}
        self._positions: dict[int, int] = {}
        self._made: list[weakref.ref[TensorCore]] = []
        self.checks = Checks()

    def _new_input(self, tensor: TensorCore) -> Value:
        value = placeholder(tensor._layout.spec)
        self._inputs[value] = len(self.sources)
        self.sources.append(tensor)
        return value

    def stand_in(self, argument: TensorCore) -> TensorCore:
        """Return a tensor that stands for whatever is passed in the place of `argument`."""
        array_of(argument)
        tensor: TensorCore = self.wrap(self._new_input(argument))
        tensor._is_snapshot, tensor._strides = True, seen_strides(argument)
        self._arguments[tensor], self._positions[id(tensor)] = argument, len(self.sources) - 1
        self._families.setdefault(root_of(argument), []).append(tensor)
        return tensor

    def anticipate_write(self, tensor: TensorCore) -> None:
        if tensor in self._families:
            self._join(tensor)
        elif (argument := self._arguments.get(tensor)) is not None:
            root = root_of(argument)
            siblings = [self._arguments[x] for x in self._families.get(root, ())]
            if id(root) in self._current or overlaps_another(argument, siblings):
                self._join(root)
            else:
                self._changed.add(tensor)
                tensor._strides = None if is_broadcast(argument) else tensor._strides

    def _anticipate_read(self, root: TensorCore) -> None:
        if self._changed and not self._changed.isdisjoint(self._families.get(root, ())):
            self._join(root)

    def _join(self, root: TensorCore) -> None:
        """Make the stand-ins for `root` and its views aliases of their arguments."""
        self.is_replayable = False
        family = self._families.pop(root, [])
        for tensor in family:
            if (position := self._positions.get(id(tensor))) is not None:
                with switched(None):  # The segment may overwrite the root before it is done with this input.
                    self.sources[position] = make(*detached_copy(self.sources[position]))
            if tensor in self._changed:
                mutation.write(self._arguments[tensor], tensor)
                self._written.pop(id(tensor), None)
        for tensor in family:
            self.adopt(tensor, self.read(self._arguments[tensor]))
            make_alias(tensor, self._arguments[tensor])

    def read(self, tensor: TensorCore) -> Value:
        if isinstance(tensor._data, Value):
            return tensor._data
        if tensor._link is not None:
            if is_broadcast(tensor):
                self.guard(tensor, "_link")  # A write makes it a tensor of its own.
            return view_value(tensor._link.prim, self.read(tensor._link.parent))
        self._anticipate_read(tensor)
        if id(tensor) not in self._current:
            self._positions[id(tensor)] = len(self.sources)
            self._current[id(tensor)] = self._new_input(tensor)
        return self._current[id(tensor)]

    def wrap(self, value: Value) -> Any:
        tensor = super().wrap(value)
        self._made.append(weakref.ref(tensor))
        return tensor

    def adopt(self, tensor: TensorCore, value: Value) -> None:
        super().adopt(tensor, value)
        self._made.append(weakref.ref(tensor))

    def rebind(self, tensor: TensorCore, value: Value) -> None:
        if isinstance(tensor._data, Value):
            tensor._data, tensor._is_snapshot = value, False
        elif value.spec != tensor._layout.spec:
            raise RuntimeError("The shape and dtype of a Parameter cannot change inside a compiled function.")
        else:
            if any(extent > 1 and not step for extent, step in zip(tensor.shape, tensor._layout.strides)):
                rearrange(tensor, shapes.row_major(tensor.ndim))  # A broadcast has no memory to write to.
            self.read(tensor)
            self._current[id(tensor)] = value
            self._written[id(tensor)] = self._positions[id(tensor)]

    def with_state_copied(self, result: Any) -> Any:
        """Put its present value in the place of any returned state that the function writes to, and will again."""

        def is_written(tensor: TensorCore) -> bool:
            return root_of(tensor)._is_state and id(root_of(tensor)) in self._written

        if not any(map(is_written, trees.leaves(result, TensorCore))):
            return result
        return trees.map_leaves(lambda x: self.wrap(self.read(x)) if is_written(x) else x, result, TensorCore)

    def note_checks(self, values: Iterable[Value]) -> None:
        self.checks.note(values)

    def guard(self, holder: object, attribute: str) -> None:
        self.guards.setdefault((id(holder), attribute), (holder, attribute, getattr(holder, attribute)))

    def forbid_replay(self) -> None:
        self.is_replayable = False

    def settle(self, tensor: TensorCore) -> None:
        self.is_replayable = False
        self._anticipate_read(root := root_of(tensor))
        if isinstance(tensor._data, Value) or isinstance(root._data, Value) or id(root) in self._written:
            self.flush()

    def alive(self) -> list[TensorCore]:
        """List the tensors of this segment that the program can still reach."""
        found = [reference() for reference in self._made]
        return [tensor for tensor in found if tensor is not None and isinstance(tensor._data, Value)]

    def is_input(self, tensor: TensorCore) -> bool:
        return tensor._is_snapshot and tensor._data in self._inputs

    def segment(self, results: Sequence[TensorCore]) -> Segment:
        """Return the segment that computes `results` and carries out the writes."""
        graph = Graph(
            self._inputs, [tensor._data for tensor in results] + [self._current[key] for key in self._written]
        )
        if any(isinstance(node.prim, Input) for node in graph.nodes):
            raise RuntimeError("A Tensor that was left behind by an unfinished compiled function has no value.")
        self.checks.graph, written = graph, tuple(self._written.values())
        key = graph.structure(), written
        return _segments.get(key) or remember(_segments, key, Segment(graph, written), 256)

    def flush(self) -> None:
        """Run the segment so far, and give every tensor that is still alive its array."""
        alive = self.alive()
        owners: dict[Value, TensorCore] = {}
        results, followers = [], []
        for tensor in sorted(
            (tensor for tensor in alive if tensor._link is None), key=lambda tensor: tensor._is_snapshot
        ):
            if self.is_input(tensor):
                source = self.sources[self._inputs[tensor._data]]
                followers.append((tensor, make(source._data, source._layout)))
            elif tensor._is_snapshot and tensor._data in owners:
                followers.append((tensor, owners[tensor._data]))
            else:
                results.append(tensor)
                owners[tensor._data] = tensor
        segment, sources = self.segment(results), self.sources
        for source in [sources[position] for position in segment.written] if self.dry else ():
            self._originals.setdefault(id(source), (source, source._data, source._layout))
        with switched(None):
            for tensor, result in zip(results, segment.run(sources, self.checks, may_overwrite=not self.dry)):
                tensor._data, tensor._layout = result._data, result._layout
            for tensor, owner in followers:
                tensor._data, tensor._layout = owner._data, owner._layout
            for root in {id(root_of(tensor)): root_of(tensor) for tensor in alive if tensor._link is not None}.values():
                mutation.refresh_views(root)
        self._begin()

    def undo(self) -> None:
        for tensor, data, layout in self._originals.values():
            mutation.replace(tensor, make(data, layout))
