"""Reading arguments as tensors and dtypes, with the 32-bit defaults of this package."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from mindspore._arguments import plain
from mindspore.common.tensor import Tensor
from sporeling.base import dtypes, promotion, trees
from sporeling.base.dtypes import DType
from sporeling.lib import creation, joining

ArrayLike = Tensor | complex | Sequence[Any] | np.ndarray[Any, Any]
DTypeLike = DType | type | str | None

_NARROWED = {dtypes.int64: dtypes.int32, dtypes.float64: dtypes.float32, dtypes.complex128: dtypes.complex64}
_DEFAULTS: dict[Any, DType] = {
    **dict.fromkeys((int, "int", "int_"), dtypes.int32),
    **dict.fromkeys((float, "float", "float_"), dtypes.float32),
    **dict.fromkeys((complex, "complex"), dtypes.complex64),
    "uint": dtypes.uint32,
}


def dtype_of(op: str, value: DTypeLike, default: DType = dtypes.float32) -> DType:
    """Return the dtype that `value` names, or `default` for None."""
    if value is None:
        return default
    return (
        _DEFAULTS[value] if isinstance(value, type | str) and value in _DEFAULTS else dtypes.resolve(op, "dtype", value)
    )


def array_of(data: Any, dtype: DTypeLike = None) -> Tensor:
    """Return `data` as a tensor. A tensor keeps its dtype; other data gets 32 bits, unless its integers need more."""
    if isinstance(data, Tensor):
        return cast(data, dtype)
    if isinstance(data, list | tuple) and trees.leaves(data, Tensor):
        stacked = joining.stack(arrays_of(data))
        return cast(stacked, dtypes.float32 if dtype is None and stacked.dtype is dtypes.float64 else dtype)
    values = np.asarray(data)
    if values.dtype.kind in "OUS":
        raise TypeError(f"An array must be made of Tensors or numbers, but got {data!r}.")
    found = dtypes.from_numpy(values.dtype)
    is_long = found is dtypes.int64 and not np.array_equal(values, values.astype(np.int32))
    return creation.as_tensor(values, dtype_of("array", dtype, found if is_long else _NARROWED.get(found, found)))


def cast(x: Tensor, dtype: DTypeLike) -> Tensor:
    """Convert to `dtype`, if one is given."""
    return x if dtype is None else creation.astype(x, dtype_of("astype", dtype))


def arrays_of(items: Iterable[Any]) -> list[Tensor]:
    """Return the items as tensors of one dtype."""
    arrays = [array_of(item) for item in items]
    dtype = promotion.result_type([x.dtype for x in arrays]) if arrays else None
    return [cast(x, dtype) for x in arrays]


def operands(*items: Any) -> list[Any]:
    """Return the items as tensors, but leave Python numbers, which take a tensor's dtype, if there is one."""
    has_array = not all(isinstance(item, int | float | complex | None) for item in items)
    return [x if x is None or (has_array and isinstance(x, int | float | complex)) else array_of(x) for x in items]


def inexact(x: Any) -> Tensor:
    """Return `x` as a tensor that can hold fractions."""
    array = array_of(x)
    return cast(array, promotion.inexact(array.dtype))


def sequence(value: Any) -> tuple[Any, ...]:
    """Return one setting, or several, as a tuple."""
    result = plain(tuple(value) if isinstance(value, range) else value)
    return result if isinstance(result, tuple) else (result,)
