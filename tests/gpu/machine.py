"""Runs a GPU kernel's LLVM IR on the host.

Each thread of a block is a coroutine, which barriers and shuffles switch. Threads and blocks run in a shuffled order,
and every access to device memory is checked for its bounds and its alignment.
"""

import ctypes
import itertools
import mmap
import random
import re

import numpy as np

from sporeling.backends.cpu import loader
from sporeling.backends.cuda.builder import THREADS
from sporeling.backends.llvm.builder import SIZES

HEAP_BYTES, GRAIN = 1 << 34, 16
_CONTEXT_BYTES, _STACK_BYTES = 8192, 1 << 16
_FIELDS = "tid ctaid check wait body parameters contexts stacks heap shadow fault where blocks synchronizes finished"
_FIELDS += " sink mixer flip get make swap board"
FIELD = {name: at for at, name in enumerate(_FIELDS.split())}
FAULTS = {1: "an access out of bounds", 2: "a misaligned access", 3: "a barrier that some threads skip"}


def _with_fields(text):
    """Expand `%x = get.T FIELD` and `put.T FIELD, value`, which read and write the machine's words."""
    count = iter(range(10**6))

    def place(name):
        pointer = f"%field{next(count)}"
        return pointer, f"{pointer} = getelementptr i64, ptr %m, i64 {FIELD[name]}\n"

    def get(match):
        pointer, line = place(match[3])
        return f"{line}{match[1]} = load volatile {match[2]}, ptr {pointer}"

    def put(match):
        pointer, line = place(match[2])
        return f"{line}store volatile {match[1]} {match[3]}, ptr {pointer}"

    return re.sub(r"put\.(\w+) (\w+), (\S+)", put, re.sub(r"(%[\w.]+) = get\.(\w+) (\w+)", get, text))


_SCHEDULER = _with_fields(f"""
@machine = internal global ptr null

define internal ptr @check(ptr %m, ptr %p, i64 %size, i64 %align) {{
  %heap = get.i64 heap
  %shadow = get.ptr shadow
  %address = ptrtoint ptr %p to i64
  %first = sub i64 %address, %heap
  %is_near = icmp ult i64 %first, {HEAP_BYTES - 64}
  br i1 %is_near, label %near, label %fault
near:
  %end = add i64 %first, %size
  %last = sub i64 %end, 1
  %i = udiv i64 %first, {GRAIN}
  %j = udiv i64 %last, {GRAIN}
  %pi = getelementptr i8, ptr %shadow, i64 %i
  %pj = getelementptr i8, ptr %shadow, i64 %j
  %a = load i8, ptr %pi
  %b = load i8, ptr %pj
  %both = and i8 %a, %b
  %is_owned = icmp ne i8 %both, 0
  br i1 %is_owned, label %owned, label %fault
owned:
  %rest = urem i64 %address, %align
  %is_aligned = icmp eq i64 %rest, 0
  br i1 %is_aligned, label %good, label %fault
good:
  ret ptr %p
fault:
  %kind = phi i64 [1, %0], [1, %near], [2, %owned]
  put.i64 fault, %kind
  put.i64 where, %address
  %sink = get.ptr sink
  ret ptr %sink
}}

define internal ptr @context(ptr %m, i64 %thread) {{
  %contexts = get.ptr contexts
  %offset = mul i64 %thread, {_CONTEXT_BYTES}
  %context = getelementptr i8, ptr %contexts, i64 %offset
  ret ptr %context
}}

define internal void @switch(ptr %m, i64 %from, i64 %to) {{
  %swap = get.ptr swap
  %old = call ptr @context(ptr %m, i64 %from)
  %new = call ptr @context(ptr %m, i64 %to)
  call i32 %swap(ptr %old, ptr %new)
  ret void
}}

define internal void @wait(ptr %m) {{
  %thread = get.i64 tid
  call void @switch(ptr %m, i64 %thread, i64 {THREADS})
  ret void
}}

define internal void @thread() {{
  %m = load ptr, ptr @machine
  %body = get.ptr body
  %parameters = get.ptr parameters
  call void %body(ptr %parameters, ptr %m)
  %before = get.i64 finished
  %after = add i64 %before, 1
  put.i64 finished, %after
  ret void
}}

; A ucontext_t has uc_link at byte 8, and its stack's start and size at bytes 16 and 32.
define internal void @start(ptr %m, i64 %thread) {{
  %context = call ptr @context(ptr %m, i64 %thread)
  %home = call ptr @context(ptr %m, i64 {THREADS})
  %get = get.ptr get
  %make = get.ptr make
  %stacks = get.ptr stacks
  call i32 %get(ptr %context)
  %offset = mul i64 %thread, {_STACK_BYTES}
  %stack = getelementptr i8, ptr %stacks, i64 %offset
  %link = getelementptr i8, ptr %context, i64 8
  %bottom = getelementptr i8, ptr %context, i64 16
  %size = getelementptr i8, ptr %context, i64 32
  store ptr %home, ptr %link
  store ptr %stack, ptr %bottom
  store i64 {_STACK_BYTES}, ptr %size
  call void (ptr, ptr, i32, ...) %make(ptr %context, ptr @thread, i32 0)
  ret void
}}

; Lets each thread run until it waits or ends.
define internal void @round(ptr %m, i1 %is_first) {{
entry:
  %mixer = get.i64 mixer
  %synchronizes = get.i1 synchronizes
  br label %loop
loop:
  %turn = phi i64 [0, %entry], [%next, %latch]
  %mixed = mul i64 %turn, %mixer
  %shifted = add i64 %mixed, %mixer
  %thread = urem i64 %shifted, {THREADS}
  put.i64 tid, %thread
  br i1 %synchronizes, label %coroutine, label %plain
plain:
  call void @thread()
  br label %latch
coroutine:
  br i1 %is_first, label %begin, label %resume
begin:
  call void @start(ptr %m, i64 %thread)
  br label %resume
resume:
  call void @switch(ptr %m, i64 {THREADS}, i64 %thread)
  br label %latch
latch:
  %next = add i64 %turn, 1
  %more = icmp ult i64 %next, {THREADS}
  br i1 %more, label %loop, label %done
done:
  ret void
}}

define void @kernel(ptr %m) {{
entry:
  store ptr %m, ptr @machine
  put.ptr check, @check
  put.ptr wait, @wait
  %blocks = get.i64 blocks
  %flip = get.i1 flip
  br label %block
block:
  %turn = phi i64 [0, %entry], [%next, %ended]
  %next = add i64 %turn, 1
  %mirrored = sub i64 %blocks, %next
  %number = select i1 %flip, i64 %mirrored, i64 %turn
  put.i64 ctaid, %number
  put.i64 finished, 0
  br label %rounds
rounds:
  %is_first = phi i1 [true, %block], [false, %rounds]
  call void @round(ptr %m, i1 %is_first)
  %finished = get.i64 finished
  switch i64 %finished, label %diverged [i64 0, label %rounds  i64 {THREADS}, label %ended]
ended:
  %more = icmp ult i64 %next, %blocks
  br i1 %more, label %block, label %done
diverged:
  put.i64 fault, 3
  br label %done
done:
  ret void
}}
""")

