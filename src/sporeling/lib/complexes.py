"""Taking complex numbers apart and putting them together. A real tensor has an imaginary part of zero."""

from __future__ import annotations

from sporeling.base import dtypes
from sporeling.base.dtypes import COMPLEX, FLOATS
from sporeling.lib import elementary, joining, logic, trigonometry
from sporeling.lib.creation import astype, zeros_like
from sporeling.lib.types import T
from sporeling.prims import pointwise, special
from sporeling.runtime.composite import composite


@composite()
def real(input: T) -> T:
    """Return the real part of each element."""
    return astype(input, dtypes.real_part(input.dtype))


@composite()
def imag(input: T) -> T:
    """Return the imaginary part of each element."""
    return pointwise.imag(input) if input.dtype.is_complex else zeros_like(input)


@composite()
def conj(input: T) -> T:
    """Negate the imaginary part of each element."""
    return pointwise.conj(input) if input.dtype.is_complex else input


@composite(inexact=True)
def angle(input: T) -> T:
    """Return the argument of each element, in `[-pi, pi]`."""
    return trigonometry.atan2(imag(input), real(input))


@composite()
def isreal(input: T) -> T:
    """Test for an imaginary part of zero."""
    return logic.equal(imag(input), 0)


@composite(accepts=FLOATS, promote=("real", "imag"), widen=True)
def complex(real: T, imag: T) -> T:
    """Return the complex numbers with these parts."""
    return special.complex_(real, imag)


@composite(accepts=FLOATS, promote=("abs", "angle"), widen=True)
def polar(abs: T, angle: T) -> T:
    """Return the complex numbers with these magnitudes and arguments."""
    return complex(abs * elementary.cos(angle), abs * elementary.sin(angle))


@composite(accepts=COMPLEX)
def view_as_real(input: T) -> T:
    """Return a copy with the real and the imaginary part along a new last axis."""
    return joining.stack([real(input), imag(input)], -1)
