"""Activation layers."""

from __future__ import annotations

from mindspore.common.tensor import Tensor
from mindspore.nn.cell import Cell
from sporeling.base import check
from sporeling.lib import activations, elementary


class ReLU(Cell):
    """Replaces negative elements by 0."""

    def construct(self, input: Tensor) -> Tensor:
        return activations.relu(input)


class ReLU6(Cell):
    """Limits elements to `[0, 6]`."""

    def construct(self, x: Tensor) -> Tensor:
        return activations.relu6(x)


class LeakyReLU(Cell):
    """Multiplies negative elements by `alpha`."""

    def __init__(self, alpha: float = 0.2) -> None:
        super().__init__()
        self.alpha = check.number("LeakyReLU", "alpha", alpha)

    def construct(self, x: Tensor) -> Tensor:
        return activations.leaky_relu(x, self.alpha)


class ELU(Cell):
    """Replaces negative elements by `alpha * (exp(x) - 1)`."""

    def __init__(self, alpha: float = 1.0) -> None:
        super().__init__()
        self.alpha = check.number("ELU", "alpha", alpha)

    def construct(self, x: Tensor) -> Tensor:
        return activations.elu(x, self.alpha)


class GELU(Cell):
    """Weighs each element by the normal distribution function at it, by default in the tanh approximation."""

    def __init__(self, approximate: bool = True) -> None:
        super().__init__()
        self.approximate = check.boolean("GELU", "approximate", approximate)

    def construct(self, x: Tensor) -> Tensor:
        return activations.gelu(x, "tanh" if self.approximate else "none")


class SiLU(Cell):
    """Multiplies each element by its sigmoid."""

    def construct(self, x: Tensor) -> Tensor:
        return activations.silu(x)


class Sigmoid(Cell):
    """Applies `1 / (1 + exp(-x))`."""

    def construct(self, x: Tensor) -> Tensor:
        return activations.sigmoid(x)


class Tanh(Cell):
    """Applies the hyperbolic tangent."""

    def construct(self, x: Tensor) -> Tensor:
        return elementary.tanh(x)


class Softmax(Cell):
    """Exponentiates, and scales to a sum of 1 along `axis`."""

    def __init__(self, axis: int | tuple[int, ...] = -1) -> None:
        super().__init__()
        self.axis = axis
        check.integers(type(self).__name__, "axis", axis)

    def construct(self, input: Tensor) -> Tensor:
        return activations.softmax(input, self.axis)


class LogSoftmax(Softmax):
    """Takes the logarithm of the softmax along `axis`."""

    def construct(self, input: Tensor) -> Tensor:
        return activations.log_softmax(input, self.axis)


_NAMED = {
    kind.__name__.lower(): kind
    for kind in (ReLU, ReLU6, LeakyReLU, ELU, GELU, SiLU, Sigmoid, Tanh, Softmax, LogSoftmax)
}


def get_activation(name: str | None, prim_name: str | None = None) -> Cell | None:
    """Return the layer that a name such as "relu" stands for, with its default settings."""
    if name is None:
        return None
    if name not in _NAMED:
        raise KeyError(
            f"For '{prim_name or 'get_activation'}', the activation must be one of {list(_NAMED)}, but got {name!r}."
        )
    return _NAMED[name]()
