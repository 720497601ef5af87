"""Error, gamma, zeta and Bessel functions. Integers are accepted, and give float32."""

from __future__ import annotations

import math

from sporeling.base import check, dtypes
from sporeling.base.dtypes import INTEGERS, ORDERED
from sporeling.lib import logic, reductions, views
from sporeling.lib.arithmetic import PAIR
from sporeling.lib.creation import as_tensor, astype, iota
from sporeling.lib.types import Scalar, T
from sporeling.prims import formulas, special
from sporeling.prims.indexing import Require
from sporeling.runtime.composite import composite
from sporeling.runtime.core import TensorCore

_of_reals = composite(accepts=ORDERED, inexact=True, widen=True)
_of_pairs = composite(accepts=ORDERED, promote=PAIR, inexact=True, widen=True)


@_of_reals
def erfc(input: T) -> T:
    """Return `1 - erf(input)`, accurately where that is small."""
    return formulas.erfc(input)


@_of_reals
def erfinv(input: T) -> T:
    """Return the inverse of the error function."""
    return special.erfinv(input)


@_of_reals
def lgamma(input: T) -> T:
    """Return the logarithm of the gamma function's magnitude."""
    # SciPy gives -inf for -inf. The least finite number is a pole, and gives +inf as C does.
    least = float(dtypes.float_limits(input.dtype).min)
    return special.lgamma(logic.where(logic.equal(input, -math.inf), least, input))


@_of_reals
def digamma(input: T) -> T:
    """Return the derivative of `lgamma`."""
    return special.digamma(input)


@_of_reals
def _polygamma(input: T, n: T | int) -> T:
    order: T = as_tensor(n if isinstance(n, TensorCore) else check.integer("polygamma", "n", n, 0))
    check.dtype("polygamma", "n", order.dtype, INTEGERS)
    order = Require(ValueError, "For 'polygamma', 'n' must be at least 0, but got {}.")(order, order >= 0)
    return special.polygamma(astype(order, input.dtype), input)


def polygamma(n: T | int, input: T) -> T:
    """Return the `n`-th derivative of `digamma`."""
    return _polygamma(input, n)


def _gamma_arguments(op: str, input: T, p: int) -> T:
    """Return `input - j / 2` for each `j` below `p`, along a new last axis. Outside the domain they are NaN."""
    steps: T = iota((check.positive_int(op, "p", p),), 0, dtypes.int32)
    return views.expand_dims(logic.where(input < (p - 1) / 2, math.nan, input), -1) - astype(steps, input.dtype) / 2


@_of_reals
def mvlgamma(input: T, p: int) -> T:
    """Return the logarithm of the multivariate gamma function of dimension `p`; NaN below `(p - 1) / 2`."""
    return reductions.sum(lgamma(_gamma_arguments("mvlgamma", input, p)), -1) + p * (p - 1) / 4 * math.log(math.pi)


@_of_reals
def mvlgamma_gradient(grad: T, input: T, p: int) -> T:
    """Return the gradient of `mvlgamma`."""
    return grad * reductions.sum(digamma(_gamma_arguments("MvlgammaGrad", input, p)), -1)


@_of_pairs
def igamma(input: T | Scalar, other: T | Scalar) -> T:
    """Return the regularized lower incomplete gamma function of shape `input` at `other`."""
    return special.igamma(input, other)


@_of_pairs
def igammac(input: T | Scalar, other: T | Scalar) -> T:
    """Return `1 - igamma(input, other)`, accurately where that is small."""
    return special.igammac(input, other)


@_of_pairs
def zeta(input: T | Scalar, other: T | Scalar) -> T:
    """Return the Hurwitz zeta function: the sum of `(k + other) ** -input` over all `k` from 0."""
    return special.zeta(input, other)


@composite(accepts=ORDERED, promote=("a", "b", "x"), inexact=True, widen=True)
def betainc(a: T, b: T, x: T) -> T:
    """Return the regularized incomplete beta function of shapes `a` and `b` at `x`."""
    return special.betainc(a, b, x)


@_of_reals
def bessel_i0(x: T) -> T:
    """Return the modified Bessel function of the first kind and order 0."""
    return special.i0(x)


@_of_reals
def bessel_i1(x: T) -> T:
    """Return the modified Bessel function of the first kind and order 1."""
    return special.i1(x)


@_of_reals
def bessel_i0e(x: T) -> T:
    """Return `exp(-abs(x)) * bessel_i0(x)`, without overflow."""
    return special.i0e(x)


@_of_reals
def bessel_i1e(x: T) -> T:
    """Return `exp(-abs(x)) * bessel_i1(x)`, without overflow."""
    return special.i1e(x)


@_of_reals
def bessel_j0(x: T) -> T:
    """Return the Bessel function of the first kind and order 0."""
    return special.j0(x)


@_of_reals
def bessel_j1(x: T) -> T:
    """Return the Bessel function of the first kind and order 1."""
    return special.j1(x)


@_of_reals
def bessel_k0(x: T) -> T:
    """Return the modified Bessel function of the second kind and order 0."""
    return special.k0(x)


@_of_reals
def bessel_k1(x: T) -> T:
    """Return the modified Bessel function of the second kind and order 1."""
    return special.k1(x)


@_of_reals
def bessel_k0e(x: T) -> T:
    """Return `exp(x) * bessel_k0(x)`, without underflow."""
    return special.k0e(x)


@_of_reals
def bessel_k1e(x: T) -> T:
    """Return `exp(x) * bessel_k1(x)`, without underflow."""
    return special.k1e(x)


@_of_reals
def bessel_y0(x: T) -> T:
    """Return the Bessel function of the second kind and order 0."""
    return special.y0(x)


@_of_reals
def bessel_y1(x: T) -> T:
    """Return the Bessel function of the second kind and order 1."""
    return special.y1(x)
