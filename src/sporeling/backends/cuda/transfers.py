"""Copies between the host and a device."""

from __future__ import annotations

import ctypes

from sporeling.backends.cuda import api
from sporeling.base.shapes import round_up

PART_BYTES, _PARTS = 8 << 20, 8


class Transfers:
    """Uploads go through a ring of pinned memory, so that they wait for no kernel. Methods need the GPU's lock."""

    def __init__(self, stream: int) -> None:
        self._stream, self._driver = stream, api.library("cuda")
        self._ring = api.ask(self._driver.cuMemHostAlloc, _PARTS * PART_BYTES, 0)
        self._drained = [api.ask(self._driver.cuEventCreate, 0) for _ in range(_PARTS)]
        self._part = self._used = 0

    def upload(self, target: int, source: int, nbytes: int) -> None:
        """Queue a copy to the device. The source may change as soon as this returns."""
        for start in range(0, nbytes, PART_BYTES):
            size = min(nbytes - start, PART_BYTES)
            pinned = self._reserve(size)
            ctypes.memmove(pinned, source + start, size)
            self._driver.cuMemcpyHtoDAsync_v2(target + start, pinned, size, self._stream)

    def _reserve(self, size: int) -> int:
        if self._used + size > PART_BYTES:
            following = (self._part + 1) % _PARTS
            self._driver.cuEventRecord(self._drained[self._part], self._stream)
            self._driver.cuEventSynchronize(self._drained[following])
            self._part, self._used = following, 0
        start, self._used = self._used, self._used + round_up(size, 64)
        return int(self._ring) + self._part * PART_BYTES + start

    def download(self, target: int, source: int, nbytes: int) -> None:
        """Copy to the host, after all work that is queued."""
        if nbytes:
            try:
                self._driver.cuMemcpyDtoHAsync_v2(target, source, nbytes, self._stream)
            finally:
                self._driver.cuStreamSynchronize(self._stream)
