"""Activation functions."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

from sporeling.base import check, dtypes
from sporeling.base.dtypes import FLOATS, REAL
from sporeling.lib import arithmetic, random, reductions, views
from sporeling.lib.creation import as_tensor, astype, iota
from sporeling.lib.elementary import erf, exp, expm1, log, log1p, tanh
from sporeling.lib.logic import where
from sporeling.lib.products import per_channel
from sporeling.lib.types import Axes, T
from sporeling.prims import pointwise
from sporeling.prims.reductions import Reduce
from sporeling.runtime.composite import composite, with_gradient

_SELU_ALPHA, _SELU_SCALE = 1.6732632423543772, 1.0507009873554805


def _floating(input: T) -> T:
    return input if input.dtype.is_float else astype(input, dtypes.float32)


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
    return with_gradient(pointwise.maximum(input, as_tensor(0, input.dtype)), _relu_rule, [input])


@composite(accepts=REAL)
def relu6(input: T) -> T:
    """Limit elements to `[0, 6]`."""
    return with_gradient(where(input <= 0, 0, where(input > 6, 6, input)), _relu6_rule, [input])


@composite(accepts=REAL, inexact=True, widen=True)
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


@composite(accepts=FLOATS, widen=True)
def softmin(x: T, axis: Axes = -1) -> T:
    """Return the `softmax` of `-x`."""
    return softmax(-x, axis)


@composite(accepts=FLOATS, widen=True)
def _gumbel_softmax(logits: T, key: T, tau: float, hard: bool, dim: int) -> T:
    check.rank("gumbel_softmax", "logits", logits.shape, max(logits.ndim, 1))
    axis = check.axis("gumbel_softmax", "dim", dim, logits.ndim)
    waits = -log(1 - random.uniform(key, logits.shape, logits.dtype))
    soft = softmax((logits - log(waits + 1e-20)) / tau, axis)
    if not hard:
        return soft
    classes: T = iota(logits.shape, axis)
    return astype(reductions.argmax(soft, axis, True) == classes, soft.dtype) + (soft - views.stop_gradient(soft))


def gumbel_softmax(logits: T, tau: float = 1.0, hard: bool = False, dim: int = -1) -> T:
    """Draw a relaxed one-hot sample at temperature `tau`. A `hard` one is one-hot, with the relaxed one's gradient."""
    check.number("gumbel_softmax", "tau", tau, 0, ends="()")
    return _gumbel_softmax(logits, random.default.next_key(), tau, check.boolean("gumbel_softmax", "hard", hard), dim)


@composite(accepts=FLOATS, widen=True)
def celu(x: T, alpha: float = 1.0) -> T:
    """Replace negative elements by `alpha * (exp(x / alpha) - 1)`."""
    if not check.number("celu", "alpha", alpha):
        raise ValueError("For 'celu', 'alpha' must not be 0.")
    return where(x > 0, x, alpha * expm1(where(x > 0, 0, x) / alpha))


@composite(accepts=REAL, widen=True)
def selu(input_x: T) -> T:
    """Apply `elu` with the constants that keep a mean of 0 and a variance of 1. Integer results are truncated."""
    return astype(_SELU_SCALE * elu(_floating(input_x), _SELU_ALPHA), input_x.dtype)


@composite(accepts=FLOATS, widen=True)
def prelu(input: T, weight: T) -> T:
    """Multiply negative elements by `weight`, which has one element or one for each channel."""
    check.rank("prelu", "weight", weight.shape, 0, 1)
    if weight.size != 1 and input.ndim < 2:
        raise ValueError(f"For 'prelu', an input without channels needs one 'weight', but got {weight.size}.")
    slope = weight.reshaped(()) if weight.size == 1 else per_channel("prelu", "weight", weight, input)
    return where(input > 0, input, input * astype(slope, input.dtype))


@composite(accepts=FLOATS, widen=True)
def _rrelu(input: T, key: T, lower: float, upper: float) -> T:
    return where(input > 0, input, input * (lower + (upper - lower) * random.uniform(key, input.shape, input.dtype)))


def rrelu(input: T, lower: float = 1 / 8, upper: float = 1 / 3) -> T:
    """Multiply each negative element by a factor drawn uniformly between `lower` and `upper`."""
    check.number("rrelu", "upper", upper, check.number("rrelu", "lower", lower))
    return _rrelu(input, random.default.next_key(), lower, upper)


@composite(accepts=REAL)
def threshold(input: T, thr: float, value: float) -> T:
    """Replace elements that do not exceed `thr` by `value`."""
    check.number("threshold", "value", value)
    return astype(where(input <= check.number("threshold", "thr", thr), value, input), input.dtype)


@composite(accepts=REAL)
def hardtanh(input: T, min_val: float = -1.0, max_val: float = 1.0) -> T:
    """Limit elements to `[min_val, max_val]`."""
    check.number("hardtanh", "max_val", max_val, check.number("hardtanh", "min_val", min_val))
    return where(input <= min_val, min_val, where(input >= max_val, max_val, input))


@composite(accepts=REAL, widen=True)
def hardsigmoid(input: T) -> T:
    """Return `(input + 3) / 6`, limited to `[0, 1]`. Integer results are truncated."""
    return astype(relu6(_floating(input) + 3) / 6, input.dtype)


