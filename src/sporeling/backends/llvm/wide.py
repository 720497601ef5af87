"""Functions of float32 vectors whose argument reduction needs double precision."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import cache

from sporeling.backends.llvm.builder import Reg
from sporeling.backends.llvm.elementary import polynomial, scaled_exp, split_log

_PIECE_BITS = 28
"""A float32 times a number of so many bits is exact in double precision."""


def _widened(x: Reg) -> Reg:
    return x.convert("fpext", "double")


def _rounded(x: Reg) -> Reg:
    return x.convert("fptrunc", "float")


@cache
def _turns_per_radian() -> list[float]:
    """Return `1 / (2 * pi)` in pieces, with bits enough for the largest float32. Pi comes from Machin's formula."""
    unit = 1 << 256

    def arccot(n: int) -> int:
        return sum((-1) ** k * (unit // (n ** (2 * k + 1) * (2 * k + 1))) for k in range(64))

    ratio = unit * unit // (32 * arccot(5) - 8 * arccot(239))
    shifts = range(_PIECE_BITS, 8 * _PIECE_BITS, _PIECE_BITS)
    return [math.ldexp((ratio >> (256 - shift)) % (1 << _PIECE_BITS), -shift) for shift in shifts]


def _sine_remainder(square: float) -> float:
    return -sum((-square) ** k / math.factorial(2 * k + 3) for k in range(12))


def _cosine_remainder(square: float) -> float:
    return -sum((-square) ** k / math.factorial(2 * k + 2) for k in range(12))


def _sine(x: Reg, quarters: int) -> Reg:
    """Return the sine of `x` plus so many quarter turns. Whole turns drop out exactly, however large `x` is."""
    builder, wide = x.builder, _widened(x)
    turns = wide.like(0)
    for number, piece in enumerate(_turns_per_radian()):
        part = wide * piece
        turns = turns + (part - builder.intrinsic("rint", part) if number < 5 else part)
    nearest = builder.intrinsic("rint", turns * 4.0)
    r = _rounded(builder.fma(nearest, -0.25, turns) * math.tau)
    quadrant = nearest.convert("fptosi", "i32")
    quadrant = builder.pure("i32", x.lanes, f"freeze {quadrant}", quadrant) + quarters
    square = r * r
    sine = builder.fma(r * square, polynomial(square, _sine_remainder, 0.0, 0.62, 3), r)
    cosine = builder.fma(square, polynomial(square, _cosine_remainder, 0.0, 0.62, 3), 1.0)
    return ((quadrant & 1).equals(0).select(sine, cosine).bits("i32") ^ ((quadrant & 2) << 30)).bits("float")


def sin(x: Reg) -> Reg:
    return x.equals(0.0).select(x, _sine(x, 0))


def cos(x: Reg) -> Reg:
    return _sine(x, 1)


def _atanh_ratio(square: float) -> float:
    return 2 * sum(square**k / (2 * k + 1) for k in range(24))


def _log(x: Reg) -> Reg:
    """Return the logarithm of a positive, finite `x` in double precision."""
    whole, fraction = map(_widened, split_log(x))
    ratio = fraction / (fraction + 2.0)
    return x.builder.fma(whole, math.log(2), ratio * polynomial(ratio * ratio, _atanh_ratio, 0.0, 0.0295, 4))


def _logarithm(x: Reg, base: float) -> Reg:
    special = x.equals(0.0).select(-math.inf, (x < 0.0).select(math.nan, x))
    return ((x > 0.0) & (x < math.inf)).select(_rounded(_log(x) * (1 / math.log(base))), special)


def power(base: Reg, exponent: Reg) -> Reg:
    builder = base.builder
    base, exponent = builder.match(base, exponent)
    size = builder.intrinsic("fabs", base)
    is_regular = (size > 0.0) & (size < math.inf)
    logarithm = is_regular.select(_log(size), _widened(size.equals(0.0).select(-math.inf, size)))
    binary = (logarithm * _widened(exponent) * (1 / math.log(2))).at_least(-151.0).at_most(129.0)
    whole = builder.intrinsic("rint", binary)
    result = scaled_exp(_rounded(whole), _rounded((binary - whole) * math.log(2)))
    is_whole, half = builder.intrinsic("trunc", exponent).equals(exponent), exponent * 0.5
    is_odd = is_whole & builder.intrinsic("trunc", half).compare("one", half)
    result = size.equals(1.0).select(
        base.equals(1.0).select(1.0, exponent.compare("ord", exponent).select(1.0, exponent)), result
    )
    result = is_odd.select(builder.intrinsic("copysign", result, base), result)
    return exponent.equals(0.0).select(1.0, ((base < 0.0) & is_regular & ~is_whole).select(math.nan, result))


def fmod(a: Reg, b: Reg) -> Reg:
    """Return the exact remainder with the sign of `a`. A huge quotient is taken off a piece at a time."""
    builder = a.builder
    a, b = builder.match(a, b)
    left, divisor = _widened(a), _widened(b)

    def reduced(value: Reg, multiple: Reg) -> Reg:
        return builder.fma(-builder.intrinsic("trunc", value / multiple), multiple, value)

    is_huge = (builder.intrinsic("fabs", a) >= builder.intrinsic("fabs", b) * 2.0**_PIECE_BITS).any()
    with builder.outside(max(a.depth, b.depth)):  # noqa: SIM117
        with builder.loop(
            0, is_huge.select(builder.const(9), 0), 1, [left, divisor * 2.0 ** (9 * _PIECE_BITS)]
        ) as loop:
            loop.values = [reduced(*loop.values), loop.values[1] * 2.0**-_PIECE_BITS]
    result = builder.intrinsic("copysign", _rounded(reduced(loop.values[0], divisor)), a)
    return (builder.intrinsic("fabs", a) < builder.intrinsic("fabs", b)).select(a, result)


def modulo(a: Reg, b: Reg) -> Reg:
    """Return the remainder with the sign of `b`."""
    rest = fmod(a, b)
    adjusted = ((rest < 0.0) ^ (b < 0.0)).select(rest + b, rest)
    return rest.equals(0.0).select(a.builder.intrinsic("copysign", rest, b), adjusted)


FUNCTIONS: dict[str, Callable[..., Reg]] = {
    "sin": sin,
    "cos": cos,
    "tan": lambda x: sin(x) / cos(x),
    "log2": lambda x: _logarithm(x, 2),
    "log10": lambda x: _logarithm(x, 10),
    "exp2": lambda x: power(x.like(2.0), x),
    "pow": power,
    "fmod": fmod,
}
