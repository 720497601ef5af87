"""Device memory, from the driver's pool. Taking and freeing are ordered with the stream's work, so neither waits."""

from __future__ import annotations

import gc
import sys
from collections import deque
from collections.abc import Callable
from ctypes import byref, c_size_t, c_uint64
from typing import Any, NamedTuple

from sporeling.backends.cuda import api
from sporeling.base.shapes import round_up


class OutOfMemoryError(RuntimeError, MemoryError):
    """MindSpore raises the first of these, and Python the second."""


class Block:
    """Bytes on a device, which stay valid while this object lives. With a `lender`, they belong to that object."""

    __slots__ = ("__weakref__", "address", "lender", "nbytes", "pool")

    def __init__(self, pool: Pool, address: int, nbytes: int, lender: object = None) -> None:
        self.pool, self.address, self.nbytes, self.lender = pool, address, nbytes, lender

    def __del__(self) -> None:
        if self.lender is not None:
            self.pool.later(self.pool.finish_with, self.lender)
        elif self.address:
            self.pool.later(self.pool.free, self.address)


class Usage(NamedTuple):
    """Bytes in tensors and bytes held from the system, now and at most."""

    allocated: int = 0
    reserved: int = 0
    peak_allocated: int = 0
    peak_reserved: int = 0


def _size(nbytes: int) -> str:
    return f"{nbytes / 2**20:,.1f} MiB"


class Pool:
    """Its methods, but for `later`, need the GPU's lock."""

    def __init__(self, number: int, device: int, stream: int) -> None:
        self._number, self._stream, self._driver = number, stream, api.library("cuda")
        self._handle = api.ask(self._driver.cuDeviceGetDefaultMemPool, device)
        self._set(api.CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, 2**64 - 1)  # By default each wait would empty the pool.
        self._chores: deque[tuple[Callable[[Any], None], Any]] = deque()
        self._workspace = Block(self, 0, 0)
        self._capacity = self._free_and_total()[1]

    def _free_and_total(self) -> tuple[int, int]:
        free, total = c_size_t(), c_size_t()
        self._driver.cuMemGetInfo_v2(byref(free), byref(total))
        return free.value, total.value

    def later(self, release: Callable[[Any], None], resource: object) -> None:
        """Note something to release. The collector runs at any moment, in any thread, even during a capture."""
        self._chores.append((release, resource))

    def free(self, address: int) -> None:
        self._driver.cuMemFreeAsync(address, self._stream)

    def borrow(self, lender: object) -> Block:
        """Return a block that stands for memory shared with another library, which lives as long as `lender`."""
        return Block(self, 0, 0, lender)

    def finish_with(self, lender: object) -> None:
        """Keep shared memory until the work on it is done. Each library's pool heeds only its own streams."""
        self._driver.cuCtxSynchronize()

    def tidy(self) -> None:
        """Release what was noted."""
        while self._chores:
            release, resource = self._chores.popleft()
            release(resource)

    def _try(self, nbytes: int) -> Block | None:
        self.tidy()
        if nbytes > self._capacity:
            return None
        try:
            # A small atomic update touches the whole word that its element is in.
            address = api.ask(self._driver.cuMemAllocAsync, round_up(nbytes, 16), self._stream)
        except api.CudaError as error:
            if error.status != api.CUDA_ERROR_OUT_OF_MEMORY:
                raise
            return None
        return Block(self, address, nbytes)

    def take(self, nbytes: int) -> Block:
        """Return uninitialised memory."""
        block = self._try(nbytes) if nbytes else Block(self, 0, 0)
        if block is None:
            gc.collect()
            self.trim()
            block = self._try(nbytes)
        if block is None:
            self.trim()  # The pool may have kept what it gathered in the attempt.
            free, total = self._free_and_total()
            raise OutOfMemoryError(
                f"GPU {self._number} is out of memory: {_size(nbytes)} are needed, but {_size(free)} of "
                f"{_size(total)} are free, and this process has {_size(self.usage().allocated)} in use."
            )
        return block

    def workspace(self, nbytes: int) -> Block:
        """Return memory for the temporaries of one program. Programs run one after another, so all share it."""
        if self._workspace.nbytes < nbytes:
            self._workspace = Block(self, 0, 0)
            self._workspace = self.take(nbytes)
        return self._workspace

    def trim(self) -> None:
        """Give the system what no tensor holds."""
        self._workspace = Block(self, 0, 0)
        self.tidy()
        if cupy := sys.modules.get("cupy"):
            cupy.get_default_memory_pool().free_all_blocks()
        self._driver.cuStreamSynchronize(self._stream)
        self._driver.cuMemPoolTrimTo(self._handle, 0)

    def usage(self) -> Usage:
        self.tidy()
        return Usage(
            self._get(api.CU_MEMPOOL_ATTR_USED_MEM_CURRENT),
            self._get(api.CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT),
            self._get(api.CU_MEMPOOL_ATTR_USED_MEM_HIGH),
            self._get(api.CU_MEMPOOL_ATTR_RESERVED_MEM_HIGH),
        )

    def reset_peak(self, reserved: bool) -> None:
        self.tidy()
        self._set(api.CU_MEMPOOL_ATTR_RESERVED_MEM_HIGH if reserved else api.CU_MEMPOOL_ATTR_USED_MEM_HIGH, 0)

    def _get(self, attribute: int) -> int:
        value = c_uint64()
        self._driver.cuMemPoolGetAttribute(self._handle, attribute, byref(value))
        return value.value

    def _set(self, attribute: int, value: int) -> None:
        self._driver.cuMemPoolSetAttribute(self._handle, attribute, byref(c_uint64(value)))
