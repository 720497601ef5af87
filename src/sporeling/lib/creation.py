"""Tensors made from nothing, from Python data, or as conversions of another."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from sporeling.base import check, dtypes, promotion, shapes
from sporeling.base.dtypes import DType
from sporeling.base.shapes import Order, Shape
from sporeling.lib import views
from sporeling.lib.types import Scalar, T
from sporeling.prims.constants import Iota
from sporeling.prims.pointwise import Cast, Copy
from sporeling.prims.views import Expand
from sporeling.runtime import exchange, literals
from sporeling.runtime.composite import composite, fused
from sporeling.runtime.core import TensorCore
from sporeling.runtime.dispatch import apply

_ANY = dtypes.ALL | {dtypes.string}


def as_tensor(data: Any, dtype: DType | None = None) -> T:  # type: ignore[type-var]
    """Return `data` as a tensor. One that already has the dtype is returned as it is; anything else is copied."""
    if isinstance(data, TensorCore):
        return data if dtype is None else astype(data, dtype)  # type: ignore[return-value, type-var]
    return exchange.from_array(literals.to_array(data, dtype))  # type: ignore[no-any-return]


def astype(input: T, dtype: DType) -> T:
    """Convert to `dtype`, or return `input` itself if it has it."""
    return input if input.dtype is dtype else _cast(input, dtype)


@composite(accepts=_ANY)
def _cast(input: T, dtype: DType) -> T:
    return Cast(dtype)(input)


@composite(accepts=_ANY)
def copy(input: T) -> T:
    """Return a tensor with the same value and memory of its own."""
    return Copy()(input)


@composite()
def _full(shape: Shape, value: Scalar, dtype: DType, order: Order | None = None) -> T:  # type: ignore[type-var]
    scalar: T = exchange.from_array(dtypes.scalar_array(value, dtype))
    filled = Expand(shape)(scalar)
    return filled if order is None else Copy(order)(filled)


@composite()
def _spread(value: T, shape: Shape) -> T:
    if value.size != 1:
        raise ValueError(f"For 'full', 'fill_value' must have one element, but got shape {value.shape}.")
    return Expand(shape)(value.reshaped(()))


def full(shape: int | Sequence[int], value: T | Scalar, dtype: DType | None = None) -> T:
    """Return a tensor filled with `value`, by default of its dtype or the one that goes with its Python type."""
    extents = check.integers("full", "shape", shape, 0)
    if isinstance(value, int | float | complex) and type(value) in promotion.SCALAR_DEFAULTS:
        return _full(extents, value, dtype or promotion.SCALAR_DEFAULTS[type(value)])
    if isinstance(value, np.generic):
        return full(extents, value.item(), dtype)
    source: T = as_tensor(value, dtype)
    return _spread(source, extents)


def full_like(input: T, value: T | Scalar, dtype: DType | None = None) -> T:
    """Return a tensor filled with `value`, shaped and laid out as `input` is."""
    order = shapes.order_of(views.require_tensor("full_like", "input", input)._layout.strides)
    if not isinstance(value, int | float | complex):
        return full(input.shape, value, dtype or input.dtype)
    return _full(input.shape, value, dtype or input.dtype, None if order == shapes.row_major(input.ndim) else order)


@fused
def zeros_like(input: T, dtype: DType | None = None) -> T:
    """Return zeros in the shape of `input`."""
    return full_like(input, 0, dtype)


@fused
def ones_like(input: T, dtype: DType | None = None) -> T:
    """Return ones in the shape of `input`."""
    return full_like(input, 1, dtype)


def iota(shape: Shape, axis: int, dtype: DType = dtypes.int64) -> T:  # type: ignore[type-var]
    """Return each element's position along `axis`, in a tensor that broadcasts to `shape`."""
    positions: T = apply(Iota(shape[axis], dtype))
    return positions.reshaped(shapes.replace((1,) * len(shape), axis % len(shape), shape[axis]))


@composite()
def arange(start: float, stop: float, step: float, dtype: DType, counting: DType = dtypes.float64) -> T:  # type: ignore[type-var]
    """Return `start`, `start + step` and so on, short of `stop`. Fractional steps are counted in `counting`."""
    for name, value in {"start": start, "end": stop, "step": step}.items():
        check.number("arange", name, value, ends="()")
    if step == 0:
        raise ValueError("For 'arange', 'step' must not be 0.")
    is_whole = all(isinstance(value, int) for value in (start, stop, step))
    first, limit, delta = np.array([start, stop, step], counting.numpy)
    count = int(-((start - stop) // step)) if is_whole else math.ceil((limit - first) / delta)
    positions: T = iota((max(count, 0),), 0, dtypes.int64 if is_whole else dtypes.float64)
    return astype(positions * step + start, dtype)


def scalar(op: str, name: str, value: T | Scalar, dtype: DType) -> T:
    """Return a number, or a tensor of one element, as a 0-d tensor of `dtype`."""
    if not isinstance(value, TensorCore | int | float | complex | np.generic):
        raise TypeError(f"For '{op}', '{name}' must be a number or a Tensor, but got {value!r}.")
    result: T = as_tensor(value, dtype)
    if result.size != 1:
        raise ValueError(f"For '{op}', '{name}' must have one element, but got shape {result.shape}.")
    return result.reshaped(()) if result.ndim else result
