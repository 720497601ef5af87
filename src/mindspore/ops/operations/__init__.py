"""Operators as classes."""

# The rest of this file is written by tools/exports.py.
# isort: split
from mindspore.ops.primitives.convolution import (
    Conv2D,
    Conv2DBackpropInput,
    Conv2DTranspose,
    Conv3D,
    Conv3DBackpropInput,
    Conv3DTranspose,
    DepthwiseConv2dNative,
)
from mindspore.ops.primitives.pooling import (
    AdaptiveAvgPool2D,
    AdaptiveAvgPool3D,
    AdaptiveMaxPool2D,
    AdaptiveMaxPool3D,
    AvgPool,
    AvgPool3D,
    AvgPoolV1,
    MaxPool,
    MaxPool3D,
    MaxPool3DWithArgmax,
    MaxPoolV1,
    MaxPoolWithArgmax,
    MaxPoolWithArgmaxV2,
    MaxUnpool2D,
    MaxUnpool3D,
)
from mindspore.ops.primitives.slicing import Slice, StridedSlice

__all__ = [
    "AdaptiveAvgPool2D",
    "AdaptiveAvgPool3D",
    "AdaptiveMaxPool2D",
    "AdaptiveMaxPool3D",
    "AvgPool",
    "AvgPool3D",
    "AvgPoolV1",
    "Conv2D",
    "Conv2DBackpropInput",
    "Conv2DTranspose",
    "Conv3D",
    "Conv3DBackpropInput",
    "Conv3DTranspose",
    "DepthwiseConv2dNative",
    "MaxPool",
    "MaxPool3D",
    "MaxPool3DWithArgmax",
    "MaxPoolV1",
    "MaxPoolWithArgmax",
    "MaxPoolWithArgmaxV2",
    "MaxUnpool2D",
    "MaxUnpool3D",
    "Slice",
    "StridedSlice",
]