_SHUFFLE = _with_fields("""
define internal i32 @shuffle(ptr %m, i32 %side, i32 %members, i32 %value, i32 %distance, i32 %last) {
  %boards = get.ptr board
  %board = getelementptr [512 x i32], ptr %boards, i32 %side
  %wait = get.ptr wait
  %thread = get.i32 tid
  %other = xor i32 %thread, %distance
  %mine = getelementptr i32, ptr %board, i32 %thread
  %theirs = getelementptr i32, ptr %board, i32 %other
  store i32 %value, ptr %mine
  call void %wait(ptr %m)
  %result = load i32, ptr %theirs
  ret i32 %result
}
""")
_ADD_BFLOAT = """
define internal void @add_bfloat(ptr %p, i16 %x) {
  %old = load i16, ptr %p
  %wide_old = zext i16 %old to i32
  %wide_x = zext i16 %x to i32
  %high_old = shl i32 %wide_old, 16
  %high_x = shl i32 %wide_x, 16
  %a = bitcast i32 %high_old to float
  %b = bitcast i32 %high_x to float
  %sum = fadd float %a, %b
  %bits = bitcast float %sum to i32
  %high = lshr i32 %bits, 16
  %odd = and i32 %high, 1
  %half = add i32 %odd, 32767
  %rounded = add i32 %bits, %half
  %kept = lshr i32 %rounded, 16
  %new = trunc i32 %kept to i16
  store i16 %new, ptr %p
  ret void
}
"""
_ACCESS = re.compile(r"(?:.* = )?(?:load|store|atomicrmw \w+|cmpxchg) .*?ptr (%\w+)")
_TYPE = re.compile(r"<(\d+) x (\w+)>|\b(i8|i16|i32|i64|half|bfloat|float|double)\b")


