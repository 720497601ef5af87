"""Reads Python and NumPy data as an array, with MindSpore's choice of dtype."""

from __future__ import annotations

from functools import lru_cache
from typing import Any

import numpy as np

from sporeling.backends import allocator
from sporeling.backends.host.interpreter import quietly
from sporeling.base import dtypes, shapes, trees
from sporeling.base.dtypes import DType
from sporeling.ir.graph import Array, Spec
from sporeling.prims.pointwise import Cast
from sporeling.runtime.core import TensorCore
from sporeling.runtime.exchange import peek

_NUMBERS = frozenset({bool, int, float})
_NARROWED = {dtypes.float64: dtypes.float32, dtypes.int32: dtypes.int64}
"""What Python data becomes, even where it is made of NumPy scalars."""


def to_array(data: Any, dtype: DType | None = None) -> Array:
    """Return a row-major copy of `data`. NumPy data keeps its dtype; Python floats become float32."""
    if type(data) in _NUMBERS:
        return _number(data, dtype, "" if data else repr(data)).copy()
    return _converted(data, dtype)


@lru_cache(maxsize=256, typed=True)
def _number(value: float, dtype: DType | None, sign: str) -> Array:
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
