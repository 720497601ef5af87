"""Finds the line of the user's program that a failed check, such as of an index, came from.

Kernels and segments are shared between equal graphs, so they know no lines. Each trace keeps its own instead.
"""

from __future__ import annotations

import inspect
import traceback
from bisect import bisect_left
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import TypeVar

from sporeling.ir.graph import Graph, Prim, Value
from sporeling.prims.indexing import Positions, Require
from sporeling.prims.repeating import Repeating
from sporeling.runtime.core import TensorCore
from sporeling.runtime.function import Function
from sporeling.runtime.trace import CHECKING

R = TypeVar("R")
_OURS = frozenset({"mindspore", "sporeling"})
_Stack = tuple[tuple[str, int, str, None], ...]
"""File, line and function of the user's frames, outermost first, as `traceback.format_list` takes them."""


def outermost(work: Callable[[], R]) -> R:
    """Return `work()`. The frames above this one are not noted, since a replay may be called from elsewhere."""
    return work()


def _stack() -> _Stack:
    frames = []
    for frame, line in traceback.walk_stack(inspect.currentframe()):
        if frame.f_code is outermost.__code__:
            break
        if str(frame.f_globals.get("__name__")).partition(".")[0] not in _OURS:
            frames.append((frame.f_code.co_filename, line, frame.f_code.co_name, None))
    return tuple(reversed(frames))


def _can_raise(prim: Prim, error: Exception) -> bool:
    if isinstance(prim, Repeating):
        return any(_can_raise(node.prim, error) for node in prim.body.nodes)
    check = prim.check if isinstance(prim, Positions) else prim
    return isinstance(check, Require) and check.explains(error)


class Checks:
    """The values of one segment that can fail, with the frames that made each."""

    def __init__(self) -> None:
        self.graph = Graph((), ())
        """The segment as it was traced, once it is complete."""
        self._stacks: dict[Value, _Stack] = {}

    def note(self, values: Iterable[Value]) -> None:
        """Ascribe the checks among `values` to the operator that is being called."""
        self._stacks |= dict.fromkeys([value for value in values if isinstance(value.prim, CHECKING)], _stack())

    def locate(self, error: Exception, sources: Sequence[TensorCore]) -> None:
        """Add a note to `error`, which the segment raised for `sources`, if its origin is certain."""
        # A check that only the derivative still repeats is noted, but is not in the graph.
        suspects = [x for x in {*self._stacks, *self.graph.nodes} if _can_raise(x.prim, error)]
        if len(set(map(self._stacks.get, suspects))) > 1:
            suspects = self._first_to_fail(sorted(suspects, key=lambda value: value.serial), error, sources)
        if suspects and (stack := self._stacks.get(suspects[0])):
            error.add_note("The failing operator was called from:\n" + "".join(traceback.format_list(stack)).rstrip())

    def _first_to_fail(self, suspects: list[Value], error: Exception, sources: Sequence[TensorCore]) -> list[Value]:
        """Bisect by running the checks again, as a failure changes no input. `error` gets the first one's message."""

        @cache
        def failure(last: int) -> Exception | None:
            try:
                Function(Graph(self.graph.inputs, suspects[: last + 1])).evaluate(sources)
            except Exception as found:
                return found
            return None

        first = bisect_left(range(len(suspects)), True, key=lambda last: failure(last) is not None)
        if first == len(suspects) or (found := failure(first)) is None or not _can_raise(suspects[first].prim, found):
            return []
        error.args = found.args  # If several checks fail, the kernels may have met a later one.
        return [suspects[first]]
