"""Compiles a Python function by tracing it, and replays the trace while nothing it depends on has changed."""

from __future__ import annotations

import gc
import itertools
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Any

from sporeling.base import shapes, trees
from sporeling.base.bounded import remember
from sporeling.ir.graph import Value
from sporeling.prims.views import View
from sporeling.runtime import mutation
from sporeling.runtime.core import TensorCore, root_of, seen_strides
from sporeling.runtime.exchange import restore_layouts
from sporeling.runtime.signatures import describe, is_hashable
from sporeling.runtime.state import state, switched
from sporeling.runtime.viewing import is_broadcast, view
from sporeling.transforms import printing
from sporeling.transforms.checks import Checks, outermost
from sporeling.transforms.segments import Recorder, Segment, overlaps_another


class Clock:
    """Tells traces that Python state which they may have read, such as a layer's attribute, has changed."""

    def __init__(self) -> None:
        self._ticks = itertools.count(1)
        self.changed = self.traced = 0

    def now(self) -> int:
        return next(self._ticks)

    def note_change(self, born: int = 0) -> None:
        """Report a change to an object that was made at `born`. No trace can have seen one that is newer than all."""
        if born < self.traced:
            self.changed = self.now()


clock = Clock()


@dataclass(frozen=True, slots=True)
class _Slot:
    """Stands in a result for an argument (below their count) or an output."""

    position: int


@dataclass
class _Alias(trees.Node):
    """Stands in a result for a view of `base`, which is taken once that has its value."""

    base: Any
    route: tuple[View, ...]

    def taken(self) -> TensorCore:
        return reduce(lambda tensor, prim: view(prim, tensor), self.route, self.base)  # type: ignore[no-any-return]


@dataclass(frozen=True)
class _Replay:
    """A trace that can stand in for the Python."""

    began: int
    guards: list[tuple[object, str, object]]
    segment: Segment
    checks: Checks
    captured: list[TensorCore]
    result: Any
    has_aliases: bool
    updates: list[tuple[int, int]]
    """The arguments that the function writes to, and the slots of their new contents."""
    printed: str

    def holds(self, arguments: list[TensorCore]) -> bool:
        if clock.changed >= self.began or any(getattr(holder, name) != value for holder, name, value in self.guards):
            return False
        return not (self.updates or self.segment.written) or self._writes_stay_apart(arguments)

    @cached_property
    def _is_written(self) -> dict[int, bool]:
        """By the `id` of each captured tensor, whether the segment writes to it."""
        first, written = len(self.segment.graph.inputs) - len(self.captured), set(self.segment.written)
        return {id(tensor): position in written for position, tensor in enumerate(self.captured, first)}

    def _writes_stay_apart(self, arguments: list[TensorCore]) -> bool:
        """Whether nothing that the function writes to shares memory with another input, as when it was traced."""
        for argument in arguments:
            if self._is_written.get(id(root_of(argument))):
                return False
        families: dict[int, list[TensorCore]] = {}
        for argument in arguments if self.updates else ():
            families.setdefault(id(root_of(argument)), []).append(argument)
        for position, _ in self.updates:
            root = id(root_of(arguments[position]))
            if root in self._is_written or overlaps_another(arguments[position], families[root]):
                return False
        return True

    def __call__(self, arguments: list[TensorCore]) -> Any:
        slots = arguments + self.segment.run(arguments + self.captured, self.checks)
        for argument, slot in self.updates:
            mutation.write(arguments[argument], slots[slot])
        result = trees.map_leaves(lambda slot: slots[slot.position], self.result, _Slot)
        return trees.map_leaves(_Alias.taken, result, _Alias) if self.has_aliases else result


class Jitted:
    """The traces of one function. The function itself is passed to each call, so that this keeps nothing alive."""

    def __init__(self) -> None:
        self._replays: dict[Hashable, list[_Replay]] = {}
        self._has_collected = False

    def __call__(self, function: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        """Return `function(*args, **kwargs)`. Within a trace or an eager differentiation, just call it."""
        if not state.is_plain:
            return function(*args, **kwargs)
        restore_layouts()
        key, arguments = _signature(args, kwargs)
        for replay in self._replays.get(key, ()):
            if replay.holds(arguments):
                if replay.printed:
                    print(replay.printed, end="")
                return replay(arguments)
        return self._trace(function, args, kwargs, Recorder())

    def compile(
        self, function: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]
    ) -> tuple[Segment, list[TensorCore]]:
        """Check and compile a call, and change no tensor. Return its last segment, and the tensors that this reads."""
        recorder = Recorder(dry=True)
        with switched(None):
            try:
                segment: Segment = self._trace(function, args, kwargs, recorder)
                segment.compiled(recorder.sources, in_place=True)
                return segment, recorder.sources
            finally:
                recorder.undo()

    def segments(self) -> list[Segment]:
        """List what has been compiled for replay."""
        return [replay.segment for replays in self._replays.values() for replay in replays]

    def _trace(
        self, function: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any], recorder: Recorder
    ) -> Any:
        key, arguments = _signature(args, kwargs)
        stand_ins = {id(argument): recorder.stand_in(argument) for argument in arguments}
        args, kwargs = _substituted((args, kwargs), stand_ins)
        began = clock.traced = clock.now()
        with printing.noted():
            result = switched(recorder).run(
                lambda: recorder.with_state_copied(outermost(lambda: function(*args, **kwargs)))
            )
        args, kwargs = (), {}
        result = _with_aliases(result, set(stand_ins.values()))
        # Objects made during the trace live on in its guards and results, so changes to them count from now on.
        clock.traced = clock.now()
        returned = {id(x): x for x in trees.leaves(result, TensorCore) if isinstance(x._data, Value)}
        for tensor in {*returned.values()} - {*stand_ins.values()}:
            tensor._link = None
        is_pure = key is not None and recorder.is_replayable and clock.changed < began
        if is_pure and self._leaves_nothing(recorder, {*returned, *map(id, stand_ins.values())}):
            replay = _to_replay(recorder, began, list(stand_ins.values()), list(returned.values()), result)
            current = [other for other in self._replays.get(key, ()) if clock.changed < other.began]
            remember(self._replays, key, [replay, *current[:7]], 256)
            return replay.segment if recorder.dry else replay(arguments)
        if recorder.dry:
            return recorder.segment(list(returned.values()))
        recorder.flush()
        for argument, stand_in in zip(arguments, stand_ins.values()):
            if stand_in._link is None:
                _write_back(argument, stand_in)
        result = _substituted(result, {id(stand_in): x for stand_in, x in zip(stand_ins.values(), arguments)})
        return trees.map_leaves(_Alias.taken, result, _Alias) if trees.leaves(result, _Alias) else result

    def _leaves_nothing(self, recorder: Recorder, expected: set[int]) -> bool:
        """Whether the function kept none of its tensors, in a list or elsewhere, other than by returning them."""
        if not self._has_collected and any(id(tensor) not in expected for tensor in recorder.alive()):
            self._has_collected = True
            gc.collect()
        is_clean = all(id(tensor) in expected for tensor in recorder.alive())
        self._has_collected &= not is_clean
        return is_clean


