"""Gradients of operators, as operators."""

from mindspore._paths import offer

__getattr__ = offer(__name__, "mindspore.ops.operations")

# The rest of this file is written by tools/exports.py.
# ruff: noqa: RUF022, RUF100
# isort: off
# fmt: off
from mindspore.ops.gradients.activation import (
    EluGrad, FastGeLUGrad, GeLUGrad, GluGrad, HShrinkGrad, HSigmoidGrad, HSwishGrad, LogSoftmaxGrad, PReLUGrad,
    ReLU6Grad, ReluGrad, ReluGradV2, SeluGrad, SiLUGrad, SigmoidGrad, SoftShrinkGrad, SoftmaxGrad, SoftplusGrad,
)
from mindspore.ops.gradients.arrays import (
    ConcatOffset, FlattenGrad, GatherDGrad, GatherDGradV2, MaskedSelectGrad, MirrorPadGrad, PadV3Grad, RandomGammaGrad,
    StridedSliceV2Grad,
)
from mindspore.ops.gradients.convolution import (
    Conv2DBackpropFilter, Conv2DBackpropInput, Conv3DBackpropFilter, DepthwiseConv2dNativeBackpropFilter,
    DepthwiseConv2dNativeBackpropInput,
)
from mindspore.ops.gradients.layers import (
    BatchNormGrad, BatchNormGradGrad, BiasAddGrad, DropoutGrad, InstanceNormGrad, InstanceNormV2Grad, L2NormalizeGrad,
    LRNGrad, LayerNormGrad, LayerNormGradGrad, RmsNormGrad,
)
from mindspore.ops.gradients.linalg import CdistGrad, CholeskyGrad, EinsumGrad, LuUnpackGrad, PdistGrad, TraceGrad
from mindspore.ops.gradients.loss import (
    BinaryCrossEntropyGrad, KLDivLossGrad, MultiMarginLossGrad, MultilabelMarginLossGrad, NLLLossGrad,
    SigmoidCrossEntropyWithLogitsGrad, SmoothL1LossGrad, SoftMarginLossGrad,
)
from mindspore.ops.gradients.math import (
    ACosGrad, AbsGrad, AcoshGrad, AsinGrad, AsinhGrad, AtanGrad, IgammaGradA, InvGrad, LogitGrad, MaximumGrad,
    MaximumGradGrad, MedianGrad, MinimumGrad, MinimumGradGrad, MvlgammaGrad, ReciprocalGrad, RsqrtGrad, SqrtGrad,
    TanhGrad,
)
from mindspore.ops.gradients.pooling import (
    AdaptiveAvgPool2DGrad, AdaptiveAvgPool3DGrad, AdaptiveMaxPool2DGrad, AdaptiveMaxPool3DGrad, AvgPool3DGrad,
    AvgPoolGrad, AvgPoolGradV1, MaxPool3DGrad, MaxPool3DGradGrad, MaxPool3DGradWithArgmax, MaxPoolGrad, MaxPoolGradGrad,
    MaxPoolGradGradWithArgmax, MaxPoolGradV1, MaxPoolGradWithArgmax, MaxPoolGradWithArgmaxV2, MaxUnpool2DGrad,
    MaxUnpool3DGrad,
)
from mindspore.ops.gradients.recurrent import GRUV2Grad, LSTMGrad
from mindspore.ops.gradients.resizing import (
    ResizeBicubicGrad, ResizeBilinearGrad, ResizeLinear1DGrad, ResizeNearestNeighborGrad, ResizeNearestNeighborV2Grad,
    ResizeV2Grad, ScaleAndTranslateGrad, UpsampleNearest3DGrad, UpsampleTrilinear3DGrad,
)
from mindspore.ops.gradients.sampling import (
    AffineGridGrad, DeformableOffsetsGrad, Dilation2DBackpropFilter, Dilation2DBackpropInput, FractionalAvgPoolGrad,
    FractionalMaxPool3DGradWithFixedKsize, FractionalMaxPoolGrad, FractionalMaxPoolGradWithFixedKsize,
    GridSampler2DGrad, GridSampler3DGrad, PSROIPoolingGrad, PsROIPoolingGrad, ROIAlignGrad,
)
from mindspore.ops.gradients.slicing import SliceGrad, StridedSliceGrad
from mindspore.ops.gradients.sparse import (
    SparseAddGrad, SparseFillEmptyRowsGrad, SparseSegmentMeanGrad, SparseSegmentSqrtNGrad, SparseSegmentSumGrad,
    SparseSliceGrad,
)

