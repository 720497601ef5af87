"""Primitives that leave a value as it is and only steer differentiation. Simplification removes them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from sporeling.base.shapes import Shape, Strides
from sporeling.ir.graph import Array, Prim, Spec, Value
from sporeling.prims.views import View


@dataclass(frozen=True, slots=True)
class Detach(View):
    """The operand, through which no gradient passes."""

    def infer(self, x: Spec) -> Spec:
        return x

    def compute(self, x: Array) -> Array:
        return x

    def simplify(self, x: Value) -> Value:
        return x

    def strides(self, shape: Shape, strides: Strides) -> tuple[Strides, int]:
        return strides, 0


@dataclass(frozen=True, slots=True)
class CustomGradient(Prim):
    """The first operand. Its gradient goes to the others instead, as `rule(grad, out, *others)` says."""

    rule: Callable[..., Sequence[Value | None]]

    def infer(self, x: Spec, *others: Spec) -> Spec:
        return x

    def simplify(self, x: Value, *others: Value) -> Value:
        return x

    def vjp(self, grad: Value, out: Value, x: Value, *others: Value) -> Sequence[Value | None]:
        return (None, *self.rule(grad, out, *others))
