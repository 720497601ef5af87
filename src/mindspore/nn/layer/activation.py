"""Activation layers."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from mindspore._arguments import renamed
from mindspore._paths import offer
from mindspore.common.parameter import Parameter
from mindspore.common.tensor import Tensor
from mindspore.nn.cell import Cell
from sporeling.base import check, dtypes
from sporeling.lib import activations, elementary, views

__getattr__ = offer(__name__, "mindspore.nn.layer", "mindspore._extended")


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

    @renamed(input="x")
    def construct(self, x: Tensor) -> Tensor:
        return activations.sigmoid(x)


class Tanh(Cell):
    """Applies the hyperbolic tangent."""

    @renamed(input="x")
    def construct(self, x: Tensor) -> Tensor:
        return elementary.tanh(x)


class Softmax(Cell):
    """Exponentiates, and scales to a sum of 1 along `axis`."""

    def __init__(self, axis: int | tuple[int, ...] = -1) -> None:
        super().__init__()
        self.axis = axis
        check.integers(type(self).__name__, "axis", axis)

    @renamed(x="input")
    def construct(self, input: Tensor) -> Tensor:
        return activations.softmax(input, self.axis)


class LogSoftmax(Softmax):
    """Takes the logarithm of the softmax along `axis`."""

    @renamed(x="input")
    def construct(self, input: Tensor) -> Tensor:
        return activations.log_softmax(input, self.axis)


class Softmin(Softmax):
    """Takes the softmax of the negated input along `axis`."""

    @renamed(x="input")
    def construct(self, input: Tensor) -> Tensor:
        return activations.softmin(input, self.axis)


class Softmax2d(Cell):
    """Takes the softmax over the channels of each pixel."""

    def construct(self, x: Tensor) -> Tensor:
        check.rank("Softmax2d", "x", views.require_tensor("Softmax2d", "x", x).shape, 3, 4)
        return activations.softmax(x, -3)


class FastGelu(Cell):
    """Approximates GELU by `x * sigmoid(1.702 * x)`."""

    def construct(self, x: Tensor) -> Tensor:
        return activations.fast_gelu(x)


class HSigmoid(Cell):
    """Applies `(x + 3) / 6`, limited to `[0, 1]`."""

    @renamed(input_x="input")
    def construct(self, input: Tensor) -> Tensor:
        return activations.hardsigmoid(input)


class HSwish(Cell):
    """Multiplies each element by its hard sigmoid."""

    @renamed(x="input")
    def construct(self, input: Tensor) -> Tensor:
        return activations.hardswish(input)


class LogSigmoid(Cell):
    """Takes the logarithm of the sigmoid."""

    @renamed(input="input_x")
    def construct(self, input_x: Tensor) -> Tensor:
        return activations.logsigmoid(input_x)


class Mish(Cell):
    """Applies `x * tanh(softplus(x))`."""

    @renamed(input="input_x")
    def construct(self, input_x: Tensor) -> Tensor:
        return activations.mish(input_x)


class SeLU(Cell):
    """Applies the ELU whose constants keep a mean of 0 and a variance of 1."""

    @renamed(input="input_x")
    def construct(self, input_x: Tensor) -> Tensor:
        return activations.selu(input_x)


class Softsign(Cell):
    """Applies `x / (1 + abs(x))`."""

    def construct(self, x: Tensor) -> Tensor:
        return activations.softsign(x)


class Tanhshrink(Cell):
    """Applies `x - tanh(x)`."""

    def construct(self, x: Tensor) -> Tensor:
        return activations.tanhshrink(x)


class CELU(Cell):
    """Replaces negative elements by `alpha * (exp(x / alpha) - 1)`."""

    def __init__(self, alpha: float = 1.0) -> None:
        super().__init__()
        self.alpha = check.number("CELU", "alpha", alpha)

    def construct(self, x: Tensor) -> Tensor:
        return activations.celu(x, self.alpha)


class PReLU(Cell):
    """Multiplies negative elements by a learned slope: one, or one for each channel."""

    def __init__(self, channel: int = 1, w: float | list[float] | Tensor = 0.25) -> None:
        super().__init__()
        self.channel = check.positive_int("PReLU", "channel", channel)
        if isinstance(w, Tensor):
            check.dtype("PReLU", "w", w.dtype, dtypes.FLOATS)
            slopes = w
        else:
            listed = w if isinstance(w, list | tuple) else [w] * channel
            slopes = Tensor(np.array([check.number("PReLU", "w", slope) for slope in listed], np.float32))
        check.shape("PReLU", "w", slopes.shape, (channel,))
        # Compat: the parameter is named "a" until a parent renames it to "<prefix>.w".
        self.w = Parameter(slopes, "a")

    def construct(self, x: Tensor) -> Tensor:
        return activations.prelu(x, self.w)


class RReLU(Cell):
    """Multiplies each negative element by a factor drawn uniformly between `lower` and `upper`, in every mode."""

    def __init__(self, lower: float = 1 / 8, upper: float = 1 / 3) -> None:
        super().__init__()
        self.lower = check.number("RReLU", "lower", lower)
        self.upper = check.number("RReLU", "upper", upper, lower)

    def construct(self, x: Tensor) -> Tensor:
        return activations.rrelu(x, self.lower, self.upper)


class Hardtanh(Cell):
    """Limits elements to `[min_val, max_val]`."""

    def __init__(self, min_val: float = -1.0, max_val: float = 1.0) -> None:
        super().__init__()
        check.number("Hardtanh", "max_val", max_val, check.number("Hardtanh", "min_val", min_val))
        self.min_val, self.max_val = min_val, max_val

    def construct(self, x: Tensor) -> Tensor:
        return activations.hardtanh(x, self.min_val, self.max_val)


class Threshold(Cell):
    """Replaces elements that do not exceed `threshold` by `value`."""

    def __init__(self, threshold: float, value: float) -> None:
        super().__init__()
        self.threshold = check.number("Threshold", "threshold", threshold)
        self.value = check.number("Threshold", "value", value)

    def construct(self, input_x: Tensor) -> Tensor:
        return activations.threshold(input_x, self.threshold, self.value)


class _Shrinking(Cell):
    def __init__(self, lambd: float = 0.5) -> None:
        super().__init__()
        self.lambd = check.number(type(self).__name__, "lambd", lambd)


class HShrink(_Shrinking):
    """Replaces elements within `lambd` of zero by 0."""

    @renamed(input_x="input")
    def construct(self, input: Tensor) -> Tensor:
        return activations.hardshrink(input, self.lambd)


class SoftShrink(_Shrinking):
    """Moves elements toward zero by `lambd`, without crossing it."""

    @renamed(input_x="input")
    def construct(self, input: Tensor) -> Tensor:
        return activations.softshrink(input, self.lambd)


class GLU(Cell):
    """Multiplies the first half of an axis by the sigmoid of the second."""

    def __init__(self, axis: int = -1) -> None:
        super().__init__()
        self.axis = check.integer("GLU", "axis", axis)

    @renamed(input="x")
    def construct(self, x: Tensor) -> Tensor:
        return activations.glu(x, self.axis)


# Compat: programs import this table, and add to it.
_activation: dict[str, type[Cell]] = {
    kind.__name__.lower(): kind
    for family in (
        (ReLU, ReLU6, LeakyReLU, PReLU, RReLU, ELU, CELU, SeLU, GELU, SiLU, Mish, HSwish, GLU),
        (Sigmoid, HSigmoid, LogSigmoid, Tanh, Hardtanh, Softsign, Tanhshrink, HShrink, SoftShrink),
        (Softmax, Softmax2d, Softmin, LogSoftmax),
    )
    for kind in family
} | {"fast_gelu": FastGelu}


def get_activation(name: str | None, prim_name: str | None = None) -> Cell | None:
    """Return the layer that a name such as "relu" stands for, with its default settings."""
    if name is None:
        return None
    if name not in _activation:
        op = prim_name or "get_activation"
        raise KeyError(f"For '{op}', the activation must be one of {list(_activation)}, but got {name!r}.")
    return _activation[name]()


def _as_activation(op: str, given: str | Callable[[Tensor], Tensor] | None) -> Callable[[Tensor], Tensor] | None:
    if isinstance(given, str):
        return get_activation(given, op)
    if given is not None and not callable(given):
        raise TypeError(f"For '{op}', 'activation' must be a name, a Cell or an operator, but got {given!r}.")
    return given
