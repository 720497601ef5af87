"""Batch normalisation by the statistics of all ranks' batches."""

from __future__ import annotations

from sporeling.backends.world import Group
from sporeling.base import dtypes
from sporeling.base.dtypes import FLOATS
from sporeling.lib import arithmetic, joining, reductions, views
from sporeling.lib.creation import astype, full_like
from sporeling.lib.elementary import rsqrt
from sporeling.lib.products import per_channel
from sporeling.lib.subscripts import assign
from sporeling.lib.types import T
from sporeling.runtime.composite import composite
from sporeling.transforms import collectives


@composite(accepts=FLOATS)
def _power_sums(x: T) -> T:
    """Return each channel's count, sum and sum of squares. In double precision these give an accurate variance."""
    wide, axes = astype(x, dtypes.float64), (0, *range(2, x.ndim))
    total = reductions.sum(wide, axes)
    return joining.stack([full_like(total, reductions.count_of(x, axes)), total, reductions.sum(wide * wide, axes)])


@composite(accepts=FLOATS, widen=True)
def _normalized(x: T, sums: T, weight: T, bias: T, eps: float) -> tuple[T, T, T]:
    count = views.stop_gradient(sums[0])
    mean = sums[1] / count
    variance = arithmetic.clamp(sums[2] / count - mean * mean, 0)
    vectors = {"mean": mean, "variance": rsqrt(variance + eps), "gamma": weight, "beta": bias}
    centre, scale, factor, shift = [
        astype(per_channel("SyncBatchNorm", n, v, x, 1), x.dtype) for n, v in vectors.items()
    ]
    return (x - centre) * (scale * factor) + shift, mean, variance * count / arithmetic.clamp(count - 1, 1)


@composite()
def _moved(old: T, new: T, momentum: float) -> T:
    return views.stop_gradient(astype(astype(old, new.dtype) * (1 - momentum) + new * momentum, old.dtype))


def batch_norm(
    x: T, running_mean: T, running_var: T, weight: T, bias: T, momentum: float, eps: float, group: Group
) -> T:
    """Train as `normalization.batch_norm` would on the joined batches of `group`, which may differ in size."""
    out, mean, variance = _normalized(x, collectives.all_reduce(_power_sums(x), "sum", group), weight, bias, eps)
    assign(running_mean, _moved(running_mean, mean, momentum))
    assign(running_var, _moved(running_var, variance, momentum))
    return out
