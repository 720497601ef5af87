"""Host memory for tensors. Large arrays are carved from segments that stay mapped, since fresh pages are slow."""

from __future__ import annotations

import os
import threading
import weakref
from collections import deque
from collections.abc import Callable
from functools import partial

import numpy as np

from sporeling.base.bounded import require_room
from sporeling.base.shapes import Strides, dense_strides
from sporeling.compiler.memory import ALIGNMENT, FreeList
from sporeling.ir.graph import Array, Spec

SMALL = 96 << 10
"""Below this many bytes the system's allocator already reuses memory."""
_SEGMENT = 256 << 20


class _Segment:
    def __init__(self, size: int) -> None:
        require_room("A tensor", size)
        raw = np.empty(size + ALIGNMENT, np.uint8)
        self.memory = raw[-raw.ctypes.data % ALIGNMENT :].data
        self.free = FreeList(size)
        self.size, self.leases = size, 0


class Allocator:
    """Hands out bytes, and takes them back when the last array that shows them is gone."""

    def __init__(self) -> None:
        self._segments: list[_Segment] = []
        self._leases: dict[int, tuple[weakref.ref[Array], _Segment, int, int]] = {}
        # The collector can end a lease at any moment, even inside `take`, so it only leaves a note.
        self._ended: deque[weakref.ref[Array]] = deque()
        self._is_changing = False
        self.lock = threading.Lock()

    def take(self, nbytes: int) -> Array:
        if nbytes < SMALL:
            return np.empty(nbytes, np.uint8)
        with self.lock:
            if self._is_changing:  # Ctrl-C came in the middle of a change. Arrays keep their old segments alive.
                self._segments, self._leases = [], {}
            self._is_changing = True
            size, spot = nbytes + -nbytes % ALIGNMENT, None
            while self._ended:
                if ended := self._leases.pop(id(self._ended.pop()), None):
                    _, segment, start, length = ended
                    if length == size and spot is None:  # The latest to be freed is the likeliest to be in a cache.
                        spot = segment, start
                    else:
                        segment.free.give_back(start, length)
                        segment.leases -= 1
            segment, start = spot or self._find(size)
            lease = np.frombuffer(segment.memory, np.uint8, nbytes, start)
            reference = weakref.ref(lease, self._ended.append)
            self._leases[id(reference)] = reference, segment, start, size
            self._is_changing = False
        return lease

    def _find(self, size: int) -> tuple[_Segment, int]:
        for segment in self._segments:
            if (start := segment.free.take(size)) is not None:
                segment.leases += 1
                return segment, start
        self._segments = [segment for segment in self._segments if segment.leases]
        self._segments.append(_Segment(max(size, _SEGMENT)))
        return self._find(size)


allocator = Allocator()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=allocator.lock.acquire, after_in_parent=allocator.lock.release, after_in_child=allocator.lock.release
    )


def maker(spec: Spec, strides: Strides) -> Callable[[], Array]:
    """Return a function that makes uninitialised arrays with dense `strides`."""
    nbytes, dtype = spec.size * spec.dtype.itemsize, spec.dtype.numpy
    if nbytes < SMALL and strides == dense_strides(spec.shape):
        return partial(np.empty, spec.shape, dtype)
    steps = [step * spec.dtype.itemsize for step in strides]
    return lambda: np.ndarray(spec.shape, dtype, allocator.take(nbytes), 0, steps)
