"""The gradients of norms, from the statistics that their forward passes returned."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod

from sporeling.base import check, dtypes
from sporeling.base.dtypes import FLOATS
from sporeling.lib import normalization, pullbacks, reductions, views
from sporeling.lib.creation import astype
from sporeling.lib.elementary import rsqrt
from sporeling.lib.normalization import standardize_gradient
from sporeling.lib.normalizers import axes_from, batch_moments, channelled, other_axes, require_channels, trailing_axis
from sporeling.lib.types import T
from sporeling.runtime.composite import composite


@composite(accepts=FLOATS, widen=True)
def layer_norm_gradient(x: T, dy: T, variance: T, mean: T, gamma: T, begin_axis: int, eps: float) -> tuple[T, T, T]:
    """Return the gradients of a layer norm's input, weight and bias, from its saved statistics."""
    check.shape("LayerNormGrad", "dy", dy.shape, x.shape)
    axes, lead = axes_from("LayerNormGrad", x, begin_axis), x.ndim - gamma.ndim
    kept = x.shape[: axes[0]] + (1,) * len(axes)
    centre, spread = [views.reshape(astype(value, x.dtype), kept) for value in (mean, variance)]
    weight = astype(gamma, x.dtype).reshaped((1,) * lead + gamma.shape)
    dx, *parts = standardize_gradient(dy, x, weight, centre, rsqrt(spread + eps), axes)
    dgamma, dbeta = [reductions.sum(part, tuple(range(lead))) if lead else part for part in parts]
    return dx, dgamma, dbeta


def _layer_norm_gradient(x: T, dy: T, gamma: T, begin_axis: int, eps: float) -> tuple[T, T, T]:
    mean, variance = normalization.moments(x, axes_from("LayerNormGradGrad", x, begin_axis))
    return layer_norm_gradient(x, dy, variance, mean, gamma, begin_axis, eps)


@composite(accepts=FLOATS, widen=True)
def layer_norm_second_gradient(x: T, dy: T, gamma: T, grads: Sequence[T], begin_axis: int, eps: float) -> list[T]:
    """Return the gradients of `x`, `dy` and `gamma`, given `grads` for the results of `layer_norm_gradient`."""
    return pullbacks.gradients("LayerNormGradGrad", _layer_norm_gradient, grads, (x, dy, gamma, begin_axis, eps), 3)


@composite(accepts=FLOATS)
def batch_norm_gradient(
    dy: T, x: T, scale: T, mean: T, variance: T, training: bool, eps: float, axis: int
) -> tuple[T, T, T]:
    """Return the gradients of a batch norm's input, scale and bias, from the statistics that it used."""
    op = "BatchNormGrad"
    require_channels(op, x)
    check.shape(op, "dout", dy.shape, x.shape)
    wide, grad = [astype(value, dtypes.widened(x.dtype)) for value in (x, dy)]
    weight, centre, spread = [
        channelled(op, name, value, wide, axis)
        for name, value in (("scale", scale), ("saved_mean", mean), ("saved_variance", variance))
    ]
    inverse = rsqrt(spread + eps)
    dx, dscale, dbias = standardize_gradient(grad, wide, weight, centre, inverse, other_axes(x, axis))
    return (
        astype(dx if training else grad * (weight * inverse), x.dtype),
        astype(views.flatten(dscale), scale.dtype),
        astype(views.flatten(dbias), scale.dtype),
    )


def _batch_norm_gradient(x: T, dy: T, scale: T, mean: T, variance: T, training: bool, eps: float, axis: int) -> object:
    statistics = batch_moments(x, axis) if training else (mean, variance)
    return batch_norm_gradient(dy, x, scale, *statistics, training, eps, axis)


def batch_norm_second_gradient(
    operands: Sequence[T], grads: Sequence[T], training: bool, eps: float, axis: int
) -> list[T]:
    """Given `grads` for the results of `batch_norm_gradient`, return those of the first three `operands`.

    The operands are the input, `dy`, the scale, the mean and the variance.
    """
    return pullbacks.gradients("BatchNormGradGrad", _batch_norm_gradient, grads, (*operands, training, eps, axis), 3)


@composite(accepts=FLOATS)
def instance_norm_gradient(dy: T, x: T, gamma: T, mean: T, inverse: T) -> tuple[T, T, T]:
    """Return the gradients of an instance norm's input, weight and bias, from the statistics that it returned."""
    require_channels("InstanceNormGrad", x, 3)
    wide, grad = [astype(value, dtypes.widened(x.dtype)) for value in (x, dy)]
    centre, scale = [views.reshape(value, x.shape[:2] + (1,) * (x.ndim - 2)) for value in (mean, inverse)]
    weight = channelled("InstanceNormGrad", "gamma", gamma, wide)
    dx, *parts = standardize_gradient(grad, wide, weight, centre, scale, tuple(range(2, x.ndim)))
    dgamma, dbeta = [astype(views.flatten(reductions.sum(part, 0)), gamma.dtype) for part in parts]
    return astype(dx, x.dtype), dgamma, dbeta


@composite(accepts=FLOATS)
def rms_norm_gradient(dy: T, x: T, inverse: T, gamma: T) -> tuple[T, T]:
    """Return the gradients of the input and weight of `rms_norm`, from the inverse that it returned."""
    first = trailing_axis("RmsNormGrad", x, gamma.shape)
    normal, grad = x * inverse, astype(dy, inverse.dtype)
    along = reductions.mean(grad * gamma * normal, tuple(range(first, x.ndim)), True)
    dgamma = reductions.sum((grad * normal).reshaped((prod(x.shape[:first]), *gamma.shape)), 0)
    return astype((grad * gamma - normal * along) * inverse, x.dtype), dgamma


@composite(accepts=FLOATS)
def per_sample_gradient(dy: T, x: T, gamma: T, mean: T, spread: T, eps: float | None) -> tuple[T, T, T]:
    """Return the gradients of the input, weight and bias of `instance_norm_per_sample`.

    In training `eps` is None and `spread` is the inverse deviation that it returned; else `spread` is the variance.
    """
    wide, grad = astype(x, gamma.dtype), astype(dy, gamma.dtype)
    scale = spread if eps is None else rsqrt(spread + eps)
    dx, dgamma, dbeta = standardize_gradient(grad, wide, gamma, mean, scale, (2, 3))
    dx = dx if eps is None else grad * gamma * scale
    return astype(dx, x.dtype), dgamma.reshaped(gamma.shape), dbeta.reshaped(gamma.shape)
