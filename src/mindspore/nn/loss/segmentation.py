"""Losses for unbalanced classes."""

from __future__ import annotations

from collections.abc import Callable

from mindspore.common.tensor import Tensor
from mindspore.nn.layer.activation import _as_activation
from mindspore.nn.loss.loss import LossBase, _optional_tensor
from sporeling.base import check
from sporeling.lib import creation, logic, losses, reductions, views


class DiceLoss(LossBase):
    """1 less the Dice coefficient of the whole tensors. `smooth` is added to its denominator."""

    def __init__(self, smooth: float = 1e-5) -> None:
        super().__init__()
        self.smooth = check.number("DiceLoss", "smooth", smooth, 0, ends="()")

    def construct(self, logits: Tensor, label: Tensor) -> Tensor:
        return losses.dice_loss(logits, label, self.smooth)


class MultiClassDiceLoss(LossBase):
    """The mean `DiceLoss` of the classes on axis 1, after `activation`. Each is scaled by its row of `weights`."""

    def __init__(
        self,
        weights: Tensor | None = None,
        ignore_indiex: int | None = None,
        activation: str | Callable[[Tensor], Tensor] | None = "softmax",
    ) -> None:
        super().__init__()
        op = "MultiClassDiceLoss"
        self.weights = _optional_tensor(op, "weights", weights)
        self.ignore_indiex = None if ignore_indiex is None else check.integer(op, "ignore_indiex", ignore_indiex)
        self.activation = _as_activation(op, activation)

    def construct(self, logits: Tensor, label: Tensor) -> Tensor:
        op = "MultiClassDiceLoss"
        check.rank(op, "logits", views.require_tensor(op, "logits", logits).shape, max(logits.ndim, 2))
        scores = logits if self.activation is None else self.activation(logits)
        each = losses.dice_loss(scores, label, 1e-5, (0, *range(2, logits.ndim)))
        if self.ignore_indiex is not None:
            classes: Tensor = creation.iota(each.shape, 0)
            each = logic.where(logic.equal(classes, self.ignore_indiex), 0, each)
        if self.weights is not None:
            check.shape(op, "weights", self.weights.shape[:1], each.shape)
            each = each * views.moveaxis(self.weights, 0, -1)
        return reductions.mean(each, -1)


class FocalLoss(LossBase):
    """The cross entropy scaled by `(1 - probability) ** gamma`. Axis 1 of the labels holds a class, or shares."""

    def __init__(self, weight: Tensor | None = None, gamma: float = 2.0, reduction: str = "mean") -> None:
        super().__init__(reduction)
        self.weight = _optional_tensor("FocalLoss", "weight", weight)
        if weight is not None:
            check.rank("FocalLoss", "weight", weight.shape, 1)
        self.gamma = check.number("FocalLoss", "gamma", gamma, 0)

    def construct(self, logits: Tensor, labels: Tensor) -> Tensor:
        return losses.focal_loss(logits, labels, self.weight, self.gamma, self.reduction)
