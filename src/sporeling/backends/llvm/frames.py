"""Loop variables bound to registers, and the index arithmetic and memory accesses that follow from them."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise
from math import gcd
from typing import Any, NamedTuple

from sporeling.backends.llvm import arithmetic
from sporeling.backends.llvm.builder import SIZES, Builder, Reg
from sporeling.base.shapes import round_up
from sporeling.compiler.nests import NEAR, step_of
from sporeling.ir import loops
from sporeling.ir.loops import Buffer, Expr, Var

_OVERREACH = 2 * NEAR * 16
"""Bounds how far the lanes past a loop's end, and the rounding of a stretch to whole vectors, take such a load."""
_AHEAD = 6144
"""How many bytes ahead a stream is prefetched. The processor's own guesses stop at the end of each page."""


class Position(NamedTuple):
    """An index in each lane: the sum of scalar `parts`, a constant `pattern`, `stride` times the lane, and `spread`."""

    parts: tuple[Reg, ...]
    pattern: tuple[int, ...] = ()
    stride: Reg | None = None
    spread: Reg | None = None
    multiple: int = 1
    """Divides the sum of `parts`."""
    unchecked: bool = False
    """Whether lanes may lie outside their axis."""

    @property
    def is_uniform(self) -> bool:
        return not self.pattern and self.stride is None and self.spread is None


class Frame:
    """The binding of one loop variable, and the values computed under it."""

    __slots__ = ("depth", "lanes", "mask", "parent", "values", "variable")

    def __init__(self, parent: Frame | None = None, variable: Var | None = None) -> None:
        self.parent, self.variable = parent, variable
        self.lanes: int = parent.lanes if parent else 1
        self.mask: Reg | None = parent.mask if parent else None
        self.depth = 0
        self.values: dict[Expr, Any] = {}

    def bind(self, variable: Var, start: Reg, lanes: int = 1, mask: Reg | None = None) -> Frame:
        """Let `variable` be `start`; or with `lanes`, that many consecutive values from a multiple of `lanes`."""
        frame = Frame(self, variable)
        frame.depth = start.builder.depth
        if lanes > 1:
            frame.lanes, frame.mask = lanes, mask
        pattern = tuple(range(lanes)) if lanes > 1 else ()
        frame.values[variable] = Position((start,), pattern, multiple=lanes if start.known is None else start.known)
        return frame

    def variables(self) -> set[Var | None]:
        """Return the variables that are bound here."""
        return {self.variable} | (self.parent.variables() if self.parent else set())

    def owner(self, expr: Expr) -> Frame:
        """Return the outermost frame that binds all variables of `expr`."""
        frame = self
        while frame.parent is not None and frame.variable not in expr.variables:
            frame = frame.parent
        return frame


