"""Normalisation by groups, instances, lengths and neighbours, and the forms that expose their statistics."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod

from sporeling.base import check, dtypes
from sporeling.base.dtypes import FLOATS
from sporeling.lib import arithmetic, geometry, joining, normalization, pooling, reductions, views
from sporeling.lib.creation import astype, copy, zeros_like
from sporeling.lib.elementary import exp, log, rsqrt
from sporeling.lib.linalg.norms import vector_norm
from sporeling.lib.normalization import standardize
from sporeling.lib.products import per_channel
from sporeling.lib.subscripts import assign
from sporeling.lib.types import Axes, T
from sporeling.runtime.composite import composite, fused


def require_channels(op: str, x: T, least: int = 2) -> None:
    if x.ndim < least:
        raise ValueError(f"For '{op}', the input must have at least {least} dimensions, but got shape {x.shape}.")


def channelled(op: str, name: str, values: T, like: T, axis: int = 1) -> T:
    return astype(per_channel(op, name, values, like, axis), like.dtype)


def other_axes(x: T, axis: int) -> tuple[int, ...]:
    return tuple([other for other in range(x.ndim) if other != axis % x.ndim])


def require_groups(num_groups: int, channels: int) -> int:
    """Return `num_groups` if it divides the channels."""
    if channels % check.positive_int("GroupNorm", "num_groups", num_groups):
        raise ValueError(f"For 'GroupNorm', 'num_groups' must divide the {channels} channels, but got {num_groups}.")
    return num_groups


@composite(accepts=FLOATS, widen=True)
def group_norm(input: T, num_groups: int, weight: T | None = None, bias: T | None = None, eps: float = 1e-5) -> T:
    """Normalise each sample's channels in `num_groups` groups, then scale and shift each channel."""
    op = "GroupNorm"
    require_channels(op, input)
    batch, channels, *rest = input.shape
    split = (require_groups(num_groups, channels), channels // num_groups)
    factor, shift = [
        None if value is None else channelled(op, name, value, input).reshaped((1, *split, *[1] * len(rest)))
        for name, value in (("weight", weight), ("bias", bias))
    ]
    grouped = input.reshaped((batch, *split, *rest))
    return standardize(grouped, tuple(range(2, grouped.ndim)), factor, shift, eps)[0].reshaped(input.shape)


def trailing_axis(op: str, input: T, normalized_shape: int | Sequence[int]) -> int:
    """Return the first of the last axes, which must have `normalized_shape`."""
    shape, wanted = views.require_tensor(op, "input", input).shape, check.integers(op, "shape", normalized_shape)
    if not wanted or shape[-len(wanted) :] != wanted:
        raise ValueError(f"For '{op}', 'normalized_shape' must end the shape {shape}, but got {normalized_shape}.")
    return len(shape) - len(wanted)


@fused
def layer_norm(
    input: T, normalized_shape: int | Sequence[int], weight: T | None = None, bias: T | None = None, eps: float = 1e-5
) -> T:
    """Normalise over the last axes, which have `normalized_shape`, then scale and shift."""
    return normalization.layer_norm(input, trailing_axis("layer_norm", input, normalized_shape), weight, bias, eps)


def axes_from(op: str, x: T, begin_axis: int) -> tuple[int, ...]:
    return tuple(range(check.axis(op, "begin_norm_axis", begin_axis, x.ndim), x.ndim))


@composite(accepts=FLOATS)
def layer_norm_and_moments(x: T, gamma: T | None, beta: T | None, begin_axis: int, eps: float) -> tuple[T, T, T]:
    """Return the layer norm over the axes from `begin_axis`, and the mean and variance in at least float32."""
    mean, variance = normalization.moments(astype(x, dtypes.widened(x.dtype)), axes_from("LayerNorm", x, begin_axis))
    return normalization.layer_norm(x, begin_axis, gamma, beta, eps), mean, variance


@composite(accepts=FLOATS)
def batch_moments(x: T, axis: int) -> tuple[T, T]:
    """Return each channel's mean and biased variance, in at least float32."""
    require_channels("BatchNorm", x)
    mean, variance = normalization.moments(astype(x, dtypes.widened(x.dtype)), other_axes(x, axis))
    return views.flatten(mean), views.flatten(variance)


@composite(accepts=FLOATS, widen=True)
def batch_standardize(x: T, weight: T | None, bias: T | None, eps: float, axis: int = 1) -> T:
    """Normalise each channel by the batch's statistics, keeping no averages."""
    require_channels("BatchNorm", x)
    factor, shift = [
        None if value is None else channelled("BatchNorm", name, value, x, axis)
        for name, value in (("weight", weight), ("bias", bias))
    ]
    return standardize(x, other_axes(x, axis), factor, shift, eps)[0]


@composite(accepts=FLOATS)
def _instance_norm(x: T, gamma: T, beta: T, mean: T, variance: T, momentum: float, eps: float) -> tuple[T, ...]:
    op = "InstanceNorm"
    require_channels(op, x, 3)
    wide, count = astype(x, dtypes.widened(x.dtype)), prod(x.shape[2:])
    factor, shift = channelled(op, "gamma", gamma, wide), channelled(op, "beta", beta, wide)
    # With a leading axis among them, the statistics take one pass over memory, as those of a batch do.
    out, centres, spreads = [
        part[0] for part in standardize(wide[None], (0, *range(3, x.ndim + 1)), factor, shift, eps)
    ]

    def blend(old: T, new: T) -> T:
        mixed = old * (1 - momentum) + views.flatten(reductions.mean(new, 0)) * momentum if x.size else old
        return views.stop_gradient(astype(mixed, old.dtype))

    saved = views.flatten(centres), views.flatten(rsqrt(spreads + eps))
    return astype(out, x.dtype), *saved, blend(mean, centres), blend(variance, spreads * (count / max(count - 1, 1)))


def instance_norm(x: T, gamma: T, beta: T, mean: T, variance: T, momentum: float, eps: float) -> tuple[T, T, T]:
    """Normalise each channel of each sample. Also return their means and inverse deviations, flattened.

    The averages `mean` and `variance` move, in place, the fraction `momentum` toward those of the batch.
    """
    out, centres, inverses, new_mean, new_variance = _instance_norm(x, gamma, beta, mean, variance, momentum, eps)
    assign(mean, new_mean)
    assign(variance, new_variance)
    return out, centres, inverses


@composite(accepts=FLOATS)
def rms_norm(x: T, gamma: T, epsilon: float = 1e-6) -> tuple[T, T]:
    """Divide by the root mean square over the last axes, which `gamma` covers and scales. Also return its inverse."""
    axes = tuple(range(trailing_axis("rms_norm", x, gamma.shape), x.ndim))
    wide = astype(x, dtypes.widened(x.dtype))
    inverse = rsqrt(reductions.mean(wide * wide, axes, True) + check.number("rms_norm", "epsilon", epsilon, 0))
    return astype(wide * inverse * gamma, x.dtype), inverse


@composite(accepts=FLOATS, widen=True)
def l2_normalize(x: T, axis: Axes, epsilon: float) -> T:
    """Divide by the root of the sum of squares along `axis`. That sum counts as at least `epsilon`."""
    return x * rsqrt(arithmetic.clamp(reductions.sum(x * x, axis, True), epsilon))


@composite(accepts=FLOATS, widen=True)
def normalize(input: T, p: float = 2.0, dim: Axes = 1, eps: float = 1e-12) -> T:
    """Divide by the `p`-norm along `dim`, which counts as at least `eps`."""
    return input / arithmetic.clamp(vector_norm(input, check.number("normalize", "p", p), dim, True), eps)


@composite(accepts=FLOATS, widen=True)
def limit_length(x: T, limit: T | float, axis: Axes, p: float = 2.0) -> T:
    """Scale down the vectors along `axis` whose `p`-norm exceeds `limit`."""
    return x * (limit / arithmetic.maximum(vector_norm(x, p, axis, True), limit))


@composite(accepts=FLOATS, promote=("x", "clip_norm"))
def clip_by_norm(x: T, clip_norm: T | float, axis: Axes) -> T:
    """Like `limit_length`, for the Euclidean norm, with the operands promoted to one dtype."""
    return limit_length(x, clip_norm, axis)


@composite(accepts=FLOATS, widen=True)
def lrn(x: T, depth_radius: int, bias: float, alpha: float, beta: float) -> T:
    """Divide by `(bias + alpha * s) ** beta`, where `s` sums the squares of the channels within `depth_radius`."""
    require_channels("LRN", x)
    radius = min(check.integer("LRN", "depth_radius", depth_radius, 0), x.shape[1])
    squares = joining.pad_constant(views.moveaxis(x * x, 1, -1), [(radius, radius)])
    windows = geometry.sliding("LRN", 1, 2 * radius + 1, 1)
    sums = pooling.avg_pool(squares.reshaped((prod(squares.shape[:-1]), squares.shape[-1])), windows, True, 1)
    sums = views.moveaxis(sums.reshaped((*squares.shape[:-1], x.shape[1])), -1, 1)
    return x * exp(-beta * log(bias + alpha * sums))


def batch_norm_outputs(
    x: T, scale: T, bias: T, mean: T, variance: T, training: bool, momentum: float, eps: float, axis: int
) -> tuple[T, T, T, T, T]:
    """Return `batch_norm`, two vectors of zeros, and the mean and biased variance that it used."""
    out = normalization.batch_norm(x, mean, variance, scale, bias, training, momentum, eps, axis)
    centre, spread = batch_moments(x, axis) if training else (copy(mean), copy(variance))
    return out, zeros_like(centre), zeros_like(centre), centre, spread


@composite(accepts=FLOATS)
def _instance_norm_per_sample(
    x: T, gamma: T, beta: T, mean: T, variance: T, training: bool, momentum: float, eps: float
) -> tuple[T, ...]:
    op = "InstanceNormV2"
    check.rank(op, "x", x.shape, 4, 5)
    for name, value in (("gamma", gamma), ("beta", beta), ("mean", mean), ("variance", variance)):
        check.shape(op, name, value.shape, (*x.shape[:2], 1, 1, *x.shape[4:]))
    wide, count = astype(x, gamma.dtype), prod(x.shape[2:4])
    if not training:
        return astype((wide - mean) * rsqrt(variance + eps) * gamma + beta, x.dtype), zeros_like(mean), zeros_like(mean)
    out, centre, spread = standardize(wide, (2, 3), gamma, beta, eps)
    pairs = (mean, centre), (variance, spread * (count / max(count - 1, 1)))
    moved = [views.stop_gradient(old * (1 - momentum) + new * momentum) for old, new in pairs]
    return astype(out, x.dtype), centre, rsqrt(spread + eps), *moved


def instance_norm_per_sample(
    x: T, gamma: T, beta: T, mean: T, variance: T, training: bool, momentum: float, eps: float
) -> tuple[T, ...]:
    """Like `instance_norm` over axes 2 and 3, with parameters for each sample. Inference uses the averages."""
    results = _instance_norm_per_sample(x, gamma, beta, mean, variance, training, momentum, eps)
    for average, moved in zip((mean, variance), results[3:]):
        assign(average, moved)
    return results[:3]


@composite(accepts=FLOATS, widen=True)
def group_norm_and_moments(input: T, num_groups: int, weight: T | None, bias: T | None, eps: float) -> tuple[T, T, T]:
    """Return `group_norm`, and the mean and the inverse deviation of each sample's groups."""
    out = group_norm(input, num_groups, weight, bias, eps)
    mean, variance = normalization.moments(views.reshape(input, (len(input), num_groups, -1)), (2,))
    return out, views.squeeze(mean, 2), views.squeeze(rsqrt(variance + eps), 2)


@composite(accepts=FLOATS, widen=True)
def standardize_channels(input: T, weight: T | None, bias: T | None, mean: T, inverse: T) -> T:
    """Normalise each channel by a given mean and inverse deviation, then scale and shift it."""
    op = "batch_norm_elemt"
    require_channels(op, input)
    out = (input - channelled(op, "mean", mean, input)) * channelled(op, "invstd", inverse, input)
    out = out if weight is None else out * channelled(op, "weight", weight, input)
    return out if bias is None else out + channelled(op, "bias", bias, input)
