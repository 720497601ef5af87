"""Linear layers, embeddings, dropout and normalisation."""

from __future__ import annotations

from mindspore._arguments import needs_tensors
from mindspore.common.seed import next_key
from mindspore.common.tensor import Tensor
from sporeling.base import check, dtypes
from sporeling.lib import dropouts, lookups, normalization, normalizers, products, random, views

batch_norm = normalization.batch_norm
bias_add = products.bias_add
bidense = lookups.bidense
dense = products.dense
embedding = lookups.embedding
group_norm = normalizers.group_norm
layer_norm = normalizers.layer_norm
rms_norm = normalizers.rms_norm


def dropout(input: Tensor, p: float = 0.5, training: bool = True, seed: int | None = None) -> Tensor:
    """In training, zero elements with probability `p` and scale the rest to keep the mean."""
    share, source = check.number("dropout", "p", p, 0, 1), views.require_tensor("dropout", "input", input)
    if not (check.boolean("dropout", "training", training) and share):
        return source
    if seed is None and source.dtype.is_float:
        return random.dropout(source, share)
    return dropouts.dropout_and_mask(source, next_key("dropout", seed), 1 - share, source.shape, dtypes.bool_)[0]


def dropout1d(input: Tensor, p: float = 0.5, training: bool = True) -> Tensor:
    """Like `dropout`, for whole channels of sequences."""
    return dropouts.channel_dropout("dropout1d", 1, input, p, training)


def dropout2d(input: Tensor, p: float = 0.5, training: bool = True) -> Tensor:
    """Like `dropout`, for whole channels of images."""
    return dropouts.channel_dropout("dropout2d", 2, input, p, training)


def dropout3d(input: Tensor, p: float = 0.5, training: bool = True) -> Tensor:
    """Like `dropout`, for whole channels of volumes."""
    return dropouts.channel_dropout("dropout3d", 3, input, p, training)


def lrn(
    x: Tensor,
    depth_radius: int = 5,
    bias: float = 1.0,
    alpha: float = 1.0,
    beta: float = 0.5,
    norm_region: str = "ACROSS_CHANNELS",
) -> Tensor:
    """Divide by `(bias + alpha * s) ** beta`, where `s` sums the squares of the channels within `depth_radius`."""
    check.choice("lrn", "norm_region", norm_region, ["ACROSS_CHANNELS"])
    return normalizers.lrn(x, depth_radius, bias, alpha, beta)


@needs_tensors
def add_layer_norm(
    x1: Tensor, x2: Tensor, gamma: Tensor, beta: Tensor, epsilon: float = 1e-5, additional_output: bool = False
) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """Return the layer norm of `x1 + x2`, its mean and inverse deviation, and that sum."""
    total = x1 + x2
    first = normalizers.trailing_axis("add_layer_norm", total, gamma.shape)
    out, mean, variance = normalizers.layer_norm_and_moments(total, gamma, beta, first, epsilon)
    return out, mean, (variance + epsilon) ** -0.5, total


def add_rms_norm(x1: Tensor, x2: Tensor, gamma: Tensor, epsilon: float = 1e-6) -> tuple[Tensor, Tensor, Tensor]:
    """Return the results of `rms_norm` for `x1 + x2`, and that sum."""
    total = x1 + x2
    return *normalizers.rms_norm(total, gamma, epsilon), total
