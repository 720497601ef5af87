"""Loss layers with PyTorch's signatures."""

from __future__ import annotations

from mindspore.common.tensor import Tensor
from mindspore.nn.loss import likelihoods, loss, margins
from sporeling.base import check
from sporeling.lib import pointwise_losses

BCELoss = loss.BCELoss
CosineEmbeddingLoss = margins.CosineEmbeddingLoss
CrossEntropyLoss = loss.CrossEntropyLoss
L1Loss = loss.L1Loss
MSELoss = loss.MSELoss
NLLLoss = loss.NLLLoss
SoftMarginLoss = margins.SoftMarginLoss


class BCEWithLogitsLoss(loss.BCEWithLogitsLoss):
    """The cross entropy between the sigmoid of each element and its target. `pos_weight` scales the positive share."""

    def __init__(self, weight: Tensor | None = None, reduction: str = "mean", pos_weight: Tensor | None = None) -> None:
        super().__init__(reduction, weight, pos_weight)


class SmoothL1Loss(loss.SmoothL1Loss):
    """The absolute difference, rounded to a parabola below `beta`."""

    def __init__(self, reduction: str = "mean", beta: float = 1.0) -> None:
        super().__init__(beta, reduction)


class KLDivLoss(likelihoods.KLDivLoss):
    """The Kullback-Leibler divergence of log-probabilities from probabilities, or with `log_target` their logs."""

    def __init__(self, reduction: str = "mean", log_target: bool = False) -> None:
        super().__init__(reduction)
        self.log_target = check.boolean("KLDivLoss", "log_target", log_target)

    def construct(self, input: Tensor, target: Tensor) -> Tensor:
        return pointwise_losses.kl_div(input, target, self.reduction, self.log_target)
