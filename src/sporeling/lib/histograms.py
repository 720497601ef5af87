"""Counting elements into bins."""

from __future__ import annotations

import math

from sporeling.base import check, dtypes
from sporeling.base.dtypes import INTEGERS, ORDERED, REAL, DType
from sporeling.lib import arithmetic, logic, reductions, views
from sporeling.lib.creation import as_tensor, astype, full, iota, ones_like
from sporeling.lib.types import T
from sporeling.prims.indexing import Require, Scatter
from sporeling.runtime import exchange
from sporeling.runtime.composite import composite


def _tally(bins: T, weights: T, count: int) -> T:
    """Add `weights` into `count` bins. Those of bin number `count` are dropped."""
    totals: T = full((count + 1,), 0, weights.dtype)
    return Scatter(0, "add")(totals, views.flatten(bins), views.flatten(weights))[:count]


def _bins(op: str, values: T, low: T, high: T, count: int) -> T:
    """Return the bin of each of the float64 `values`: the nearest if outside the range, and `count` for NaN."""
    place = arithmetic.clamp((values - low) * count / (high - low), 0, count - 1)
    bins = astype(logic.where(logic.isnan(values), count, place), dtypes.int64)
    message = f"For '{op}', the range must be finite and not empty."
    return Require(ValueError, message)(bins, (low < high) & logic.isfinite(high - low))


@composite(accepts=REAL)
def histc(input: T, bins: int = 100, min: float = 0.0, max: float = 0.0) -> T:
    """Count elements in equal bins from `min` to `max`, or over their own range if those are equal."""
    count, values = check.positive_int("histc", "bins", bins), astype(views.stop_gradient(input), dtypes.float64)
    ends = check.number("histc", "min", min, ends="()"), check.number("histc", "max", max, min, ends="[)")
    # The ends are rounded as the elements were, so that an element written like an end lies on it.
    precision = input.dtype if input.dtype.is_float else dtypes.float64
    low: T = astype(as_tensor(ends[0], precision), dtypes.float64)
    high: T = astype(as_tensor(ends[1], precision), dtypes.float64)
    if min == max and input.size:
        low = reductions.amin(logic.where(logic.isnan(values), math.inf, values))
        high = reductions.amax(logic.where(logic.isnan(values), -math.inf, values))
    is_point = logic.equal(low, high)
    low, high = low - is_point, high + is_point
    is_inside = astype((values >= low) & (values <= high), dtypes.int64)
    return astype(_tally(_bins("histc", values, low, high, count), is_inside, count), input.dtype)


@composite(accepts=REAL)
def histogram_fixed_width(x: T, range: T, nbins: int) -> T:
    """Count elements, as int32, in equal bins between the two ends of `range`. Those outside go to the nearest."""
    check.shape("HistogramFixedWidth", "range", range.shape, (2,))
    ends = astype(range, dtypes.float64)
    bins = _bins("HistogramFixedWidth", astype(x, dtypes.float64), ends[0], ends[1], nbins)
    return _tally(bins, ones_like(bins, dtypes.int32), nbins)


@composite(accepts=INTEGERS)
def bounded_bincount(input: T, weights: T | None, size: int, dtype: DType) -> T:
    """Add up, in `dtype`, the weight or else 1 of each occurrence of each number below `size`."""
    count, numbers = check.integer("bincount", "size", size, 0), astype(input, dtypes.int64)
    numbers = Require(ValueError, "For 'bincount', 'input' must not be negative, but got {}.")(numbers, numbers >= 0)
    if weights is not None:
        check.shape("bincount", "weights", weights.shape, input.shape)
    terms = ones_like(numbers) if weights is None else astype(weights, dtypes.widened(dtype))
    return astype(_tally(arithmetic.minimum(numbers, count), terms, count), dtype)


def bincount(input: T, weights: T | None, minlength: int, dtype: DType) -> T:
    """Like `bounded_bincount`, for a vector, with as many bins as it needs and at least `minlength`."""
    check.rank("bincount", "input", views.require_tensor("bincount", "input", input).shape, 1)
    check.dtype("bincount", "input", input.dtype, INTEGERS)
    needed = int(exchange.peek(input).max()) + 1 if input.size else 0
    return bounded_bincount(input, weights, max(needed, check.integer("bincount", "minlength", minlength, 0)), dtype)


@composite(accepts=ORDERED, promote=("x", "threshold"))
def compare_and_bitpack(x: T, threshold: T) -> T:
    """Test `x > threshold`, and pack each eight results along the last axis into a uint8, the first on top."""
    check.shape("CompareAndBitpack", "threshold", threshold.shape, ())
    if not x.ndim or x.shape[-1] % 8:
        raise ValueError(f"For 'CompareAndBitpack', the last axis of 'x' must be a multiple of 8, but got {x.shape}.")
    bits = astype(x > threshold, dtypes.int32).reshaped((*x.shape[:-1], x.shape[-1] // 8, 8))
    places: T = iota((8,), 0, dtypes.int32)
    return astype(reductions.sum(bits << (7 - places), -1), dtypes.uint8)
