"""The general CPU schedule: nested loops, the innermost in vectors, cut into blocks for the threads."""

from __future__ import annotations

from math import prod

from sporeling.backends.cpu import packing, streams, vectors
from sporeling.backends.cpu.launch import CpuEmitter
from sporeling.backends.llvm import arithmetic, elementary
from sporeling.backends.llvm.builder import Reg
from sporeling.backends.llvm.emitter import is_unrolled
from sporeling.backends.llvm.folds import State
from sporeling.backends.llvm.frames import Frame
from sporeling.backends.llvm.recipes import Launch
from sporeling.base.settings import settings
from sporeling.base.shapes import ceil_div, round_up
from sporeling.compiler.interior import Interior, interior
from sporeling.compiler.nests import (
    crossing,
    is_plain,
    is_repeatable,
    jam,
    jam_windows,
    merge_loops,
    split_reductions,
    step_of,
    unroll_last,
)
from sporeling.ir import loops
from sporeling.ir.loops import Expr, Kernel, Rewriter, Var

_GRAIN = 1 << 16
"""Scalar operations that make a chunk worth handing to another thread."""
_CHUNKS_PER_THREAD = 16
_LONGEST_ROW, _LONGEST_COLUMN = 1 << 14, 128
"""How many elements one running total takes, along vectors and across them."""
_MOST_STREAMS = 16
"""How many long rows the processor's prefetcher can follow side by side."""
_VECTOR_BLOCK = 64
"""The vector loop is cut only at multiples of this, which is also the most lanes that it takes at once."""
_TILE_ROWS, _TILE_ELEMENTS, _STAGE_BYTES = 64, 8192, 1 << 18
"""The size of a transposed tile, and the scratch memory for each tile or kept row."""
_MOST_STAGED = 8
_ROWS_AHEAD = 8


def launches(kernel: Kernel, specialized: bool, is_split: bool = False) -> list[Launch]:
    """Generate the code for `kernel`."""
    kernel = merge_loops(kernel)
    if vectors.has_stubby_rows(kernel):
        kernel = unroll_last(kernel) or kernel
    across = vectors.vector_loop(kernel)
    length = _LONGEST_ROW if across is None else _LONGEST_COLUMN if across.extent <= 512 else _MOST_STREAMS
    passes = None if is_split else split_reductions(kernel, length)
    if passes:
        return [*launches(passes[0], specialized, True), *launches(passes[1], specialized)]
    return [_Nest(jam(kernel, across), across, specialized).launch()]


