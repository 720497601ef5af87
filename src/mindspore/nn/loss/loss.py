"""The base of loss layers, and the commonest ones. The other losses can be imported from here too."""

from __future__ import annotations

from mindspore import ops
from mindspore._arguments import renamed
from mindspore._paths import offer
from mindspore.common.tensor import Tensor
from mindspore.nn.cell import Cell
from sporeling.base import check, dtypes
from sporeling.lib import creation, gathering, losses, pointwise_losses, views

__getattr__ = offer(__name__, "mindspore.nn.loss")


class LossBase(Cell):
    """The base of losses, which ends with `get_loss`."""

    def __init__(self, reduction: str | None = "mean") -> None:
        super().__init__()
        given = "none" if reduction is None else reduction
        self.reduction = check.choice(type(self).__name__, "reduction", given, losses.REDUCTIONS)
        self.reduce, self.average = self.reduction != "none", self.reduction != "sum"
        # Compat: users' losses call these operators without making their own.
        self.reduce_mean, self.reduce_sum, self.mul, self.cast = (
            ops.ReduceMean(),
            ops.ReduceSum(),
            ops.Mul(),
            ops.Cast(),
        )

    def get_axis(self, x: Tensor) -> tuple[int, ...]:
        """Return all the axes of `x`."""
        return tuple(range(x.ndim))

    def get_loss(self, x: Tensor, weights: Tensor | float = 1.0) -> Tensor:
        """Weigh the single losses, and reduce them as `reduction` says."""
        weighted = creation.astype(x * weights, x.dtype) if x.dtype.is_float else x * weights
        return losses.reduce_loss(type(self).__name__, weighted, self.reduction)


_Loss = LossBase


def _optional_tensor(op: str, name: str, value: Tensor | None) -> Tensor | None:
    return None if value is None else check.instance(op, name, value, Tensor)


class L1Loss(LossBase):
    """The absolute difference."""

    @renamed(label="labels")
    def construct(self, logits: Tensor, labels: Tensor) -> Tensor:
        return pointwise_losses.l1_loss(logits, labels, self.reduction)


class MAELoss(L1Loss):
    """Another name for `L1Loss`."""


class RMSELoss(LossBase):
    """The root of the mean squared difference."""

    def __init__(self) -> None:
        super().__init__()

    def construct(self, logits: Tensor, label: Tensor) -> Tensor:
        return pointwise_losses.rmse_loss(logits, label)


class SmoothL1Loss(LossBase):
    """The absolute difference, rounded to a parabola below `beta`."""

    @renamed(sigma="beta")
    def __init__(self, beta: float = 1.0, reduction: str = "none") -> None:
        super().__init__(reduction)
        self.beta = check.number("SmoothL1Loss", "beta", beta, 0)

    @renamed(input="logits", target="labels")
    def construct(self, logits: Tensor, labels: Tensor) -> Tensor:
        return pointwise_losses.smooth_l1_loss(logits, labels, self.beta, self.reduction)


class HuberLoss(LossBase):
    """Half the squared difference up to `delta`, continued in a straight line beyond."""

    def __init__(self, reduction: str = "mean", delta: float = 1.0) -> None:
        super().__init__(reduction)
        self.delta = check.number("HuberLoss", "delta", delta, 0, ends="()")

    def construct(self, logits: Tensor, labels: Tensor) -> Tensor:
        return pointwise_losses.huber_loss(logits, labels, self.reduction, self.delta)


class BCELoss(LossBase):
    """The cross entropy between probabilities and their labels."""

    def __init__(self, weight: Tensor | None = None, reduction: str = "mean") -> None:
        super().__init__(reduction)
        self.weight = _optional_tensor("BCELoss", "weight", weight)

    @renamed(input="logits", target="labels")
    def construct(self, logits: Tensor, labels: Tensor) -> Tensor:
        return pointwise_losses.binary_cross_entropy(logits, labels, self.weight, self.reduction)


