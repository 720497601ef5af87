"""What the functions and methods for maxima and minima share."""

from __future__ import annotations

from mindspore._arguments import plain
from sporeling.base import check, dtypes
from sporeling.base.dtypes import DType
from sporeling.lib import creation, reductions
from sporeling.lib.types import Scalar, T


def with_position(
    kind: str, input: T, axis: object, keepdims: bool, initial: T | Scalar | None = None, where: T | bool | None = None
) -> tuple[T, T]:
    """Return the "max" or "min" along an axis, and its position."""
    if axis is None:
        # Compat: over all axes, the position is 0 and no axes are kept.
        value = reductions.extreme_from(kind, input, None, False, initial, where)
        return value, creation.zeros_like(value, dtypes.int64)
    source = reductions.limited(kind, kind, input, initial, where)
    return reductions.extreme(source, f"arg{kind}", check.integer(kind, "axis", plain(axis)), keepdims)


def position(kind: str, input: T, axis: object, keepdims: bool, dtype: DType) -> T:
    """Return the position of the first "max" or "min". Without an axis it is a flat one, and no axes are kept."""
    find = reductions.argmax if kind == "max" else reductions.argmin
    return creation.astype(find(input) if axis is None else find(input, plain(axis), keepdims), dtype)