class Traces(dict[Hashable, Jitted]):
    """The traces that an object owns, made on demand. A copy or a pickle of it is empty."""

    def __missing__(self, key: Hashable) -> Jitted:
        return self.setdefault(key, Jitted())

    def __reduce__(self) -> tuple[type[Traces], tuple[()]]:
        return Traces, ()


def _with_aliases(result: Any, stand_ins: set[TensorCore]) -> Any:
    """Put an `_Alias` in the place of each view of a tensor that outlasts the call."""
    returned = trees.leaves(result, TensorCore)
    roots = set(returned)

    def deferred(tensor: TensorCore) -> TensorCore | _Alias:
        base, route = tensor, []
        while base not in stand_ins and base._link is not None:
            route.append(base._link.prim)
            base = base._link.parent
        lasts = base in roots or not isinstance(base._data, Value)
        is_due = base in stand_ins or (lasts and isinstance(tensor._data, Value))
        return _Alias(base, tuple(reversed(route))) if route and is_due else tensor

    is_changed = any(deferred(tensor) is not tensor for tensor in returned)
    return trees.map_leaves(deferred, result, TensorCore) if is_changed else result


def _write_back(argument: TensorCore, stand_in: TensorCore) -> None:
    """Give `argument` what its stand-in holds after the last segment. Writes in place may have done that."""
    if stand_in._data is not argument._data or (stand_in._version and argument._link is not None):
        mutation.write(argument, stand_in)
    elif stand_in._version:
        mutation.mark_changed(argument)


def _substituted(tree: Any, replacements: dict[int, TensorCore]) -> Any:
    if not any(id(tensor) in replacements for tensor in trees.leaves(tree, TensorCore)):
        return tree
    if type(tree) is tuple:  # Keeps the type of containers, such as a tuple of parameters, that need no change.
        return tuple([_substituted(item, replacements) for item in tree])
    return trees.map_leaves(lambda tensor: replacements.get(id(tensor), tensor), tree, TensorCore)


class _Identity:
    """A key for state that is passed as an argument."""

    def __init__(self, tensor: TensorCore) -> None:
        self.tensor = tensor

    def __hash__(self) -> int:
        return id(self.tensor)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Identity) and other.tensor is self.tensor


def _aliasing(argument: TensorCore) -> Hashable:
    """Return what decides which views of a view are aliases, or None if it is as for a plain tensor."""
    strides = seen_strides(argument)
    return None if strides == shapes.dense_strides(argument.shape) else (strides, is_broadcast(argument))


def _signature(args: tuple[Any, ...], kwargs: dict[str, Any]) -> tuple[Hashable, list[TensorCore]]:
    """Return a key for a call, or None if it has an argument such as an array, and its distinct plain tensors."""
    tensors: list[TensorCore] = []
    shape = describe((args, kwargs) if kwargs else args, tensors)
    numbers: dict[int, int] = {}
    roles = [_Identity(x) if x._is_state else numbers.setdefault(id(x), len(numbers)) for x in tensors]
    arguments = list({id(x): x for x in tensors if not x._is_state}.values())
    key = (shape, bool(kwargs), *roles, *[x._link and _aliasing(x) for x in arguments])
    return key if is_hashable(key) else None, arguments


def _to_replay(
    recorder: Recorder, began: int, stand_ins: list[TensorCore], returned: list[TensorCore], result: Any
) -> _Replay:
    slots = {id(stand_in): position for position, stand_in in enumerate(stand_ins)}
    changed = [position for position, stand_in in enumerate(stand_ins) if not recorder.is_input(stand_in)]
    outputs = [stand_ins[position] for position in changed] + [x for x in returned if id(x) not in slots]
    slots = {id(output): position for position, output in enumerate(outputs, len(stand_ins))} | slots
    return _Replay(
        began,
        list(recorder.guards.values()),
        recorder.segment(outputs),
        recorder.checks,
        recorder.sources[len(stand_ins) :],
        trees.map_leaves(lambda x: _Slot(slots[id(x)]) if id(x) in slots else x, result, TensorCore),
        bool(trees.leaves(result, _Alias)),
        [(position, slot) for slot, position in enumerate(changed, len(stand_ins))],
        "".join(recorder.printed),
    )
