"""Selecting and filling where a mask is true. Results whose size depends on the mask read it at once."""

from __future__ import annotations

import numpy as np

from sporeling.base import check, dtypes, shapes
from sporeling.ir.graph import Array, Spec
from sporeling.lib import gathering, logic, scattering, views
from sporeling.lib.creation import as_tensor, astype, full_like
from sporeling.lib.host import host_call
from sporeling.lib.types import Scalar, T
from sporeling.runtime import exchange
from sporeling.runtime.composite import composite


def nonzero(input: T) -> T:
    """Return a row of int64 coordinates for each element that is not zero."""
    array = exchange.peek(views.require_tensor("nonzero", "input", input))
    return as_tensor(np.array(array.nonzero()).T if array.ndim else np.argwhere(array), dtypes.int64)


def nonzero_by_axis(input: T) -> tuple[T, ...]:
    """Return the columns of `nonzero`, which index the tensor. A 0-d tensor counts as a vector."""
    return views.unbind(nonzero(views.at_least(input, 1)), 1)


def _marked(op: str, input: T, mask: T) -> tuple[T, T]:
    """Return `input` broadcast against the mask, and the row-major positions at which the mask is true."""
    check.dtype(op, "mask", views.require_tensor(op, "mask", mask).dtype, dtypes.BOOL)
    shape = shapes.broadcast(views.require_tensor(op, "input", input).shape, mask.shape, op=op)
    marks = exchange.peek(mask) if mask.shape == shape else np.broadcast_to(exchange.peek(mask), shape)
    return input if input.shape == shape else views.broadcast_to(input, shape), as_tensor(marks.ravel().nonzero()[0])


def masked_select(input: T, mask: T) -> T:
    """Return a vector of the elements at which `mask` is true. The two broadcast."""
    return gathering.take_with_mode(*_marked("masked_select", input, mask))


def masked_select_gradient(input: T, mask: T, grad: T) -> T:
    """Return the gradient of the input of `masked_select`, given that of its result."""
    spread, positions = _marked("MaskedSelectGrad", input, mask)
    sources = views.broadcast_to(as_tensor(np.arange(input.size).reshape(input.shape)), spread.shape)  # type: ignore[var-annotated]
    return scattering.put_flat(full_like(input, 0), gathering.take_with_mode(sources, positions), grad, True)


@composite()
def _masked_fill(input: T, mask: T, value: T) -> T:
    check.dtype("masked_fill", "mask", mask.dtype, dtypes.BOOL)
    shapes.broadcast(input.shape, mask.shape, value.shape, op="masked_fill")
    return logic.where(mask, value, input)


def masked_fill(input: T, mask: T, value: T | Scalar) -> T:
    """Return `input` with `value`, in its dtype, where `mask` is true. They broadcast."""
    return _masked_fill(input, mask, as_tensor(value, views.require_tensor("masked_fill", "input", input).dtype))


def _ranks(mask: Array, available: int) -> Array:
    counts = np.cumsum(mask, dtype=np.int64)
    if counts.size and counts[-1] > available:
        raise ValueError(
            f"For 'masked_scatter', 'source' must have at least {counts[-1]} elements, but got {available}."
        )
    return (counts - 1).clip(0).reshape(mask.shape)


@composite()
def masked_scatter(input: T, mask: T, source: T) -> T:
    """Return `input` with the elements of `source`, one after another, where `mask` is true."""
    check.dtype("masked_scatter", "mask", mask.dtype, dtypes.BOOL)
    marks = views.broadcast_to(mask, input.shape)
    (ranks,) = host_call(_ranks, [marks], [Spec(input.shape, dtypes.int64)], source.size)
    values = gathering.pick(views.flatten(source), ranks, 0) if source.size else ranks
    return logic.where(marks, astype(values, input.dtype), input)
