"""Primitives that work element by element. Operands broadcast, and all have the same dtype."""

from __future__ import annotations

import importlib
import inspect
import math
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from operator import methodcaller
from typing import Any

import numpy as np

from sporeling.base import dtypes, shapes
from sporeling.base.dtypes import DType
from sporeling.base.shapes import Order
from sporeling.ir import loops
from sporeling.ir.graph import OPERATORS, A, Array, Elemental, Operand, Spec, Value
from sporeling.ir.loops import Expr, Index
from sporeling.prims.constants import constant, constant_of
from sporeling.prims.views import Concat, Embed, Expand, Overwrite, fill_of

Derivative = Callable[..., Sequence[Value | None]]
SINGLE = dtypes.HALVES | {dtypes.float32}
"""The dtypes that the polynomial kernels are accurate enough for."""


class Broadcasting(Elemental):
    """A primitive whose element at an index depends only on the operands' elements there."""

    __slots__ = ()

    def order(self, out: Spec, operands: Sequence[tuple[Spec, Order | None]]) -> Order | None:
        return next((order for spec, order in operands if order is not None and spec.shape == out.shape), None)


class Pointwise(Broadcasting):
    """A function of scalars.

    `derivative(grad, out, *operands)` gives the gradients as if the operands were real; for complex ones it is
    conjugated unless `holomorphic` is false. Kernels are generated for the dtypes in `native`; others use `function`.
    """

    def __init__(
        self,
        name: str,
        function: Callable[..., Any],
        derivative: Derivative | None = None,
        *,
        native: Collection[DType] = (),
        cost: int = 1,
        result: Callable[[DType], DType] | None = None,
        holomorphic: bool = True,
        shortcut: Callable[..., Value | None] | None = None,
    ) -> None:
        self.name, self.function = name, function
        self._derivative, self._native, self._cost = derivative, native, cost
        self._result, self._holomorphic, self._shortcut = result, holomorphic, shortcut
        OPERATORS.setdefault(name, self)

    def __call__(self, *operands: A | complex) -> A:
        """Apply to tensors, or to values and numbers."""
        last: Any = next(operand for operand in reversed(operands) if not isinstance(operand, int | float))
        if isinstance(last, Value):
            operands = tuple([constant(x, last.dtype) if isinstance(x, int | float) else x for x in operands])
        return last._apply(self, operands)  # type: ignore[no-any-return]

    def __repr__(self) -> str:
        return self.name

    @property
    def cost(self) -> int:
        return self._cost

    def infer(self, *operands: Spec) -> Spec:
        dtype = operands[-1].dtype
        shape = shapes.broadcast(*[operand.shape for operand in operands], op=self.name)
        return Spec(shape, self._result(dtype) if self._result else dtype)

    def compute(self, *operands: Array) -> Any:
        return self.function(*operands)

    def twin(self, *operands: Spec) -> Callable[..., Any]:
        function, dtype = self.function, operands[-1].dtype
        if isinstance(function, Special) and dtype.itemsize != 2:
            return function.routine
        if dtype.is_float:
            function = _FOR_FLOATS.get(function, function)
        # Operands are plain arrays, so NumPy need not look for overrides.
        return inspect.unwrap(np.where) if function is np.where else function

    def vjp(self, grad: Value, out: Value, *operands: Value) -> Sequence[Value | None]:
        if self._derivative is None:
            return ()
        if not (self._holomorphic and out.dtype.is_complex):
            return self._derivative(grad, out, *operands)
        return [None if part is None else conj(part) for part in self._derivative(conj(grad), out, *operands)]

    def simplify(self, *operands: Value) -> Value | None:
        if any(isinstance(operand.prim, Expand) for operand in operands):
            narrow = [x.operands[0] if isinstance(x.prim, Expand) else x for x in operands]
            return Expand(shapes.broadcast(*[operand.shape for operand in operands]))(self(*narrow))
        return self._shortcut(*operands) if self._shortcut else None

    def is_native(self, *operands: Spec) -> bool:
        return operands[-1].dtype in self._native

    def element(self, index: Index, *operands: Operand) -> Expr:
        dtype = operands[-1].dtype
        arguments = [operand.broadcast(index) for operand in operands]
        return loops.call(self.name, *arguments, dtype=self._result(dtype) if self._result else dtype)


