"""The pointwise operations of the loop IR as LLVM instructions, on scalars and vectors alike.

In registers a boolean is one bit and a 16-bit float is a float32; `from_memory` and `to_memory` convert.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import reduce
from itertools import zip_longest
from operator import or_

from sporeling.backends.llvm import elementary, wide
from sporeling.backends.llvm.builder import Reg
from sporeling.base import dtypes
from sporeling.base.dtypes import DType

FUNCTIONS: dict[str, Callable[..., Reg]] = {**elementary.FUNCTIONS, **wide.FUNCTIONS}
"""The operations that take dozens of instructions."""


def memory_type(dtype: DType) -> str:
    return {dtypes.float16: "half", dtypes.float32: "float", dtypes.float64: "double"}.get(
        dtype, f"i{8 * dtype.itemsize}"
    )


def register_type(dtype: DType) -> str:
    return "i1" if dtype is dtypes.bool_ else memory_type(dtypes.widened(dtype))


def from_memory(x: Reg, dtype: DType) -> Reg:
    if dtype is dtypes.bool_:
        return x.compare("ne", 0)
    if dtype is dtypes.bfloat16:
        return (x.convert("zext", "i32") << 16).bits("float")
    return x.convert("fpext", register_type(dtype))


def to_memory(x: Reg, dtype: DType) -> Reg:
    if dtype is dtypes.bool_:
        return x.convert("zext", "i8")
    if dtype is dtypes.bfloat16:
        bits = x.bits("i32")
        rounded = (bits + ((bits >> 16) & 1) + 0x7FFF) >> 16
        return _is_nan(x).select(0x7FC0, rounded).convert("trunc", "i16")
    return x.convert("fptrunc", memory_type(dtype))


def _is_unsigned(dtype: DType) -> bool:
    return dtype.is_unsigned or dtype is dtypes.bool_


def _is_nan(x: Reg) -> Reg:
    return x.compare("uno", x)


def cast(x: Reg, source: DType, target: DType) -> Reg:
    """Convert as NumPy does."""
    scalar = register_type(target)
    if target is dtypes.bool_:
        return x.compare("une" if x.is_float else "ne", 0)
    if target.is_float:
        if source.is_float:
            x = x.convert("fpext" if scalar == "double" else "fptrunc", scalar)
        else:
            x = x.convert("uitofp" if _is_unsigned(source) else "sitofp", scalar)
        return from_memory(to_memory(x, target), target)
    if source.is_float:
        x = x.convert("fptoui" if target is dtypes.uint64 else "fptosi", "i32" if target is dtypes.int32 else "i64")
        return x.builder.pure(x.scalar, x.lanes, f"freeze {x}", x).convert("trunc", scalar)
    grows = source is dtypes.bool_ or target.itemsize > source.itemsize
    return x.convert(("zext" if _is_unsigned(source) else "sext") if grows else "trunc", scalar)


def less(dtype: DType, a: Reg, b: Reg) -> Reg:
    return a.compare("ult", b) if _is_unsigned(dtype) else a < b


def _extreme(name: str) -> Callable[[DType, Reg, Reg], Reg]:
    def choose(dtype: DType, a: Reg, b: Reg) -> Reg:
        if a.is_float and b.known is not None:
            return a.at_least(b) if name == "max" else a.at_most(b)
        # In this form the choice is one instruction, which yields `b` if either is NaN.
        result = (less(dtype, b, a) if name == "max" else less(dtype, a, b)).select(a, b)
        if result.scalar == "float" and result.lanes > 1 and not a.builder.has_masks:
            return (result.bits("i32") | _is_nan(a).filled()).bits(
                "float"
            )  # All ones are a NaN, and cheaper than a blend.
        return _is_nan(a).select(a, result) if a.is_float else result

    return choose


def extreme_of(kind: str, values: Sequence[Reg]) -> Reg:
    """Return the "max" or "min" of float32 vectors. One comparison finds a NaN in either of two."""
    result = reduce(lambda best, x: (best < x if kind == "max" else x < best).select(x, best), values)
    pairs = zip_longest(values[::2], values[1::2], fillvalue=values[0])
    has_nan = reduce(or_, [a.compare("uno", b).filled() for a, b in pairs])
    return (result.bits("i32") | has_nan).bits("float")


def _divide(dtype: DType, a: Reg, b: Reg) -> Reg:
    if a.is_float:
        return a / b
    # Division by zero, and of the least integer by -1, would trap.
    if dtype.is_unsigned:
        return b.equals(0).select(0, a // b.equals(0).select(1, b))
    awkward = b.equals(0) | b.equals(-1)
    return awkward.select(a * b, a.builder.binary("sdiv", a, awkward.select(1, b)))


def _floor_divide(dtype: DType, a: Reg, b: Reg) -> Reg:
    quotient = _divide(dtype, a, b)
    if dtype.is_unsigned:
        return quotient
    return quotient - ((quotient * b).compare("ne", a) & ((a ^ b) < 0) & b.compare("ne", 0)).convert("zext", a.scalar)


def _absolute(dtype: DType, x: Reg) -> Reg:
    return x.builder.intrinsic("fabs", x) if x.is_float else less(dtype, x, x.like(0)).select(-x, x)


def _sign(dtype: DType, x: Reg) -> Reg:
    return less(dtype, x.like(0), x).select(1, less(dtype, x, x.like(0)).select(-1, x))


def _shift(instruction: str) -> Callable[[DType, Reg, Reg], Reg]:
    def shift(dtype: DType, a: Reg, b: Reg) -> Reg:
        width = 8 * dtype.itemsize
        fits = b.compare("ult", width)
        if instruction == "lshr" and not dtype.is_unsigned:
            return a >> fits.select(b, width - 1)
        return fits.select(a.builder.binary(instruction, a, b & (width - 1)), 0)

    return shift


_OPERATIONS: dict[str, Callable[..., Reg]] = {
    "add": lambda dtype, a, b: a | b if dtype is dtypes.bool_ else a + b,
    "sub": lambda dtype, a, b: a - b,
    "mul": lambda dtype, a, b: a & b if dtype is dtypes.bool_ else a * b,
    "div": _divide,
    "floor_div": _floor_divide,
    "mod": lambda dtype, a, b: b.equals(0).select(0, a - _floor_divide(dtype, a, b) * b),
    "neg": lambda dtype, x: -x,
    "abs": _absolute,
    "sign": _sign,
    "max": _extreme("max"),
    "min": _extreme("min"),
    "equal": lambda dtype, a, b: a.equals(b),
    "not_equal": lambda dtype, a, b: a.compare("une" if a.is_float else "ne", b),
    "less": less,
    "less_equal": lambda dtype, a, b: a.compare("ule", b) if _is_unsigned(dtype) else a <= b,
    "where": lambda dtype, condition, a, b: condition.select(a, b),
    "and": lambda dtype, a, b: a & b,
    "or": lambda dtype, a, b: a | b,
    "xor": lambda dtype, a, b: a ^ b,
    "not": lambda dtype, x: ~x,
    "shift_left": _shift("shl"),
    "shift_right": _shift("lshr"),
}


def apply(op: str, dtype: DType, *operands: Reg) -> Reg:
    """Apply the pointwise operation `op` to operands of `dtype`."""
    if op in FUNCTIONS:
        return FUNCTIONS[op](*operands)
    if op == "mod" and dtype.is_float:
        return wide.modulo(*operands)
    if op in ("sqrt", "floor", "ceil", "trunc", "rint"):
        return operands[0].builder.intrinsic(op, *operands)
    return _OPERATIONS[op](dtype, *operands)
