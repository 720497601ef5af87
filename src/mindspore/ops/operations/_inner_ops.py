"""Operators that MindSpore keeps out of its public list."""

from mindspore._paths import offer

__getattr__ = offer(__name__, "mindspore.ops.operations")

# The rest of this file is written by tools/exports.py.
# isort: split
from mindspore.ops.inner.dynamic import ConvertToDynamic, ErrorOnDynamicShapeInput, GpuConvertToDynamicShape
from mindspore.ops.inner.sequences import (
    InSequence,
    ListAppend,
    ListInsert,
    ListToTensor,
    ScalarAdd,
    ScalarDiv,
    ScalarEq,
    ScalarFloorDiv,
    ScalarGe,
    ScalarGt,
    ScalarLe,
    ScalarLt,
    ScalarMod,
    ScalarMul,
    ScalarPow,
    ScalarSub,
    SequenceAdd,
    SequenceAddN,
    SequenceCount,
    SequenceIndex,
    SequenceMax,
    SequenceMin,
    SequenceMul,
    SequenceSlice,
    SequenceSliceSetItem,
    SequenceStack,
    SequenceZerosLike,
    TensorToList,
    TensorToScalar,
    TupleToTensor,
)
from mindspore.ops.inner.updates import Lamb

__all__ = [
    "ConvertToDynamic",
    "ErrorOnDynamicShapeInput",
    "GpuConvertToDynamicShape",
    "InSequence",
    "Lamb",
    "ListAppend",
    "ListInsert",
    "ListToTensor",
    "ScalarAdd",
    "ScalarDiv",
    "ScalarEq",
    "ScalarFloorDiv",
    "ScalarGe",
    "ScalarGt",
    "ScalarLe",
    "ScalarLt",
    "ScalarMod",
    "ScalarMul",
    "ScalarPow",
    "ScalarSub",
    "SequenceAdd",
    "SequenceAddN",
    "SequenceCount",
    "SequenceIndex",
    "SequenceMax",
    "SequenceMin",
    "SequenceMul",
    "SequenceSlice",
    "SequenceSliceSetItem",
    "SequenceStack",
    "SequenceZerosLike",
    "TensorToList",
    "TensorToScalar",
    "TupleToTensor",
]
