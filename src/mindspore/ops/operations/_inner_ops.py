"""Operators that MindSpore keeps out of its public list."""

from mindspore._paths import offer

__getattr__ = offer(__name__, "mindspore.ops.operations")

# The rest of this file is written by tools/exports.py.
# ruff: noqa: RUF022, RUF100
# isort: off
# fmt: off
from mindspore.ops.internals.arrays import (
    ArgminV2, DetTriangle, DynamicBroadcastGradientArgs, DynamicBroadcastTo, DynamicStitch, FlattenConcat, MatrixDiag,
    MatrixDiagPart, MatrixSetDiag, SameTypeShape, SequenceMask, StridedSliceV2, TensorCopySlices, TileSize,
)
from mindspore.ops.internals.dynamic import ConvertToDynamic, ErrorOnDynamicShapeInput, GpuConvertToDynamicShape
from mindspore.ops.internals.experience import (
    DiscountedReturn, PriorityReplayBufferCreate, PriorityReplayBufferDestroy, PriorityReplayBufferPush,
    PriorityReplayBufferSample, PriorityReplayBufferUpdate, ReservoirReplayBufferCreate, ReservoirReplayBufferDestroy,
    ReservoirReplayBufferPush, ReservoirReplayBufferSample,
)
from mindspore.ops.internals.extended_math import (
    AcosExt, AcoshExt, AddExt, AddScalar, AnyExt, ArgMaxExt, ArgMinExt, AsinExt, AsinhExt, Atan2Ext, AtanExt,
    BitwiseAndScalar, BitwiseAndTensor, BitwiseNot, BitwiseOrScalar, BitwiseOrTensor, BitwiseXorScalar,
    BitwiseXorTensor, ClampScalar, ClampTensor, CumminExt, CumsumExt, DivMods, Divs, EqScalar, Exp2, FloorDivScalar,
    FmodScalar, FmodTensor, Frac, GreaterEqualScalar, HistcExt, IsNegInf, LessScalar, Log10, Log2, LogAddExp,
    LogAddExp2, LogSumExp, Max, MaxDim, MeanExt, MedianDim, MedianExt, Min, MinDim, Muls, Nansum, PowScalarTensor,
    PowTensorScalar, ProdExt, RemainderScalarTensor, RemainderTensorScalar, RemainderTensorTensor, SelectV2, Std,
    StdMean, SubExt, SubScalar, SumExt, Var, VarMean, XLogYScalarOther, XLogYScalarSelf,
)
from mindspore.ops.internals.images import DynamicResizeNearestNeighbor, PsROIPooling
from mindspore.ops.internals.introspection import (
    CheckBprop, IsConstant, IsInstance, IsParameter, IsSubClass, MixedPrecisionCast,
)
from mindspore.ops.internals.math import AllFinite, Centralization, ClipByNorm, ConfusionMulGrad, Cummin
from mindspore.ops.internals.quantization import (
    BatchNormFold, BatchNormFold2, BatchNormFold2Grad, BatchNormFoldGrad, CorrectionMul, CorrectionMulGrad,
    FakeLearnedScaleQuantPerChannel, FakeLearnedScaleQuantPerChannelGrad, FakeLearnedScaleQuantPerLayer,
    FakeLearnedScaleQuantPerLayerGrad, FakeQuantPerChannel, FakeQuantPerChannelGrad, FakeQuantPerLayer,
    FakeQuantPerLayerGrad, FakeQuantWithMinMaxVars, FakeQuantWithMinMaxVarsPerChannel, MinMaxUpdatePerChannel,
    MinMaxUpdatePerLayer,
)
from mindspore.ops.internals.recurrent import CudnnGRU, GRUV2, LSTMV2
from mindspore.ops.internals.scalar import (
    BoolNot, ScalarBool, ScalarFloordiv, ScalarLog, ScalarMax, ScalarMin, ScalarUadd, ScalarUsub, bit_and, bit_or,
    bool_not, scalar_eq, scalar_ge, scalar_gt, scalar_le, scalar_lt,
)
from mindspore.ops.internals.sequences import (
    InSequence, ListAppend, ListInsert, ListToTensor, ScalarAdd, ScalarDiv, ScalarEq, ScalarFloorDiv, ScalarGe,
    ScalarGt, ScalarLe, ScalarLt, ScalarMod, ScalarMul, ScalarPow, ScalarSub, SequenceAdd, SequenceAddN, SequenceCount,
    SequenceIndex, SequenceMax, SequenceMin, SequenceMul, SequenceSlice, SequenceSliceSetItem, SequenceStack,
    SequenceZerosLike, TensorToList, TensorToScalar, TupleToTensor,
)
from mindspore.ops.internals.series import Rolling, Shift
from mindspore.ops.internals.updates import (
    BatchAssign, DynamicAssign, Lamb, LambApplyOptimizerAssign, LambApplyWeightAssign, ScaleGrad,
)

