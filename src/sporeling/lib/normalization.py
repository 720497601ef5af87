"""Normalisation to zero mean and unit variance over chosen axes."""

from __future__ import annotations

from sporeling.base import check, dtypes
from sporeling.base.dtypes import FLOATS
from sporeling.lib import arithmetic, reductions, views
from sporeling.lib.creation import as_tensor, astype
from sporeling.lib.elementary import rsqrt
from sporeling.lib.products import per_channel
from sporeling.lib.subscripts import assign
from sporeling.lib.types import T
from sporeling.prims.reductions import Reduce
from sporeling.runtime.composite import composite, with_gradient

Axes = tuple[int, ...]


def moments(x: T, axes: Axes) -> tuple[T, T]:
    """Return the mean and the biased variance, with the reduced axes kept."""
    total, count = Reduce("add", axes), reductions.count_of(x, axes)
    if x.dtype is dtypes.float32 and axes != tuple(range(x.ndim - len(axes), x.ndim)):
        # A second pass over these axes would come from main memory. In double precision one is accurate enough.
        wide = astype(x, dtypes.float64)
        mean = total(wide) / count
        return astype(mean, x.dtype), astype(arithmetic.clamp(total(wide * wide) / count - mean * mean, 0), x.dtype)
    mean = total(x) / count
    return mean, total(arithmetic.square(x - mean)) / count


def _is_shared(weight: T, axes: Axes) -> bool:
    """Whether one weight serves all the elements that are normalised together."""
    return all(weight.shape[axis] == 1 for axis in axes)


def standardize_gradient(grad: T, x: T, weight: T, mean: T, scale: T, axes: Axes) -> tuple[T, T, T]:
    """Return the gradients of `standardize` for `x`, the weight and the bias. The last two may need summing further."""
    total, count = Reduce("add", axes), reductions.count_of(x, axes)
    centred = x - mean
    if _is_shared(weight, axes):
        bias_grad, weight_grad = total(grad), total(grad * centred) * scale
        return (
            (grad - bias_grad / count - centred * (weight_grad * scale / count)) * (scale * weight),
            weight_grad,
            bias_grad,
        )
    weighted, normal = grad * weight, centred * scale
    return (
        (weighted - total(weighted) / count - normal * (total(weighted * normal) / count)) * scale,
        grad * normal,
        grad,
    )


def _standardize_rule(grad: T, out: T, x: T, weight: T, bias: T, mean: T, scale: T, axes: Axes) -> tuple[T, T, T]:
    return standardize_gradient(grad, x, weight, mean, scale, axes)


def standardize(x: T, axes: Axes, weight: T | None, bias: T | None, eps: float) -> tuple[T, T, T]:
    """Normalise over `axes`, then apply a weight and a bias that broadcast. Also return `moments`."""
    factor, shift = [_aligned(value, default, x) for value, default in ((weight, 1), (bias, 0))]
    mean, variance = moments(x, axes)
    scale = rsqrt(variance + eps)
    scaled = (x - mean) * (scale * factor) if _is_shared(factor, axes) else (x - mean) * scale * factor
    return with_gradient(scaled + shift, _standardize_rule, [x, factor, shift, mean, scale], axes), mean, variance


def _aligned(value: T | None, default: int, x: T) -> T:
    tensor: T = as_tensor(default if value is None else value, x.dtype)
    return tensor.reshaped((1,) * (x.ndim - tensor.ndim) + tensor.shape)


@composite(accepts=FLOATS, widen=True)
def layer_norm(input: T, begin_axis: int, weight: T | None = None, bias: T | None = None, eps: float = 1e-5) -> T:
    """Normalise over the axes from `begin_axis` on. The weight and the bias have the shape of some last axes."""
    first = check.axis("LayerNorm", "begin_norm_axis", begin_axis, input.ndim)
    for name, value in (("gamma", weight), ("beta", bias)):
        if value is not None:
            check.shape("LayerNorm", name, value.shape, input.shape[max(input.ndim - value.ndim, 0) :])
    return standardize(input, tuple(range(first, input.ndim)), weight, bias, eps)[0]


def _channelled(x: T, axis: int, **vectors: T | None) -> list[T | None]:
    if x.ndim < 2:
        raise ValueError(f"For 'BatchNorm', the input must have at least 2 dimensions, but got shape {x.shape}.")
    return [
        None if v is None else astype(per_channel("BatchNorm", name, v, x, axis), x.dtype)
        for name, v in vectors.items()
    ]


@composite(accepts=FLOATS, widen=True)
def _batch_norm_inference(x: T, mean: T, variance: T, weight: T | None, bias: T | None, eps: float, axis: int) -> T:
    centre, spread, factor, shift = _channelled(x, axis, mean=mean, variance=variance, scale=weight, bias=bias)
    assert centre is not None and spread is not None
    return (x - views.stop_gradient(centre)) * (
        rsqrt(views.stop_gradient(spread) + eps) * _aligned(factor, 1, x)
    ) + _aligned(shift, 0, x)


@composite(accepts=FLOATS)
def _batch_norm_training(
    x: T, mean: T, variance: T, weight: T | None, bias: T | None, momentum: float, eps: float, axis: int
) -> tuple[T, T, T]:
    wide = astype(x, dtypes.widened(x.dtype))
    factor, shift, *_ = _channelled(wide, axis, scale=weight, bias=bias, mean=mean, variance=variance)
    axes = tuple([other for other in range(x.ndim) if other != axis % x.ndim])
    out, batch_mean, batch_variance = standardize(wide, axes, factor, shift, eps)
    count = reductions.count_of(x, axes)

    def blend(old: T, new: T) -> T:
        mixed = old * (1 - momentum) + views.flatten(new) * momentum if count else old
        return views.stop_gradient(astype(mixed, old.dtype))

    return astype(out, x.dtype), blend(mean, batch_mean), blend(variance, batch_variance * (count / max(count - 1, 1)))


def batch_norm(
    input_x: T,
    running_mean: T,
    running_var: T,
    weight: T | None,
    bias: T | None,
    training: bool = False,
    momentum: float = 0.1,
    eps: float = 1e-5,
    axis: int = 1,
) -> T:
    """Normalise each channel: by the running statistics, or in `training` by the batch's.

    Training moves the running mean and unbiased variance, in place, the fraction `momentum` toward the batch's.
    """
    if not training:
        return _batch_norm_inference(input_x, running_mean, running_var, weight, bias, eps, axis)
    out, mean, variance = _batch_norm_training(input_x, running_mean, running_var, weight, bias, momentum, eps, axis)
    assign(running_mean, mean)
    assign(running_var, variance)
    return out
