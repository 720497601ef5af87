"""Element types, and conversions between them and Python's and NumPy's."""

from __future__ import annotations

import builtins
from typing import Any

from sporeling.base import check, dtypes
from sporeling.base.dtypes import DType

Type = DType
bool_ = bool = dtypes.bool_
int8 = byte = dtypes.int8
int16 = short = dtypes.int16
int32 = intc = int = dtypes.int32
int64 = intp = long = int_ = dtypes.int64
uint8 = ubyte = dtypes.uint8
uint16 = ushort = dtypes.uint16
uint32 = uintc = dtypes.uint32
uint64 = uintp = uint = dtypes.uint64
float16 = half = dtypes.float16
bfloat16 = dtypes.bfloat16
float32 = single = float = dtypes.float32
float64 = double = float_ = dtypes.float64
complex64 = cfloat = dtypes.complex64
complex128 = cdouble = dtypes.complex128
string = dtypes.string

int_type = (int8, int16, int32, int64)
uint_type = (uint8, uint16, uint32, uint64)
float_type = (float16, float32, float64, bfloat16)
complex_type = (complex64, complex128)
number_type = (*int_type, *uint_type, *float_type, *complex_type)
all_types = (bool_, *number_type)


def dtype_to_nptype(type_: DType) -> Any:
    """Return the NumPy scalar type of a dtype."""
    return check.instance("dtype_to_nptype", "type_", type_, DType).numpy.type


def dtype_to_pytype(type_: DType) -> type:
    """Return the Python type of a dtype's elements."""
    kind = check.instance("dtype_to_pytype", "type_", type_, DType).kind
    return (builtins.bool, builtins.int, builtins.float, complex, str)[kind]


def pytype_to_dtype(obj: object) -> DType:
    """Return the dtype of a Python or NumPy type."""
    return dtypes.resolve("pytype_to_dtype", "obj", obj)


def get_py_obj_dtype(obj: object) -> DType:
    """Return the dtype of a tensor, an array or a number."""
    return pytype_to_dtype(getattr(obj, "dtype", obj if isinstance(obj, type) else type(obj)))
