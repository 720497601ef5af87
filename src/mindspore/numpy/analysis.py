"""Differences, integrals, interpolation, polynomials and histograms."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

from mindspore._arguments import plain
from mindspore.common.tensor import Tensor
from mindspore.numpy._conversion import ArrayLike, array_of, arrays_of, inexact, sequence
from sporeling.base import check, dtypes, shapes
from sporeling.lib import cumulative, histograms, joining, sorting, views
from sporeling.lib.numeric import binning, polynomials, sampled
from sporeling.lib.types import Axes

_Range = Sequence[float] | None


def diff(
    a: ArrayLike, n: int = 1, axis: int = -1, prepend: ArrayLike | None = None, append: ArrayLike | None = None
) -> Tensor:
    """Subtract from each element the one before it, `n` times over, after joining `prepend` and `append` on."""
    x = array_of(a)
    slab = shapes.replace(x.shape, check.axis("diff", "axis", axis, x.ndim), 1)
    ends = [None if end is None or not n else array_of(end) for end in (prepend, append)]
    return cumulative.diff(
        x, n, axis, *[end if end is None or end.ndim else views.broadcast_to(end, slab) for end in ends]
    )


def ediff1d(ary: ArrayLike, to_end: ArrayLike | None = None, to_begin: ArrayLike | None = None) -> Tensor:
    """Return the differences of all elements in turn, between `to_begin` and `to_end`."""
    steps = cumulative.diff(views.flatten(array_of(ary)))
    return joining.concat([views.flatten(array_of(x, steps.dtype)) for x in (to_begin, steps, to_end) if x is not None])


def gradient(f: ArrayLike, *varargs: ArrayLike, axis: Axes = None, edge_order: int = 1) -> Tensor | tuple[Tensor, ...]:
    """Differentiate samples along each axis. `varargs` are one spacing, or a spacing or coordinates for each axis."""
    x = inexact(f)
    axes = range(x.ndim) if axis is None else check.axes("gradient", "axis", axis, x.ndim)
    if len(varargs) not in (0, 1, len(axes)):
        raise TypeError(f"For 'gradient', there must be 0, 1 or {len(axes)} spacings, but got {len(varargs)}.")
    spacings = (varargs or (1,)) * len(axes)
    results = [sampled.gradient(x, array_of(step), position, edge_order) for position, step in zip(axes, spacings)]
    return results[0] if len(results) == 1 else tuple(results)


def trapz(y: ArrayLike, x: ArrayLike | None = None, dx: float = 1.0, axis: int = -1) -> Tensor:
    """Integrate by the trapezoidal rule, over the points `x` or else with the spacing `dx`."""
    return cumulative.trapz(array_of(y), None if x is None else array_of(x), dx=dx, dim=axis)


def interp(x: ArrayLike, xp: ArrayLike, fp: ArrayLike, left: float | None = None, right: float | None = None) -> Tensor:
    """Interpolate linearly between the points (`xp`, `fp`). Outside them give `left` and `right`, or the end values."""
    ends = [None if end is None else array_of(end) for end in (left, right)]
    return sampled.interp(array_of(x), array_of(xp), array_of(fp), *ends)


def unwrap(p: ArrayLike, discont: float = math.pi, axis: int = -1) -> Tensor:
    """Add whole turns to angles, so that no jump along the axis is above both `discont` and half a turn."""
    return sampled.unwrap(array_of(p), discont, axis)


def convolve(a: ArrayLike, v: ArrayLike, mode: str = "full") -> Tensor:
    """Convolve two vectors, wherever they overlap, as far as the longer for "same", or wholly for "valid"."""
    return polynomials.slide("convolve", array_of(a), array_of(v), mode)


def correlate(a: ArrayLike, v: ArrayLike, mode: str = "valid") -> Tensor:
    """Like `convolve`, with `v` reversed and conjugated."""
    return polynomials.slide("correlate", array_of(a), array_of(v), mode)


def polyadd(a1: ArrayLike, a2: ArrayLike) -> Tensor:
    """Add polynomials. Each is a vector of coefficients, highest power first."""
    return polynomials.add("polyadd", array_of(a1), array_of(a2))


def polysub(a1: ArrayLike, a2: ArrayLike) -> Tensor:
    """Subtract polynomials."""
    return polynomials.add("polysub", array_of(a1), array_of(a2))


def polymul(a1: ArrayLike, a2: ArrayLike) -> Tensor:
    """Multiply polynomials."""
    return convolve(a1, a2)


def polyval(p: ArrayLike, x: ArrayLike) -> Tensor:
    """Evaluate a polynomial at each element of `x`."""
    return polynomials.polyval(array_of(p), array_of(x))


def polyder(p: ArrayLike, m: int = 1) -> Tensor:
    """Differentiate a polynomial `m` times."""
    return polynomials.polyder(array_of(p), m)


def polyint(p: ArrayLike, m: int = 1, k: ArrayLike | None = None) -> Tensor:
    """Integrate a polynomial `m` times, with the constants `k`."""
    return polynomials.polyint(array_of(p), m, array_of(0 if k is None else k))


def searchsorted(a: ArrayLike, v: ArrayLike, side: str = "left", sorter: ArrayLike | None = None) -> Tensor:
    """Return the int32 places where `v` belongs in the rising vector `a`, on one side of equal elements."""
    known, wanted = arrays_of([a, v])
    is_right = check.choice("searchsorted", "side", side, ("left", "right")) == "right"
    return sorting.searchsorted(known, wanted, is_right, dtypes.int32, None if sorter is None else array_of(sorter))


def digitize(x: ArrayLike, bins: ArrayLike, right: bool = False) -> Tensor:
    """Return the bin of each element, between rising or falling edges. `right` closes bins at the larger edge."""
    return binning.digitize(array_of(x), array_of(bins), right)


def bincount(x: ArrayLike, weights: ArrayLike | None = None, minlength: int = 0, length: int | None = None) -> Tensor:
    """Count, or weigh, each whole number as a float. With `length`, the result's shape does not depend on the data."""
    numbers, terms = array_of(x), None if weights is None else inexact(weights)
    dtype = dtypes.float32 if terms is None else terms.dtype
    if length is None:
        return histograms.bincount(numbers, terms, minlength, dtype)
    return histograms.bounded_bincount(numbers, terms, length, dtype)


