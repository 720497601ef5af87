"""Activations."""

from __future__ import annotations

from mindspore.common.tensor import Tensor
from mindspore.ops._network import converted
from mindspore.ops.primitive import Primitive
from sporeling.base import check, dtypes
from sporeling.base.dtypes import DType
from sporeling.lib import activations, creation
from sporeling.lib.types import Axes


class ReLU(Primitive):
    """Replaces negative elements by 0."""

    def __call__(self, input: Tensor) -> Tensor:
        return activations.relu(input)


class ReLU6(Primitive):
    """Limits elements to `[0, 6]`."""

    def __call__(self, x: Tensor) -> Tensor:
        return activations.relu6(x)


class Sigmoid(Primitive):
    """Applies `1 / (1 + exp(-x))`."""

    def __call__(self, input: Tensor) -> Tensor:
        return activations.sigmoid(input)


class GeLU(Primitive):
    """Weighs each element by the normal distribution function at it, in the tanh approximation."""

    def __call__(self, input: Tensor) -> Tensor:
        return activations.gelu(input, "tanh")


class FastGeLU(Primitive):
    """Approximates GELU by `x * sigmoid(1.702 * x)`."""

    def __call__(self, x: Tensor) -> Tensor:
        return activations.fast_gelu(x)


class HSigmoid(Primitive):
    """Applies `(x + 3) / 6`, limited to `[0, 1]`."""

    def __call__(self, input: Tensor) -> Tensor:
        return activations.hardsigmoid(input)


class HSwish(Primitive):
    """Multiplies each element by its hard sigmoid."""

    def __call__(self, input: Tensor) -> Tensor:
        return activations.hardswish(input)


class Mish(Primitive):
    """Applies `x * tanh(softplus(x))`."""

    def __call__(self, x: Tensor) -> Tensor:
        return activations.mish(x)


class SeLU(Primitive):
    """Applies the ELU whose constants keep a mean of 0 and a variance of 1."""

    def __call__(self, input_x: Tensor) -> Tensor:
        return activations.selu(input_x)


class SiLU(Primitive):
    """Multiplies each element by its sigmoid."""

    def __call__(self, input: Tensor) -> Tensor:
        return activations.silu(input)


class Softplus(Primitive):
    """Applies `log(1 + exp(x))`."""

    def __call__(self, input_x: Tensor) -> Tensor:
        return activations.softplus(input_x)


class Softsign(Primitive):
    """Applies `x / (1 + abs(x))`."""

    def __call__(self, input_x: Tensor) -> Tensor:
        return activations.softsign(input_x)


FastGelu = FastGeLU
Gelu = GeLU
ReLUV3 = ReLU


class ReLUV2(Primitive):
    """Replaces negative elements by 0, and marks the positive ones in a uint8 mask."""

    def __call__(self, input_x: Tensor) -> tuple[Tensor, Tensor]:
        return activations.relu(input_x), creation.astype(input_x > 0, dtypes.uint8)


class Elu(Primitive):
    """Replaces negative elements by `alpha * (exp(x) - 1)`."""

    def __init__(self, alpha: float = 1.0) -> None:
        self.alpha = check.number(self.name, "alpha", alpha)

    def __call__(self, input_x: Tensor) -> Tensor:
        return activations.elu(input_x, self.alpha)


class CeLU(Primitive):
    """Replaces negative elements by `alpha * (exp(x / alpha) - 1)`."""

    def __init__(self, alpha: float = 1.0) -> None:
        self.alpha = check.number(self.name, "alpha", alpha)

    def __call__(self, x: Tensor) -> Tensor:
        return activations.celu(x, self.alpha)


class PReLU(Primitive):
    """Multiplies negative elements by `weight`, which has one element or one for each channel."""

    def __call__(self, input: Tensor, weight: Tensor) -> Tensor:
        return activations.prelu(input, weight)


class SoftplusExt(Primitive):
    """Applies `log(1 + exp(beta * x)) / beta`, or nothing where the exponent exceeds `threshold`."""

    def __call__(self, input: Tensor, beta: float = 1, threshold: float = 20) -> Tensor:
        return activations.softplus(input, beta, threshold)


class _Shrinking(Primitive):
    def __init__(self, lambd: float = 0.5) -> None:
        self.lambd = check.number(self.name, "lambd", lambd)


class HShrink(_Shrinking):
    """Replaces elements within `lambd` of zero by 0."""

    def __call__(self, input: Tensor) -> Tensor:
        return activations.hardshrink(input, self.lambd)


class SoftShrink(_Shrinking):
    """Moves elements toward zero by `lambd`, without crossing it."""

    def __call__(self, input: Tensor) -> Tensor:
        return activations.softshrink(input, self.lambd)


class _AlongAxis(Primitive):
    def __init__(self, axis: int = -1) -> None:
        self.axis = check.integer(self.name, "axis", axis)


class GLU(_AlongAxis):
    """Multiplies the first half of an axis by the sigmoid of the second."""

    def __call__(self, x: Tensor) -> Tensor:
        return activations.glu(x, self.axis)


class Softmax(Primitive):
    """Exponentiates, and scales to a sum of 1 along `axis`."""

    def __init__(self, axis: Axes = -1) -> None:
        self.axis = check.integers(self.name, "axis", axis)

    def __call__(self, input: Tensor) -> Tensor:
        return activations.softmax(input, self.axis)


class LogSoftmax(_AlongAxis):
    """Takes the logarithm of the softmax along `axis`."""

    def __call__(self, logits: Tensor) -> Tensor:
        return activations.log_softmax(logits, self.axis)


class LogSoftmaxExt(Primitive):
    """Takes the logarithm of the softmax along `dim`, in `dtype`."""

    def __call__(self, input: Tensor, dim: int | None = None, dtype: DType | None = None) -> Tensor:
        return activations.log_softmax(converted(self.name, input, dtype), -1 if dim is None else dim)
