"""Cells that join a network with its loss and its optimizer."""

from __future__ import annotations

from typing import Any

from mindspore.common.tensor import Tensor
from mindspore.nn.cell import Cell
from mindspore.nn.optim.optimizer import Optimizer
from mindspore.ops import _gradient
from sporeling.base import check
from sporeling.lib import creation


class WithLossCell(Cell):
    """Computes `loss_fn(backbone(data), label)`."""

    def __init__(self, backbone: Cell, loss_fn: Cell) -> None:
        super().__init__(auto_prefix=False)
        self._backbone, self._loss_fn = backbone, loss_fn

    def construct(self, data: Any, label: Any) -> Any:
        return self._loss_fn(self._backbone(data), label)

    @property
    def backbone_network(self) -> Cell:
        """The network without its loss."""
        return self._backbone


class TrainOneStepCell(Cell):
    """Returns the loss that `network` computes, and lets `optimizer` take a step along its gradient times `sens`.

    With `return_grad`, it also returns the gradients by their parameters' names.
    """

    def __init__(
        self, network: Cell, optimizer: Optimizer, sens: float | None = None, return_grad: bool = False
    ) -> None:
        super().__init__(auto_prefix=False)
        self.network, self.optimizer = network, optimizer
        self.weights = optimizer.parameters
        self.sens = 1.0 if sens is None else check.number("TrainOneStepCell", "sens", sens)
        self.return_grad = check.boolean("TrainOneStepCell", "return_grad", return_grad)

    def construct(self, *inputs: Any) -> Any:
        recorded = _gradient.record("TrainOneStepCell", self.network, inputs, (), self.weights, has_aux=False)
        outputs: list[Tensor] = recorded.outputs  # type: ignore[assignment]
        sens = [[creation.full_like(output, self.sens) for output in outputs]]
        _, gradients = _gradient.go_back("TrainOneStepCell", recorded, self.weights, sens)
        self.optimizer(tuple(gradients))
        if self.return_grad:
            return recorded.result, {weight.name: gradient for weight, gradient in zip(self.weights, gradients)}
        return recorded.result