def for_host(text):
    """Rewrite a kernel as a function of its parameters and the machine."""
    lines, on_device, sides = [], set(), itertools.cycle((0, 1))
    for line in text.splitlines():
        name = line.partition(" = ")[0]
        derived = re.search(r"getelementptr \w+, ptr (%\w+)", line)
        if "addrspacecast ptr addrspace(1)" in line or (derived and derived[1] in on_device):
            on_device.add(name)
        if (access := _ACCESS.match(line)) and access[1] in on_device:
            lanes, element, scalar = _TYPE.search(line).groups()
            size = int(lanes or 1) * SIZES.get(element or scalar, 2)
            safe = f"%safe{len(lines)}"
            lines.append(f"{safe} = call ptr %check(ptr %m, ptr {access[1]}, i64 {size}, i64 {min(size, 16)})")
            line = line.replace(f"ptr {access[1]},", f"ptr {safe},")
        if line.startswith("define"):
            line = "define void @kernel(ptr %parameters, ptr %m) {\n%check = get.ptr check\n%wait = get.ptr wait"
        line = re.sub(r"call i32 @llvm.nvvm.read.ptx.sreg.(\w+).x\(\)", r"get.i32 \1", line)
        line = re.sub(r"call void @llvm.nvvm.barrier.*", "call void %wait(ptr %m)", line)
        line = re.sub(r"%\w+ = atomicrmw fadd (ptr %\w+, bfloat \S+) .*", r"call void @add_bfloat(\1)", line)
        line = re.sub(r"\bbfloat\b", "i16", line)
        if "call i32 @llvm.nvvm.shfl" in line:  # With two boards in turn, a shuffle takes one switch.
            line = line.replace("@llvm.nvvm.shfl.sync.bfly.i32(", f"@shuffle(ptr %m, i32 {next(sides)}, ")
        if "@llvm.nvvm" not in line:
            lines.append(line.replace(' syncscope("device")', ""))
    body = _with_fields("\n".join(lines))
    return body + _SHUFFLE * ("@shuffle" in body) + _ADD_BFLOAT * ("@add_bfloat" in body)


def _reserve(nbytes):
    return np.frombuffer(mmap.mmap(-1, nbytes, mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS | 0x4000), np.uint8)  # NORESERVE


class Machine:
    """`heap` is the device's memory. `shadow` has a 1 for each grain of it that is allocated."""

    def __init__(self):
        self.heap, self.shadow = _reserve(HEAP_BYTES), _reserve(HEAP_BYTES // GRAIN)
        sizes = {"contexts": (THREADS + 1) * _CONTEXT_BYTES, "stacks": THREADS * _STACK_BYTES}
        self._areas = {name: _reserve(size) for name, size in {**sizes, "sink": 4096, "board": 4096}.items()}
        self._words, self._order, system = np.zeros(len(FIELD), np.uint64), random.Random(0), ctypes.CDLL(None)
        self._set(
            **{name: x.ctypes.data for name, x in {**self._areas, "heap": self.heap, "shadow": self.shadow}.items()}
        )
        for name in ("get", "make", "swap"):
            self._set(**{name: ctypes.cast(getattr(system, f"{name}context"), ctypes.c_void_p).value})
        self._schedule = ctypes.CFUNCTYPE(None, ctypes.c_void_p)(loader.load(_SCHEDULER))

    def _set(self, **fields):
        for name, value in fields.items():
            self._words[FIELD[name]] = value

    def prepare(self, text):
        """Return a function of a kernel's parameters, as bytes, and its number of blocks."""
        body, synchronizes = loader.load(for_host(text)), "nvvm.barrier" in text or "nvvm.shfl" in text

        def launch(parameters, blocks):
            words = np.frombuffer(parameters, np.uint64)
            self._set(body=body, parameters=words.ctypes.data, blocks=blocks, synchronizes=synchronizes, fault=0)
            self._set(mixer=self._order.randrange(1, THREADS, 2), flip=self._order.randrange(2))
            self._schedule(self._words.ctypes.data)
            assert not self._words[FIELD["fault"]], f"{FAULTS[int(self._words[FIELD['fault']])]} in\n{text}"

        return launch

    def bytes_at(self, address, nbytes):
        """Return allocated device memory."""
        start = address - self.heap.ctypes.data
        assert 0 <= start < HEAP_BYTES, "not an address on the device"
        assert self.shadow[start // GRAIN : -(-(start + nbytes) // GRAIN)].all(), "memory that is not allocated"
        return self.heap[start : start + nbytes]

    def array_at(self, address, dtype, shape, strides):
        """Return an array in device memory, with strides in elements."""
        itemsize, ends = np.dtype(dtype).itemsize, [(extent - 1) * step for extent, step in zip(shape, strides)]
        first, last = sum(min(end, 0) for end in ends), sum(max(end, 0) for end in ends)
        assert address % itemsize == 0, "a misaligned array"
        memory = self.bytes_at(address + first * itemsize, (last - first + 1) * itemsize)
        return np.ndarray(shape, dtype, memory, -first * itemsize, [step * itemsize for step in strides])
