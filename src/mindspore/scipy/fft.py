"""Discrete cosine transforms. As in MindSpore, and unlike in SciPy, they are always orthonormal."""

from __future__ import annotations

from mindspore.common.tensor import Tensor
from sporeling.lib import fourier
from sporeling.lib.types import Axes


def dct(x: Tensor, type: int = 2, n: int | None = None, axis: int = -1, norm: str | None = None) -> Tensor:
    """Transform one axis, after cropping or padding it to length `n`."""
    return fourier.cosine_transform("dctn", x, type, n, axis, norm)


def idct(x: Tensor, type: int = 2, n: int | None = None, axis: int = -1, norm: str | None = None) -> Tensor:
    """Undo `dct`."""
    return fourier.cosine_transform("idctn", x, type, n, axis, norm)


def dctn(x: Tensor, type: int = 2, s: Axes = None, axes: Axes = None, norm: str | None = None) -> Tensor:
    """Transform some or all axes, after cropping or padding them to the lengths `s`."""
    return fourier.cosine_transform("dctn", x, type, s, axes, norm)


def idctn(x: Tensor, type: int = 2, s: Axes = None, axes: Axes = None, norm: str | None = None) -> Tensor:
    """Undo `dctn`."""
    return fourier.cosine_transform("idctn", x, type, s, axes, norm)
