"""Dtypes and constants."""

from __future__ import annotations

import functools
import math
from typing import Any

from mindspore.common.tensor import Tensor
from mindspore.numpy._conversion import array_of, dtype_of
from sporeling.base import dtypes, promotion
from sporeling.base.dtypes import DType

bool_ = dtypes.bool_
int8 = dtypes.int8
int16 = dtypes.int16
int32 = int_ = dtypes.int32
int64 = dtypes.int64
uint8 = dtypes.uint8
uint16 = dtypes.uint16
uint32 = uint = dtypes.uint32
uint64 = dtypes.uint64
float16 = dtypes.float16
float32 = float_ = dtypes.float32
float64 = dtypes.float64
numeric_types = ["int_", "uint", "float_", "bool_", *sorted(dtype.name for dtype in dtypes.REAL - {dtypes.bfloat16})]

inf = PINF = math.inf
NINF = -math.inf
nan = math.nan
pi = math.pi


def promote_types(type1: Any, type2: Any) -> DType:
    """Return the dtype in which tensors of two dtypes meet."""
    return promotion.promote(dtype_of("promote_types", type1), dtype_of("promote_types", type2))


def result_type(*arrays_and_dtypes: Any) -> DType:
    """Return the dtype in which all the arguments meet. Here Python numbers count in full."""
    if not arrays_and_dtypes:
        raise ValueError("For 'result_type', at least one array or dtype is needed.")
    data = Tensor, int, float, complex, list, tuple
    found = [array_of(x).dtype if isinstance(x, data) else dtype_of("result_type", x) for x in arrays_and_dtypes]
    return functools.reduce(promotion.promote, found)
