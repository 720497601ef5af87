"""Comparisons, logic and bit operations."""

from __future__ import annotations

import math

from sporeling.base import check, dtypes
from sporeling.base.dtypes import BOOL, INTEGERS, ORDERED
from sporeling.lib import arithmetic
from sporeling.lib.arithmetic import PAIR
from sporeling.lib.creation import astype
from sporeling.lib.types import Scalar, T
from sporeling.prims import pointwise
from sporeling.prims.pointwise import Pointwise
from sporeling.runtime.composite import composite
from sporeling.runtime.core import TensorCore


@composite(promote=PAIR)
def _compare(input: T | Scalar, other: T | Scalar, test: Pointwise) -> T:
    if test in (pointwise.less, pointwise.less_equal) and isinstance(input, TensorCore):
        check.dtype(test.name, "input", input.dtype, ORDERED)
    return test(input, other)


def _widened(tensor: T | Scalar, other: T | Scalar) -> T | Scalar:
    """Arithmetic wraps an integer that does not fit the tensor's dtype. A comparison must not."""
    if type(other) is int and not 0 <= other < 128 and isinstance(tensor, TensorCore) and tensor.dtype.is_integer:
        low, high = dtypes.extremes(tensor.dtype)
        if not low <= other <= high:
            return astype(tensor, dtypes.float64)
    return tensor


def _comparison(test: Pointwise, input: T | Scalar, other: T | Scalar) -> T:
    return _compare(_widened(input, other), _widened(other, input), test)


def equal(input: T | Scalar, other: T | Scalar) -> T:
    """Return `input == other`."""
    return _comparison(pointwise.equal, input, other)


def not_equal(input: T | Scalar, other: T | Scalar) -> T:
    """Return `input != other`."""
    return _comparison(pointwise.not_equal, input, other)


def less(input: T | Scalar, other: T | Scalar) -> T:
    """Return `input < other`."""
    return _comparison(pointwise.less, input, other)


def less_equal(input: T | Scalar, other: T | Scalar) -> T:
    """Return `input <= other`."""
    return _comparison(pointwise.less_equal, input, other)


def greater(input: T | Scalar, other: T | Scalar) -> T:
    """Return `input > other`."""
    return _comparison(pointwise.less, other, input)


def greater_equal(input: T | Scalar, other: T | Scalar) -> T:
    """Return `input >= other`."""
    return _comparison(pointwise.less_equal, other, input)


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


@composite(promote=PAIR)
def logical_and(input: T | Scalar, other: T | Scalar) -> T:
    """Test that both are nonzero."""
    return not_equal(input, False) & not_equal(other, False)


@composite(promote=PAIR)
def logical_or(input: T | Scalar, other: T | Scalar) -> T:
    """Test that either is nonzero."""
    return not_equal(input, False) | not_equal(other, False)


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
    return equal(arithmetic.abs(input), math.inf)


@composite()
def isfinite(input: T) -> T:
    """Test for being neither infinite nor NaN."""
    return less(arithmetic.abs(input), math.inf)
