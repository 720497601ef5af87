"""Gradients of operators, as operators."""

from mindspore._paths import offer

__getattr__ = offer(__name__, "mindspore.ops.operations")

# The rest of this file is written by tools/exports.py.
# isort: split
from mindspore.ops.gradients.convolution import (
    Conv2DBackpropFilter,
    Conv2DBackpropInput,
    Conv3DBackpropFilter,
    DepthwiseConv2dNativeBackpropFilter,
    DepthwiseConv2dNativeBackpropInput,
)
from mindspore.ops.gradients.pooling import (
    AdaptiveAvgPool2DGrad,
    AdaptiveAvgPool3DGrad,
    AdaptiveMaxPool2DGrad,
    AdaptiveMaxPool3DGrad,
    AvgPool3DGrad,
    AvgPoolGrad,
    AvgPoolGradV1,
    MaxPool3DGrad,
    MaxPool3DGradGrad,
    MaxPool3DGradWithArgmax,
    MaxPoolGrad,
    MaxPoolGradGrad,
    MaxPoolGradGradWithArgmax,
    MaxPoolGradV1,
    MaxPoolGradWithArgmax,
    MaxPoolGradWithArgmaxV2,
    MaxUnpool2DGrad,
    MaxUnpool3DGrad,
)
from mindspore.ops.gradients.slicing import SliceGrad, StridedSliceGrad

__all__ = [
    "AdaptiveAvgPool2DGrad",
    "AdaptiveAvgPool3DGrad",
    "AdaptiveMaxPool2DGrad",
    "AdaptiveMaxPool3DGrad",
    "AvgPool3DGrad",
    "AvgPoolGrad",
    "AvgPoolGradV1",
    "Conv2DBackpropFilter",
    "Conv2DBackpropInput",
    "Conv3DBackpropFilter",
    "DepthwiseConv2dNativeBackpropFilter",
    "DepthwiseConv2dNativeBackpropInput",
    "MaxPool3DGrad",
    "MaxPool3DGradGrad",
    "MaxPool3DGradWithArgmax",
    "MaxPoolGrad",
    "MaxPoolGradGrad",
    "MaxPoolGradGradWithArgmax",
    "MaxPoolGradV1",
    "MaxPoolGradWithArgmax",
    "MaxPoolGradWithArgmaxV2",
    "MaxUnpool2DGrad",
    "MaxUnpool3DGrad",
    "SliceGrad",
    "StridedSliceGrad",
]
