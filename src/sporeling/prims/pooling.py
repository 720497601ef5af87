"""Pooling over the last axes of a tensor, for any number of them, with sliding or adaptive windows."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from math import prod
from typing import Any

import numpy as np

from sporeling.base import dtypes
from sporeling.base.shapes import Shape
from sporeling.ir import loops
from sporeling.ir.graph import Array, Elemental, Operand, Spec, Value
from sporeling.ir.loops import Expr, Index
from sporeling.prims.indexing import Gather
from sporeling.prims.pointwise import Cast, maximum, where
from sporeling.prims.reductions import UFUNCS
from sporeling.prims.views import Reshape
from sporeling.prims.windows import Located, Sliding, Windows


def _resolve(found: Sequence[Located], extents: Shape) -> tuple[Index, Index, Expr]:
    """Return the located positions, a form of them that is safe to read at, and whether they count."""
    positions = tuple([position for position, _ in found])
    valid = loops.all_of(loops.inside(*condition) for _, conditions in found for condition in conditions)
    return positions, tuple(map(loops.confine, positions, extents)), valid


@dataclass(frozen=True, slots=True)
class Pooling(Elemental):
    """What pooling primitives share. The pooled axes of one sample and channel form a *plane*."""

    windows: tuple[Windows, ...]

    @property
    def cost(self) -> int:
        return 64

    @property
    def extents(self) -> Shape:
        return tuple([axis.extent for axis in self.windows])

    @property
    def counts(self) -> Shape:
        return tuple([axis.count for axis in self.windows])

    def leading(self, shape: tuple[Any, ...]) -> tuple[Any, ...]:
        return shape[: len(shape) - len(self.windows)]

    def rereads(self, out: Spec, operand: Spec) -> bool:
        return out.size > operand.size or any(axis.reach > 1 for axis in self.windows)

    def work(self, out: Spec, *operands: Spec) -> int:
        return prod(self.leading(out.shape)) * prod(axis.count * axis.taps for axis in self.windows)

    def in_two_steps(self, x: Value) -> tuple[tuple[Windows, ...], tuple[Windows, ...]] | None:
        """Return windows over all but the last axis, and then over that, if that is faster.

        Vectors along the last axis cannot follow long strides, so it is pooled where there is least data.
        """
        *outer, last = self.windows
        is_long = last.extent > 4 * last.count and prod(self.extents[:-1]) >= 2 * prod(self.counts[:-1])
        is_wide = min(last.taps, prod(axis.taps for axis in outer)) >= 5
        if x.dtype in dtypes.HALVES or not (is_long or is_wide):
            return None
        return (*outer, Sliding(last.extent, last.extent, 1)), (last,)

    def table(self) -> tuple[Array, Array]:
        """Return each tap's position in the flattened plane, and whether it counts, as (windows, taps) arrays."""
        is_small = prod(axis.count * axis.taps for axis in self.windows) <= 4096
        return (_cached_table if is_small else Pooling._table)(Pooling(self.windows))

    def _table(self) -> tuple[Array, Array]:
        rank = len(self.windows)
        grid = np.indices((*self.counts, *[axis.taps for axis in self.windows]), sparse=True)
        flat, valid = np.zeros((), np.int64), np.ones((), bool)
        for axis, window, tap in zip(self.windows, grid, grid[rank:]):
            position, conditions = axis.cell(window, tap)
            flat = flat * axis.extent + position
            for value, extent in conditions:
                valid = valid & (value >= 0) & (value < extent)
        return np.where(valid, flat, 0).reshape(prod(self.counts), -1), valid.reshape(prod(self.counts), -1)

    def planes(self, shape: Shape) -> tuple[int, int]:
        """Return how many planes a tensor has, and the size of each."""
        return prod(self.leading(shape)), prod(shape[len(shape) - len(self.windows) :])

    def cells(self, x: Spec, kind: str) -> Callable[[Array], Array]:
        """Return a function that gathers (planes, windows, taps), with padding that a `kind` of reduction ignores."""
        (flat, valid), planes = self.table(), self.planes(x.shape)
        if valid.all():
            return lambda array: array.reshape(planes).take(flat, 1)
        outside = np.array(loops.identity(kind, x.dtype), x.dtype.numpy)
        return lambda array: np.where(valid, array.reshape(planes).take(flat, 1), outside)

    def read_window(self, index: Index, x: Operand, outside: float) -> tuple[Index, Expr, Expr, Expr]:
        """Return variables over a window's taps, and the tap's value, position in the plane and validity."""
        taps = loops.counters(axis.taps for axis in self.windows)
        lead = self.leading(index)
        found = [axis.cell(window, tap) for axis, window, tap in zip(self.windows, index[len(lead) :], taps)]
        positions, safe, valid = _resolve(found, self.extents)
        value = loops.cast(x.read(lead + safe), dtypes.widened(x.dtype))
        return taps, loops.select(valid, value, outside), loops.flatten(positions, self.extents), valid

    def find_windows(self, index: Index) -> tuple[Index, Index, Expr]:
        """Return variables over the windows that may hold a cell, the window's index, and whether it does."""
        candidates = loops.counters(axis.reach for axis in self.windows)
        lead = self.leading(index)
        found = [axis.window(cell, which) for axis, cell, which in zip(self.windows, index[len(lead) :], candidates)]
        _, safe, valid = _resolve(found, self.counts)
        return candidates, lead + safe, valid