def histogram_bin_edges(
    a: ArrayLike, bins: int | ArrayLike = 10, range: _Range = None, weights: ArrayLike | None = None
) -> Tensor:
    """Return the edges `bins`, or those of so many equal bins over `range`, by default the data's."""
    if isinstance(bins, str):
        raise NotImplementedError(f"For 'histogram', 'bins' must be a count or edges, not the rule {bins!r}.")
    if isinstance(bins, int) or not array_of(bins).ndim:
        return binning.even_edges(array_of(a), plain(bins), plain(range))
    return array_of(bins)


def _counts(columns: list[Tensor], edges: Sequence[Tensor], weights: ArrayLike | None, density: bool) -> Tensor:
    terms = None if weights is None else views.flatten(array_of(weights))
    return binning.histogram(columns, edges, terms, check.boolean("histogram", "density", density))


def histogram(
    a: ArrayLike,
    bins: int | ArrayLike = 10,
    range: _Range = None,
    weights: ArrayLike | None = None,
    density: bool = False,
) -> tuple[Tensor, Tensor]:
    """Return the counts, as floats, and the edges. With `density`, the counts are scaled to integrate to 1."""
    edges = histogram_bin_edges(a, bins, range)
    return _counts([views.flatten(array_of(a))], [edges], weights, density), edges


def histogramdd(
    sample: ArrayLike,
    bins: Any = 10,
    range: Sequence[_Range] | None = None,
    weights: ArrayLike | None = None,
    density: bool = False,
) -> tuple[Tensor, tuple[Tensor, ...]]:
    """Like `histogram`, for points that are the rows of a tensor, or whose coordinates are the items of a list."""
    points = array_of(sample)
    check.rank("histogramdd", "sample", points.shape, 1, 2)
    is_by_axis = isinstance(sample, list | tuple)
    columns = [points] if points.ndim == 1 else list(views.unbind(points, 0 if is_by_axis else 1))
    all_bins, ranges = [bins] * len(columns) if isinstance(bins, int) else bins, range or [None] * len(columns)
    if not len(all_bins) == len(ranges) == len(columns):
        raise ValueError(
            f"For 'histogramdd', 'bins' and 'range' must cover {len(columns)} axes, but got {bins} and {range}."
        )
    edges = tuple(map(histogram_bin_edges, columns, all_bins, ranges))
    return _counts(columns, edges, weights, density), edges


def histogram2d(
    x: ArrayLike,
    y: ArrayLike,
    bins: Any = 10,
    range: Sequence[_Range] | None = None,
    weights: ArrayLike | None = None,
    density: bool = False,
) -> tuple[Tensor, ...]:
    """Like `histogram` for points in a plane: return the counts and the edges along each axis."""
    counts, edges = histogramdd([x, y], bins if len(sequence(bins)) == 2 else [bins] * 2, range, weights, density)
    return counts, *edges
