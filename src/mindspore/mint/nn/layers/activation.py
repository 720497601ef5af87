"""Activation layers with PyTorch's signatures."""

from __future__ import annotations

from mindspore._arguments import dtype_or, needs_tensors, renamed
from mindspore.common.initializer import initializer
from mindspore.common.parameter import Parameter
from mindspore.common.tensor import Tensor
from mindspore.mint.nn.functions import activation as functions
from mindspore.nn.cell import Cell
from mindspore.nn.layer import activation
from sporeling.base import check, dtypes
from sporeling.base.dtypes import DType
from sporeling.lib import activations

Hardshrink = activation.HShrink
Hardsigmoid = activation.HSigmoid
Hardswish = activation.HSwish
LogSigmoid = activation.LogSigmoid
Mish = activation.Mish
SELU = activation.SeLU
Sigmoid = activation.Sigmoid
Softshrink = activation.SoftShrink
Tanh = activation.Tanh


class _InPlace(Cell):
    def __init__(self, inplace: bool = False) -> None:
        super().__init__()
        self.inplace = check.boolean(type(self).__name__, "inplace", inplace)


class ReLU(_InPlace):
    """Replaces negative elements by 0."""

    def construct(self, input: Tensor) -> Tensor:
        return functions.relu(input, self.inplace)


class ReLU6(_InPlace):
    """Limits elements to `[0, 6]`."""

    def construct(self, input: Tensor) -> Tensor:
        return functions.relu6(input, self.inplace)


class SiLU(_InPlace):
    """Multiplies each element by its sigmoid."""

    def construct(self, x: Tensor) -> Tensor:
        return functions.silu(x, self.inplace)


class ELU(_InPlace):
    """Replaces negative elements by `alpha * (exp(x) - 1)`."""

    def __init__(self, alpha: float = 1.0, inplace: bool = False) -> None:
        super().__init__(inplace)
        self.alpha = check.number("ELU", "alpha", alpha)

    def construct(self, input: Tensor) -> Tensor:
        return functions.elu(input, self.alpha, self.inplace)


class Hardtanh(_InPlace):
    """Limits elements to `[min_val, max_val]`."""

    def __init__(self, min_val: float = -1.0, max_val: float = 1.0, inplace: bool = False) -> None:
        super().__init__(inplace)
        self.min_val, self.max_val = min_val, max_val

    def construct(self, input: Tensor) -> Tensor:
        return functions.hardtanh(input, self.min_val, self.max_val, self.inplace)


class Threshold(_InPlace):
    """Replaces elements that do not exceed `threshold` by `value`."""

    def __init__(self, threshold: float, value: float, inplace: bool = False) -> None:
        super().__init__(inplace)
        self.threshold, self.value = threshold, value

    def construct(self, input: Tensor) -> Tensor:
        return functions.threshold(input, self.threshold, self.value, self.inplace)


class GELU(Cell):
    """Weighs each element by the normal distribution function at it, or with "tanh" by the usual approximation."""

    def __init__(self, approximate: str = "none") -> None:
        super().__init__()
        self.approximate = check.choice("GELU", "approximate", approximate, ("none", "tanh"))

    def construct(self, input: Tensor) -> Tensor:
        return activations.gelu(input, self.approximate)


class GLU(activation.GLU):
    """Multiplies the first half of the axis `dim` by the sigmoid of the second."""

    def __init__(self, dim: int = -1) -> None:
        super().__init__(dim)


class PReLU(Cell):
    """Multiplies negative elements by a learned slope: one, or one for each channel."""

    def __init__(self, num_parameters: int = 1, init: float = 0.25, dtype: DType | None = None) -> None:
        super().__init__()
        self.num_parameters = check.positive_int("PReLU", "num_parameters", num_parameters)
        self.weight = Parameter(initializer(init, num_parameters, dtype_or("PReLU", dtype, dtypes.float32)), "weight")

    def construct(self, input: Tensor) -> Tensor:
        return activations.prelu(input, self.weight)


class Softmax(Cell):
    """Exponentiates, and scales to a sum of 1 along `dim`. By default that is 0 for ranks 0, 1 and 3, and else 1."""

    def __init__(self, dim: int | None = None) -> None:
        super().__init__()
        self.dim = None if dim is None else check.integer(type(self).__name__, "dim", dim)

    def _axis(self, input: Tensor) -> int:
        return int(input.ndim not in (0, 1, 3)) if self.dim is None else self.dim

    @needs_tensors
    def construct(self, input: Tensor) -> Tensor:
        return activations.softmax(input, self._axis(input))


class LogSoftmax(Softmax):
    """Takes the logarithm of the softmax along `dim`."""

    @renamed(x="input")
    @needs_tensors
    def construct(self, input: Tensor) -> Tensor:
        return activations.log_softmax(input, self._axis(input))
