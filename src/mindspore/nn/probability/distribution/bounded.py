"""Distributions over an interval or over the positive numbers."""

from __future__ import annotations

import math
from typing import Any, ClassVar

from mindspore.common.tensor import Tensor
from mindspore.nn.probability._parameters import checked
from mindspore.nn.probability.distribution.distribution import Distribution
from mindspore.nn.probability.distribution.unbounded import (
    normal_cdf,
    normal_divergence,
    normal_entropy,
    normal_log_density,
)
from sporeling.base import dtypes
from sporeling.base.dtypes import DType
from sporeling.base.shapes import Shape
from sporeling.lib import creation, distributions, special
from sporeling.lib.arithmetic import clamp, maximum
from sporeling.lib.elementary import erf, exp, expm1, log
from sporeling.lib.logarithms import xlogy
from sporeling.lib.logic import where
from sporeling.lib.special import digamma, lgamma


def _log_beta(a: Tensor, b: Tensor) -> Tensor:
    return lgamma(a) + lgamma(b) - lgamma(a + b)


class Uniform(Distribution):
    """The even distribution from `low` to `high`."""

    _rules: ClassVar[dict[str, str]] = {"low": "a number", "high": "a number"}

    def __init__(
        self,
        low: Any = None,
        high: Any = None,
        seed: int | None = None,
        dtype: DType = dtypes.float32,
        name: str = "Uniform",
    ) -> None:
        super().__init__(seed, dtype, name, {"low": low, "high": high})
        if low is not None and high is not None:
            checked(name, "high - low", self.high - self.low, "positive")

    def _prob(self, x: Tensor, low: Tensor, high: Tensor) -> Tensor:
        return where((x < low) | (x > high), 0, 1 / (high - low))

    def _cdf(self, x: Tensor, low: Tensor, high: Tensor) -> Tensor:
        return clamp((x - low) / (high - low), 0, 1)

    def _mean(self, low: Tensor, high: Tensor) -> Tensor:
        return (low + high) / 2

    def _var(self, low: Tensor, high: Tensor) -> Tensor:
        return (high - low) ** 2 / 12

    def _entropy(self, low: Tensor, high: Tensor) -> Tensor:
        return log(high - low)

    def _kl_loss(self, low_b: Tensor, high_b: Tensor, low: Tensor, high: Tensor) -> Tensor:
        return where((low_b <= low) & (high <= high_b), log((high_b - low_b) / (high - low)), math.inf)

    def _sample(self, shape: Shape, low: Tensor, high: Tensor) -> Tensor:
        return low + (high - low) * self._uniform(shape, low)


class Exponential(Distribution):
    """The distribution of the wait for an event that comes at a `rate`."""

    _rules: ClassVar[dict[str, str]] = {"rate": "positive"}

    def __init__(
        self, rate: Any = None, seed: int | None = None, dtype: DType = dtypes.float32, name: str = "Exponential"
    ) -> None:
        super().__init__(seed, dtype, name, {"rate": rate})

    def _log_prob(self, x: Tensor, rate: Tensor) -> Tensor:
        return where(x < 0, -math.inf, log(rate) - rate * x)

    def _cdf(self, x: Tensor, rate: Tensor) -> Tensor:
        return -expm1(self._log_survival(x, rate))

    def _log_survival(self, x: Tensor, rate: Tensor) -> Tensor:
        return -rate * maximum(x, 0)

    def _mean(self, rate: Tensor) -> Tensor:
        return 1 / rate

    def _mode(self, rate: Tensor) -> Tensor:
        return creation.zeros_like(rate)

    def _sd(self, rate: Tensor) -> Tensor:
        return 1 / rate

    def _entropy(self, rate: Tensor) -> Tensor:
        return 1 - log(rate)

    def _kl_loss(self, rate_b: Tensor, rate: Tensor) -> Tensor:
        return log(rate / rate_b) + rate_b / rate - 1

    def _sample(self, shape: Shape, rate: Tensor) -> Tensor:
        return -log(self._uniform(shape, rate)) / rate


