"""NVIDIA's driver, as far as Sporeling calls it, after its API reference.

Work is queued, and runs only when the host waits for it, so that a missing wait shows. New memory is full of NaN.
"""

import ctypes
import hashlib
import itertools
import re
import threading
from collections import Counter
from ctypes import c_float, c_int, c_size_t, c_uint64, c_void_p

import numpy as np

from sporeling.compiler.memory import FreeList
from tests.gpu.machine import GRAIN, HEAP_BYTES, THREADS, Machine

OUT_OF_MEMORY, NOT_READY, CAPTURE_INVALIDATED, UNKNOWN = 2, 600, 901, 999


def answer(pointer, value, kind=c_void_p):
    kind.from_address(pointer).value = value


class Driver:
    """Methods are named as the C functions are, and return a status or None."""

    def __init__(self):
        self.machine, self.sources = Machine(), {}
        self.version, self.cards, self.capacity = 13000, [("Emulated GPU", 9, 0, 1)] * 2, HEAP_BYTES // 2
        self.calls, self.failure = Counter(), ctypes.create_string_buffer(1 << 16)
        self._free, self._taken, self._peak = FreeList(HEAP_BYTES - 4096), {}, 0
        self._used, self._pinned, self._handles, self._numbers = 0, [], {}, itertools.count(0x100)
        self._queue, self._capture, self._streams = [], None, {}
        self._thread = threading.local()
        self.foreign = []
        """Work on another library's stream. Only a wait for the whole context runs it."""
        self.spoils_captures = False
        """As another thread does that waits for the whole context."""

    def handle(self, pointer, thing):
        number = next(self._numbers)
        self._handles[number] = thing
        answer(pointer, number)
        return number

    def __getitem__(self, handle):
        return self._handles[handle]

    def destroy(self, handle):
        del self._handles[handle]

    def enqueue(self, stream, work):
        assert self._streams[stream] == self._thread.context, "the stream's context is not current in this thread"
        (self._queue if self._capture is None else self._capture).append(work)

    def flush(self):
        self._forbid_capture()
        queue, self._queue = self._queue, []
        for work in queue:
            work()

    def _forbid_capture(self):
        assert self._capture is None, "this call is not allowed during a capture"

    def cuInit(self, flags):
        assert flags == 0
        return None if self.cards else 100

    def cuDriverGetVersion(self, version):
        answer(version, self.version, c_int)

    def cuGetErrorName(self, status, name):
        if status != UNKNOWN:
            self.failure.value = {OUT_OF_MEMORY: b"CUDA_ERROR_OUT_OF_MEMORY", 100: b"CUDA_ERROR_NO_DEVICE"}.get(
                status, b"?"
            )
        answer(name, ctypes.addressof(self.failure))

    def cuDeviceGetCount(self, count):
        answer(count, len(self.cards), c_int)

    def cuDeviceGet(self, device, number):
        answer(device, range(len(self.cards))[number], c_int)

    def cuDeviceGetName(self, name, length, device):
        (ctypes.c_char * length).from_address(name).value = self.cards[device][0].encode()

    def cuDeviceGetAttribute(self, value, attribute, device):
        answer(value, self.cards[device][{75: 1, 76: 2, 115: 3}[attribute]], c_int)

    def cuDevicePrimaryCtxRetain(self, context, device):
        self.handle(context, "context")

    def cuDeviceGetDefaultMemPool(self, pool, device):
        self.handle(pool, "pool")

    def cuCtxSetCurrent(self, context):
        assert self[context] == "context"
        self._thread.context = context

    def cuStreamCreate(self, stream, flags):
        self._streams[self.handle(stream, "stream")] = self._thread.context

    def cuCtxSynchronize(self):
        self.flush()
        while self.foreign:
            self.foreign.pop(0)()

    def cuStreamSynchronize(self, stream):
        assert stream in self._streams
        self.flush()

    def cuStreamWaitEvent(self, stream, event, flags):
        self.cuEventSynchronize(event)

    def cuStreamBeginCapture_v2(self, stream, mode):
        self._forbid_capture()
        self._capture = []

    def cuStreamEndCapture(self, stream, graph):
        captured, self._capture = self._capture, None
        if self.spoils_captures:
            return CAPTURE_INVALIDATED
        self.handle(graph, captured)
        return None

    def cuGraphInstantiateWithFlags(self, executable, graph, flags):
        self.handle(executable, tuple(self[graph]))

    def cuGraphLaunch(self, executable, stream):
        self._forbid_capture()
        assert isinstance(self[executable], tuple)
        for work in self[executable]:
            self.enqueue(stream, work)

    cuGraphDestroy = cuGraphExecDestroy = cuEventDestroy_v2 = destroy

    def cuMemPoolSetAttribute(self, pool, attribute, value):
        assert self[pool] == "pool" and attribute in (4, 6, 8)
        if attribute != 4:
            assert c_uint64.from_address(value).value == 0
            self._peak = self._used

    def cuMemPoolGetAttribute(self, pool, attribute, value):
        answer(value, {5: self._used, 6: self._peak, 7: self._used, 8: self._peak}[attribute], c_uint64)

    def cuMemPoolTrimTo(self, pool, keep):
        assert self[pool] == "pool"

    def cuMemGetInfo_v2(self, free, total):
        answer(free, self.capacity - self._used, c_size_t)
        answer(total, self.capacity, c_size_t)

    def _mark(self, start, nbytes, is_allocated):
        self.machine.shadow[start // GRAIN : (start + nbytes) // GRAIN] = is_allocated
        self.machine.heap[start : start + min(nbytes, 1 << 22)] = 0xFF

    def cuMemAllocAsync(self, pointer, nbytes, stream):
        self._forbid_capture()
        assert nbytes > 0
        room = -(-nbytes // 256) * 256 + 256  # With a gap to the next block.
        start = self._free.take(room) if self._used + nbytes <= self.capacity else None
        if start is None:
            return OUT_OF_MEMORY
        self._taken[start], self._used = (nbytes, room), self._used + nbytes
        self._peak = max(self._peak, self._used)
        self.enqueue(stream, lambda: self._mark(start, nbytes, 1))
        return answer(pointer, self.machine.heap.ctypes.data + start)

    def cuMemFreeAsync(self, address, stream):
        self._forbid_capture()
        start = address - self.machine.heap.ctypes.data
        nbytes, room = self._taken.pop(start)
        self._free.give_back(start, room)
        self._used -= nbytes
        self.enqueue(stream, lambda: self._mark(start, nbytes, 0))

    def cuMemHostAlloc(self, pointer, nbytes, flags):
        self._pinned.append(np.empty(nbytes, np.uint8))
        answer(pointer, self._pinned[-1].ctypes.data)

    def _copy(self, stream, target, source, nbytes, on_device):
        def work():
            for address in on_device:
                self.machine.bytes_at(address, nbytes)
            ctypes.memmove(target, source, nbytes)

        self.enqueue(stream, work)

    def cuMemcpyHtoDAsync_v2(self, target, source, nbytes, stream):
        self._forbid_capture()
        assert any(0 <= source - x.ctypes.data <= x.nbytes - nbytes for x in self._pinned), (
            "a copy from pageable memory"
        )
        self._copy(stream, target, source, nbytes, [target])

    def cuMemcpyDtoHAsync_v2(self, target, source, nbytes, stream):
        self._forbid_capture()
        self._copy(stream, target, source, nbytes, [source])

    def cuMemcpyDtoDAsync_v2(self, target, source, nbytes, stream):
        assert abs(target - source) >= nbytes, "an overlapping copy"
        self._copy(stream, target, source, nbytes, [target, source])

    def cuMemsetD8Async(self, address, value, nbytes, stream):
        self.enqueue(stream, lambda: self.machine.bytes_at(address, nbytes).fill(value))

    def cuEventCreate(self, event, flags):
        self.handle(event, [0])

    def cuEventRecord(self, event, stream):
        self._forbid_capture()
        time = self[event]
        time[0] = None
        self.enqueue(stream, lambda: time.__setitem__(0, next(self._numbers)))

    def cuEventQuery(self, event):
        return NOT_READY if self[event][0] is None else None

    def cuEventSynchronize(self, event):
        self._forbid_capture()
        while self[event][0] is None:
            self._queue.pop(0)()

    def cuEventElapsedTime_v2(self, milliseconds, start, end):
        answer(milliseconds, self[end][0] - self[start][0], c_float)

    def cuModuleLoadData(self, module, image):
        self.handle(module, ctypes.string_at(image))

    def cuModuleGetFunction(self, function, module, name):
        ptx = self[module]
        nbytes = int(
            re.search(rb"\.entry %s\(\s*\.param \.align 8 \.b8 \w+\[(\d+)\]\s*\)" % ctypes.string_at(name), ptx)[1]
        )
        assert nbytes <= (32764 if float(re.search(rb"\.version (\S+)", ptx)[1]) >= 8.1 else 4096), "many parameters"
        assert sum(map(int, re.findall(rb"\.shared .*\[(\d+)\];", ptx))) <= 48 << 10, "too much shared memory"
        launch = self.machine.prepare(self.sources[hashlib.sha256(ptx).digest()])
        self.handle(function, (launch, nbytes, self._thread.context))

    def cuLaunchKernel(self, function, x, y, z, width, height, depth, shared, stream, arguments, extra):
        assert 0 < x < 2**31 and (y, z, width, height, depth, shared, extra) == (1, 1, THREADS, 1, 1, 0, None)
        launch, nbytes, context = self[function]
        assert context == self._thread.context, "a kernel of another context"
        parameters = ctypes.string_at(c_void_p.from_address(arguments).value, nbytes)
        self.enqueue(stream, lambda: launch(parameters, x))
