"""Functions of single elements: roots, logarithms, rounding, trigonometry and special functions."""

from __future__ import annotations

from mindspore.common.tensor import Tensor
from mindspore.ops.primitive import Primitive
from sporeling.base import check
from sporeling.lib import elementary, logarithms, special, trigonometry


class Sqrt(Primitive):
    """Gives the square root."""

    __call__ = staticmethod(elementary.sqrt)


class Rsqrt(Primitive):
    """Gives the reciprocal of the square root."""

    __call__ = staticmethod(elementary.rsqrt)


class Exp(Primitive):
    """Raises e to each element."""

    __call__ = staticmethod(elementary.exp)


class Expm1(Primitive):
    """Gives `exp(x) - 1`, accurately near zero."""

    __call__ = staticmethod(elementary.expm1)


class Log(Primitive):
    """Gives the natural logarithm."""

    __call__ = staticmethod(elementary.log)


class Log1p(Primitive):
    """Gives `log(1 + x)`, accurately near zero."""

    __call__ = staticmethod(elementary.log1p)


class Xlogy(Primitive):
    """Gives `x * log(y)`, and 0 where `x` is 0."""

    __call__ = staticmethod(logarithms.xlogy)


class Floor(Primitive):
    """Rounds down."""

    __call__ = staticmethod(elementary.floor)


class Ceil(Primitive):
    """Rounds up."""

    __call__ = staticmethod(elementary.ceil)


class Trunc(Primitive):
    """Rounds toward zero."""

    __call__ = staticmethod(elementary.trunc)


class Rint(Primitive):
    """Rounds to the nearest integer, and a half to the even one."""

    __call__ = staticmethod(elementary.rint)


class Round(Primitive):
    """Rounds to a number of decimal places, and a half to the even digit."""

    __call__ = staticmethod(elementary.round)


class Sin(Primitive):
    """Gives the sine."""

    __call__ = staticmethod(elementary.sin)


class Cos(Primitive):
    """Gives the cosine."""

    __call__ = staticmethod(elementary.cos)


class Tan(Primitive):
    """Gives the tangent."""

    __call__ = staticmethod(trigonometry.tan)


class Asin(Primitive):
    """Gives the inverse sine."""

    __call__ = staticmethod(trigonometry.asin)


class ACos(Primitive):
    """Gives the inverse cosine."""

    __call__ = staticmethod(trigonometry.acos)


class Atan(Primitive):
    """Gives the inverse tangent."""

    __call__ = staticmethod(trigonometry.atan)


class Atan2(Primitive):
    """Gives the angle of a point, from its height and then its abscissa."""

    __call__ = staticmethod(trigonometry.atan2)


class Hypot(Primitive):
    """Gives `sqrt(x ** 2 + y ** 2)`, without overflow on the way."""

    __call__ = staticmethod(trigonometry.hypot)


class Sinc(Primitive):
    """Gives `sin(pi * x) / (pi * x)`, and 1 at 0."""

    __call__ = staticmethod(trigonometry.sinc)


class Sinh(Primitive):
    """Gives the hyperbolic sine."""

    __call__ = staticmethod(trigonometry.sinh)


class Cosh(Primitive):
    """Gives the hyperbolic cosine."""

    __call__ = staticmethod(trigonometry.cosh)


class Tanh(Primitive):
    """Gives the hyperbolic tangent."""

    __call__ = staticmethod(elementary.tanh)


class Asinh(Primitive):
    """Gives the inverse hyperbolic sine."""

    __call__ = staticmethod(trigonometry.asinh)


class Acosh(Primitive):
    """Gives the inverse hyperbolic cosine."""

    __call__ = staticmethod(trigonometry.acosh)


class Atanh(Primitive):
    """Gives the inverse hyperbolic tangent."""

    __call__ = staticmethod(trigonometry.atanh)


class Erf(Primitive):
    """Gives the error function."""

    __call__ = staticmethod(elementary.erf)


class Erfc(Primitive):
    """Gives `1 - erf(x)`, accurately where that is small."""

    __call__ = staticmethod(special.erfc)


class Erfinv(Primitive):
    """Gives the inverse of the error function."""

    __call__ = staticmethod(special.erfinv)


class Lgamma(Primitive):
    """Gives the logarithm of the gamma function's magnitude."""

    __call__ = staticmethod(special.lgamma)


class Digamma(Primitive):
    """Gives the derivative of `Lgamma`."""

    __call__ = staticmethod(special.digamma)


class Polygamma(Primitive):
    """Gives a derivative of `Digamma`, whose order is the first operand."""

    __call__ = staticmethod(special.polygamma)


class Igamma(Primitive):
    """Gives the regularized lower incomplete gamma function."""

    __call__ = staticmethod(special.igamma)


class Igammac(Primitive):
    """Gives the regularized upper incomplete gamma function."""

    __call__ = staticmethod(special.igammac)


class Betainc(Primitive):
    """Gives the regularized incomplete beta function."""

    __call__ = staticmethod(special.betainc)


class Zeta(Primitive):
    """Gives the Hurwitz zeta function."""

    __call__ = staticmethod(special.zeta)


class BesselI0(Primitive):
    """Gives the modified Bessel function of the first kind and order 0."""

    __call__ = staticmethod(special.bessel_i0)


class BesselI0e(Primitive):
    """Gives `BesselI0` times `exp(-abs(x))`."""

    __call__ = staticmethod(special.bessel_i0e)


class BesselI1(Primitive):
    """Gives the modified Bessel function of the first kind and order 1."""

    __call__ = staticmethod(special.bessel_i1)


class BesselI1e(Primitive):
    """Gives `BesselI1` times `exp(-abs(x))`."""

    __call__ = staticmethod(special.bessel_i1e)


class BesselJ0(Primitive):
    """Gives the Bessel function of the first kind and order 0."""

    __call__ = staticmethod(special.bessel_j0)


class BesselJ1(Primitive):
    """Gives the Bessel function of the first kind and order 1."""

    __call__ = staticmethod(special.bessel_j1)


class BesselK0(Primitive):
    """Gives the modified Bessel function of the second kind and order 0."""

    __call__ = staticmethod(special.bessel_k0)


class BesselK0e(Primitive):
    """Gives `BesselK0` times `exp(x)`."""

    __call__ = staticmethod(special.bessel_k0e)


class BesselK1(Primitive):
    """Gives the modified Bessel function of the second kind and order 1."""

    __call__ = staticmethod(special.bessel_k1)


class BesselK1e(Primitive):
    """Gives `BesselK1` times `exp(x)`."""

    __call__ = staticmethod(special.bessel_k1e)


class BesselY0(Primitive):
    """Gives the Bessel function of the second kind and order 0."""

    __call__ = staticmethod(special.bessel_y0)


class BesselY1(Primitive):
    """Gives the Bessel function of the second kind and order 1."""

    __call__ = staticmethod(special.bessel_y1)


class Mvlgamma(Primitive):
    """Gives the logarithm of the multivariate gamma function of dimension `p`."""

    def __init__(self, p: int) -> None:
        self.p = check.positive_int(self.name, "p", p)

    def __call__(self, x: Tensor) -> Tensor:
        return special.mvlgamma(x, self.p)


class Logit(Primitive):
    """Gives `log(p / (1 - p))`, with `p` the input limited to `[eps, 1 - eps]` unless `eps` is negative."""

    def __init__(self, eps: float = -1.0) -> None:
        self.eps = check.number(self.name, "eps", eps)

    def __call__(self, input: Tensor) -> Tensor:
        return logarithms.logit(input, self.eps)