class Addressing:
    """Emits indices, loads and stores. Unless `specialized`, sizes are run-time parameters."""

    def __init__(self, builder: Builder, specialized: bool) -> None:
        self.builder, self.specialized = builder, specialized
        self.streamed: dict[Expr, tuple[Var, Var]] = {}
        """Addresses that walk down the columns of a gapless block, with their variables for row and column."""
        self.rising: dict[Expr, dict[Var, int]] = {}
        """Addresses that go through memory in order, with the first of each window's taps that reads new elements."""
        self.later: dict[Expr, Reg] = {}
        """Addresses of stores whose runs are too short for the processor to follow, and how far ahead to prefetch."""
        self._trusted: Collection[Buffer] = ()

    def pointer(self, buffer: Buffer) -> Reg:
        """Return the address of element 0."""
        raise NotImplementedError

    def value(self, expr: Expr, frame: Frame) -> Reg:
        raise NotImplementedError

    def size(self, value: int, key: Hashable = None) -> Reg:
        if self.specialized:
            return self.builder.const(value)
        return self.builder.parameter(value, None if key is None else (key, value))

    def position(self, index: Expr, frame: Frame) -> Position:
        frame = frame.owner(index)
        result: Position | None = frame.values.get(index)
        if result is None:
            result = frame.values[index] = self._position(index, frame)
        return result

    def _position(self, index: Expr, frame: Frame) -> Position:
        if index.op == "linear":
            return self._sum(index, frame, index)
        (source,) = index.args
        if index.op == "quotient":
            return self._quotient(source, index.attr, frame)
        if index.op == "as_index":
            wide = arithmetic.cast(self.value(source, frame), source.dtype, loops.INDEX)
        else:
            inner = self.position(source, frame)
            if inner.spread is None and not inner.is_uniform:
                return inner._replace(unchecked=True)
            wide = self.number(inner, frame.lanes)
        return self._held(wide.compare("ult", self.size(index.attr, source)).select(wide, 0))

    def _held(self, value: Reg) -> Position:
        return Position((value,)) if value.lanes == 1 else Position((), spread=value)

    def _sum(self, index: Expr, frame: Frame, key: Hashable) -> Position:
        """Evaluate a linear index. Its factors are parameters under `key`, or with None constants."""
        terms, offset = loops.terms_of(index)
        parts: list[Reg] = []
        pattern: tuple[int, ...] = ()
        stride: Reg | None = None
        spread: Reg | None = None
        multiple, unchecked = 0, False
        # Taps that are written out and take equal steps are added up first, so that equal addresses look equal.
        fixed: dict[int, int] = {}
        for atom, factor in terms.items():
            inner = self.position(atom, frame)
            if isinstance(atom, Var) and inner.is_uniform and inner.parts[0].known is not None:
                fixed[abs(factor)] = fixed.get(abs(factor), 0) + inner.parts[0].known * (1 if factor > 0 else -1)
                multiple = gcd(multiple, inner.multiple * factor)
                continue
            is_near = bool(inner.pattern) and (abs(factor) <= NEAR or key is None)
            scale = (
                self.builder.const(factor) if is_near or factor == 1 or key is None else self.size(factor, (key, atom))
            )
            parts += [part * scale for part in inner.parts]
            multiple, unchecked = gcd(multiple, inner.multiple * factor), unchecked or inner.unchecked
            if is_near:
                pattern = tuple([a + b * factor for a, b in zip(pattern or (0,) * frame.lanes, inner.pattern)])
                inner = inner._replace(pattern=())
            if inner.pattern == tuple(range(frame.lanes)) and stride is None:
                stride, inner = scale, inner._replace(pattern=())
            if not inner.is_uniform:
                varying = self.number(inner._replace(parts=()), frame.lanes) * scale
                spread = varying if spread is None else spread + varying
        if 1 in fixed and isinstance(key, Buffer) and (pitch := _pitch(pattern)) > 1:
            # Taps within one stride then load the same stretch, and differ only in the lanes that they pick.
            phase = fixed[1] % pitch
            pattern, fixed[1] = tuple([lane + phase for lane in pattern]), fixed[1] - phase
        for number, (factor, count) in enumerate(fixed.items()):
            parts.append(
                (self.builder.const(factor) if factor == 1 or key is None else self.size(factor, (key, number))) * count
            )
        if pattern and key is None:
            pattern = tuple([lane + offset for lane in pattern])
        elif offset and isinstance(key, Buffer):
            # The steps of an unrolled Python loop differ only in where they start, and so share their code.
            parts.append(self.builder.parameter(offset, (key, offset)))
        elif offset:
            parts.append(self.builder.const(offset) if key is None else self.size(offset, key))
            multiple = gcd(multiple, offset)
        return Position(tuple(parts), pattern, stride, spread, multiple, unchecked)

    def _quotient(self, source: Expr, divisor: int, frame: Frame) -> Position:
        inner, (low, high) = self._sum(source, frame, None), loops.bounds(source)
        lift = round_up(max(-low, 0), divisor)  # Makes the dividend positive, so that the division rounds down.
        if inner.pattern and inner.stride is None and inner.spread is None and inner.multiple % divisor == 0:
            base = (self.total(inner) + lift) // divisor - lift // divisor
            return Position(
                (base,), tuple([lane // divisor for lane in inner.pattern]), multiple=inner.multiple // divisor
            )
        dividend = self.number(inner, frame.lanes, "i32" if high + lift < 2**30 else "i64") + lift
        return self._held((dividend // divisor).convert("zext", "i64") - lift // divisor)

    def total(self, position: Position) -> Reg:
        """Return the scalar part of a position, added up so that outer loops do as much of it as they can."""
        result = self.builder.const(0)
        for part in sorted(position.parts, key=lambda part: (part.known is not None, part.depth)):
            result = result + part
        return result

    def number(self, position: Position, lanes: int, scalar: str = "i64") -> Reg:
        """Return a position as integers."""
        # Only the innermost part is spread over the lanes in the loop; the rest joins the pattern outside it.
        parts = sorted(position.parts, key=lambda part: part.depth)
        inner = parts.pop() if parts and position.pattern else self.builder.const(0)
        result = self.total(Position(tuple(parts))).convert("trunc", scalar)
        if position.pattern:
            result = result + self.builder.vector(position.pattern, scalar) + inner.convert("trunc", scalar)
        if position.stride is not None:
            result = result + position.stride.convert("trunc", scalar) * self.builder.vector(range(lanes), scalar)
        return result if position.spread is None else result + position.spread.convert("trunc", scalar)

    def locate(self, buffer: Buffer, address: Expr, frame: Frame) -> tuple[Reg, Position]:
        """Return a pointer to the scalar part of `address`, and the whole position."""
        position, pointer = self._sum(address, frame, buffer), self.pointer(buffer)
        for part in sorted(position.parts, key=lambda part: (part.known is not None, part.depth)):
            pointer = pointer.offset(part, arithmetic.memory_type(buffer.dtype))
        return pointer, position

    def load(self, buffer: Buffer, address: Expr, frame: Frame, invariant: bool = True) -> Reg:
        """Read without touching memory outside `buffer`."""
        builder, scalar, lanes = self.builder, arithmetic.memory_type(buffer.dtype), frame.lanes
        pointer, position = self.locate(buffer, address, frame)
        is_safe = frame.mask is None and not position.unchecked
        is_near = position.stride is None and position.spread is None and _span(position) <= NEAR * lanes
        if is_near and not position.is_uniform and self._leads(address, frame):
            for line in range(0, _span(position) * SIZES[scalar], 64):
                builder.prefetch(pointer.offset(_AHEAD + line))
        if position.is_uniform:
            raw = builder.load(pointer, scalar, invariant=invariant)
        elif is_near and buffer in self._trusted:
            low = min(position.pattern) - min(position.pattern) % max(_pitch(position.pattern), 1)
            length = round_up(max(position.pattern) + 1 - low, lanes)
            stretch = builder.load(pointer.offset(low, scalar), scalar, length, None, invariant)
            raw = _picked(stretch, [lane - low for lane in position.pattern])
        elif _is_consecutive(position) and not position.unchecked:
            raw = builder.load(pointer, scalar, lanes, frame.mask, invariant)
            if address in self.streamed and lanes * SIZES[scalar] >= 32:
                self._prefetch_block(pointer, scalar, *self.streamed[address], frame)
        elif is_near:
            with builder.outside(frame.depth):
                raw = self._load_nearby(buffer, pointer, position, lanes)
        elif is_safe and not position.pattern and (position.stride is None or position.spread is None):
            stride, spread = position.stride, position.spread
            steps = [spread.lane(lane) if spread else stride * lane for lane in range(lanes)]  # type: ignore[operator]
            places = [pointer.offset(step, scalar) for step in steps]
            raw = builder.joined([builder.load(place, scalar, invariant=invariant) for place in places])
        else:
            offsets = self.number(position, lanes)
            if not is_safe:
                offsets = self._within(buffer, offsets).select(offsets, 0)
            raw = builder.load(self.pointer(buffer).offset(offsets, scalar), scalar, lanes, invariant=invariant)
        return arithmetic.from_memory(raw, buffer.dtype)

    def _leads(self, address: Expr, frame: Frame) -> bool:
        taps = self.rising.get(address)
        if taps is None:
            return False
        turns = [(self.total(self.position(tap, frame)).known, first) for tap, first in taps.items()]
        return all(turn is None or turn >= first for turn, first in turns)

    def _prefetch_block(self, pointer: Reg, scalar: str, row: Var, column: Var, frame: Frame) -> None:
        """Ask for as much of the next block as this load takes of its own, but in the order of memory."""
        (i, j), rows, columns = (
            [self.total(self.position(x, frame)) for x in (row, column)],
            self.size(row.extent, row),
            self.size(column.extent, column),
        )
        ahead = pointer.offset(rows * columns + j * (rows - 1), scalar).offset(i * (frame.lanes - columns), scalar)
        for line in range(0, frame.lanes * SIZES[scalar], 64):
            self.builder.prefetch(ahead.offset(line))

    def clearance(self, loads: Sequence[Expr], across: Var, frame: Frame) -> tuple[Reg, set[Buffer]] | None:
        """Find the buffers whose loads overreach their lanes in a vector loop, and test that it stays inside them."""
        loads = [load for load in loads if across in load.variables]
        buffers = {load.attr for load in loads if _overreaches(load.args[0], across)}
        clear, bound = self.builder.const(1, "i1"), frame.variables()
        for load in [load for load in loads if load.attr in buffers]:
            terms, offset = loops.terms_of(load.args[0])
            fixed = [(atom, factor) for atom, factor in terms.items() if atom.variables <= bound]
            low, high = _reach(loops.linear([term for term in terms.items() if not term[0].variables <= bound], offset))
            first = self.total(self._sum(loops.linear(fixed), frame, load.attr)) + self.size(low - _OVERREACH)
            clear = clear & self._within(load.attr, first, high - low + 1 + 2 * _OVERREACH)
        return (clear, buffers) if buffers else None

    @contextmanager
    def trusting(self, buffers: Collection[Buffer]) -> Iterator[None]:
        """Load from `buffers` without checks, in a loop that `clearance` has passed."""
        self._trusted = buffers
        yield
        self._trusted = ()

    def _within(self, buffer: Buffer, offset: Reg, length: int = 1) -> Reg:
        """Test that `length` elements from `offset` all lie in `buffer`."""
        distance = offset - self.size(buffer.first, (buffer, "first")) if buffer.first else offset
        return distance.compare("ult", self.size(max(buffer.last - buffer.first + 2 - length, 0), (buffer, length)))

    def _load_nearby(self, buffer: Buffer, pointer: Reg, position: Position, lanes: int) -> Reg:
        """Read the whole stretch that the lanes lie in. Only at the ends of the buffer does that take care."""
        builder, scalar = self.builder, arithmetic.memory_type(buffer.dtype)
        low, span = min(position.pattern), round_up(_span(position), lanes)
        start, first = pointer.offset(low, scalar), self.total(position) + low
        spare = builder.allocate("i8", span * SIZES[scalar])
        with builder.when(~self._within(buffer, first, span), [start]) as edge:
            with builder.loop(0, span) as loop:
                offset = first + loop.index
                source = self.pointer(buffer).offset(self._within(buffer, offset).select(offset, 0), scalar)
                builder.store(spare.offset(loop.index, scalar), builder.load(source, scalar))
            edge.values = [spare]
        return builder.load(edge.values[0], scalar, span).shuffle([lane - low for lane in position.pattern])

    def store(self, buffer: Buffer, address: Expr, value: Reg, frame: Frame) -> None:
        pointer, position = self.locate(buffer, address, frame)
        raw = arithmetic.to_memory(value, buffer.dtype)
        if position.is_uniform:
            self.builder.store(pointer, raw)
        elif _is_consecutive(position):
            if address in self.rising or address in self.later:
                self.builder.prefetch(pointer.offset(self.later.get(address, _AHEAD)), for_writing=True)
            self.builder.store(pointer, raw.splat(frame.lanes), frame.mask)
        else:
            pointers = pointer.offset(self.number(position._replace(parts=()), frame.lanes), raw.scalar)
            self.builder.store(pointers, raw.splat(frame.lanes), frame.mask)


def _overreaches(address: Expr, across: Var) -> bool:
    """Whether lanes are near each other, but not simply consecutive elements that all exist."""
    atoms = [atom for atom in loops.terms_of(address)[0] if across in atom.variables]
    step = step_of(address, across)
    return abs(step) <= NEAR and (step != 1 or atoms != [across])


def _reach(index: Expr) -> tuple[int, int]:
    """Bound an index whose confined parts may be either clamped or left as they are."""
    if index.op == "confine":
        low, high = _reach(index.args[0])
        return min(low, 0), max(high, 0)
    if index.op != "linear":
        return loops.bounds(index)
    ends = [sorted(factor * end for end in _reach(atom)) for atom, factor in zip(index.args, index.attr[0])]
    return index.attr[1] + sum(low for low, _ in ends), index.attr[1] + sum(high for _, high in ends)


def _pitch(pattern: Sequence[int]) -> int:
    """Return the distance between lanes if they are equally spaced, and otherwise 0."""
    gaps = {b - a for a, b in pairwise(pattern)}
    return gaps.pop() if len(gaps) == 1 else 0


def _picked(stretch: Reg, picks: Sequence[int]) -> Reg:
    """Return some lanes. Every fourth is found by transposing squares of four, in steps that all four phases share."""
    lanes, phase = len(picks), picks[0]
    if _pitch(picks) != 4 or lanes % 4 or SIZES[stretch.scalar] != 4:
        return stretch.shuffle(picks)
    quads = range(0, lanes, 4)
    rows = [stretch.shuffle([4 * (quad + row) + at for quad in quads for at in range(4)]) for row in range(4)]
    mixed = [quad + phase // 2 * 2 + at for quad in quads for at in (0, lanes, 1, lanes + 1)]
    paired = [quad + phase % 2 * 2 + at for quad in quads for at in (0, 1, lanes, lanes + 1)]
    return rows[0].shuffle(mixed, rows[1]).shuffle(paired, rows[2].shuffle(mixed, rows[3]))


def _span(position: Position) -> int:
    return max(position.pattern, default=0) - min(position.pattern, default=0) + 1


def _is_consecutive(position: Position) -> bool:
    return (
        position.stride is None and position.spread is None and position.pattern == tuple(range(len(position.pattern)))
    )
