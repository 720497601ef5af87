"""Gradient accumulation."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from mindspore.common.parameter import Parameter, ParameterTuple
from mindspore.common.tensor import Tensor
from mindspore.nn.cell import Cell
from mindspore.nn.optim._shared import check_gradients, step_unless
from mindspore.ops.composite.mapping import HyperMap
from sporeling.base import check
from sporeling.lib import creation, logic
from sporeling.lib.subscripts import assign


def gradient_accumulation_op(accumulation_step: int, cumulative_grad: Parameter, grad: Tensor) -> Tensor:
    """Add a gradient's share of the mean to its running total."""
    return assign(cumulative_grad, cumulative_grad + grad / accumulation_step)


def gradient_clear_op(cumulative_grad: Parameter) -> Tensor:
    """Set a running total to zero."""
    return assign(cumulative_grad, creation.zeros_like(cumulative_grad))


class GradientAccumulation(Cell):
    """Lets `optimizer` take a step along the mean of every `max_accumulation_step` gradients, and returns the loss."""

    def __init__(self, max_accumulation_step: int, optimizer: Cell) -> None:
        super().__init__(auto_prefix=False)
        self._max_accumulation_step = check.positive_int(
            "GradientAccumulation", "max_accumulation_step", max_accumulation_step
        )
        self.optimizer, self.weights = optimizer, ParameterTuple(optimizer.parameters)
        self.hyper_map = HyperMap()
        self._grad_accumulation = self.weights.clone("grad_accumulation", "zeros")
        self._accumulation_step = Parameter(0, "accumulation_step", False)

    def construct(self, loss: Any, grads: Sequence[Tensor]) -> Any:
        check_gradients("GradientAccumulation", self.weights, grads)
        totals = tuple(
            [total + gradient / self._max_accumulation_step for total, gradient in zip(self._grad_accumulation, grads)]
        )
        is_early = assign(self._accumulation_step, (self._accumulation_step + 1) % self._max_accumulation_step) > 0
        step_unless(is_early, self.optimizer, totals)
        for kept, total in zip(self._grad_accumulation, totals):
            assign(kept, logic.where(is_early, total, 0))
        return loss
