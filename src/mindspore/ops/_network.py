"""Argument handling that the spellings of activations, norms and losses share."""

from __future__ import annotations

from mindspore._arguments import optional_dtype
from mindspore.common.tensor import Tensor
from sporeling.base import check
from sporeling.base.dtypes import DType
from sporeling.lib import creation, random, subscripts, views


def maybe_in_place(input: Tensor, result: Tensor, inplace: bool) -> Tensor:
    """Return `result`, or with `inplace` write it into `input` and return that."""
    return subscripts.assign(input, result) if inplace else result


def converted(op: str, input: Tensor, dtype: DType | None) -> Tensor:
    """Apply an optional `dtype` argument to the input."""
    return creation.astype(views.require_tensor(op, "input", input), optional_dtype(op, dtype) or input.dtype)


def channel_axis(op: str, data_format: str) -> int:
    """Return where a format such as "NHWC" has its channels."""
    return -1 if check.choice(op, "data_format", data_format, ("NCHW", "NHWC", "NCDHW")) == "NHWC" else 1


def own_generator(op: str, *seeds: int) -> random.Generator:
    """Return a generator for an operator's seeds, or the global one if they are all 0."""
    given = [check.integer(op, "seed", seed) % 2**64 for seed in seeds]
    return (
        random.Generator(sum(seed << 64 * place for place, seed in enumerate(given))) if any(given) else random.default
    )