class Gamma(Distribution):
    """The distribution whose density goes as `x ** (concentration - 1) * exp(-rate * x)`."""

    _rules: ClassVar[dict[str, str]] = {"concentration": "positive", "rate": "positive"}

    def __init__(
        self,
        concentration: Any = None,
        rate: Any = None,
        seed: int | None = None,
        dtype: DType = dtypes.float32,
        name: str = "Gamma",
    ) -> None:
        super().__init__(seed, dtype, name, {"concentration": concentration, "rate": rate})

    def _log_prob(self, x: Tensor, concentration: Tensor, rate: Tensor) -> Tensor:
        inside: Tensor = xlogy(concentration - 1, x) - rate * x + concentration * log(rate) - lgamma(concentration)
        return where(x < 0, -math.inf, inside)

    def _cdf(self, x: Tensor, concentration: Tensor, rate: Tensor) -> Tensor:
        return special.igamma(concentration, rate * maximum(x, 0))

    def _mean(self, concentration: Tensor, rate: Tensor) -> Tensor:
        return concentration / rate

    def _mode(self, concentration: Tensor, rate: Tensor) -> Tensor:
        return where(concentration > 1, (concentration - 1) / rate, math.nan)

    def _var(self, concentration: Tensor, rate: Tensor) -> Tensor:
        return concentration / rate**2

    def _entropy(self, concentration: Tensor, rate: Tensor) -> Tensor:
        return concentration - log(rate) + lgamma(concentration) + (1 - concentration) * digamma(concentration)

    def _kl_loss(self, concentration_b: Tensor, rate_b: Tensor, concentration: Tensor, rate: Tensor) -> Tensor:
        shapes = (
            (concentration - concentration_b) * digamma(concentration) + lgamma(concentration_b) - lgamma(concentration)
        )
        return shapes + concentration_b * log(rate / rate_b) + concentration * (rate_b / rate - 1)

    def _sample(self, shape: Shape, concentration: Tensor, rate: Tensor) -> Tensor:
        drawn: Tensor = distributions.gamma(concentration, self._generator.next_key(), shape + rate.shape)
        return drawn / rate


class Beta(Distribution):
    """The distribution whose density goes as `x ** (concentration1 - 1) * (1 - x) ** (concentration0 - 1)`."""

    _rules: ClassVar[dict[str, str]] = {"concentration1": "positive", "concentration0": "positive"}

    def __init__(
        self,
        concentration1: Any = None,
        concentration0: Any = None,
        seed: int | None = None,
        dtype: DType = dtypes.float32,
        name: str = "Beta",
    ) -> None:
        super().__init__(seed, dtype, name, {"concentration1": concentration1, "concentration0": concentration0})

    def _log_prob(self, x: Tensor, concentration1: Tensor, concentration0: Tensor) -> Tensor:
        a, b = concentration1, concentration0
        return where((x < 0) | (x > 1), -math.inf, xlogy(a - 1, x) + xlogy(b - 1, 1 - x) - _log_beta(a, b))

    def _mean(self, concentration1: Tensor, concentration0: Tensor) -> Tensor:
        return concentration1 / (concentration1 + concentration0)

    def _mode(self, concentration1: Tensor, concentration0: Tensor) -> Tensor:
        a, b = concentration1, concentration0
        return where((a > 1) & (b > 1), (a - 1) / (a + b - 2), math.nan)

    def _var(self, concentration1: Tensor, concentration0: Tensor) -> Tensor:
        a, b = concentration1, concentration0
        return a * b / ((a + b) ** 2 * (a + b + 1))

    def _entropy(self, concentration1: Tensor, concentration0: Tensor) -> Tensor:
        a, b = concentration1, concentration0
        return _log_beta(a, b) - (a - 1) * digamma(a) - (b - 1) * digamma(b) + (a + b - 2) * digamma(a + b)

    def _kl_loss(
        self, concentration1_b: Tensor, concentration0_b: Tensor, concentration1: Tensor, concentration0: Tensor
    ) -> Tensor:
        a, b, c, d = concentration1, concentration0, concentration1_b, concentration0_b
        slopes = (a - c) * digamma(a) + (b - d) * digamma(b) - (a + b - c - d) * digamma(a + b)
        return _log_beta(c, d) - _log_beta(a, b) + slopes

    def _sample(self, shape: Shape, concentration1: Tensor, concentration0: Tensor) -> Tensor:
        # The two gamma draws are in float64, where small concentrations do not round both to 0.
        wide = [x.astype(dtypes.float64) for x in (concentration1, concentration0)]
        parts: list[Tensor] = [distributions.gamma(x, self._generator.next_key(), shape + x.shape) for x in wide]
        return parts[0] / (parts[0] + parts[1])