@dataclass(frozen=True, slots=True)
class Cast(Broadcasting):
    """Convert to `dtype`. Floats are truncated to integers, and complex numbers lose their imaginary part."""

    dtype: DType

    def infer(self, x: Spec) -> Spec:
        return Spec(x.shape, self.dtype)

    def compute(self, x: Array) -> Array:
        if x.dtype.kind == "c" and self.dtype in dtypes.REAL:
            x = x.real
        if self.dtype.is_integer and self.dtype.itemsize < 8 and x.dtype.kind in "fV":
            x = x.astype(np.int64)  # Going through a wide integer wraps the same way on every machine.
        return x.astype(self.dtype.numpy)

    def twin(self, x: Spec) -> Callable[..., Array]:
        is_direct = not x.dtype.is_complex and not (x.dtype.is_float and self.dtype.is_integer)
        return methodcaller("astype", self.dtype.numpy) if is_direct else self.compute

    def vjp(self, grad: Value, out: Value, x: Value) -> tuple[Value | None]:
        return (None if self.dtype.is_integer and not x.dtype.is_integer else Cast(x.dtype)(grad),)

    def simplify(self, x: Value) -> Value | None:
        if x.dtype is self.dtype:
            return x
        return Expand(x.shape)(self(x.operands[0])) if isinstance(x.prim, Expand) else None

    def element(self, index: Index, x: Operand) -> Expr:
        return loops.cast(x.read(index), self.dtype)


@dataclass(frozen=True, slots=True)
class Copy(Broadcasting):
    """The operand in memory of its own, laid out in `arrangement` if one is given."""

    arrangement: Order | None = None

    def infer(self, x: Spec) -> Spec:
        return x

    def compute(self, x: Array) -> Array:
        return x.copy()

    def vjp(self, grad: Value, out: Value, x: Value) -> tuple[Value]:
        return (grad,)

    def order(self, out: Spec, operands: Sequence[tuple[Spec, Order | None]]) -> Order | None:
        return operands[0][1] if self.arrangement is None else self.arrangement

    def element(self, index: Index, x: Operand) -> Expr:
        return x.read(index)


class _Add(Pointwise):
    def prepare(self, a: Value, b: Value) -> Value | None:
        # The gradients of many small slices would otherwise each cost a pass over the whole.
        for base, part in ((a, b), (b, a)):
            if isinstance(part.prim, Embed | Overwrite) and base.shape == part.shape:
                inner, background = part.operands[:: 1 if isinstance(part.prim, Embed) else -1]
                if fill_of(background) == 0 and 8 * inner.spec.size <= part.spec.size:
                    return Overwrite(part.prim.region, adds=True)(base, inner)
        return _joined(a, b) or _joined(b, a)


def _joined(left: Value, right: Value) -> Value | None:
    """Return the sum of the gradients of two slices that meet on the last axis, as that of one slice."""
    if not (isinstance(left.prim, Embed) and isinstance(right.prim, Embed) and left.shape == right.shape):
        return None
    (*rows, first), (*same, second) = left.prim.region, right.prim.region
    are_adjacent = rows == same and first.step == second.step == 1 and first.stop == second.start
    if not (are_adjacent and fill_of(left.operands[1]) == fill_of(right.operands[1]) == 0):
        return None
    join, parts = Concat(len(rows)), (left.operands[0], right.operands[0])
    whole = join(*[x for part in parts for x in (part.operands if part.prim == join else [part])])
    return Embed(left.shape, (*rows, range(first.start, second.stop)))(whole, left.operands[1])


@dataclass(frozen=True, slots=True)
class Special:
    """One of SciPy's special functions. SciPy is imported only when it is first called."""

    name: str

    @property
    def routine(self) -> Callable[..., Any]:
        return getattr(importlib.import_module("scipy.special"), self.name)  # type: ignore[no-any-return]

    def __call__(self, *operands: Array) -> Any:
        return self.routine(*[x.astype(np.float32) if x.dtype.itemsize == 2 else x for x in operands])


