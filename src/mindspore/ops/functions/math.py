"""Arithmetic and comparisons."""

from __future__ import annotations

from sporeling.lib import arithmetic, elementary, logic

abs = arithmetic.abs
add = arithmetic.add
clamp = clip = arithmetic.clamp
cos = elementary.cos
equal = logic.equal
erf = elementary.erf
exp = elementary.exp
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
where = logic.where