class BCEWithLogitsLoss(LossBase):
    """The cross entropy between the sigmoid of each element and its target. `pos_weight` scales the positive share."""

    def __init__(self, reduction: str = "mean", weight: Tensor | None = None, pos_weight: Tensor | None = None) -> None:
        super().__init__(reduction)
        self.weight = _optional_tensor("BCEWithLogitsLoss", "weight", weight)
        self.pos_weight = _optional_tensor("BCEWithLogitsLoss", "pos_weight", pos_weight)

    @renamed(logits="input", labels="target")
    def construct(self, input: Tensor, target: Tensor) -> Tensor:
        weights = self.weight, self.pos_weight
        return pointwise_losses.binary_cross_entropy_with_logits(input, target, *weights, self.reduction)


class NLLLoss(LossBase):
    """The negated log-probability of each label. The mean is weighted, and skips `ignore_index`."""

    def __init__(self, weight: Tensor | None = None, ignore_index: int = -100, reduction: str = "mean") -> None:
        super().__init__(reduction)
        self.weight = _optional_tensor("NLLLoss", "weight", weight)
        self.ignore_index = check.integer("NLLLoss", "ignore_index", ignore_index)

    @renamed(input="logits", target="labels")
    def construct(self, logits: Tensor, labels: Tensor) -> Tensor:
        return losses.nll_loss(logits, labels, self.weight, self.ignore_index, self.reduction, 0.0, "NLLLoss")


class MSELoss(LossBase):
    """The squared difference."""

    @renamed(input="logits", target="labels")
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
        self.weight = _optional_tensor("CrossEntropyLoss", "weight", weight)
        self.ignore_index = check.integer("CrossEntropyLoss", "ignore_index", ignore_index)
        self.label_smoothing = check.number("CrossEntropyLoss", "label_smoothing", label_smoothing, 0, 1)

    @renamed(input="logits", target="labels")
    def construct(self, logits: Tensor, labels: Tensor) -> Tensor:
        settings = self.ignore_index, self.reduction, self.label_smoothing
        return losses.cross_entropy(logits, labels, self.weight, *settings, "CrossEntropyLoss")


class SoftmaxCrossEntropyWithLogits(LossBase):
    """The cross entropy between the softmax of each row and its probabilities, or with `sparse` its class.

    The last keywords are from before MindSpore 1.0. With `sparse`, the class has the probability `1 - smooth_factor`,
    and each other one `smooth_factor / (num_classes - 1)`.
    """

    def __init__(
        self,
        sparse: bool = False,
        reduction: str = "none",
        *,
        is_grad: bool = False,
        smooth_factor: float = 0.0,
        num_classes: int = 2,
    ) -> None:
        super().__init__(reduction)
        op = type(self).__name__
        self.sparse = check.boolean(op, "sparse", sparse)
        if check.boolean(op, "is_grad", is_grad) and sparse:
            raise NotImplementedError(f"For '{op}', 'is_grad' must be False with 'sparse'. Use mindspore.grad.")
        self._moved = check.number(op, "smooth_factor", smooth_factor, 0, 1)
        self._share = self._moved / (check.integer(op, "num_classes", num_classes, 2) - 1)

    def construct(self, logits: Tensor, labels: Tensor) -> Tensor:
        op = "SoftmaxCrossEntropyWithLogits"
        check.rank(op, "logits", views.require_tensor(op, "logits", logits).shape, 2)
        if self.sparse:
            check.dtype(op, "labels", views.require_tensor(op, "labels", labels).dtype, dtypes.INTEGERS)
        else:
            labels = views.require_tensor(op, "labels", labels).astype(logits.dtype)
        if not (self.sparse and self._moved):
            return losses.cross_entropy(logits, labels, None, None, self.reduction, 0.0, op)
        classes = logits.shape[1]
        chosen = gathering.one_hot(gathering.checked(op, "labels", labels, classes, wrap=False), classes)
        shares = chosen.astype(logits.dtype) * (1 - self._moved - self._share) + self._share
        return losses.cross_entropy(logits, shares, None, None, self.reduction, 0.0, op)
