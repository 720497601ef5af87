"""Random numbers, from the default generator or a given one."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from mindspore._arguments import dtype_or, plain, unpacked
from mindspore.common.generator import Generator, key_from
from mindspore.common.tensor import Tensor
from mindspore.ops._drawing import extents, real_dtype
from mindspore.ops.functions import random as functions
from sporeling.base import dtypes, promotion
from sporeling.base.dtypes import DType
from sporeling.lib import distributions, random, sampling, views

_Shape = int | Sequence[int]

bernoulli = functions.bernoulli_ext


def _key(op: str, generator: Generator | None) -> Tensor:
    key: Tensor = key_from(op, generator)
    return key


def rand(
    *size: _Shape, generator: Generator | None = None, dtype: DType | None = None, device: str | None = None
) -> Tensor:
    """Draw evenly from [0, 1), by default in float32."""
    return random.uniform(_key("rand", generator), extents("rand", unpacked(size)), real_dtype("rand", dtype))


def randn(
    *size: _Shape, generator: Generator | None = None, dtype: DType | None = None, device: str | None = None
) -> Tensor:
    """Draw from the standard normal distribution, by default in float32."""
    return random.normal(_key("randn", generator), extents("randn", unpacked(size)), real_dtype("randn", dtype))


def randint(
    low: Any = None,
    high: Any = None,
    size: _Shape | None = None,
    *,
    generator: Generator | None = None,
    dtype: DType | None = None,
    device: str | None = None,
) -> Tensor:
    """Draw integers from `[low, high)`, by default as int64. `low` may be left out, for 0."""
    given = [value for value in (low, high, size) if value is not None]
    if len(given) < 2:
        raise TypeError("For 'randint', 'high' and 'size' are required.")
    first, limit, shape = [0, *given][-3:]
    wanted = dtype_or("randint", dtype, dtypes.int64)
    return random.integers(_key("randint", generator), extents("randint", shape), first, limit, wanted)


def rand_like(input: Tensor, *, dtype: DType | None = None, device: str | None = None) -> Tensor:
    """Do `rand` in the shape and by default the dtype of `input`."""
    return functions.rand_like(input, dtype=dtype)


def randn_like(input: Tensor, *, dtype: DType | None = None, device: str | None = None) -> Tensor:
    """Do `randn` in the shape and by default the dtype of `input`."""
    return functions.randn_like(input, dtype=dtype)


def randint_like(
    input: Tensor,
    low: int | None = None,
    high: int | None = None,
    *,
    dtype: DType | None = None,
    device: str | None = None,
) -> Tensor:
    """Do `randint` in the shape and by default the dtype of `input`."""
    return randint(low, high, views.require_tensor("randint_like", "input", input).shape, dtype=dtype or input.dtype)


def normal(
    mean: Tensor | float = 0.0,
    std: Tensor | float = 1.0,
    size: _Shape | None = None,
    generator: Generator | None = None,
) -> Tensor:
    """Draw from normal distributions, whose parameters broadcast against each other and `size`."""
    dtype = promotion.result_type([*[x.dtype for x in (mean, std) if isinstance(x, Tensor)], float])
    shape = () if size is None else plain(size)
    return distributions.located(_key("normal", generator), "normal", shape, mean, std, dtype)


def randperm(n: int, *, generator: Generator | None = None, dtype: DType = dtypes.int64) -> Tensor:
    """Return the numbers below `n` in a random order."""
    return sampling.permutation(_key("randperm", generator), plain(n), dtype_or("randperm", dtype, dtypes.int64))


def multinomial(
    input: Tensor, num_samples: int, replacement: bool = False, *, generator: Generator | None = None
) -> Tensor:
    """Draw int64 positions of the last axis, with chances in proportion to the elements."""
    return sampling.multinomial(input, _key("multinomial", generator), plain(num_samples), replacement, dtypes.int64)
