"""Primitives that combine the elements along some axes, leaving each with length 1."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from sporeling.base import dtypes
from sporeling.base.shapes import Shape
from sporeling.ir import loops
from sporeling.ir.graph import Array, Elemental, Operand, Spec, Value
from sporeling.ir.loops import Expr, Index
from sporeling.prims import pointwise
from sporeling.prims.pointwise import Cast, equal, where
from sporeling.prims.views import Expand, Reshape, full

UFUNCS: dict[str, np.ufunc] = {"add": np.add, "mul": np.multiply, "max": np.maximum, "min": np.minimum}


@dataclass(frozen=True, slots=True)
class Reducing(Elemental):
    """What reductions share. `axes` are sorted and non-negative."""

    kind: str
    axes: tuple[int, ...]

    def kept(self, shape: Shape) -> Shape:
        return tuple([1 if axis in self.axes else extent for axis, extent in enumerate(shape)])

    def source(self, index: Index, shape: Shape) -> Index:
        """Return `index` with a fresh variable on each reduced axis."""
        fresh = loops.counters(shape)
        return tuple([fresh[axis] if axis in self.axes else entry for axis, entry in enumerate(index)])

    def element(self, index: Index, x: Operand) -> Expr:
        return self.combine(self.source(index, x.shape), x)

    def combine(self, source: Index, x: Operand) -> Expr:
        """Reduce `x` over the variables that `source` has on the reduced axes."""
        raise NotImplementedError


@dataclass(frozen=True, slots=True)
class Reduce(Reducing):
    """`kind` is add, mul, max or min. The last two keep NaN."""

    def infer(self, x: Spec) -> Spec:
        return Spec(self.kept(x.shape), x.dtype)

    def compute(self, x: Array) -> Any:
        return self.twin(Spec.of(x))(x)

    def twin(self, x: Spec) -> Callable[..., Any]:
        # NumPy adds down a column one row after the other, which drifts in single precision.
        is_exact = not x.dtype.is_float or (self.kind in ("max", "min") and x.dtype not in dtypes.HALVES)
        reduce, axes, wide = UFUNCS[self.kind].reduce, self.axes, (x.dtype if is_exact else dtypes.float64).numpy
        return lambda array: reduce(array, axes, wide, keepdims=True)

    def vjp(self, grad: Value, out: Value, x: Value) -> tuple[Value]:
        total = Reduce("add", self.axes)
        if self.kind == "add":
            return (Expand(x.shape)(grad),)
        if self.kind == "mul":
            return (grad * pointwise.conj(self._product_of_others(x)),)
        winners = pointwise.or_(equal(x, out), pointwise.not_equal(x, x))
        return (where(winners, grad / total(Cast(x.dtype)(winners)), 0),)

    def _product_of_others(self, x: Value) -> Value:
        """Zeros are multiplied apart from the rest, in a form whose own derivative is right as well."""
        total, zero = Reduce("add", self.axes), equal(x, 0)
        rest, zeros, count = where(zero, 1, x), where(zero, x, 0), Cast(dtypes.int32)(zero)
        other_zeros = total(count) - count
        return (
            self(rest) / rest * where(equal(other_zeros, 0), 1, where(equal(other_zeros, 1), total(zeros) - zeros, 0))
        )

    def simplify(self, x: Value) -> Value | None:
        if not x.spec.size:
            return full(self.kept(x.shape), loops.identity(self.kind, x.dtype), x)
        return x if self.kept(x.shape) == x.shape else None

    def combine(self, source: Index, x: Operand) -> Expr:
        # Counting ones in float16 stalls at 2048, so the running total is wider.
        wide = loops.cast(x.read(source), dtypes.widened(x.dtype))
        return loops.cast(loops.reduce(self.kind, [source[axis] for axis in self.axes], wide), x.dtype)


@dataclass(frozen=True, slots=True)
class ArgReduce(Reducing):
    """The position of the first extreme, or of the first NaN, along one axis. `kind` is argmax or argmin."""

    def infer(self, x: Spec) -> Spec:
        return Spec(self.kept(x.shape), dtypes.int64)

    def compute(self, x: Array) -> Any:
        return (x.argmax if self.kind == "argmax" else x.argmin)(self.axes[0], keepdims=True)

    def combine(self, source: Index, x: Operand) -> Expr:
        (axis,) = self.axes
        position = loops.cast(source[axis], dtypes.int32 if x.shape[axis] < 2**31 - 1 else dtypes.int64)
        return loops.cast(loops.reduce(self.kind, [source[axis]], x.read(source), position), dtypes.int64)


def sum_to(x: Value, shape: Shape) -> Value:
    """Undo a broadcast from `shape` by adding."""
    if x.shape == shape:
        return x
    aligned = (1,) * (len(x.shape) - len(shape)) + shape
    axes = tuple([axis for axis, extent in enumerate(aligned) if extent != x.shape[axis]])
    return Reshape(shape)(Reduce("add", axes)(x))
