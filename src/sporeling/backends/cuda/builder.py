"""The instructions that only a GPU has.

A kernel takes one argument, the array of its parameters, and runs in blocks of `THREADS` threads. Barriers and shuffles
must be reached by all threads of a block.
"""

from __future__ import annotations

from sporeling.backends.llvm.builder import SIZES, Builder, Reg

THREADS, WARP = 256, 32
WIDEST = 16
"""The most bytes that a thread loads at once, and so the alignment that buffers need."""


class GpuBuilder(Builder):
    """One kernel. Vectors must lie at multiples of their size."""

    def __init__(self) -> None:
        super().__init__(parameters="ptr")
        self.thread, self.block = [
            self.pure("i32", 1, self.declare(f"llvm.nvvm.read.ptx.sreg.{name}.x", "i32")).convert("zext", "i64")
            for name in ("tid", "ctaid")
        ]

    def head(self) -> str:
        words = f"ptr byval([{max(len(self.parameters), 1)} x i64]) align 8 %parameters"
        return f'ptx_kernel void @kernel({words}) nounwind "nvvm.reqntid"="{THREADS}"'

    def alignment(self, scalar: str, lanes: int) -> int:
        return min(SIZES[scalar] * lanes, WIDEST)

    def global_pointer(self, word: Reg) -> Reg:
        """Return a pointer that the compiler knows to be into device memory."""
        return word.convert("inttoptr", "ptr addrspace(1)").convert("addrspacecast", "ptr")

    def shared(self, name: str, scalar: str, count: int) -> Reg:
        """Return memory that the threads of a block share."""
        self._declarations[f"@{name} = internal addrspace(3) global [{count} x {scalar}] undef, align 16"] = None
        return self.pure("ptr", 1, f"addrspacecast ptr addrspace(3) @{name} to ptr")

    def barrier(self) -> None:
        self.effect(self.declare("llvm.nvvm.barrier.cta.sync.aligned.all", "void", self.const(0, "i32")))

    def from_neighbour(self, value: Reg, distance: int) -> Reg:
        """Return the scalar `value` of the thread in this warp whose number differs in the bit `distance`."""
        if value.scalar in ("i64", "double"):
            bits = value.bits("i64")
            low, high = [self.from_neighbour(x.convert("trunc", "i32"), distance) for x in (bits, bits >> 32)]
            return (low.convert("zext", "i64") | (high.convert("zext", "i64") << 32)).bits(value.scalar)
        word = value.bits("i32") if value.is_float else value.convert("zext", "i32")
        everyone, bit, last = [self.const(number, "i32") for number in (-1, distance, WARP - 1)]
        other = self.effect(self.declare("llvm.nvvm.shfl.sync.bfly.i32", "i32", everyone, word, bit, last), "i32")
        return other.bits(value.scalar) if value.is_float else other.convert("trunc", value.scalar)

    def update(self, operation: str, pointer: Reg, value: Reg) -> None:
        """Combine `value` into memory atomically."""
        self.effect(f'atomicrmw {operation} {pointer}, {value} syncscope("device") monotonic', value.scalar)

    def claim(self, pointer: Reg, word: Reg) -> Reg:
        """Write `word` if there is a zero, atomically, and tell whether there was."""
        pair = self.effect(f'cmpxchg {pointer}, i64 0, {word} syncscope("device") monotonic monotonic', "{i64, i1}")
        return self.effect(f"extractvalue {pair}, 1", "i1")
