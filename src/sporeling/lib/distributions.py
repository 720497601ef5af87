"""Draws from probability distributions. Each takes a key, and parameters that broadcast against `shape`."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from sporeling.base import check, dtypes, shapes
from sporeling.base.dtypes import DType
from sporeling.base.shapes import Shape
from sporeling.ir.graph import Array, Spec
from sporeling.lib import derivatives, elementary, logic, random, special, views
from sporeling.lib.creation import as_tensor, astype
from sporeling.lib.host import host_call
from sporeling.lib.types import Scalar, T
from sporeling.prims.indexing import Require
from sporeling.runtime.composite import composite, with_gradient
from sporeling.runtime.core import TensorCore


def _parameters(op: str, dtype: DType, *values: T | Scalar) -> list[T]:
    """Return the parameters as tensors of the dtype in which draws of `dtype` are worked out."""
    check.dtype(op, "dtype", dtype, dtypes.FLOATS)
    for value in values:
        if not isinstance(value, TensorCore | int | float | np.integer | np.floating):
            raise TypeError(f"For '{op}', each parameter must be a Tensor or a real number, but got {value!r}.")
    return [as_tensor(value, dtypes.widened(dtype)) for value in values]


def _spread(op: str, shape: Shape, *parameters: T) -> Shape:
    return shapes.broadcast(check.integers(op, "shape", shape, 0), *[x.shape for x in parameters], op=op)


def _open_uniform(key: T, shape: Shape, dtype: DType) -> T:
    """Draw from (0, 1), whose ends have no finite logarithm."""
    drawn = random.uniform(key, shape, dtype)
    return logic.where(drawn > 0, drawn, float(np.finfo(dtype.numpy).eps) / 4)


@composite()
def _uniform(key: T, shape: Shape, low: T, high: T, dtype: DType) -> T:
    share = random.uniform(key, _spread("uniform", shape, low, high), low.dtype)
    drawn = astype(low * (1 - share) + high * share, dtype)
    # Rounding can reach the upper bound, which is left out.
    return logic.where(logic.equal(drawn, astype(high, dtype)), astype(low, dtype), drawn)


def uniform(key: T, shape: Shape, low: T | Scalar, high: T | Scalar, dtype: DType) -> T:
    """Draw evenly from `[low, high)`."""
    if isinstance(low, int | float) and isinstance(high, int | float) and not low <= high:
        raise ValueError(f"For 'uniform', the lower bound must not exceed the upper one, but got {low} and {high}.")
    bounds: list[T] = _parameters("uniform", dtype, low, high)
    return _uniform(key, shape, bounds[0], bounds[1], dtype)


@composite()
def _located(key: T, family: str, shape: Shape, location: T, scale: T, dtype: DType) -> T:
    shape, working = _spread(family, shape, location, scale), location.dtype
    if family in ("normal", "log_normal"):
        standard = random.normal(key, shape, working)
    elif family == "cauchy":
        angle = math.pi * (_open_uniform(key, shape, working) - 0.5)
        standard = elementary.sin(angle) / elementary.cos(angle)
    else:
        standard = -elementary.log(_open_uniform(key, shape, working))
        if family == "laplace":
            standard = logic.where(random.uniform(key, shape, working, 1) < 0.5, standard, -standard)
    drawn = location + scale * standard
    return astype(elementary.exp(drawn) if family == "log_normal" else drawn, dtype)


def located(key: T, family: str, shape: Shape, location: T | Scalar, scale: T | Scalar, dtype: DType) -> T:
    """Draw from the standard "normal", "laplace", "cauchy" or "exponential" distribution, scaled and then shifted.

    "log_normal" gives the exponential of such a normal draw.
    """
    if isinstance(scale, int | float):
        check.number(family, "the scale", float(scale), 0)
    parameters: list[T] = _parameters(family, dtype, location, scale)
    return _located(key, family, shape, parameters[0], parameters[1], dtype)


@composite()
def _bernoulli(key: T, shape: Shape, p: T, dtype: DType) -> T:
    chances = views.broadcast_to(p, shape)
    drawn = astype(random.uniform(key, shape, p.dtype) < chances, dtypes.int32)
    in_range = Require(ValueError, "For 'bernoulli', every probability must be in [0, 1].")
    return astype(in_range(drawn, (chances >= 0) & (chances <= 1)), dtype)


def bernoulli(key: T, shape: Shape, p: T | float, dtype: DType) -> T:
    """Draw ones with probability `p`, and otherwise zeros."""
    if isinstance(p, TensorCore):
        chances = astype(views.stop_gradient(p), dtypes.float64 if p.dtype is dtypes.float64 else dtypes.float32)
        return _bernoulli(key, shape, chances, dtype)
    return _bernoulli(key, shape, as_tensor(check.number("bernoulli", "p", p, 0, 1)), dtype)


def numpy_generator(key: Array) -> np.random.Generator:
    """Return a NumPy generator for a key, inside a host call."""
    return np.random.default_rng(int(key))


def _drawn_on_host(function: Any, op: str, key: T, shape: Shape, parameters: Sequence[T], dtype: DType) -> T:
    spread = _spread(op, shape, *parameters)
    operands = [views.broadcast_to(astype(views.stop_gradient(x), dtypes.float64), spread) for x in parameters]
    return host_call(function, [key, *operands], [Spec(spread, dtype)])[0]


def _require_not_negative(op: str, name: str, values: Array) -> Array:
    if not (values >= 0).all():
        raise ValueError(f"For '{op}', '{name}' must not be negative or NaN, but got {values[~(values >= 0)][0]}.")
    return values


def _gamma(key: Array, alpha: Array) -> Any:
    return numpy_generator(key).standard_gamma(_require_not_negative("gamma", "alpha", alpha))


@composite(accepts=dtypes.FLOATS, promote=("alpha", "sample"), widen=True)
def gamma_slope(alpha: T, sample: T) -> T:
    """Return how a draw from the gamma distribution moves with `alpha`, while its quantile stays the same."""
    density = elementary.exp((alpha - 1) * elementary.log(sample) - sample - special.lgamma(alpha))
    return logic.where(logic.equal(sample, 0), 0, -derivatives.igamma_by_shape(alpha, sample) / density)


def _gamma_gradient(grad: T, out: T, alpha: T) -> tuple[T]:
    return (grad * gamma_slope(alpha, out),)


@composite(accepts=dtypes.REAL, inexact=True)
def gamma(alpha: T, key: T, shape: Shape) -> T:
    """Draw from the gamma distribution of shape `alpha` and scale 1."""
    drawn = _drawn_on_host(_gamma, "gamma", key, shape, [alpha], alpha.dtype)
    return with_gradient(drawn, _gamma_gradient, [views.broadcast_to(alpha, drawn.shape)])


def _poisson(key: Array, rate: Array) -> Any:
    return numpy_generator(key).poisson(_require_not_negative("poisson", "rate", rate))


@composite(accepts=dtypes.REAL)
def poisson(rate: T, key: T, shape: Shape, dtype: DType) -> T:
    """Draw from the Poisson distribution whose mean is `rate`."""
    check.dtype("poisson", "dtype", dtype, dtypes.REAL)
    return _drawn_on_host(_poisson, "poisson", key, shape, [rate], dtype)


def _truncated_normal(key: Array, mean: Array, std: Array, low: Array, high: Array) -> Any:
    from scipy import special

    if not ((std > 0) & (low < high)).all():
        raise ValueError("For 'TruncatedNormal', each deviation must be positive and each minimum below its maximum.")
    # The distribution function is inverted in logarithms, and on the left, where its tail does not round to 1.
    ends = (low - mean) / std, (high - mean) / std
    side, share = np.where(ends[0] > 0, -1, 1), numpy_generator(key).uniform(2.0**-53, 1, mean.shape)
    first, last = [special.log_ndtr(side * end) for end in ends]
    standard = side * special.ndtri_exp(np.logaddexp(first + np.log1p(-share), last + np.log(share)))
    return np.clip(mean + std * standard, low, high)


@composite(accepts=dtypes.FLOATS, promote=("mean", "std", "low", "high"))
def truncated_normal(key: T, shape: Shape, mean: T, std: T, low: T, high: T) -> T:
    """Draw from the part of a normal distribution that lies between `low` and `high`."""
    return _drawn_on_host(_truncated_normal, "TruncatedNormal", key, shape, [mean, std, low, high], mean.dtype)


@composite(accepts=dtypes.REAL, promote=("alpha", "beta"), inexact=True)
def scaled_gamma(alpha: T, beta: T, key: T, shape: Shape) -> T:
    """Draw from the gamma distribution of shape `alpha` and scale `beta`."""
    return gamma(alpha, key, _spread("gamma", shape, alpha, beta)) * beta
