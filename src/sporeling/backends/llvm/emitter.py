"""Emits the expressions of a kernel, under whatever loops a schedule has opened."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import reduce

import numpy as np

from sporeling.backends.llvm import arithmetic
from sporeling.backends.llvm.builder import Builder, Operand, Reg
from sporeling.backends.llvm.folds import Fold, State
from sporeling.backends.llvm.frames import Addressing, Frame
from sporeling.base import dtypes
from sporeling.base.dtypes import DType
from sporeling.ir import loops
from sporeling.ir.loops import Buffer, Expr, Kernel, Store, Var

_LARGEST_UNROLLED = 49
WIDE_WINDOW = 8
"""So many taps in a row fill a vector of their own."""
_EXACT = frozenset({"where", "neg", "abs", "sign", "max", "min"})
"""Operations whose 16-bit results need no rounding."""

Body = Callable[[Frame, State], State]


def is_unrolled(expr: Expr) -> bool:
    """Whether a reduction is written out tap by tap, with no loop."""
    return bool(expr.attr.window) and loops.volume(expr.attr.over) <= _LARGEST_UNROLLED


class Emitter(Addressing):
    """Turns expressions into registers. A vector has `width` lanes, and loops take up to `unroll` of them a turn."""

    def __init__(self, builder: Builder, kernel: Kernel, specialized: bool, width: int, unroll: int = 1) -> None:
        super().__init__(builder, specialized)
        self.width, self.unroll = width, unroll
        self.root = Frame()
        self.ready: dict[Expr, tuple[Reg, Var]] = {}
        """Expressions whose values along a variable lie in scratch memory."""
        self.kept: dict[Expr, tuple[Reg, Var]] = {}
        """Expressions to put there when a reduction first computes them."""
        self.upcoming: list[tuple[Buffer, Expr]] = []
        """What to prefetch meanwhile, since that pass leaves the memory idle."""
        self._filling: dict[Expr, tuple[Reg, Var]] = {}
        self.take_up(kernel)

    def take_up(self, kernel: Kernel) -> None:
        """Say which kernel the next expressions belong to."""
        self._reductions = [expr for expr in kernel.expressions() if expr.op == "reduce"]

    def report(self, failure: object, element: Reg) -> None:
        """Record that a `Require` failed on `element`."""
        raise NotImplementedError

    def value(self, expr: Expr, frame: Frame) -> Reg:
        frame = frame.owner(expr)
        result: Reg | None = frame.values.get(expr)
        if result is None:
            scalar = arithmetic.memory_type(expr.dtype)
            row, along = self.ready.get(expr) or self.kept.get(expr) or (None, None)
            cell = row and along and row.offset(self.total(self.position(along, frame)), scalar)
            if cell and expr in self.ready:
                result = arithmetic.from_memory(self.builder.load(cell, scalar, frame.lanes), expr.dtype)
            else:
                result = self._value(expr, frame)
                if cell:
                    self._filling[expr] = self.kept[expr]
                    for buffer, address in self.upcoming:
                        pointer = self.locate(buffer, address, frame)[0]
                        for line in range(0, frame.lanes * buffer.dtype.itemsize, 64):
                            self.builder.prefetch(pointer.offset(line))
                    self.builder.store(cell, arithmetic.to_memory(result, expr.dtype))
            frame.values[expr] = result
        return result

    def _value(self, expr: Expr, frame: Frame) -> Reg:
        op, args = expr.op, expr.args
        if op == "const":
            return self.constant(expr.attr, expr.dtype, expr)
        if op == "load":
            return self.load(expr.attr, args[0], frame)
        if op == "reduce":
            with self.builder.outside(frame.depth):
                return self._reduce(expr, frame)
        if op == "require":
            with self.builder.outside(frame.depth):
                return self._require(expr, frame)
        if args[0].dtype is loops.INDEX:
            is_small = max(*map(abs, loops.bounds(args[0])), expr.attr or 0) < 2**30 and frame.lanes > 1
            number = self.number(self.position(args[0], frame), frame.lanes, "i32" if is_small else "i64")
            if op == "inside":
                return number.compare("ule", (self.size(expr.attr, args[0]) - 1).convert("trunc", number.scalar))
            return arithmetic.cast(number, dtypes.int32 if is_small else dtypes.int64, expr.dtype)
        operands = [self.value(arg, frame) for arg in args]
        if op == "cast":
            return arithmetic.cast(operands[0], args[0].dtype, expr.dtype)
        result = arithmetic.apply(op, args[-1].dtype, *operands)
        # Rounding as a stored value would keeps results the same however operations are fused.
        return (
            arithmetic.cast(result, dtypes.float32, expr.dtype)
            if expr.dtype in dtypes.HALVES and op not in _EXACT
            else result
        )

    def constant(self, value: float, dtype: DType, key: Expr | None = None) -> Reg:
        """Return a number. Given a `key`, most are run-time parameters, so that a new value compiles nothing."""
        scalar = arithmetic.register_type(dtype)
        if (
            key is None
            or value in (0, 1, -1, -np.inf)
            or dtype is dtypes.bool_
            or (self.specialized and dtype.is_integer)
        ):
            return self.builder.const(value, scalar)
        word = int.from_bytes(np.array(value, dtypes.widened(dtype).numpy).tobytes(), "little")
        return self.builder.parameter(word, (scalar, word), scalar)

    def _require(self, expr: Expr, frame: Frame) -> Reg:
        element, failed = self.value(expr.args[0], frame), ~self.value(expr.args[1], frame)
        if frame.mask is not None:
            failed = failed & frame.mask
        wide = arithmetic.cast(element, expr.dtype, dtypes.int64)
        with self.builder.when(failed.any()), self.builder.loop(0, max(failed.lanes, wide.lanes)) as loop:  # noqa: SIM117
            with self.builder.when(failed.lane(loop.index)):
                self.report(expr.attr, wide.lane(loop.index))
        return element

    def write(self, stores: Sequence[Store], frame: Frame) -> None:
        """Carry out `stores`. All values are read first, since one may overwrite what another reads."""
        if stores and stores[0].value.op == "running":
            variable = stores[0].value.attr[1]
            self.run_along(stores[0], frame, 0, self.size(variable.extent, variable))
            return
        for store, value in [(store, self.value(store.value, frame)) for store in stores]:
            if store.combine:
                present = self.load(store.buffer, store.address, frame, invariant=False)
                value = arithmetic.apply(store.combine, store.buffer.dtype, present, value)
            self.store(store.buffer, store.address, value, frame)

    def run_along(self, store: Store, frame: Frame, start: Operand, stop: Reg, total: Reg | None = None) -> None:
        """Store the running totals from `start` to `stop`, given the `total` of what comes before."""
        (kind, variable), (term,) = store.value.attr, store.value.args
        total = total or self.constant(loops.identity(kind, term.dtype), term.dtype).splat(frame.lanes)
        with self.builder.loop(start, stop, 1, [total]) as loop:
            inner = frame.bind(variable, loop.index)
            loop.values = [arithmetic.apply(kind, term.dtype, loop.values[0], self.value(term, inner))]
            self.store(
                store.buffer, store.address, arithmetic.cast(loop.values[0], term.dtype, store.value.dtype), inner
            )

    def widths(self, variable: Var, exact: bool) -> list[tuple[int, bool]]:
        """List the lane counts of the loops that together cover `variable`, and whether each needs a mask."""
        candidates = dict.fromkeys([self.width * self.unroll, self.width])
        if not (self.specialized and exact):
            return [*[(lanes, False) for lanes in candidates], (self.width, True)]
        plan, left = [], variable.extent
        for lanes in [*candidates, self.width // 2]:
            if left >= lanes > 1 and (lanes >= self.width or left == lanes):
                plan.append((lanes, False))
                left %= lanes
        return [*plan, (self.width, True)] if left else plan

    def sweep(
        self,
        variable: Var,
        start: Reg,
        stop: Reg,
        frame: Frame,
        body: Body,
        states: Sequence[State] = (),
        plan: Sequence[tuple[int, bool]] | None = None,
    ) -> list[State]:
        """Run `body` on vectors from `start` to `stop`, which are multiples of the widest or the loop's end.

        `plan` replaces `widths`. Each distinct lane count has its own entry in `states`.
        """
        plan = plan or self.widths(variable, exact=True)
        carried = dict(zip(dict(plan), states))
        for lanes, is_masked in plan:
            end = stop if is_masked else stop - ((stop - start) & (lanes - 1))
            with self.builder.loop(start, end, lanes, carried.get(lanes, ())) as loop:
                left = (stop - loop.index).at_most(lanes).convert("trunc", "i32") if is_masked else None
                mask = left and self.builder.vector(range(lanes), "i32") < left
                loop.values = body(frame.bind(variable, loop.index, lanes, mask), loop.values)
            carried[lanes], start = loop.values, end
        return list(carried.values())

    def _batch(self, expr: Expr, frame: Frame) -> list[Expr]:
        """List `expr` and the other reductions that can share its loops."""
        batch, bound = [expr], frame.variables()
        for other in self._reductions:
            is_alike = other.attr[1:] == expr.attr[1:] and other.variables <= bound and frame.owner(other) is frame
            is_alike = is_alike and (not expr.attr.limited or other.args[-1] is expr.args[-1])
            if is_alike and other not in batch and other not in frame.values:
                inside = set(loops.walk(arg for member in (*batch, other) for arg in member.args))
                if not any(e in inside and e not in frame.owner(e).values for e in self._reductions):
                    batch.append(other)
        return batch

    def _limit(self, expr: Expr, frame: Frame) -> Reg:
        position = self.position(expr.args[-1], frame)
        assert position.is_uniform, "all lanes of a reduction must be equally long"
        return self.total(position)

    def _reduce(self, expr: Expr, frame: Frame) -> Reg:
        is_extreme = expr.attr.kind in ("max", "min") and arithmetic.register_type(expr.dtype) == "float"
        if is_extreme and is_unrolled(expr) and frame.lanes > 1 and not self.builder.has_masks:
            frames = [frame]
            for tap in expr.attr.over:
                frames = [outer.bind(tap, self.builder.const(at)) for outer in frames for at in range(tap.extent)]
            return arithmetic.extreme_of(expr.attr.kind, [self.value(expr.args[0], inner) for inner in frames])
        batch = self._batch(expr, frame)
        computed = set(loops.walk(batch))
        fold, over = Fold(self, batch), expr.attr.over
        stops = [self.builder.const(v.extent) if expr.attr.window else self.size(v.extent, v) for v in over]
        if expr.attr.limited:
            stops[0] = stops[0].at_most(self._limit(expr, frame))
        is_exact = not (expr.attr.limited and len(over) == 1)
        is_swept = frame.lanes == 1 and self.width > 1 and (not is_unrolled(expr) or over[-1].extent >= WIDE_WINDOW)
        plan = self.widths(over[-1], is_exact)
        widths = list(dict(plan))

        def nest(level: int, inner: Frame, states: list[State]) -> list[State]:
            if level == len(over):
                return [fold.step(inner, states[0])]
            if is_swept and level == len(over) - 1:
                return self.sweep(over[level], self.builder.const(0), stops[level], inner, fold.step, states, plan)
            if expr.attr.window and not is_swept and loops.volume(over[level:]) <= _LARGEST_UNROLLED:
                for tap in range(over[level].extent):
                    states = nest(level + 1, inner.bind(over[level], self.builder.const(tap)), states)
                return states
            count = len(states[0])
            with self.builder.loop(0, stops[level], 1, [register for state in states for register in state]) as loop:
                states = [loop.values[at : at + count] for at in range(0, len(loop.values), count)]
                loop.values = [
                    r for state in nest(level + 1, inner.bind(over[level], loop.index), states) for r in state
                ]
            return [loop.values[at : at + count] for at in range(0, len(loop.values), count)]

        if is_swept:
            states = nest(0, frame, [fold.start(lanes) for lanes in widths])
            state = fold.narrow(reduce(fold.merge, [fold.narrow(state, min(widths)) for state in states]), 1)
        else:
            (state,) = nest(0, frame, [[] if is_unrolled(expr) else fold.start(frame.lanes)])
        self.ready |= {kept: row for kept, row in self._filling.items() if kept in computed}
        frame.values.update(zip(batch, fold.results(state)))
        return fold.results(state)[0]
