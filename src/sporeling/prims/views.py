"""Primitives that only move data: views of an operand's memory, and what assembles views again."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from math import prod
from operator import itemgetter, methodcaller
from typing import Any

import numpy as np

from sporeling.base import dtypes, shapes
from sporeling.base.shapes import Order, Shape, Strides
from sporeling.ir import loops
from sporeling.ir.graph import Array, Elemental, Operand, Piece, Piecewise, Spec, Value
from sporeling.ir.loops import Expr, Index
from sporeling.prims.constants import constant, constant_of


class View(Elemental):
    """A primitive whose result can share memory with its operand."""

    __slots__ = ()

    def strides(self, shape: Shape, strides: Strides) -> tuple[Strides, int] | None:
        """Return the result's strides and offset within the operand's memory, or None if it takes a copy."""
        raise NotImplementedError

    def order(self, out: Spec, operands: Sequence[tuple[Spec, Order | None]]) -> Order | None:
        ((spec, order),) = operands
        placed = None if order is None else self.strides(spec.shape, shapes.dense_strides(spec.shape, order))
        return placed and shapes.order_of(placed[0])


@dataclass(frozen=True, slots=True)
class Reshape(View):
    """The same elements in row-major order, under another shape."""

    shape: Shape

    def infer(self, x: Spec) -> Spec:
        return Spec(self.shape, x.dtype)

    def compute(self, x: Array) -> Array:
        return x.reshape(self.shape)

    def twin(self, x: Spec) -> Callable[..., Array]:
        return methodcaller("reshape", self.shape)

    def vjp(self, grad: Value, out: Value, x: Value) -> tuple[Value]:
        return (Reshape(x.shape)(grad),)

    def simplify(self, x: Value) -> Value | None:
        if x.shape == self.shape:
            return x
        if isinstance(x.prim, Expand) and not x.operands[0].shape:
            return Expand(self.shape)(x.operands[0])
        return self(x.operands[0]) if isinstance(x.prim, Reshape) else None

    def strides(self, shape: Shape, strides: Strides) -> tuple[Strides, int] | None:
        result = shapes.reshaped_strides(shape, strides, self.shape)
        return None if result is None else (result, 0)

    def merges(self, shape: Shape) -> bool:
        """Whether axes of `shape` are joined. Reading through that takes division, so the compiler uses memory."""
        return any(len(old) > 1 for old, _ in shapes.reshape_runs(shape, self.shape))

    def element(self, index: Index, x: Operand) -> Expr:
        source = [loops.ZERO] * len(x.shape)
        for (old,), new in shapes.reshape_runs(x.shape, self.shape):
            source[old] = loops.flatten([index[axis] for axis in new], [self.shape[axis] for axis in new])
        return x.read(tuple(source))


@dataclass(frozen=True, slots=True)
class Permute(View):
    """Axis `i` of the result is axis `axes[i]` of the operand."""

    axes: tuple[int, ...]

    def infer(self, x: Spec) -> Spec:
        return Spec(tuple([x.shape[axis] for axis in self.axes]), x.dtype)

    def compute(self, x: Array) -> Array:
        return x.transpose(self.axes)

    def vjp(self, grad: Value, out: Value, x: Value) -> tuple[Value]:
        return (Permute(shapes.inverse(self.axes))(grad),)

    def simplify(self, x: Value) -> Value | None:
        if isinstance(x.prim, Permute):
            return Permute(tuple([x.prim.axes[axis] for axis in self.axes]))(x.operands[0])
        return x if self.axes == shapes.row_major(len(self.axes)) else None

    def strides(self, shape: Shape, strides: Strides) -> tuple[Strides, int]:
        return tuple([strides[axis] for axis in self.axes]), 0

    def element(self, index: Index, x: Operand) -> Expr:
        return x.read(tuple([index[axis] for axis in shapes.inverse(self.axes)]))


@dataclass(frozen=True, slots=True)
class Expand(View):
    """Broadcast to `shape`."""

    shape: Shape

    def infer(self, x: Spec) -> Spec:
        return Spec(self.shape, x.dtype)

    def compute(self, x: Array) -> Array:
        return np.broadcast_to(x, self.shape)

    def twin(self, x: Spec) -> Callable[..., Array]:
        if not x.size or x.dtype is dtypes.string:
            return self.compute
        steps = [step * x.dtype.itemsize for step in self.strides(x.shape, shapes.dense_strides(x.shape))[0]]

        def repeated(array: Array) -> Array:
            if not array.flags.c_contiguous:
                return self.compute(array)
            view = np.ndarray(self.shape, array.dtype, array, 0, steps)  # Five times as fast as `broadcast_to`.
            view.setflags(write=False)
            return view

        return repeated

    def vjp(self, grad: Value, out: Value, x: Value) -> tuple[Value]:
        return (grad,)  # Differentiation sums any gradient down to its operand's shape.

    def simplify(self, x: Value) -> Value | None:
        if x.shape == self.shape:
            return x
        return self(x.operands[0]) if isinstance(x.prim, Expand) else None

    def strides(self, shape: Shape, strides: Strides) -> tuple[Strides, int]:
        return (0,) * (len(self.shape) - len(shape)) + strides, 0

    def order(self, out: Spec, operands: Sequence[tuple[Spec, Order | None]]) -> None:
        return None

    def element(self, index: Index, x: Operand) -> Expr:
        return x.broadcast(index)


Region = tuple[range, ...]
"""The positions that are selected on each axis."""


@lru_cache(maxsize=1024)
def _key(region: Region) -> Any:
    return *[slice(r.start, r.stop if r.stop >= 0 else None, r.step) if r else slice(0) for r in region], ...


def _locate(region: Region, index: Index) -> Index:
    return tuple([loops.linear([(entry, kept.step)], kept.start) for entry, kept in zip(index, region)])


def whole(shape: Shape) -> Region:
    return tuple(map(range, shape))


@dataclass(frozen=True, slots=True)
class Slice(View):
    """The elements in `region`, which lies within the operand."""

    region: Region

    def infer(self, x: Spec) -> Spec:
        return Spec(tuple(map(len, self.region)), x.dtype)

    def compute(self, x: Array) -> Array:
        return np.asarray(x[_key(self.region)])

    def twin(self, x: Spec) -> Callable[..., Array]:
        return itemgetter(_key(self.region))

    def vjp(self, grad: Value, out: Value, x: Value) -> tuple[Value]:
        return (Embed(x.shape, self.region)(grad, constant(0, x.dtype)),)

    def simplify(self, x: Value) -> Value | None:
        if isinstance(x.prim, Slice):
            nested = [outer[_key((inner,))[0]] for outer, inner in zip(x.prim.region, self.region)]
            return Slice(tuple(nested))(x.operands[0])
        return x if self.region == whole(x.shape) else None

    def strides(self, shape: Shape, strides: Strides) -> tuple[Strides, int]:
        if not all(self.region):
            return (0,) * len(shape), 0
        steps = tuple([step * kept.step if len(kept) > 1 else 0 for step, kept in zip(strides, self.region)])
        return steps, sum([step * kept.start for step, kept in zip(strides, self.region)])

    def order(self, out: Spec, operands: Sequence[tuple[Spec, Order | None]]) -> Order | None:
        return operands[0][1]

    def element(self, index: Index, x: Operand) -> Expr:
        return x.read(_locate(self.region, index))


@dataclass(frozen=True, slots=True)
class Embed(Elemental):
    """A tensor of `shape` that holds `x` in `region` and `background`, broadcast, elsewhere."""

    shape: Shape
    region: Region

    def infer(self, x: Spec, background: Spec) -> Spec:
        return Spec(self.shape, x.dtype)

    def compute(self, x: Array, background: Array) -> Array:
        return self.twin()(x, background)

    def twin(self, *operands: Spec) -> Callable[..., Array]:
        shape, key = self.shape, _key(self.region)

        def embed(x: Array, background: Array) -> Array:
            result = np.empty(shape, x.dtype)
            result[...] = background
            result[key] = x
            return result

        return embed

    def vjp(self, grad: Value, out: Value, x: Value, background: Value) -> tuple[Value, Value]:
        return Slice(self.region)(grad), self(full(x.shape, 0, x), grad)

    def simplify(self, x: Value, background: Value) -> Value | None:
        if self.region == whole(self.shape):
            return x
        if isinstance(background.prim, Expand):
            return self(x, background.operands[0])
        return None if x.spec.size else Expand(self.shape)(background)

    def prepare(self, x: Value, background: Value) -> Value | None:
        if 16 * x.spec.size < prod(self.shape):  # Filling is cheaper than testing each position.
            background = Expand(self.shape)(background)
        # Selecting between two full tensors costs a pass over both for each small update.
        return Overwrite(self.region)(background, x) if background.shape == self.shape else None

    def rereads(self, out: Spec, operand: Spec) -> bool:
        return out.size > 2 * operand.size

    def element(self, index: Index, x: Operand, background: Operand) -> Expr:
        source, conditions = [], []
        for entry, kept in zip(index, self.region):
            step = kept.step if len(kept) > 1 else 1
            distance = (entry - kept.start) * (1 if step > 0 else -1)
            position = distance // abs(step)
            conditions += [loops.inside(position, len(kept)), loops.inside(distance - position * abs(step), 1)]
            source.append(loops.confine(position, len(kept)))
        return loops.select(loops.all_of(conditions), x.read(tuple(source)), background.broadcast(index))

    def margins(self, fill: Expr) -> list[Piece]:
        """Return the pieces that write `fill` all round the region, which has no gaps."""
        pieces = []
        for axis, (kept, extent) in enumerate(zip(self.region, self.shape)):
            for margin in filter(None, (range(kept.start), range(kept[-1] + 1, extent))):
                region = (*self.region[:axis], margin, *whole(self.shape[axis + 1 :]))
                index = loops.counters(map(len, region))
                pieces.append(Piece(loops.variables_in(index), _locate(region, index), fill))
        return pieces


@dataclass(frozen=True, slots=True)
class Overwrite(Piecewise):
    """`base` with `x` written or added into `region`: the form of `Embed` that can work in place."""

    region: Region
    adds: bool = False
    overwrites = True

    def infer(self, base: Spec, x: Spec) -> Spec:
        return base

    def compute(self, base: Array, x: Array) -> Array:
        return Embed(base.shape, self.region).compute(x + base[_key(self.region)] if self.adds else x, base)

    def pieces(self, base: Operand, x: Operand) -> list[Piece]:
        return [copied(base), copied(x, self.region)._replace(combine="add" if self.adds else None)]


@dataclass(frozen=True, slots=True)
class Concat(Piecewise):
    """Join the operands along `axis`."""

    axis: int

    def infer(self, *parts: Spec) -> Spec:
        extent = sum(part.shape[self.axis] for part in parts)
        return Spec(shapes.replace(parts[0].shape, self.axis, extent), parts[0].dtype)

    def compute(self, *parts: Array) -> Array:
        return np.concatenate(parts, self.axis)

    def _regions(self, parts: Sequence[Value | Operand]) -> list[Region]:
        regions, start = [], 0
        for part in parts:
            region = list(whole(part.shape))
            region[self.axis] = range(start, start := start + part.shape[self.axis])
            regions.append(tuple(region))
        return regions

    def vjp(self, grad: Value, out: Value, *parts: Value) -> list[Value]:
        return [Slice(region)(grad) for region in self._regions(parts)]

    def simplify(self, *parts: Value) -> Value | None:
        filled = [part for part in parts if part.shape[self.axis]] or [parts[0]]
        if len(filled) == 1:
            return filled[0]
        return self(*filled) if len(filled) < len(parts) else None

    def pieces(self, *parts: Operand) -> list[Piece]:
        return [copied(part, region) for part, region in zip(parts, self._regions(parts))]


def copied(x: Operand, region: Region | None = None) -> Piece:
    """Return the piece that copies `x` into `region` of a result, by default the whole."""
    index = loops.counters(x.shape)
    return Piece(loops.variables_in(index), index if region is None else _locate(region, index), x.read(index))


def full(shape: Shape, value: complex, like: Value | Spec) -> Value:
    """Return a tensor filled with `value`, in the dtype of `like`."""
    return Expand(shape)(constant(value, like.dtype))


def fill_of(value: Value) -> complex | None:
    """Return the number that every element of `value` is, if that is known."""
    return constant_of(value.operands[0] if isinstance(value.prim, Expand) else value)


def padded(x: Value, margins: Sequence[tuple[int, int]]) -> Value:
    """Surround the last axes of `x` with zeros: so many before and so many after on each."""
    margins = [(0, 0)] * (len(x.shape) - len(margins)) + list(margins)
    shape = tuple([before + extent + after for extent, (before, after) in zip(x.shape, margins)])
    region = tuple([range(before, before + extent) for extent, (before, _) in zip(x.shape, margins)])
    return Embed(shape, region)(x, constant(0, x.dtype))
