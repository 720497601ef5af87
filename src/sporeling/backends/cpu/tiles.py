"""The register-tiled multiplication that serves every matrix product and convolution.

The left operand is read where it lies, one broadcast element at a time, through tables of row and depth offsets;
that is what lets a convolution run without an unfolded copy. The right operand is packed into panels.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import NamedTuple

from sporeling.backends.cpu import target
from sporeling.backends.llvm.builder import SIZES, Builder, Reg
from sporeling.base.shapes import round_up

MOST_ROWS = MOST_DEPTH = 2048
"""The lengths of the offset tables."""
BLOCK_BYTES = 1 << 20
"""The room for the result block, which starts the scratch memory, and for the panels."""


class Tile(NamedTuple):
    """`rows` by `vectors` registers, of `lanes` elements of type `scalar` each."""

    scalar: str
    lanes: int
    rows: int
    vectors: int

    @property
    def columns(self) -> int:
        return self.lanes * self.vectors


def choose_tile(scalar: str, columns: int) -> Tile:
    """Return the tile that covers `columns` fastest. Narrow tiles waste fewer lanes but load more per product."""
    machine = target.current()
    lanes = machine.vector_bytes // SIZES[scalar]
    options = [(6, 2, 1.0), (4, 3, 1.03), (8, 1, 1.4)]
    if machine.registers == 32:
        options = [(6, 4, 1.0), (8, 3, 1.01), (8, 2, 1.1), (8, 1, 1.6)]
    rows, vectors, _ = min(options, key=lambda option: round_up(columns, option[1] * lanes) * option[2])
    return Tile(scalar, lanes, rows, vectors)


def walk(steps: Sequence[tuple[int, int]]) -> list[int]:
    """Encode nested loops, given as (extent, stride) from the outermost, for `_fill` to follow."""
    return [len(steps) or 1, *[number for step in reversed(steps or [(1, 0)]) for number in step]]


@contextmanager
def runs(builder: Builder, start: Reg, stop: Reg, length: Reg) -> Iterator[tuple[Reg, Reg, Reg]]:
    """Loop over the rows of `length` that `start` to `stop` touches, giving the row and the part of it covered."""
    with builder.loop(start // length, (stop + length - 1) // length) as loop:
        origin = loop.index * length
        yield loop.index, (start - origin).at_least(0), (stop - origin).at_most(length)


def _fill(builder: Builder, table: Reg, encoded: Reg, start: Reg, stop: Reg) -> None:
    """Write the offsets of positions `start` to `stop` of a `walk`."""

    def word(position: Reg | int) -> Reg:
        return builder.load(encoded.offset(position, "i64"), "i64", invariant=True)

    with runs(builder, start, stop, word(1)) as (row, first, last):
        with builder.loop(3, word(0) * 2 + 1, 2, [row, builder.const(0)]) as axis:
            rest, offset = axis.values
            axis.values = [rest // word(axis.index), offset + rest % word(axis.index) * word(axis.index + 1)]
        destination = table.offset(row * word(1) - start, "i64")
        with builder.loop(first, last) as loop:
            builder.store(destination.offset(loop.index, "i64"), axis.values[1] + loop.index * word(2))


def transposed(vectors: Sequence[Reg]) -> list[Reg]:
    """Transpose as many vectors as each has lanes."""
    lanes, result = len(vectors), list(vectors)
    distance = lanes // 2
    while distance:
        low = [lane if not lane & distance else lanes + lane - distance for lane in range(lanes)]
        high = [lane + distance if not lane & distance else lanes + lane for lane in range(lanes)]
        for row in [row for row in range(lanes) if not row & distance]:
            a, b = result[row], result[row + distance]
            result[row], result[row + distance] = a.shuffle(low, b), a.shuffle(high, b)
        distance //= 2
    return result


def accumulate(
    builder: Builder, tile: Tile, rows: Sequence[Reg], offsets: Reg, panel: Reg, depth: Reg, totals: list[Reg]
) -> list[Reg]:
    """Add `depth` outer products to a tile. Step `k` reads each row at `offsets[k]`."""
    start = builder.const(0)
    for unroll, stop in ((4, depth & -4), (1, depth)):
        with builder.loop(start, stop, unroll, totals) as loop:
            for turn in range(unroll):
                offset = builder.load(offsets.offset(loop.index, "i64").offset(turn, "i64"), "i64")
                line = panel.offset(loop.index * tile.columns, tile.scalar).offset(turn * tile.columns, tile.scalar)
                right = [
                    builder.load(line.offset(v * tile.lanes, tile.scalar), tile.scalar, tile.lanes)
                    for v in range(tile.vectors)
                ]
                totals = []
                for row in rows:
                    left = builder.load(row.offset(offset, tile.scalar), tile.scalar)
                    totals += [
                        builder.fma(left, vector, loop.values[len(totals) + v]) for v, vector in enumerate(right)
                    ]
                loop.values = totals
        start, totals = stop, loop.values
    return totals


class _Multiplication:
    """Writes `multiply`."""

    def __init__(self, tile: Tile, is_row_major: bool) -> None:
        names = ("first_row", "rows", "columns", "column_step", "start", "stop", "depth_block", "is_packed")
        pointers = ("left", "right", "row_walk", "left_walk", "right_walk", "scratch")
        builder = self.builder = Builder(**dict.fromkeys(pointers, "ptr"), **dict.fromkeys(names, "i64"))
        self.tile, given = tile, builder.arguments
        self.columns, self.right = given["columns"], given["right"]
        self.block, self.panels = given["scratch"], given["scratch"].offset(BLOCK_BYTES)
        self.row_offsets = self.panels.offset(BLOCK_BYTES)
        self.left_offsets = self.row_offsets.offset(MOST_ROWS, "i64")
        self.right_offsets = self.left_offsets.offset(MOST_DEPTH, "i64")
        _fill(builder, self.row_offsets, given["row_walk"], given["first_row"], given["first_row"] + given["rows"])
        with builder.loop(given["start"], given["stop"], given["depth_block"]) as loop:
            depth = (given["stop"] - loop.index).at_most(given["depth_block"])
            with builder.when(given["is_packed"].equals(0)):
                _fill(builder, self.left_offsets, given["left_walk"], loop.index, loop.index + depth)
                _fill(builder, self.right_offsets, given["right_walk"], loop.index, loop.index + depth)
                if is_row_major:
                    self._pack_rows(depth)
                else:
                    self._pack_columns(depth, given["column_step"])
            self._sweep(given["left"], given["rows"], depth, loop.index > given["start"])

    def _entry(self, table: Reg, position: Reg) -> Reg:
        return self.builder.load(table.offset(position, "i64"), "i64")

    def _slot(self, column: Reg, k: Reg, depth: Reg) -> Reg:
        """Return where step `k` of the panel that starts at `column` is packed."""
        return self.panels.offset(column * depth + k * self.tile.columns, self.tile.scalar)

    def _pack_rows(self, depth: Reg) -> None:
        builder, tile = self.builder, self.tile
        whole = self.columns // tile.columns * tile.columns
        with builder.loop(0, depth) as k:
            line = self.right.offset(self._entry(self.right_offsets, k.index), tile.scalar)
            for start, stop, is_masked in ((0, whole, False), (whole, self.columns, True)):
                with builder.loop(start, stop, tile.columns) as panel:
                    left = (self.columns - panel.index).convert("trunc", "i32")
                    for at in range(0, tile.columns, tile.lanes):
                        mask = builder.vector(range(at, at + tile.lanes), "i32") < left if is_masked else None
                        vector = builder.load(line.offset(panel.index + at, tile.scalar), tile.scalar, tile.lanes, mask)
                        builder.store(self._slot(panel.index, k.index, depth).offset(at, tile.scalar), vector)

    def _pack_columns(self, depth: Reg, step: Reg) -> None:
        """Pack an operand whose columns lie apart, by transposing wherever consecutive steps are neighbours."""
        builder, tile = self.builder, self.tile
        lanes = min(tile.lanes, 8)
        with builder.loop(0, self.columns, tile.columns) as panel, builder.loop(0, tile.columns, lanes) as part:
            columns = [(panel.index + part.index + lane).at_most(self.columns - 1) for lane in range(lanes)]
            lines = [self.right.offset(column * step, tile.scalar) for column in columns]
            with builder.loop(0, depth, lanes) as k:
                stop = (k.index + lanes).at_most(depth)
                offsets = builder.load(self.right_offsets.offset(k.index, "i64"), "i64", lanes)
                is_broken = (offsets - offsets.lane(0)).compare("ne", builder.vector(range(lanes), "i64")).any()
                is_broken = is_broken | (stop < k.index + lanes)
                with builder.when(~is_broken):
                    square = [
                        builder.load(line.offset(offsets.lane(0), tile.scalar), tile.scalar, lanes) for line in lines
                    ]
                    slot = self._slot(panel.index, k.index, depth).offset(part.index, tile.scalar)
                    for turn, vector in enumerate(transposed(square)):
                        builder.store(slot.offset(turn * tile.columns, tile.scalar), vector)
                with builder.loop(k.index, is_broken.select(stop, k.index)) as single:
                    offset = self._entry(self.right_offsets, single.index)
                    slot = self._slot(panel.index, single.index, depth).offset(part.index, tile.scalar)
                    for lane, line in enumerate(lines):
                        builder.store(
                            slot.offset(lane, tile.scalar), builder.load(line.offset(offset, tile.scalar), tile.scalar)
                        )

    def _sweep(self, left: Reg, rows: Reg, depth: Reg, continues: Reg) -> None:
        builder, tile = self.builder, self.tile
        pitch = (self.columns + tile.columns - 1) // tile.columns * tile.columns
        with builder.loop(0, rows, tile.rows) as row:
            # Rows past the end repeat the last one; their results are never read.
            numbers = [(row.index + turn).at_most(rows - 1) for turn in range(tile.rows)]
            lines = [left.offset(self._entry(self.row_offsets, number), tile.scalar) for number in numbers]
            with builder.loop(0, self.columns, tile.columns) as column:
                corner = self.block.offset(row.index * pitch + column.index, tile.scalar)
                cells = [
                    corner.offset(pitch * turn, tile.scalar).offset(at, tile.scalar)
                    for turn in range(tile.rows)
                    for at in range(0, tile.columns, tile.lanes)
                ]
                with builder.when(continues, [builder.const(0, tile.scalar, tile.lanes)] * len(cells)) as start:
                    start.values = [builder.load(cell, tile.scalar, tile.lanes) for cell in cells]
                panel = self.panels.offset(column.index * depth, tile.scalar)
                for cell, total in zip(
                    cells, accumulate(builder, tile, lines, self.left_offsets, panel, depth, start.values)
                ):
                    builder.store(cell, total)


@cache
def multiply(tile: Tile, is_row_major: bool) -> str:
    """Return the code of a function that leaves a block of a product at the start of the scratch memory.

    The block's rows are padded to whole tiles. `is_row_major` says that the right operand's columns are adjacent.
    Its arguments are `left, right, row_walk, left_walk, right_walk, scratch, first_row, rows, columns, column_step,
    start, stop, depth_block, is_packed`: the last says that the previous call left the right panels ready.
    """
    return _Multiplication(tile, is_row_major).builder.text()
