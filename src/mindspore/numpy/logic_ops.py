"""Comparisons and logic. A `dtype` converts the result."""

from __future__ import annotations

import numpy as np

from mindspore.common.tensor import Tensor
from mindspore.numpy._conversion import ArrayLike, array_of, operands
from mindspore.numpy._elementwise import binary, unary
from sporeling.lib import floats, logic, reductions, views
from sporeling.lib.numeric import binning
from sporeling.lib.types import Axes

equal = binary(logic.equal)
not_equal = binary(logic.not_equal)
less = binary(logic.less)
less_equal = binary(logic.less_equal)
greater = binary(logic.greater)
greater_equal = binary(logic.greater_equal)
logical_and = binary(logic.logical_and)
logical_or = binary(logic.logical_or)
logical_xor = binary(logic.logical_xor)
logical_not = unary(logic.logical_not)
isfinite = unary(logic.isfinite)
isnan = unary(logic.isnan)
isinf = unary(logic.isinf)
isposinf = unary(logic.isposinf)
isneginf = unary(logic.isneginf)
signbit = unary(floats.signbit)


def isscalar(element: object) -> bool:
    """Test for a Python or NumPy number or string. A tensor never is one."""
    return np.isscalar(element)


def isclose(a: ArrayLike, b: ArrayLike, rtol: float = 1e-05, atol: float = 1e-08, equal_nan: bool = False) -> Tensor:
    """Test `abs(a - b) <= atol + rtol * abs(b)`."""
    first, second = operands(a, b)
    is_close: Tensor = logic.isclose(first, second, rtol, atol, equal_nan)
    return is_close


def isin(element: ArrayLike, test_elements: ArrayLike, invert: bool = False) -> Tensor:
    """Test whether each element is among `test_elements`, or with `invert` whether it is not."""
    found = binning.isin(array_of(element), array_of(test_elements))
    return ~found if invert else found


def in1d(ar1: ArrayLike, ar2: ArrayLike, invert: bool = False) -> Tensor:
    """Return the result of `isin` as a vector."""
    return views.flatten(isin(ar1, ar2, invert))


def array_equal(a1: ArrayLike, a2: ArrayLike, equal_nan: bool = False) -> Tensor:
    """Test for equal shapes and elements."""
    a, b = array_of(a1), array_of(a2)
    if a.shape != b.shape:
        return array_of(False)
    return reductions.all(equal(a, b) | (isnan(a) & isnan(b)) if equal_nan else equal(a, b))


def array_equiv(a1: ArrayLike, a2: ArrayLike) -> Tensor:
    """Test for shapes that broadcast and equal elements."""
    a, b = array_of(a1), array_of(a2)
    fits = all(m == n or 1 in (m, n) for m, n in zip(a.shape[::-1], b.shape[::-1]))
    return reductions.all(equal(a, b)) if fits else array_of(False)


def sometrue(a: ArrayLike, axis: Axes = None, keepdims: bool = False) -> Tensor:
    """Test whether some element is not zero."""
    return reductions.any(array_of(a), axis, bool(keepdims))
