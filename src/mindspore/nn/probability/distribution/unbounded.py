"""Distributions over all real numbers."""

from __future__ import annotations

import math
from typing import Any, ClassVar

from mindspore.common.tensor import Tensor
from mindspore.nn.probability.distribution.distribution import Distribution
from sporeling.base import dtypes
from sporeling.base.dtypes import DType
from sporeling.base.shapes import Shape
from sporeling.lib import activations, creation, distributions, special, trigonometry
from sporeling.lib.elementary import exp, expm1, log, log1p, sqrt
from sporeling.lib.logic import where
from sporeling.lib.special import lgamma

_EULER = 0.5772156649015329


def normal_log_density(x: Tensor, mean: Tensor, sd: Tensor) -> Tensor:
    """Return the logarithm of a normal density."""
    return -0.5 * ((x - mean) / sd) ** 2 - log(sd) - 0.5 * math.log(2 * math.pi)


def normal_cdf(z: Tensor) -> Tensor:
    """Return the probability that a standard normal draw is at most `z`."""
    return 0.5 * special.erfc(-z / math.sqrt(2))


def normal_entropy(sd: Tensor) -> Tensor:
    """Return the entropy of a normal distribution."""
    return log(sd) + 0.5 * math.log(2 * math.pi * math.e)


def normal_divergence(mean_b: Tensor, sd_b: Tensor, mean: Tensor, sd: Tensor) -> Tensor:
    """Return the Kullback-Leibler divergence of one normal distribution from another, `b`."""
    ratio = log(sd) - log(sd_b)
    return 0.5 * (((mean - mean_b) / sd_b) ** 2 + expm1(2 * ratio)) - ratio


class Normal(Distribution):
    """The normal distribution."""

    _rules: ClassVar[dict[str, str]] = {"mean": "a number", "sd": "positive"}

    def __init__(
        self,
        mean: Any = None,
        sd: Any = None,
        seed: int | None = None,
        dtype: DType = dtypes.float32,
        name: str = "Normal",
    ) -> None:
        super().__init__(seed, dtype, name, {"mean": mean, "sd": sd})

    def _log_prob(self, x: Tensor, mean: Tensor, sd: Tensor) -> Tensor:
        return normal_log_density(x, mean, sd)

    def _cdf(self, x: Tensor, mean: Tensor, sd: Tensor) -> Tensor:
        return normal_cdf((x - mean) / sd)

    def _survival_function(self, x: Tensor, mean: Tensor, sd: Tensor) -> Tensor:
        return normal_cdf((mean - x) / sd)

    def _mean(self, mean: Tensor, sd: Tensor) -> Tensor:
        return mean

    def _mode(self, mean: Tensor, sd: Tensor) -> Tensor:
        return mean

    def _sd(self, mean: Tensor, sd: Tensor) -> Tensor:
        return sd

    def _entropy(self, mean: Tensor, sd: Tensor) -> Tensor:
        return normal_entropy(sd)

    def _kl_loss(self, mean_b: Tensor, sd_b: Tensor, mean: Tensor, sd: Tensor) -> Tensor:
        return normal_divergence(mean_b, sd_b, mean, sd)

    def _sample(self, shape: Shape, mean: Tensor, sd: Tensor) -> Tensor:
        return mean + sd * self._normal(shape, mean)