def _boolean(dtype: DType) -> DType:
    return dtypes.bool_


def _divide(a: Array, b: Array) -> Any:
    return (a - np.fmod(a, b)) // b if a.dtype.kind in "iu" else a / b


def _without(neutral: int, either_side: bool) -> Callable[[Value, Value], Value | None]:
    def shortcut(a: Value, b: Value) -> Value | None:
        if constant_of(b) == neutral:
            return a
        return b if either_side and constant_of(a) == neutral else None

    return shortcut


def _small_power(base: Value, exponent: Value) -> Value | None:
    power = fill_of(exponent)
    if power is None or exponent.shape:
        return None
    if power in (1, 2, 3, 4):
        half = base * base if power.real > 1 else base
        return {3: half * base, 4: half * half}.get(int(power.real), half)
    if base.dtype.is_float and power in (0.5, -0.5, -1, -2):
        return sqrt(base) if power == 0.5 else 1 / pow_(base, -power.real)
    return None


def _power(base: Array, exponent: Array) -> Any:
    if base.dtype.kind != "i":
        return np.power(base, exponent)
    # A negative power of an integer truncates to 0, except for the bases 1 and -1.
    return np.where(exponent < 0, np.power(base, exponent & 1) * (abs(base) == 1), np.power(base, abs(exponent)))


_FOR_FLOATS: dict[Callable[..., Any], np.ufunc] = {_divide: np.divide, _power: np.power}


def _power_derivative(grad: Value, out: Value, base: Value, exponent: Value) -> tuple[Value, Value | None]:
    slope = exponent * pow_(base, where(equal(exponent, 0), 1, exponent - 1))
    if base.dtype not in dtypes.INEXACT:
        return grad * slope, None
    return grad * slope, grad * out * log(where(equal(base, 0), 1, base))


def _shared(grad: Value, first: Value, tied: Value) -> tuple[Value, Value]:
    """Give `grad` to the first operand where `first` holds, else to the second; a tie gives each half."""
    share = where(tied, grad / 2, grad)
    return where(or_(first, tied), share, 0), where(first, 0, share)


def _abs_derivative(grad: Value, out: Value, x: Value) -> tuple[Value]:
    return (Cast(x.dtype)(grad) * sign(x),)


def _sign_derivative(grad: Value, out: Value, x: Value) -> tuple[Value | None]:
    if not x.dtype.is_complex:
        return (None,)
    across = (grad - out * out * conj(grad)) / (2 * Cast(x.dtype)(abs_(x)))
    return (where(equal(x, 0), 0, across),)


def _imag_derivative(grad: Value, out: Value, x: Value) -> tuple[Value]:
    return (Cast(x.dtype)(grad) * constant(1j, x.dtype),)


def _not_equal_shortcut(a: Value, b: Value) -> Value | None:
    return a if a.dtype is dtypes.bool_ and constant_of(b) == 0 else None


def _conj_shortcut(x: Value) -> Value | None:
    if not x.dtype.is_complex:
        return x
    return x.operands[0] if x.prim is conj else None


_ORDERED, _REAL, _FLOATS, _INTEGERS = dtypes.ORDERED, dtypes.REAL, dtypes.FLOATS, dtypes.INTEGERS
_BITS = _INTEGERS | dtypes.BOOL

