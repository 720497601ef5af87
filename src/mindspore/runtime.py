"""Streams, events and memory. All work runs in program order: on the CPU at once, and on a GPU on one stream."""

from __future__ import annotations

import time
from typing import Any

from mindspore.common.api import ms_memory_recycle, synchronize as synchronize
from sporeling.backends import devices
from sporeling.backends.cuda import gpu as cuda
from sporeling.backends.cuda.memory import Usage
from sporeling.base import check


def empty_cache() -> None:
    """Free what only unreachable cells hold, and give the system the GPU memory that no tensor uses."""
    ms_memory_recycle()
    for gpu in devices.opened.values():
        with gpu:
            gpu.pool.trim()


class Event:
    """A point in a stream's work."""

    def __init__(self, enable_timing: bool = False, blocking: bool = False) -> None:
        self._mark: float | cuda.Event | None = None

    def record(self, stream: Stream | None = None) -> None:
        """Mark the present point."""
        target = devices.target()
        self._mark = time.perf_counter() if target is None else cuda.Event(target.gpu)

    def elapsed_time(self, end_event: Event) -> float:
        """Return the milliseconds from this event to `end_event`."""
        start, end = self._mark, end_event._mark
        if isinstance(start, float) and isinstance(end, float):
            return (end - start) * 1000
        if isinstance(start, cuda.Event) and isinstance(end, cuda.Event):
            return start.until(end) * 1000
        raise RuntimeError("For 'elapsed_time', both events must have been recorded, on one device.")

    def query(self) -> bool:
        """Whether the work up to the event is done."""
        return not isinstance(self._mark, cuda.Event) or self._mark.is_done()

    def synchronize(self) -> None:
        """Wait for the work up to the event."""
        if isinstance(self._mark, cuda.Event):
            self._mark.wait()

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
        return self.record_event().query()

    def synchronize(self) -> None:
        """Wait for all work."""
        synchronize()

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
    """Accept the wish that errors come from the call that caused them, as they do anyway."""


def dispatch_threads_num(threads_num: int) -> None:
    """Accept a hint on MindSpore's dispatch threads. Operators here are started by the calling thread."""
    check.positive_int("dispatch_threads_num", "threads_num", threads_num)


def set_memory(**sizes: str) -> None:
    """Accept hints on the sizes of MindSpore's memory pool. Memory here is taken as it is needed."""


def set_cpu_affinity(enable_affinity: bool, *lists: Any, **hints: Any) -> None:
    """Accept a hint on binding threads to cores, which is left to the operating system."""
    check.boolean("set_cpu_affinity", "enable_affinity", enable_affinity)


def _gpus(device_target: str | None) -> list[cuda.Gpu]:
    """List the GPU in use, if the question is about one."""
    target = devices.target() if device_target in (None, "GPU") else None
    return [target.gpu] if target else []


def _usage(device_target: str | None) -> Usage:
    for gpu in _gpus(device_target):
        with gpu:
            return gpu.pool.usage()
    return Usage()


def memory_allocated(device_target: str | None = None) -> int:
    """Count the bytes of the GPU that are in use. Running on the CPU takes none."""
    return _usage(device_target).allocated


def memory_reserved(device_target: str | None = None) -> int:
    """Count the bytes of the GPU that the memory pool holds."""
    return _usage(device_target).reserved


def max_memory_allocated(device_target: str | None = None) -> int:
    """Return the peak of `memory_allocated`."""
    return _usage(device_target).peak_allocated


def max_memory_reserved(device_target: str | None = None) -> int:
    """Return the peak of `memory_reserved`."""
    return _usage(device_target).peak_reserved


def _reset_peak(device_target: str | None, reserved: bool) -> None:
    for gpu in _gpus(device_target):
        with gpu:
            gpu.pool.reset_peak(reserved)


def reset_max_memory_allocated(device_target: str | None = None) -> None:
    """Start `max_memory_allocated` afresh."""
    _reset_peak(device_target, reserved=False)


def reset_max_memory_reserved(device_target: str | None = None) -> None:
    """Start `max_memory_reserved` afresh."""
    _reset_peak(device_target, reserved=True)


def reset_peak_memory_stats(device_target: str | None = None) -> None:
    """Start both peaks afresh."""
    reset_max_memory_allocated(device_target)
    reset_max_memory_reserved(device_target)
