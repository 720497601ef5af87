"""The window functions of signal processing. A periodic window is a symmetric one of one more point, less its last."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from sporeling.base import check
from sporeling.base.dtypes import FLOATS, DType
from sporeling.ir.graph import Array
from sporeling.lib.creation import as_tensor
from sporeling.lib.types import T

Profile = Callable[[Array], Array]
"""A window's height at positions from -1 to 1."""


def window(op: str, profile: Profile, length: int, periodic: bool, dtype: DType) -> T:  # type: ignore[type-var]
    """Return `length` samples of `profile`. A single sample is 1."""
    check.dtype(op, "dtype", dtype, FLOATS)
    count = check.integer(op, "window_length", length, 0)
    positions = np.linspace(-1, 1, count, endpoint=not check.boolean(op, "periodic", periodic))
    return as_tensor(profile(positions) if count > 1 else np.ones(count), dtype)


def bartlett(x: Array) -> Array:
    """A triangle."""
    return 1 - np.abs(x)


def blackman(x: Array) -> Array:
    """Two cosines, weighted to cancel the nearest side lobes."""
    return np.maximum(0.42 + 0.5 * np.cos(np.pi * x) + 0.08 * np.cos(2 * np.pi * x), 0)


def raised_cosine(op: str, alpha: float, beta: float) -> Profile:
    """Return the profile of a cosine of amplitude `beta` about the level `alpha`."""
    level, amplitude = check.number(op, "alpha", alpha), check.number(op, "beta", beta)
    return lambda x: level + amplitude * np.cos(np.pi * x)


def kaiser(beta: float) -> Profile:
    """Return the profile of a Kaiser window, which narrows as `beta` grows."""
    from scipy.special import i0e

    size = abs(check.number("kaiser_window", "beta", beta))

    def profile(x: Array) -> Array:
        argument = size * np.sqrt(1 - x * x)
        return np.asarray(i0e(argument) / i0e(size) * np.exp(argument - size))

    return profile
