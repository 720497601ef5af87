"""Activations."""

from __future__ import annotations

from mindspore._arguments import needs_tensors, renamed
from mindspore.common.tensor import Tensor
from mindspore.ops._network import converted, maybe_in_place
from mindspore.ops.functions import activation
from sporeling.base.dtypes import DType
from sporeling.lib import activations, elementary

gelu = activations.gelu
hardshrink = activations.hardshrink
hardsigmoid = activations.hardsigmoid
hardswish = activations.hardswish
logsigmoid = renamed(input="x")(activations.logsigmoid)
mish = renamed(input="x")(activations.mish)
prelu = activations.prelu
relu = activation.relu
selu = renamed(input="input_x")(activations.selu)
sigmoid = activations.sigmoid
softplus = activations.softplus
softshrink = activations.softshrink
tanh = elementary.tanh


def relu_(input: Tensor) -> Tensor:
    """Apply `relu` in place."""
    return relu(input, True)


@needs_tensors
def sigmoid_(input: Tensor) -> Tensor:
    """Apply `sigmoid` in place."""
    return input.sigmoid_()


def relu6(input: Tensor, inplace: bool = False) -> Tensor:
    """Limit elements to `[0, 6]`."""
    return maybe_in_place(input, activations.relu6(input), inplace)


def silu(input: Tensor, inplace: bool = False) -> Tensor:
    """Return `input * sigmoid(input)`."""
    return maybe_in_place(input, activations.silu(input), inplace)


def elu(input: Tensor, alpha: float = 1.0, inplace: bool = False) -> Tensor:
    """Replace negative elements by `alpha * (exp(x) - 1)`."""
    return maybe_in_place(input, activations.elu(input, alpha), inplace)


def elu_(input: Tensor, alpha: float = 1.0) -> Tensor:
    """Apply `elu` in place."""
    return elu(input, alpha, True)


def hardtanh(input: Tensor, min_val: float = -1.0, max_val: float = 1.0, inplace: bool = False) -> Tensor:
    """Limit elements to `[min_val, max_val]`."""
    return maybe_in_place(input, activations.hardtanh(input, min_val, max_val), inplace)


def hardtanh_(input: Tensor, min_val: float = -1, max_val: float = 1) -> Tensor:
    """Apply `hardtanh` in place."""
    return hardtanh(input, min_val, max_val, True)


def threshold(input: Tensor, threshold: float, value: float, inplace: bool = False) -> Tensor:
    """Replace elements that do not exceed `threshold` by `value`."""
    return maybe_in_place(input, activations.threshold(input, threshold, value), inplace)


def threshold_(input: Tensor, threshold: float, value: float) -> Tensor:
    """Apply `threshold` in place."""
    return maybe_in_place(input, activations.threshold(input, threshold, value), True)


def leaky_relu(input: Tensor, negative_slope: float = 0.01) -> Tensor:
    """Multiply negative elements by `negative_slope`."""
    return activations.leaky_relu(input, negative_slope)


def glu(input: Tensor, dim: int = -1) -> Tensor:
    """Multiply the first half of an axis by the sigmoid of the second."""
    return activations.glu(input, dim)


def softmax(input: Tensor, dim: int | None = None, dtype: DType | None = None) -> Tensor:
    """Exponentiate, in `dtype`, and scale to a sum of 1 along `dim`, by default the last axis."""
    return activation.softmax(input, -1 if dim is None else dim, dtype=dtype)


def log_softmax(input: Tensor, dim: int | None = None, *, dtype: DType | None = None) -> Tensor:
    """Return the logarithm of `softmax`, without its underflow."""
    return activations.log_softmax(converted("log_softmax", input, dtype), -1 if dim is None else dim)
