"""Loss layers."""

from __future__ import annotations

from mindspore.common.tensor import Tensor
from mindspore.nn.cell import Cell
from sporeling.base import check, dtypes
from sporeling.lib import losses, views


class LossBase(Cell):
    """The base of losses, which ends with `get_loss`."""

    def __init__(self, reduction: str = "mean") -> None:
        super().__init__()
        self.reduction = check.choice(type(self).__name__, "reduction", reduction, losses.REDUCTIONS)

    def get_loss(self, x: Tensor, weights: Tensor | float = 1.0) -> Tensor:
        """Weigh the single losses, and reduce them as `reduction` says."""
        return losses.reduce_loss(type(self).__name__, x * weights, self.reduction)


class MSELoss(LossBase):
    """The squared difference."""

    def construct(self, logits: Tensor, labels: Tensor) -> Tensor:
        return losses.mse_loss(logits, labels, self.reduction)


class CrossEntropyLoss(LossBase):
    """The cross entropy between the softmax of logits along axis 1 and labels, which are classes or probabilities."""

    def __init__(
        self,
        weight: Tensor | None = None,
        ignore_index: int = -100,
        reduction: str = "mean",
        label_smoothing: float = 0.0,
    ) -> None:
        super().__init__(reduction)
        self.weight = None if weight is None else check.instance("CrossEntropyLoss", "weight", weight, Tensor)
        self.ignore_index = check.integer("CrossEntropyLoss", "ignore_index", ignore_index)
        self.label_smoothing = check.number("CrossEntropyLoss", "label_smoothing", label_smoothing, 0, 1)

    def construct(self, logits: Tensor, labels: Tensor) -> Tensor:
        settings = self.ignore_index, self.reduction, self.label_smoothing
        return losses.cross_entropy(logits, labels, self.weight, *settings, "CrossEntropyLoss")


class SoftmaxCrossEntropyWithLogits(LossBase):
    """The cross entropy between the softmax of each row and its probabilities, or with `sparse` its class."""

    def __init__(self, sparse: bool = False, reduction: str = "none") -> None:
        super().__init__(reduction)
        self.sparse = check.boolean(type(self).__name__, "sparse", sparse)

    def construct(self, logits: Tensor, labels: Tensor) -> Tensor:
        op = "SoftmaxCrossEntropyWithLogits"
        check.rank(op, "logits", views.require_tensor(op, "logits", logits).shape, 2)
        if self.sparse:
            check.dtype(op, "labels", views.require_tensor(op, "labels", labels).dtype, dtypes.INTEGERS)
        else:
            labels = views.require_tensor(op, "labels", labels).astype(logits.dtype)
        return losses.cross_entropy(logits, labels, None, None, self.reduction, 0.0, op)
