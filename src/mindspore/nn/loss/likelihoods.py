"""Losses that come from probability distributions."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from mindspore.common.tensor import Tensor
from mindspore.nn.loss.loss import LossBase
from mindspore.ops._network import own_generator
from sporeling.base import check
from sporeling.lib import candidates, ctc, losses, pointwise_losses, sampling, views


class KLDivLoss(LossBase):
    """The Kullback-Leibler divergence of log-probabilities from the probabilities `labels`."""

    def __init__(self, reduction: str = "mean") -> None:
        super().__init__()
        self.reduction = check.choice("KLDivLoss", "reduction", reduction, pointwise_losses.KL_REDUCTIONS)

    def construct(self, logits: Tensor, labels: Tensor) -> Tensor:
        return pointwise_losses.kl_div(logits, labels, self.reduction)


class GaussianNLLLoss(LossBase):
    """The negated log-likelihood of labels under normals of mean `logits` and variance `var`, at least `eps`."""

    def __init__(self, *, full: bool = False, eps: float = 1e-6, reduction: str = "mean") -> None:
        super().__init__(reduction)
        self.full = check.boolean("GaussianNLLLoss", "full", full)
        self.eps = check.number("GaussianNLLLoss", "eps", eps, 0, ends="()")

    def construct(self, logits: Tensor, labels: Tensor, var: Tensor) -> Tensor:
        return pointwise_losses.gaussian_nll_loss(logits, labels, var, self.full, self.eps, self.reduction)


class PoissonNLLLoss(LossBase):
    """The negated log-likelihood of counts. `full` adds Stirling's approximation of their log-factorial."""

    def __init__(self, log_input: bool = True, full: bool = False, eps: float = 1e-8, reduction: str = "mean") -> None:
        super().__init__(reduction)
        op = "PoissonNLLLoss"
        self.log_input, self.full = check.boolean(op, "log_input", log_input), check.boolean(op, "full", full)
        self.eps = check.number(op, "eps", eps, 0)

    def construct(self, input: Tensor, target: Tensor) -> Tensor:
        return pointwise_losses.poisson_nll_loss(input, target, self.log_input, self.full, self.eps, self.reduction)


class CTCLoss(LossBase):
    """The negated log-probability of all alignments of (time, batch, classes) log-probabilities with the targets."""

    def __init__(self, blank: int = 0, reduction: str = "mean", zero_infinity: bool = False) -> None:
        super().__init__(reduction)
        self.blank = check.integer("CTCLoss", "blank", blank, 0)
        self.zero_infinity = check.boolean("CTCLoss", "zero_infinity", zero_infinity)

    def construct(self, log_probs: Tensor, targets: Tensor, input_lengths: Any, target_lengths: Any) -> Tensor:
        settings = self.blank, self.reduction, self.zero_infinity
        return ctc.ctc_loss(log_probs, targets, input_lengths, target_lengths, *settings)[0]


class SampledSoftmaxLoss(LossBase):
    """The cross entropy of a linear classifier, estimated from the true classes and `num_sampled` others.

    `sampled_values` fixes those others, with the expected counts of the true classes and of themselves.
    """

    def __init__(
        self,
        num_sampled: int,
        num_classes: int,
        num_true: int = 1,
        sampled_values: Sequence[Tensor] | None = None,
        remove_accidental_hits: bool = True,
        seed: int = 0,
        reduction: str = "none",
    ) -> None:
        super().__init__(reduction)
        op = "SampledSoftmaxLoss"
        self.num_classes = check.positive_int(op, "num_classes", num_classes)
        for name, count in (("num_sampled", num_sampled), ("num_true", num_true)):
            check.number(op, name, check.integer(op, name, count), 1, num_classes)
        if sampled_values is not None and not isinstance(sampled_values, tuple | list):
            raise TypeError(f"For '{op}', 'sampled_values' must be a tuple or list, but got {sampled_values!r}.")
        if sampled_values is not None and len(sampled_values) != 3:
            raise ValueError(f"For '{op}', 'sampled_values' must have 3 entries, but got {len(sampled_values)}.")
        self.num_sampled, self.num_true, self.sampled_values = num_sampled, num_true, sampled_values
        self.remove_accidental_hits = check.boolean(op, "remove_accidental_hits", remove_accidental_hits)
        self._generator = own_generator(op, seed)

    def construct(self, weights: Tensor, biases: Tensor, labels: Tensor, logits: Tensor) -> Tensor:
        true = views.reshape(labels, (-1, self.num_true))
        draw = self.num_true, self.num_sampled, True, self.num_classes, False
        sampled = self.sampled_values or sampling.candidates(true, self._generator.next_key(), *draw)
        settings = self.num_true, self.remove_accidental_hits
        each = candidates.sampled_softmax_loss(logits, weights, biases, labels, sampled, *settings)
        return losses.reduce_loss("SampledSoftmaxLoss", each, self.reduction)
