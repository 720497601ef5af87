"""Layers that wrap other layers."""

from __future__ import annotations

from collections.abc import Callable

from mindspore._aliases import also_at
from mindspore.common.initializer import Init
from mindspore.common.tensor import Tensor
from mindspore.nn.cell import Cell
from mindspore.nn.layer.activation import LeakyReLU, _as_activation
from mindspore.nn.layer.basic import Dense
from mindspore.nn.layer.conv import Conv2d
from mindspore.nn.layer.normalization import BatchNorm1d, BatchNorm2d
from mindspore.ops._windows import Ints
from sporeling.base import check
from sporeling.lib import joining, views

also_at(__name__, "mindspore.nn.layer", "timedistributed")

_Layer = Callable[[Tensor], Tensor]


class _Finished(Cell):
    """Ends in an optional batch norm and an optional activation."""

    def _configure(self, batchnorm: Cell | None, activation: str | _Layer | None, alpha: float) -> None:
        op = type(self).__name__
        self.has_bn, self.has_act, self.batchnorm = batchnorm is not None, activation is not None, batchnorm
        self.activation = LeakyReLU(alpha) if activation == "leakyrelu" else _as_activation(op, activation)

    def _finish(self, x: Tensor) -> Tensor:
        for layer in (self.batchnorm, self.activation):
            x = x if layer is None else layer(x)
        return x


class Conv2dBnAct(_Finished):
    """A convolution, then optionally a batch norm and an activation. `alpha` is the slope of "leakyrelu"."""

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: Ints,
        stride: Ints = 1,
        pad_mode: str = "same",
        padding: Ints = 0,
        dilation: Ints = 1,
        group: int = 1,
        has_bias: bool = False,
        weight_init: Init = "normal",
        bias_init: Init = "zeros",
        has_bn: bool = False,
        momentum: float = 0.997,
        eps: float = 1e-5,
        activation: str | _Layer | None = None,
        alpha: float = 0.2,
        after_fake: bool = True,
    ) -> None:
        super().__init__()
        window = kernel_size, stride, pad_mode, padding, dilation
        self.conv = Conv2d(in_channels, out_channels, *window, group, has_bias, weight_init, bias_init)
        self.after_fake = check.boolean("Conv2dBnAct", "after_fake", after_fake)
        is_normalised = check.boolean("Conv2dBnAct", "has_bn", has_bn)
        self._configure(BatchNorm2d(out_channels, eps, momentum) if is_normalised else None, activation, alpha)

    def construct(self, x: Tensor) -> Tensor:
        return self._finish(self.conv(x))


class DenseBnAct(_Finished):
    """A dense layer, then optionally a batch norm and an activation. `alpha` is the slope of "leakyrelu"."""

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        weight_init: Init = "normal",
        bias_init: Init = "zeros",
        has_bias: bool = True,
        has_bn: bool = False,
        momentum: float = 0.9,
        eps: float = 1e-5,
        activation: str | _Layer | None = None,
        alpha: float = 0.2,
        after_fake: bool = True,
    ) -> None:
        super().__init__()
        self.dense = Dense(in_channels, out_channels, weight_init, bias_init, has_bias)
        self.after_fake = check.boolean("DenseBnAct", "after_fake", after_fake)
        is_normalised = check.boolean("DenseBnAct", "has_bn", has_bn)
        self._configure(BatchNorm1d(out_channels, eps, momentum) if is_normalised else None, activation, alpha)

    def construct(self, x: Tensor) -> Tensor:
        return self._finish(self.dense(x))


class TimeDistributed(Cell):
    """Applies `layer` to each step along `time_axis`: in one call if `reshape_with_axis` names the batch axis."""

    def __init__(self, layer: _Layer, time_axis: int, reshape_with_axis: int | None = None) -> None:
        super().__init__()
        op = "TimeDistributed"
        if not callable(layer):
            raise TypeError(f"For '{op}', 'layer' must be a Cell or an operator, but got {layer!r}.")
        self.layer, self.time_axis = layer, check.integer(op, "time_axis", time_axis)
        self.reshape_with_axis = (
            None if reshape_with_axis is None else check.integer(op, "reshape_with_axis", reshape_with_axis)
        )

    def construct(self, inputs: Tensor) -> Tensor:
        op = "TimeDistributed"
        rank = views.require_tensor(op, "inputs", inputs).ndim
        time = check.axis(op, "time_axis", self.time_axis, rank)
        if self.reshape_with_axis is None:
            return joining.stack([self.layer(step) for step in views.moveaxis(inputs, time, 0)], time)
        batch = check.axes(op, "reshape_with_axis", (time, self.reshape_with_axis), rank)[1]
        place = batch - (time < batch)
        paired = views.moveaxis(inputs, time, place)
        merged = self.layer(views.flatten(paired, place, place + 1))
        shape = (*merged.shape[:place], *paired.shape[place : place + 2], *merged.shape[place + 1 :])
        return views.moveaxis(views.reshape(merged, shape), place, time)
