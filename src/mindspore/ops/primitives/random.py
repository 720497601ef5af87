"""Random numbers. Every call draws afresh. An operator with a seed other than 0 has a stream of its own."""

from __future__ import annotations

from collections.abc import Sequence

from mindspore._arguments import needs_tensors, plain
from mindspore.common.tensor import Tensor
from mindspore.ops._drawing import extents, real_dtype
from mindspore.ops._network import own_generator
from mindspore.ops.functions import random as functions
from mindspore.ops.primitive import Primitive
from sporeling.base import check, dtypes
from sporeling.base.dtypes import DType
from sporeling.lib import creation, distributions, joining, random, sampling, views

_Shape = Sequence[int] | Tensor


class _Seeded(Primitive):
    def __init__(self, seed: int = 0, seed2: int = 0) -> None:
        self.seed, self.seed2 = check.integer(self.name, "seed", seed, 0), check.integer(self.name, "seed2", seed2, 0)
        self._generator = own_generator(self.name, seed, seed2)

    def _key(self) -> Tensor:
        key: Tensor = self._generator.next_key()
        return key


class StandardNormal(_Seeded):
    """The class form of `ops.standard_normal`."""

    def __call__(self, shape: _Shape) -> Tensor:
        return random.normal(self._key(), extents(self.name, shape))


class StandardLaplace(_Seeded):
    """The class form of `ops.standard_laplace`."""

    def __call__(self, shape: _Shape) -> Tensor:
        return distributions.located(self._key(), "laplace", plain(shape), 0, 1, dtypes.float32)


class UniformReal(_Seeded):
    """Draws float32 numbers evenly from [0, 1)."""

    def __call__(self, shape: _Shape) -> Tensor:
        return random.uniform(self._key(), extents(self.name, shape))


class UniformInt(_Seeded):
    """Draws int32 numbers evenly from `[minval, maxval)`."""

    def __call__(self, shape: _Shape, minval: Tensor, maxval: Tensor) -> Tensor:
        return random.integers(self._key(), extents(self.name, shape), minval, maxval, dtypes.int32)


class Uniform(_Seeded):
    """Draws evenly from `[minval, maxval)`, in the shape and the dtype of its input."""

    def __init__(self, minval: float = 0.0, maxval: float = 1.0, seed: int = 0, offset: int = 0) -> None:
        super().__init__(seed, offset)
        self.minval, self.offset = check.number(self.name, "minval", minval), offset
        self.maxval = check.number(self.name, "maxval", maxval, minval)

    def __call__(self, x: Tensor) -> Tensor:
        shape = views.require_tensor(self.name, "x", x).shape
        return distributions.uniform(self._key(), shape, self.minval, self.maxval, x.dtype)


class NonDeterministicInts(Primitive):
    """Draws integers from the whole range of `dtype`, in a stream that no seed controls."""

    def __init__(self, dtype: DType = dtypes.int64) -> None:
        self.dtype, self._generator = dtypes.resolve(self.name, "dtype", dtype), random.Generator()
        check.dtype(self.name, "dtype", self.dtype, dtypes.INTEGERS)

    def __call__(self, shape: _Shape) -> Tensor:
        key: Tensor = self._generator.next_key()
        return creation.astype(random.integers(key, extents(self.name, shape), 0, 2**64 - 1, dtypes.uint64), self.dtype)


class TruncatedNormal(_Seeded):
    """Draws from the part of the standard normal distribution that lies between -2 and 2."""

    def __init__(self, dtype: DType = dtypes.float32, seed: int = 0, seed2: int = 0) -> None:
        super().__init__(seed, seed2)
        self.dtype = real_dtype(self.name, dtype)

    def __call__(self, shape: _Shape) -> Tensor:
        parameters: list[Tensor] = [creation.full((), value, self.dtype) for value in (0, 1, -2, 2)]
        return distributions.truncated_normal(self._key(), plain(shape), *parameters)


class ParameterizedTruncatedNormal(_Seeded):
    """Draws from normal distributions cut to `[min, max]`. Each parameter is one for all, or one for each row."""

    def __call__(self, shape: _Shape, mean: Tensor, stdevs: Tensor, min: Tensor, max: Tensor) -> Tensor:
        whole = extents(self.name, shape)
        by_row = [views.reshape(x, (-1, *(1,) * (len(whole) - 1))) for x in (mean, stdevs, min, max)]
        return distributions.truncated_normal(self._key(), whole, *[views.broadcast_to(x, whole) for x in by_row])


