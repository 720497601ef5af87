"""Moving windows and lags along one axis, as in the analysis of time series."""

from __future__ import annotations

import math

from sporeling.base import check, dtypes
from sporeling.lib import arithmetic, elementary, gathering, joining, logic, reductions, views
from sporeling.lib.creation import astype, iota
from sporeling.lib.types import Scalar, T
from sporeling.runtime.composite import composite

STATISTICS = ("max", "min", "sum", "mean", "var", "std")
CLOSED_ENDS = ("right", "left", "both", "neither")


def shift(x: T, periods: int, axis: int, fill_value: T | Scalar) -> T:
    """Move the elements `periods` places along an axis, and fill the places that they leave."""
    position = check.axis("Shift", "axis", axis, views.require_tensor("Shift", "x", x).ndim)
    extent = views.at_least(x, 1).shape[position]
    distance = max(-extent, min(check.integer("Shift", "periods", periods), extent))
    return joining.pad_constant(x, [(distance, -distance)] + [(0, 0)] * (x.ndim - 1 - position), fill_value)


def _statistic(windows: T, is_member: T, count: T, method: str) -> T:
    if method in ("max", "min"):
        neutral = dtypes.extremes(windows.dtype)[method == "min"]
        return (reductions.amax if method == "max" else reductions.amin)(logic.where(is_member, windows, neutral), -1)
    if method != "sum" and windows.dtype.is_integer:
        windows = astype(windows, dtypes.float64)
    total = reductions.sum(logic.where(is_member, windows, 0), -1)
    if method == "sum":
        return total
    mean = total / arithmetic.maximum(count, 1)
    if method == "mean":
        return mean
    distances = logic.where(is_member, windows - views.expand_dims(mean, -1), 0)
    variance = logic.where(count > 1, reductions.sum(distances * distances, -1) / arithmetic.maximum(count - 1, 1), 1)
    return variance if method == "var" else elementary.sqrt(variance)


@composite(accepts=dtypes.REAL, widen=True)
def rolling(x: T, window: int, min_periods: int, center: bool, axis: int, closed: str, method: str) -> T:
    """Return a statistic of the `window` that ends at each position, or is centred on it, in the dtype of `x`.

    `closed` says which of the window's two ends count. Variances are those of samples. A window with fewer than
    `min_periods` elements gives NaN, or for integers 0.
    """
    method = check.choice("Rolling", "method", method, STATISTICS)
    ends = check.choice("Rolling", "closed", closed, CLOSED_ENDS)
    width = check.integer("Rolling", "window", window, check.positive_int("Rolling", "min_periods", min_periods))
    rows = views.swapaxes(x, axis, -1)
    extent = rows.shape[-1]
    steps: T = iota((extent, width + 1), 1)
    places: T = iota((extent, width + 1), 0)
    places = places + steps - width + ((width - 1) // 2 if center else 0)
    is_counted = (steps >= int(ends in ("right", "neither"))) & (steps <= width - int(ends in ("left", "neither")))
    is_member = is_counted & (places >= 0) & (places < extent)
    count = reductions.sum(is_member, -1)
    result = _statistic(gathering.pick(rows, logic.where(is_member, places, 0), x.ndim - 1), is_member, count, method)
    is_enough = count >= max(min_periods, 2 if method in ("var", "std") else 1)
    return views.swapaxes(
        logic.where(is_enough, astype(result, x.dtype), math.nan if x.dtype.is_float else 0), axis, -1
    )
