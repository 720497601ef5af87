"""Activations."""

from __future__ import annotations

from mindspore._arguments import renamed
from mindspore.common.tensor import Tensor
from mindspore.ops._network import converted, maybe_in_place
from sporeling.base.dtypes import DType
from sporeling.lib import activations
from sporeling.lib.types import Axes

celu = activations.celu
elu = activations.elu
fast_gelu = activations.fast_gelu
gelu = renamed(input_x="input")(activations.gelu)
glu = activations.glu
gumbel_softmax = activations.gumbel_softmax
hardshrink = renamed(x="input")(activations.hardshrink)
hardsigmoid = activations.hardsigmoid
hardswish = renamed(x="input")(activations.hardswish)
hardtanh = activations.hardtanh
leaky_relu = activations.leaky_relu
log_softmax = activations.log_softmax
logsigmoid = activations.logsigmoid
mish = activations.mish
prelu = renamed(x="input")(activations.prelu)
relu6 = renamed(x="input")(activations.relu6)
rrelu = activations.rrelu
selu = activations.selu
sigmoid = activations.sigmoid
silu = renamed(x="input")(activations.silu)
softplus = activations.softplus
softshrink = soft_shrink = renamed(x="input")(activations.softshrink)
softsign = activations.softsign
swiglu = activations.swiglu
tanhshrink = activations.tanhshrink
threshold = activations.threshold


def relu(input: Tensor, inplace: bool = False) -> Tensor:
    """Replace negative elements by 0. NaN is kept."""
    return maybe_in_place(input, activations.relu(input), inplace)


@renamed(x="input")
def softmax(input: Tensor, axis: Axes = -1, *, dtype: DType | None = None) -> Tensor:
    """Exponentiate, in `dtype`, and scale to a sum of 1 along `axis`."""
    return activations.softmax(input if dtype is None else converted("softmax", input, dtype), axis)


def softmin(x: Tensor, axis: Axes = -1, *, dtype: DType | None = None) -> Tensor:
    """Return the `softmax` of `-x`."""
    return activations.softmin(converted("softmin", x, dtype), axis)
