"""Losses that ask for a margin."""

from __future__ import annotations

from collections.abc import Callable

from mindspore._arguments import renamed
from mindspore.common.tensor import Tensor
from mindspore.nn.loss.loss import LossBase, _optional_tensor
from sporeling.base import check
from sporeling.lib import arithmetic, margin_losses
from sporeling.lib.linalg import norms


class _WithMargin(LossBase):
    def __init__(self, margin: float = 0.0, reduction: str = "mean") -> None:
        super().__init__(reduction)
        self.margin = check.number(type(self).__name__, "margin", margin)


class CosineEmbeddingLoss(_WithMargin):
    """`1 - cosine` of the rows labelled 1, and the cosine's excess over `margin` of those labelled -1."""

    def __init__(self, margin: float = 0.0, reduction: str = "mean") -> None:
        super().__init__(check.number("CosineEmbeddingLoss", "margin", margin, -1, 1), reduction)

    @renamed(input1="logits_x1", input2="logits_x2", target="labels")
    def construct(self, logits_x1: Tensor, logits_x2: Tensor, labels: Tensor) -> Tensor:
        return margin_losses.cosine_embedding_loss(logits_x1, logits_x2, labels, self.margin, self.reduction)


class MarginRankingLoss(_WithMargin):
    """How far `target * (input1 - input2)` falls short of `margin`."""

    def construct(self, input1: Tensor, input2: Tensor, target: Tensor) -> Tensor:
        return margin_losses.margin_ranking_loss(input1, input2, target, self.margin, self.reduction)


class HingeEmbeddingLoss(_WithMargin):
    """The distances labelled 1, and the shortfall from `margin` of those labelled -1."""

    def __init__(self, margin: float = 1.0, reduction: str = "mean") -> None:
        super().__init__(margin, reduction)

    def construct(self, logits: Tensor, labels: Tensor) -> Tensor:
        return margin_losses.hinge_embedding_loss(logits, labels, self.margin, self.reduction)


class SoftMarginLoss(LossBase):
    """The logistic loss `log(1 + exp(-labels * logits))`."""

    def construct(self, logits: Tensor, labels: Tensor) -> Tensor:
        return margin_losses.soft_margin_loss(logits, labels, self.reduction)


class MultiLabelSoftMarginLoss(LossBase):
    """The binary cross entropy of each class's sigmoid, averaged over the classes."""

    def __init__(self, weight: Tensor | None = None, reduction: str = "mean") -> None:
        super().__init__(reduction)
        self.weight = _optional_tensor("MultiLabelSoftMarginLoss", "weight", weight)

    def construct(self, x: Tensor, target: Tensor) -> Tensor:
        return margin_losses.multilabel_soft_margin_loss(x, target, self.weight, self.reduction)


class MultiMarginLoss(_WithMargin):
    """How far the target class fails to lead each other class by `margin`, to the power `p`."""

    def __init__(self, p: int = 1, margin: float = 1.0, reduction: str = "mean", weight: Tensor | None = None) -> None:
        super().__init__(margin, reduction)
        self.p = check.integer("MultiMarginLoss", "p", p)
        check.number("MultiMarginLoss", "p", p, 1, 2)
        self.weight = _optional_tensor("MultiMarginLoss", "weight", weight)

    def construct(self, x: Tensor, target: Tensor, weight: Tensor | None = None) -> Tensor:
        chosen = self.weight if weight is None else weight
        return margin_losses.multi_margin_loss(x, target, self.p, self.margin, chosen, self.reduction)


class MultilabelMarginLoss(LossBase):
    """How far each class that a row of `target` lists, up to its first -1, fails to lead the others by 1."""

    def construct(self, x: Tensor, target: Tensor) -> Tensor:
        return margin_losses.multilabel_margin_loss(x, target, self.reduction)[0]


class TripletMarginLoss(LossBase):
    """How far `x` fails to be nearer to `positive` than to `negative` by the margin, in the `p`-norm."""

    def __init__(
        self, p: int = 2, swap: bool = False, eps: float = 1e-6, reduction: str = "mean", margin: Tensor | float = 1.0
    ) -> None:
        super().__init__(reduction)
        op = "TripletMarginLoss"
        self.p, self.swap = check.number(op, "p", p), check.boolean(op, "swap", swap)
        self.eps, self.margin = check.number(op, "eps", eps), margin

    def construct(self, x: Tensor, positive: Tensor, negative: Tensor, margin: Tensor | float | None = None) -> Tensor:
        settings = self.margin if margin is None else margin, self.p, self.eps, self.swap, self.reduction
        return margin_losses.triplet_margin_loss(x, positive, negative, *settings)


class TripletMarginWithDistanceLoss(_WithMargin):
    """Like `TripletMarginLoss`, with any distance. The default is the Euclidean one along the last axis."""

    def __init__(
        self,
        distance_function: Callable[[Tensor, Tensor], Tensor] | None = None,
        swap: bool = False,
        reduction: str = "mean",
        margin: float = 1.0,
    ) -> None:
        super().__init__(margin, reduction)
        self.distance_function = _euclidean if distance_function is None else distance_function
        self.swap = check.boolean("TripletMarginWithDistanceLoss", "swap", swap)

    def construct(self, x: Tensor, positive: Tensor, negative: Tensor) -> Tensor:
        far = self.distance_function(x, negative)
        if self.swap:
            far = arithmetic.minimum(far, self.distance_function(positive, negative))
        return margin_losses.triplet_loss(self.distance_function(x, positive), far, self.margin, self.reduction)


def _euclidean(x: Tensor, y: Tensor) -> Tensor:
    return norms.vector_norm(x - y, 2, -1)
