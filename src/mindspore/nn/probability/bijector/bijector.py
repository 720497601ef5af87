"""Invertible maps of each element, with the logarithms of their derivatives."""

from __future__ import annotations

from typing import Any

from mindspore.common.tensor import Tensor
from mindspore.nn.cell import Cell
from mindspore.nn.probability._parameters import as_float, checked
from sporeling.base import check
from sporeling.base.dtypes import DType
from sporeling.lib import activations, logic
from sporeling.lib.elementary import exp, expm1, log, log1p

_METHODS = ("forward", "inverse", "forward_log_jacobian", "inverse_log_jacobian")


class Bijector(Cell):
    """The base of invertible maps. Subclasses define `_forward`, `_inverse` and `_forward_log_jacobian`.

    Called with a distribution, it returns that transformed; with the name of a method, it calls that.
    """

    def __init__(
        self,
        is_constant_jacobian: bool = False,
        is_injective: bool = True,
        name: str | None = None,
        dtype: DType | None = None,
        param: dict[str, Any] | None = None,
    ) -> None:
        super().__init__()
        self.is_constant_jacobian = check.boolean(type(self).__name__, "is_constant_jacobian", is_constant_jacobian)
        self.is_injective = check.boolean(type(self).__name__, "is_injective", is_injective)
        self.name, self.dtype, self.parameters = name or type(self).__name__, dtype, param or {}

    def _inverse_log_jacobian(self, y: Tensor) -> Any:
        return -self._forward_log_jacobian(self._inverse(y))

    def forward(self, value: Tensor) -> Any:
        """Apply the map."""
        return self._forward(as_float(self.name, "value", value))

    def inverse(self, value: Tensor) -> Any:
        """Undo the map."""
        return self._inverse(as_float(self.name, "value", value))

    def forward_log_jacobian(self, value: Tensor) -> Any:
        """Return the logarithm of the magnitude of the map's derivative."""
        return self._forward_log_jacobian(as_float(self.name, "value", value))

    def inverse_log_jacobian(self, value: Tensor) -> Any:
        """Return the logarithm of the magnitude of the inverse's derivative."""
        return self._inverse_log_jacobian(as_float(self.name, "value", value))

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        from mindspore.nn.probability import distribution

        if args and isinstance(args[0], distribution.Distribution):
            return distribution.TransformedDistribution(self, args[0])
        return super().__call__(*args, **kwargs)

    def construct(self, name: str, value: Tensor) -> Any:
        return getattr(self, check.choice(self.name, "name", name, _METHODS))(value)


class PowerTransform(Bijector):
    """Maps `x` to `(1 + power * x) ** (1 / power)`, which for a `power` of 0 is `exp(x)`."""

    def __init__(self, power: Any = 0.0, name: str = "PowerTransform") -> None:
        super().__init__(name=name)
        self.power = checked(name, "power", power, "at least 0")

    def _divided(self, value: Tensor, limit: Tensor) -> Tensor:
        return logic.where(self.power > 0, value / logic.where(self.power > 0, self.power, 1), limit)

    def _log_forward(self, x: Tensor) -> Tensor:
        return self._divided(log1p(self.power * x), x)

    def _forward(self, x: Tensor) -> Tensor:
        return exp(self._log_forward(x))

    def _inverse(self, y: Tensor) -> Tensor:
        return self._divided(expm1(self.power * log(y)), log(y))

    def _forward_log_jacobian(self, x: Tensor) -> Tensor:
        return (1 - self.power) * self._log_forward(x)


class Exp(PowerTransform):
    """Maps `x` to `exp(x)`."""

    def __init__(self, name: str = "Exp") -> None:
        super().__init__(0.0, name)


class ScalarAffine(Bijector):
    """Maps `x` to `scale * x + shift`."""

    def __init__(self, scale: Any = 1.0, shift: Any = 0.0, name: str = "ScalarAffine") -> None:
        super().__init__(True, name=name)
        self.scale, self.shift = checked(name, "scale", scale), checked(name, "shift", shift)

    def _forward(self, x: Tensor) -> Tensor:
        return self.scale * x + self.shift

    def _inverse(self, y: Tensor) -> Tensor:
        return (y - self.shift) / self.scale

    def _forward_log_jacobian(self, x: Tensor) -> Tensor:
        return log(abs(self.scale))


class Softplus(Bijector):
    """Maps `x` to `log(1 + exp(sharpness * x)) / sharpness`."""

    def __init__(self, sharpness: Any = 1.0, name: str = "Softplus") -> None:
        super().__init__(name=name)
        self.sharpness = checked(name, "sharpness", sharpness)

    def _forward(self, x: Tensor) -> Tensor:
        return activations.softplus(self.sharpness * x) / self.sharpness

    def _inverse(self, y: Tensor) -> Tensor:
        return y + log(-expm1(-self.sharpness * y)) / self.sharpness

    def _forward_log_jacobian(self, x: Tensor) -> Tensor:
        return activations.logsigmoid(self.sharpness * x)


class GumbelCDF(Bijector):
    """Maps `x` to `exp(-exp(-(x - loc) / scale))`."""

    def __init__(self, loc: Any = 0.0, scale: Any = 1.0, name: str = "GumbelCDF") -> None:
        super().__init__(name=name)
        self.loc, self.scale = checked(name, "loc", loc), checked(name, "scale", scale, "positive")

    def _forward(self, x: Tensor) -> Tensor:
        return exp(-exp((self.loc - x) / self.scale))

    def _inverse(self, y: Tensor) -> Tensor:
        return self.loc - self.scale * log(-log(y))

    def _forward_log_jacobian(self, x: Tensor) -> Tensor:
        below = (self.loc - x) / self.scale
        return below - exp(below) - log(self.scale)


class Invert(Bijector):
    """The inverse of `bijector`."""

    def __init__(self, bijector: Bijector, name: str = "") -> None:
        inner = check.instance("Invert", "bijector", bijector, Bijector)
        super().__init__(inner.is_constant_jacobian, inner.is_injective, name or f"Invert{inner.name}", inner.dtype)
        self.bijector = inner

    def _forward(self, x: Tensor) -> Any:
        return self.bijector.inverse(x)

    def _inverse(self, y: Tensor) -> Any:
        return self.bijector.forward(y)

    def _forward_log_jacobian(self, x: Tensor) -> Any:
        return self.bijector.inverse_log_jacobian(x)

    def _inverse_log_jacobian(self, y: Tensor) -> Any:
        return self.bijector.forward_log_jacobian(y)