__all__ = [
    "ACosGrad", "AbsGrad", "AcoshGrad", "AdaptiveAvgPool2DGrad", "AdaptiveAvgPool3DGrad", "AdaptiveMaxPool2DGrad",
    "AdaptiveMaxPool3DGrad", "AffineGridGrad", "AsinGrad", "AsinhGrad", "AtanGrad", "AvgPool3DGrad", "AvgPoolGrad",
    "AvgPoolGradV1", "BatchNormGrad", "BatchNormGradGrad", "BiasAddGrad", "BinaryCrossEntropyGrad", "CdistGrad",
    "CholeskyGrad", "ConcatOffset", "Conv2DBackpropFilter", "Conv2DBackpropInput", "Conv3DBackpropFilter",
    "DeformableOffsetsGrad", "DepthwiseConv2dNativeBackpropFilter", "DepthwiseConv2dNativeBackpropInput",
    "Dilation2DBackpropFilter", "Dilation2DBackpropInput", "DropoutGrad", "EinsumGrad", "EluGrad", "FastGeLUGrad",
    "FlattenGrad", "FractionalAvgPoolGrad", "FractionalMaxPool3DGradWithFixedKsize", "FractionalMaxPoolGrad",
    "FractionalMaxPoolGradWithFixedKsize", "GRUV2Grad", "GatherDGrad", "GatherDGradV2", "GeLUGrad", "GluGrad",
    "GridSampler2DGrad", "GridSampler3DGrad", "HShrinkGrad", "HSigmoidGrad", "HSwishGrad", "IgammaGradA",
    "InstanceNormGrad", "InstanceNormV2Grad", "InvGrad", "KLDivLossGrad", "L2NormalizeGrad", "LRNGrad", "LSTMGrad",
    "LayerNormGrad", "LayerNormGradGrad", "LogSoftmaxGrad", "LogitGrad", "LuUnpackGrad", "MaskedSelectGrad",
    "MaxPool3DGrad", "MaxPool3DGradGrad", "MaxPool3DGradWithArgmax", "MaxPoolGrad", "MaxPoolGradGrad",
    "MaxPoolGradGradWithArgmax", "MaxPoolGradV1", "MaxPoolGradWithArgmax", "MaxPoolGradWithArgmaxV2", "MaxUnpool2DGrad",
    "MaxUnpool3DGrad", "MaximumGrad", "MaximumGradGrad", "MedianGrad", "MinimumGrad", "MinimumGradGrad",
    "MirrorPadGrad", "MultiMarginLossGrad", "MultilabelMarginLossGrad", "MvlgammaGrad", "NLLLossGrad", "PReLUGrad",
    "PSROIPoolingGrad", "PadV3Grad", "PdistGrad", "PsROIPoolingGrad", "ROIAlignGrad", "RandomGammaGrad", "ReLU6Grad",
    "ReciprocalGrad", "ReluGrad", "ReluGradV2", "ResizeBicubicGrad", "ResizeBilinearGrad", "ResizeLinear1DGrad",
    "ResizeNearestNeighborGrad", "ResizeNearestNeighborV2Grad", "ResizeV2Grad", "RmsNormGrad", "RsqrtGrad",
    "ScaleAndTranslateGrad", "SeluGrad", "SiLUGrad", "SigmoidCrossEntropyWithLogitsGrad", "SigmoidGrad", "SliceGrad",
    "SmoothL1LossGrad", "SoftMarginLossGrad", "SoftShrinkGrad", "SoftmaxGrad", "SoftplusGrad", "SparseAddGrad",
    "SparseFillEmptyRowsGrad", "SparseSegmentMeanGrad", "SparseSegmentSqrtNGrad", "SparseSegmentSumGrad",
    "SparseSliceGrad", "SqrtGrad", "StridedSliceGrad", "StridedSliceV2Grad", "TanhGrad", "TraceGrad",
    "UpsampleNearest3DGrad", "UpsampleTrilinear3DGrad",
]
