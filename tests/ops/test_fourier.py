import numpy as np
import scipy.fft

from mindspore import Tensor, ops
from tests.harness import Case, Refusal, RefusalTable, ValueTable, noise

X, Z = noise(3, 4), noise(3, 4, dtype=np.complex64)


def transform_cases(name, x):
    yield Case(name, getattr(ops, name), getattr(scipy.fft, name), x, 5, 0, "forward")
    yield Case(name + "2", getattr(ops, name + "2"), getattr(scipy.fft, name + "2"), x, order=1)
    yield Case(
        name + "n", getattr(ops, name + "n"), getattr(scipy.fft, name + "n"), x, (6, 2), (1, 0), "ortho", order=1
    )


def spectra(x, window):
    frames = np.lib.stride_tricks.sliding_window_view(np.pad(x, 2, "reflect"), 4)[::3]
    result = scipy.fft.rfft(frames * np.pad(window, 1), norm="ortho").T
    return np.stack([result.real, result.imag], -1)


class TestTransforms(ValueTable):
    cases = (
        *[case for name in ("fft", "ifft", "irfft", "hfft") for case in transform_cases(name, Z)],
        *[case for name in ("rfft", "ihfft") for case in transform_cases(name, X)],
        Case("real-fft", (ops.fft, ops.FFTWithSize(1, False, True, onesided=False)), scipy.fft.fft, X),
        Case(
            "with-size", ops.FFTWithSize(2, True, True, signal_sizes=(3, 7)), lambda z: scipy.fft.irfft2(z, (3, 7)), Z
        ),
        Case("shift", ops.fftshift, np.fft.fftshift, X),
        Case("shift-back", ops.ifftshift, np.fft.ifftshift, X, 0),
        Case("frequencies", ops.fftfreq, lambda n, d: np.float32(np.fft.fftfreq(n, d)), 4, 0.1),
        Case("half-frequencies", ops.rfftfreq, lambda n: np.float32(np.fft.rfftfreq(n)), 5),
        Case("stft", lambda x, w: ops.stft(x, 4, 3, 2, w, normalized=True), spectra, noise(9), noise(2)),
        Case(
            "frames", ops.STFT(4, 4, 4, False, False, True), lambda x, w: scipy.fft.fft(x * w)[..., None], X, noise(4)
        ),
    )


class TestRefusals(RefusalTable):
    refusals = (
        Refusal("complex", lambda: ops.rfft(Tensor(Z)), TypeError, "rfft.*Complex64"),
        Refusal("norm", lambda: ops.fft(Tensor(Z), norm="both"), ValueError, "'norm'"),
        Refusal("empty", lambda: ops.fft(Tensor(Z[:, :0])), ValueError, "positive length"),
        Refusal("short", lambda: ops.stft(Tensor(X), 8, center=False), ValueError, "'n_fft'"),
    )
