"""Runs a list of kernels in one native call, sharing each kernel's chunks with a pool of threads.

The caller claims chunks from the front and the workers from the back, so each tends to meet the data it touched in
the previous kernel, and nobody waits for a worker that has not claimed anything. Every other kernel goes through
each half backwards, and so starts on what is still in the caches. Workers are Python threads that
stay in native code, without the interpreter lock, until they have been idle for a moment; then they sleep.
"""

from __future__ import annotations

import ctypes
import os
import sys
import threading
from functools import cache

import numpy as np

from sporeling.backends.cpu import loader, target
from sporeling.backends.cpu.launch import SCRATCH_BYTES
from sporeling.base.settings import settings
from sporeling.base.shapes import round_up
from sporeling.ir.graph import Array

# Words of the shared state. Those that different threads write lie in different cache lines.
_TICKET, _DONE, _STEP, _BASES, _TURNS, _OWNED, _SLEEPERS, _YIELD = 0, 16, 32, 33, 34, 48, 64, 65
_PATIENCE, _WORKER_PERIOD, _CALLER_PERIOD = 1 << 15, 1 << 11, 1 << 15
"""Idle spins before a worker sleeps, and between offers of the core to other processes, which may keep it for long."""
_STATUS_BYTES = 64

_COMMON = """
define internal i1 @claim(ptr %pool, ptr %scratch, i1 %front) nounwind {{
  %ticket = load atomic i64, ptr %pool acquire, align 8
  %low = and i64 %ticket, 4294967295
  %high = lshr i64 %ticket, 32
  %open = icmp ult i64 %low, %high
  br i1 %open, label %try, label %none
try:
  %change = select i1 %front, i64 1, i64 -4294967296
  %next = add i64 %ticket, %change
  %swap = cmpxchg ptr %pool, i64 %ticket, i64 %next acq_rel monotonic
  %won = extractvalue {{i64, i1}} %swap, 1
  br i1 %won, label %work, label %again
work:
  %last = sub i64 %high, 1
  %place = select i1 %front, i64 %low, i64 %last
  %step.at = getelementptr i64, ptr %pool, i64 {step}
  %bases.at = getelementptr i64, ptr %pool, i64 {bases}
  %done.at = getelementptr i64, ptr %pool, i64 {done}
  %step = load ptr, ptr %step.at
  %bases = load ptr, ptr %bases.at
  %turns.at = getelementptr i64, ptr %pool, i64 {turns}
  %turns = load i64, ptr %turns.at
  %outward = trunc i64 %turns to i1
  %chunks.at = getelementptr i64, ptr %step, i64 2
  %chunks = load i64, ptr %chunks.at
  %half = lshr i64 %chunks, 1
  %early = icmp ult i64 %place, %half
  %beyond = select i1 %early, i64 0, i64 %chunks
  %ends = add i64 %half, %beyond
  %flipped = xor i64 %place, -1
  %mirrored = add i64 %ends, %flipped
  %chunk = select i1 %outward, i64 %mirrored, i64 %place
  %rising = xor i1 %front, %outward
  %direction = select i1 %rising, i64 1, i64 -1
  %seen.at = getelementptr i64, ptr %scratch, i64 -3
  %seen = load i64, ptr %seen.at
  store i64 %turns, ptr %seen.at
  %follows = icmp eq i64 %seen, %turns
  call void @perform(ptr %step, ptr %bases, i64 %chunk, i64 %direction, i1 %follows, ptr %scratch)
  atomicrmw add ptr %done.at, i64 1 release
  br label %again
again:
  ret i1 true
none:
  ret i1 false
}}
define internal void @perform(ptr %step, ptr %bases, i64 %chunk, i64 %direction, i1 %follows, ptr %scratch) nounwind {{
  %latest.at = getelementptr i64, ptr %scratch, i64 -4
  %latest = load i64, ptr %latest.at
  %previous = select i1 %follows, i64 %latest, i64 -1
  %previous.at = getelementptr i64, ptr %scratch, i64 -2
  store i64 %previous, ptr %previous.at
  store i64 %chunk, ptr %latest.at
  %direction.at = getelementptr i64, ptr %scratch, i64 -1
  store i64 %direction, ptr %direction.at
  %function = load ptr, ptr %step
  %parameters.at = getelementptr i64, ptr %step, i64 1
  %parameters = load ptr, ptr %parameters.at
  call void %function(ptr %parameters, ptr %bases, i64 %chunk, ptr %scratch)
  ret void
}}
define internal void @rest(ptr %pool, i64 %turn, i64 %period) nounwind {{
  {pause}
  %phase = and i64 %turn, %period
  %due = icmp eq i64 %phase, %period
  br i1 %due, label %yield, label %end
yield:
  %yield.at = getelementptr i64, ptr %pool, i64 {yield_}
  %function = load ptr, ptr %yield.at
  call void %function()
  br label %end
end:
  ret void
}}
"""

