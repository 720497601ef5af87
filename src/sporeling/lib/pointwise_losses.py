"""Losses that compare each element with its own target."""

from __future__ import annotations

import math

from sporeling.base import check, shapes
from sporeling.base.dtypes import FLOATS, ORDERED
from sporeling.lib import activations, arithmetic, reductions, views
from sporeling.lib.creation import astype
from sporeling.lib.elementary import exp, log, log1p, sqrt
from sporeling.lib.logic import equal, where
from sporeling.lib.losses import REDUCTIONS, mse_loss, paired, reduce_loss
from sporeling.lib.types import T
from sporeling.runtime.composite import composite, with_gradient

KL_REDUCTIONS = (*REDUCTIONS, "batchmean")
_LEAST_PROBABILITY = 1e-12
_comparing = composite(accepts=ORDERED, promote=("input", "target"), inexact=True, widen=True)


@_comparing
def rmse_loss(input: T, target: T) -> T:
    """Return the root of the mean squared difference."""
    return sqrt(mse_loss(input, target))


@_comparing
def l1_loss(input: T, target: T, reduction: str = "mean") -> T:
    """Return the absolute differences."""
    return reduce_loss("l1_loss", arithmetic.abs(input - target), reduction)


@composite(accepts=FLOATS, widen=True)
def l2_loss(input_x: T) -> T:
    """Return half the sum of squares."""
    return reductions.sum(input_x * input_x) / 2


def _huber(difference: T, delta: float) -> T:
    slope = arithmetic.clamp(difference, -delta, delta)
    return slope * (difference - slope / 2)


@_comparing
def huber_loss(input: T, target: T, reduction: str = "mean", delta: float = 1.0) -> T:
    """Return half the squared differences up to `delta`, continued in a straight line beyond."""
    width = check.number("huber_loss", "delta", delta, 0, ends="()")
    return reduce_loss("huber_loss", _huber(input - target, width), reduction)


@_comparing
def smooth_l1_loss(input: T, target: T, beta: float = 1.0, reduction: str = "none") -> T:
    """Return the absolute differences, rounded to a parabola below `beta`."""
    width = check.number("smooth_l1_loss", "beta", beta, 0)
    losses = _huber(input - target, width) / width if width else arithmetic.abs(input - target)
    return reduce_loss("smooth_l1_loss", losses, reduction)


def _scaled(op: str, name: str, losses: T, weight: T | None) -> T:
    if weight is None:
        return losses
    if shapes.broadcast(weight.shape, losses.shape, op=op) != losses.shape:
        raise ValueError(f"For '{op}', '{name}' must broadcast to shape {losses.shape}, but got {weight.shape}.")
    return losses * astype(weight, losses.dtype)


def _bernoulli_logs(input: T) -> tuple[T, T]:
    least = math.log(_LEAST_PROBABILITY)
    return arithmetic.clamp(log(input), least), arithmetic.clamp(log1p(-input), least)


def _bernoulli_rule(grad: T, out: T, input: T, target: T) -> tuple[T, T]:
    hit, miss = _bernoulli_logs(input)
    return grad * (input - target) / arithmetic.clamp(input * (1 - input), _LEAST_PROBABILITY), grad * (miss - hit)


@composite(accepts=FLOATS, widen=True)
def binary_cross_entropy(logits: T, labels: T, weight: T | None = None, reduction: str = "mean") -> T:
    """Compare the probabilities `logits` with `labels`. A probability below 1e-12 counts as that."""
    op = "binary_cross_entropy"
    target, (hit, miss) = paired(op, logits, labels), _bernoulli_logs(logits)
    losses = with_gradient((target - 1) * miss - target * hit, _bernoulli_rule, [logits, target])
    return reduce_loss(op, _scaled(op, "weight", losses, weight), reduction)


def _logistic_rule(grad: T, out: T, input: T, hits: T, misses: T) -> tuple[T, T, T]:
    slope = (hits + misses) * activations.sigmoid(input) - hits
    return grad * slope, -grad * activations.logsigmoid(input), -grad * activations.logsigmoid(-input)


@composite(accepts=FLOATS, widen=True)
def binary_cross_entropy_with_logits(
    input: T, target: T, weight: T | None = None, pos_weight: T | None = None, reduction: str = "mean"
) -> T:
    """Compare the sigmoid of `input` with `target`. `pos_weight` scales the loss of the positive share."""
    op = "binary_cross_entropy_with_logits"
    labels = paired(op, input, target)
    hits, misses = _scaled(op, "pos_weight", labels, pos_weight), 1 - labels
    slope = where(input > 0, misses, -hits)
    losses = where(equal(slope, 0), 0, slope * input) + (hits + misses) * log1p(exp(-arithmetic.abs(input)))
    losses = with_gradient(losses, _logistic_rule, [input, hits, misses])
    return reduce_loss(op, _scaled(op, "weight", losses, weight), reduction)


@composite(accepts=FLOATS, widen=True)
def kl_div(logits: T, labels: T, reduction: str = "mean", log_target: bool = False) -> T:
    """Return the divergence of the log-probabilities `logits` from `labels`. Labels of 0 or less cost nothing."""
    target = astype(labels, logits.dtype)
    is_void = target <= (-math.inf if log_target else 0)
    safe = where(is_void, 1, target)
    shares, logs = (exp(safe), safe) if log_target else (safe, log(safe))
    losses = where(is_void, 0, shares * (logs - where(is_void, 0, logits)))
    if check.choice("kl_div", "reduction", reduction, KL_REDUCTIONS) == "batchmean":
        return reductions.sum(losses) / math.prod(losses.shape[:1])
    return reduce_loss("kl_div", losses, reduction)


def _passing_rule(grad: T, out: T, input: T) -> tuple[T]:
    return (grad,)


@composite(accepts=FLOATS, widen=True)
def gaussian_nll_loss(x: T, target: T, var: T, full: bool = False, eps: float = 1e-6, reduction: str = "mean") -> T:
    """Return the negated log-likelihood of `target` under normals of mean `x` and variance `var`.

    A variance below `eps` counts as that, but keeps its gradient, so that it can recover.
    """
    op = "gaussian_nll_loss"
    variance = astype(views.expand_dims(var, -1) if x.ndim and var.shape == x.shape[:-1] else var, x.dtype)
    if variance.shape not in (x.shape, (*x.shape[:-1], 1)):
        raise ValueError(f"For '{op}', 'var' must have shape {x.shape}, or one value a row, but got {var.shape}.")
    variance = with_gradient(arithmetic.clamp(variance, check.number(op, "eps", eps, 0)), _passing_rule, [variance])
    constant = math.log(2 * math.pi) if check.boolean(op, "full", full) else 0
    return reduce_loss(op, (log(variance) + arithmetic.square(x - target) / variance + constant) / 2, reduction)


@_comparing
def poisson_nll_loss(input: T, target: T, log_input: bool, full: bool, eps: float, reduction: str) -> T:
    """Return the negated log-likelihood of counts. `full` adds Stirling's approximation of their log-factorial."""
    losses = exp(input) - target * input if log_input else input - target * log(input + eps)
    if full:
        counts = where(target > 1, target, 1)
        losses = losses + where(target > 1, counts * log(counts) - counts + log(2 * math.pi * counts) / 2, 0)
    return reduce_loss("PoissonNLLLoss", losses, reduction)
