"""Limiting the joint norm of gradients."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

from mindspore.common.tensor import Tensor
from sporeling.base import check
from sporeling.lib import clipping, creation


def _clipped(
    op: str, x: Tensor | Sequence[Tensor], bound: Any, order: float, epsilon: float, must_be_finite: bool
) -> Any:
    tensors = [check.instance(op, "x", item, Tensor) for item in (x if isinstance(x, tuple | list) else [x])]
    if not tensors:
        return ()
    norm = clipping.joint_norm(tensors, order)
    if must_be_finite and not math.isfinite(norm):
        raise RuntimeError(f"For '{op}', the norm of order {order} is {norm}, so 'x' cannot be scaled.")
    scaled = clipping.scaled_to(tensors, norm, creation.as_tensor(bound, norm.dtype), epsilon)
    return scaled[0] if isinstance(x, Tensor) else tuple(scaled)


def clip_by_global_norm(x: Tensor | Sequence[Tensor], clip_norm: float | Tensor = 1.0, use_norm: None = None) -> Any:
    """Scale all of `x` by one factor, so that its joint Euclidean norm is at most `clip_norm`."""
    if use_norm is not None:
        raise ValueError(f"For 'clip_by_global_norm', 'use_norm' must be None, but got {use_norm!r}.")
    if not isinstance(clip_norm, Tensor):
        check.number("clip_by_global_norm", "clip_norm", clip_norm, 0, ends="(]")
    return _clipped("clip_by_global_norm", x, clip_norm, 2.0, 0.0, False)


def clip_by_norm(
    x: Tensor | Sequence[Tensor], max_norm: float, norm_type: float = 2.0, error_if_nonfinite: bool = False
) -> Any:
    """Scale all of `x` by `max_norm / (norm + 1e-6)` if that is below 1, for its joint norm of order `norm_type`."""
    order = check.number("clip_by_norm", "norm_type", float(norm_type), 0, ends="(]")
    bound = check.number("clip_by_norm", "max_norm", max_norm, 0)
    return _clipped("clip_by_norm", x, bound, order, 1e-6, error_if_nonfinite)
