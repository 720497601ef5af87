"""Operators as classes."""

from mindspore._paths import deferred
from mindspore.ops.operations import array_ops as array_ops

__getattr__ = deferred(
    __name__,
    {"identity": "mindspore.ops.functional"},
    "mindspore.ops.primitive",
    "mindspore.ops.internals.quantization",
    "mindspore.ops.internals.updates",
    "mindspore.ops.internals.arrays",
)

# The rest of this file is written by tools/exports.py.
# ruff: noqa: RUF022, RUF100
# isort: off
# fmt: off
from mindspore.ops.primitives.activation import (
    CeLU, Elu, FastGeLU, FastGelu, GLU, GeLU, Gelu, HShrink, HSigmoid, HSwish, LogSoftmax, LogSoftmaxExt, Mish, PReLU,
    ReLU, ReLU6, ReLUV2, ReLUV3, SeLU, SiLU, Sigmoid, SoftShrink, Softmax, Softplus, SoftplusExt, Softsign,
)
from mindspore.ops.primitives.adam_updates import (
    Adam, AdamNoUpdateParam, AdamWeightDecay, ApplyAdaMax, ApplyAdamWithAmsgrad, ApplyAdamWithAmsgradV2, FusedAdaFactor,
    FusedAdaFactorWithGlobalNorm, FusedCastAdamWeightDecay,
)
from mindspore.ops.primitives.agreement import ConfusionMatrix, EditDistance
from mindspore.ops.primitives.alignment import (
    CTCGreedyDecoder, CTCLoss, CTCLossV2, CTCLossV2Grad, NoRepeatNGram, RNNTLoss,
)
from mindspore.ops.primitives.arithmetic import (
    Abs, AccumulateNV2, Add, AddN, AddV2, Addcdiv, AddcdivExt, Addcmul, AddcmulExt, Angle, AssignAdd, AssignSub,
    Complex, ComplexAbs, Conj, Div, DivMod, DivNoNan, FloorDiv, FloorMod, Fmax, Fmin, Gcd, Heaviside, Imag, Inv, Lcm,
    Lerp, LerpScalar, Maximum, Minimum, Mod, Mul, MulNoNan, Neg, Polar, Pow, Real, RealDiv, Reciprocal, Sign, Square,
    SquaredDifference, Sub, TensorAdd, TruncateDiv, TruncateMod, Xdivy,
)
from mindspore.ops.primitives.array import (
    Assign, Cast, DType, Depend, DynamicShape, Identity, IdentityN, Load, Rank, ScalarCast, ScalarToArray,
    ScalarToTensor, Shape, Size, StopGradient, TensorShape, TupleToArray, TypeAs, UpdateState,
)
from mindspore.ops.primitives.blocks import (
    BatchToSpace, BatchToSpaceND, BatchToSpaceNDV2, ChannelShuffle, DepthToSpace, SpaceToBatch, SpaceToBatchND,
    SpaceToDepth,
)
from mindspore.ops.primitives.caches import CacheSwapTable, MapUniform, PadAndShift, SubAndFilter, UpdateCache
from mindspore.ops.primitives.communication import (
    AllGather, AllGatherV, AllReduce, AlltoAll, AlltoAllV, AlltoAllVC, Barrier, Broadcast, CollectiveGather,
    CollectiveScatter, NeighborExchange, Receive, Reduce, ReduceOp, ReduceScatter, ReduceScatterV, Send,
)
from mindspore.ops.primitives.control import (
    Assert, ControlDepend, DumpGradient, ForiLoop, GetNext, HookBackward, InsertGradientOf, Morph, MoveTo, Partial,
    Print, Scan, Switch, TensorDump, TensorToTuple, WhileLoop,
)
from mindspore.ops.primitives.convolution import (
    Conv2D, Conv2DBackpropInput, Conv2DTranspose, Conv3D, Conv3DBackpropInput, Conv3DTranspose, DepthwiseConv2dNative,
)
from mindspore.ops.primitives.creation import (
    Eye, Fill, FillV2, Fills, LinSpace, LogSpace, Meshgrid, OneHot, Ones, OnesLike, RaggedRange, Range, RangeV2,
    UnravelIndex, Zeros, ZerosLike,
)
from mindspore.ops.primitives.custom import Custom, PyFunc
from mindspore.ops.primitives.detection import (
    AdjustContrastv2, AdjustHue, AdjustSaturation, BoundingBoxDecode, BoundingBoxEncode, CheckValid,
    CombinedNonMaxSuppression, HSVToRGB, IOU, NMSWithMask, NonMaxSuppressionV3, NonMaxSuppressionWithOverlaps, RGBToHSV,
    SampleDistortedBoundingBoxV2,
)
from mindspore.ops.primitives.diagonals import (
    Diag, DiagPart, Diagonal, FillDiagonal, MatrixBandPart, MatrixDiagPartV3, MatrixDiagV3, MatrixSetDiagV3, Tril,
    TrilIndices, Triu, TriuIndices,
)
from mindspore.ops.primitives.elementary import (
    ACos, Acosh, Asin, Asinh, Atan, Atan2, Atanh, BesselI0, BesselI0e, BesselI1, BesselI1e, BesselJ0, BesselJ1,
    BesselK0, BesselK0e, BesselK1, BesselK1e, BesselY0, BesselY1, Betainc, Ceil, Cos, Cosh, Digamma, Erf, Erfc, Erfinv,
    Exp, Expm1, Floor, Hypot, Igamma, Igammac, Lgamma, Log, Log1p, Logit, Mvlgamma, Polygamma, Rint, Round, Rsqrt, Sin,
    Sinc, Sinh, Sqrt, Tan, Tanh, Trunc, Xlogy, Zeta,
)
from mindspore.ops.primitives.factorizations import (
    Cholesky, CholeskyInverse, CholeskySolve, Eig, Eigh, Geqrf, LogMatrixDeterminant, Lstsq, Lu, LuSolve, LuUnpack,
    MatrixDeterminant, MatrixExp, MatrixInverse, MatrixLogarithm, MatrixPower, MatrixSolve, MatrixSolveLs,
    MatrixTriangularSolve, Orgqr, Ormqr, Qr, SelfAdjointEig, Svd, TridiagonalSolve,
)
from mindspore.ops.primitives.floats import AllFinite, CheckNumerics, Eps, FloatStatus, NanToNum, NextAfter
from mindspore.ops.primitives.formats import ConcatOffsetV1, DataFormatDimMap, DataFormatVecPermute
from mindspore.ops.primitives.fourier import FFTWithSize, STFT
from mindspore.ops.primitives.fractional import (
    FractionalAvgPool, FractionalMaxPool, FractionalMaxPool3DWithFixedKsize, FractionalMaxPoolWithFixedKsize,
)
from mindspore.ops.primitives.indexing import (
    Gather, GatherD, GatherNd, GatherV2, MaskedFill, MaskedScatter, MaskedSelect, NonZero, ReverseSequence, SegmentMax,
    SegmentMean, SegmentMin, SegmentProd, SegmentSum, SparseGatherV2, UnsortedSegmentMax, UnsortedSegmentMin,
    UnsortedSegmentProd, UnsortedSegmentSum,
)
from mindspore.ops.primitives.layers import (
    BiasAdd, Dense, Dropout, Dropout2D, Dropout3D, DropoutDoMask, DropoutGenMask, Embedding, EmbeddingLookup,
)
from mindspore.ops.primitives.linalg import (
    BatchMatMul, Cdist, Cross, Einsum, EuclideanNorm, Ger, LpNorm, MatMul, NuclearNorm, Pdist, Renorm, Trace,
    TridiagonalMatMul,
)
from mindspore.ops.primitives.logic import (
    ApproximateEqual, BitwiseAnd, BitwiseOr, BitwiseXor, CompareAndBitpack, Equal, Greater, GreaterEqual, Invert,
    IsClose, IsFinite, IsInf, IsNan, LeftShift, Less, LessEqual, LogicalAnd, LogicalNot, LogicalOr, LogicalXor,
    NotEqual, PopulationCount, RightShift, Select,
)
from mindspore.ops.primitives.loss import (
    BCEWithLogitsLoss, BinaryCrossEntropy, KLDivLoss, L2Loss, MSELossExt, MultiMarginLoss, MultilabelMarginLoss,
    NLLLoss, SigmoidCrossEntropyWithLogits, SmoothL1Loss, SoftMarginLoss, SoftmaxCrossEntropyWithLogits,
    SparseSoftmaxCrossEntropyWithLogits, SparseSoftmaxCrossEntropyWithLogitsV2, TripletMarginLoss,
)
from mindspore.ops.primitives.normalization import (
    BatchNorm, FusedBatchNorm, FusedBatchNormEx, GroupNorm, InstanceNorm, InstanceNormV2, L2Normalize, LRN, LayerNorm,
    LayerNormExt, LayerNormV3, RmsNorm,
)
from mindspore.ops.primitives.overflow import (
    NPUAllocFloatStatus, NPUClearFloatStatus, NPUClearFloatStatusV2, NPUGetFloatStatus, NPUGetFloatStatusV2,
)
from mindspore.ops.primitives.padding import MirrorPad, Pad, PadV3, Padding
from mindspore.ops.primitives.patches import (
    Col2Im, DeformableOffsets, Dilation2D, ExtractImagePatches, ExtractVolumePatches, Im2Col,
)
from mindspore.ops.primitives.pooling import (
    AdaptiveAvgPool2D, AdaptiveAvgPool3D, AdaptiveMaxPool2D, AdaptiveMaxPool3D, AvgPool, AvgPool3D, AvgPoolV1, MaxPool,
    MaxPool3D, MaxPool3DWithArgmax, MaxPoolV1, MaxPoolWithArgmax, MaxPoolWithArgmaxV2, MaxUnpool2D, MaxUnpool3D,
)
from mindspore.ops.primitives.random import (
    Bernoulli, Cauchy, ComputeAccidentalHits, Gamma, LogNormalReverse, LogUniformCandidateSampler, Multinomial,
    MultinomialWithReplacement, NonDeterministicInts, ParameterizedTruncatedNormal, Poisson, RandomCategorical,
    RandomChoiceWithMask, RandomGamma, RandomPoisson, RandomShuffle, Randperm, RandpermV2, StandardLaplace,
    StandardNormal, TruncatedNormal, Uniform, UniformCandidateSampler, UniformInt, UniformReal,
)
from mindspore.ops.primitives.recurrent import DynamicGRUV2, DynamicRNN, LSTM
from mindspore.ops.primitives.reduction import (
    ArgMaxWithValue, ArgMinWithValue, Argmax, Argmin, ReduceAll, ReduceAny, ReduceMax, ReduceMean, ReduceMin,
    ReduceProd, ReduceSum,
)
from mindspore.ops.primitives.replay import BufferAppend, BufferGetItem, BufferSample
from mindspore.ops.primitives.resizing import (
    ResizeArea, ResizeBicubic, ResizeBilinear, ResizeBilinearV2, ResizeLinear1D, ResizeNearestNeighbor,
    ResizeNearestNeighborV2, ResizeV2, ScaleAndTranslate, UpsampleBilinear2D, UpsampleLinear1D, UpsampleNearest1D,
    UpsampleNearest2D, UpsampleNearest3D, UpsampleTrilinear3D,
)
from mindspore.ops.primitives.scattering import (
    IndexAdd, IndexFill, IndexPut, InplaceAdd, InplaceIndexAdd, InplaceSub, InplaceUpdate, InplaceUpdateV2, ScatterAdd,
    ScatterAddWithAxis, ScatterDiv, ScatterMax, ScatterMin, ScatterMul, ScatterNd, ScatterNdAdd, ScatterNdDiv,
    ScatterNdMax, ScatterNdMin, ScatterNdMul, ScatterNdSub, ScatterNdUpdate, ScatterNonAliasingAdd, ScatterSub,
    ScatterUpdate, TensorScatterAdd, TensorScatterDiv, TensorScatterElements, TensorScatterElementsExt,
    TensorScatterMax, TensorScatterMin, TensorScatterMul, TensorScatterSub, TensorScatterUpdate,
)
from mindspore.ops.primitives.shape import (
    BroadcastTo, Concat, Expand, ExpandDims, Flatten, Pack, ParallelConcat, Reshape, ReverseV2, Roll, Split, SplitV,
    Squeeze, Stack, Tile, TransShape, Transpose, TransposeExtView, TransposeView, Unpack, Unsqueeze, Unstack,
)
from mindspore.ops.primitives.slicing import Slice, StridedSlice
from mindspore.ops.primitives.sorting import (
    Bucketize, InTopK, InvertPermutation, ListDiff, LowerBound, NthElement, SearchSorted, Sort, TopK, TopkExt, Unique,
    UniqueConsecutive, UniqueWithPad, UpperBound,
)
from mindspore.ops.primitives.sparse import (
    Coalesce, DenseToDenseSetOperation, DenseToSparseSetOperation, RaggedTensorToSparse, RaggedTensorToTensor, SetSize,
    SparseAdd, SparseAddmm, SparseConcat, SparseCountSparseOutput, SparseCross, SparseDenseCwiseAdd,
    SparseDenseCwiseDiv, SparseDenseCwiseMul, SparseFillEmptyRows, SparseReorder, SparseReshape, SparseSlice,
    SparseSoftmax, SparseSparseMaximum, SparseSparseMinimum, SparseSplit, SparseTensorDenseAdd, SparseTensorDenseMatmul,
    SparseToDense, SparseToDenseV2, Sspaddmm,
)
from mindspore.ops.primitives.sparse_matrices import (
    COO2CSR, CSR2COO, CSRDiv, CSRGather, CSRMM, CSRMV, CSRMul, CSRReduceSum, CSRSparseMatrixToDense,
    CSRSparseMatrixToSparseTensor, DenseToCSRSparseMatrix, SparseMatrixAdd, SparseMatrixMatMul, SparseMatrixNNZ,
    SparseMatrixOrderingAMD, SparseMatrixSoftmax, SparseMatrixSparseMatMul, SparseMatrixTranspose,
    SparseTensorToCSRSparseMatrix,
)
from mindspore.ops.primitives.sparse_segments import (
    SparseSegmentMean, SparseSegmentMeanWithNumSegments, SparseSegmentSqrtN, SparseSegmentSqrtNWithNumSegments,
    SparseSegmentSum, SparseSegmentSumWithNumSegments,
)
from mindspore.ops.primitives.sparse_updates import (
    FusedSparseAdam, FusedSparseFtrl, FusedSparseLazyAdam, FusedSparseProximalAdagrad, SparseApplyAdadelta,
    SparseApplyAdagrad, SparseApplyAdagradDA, SparseApplyAdagradV2, SparseApplyCenteredRMSProp, SparseApplyFtrl,
    SparseApplyFtrlV2, SparseApplyMomentum, SparseApplyProximalAdagrad, SparseApplyProximalGradientDescent,
    SparseApplyRMSProp,
)
from mindspore.ops.primitives.statistics import (
    Bincount, CountNonZero, CumProd, CumSum, Cummax, Cummin, CumulativeLogsumexp, EqualCount, Histogram,
    HistogramFixedWidth, Median, Quantile, ReduceStd, SquareSumAll,
)
from mindspore.ops.primitives.summaries import HistogramSummary, ImageSummary, ScalarSummary, TensorSummary
from mindspore.ops.primitives.tapers import BartlettWindow, BlackmanWindow, HammingWindow
from mindspore.ops.primitives.transposes import ConjugateTranspose
from mindspore.ops.primitives.updates import (
    ApplyAdadelta, ApplyAdagrad, ApplyAdagradDA, ApplyAdagradV2, ApplyAddSign, ApplyCenteredRMSProp, ApplyFtrl,
    ApplyGradientDescent, ApplyKerasMomentum, ApplyMomentum, ApplyPowerSign, ApplyProximalAdagrad,
    ApplyProximalGradientDescent, ApplyRMSProp, FusedWeightScaleApplyMomentum, LARSUpdate, SGD,
)
from mindspore.ops.primitives.warping import (
    AffineGrid, CropAndResize, CropAndResizeGradBoxes, CropAndResizeGradImage, ExtractGlimpse, GridSampler2D,
    GridSampler3D, PSROIPooling, ROIAlign,
)

