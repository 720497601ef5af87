"""Arithmetic that MindSpore's own layers and optimizers use."""

from __future__ import annotations

from mindspore._arguments import plain
from mindspore.common.tensor import Tensor
from mindspore.ops.primitive import Primitive
from mindspore.ops.primitives import floats, statistics as primitives
from mindspore.ops.primitives.reduction import _Axes
from sporeling.base import check
from sporeling.lib import compound, creation, reductions, statistics, views
from sporeling.lib.types import Axes

AllFinite = floats.AllFinite
Cummin = primitives.Cummin


class ClipByNorm(Primitive):
    """Scales down those vectors along `axis`, by default the whole tensor, whose length exceeds `clip_norm`."""

    def __init__(self, axis: Axes = None) -> None:
        self.axis = check.integers(self.name, "axis", () if axis is None else axis)

    def __call__(self, x: Tensor, clip_norm: Tensor) -> Tensor:
        limit: Tensor = creation.as_tensor(clip_norm, views.require_tensor(self.name, "x", x).dtype)
        return compound.clip_by_length(x, limit, self.axis)


class Centralization(Primitive):
    """Subtracts the mean over the given axes."""

    def __call__(self, input_x: Tensor, axis: _Axes) -> Tensor:
        return statistics.centered(input_x, plain(axis))


class ConfusionMulGrad(Primitive):
    """Gives `input_0 * input_1`, and the sum of `input_1 * input_2` over `axis`."""

    def __init__(self, axis: Axes = (), keep_dims: bool = False) -> None:
        self.axis = check.integers(self.name, "axis", axis)
        self.keep_dims = check.boolean(self.name, "keep_dims", keep_dims)

    def __call__(self, input_0: Tensor, input_1: Tensor, input_2: Tensor) -> tuple[Tensor, Tensor]:
        product = input_1 * input_2
        return input_0 * input_1, reductions.sum(product, self.axis, self.keep_dims, product.dtype)
