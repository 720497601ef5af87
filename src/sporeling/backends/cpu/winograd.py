"""The CPU schedule for wide convolutions and their gradients: transform, multiply by points, transform back."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import cache, partial, reduce
from itertools import product
from operator import add, or_

from sporeling.backends.cpu import nest, packing, tiles, toom_cook
from sporeling.backends.cpu.launch import CpuEmitter
from sporeling.backends.cpu.roles import epilogue_streams, step
from sporeling.backends.cpu.target import OWN_CACHE_BYTES
from sporeling.backends.cpu.winograd_plan import OPERAND_BYTES, RESULT_BYTES, Pattern, Plan
from sporeling.backends.llvm.builder import Reg
from sporeling.backends.llvm.frames import Frame
from sporeling.backends.llvm.recipes import Launch
from sporeling.base import dtypes
from sporeling.base.shapes import ceil_div
from sporeling.compiler.nests import in_two_passes, step_of
from sporeling.ir import loops
from sporeling.ir.loops import Buffer, Expr, Kernel, Var

_FLOAT = "float"


def launches(kernel: Kernel, pattern: Pattern, plan: Plan, specialized: bool) -> list[Launch]:
    """Generate the code for a kernel whose product fits `pattern`."""
    assert kernel.product is not None
    share, after = Var(plan.shares), []
    if plan.shares > 1:
        parts, final = in_two_passes(kernel, [kernel.product], [share], lambda total: total)
        kernel, after = replace(parts, product=kernel.product), nest.launches(final, specialized)
    before, ready = [], []
    for side, (blocks, sharers) in enumerate(
        [(plan.row_blocks, plan.column_blocks), (plan.column_blocks, plan.row_blocks)]
    ):
        length = plan.groups * blocks * plan.depth_blocks * plan.points * plan.gaps[side]
        ready.append(Buffer(dtypes.float32, length - 1) if sharers > 1 else None)
        if ready[side] is not None:
            writer = _Writer(kernel, pattern, plan, specialized)
            depth, own = writer.emitter.next_digit(plan.depth_blocks), writer.emitter.next_digit(blocks)
            writer.transform_operand(side, own, depth, writer.stored_block(side, ready[side], own, depth))
            before.append(writer.emitter.launch(plan.groups * blocks * plan.depth_blocks))
    return [*before, _Writer(kernel, pattern, plan, specialized).multiply(ready, share), *after]


class _Writer:
    """Writes one kernel. Side 0 is the image, and side 1 the filter or, for a weight gradient, the features."""

    def __init__(self, kernel: Kernel, pattern: Pattern, plan: Plan, specialized: bool) -> None:
        self.kernel, self.pattern, self.plan = kernel, pattern, plan
        self.emitter = CpuEmitter(kernel, specialized)
        self.builder, self.size = self.emitter.builder, self.emitter.size
        self.maps, self.lanes = [toom_cook.maps(axis) for axis in plan.axes], plan.tile.lanes
        self.group = self.emitter.next_digit(plan.groups) if plan.groups > 1 else self.builder.const(0)
        self.root = self.emitter.root
        self.root = self._bound(
            self._digits(self.group, {variable: variable.extent for variable in pattern.roles.batch})
        )
        self.scratch = self.builder.arguments["scratch"]
        self.spare = self.scratch.offset(RESULT_BYTES + 2 * OPERAND_BYTES)

    def stored_block(self, side: int, buffer: Buffer | None, own: Reg, depth: Reg) -> Reg:
        """Return where a transformed block of an operand is."""
        if buffer is None:
            return self.scratch.offset(RESULT_BYTES + side * OPERAND_BYTES)
        number = (own * self.size(self.plan.depth_blocks) + depth) * self.size(self.plan.groups) + self.group
        return self.emitter.pointer(buffer).offset(number * self.size(self.plan.points * self.plan.gaps[side]), _FLOAT)

    def _block(self, number: Reg, length: int, extent: int) -> tuple[Reg, Reg]:
        start = number * self.size(length)
        return start, (self.size(extent) - start).at_most(self.size(length))

    def _digits(self, number: Reg, radices: Mapping[Var, int]) -> dict[Var, Reg]:
        digits = {}
        for variable, radix in reversed(list(radices.items())):
            base = self.size(radix)
            digits[variable], number = number % base, number // base
        return digits

    def _channels(self, number: Reg) -> tuple[dict[Var, Reg], Reg]:
        """Return where a block of channels starts, and its length."""
        pattern, plan = self.pattern, self.plan
        radices = {v: v.extent for v in pattern.layers} | {pattern.channel: ceil_div(plan.channels, plan.channel_block)}
        start = self._digits(number, radices)
        start[pattern.channel], length = self._block(start[pattern.channel], plan.channel_block, plan.channels)
        return start, length

    def _columns(self, number: Reg) -> tuple[Reg, Reg]:
        return self._block(number, self.plan.column_block, self.plan.columns)

    def _patch_count(self, number: Reg) -> Reg:
        return self._block(number, self.plan.patch_block, self.plan.patches)[1]

    @contextmanager
    def _patches(self, number: Reg) -> Iterator[tuple[Reg, dict[Var, Reg]]]:
        """Loop over a block of patches, giving each one's position in the block and its first window."""
        pattern, plan = self.pattern, self.plan
        sizes = {cell: axis.size for cell, axis in zip(pattern.cells, plan.axes)}
        radices = {v: v.extent for v in pattern.places} | {v: ceil_div(v.extent, size) for v, size in sizes.items()}
        with self.builder.loop(0, self._patch_count(number)) as loop:
            corner = self._digits(number * self.size(plan.patch_block) + loop.index, radices)
            yield loop.index, corner | {cell: corner[cell] * size for cell, size in sizes.items()}

    def _bound(self, values: Mapping[Var, Reg], frame: Frame | None = None) -> Frame:
        frame = frame or self.root
        for variable, value in values.items():
            frame = frame.bind(variable, value)
        return frame

    def _address(self, load: Expr, values: Mapping[Var, Reg]) -> Reg:
        """Return where `load` reads when its other variables are 0."""
        frame = self._bound(
            dict.fromkeys(load.variables - set(self.pattern.roles.batch), self.builder.const(0)) | dict(values)
        )
        return self.emitter.locate(load.attr, load.args[0], frame)[0]

    def _mask(self, at: Reg, length: Reg, is_ragged: bool) -> Reg | None:
        if self.emitter.specialized and not is_ragged:
            return None
        return self.builder.vector(range(self.lanes), "i32") < (length - at).convert("trunc", "i32")

    def _spread(self, matrices: Sequence[toom_cook.Matrix], read: toom_cook.Read, target: Reg, gap: Reg) -> None:
        """Transform a box of vectors, and store the results `gap` apart."""

        def write(line: Reg, at: int, value: Reg) -> None:
            start = target.offset(line * (gap * len(matrices[-1])), _FLOAT)
            self.builder.store(start.offset(gap * at, _FLOAT), value)

        toom_cook.transform(self.builder, matrices, read, write)

    def _table(self, axes: Sequence[Sequence[Reg]], combine: Callable[[Reg, Reg], Reg]) -> Callable[[Reg], Reg]:
        """Combine one entry of each axis in all ways, and return the function that looks one up by position."""
        builder, entries = self.builder, [reduce(combine, parts, self.builder.const(0)) for parts in product(*axes)]
        table = builder.allocate("i64", len(entries))
        for at, value in enumerate(entries):
            builder.store(table.offset(at, "i64"), value)
        return cache(partial(packing.entry, builder, table))

    def _box(
        self, load: Expr, start: Mapping[Var, Reg], corner: Mapping[Var, Reg], has_margin: bool
    ) -> Callable[[Reg, Reg | None, int, Reg], Reg]:
        """Return a `Read` of a patch that first takes a channel and a mask. Past an edge it repeats the last."""
        origin = self._address(load, {**start, **{place: corner[place] for place in self.pattern.places}})
        offsets = []
        for cell, axis in zip(self.pattern.cells, self.plan.axes):
            axis = axis if has_margin else axis._replace(taps=1, stride=1)
            last = self.size(axis._replace(size=cell.extent).points - 1, cell)
            pitch = self.size(step(load, cell) // axis.stride, (load, cell))
            offsets.append([(corner[cell] * axis.stride + at).at_most(last) * pitch for at in range(axis.points)])
        others, following = self._table(offsets[1:], add), pitch * (axis.size * axis.stride)
        lines = [origin.offset(offset, _FLOAT) for offset in offsets[0]]

        def read(channel: Reg, mask: Reg | None, line: int, position: Reg) -> Reg:
            cell = lines[line].offset(others(position) + channel, _FLOAT)
            if load.attr.nbytes > OWN_CACHE_BYTES:
                self.builder.prefetch(cell.offset(following, _FLOAT))
            return self.builder.load(cell, _FLOAT, self.lanes, mask)

        return read

    def transform_operand(self, side: int, own: Reg, depth: Reg, target: Reg) -> None:
        if side == 0:
            self._transform_image(*((depth, own) if self.plan.is_gradient else (own, depth)), target)
        elif self.plan.is_gradient:
            self._transform_features(own, depth, target)
        else:
            self._transform_filter(own, depth, target)

    def _is_flipped(self, tap: Var) -> bool:
        return step(self.pattern.roles.left, tap) < 0

    def _transform_image(self, patches: Reg, channels: Reg, target: Reg) -> None:
        builder, plan, (start, length) = self.builder, self.plan, self._channels(channels)
        start |= {tap: builder.const(tap.extent - 1) for tap in self.pattern.taps if self._is_flipped(tap)}
        with self._patches(patches) as (position, corner):
            read = self._box(self.pattern.roles.left, start, corner, has_margin=True)
            with builder.loop(0, length, self.lanes) as at:
                mask = self._mask(at.index, length, bool(plan.channels % self.lanes or plan.channel_block % self.lanes))
                cell = target.offset(position * self.size(plan.left_pitch) + at.index, _FLOAT)
                matrices = [maps.data for maps in self.maps]
                self._spread(matrices, partial(read, at.index, mask), cell, self.size(plan.gaps[0]))

    @contextmanager
    def _panel_vectors(self, width: Reg) -> Iterator[tuple[Reg, Callable[[Reg, Reg], Reg]]]:
        """Loop over the vectors of whole panels, giving the first column and the offset of a step of some depth."""
        columns = self.plan.tile.columns
        with self.builder.loop(0, width, columns) as panel, self.builder.loop(0, columns, self.lanes) as part:
            yield panel.index + part.index, lambda k, steps: panel.index * steps + part.index + k * columns

    def _transform_features(self, columns: Reg, patches: Reg, target: Reg) -> None:
        plan, roles = self.plan, self.pattern.roles
        (first, width), count = self._columns(columns), self._patch_count(patches)
        with self._patches(patches) as (position, corner):
            read_any = self._box(roles.right, {roles.column: first}, corner, has_margin=False)
            cells = list(zip(self.pattern.cells, plan.axes))
            is_even = self.emitter.specialized and not any(cell.extent % axis.size for cell, axis in cells)
            # An entry is negative where the patch reaches past the edge.
            room = [
                [self.size(cell.extent - 1, cell) - corner[cell] - at for at in range(axis.size)]
                for cell, axis in cells
            ]
            other_room = None if is_even else self._table(room[1:], or_)
            with self._panel_vectors(width) as (column, slot):
                mask = self._mask(column, width, bool(plan.columns % plan.tile.columns))

                def read(line: int, place: Reg) -> Reg:
                    value = read_any(column, mask, line, place)
                    return ((room[0][line] | other_room(place)) >= 0).select(value, 0.0) if other_room else value

                cell = target.offset(slot(position, count), _FLOAT)
                self._spread([maps.results for maps in self.maps], read, cell, self.size(plan.gaps[1]))

    def _transform_filter(self, columns: Reg, channels: Reg, target: Reg) -> None:
        builder, plan, pattern, weight = self.builder, self.plan, self.pattern, self.pattern.roles.right
        (first, width), (start, length) = self._columns(columns), self._channels(channels)
        source = self._address(weight, start | {pattern.roles.column: first})
        taps, column_step = [builder.const(0)], step(weight, pattern.roles.column)
        for tap in pattern.taps:
            pitch = self.size(step(weight, tap))
            taps = [offset + pitch * turn for offset in taps for turn in range(tap.extent)]
        # The taps are packed in the order of memory, so that a transposed filter is read in runs.
        is_tap_major = abs(step(weight, pattern.channel)) < abs(step(weight, pattern.taps[-1]))
        table, packed, depth = self.spare, self.spare.offset(OPERAND_BYTES), length * len(taps)

        def line(k: Reg, tap: Reg | int) -> Reg:
            return length * tap + k if is_tap_major else k * len(taps) + tap

        with builder.loop(0, length) as k:
            along = k.index * self.size(step(weight, pattern.channel))
            for number, offset in enumerate(taps):
                builder.store(table.offset(line(k.index, number), "i64"), along + offset)
        pack = builder.parameter(packing.pack(plan.tile, column_step == 1), scalar="ptr")
        builder.call(pack, source, packed, table, width, self.size(column_step), depth)
        matrices = [
            tuple([row[::-1] for row in maps.filter]) if self._is_flipped(tap) else maps.filter
            for tap, maps in zip(pattern.taps, self.maps)
        ]
        with builder.loop(0, length) as k, self._panel_vectors(width) as (_, slot):

            def read(row: int, place: Reg) -> Reg:
                start = packed.offset(slot(line(k.index, place), depth), _FLOAT)
                down = line(builder.const(0), row * len(taps) // pattern.taps[0].extent) * plan.tile.columns
                return builder.load(start.offset(down, _FLOAT), _FLOAT, self.lanes)

            self._spread(matrices, read, target.offset(slot(k.index, length), _FLOAT), self.size(plan.gaps[1]))

    def _upcoming(self, is_packed_here: bool, columns: Reg, channels: Reg) -> tiles.Upcoming:
        """Return the rows of the filter that follow those just packed, in this chunk or in the thread's next."""
        builder, weight, column = self.builder, self.pattern.roles.right, self.pattern.roles.column
        if not (is_packed_here and step(weight, column) == 1):
            return tiles.Upcoming(self.spare, self.spare, builder.const(0))
        is_last = channels + 1 >= self.size(self.plan.depth_blocks)
        start = self._channels(is_last.select(builder.const(0), channels + 1))[0]
        first = self._columns(columns + is_last.select(self.emitter.direction(), 0))[0]
        count = self._channels(channels)[1] * loops.volume(self.pattern.taps)
        return tiles.Upcoming(self._address(weight, start | {column: first}), self.spare, count)

    def multiply(self, ready: list[Buffer | None], share: Var) -> Launch:
        """Write the kernel that makes a block of the result, from operands that may be `ready` in memory."""
        builder, plan, emitter = self.builder, self.plan, self.emitter
        column, row, part = [emitter.next_digit(count) for count in (plan.column_blocks, plan.row_blocks, plan.shares)]
        first, count = self._block(part, ceil_div(plan.depth_blocks, plan.shares), plan.depth_blocks)
        pitch = (self._columns(column)[1] + plan.tile.columns - 1) // plan.tile.columns * plan.tile.columns
        function = builder.parameter(tiles.multiply_stack(plan.tile, plan.is_gradient), scalar="ptr")
        with builder.loop(first, first + count) as depth:
            operands = [
                self.stored_block(side, ready[side], own, depth.index) for side, own in enumerate((row, column))
            ]
            for side, own in enumerate((row, column)):
                if ready[side] is None:
                    self.transform_operand(side, own, depth.index, operands[side])
            if plan.is_gradient:
                rows, steps = self._channels(row)[1], self._patch_count(depth.index)
            else:
                rows, steps = self._patch_count(row), self._channels(depth.index)[1]
            sizes = [self.size(size) for size in (plan.points, *plan.gaps, plan.left_pitch)]
            builder.call(
                function,
                *operands,
                self.scratch,
                *sizes,
                rows,
                pitch,
                steps,
                depth.index - first,
                *self._upcoming(ready[1] is None and not plan.is_gradient, column, depth.index),
            )
        if plan.is_gradient:
            start, length = self._channels(row)
            with builder.loop(0, length) as k:
                corner = start | {share: part, self.pattern.channel: start[self.pattern.channel] + k.index}
                corner |= dict.fromkeys(self.pattern.taps, builder.const(0))
                self._finish([maps.filter for maps in self.maps], k.index * pitch, column, corner, self.pattern.taps)
        else:
            with self._patches(row) as (position, corner):
                self._finish([maps.results for maps in self.maps], position * pitch, column, corner, self.pattern.cells)
        return emitter.launch(plan.groups * plan.column_blocks * plan.row_blocks * plan.shares)

    def _finish(
        self, matrices: list[toom_cook.Matrix], row: Reg, columns: Reg, corner: Mapping[Var, Reg], axes: Sequence[Var]
    ) -> None:
        """Transform one row of the result block back into a box over `axes`, and run the epilogue on that."""
        builder, (first, width) = self.builder, self._columns(columns)
        gap, pitch = self.size(self.plan.gaps[2]), self.size(self.plan.column_block)
        sides = {axis: len(matrix[0]) for axis, matrix in zip(axes, matrices)}
        with builder.loop(0, width, self.lanes) as at:
            source = self.scratch.offset(row + at.index, _FLOAT)

            self._prefetch_box(self._bound({**corner, self.pattern.roles.column: first + at.index}), sides)

            def read(line: int, place: Reg) -> Reg:
                down = gap * (line * self.plan.points // len(matrices[0]))
                return builder.load(source.offset(gap * place, _FLOAT).offset(down, _FLOAT), _FLOAT, self.lanes)

            self._spread(list(map(toom_cook.transposed, matrices)), read, self.spare.offset(at.index, _FLOAT), pitch)
        frame = self._bound({variable: value for variable, value in corner.items() if variable not in axes})
        with ExitStack() as nest:
            place = builder.const(0)
            for axis, side in sides.items():
                loop = nest.enter_context(builder.loop(0, (self.size(axis.extent, axis) - corner[axis]).at_most(side)))
                frame, place = frame.bind(axis, corner[axis] + loop.index), place * side + loop.index
            line = self.spare.offset(place * pitch - first, _FLOAT)
            self.emitter.finish_row(self.kernel, self.pattern.roles.column, first, first + width, frame, line)

    def _prefetch_box(self, corner: Frame, sides: Mapping[Var, int]) -> None:
        """Ask for what the epilogue will touch."""
        for buffer, address, is_written in [x for x in epilogue_streams(self.kernel, self.pattern.roles) if x.is_far]:
            cells = [self.emitter.locate(buffer, address, corner)[0]]
            for axis, side in sides.items():
                pitch = self.size(int(step_of(address, axis)) * buffer.dtype.itemsize, (buffer, axis))
                cells = [cell.offset(pitch * turn) for cell in cells for turn in range(side)]
            for cell in cells:
                self.builder.prefetch(cell, is_written)
