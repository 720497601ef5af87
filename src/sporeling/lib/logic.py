"""Comparisons, logic and bit operations."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from sporeling.base import check, dtypes
from sporeling.base.dtypes import BOOL, INTEGERS, ORDERED
from sporeling.lib import arithmetic
from sporeling.lib.arithmetic import PAIR
from sporeling.lib.creation import astype
from sporeling.lib.types import Scalar, T
from sporeling.prims import pointwise, special
from sporeling.prims.pointwise import Pointwise
from sporeling.runtime.composite import composite
from sporeling.runtime.core import TensorCore

_INTEGERS = frozenset({int, *[np.dtype(code).type for code in np.typecodes["AllInteger"]]})
_extremes = cache(dtypes.extremes)


def _widened(tensor: T | Scalar, other: Any) -> T | Scalar:
    """Arithmetic wraps an integer that does not fit the tensor's dtype. A comparison must not."""
    if type(other) not in _INTEGERS or not isinstance(tensor, TensorCore) or not tensor.dtype.is_integer:
        return tensor
    low, high = _extremes(tensor.dtype)
    return tensor if low <= other <= high else astype(tensor, dtypes.float64)


def _comparison(test: Pointwise) -> Callable[[T | Scalar, T | Scalar], T]:
    @composite(promote=PAIR)
    def compare(input: T | Scalar, other: T | Scalar) -> T:
        if test in (pointwise.less, pointwise.less_equal) and isinstance(input, TensorCore):
            check.dtype(test.name, "input", input.dtype, ORDERED)
        return test(input, other)

    def call(input: T | Scalar, other: T | Scalar) -> T:
        if type(input) in _INTEGERS or type(other) in _INTEGERS:
            return compare(_widened(input, other), _widened(other, input))
        return compare(input, other)

    return call


_equal, _not_equal = _comparison(pointwise.equal), _comparison(pointwise.not_equal)
_less, _less_equal = _comparison(pointwise.less), _comparison(pointwise.less_equal)


def equal(input: T | Scalar, other: T | Scalar) -> T:
    """Return `input == other`."""
    return _equal(input, other)


def not_equal(input: T | Scalar, other: T | Scalar) -> T:
    """Return `input != other`."""
    return _not_equal(input, other)


def less(input: T | Scalar, other: T | Scalar) -> T:
    """Return `input < other`."""
    return _less(input, other)


def less_equal(input: T | Scalar, other: T | Scalar) -> T:
    """Return `input <= other`."""
    return _less_equal(input, other)


def greater(input: T | Scalar, other: T | Scalar) -> T:
    """Return `input > other`."""
    return _less(other, input)


def greater_equal(input: T | Scalar, other: T | Scalar) -> T:
    """Return `input >= other`."""
    return _less_equal(other, input)


@composite(promote=PAIR)
def where(condition: T, input: T | Scalar, other: T | Scalar) -> T:
    """Take `input` where `condition` holds, and `other` elsewhere."""
    check.dtype("where", "condition", condition.dtype, BOOL)
    return pointwise.where(condition, input, other)


@composite(accepts=INTEGERS | BOOL, promote=PAIR)
def bitwise_and(input: T | Scalar, other: T | Scalar) -> T:
    """Return `input & other`."""
    return pointwise.and_(input, other)


@composite(accepts=INTEGERS | BOOL, promote=PAIR)
def bitwise_or(input: T | Scalar, other: T | Scalar) -> T:
    """Return `input | other`."""
    return pointwise.or_(input, other)


@composite(accepts=INTEGERS | BOOL, promote=PAIR)
def bitwise_xor(input: T | Scalar, other: T | Scalar) -> T:
    """Return `input ^ other`."""
    return pointwise.xor(input, other)


@composite(accepts=INTEGERS | BOOL)
def bitwise_not(input: T) -> T:
    """Flip every bit."""
    return pointwise.not_(input)


@composite(accepts=INTEGERS, promote=PAIR)
def bitwise_left_shift(input: T | Scalar, other: T | Scalar) -> T:
    """Return `input << other`."""
    return pointwise.shift_left(input, other)


@composite(accepts=INTEGERS, promote=PAIR)
def bitwise_right_shift(input: T | Scalar, other: T | Scalar) -> T:
    """Return `input >> other`, keeping the sign."""
    return pointwise.shift_right(input, other)


@composite(accepts=INTEGERS)
def population_count(input_x: T) -> T:
    """Count the bits that are set in each element, as uint8."""
    return special.population_count(input_x)


@composite(promote=PAIR)
def logical_and(input: T | Scalar, other: T | Scalar) -> T:
    """Test that both are nonzero."""
    return not_equal(input, False) & not_equal(other, False)


@composite(promote=PAIR)
def logical_or(input: T | Scalar, other: T | Scalar) -> T:
    """Test that either is nonzero."""
    return not_equal(input, False) | not_equal(other, False)


@composite(promote=PAIR)
def logical_xor(input: T | Scalar, other: T | Scalar) -> T:
    """Test that exactly one is nonzero."""
    return not_equal(input, False) ^ not_equal(other, False)


@composite()
def logical_not(input: T) -> T:
    """Test for zero."""
    return equal(input, False)


@composite()
def isnan(input: T) -> T:
    """Test for NaN."""
    return not_equal(input, input)


@composite()
def isinf(input: T) -> T:
    """Test for either infinity."""
    if input.dtype.is_complex:
        return isinf(astype(input, dtypes.real_part(input.dtype))) | isinf(pointwise.imag(input))
    return equal(arithmetic.abs(input), math.inf)


@composite()
def isfinite(input: T) -> T:
    """Test for being neither infinite nor NaN."""
    return ~(isinf(input) | isnan(input)) if input.dtype.is_complex else less(arithmetic.abs(input), math.inf)


@composite(accepts=ORDERED)
def isposinf(input: T) -> T:
    """Test for positive infinity."""
    return equal(input, math.inf)


@composite(accepts=ORDERED)
def isneginf(input: T) -> T:
    """Test for negative infinity."""
    return equal(input, -math.inf)


def _distance(input: T, other: T) -> T:
    if input.dtype in dtypes.INEXACT:
        return arithmetic.abs(input - other)
    return arithmetic.abs(astype(input, dtypes.float64) - astype(other, dtypes.float64))


@composite(promote=PAIR, widen=True)
def isclose(input: T, other: T, rtol: float = 1e-05, atol: float = 1e-08, equal_nan: bool = False) -> T:
    """Test `abs(input - other) <= atol + rtol * abs(other)`. An infinity is close only to itself."""
    distance = _distance(input, other)
    size = arithmetic.abs(other if other.dtype.is_complex else astype(other, distance.dtype))
    allowed = check.number("isclose", "atol", atol, 0) + check.number("isclose", "rtol", rtol, 0) * size
    is_close = equal(input, other) | (isfinite(distance) & (distance <= allowed))
    return is_close | (isnan(input) & isnan(other)) if check.boolean("isclose", "equal_nan", equal_nan) else is_close


@composite(promote=("x", "y"), widen=True)
def approximate_equal(x: T, y: T, tolerance: float = 1e-05) -> T:
    """Test `abs(x - y) < tolerance`."""
    return _distance(x, y) < check.number("approximate_equal", "tolerance", tolerance)
