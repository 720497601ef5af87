"""Gradients of losses, for the prediction."""

from __future__ import annotations

from mindspore.common.tensor import Tensor
from mindspore.ops.primitive import Primitive
from mindspore.ops.primitives.loss import _Divergence, _Ignoring, _Leading, _Reduced, _Smooth
from sporeling.lib import losses, margin_losses, pointwise_losses
from sporeling.lib.pullbacks import gradient


class SmoothL1LossGrad(_Smooth):
    """The gradient of `SmoothL1Loss`."""

    def __call__(self, prediction: Tensor, target: Tensor, dout: Tensor) -> Tensor:
        return gradient(self.name, pointwise_losses.smooth_l1_loss, dout, prediction, target, self.beta, self.reduction)


class BinaryCrossEntropyGrad(_Reduced):
    """The gradient of `BinaryCrossEntropy`."""

    def __call__(self, input: Tensor, target: Tensor, grad_output: Tensor, weight: Tensor | None = None) -> Tensor:
        return gradient(
            self.name, pointwise_losses.binary_cross_entropy, grad_output, input, target, weight, self.reduction
        )


class MultiMarginLossGrad(_Leading):
    """The gradient of `MultiMarginLoss`."""

    def __call__(self, y_grad: Tensor, x: Tensor, target: Tensor, weight: Tensor | None = None) -> Tensor:
        return gradient(
            self.name, margin_losses.multi_margin_loss, y_grad, x, target, self.p, self.margin, weight, self.reduction
        )


class SigmoidCrossEntropyWithLogitsGrad(Primitive):
    """The gradient of `SigmoidCrossEntropyWithLogits`."""

    def __call__(self, x: Tensor, y: Tensor, dout: Tensor) -> Tensor:
        return gradient(self.name, pointwise_losses.binary_cross_entropy_with_logits, dout, x, y, None, None, "none")


class KLDivLossGrad(_Divergence):
    """The gradient of `KLDivLoss`."""

    def __call__(self, grad: Tensor, x: Tensor, target: Tensor) -> Tensor:
        return gradient(self.name, pointwise_losses.kl_div, grad, x, target, self.reduction)


class SoftMarginLossGrad(_Reduced):
    """The gradient of `SoftMarginLoss`."""

    def __call__(self, predict: Tensor, label: Tensor, dout: Tensor) -> Tensor:
        return gradient(self.name, margin_losses.soft_margin_loss, dout, predict, label, self.reduction)


class MultilabelMarginLossGrad(_Reduced):
    """The gradient of `MultilabelMarginLoss`."""

    def __call__(self, y_grad: Tensor, x: Tensor, target: Tensor, is_target: Tensor) -> Tensor:
        return gradient(self.name, margin_losses.multilabel_margin_loss, y_grad, x, target, self.reduction)


class NLLLossGrad(_Ignoring):
    """The gradient of `NLLLoss`."""

    def __call__(
        self, logits: Tensor, loss_grad: Tensor, labels: Tensor, weight: Tensor, total_weight: Tensor
    ) -> Tensor:
        grad, reduction = (loss_grad / total_weight, "sum") if self.reduction == "mean" else (loss_grad, self.reduction)
        return gradient(self.name, losses.nll_loss, grad, logits, labels, weight, self.ignore_index, reduction)