class Laplace(Distribution):
    """The distribution whose density falls exponentially on both sides of `mean`, over the scale `sd`."""

    _rules: ClassVar[dict[str, str]] = {"mean": "a number", "sd": "positive"}

    def __init__(
        self,
        mean: Any = None,
        sd: Any = None,
        seed: int | None = None,
        dtype: DType = dtypes.float32,
        name: str = "Laplace",
    ) -> None:
        super().__init__(seed, dtype, name, {"mean": mean, "sd": sd})

    def _log_prob(self, x: Tensor, mean: Tensor, sd: Tensor) -> Tensor:
        return -abs(x - mean) / sd - log(2 * sd)

    def _cdf(self, x: Tensor, mean: Tensor, sd: Tensor) -> Tensor:
        tail = 0.5 * exp(-abs(x - mean) / sd)
        return where(x < mean, tail, 1 - tail)

    def _mean(self, mean: Tensor, sd: Tensor) -> Tensor:
        return mean

    def _mode(self, mean: Tensor, sd: Tensor) -> Tensor:
        return mean

    def _var(self, mean: Tensor, sd: Tensor) -> Tensor:
        return 2 * sd * sd

    def _entropy(self, mean: Tensor, sd: Tensor) -> Tensor:
        return 1 + log(2 * sd)

    def _sample(self, shape: Shape, mean: Tensor, sd: Tensor) -> Tensor:
        return mean + sd * log(self._uniform(shape, mean) / self._uniform(shape, mean))


class Logistic(Distribution):
    """The distribution whose `cdf` is the sigmoid of `(x - loc) / scale`."""

    _rules: ClassVar[dict[str, str]] = {"loc": "a number", "scale": "positive"}

    def __init__(
        self,
        loc: Any = None,
        scale: Any = None,
        seed: int | None = None,
        dtype: DType = dtypes.float32,
        name: str = "Logistic",
    ) -> None:
        super().__init__(seed, dtype, name, {"loc": loc, "scale": scale})

    def _log_prob(self, x: Tensor, loc: Tensor, scale: Tensor) -> Tensor:
        z = (x - loc) / scale
        return activations.logsigmoid(z) + activations.logsigmoid(-z) - log(scale)

    def _log_cdf(self, x: Tensor, loc: Tensor, scale: Tensor) -> Tensor:
        return activations.logsigmoid((x - loc) / scale)

    def _log_survival(self, x: Tensor, loc: Tensor, scale: Tensor) -> Tensor:
        return activations.logsigmoid((loc - x) / scale)

    def _mean(self, loc: Tensor, scale: Tensor) -> Tensor:
        return loc

    def _mode(self, loc: Tensor, scale: Tensor) -> Tensor:
        return loc

    def _sd(self, loc: Tensor, scale: Tensor) -> Tensor:
        return scale * (math.pi / math.sqrt(3))

    def _entropy(self, loc: Tensor, scale: Tensor) -> Tensor:
        return log(scale) + 2

    def _sample(self, shape: Shape, loc: Tensor, scale: Tensor) -> Tensor:
        share = self._uniform(shape, loc)
        return loc + scale * (log(share) - log1p(-share))


class Cauchy(Distribution):
    """The distribution of the ratio of two normal draws. It has no mean and no variance."""

    _rules: ClassVar[dict[str, str]] = {"loc": "a number", "scale": "positive"}

    def __init__(
        self,
        loc: Any = None,
        scale: Any = None,
        seed: int | None = None,
        dtype: DType = dtypes.float32,
        name: str = "Cauchy",
    ) -> None:
        super().__init__(seed, dtype, name, {"loc": loc, "scale": scale})

    def _log_prob(self, x: Tensor, loc: Tensor, scale: Tensor) -> Tensor:
        return -log1p(((x - loc) / scale) ** 2) - log(math.pi * scale)

    def _cdf(self, x: Tensor, loc: Tensor, scale: Tensor) -> Tensor:
        return 0.5 + trigonometry.atan((x - loc) / scale) / math.pi

    def _mode(self, loc: Tensor, scale: Tensor) -> Tensor:
        return loc

    def _entropy(self, loc: Tensor, scale: Tensor) -> Tensor:
        return log(4 * math.pi * scale)

    def _kl_loss(self, loc_b: Tensor, scale_b: Tensor, loc: Tensor, scale: Tensor) -> Tensor:
        return log(((scale + scale_b) ** 2 + (loc - loc_b) ** 2) / (4 * scale * scale_b))

    def _sample(self, shape: Shape, loc: Tensor, scale: Tensor) -> Tensor:
        return loc + scale * trigonometry.tan(math.pi * (self._uniform(shape, loc) - 0.5))


