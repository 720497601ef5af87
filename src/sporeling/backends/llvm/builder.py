"""Writes LLVM IR as text, with structured loops.

No optimisation passes run on the result. Instead a pure instruction is placed in the outermost scope that has its
operands and is written only once there, which hoists invariants and shares common subexpressions as code is built.
"""

from __future__ import annotations

import itertools
import struct
from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

_SUFFIXES = {"half": "f16", "float": "f32", "double": "f64"}
SIZES = {"i8": 1, "i16": 2, "i32": 4, "i64": 8, "half": 2, "float": 4, "double": 8, "ptr": 8}


def vector_type(scalar: str, lanes: int) -> str:
    return scalar if lanes == 1 else f"<{lanes} x {scalar}>"


def _literal(value: float, scalar: str) -> str:
    if scalar == "float":
        value = struct.unpack("f", struct.pack("f", value))[0]
    return "0x" + struct.pack(">d", value).hex() if scalar in _SUFFIXES else str(int(value))


class Reg:
    """An SSA value. Operators treat integers as signed, and spread a scalar or a number over the other's lanes."""

    __slots__ = ("builder", "depth", "known", "lanes", "name", "origin", "scalar", "type")

    def __init__(self, builder: Builder, name: str, scalar: str, lanes: int, depth: int, known: Any = None) -> None:
        self.builder, self.name, self.scalar, self.lanes, self.depth = builder, name, scalar, lanes, depth
        self.type = vector_type(scalar, lanes)
        self.known = known
        """The number in every lane, if it is a constant."""
        self.origin: tuple[str, Reg, Reg] | None = None
        """For a condition, the logical instruction or splat that made it."""

    def __str__(self) -> str:
        return f"{self.type} {self.name}"

    @property
    def is_float(self) -> bool:
        return self.scalar in _SUFFIXES

    @property
    def suffix(self) -> str:
        """The part of an intrinsic's name that stands for this type."""
        return ("" if self.lanes == 1 else f"v{self.lanes}") + _SUFFIXES.get(self.scalar, self.scalar)

    def __add__(self, other: Operand) -> Reg:
        return self.builder.binary("fadd" if self.is_float else "add", self, other)

    def __sub__(self, other: Operand) -> Reg:
        return self.builder.binary("fsub" if self.is_float else "sub", self, other)

    def __rsub__(self, other: float) -> Reg:
        return self.like(other) - self

    def __mul__(self, other: Operand) -> Reg:
        return self.builder.binary("fmul" if self.is_float else "mul", self, other)

    def __truediv__(self, other: Operand) -> Reg:
        return self.builder.binary("fdiv", self, other)

    def __floordiv__(self, other: Operand) -> Reg:
        """Divide values that are not negative."""
        return self.builder.binary("udiv", self, other)

    def __mod__(self, other: Operand) -> Reg:
        return self - self // other * other

    def __and__(self, other: Operand) -> Reg:
        return self.builder.binary("and", self, other)

    def __or__(self, other: Operand) -> Reg:
        return self.builder.binary("or", self, other)

    def __xor__(self, other: Operand) -> Reg:
        return self.builder.binary("xor", self, other)

    def __lshift__(self, other: Operand) -> Reg:
        return self.builder.binary("shl", self, other)

    def __rshift__(self, other: Operand) -> Reg:
        return self.builder.binary("ashr", self, other)

    def __invert__(self) -> Reg:
        return self ^ (1 if self.scalar == "i1" else -1)

    def __neg__(self) -> Reg:
        return self.builder.pure(self.scalar, self.lanes, f"fneg {self}", self) if self.is_float else 0 - self

    def __lt__(self, other: Operand) -> Reg:
        return self.compare("olt" if self.is_float else "slt", other)

    def __le__(self, other: Operand) -> Reg:
        return self.compare("ole" if self.is_float else "sle", other)

    def __gt__(self, other: Operand) -> Reg:
        return self.compare("ogt" if self.is_float else "sgt", other)

    def __ge__(self, other: Operand) -> Reg:
        return self.compare("oge" if self.is_float else "sge", other)

    def equals(self, other: Operand) -> Reg:
        return self.compare("oeq" if self.is_float else "eq", other)

    def compare(self, predicate: str, other: Operand) -> Reg:
        a, b = self.builder.match(self, other)
        return self.builder.pure("i1", a.lanes, f"{'fcmp' if a.is_float else 'icmp'} {predicate} {a}, {b.name}", a, b)

    def select(self, chosen: Operand, otherwise: Operand) -> Reg:
        """Choose by this condition; at least one of the choices is a register."""
        a, b = self.builder.match(chosen, otherwise, lanes=self.lanes)
        if self.known is not None:
            return a if self.known else b
        condition = self.splat(a.lanes)
        is_direct = condition.origin is None and condition.depth >= max(a.depth, b.depth)
        if a.lanes > 1 and a.scalar in ("float", "i32") and not (is_direct or self.builder.has_masks):
            if b.known == 0 and b.name == b.like(0).name:
                return (a.bits("i32") & condition.filled()).bits(a.scalar)
            return self.builder.choose(condition.filled(), a, b)
        return self.builder.pure(a.scalar, a.lanes, f"select {condition}, {a}, {b}", condition, a, b)

    def filled(self) -> Reg:
        """Return a condition as 32-bit lanes of all ones or all zeros.

        Without mask registers, LLVM packs and unpacks a vector of bits at each use unless its logic is done on these.
        """
        if self.known is not None:
            return self.builder.const(-self.known, "i32", self.lanes)
        if self.origin is None:
            return self.convert("sext", "i32")
        instruction, a, b = self.origin
        return (
            a.filled().splat(self.lanes)
            if instruction == "splat"
            else self.builder.binary(instruction, a.filled(), b.filled())
        )

    def at_most(self, other: Operand) -> Reg:
        """Return the smaller; NaN in this value is kept."""
        return (self > other).select(other, self)

    def at_least(self, other: Operand) -> Reg:
        return (self < other).select(other, self)

    def like(self, value: float) -> Reg:
        return self.builder.const(value, self.scalar, self.lanes)

    def splat(self, lanes: int) -> Reg:
        """Repeat a scalar in every lane."""
        if self.lanes == lanes:
            return self
        if self.known is not None:
            return self.builder.const(self.known, self.scalar, lanes)
        text = f"insertelement {vector_type(self.scalar, lanes)} poison, {self}, i64 0"
        result = self.builder.pure(self.scalar, lanes, text, self).shuffle([0] * lanes)
        result.origin = "splat", self, self
        return result

    def shuffle(self, picks: Sequence[int], other: Reg | None = None) -> Reg:
        """Pick lanes from this vector followed by `other`."""
        if other is None and list(picks) == list(range(self.lanes)):
            return self
        other = other or self
        return self.builder.pure(
            self.scalar, len(picks), f"shufflevector {self}, {other}, {self.builder.vector(picks, 'i32')}", self, other
        )

    def lane(self, position: int | Reg) -> Reg:
        if self.lanes == 1:
            return self
        where = position if isinstance(position, Reg) else self.builder.const(position)
        return self.builder.pure(self.scalar, 1, f"extractelement {self}, {where}", self, where)

    def part(self, start: int, lanes: int) -> Reg:
        """Return consecutive lanes."""
        if lanes == self.lanes:
            return self
        return self.lane(start) if lanes == 1 else self.shuffle(range(start, start + lanes))

    def convert(self, instruction: str, scalar: str) -> Reg:
        if scalar == self.scalar:
            return self
        if instruction == "trunc" and self.known is not None and abs(self.known) < 2**31 and scalar == "i32":
            return self.builder.const(self.known, scalar, self.lanes)
        return self.builder.pure(scalar, self.lanes, f"{instruction} {self} to {vector_type(scalar, self.lanes)}", self)

    def bits(self, scalar: str) -> Reg:
        return self.convert("bitcast", scalar)

    def any(self) -> Reg:
        """Whether any lane of a condition holds."""
        if self.lanes == 1:
            return self
        return self.builder.pure(f"i{self.lanes}", 1, f"bitcast {self} to i{self.lanes}", self).compare("ne", 0)

    def offset(self, count: Operand, scalar: str = "i8") -> Reg:
        """Advance a pointer by `count` elements; a vector of counts gives a vector of pointers."""
        step = count if isinstance(count, Reg) else self.builder.const(count)
        if step.known == 0 and step.lanes == 1:
            return self
        return self.builder.pure("ptr", step.lanes, f"getelementptr {scalar}, {self}, {step}", self, step)


