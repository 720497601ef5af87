"""Padding of one axis in NumPy's modes, by margins of any width."""

from __future__ import annotations

from typing import Any

import numpy as np

from sporeling.base import dtypes, shapes
from sporeling.lib import elementary, gathering, joining, reductions, sorting, views
from sporeling.lib.creation import as_tensor, astype
from sporeling.lib.numeric.sampled import linspace
from sporeling.lib.types import T
from sporeling.runtime.composite import composite

STATISTICS = ("maximum", "minimum", "mean", "median")
REPEATING = ("edge", "wrap", "reflect", "symmetric")
MODES = ("constant", "empty", "linear_ramp", *STATISTICS, *REPEATING)


def _statistic(x: T, axis: int, mode: str) -> T:
    if mode in ("maximum", "minimum"):
        return (reductions.amax if mode == "maximum" else reductions.amin)(x, axis, True)
    if mode == "median":
        x = views.narrow(sorting.sort(x, axis)[0], axis, (x.shape[axis] - 1) // 2, 2 - x.shape[axis] % 2)
    if x.dtype in dtypes.INEXACT:
        return reductions.mean(x, axis, True)
    return astype(elementary.rint(reductions.mean(astype(x, dtypes.float64), axis, True)), x.dtype)


def _front(x: T, axis: int, width: int, mode: str, setting: Any) -> T:
    """Return the `width` cells that go before the first."""
    shape, extent = shapes.replace(x.shape, axis, width), x.shape[axis]
    if mode in ("constant", "empty"):
        return views.broadcast_to(as_tensor(setting, x.dtype), shape)
    if mode == "linear_ramp":
        return linspace(as_tensor(setting, dtypes.float64), views.select(x, axis, 0), width, False, x.dtype, axis)[0]
    if mode in STATISTICS:
        return views.broadcast_to(
            _statistic(views.narrow(x, axis, 0, min(setting or extent, extent)), axis, mode), shape
        )
    skipped = int(mode == "reflect" and extent > 1)
    while x.shape[axis] < extent + width:
        mirrored = views.flip(views.narrow(x, axis, skipped, extent - skipped), [axis])
        x = joining.concat([2 * views.narrow(x, axis, 0, 1) - mirrored, x], axis)
    return views.narrow(x, axis, x.shape[axis] - extent - width, width)


@composite()
def pad_axis(x: T, axis: int, widths: tuple[int, int], mode: str, settings: tuple[Any, Any]) -> T:
    """Pad both ends. An end's setting is its constant, end value, statistic's length, or whether it reflects oddly."""
    if not x.shape[axis] and mode not in ("constant", "empty"):
        raise ValueError(f"For 'pad', mode '{mode}' cannot extend the empty axis {axis} of shape {x.shape}.")
    if mode in REPEATING and not settings[0]:
        style: Any = mode
        return gathering.pick(x, as_tensor(np.pad(np.arange(x.shape[axis]), widths, style)), axis)
    back = views.flip(_front(views.flip(x, [axis]), axis, widths[1], mode, settings[1]), [axis])
    return joining.concat([_front(x, axis, widths[0], mode, settings[0]), x, back], axis)
