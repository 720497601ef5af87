"""Timing of single kernels."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple


class Event(NamedTuple):
    """One run of one kernel. Times are in seconds."""

    label: str
    start: float
    duration: float


recording: list[Event] | None = None


@contextmanager
def record() -> Iterator[list[Event]]:
    """Run kernels one by one, and collect an event for each."""
    global recording
    outer = recording
    events = recording = []
    try:
        yield events
    finally:
        recording = outer
