"""Activations, normalisation, dropout and losses."""

from __future__ import annotations

from mindspore.common.tensor import Tensor
from sporeling.lib import activations, losses, normalization, products

batch_norm = normalization.batch_norm
bias_add = products.bias_add
dense = products.dense
elu = activations.elu
gelu = activations.gelu
leaky_relu = activations.leaky_relu
log_softmax = activations.log_softmax
mse_loss = losses.mse_loss
relu = activations.relu
relu6 = activations.relu6
sigmoid = activations.sigmoid
silu = activations.silu
softmax = activations.softmax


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