class LogNormalReverse(Primitive):
    """Draws numbers whose logarithms are normal, in the shape and the dtype of its input."""

    def __init__(self, mean: float = 1.0, std: float = 2.0) -> None:
        self.mean, self.std = check.number(self.name, "mean", mean), check.number(self.name, "std", std, 0)

    def __call__(self, input: Tensor) -> Tensor:
        return views.require_tensor(self.name, "input", input).log_normal(self.mean, self.std)


class Cauchy(_Seeded):
    """Draws float32 numbers from a Cauchy distribution."""

    def __init__(self, size: Sequence[int], median: float = 0.0, sigma: float = 1.0) -> None:
        super().__init__()
        self.size, self.median = extents(self.name, size), check.number(self.name, "median", median)
        self.sigma = check.number(self.name, "sigma", sigma, 0)

    def __call__(self) -> Tensor:
        return distributions.located(self._key(), "cauchy", self.size, self.median, self.sigma, dtypes.float32)


class Gamma(_Seeded):
    """The class form of `ops.gamma`."""

    def __call__(self, shape: _Shape, alpha: Tensor, beta: Tensor) -> Tensor:
        return distributions.scaled_gamma(alpha, beta, self._key(), plain(shape))


class RandomGamma(_Seeded):
    """The class form of `ops.random_gamma`."""

    def __call__(self, shape: _Shape, alpha: Tensor) -> Tensor:
        whole = extents(self.name, shape) + views.require_tensor(self.name, "alpha", alpha).shape
        return distributions.gamma(alpha, self._key(), whole)


class Poisson(_Seeded):
    """The class form of `ops.poisson`."""

    def __call__(self, shape: _Shape, mean: Tensor) -> Tensor:
        return distributions.poisson(mean, self._key(), plain(shape), dtypes.int32)


class RandomPoisson(_Seeded):
    """The class form of `ops.random_poisson`."""

    def __init__(self, seed: int = 0, seed2: int = 0, dtype: DType = dtypes.int64) -> None:
        super().__init__(seed, seed2)
        self.dtype = dtypes.resolve(self.name, "dtype", dtype)

    def __call__(self, shape: _Shape, rate: Tensor) -> Tensor:
        whole = extents(self.name, shape) + views.require_tensor(self.name, "rate", rate).shape
        return distributions.poisson(rate, self._key(), whole, self.dtype)


class Bernoulli(_Seeded):
    """The class form of `ops.bernoulli`. Its seed for "no seed" is -1."""

    def __init__(self, seed: int = -1, offset: int = 0) -> None:
        super().__init__(check.integer(self.name, "seed", seed, -1) + 1, offset if seed >= 0 else 0)
        self.seed, self.offset = seed, offset

    def __call__(self, x: Tensor, p: float | Tensor) -> Tensor:
        return distributions.bernoulli(self._key(), views.require_tensor(self.name, "x", x).shape, p, x.dtype)


class Multinomial(_Seeded):
    """The class form of `ops.multinomial`, with replacement."""

    def __init__(self, seed: int = 0, seed2: int = 0, dtype: DType = dtypes.int32) -> None:
        super().__init__(seed, seed2)
        self.dtype = dtypes.resolve(self.name, "dtype", dtype)

    def __call__(self, x: Tensor, num_samples: int | Tensor) -> Tensor:
        return sampling.multinomial(x, self._key(), plain(num_samples), True, self.dtype)


class MultinomialWithReplacement(Primitive):
    """The class form of `ops.multinomial_with_replacement`."""

    def __init__(self, numsamples: int, replacement: bool = False) -> None:
        self.numsamples = check.positive_int(self.name, "numsamples", numsamples)
        self.replacement = check.boolean(self.name, "replacement", replacement)

    def __call__(self, x: Tensor, seed: int | Tensor, offset: int | Tensor) -> Tensor:
        return functions.multinomial_with_replacement(x, seed, offset, self.numsamples, self.replacement)