_cached_table = lru_cache(maxsize=128)(Pooling._table)


@dataclass(frozen=True, slots=True)
class WindowReduce(Pooling):
    """The sum ("add") or the maximum ("max") of each window. Padding does not take part, and NaN is kept."""

    kind: str

    def infer(self, x: Spec) -> Spec:
        return Spec(self.leading(x.shape) + self.counts, x.dtype)

    def compute(self, x: Array) -> Array:
        return self.twin(Spec.of(x))(x)

    def twin(self, x: Spec) -> Callable[..., Array]:
        cells_of, reduce, shape = self.cells(x, self.kind), UFUNCS[self.kind].reduce, self.infer(x).shape
        return lambda array: reduce(cells_of(array), -1).reshape(shape)

    def vjp(self, grad: Value, out: Value, x: Value) -> tuple[Value]:
        if self.kind == "add":
            return (WindowSpread(self.windows)(grad),)
        return (WindowRoute(self.windows)(grad, WindowArgmax(self.windows)(x)),)

    def prepare(self, x: Value) -> Value | None:
        parts = self.in_two_steps(x)
        return parts and WindowReduce(parts[1], self.kind)(WindowReduce(parts[0], self.kind)(x))

    def element(self, index: Index, x: Operand) -> Expr:
        taps, value, _, _ = self.read_window(index, x, loops.identity(self.kind, x.dtype))
        return loops.cast(loops.reduce(self.kind, taps, value, window=True), x.dtype)


@dataclass(frozen=True, slots=True)
class WindowArgmax(Pooling):
    """The position in the flattened plane of each window's first maximum or NaN; -1 for a window of padding alone."""

    def infer(self, x: Spec) -> Spec:
        return Spec(self.leading(x.shape) + self.counts, dtypes.int32 if prod(self.extents) < 2**31 else dtypes.int64)

    def compute(self, x: Array) -> Array:
        return self.twin(Spec.of(x))(x)

    def twin(self, x: Spec) -> Callable[..., Array]:
        (flat, valid), cells_of, shape = self.table(), self.cells(x, "max"), self.infer(x).shape
        labels, windows = np.where(valid, flat, -1), np.arange(len(flat))
        first_valid = valid.argmax(-1)

        def choose(array: Array) -> Array:
            # Padding wins only a tie of the least value, and then only from before the first cell.
            taps = np.maximum(cells_of(array).argmax(-1), first_valid)
            return labels[windows, taps].reshape(shape)  # type: ignore[no-any-return]

        return choose

    def element(self, index: Index, x: Operand) -> Expr:
        taps, value, position, valid = self.read_window(index, x, loops.identity("max", x.dtype))
        label = loops.select(valid, loops.cast(position, self.infer(Spec(x.shape, x.dtype)).dtype), -1)
        return loops.reduce("argmax", taps, value, label, window=True)


