"""Dense, dropout and other simple layers."""

from __future__ import annotations

from collections.abc import Callable

from mindspore.common.initializer import Init
from mindspore.common.tensor import Tensor
from mindspore.nn.cell import Cell
from mindspore.nn.layer._weights import fan_in_parameter
from mindspore.nn.layer.activation import get_activation
from sporeling.base import check, dtypes
from sporeling.base.dtypes import DType
from sporeling.lib import products, random, views


class Dense(Cell):
    """Computes `activation(x @ weight.T + bias)` over the last axis."""

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        weight_init: Init | None = None,
        bias_init: Init | None = None,
        has_bias: bool = True,
        activation: str | Callable[[Tensor], Tensor] | None = None,
        dtype: DType = dtypes.float32,
    ) -> None:
        super().__init__()
        self.in_channels = check.positive_int("Dense", "in_channels", in_channels)
        self.out_channels = check.positive_int("Dense", "out_channels", out_channels)
        self.has_bias = check.boolean("Dense", "has_bias", has_bias)
        self.weight = fan_in_parameter("weight", weight_init, (self.out_channels, self.in_channels), in_channels, dtype)
        self.bias = fan_in_parameter("bias", bias_init, (self.out_channels,), in_channels, dtype) if has_bias else None
        self.activation = get_activation(activation, "Dense") if isinstance(activation, str) else activation
        if self.activation is not None and not callable(self.activation):
            raise TypeError(f"For 'Dense', 'activation' must be a name, a Cell or an operator, but got {activation!r}.")

    def construct(self, x: Tensor) -> Tensor:
        result = products.dense(x, self.weight, self.bias)
        return result if self.activation is None else self.activation(result)

    def extend_repr(self) -> str:
        return f"input_channels={self.in_channels}, output_channels={self.out_channels}, has_bias={self.has_bias}"


class Dropout(Cell):
    """In training, zeroes elements with probability `p` and scales the rest up. Without `p`, it keeps `keep_prob`."""

    def __init__(self, keep_prob: float = 0.5, p: float | None = None, dtype: DType = dtypes.float32) -> None:
        super().__init__()
        self.keep_prob = check.number("Dropout", "keep_prob", keep_prob, 0, 1, "(]") if p is None else keep_prob
        self.p = None if p is None else check.number("Dropout", "p", p, 0, 1, "[)")

    def construct(self, x: Tensor) -> Tensor:
        share = 1 - self.keep_prob if self.p is None else self.p
        return random.dropout(x, share) if self.training and share else x

    def extend_repr(self) -> str:
        return f"keep_prob={self.keep_prob}" if self.p is None else f"p={self.p}"


class Flatten(Cell):
    """Joins the axes from `start_dim` to `end_dim`."""

    def __init__(self, start_dim: int = 1, end_dim: int = -1) -> None:
        super().__init__()
        self.start_dim = check.integer("Flatten", "start_dim", start_dim)
        self.end_dim = check.integer("Flatten", "end_dim", end_dim)

    def construct(self, x: Tensor) -> Tensor:
        if (self.start_dim, self.end_dim) == (1, -1) and views.require_tensor("Flatten", "x", x).ndim < 2:
            return views.reshape(x, (-1, 1))
        return views.flatten(x, self.start_dim, self.end_dim)


class Identity(Cell):
    """Returns its input."""

    def construct(self, input: Tensor) -> Tensor:
        return input
