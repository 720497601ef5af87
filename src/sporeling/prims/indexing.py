"""Primitives that read and write at positions held in a tensor, and the check that guards them."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from operator import setitem
from typing import Any

import numpy as np

from sporeling.base import check, dtypes, shapes
from sporeling.base.shapes import Order, Shape
from sporeling.ir import loops
from sporeling.ir.graph import Array, Elemental, Operand, Piece, Piecewise, Spec, Value
from sporeling.ir.loops import Expr, Index
from sporeling.prims.constants import Iota
from sporeling.prims.pointwise import Broadcasting, Cast, and_, conj, equal, less_equal, where
from sporeling.prims.reductions import UFUNCS, Reduce
from sporeling.prims.views import Expand, Reshape, copied, full


@dataclass(frozen=True, slots=True)
class Require(Broadcasting):
    """`x`, an integer tensor, provided that `valid` holds throughout. Otherwise the step stops with an error."""

    error: type[Exception]
    message: str
    """Has `{}` in place of the offending element."""

    def failure(self, element: int) -> Exception:
        return self.error(self.message.replace("{}", str(element)))

    def explains(self, error: Exception) -> bool:
        """Whether `error` is the failure for some element."""
        pattern = re.escape(self.message).replace(re.escape("{}"), r"-?\d+")
        return type(error) is self.error and re.fullmatch(pattern, str(error)) is not None

    def infer(self, x: Spec, valid: Spec) -> Spec:
        return x

    def compute(self, x: Array, valid: Array) -> Array:
        if np.count_nonzero(valid) < valid.size:
            raise self.failure(int(x[~np.broadcast_to(valid, x.shape)][0]))
        return x.copy()

    def vjp(self, grad: Value, out: Value, x: Value, valid: Value) -> tuple[Value]:
        return (grad,)

    def prepare(self, x: Value, valid: Value) -> Value | None:
        """Many indices are summed up into one check, which saves storing them again."""
        if x.spec.size < 1 << 16 or valid.shape != x.shape:
            return None
        axes = shapes.row_major(len(x.shape))
        worst = Reduce("max", axes)(where(valid, loops.identity("max", x.dtype), x))
        return After()(x, self(worst, Reduce("min", axes)(valid)))

    def element(self, index: Index, x: Operand, valid: Operand) -> Expr:
        return Expr("require", x.dtype, (x.read(index), valid.broadcast(index)), self)


@dataclass(frozen=True, slots=True)
class Positions(Broadcasting):
    """Int64 indices as positions in `[0, extent)`. With `wraps`, -1 is the last. One out of range is an error."""

    extent: int
    wraps: bool
    message: str
    """As for `Require`."""

    @property
    def check(self) -> Require:
        return Require(check.OutOfRangeError, self.message)

    def infer(self, x: Spec) -> Spec:
        return x

    def compute(self, x: Array) -> Any:
        try:
            return np.ravel_multi_index((x,), (self.extent,))  # Checks and copies in one call.
        except ValueError:
            return self.check.compute(x, (x >= -self.extent * self.wraps) & (x < self.extent)) % self.extent

    def vjp(self, grad: Value, out: Value, x: Value) -> tuple[Value]:
        return (grad,)

    def prepare(self, x: Value) -> Value:
        valid = self.check(x, and_(less_equal(-self.extent * self.wraps, x), x < self.extent))
        return where(valid < 0, valid + self.extent, valid) if self.wraps else valid


@dataclass(frozen=True, slots=True)
class After(Broadcasting):
    """`x`, once `check` has been computed."""

    def infer(self, x: Spec, check: Spec) -> Spec:
        return x

    def element(self, index: Index, x: Operand, check: Operand) -> Expr:
        element, passed = x.read(index), check.broadcast(index)
        return loops.select(loops.call("equal", passed, passed, dtype=dtypes.bool_), element, element)


def _redirect(index: Index, axis: int, positions: Operand, extent: int) -> Index:
    return (*index[:axis], loops.as_index(positions.broadcast(index), extent), *index[axis + 1 :])


def _is_line(positions: Spec, axis: int) -> bool:
    """Whether the same positions hold for all of the other axes."""
    return positions.size == positions.shape[axis]


def _subscript(shape: Shape, axis: int, positions: Spec) -> Callable[[Array], tuple[Any, ...]]:
    """Return a function from positions along `axis` to NumPy's key for them."""
    if _is_line(positions, axis):
        leading = (slice(None),) * axis
        return lambda line: (*leading, line.ravel())
    grid = np.indices(shapes.replace(shape, axis, 1), sparse=True)
    before, after = grid[:axis], grid[axis + 1 :]
    return lambda picked: (*before, picked, *after)