Operand = Reg | float


@dataclass
class Loop:
    """A loop being written. Set `values` to the carried values for the next turn; afterwards it holds the last."""

    index: Reg
    values: list[Reg]


@dataclass
class _Scope:
    lines: list[str] = field(default_factory=list)
    written: dict[str, Reg] = field(default_factory=dict)


class Builder:
    """One function. Run-time parameters are 64-bit words, read from the pointer argument named `parameters`."""

    def __init__(self, **arguments: str) -> None:
        self._scopes = [_Scope()]
        self._numbers = itertools.count()
        self._declarations: dict[str, None] = {}
        self._keyed: dict[Hashable, Reg] = {}
        self.arguments = {name: Reg(self, f"%{name}", scalar, 1, 0) for name, scalar in arguments.items()}
        self.parameters: list[Any] = []
        self.has_masks = True
        """Whether the processor keeps vector conditions in registers of their own."""

    @property
    def depth(self) -> int:
        return len(self._scopes) - 1

    def text(self) -> str:
        """Return the module. Its function is named `@kernel`."""
        return "\n".join([f"define {self.head()} {{", *self._scopes[0].lines, "ret void", "}", *self._declarations])

    def head(self) -> str:
        return f"void @kernel({', '.join(map(str, self.arguments.values()))}) nounwind"

    def alignment(self, scalar: str, lanes: int) -> int:
        """Return what the addresses of loads and stores are promised to be multiples of."""
        return 1

    def const(self, value: float, scalar: str = "i64", lanes: int = 1) -> Reg:
        name = _literal(value, scalar)
        return Reg(self, name if lanes == 1 else f"splat ({scalar} {name})", scalar, lanes, 0, value)

    def vector(self, values: Sequence[float], scalar: str) -> Reg:
        name = ", ".join([f"{scalar} {_literal(value, scalar)}" for value in values])
        return Reg(self, f"<{name}>", scalar, len(values), 0) if len(values) > 1 else self.const(values[0], scalar)

    def joined(self, scalars: Sequence[Reg]) -> Reg:
        """Return the vector that has `scalars` as its lanes."""
        result = self.const(0, scalars[0].scalar, len(scalars))
        for lane, x in enumerate(scalars if result.lanes > 1 else ()):
            result = self.pure(x.scalar, result.lanes, f"insertelement {result}, {x}, i64 {lane}", result, x)
        return result if result.lanes > 1 else scalars[0]

    def parameter(self, value: Any, key: Hashable = None, scalar: str = "i64") -> Reg:
        """Return a register that holds `value` at run time, so that the code does not depend on it."""
        if key is None or key not in self._keyed:
            self.parameters.append(value)
            pointer = self.arguments["parameters"].offset(len(self.parameters) - 1, "i64")
            self._keyed[key] = self.load(pointer, scalar, invariant=True)
        return self._keyed[key]

    def table(self, values: Sequence[int]) -> Reg:
        """Return a pointer to `values`, which are passed at run time."""
        self.parameters += values
        return self.arguments["parameters"].offset(len(self.parameters) - len(values), "i64")

    def pure(self, scalar: str, lanes: int, text: str, *operands: Reg) -> Reg:
        """Write an instruction that is safe to run early, in the outermost scope that can have it."""
        depth = max([operand.depth for operand in operands], default=0)
        scope = self._scopes[depth]
        result = scope.written.get(text)
        if result is None:
            result = scope.written[text] = Reg(self, f"%v{next(self._numbers)}", scalar, lanes, depth)
            scope.lines.append(f"{result.name} = {text}")
        return result

    def effect(self, text: str, scalar: str = "void", lanes: int = 1) -> Reg:
        """Write an instruction at the current point."""
        result = Reg(self, f"%v{next(self._numbers)}", scalar, lanes, self.depth)
        self._scopes[-1].lines.append(text if scalar == "void" else f"{result.name} = {text}")
        return result

    def pinned(self, value: Reg) -> Reg:
        """Return `value` as if it were made here, so that nothing that uses it is moved out of this scope."""
        return Reg(self, value.name, value.scalar, value.lanes, self.depth)

    def match(self, *operands: Operand, lanes: int = 1) -> list[Reg]:
        """Bring registers and numbers to one type."""
        registers = [operand for operand in operands if isinstance(operand, Reg)]
        lanes = max(lanes, *[register.lanes for register in registers])
        scalar = registers[0].scalar
        return [x.splat(lanes) if isinstance(x, Reg) else self.const(x, scalar, lanes) for x in operands]

    def binary(self, instruction: str, left: Operand, right: Operand) -> Reg:
        a, b = self.match(left, right)
        if instruction in ("add", "sub", "mul") and a.known is not None and b.known is not None:
            return a.like({"add": a.known + b.known, "sub": a.known - b.known, "mul": a.known * b.known}[instruction])
        if (instruction, b.known) in (("add", 0), ("sub", 0), ("mul", 1), ("udiv", 1)):
            return a
        if (instruction, a.known) in (("add", 0), ("mul", 1)):
            return b
        if instruction == "mul" and 0 in (a.known, b.known):
            return a.like(0)
        result = self.pure(a.scalar, a.lanes, f"{instruction} {a}, {b.name}", a, b)
        if a.scalar == "i1" and a.lanes > 1:
            result.origin = instruction, a, b
        return result

    def choose(self, filled: Reg, a: Reg, b: Reg) -> Reg:
        """Select by a `filled` condition. The comparison stands beside the selection, where it costs nothing."""
        depth = max(filled.depth, a.depth, b.depth)
        here = Reg(self, "", "i1", 1, depth)
        condition = self.pure("i1", filled.lanes, f"icmp slt {filled}, zeroinitializer", here)
        return self.pure(a.scalar, a.lanes, f"select {condition}, {a}, {b}", here)

    def declare(self, name: str, result: str, *operands: Reg) -> str:
        """Declare an external function, and return the text of a call to it."""
        self._declarations[f"declare {result} @{name}({', '.join([operand.type for operand in operands])})"] = None
        return f"call {result} @{name}({', '.join(map(str, operands))})"

    def intrinsic(self, name: str, *operands: Operand) -> Reg:
        """Call a pure intrinsic whose operands and result have one type."""
        first, *_ = matched = self.match(*operands)
        text = self.declare(f"llvm.{name}.{first.suffix}", first.type, *matched)
        return self.pure(first.scalar, first.lanes, text, *matched)

    def fma(self, a: Operand, b: Operand, c: Operand) -> Reg:
        """Return `a * b + c`, with one rounding where the processor can."""
        return self.intrinsic("fmuladd", a, b, c)

    def call(self, function: Reg, *operands: Reg) -> None:
        self.effect(f"call void {function.name}({', '.join(map(str, operands))})")

    def allocate(self, scalar: str, count: int | Reg) -> Reg:
        """Return stack memory that lasts for the whole call."""
        size = count if isinstance(count, Reg) else self.const(count)
        with self.outside(0):
            return self.effect(f"alloca {scalar}, {size}, align 64", "ptr")

    def load(self, pointer: Reg, scalar: str, lanes: int = 1, mask: Reg | None = None, invariant: bool = False) -> Reg:
        """Read consecutive elements, or one through each of a vector of pointers. Masked lanes give 0.

        An `invariant` load reads memory that cannot change before it, and is treated as pure.
        """
        zero, align = self.const(0, scalar, lanes), self.const(1, "i32")
        if pointer.lanes > 1:
            everywhere = self.const(1, "i1", lanes)
            text = self.declare(
                f"llvm.masked.gather.{zero.suffix}.v{lanes}p0", zero.type, pointer, align, everywhere, zero
            )
        elif mask is None:
            text = f"load {zero.type}, {pointer}, align {self.alignment(scalar, lanes)}"
        else:
            text = self.declare(f"llvm.masked.load.{zero.suffix}.p0", zero.type, pointer, align, mask, zero)
        return (
            self.pure(scalar, lanes, text, pointer, mask or pointer) if invariant else self.effect(text, scalar, lanes)
        )

    def prefetch(self, pointer: Reg, for_writing: bool = False) -> None:
        """Ask for a cache line. The address need not be valid."""
        hints = [self.const(hint, "i32") for hint in (for_writing, 3, 1)]  # Into all levels, of data.
        self.effect(self.declare("llvm.prefetch.p0", "void", pointer, *hints))

    def store(self, pointer: Reg, value: Reg, mask: Reg | None = None) -> None:
        align = self.const(1, "i32")
        if pointer.lanes > 1:
            mask = mask or self.const(1, "i1", value.lanes)
            name = f"llvm.masked.scatter.{value.suffix}.v{value.lanes}p0"
            self.effect(self.declare(name, "void", value, pointer, align, mask))
        elif mask is None:
            self.effect(f"store {value}, {pointer}, align {self.alignment(value.scalar, value.lanes)}")
        else:
            self.effect(self.declare(f"llvm.masked.store.{value.suffix}.p0", "void", value, pointer, align, mask))

    @contextmanager
    def outside(self, depth: int) -> Iterator[None]:
        """Write into an enclosing scope, ahead of the loops that are open within it."""
        inner = self._scopes[depth + 1 :]
        del self._scopes[depth + 1 :]
        yield
        self._scopes += inner

    @contextmanager
    def _region(self, enter: Reg, carried: Sequence[Reg], index: tuple[Reg, Reg, Reg] | None) -> Iterator[Loop]:
        """Write a body that runs if `enter` holds, and with `index` as (start, stop, step) repeats."""
        label, depth = f"L{next(self._numbers)}", self.depth + 1
        initial = [*carried, index[0]] if index else list(carried)
        current = (
            [Reg(self, f"%v{next(self._numbers)}", x.scalar, x.lanes, depth) for x in initial] if index else initial
        )
        self._scopes.append(_Scope())
        loop = Loop(current[-1] if index else enter, current[: len(carried)])
        yield loop
        final = [value.splat(before.lanes) for value, before in zip(loop.values, carried, strict=True)]
        phis, back = [], f"br label %{label}.exit"
        if index:
            following = [*final, loop.index + index[2]]
            back = f"br {following[-1] < index[1]}, label %{label}.body, label %{label}.exit"
            for value, first, later in zip(current, initial, following):
                phis.append(f"{value.name} = phi {value.type} [{first.name}, %{label}], [{later.name}, %{label}.latch]")
        body = self._scopes.pop().lines
        self._scopes[-1].lines += [
            f"br label %{label}\n{label}:\nbr {enter}, label %{label}.body, label %{label}.exit\n{label}.body:",
            *phis,
            *body,
            f"br label %{label}.latch\n{label}.latch:\n{back}\n{label}.exit:",
        ]
        loop.values = [
            self.effect(
                f"phi {last.type} [{first.name}, %{label}], [{last.name}, %{label}.latch]", last.scalar, last.lanes
            )
            for first, last in zip(carried, final)
        ]

    @contextmanager
    def loop(self, start: Operand, stop: Operand, step: Operand = 1, carried: Sequence[Reg] = ()) -> Iterator[Loop]:
        """Count from `start` while below `stop`."""
        first, last, stride = [x if isinstance(x, Reg) else self.const(x) for x in (start, stop, step)]
        with self._region(first < last, carried, (first, last, stride)) as loop:
            yield loop

    @contextmanager
    def when(self, condition: Reg, carried: Sequence[Reg] = ()) -> Iterator[Loop]:
        """Run a body only if `condition` holds; otherwise the carried values stay as they are."""
        with self._region(condition, carried, None) as branch:
            yield branch
