"""The CPU schedule for wide 3x3 convolutions and their gradients: transform, multiply by points, transform back."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace

from sporeling.backends.cpu import nest, packing, tiles, toom_cook
from sporeling.backends.cpu.launch import CpuEmitter
from sporeling.backends.cpu.roles import step
from sporeling.backends.cpu.winograd_plan import OPERAND_BYTES, RESULT_BYTES, Pattern, Plan
from sporeling.backends.llvm.builder import Reg
from sporeling.backends.llvm.frames import Frame
from sporeling.backends.llvm.recipes import Launch
from sporeling.base import dtypes
from sporeling.base.shapes import ceil_div
from sporeling.compiler.nests import in_two_passes
from sporeling.ir.loops import Buffer, Expr, Kernel, Var

_FLOAT = "float"


def launches(kernel: Kernel, pattern: Pattern, plan: Plan, specialized: bool) -> list[Launch]:
    """Generate the code for a kernel whose product fits `pattern`."""
    assert kernel.product is not None
    share, after = Var(plan.shares), []
    if plan.shares > 1:
        partial, final = in_two_passes(kernel, [kernel.product], [share], lambda product: product)
        kernel, after = replace(partial, product=kernel.product), nest.launches(final, specialized)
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
        self.maps, self.lanes = toom_cook.maps(plan.size), plan.tile.lanes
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
        radices = {v: v.extent for v in pattern.places} | {v: ceil_div(v.extent, plan.size) for v in pattern.cells}
        with self.builder.loop(0, self._patch_count(number)) as loop:
            corner = self._digits(number * self.size(plan.patch_block) + loop.index, radices)
            yield loop.index, corner | {cell: corner[cell] * plan.size for cell in pattern.cells}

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

    def _spread(self, matrix: toom_cook.Matrix, read: Callable[[int, int], Reg], target: Reg, gap: Reg) -> None:
        """Transform a square of vectors, and store the results `gap` apart."""

        def write(i: Reg, j: int, value: Reg) -> None:
            self.builder.store(target.offset(i * (gap * len(matrix)), _FLOAT).offset(gap * j, _FLOAT), value)

        toom_cook.transform(self.builder, matrix, read, write)

    def _square(
        self, load: Expr, start: Mapping[Var, Reg], corner: Mapping[Var, Reg], margin: int
    ) -> tuple[list[Reg], list[Reg]]:
        """Return pointers to the rows of a patch and offsets of its columns. Past the edge they repeat the last."""
        origin = self._address(load, {**start, **{place: corner[place] for place in self.pattern.places}})
        down, right = [
            [
                (corner[cell] + at).at_most(self.size(cell.extent - 1 + margin, cell))
                * self.size(step(load, cell), (load, cell))
                for at in range(self.plan.size + margin)
            ]
            for cell in self.pattern.cells
        ]
        return [origin.offset(offset, _FLOAT) for offset in down], right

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
        start |= {tap: builder.const(2) for tap in self.pattern.taps if self._is_flipped(tap)}
        with self._patches(patches) as (position, corner):
            rows, columns = self._square(self.pattern.roles.left, start, corner, 2)
            with builder.loop(0, length, self.lanes) as at:
                mask = self._mask(at.index, length, bool(plan.channels % self.lanes or plan.channel_block % self.lanes))

                def read(i: int, j: int) -> Reg:
                    return builder.load(rows[i].offset(columns[j] + at.index, _FLOAT), _FLOAT, self.lanes, mask)

                cell = target.offset(position * self.size(plan.left_pitch) + at.index, _FLOAT)
                self._spread(self.maps.data, read, cell, self.size(plan.gaps[0]))

    @contextmanager
    def _panel_vectors(self, width: Reg) -> Iterator[tuple[Reg, Callable[[Reg, Reg], Reg]]]:
        """Loop over the vectors of whole panels, giving the first column and the offset of a step of some depth."""
        columns = self.plan.tile.columns
        with self.builder.loop(0, width, columns) as panel, self.builder.loop(0, columns, self.lanes) as part:
            yield panel.index + part.index, lambda k, steps: panel.index * steps + part.index + k * columns

    def _transform_features(self, columns: Reg, patches: Reg, target: Reg) -> None:
        builder, plan, roles = self.builder, self.plan, self.pattern.roles
        (first, width), count = self._columns(columns), self._patch_count(patches)
        with self._patches(patches) as (position, corner):
            rows, offsets = self._square(roles.right, {roles.column: first}, corner, 0)
            down, right = [
                [corner[cell] + at < self.size(cell.extent, cell) for at in range(plan.size)]
                for cell in self.pattern.cells
            ]
            is_even = self.emitter.specialized and not any(cell.extent % plan.size for cell in self.pattern.cells)
            with self._panel_vectors(width) as (column, slot):
                mask = self._mask(column, width, bool(plan.columns % plan.tile.columns))

                def read(i: int, j: int) -> Reg:
                    value = builder.load(rows[i].offset(offsets[j] + column, _FLOAT), _FLOAT, self.lanes, mask)
                    return value if is_even or not (i or j) else (down[i] & right[j]).select(value, 0.0)

                self._spread(
                    self.maps.results, read, target.offset(slot(position, count), _FLOAT), self.size(plan.gaps[1])
                )

    def _transform_filter(self, columns: Reg, channels: Reg, target: Reg) -> None:
        builder, plan, pattern, weight = self.builder, self.plan, self.pattern, self.pattern.roles.right
        (first, width), (start, length) = self._columns(columns), self._channels(channels)
        column_step, source = (
            step(weight, pattern.roles.column),
            self._address(weight, start | {pattern.roles.column: first}),
        )
        # The taps are packed in the order of memory, so that a transposed filter is read in runs.
        is_tap_major = abs(step(weight, pattern.channel)) < abs(step(weight, pattern.taps[1]))
        table, packed = self.spare, self.spare.offset(8 * (9 * 256 + packing.TABLE_SLACK))

        def line(k: Reg, i: int, j: int) -> Reg:
            return length * (3 * i + j) + k if is_tap_major else k * 9 + (3 * i + j)

        down, right, along = [self.size(step(weight, variable)) for variable in (*pattern.taps, pattern.channel)]
        with builder.loop(0, length) as k:
            for i, j in [(i, j) for i in range(3) for j in range(3)]:
                builder.store(table.offset(line(k.index, i, j), "i64"), k.index * along + (down * i + right * j))
        pack = builder.parameter(packing.pack(plan.tile, column_step == 1), scalar="ptr")
        builder.call(pack, source, packed, table, width, self.size(column_step), length * 9)
        flips = [self._is_flipped(tap) for tap in pattern.taps]
        with builder.loop(0, length) as k, self._panel_vectors(width) as (_, slot):

            def read(i: int, j: int) -> Reg:
                tap = line(k.index, 2 - i if flips[0] else i, 2 - j if flips[1] else j)
                return builder.load(packed.offset(slot(tap, length * 9), _FLOAT), _FLOAT, self.lanes)

            self._spread(self.maps.filter, read, target.offset(slot(k.index, length), _FLOAT), self.size(plan.gaps[1]))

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
            builder.call(function, *operands, self.scratch, *sizes, rows, pitch, steps, depth.index - first)
        if plan.is_gradient:
            start, length = self._channels(row)
            with builder.loop(0, length) as k:
                corner = start | {share: part, self.pattern.channel: start[self.pattern.channel] + k.index}
                corner |= dict.fromkeys(self.pattern.taps, builder.const(0))
                self._finish(self.maps.filter, k.index * pitch, column, corner, self.pattern.taps)
        else:
            with self._patches(row) as (position, corner):
                self._finish(self.maps.results, position * pitch, column, corner, self.pattern.cells)
        return emitter.launch(plan.groups * plan.column_blocks * plan.row_blocks * plan.shares)

    def _finish(
        self, matrix: toom_cook.Matrix, row: Reg, columns: Reg, corner: Mapping[Var, Reg], axes: tuple[Var, Var]
    ) -> None:
        """Transform one row of the result block back into a square over `axes`, and run the epilogue on that."""
        builder, (first, width), side = self.builder, self._columns(columns), len(matrix[0])
        gap, pitch = self.size(self.plan.gaps[2]), self.size(self.plan.column_block)
        with builder.loop(0, width, self.lanes) as at:
            source = self.scratch.offset(row + at.index, _FLOAT)

            def read(i: int, j: int) -> Reg:
                return builder.load(source.offset(gap * (i * len(matrix) + j), _FLOAT), _FLOAT, self.lanes)

            self._spread(toom_cook.transposed(matrix), read, self.spare.offset(at.index, _FLOAT), pitch)
        down, right = [(self.size(axis.extent, axis) - corner[axis]).at_most(side) for axis in axes]
        frame = self._bound({variable: value for variable, value in corner.items() if variable not in axes})
        with builder.loop(0, down) as i, builder.loop(0, right) as j:
            frame = self._bound({axes[0]: corner[axes[0]] + i.index, axes[1]: corner[axes[1]] + j.index}, frame)
            line = self.spare.offset((i.index * side + j.index) * pitch - first, _FLOAT)
            self.emitter.finish_row(self.kernel, self.pattern.roles.column, first, first + width, frame, line)