class LogNormal(Distribution):
    """The distribution of the exponential of a normal draw whose mean is `loc` and deviation `scale`."""

    _rules: ClassVar[dict[str, str]] = {"loc": "a number", "scale": "positive"}

    def __init__(
        self,
        loc: Any = None,
        scale: Any = None,
        seed: int | None = None,
        dtype: DType = dtypes.float32,
        name: str = "LogNormal",
    ) -> None:
        super().__init__(seed, dtype, name, {"loc": loc, "scale": scale})

    def _log_prob(self, x: Tensor, loc: Tensor, scale: Tensor) -> Tensor:
        return where(x <= 0, -math.inf, normal_log_density(log(x), loc, scale) - log(x))

    def _cdf(self, x: Tensor, loc: Tensor, scale: Tensor) -> Tensor:
        return normal_cdf((log(maximum(x, 0)) - loc) / scale)

    def _survival_function(self, x: Tensor, loc: Tensor, scale: Tensor) -> Tensor:
        return normal_cdf((loc - log(maximum(x, 0))) / scale)

    def _mean(self, loc: Tensor, scale: Tensor) -> Tensor:
        return exp(loc + 0.5 * scale**2)

    def _mode(self, loc: Tensor, scale: Tensor) -> Tensor:
        return exp(loc - scale**2)

    def _var(self, loc: Tensor, scale: Tensor) -> Tensor:
        return expm1(scale**2) * exp(2 * loc + scale**2)

    def _entropy(self, loc: Tensor, scale: Tensor) -> Tensor:
        return loc + normal_entropy(scale)

    def _kl_loss(self, loc_b: Tensor, scale_b: Tensor, loc: Tensor, scale: Tensor) -> Tensor:
        return normal_divergence(loc_b, scale_b, loc, scale)

    def _sample(self, shape: Shape, loc: Tensor, scale: Tensor) -> Tensor:
        return exp(loc + scale * self._normal(shape, loc))


class HalfNormal(Distribution):
    """The half of a normal distribution that lies above its `mean`."""

    _rules: ClassVar[dict[str, str]] = {"mean": "a number", "sd": "positive"}

    def __init__(
        self,
        mean: Any = None,
        sd: Any = None,
        seed: int | None = None,
        dtype: DType = dtypes.float32,
        name: str = "HalfNormal",
    ) -> None:
        super().__init__(seed, dtype, name, {"mean": mean, "sd": sd})

    def _log_prob(self, x: Tensor, mean: Tensor, sd: Tensor) -> Tensor:
        return where(x < mean, -math.inf, normal_log_density(x, mean, sd) + math.log(2))

    def _cdf(self, x: Tensor, mean: Tensor, sd: Tensor) -> Tensor:
        return erf(maximum(x - mean, 0) / (sd * math.sqrt(2)))

    def _mean(self, mean: Tensor, sd: Tensor) -> Tensor:
        return mean + sd * math.sqrt(2 / math.pi)

    def _mode(self, mean: Tensor, sd: Tensor) -> Tensor:
        return mean

    def _var(self, mean: Tensor, sd: Tensor) -> Tensor:
        return sd * sd * (1 - 2 / math.pi)

    def _entropy(self, mean: Tensor, sd: Tensor) -> Tensor:
        return normal_entropy(sd) - math.log(2)

    def _sample(self, shape: Shape, mean: Tensor, sd: Tensor) -> Tensor:
        return mean + sd * abs(self._normal(shape, mean))
