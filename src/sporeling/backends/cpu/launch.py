"""The calling convention of CPU kernels.

A kernel is `void(parameters, bases, chunk, scratch)`, called once for each of its chunks, on any thread. `bases`
holds the addresses of the call's arrays, after that of its status words; `scratch` belongs to the thread. The
two words before it hold the thread's previous chunk and its direction through the chunks.
"""

from __future__ import annotations

from sporeling.backends.cpu import target
from sporeling.backends.llvm.builder import Builder, Reg
from sporeling.backends.llvm.emitter import Emitter
from sporeling.backends.llvm.folds import State
from sporeling.backends.llvm.frames import Frame
from sporeling.backends.llvm.recipes import Launch
from sporeling.base import dtypes
from sporeling.ir.loops import Buffer, Kernel, Var

SCRATCH_BYTES = 8 << 20
SLOT_SHIFT = 44
"""A buffer's parameter holds its array's slot in `bases` from this bit up, and a byte offset below it."""


def new_builder() -> Builder:
    return Builder(parameters="ptr", bases="ptr", chunk="i64", scratch="ptr")


def buffer_pointer(builder: Builder, buffer: Buffer) -> Reg:
    word = builder.parameter(buffer, buffer)
    base = builder.load(builder.arguments["bases"].offset(word >> SLOT_SHIFT, "ptr"), "ptr", invariant=True)
    return base.offset(word & ((1 << SLOT_SHIFT) - 1))


class CpuEmitter(Emitter):
    """Emits one kernel, with vectors as wide as the processor's."""

    def __init__(self, kernel: Kernel, specialized: bool, unroll: int = 1) -> None:
        is_wide = all(
            store.buffer.dtype.itemsize == 8 and store.buffer.dtype is not dtypes.int64 for store in kernel.stores
        )
        super().__init__(
            new_builder(), kernel, specialized, target.current().vector_bytes // (8 if is_wide else 4), unroll
        )
        self.builder.has_masks = target.current().has("avx512f")
        self._chunk = self.builder.arguments["chunk"]

    def pointer(self, buffer: Buffer) -> Reg:
        return buffer_pointer(self.builder, buffer)

    def report(self, failure: object, element: Reg) -> None:
        status = self.builder.load(self.builder.arguments["bases"], "ptr")
        # A later check may fail only because an earlier one did.
        with self.builder.when(self.builder.load(status, "i64").equals(0)):
            self.builder.store(status.offset(1, "i64"), element)
            self.builder.store(status, self.builder.parameter(failure))

    def direction(self) -> Reg:
        """Return 1 or -1: what this thread will most likely add to the chunk's number for its next."""
        return self.builder.load(self.builder.arguments["scratch"].offset(-1, "i64"), "i64", invariant=True)

    def continues(self, count: int) -> Reg:
        """Whether this thread's previous chunk lies in the same run of `count`, and so left its scratch memory."""
        previous = self.builder.load(self.builder.arguments["scratch"].offset(-2, "i64"), "i64", invariant=True)
        radix = self.builder.parameter(count)
        return (previous // radix).equals(self.builder.arguments["chunk"] // radix)

    def next_digit(self, base: int) -> Reg:
        """Return the next digit of the chunk's number, least significant first."""
        radix = self.builder.parameter(base)
        digit, self._chunk = self._chunk % radix, self._chunk // radix
        return digit

    def next_block(self, extent: int, size: int) -> tuple[Reg, Reg]:
        """Return the start and end of this chunk's block, when `extent` is cut into blocks of `size`."""
        if self.specialized and size >= extent:
            return self.builder.const(0), self.builder.const(extent)
        step = self.builder.parameter(size)
        start = self.next_digit(-(-extent // size)) * step
        return start, (start + step).at_most(self.builder.parameter(extent))

    def finish_row(self, kernel: Kernel, column: Var, start: Reg, stop: Reg, frame: Frame, sums: Reg) -> None:
        """Carry out the kernel's stores along one row, given its product as `sums[column]`."""
        assert kernel.product is not None
        self.ready[kernel.product] = sums, column

        def body(lanes: Frame, _: State) -> State:
            self.write(kernel.stores, lanes)
            return []

        plan = self.widths(column, exact=True)
        left = column.extent % self.width
        if self.specialized and not self.builder.has_masks and plan[-1][1] and left.bit_count() <= 2:
            # A masked store costs as much as several short ones.
            plan[-1:] = [(1 << bit, False) for bit in reversed(range(left.bit_length())) if left >> bit & 1]
        self.sweep(column, start, stop, frame, body, plan=plan)

    def launch(self, chunks: int) -> Launch:
        return Launch(self.builder.text(), self.builder.parameters, chunks)