class RandomCategorical(Primitive):
    """The class form of `ops.random_categorical`."""

    def __init__(self, dtype: DType = dtypes.int64) -> None:
        self.dtype = dtypes.resolve(self.name, "dtype", dtype)

    def __call__(self, logits: Tensor, num_sample: int, seed: int = 0) -> Tensor:
        return functions.random_categorical(logits, num_sample, seed, self.dtype)


class RandomShuffle(_Seeded):
    """The class form of `ops.shuffle`."""

    def __call__(self, x: Tensor) -> Tensor:
        return sampling.shuffle(x, self._key())


class Randperm(Primitive):
    """Returns the numbers below `n` in a random order, followed by `pad` up to `max_length`."""

    def __init__(self, max_length: int = 1, pad: int = -1, dtype: DType = dtypes.int32) -> None:
        self.max_length = check.positive_int(self.name, "max_length", max_length)
        self.pad, self.dtype = check.integer(self.name, "pad", pad), dtypes.resolve(self.name, "dtype", dtype)

    def __call__(self, n: Tensor) -> Tensor:
        if int(n) > self.max_length:
            raise ValueError(f"For 'Randperm', 'n' must be at most 'max_length', {self.max_length}, but got {int(n)}.")
        order = functions.randperm(n, dtype=self.dtype)
        return joining.pad_constant(order, [(0, self.max_length - len(order))], self.pad)


class RandpermV2(Primitive):
    """The class form of `ops.randperm`. The seed and the offset may also come with each call."""

    def __init__(self, seed: int | DType = 0, offset: int = 0, dtype: DType = dtypes.int64) -> None:
        # Compat: in MindSpore 2.0 the dtype is the first setting.
        self.seed, self.dtype = (0, seed) if isinstance(seed, DType) else (seed, dtype)
        self.offset = offset

    def __call__(self, n: int | Tensor, seed: int | None = None, offset: int | None = None) -> Tensor:
        return functions.randperm(
            n, self.seed if seed is None else seed, self.offset if offset is None else offset, self.dtype
        )


class RandomChoiceWithMask(_Seeded):
    """The class form of `ops.choice_with_mask`."""

    def __init__(self, count: int = 256, seed: int = 0, seed2: int = 0) -> None:
        super().__init__(seed, seed2)
        self.count = check.positive_int(self.name, "count", count)

    def __call__(self, input_x: Tensor) -> tuple[Tensor, Tensor]:
        return sampling.choice_with_mask(input_x, self._key(), self.count)


class LogUniformCandidateSampler(_Seeded):
    """The class form of `ops.log_uniform_candidate_sampler`."""

    _avoids_hits: bool | None = None

    def __init__(
        self, num_true: int = 1, num_sampled: int = 5, unique: bool = True, range_max: int = 5, seed: int = 0
    ) -> None:
        super().__init__(seed)
        self.num_true = check.positive_int(self.name, "num_true", num_true)
        self.num_sampled = check.positive_int(self.name, "num_sampled", num_sampled)
        self.unique = check.boolean(self.name, "unique", unique)
        self.range_max = check.integer(self.name, "range_max", range_max, num_sampled if unique else 1)

    def __call__(self, true_classes: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        settings = self.num_true, self.num_sampled, self.unique, self.range_max, self._avoids_hits
        return sampling.candidates(true_classes, self._key(), *settings)


class UniformCandidateSampler(LogUniformCandidateSampler):
    """The class form of `ops.uniform_candidate_sampler`."""

    def __init__(
        self,
        num_true: int,
        num_sampled: int,
        unique: bool,
        range_max: int,
        seed: int = 0,
        remove_accidental_hits: bool = False,
    ) -> None:
        super().__init__(num_true, num_sampled, unique, range_max, seed)
        self.remove_accidental_hits = check.boolean(self.name, "remove_accidental_hits", remove_accidental_hits)
        self._avoids_hits = self.remove_accidental_hits


class ComputeAccidentalHits(Primitive):
    """Returns the row and the candidate's position for each true class that was sampled, and a logit that masks it."""

    def __init__(self, num_true: int = 1) -> None:
        self.num_true = check.positive_int(self.name, "num_true", num_true)

    @needs_tensors
    def __call__(self, true_classes: Tensor, sampled_candidates: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        return sampling.accidental_hits(true_classes, sampled_candidates, self.num_true)
