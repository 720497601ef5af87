"""The base of distributions."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np

from mindspore.common.tensor import Tensor
from mindspore.nn.cell import Cell
from mindspore.nn.probability._parameters import as_float, checked
from sporeling.base import check, dtypes
from sporeling.base.dtypes import DType
from sporeling.base.shapes import Shape
from sporeling.lib import creation, random, views
from sporeling.lib.elementary import exp, expm1, log, log1p, sqrt

_METHODS = (
    "prob",
    "log_prob",
    "cdf",
    "log_cdf",
    "survival_function",
    "log_survival",
    "mean",
    "mode",
    "sd",
    "var",
    "entropy",
    "kl_loss",
    "cross_entropy",
    "sample",
    "get_dist_args",
    "get_dist_type",
)
_DERIVED: dict[str, tuple[tuple[str, Any], ...]] = {
    "prob": (("log_prob", exp),),
    "log_prob": (("prob", log),),
    "cdf": (("log_cdf", exp), ("survival_function", lambda rest: 1 - rest)),
    "log_cdf": (("cdf", log), ("survival_function", lambda rest: log1p(-rest))),
    "survival_function": (("log_survival", exp), ("cdf", lambda rest: 1 - rest)),
    "log_survival": (
        ("survival_function", log),
        ("log_cdf", lambda rest: log(-expm1(rest))),
        ("cdf", lambda rest: log1p(-rest)),
    ),
    "sd": (("var", sqrt),),
    "var": (("sd", lambda sd: sd * sd),),
}
"""For each quantity, the others that give it if it is not defined itself, and how."""


class Distribution(Cell):
    """A family of distributions. Subclasses define methods such as `_log_prob`, from which related ones follow.

    After its own arguments, each method takes parameters to use in place of those that the distribution was made with.
    Calling the cell with the name of a method calls that.
    """

    _rules: ClassVar[dict[str, str]] = {}
    """The names of the parameters, each with the name of what it must be."""

    def __init__(self, seed: int | None, dtype: DType, name: str, param: dict[str, Any]) -> None:
        super().__init__()
        self.name, self.dtype = (
            check.instance(type(self).__name__, "name", name, str),
            dtypes.resolve(name, "dtype", dtype),
        )
        self.seed = 0 if seed is None else check.integer(name, "seed", seed, 0)
        self._generator = random.Generator(self.seed) if self.seed else random.default
        self.parameter_type = self.dtype if self.dtype.is_float else dtypes.float32
        self.parameters = {key: value for key, value in param.items() if key != "self"}
        for key, rule in self._rules.items():
            value = None if param[key] is None else checked(name, key, param[key], rule, self.parameter_type)
            setattr(self, f"_{key}_value", value)
        shapes = [value.shape for value in self._stored() if value is not None]
        self.broadcast_shape = self.batch_shape = np.broadcast_shapes(*shapes) if shapes else None
        self.is_scalar_batch = self.batch_shape == ()

    def _stored(self) -> list[Tensor | None]:
        return [getattr(self, f"_{key}_value") for key in self._rules]

    def __getattr__(self, name: str) -> Any:
        return getattr(self, f"_{name}_value") if name in self._rules else super().__getattr__(name)

    def _given(self, args: Sequence[Any], kwargs: dict[str, Any], suffix: str = "") -> list[Tensor]:
        """Return the parameters at one shape. With a `suffix`, they are those of another distribution."""
        if len(args) > len(self._rules):
            raise TypeError(f"For '{self.name}', the parameters are {list(self._rules)}, but got {len(args)}.")
        values = []
        for at, (key, stored) in enumerate(zip(self._rules, self._stored())):
            value = args[at] if at < len(args) else kwargs.pop(key + suffix, kwargs.pop(f"{key}1{suffix}", None))
            if value is None and (suffix or stored is None):
                raise ValueError(f"For '{self.name}', '{key}{suffix}' must be given.")
            values.append(as_float(self.name, key, stored if value is None else value, self.parameter_type))
        if kwargs and not suffix:
            raise TypeError(f"For '{self.name}', the parameters are {list(self._rules)}, but got {list(kwargs)}.")
        shape = np.broadcast_shapes(*[value.shape for value in values])
        return [views.broadcast_to(value, shape) for value in values]

    def _evaluate(self, quantity: str, leading: tuple[Any, ...], args: Sequence[Any], kwargs: dict[str, Any]) -> Any:
        for source, convert in ((quantity, None), *_DERIVED.get(quantity, ())):
            if method := getattr(type(self), f"_{source}", None):
                given = self._given(args, kwargs) if self._rules else args
                result = method(self, *leading, *given, **kwargs)
                return result if convert is None else convert(result)
        raise NotImplementedError(f"For '{self.name}', '{quantity}' is not defined.")

    def _at(self, quantity: str, value: Any, args: Sequence[Any], kwargs: dict[str, Any]) -> Any:
        return self._evaluate(quantity, (as_float(self.name, "value", value, self.parameter_type),), args, kwargs)

    def _uniform(self, shape: Shape, like: Tensor) -> Tensor:
        """Draw from (0, 1), for each element of a parameter."""
        dtype = dtypes.widened(like.dtype)
        drawn: Tensor = random.uniform(self._generator.next_key(), shape + like.shape, dtype)
        return drawn.clamp(float(np.finfo(dtype.numpy).tiny))

    def _normal(self, shape: Shape, like: Tensor) -> Tensor:
        drawn: Tensor = random.normal(self._generator.next_key(), shape + like.shape, dtypes.widened(like.dtype))
        return drawn

    def prob(self, value: Any, *args: Any, **kwargs: Any) -> Any:
        """Return the density, or the probability, at `value`."""
        return self._at("prob", value, args, kwargs)

    def log_prob(self, value: Any, *args: Any, **kwargs: Any) -> Any:
        """Return the logarithm of `prob`."""
        return self._at("log_prob", value, args, kwargs)

    def cdf(self, value: Any, *args: Any, **kwargs: Any) -> Any:
        """Return the probability of at most `value`."""
        return self._at("cdf", value, args, kwargs)

    def log_cdf(self, value: Any, *args: Any, **kwargs: Any) -> Any:
        """Return the logarithm of `cdf`."""
        return self._at("log_cdf", value, args, kwargs)

    def survival_function(self, value: Any, *args: Any, **kwargs: Any) -> Any:
        """Return the probability of more than `value`."""
        return self._at("survival_function", value, args, kwargs)

    def log_survival(self, value: Any, *args: Any, **kwargs: Any) -> Any:
        """Return the logarithm of `survival_function`."""
        return self._at("log_survival", value, args, kwargs)

    def mean(self, *args: Any, **kwargs: Any) -> Any:
        """Return the mean."""
        return self._evaluate("mean", (), args, kwargs)

    def mode(self, *args: Any, **kwargs: Any) -> Any:
        """Return the most likely value."""
        return self._evaluate("mode", (), args, kwargs)

    def sd(self, *args: Any, **kwargs: Any) -> Any:
        """Return the standard deviation."""
        return self._evaluate("sd", (), args, kwargs)

    def var(self, *args: Any, **kwargs: Any) -> Any:
        """Return the variance."""
        return self._evaluate("var", (), args, kwargs)

    def entropy(self, *args: Any, **kwargs: Any) -> Any:
        """Return the entropy."""
        return self._evaluate("entropy", (), args, kwargs)

    def kl_loss(self, dist: str, *args: Any, **kwargs: Any) -> Any:
        """Return the Kullback-Leibler divergence from another of the family `dist`, whose parameters come first."""
        if not self._rules:
            return self._evaluate("kl_loss", (dist,), args, kwargs)
        check.choice(self.name, "dist", dist, (self.get_dist_type(),))
        count = len(self._rules)
        return self._evaluate("kl_loss", tuple(self._given(args[:count], kwargs, "_b")), args[count:], kwargs)

    def cross_entropy(self, dist: str, *args: Any, **kwargs: Any) -> Any:
        """Return `entropy` plus `kl_loss`."""
        if not self._rules:
            return self._evaluate("cross_entropy", (dist,), args, kwargs)
        own = {key: value for key, value in kwargs.items() if not key.endswith("_b")}
        return self.entropy(*args[len(self._rules) :], **own) + self.kl_loss(dist, *args, **kwargs)

    def sample(self, shape: Shape = (), *args: Any, **kwargs: Any) -> Any:
        """Draw samples, whose shape is `shape` followed by the parameters'."""
        sizes = check.integers(self.name, "shape", check.instance(self.name, "shape", shape, tuple), 0)
        return creation.astype(self._evaluate("sample", (sizes,), args, kwargs), self.dtype)

    def get_dist_args(self, *args: Any, **kwargs: Any) -> tuple[Tensor, ...]:
        """Return the parameters."""
        return tuple(self._given(args, kwargs))

    def get_dist_type(self) -> str:
        """Return the name of the family."""
        return next(
            (kind.__name__ for kind in type(self).__mro__ if kind.__module__.startswith(f"{__package__}.")), self.name
        )

    def construct(self, name: str, *args: Any, **kwargs: Any) -> Any:
        return getattr(self, check.choice(self.name, "name", name, _METHODS))(*args, **kwargs)
