"""Rounding to a grid with a gradient that ignores it, and batch norms that are folded into weights."""

from __future__ import annotations

from sporeling.base import check
from sporeling.base.dtypes import FLOATS
from sporeling.lib import arithmetic, normalizers, reductions, views
from sporeling.lib.creation import astype
from sporeling.lib.elementary import floor, sqrt
from sporeling.lib.logic import where
from sporeling.lib.products import per_channel
from sporeling.lib.subscripts import assign
from sporeling.lib.types import T
from sporeling.runtime.composite import composite, with_gradient


def _along(op: str, name: str, values: T, x: T, axis: int | None) -> T:
    """Shape one value, or one for each position along `axis`, so that it broadcasts. A vector has only one axis."""
    if axis is None:
        return astype(views.reshape(values, ()), x.dtype)
    return astype(
        per_channel(op, name, values, x, check.axis(op, "channel_axis", axis * (x.ndim > 1), x.ndim)), x.dtype
    )


def _straight_rule(grad: T, out: T, clamped: T) -> tuple[T]:
    return (grad,)


@composite(accepts=FLOATS, widen=True)
def fake_quantize(x: T, low: T, high: T, bits: int, narrow: bool, symmetric: bool, axis: int | None, op: str) -> T:
    """Round to `2 ** bits` levels, less one if `narrow`, that span `[low, high]` once it is shifted to hold 0 exactly.

    Within that range the gradient passes as if nothing were rounded.
    """
    least, most = _along(op, "min", low, x, axis), _along(op, "max", high, x, axis)
    if symmetric:
        most = arithmetic.maximum(arithmetic.abs(least), most)
        least = -most
    steps = 2**bits - 1 - narrow
    size = views.stop_gradient((most - least) / steps)
    divisor = where(size > 0, size, 1)
    below = views.stop_gradient(floor(arithmetic.clamp(-least / divisor, 0, steps) + 0.5))
    start = -below * size
    clamped = where(size > 0, arithmetic.clamp(x, start, (steps - below) * size), x)
    rounded = floor((clamped - start) / divisor + 0.5) * size + start
    return with_gradient(rounded, _straight_rule, [clamped])


@composite(accepts=FLOATS, widen=True)
def observed_range(x: T, low: T, high: T, decay: float, axis: int | None, op: str) -> tuple[T, T]:
    """Return the range of `x`, which always includes 0, with the share `decay` kept of the old one."""
    old = _along(op, "min", low, x, axis), _along(op, "max", high, x, axis)
    rows = x.reshaped((1, x.size)) if axis is None else views.moveaxis(x, axis * (x.ndim > 1), 0)[..., None]
    new = [reduce(views.flatten(rows, 1), 1) for reduce in (reductions.amin, reductions.amax)]
    least, most = [decay * views.flatten(kept) + (1 - decay) * seen for kept, seen in zip(old, new)]
    return arithmetic.minimum(least, 0).reshaped(low.shape), arithmetic.maximum(most, 0).reshaped(high.shape)


@composite(accepts=FLOATS, widen=True)
def _fold_statistics(x: T, mean: T, variance: T, is_live: T, momentum: float, eps: float) -> tuple[T, ...]:
    centre, spread = normalizers.batch_moments(x, 1)
    count = x.size // x.shape[1]
    moved = [
        views.stop_gradient(where(is_live, old * momentum + new * (1 - momentum), old))
        for old, new in ((mean, centre), (variance, spread * (count / max(count - 1, 1))))
    ]
    return where(is_live, centre, 0), where(is_live, sqrt(spread + eps), 1), mean, sqrt(variance + eps), *moved


def fold_statistics(x: T, mean: T, variance: T, is_live: T, momentum: float, eps: float) -> tuple[T, ...]:
    """Return the batch's mean and deviation, and the running ones as they were, which are then updated in place.

    Unless `is_live` holds, the first two are 0 and 1, and nothing is updated.
    """
    *results, new_mean, new_variance = _fold_statistics(x, mean, variance, is_live, momentum, eps)
    assign(mean, new_mean)
    assign(variance, new_variance)
    return tuple(results)


@composite(accepts=FLOATS, widen=True)
def fold_statistics_gradient(d_mean: T, d_std: T, x: T, mean: T, std: T, is_live: T) -> T:
    """Return the gradient of the input of `fold_statistics`, from the batch's statistics."""
    shift, stretch, centre, spread = [
        _along("BatchNormFoldGrad", "statistic", v, x, 1) for v in (d_mean, d_std, mean, std)
    ]
    return where(is_live, (shift + stretch * (x - centre) / spread) / (x.size // x.shape[1]), 0)


@composite(accepts=FLOATS, widen=True)
def correct(x: T, batch_std: T, running_std: T, axis: int) -> T:
    """Multiply each channel by `batch_std / running_std`."""
    return x * _along("CorrectionMul", "batch_std", batch_std / views.stop_gradient(running_std), x, axis)


@composite(accepts=FLOATS, widen=True)
def finish_fold(x: T, beta: T, gamma: T, batch_std: T, batch_mean: T, running_std: T, running_mean: T, is_live: T) -> T:
    """Complete a batch norm whose running scale was folded into the weights: by the batch's statistics if `is_live`."""
    spread, centre = views.stop_gradient(running_std), views.stop_gradient(running_mean)
    factor = where(is_live, spread / batch_std, 1)
    shift = beta - gamma * where(is_live, batch_mean / batch_std, centre / spread)
    return x * _along("BatchNormFold2", "batch_std", factor, x, 1) + _along("BatchNormFold2", "beta", shift, x, 1)


@composite(accepts=FLOATS, widen=True)
def learned_scale_quantize(x: T, alpha: T, levels: T, is_unsigned: bool, axis: int | None, op: str) -> T:
    """Round to multiples of `alpha / levels`, up to `alpha` and down to `-alpha` or 0. `alpha` has a gradient too."""
    scale, count = _along(op, "alpha", alpha, x, axis), views.stop_gradient(_along(op, "quant_max", levels, x, None))
    share = arithmetic.clamp(x / scale, 0 if is_unsigned else -1, 1)
    return with_gradient(floor(share * count + 0.5) / count, _straight_rule, [share]) * scale
