"""Primitives with no operands."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from sporeling.base import dtypes
from sporeling.base.dtypes import DType
from sporeling.ir import loops
from sporeling.ir.graph import Array, Elemental, Prim, Spec, Value
from sporeling.ir.loops import Expr, Index


@dataclass(frozen=True, slots=True)
class Const(Elemental):
    """A 0-d constant, held as bytes so that NaN equals NaN and 0.0 differs from -0.0."""

    content: bytes
    dtype: DType

    @property
    def value(self) -> complex:
        return self.compute().item()  # type: ignore[no-any-return]

    def infer(self) -> Spec:
        return Spec((), self.dtype)

    def compute(self) -> Array:
        return np.frombuffer(self.content, self.dtype.numpy).reshape(())

    def element(self, index: Index) -> Expr:
        return loops.const(self.value, self.dtype)


@dataclass(frozen=True, slots=True)
class Literal(Prim):
    """A constant array, in row-major order."""

    content: bytes = field(repr=False)
    spec: Spec

    def infer(self) -> Spec:
        return self.spec

    def compute(self) -> Array:
        return np.frombuffer(self.content, self.spec.dtype.numpy).reshape(self.spec.shape)


@dataclass(frozen=True, slots=True)
class Iota(Elemental):
    """The vector 0, 1, ..., `length` - 1."""

    length: int
    dtype: DType

    def infer(self) -> Spec:
        return Spec((self.length,), self.dtype)

    def compute(self) -> Array:
        return np.arange(self.length).astype(self.dtype.numpy)

    def element(self, index: Index) -> Expr:
        return loops.cast(index[0], self.dtype)


def literal(array: Array) -> Value:
    """Return a value that holds a copy of `array`."""
    dtype = dtypes.from_numpy(array.dtype)
    content = array.tobytes()
    return Value(Literal(content, Spec(array.shape, dtype)) if array.ndim else Const(content, dtype))


def constant(value: complex, dtype: DType) -> Value:
    return Value(Const(dtypes.scalar_array(value, dtype).tobytes(), dtype))


def constant_of(value: Value) -> complex | None:
    """Return the number that `value` is, if it is a 0-d constant."""
    return value.prim.value if isinstance(value.prim, Const) else None
