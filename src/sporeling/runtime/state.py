"""What the current thread is in the middle of."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sporeling.runtime.tape import Tape
    from sporeling.runtime.trace import Trace


class State(threading.local):
    """`trace` collects operations instead of running them, and `tapes` record them for gradients, outermost first."""

    trace: Trace | None = None
    tapes: tuple[Tape, ...] = ()
    is_plain: bool = True
    """Whether there is neither."""

    def enter(self, trace: Trace | None, tapes: tuple[Tape, ...]) -> None:
        self.trace, self.tapes, self.is_plain = trace, tapes, trace is None and not tapes


state = State()


@contextmanager
def switched(trace: Trace | None, tapes: tuple[Tape, ...] = ()) -> Iterator[None]:
    """Run a block under another trace and other tapes."""
    outer = state.trace, state.tapes
    state.enter(trace, tapes)
    try:
        yield
    finally:
        state.enter(*outer)


@contextmanager
def no_grad() -> Iterator[None]:
    """Run a block without recording for gradients."""
    with switched(state.trace):
        yield
