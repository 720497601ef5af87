"""Discrete Fourier and cosine transforms."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, cast

from sporeling.base import check, dtypes, shapes
from sporeling.base.dtypes import DType
from sporeling.base.shapes import Shape
from sporeling.ir.graph import Array, Spec
from sporeling.lib import complexes, gathering, joining, logic, padding
from sporeling.lib.creation import astype, full, iota
from sporeling.lib.host import host_call
from sporeling.lib.linalg.matrices import complex_dtype, conjugated, spec_of, transposed
from sporeling.lib.types import Axes, T
from sporeling.runtime.composite import composite, with_gradient

_OPPOSITE_NORM = {"backward": "forward", "forward": "backward", "ortho": "ortho"}
_INVERSE = {"fftn": "ifftn", "ifftn": "fftn", "dctn": "idctn", "idctn": "dctn"}


def _host_transform(x: Array, name: str, sizes: Shape, axes: Shape, norm: str) -> Any:
    from scipy import fft

    return getattr(fft, name)(x, sizes, axes, norm)


def _transform_on_gpu(cupy: Any, x: Any, name: str, sizes: Shape, axes: Shape, norm: str) -> Any:
    return getattr(cupy.fft, name)(x, sizes, axes, norm)


def _resized(x: T, sizes: Sequence[int], axes: Sequence[int]) -> T:
    """Crop the ends of axes, or extend them with zeros."""
    wanted = dict(zip(axes, sizes))
    margins = [(0, wanted.get(axis, extent) - extent) for axis, extent in enumerate(x.shape)]
    return joining.pad_constant(x, margins) if any(after for _, after in margins) else x


def _fourier_gradient(grad: T, out: T, x: T, name: str, sizes: Shape, axes: Shape, norm: str) -> tuple[T]:
    if name == "irfftn":
        # Each frequency but the lowest and the highest also stands for its mirror image.
        frequency: T = iota(x.shape, axes[-1])
        half = _fourier(grad, "rfftn", sizes, axes, _OPPOSITE_NORM[norm])
        return (logic.where((frequency > 0) & (2 * frequency < sizes[-1]), 2 * half, half),)
    back = _fourier(_resized(grad, sizes, axes), _INVERSE.get(name, "ifftn"), sizes, axes, _OPPOSITE_NORM[norm])
    return (astype(back, x.dtype),)


def _fourier(x: T, name: str, sizes: Shape, axes: Shape, norm: str) -> T:
    """Apply SciPy's function `name` to a tensor that needs no cropping or padding."""
    shape = shapes.replace(x.shape, axes[-1], sizes[-1] // 2 + 1 if name == "rfftn" else sizes[-1])
    spec = Spec(shape, dtypes.real_part(x.dtype) if name == "irfftn" else complex_dtype(x.dtype))
    (value,) = host_call(_host_transform, [x], [spec], name, sizes, axes, norm, on_gpu=_transform_on_gpu)
    return with_gradient(value, _fourier_gradient, [x], name, sizes, axes, norm)


def _signal(op: str, x: T, s: Axes, dim: Axes, is_half: bool = False) -> tuple[Shape, Shape]:
    """Return the signal's lengths and axes. With `is_half`, the last axis holds only the frequencies from 0 up."""
    sizes = None if s is None else check.integers(op, "s", s, 1)
    axes = check.axes(op, "dim", tuple(range(-(len(sizes) if sizes else x.ndim), 0)) if dim is None else dim, x.ndim)
    if sizes is None:
        sizes = tuple([2 * x.shape[axis] - 2 if is_half and axis == axes[-1] else x.shape[axis] for axis in axes])
    if not axes or len(sizes) != len(axes) or min(sizes) < 1:
        raise ValueError(
            f"For '{op}', there must be a positive length for each of one or more axes, but got lengths {sizes} for"
            f" axes {axes} of shape {x.shape}."
        )
    return sizes, axes


@composite(inexact=True, widen=True)
def transform(op: str, input: T, s: Axes, dim: Axes, norm: str | None) -> T:
    """Apply "fft", "rfft" (of a real signal), "hfft" (of a Hermitian one), or with a leading "i" its inverse.

    The signal is cropped or padded to the lengths `s` along the axes `dim`. `norm` names the direction that divides
    by the length, or is "ortho" for both to divide by its root.
    """
    scaling = check.choice(op, "norm", "backward" if norm is None else norm, _OPPOSITE_NORM)
    sizes, axes = _signal(op, input, s, dim, op in ("irfft", "hfft"))
    if op in ("fft", "ifft"):
        return _fourier(_resized(input, sizes, axes), op + "n", sizes, axes, scaling)
    scaling = _OPPOSITE_NORM[scaling] if op in ("hfft", "ihfft") else scaling
    if op in ("rfft", "ihfft"):
        check.dtype(op, "input", input.dtype, dtypes.REAL)
        half = _fourier(_resized(input, sizes, axes), "rfftn", sizes, axes, scaling)
        return half if op == "rfft" else conjugated(half)
    half = _resized(astype(input, complex_dtype(input.dtype)), (*sizes[:-1], sizes[-1] // 2 + 1), axes)
    return _fourier(half if op == "irfft" else conjugated(half), "irfftn", sizes, axes, scaling)


def _host_cosine(x: Array, name: str, kind: int, axes: Shape) -> Any:
    from scipy import fft

    return getattr(fft, name)(x, kind, axes=axes, norm="ortho")


def _cosine_gradient(grad: T, out: T, x: T, name: str, kind: int, axes: Shape) -> tuple[T]:
    return (_cosine(grad, _INVERSE[name], kind, axes),)


def _cosine(x: T, name: str, kind: int, axes: Shape) -> T:
    (value,) = host_call(_host_cosine, [x], [spec_of(x)], name, kind, axes)
    return with_gradient(value, _cosine_gradient, [x], name, kind, axes)


@composite(inexact=True, widen=True)
def cosine_transform(op: str, x: T, type: int, s: Axes, axes: Axes, norm: str | None) -> T:
    """Apply the orthonormal "dctn" or "idctn" of a `type` from 1 to 4."""
    check.choice(op, "norm", "ortho" if norm is None else norm, ["ortho"])
    check.number(op, "type", check.integer(op, "type", type), 1, 4)
    sizes, positions = _signal(op, x, s, axes)
    return _cosine(_resized(x, sizes, positions), op, type, positions)


@composite()
def shift(op: str, input: T, dim: Axes) -> T:
    """Move frequency 0 to the middle of the axes `dim` for "fftshift", and back for "ifftshift"."""
    axes = tuple(range(input.ndim)) if dim is None else check.axes(op, "dim", dim, input.ndim)
    distances = [input.shape[axis] // 2 * (1 if op == "fftshift" else -1) for axis in axes]
    return joining.roll(input, distances, axes) if axes else input


@composite()
def frequencies(op: str, n: int, d: float, dtype: DType) -> T:  # type: ignore[type-var]
    """Return the frequencies of `n` samples `d` apart: all for "fftfreq", those from 0 up for "rfftfreq"."""
    count = check.positive_int(op, "n", n)
    steps: T = iota((count if op == "fftfreq" else count // 2 + 1,), 0, dtypes.float64)
    steps = logic.where(2 * steps < count, steps, steps - count) if op == "fftfreq" else steps
    return astype(steps / (count * check.number(op, "d", d)), dtype)


@composite(inexact=True, widen=True)
def stft(
    x: T,
    n_fft: int,
    hop_length: int | None = None,
    win_length: int | None = None,
    window: T | None = None,
    center: bool = True,
    pad_mode: str = "REFLECT",
    normalized: bool = False,
    onesided: bool | None = None,
    return_complex: bool | None = None,
) -> T:
    """Return the spectra of overlapping frames as (..., frequency, frame), with a last axis of 2 unless complex."""
    check.rank("stft", "x", x.shape, 1, 2)
    size = check.positive_int("stft", "n_fft", n_fft)
    hop = check.positive_int("stft", "hop_length", size // 4 if hop_length is None else hop_length)
    width = check.positive_int("stft", "win_length", size if win_length is None else win_length)
    weights = cast("T", full((width,), 1, dtypes.real_part(x.dtype))) if window is None else window
    check.shape("stft", "window", weights.shape, (width,))
    if center:
        mode, margins = (
            check.choice("stft", "pad_mode", pad_mode, padding.MODES),
            [(size // 2,) * 2],
        )
        x = padding.pad(x, margins, mode)
    if not width <= size <= x.shape[-1]:
        raise ValueError(f"For 'stft', 'n_fft' must be in [{width}, {x.shape[-1]}], but got {n_fft}.")
    starts: T = iota(((x.shape[-1] - size) // hop + 1, size), 0)
    frames = gathering.pick(x, starts * hop + iota((1, size), 1), x.ndim - 1)
    frames = frames * joining.pad_constant(weights, [((size - width) // 2, (size - width + 1) // 2)])
    is_half = not frames.dtype.is_complex if onesided is None else onesided
    spectra = transposed(transform("rfft" if is_half else "fft", frames, None, -1, "ortho" if normalized else None))
    if frames.dtype.is_complex if return_complex is None else return_complex:
        return spectra
    return complexes.view_as_real(spectra)
