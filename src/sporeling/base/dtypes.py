"""Element types."""

from __future__ import annotations

import builtins
import importlib
from enum import IntEnum
from functools import cached_property
from typing import Any

import numpy as np


class Kind(IntEnum):
    """Families of dtypes, in the order in which they win a promotion."""

    BOOL = 0
    INTEGER = 1
    FLOAT = 2
    COMPLEX = 3
    TEXT = 4


class DType:
    """An element type. There is one instance per type, so compare with `is` or `==`."""

    __slots__ = ("itemsize", "kind", "label", "name", "numpy")

    def __init__(self, name: str, label: str, kind: Kind, scalar: Any) -> None:
        self.name = name
        self.label = label
        self.kind = kind
        self.numpy: np.dtype[Any] = np.dtype(scalar)
        self.itemsize: int = self.numpy.itemsize

    @property
    def is_float(self) -> bool:
        return self.kind is Kind.FLOAT

    @property
    def is_integer(self) -> bool:
        return self.kind is Kind.INTEGER

    @property
    def is_complex(self) -> bool:
        return self.kind is Kind.COMPLEX

    @property
    def is_unsigned(self) -> bool:
        return self.numpy.kind == "u"

    is_floating_point = is_float

    @property
    def is_signed(self) -> bool:
        return self in NUMBERS and not self.is_unsigned

    def to_real(self) -> DType:
        """Return the dtype of the real part."""
        return real_part(self)

    def to_complex(self) -> DType:
        """Return the complex dtype that holds this floating one."""
        if self not in INEXACT:
            raise TypeError(f"For 'to_complex', the dtype must be floating or complex, but got {self}.")
        return complex128 if self in (float64, complex128) else complex64

    def __str__(self) -> str:
        return self.label

    def __repr__(self) -> str:
        return f"mindspore.{self.name}"

    def __reduce__(self) -> str:
        return "bool_" if self is bool_ else self.name


class _BrainFloat(DType):
    """bfloat16, whose NumPy dtype comes from a library that is slow to import."""

    def __init__(self) -> None:
        self.name, self.label, self.kind, self.itemsize = "bfloat16", "BFloat16", Kind.FLOAT, 2

    @cached_property
    def numpy(self) -> np.dtype[Any]:  # type: ignore[override]
        return np.dtype(importlib.import_module("ml_dtypes").bfloat16)  # type: ignore[no-any-return]


bool_ = DType("bool", "Bool", Kind.BOOL, np.bool_)
int8 = DType("int8", "Int8", Kind.INTEGER, np.int8)
int16 = DType("int16", "Int16", Kind.INTEGER, np.int16)
int32 = DType("int32", "Int32", Kind.INTEGER, np.int32)
int64 = DType("int64", "Int64", Kind.INTEGER, np.int64)
uint8 = DType("uint8", "UInt8", Kind.INTEGER, np.uint8)
uint16 = DType("uint16", "UInt16", Kind.INTEGER, np.uint16)
uint32 = DType("uint32", "UInt32", Kind.INTEGER, np.uint32)
uint64 = DType("uint64", "UInt64", Kind.INTEGER, np.uint64)
float16 = DType("float16", "Float16", Kind.FLOAT, np.float16)
bfloat16: DType = _BrainFloat()
float32 = DType("float32", "Float32", Kind.FLOAT, np.float32)
float64 = DType("float64", "Float64", Kind.FLOAT, np.float64)
complex64 = DType("complex64", "Complex64", Kind.COMPLEX, np.complex64)
complex128 = DType("complex128", "Complex128", Kind.COMPLEX, np.complex128)
string = DType("string", "String", Kind.TEXT, np.str_)

BOOL = frozenset({bool_})
INDICES = frozenset({int32, int64})
INTEGERS = frozenset({int8, int16, int32, int64, uint8, uint16, uint32, uint64})
HALVES = frozenset({float16, bfloat16})
FLOATS = HALVES | {float32, float64}
COMPLEX = frozenset({complex64, complex128})
INEXACT = FLOATS | COMPLEX
REAL = INTEGERS | FLOATS
ORDERED = REAL | BOOL
NUMBERS = REAL | COMPLEX
ALL = NUMBERS | BOOL

_BY_NUMPY = {dtype.numpy: dtype for dtype in ALL - {bfloat16}}
_BY_PYTHON: dict[Any, DType] = {builtins.bool: bool_, int: int64, float: float64, complex: complex128, str: string}


def from_numpy(dtype: np.dtype[Any]) -> DType:
    """Return the dtype that holds the same values as a NumPy dtype."""
    found = _BY_NUMPY.get(dtype) or _BY_NUMPY.get(dtype.newbyteorder("="))
    if found is None and (dtype.kind in "US" or dtype.name == bfloat16.name):
        return string if dtype.kind in "US" else bfloat16
    if found is None:
        raise TypeError(f"A Tensor holds booleans or numbers, but got data of type {dtype}.")
    return found


def resolve(op: str, name: str, value: object) -> DType:
    """Return the dtype that `value` names: one of ours, a Python or NumPy type, or a NumPy name."""
    if isinstance(value, DType):
        return value
    if isinstance(value, str) and value == bfloat16.name:
        return bfloat16
    if isinstance(value, type) and value in _BY_PYTHON:
        return _BY_PYTHON[value]
    if isinstance(value, np.dtype | str) or (isinstance(value, type) and issubclass(value, np.generic)):
        return from_numpy(np.dtype(value))
    raise TypeError(f"For '{op}', '{name}' must be a dtype such as mindspore.float32, but got {value!r}.")


def widened(dtype: DType) -> DType:
    """Return the dtype in which arithmetic on `dtype` is carried out."""
    return float32 if dtype in HALVES else dtype


def real_part(dtype: DType) -> DType:
    """Return the dtype of the real part of `dtype`."""
    return {complex64: float32, complex128: float64}.get(dtype, dtype)


def extremes(dtype: DType) -> tuple[float, float]:
    """Return the least and the greatest value of an ordered dtype; for floats they are infinite."""
    if dtype.is_integer:
        info = np.iinfo(dtype.numpy)
        return info.min, info.max
    return (False, True) if dtype is bool_ else (-np.inf, np.inf)


def float_limits(dtype: DType) -> Any:
    """Return what `np.finfo` does, for any float dtype."""
    return (importlib.import_module("ml_dtypes") if dtype is bfloat16 else np).finfo(dtype.numpy)


def scalar_array(value: complex, dtype: DType) -> np.ndarray[Any, Any]:
    """Return `value` as a 0-d array. Integers wrap round and floats overflow to infinity."""
    if isinstance(value, int) and dtype.is_integer:
        return np.array(value % (1 << 64), np.uint64).astype(dtype.numpy)
    if dtype is float32 and -1e38 < value.real < 1e38 and not isinstance(value, complex):
        return np.array(value, np.float32)
    with np.errstate(all="ignore"):
        return np.array(value).astype(dtype.numpy)
