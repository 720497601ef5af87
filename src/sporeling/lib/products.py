"""Matrix products."""

from __future__ import annotations

from sporeling.base import check, shapes
from sporeling.base.dtypes import NUMBERS
from sporeling.lib import views
from sporeling.lib.types import T
from sporeling.prims.products import Matmul
from sporeling.runtime.composite import composite


@composite(accepts=NUMBERS)
def matmul(input: T, other: T, transpose_a: bool = False, transpose_b: bool = False) -> T:
    """Multiply matrices, broadcasting over leading axes. A vector is a row on the left, a column on the right."""
    check.same_dtype("matmul", input=input.dtype, other=other.dtype)
    a = views.expand_dims(input, 0) if input.ndim == 1 else views.swapaxes(input, -1, -2) if transpose_a else input
    b = views.expand_dims(other, 1) if other.ndim == 1 else views.swapaxes(other, -1, -2) if transpose_b else other
    if not (a.ndim and b.ndim) or a.shape[-1] != b.shape[-2]:
        raise ValueError(
            f"For 'matmul', the inner extents of 'input' and 'other' must agree, but got {a.shape} and {b.shape}."
        )
    batch = shapes.broadcast(a.shape[:-2], b.shape[:-2], op="matmul")
    return Matmul()(a, b).reshaped(batch + a.shape[-2:-1] * (input.ndim > 1) + b.shape[-1:] * (other.ndim > 1))


@composite(accepts=NUMBERS)
def dense(input: T, weight: T, bias: T | None = None) -> T:
    """Return `input @ weight.T + bias`."""
    check.rank("dense", "weight", weight.shape, 1, 2)
    if input.dtype is not weight.dtype:
        raise TypeError(
            f"For 'dense', the dtypes must be the same, but got 'input' of {input.dtype} and 'weight' of"
            f" {weight.dtype}. Convert the input, as in Tensor(data, mindspore.{str(weight.dtype).lower()})."
        )
    check.same_dtype("dense", weight=weight.dtype, bias=(weight if bias is None else bias).dtype)
    if input.shape[-1:] != weight.shape[-1:]:
        raise ValueError(
            f"For 'dense', the last axis of 'input' must have length {weight.shape[-1]}, but got shape {input.shape}."
        )
    if bias is not None and bias.shape not in (weight.shape[:-1], (), (1,)):
        raise ValueError(f"For 'dense', 'bias' must have shape {weight.shape[:-1]}, but got {bias.shape}.")
    product = matmul(input, weight, transpose_b=True)
    return product if bias is None else product + bias


def per_channel(op: str, name: str, values: T, like: T, axis: int = 1) -> T:
    """Shape a vector with one entry for each position along `axis` of `like`, so that it broadcasts."""
    check.shape(op, name, values.shape, (like.shape[axis],))
    return values.reshaped(shapes.replace((1,) * like.ndim, axis % like.ndim, values.size))


@composite(accepts=NUMBERS)
def bias_add(input_x: T, bias: T, axis: int = 1) -> T:
    """Add one value to each channel."""
    check.rank("bias_add", "input_x", input_x.shape, 2, 3, 4, 5)
    check.same_dtype("bias_add", input_x=input_x.dtype, bias=bias.dtype)
    return input_x + per_channel("bias_add", "bias", bias, input_x, axis)
