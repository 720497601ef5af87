"""Matrix multiplication, and what it shares with convolution: both are sums of products."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from math import prod

import numpy as np

from sporeling.base import dtypes, shapes
from sporeling.base.shapes import Order
from sporeling.ir import loops
from sporeling.ir.graph import Array, Operand, Piece, Piecewise, Prim, Spec, Value
from sporeling.ir.loops import Expr, Index
from sporeling.prims.pointwise import Cast, conj
from sporeling.prims.views import Permute, Reshape, full

_MINUTE = 512
"""A matrix product of so few multiplications does not repay packing and tiles."""


class Bilinear(Piecewise):
    """A sum of products of two operands' elements."""

    __slots__ = ()

    def rereads(self, out: Spec, operand: Spec) -> bool:
        return True

    def multiplications(self, a: Spec, b: Spec) -> int:
        raise NotImplementedError

    def simplify(self, a: Value, b: Value) -> Value | None:
        return None if a.spec.size and b.spec.size else full(self.infer(a.spec, b.spec).shape, 0, a)


def widened(prim: Prim, *operands: Value) -> Value | None:
    """Return a product of 16-bit floats as one in float32, which lowerings and NumPy twins need; else None."""
    if not isinstance(prim, Bilinear) or operands[0].dtype not in dtypes.HALVES:
        return None
    return Cast(operands[0].dtype)(prim(*map(Cast(dtypes.float32), operands)))


def sum_of_products(kept: Index, index: Index, over: Index, a: Expr, b: Expr, window: bool = False) -> Piece:
    """Return the piece that adds up `a * b` over the variables in `over`, for all values of those in `kept`."""
    return Piece(loops.variables_in(kept), index, loops.reduce("add", over, loops.call("mul", a, b), window=window))


def _transposed(x: Value) -> Value:
    rank = len(x.shape)
    return Permute((*range(rank - 2), rank - 1, rank - 2))(conj(x))


@dataclass(frozen=True, slots=True)
class Matmul(Bilinear):
    """The matrix product over the last two axes. The other axes broadcast."""

    def infer(self, a: Spec, b: Spec) -> Spec:
        return Spec((*shapes.broadcast(a.shape[:-2], b.shape[:-2], op="matmul"), a.shape[-2], b.shape[-1]), a.dtype)

    def compute(self, a: Array, b: Array) -> Array:
        return np.matmul(a, b)  # type: ignore[no-any-return]

    def vjp(self, grad: Value, out: Value, a: Value, b: Value) -> tuple[Value, Value]:
        left = self(grad, _transposed(b))
        if len(b.shape) == 2:
            # One long sum over all rows, rather than a matrix per batch entry that is added up afterwards.
            rows = prod(a.shape[:-1])
            a, grad = Reshape((rows, a.shape[-1]))(a), Reshape((rows, b.shape[-1]))(grad)
        if isinstance(b.prim, Permute) and b.prim.axes[-1] == len(b.shape) - 2:
            # The gradient of a transposed weight then lies in memory as the weight does.
            return left, _transposed(self(_transposed(grad), a))
        return left, self(_transposed(a), grad)

    def order(self, out: Spec, operands: Sequence[tuple[Spec, Order | None]]) -> Order:
        return shapes.row_major(len(out.shape))

    def multiplications(self, a: Spec, b: Spec) -> int:
        return self.infer(a, b).size * a.shape[-1]

    def work(self, out: Spec, *operands: Spec) -> int:
        return out.size * operands[0].shape[-1] // 16

    def is_product(self, *operands: Spec) -> bool:
        a, b = operands
        rows = prod(a.shape[:-1]) if len(b.shape) == 2 else a.shape[-2]
        is_minute = rows * b.shape[-1] * a.shape[-1] <= _MINUTE
        return a.dtype.is_float and not is_minute and min(rows, b.shape[-1], a.shape[-1]) > 1

    def pieces(self, a: Operand, b: Operand) -> list[Piece]:
        index = loops.counters(self.infer(Spec(a.shape, a.dtype), Spec(b.shape, b.dtype)).shape)
        *batch, row, column = index
        (inner,) = over = loops.counters(a.shape[-1:])
        return [
            sum_of_products(index, index, over, a.broadcast((*batch, row, inner)), b.broadcast((*batch, inner, column)))
        ]
