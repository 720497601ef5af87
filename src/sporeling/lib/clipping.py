"""Scaling several tensors together, so that their joint norm stays within a bound."""

from __future__ import annotations

import math
from collections.abc import Sequence

from sporeling.base import dtypes
from sporeling.lib import arithmetic, elementary, joining, logic, reductions
from sporeling.lib.creation import astype
from sporeling.lib.types import T
from sporeling.runtime.composite import composite


@composite(accepts=dtypes.FLOATS)
def joint_norm(tensors: Sequence[T], order: float = 2.0) -> T:
    """Return the norm of all elements of all `tensors` as one vector, in at least single precision."""
    wide = dtypes.float64 if any(x.dtype is dtypes.float64 for x in tensors) else dtypes.float32
    sizes = [arithmetic.abs(astype(x, wide)) for x in tensors if x.size] or [astype(reductions.sum(tensors[0]), wide)]
    if order == math.inf:
        return reductions.amax(joining.stack([reductions.amax(x) for x in sizes]))
    powers = [x * x if order == 2 else x**order for x in sizes]
    total = reductions.sum(joining.stack([reductions.sum(power) for power in powers]))
    return elementary.sqrt(total) if order == 2 else total ** (1 / order)


@composite()
def scaled_to(tensors: Sequence[T], norm: T, bound: T, epsilon: float = 0.0) -> list[T]:
    """Scale `tensors`, whose joint norm is `norm`, down to the norm `bound` if they exceed it."""
    limit = astype(bound, norm.dtype).reshaped(())
    factor = logic.where(norm + epsilon <= limit, 1, limit / (norm + epsilon))
    return [astype(astype(x, norm.dtype) * factor, x.dtype) for x in tensors]
