"""Linear layers, embeddings, dropout, normalisation and resizing."""

from __future__ import annotations

from collections.abc import Sequence

from mindspore._arguments import plain
from mindspore.common.tensor import Tensor
from mindspore.ops._network import maybe_in_place
from mindspore.ops.functions import images, layers
from sporeling.base import check
from sporeling.lib import (
    arithmetic,
    blocks,
    gathering,
    lookups,
    normalization,
    normalizers,
    products,
    reductions,
    resizing,
    views,
)

broadcast_to = views.broadcast_to
clamp = arithmetic.clamp
flatten = views.flatten
embedding = lookups.embedding
fold = images.fold
grid_sample = images.grid_sample
group_norm = normalizers.group_norm
layer_norm = normalizers.layer_norm
linear = products.dense
normalize = normalizers.normalize
pixel_shuffle = blocks.pixel_shuffle
unfold = images.unfold


def dropout(input: Tensor, p: float = 0.5, training: bool = True, inplace: bool = False) -> Tensor:
    """In training, zero elements with probability `p` and scale the rest to keep the mean."""
    return maybe_in_place(input, layers.dropout(input, p, training), inplace)


def dropout2d(input: Tensor, p: float = 0.5, training: bool = True, inplace: bool = False) -> Tensor:
    """Like `dropout`, for whole channels of images."""
    return maybe_in_place(input, layers.dropout2d(input, p, training), inplace)


def batch_norm(
    input: Tensor,
    running_mean: Tensor | None,
    running_var: Tensor | None,
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    training: bool = False,
    momentum: float = 0.1,
    eps: float = 1e-5,
) -> Tensor:
    """Normalise each channel: by the running statistics, or in `training` by the batch's, which then update them."""
    if running_mean is not None and running_var is not None:
        return normalization.batch_norm(input, running_mean, running_var, weight, bias, training, momentum, eps)
    if not training or running_mean is not running_var:
        raise ValueError("For 'batch_norm', 'running_mean' and 'running_var' may be None only together, in training.")
    return normalizers.batch_standardize(input, weight, bias, eps)


def interpolate(
    input: Tensor,
    size: int | Sequence[int] | None = None,
    scale_factor: float | Sequence[float] | None = None,
    mode: str = "nearest",
    align_corners: bool | None = None,
    recompute_scale_factor: bool | None = None,
) -> Tensor:
    """Resize the axes after the second to `size`, or by `scale_factor`. The mode "bicubic" is PyTorch's."""
    return resizing.interpolate(input, plain(size), scale_factor, mode, align_corners, recompute_scale_factor, "cubic")


upsample = interpolate


def one_hot(tensor: Tensor, num_classes: int = -1) -> Tensor:
    """Add a last axis that has an int64 1 at each index. By default it is just long enough for the largest."""
    count = check.integer("one_hot", "num_classes", num_classes, -1)
    return gathering.one_hot(tensor, int(reductions.amax(tensor)) + 1 if count == -1 else count)
