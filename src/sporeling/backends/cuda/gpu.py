"""One GPU in use: its stream, on which all work is queued in program order, and what is kept for it."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable
from ctypes import byref, c_float, c_void_p
from functools import cached_property

from sporeling.backends.cuda import api, discovery
from sporeling.backends.cuda.memory import Block, Pool
from sporeling.backends.cuda.transfers import Transfers


class Gpu:
    """A thread calls the driver only inside `with gpu:`, which keeps other threads' work out of a program's."""

    def __init__(self, number: int) -> None:
        self.number, self.card = number, discovery.survey()[0][number]
        self.driver = driver = api.library("cuda")
        self._lock, self._process = threading.RLock(), os.getpid()
        # The primary context is the one that NVIDIA's libraries, CuPy and PyTorch use as well.
        self._context = api.ask(driver.cuDevicePrimaryCtxRetain, self.card.handle)
        with self:
            self.stream: int = api.ask(driver.cuStreamCreate, api.CU_STREAM_NON_BLOCKING)
            self.pool = Pool(number, self.card.handle, self.stream)
            self.transfers = Transfers(self.stream)
        self.functions: dict[str, int] = {}
        """The kernels that are loaded, by the digest of their code."""

    def __enter__(self) -> None:
        if os.getpid() != self._process:
            raise RuntimeError(
                "A forked process cannot reach Tensors on its parent's GPU. Pass it NumPy arrays, or start it with "
                "multiprocessing's 'spawn' method."
            )
        self.driver.cuCtxSetCurrent(self._context)
        self._lock.acquire()

    def __exit__(self, *error: object) -> None:
        self._lock.release()

    def __cuda_stream__(self) -> tuple[int, int]:
        return 0, self.stream

    @cached_property
    def status(self) -> Block:
        """Two words, in which a kernel leaves the number of a check that failed and the offending element."""
        return self.pool.take(16)

    def synchronize(self) -> None:
        """Wait for all work."""
        with self:
            self.driver.cuStreamSynchronize(self.stream)

    def wait_for_all_streams(self) -> None:
        with self:
            self.driver.cuCtxSynchronize()

    def hold_back(self, stream: int) -> None:
        """Make another library's stream wait for the work that is queued here."""
        with self:
            self.driver.cuStreamWaitEvent(stream, Event(self).handle, 0)

    def copy(self, target: int, source: int, nbytes: int) -> None:
        """Queue a copy within the device."""
        if nbytes:
            self.driver.cuMemcpyDtoDAsync_v2(target, source, nbytes, self.stream)


class Recording:
    """Work that was captured as a CUDA graph, and is queued again with one call."""

    def __init__(self, gpu: Gpu, enqueue: Callable[[], None]) -> None:
        driver, graph = gpu.driver, c_void_p()
        self._gpu, self._handle = gpu, 0
        try:
            driver.cuStreamBeginCapture_v2(gpu.stream, api.CU_STREAM_CAPTURE_MODE_RELAXED)
            enqueue()
        finally:
            driver.cuStreamEndCapture(gpu.stream, byref(graph))
            gpu.pool.later(driver.cuGraphDestroy, graph)
        self._handle = api.ask(driver.cuGraphInstantiateWithFlags, graph, 0)

    def __call__(self) -> None:
        self._gpu.driver.cuGraphLaunch(self._handle, self._gpu.stream)

    def __del__(self) -> None:
        if self._handle:
            self._gpu.pool.later(self._gpu.driver.cuGraphExecDestroy, self._handle)


class Event:
    """The present point in a GPU's work."""

    def __init__(self, gpu: Gpu) -> None:
        self._gpu, self.handle = gpu, 0
        with gpu:
            self.handle = api.ask(gpu.driver.cuEventCreate, 0)
            gpu.driver.cuEventRecord(self.handle, gpu.stream)

    def is_done(self) -> bool:
        try:
            with self._gpu:
                self._gpu.driver.cuEventQuery(self.handle)
        except api.CudaError as error:
            if error.status != api.CUDA_ERROR_NOT_READY:
                raise
            return False
        return True

    def wait(self) -> None:
        with self._gpu:
            self._gpu.driver.cuEventSynchronize(self.handle)

    def until(self, later: Event) -> float:
        """Wait for both events, and return the seconds from this one to `later`."""
        self.wait()
        later.wait()
        milliseconds: float = api.ask(self._gpu.driver.cuEventElapsedTime_v2, self.handle, later.handle, kind=c_float)
        return milliseconds / 1000

    def __del__(self) -> None:
        if self.handle:
            self._gpu.pool.later(self._gpu.driver.cuEventDestroy_v2, self.handle)
