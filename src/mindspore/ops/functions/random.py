"""Random numbers. Every call draws afresh; calls with one `seed` continue one stream, the same in every run."""

from __future__ import annotations

from collections.abc import Sequence

from mindspore._arguments import dtype_or, needs_tensors, plain, renamed, unpacked
from mindspore.common import seed as _seeds
from mindspore.common.generator import Generator
from mindspore.common.tensor import Tensor
from mindspore.ops._drawing import extents, real_dtype
from sporeling.base import check, dtypes
from sporeling.base.dtypes import DType
from sporeling.lib import creation, distributions, random, sampling, views
from sporeling.runtime.composite import fused

_Shape = int | Sequence[int] | Tensor


def _key(op: str, seed: int | None) -> Tensor:
    key: Tensor = _seeds.next_key(op, seed)
    return key


@fused
def _drawn(op: str, key: Tensor, size: tuple[_Shape, ...], dtype: DType | None) -> Tensor:
    draw = random.uniform if op == "rand" else random.normal
    return draw(key, extents(op, unpacked(size)), real_dtype(op, dtype))


def rand(*size: _Shape, dtype: DType | None = None, seed: int | None = None) -> Tensor:
    """Draw evenly from [0, 1), by default in float32."""
    return _drawn("rand", _key("rand", seed), size, dtype)


def randn(*size: _Shape, dtype: DType | None = None, seed: int | None = None) -> Tensor:
    """Draw from the standard normal distribution, by default in float32."""
    return _drawn("randn", _key("randn", seed), size, dtype)


def randint(low: int, high: int, size: _Shape, seed: int | None = None, *, dtype: DType | None = None) -> Tensor:
    """Draw integers from `[low, high)`, by default as int64."""
    shape, wanted = extents("randint", size), dtype_or("randint", dtype, dtypes.int64)
    return random.integers(_key("randint", seed), shape, low, high, wanted)


def rand_like(input: Tensor, seed: int | None = None, *, dtype: DType | None = None) -> Tensor:
    """Do `rand` in the shape and by default the dtype of `input`."""
    return rand(views.require_tensor("rand_like", "input", input).shape, dtype=dtype or input.dtype, seed=seed)


def randn_like(input: Tensor, seed: int | None = None, *, dtype: DType | None = None) -> Tensor:
    """Do `randn` in the shape and by default the dtype of `input`."""
    return randn(views.require_tensor("randn_like", "input", input).shape, dtype=dtype or input.dtype, seed=seed)


def randint_like(input: Tensor, low: int, high: int, seed: int | None = None, *, dtype: DType | None = None) -> Tensor:
    """Do `randint` in the shape and by default the dtype of `input`."""
    shape = views.require_tensor("randint_like", "input", input).shape
    return randint(low, high, shape, seed, dtype=dtype or input.dtype)


def uniform(
    shape: _Shape,
    minval: Tensor | float,
    maxval: Tensor | float,
    seed: int | None = None,
    dtype: DType = dtypes.float32,
) -> Tensor:
    """Draw evenly from `[minval, maxval)`. For floats, the bounds broadcast against `shape`."""
    wanted = dtype_or("uniform", dtype, dtypes.float32)
    if wanted.is_integer:
        return random.integers(
            _key("uniform", seed),
            extents("uniform", shape),
            creation.as_tensor(minval),
            creation.as_tensor(maxval),
            wanted,
        )
    return distributions.uniform(_key("uniform", seed), plain(shape), minval, maxval, wanted)


def _located(family: str, shape: _Shape, location: Tensor | float, scale: Tensor | float, seed: int | None) -> Tensor:
    is_double = any(isinstance(x, Tensor) and x.dtype is dtypes.float64 for x in (location, scale))
    dtype = dtypes.float64 if is_double else dtypes.float32
    return distributions.located(_key(family, seed), family, plain(shape), location, scale, dtype)


def normal(shape: _Shape, mean: Tensor | float, stddev: Tensor | float, seed: int | None = None) -> Tensor:
    """Draw from normal distributions, whose parameters broadcast against `shape`."""
    return _located("normal", shape, mean, stddev, seed)


def laplace(shape: _Shape, mean: Tensor | float, lambda_param: Tensor | float, seed: int | None = None) -> Tensor:
    """Draw from Laplace distributions of scale `lambda_param`, whose parameters broadcast against `shape`."""
    return _located("laplace", shape, mean, lambda_param, seed)


def standard_normal(shape: _Shape, seed: int | None = None) -> Tensor:
    """Draw float32 numbers from the standard normal distribution."""
    return randn(shape, seed=seed)


def standard_laplace(shape: _Shape, seed: int | None = None) -> Tensor:
    """Draw float32 numbers from the Laplace distribution of mean 0 and scale 1."""
    return laplace(shape, 0, 1, seed)


def gamma(shape: _Shape, alpha: Tensor, beta: Tensor, seed: int | None = None) -> Tensor:
    """Draw from gamma distributions of shape `alpha` and scale `beta`, which broadcast against `shape`."""
    return distributions.scaled_gamma(alpha, beta, _key("gamma", seed), plain(shape))


def random_gamma(shape: _Shape, alpha: Tensor, seed: int | None = None) -> Tensor:
    """Draw from the gamma distribution of scale 1, `shape` times for each `alpha`, whose axes come last."""
    whole = extents("random_gamma", shape) + views.require_tensor("random_gamma", "alpha", alpha).shape
    return distributions.gamma(alpha, _key("random_gamma", seed), whole)


def poisson(shape: _Shape, mean: Tensor, seed: int | None = None) -> Tensor:
    """Draw int32 counts from Poisson distributions, whose means broadcast against `shape`."""
    return distributions.poisson(mean, _key("poisson", seed), plain(shape), dtypes.int32)


