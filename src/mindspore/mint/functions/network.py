"""The operators of networks that `mint` offers at its top level."""

from __future__ import annotations

from mindspore.common.tensor import Tensor
from mindspore.mint.nn.functions import windows
from mindspore.ops.functions import activation
from sporeling.base.dtypes import DType
from sporeling.lib import activations, normalizers, views

sigmoid = activations.sigmoid


def softmax(input: Tensor, dim: int, *, dtype: DType | None = None) -> Tensor:
    """Exponentiate, in `dtype`, and scale to a sum of 1 along `dim`."""
    return activation.softmax(input, dim, dtype=dtype)


conv2d = windows.conv2d


def npu_gelu(input: Tensor, approximate: str = "none") -> Tensor:
    """Another name for `gelu`."""
    return activation.gelu(input, approximate)


def conv_tbc(input: Tensor, weight: Tensor, bias: Tensor, pad: int = 0) -> Tensor:
    """Convolve (time, batch, channels) with a weight of (taps, input channels, output channels)."""
    out = windows.conv1d(views.permute(input, (1, 2, 0)), views.permute(weight, (2, 1, 0)), bias, padding=pad)
    return views.permute(out, (2, 0, 1))


def batch_norm_stats(input: Tensor, eps: float) -> tuple[Tensor, Tensor]:
    """Return each channel's mean and inverse deviation."""
    mean, variance = normalizers.batch_moments(input, 1)
    return mean, (variance + eps) ** -0.5


def batch_norm_elemt(
    input: Tensor, weight: Tensor | None, bias: Tensor | None, mean: Tensor, invstd: Tensor, eps: float = 1e-5
) -> Tensor:
    """Normalise each channel by the results of `batch_norm_stats`, in which `eps` already is; then scale and shift."""
    return normalizers.standardize_channels(input, weight, bias, mean, invstd)
