"""Linear, embedding, dropout and resizing layers with PyTorch's signatures."""

from __future__ import annotations

from collections.abc import Sequence

from mindspore._arguments import dtype_or
from mindspore.common.initializer import Init, Normal, initializer
from mindspore.common.parameter import Parameter
from mindspore.common.tensor import Tensor
from mindspore.mint.nn.functions import layers as functions
from mindspore.nn.cell import Cell
from mindspore.nn.layer import basic, resizing
from mindspore.ops._windows import Ints
from sporeling.base import check, dtypes
from sporeling.base.dtypes import DType
from sporeling.lib import geometry, lookups, patches
from sporeling.runtime import exchange

Flatten = basic.Flatten
Identity = basic.Identity
Linear = basic.Linear
PixelShuffle = resizing.PixelShuffle


class Embedding(Cell):
    """Maps each id to a row of a table, as `ops.embedding` does. `sparse` is a hint, and does not change results."""

    def __init__(
        self,
        num_embeddings: int,
        embedding_dim: int,
        padding_idx: int | None = None,
        max_norm: float | None = None,
        norm_type: float = 2.0,
        scale_grad_by_freq: bool = False,
        sparse: bool = False,
        _weight: Init | None = None,
        _freeze: bool = False,
        dtype: DType | None = None,
    ) -> None:
        super().__init__()
        op = "Embedding"
        self.num_embeddings = check.positive_int(op, "num_embeddings", num_embeddings)
        self.embedding_dim = check.positive_int(op, "embedding_dim", embedding_dim)
        self.padding_idx = None if padding_idx is None else check.axis(op, "padding_idx", padding_idx, num_embeddings)
        self.max_norm, self.norm_type, self.scale_grad_by_freq = max_norm, norm_type, scale_grad_by_freq
        self.sparse, kind = sparse, dtype_or(op, dtype, dtypes.float32)
        table = initializer(Normal(1.0) if _weight is None else _weight, (num_embeddings, embedding_dim), kind)
        self.weight = Parameter(table, "weight", not _freeze)
        if _weight is None and padding_idx is not None:
            exchange.peek(self.weight)[padding_idx] = 0

    def construct(self, input: Tensor) -> Tensor:
        settings = self.padding_idx, self.max_norm, self.norm_type, self.scale_grad_by_freq
        return lookups.embedding(input, self.weight, *settings)


class Dropout(Cell):
    """In training, zeroes elements with probability `p` and scales the rest up."""

    def __init__(self, p: float = 0.5, inplace: bool = False) -> None:
        super().__init__()
        op = type(self).__name__
        self.p, self.inplace = check.number(op, "p", p, 0, 1), check.boolean(op, "inplace", inplace)

    def construct(self, input: Tensor) -> Tensor:
        return functions.dropout(input, self.p, self.training, self.inplace)


class Dropout2d(Dropout):
    """In training, zeroes whole channels of images with probability `p` and scales the rest up."""

    def construct(self, input: Tensor) -> Tensor:
        return functions.dropout2d(input, self.p, self.training, self.inplace)


class Unfold(Cell):
    """Returns the windows of images as (batch, channels * taps, windows)."""

    def __init__(self, kernel_size: Ints, dilation: Ints = 1, padding: Ints = 0, stride: Ints = 1) -> None:
        super().__init__()
        self.kernel_size, self.dilation, self.padding, self.stride = kernel_size, dilation, padding, stride
        self._geometry = geometry.sliding(type(self).__name__, 2, kernel_size, stride, "pad", padding, dilation)

    def construct(self, input: Tensor) -> Tensor:
        return patches.unfold(input, self._geometry)


class Fold(Unfold):
    """Adds up the windows that `Unfold` returned, into images of `output_size`."""

    def __init__(
        self, output_size: Ints, kernel_size: Ints, dilation: Ints = 1, padding: Ints = 0, stride: Ints = 1
    ) -> None:
        super().__init__(kernel_size, dilation, padding, stride)
        self.output_size = check.per_axis("Fold", "output_size", output_size, 2)

    def construct(self, input: Tensor) -> Tensor:
        return patches.fold(input, self.output_size, self._geometry)


class Upsample(resizing.Upsample):
    """Resizes the axes after the second to `size`, or by `scale_factor`. The mode "bicubic" is PyTorch's."""

    def construct(self, input: Tensor) -> Tensor:
        settings = self.mode, self.align_corners, self.recompute_scale_factor
        return functions.interpolate(input, self.size, self.scale_factor, *settings)


class UpsamplingNearest2d(resizing.Upsample):
    """Resizes images by copying cells."""

    def __init__(self, size: Ints | None = None, scale_factor: float | Sequence[float] | None = None) -> None:
        super().__init__(size, scale_factor)


class UpsamplingBilinear2d(resizing.Upsample):
    """Resizes images by linear interpolation, keeping their corner cells."""

    def __init__(self, size: Ints | None = None, scale_factor: float | Sequence[float] | None = None) -> None:
        super().__init__(size, scale_factor, "bilinear", True)
