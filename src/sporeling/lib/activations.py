"""Activation functions."""

from __future__ import annotations

import math

from sporeling.base import check
from sporeling.base.dtypes import FLOATS, REAL
from sporeling.lib import reductions
from sporeling.lib.elementary import erf, exp, expm1, log
from sporeling.lib.logic import where
from sporeling.lib.types import Axes, T
from sporeling.prims import pointwise
from sporeling.prims.reductions import Reduce
from sporeling.runtime.composite import composite, with_gradient


# These derivatives read the result, not the input, so that the input's memory can go.
def _relu_rule(grad: T, out: T, input: T) -> tuple[T]:
    return (where(out <= 0, 0, grad),)


def _relu6_rule(grad: T, out: T, input: T) -> tuple[T]:
    return (where((out <= 0) | (out >= 6), 0, grad),)


def _sigmoid_rule(grad: T, out: T, input: T) -> tuple[T]:
    return (grad * pointwise.conj(out * (1 - out)),)


@composite(accepts=REAL)
def relu(input: T) -> T:
    """Replace negative elements by 0. NaN is kept."""
    return with_gradient(where(input <= 0, 0, input), _relu_rule, [input])


@composite(accepts=REAL)
def relu6(input: T) -> T:
    """Limit elements to `[0, 6]`."""
    return with_gradient(where(input <= 0, 0, where(input > 6, 6, input)), _relu6_rule, [input])


@composite(accepts=FLOATS, widen=True)
def leaky_relu(input: T, alpha: float = 0.2) -> T:
    """Multiply negative elements by `alpha`."""
    return where(input > 0, input, input * check.number("leaky_relu", "alpha", alpha))


@composite(accepts=FLOATS, widen=True)
def elu(input_x: T, alpha: float = 1.0) -> T:
    """Replace negative elements by `alpha * (exp(x) - 1)`."""
    is_positive = input_x > 0
    return where(is_positive, input_x, check.number("elu", "alpha", alpha) * expm1(where(is_positive, 0, input_x)))


@composite(inexact=True, widen=True)
def sigmoid(input: T) -> T:
    """Return `1 / (1 + exp(-input))`."""
    return with_gradient(1 / (1 + exp(-input)), _sigmoid_rule, [input])


@composite(accepts=FLOATS, widen=True)
def silu(input: T) -> T:
    """Return `input * sigmoid(input)`."""
    return input * sigmoid(input)


@composite(accepts=FLOATS, widen=True)
def gelu(input: T, approximate: str = "none") -> T:
    """Weigh each element by the normal distribution function at it, or with "tanh" by the usual approximation."""
    if check.choice("gelu", "approximate", approximate, ("none", "tanh")) == "none":
        return 0.5 * input * (1 + erf(input * math.sqrt(0.5)))
    # (1 + tanh(u)) / 2 is sigmoid(2u), which is cheaper and does not cancel for negative u.
    scale = 2 * math.sqrt(2 / math.pi)
    return input * sigmoid(input * (scale + 0.044715 * scale * (input * input)))


def _softmax_rule(grad: T, out: T, input: T, axes: tuple[int, ...]) -> tuple[T]:
    return (out * (grad - Reduce("add", axes)(grad * out)),)


def _log_softmax_rule(grad: T, out: T, input: T, axes: tuple[int, ...]) -> tuple[T]:
    return (grad - exp(out) * Reduce("add", axes)(grad),)


@composite(accepts=FLOATS, widen=True)
def softmax(input: T, axis: Axes = -1) -> T:
    """Exponentiate, and scale to a sum of 1 along `axis`."""
    axes = reductions.reduced_axes("softmax", input, axis)
    weights = exp(input - reductions.peak(input, axes))
    return with_gradient(weights * (1 / Reduce("add", axes)(weights)), _softmax_rule, [input], axes)


@composite(accepts=FLOATS, widen=True)
def log_softmax(logits: T, axis: Axes = -1) -> T:
    """Return the logarithm of `softmax`, without its underflow."""
    axes = reductions.reduced_axes("log_softmax", logits, axis)
    shifted = logits - reductions.peak(logits, axes)
    return with_gradient(shifted - log(Reduce("add", axes)(exp(shifted))), _log_softmax_rule, [logits], axes)
