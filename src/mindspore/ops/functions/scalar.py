"""Arithmetic on Python numbers, which is Python's own."""

from __future__ import annotations

import math
import operator

scalar_add = operator.add
scalar_div = operator.truediv
scalar_eq = operator.eq
scalar_floordiv = operator.floordiv
scalar_ge = operator.ge
scalar_gt = operator.gt
scalar_le = operator.le
scalar_log = math.log
scalar_lt = operator.lt
scalar_max = max
scalar_min = min
scalar_mod = operator.mod
scalar_mul = operator.mul
scalar_ne = operator.ne
scalar_pow = operator.pow
scalar_sub = operator.sub
scalar_uadd = operator.pos
scalar_usub = operator.neg
