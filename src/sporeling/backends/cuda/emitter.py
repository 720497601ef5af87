"""Emits a kernel's expressions for one thread, and finds that thread's place in the loops."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from math import prod

from sporeling.backends.cuda.builder import WIDEST, GpuBuilder
from sporeling.backends.llvm.builder import Reg
from sporeling.backends.llvm.emitter import Emitter
from sporeling.backends.llvm.frames import Frame, Position
from sporeling.backends.llvm.recipes import Launch
from sporeling.base.shapes import ceil_div
from sporeling.compiler.nests import limiting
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
    if variable in limiting(kernel):
        return 1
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


def _narrowed(word: Reg) -> Reg:
    return word.convert("trunc", "i32").convert("zext", "i64")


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

    def size(self, value: int, key: Hashable = None) -> Reg:
        """A GPU multiplies words of 32 bits, so the code is told of each size that fits in one."""
        word = super().size(value, key)
        return _narrowed(word) if word.known is None and 0 <= value < 2**32 else word

    def _tested(self, expr: Expr, frame: Frame) -> tuple[Reg, Reg] | None:
        """Return the index that `expr` tests against an extent, and whether it is within, if 32 bits will do."""
        (source,) = expr.args
        position = self.position(source, frame)
        if not position.is_uniform or max(*map(abs, loops.bounds(source)), expr.attr) >= 2**30:
            return None
        number = self.number(position, 1, "i32")
        return number, number.compare("ult", self.size(expr.attr, source).convert("trunc", "i32"))

    def _position(self, index: Expr, frame: Frame) -> Position:
        if index.op not in ("linear", "quotient", "as_index") and (tested := self._tested(index, frame)):
            return Position((tested[1].select(tested[0], 0).convert("zext", "i64"),))
        return super()._position(index, frame)

    def _value(self, expr: Expr, frame: Frame) -> Reg:
        tested = self._tested(expr, frame) if expr.op == "inside" else None
        return tested[1] if tested else super()._value(expr, frame)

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
        quotient = _narrowed((narrow.convert("zext", "i64") * inverse) >> self.size(shift))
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
