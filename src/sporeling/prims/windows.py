"""The geometry of windows along one axis, shared by pooling and convolution.

The formulas take loop indices and NumPy index arrays alike. They return a position together with the
`(value, extent)` pairs that must each satisfy `0 <= value < extent` for the position to count.
"""

from __future__ import annotations

from dataclasses import dataclass
from math import gcd
from typing import Any

from sporeling.base.shapes import ceil_div

Located = tuple[Any, list[tuple[Any, int]]]


@dataclass(frozen=True, slots=True)
class Sliding:
    """`count` windows on `extent` cells. Window `o` has `taps` cells `dilation` apart from `o * stride - before`."""

    extent: int
    count: int
    taps: int
    stride: int = 1
    dilation: int = 1
    before: int = 0

    @property
    def span(self) -> int:
        return (self.taps - 1) * self.dilation + 1

    @property
    def after(self) -> int:
        """How far the last window reaches past the end; negative if it stops short."""
        return (self.count - 1) * self.stride + self.span - self.before - self.extent

    @property
    def reach(self) -> int:
        """The most windows that can overlap one cell."""
        return ceil_div(self.span, self.stride)

    def cell(self, window: Any, tap: Any) -> Located:
        """Locate a tap of a window."""
        position = window * self.stride + tap * self.dilation - self.before
        return position, [(position, self.extent)]

    def window(self, cell: Any, candidate: Any) -> Located:
        """Locate one of the `reach` windows that may hold a cell."""
        last = (cell + self.before) // self.stride
        position = last - candidate
        distance = cell + self.before - position * self.stride
        conditions = [(position, self.count)]
        if self.span % self.stride:
            conditions.append((distance, self.span))
        if self.dilation > 1:
            conditions.append((distance % self.dilation, 1))
        return position, conditions


@dataclass(frozen=True, slots=True)
class Adaptive:
    """`count` windows of nearly equal size that together cover `extent` cells."""

    extent: int
    count: int

    @property
    def taps(self) -> int:
        return ceil_div(self.extent + self.count - gcd(self.extent, self.count), self.count)

    @property
    def reach(self) -> int:
        return Adaptive(self.count, self.extent).taps

    def cell(self, window: Any, tap: Any) -> Located:
        position = window * self.extent // self.count + tap
        spare = (window + 1) * self.extent - position * self.count - 1
        return position, [(spare, self.taps * self.count)]

    def window(self, cell: Any, candidate: Any) -> Located:
        # A window holds a cell when their intervals overlap, which is symmetric.
        return Adaptive(self.count, self.extent).cell(cell, candidate)


Windows = Sliding | Adaptive


def adaptive(extent: int, count: int) -> Windows:
    """Return the windows of an adaptive pool, as sliding ones where they are regular."""
    if extent % count:
        return Adaptive(extent, count)
    return Sliding(extent, count, extent // count, extent // count)