__all__ = [
    "AcosExt", "AcoshExt", "AddExt", "AddScalar", "AllFinite", "AnyExt", "ArgMaxExt", "ArgMinExt", "ArgminV2",
    "AsinExt", "AsinhExt", "Atan2Ext", "AtanExt", "BatchAssign", "BatchNormFold", "BatchNormFold2",
    "BatchNormFold2Grad", "BatchNormFoldGrad", "BitwiseAndScalar", "BitwiseAndTensor", "BitwiseNot", "BitwiseOrScalar",
    "BitwiseOrTensor", "BitwiseXorScalar", "BitwiseXorTensor", "BoolNot", "Centralization", "CheckBprop", "ClampScalar",
    "ClampTensor", "ClipByNorm", "ConfusionMulGrad", "ConvertToDynamic", "CorrectionMul", "CorrectionMulGrad",
    "CudnnGRU", "Cummin", "CumminExt", "CumsumExt", "DetTriangle", "DiscountedReturn", "DivMods", "Divs",
    "DynamicAssign", "DynamicBroadcastGradientArgs", "DynamicBroadcastTo", "DynamicResizeNearestNeighbor",
    "DynamicStitch", "EqScalar", "ErrorOnDynamicShapeInput", "Exp2", "FakeLearnedScaleQuantPerChannel",
    "FakeLearnedScaleQuantPerChannelGrad", "FakeLearnedScaleQuantPerLayer", "FakeLearnedScaleQuantPerLayerGrad",
    "FakeQuantPerChannel", "FakeQuantPerChannelGrad", "FakeQuantPerLayer", "FakeQuantPerLayerGrad",
    "FakeQuantWithMinMaxVars", "FakeQuantWithMinMaxVarsPerChannel", "FlattenConcat", "FloorDivScalar", "FmodScalar",
    "FmodTensor", "Frac", "GRUV2", "GpuConvertToDynamicShape", "GreaterEqualScalar", "HistcExt", "InSequence",
    "IsConstant", "IsInstance", "IsNegInf", "IsParameter", "IsSubClass", "LSTMV2", "Lamb", "LambApplyOptimizerAssign",
    "LambApplyWeightAssign", "LessScalar", "ListAppend", "ListInsert", "ListToTensor", "Log10", "Log2", "LogAddExp",
    "LogAddExp2", "LogSumExp", "MatrixDiag", "MatrixDiagPart", "MatrixSetDiag", "Max", "MaxDim", "MeanExt", "MedianDim",
    "MedianExt", "Min", "MinDim", "MinMaxUpdatePerChannel", "MinMaxUpdatePerLayer", "MixedPrecisionCast", "Muls",
    "Nansum", "PowScalarTensor", "PowTensorScalar", "PriorityReplayBufferCreate", "PriorityReplayBufferDestroy",
    "PriorityReplayBufferPush", "PriorityReplayBufferSample", "PriorityReplayBufferUpdate", "ProdExt", "PsROIPooling",
    "RemainderScalarTensor", "RemainderTensorScalar", "RemainderTensorTensor", "ReservoirReplayBufferCreate",
    "ReservoirReplayBufferDestroy", "ReservoirReplayBufferPush", "ReservoirReplayBufferSample", "Rolling",
    "SameTypeShape", "ScalarAdd", "ScalarBool", "ScalarDiv", "ScalarEq", "ScalarFloorDiv", "ScalarFloordiv", "ScalarGe",
    "ScalarGt", "ScalarLe", "ScalarLog", "ScalarLt", "ScalarMax", "ScalarMin", "ScalarMod", "ScalarMul", "ScalarPow",
    "ScalarSub", "ScalarUadd", "ScalarUsub", "ScaleGrad", "SelectV2", "SequenceAdd", "SequenceAddN", "SequenceCount",
    "SequenceIndex", "SequenceMask", "SequenceMax", "SequenceMin", "SequenceMul", "SequenceSlice",
    "SequenceSliceSetItem", "SequenceStack", "SequenceZerosLike", "Shift", "Std", "StdMean", "StridedSliceV2", "SubExt",
    "SubScalar", "SumExt", "TensorCopySlices", "TensorToList", "TensorToScalar", "TileSize", "TupleToTensor", "Var",
    "VarMean", "XLogYScalarOther", "XLogYScalarSelf", "bit_and", "bit_or", "bool_not", "scalar_eq", "scalar_ge",
    "scalar_gt", "scalar_le", "scalar_lt",
]
