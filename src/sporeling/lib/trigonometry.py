"""Circular and hyperbolic functions beyond those of `elementary`. Integers are accepted, and give float32."""

from __future__ import annotations

import math

from sporeling.base.dtypes import ORDERED
from sporeling.lib import arithmetic, elementary, logic
from sporeling.lib.arithmetic import PAIR
from sporeling.lib.types import Scalar, T
from sporeling.prims import formulas, special
from sporeling.runtime.composite import composite


@composite(inexact=True, widen=True)
def tan(input: T) -> T:
    """Return the tangent of each element."""
    return special.tan(input)


@composite(inexact=True, widen=True)
def asin(input: T) -> T:
    """Return the inverse sine of each element."""
    return formulas.asin(input)


@composite(inexact=True, widen=True)
def acos(input: T) -> T:
    """Return the inverse cosine of each element."""
    return formulas.acos(input)


@composite(inexact=True, widen=True)
def atan(input: T) -> T:
    """Return the inverse tangent of each element."""
    return formulas.atan(input)


@composite(accepts=ORDERED, promote=PAIR, inexact=True, widen=True)
def atan2(input: T | Scalar, other: T | Scalar) -> T:
    """Return the angle, in `[-pi, pi]`, of the point whose height is `input` and whose abscissa is `other`."""
    return formulas.atan2(input, other)


@composite(accepts=ORDERED, promote=PAIR, inexact=True, widen=True)
def hypot(input: T | Scalar, other: T | Scalar) -> T:
    """Return `sqrt(input ** 2 + other ** 2)`, without overflow on the way."""
    return formulas.hypot(input, other)


@composite(inexact=True, widen=True)
def sinh(input: T) -> T:
    """Return the hyperbolic sine of each element."""
    return formulas.sinh(input)


@composite(inexact=True, widen=True)
def cosh(input: T) -> T:
    """Return the hyperbolic cosine of each element."""
    return formulas.cosh(input)


@composite(inexact=True, widen=True)
def asinh(input: T) -> T:
    """Return the inverse hyperbolic sine of each element."""
    return formulas.asinh(input)


@composite(inexact=True, widen=True)
def acosh(input: T) -> T:
    """Return the inverse hyperbolic cosine of each element."""
    return formulas.acosh(input)


@composite(inexact=True, widen=True)
def atanh(input: T) -> T:
    """Return the inverse hyperbolic tangent of each element."""
    return formulas.atanh(input)


@composite(inexact=True, widen=True)
def sinc(input: T) -> T:
    """Return `sin(pi * input) / (pi * input)`, and 1 at 0."""
    angle = input * math.pi
    is_small = arithmetic.abs(angle) < 0.1  # There the quotient's derivative cancels, so a series takes over.
    square, large = arithmetic.square(logic.where(is_small, angle, 0)), logic.where(is_small, 1, angle)
    series = 1 - square / 6 * (1 - square / 20 * (1 - square / 42 * (1 - square / 72)))
    return logic.where(is_small, series, elementary.sin(large) / large)


@composite(accepts=ORDERED, inexact=True, widen=True)
def deg2rad(x: T) -> T:
    """Convert degrees to radians."""
    return x * (math.pi / 180)


@composite(accepts=ORDERED, inexact=True, widen=True)
def rad2deg(x: T) -> T:
    """Convert radians to degrees."""
    return x * (180 / math.pi)