@dataclass(frozen=True, slots=True)
class WindowSpread(Pooling):
    """Add each window's value to all of its cells."""

    def infer(self, values: Spec) -> Spec:
        return Spec(self.leading(values.shape) + self.extents, values.dtype)

    def compute(self, values: Array) -> Array:
        return self.twin(Spec.of(values))(values)

    def twin(self, values: Spec) -> Callable[..., Array]:
        (flat, valid), planes, shape = self.table(), self.planes(values.shape), self.infer(values).shape
        rows, targets = np.arange(planes[0])[:, None], flat[valid]
        sources, size = valid.nonzero()[0], prod(self.extents)

        def spread(array: Array) -> Array:
            result = np.zeros((planes[0], size), array.dtype)
            np.add.at(result, (rows, targets), array.reshape(planes).take(sources, 1))
            return result.reshape(shape)

        return spread

    def vjp(self, grad: Value, out: Value, values: Value) -> tuple[Value]:
        return (WindowReduce(self.windows, "add")(grad),)

    def prepare(self, values: Value) -> Value | None:
        parts = self.in_two_steps(values)
        return parts and WindowSpread(parts[0])(WindowSpread(parts[1])(values))

    def element(self, index: Index, values: Operand) -> Expr:
        candidates, window, valid = self.find_windows(index)
        share = loops.select(valid, loops.cast(values.read(window), dtypes.widened(values.dtype)), 0)
        return loops.cast(loops.reduce("add", candidates, share, window=True), values.dtype)


@dataclass(frozen=True, slots=True)
class WindowRoute(Pooling):
    """Add each window's value to the one of its cells that `WindowArgmax` chose."""

    def infer(self, values: Spec, chosen: Spec) -> Spec:
        return Spec(self.leading(values.shape) + self.extents, values.dtype)

    def compute(self, values: Array, chosen: Array) -> Array:
        return self.twin(Spec.of(values), Spec.of(chosen))(values, chosen)

    def twin(self, values: Spec, chosen: Spec) -> Callable[..., Array]:
        planes, shape = self.planes(values.shape), self.infer(values, chosen).shape
        rows, size = np.arange(planes[0])[:, None], prod(self.extents)

        def route(array: Array, positions: Array) -> Array:
            result = np.zeros((planes[0], size + 1), array.dtype)  # The spare cell takes position -1.
            np.add.at(result, (rows, positions.reshape(planes)), array.reshape(planes))
            return result[:, :-1].reshape(shape)

        return route

    def vjp(self, grad: Value, out: Value, values: Value, chosen: Value) -> tuple[Value]:
        planes = prod(self.leading(values.shape))
        positions = Reshape((planes, prod(self.counts)))(Cast(dtypes.int64)(maximum(chosen, 0)))
        picked = Gather(1)(Reshape((planes, prod(self.extents)))(grad), positions)
        return (where(chosen < 0, 0, Reshape(values.shape)(picked)),)

    def element(self, index: Index, values: Operand, chosen: Operand) -> Expr:
        candidates, window, valid = self.find_windows(index)
        here = loops.cast(loops.flatten(index[len(self.leading(index)) :], self.extents), chosen.dtype)
        hit = loops.all_of([valid, loops.call("equal", chosen.read(window), here, dtype=dtypes.bool_)])
        share = loops.select(hit, loops.cast(values.read(window), dtypes.widened(values.dtype)), 0)
        return loops.cast(loops.reduce("add", candidates, share, window=True), values.dtype)
