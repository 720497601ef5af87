"""Losses."""

from __future__ import annotations

from mindspore._arguments import renamed
from mindspore.common.tensor import Tensor
from sporeling.lib import ctc, losses, margin_losses, pointwise_losses

binary_cross_entropy = pointwise_losses.binary_cross_entropy
binary_cross_entropy_with_logits = renamed(logits="input", label="target")(
    pointwise_losses.binary_cross_entropy_with_logits
)
cosine_embedding_loss = margin_losses.cosine_embedding_loss
cosine_similarity = margin_losses.cosine_similarity
ctc_greedy_decoder = ctc.greedy_decode
ctc_loss = ctc.ctc_loss
gaussian_nll_loss = pointwise_losses.gaussian_nll_loss
hinge_embedding_loss = margin_losses.hinge_embedding_loss
huber_loss = pointwise_losses.huber_loss
kl_div = pointwise_losses.kl_div
l1_loss = pointwise_losses.l1_loss
margin_ranking_loss = margin_losses.margin_ranking_loss
mse_loss = losses.mse_loss
multi_margin_loss = margin_losses.multi_margin_loss
multilabel_soft_margin_loss = margin_losses.multilabel_soft_margin_loss
smooth_l1_loss = pointwise_losses.smooth_l1_loss
soft_margin_loss = margin_losses.soft_margin_loss
triplet_margin_loss = margin_losses.triplet_margin_loss


def cross_entropy(
    input: Tensor,
    target: Tensor,
    weight: Tensor | None = None,
    ignore_index: int = -100,
    reduction: str = "mean",
    label_smoothing: float = 0.0,
) -> Tensor:
    """Compare the softmax of `input` along axis 1 with `target`, which holds classes or probabilities."""
    return losses.cross_entropy(input, target, weight, ignore_index, reduction, label_smoothing)


def nll_loss(
    inputs: Tensor,
    target: Tensor,
    weight: Tensor | None = None,
    ignore_index: int = -100,
    reduction: str = "mean",
    label_smoothing: float = 0.0,
) -> Tensor:
    """Return the negated log-probability of each `target` class. The mean is weighted, and skips `ignore_index`."""
    return losses.nll_loss(inputs, target, weight, ignore_index, reduction, label_smoothing)


def multilabel_margin_loss(input: Tensor, target: Tensor, reduction: str = "mean") -> Tensor:
    """Return how far each class that a row of `target` lists, up to its first -1, fails to lead the others by 1."""
    return margin_losses.multilabel_margin_loss(input, target, reduction)[0]
