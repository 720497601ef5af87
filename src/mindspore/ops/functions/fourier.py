"""Fourier transforms. `n` and `s` crop or pad the signal, and `norm` is "backward", "forward" or "ortho"."""

from __future__ import annotations

from mindspore._arguments import dtype_or, plain
from mindspore.common.tensor import Tensor
from sporeling.base import dtypes
from sporeling.base.dtypes import DType
from sporeling.lib import fourier
from sporeling.lib.numeric import polynomials
from sporeling.lib.types import Axes, T

stft = fourier.stft


def fft(input: T, n: int | None = None, dim: int = -1, norm: str | None = None) -> T:
    """Return the discrete Fourier transform along one axis."""
    return fourier.transform("fft", input, plain(n), dim, norm)


def fft2(input: T, s: Axes = None, dim: Axes = (-2, -1), norm: str | None = None) -> T:
    """Return the discrete Fourier transform along two axes."""
    return fourier.transform("fft", input, plain(s), dim, norm)


def fftn(input: T, s: Axes = None, dim: Axes = None, norm: str | None = None) -> T:
    """Return the discrete Fourier transform along several axes, by default all."""
    return fourier.transform("fft", input, plain(s), dim, norm)


def ifft(input: T, n: int | None = None, dim: int = -1, norm: str | None = None) -> T:
    """Undo `fft` along one axis."""
    return fourier.transform("ifft", input, plain(n), dim, norm)


def ifft2(input: T, s: Axes = None, dim: Axes = (-2, -1), norm: str | None = None) -> T:
    """Undo `fft2` along two axes."""
    return fourier.transform("ifft", input, plain(s), dim, norm)


def ifftn(input: T, s: Axes = None, dim: Axes = None, norm: str | None = None) -> T:
    """Undo `fftn` along several axes, by default all."""
    return fourier.transform("ifft", input, plain(s), dim, norm)


def rfft(input: T, n: int | None = None, dim: int = -1, norm: str | None = None) -> T:
    """Return the spectrum of a real signal, without the mirrored half, along one axis."""
    return fourier.transform("rfft", input, plain(n), dim, norm)


def rfft2(input: T, s: Axes = None, dim: Axes = (-2, -1), norm: str | None = None) -> T:
    """Return the spectrum of a real signal, without the mirrored half, along two axes."""
    return fourier.transform("rfft", input, plain(s), dim, norm)


def rfftn(input: T, s: Axes = None, dim: Axes = None, norm: str | None = None) -> T:
    """Return the spectrum of a real signal, without the mirrored half, along several axes, by default all."""
    return fourier.transform("rfft", input, plain(s), dim, norm)


def irfft(input: T, n: int | None = None, dim: int = -1, norm: str | None = None) -> T:
    """Undo `rfft` along one axis."""
    return fourier.transform("irfft", input, plain(n), dim, norm)


def irfft2(input: T, s: Axes = None, dim: Axes = (-2, -1), norm: str | None = None) -> T:
    """Undo `rfft2` along two axes."""
    return fourier.transform("irfft", input, plain(s), dim, norm)


def irfftn(input: T, s: Axes = None, dim: Axes = None, norm: str | None = None) -> T:
    """Undo `rfftn` along several axes, by default all."""
    return fourier.transform("irfft", input, plain(s), dim, norm)


def hfft(input: T, n: int | None = None, dim: int = -1, norm: str | None = None) -> T:
    """Return the real spectrum of a Hermitian signal, given its first half, along one axis."""
    return fourier.transform("hfft", input, plain(n), dim, norm)


def hfft2(input: T, s: Axes = None, dim: Axes = (-2, -1), norm: str | None = None) -> T:
    """Return the real spectrum of a Hermitian signal, given its first half, along two axes."""
    return fourier.transform("hfft", input, plain(s), dim, norm)


def hfftn(input: T, s: Axes = None, dim: Axes = None, norm: str | None = None) -> T:
    """Return the real spectrum of a Hermitian signal, given its first half, along several axes, by default all."""
    return fourier.transform("hfft", input, plain(s), dim, norm)


def ihfft(input: T, n: int | None = None, dim: int = -1, norm: str | None = None) -> T:
    """Undo `hfft` along one axis."""
    return fourier.transform("ihfft", input, plain(n), dim, norm)


def ihfft2(input: T, s: Axes = None, dim: Axes = (-2, -1), norm: str | None = None) -> T:
    """Undo `hfft2` along two axes."""
    return fourier.transform("ihfft", input, plain(s), dim, norm)


def ihfftn(input: T, s: Axes = None, dim: Axes = None, norm: str | None = None) -> T:
    """Undo `hfftn` along several axes, by default all."""
    return fourier.transform("ihfft", input, plain(s), dim, norm)


def fftshift(input: T, dim: Axes = None) -> T:
    """Move frequency 0 to the middle of some or all axes."""
    return fourier.shift("fftshift", input, dim)


def ifftshift(input: T, dim: Axes = None) -> T:
    """Undo `fftshift`."""
    return fourier.shift("ifftshift", input, dim)


def fftfreq(n: int, d: float = 1.0, dtype: DType | None = None) -> Tensor:
    """Return the frequency of each result of `fft` for `n` samples that are `d` apart."""
    return fourier.frequencies("fftfreq", plain(n), plain(d), dtype_or("fftfreq", dtype, dtypes.float32))


def rfftfreq(n: int, d: float = 1.0, dtype: DType | None = None) -> Tensor:
    """Return the frequency of each result of `rfft` for `n` samples that are `d` apart."""
    return fourier.frequencies("rfftfreq", plain(n), plain(d), dtype_or("rfftfreq", dtype, dtypes.float32))


def correlate(a: Tensor, v: Tensor, pad_mode: str = "valid") -> Tensor:
    """Slide the conjugate of the vector `v` along `a`. `pad_mode` is "valid", "same" or "full"."""
    return polynomials.slide("correlate", a, v, pad_mode)