add = _Add("add", np.add, lambda g, y, a, b: (g, g), native=_ORDERED, shortcut=_without(0, True))
sub = Pointwise("sub", np.subtract, lambda g, y, a, b: (g, -g), native=_REAL, shortcut=_without(0, False))
mul = Pointwise("mul", np.multiply, lambda g, y, a, b: (g * b, g * a), native=_ORDERED, shortcut=_without(1, True))
div = Pointwise(
    "div", _divide, lambda g, y, a, b: (g / b, -(g / b) * y), native=_REAL, cost=4, shortcut=_without(1, False)
)
"""True division of floats; integers truncate toward zero."""
floor_div: Pointwise = Pointwise("floor_div", np.floor_divide, native=_INTEGERS, cost=16)
mod: Pointwise = Pointwise(
    "mod", np.mod, lambda g, y, a, b: (g, -g * floor_div(a, b)), native=_INTEGERS | SINGLE, cost=16
)
pow_: Pointwise = Pointwise("pow", _power, _power_derivative, native=SINGLE, cost=64, shortcut=_small_power)
neg = Pointwise("neg", np.negative, lambda g, y, x: (-g,), native=_REAL)
abs_: Pointwise = Pointwise("abs", np.abs, _abs_derivative, native=_REAL, result=dtypes.real_part, holomorphic=False)
sign: Pointwise = Pointwise("sign", np.sign, _sign_derivative, native=_REAL, cost=3, holomorphic=False)
maximum: Pointwise = Pointwise("max", np.maximum, lambda g, y, a, b: _shared(g, a > b, equal(a, b)), native=_ORDERED)
minimum: Pointwise = Pointwise("min", np.minimum, lambda g, y, a, b: _shared(g, a < b, equal(a, b)), native=_ORDERED)

floor = Pointwise("floor", np.floor, native=_FLOATS)
ceil = Pointwise("ceil", np.ceil, native=_FLOATS)
trunc = Pointwise("trunc", np.trunc, native=_FLOATS)
rint = Pointwise("rint", np.rint, native=_FLOATS)

sqrt: Pointwise = Pointwise("sqrt", np.sqrt, lambda g, y, x: (g / (2 * y),), native=_FLOATS, cost=6)
exp = Pointwise("exp", np.exp, lambda g, y, x: (g * y,), native=SINGLE, cost=16)
expm1: Pointwise = Pointwise("expm1", np.expm1, lambda g, y, x: (g * exp(x),), native=SINGLE, cost=20)
log: Pointwise = Pointwise("log", np.log, lambda g, y, x: (g / x,), native=SINGLE, cost=24)
log1p = Pointwise("log1p", np.log1p, lambda g, y, x: (g / (1 + x),), native=SINGLE, cost=30)
tanh = Pointwise("tanh", np.tanh, lambda g, y, x: (g * (1 - y * y),), native=SINGLE, cost=24)
erf: Pointwise = Pointwise(
    "erf", Special("erf"), lambda g, y, x: (g * (2 / math.sqrt(math.pi)) * exp(-(x * x)),), native=SINGLE, cost=32
)
sin: Pointwise = Pointwise("sin", np.sin, lambda g, y, x: (g * cos(x),), native=SINGLE, cost=48)
cos: Pointwise = Pointwise("cos", np.cos, lambda g, y, x: (-g * sin(x),), native=SINGLE, cost=48)

equal: Pointwise = Pointwise("equal", np.equal, native=_ORDERED, result=_boolean)
not_equal = Pointwise("not_equal", np.not_equal, native=_ORDERED, result=_boolean, shortcut=_not_equal_shortcut)
less = Pointwise("less", np.less, native=_ORDERED, result=_boolean)
less_equal = Pointwise("less_equal", np.less_equal, native=_ORDERED, result=_boolean)
where: Pointwise = Pointwise(
    "where", np.where, lambda g, y, c, a, b: (None, where(c, g, 0), where(c, 0, g)), native=_ORDERED
)
"""Its first operand alone is boolean."""

and_ = Pointwise("and", np.bitwise_and, native=_BITS)
or_: Pointwise = Pointwise("or", np.bitwise_or, native=_BITS)
xor = Pointwise("xor", np.bitwise_xor, native=_BITS)
not_ = Pointwise("not", np.invert, native=_BITS)
shift_left = Pointwise("shift_left", np.left_shift, native=_INTEGERS)
shift_right = Pointwise("shift_right", np.right_shift, native=_INTEGERS)

conj: Pointwise = Pointwise("conj", np.conj, lambda g, y, x: (conj(g),), holomorphic=False, shortcut=_conj_shortcut)
imag = Pointwise("imag", lambda x: x.imag.copy(), _imag_derivative, result=dtypes.real_part, holomorphic=False)
