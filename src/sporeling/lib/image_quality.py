"""Measures of how alike two batches of images are, whose values span `max_val`."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from sporeling.base import check, dtypes
from sporeling.base.dtypes import REAL
from sporeling.lib import activations, geometry, losses, pooling, reductions
from sporeling.lib.creation import astype
from sporeling.lib.elementary import log
from sporeling.lib.resampling import Table, Taps, resample
from sporeling.lib.types import T
from sporeling.runtime.composite import composite


def _scaled(op: str, img1: T, img2: T, max_val: float) -> list[T]:
    check.rank(op, "img1", img1.shape, 4)
    check.same_dtype(op, img1=img1.dtype, img2=img2.dtype)
    check.shape(op, "img2", img2.shape, img1.shape)
    return [astype(x, dtypes.float64 if x.dtype is dtypes.float64 else dtypes.float32) / max_val for x in (img1, img2)]


@composite(accepts=REAL)
def psnr(img1: T, img2: T, max_val: float) -> T:
    """Return the peak signal-to-noise ratio of each image, in decibels."""
    x, y = _scaled("PSNR", img1, img2, max_val)
    errors = losses.mse_loss(x, y, "none")
    return log(reductions.mean(errors, (1, 2, 3))) * (-10 / math.log(10))


def _gaussian(extent: int, size: int, sigma: float) -> Table:
    curve = np.exp(-(((np.arange(size) - (size - 1) // 2) / sigma) ** 2) / 2)
    return np.arange(extent - size + 1)[:, None] + np.arange(size), curve[None] / curve.sum()


def _similarities(op: str, x: T, y: T, size: int, sigma: float, k1: float, k2: float) -> tuple[T, T]:
    """Return the structural similarity of each channel, and that of its contrast alone."""
    if min(x.shape[2:]) < size:
        raise ValueError(f"For '{op}', the filter of size {size} must fit at every scale, but met shape {x.shape}.")

    def blurred(image: T) -> T:
        for axis in (2, 3):
            image = resample(image, axis, Taps(_gaussian, image.shape[axis], (size, sigma)))
        return image

    first, second = blurred(x), blurred(y)
    cross, squares = 2 * first * second, first * first + second * second
    contrast = (2 * blurred(x * y) - cross + k2**2) / (blurred(x * x + y * y) - squares + k2**2)
    return reductions.mean((cross + k1**2) / (squares + k1**2) * contrast, (2, 3)), reductions.mean(contrast, (2, 3))


@composite(accepts=REAL)
def ssim(img1: T, img2: T, max_val: float, size: int, sigma: float, k1: float, k2: float) -> T:
    """Return the structural similarity of each image, under a Gaussian window."""
    x, y = _scaled("SSIM", img1, img2, max_val)
    return reductions.mean(_similarities("SSIM", x, y, size, sigma, k1, k2)[0], 1)


@composite(accepts=REAL)
def multiscale_ssim(
    img1: T, img2: T, max_val: float, powers: Sequence[float], size: int, sigma: float, k1: float, k2: float
) -> T:
    """Return the product of the similarities at successive halvings, each raised to one of `powers`."""
    (x, y), halving, factors = _scaled("MSSSIM", img1, img2, max_val), geometry.sliding("MSSSIM", 2, 2, 2), []
    for level, power in enumerate(powers):
        if level:
            x, y = pooling.avg_pool(x, halving), pooling.avg_pool(y, halving)
        whole, contrast = _similarities("MSSSIM", x, y, size, sigma, k1, k2)
        factors.append(activations.relu(whole if level == len(powers) - 1 else contrast) ** power)
    return reductions.mean(math.prod(factors[1:], start=factors[0]), 1)
