"""Fourier transforms."""

from __future__ import annotations

from collections.abc import Sequence

from mindspore.common.tensor import Tensor
from mindspore.ops.primitive import Primitive
from sporeling.base import check
from sporeling.lib import fourier
from sporeling.lib.linalg import matrices


class FFTWithSize(Primitive):
    """Transforms the last `signal_ndim` axes. `real` is about the signal, whose spectrum may be `onesided`."""

    def __init__(
        self,
        signal_ndim: int,
        inverse: bool,
        real: bool,
        norm: str = "backward",
        onesided: bool = True,
        signal_sizes: Sequence[int] = (),
    ) -> None:
        op = "FFTWithSize"
        self.signal_ndim = check.positive_int(op, "signal_ndim", signal_ndim)
        self.inverse, self.real = check.boolean(op, "inverse", inverse), check.boolean(op, "real", real)
        self.norm = check.choice(op, "norm", norm, ("backward", "forward", "ortho"))
        self.onesided = check.boolean(op, "onesided", onesided)
        self.signal_sizes = check.integers(op, "signal_sizes", signal_sizes, 1)

    def __call__(self, x: Tensor) -> Tensor:
        kind = "i" * self.inverse + "r" * (self.real and self.onesided) + "fft"
        sizes = self.signal_sizes if kind == "irfft" and self.signal_sizes else None
        result = fourier.transform(kind, x, sizes, tuple(range(-self.signal_ndim, 0)), self.norm)
        return matrices.real(result) if self.real and self.inverse else result


class STFT(Primitive):
    """The class form of `ops.stft`, which does not pad the signal."""

    def __init__(
        self, n_fft: int, hop_length: int, win_length: int, normalized: bool, onesided: bool, return_complex: bool
    ) -> None:
        self.n_fft = check.positive_int("STFT", "n_fft", n_fft)
        self.hop_length = check.positive_int("STFT", "hop_length", hop_length)
        self.win_length = check.positive_int("STFT", "win_length", win_length)
        self.normalized = check.boolean("STFT", "normalized", normalized)
        self.onesided = check.boolean("STFT", "onesided", onesided)
        self.return_complex = check.boolean("STFT", "return_complex", return_complex)

    def __call__(self, x: Tensor, window: Tensor) -> Tensor:
        frames = self.n_fft, self.hop_length, self.win_length, window
        return fourier.stft(x, *frames, False, "constant", self.normalized, self.onesided, self.return_complex)