@composite(accepts=REAL, widen=True)
def hardswish(input: T) -> T:
    """Return `input * hardsigmoid(input)`. Integer results are truncated."""
    x = _floating(input)
    return astype(where(x <= -3, 0, where(x >= 3, x, x * (x + 3) / 6)), input.dtype)


@composite(accepts=REAL)
def hardshrink(input: T, lambd: float = 0.5) -> T:
    """Replace elements within `lambd` of zero by 0."""
    return where(arithmetic.abs(input) <= check.number("hardshrink", "lambd", lambd), 0, input)


@composite(accepts=REAL, widen=True)
def softshrink(input: T, lambd: float = 0.5) -> T:
    """Move elements toward zero by `lambd`, without crossing it."""
    x, step = _floating(input), check.number("softshrink", "lambd", lambd, 0)
    return astype(where(arithmetic.abs(x) <= step, 0, where(x > 0, x - step, x + step)), input.dtype)


@composite(inexact=True, widen=True)
def tanhshrink(input: T) -> T:
    """Return `input - tanh(input)`."""
    return input - tanh(input)


def _softsign_rule(grad: T, out: T, x: T) -> tuple[T]:
    return (grad / (1 + arithmetic.abs(x)) / (1 + arithmetic.abs(x)),)


@composite(accepts=FLOATS, widen=True)
def softsign(x: T) -> T:
    """Return `x / (1 + abs(x))`."""
    return with_gradient(
        where(arithmetic.abs(x) >= math.inf, pointwise.sign(x), x / (1 + arithmetic.abs(x))), _softsign_rule, [x]
    )


def _softplus_rule(grad: T, out: T, input: T) -> tuple[T]:
    return (grad * sigmoid(input),)


def _softplus(input: T) -> T:
    return with_gradient(relu(input) + log1p(exp(-arithmetic.abs(input))), _softplus_rule, [input])


@composite(accepts=FLOATS, widen=True)
def softplus(input: T, beta: float = 1, threshold: float = 20) -> T:
    """Return `log(1 + exp(beta * input)) / beta`, or `input` where the exponent exceeds `threshold`."""
    scaled = input * check.number("softplus", "beta", beta)
    return where(scaled > check.number("softplus", "threshold", threshold), input, _softplus(scaled) / beta)


@composite(accepts=FLOATS, widen=True)
def logsigmoid(x: T) -> T:
    """Return the logarithm of `sigmoid`, without its underflow."""
    return -_softplus(-x)


@composite(accepts=FLOATS, widen=True)
def mish(x: T) -> T:
    """Return `x * tanh(softplus(x))`."""
    # The tanh is n / (n + 2) with n = e^x (e^x + 2), which takes one exponential, and is 1 beyond 20.
    growth = exp(where(x > 20, 20, x))
    numerator = growth * (growth + 2)
    return x * where(x > 0, 1 - 2 / (numerator + 2), numerator / (numerator + 2))


@composite(accepts=FLOATS, widen=True)
def fast_gelu(x: T) -> T:
    """Approximate `gelu` by `x * sigmoid(1.702 * x)`."""
    return x * sigmoid(1.702 * x)


def _halves(op: str, input: T, axis: int) -> tuple[T, ...]:
    position = check.axis(op, "axis", axis, input.ndim)
    if not input.ndim or input.shape[position] % 2:
        raise ValueError(f"For '{op}', axis {axis} must have an even length, but got shape {input.shape}.")
    return views.split(input, [input.shape[position] // 2] * 2, position)


@composite(accepts=FLOATS, widen=True)
def glu(x: T, axis: int = -1) -> T:
    """Multiply the first half of an axis by the sigmoid of the second."""
    first, second = _halves("glu", x, axis)
    return first * sigmoid(second)


@composite(accepts=FLOATS, widen=True)
def swiglu(input: T, dim: int = -1) -> T:
    """Multiply the `silu` of the first half of an axis by the second."""
    first, second = _halves("swiglu", input, dim)
    return silu(first) * second


def _relu6_input_rule(grad: T, out: T, input: T) -> tuple[T]:
    # Compat: this one is given the input in place of the result, and lets the gradient pass at 6.
    return (where((input <= 0) | (input > 6), 0, grad),)


def _elu_rule(grad: T, out: T, input: T) -> tuple[T]:
    return (where(out > 0, grad, grad * (out + 1)),)


def _selu_rule(grad: T, out: T, input: T) -> tuple[T]:
    return (grad * where(out > 0, _SELU_SCALE, out + _SELU_ALPHA * _SELU_SCALE),)


_RULES: dict[str, Callable[..., tuple[Any]]] = {
    "relu": _relu_rule,
    "relu6": _relu6_input_rule,
    "elu": _elu_rule,
    "selu": _selu_rule,
    "sigmoid": _sigmoid_rule,
    "softmax": _softmax_rule,
    "log_softmax": _log_softmax_rule,
}


@composite(widen=True)
def gradient_from_result(grad: T, out: T, activation: str, axis: Axes = None) -> T:
    """Return the gradient of an activation's input, from its result and that result's gradient."""
    check.shape(activation, "grad", grad.shape, out.shape)
    axes = () if axis is None else (reductions.reduced_axes(activation, out, axis),)
    result: T = _RULES[activation](grad, out, out, *axes)[0]
    return astype(result, grad.dtype)
