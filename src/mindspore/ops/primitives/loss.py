"""Losses."""

from __future__ import annotations

from mindspore._arguments import renamed
from mindspore.common.tensor import Tensor
from mindspore.ops.primitive import Primitive
from sporeling.base import check
from sporeling.lib import losses, margin_losses, pointwise_losses


class _Reduced(Primitive):
    def __init__(self, reduction: str = "mean") -> None:
        self.reduction = check.choice(self.name, "reduction", reduction, losses.REDUCTIONS)


class L2Loss(Primitive):
    """Takes half the sum of squares."""

    def __call__(self, input_x: Tensor) -> Tensor:
        return pointwise_losses.l2_loss(input_x)


class MSELossExt(Primitive):
    """The squared difference."""

    def __call__(self, input: Tensor, target: Tensor, reduction: str = "mean") -> Tensor:
        return losses.mse_loss(input, target, reduction)


class _Smooth(_Reduced):
    @renamed(sigma="beta")
    def __init__(self, beta: float = 1.0, reduction: str = "none") -> None:
        super().__init__(reduction)
        self.beta = check.number(self.name, "beta", beta, 0)


class SmoothL1Loss(_Smooth):
    """The absolute difference, rounded to a parabola below `beta`."""

    def __call__(self, prediction: Tensor, target: Tensor) -> Tensor:
        return pointwise_losses.smooth_l1_loss(prediction, target, self.beta, self.reduction)


class BinaryCrossEntropy(_Reduced):
    """The cross entropy between probabilities and their targets."""

    def __call__(self, input: Tensor, target: Tensor, weight: Tensor | None = None) -> Tensor:
        return pointwise_losses.binary_cross_entropy(input, target, weight, self.reduction)


class BCEWithLogitsLoss(_Reduced):
    """The cross entropy between the sigmoid of each element and its target. `posWeight` scales the positive share."""

    def __call__(
        self, input: Tensor, target: Tensor, weight: Tensor | None = None, posWeight: Tensor | None = None
    ) -> Tensor:
        return pointwise_losses.binary_cross_entropy_with_logits(input, target, weight, posWeight, self.reduction)


class SigmoidCrossEntropyWithLogits(Primitive):
    """The cross entropy between the sigmoid of each element and its label."""

    def __call__(self, logits: Tensor, label: Tensor) -> Tensor:
        return pointwise_losses.binary_cross_entropy_with_logits(logits, label, None, None, "none")


class SoftmaxCrossEntropyWithLogits(Primitive):
    """The cross entropy between the softmax of each row and its probabilities, and their difference."""

    def __call__(self, logits: Tensor, labels: Tensor) -> tuple[Tensor, Tensor]:
        return losses.cross_entropy_and_slope(logits, labels, False, False, self.name)


class SparseSoftmaxCrossEntropyWithLogits(Primitive):
    """The mean cross entropy between the softmax of each row and its class, or with `is_grad` the gradient of that."""

    def __init__(self, is_grad: bool = False) -> None:
        self.is_grad = check.boolean(self.name, "is_grad", is_grad)

    def __call__(self, logits: Tensor, labels: Tensor) -> Tensor:
        return losses.cross_entropy_and_slope(logits, labels, True, True, self.name)[self.is_grad]


class SparseSoftmaxCrossEntropyWithLogitsV2(Primitive):
    """The cross entropy between the softmax of each row and its class, and the gradient of that."""

    def __call__(self, logits: Tensor, labels: Tensor) -> tuple[Tensor, Tensor]:
        return losses.cross_entropy_and_slope(logits, labels, True, False, self.name)


class _Ignoring(_Reduced):
    def __init__(self, reduction: str = "mean", ignore_index: int = -100) -> None:
        super().__init__(reduction)
        self.ignore_index = check.integer(self.name, "ignore_index", ignore_index)


class NLLLoss(_Ignoring):
    """The weighted, negated log-probability of each label, and the sum of the labels' weights."""

    def __call__(self, logits: Tensor, labels: Tensor, weight: Tensor) -> tuple[Tensor, Tensor]:
        return losses.nll_loss_and_weight(logits, labels, weight, self.ignore_index, self.reduction)


class _Divergence(Primitive):
    def __init__(self, reduction: str = "mean") -> None:
        self.reduction = check.choice(self.name, "reduction", reduction, pointwise_losses.KL_REDUCTIONS)


class KLDivLoss(_Divergence):
    """The Kullback-Leibler divergence of log-probabilities from the probabilities `labels`."""

    def __call__(self, logits: Tensor, labels: Tensor) -> Tensor:
        return pointwise_losses.kl_div(logits, labels, self.reduction)


class SoftMarginLoss(_Reduced):
    """The logistic loss `log(1 + exp(-target * input))`."""

    def __call__(self, input: Tensor, target: Tensor) -> Tensor:
        return margin_losses.soft_margin_loss(input, target, self.reduction)


class _Leading(_Reduced):
    def __init__(self, p: int = 1, margin: float = 1.0, reduction: str = "mean") -> None:
        super().__init__(reduction)
        self.p, self.margin = check.integer(self.name, "p", p), check.number(self.name, "margin", margin)
        check.number(self.name, "p", p, 1, 2)


class MultiMarginLoss(_Leading):
    """How far the target class fails to lead each other class by `margin`, to the power `p`."""

    def __call__(self, x: Tensor, target: Tensor, weight: Tensor | None = None) -> Tensor:
        return margin_losses.multi_margin_loss(x, target, self.p, self.margin, weight, self.reduction)


class MultilabelMarginLoss(_Reduced):
    """How far each listed class fails to lead each other class by 1, and int32 marks of the listed classes."""

    def __call__(self, x: Tensor, target: Tensor) -> tuple[Tensor, Tensor]:
        return margin_losses.multilabel_margin_loss(x, target, self.reduction)


class TripletMarginLoss(_Reduced):
    """How far `x` fails to be nearer to `positive` than to `negative` by `margin`."""

    def __init__(self, p: int = 2, swap: bool = False, eps: float = 1e-6, reduction: str = "mean") -> None:
        super().__init__(reduction)
        self.p, self.swap = check.number(self.name, "p", p), check.boolean(self.name, "swap", swap)
        self.eps = check.number(self.name, "eps", eps)

    def __call__(self, x: Tensor, positive: Tensor, negative: Tensor, margin: Tensor | float) -> Tensor:
        settings = self.p, self.eps, self.swap, self.reduction
        return margin_losses.triplet_margin_loss(x, positive, negative, margin, *settings)
