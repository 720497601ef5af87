"""Losses."""

from __future__ import annotations

from mindspore._arguments import renamed
from mindspore.common.tensor import Tensor
from mindspore.ops.functions import loss
from sporeling.lib import losses, margin_losses, pointwise_losses

binary_cross_entropy = renamed(input="logits", target="labels")(pointwise_losses.binary_cross_entropy)
cosine_embedding_loss = margin_losses.cosine_embedding_loss
cross_entropy = loss.cross_entropy
kl_div = renamed(input="logits", target="labels")(pointwise_losses.kl_div)
l1_loss = pointwise_losses.l1_loss
mse_loss = losses.mse_loss
nll_loss = renamed(input="inputs")(loss.nll_loss)
soft_margin_loss = margin_losses.soft_margin_loss


def binary_cross_entropy_with_logits(
    input: Tensor,
    target: Tensor,
    weight: Tensor | None = None,
    reduction: str = "mean",
    pos_weight: Tensor | None = None,
) -> Tensor:
    """Compare the sigmoid of `input` with `target`. `pos_weight` scales the loss of the positive share."""
    return pointwise_losses.binary_cross_entropy_with_logits(input, target, weight, pos_weight, reduction)


def smooth_l1_loss(input: Tensor, target: Tensor, reduction: str = "mean", beta: float = 1.0) -> Tensor:
    """Return the absolute differences, rounded to a parabola below `beta`."""
    return pointwise_losses.smooth_l1_loss(input, target, beta, reduction)