_WORKER = """
define void @kernel(ptr %pool, ptr %scratch) nounwind {{
entry:
  %owned.at = getelementptr i64, ptr %pool, i64 {owned}
  %sleepers.at = getelementptr i64, ptr %pool, i64 {sleepers}
  br label %look
look:
  %idle = phi i64 [0, %entry], [0, %look], [%later, %wait]
  %found = call i1 @claim(ptr %pool, ptr %scratch, i1 false)
  br i1 %found, label %look, label %wait
wait:
  call void @rest(ptr %pool, i64 %idle, i64 {worker_period})
  %later = add i64 %idle, 1
  %owned = load atomic i64, ptr %owned.at monotonic, align 8
  %running = icmp ne i64 %owned, 0
  %patient = icmp ult i64 %later, {patience}
  %stay = or i1 %running, %patient
  br i1 %stay, label %look, label %leave
leave:
  atomicrmw add ptr %sleepers.at, i64 1 seq_cst
  ret void
}}
"""

_RUNNER = """
define void @kernel(ptr %first, ptr %end, ptr %arrays, i64 %count, ptr %pool, ptr %status) nounwind {{
entry:
  %slots = add i64 %count, 1
  %bases = alloca ptr, i64 %slots
  store ptr %status, ptr %bases
  store i64 0, ptr %status
  %scratch = getelementptr i8, ptr %status, i64 {status_bytes}
  %items = getelementptr i8, ptr %arrays, i64 {items}
  %done.at = getelementptr i64, ptr %pool, i64 {done}
  %step.at = getelementptr i64, ptr %pool, i64 {step}
  %bases.at = getelementptr i64, ptr %pool, i64 {bases}
  %owned.at = getelementptr i64, ptr %pool, i64 {owned}
  br label %gather
gather:
  %i = phi i64 [0, %entry], [%slot, %gather]
  %item = getelementptr ptr, ptr %items, i64 %i
  %array = load ptr, ptr %item
  %data.at = getelementptr i8, ptr %array, i64 {data}
  %data = load ptr, ptr %data.at
  %slot = add i64 %i, 1
  %base = getelementptr ptr, ptr %bases, i64 %slot
  store ptr %data, ptr %base
  %more = icmp ult i64 %slot, %count
  br i1 %more, label %gather, label %acquire
acquire:
  %swap = cmpxchg ptr %owned.at, i64 0, i64 1 acquire monotonic
  %owner = extractvalue {{i64, i1}} %swap, 1
  br label %begin
begin:
  %step = phi ptr [%first, %acquire], [%following, %advance]
  %chunks.at = getelementptr i64, ptr %step, i64 2
  %chunks = load i64, ptr %chunks.at
  %several = icmp ugt i64 %chunks, 1
  %shared = and i1 %several, %owner
  br i1 %shared, label %publish, label %alone
alone:
  %chunk = phi i64 [0, %begin], [%chunk.next, %alone]
  %follows = icmp ne i64 %chunk, 0
  call void @perform(ptr %step, ptr %bases, i64 %chunk, i64 1, i1 %follows, ptr %scratch)
  %chunk.next = add i64 %chunk, 1
  %left = icmp ult i64 %chunk.next, %chunks
  br i1 %left, label %alone, label %advance
publish:
  store ptr %step, ptr %step.at
  store ptr %bases, ptr %bases.at
  %turns.at = getelementptr i64, ptr %pool, i64 {turns}
  %turns = load i64, ptr %turns.at
  %turns.next = add i64 %turns, 1
  store i64 %turns.next, ptr %turns.at
  store atomic i64 0, ptr %done.at monotonic, align 8
  %ticket = shl i64 %chunks, 32
  store atomic i64 %ticket, ptr %pool release, align 8
  br label %help
help:
  %found = call i1 @claim(ptr %pool, ptr %scratch, i1 true)
  br i1 %found, label %help, label %join
join:
  %turn = phi i64 [0, %help], [%turn.next, %wait]
  %done = load atomic i64, ptr %done.at acquire, align 8
  %finished = icmp eq i64 %done, %chunks
  br i1 %finished, label %advance, label %wait
wait:
  call void @rest(ptr %pool, i64 %turn, i64 {caller_period})
  %turn.next = add i64 %turn, 1
  br label %join
advance:
  %following = getelementptr i64, ptr %step, i64 3
  %failure = load i64, ptr %status
  %fine = icmp eq i64 %failure, 0
  %remaining = icmp ult ptr %following, %end
  %continue = and i1 %fine, %remaining
  br i1 %continue, label %begin, label %finish
finish:
  br i1 %owner, label %release, label %return
release:
  store atomic i64 0, ptr %owned.at release, align 8
  br label %return
return:
  ret void
}}
"""