@dataclass(frozen=True, slots=True)
class Gather(Elemental):
    """Pick along `axis`. `positions` is in range, has the rank of `x`, and broadcasts to it on the other axes."""

    axis: int

    @property
    def cost(self) -> int:
        return 8

    def infer(self, x: Spec, positions: Spec) -> Spec:
        return Spec(shapes.replace(x.shape, self.axis, positions.shape[self.axis]), x.dtype)

    def compute(self, x: Array, positions: Array) -> Array:
        return self.twin(Spec.of(x), Spec.of(positions))(x, positions)

    def twin(self, x: Spec, positions: Spec) -> Callable[..., Array]:
        axis = self.axis
        if _is_line(positions, axis):
            return lambda array, line: array.take(line.ravel(), axis)
        key = _subscript(x.shape, axis, positions)
        return lambda array, picked: array[key(picked)]

    def vjp(self, grad: Value, out: Value, x: Value, positions: Value) -> tuple[Value]:
        return (Scatter(self.axis, "add")(full(x.shape, 0, x), positions, grad),)

    def order(self, out: Spec, operands: Sequence[tuple[Spec, Order | None]]) -> Order:
        (_, order), (positions, _) = operands
        return order if _is_line(positions, self.axis) and order is not None else shapes.row_major(len(out.shape))

    def element(self, index: Index, x: Operand, positions: Operand) -> Expr:
        return x.read(_redirect(index, self.axis, positions, x.shape[self.axis]))


@dataclass(frozen=True, slots=True)
class Scatter(Piecewise):
    """`base` with `updates` put where `Gather` would read them.

    `combine` is add, mul, max or min; with None, the last update of a position stays.
    """

    axis: int
    combine: str | None
    overwrites = True

    def infer(self, base: Spec, positions: Spec, updates: Spec) -> Spec:
        return base

    def compute(self, base: Array, positions: Array, updates: Array) -> Array:
        return self.twin(Spec.of(base), Spec.of(positions))(base, positions, updates)

    def twin(self, base: Spec, positions: Spec, *updates: Spec) -> Callable[..., Array]:
        key = _subscript(base.shape, self.axis, positions)
        write: Callable[..., None] = setitem if self.combine is None else UFUNCS[self.combine].at

        def scatter(array: Array, places: Array, updates: Array) -> Array:
            result = array.copy()
            write(result, key(places), updates)
            return result

        return scatter

    def vjp(self, grad: Value, out: Value, base: Value, positions: Value, updates: Value) -> tuple[Value | None, ...]:
        gather, total = Gather(self.axis), Scatter(self.axis, "add")
        if self.combine == "add":
            return grad, None, gather(grad, positions)
        if self.combine == "mul":
            zero = equal(updates, 0)
            rest, count = where(zero, 1, updates), Cast(dtypes.int32)(zero)
            other_zeros = gather(total(full(base.shape, 0, count), positions, count), positions) - count
            others = where(equal(other_zeros, 0), gather(self(base, positions, rest), positions) / rest, 0)
            return (
                grad * conj(self(full(base.shape, 1, base), positions, updates)),
                None,
                gather(grad, positions) * conj(others),
            )
        if self.combine is None:
            # An update that a later one overwrites has no effect, and so no gradient.
            turns = Value(Iota(updates.shape[self.axis], dtypes.int64))
            turns = Reshape(shapes.replace((1,) * len(base.shape), self.axis, turns.shape[0]))(turns)
            shape = shapes.replace(positions.shape, self.axis, base.shape[self.axis])
            last = self(full(shape, -1, turns), positions, Expand(positions.shape)(turns))
            return (
                where(last < 0, grad, 0),
                None,
                where(equal(gather(last, positions), turns), gather(grad, positions), 0),
            )
        kept, won = equal(base, out), equal(updates, gather(out, positions))
        share = grad / total(Cast(base.dtype)(kept), positions, Cast(base.dtype)(won))
        return where(kept, share, 0), None, where(won, gather(share, positions), 0)

    def simplify(self, base: Value, positions: Value, updates: Value) -> Value | None:
        return None if updates.spec.size else base

    def order(self, out: Spec, operands: Sequence[tuple[Spec, Order | None]]) -> Order:
        return operands[0][1] or shapes.row_major(len(out.shape))

    def pieces(self, base: Operand, positions: Operand, updates: Operand) -> list[Piece]:
        index = loops.counters(updates.shape)
        target = _redirect(index, self.axis, positions, base.shape[self.axis])
        serial = frozenset(loops.variables_in([index[self.axis]]))
        return [copied(base), Piece(loops.variables_in(index), target, updates.read(index), self.combine, serial)]