def random_poisson(shape: _Shape, rate: Tensor, seed: int | None = None, dtype: DType = dtypes.float32) -> Tensor:
    """Draw from the Poisson distribution, `shape` times for each `rate`, whose axes come last."""
    whole = extents("random_poisson", shape) + views.require_tensor("random_poisson", "rate", rate).shape
    wanted = dtypes.resolve("random_poisson", "dtype", dtype)
    return distributions.poisson(rate, _key("random_poisson", seed), whole, wanted)


@renamed(x="input")
def bernoulli(input: Tensor, p: float | Tensor = 0.5, seed: int | None = None) -> Tensor:
    """Draw ones, with chance `p`, and zeros, in the shape and the dtype of `input`."""
    return views.require_tensor("bernoulli", "input", input).bernoulli(p, seed)


@renamed(inputs="input", num_sample="num_samples")
def multinomial(input: Tensor, num_samples: int, replacement: bool = True, seed: int | None = None) -> Tensor:
    """Draw int32 positions of the last axis, with chances in proportion to the elements."""
    return views.require_tensor("multinomial", "input", input).multinomial(num_samples, replacement, seed)


def multinomial_with_replacement(
    x: Tensor, seed: int | Tensor, offset: int | Tensor, numsamples: int, replacement: bool = False
) -> Tensor:
    """Like `multinomial`, with int64 results that `seed` and `offset` fix, unless both are 0 or the seed is -1."""
    key = _seeds.fixed_key("multinomial_with_replacement", int(seed), int(offset))
    return sampling.multinomial(x, key, numsamples, replacement, dtypes.int64)


def random_categorical(logits: Tensor, num_sample: int, seed: int = 0, dtype: DType = dtypes.int64) -> Tensor:
    """Draw classes for each row of logits. A seed other than 0 gives the same ones on every call."""
    return views.require_tensor("random_categorical", "logits", logits).random_categorical(num_sample, seed, dtype)


def randperm(n: int | Tensor, seed: int = 0, offset: int = 0, dtype: DType = dtypes.int64) -> Tensor:
    """Return the numbers below `n` in an order that `seed` and `offset` fix, unless both are 0 or the seed is -1."""
    key: Tensor = _seeds.fixed_key("randperm", int(seed), int(offset))
    count = n.__index__() if isinstance(n, Tensor) else n
    return sampling.permutation(key, count, dtypes.resolve("randperm", "dtype", dtype))


def shuffle(x: Tensor, seed: int | None = None) -> Tensor:
    """Return the slices along axis 0 in a random order."""
    return sampling.shuffle(x, _key("shuffle", seed))


def choice_with_mask(input_x: Tensor, count: int = 256, seed: int | None = None) -> tuple[Tensor, Tensor]:
    """Return the coordinates of `count` distinct true elements, and which rows are such; the rest are zeros."""
    return sampling.choice_with_mask(input_x, _key("choice_with_mask", seed), count)


def uniform_candidate_sampler(
    true_classes: Tensor,
    num_true: int,
    num_sampled: int,
    unique: bool,
    range_max: int,
    seed: int = 0,
    remove_accidental_hits: bool = False,
) -> tuple[Tensor, Tensor, Tensor]:
    """Draw classes below `range_max`. Also return how often each true class and each of them is expected.

    A seed other than 0 gives the same classes on every call.
    """
    key: Tensor = _seeds.fixed_key("uniform_candidate_sampler", seed)
    avoids_hits = check.boolean("uniform_candidate_sampler", "remove_accidental_hits", remove_accidental_hits)
    return sampling.candidates(true_classes, key, num_true, num_sampled, unique, range_max, avoids_hits)


def log_uniform_candidate_sampler(
    true_classes: Tensor,
    num_true: int = 1,
    num_sampled: int = 5,
    unique: bool = True,
    range_max: int = 5,
    seed: int = 0,
) -> tuple[Tensor, Tensor, Tensor]:
    """Like `uniform_candidate_sampler`, with a chance for class `c` in proportion to `log((c + 2) / (c + 1))`."""
    key: Tensor = _seeds.fixed_key("log_uniform_candidate_sampler", seed)
    return sampling.candidates(true_classes, key, num_true, num_sampled, unique, range_max, None)


@needs_tensors
def uniform_(input: Tensor, from_: float = 0, to: float = 1, *, generator: Generator | None = None) -> Tensor:
    """Fill `input` with draws from `[from_, to)`."""
    return input.uniform_(from_, to, generator=generator)


@needs_tensors
def normal_(input: Tensor, mean: float = 0, std: float = 1, *, generator: Generator | None = None) -> Tensor:
    """Fill `input` with draws from a normal distribution."""
    return input.normal_(mean, std, generator=generator)


@needs_tensors
def exponential_(input: Tensor, lambd: float = 1, *, generator: Generator | None = None) -> Tensor:
    """Fill `input` with draws from the exponential distribution of rate `lambd`."""
    return input.exponential_(lambd, generator=generator)


@needs_tensors
def random_(input: Tensor, from_: int = 0, to: int | None = None, *, generator: Generator | None = None) -> Tensor:
    """Fill `input` with whole numbers from `[from_, to)`, by default up to the last that its dtype holds."""
    return input.random_(from_, to, generator=generator)


@needs_tensors
def bernoulli_(input: Tensor, p: float | Tensor = 0.5, *, generator: Generator | None = None) -> Tensor:
    """Fill `input` with ones, with chance `p`, and zeros."""
    return input.bernoulli_(p, generator=generator)


def bernoulli_ext(input: Tensor, *, generator: Generator | None = None) -> Tensor:
    """Draw ones and zeros. The chance of a one is the element of `input`."""
    return views.require_tensor("bernoulli", "input", input).bernoulli(generator=generator)
