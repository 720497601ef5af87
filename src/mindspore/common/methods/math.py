"""Methods that work element by element."""

from __future__ import annotations

from sporeling.lib import arithmetic, elementary, logic
from sporeling.lib.tensor import TensorBase


class MathMethods(TensorBase):
    abs = arithmetic.abs
    add = arithmetic.add
    ceil = elementary.ceil
    clamp = clip = arithmetic.clamp
    cos = elementary.cos
    equal = logic.equal
    erf = elementary.erf
    exp = elementary.exp
    floor = elementary.floor
    isfinite = logic.isfinite
    isnan = logic.isnan
    log = elementary.log
    maximum = arithmetic.maximum
    minimum = arithmetic.minimum
    mul = arithmetic.mul
    neg = arithmetic.neg
    pow = arithmetic.pow
    rsqrt = elementary.rsqrt
    sin = elementary.sin
    sqrt = elementary.sqrt
    square = arithmetic.square
    sub = arithmetic.sub
    tanh = elementary.tanh
