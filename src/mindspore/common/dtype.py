"""Element types, and conversions between them and Python's and NumPy's."""

from __future__ import annotations

import builtins
import sys
from collections.abc import Collection
from typing import Any

import numpy as np

from sporeling.base import check, dtypes
from sporeling.base.dtypes import DType
from sporeling.runtime.core import TensorCore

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
signed_type = (*int_type, *float_type, *complex_type)
all_types = (bool_, *number_type)


def dtype_to_nptype(type_: DType) -> Any:
    """Return the NumPy scalar type of a dtype."""
    return check.instance("dtype_to_nptype", "type_", type_, DType).numpy.type


def dtype_to_pytype(type_: DType) -> type:
    """Return the Python type of a dtype's elements."""
    kind = check.instance("dtype_to_pytype", "type_", type_, DType).kind
    return (builtins.bool, builtins.int, builtins.float, complex, str)[kind]


def type_size_in_bytes(dtype: DType) -> builtins.int:
    """Return the bytes of one element."""
    return check.instance("type_size_in_bytes", "dtype", dtype, DType).itemsize


class _Family:
    """A type that is no element type, or a group of element types. It also serves as the class of its members."""

    def __init__(self, label: str, members: Collection[DType] = (), element: DType | None = None) -> None:
        self._label, self._members, self._element = label, members, element

    def __call__(self, choice: DType | builtins.int | None = None) -> Any:
        """Return the type itself, its member of so many bits, or the type of tensors of an element type."""
        if not isinstance(choice, builtins.int):
            return self if choice is None else _Family(self._label, element=choice)
        for member in self._members:
            if member.itemsize * 8 == choice:
                return member
        raise ValueError(f"There is no {self._label} type of {choice} bits.")

    def element_type(self) -> DType | None:
        """Return the dtype of a tensor type."""
        return self._element

    def __instancecheck__(self, other: object) -> builtins.bool:
        if isinstance(other, _Family):
            return other._label == self._label and self._element in (None, other._element)
        return isinstance(other, DType) and other in self._members

    def __eq__(self, other: object) -> builtins.bool:
        return isinstance(other, _Family) and (other._label, other._element) == (self._label, self._element)

    def __hash__(self) -> builtins.int:
        return hash((self._label, self._element))

    def __repr__(self) -> str:
        return self._label if self._element is None else f"{self._label}[{self._element}]"


Bool = _Family("Bool", [bool_])
Int = _Family("Int", int_type)
UInt = _Family("UInt", uint_type)
Float = _Family("Float", float_type)
BFloat = _Family("BFloat", [bfloat16])
Complex = _Family("Complex", complex_type)
String = _Family("String", [string])
Number = number = _Family("Number", all_types)
TensorType = tensor_type = tensor = _Family("Tensor")
Tuple = tuple_ = _Family("Tuple")
List = list_ = _Family("List")
Dict = _Family("Dictionary")
NoneType = type_none = _Family("None")
FunctionType = function = _Family("Function")
Slice = _Family("Slice")
Ellipsis_ = _Family("Ellipsis")
type_type = _Family("TypeType")
index_slices = _Family("RowTensor")
coo_tensor = _Family("COOTensor")
CSRTensorType = csr_tensor = _Family("CSRTensor")

typing = sys.modules[__name__]
"""Where MindSpore keeps the classes of types, such as `typing.Number`."""

_OF_CLASS: dict[Any, _Family] = {
    tuple: Tuple,
    list: List,
    dict: Dict,
    type(None): NoneType,
    slice: Slice,
    type(...): Ellipsis_,
    DType: type_type,
}
_BY_NAME = {str(kind): kind for kind in globals().values() if isinstance(kind, _Family)}
_BY_NAME |= {"SparseTensor": coo_tensor, "RowTensorInner": index_slices}


def _named_type(name: object) -> Any:
    """Return the type that a string such as "Tensor" or "Float32" names, or a type as it is."""
    if isinstance(name, DType | _Family):
        return name
    found = (_BY_NAME | {str(dtype): dtype for dtype in all_types if dtype is not bool_}).get(str(name))
    return found or _Family(check.instance("register", "type_names", name, str))


def _type_of(value: object) -> Any:
    """Return the type that a value has in a compiled function, where a Python float is float32."""
    if isinstance(value, TensorCore):
        return TensorType(value.dtype)
    if isinstance(value, builtins.int | builtins.float | complex | str | np.generic):
        return float32 if type(value) is builtins.float else dtypes.from_numpy(np.asarray(value).dtype)
    for kind in type(value).__mro__:
        if kind in _OF_CLASS or (kind.__name__.endswith("Tensor") and kind.__name__ in _BY_NAME):
            return _OF_CLASS.get(kind) or _BY_NAME[kind.__name__]
    return function if callable(value) else _Family(type(value).__name__)


def issubclass_(type_: object, dtype: Any) -> builtins.bool:
    """Whether `type_` is `dtype`, or belongs to that group of types."""
    return type_ is dtype or (isinstance(dtype, _Family) and dtype.__instancecheck__(type_))


def pytype_to_dtype(obj: object) -> Any:
    """Return the type that goes with a Python or NumPy type."""
    return (_OF_CLASS.get(obj) if isinstance(obj, type) else None) or dtypes.resolve("pytype_to_dtype", "obj", obj)


def get_py_obj_dtype(obj: object) -> Any:
    """Return the type of a Python object. That of a tensor has its dtype as `element_type()`."""
    if isinstance(obj, np.ndarray):
        return TensorType(dtypes.from_numpy(obj.dtype))
    return float64 if type(obj) is builtins.float else type_type if isinstance(obj, type) else _type_of(obj)
