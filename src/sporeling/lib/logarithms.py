"""Logarithms and exponentials in other bases, and formulas built on them."""

from __future__ import annotations

import math
from typing import cast

from sporeling.base import check, dtypes
from sporeling.base.dtypes import ORDERED
from sporeling.lib import arithmetic, elementary, logic
from sporeling.lib.arithmetic import PAIR
from sporeling.lib.creation import as_tensor, astype
from sporeling.lib.types import Scalar, T
from sporeling.prims import special
from sporeling.runtime.composite import composite, with_gradient


@composite(inexact=True, widen=True)
def exp2(input: T) -> T:
    """Return 2 to the power of each element."""
    return special.exp2(input)


@composite(inexact=True, widen=True)
def log2(input: T) -> T:
    """Return the logarithm to base 2 of each element."""
    return special.log2(input)


@composite(inexact=True, widen=True)
def log10(input: T) -> T:
    """Return the logarithm to base 10 of each element."""
    return special.log10(input)


@composite(promote=("x", "other"), inexact=True, widen=True)
def ldexp(x: T | Scalar, other: T | Scalar) -> T:
    """Return `x * 2 ** other`."""
    exponent = cast("T", other)
    # The power alone may be out of range when the product is not.
    half = astype(elementary.trunc(astype(exponent, dtypes.real_part(exponent.dtype)) / 2), exponent.dtype)
    half = logic.where(logic.isfinite(half), half, 0)
    return exp2(half) * x * exp2(exponent - half)


@composite(promote=("input", "exponent", "precision"))
def _power_in(input: T | Scalar, exponent: T | Scalar, precision: T) -> T:
    return arithmetic.pow(input, exponent)


def float_power(input: T | Scalar, exponent: T | Scalar) -> T:
    """Raise `input` to `exponent` in double precision."""
    return _power_in(input, exponent, as_tensor(0, dtypes.float64))


def _gap(input: T, other: T) -> T:
    """Subtract, taking equal infinities to be no distance apart."""
    return logic.where(logic.equal(input, other) & logic.isinf(input), 0, input - other)


def _logaddexp_rule(grad: T, out: T, input: T, other: T) -> tuple[T, T]:
    gap = _gap(input, other)
    return grad * elementary.exp(-logaddexp(-gap, 0)), grad * elementary.exp(-logaddexp(gap, 0))


@composite(accepts=ORDERED, promote=PAIR, inexact=True, widen=True)
def logaddexp(input: T, other: T | Scalar) -> T:
    """Return `log(exp(input) + exp(other))`, without overflow."""
    second = cast("T", other)
    excess = elementary.log1p(elementary.exp(-arithmetic.abs(_gap(input, second))))
    return with_gradient(arithmetic.maximum(input, second) + excess, _logaddexp_rule, [input, second])


@composite(accepts=ORDERED, promote=PAIR, inexact=True, widen=True)
def logaddexp2(input: T, other: T | Scalar) -> T:
    """Return `log2(2 ** input + 2 ** other)`, without overflow."""
    second = cast("T", other)
    gap = _gap(input, second)
    larger, drop = logic.where(gap < 0, second, input), logic.where(gap < 0, gap, -gap)
    return larger + elementary.log1p(elementary.exp(drop * math.log(2))) / math.log(2)


@composite(promote=PAIR, inexact=True, widen=True)
def xlogy(input: T | Scalar, other: T | Scalar) -> T:
    """Return `input * log(other)`, which is 0 where `input` is 0 unless `other` is NaN."""
    base = cast("T", other)
    is_awkward = (logic.equal(base, 0) if base.dtype.is_complex else base <= 0) | logic.isinf(base)
    return elementary.log(logic.where(logic.equal(input, 0) & is_awkward, 1, base)) * input


def _margin(eps: float | None) -> float | None:
    return None if eps is None or check.number("logit", "eps", eps) < 0 else eps


@composite(accepts=ORDERED, promote=("grad", "input"), inexact=True, widen=True)
def logit_gradient(grad: T, input: T, eps: float | None = None) -> T:
    """Return the gradient of `logit`: 0 where it clamps, and NaN where it is NaN."""
    margin = _margin(eps)
    is_outside = (input < (margin or 0)) | (input > 1 - (margin or 0))
    inside = logic.where(is_outside, 0.5, input)
    return logic.where(is_outside, math.nan if margin is None else 0, grad / (inside * (1 - inside)))


def _logit_rule(grad: T, out: T, input: T, eps: float | None) -> tuple[T]:
    return (logit_gradient(grad, input, eps),)


@composite(accepts=ORDERED, inexact=True, widen=True)
def logit(input: T, eps: float | None = None) -> T:
    """Return `log(p / (1 - p))`, with `p` the input limited to `[eps, 1 - eps]`. A negative `eps` sets no limit."""
    margin, chance = _margin(eps), input
    if margin is not None:
        chance = logic.where(input < margin, margin, logic.where(input > 1 - margin, 1 - margin, input))
    # The odds are taken on the side where they exceed 1, so that their excess is accurate near a half.
    lead = 2 * chance - 1
    size = elementary.log1p(arithmetic.abs(lead) / arithmetic.minimum(chance, 1 - chance))
    return with_gradient(logic.where(lead < 0, -size, size), _logit_rule, [input], eps)
