"""Mixed precision and loss scaling."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import Any

from mindspore.common.parameter import Parameter
from mindspore.common.tensor import Tensor
from mindspore.train.amp import (
    auto_mixed_precision as auto_mixed_precision,
    build_train_network as build_train_network,
    custom_mixed_precision as custom_mixed_precision,
    get_black_list as get_black_list,
    get_white_list as get_white_list,
)
from mindspore.train.loss_scale_manager import (
    DynamicLossScaleManager as DynamicLossScaleManager,
    FixedLossScaleManager as FixedLossScaleManager,
    LossScaleManager as LossScaleManager,
)
from sporeling.base import check, dtypes, trees
from sporeling.lib import creation, floats, logic, loss_scaling
from sporeling.lib.subscripts import assign


def init_status() -> Tensor:
    """Return a status for `all_finite`, which only Ascend cards need."""
    return Tensor([0] * 8, dtypes.int32)


def all_finite(inputs: Any, status: Tensor | None = None) -> Tensor:
    """Return whether no tensor among `inputs` has an infinity or a NaN."""
    return ~floats.has_overflow(trees.leaves(inputs, Tensor))


def _grad_scale_map(scale_value: Tensor, inputs: Any) -> Any:
    return trees.map_leaves(lambda x: loss_scaling.scaled(x, scale_value, False), inputs, Tensor)


def _grad_unscale_map(scale_value: Tensor, inputs: Any) -> Any:
    return trees.map_leaves(lambda x: loss_scaling.scaled(x, scale_value, True), inputs, Tensor)


class LossScaler(ABC):
    """Scales the loss in a training step that is written as a function."""

    @abstractmethod
    def scale(self, inputs: Any) -> Any:
        """Multiply a tensor, or nested tensors, by the scale."""

    @abstractmethod
    def unscale(self, inputs: Any) -> Any:
        """Divide a tensor, or nested tensors, by the scale."""

    @abstractmethod
    def adjust(self, grads_finite: Tensor) -> bool:
        """Take note of whether a step's gradients were finite. Return whether the scale follows that."""


class StaticLossScaler(LossScaler):
    """One scale throughout."""

    def __init__(self, scale_value: float) -> None:
        value = check.number(type(self).__name__, "scale_value", scale_value, 1)
        self.scale_value = Parameter(value, "scale_value", False)

    def scale(self, inputs: Any) -> Any:
        return _grad_scale_map(self.scale_value, inputs)

    def unscale(self, inputs: Any) -> Any:
        return _grad_unscale_map(self.scale_value, inputs)

    def adjust(self, grads_finite: Tensor) -> bool:
        return False


class DynamicLossScaler(StaticLossScaler):
    """A scale that is divided by `scale_factor` on overflow, and multiplied after `scale_window` steps with none."""

    def __init__(self, scale_value: float, scale_factor: int, scale_window: int) -> None:
        super().__init__(scale_value)
        self.scale_factor = check.number("DynamicLossScaler", "scale_factor", scale_factor, 0, ends="()")
        self.scale_window = check.positive_int("DynamicLossScaler", "scale_window", scale_window)
        self.counter = Parameter(0, "counter", False)

    def adjust(self, grads_finite: Tensor) -> bool:
        is_finite: Tensor = creation.as_tensor(grads_finite, dtypes.bool_)
        is_due = self.counter + 1 >= self.scale_window
        assign(self.scale_value, loss_scaling.next_scale(self.scale_value, ~is_finite, is_due, self.scale_factor))
        assign(self.counter, logic.where(is_finite & ~is_due, self.counter + 1, 0))
        return True
