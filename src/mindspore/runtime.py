"""Streams, events and memory. On the CPU an operator has finished when its call returns, so nothing waits."""

from __future__ import annotations

import time
from typing import Any

from mindspore.common.api import ms_memory_recycle, synchronize as synchronize
from sporeling.backends import devices
from sporeling.base import check

empty_cache = ms_memory_recycle


class Event:
    """A point in a stream's work."""

    def __init__(self, enable_timing: bool = False, blocking: bool = False) -> None:
        self._time: float | None = None

    def record(self, stream: Stream | None = None) -> None:
        """Mark the present point."""
        self._time = time.perf_counter()

    def elapsed_time(self, end_event: Event) -> float:
        """Return the milliseconds from this event to `end_event`."""
        if self._time is None or end_event._time is None:
            raise RuntimeError("For 'elapsed_time', both events must have been recorded.")
        return (end_event._time - self._time) * 1000

    def query(self) -> bool:
        """Whether the work up to the event is done."""
        return True

    def synchronize(self) -> None:
        """Wait for the work up to the event."""

    def wait(self, stream: Stream | None = None) -> None:
        """Make later work on `stream` wait for the event."""


class Stream:
    """A queue of work. All streams share the program's order."""

    def __init__(self, priority: int = 0, **kwargs: Any) -> None:
        self.priority = priority

    def record_event(self, event: Event | None = None) -> Event:
        """Mark the present point with `event`, or with a new one."""
        event = event or Event()
        event.record(self)
        return event

    def query(self) -> bool:
        """Whether all work is done."""
        return True

    def synchronize(self) -> None:
        """Wait for all work."""

    def wait_event(self, event: Event) -> None:
        """Make later work wait for `event`."""

    def wait_stream(self, stream: Stream) -> None:
        """Make later work wait for that of `stream`."""


_default = _current = Stream()


def default_stream() -> Stream:
    """Return the stream that a program starts with."""
    return _default


communication_stream = default_stream


def current_stream() -> Stream:
    """Return the stream in use."""
    return _current


def set_cur_stream(stream: Stream) -> None:
    """Use `stream` from now on."""
    global _current
    _current = check.instance("set_cur_stream", "stream", stream, Stream)


class StreamCtx:
    """Uses a stream within a `with` block."""

    def __init__(self, ctx_stream: Stream) -> None:
        self._stream = check.instance("StreamCtx", "ctx_stream", ctx_stream, Stream)

    def __enter__(self) -> None:
        self._outer = current_stream()
        set_cur_stream(self._stream)

    def __exit__(self, *error: object) -> None:
        set_cur_stream(self._outer)


def launch_blocking() -> None:
    """Make each operator finish before its call returns, as it does anyway."""


def dispatch_threads_num(threads_num: int) -> None:
    """Accept a hint on MindSpore's dispatch threads. Operators here are started by the calling thread."""
    check.positive_int("dispatch_threads_num", "threads_num", threads_num)


def set_memory(**sizes: str) -> None:
    """Accept hints on the sizes of MindSpore's memory pool. Memory here is taken as it is needed."""


def set_cpu_affinity(enable_affinity: bool, *lists: Any, **hints: Any) -> None:
    """Accept a hint on binding threads to cores, which is left to the operating system."""
    check.boolean("set_cpu_affinity", "enable_affinity", enable_affinity)


def memory_allocated(device_target: str | None = None) -> int:
    """Count the bytes held on an accelerator, of which running on the CPU takes none."""
    if devices.current() != "CPU":
        raise NotImplementedError(f"Memory is not counted on the {devices.current()}.")
    return 0


memory_reserved = max_memory_allocated = max_memory_reserved = memory_allocated


def reset_peak_memory_stats(device_target: str | None = None) -> None:
    """Start `max_memory_allocated` afresh."""
    memory_allocated(device_target)


reset_max_memory_allocated = reset_max_memory_reserved = reset_peak_memory_stats
