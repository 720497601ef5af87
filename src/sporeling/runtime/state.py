"""What the current thread is in the middle of."""

from __future__ import annotations

import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from sporeling.runtime.tape import Tape
    from sporeling.runtime.trace import Trace

R = TypeVar("R")


class State(threading.local):
    """`trace` collects operations instead of running them, and `tapes` record them for gradients, outermost first."""

    trace: Trace | None = None
    tapes: tuple[Tape, ...] = ()
    is_plain: bool = True
    """Whether there is neither."""


state = State()


class switched:
    """Runs a block under another trace and other tapes.

    This is no generator, since one that Ctrl-C left suspended would restore a stale state when it is collected.
    """

    def __init__(self, trace: Trace | None, tapes: tuple[Tape, ...] = ()) -> None:
        self._inner = trace, tapes, trace is None and not tapes

    def __enter__(self) -> None:
        self._outer = state.trace, state.tapes, state.is_plain
        state.trace, state.tapes, state.is_plain = self._inner

    def __exit__(self, *error: object) -> None:
        state.trace, state.tapes, state.is_plain = self._outer

    def run(self, work: Callable[[], R]) -> R:
        """Return `work()`. Ctrl-C can strike as `__exit__` is called, but cannot keep this from restoring the state."""
        outer = state.trace, state.tapes, state.is_plain
        try:
            state.trace, state.tapes, state.is_plain = self._inner
            return work()
        finally:
            state.trace, state.tapes, state.is_plain = outer


def no_grad() -> switched:
    """Run a block without recording for gradients."""
    return switched(state.trace)
