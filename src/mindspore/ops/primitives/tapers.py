"""Window functions, whose length comes in a tensor."""

from __future__ import annotations

from mindspore.common.tensor import Tensor
from mindspore.ops.functions import tapers
from mindspore.ops.primitive import Primitive
from sporeling.base import check, dtypes
from sporeling.base.dtypes import DType


class _Window(Primitive):
    def __init__(self, periodic: bool = True, dtype: DType = dtypes.float32) -> None:
        self.periodic = check.boolean(self.name, "periodic", periodic)
        self.dtype = dtypes.resolve(self.name, "dtype", dtype)
        check.dtype(self.name, "dtype", self.dtype, dtypes.FLOATS)


class BartlettWindow(_Window):
    """Gives a triangular window."""

    def __call__(self, window_length: Tensor) -> Tensor:
        return tapers.bartlett_window(window_length, self.periodic, dtype=self.dtype)


class BlackmanWindow(_Window):
    """Gives a Blackman window."""

    def __call__(self, window_length: Tensor) -> Tensor:
        return tapers.blackman_window(window_length, self.periodic, dtype=self.dtype)


class HammingWindow(_Window):
    """Gives `alpha - beta * cos(t)` over one turn."""

    def __init__(
        self, periodic: bool = True, alpha: float = 0.54, beta: float = 0.46, dtype: DType = dtypes.float32
    ) -> None:
        super().__init__(periodic, dtype)
        self.alpha, self.beta = check.number(self.name, "alpha", alpha), check.number(self.name, "beta", beta)

    def __call__(self, length: Tensor) -> Tensor:
        return tapers.hamming_window(length, self.periodic, self.alpha, self.beta, dtype=self.dtype)
