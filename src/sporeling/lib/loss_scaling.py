"""Keeping small gradients within the range of 16-bit floats."""

from __future__ import annotations

from sporeling.lib import creation, logic
from sporeling.lib.arithmetic import maximum
from sporeling.lib.types import T
from sporeling.runtime.composite import composite


@composite(widen=True)
def scaled(input: T, scale: T, divide: bool) -> T:
    """Multiply or divide by a scale, and keep the dtype."""
    factor = creation.astype(scale, input.dtype).reshaped(())
    return input / factor if divide else input * factor


@composite()
def next_scale(scale: T, overflow: T, is_due: T, factor: float) -> T:
    """Divide the scale by `factor` after an overflow, down to 1. Otherwise multiply it when due, while it is finite."""
    grown = scale * factor
    kept = logic.where(is_due & logic.isfinite(grown), grown, scale)
    return logic.where(overflow, maximum(scale / factor, 1), kept).reshaped(scale.shape)