class Gumbel(Distribution):
    """The distribution whose `cdf` is `exp(-exp(-(x - loc) / scale))`."""

    _rules: ClassVar[dict[str, str]] = {"loc": "a number", "scale": "positive"}

    def __init__(
        self,
        loc: Any = None,
        scale: Any = None,
        seed: int | None = None,
        dtype: DType = dtypes.float32,
        name: str = "Gumbel",
    ) -> None:
        super().__init__(seed, dtype, name, {"loc": loc, "scale": scale})

    def _log_prob(self, x: Tensor, loc: Tensor, scale: Tensor) -> Tensor:
        below = (loc - x) / scale
        return below - exp(below) - log(scale)

    def _log_cdf(self, x: Tensor, loc: Tensor, scale: Tensor) -> Tensor:
        return -exp((loc - x) / scale)

    def _survival_function(self, x: Tensor, loc: Tensor, scale: Tensor) -> Tensor:
        return -expm1(self._log_cdf(x, loc, scale))

    def _mean(self, loc: Tensor, scale: Tensor) -> Tensor:
        return loc + scale * _EULER

    def _mode(self, loc: Tensor, scale: Tensor) -> Tensor:
        return loc

    def _sd(self, loc: Tensor, scale: Tensor) -> Tensor:
        return scale * (math.pi / math.sqrt(6))

    def _entropy(self, loc: Tensor, scale: Tensor) -> Tensor:
        return log(scale) + (1 + _EULER)

    def _kl_loss(self, loc_b: Tensor, scale_b: Tensor, loc: Tensor, scale: Tensor) -> Tensor:
        ratio, gap = scale / scale_b, (loc - loc_b) / scale_b
        return _EULER * (ratio - 1) - log(ratio) + gap + expm1(lgamma(ratio + 1) - gap)

    def _sample(self, shape: Shape, loc: Tensor, scale: Tensor) -> Tensor:
        return loc - scale * log(-log(self._uniform(shape, loc)))


class StudentT(Distribution):
    """Student's t distribution with `df` degrees of freedom, scaled by `sd` and shifted by `mean`."""

    _rules: ClassVar[dict[str, str]] = {"df": "positive", "mean": "a number", "sd": "positive"}

    def __init__(
        self,
        df: Any = None,
        mean: Any = None,
        sd: Any = None,
        seed: int | None = None,
        dtype: DType = dtypes.float32,
        name: str = "StudentT",
    ) -> None:
        super().__init__(seed, dtype, name, {"df": df, "mean": mean, "sd": sd})

    def _log_prob(self, x: Tensor, df: Tensor, mean: Tensor, sd: Tensor) -> Tensor:
        scale = lgamma(df / 2) - lgamma((df + 1) / 2) + 0.5 * log(math.pi * df) + log(sd)
        return -(df + 1) / 2 * log1p(((x - mean) / sd) ** 2 / df) - scale

    def _mean(self, df: Tensor, mean: Tensor, sd: Tensor) -> Tensor:
        return where(df > 1, mean, math.nan)

    def _mode(self, df: Tensor, mean: Tensor, sd: Tensor) -> Tensor:
        return mean

    def _var(self, df: Tensor, mean: Tensor, sd: Tensor) -> Tensor:
        return where(df > 2, sd * sd * df / (df - 2), where(df > 1, creation.full_like(df, math.inf), math.nan))

    def _sample(self, shape: Shape, df: Tensor, mean: Tensor, sd: Tensor) -> Tensor:
        square: Tensor = distributions.gamma(df / 2, self._generator.next_key(), shape + df.shape)
        return mean + sd * self._normal(shape, mean) * sqrt(df / (2 * square))
