"""The dtype of a result, given the dtypes of its operands."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache, reduce

import numpy as np

from sporeling.base import dtypes
from sporeling.base.dtypes import DType, Kind

SCALAR_DEFAULTS: dict[type, DType] = {
    bool: dtypes.bool_,
    int: dtypes.int64,
    float: dtypes.float32,
    complex: dtypes.complex64,
}


@cache
def promote(left: DType, right: DType) -> DType:
    """Return the dtype in which tensors of two dtypes meet."""
    if left is right:
        return left
    low, high = sorted((left, right), key=lambda dtype: (dtype.kind, dtype.itemsize))
    if high.kind is Kind.TEXT:
        raise TypeError(f"{low} and {high} have no common dtype.")
    if high.is_complex and low is dtypes.float64:
        return dtypes.complex128
    if low.is_integer and high.is_integer:
        common = np.promote_types(low.numpy, high.numpy)
        if common.kind == "f":
            raise TypeError(f"No integer dtype holds both {left} and {right}; cast one of them.")
        return dtypes.from_numpy(common)
    return dtypes.float32 if {low, high} == dtypes.HALVES else high


def result_type(operands: Iterable[DType | type]) -> DType:
    """Promote dtypes and Python scalar types. A scalar counts only if its kind beats that of every tensor."""
    strong = [operand for operand in operands if isinstance(operand, DType)]
    weak = [SCALAR_DEFAULTS[operand] for operand in operands if not isinstance(operand, DType)]
    if not strong:
        return reduce(promote, weak)
    result = reduce(promote, strong)
    return reduce(promote, [dtype for dtype in weak if dtype.kind > result.kind], result)


def inexact(dtype: DType) -> DType:
    """Return `dtype`, or the default float if it cannot hold fractions."""
    return dtype if dtype.kind >= Kind.FLOAT else dtypes.float32
