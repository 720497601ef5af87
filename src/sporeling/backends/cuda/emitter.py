"""Emits a kernel's expressions for one thread, and finds that thread's place in the loops."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod

from sporeling.backends.cuda.builder import WIDEST, GpuBuilder
from sporeling.backends.llvm.builder import Reg
from sporeling.backends.llvm.emitter import Emitter
from sporeling.backends.llvm.frames import Frame
from sporeling.backends.llvm.recipes import Launch
from sporeling.base.shapes import ceil_div
from sporeling.ir import loops
from sporeling.ir.loops import Buffer, Expr, Kernel, Var

STATUS = "status"
"""The parameter that stands for the address of the GPU's status words."""
BUSY = 1 << 17
"""So many threads keep a large GPU busy. It is not asked of the card, so that all cards add in the same order."""


def power_of_two(number: int) -> int:
    """Return the least power of two that is at least `number`."""
    return 1 << max(number - 1, 0).bit_length()


def is_whole_multiple(index: Expr, lanes: int) -> bool:
    terms, offset = loops.terms_of(index)
    return not any(factor % lanes for factor in (offset, *terms.values()))


def widest_lanes(kernel: Kernel, variable: Var) -> int:
    """Return how many steps of `variable` a thread can take at once, with only aligned loads and stores."""
    expressions = kernel.expressions()
    places = [(store.buffer, store.address) for store in kernel.stores]
    places += [(expr.attr, expr.args[0]) for expr in expressions if expr.op == "load"]
    moving = [(buffer, address - variable) for buffer, address in places if variable in address.variables]
    if (
        not moving
        or any(variable in rest.variables for _, rest in moving)
        or any(e.op == "require" for e in expressions)
    ):
        return 1
    fixed = [loops.linear([], variable.extent), *[rest for _, rest in moving]]
    fixed += [e.args[-1] for e in expressions if e.op == "reduce" and e.attr.limited and e.attr.over == (variable,)]
    lanes = min(WIDEST // max(moving, key=lambda place: place[0].nbytes)[0].dtype.itemsize, 8)
    while lanes > 1 and not all(is_whole_multiple(index, lanes) for index in fixed):
        lanes //= 2
    return lanes


class GpuEmitter(Emitter):
    """Reductions run in a loop within the thread."""

    builder: GpuBuilder

    def __init__(self, kernel: Kernel, specialized: bool) -> None:
        super().__init__(GpuBuilder(), kernel, specialized, width=1)

    def pointer(self, buffer: Buffer) -> Reg:
        return self.builder.global_pointer(self.builder.parameter(buffer, buffer))

    def report(self, failure: object, element: Reg) -> None:
        status = self.builder.global_pointer(self.builder.parameter(STATUS, STATUS))
        with self.builder.when(self.builder.claim(status, self.builder.parameter(failure))):
            self.builder.store(status.offset(1, "i64"), element)

    def confined(self, number: Reg, count: int) -> tuple[Reg, Reg]:
        """Return `number` clamped below `count`, and whether it was. A thread past the end reads, but never writes."""
        last = self.size(count - 1)
        return number.at_most(last), number <= last

    def divide(self, number: Reg, divisor: int, bound: int) -> tuple[Reg, Reg]:
        """Return the quotient and remainder of a `number` below `bound`. A GPU has no instruction for that."""
        if bound > 2**31:
            quotient = number // self.size(divisor)
            return quotient, number - quotient * self.size(divisor)
        shift = 31 + (divisor - 1).bit_length()
        narrow, inverse = number.convert("trunc", "i32"), self.size(ceil_div(1 << shift, divisor))
        quotient = (narrow.convert("zext", "i64") * (inverse & 0xFFFFFFFF)) >> self.size(shift)
        rest = narrow - quotient.convert("trunc", "i32") * self.size(divisor).convert("trunc", "i32")
        return quotient, rest.convert("zext", "i64")

    def digits(self, number: Reg, extents: Sequence[int]) -> list[Reg]:
        """Return the index that has the row-major position `number` among `extents`."""
        found, bound = [], prod(extents)
        for extent in reversed(extents[1:]):
            number, digit = self.divide(number, extent, bound)
            found.append(digit)
        return [number, *reversed(found)][: len(extents)]

    def bind_all(self, frame: Frame, variables: Sequence[Var], number: Reg, lanes: int = 1) -> Frame:
        """Bind `variables` at the position `number`, which counts the last of them in steps of `lanes`."""
        steps = [lanes if variable is variables[-1] else 1 for variable in variables]
        digits = self.digits(number, [variable.extent // step for variable, step in zip(variables, steps)])
        for variable, digit, step in zip(variables, digits, steps):
            frame = frame.bind(variable, digit * step, step)
        return frame

    def launch(self, blocks: int) -> Launch:
        return Launch(self.builder.text(), self.builder.parameters, blocks)