__all__ = [
    "ACos", "Abs", "AccumulateNV2", "Acosh", "Adam", "AdamNoUpdateParam", "AdamWeightDecay", "AdaptiveAvgPool2D",
    "AdaptiveAvgPool3D", "AdaptiveMaxPool2D", "AdaptiveMaxPool3D", "Add", "AddN", "AddV2", "Addcdiv", "AddcdivExt",
    "Addcmul", "AddcmulExt", "AdjustContrastv2", "AdjustHue", "AdjustSaturation", "AffineGrid", "AllFinite",
    "AllGather", "AllGatherV", "AllReduce", "AlltoAll", "AlltoAllV", "AlltoAllVC", "Angle", "ApplyAdaMax",
    "ApplyAdadelta", "ApplyAdagrad", "ApplyAdagradDA", "ApplyAdagradV2", "ApplyAdamWithAmsgrad",
    "ApplyAdamWithAmsgradV2", "ApplyAddSign", "ApplyCenteredRMSProp", "ApplyFtrl", "ApplyGradientDescent",
    "ApplyKerasMomentum", "ApplyMomentum", "ApplyPowerSign", "ApplyProximalAdagrad", "ApplyProximalGradientDescent",
    "ApplyRMSProp", "ApproximateEqual", "ArgMaxWithValue", "ArgMinWithValue", "Argmax", "Argmin", "Asin", "Asinh",
    "Assert", "Assign", "AssignAdd", "AssignSub", "Atan", "Atan2", "Atanh", "AvgPool", "AvgPool3D", "AvgPoolV1",
    "BCEWithLogitsLoss", "Barrier", "BartlettWindow", "BatchMatMul", "BatchNorm", "BatchToSpace", "BatchToSpaceND",
    "BatchToSpaceNDV2", "Bernoulli", "BesselI0", "BesselI0e", "BesselI1", "BesselI1e", "BesselJ0", "BesselJ1",
    "BesselK0", "BesselK0e", "BesselK1", "BesselK1e", "BesselY0", "BesselY1", "Betainc", "BiasAdd",
    "BinaryCrossEntropy", "Bincount", "BitwiseAnd", "BitwiseOr", "BitwiseXor", "BlackmanWindow", "BoundingBoxDecode",
    "BoundingBoxEncode", "Broadcast", "BroadcastTo", "Bucketize", "BufferAppend", "BufferGetItem", "BufferSample",
    "COO2CSR", "CSR2COO", "CSRDiv", "CSRGather", "CSRMM", "CSRMV", "CSRMul", "CSRReduceSum", "CSRSparseMatrixToDense",
    "CSRSparseMatrixToSparseTensor", "CTCGreedyDecoder", "CTCLoss", "CTCLossV2", "CTCLossV2Grad", "CacheSwapTable",
    "Cast", "Cauchy", "Cdist", "CeLU", "Ceil", "ChannelShuffle", "CheckNumerics", "CheckValid", "Cholesky",
    "CholeskyInverse", "CholeskySolve", "Coalesce", "Col2Im", "CollectiveGather", "CollectiveScatter",
    "CombinedNonMaxSuppression", "CompareAndBitpack", "Complex", "ComplexAbs", "ComputeAccidentalHits", "Concat",
    "ConcatOffsetV1", "ConfusionMatrix", "Conj", "ConjugateTranspose", "ControlDepend", "Conv2D", "Conv2DBackpropInput",
    "Conv2DTranspose", "Conv3D", "Conv3DBackpropInput", "Conv3DTranspose", "Cos", "Cosh", "CountNonZero",
    "CropAndResize", "CropAndResizeGradBoxes", "CropAndResizeGradImage", "Cross", "CumProd", "CumSum", "Cummax",
    "Cummin", "CumulativeLogsumexp", "Custom", "DType", "DataFormatDimMap", "DataFormatVecPermute", "DeformableOffsets",
    "Dense", "DenseToCSRSparseMatrix", "DenseToDenseSetOperation", "DenseToSparseSetOperation", "Depend",
    "DepthToSpace", "DepthwiseConv2dNative", "Diag", "DiagPart", "Diagonal", "Digamma", "Dilation2D", "Div", "DivMod",
    "DivNoNan", "Dropout", "Dropout2D", "Dropout3D", "DropoutDoMask", "DropoutGenMask", "DumpGradient", "DynamicGRUV2",
    "DynamicRNN", "DynamicShape", "EditDistance", "Eig", "Eigh", "Einsum", "Elu", "Embedding", "EmbeddingLookup", "Eps",
    "Equal", "EqualCount", "Erf", "Erfc", "Erfinv", "EuclideanNorm", "Exp", "Expand", "ExpandDims", "Expm1",
    "ExtractGlimpse", "ExtractImagePatches", "ExtractVolumePatches", "Eye", "FFTWithSize", "FastGeLU", "FastGelu",
    "Fill", "FillDiagonal", "FillV2", "Fills", "Flatten", "FloatStatus", "Floor", "FloorDiv", "FloorMod", "Fmax",
    "Fmin", "ForiLoop", "FractionalAvgPool", "FractionalMaxPool", "FractionalMaxPool3DWithFixedKsize",
    "FractionalMaxPoolWithFixedKsize", "FusedAdaFactor", "FusedAdaFactorWithGlobalNorm", "FusedBatchNorm",
    "FusedBatchNormEx", "FusedCastAdamWeightDecay", "FusedSparseAdam", "FusedSparseFtrl", "FusedSparseLazyAdam",
    "FusedSparseProximalAdagrad", "FusedWeightScaleApplyMomentum", "GLU", "Gamma", "Gather", "GatherD", "GatherNd",
    "GatherV2", "Gcd", "GeLU", "Gelu", "Geqrf", "Ger", "GetNext", "Greater", "GreaterEqual", "GridSampler2D",
    "GridSampler3D", "GroupNorm", "HSVToRGB", "HShrink", "HSigmoid", "HSwish", "HammingWindow", "Heaviside",
    "Histogram", "HistogramFixedWidth", "HistogramSummary", "HookBackward", "Hypot", "IOU", "Identity", "IdentityN",
    "Igamma", "Igammac", "Im2Col", "Imag", "ImageSummary", "InTopK", "IndexAdd", "IndexFill", "IndexPut", "InplaceAdd",
    "InplaceIndexAdd", "InplaceSub", "InplaceUpdate", "InplaceUpdateV2", "InsertGradientOf", "InstanceNorm",
    "InstanceNormV2", "Inv", "Invert", "InvertPermutation", "IsClose", "IsFinite", "IsInf", "IsNan", "KLDivLoss",
    "L2Loss", "L2Normalize", "LARSUpdate", "LRN", "LSTM", "LayerNorm", "LayerNormExt", "LayerNormV3", "Lcm",
    "LeftShift", "Lerp", "LerpScalar", "Less", "LessEqual", "Lgamma", "LinSpace", "ListDiff", "Load", "Log", "Log1p",
    "LogMatrixDeterminant", "LogNormalReverse", "LogSoftmax", "LogSoftmaxExt", "LogSpace", "LogUniformCandidateSampler",
    "LogicalAnd", "LogicalNot", "LogicalOr", "LogicalXor", "Logit", "LowerBound", "LpNorm", "Lstsq", "Lu", "LuSolve",
    "LuUnpack", "MSELossExt", "MapUniform", "MaskedFill", "MaskedScatter", "MaskedSelect", "MatMul", "MatrixBandPart",
    "MatrixDeterminant", "MatrixDiagPartV3", "MatrixDiagV3", "MatrixExp", "MatrixInverse", "MatrixLogarithm",
    "MatrixPower", "MatrixSetDiagV3", "MatrixSolve", "MatrixSolveLs", "MatrixTriangularSolve", "MaxPool", "MaxPool3D",
    "MaxPool3DWithArgmax", "MaxPoolV1", "MaxPoolWithArgmax", "MaxPoolWithArgmaxV2", "MaxUnpool2D", "MaxUnpool3D",
    "Maximum", "Median", "Meshgrid", "Minimum", "MirrorPad", "Mish", "Mod", "Morph", "MoveTo", "Mul", "MulNoNan",
    "MultiMarginLoss", "MultilabelMarginLoss", "Multinomial", "MultinomialWithReplacement", "Mvlgamma", "NLLLoss",
    "NMSWithMask", "NPUAllocFloatStatus", "NPUClearFloatStatus", "NPUClearFloatStatusV2", "NPUGetFloatStatus",
    "NPUGetFloatStatusV2", "NanToNum", "Neg", "NeighborExchange", "NextAfter", "NoRepeatNGram", "NonDeterministicInts",
    "NonMaxSuppressionV3", "NonMaxSuppressionWithOverlaps", "NonZero", "NotEqual", "NthElement", "NuclearNorm",
    "OneHot", "Ones", "OnesLike", "Orgqr", "Ormqr", "PReLU", "PSROIPooling", "Pack", "Pad", "PadAndShift", "PadV3",
    "Padding", "ParallelConcat", "ParameterizedTruncatedNormal", "Partial", "Pdist", "Poisson", "Polar", "Polygamma",
    "PopulationCount", "Pow", "Print", "PyFunc", "Qr", "Quantile", "RGBToHSV", "RNNTLoss", "ROIAlign", "RaggedRange",
    "RaggedTensorToSparse", "RaggedTensorToTensor", "RandomCategorical", "RandomChoiceWithMask", "RandomGamma",
    "RandomPoisson", "RandomShuffle", "Randperm", "RandpermV2", "Range", "RangeV2", "Rank", "ReLU", "ReLU6", "ReLUV2",
    "ReLUV3", "Real", "RealDiv", "Receive", "Reciprocal", "Reduce", "ReduceAll", "ReduceAny", "ReduceMax", "ReduceMean",
    "ReduceMin", "ReduceOp", "ReduceProd", "ReduceScatter", "ReduceScatterV", "ReduceStd", "ReduceSum", "Renorm",
    "Reshape", "ResizeArea", "ResizeBicubic", "ResizeBilinear", "ResizeBilinearV2", "ResizeLinear1D",
    "ResizeNearestNeighbor", "ResizeNearestNeighborV2", "ResizeV2", "ReverseSequence", "ReverseV2", "RightShift",
    "Rint", "RmsNorm", "Roll", "Round", "Rsqrt", "SGD", "STFT", "SampleDistortedBoundingBoxV2", "ScalarCast",
    "ScalarSummary", "ScalarToArray", "ScalarToTensor", "ScaleAndTranslate", "Scan", "ScatterAdd", "ScatterAddWithAxis",
    "ScatterDiv", "ScatterMax", "ScatterMin", "ScatterMul", "ScatterNd", "ScatterNdAdd", "ScatterNdDiv", "ScatterNdMax",
    "ScatterNdMin", "ScatterNdMul", "ScatterNdSub", "ScatterNdUpdate", "ScatterNonAliasingAdd", "ScatterSub",
    "ScatterUpdate", "SeLU", "SearchSorted", "SegmentMax", "SegmentMean", "SegmentMin", "SegmentProd", "SegmentSum",
    "Select", "SelfAdjointEig", "Send", "SetSize", "Shape", "SiLU", "Sigmoid", "SigmoidCrossEntropyWithLogits", "Sign",
    "Sin", "Sinc", "Sinh", "Size", "Slice", "SmoothL1Loss", "SoftMarginLoss", "SoftShrink", "Softmax",
    "SoftmaxCrossEntropyWithLogits", "Softplus", "SoftplusExt", "Softsign", "Sort", "SpaceToBatch", "SpaceToBatchND",
    "SpaceToDepth", "SparseAdd", "SparseAddmm", "SparseApplyAdadelta", "SparseApplyAdagrad", "SparseApplyAdagradDA",
    "SparseApplyAdagradV2", "SparseApplyCenteredRMSProp", "SparseApplyFtrl", "SparseApplyFtrlV2", "SparseApplyMomentum",
    "SparseApplyProximalAdagrad", "SparseApplyProximalGradientDescent", "SparseApplyRMSProp", "SparseConcat",
    "SparseCountSparseOutput", "SparseCross", "SparseDenseCwiseAdd", "SparseDenseCwiseDiv", "SparseDenseCwiseMul",
    "SparseFillEmptyRows", "SparseGatherV2", "SparseMatrixAdd", "SparseMatrixMatMul", "SparseMatrixNNZ",
    "SparseMatrixOrderingAMD", "SparseMatrixSoftmax", "SparseMatrixSparseMatMul", "SparseMatrixTranspose",
    "SparseReorder", "SparseReshape", "SparseSegmentMean", "SparseSegmentMeanWithNumSegments", "SparseSegmentSqrtN",
    "SparseSegmentSqrtNWithNumSegments", "SparseSegmentSum", "SparseSegmentSumWithNumSegments", "SparseSlice",
    "SparseSoftmax", "SparseSoftmaxCrossEntropyWithLogits", "SparseSoftmaxCrossEntropyWithLogitsV2",
    "SparseSparseMaximum", "SparseSparseMinimum", "SparseSplit", "SparseTensorDenseAdd", "SparseTensorDenseMatmul",
    "SparseTensorToCSRSparseMatrix", "SparseToDense", "SparseToDenseV2", "Split", "SplitV", "Sqrt", "Square",
    "SquareSumAll", "SquaredDifference", "Squeeze", "Sspaddmm", "Stack", "StandardLaplace", "StandardNormal",
    "StopGradient", "StridedSlice", "Sub", "SubAndFilter", "Svd", "Switch", "Tan", "Tanh", "TensorAdd", "TensorDump",
    "TensorScatterAdd", "TensorScatterDiv", "TensorScatterElements", "TensorScatterElementsExt", "TensorScatterMax",
    "TensorScatterMin", "TensorScatterMul", "TensorScatterSub", "TensorScatterUpdate", "TensorShape", "TensorSummary",
    "TensorToTuple", "Tile", "TopK", "TopkExt", "Trace", "TransShape", "Transpose", "TransposeExtView", "TransposeView",
    "TridiagonalMatMul", "TridiagonalSolve", "Tril", "TrilIndices", "TripletMarginLoss", "Triu", "TriuIndices", "Trunc",
    "TruncateDiv", "TruncateMod", "TruncatedNormal", "TupleToArray", "TypeAs", "Uniform", "UniformCandidateSampler",
    "UniformInt", "UniformReal", "Unique", "UniqueConsecutive", "UniqueWithPad", "Unpack", "UnravelIndex",
    "UnsortedSegmentMax", "UnsortedSegmentMin", "UnsortedSegmentProd", "UnsortedSegmentSum", "Unsqueeze", "Unstack",
    "UpdateCache", "UpdateState", "UpperBound", "UpsampleBilinear2D", "UpsampleLinear1D", "UpsampleNearest1D",
    "UpsampleNearest2D", "UpsampleNearest3D", "UpsampleTrilinear3D", "WhileLoop", "Xdivy", "Xlogy", "Zeros",
    "ZerosLike", "Zeta",
]
