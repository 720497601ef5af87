"""Moving windows and lags. MindSpore has kernels of these names, which a `Primitive` of the same name runs."""

from __future__ import annotations

from mindspore.common.tensor import Tensor
from mindspore.ops.primitive import Primitive
from sporeling.lib import series
from sporeling.lib.types import Scalar


class Rolling(Primitive):
    """Returns the "max", "min", "sum", "mean", "var" or "std" of a window that moves along an axis.

    `closed` is "right", "left", "both" or "neither". Fewer than `min_periods` elements give NaN, or for integers 0.
    """

    def __init__(self, window: int, min_periods: int, center: bool, axis: int, closed: str, method: str) -> None:
        self.window, self.min_periods, self.center = window, min_periods, center
        self.axis, self.closed, self.method = axis, closed, method

    def __call__(self, x: Tensor) -> Tensor:
        return series.rolling(x, self.window, self.min_periods, self.center, self.axis, self.closed, self.method)


class Shift(Primitive):
    """Moves the elements `periods` places along an axis, and fills the places that they leave."""

    def __init__(self, periods: int = 1, axis: int = -1) -> None:
        self.periods, self.axis = periods, axis

    def __call__(self, x: Tensor, fill_value: Tensor | Scalar) -> Tensor:
        return series.shift(x, self.periods, self.axis, fill_value)
