"""Methods that draw random numbers in this tensor's shape and dtype. A final underscore means in place."""

from __future__ import annotations

from typing import Self

from mindspore._arguments import plain
from mindspore.common import seed as seeds
from mindspore.common.generator import Generator, key_from
from sporeling.base import check, dtypes
from sporeling.base.dtypes import DType
from sporeling.lib import distributions, random, sampling, subscripts
from sporeling.lib.tensor import TensorBase


class RandomMethods(TensorBase):
    def _located(self, family: str, location: float, scale: float, generator: Generator | None) -> Self:
        key: Self = key_from(family, generator)
        return distributions.located(key, family, self.shape, location, scale, self.dtype)

    def uniform(self, from_: float = 0.0, to: float = 1.0, generator: Generator | None = None) -> Self:
        """Draw evenly from `[from_, to)`."""
        key: Self = key_from("uniform", generator)
        return distributions.uniform(key, self.shape, from_, to, self.dtype)

    def uniform_(self, from_: float = 0, to: float = 1, *, generator: Generator | None = None) -> Self:
        """Fill with draws from `[from_, to)`."""
        return subscripts.assign(self, self.uniform(from_, to, generator))

    def normal_(self, mean: float = 0, std: float = 1, *, generator: Generator | None = None) -> Self:
        """Fill with draws from a normal distribution."""
        return subscripts.assign(self, self._located("normal", mean, std, generator))

    def exponential_(self, lambd: float = 1, *, generator: Generator | None = None) -> Self:
        """Fill with draws from the exponential distribution of rate `lambd`."""
        scale = 1 / check.number("exponential_", "lambd", lambd, 0, ends="(]")
        return subscripts.assign(self, self._located("exponential", 0, scale, generator))

    def log_normal(self, mean: float = 1.0, std: float = 2.0) -> Self:
        """Draw numbers whose logarithms are normal, with this mean and deviation."""
        return self._located("log_normal", mean, std, None)

    def cauchy(self, median: float = 0.0, sigma: float = 1.0) -> Self:
        """Draw from a Cauchy distribution."""
        return self._located("cauchy", median, sigma, None)

    def random_(self, from_: int = 0, to: int | None = None, *, generator: Generator | None = None) -> Self:
        """Fill with whole numbers from `[from_, to)`, by default up to the last that the dtype holds."""
        key: Self = key_from("random_", generator)
        limit = min(random.whole_numbers(self.dtype) + 1, 2**63) if to is None else to
        return subscripts.assign(self, random.integers(key, self.shape, from_, limit, self.dtype))

    def bernoulli(
        self, p: float | Self | None = None, seed: int | None = None, *, generator: Generator | None = None
    ) -> Self:
        """Draw ones and zeros. The chance of a one is `p`, or by default this tensor's element."""
        key: Self = key_from("bernoulli", generator) if seed in (None, -1) else seeds.next_key("bernoulli", seed)
        return distributions.bernoulli(key, self.shape, self if p is None else p, self.dtype)

    def bernoulli_(self, p: float | Self = 0.5, *, generator: Generator | None = None) -> Self:
        """Fill with ones, with chance `p`, and zeros."""
        return subscripts.assign(self, self.bernoulli(p, generator=generator))

    def multinomial(self, num_samples: int, replacement: bool = True, seed: int | None = None) -> Self:
        """Draw int32 positions of the last axis, with chances in proportion to the elements."""
        key: Self = seeds.next_key("multinomial", seed)
        return sampling.multinomial(self, key, plain(num_samples), replacement, dtypes.int32)

    def random_categorical(self, num_sample: int, seed: int = 0, dtype: DType = dtypes.int64) -> Self:
        """Draw classes for each row of logits. A seed other than 0 gives the same ones on every call."""
        key: Self = seeds.fixed_key("random_categorical", plain(seed))
        return sampling.categorical(self, key, plain(num_sample), dtypes.resolve("random_categorical", "dtype", dtype))
