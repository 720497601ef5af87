"""Distributions over whole numbers."""

from __future__ import annotations

import math
from typing import Any, ClassVar

from mindspore.common.tensor import Tensor
from mindspore.nn.probability.distribution.distribution import Distribution
from sporeling.base import dtypes
from sporeling.base.dtypes import DType
from sporeling.base.shapes import Shape
from sporeling.lib import creation, distributions, reductions, special, views
from sporeling.lib.arithmetic import maximum
from sporeling.lib.elementary import floor, log, log1p
from sporeling.lib.logarithms import xlogy
from sporeling.lib.logic import equal, where
from sporeling.lib.special import lgamma


def _log(probs: Tensor) -> Tensor:
    """Return the logarithm of probabilities, kept finite since a saturated sigmoid or softmax rounds to 0."""
    return log(maximum(probs, {dtypes.float64: 1e-300, dtypes.float16: 1e-7}.get(probs.dtype, 1e-37)))


def _log_complement(probs: Tensor) -> Tensor:
    """Return the logarithm of `1 - probs`. A saturated 1 counts as the largest float32 below it."""
    is_saturated = probs >= 1
    return where(is_saturated, math.log(2**-24), log1p(-where(is_saturated, 0, probs)))


def _binary_cross_entropy(probs: Tensor, predicted: Tensor) -> Tensor:
    return -probs * _log(predicted) - (1 - probs) * _log_complement(predicted)


def _classes(probs: Tensor) -> Tensor:
    return creation.iota(probs.shape[-1:], 0, probs.dtype)


class Bernoulli(Distribution):
    """The distribution of a 1 with probability `probs`, and otherwise a 0."""

    _rules: ClassVar[dict[str, str]] = {"probs": "in [0, 1]"}

    def __init__(
        self, probs: Any = None, seed: int | None = None, dtype: DType = dtypes.int32, name: str = "Bernoulli"
    ) -> None:
        super().__init__(seed, dtype, name, {"probs": probs})

    def _log_prob(self, x: Tensor, probs: Tensor) -> Tensor:
        return -_binary_cross_entropy(x, probs)

    def _cdf(self, x: Tensor, probs: Tensor) -> Tensor:
        return where(x < 0, 0, where(x < 1, 1 - probs, 1))

    def _mean(self, probs: Tensor) -> Tensor:
        return probs

    def _mode(self, probs: Tensor) -> Tensor:
        return (probs > 0.5).astype(self.dtype)

    def _var(self, probs: Tensor) -> Tensor:
        return probs * (1 - probs)

    def _entropy(self, probs: Tensor) -> Tensor:
        return _binary_cross_entropy(probs, probs)

    def _kl_loss(self, probs_b: Tensor, probs: Tensor) -> Tensor:
        return _binary_cross_entropy(probs, probs_b) - self._entropy(probs)

    def _sample(self, shape: Shape, probs: Tensor) -> Tensor:
        return self._uniform(shape, probs) < probs


class Geometric(Distribution):
    """The distribution of the number of failures before the first success, whose probability is `probs`."""

    _rules: ClassVar[dict[str, str]] = {"probs": "in [0, 1]"}

    def __init__(
        self, probs: Any = None, seed: int | None = None, dtype: DType = dtypes.int32, name: str = "Geometric"
    ) -> None:
        super().__init__(seed, dtype, name, {"probs": probs})

    def _log_prob(self, x: Tensor, probs: Tensor) -> Tensor:
        return where(x < 0, -math.inf, floor(x) * _log_complement(probs) + _log(probs))

    def _survival_function(self, x: Tensor, probs: Tensor) -> Tensor:
        return (1 - probs) ** maximum(floor(x) + 1, 0)

    def _mean(self, probs: Tensor) -> Tensor:
        return (1 - probs) / probs

    def _mode(self, probs: Tensor) -> Tensor:
        return creation.zeros_like(probs, self.dtype)

    def _var(self, probs: Tensor) -> Tensor:
        return (1 - probs) / probs**2

    def _entropy(self, probs: Tensor) -> Tensor:
        return _binary_cross_entropy(probs, probs) / probs

    def _kl_loss(self, probs_b: Tensor, probs: Tensor) -> Tensor:
        return _binary_cross_entropy(probs, probs_b) / probs - self._entropy(probs)

    def _sample(self, shape: Shape, probs: Tensor) -> Tensor:
        return floor(log(self._uniform(shape, probs)) / log1p(-probs))


class Poisson(Distribution):
    """The distribution of the number of independent events, `rate` on average."""

    _rules: ClassVar[dict[str, str]] = {"rate": "positive"}

    def __init__(
        self, rate: Any = None, seed: int | None = None, dtype: DType = dtypes.float32, name: str = "Poisson"
    ) -> None:
        super().__init__(seed, dtype, name, {"rate": rate})

    def _log_prob(self, x: Tensor, rate: Tensor) -> Tensor:
        return where(x < 0, -math.inf, xlogy(x, rate) - rate - lgamma(x + 1))

    def _cdf(self, x: Tensor, rate: Tensor) -> Tensor:
        return where(x < 0, 0, special.igammac(floor(maximum(x, 0)) + 1, rate))

    def _mean(self, rate: Tensor) -> Tensor:
        return rate

    def _mode(self, rate: Tensor) -> Tensor:
        return floor(rate)

    def _var(self, rate: Tensor) -> Tensor:
        return rate

    def _kl_loss(self, rate_b: Tensor, rate: Tensor) -> Tensor:
        return rate * log(rate / rate_b) + rate_b - rate

    def _sample(self, shape: Shape, rate: Tensor) -> Tensor:
        drawn: Tensor = distributions.poisson(rate, self._generator.next_key(), shape + rate.shape, self.dtype)
        return drawn


class Categorical(Distribution):
    """The distribution of a class, by the probabilities on the last axis. `mean` and `var` keep that axis."""

    _rules: ClassVar[dict[str, str]] = {"probs": "probabilities that sum to 1 along the last axis"}

    def __init__(
        self, probs: Any = None, seed: int | None = None, dtype: DType = dtypes.int32, name: str = "Categorical"
    ) -> None:
        super().__init__(seed, dtype, name, {"probs": probs})

    def _log_prob(self, x: Tensor, probs: Tensor) -> Tensor:
        picked = reductions.sum(where(equal(_classes(probs), views.expand_dims(floor(x), -1)), _log(probs), 0), -1)
        return where((x < 0) | (x >= probs.shape[-1]), -math.inf, picked)

    def _cdf(self, x: Tensor, probs: Tensor) -> Tensor:
        return reductions.sum(where(_classes(probs) <= views.expand_dims(x, -1), probs, 0), -1)

    def _mean(self, probs: Tensor) -> Tensor:
        return reductions.sum(_classes(probs) * probs, -1, True)

    def _mode(self, probs: Tensor) -> Tensor:
        return reductions.argmax(probs, -1).astype(self.dtype)

    def _var(self, probs: Tensor) -> Tensor:
        return reductions.sum((_classes(probs) - self._mean(probs)) ** 2 * probs, -1, True)

    def _entropy(self, probs: Tensor) -> Tensor:
        return -reductions.sum(probs * _log(probs), -1)

    def _kl_loss(self, probs_b: Tensor, probs: Tensor) -> Tensor:
        return reductions.sum(probs * (_log(probs) - _log(probs_b)), -1)

    def _sample(self, shape: Shape, probs: Tensor) -> Tensor:
        return reductions.argmax(probs / -log(self._uniform(shape, probs)), -1)
