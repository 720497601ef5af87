"""Ways to fill a new tensor. The random ones draw from NumPy's global generator, which `set_seed` seeds."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any, Union

import numpy as np

from mindspore._arguments import plain
from mindspore.common.tensor import Tensor as Tensor
from sporeling.base import check, dtypes
from sporeling.base.dtypes import DType
from sporeling.base.shapes import Shape
from sporeling.ir.graph import Array

Init = Union[Tensor, str, "Initializer", float]


class Initializer:
    """Fills an array. Subclasses define `_initialize`."""

    def __init__(self, **kwargs: Any) -> None:
        self._kwargs = kwargs

    def _initialize(self, arr: Array) -> None:
        raise NotImplementedError(f"{type(self).__name__} must define '_initialize'.")

    def __call__(self, arr: Array) -> None:
        self._initialize(arr)


def _generator() -> np.random.Generator:
    return np.random.default_rng(np.random.randint(2**63, dtype=np.int64))


def _precision(arr: Array) -> Any:
    return np.float32 if arr.dtype == np.float32 else np.float64


def _assignment(arr: Array, num: Any) -> Array:
    arr[...] = num
    return arr


def _calculate_fan_in_and_fan_out(shape: Shape) -> tuple[int, int]:
    if len(shape) < 2:
        raise ValueError(f"An initializer that depends on the fan needs at least 2 dimensions, but got shape {shape}.")
    return shape[1] * math.prod(shape[2:]), shape[0] * math.prod(shape[2:])


def _calculate_correct_fan(shape: Shape, mode: str) -> float:
    fan_in, fan_out = _calculate_fan_in_and_fan_out(shape)
    fans = {"fan_in": fan_in, "fan_out": fan_out, "fan_avg": (fan_in + fan_out) / 2}
    return max(fans[check.choice("initializer", "mode", mode, fans)], 1)


def _calculate_gain(nonlinearity: str, param: float | None = None) -> float:
    slope = 0.01 if param is None else check.number("initializer", "negative_slope", param)
    linear = ("linear", "sigmoid", *[f"{kind}{rank}d" for kind in ("conv", "conv_transpose") for rank in (1, 2, 3)])
    gains = {"tanh": 5 / 3, "relu": math.sqrt(2), "leaky_relu": math.sqrt(2 / (1 + slope**2))} | dict.fromkeys(
        linear, 1.0
    )
    return gains[check.choice("initializer", "nonlinearity", nonlinearity, gains)]


class Constant(Initializer):
    """Fills with `value`."""

    def __init__(self, value: Any) -> None:
        self.value = value

    def _initialize(self, arr: Array) -> None:
        arr[...] = self.value


class Zero(Initializer):
    """Fills with 0."""

    def _initialize(self, arr: Array) -> None:
        arr[...] = 0


class One(Initializer):
    """Fills with 1."""

    def _initialize(self, arr: Array) -> None:
        arr[...] = 1


class Uniform(Initializer):
    """Draws uniformly from `[-scale, scale)`."""

    def __init__(self, scale: float = 0.07) -> None:
        self.scale = scale

    def _initialize(self, arr: Array) -> None:
        arr[...] = (_generator().random(arr.shape, _precision(arr)) * 2 - 1) * float(self.scale)


class Normal(Initializer):
    """Draws from a normal distribution."""

    def __init__(self, sigma: float = 0.01, mean: float = 0.0) -> None:
        self.sigma, self.mean = check.number("Normal", "sigma", sigma, 0), mean

    def _initialize(self, arr: Array) -> None:
        arr[...] = _generator().standard_normal(arr.shape, _precision(arr)) * self.sigma + self.mean


class TruncatedNormal(Normal):
    """Draws from a normal distribution, within `[a, b]`. The bounds are absolute, not multiples of `sigma`."""

    def __init__(self, sigma: float = 0.01, mean: float = 0.0, a: float = -2.0, b: float = 2.0) -> None:
        super().__init__(sigma, mean)
        self.a, self.b = a, check.number("TruncatedNormal", "b", b, a, ends="(]")

    def _initialize(self, arr: Array) -> None:
        super()._initialize(arr)
        outside = (arr < self.a) | (arr > self.b)
        if outside.any():
            from scipy.special import ndtr, ndtri  # SciPy is slow to import.

            low, high = ndtr((self.a - self.mean) / self.sigma), ndtr((self.b - self.mean) / self.sigma)
            arr[outside] = np.clip(
                ndtri(_generator().uniform(low, high, outside.sum())) * self.sigma + self.mean, self.a, self.b
            )


class VarianceScaling(Initializer):
    """Draws with variance `scale / fan`, where `mode` is "fan_in", "fan_out" or "fan_avg"."""

    def __init__(self, scale: float = 1.0, mode: str = "fan_in", distribution: str = "truncated_normal") -> None:
        self.scale = check.number("VarianceScaling", "scale", scale, 0, ends="(]")
        self.mode = check.choice("VarianceScaling", "mode", mode, ("fan_in", "fan_out", "fan_avg"))
        kinds = ("uniform", "truncated_normal", "untruncated_normal")
        self.distribution = check.choice("VarianceScaling", "distribution", distribution, kinds)

    def _initialize(self, arr: Array) -> None:
        sigma = math.sqrt(self.scale / _calculate_correct_fan(arr.shape, self.mode))
        if self.distribution == "truncated_normal":
            sigma /= 0.8796256610342398  # The deviation of a standard normal distribution that is cut at 2.
            TruncatedNormal(sigma, 0, -2 * sigma, 2 * sigma)(arr)
        else:
            (Uniform(math.sqrt(3) * sigma) if self.distribution == "uniform" else Normal(sigma))(arr)


class XavierNormal(Initializer):
    """Draws normally, with variance `gain**2` over the mean of the fans."""

    def __init__(self, gain: float = 1) -> None:
        self.gain = gain

    def _sigma(self, shape: Shape) -> float:
        return self.gain / math.sqrt(_calculate_correct_fan(shape, "fan_avg"))

    def _initialize(self, arr: Array) -> None:
        Normal(self._sigma(arr.shape))(arr)


class XavierUniform(XavierNormal):
    """Draws uniformly, with variance `gain**2` over the mean of the fans."""

    def _initialize(self, arr: Array) -> None:
        Uniform(math.sqrt(3) * self._sigma(arr.shape))(arr)


class HeNormal(Initializer):
    """Draws normally, with the variance that keeps that of a signal through `nonlinearity`."""

    def __init__(self, negative_slope: float = 0, mode: str = "fan_in", nonlinearity: str = "leaky_relu") -> None:
        self.negative_slope, self.mode, self.nonlinearity = negative_slope, mode, nonlinearity

    def _sigma(self, shape: Shape) -> float:
        return _calculate_gain(self.nonlinearity, self.negative_slope) / math.sqrt(
            _calculate_correct_fan(shape, self.mode)
        )

    def _initialize(self, arr: Array) -> None:
        Normal(self._sigma(arr.shape))(arr)


class HeUniform(HeNormal):
    """Draws uniformly, with the variance that keeps that of a signal through `nonlinearity`."""

    def _initialize(self, arr: Array) -> None:
        Uniform(math.sqrt(3) * self._sigma(arr.shape))(arr)


class Identity(Initializer):
    """Fills a matrix with ones on its diagonal and zeros elsewhere."""

    def _initialize(self, arr: Array) -> None:
        check.rank("Identity", "shape", arr.shape, 2)
        arr[...] = np.eye(*arr.shape)


class Sparse(Initializer):
    """Draws a matrix normally, and zeroes the fraction `sparsity` of each column."""

    def __init__(self, sparsity: float, sigma: float = 0.01) -> None:
        self.sparsity, self.sigma = check.number("Sparse", "sparsity", sparsity, 0, 1), sigma

    def _initialize(self, arr: Array) -> None:
        check.rank("Sparse", "shape", arr.shape, 2)
        Normal(self.sigma)(arr)
        arr[: math.ceil(self.sparsity * len(arr))] = 0
        arr[...] = _generator().permuted(arr, axis=0)


class Dirac(Initializer):
    """Fills a convolution's weight so that it passes as many channels of each group as it can through unchanged."""

    def __init__(self, groups: int = 1) -> None:
        self.groups = check.positive_int("Dirac", "groups", groups)

    def _initialize(self, arr: Array) -> None:
        check.rank("Dirac", "shape", arr.shape, 3, 4, 5)
        if len(arr) % self.groups:
            raise ValueError(
                f"For 'Dirac', 'groups' must divide the first axis of shape {arr.shape}, but got {self.groups}."
            )
        arr[...] = 0
        arr[(..., *[taps // 2 for taps in arr.shape[2:]])] = np.tile(
            np.eye(len(arr) // self.groups, arr.shape[1]), (self.groups, 1)
        )


class Orthogonal(Initializer):
    """Draws a matrix with orthonormal rows or columns, times `gain`. Axes after the first count as one."""

    def __init__(self, gain: float = 1.0) -> None:
        self.gain = gain

    def _initialize(self, arr: Array) -> None:
        rows, columns = len(arr), _calculate_fan_in_and_fan_out(arr.shape)[0]
        q, r = np.linalg.qr(_generator().standard_normal((max(rows, columns), min(rows, columns))))
        q *= np.sign(np.diag(r)) * self.gain
        arr[...] = (q.T if rows < columns else q).reshape(arr.shape)


_NAMED: dict[str, type[Initializer]] = {"zeros": Zero, "ones": One} | {
    kind.__name__.lower(): kind
    for kind in (
        Zero,
        One,
        Uniform,
        Normal,
        TruncatedNormal,
        VarianceScaling,
        Identity,
        Dirac,
        Orthogonal,
        XavierNormal,
        XavierUniform,
        HeNormal,
        HeUniform,
    )
}


def _register(*aliases: str) -> Callable[[type[Initializer]], type[Initializer]]:
    """Return a decorator by which `initializer` knows a class by its own name and by `aliases`."""

    def add(kind: type[Initializer]) -> type[Initializer]:
        _NAMED.update({name.lower().replace("_", ""): kind for name in (kind.__name__, *aliases)})
        return kind

    return add


def initializer(init: Init, shape: int | Sequence[int] | None = None, dtype: DType = dtypes.float32) -> Tensor:
    """Return a tensor filled by an `Initializer`, by the one that a string names, or with a number.

    A tensor is returned as it is, once its shape has been checked.
    """
    if isinstance(init, Tensor):
        if shape is not None:
            check.shape("initializer", "init", init.shape, check.integers("initializer", "shape", plain(shape)))
        return init
    if isinstance(init, str):
        init = _NAMED[check.choice("initializer", "init", init.replace("_", ""), _NAMED)]()
    elif isinstance(init, int | float | np.number):
        init = Constant(init)
    extents = check.integers("initializer", "shape", () if shape is None else plain(shape), 0)
    return Tensor(dtype=dtype, shape=extents, init=check.instance("initializer", "init", init, Initializer))