class _Nest:
    """Writes the loops of one kernel."""

    def __init__(self, kernel: Kernel, across: Var | None, specialized: bool) -> None:
        kernel, self.shifts = jam_windows(kernel) if across and is_repeatable(kernel) else (kernel, [])
        self.expressions, self.across = kernel.expressions(), across
        self.reductions = [expr for expr in self.expressions if expr.op == "reduce"]
        self.loads = [expr for expr in self.expressions if expr.op == "load"]
        totals = [expr for expr in self.reductions if not is_unrolled(expr)]
        self.kernel, self.crossed = crossing(kernel, _MOST_STAGED) if across else (kernel, [])
        is_whole = across and not kernel.serial and all(across in store.address.variables for store in kernel.stores)
        self.interior = interior(self.kernel) if is_whole else None
        self.target, self.owners = self._scattered_row(), 1
        self.indexed = streams.indexed_rows(self.kernel) if across and not (self.shifts or self.crossed) else []
        self.emitter = CpuEmitter(kernel, specialized, 1 if self.shifts else vectors.unroll(totals, self.expressions))
        if across and 4 <= across.extent < self.emitter.width and not (totals or self.emitter.builder.has_masks):
            self.emitter.width, self.emitter.unroll = 4, 1  # Two short vectors that overlap beat a masked store.
        self.builder, scratch = self.emitter.builder, self.emitter.builder.arguments["scratch"]
        self.stages = [scratch.offset(_STAGE_BYTES * number) for number in range(_MOST_STAGED)]
        if across is not None:
            self._keep_rows(across, totals)
        if across is not None and across.extent > self.emitter.width * self.emitter.unroll:
            self.emitter.streamed = streams.down_columns(totals, across, _STAGE_BYTES // 4)
        if not (self.emitter.kept or self.crossed):
            for variant in [self.kernel, *([self.interior.kernel] if self.interior else [])]:
                self.emitter.rising |= streams.rising(variant, specialized)

    def _scattered_row(self) -> Expr | None:
        """Return the row that a scatter of whole rows writes to. Each thread reads all indices, and owns some rows."""
        atoms = loops.terms_of(self.kernel.stores[0].address)[0] if self.kernel.serial and self.across else {}
        return next((atom for atom in atoms if atom.op == "as_index" and self.across not in atom.variables), None)

    def _keep_rows(self, across: Var, totals: list[Expr]) -> None:
        """Have costly values that one pass over a row computes kept for the later passes."""
        passes = [expr for expr in totals if expr.attr.over == (across,)]
        costly = [
            expr
            for expr in loops.walk(arg for total in passes for arg in total.args)
            if expr.op in elementary.FUNCTIONS
        ]
        self.emitter.kept = {
            expr: (stage, across) for expr, stage in zip([x for x in costly if across in x.variables], self.stages)
        }

        if len(self.kernel.loops) > 1:
            following = Rewriter({self.kernel.loops[-2]: self.kernel.loops[-2] + 1})
            places = [(x.attr, following(x.args[0])) for x in self.loads] + [store[:2] for store in self.kernel.stores]
            rows = {buffer: address for buffer, address in places if set(self.kernel.loops[-2:]) <= address.variables}
            self.emitter.upcoming = [row for row in rows.items() if is_plain(row[1], self.kernel.loops)]

    def _blocks(self) -> list[int]:
        """Choose each loop's block size, cutting outer loops first."""
        kernel = self.kernel
        depth = max([loops.volume(set(expr.attr.over) - set(kernel.loops)) for expr in self.reductions], default=1)
        depth *= loops.volume(kernel.stores[0].address.variables - set(kernel.loops))
        work = loops.volume(kernel.loops) * depth * vectors.weight(self.expressions) * (2 if self.crossed else 1)
        wanted, sizes = min(work // _GRAIN, _CHUNKS_PER_THREAD * settings.threads), []
        for variable in kernel.loops:
            is_free = variable not in kernel.serial and all(variable in s.address.variables for s in kernel.stores)
            is_row = any(variable in expr.attr.over for expr in self.reductions)
            size = ceil_div(variable.extent, max(wanted, 1) if is_free and not is_row else 1)
            if variable is self.across and self.target is not None:
                self.owners, size = max(min(wanted, settings.threads), 1), variable.extent
            is_tiled = variable is self.across or (self.crossed and variable is kernel.loops[-2])
            is_jammed = self.shifts and variable is kernel.loops[-2]
            sizes.append(round_up(size, _VECTOR_BLOCK if is_tiled else len(self.shifts) if is_jammed else 1))
            wanted //= ceil_div(variable.extent, sizes[-1])
        return sizes

    def launch(self) -> Launch:
        pairs = list(zip(self.kernel.loops, self._blocks()))
        self.ranges = {variable: self.emitter.next_block(variable.extent, size) for variable, size in reversed(pairs)}
        self.owner = self.emitter.next_digit(self.owners) if self.target is not None else None
        frame = self.emitter.root
        for turn, shift in enumerate(self.shifts):
            frame = frame.bind(shift, self.builder.const(turn))
        self._open(0, frame)
        return self.emitter.launch(self.owners * prod(ceil_div(variable.extent, size) for variable, size in pairs))

    def _open(self, level: int, frame: Frame) -> State:
        """Write the loops from `level` in, and then the stores that belong at that level."""
        kernel = self.kernel
        if self.crossed and level == len(kernel.loops) - 2:
            self._transposing(kernel.loops[-2], kernel.loops[-1], frame)
        elif level < len(kernel.loops) and kernel.loops[level] is self.across:
            self._sweep(kernel.loops[level], *self.ranges[kernel.loops[level]], frame)
        elif self.shifts and level == len(kernel.loops) - 2:
            with self.builder.loop(*self.ranges[kernel.loops[level]], len(self.shifts)) as loop:
                last = self.emitter.size(kernel.loops[level].extent - len(self.shifts))
                self._open(level + 1, frame.bind(kernel.loops[level], loop.index.at_most(last)))
        elif level < len(kernel.loops):
            with self.builder.loop(*self.ranges[kernel.loops[level]]) as loop:
                self._open(level + 1, frame.bind(kernel.loops[level], loop.index))

        def level_of(variables: frozenset[Var]) -> int:
            return max([at + 1 for at, variable in enumerate(kernel.loops) if variable in variables], default=0)

        self.emitter.write([s for s in kernel.stores if level_of(s.address.variables | kernel.serial) == level], frame)
        return []

    def _sweep(self, across: Var, start: Reg, stop: Reg, frame: Frame) -> None:
        """Write the vector loop. If loads overreach their lanes, rows far from their buffers' ends need no checks."""
        emitter = self.emitter

        def body(inner: Frame, _: State) -> State:
            if self.interior is None or inner.mask is not None:
                return self._open(len(self.kernel.loops), inner)
            return self._by_region(self.interior, across, inner)

        for row in [expr for expr in self.reductions if expr.attr.over == (across,)]:
            emitter.value(row, frame)  # These passes come first, and keep what the last one needs.

        if self.indexed:
            self._prefetch_row(across, start, stop, frame)
        if self.target is not None:
            stop = self._is_owned(frame).select(stop, start)
        is_flat = all(map(is_unrolled, self.reductions)) and self.kernel.stores[0].value.op != "running"
        clear = emitter.clearance(self.loads, across, frame) if is_flat else None
        if clear is not None:
            emitter.sweep(across, start, clear[0].select(start, stop), frame, body, plan=[(emitter.width, True)])
            stop = clear[0].select(stop, start)
        with emitter.trusting(clear[1] if clear else ()):
            if not self._may_overlap(across):
                emitter.sweep(across, start, stop, frame, body)
                return
            # Masked stores are slow, so the last vector steps back over the one before instead.
            with self.builder.loop(start, stop, emitter.width) as loop:
                body(frame.bind(across, loop.index.at_most(stop - emitter.width), emitter.width), [])

    def _by_region(self, inside: Interior, across: Var, frame: Frame) -> State:
        """Write one vector's stores twice: for the interior, and for the edges."""
        emitter, builder, outer = self.emitter, self.builder, frame.parent
        assert outer is not None
        first, room = (
            emitter.total(emitter.position(across, frame)),
            emitter.size(max(inside.high - inside.low - frame.lanes + 1, 0)),
        )
        for index, extent in inside.tests:
            room = (
                emitter.total(emitter.position(index, outer))
                .compare("ult", emitter.size(extent, index))
                .select(room, 0)
            )
        is_inside = (first - emitter.size(inside.low)).compare("ult", room)
        for kernel, condition in ((inside.kernel, is_inside), (self.kernel, ~is_inside)):
            with builder.when(condition):
                emitter.take_up(kernel)
                emitter.write(kernel.stores, outer.bind(across, builder.pinned(first), frame.lanes))
        return []

    def _is_owned(self, frame: Frame) -> Reg:
        assert self.target is not None and self.owner is not None
        row = self.emitter.total(self.emitter.position(self.target, frame))
        share = self.emitter.size(ceil_div(self.target.attr, self.owners), "share")
        return (row - self.owner * share).compare("ult", share)

    def _prefetch_row(self, across: Var, start: Reg, stop: Reg, frame: Frame) -> None:
        """Ask for the rows that a later turn of a gather or scatter will touch."""
        emitter, turn = self.emitter, self.kernel.loops[-2]
        assert frame.parent is not None
        ahead = (emitter.total(emitter.position(turn, frame)) + _ROWS_AHEAD).at_most(self.ranges[turn][1] - 1)
        later, stop = frame.parent.bind(turn, ahead), stop.at_most(start + 256)
        with self.builder.loop(
            start, stop if self.target is None else self._is_owned(later).select(stop, 0), 16
        ) as line:
            for buffer, address, is_written in self.indexed:
                self.builder.prefetch(emitter.locate(buffer, address, later.bind(across, line.index))[0], is_written)

    def _may_overlap(self, across: Var) -> bool:
        """Whether computing some elements twice is harmless, and vectors may start anywhere."""
        emitter = self.emitter
        is_aligned = any(expr.op == "quotient" and across in expr.variables for expr in self.expressions)
        has_tail = across.extent > emitter.width and (across.extent % emitter.width or not emitter.specialized)
        return bool(
            has_tail and is_repeatable(self.kernel) and emitter.unroll == 1 and not (is_aligned or self.crossed)
        )

    def _transposing(self, row: Var, across: Var, frame: Frame) -> None:
        """Write the last two loops in tiles, with the crossed loads transposed into scratch memory first."""
        builder, emitter = self.builder, self.emitter
        width = round_up(_TILE_ELEMENTS // min(round_up(row.extent, 8), _TILE_ROWS), _VECTOR_BLOCK)
        columns, pitch = emitter.size(width), emitter.size(width + 8)
        for buffer, address, *_ in self.kernel.stores:
            emitter.later[address] = emitter.size(int(step_of(address, row)) * buffer.dtype.itemsize * _ROWS_AHEAD)
        with builder.loop(*self.ranges[across], columns) as left, builder.loop(*self.ranges[row], _TILE_ROWS) as top:
            bottom, right = (
                (top.index + _TILE_ROWS).at_most(self.ranges[row][1]),
                (left.index + columns).at_most(self.ranges[across][1]),
            )
            corner = frame.bind(row, top.index).bind(across, left.index)
            for load, stage in zip(self.crossed, self.stages):
                scalar = arithmetic.memory_type(load.dtype)
                function = builder.parameter(
                    packing.transpose(scalar, 4 if load.dtype.itemsize == 8 else 8), scalar="ptr"
                )
                source, step = emitter.locate(load.attr, load.args[0], corner)[0], int(step_of(load.args[0], across))
                builder.call(function, source, stage, emitter.size(step), pitch, bottom - top.index, right - left.index)
            with builder.loop(top.index, bottom) as line:
                for load, stage in zip(self.crossed, self.stages):
                    origin = (line.index - top.index) * pitch - left.index
                    emitter.ready[load] = stage.offset(origin, arithmetic.memory_type(load.dtype)), across
                self._sweep(across, left.index, right, frame.bind(row, line.index))
