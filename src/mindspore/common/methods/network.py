"""Activations and other parts of networks, as methods."""

from __future__ import annotations

from typing import Any, Self

from mindspore._arguments import dtype_or, plain, renamed
from sporeling.base.dtypes import DType
from sporeling.lib import activations, creation, geometry, patches, subscripts
from sporeling.lib.tensor import TensorBase


class NetworkMethods(TensorBase):
    sigmoid = activations.sigmoid
    hardshrink = activations.hardshrink
    soft_shrink = activations.softshrink

    def sigmoid_(self) -> Self:
        """Apply `sigmoid` in place."""
        return subscripts.assign(self, activations.sigmoid(self))

    @renamed(dim="axis")
    def softmax(self, axis: int, dtype: DType | None = None) -> Self:
        """Exponentiate, in `dtype`, and scale to a sum of 1 along `axis`."""
        return activations.softmax(creation.astype(self, dtype_or("softmax", dtype, self.dtype)), axis)

    def unfold(self, kernel_size: Any, dilation: Any = 1, padding: Any = 0, stride: Any = 1) -> Self:
        """Return the windows of images as (batch, channels * taps, windows)."""
        return patches.unfold(self, geometry.sliding("unfold", 2, kernel_size, stride, "pad", padding, dilation))

    def fold(self, output_size: Any, kernel_size: Any, dilation: Any = 1, padding: Any = 0, stride: Any = 1) -> Self:
        """Add up the windows that `unfold` returned, into images of `output_size`."""
        windows = geometry.sliding("fold", 2, kernel_size, stride, "pad", padding, dilation)
        return patches.fold(self, plain(output_size), windows)

    def col2im(self, output_size: Any, kernel_size: Any, dilation: Any, padding_value: Any, stride: Any) -> Self:
        """Like `fold`, for (batch, channels, taps, windows)."""
        return self.fold(output_size, kernel_size, dilation, padding_value, stride)
