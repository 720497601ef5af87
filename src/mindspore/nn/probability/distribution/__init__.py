"""Probability distributions."""

from mindspore._aliases import also_at
from mindspore.nn.probability.distribution.bounded import Beta, Exponential, Gamma, HalfNormal, LogNormal, Uniform
from mindspore.nn.probability.distribution.discrete import Bernoulli, Categorical, Geometric, Poisson
from mindspore.nn.probability.distribution.distribution import Distribution
from mindspore.nn.probability.distribution.transformed_distribution import TransformedDistribution
from mindspore.nn.probability.distribution.unbounded import Cauchy, Gumbel, Laplace, Logistic, Normal, StudentT

_PARTS = (
    "bernoulli beta categorical cauchy exponential gamma geometric gumbel "
    "half_normal laplace log_normal logistic normal poisson student_t uniform"
)
also_at(__name__, __name__, *_PARTS.split())

__all__ = [
    "Bernoulli",
    "Beta",
    "Categorical",
    "Cauchy",
    "Distribution",
    "Exponential",
    "Gamma",
    "Geometric",
    "Gumbel",
    "HalfNormal",
    "Laplace",
    "LogNormal",
    "Logistic",
    "Normal",
    "Poisson",
    "StudentT",
    "TransformedDistribution",
    "Uniform",
]
