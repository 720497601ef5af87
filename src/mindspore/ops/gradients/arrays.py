"""The gradients of padding, gathering, joining and drawing."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from mindspore._arguments import needs_tensors, plain
from mindspore.common.tensor import Tensor
from mindspore.ops._margins import MirrorSettings, PadSettings
from mindspore.ops.gradients.slicing import StridedSliceGrad
from mindspore.ops.primitive import Primitive
from sporeling.base import check, dtypes
from sporeling.lib import creation, distributions, joining, masking, padding, scattering, views


class PadV3Grad(PadSettings):
    """Returns the gradient of the input of `PadV3`, given that of its result."""

    def __call__(self, x: Tensor, paddings: Sequence[int] | Tensor) -> Tensor:
        return padding.pad_gradient(x, self._margins(paddings), self._style)


class MirrorPadGrad(MirrorSettings):
    """Returns the gradient of the input of `MirrorPad`, given that of its result."""

    def __call__(self, dy: Tensor, paddings: Tensor) -> Tensor:
        margins = joining.margin_pairs(self.name, "paddings", plain(paddings), 0)
        return padding.pad_gradient(dy, margins, self.mode.lower())


class GatherDGradV2(Primitive):
    """Returns the gradient of the input of `GatherD`, given that of its result."""

    @needs_tensors
    def __call__(self, x: Tensor, dim: int | Tensor, index: Tensor, dout: Tensor) -> Tensor:
        return scattering.scatter(creation.zeros_like(x, dout.dtype), int(dim), index, dout, "add")


class GatherDGrad(Primitive):
    """Like `GatherDGradV2`, for a fixed axis and shape of the input."""

    def __init__(self, dim: int = 0, shape: Sequence[int] | None = None) -> None:
        self.dim, self.shape = check.integer(self.name, "dim", dim), shape

    def __call__(self, index: Tensor, grad: Tensor) -> Tensor:
        zeros: Tensor = creation.full(check.integers(self.name, "shape", self.shape, 0), 0, grad.dtype)
        return scattering.scatter(zeros, self.dim, index, grad, "add")


class MaskedSelectGrad(Primitive):
    """Returns the gradient of the input of `MaskedSelect`, given that of its result."""

    __call__ = staticmethod(masking.masked_select_gradient)


class FlattenGrad(Primitive):
    """Returns the gradient of the input of `Flatten`, given that of its result and the input's shape."""

    def __call__(self, dy: Tensor, shape: Sequence[int]) -> Tensor:
        return views.reshape(dy, plain(shape))


class ConcatOffset(Primitive):
    """Returns a row for each tensor, with the coordinates at which it begins in their concatenation."""

    def __init__(self, N: int = 2, axis: int = 0) -> None:
        self.N, self.axis = check.positive_int(self.name, "N", N), check.integer(self.name, "axis", axis)

    def __call__(self, tensors: Sequence[Tensor]) -> Tensor:
        return creation.as_tensor(joining.concat_offsets([x.shape for x in tensors], self.axis), dtypes.int64)


class RandomGammaGrad(Primitive):
    """Returns how a draw of `RandomGamma` moves with `alpha`, while its quantile stays the same."""

    __call__ = staticmethod(distributions.gamma_slope)


class StridedSliceV2Grad(StridedSliceGrad):
    """`StridedSliceGrad`, with the gradient of the result as the last argument."""

    def __call__(self, shapex: Any, begin: Any, end: Any, strides: Any, dy: Any) -> Tensor:  # type: ignore[override]
        return super().__call__(dy, shapex, begin, end, strides)
