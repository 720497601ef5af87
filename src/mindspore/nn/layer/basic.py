"""Linear layers and other simple ones."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from mindspore._aliases import also_at
from mindspore._arguments import renamed
from mindspore._paths import offer
from mindspore.common.initializer import Init
from mindspore.common.tensor import Tensor
from mindspore.nn.cell import Cell
from mindspore.nn.layer._weights import fan_in_parameter
from mindspore.nn.layer.activation import _as_activation
from sporeling.base import check, dtypes
from sporeling.base.dtypes import DType
from sporeling.lib import creation, gathering, lookups, normalizers, products, reductions, views
from sporeling.lib.types import Axes

also_at(__name__, "mindspore.nn.layer", "dense")

__getattr__ = offer(__name__, "mindspore.nn.layer", "mindspore._extended")


def check_dense_input_shape(x: Sequence[int], prim_name: str | None = None) -> None:
    """Require a shape of at least 2 dimensions."""
    if len(x) < 2:
        raise ValueError(f"For '{prim_name or 'Dense'}', the input must have at least 2 dimensions, but got {x}.")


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
        self.activation = _as_activation("Dense", activation)
        self.activation_flag = self.activation is not None

    def construct(self, x: Tensor) -> Tensor:
        result = products.dense(x, self.weight, self.bias)
        return result if self.activation is None else self.activation(result)

    def extend_repr(self) -> str:
        return f"input_channels={self.in_channels}, output_channels={self.out_channels}, has_bias={self.has_bias}"


class Linear(Dense):
    """`Dense` with PyTorch's signature."""

    def __init__(
        self,
        in_features: int,
        out_features: int,
        bias: bool = True,
        weight_init: Init | None = None,
        bias_init: Init | None = None,
        dtype: DType | None = None,
    ) -> None:
        super().__init__(in_features, out_features, weight_init, bias_init, bias, None, dtype or dtypes.float32)
        self.in_features, self.out_features = in_features, out_features


class BiDense(Cell):
    """Computes `input1 @ weight[k] @ input2 + bias[k]` for each output `k`, over the inputs' last axes."""

    def __init__(
        self,
        in1_channels: int,
        in2_channels: int,
        out_channels: int,
        weight_init: Init | None = None,
        bias_init: Init | None = None,
        has_bias: bool = True,
        dtype: DType = dtypes.float32,
    ) -> None:
        super().__init__()
        self.in1_channels = check.positive_int("BiDense", "in1_channels", in1_channels)
        self.in2_channels = check.positive_int("BiDense", "in2_channels", in2_channels)
        self.out_channels = check.positive_int("BiDense", "out_channels", out_channels)
        self.has_bias = check.boolean("BiDense", "has_bias", has_bias)
        shape = out_channels, in1_channels, in2_channels
        self.weight = fan_in_parameter("weight", weight_init, shape, in1_channels, dtype)
        self.bias = fan_in_parameter("bias", bias_init, shape[:1], in1_channels, dtype) if has_bias else None

    def construct(self, input1: Tensor, input2: Tensor) -> Tensor:
        return lookups.bidense(input1, input2, self.weight, self.bias)


class Flatten(Cell):
    """Joins the axes from `start_dim` to `end_dim`."""

    def __init__(self, start_dim: int = 1, end_dim: int = -1) -> None:
        super().__init__()
        self.start_dim = check.integer("Flatten", "start_dim", start_dim)
        self.end_dim = check.integer("Flatten", "end_dim", end_dim)

    @renamed(input="x")
    def construct(self, x: Tensor) -> Tensor:
        if (self.start_dim, self.end_dim) == (1, -1) and views.require_tensor("Flatten", "x", x).ndim < 2:
            return views.reshape(x, (-1, 1))
        return views.flatten(x, self.start_dim, self.end_dim)


class Unflatten(Cell):
    """Splits one axis into several."""

    def __init__(self, axis: int, unflattened_size: Sequence[int]) -> None:
        super().__init__()
        self.axis = check.integer("Unflatten", "axis", axis)
        if not isinstance(unflattened_size, tuple | list):
            raise TypeError(f"For 'Unflatten', 'unflattened_size' must be a tuple, but got {unflattened_size!r}.")
        self.unflattened_size = check.integers("Unflatten", "unflattened_size", unflattened_size, -1)

    def construct(self, input_x: Tensor) -> Tensor:
        shape = views.require_tensor("Unflatten", "input_x", input_x).shape
        axis = check.axis("Unflatten", "axis", self.axis, len(shape))
        return views.reshape(input_x, (*shape[:axis], *self.unflattened_size, *shape[axis + 1 :]))


class Identity(Cell):
    """Returns its input. It accepts any settings, so that it can stand in for another layer."""

    def __init__(self, *args: object, **kwargs: object) -> None:
        super().__init__()

    @renamed(x="input")
    def construct(self, input: Tensor) -> Tensor:
        return input


class OneHot(Cell):
    """Inserts an axis of length `depth` that has `on_value` at each index, and `off_value` elsewhere."""

    def __init__(
        self,
        axis: int = -1,
        depth: int = 1,
        on_value: float | Tensor = 1.0,
        off_value: float | Tensor = 0.0,
        dtype: DType = dtypes.float32,
    ) -> None:
        super().__init__()
        self.axis, self.depth = check.integer("OneHot", "axis", axis), check.integer("OneHot", "depth", depth, 0)
        self.on_value: Tensor = creation.as_tensor(on_value, dtype)
        self.off_value: Tensor = creation.as_tensor(off_value, dtype)

    def construct(self, indices: Tensor) -> Tensor:
        return gathering.one_hot(indices, self.depth, self.on_value, self.off_value, self.axis)


class ClipByNorm(Cell):
    """Scales down the vectors along `axis`, by default the whole tensor, whose length exceeds `clip_norm`."""

    def __init__(self, axis: Axes = None) -> None:
        super().__init__()
        self.axis = check.integers("ClipByNorm", "axis", () if axis is None else axis)

    def construct(self, x: Tensor, clip_norm: Tensor) -> Tensor:
        return normalizers.clip_by_norm(x, clip_norm, self.axis)


class L1Regularizer(Cell):
    """Returns `scale` times the sum of the weights' magnitudes."""

    def __init__(self, scale: float) -> None:
        super().__init__()
        self.scale = check.number("L1Regularizer", "scale", scale, 0, ends="()")

    def construct(self, weights: Tensor) -> Tensor:
        return self.scale * reductions.sum(abs(views.require_tensor("L1Regularizer", "weights", weights)))
