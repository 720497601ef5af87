"""Reads Python and NumPy data as arrays, with MindSpore's choice of dtype."""

from __future__ import annotations

from functools import lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np

from sporeling.backends import allocator, devices
from sporeling.backends.host.interpreter import quietly
from sporeling.base import dtypes, shapes, trees
from sporeling.base.dtypes import DType
from sporeling.ir.graph import Array, Spec
from sporeling.prims.pointwise import Cast
from sporeling.runtime import residence
from sporeling.runtime.core import Layout, TensorCore, make
from sporeling.runtime.exchange import from_array, peek
from sporeling.runtime.state import state

if TYPE_CHECKING:
    from sporeling.backends.cuda.gpu import Gpu

_NUMBERS = frozenset({bool, int, float})
_NARROWED = {dtypes.float64: dtypes.float32, dtypes.int32: dtypes.int64}
"""What Python data becomes, even where it is made of NumPy scalars."""


def to_array(data: Any, dtype: DType | None = None) -> Array:
    """Return a row-major copy of `data`. NumPy data keeps its dtype; Python floats become float32."""
    if type(data) in _NUMBERS:
        return _number(data, dtype, _signs(data)).copy()
    return _converted(data, dtype)


@lru_cache(maxsize=256, typed=True)
def _number(value: float, dtype: DType | None, signs: str) -> Array:
    return _converted(value, dtype)


def _converted(data: Any, dtype: DType | None) -> Array:
    is_typed = isinstance(data, (np.ndarray, np.generic))
    try:
        array = np.asarray(data if is_typed or not _has_tensors(data) else trees.map_leaves(peek, data, TensorCore))
    except ValueError as error:
        raise TypeError(f"For 'Tensor', the data must be a regular array of numbers: {error}") from None
    found = dtypes.from_numpy(array.dtype)
    if found is dtypes.string:
        if not is_typed or dtype not in (None, found):
            raise TypeError(f"For 'Tensor', the data must be numbers, but got {data!r}.")
        return array.copy()
    dtype = dtype or (found if is_typed or _has_tensors(data) else _NARROWED.get(found, found))
    if dtype is not found:
        array = quietly(Cast(dtype).compute, array)
    if array.nbytes < allocator.SMALL:
        return np.array(array, dtype.numpy, order="C")
    result = allocator.maker(Spec(array.shape, dtype), shapes.dense_strides(array.shape))()
    result[...] = array
    return result


def _has_tensors(data: Any) -> bool:
    while isinstance(data, list | tuple) and data:
        data = data[0]
    return isinstance(data, TensorCore)


def _signs(value: complex) -> str:
    """Return what a cache needs besides a number to tell it from an equal one, whose zeros have other signs."""
    return "" if value and type(value) is not complex else repr(value)


@lru_cache(maxsize=1024, typed=True)
def _scalar(value: complex, dtype: DType, signs: str) -> tuple[Array, Layout]:
    return dtypes.scalar_array(value, dtype), Layout.of(Spec((), dtype))


@lru_cache(maxsize=1024, typed=True)
def _scalar_on(gpu: Gpu, value: complex, dtype: DType, signs: str) -> Any:
    return residence.copied_to(gpu, *_scalar(value, dtype, signs))


def scalar_data(value: complex, dtype: DType) -> Array:
    """Return a number as an operand. The array is shared, so it is only for reading."""
    return _scalar(value, dtype, _signs(value))[0]


def scalar_tensor(value: complex, dtype: DType) -> Any:
    """Return `scalar_data` as a tensor on the current device."""
    array, layout = _scalar(value, dtype, signs := _signs(value))
    if state.trace is not None:
        return from_array(array)
    target = devices.target()
    return make(_scalar_on(target.gpu, value, dtype, signs) if target else array, layout)