def module_texts(machine: target.Target) -> list[str]:
    """Return the code of the runner and of the worker."""
    fields = {
        "done": _DONE,
        "step": _STEP,
        "bases": _BASES,
        "turns": _TURNS,
        "owned": _OWNED,
        "sleepers": _SLEEPERS,
        "yield_": _YIELD,
        "patience": _PATIENCE,
        "worker_period": _WORKER_PERIOD - 1,
        "caller_period": _CALLER_PERIOD - 1,
        "status_bytes": _STATUS_BYTES,
        # The runner takes a tuple of arrays and reads their data pointers, the first field after the object header.
        "items": tuple.__basicsize__,
        "data": object.__basicsize__,
        "pause": "call void @llvm.x86.sse2.pause()" if machine.is_x86 else "",
    }
    declarations = "declare void @llvm.x86.sse2.pause()" if machine.is_x86 else ""
    return [(_COMMON + text).format(**fields) + declarations for text in (_RUNNER, _WORKER)]


def aligned(nbytes: int) -> Array:
    """Return bytes that start on a cache line."""
    raw = np.empty(nbytes + 63, np.uint8)
    start = round_up(raw.ctypes.data, 64) - raw.ctypes.data
    return raw[start : start + nbytes]


class _Scratch(threading.local):
    def __init__(self) -> None:
        self.memory = aligned(_STATUS_BYTES + SCRATCH_BYTES)
        self.memory[:_STATUS_BYTES] = 0
        self.address = self.memory.ctypes.data
        self.status = self.memory[:16].data.cast("q")


class Pool:
    """The workers of this process."""

    def __init__(self) -> None:
        runner, worker = map(loader.load, module_texts(target.current()))
        word = ctypes.c_void_p
        self._run = ctypes.CFUNCTYPE(None, word, word, ctypes.py_object, word, word, word)(runner)
        self._work = ctypes.CFUNCTYPE(None, word, word)(worker)
        memory = aligned(8 * 80)
        # Workers may still be spinning on this memory while the interpreter shuts down.
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(memory))
        memory[:] = 0
        self._state, self._address = memory.data.cast("q"), memory.ctypes.data
        give_way = ctypes.CDLL("kernel32").SwitchToThread if sys.platform == "win32" else ctypes.CDLL(None).sched_yield
        self._state[_YIELD] = ctypes.cast(give_way, word).value or 0
        self._scratch = _Scratch()
        self._alarm = threading.Semaphore(0)
        self._lock = threading.Lock()
        self._workers = self._woken = 0

    def _serve(self) -> None:
        while True:
            self._work(self._address, self._scratch.address + _STATUS_BYTES)
            self._alarm.acquire()

    def _wake(self) -> None:
        with self._lock:
            asleep = self._state[_SLEEPERS] - self._woken
            missing = settings.threads - 1 - (self._workers - asleep)
            if (count := min(asleep, missing)) > 0:
                self._woken += count
                self._alarm.release(count)
            for _ in range(missing - asleep):
                self._workers += 1
                threading.Thread(target=self._serve, name="sporeling-worker", daemon=True).start()

    def run(self, first: int, end: int, arrays: tuple[Array, ...], is_parallel: bool) -> tuple[int, int] | None:
        """Run the steps between two addresses; each is three words: function, parameters and number of chunks.

        If a check fails, stop and return its number and the offending element.
        """
        if is_parallel and self._workers - (self._state[_SLEEPERS] - self._woken) < settings.threads - 1:
            self._wake()
        scratch = self._scratch
        self._run(first, end, arrays, len(arrays), self._address, scratch.address)
        return (scratch.status[0], scratch.status[1]) if scratch.status[0] else None


@cache
def pool() -> Pool:
    return Pool()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=pool.cache_clear)
