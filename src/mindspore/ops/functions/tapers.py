"""Window functions. A periodic window is a symmetric one of one more point, less its last."""

from __future__ import annotations

from mindspore._arguments import dtype_or
from mindspore.common.tensor import Tensor
from mindspore.ops._single import only
from sporeling.base import dtypes
from sporeling.base.dtypes import DType
from sporeling.lib import tapers


def _window(
    op: str, profile: tapers.Profile, length: int | Tensor, periodic: bool, dtype: DType | None, default: DType
) -> Tensor:
    return tapers.window(op, profile, only(length), periodic, dtype_or(op, dtype, default))


def bartlett_window(window_length: int | Tensor, periodic: bool = True, *, dtype: DType | None = None) -> Tensor:
    """Return a triangular window, by default of float32."""
    return _window("bartlett_window", tapers.bartlett, window_length, periodic, dtype, dtypes.float32)


def blackman_window(window_length: int | Tensor, periodic: bool = True, *, dtype: DType | None = None) -> Tensor:
    """Return a Blackman window, by default of float32."""
    return _window("blackman_window", tapers.blackman, window_length, periodic, dtype, dtypes.float32)


def hamming_window(
    window_length: int | Tensor,
    periodic: bool = True,
    alpha: float = 0.54,
    beta: float = 0.46,
    *,
    dtype: DType | None = None,
) -> Tensor:
    """Return `alpha - beta * cos(t)` over one turn, by default of float32."""
    profile = tapers.raised_cosine("hamming_window", alpha, beta)
    return _window("hamming_window", profile, window_length, periodic, dtype, dtypes.float32)


def hann_window(window_length: int | Tensor, periodic: bool = True, *, dtype: DType | None = None) -> Tensor:
    """Return `(1 - cos(t)) / 2` over one turn, by default of float64."""
    profile = tapers.raised_cosine("hann_window", 0.5, 0.5)
    return _window("hann_window", profile, window_length, periodic, dtype, dtypes.float64)


def kaiser_window(
    window_length: int | Tensor, periodic: bool = True, beta: float = 12.0, *, dtype: DType | None = None
) -> Tensor:
    """Return a Kaiser window, which narrows as `beta` grows, by default of float64."""
    return _window("kaiser_window", tapers.kaiser(beta), window_length, periodic, dtype, dtypes.float64)
