"""Operators about the representation of floats: signs, neighbours, NaN and infinity."""

from __future__ import annotations

import functools
import math
from collections.abc import Sequence

from sporeling.base import check, dtypes
from sporeling.base.dtypes import FLOATS, ORDERED, DType
from sporeling.lib import arithmetic, complexes, logic, reductions
from sporeling.lib.arithmetic import PAIR
from sporeling.lib.creation import as_tensor, astype, full_like
from sporeling.lib.types import Scalar, T
from sporeling.prims import special
from sporeling.prims.indexing import Require
from sporeling.runtime.composite import composite
from sporeling.runtime.core import TensorCore


@composite(accepts=ORDERED)
def signbit(input: T) -> T:
    """Test for a minus sign, which -0.0 has too."""
    return (input < 0) | (1 / input < 0) if input.dtype.is_float else input < 0


@composite(accepts=ORDERED, inexact=True)
def copysign(x: T, other: T | Scalar) -> T:
    """Return the magnitude of `x` with the sign of `other`."""
    return logic.where(
        signbit(as_tensor(other, None if isinstance(other, TensorCore) else dtypes.float64)),
        -arithmetic.abs(x),
        arithmetic.abs(x),
    )


@composite(accepts=ORDERED, promote=PAIR, inexact=True)
def nextafter(input: T, other: T | Scalar) -> T:
    """Return the float next to `input` in the direction of `other`."""
    return special.nextafter(input, other)


def _limit(dtype: DType, name: str) -> float:
    return float(getattr(dtypes.float_limits(dtype), name))


@composite(accepts=FLOATS)
def eps(x: T) -> T:
    """Return, in the shape of `x`, the distance from 1 to the next float of its dtype."""
    return full_like(x, _limit(x.dtype, "eps"))


@composite(accepts=ORDERED, promote=("input", "values"))
def heaviside(input: T, values: T | Scalar) -> T:
    """Return 0 for negative elements, `values` for zeros and 1 for positive ones. NaN is kept."""
    return logic.where(logic.equal(input, False), values, logic.where(logic.isnan(input), input, input > 0))


@composite(accepts=ORDERED, promote=PAIR)
def fmax(input: T, other: T) -> T:
    """Return the larger of each pair, passing over a NaN. A tie takes `input`."""
    return logic.where((input >= other) | logic.isnan(other), input, other)


@composite(accepts=ORDERED, promote=PAIR)
def fmin(input: T, other: T) -> T:
    """Return the smaller of each pair, passing over a NaN. A tie takes `input`."""
    return logic.where((input <= other) | logic.isnan(other), input, other)


@composite()
def nan_to_num(input: T, nan: float | None = None, posinf: float | None = None, neginf: float | None = None) -> T:
    """Replace NaN and the infinities, by default with 0 and the dtype's extreme finite values."""
    if input.dtype.is_complex:
        real, imag = (nan_to_num(part(input), nan, posinf, neginf) for part in (complexes.real, complexes.imag))
        return complexes.complex(real, imag)
    if not input.dtype.is_float:
        return input
    largest, result = _limit(input.dtype, "max"), input
    for name, is_replaced, given, default in (
        ("nan", logic.isnan(input), nan, 0),
        ("posinf", logic.equal(input, math.inf), posinf, largest),
        ("neginf", logic.equal(input, -math.inf), neginf, -largest),
    ):
        if given is not None and not isinstance(given, float):
            check.number("nan_to_num", name, given)
        result = logic.where(is_replaced, default if given is None else given, result)
    return result


@composite()
def has_overflow(tensors: Sequence[T]) -> T:
    """Test whether any element of any of at least one tensor is infinite or NaN."""
    if not tensors:
        raise ValueError("For 'AllFinite', 'tensors' must not be empty.")
    return functools.reduce(arithmetic.maximum, [reductions.any(~logic.isfinite(tensor)) for tensor in tensors])


@composite(accepts=dtypes.INEXACT)
def check_numerics(x: T) -> T:
    """Return `x`, or raise when it is computed if it has an infinity or a NaN."""
    count = reductions.sum(~logic.isfinite(x))
    message = "For 'CheckNumerics', 'x' must be finite, but {} of its elements are NaN or infinite."
    checked = Require(RuntimeError, message)(count, logic.equal(count, 0))
    return logic.where(astype(checked, dtypes.bool_), 0, x)
