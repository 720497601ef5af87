"""Multiplies one block of a product, straight from the operands.

The left operand is read where it lies, one broadcast element at a time, through tables of row and depth offsets;
that is what lets a convolution run without an unfolded copy. The right operand is packed into panels.
"""

from __future__ import annotations

from functools import cache, reduce
from operator import and_

from sporeling.backends.cpu.packing import TABLE_SLACK, entry, fill_offsets
from sporeling.backends.cpu.tiles import Tile, Upcoming, multiply_row, prefetch_columns
from sporeling.backends.llvm.builder import Builder, Reg

MOST_ROWS = MOST_DEPTH = 2048
BLOCK_BYTES = 1 << 20
"""The room for the result block, which starts the scratch memory, and for the panels."""
_STRIP, _GROUP = 8, 16
"""The room for one step of a packed strip of rows, and how many steps are packed side by side."""


@cache
def multiply(tile: Tile, packs_left: bool) -> str:
    """Return the code of a function that leaves a block of a product at the start of the scratch memory.

    The block's rows are padded to whole tiles. The arguments are `left, right, row_walk, left_walk, right_walk, pack,
    scratch, first_row, rows, columns, column_step, start, stop, depth_block, is_packed, onward, streams, written,
    touched`. `is_packed` says that the previous call left the right panels ready, and `onward`, unless it is 0, how far
    from `right` the next call's lies. `streams` holds the first row and the row step of `touched` arrays to prefetch
    for the epilogue, which writes the first so many. With `packs_left`, each tile's rows are first copied side by
    side, which pays when they are neighbours and the depth steps are far apart.
    """
    pointers = ("left", "right", "row_walk", "left_walk", "right_walk", "pack", "scratch")
    numbers = ("first_row", "rows", "columns", "column_step", "start", "stop", "depth_block", "is_packed", "onward")
    hints = {"streams": "ptr", "written": "i64", "touched": "i64"}
    builder = Builder(**dict.fromkeys(pointers, "ptr"), **dict.fromkeys(numbers, "i64"), **hints)
    given, scalar = builder.arguments, tile.scalar
    rows, columns, panels = given["rows"], given["columns"], given["scratch"].offset(BLOCK_BYTES)
    row_offsets, left_offsets, right_offsets, later_offsets, strips = [
        panels.offset(BLOCK_BYTES + 8 * (MOST_DEPTH + TABLE_SLACK) * table) for table in range(5)
    ]
    pitch = (columns + tile.columns - 1) // tile.columns * tile.columns
    fill_offsets(builder, row_offsets, given["row_walk"], given["first_row"], given["first_row"] + rows)
    with builder.loop(given["start"], given["stop"], given["depth_block"]) as block:
        depth = (given["stop"] - block.index).at_most(given["depth_block"])
        with builder.when(given["is_packed"].equals(0)):
            fill_offsets(builder, left_offsets, given["left_walk"], block.index, block.index + depth)
            fill_offsets(builder, right_offsets, given["right_walk"], block.index, block.index + depth)
            builder.call(given["pack"], given["right"], panels, right_offsets, columns, given["column_step"], depth)
        if packs_left:
            _pack_strips(builder, tile, given["left"], row_offsets, left_offsets, strips, rows, depth)
        is_last = block.index + depth >= given["stop"]
        later = is_last.select(given["start"], block.index + depth)
        count = given["onward"].equals(0).select(0, (given["stop"] - later).at_most(given["depth_block"]))
        fill_offsets(builder, later_offsets, given["right_walk"], later, later + count)
        upcoming = Upcoming(given["right"].offset(is_last.select(given["onward"], 0), scalar), later_offsets, count)
        with builder.loop(0, rows, tile.rows) as row:
            if packs_left:
                strip = strips.offset(row.index // tile.rows * (depth * _STRIP), scalar)
                lines, steps = [strip.offset(turn, scalar) for turn in range(tile.rows)], builder.const(_STRIP)
            else:
                offsets = _tile_offsets(tile, row_offsets, row.index, rows)
                lines, steps = [given["left"].offset(offset, scalar) for offset in offsets], left_offsets

            def prefetch(column: Reg) -> None:
                upcoming.prefetch(tile, row.index // tile.rows, (rows + tile.rows - 1) // tile.rows, column)
                written, touched = [is_last.select(given[name], 0) for name in ("written", "touched")]
                for first, last, for_writing in ((0, written, True), (written, touched, False)):
                    with builder.loop(first, last) as stream:
                        pair = given["streams"].offset(stream.index * 2, "i64")
                        start, gap = builder.load(pair, "ptr"), builder.load(pair.offset(1, "i64"), "i64")
                        for turn in range(tile.rows):
                            prefetch_columns(tile, start.offset((row.index + turn) * gap, scalar), column, for_writing)

            corner, adds = given["scratch"].offset(row.index * pitch, scalar), block.index > given["start"]
            multiply_row(builder, tile, lines, steps, panels, corner, pitch, depth, adds, prefetch)
    return builder.text()


def _tile_offsets(tile: Tile, table: Reg, first: Reg, rows: Reg) -> list[Reg]:
    """Rows past the end repeat the last one; their results are never read."""
    return [entry(first.builder, table, (first + turn).at_most(rows - 1)) for turn in range(tile.rows)]


def _pack_strips(
    builder: Builder, tile: Tile, left: Reg, table: Reg, steps: Reg, strips: Reg, rows: Reg, depth: Reg
) -> None:
    """Copy a few steps of all rows at a time, so that the operand is read in long runs."""
    scalar, lanes = tile.scalar, 1 << (tile.rows - 1).bit_length()
    mask = builder.vector([lane < tile.rows for lane in range(lanes)], "i1") if lanes > tile.rows else None
    with builder.loop(0, depth, _GROUP) as group, builder.loop(0, rows, tile.rows) as row:
        offsets, stop = _tile_offsets(tile, table, row.index, rows), (group.index + _GROUP).at_most(depth)
        is_run = reduce(and_, [offsets[turn].equals(offsets[0] + turn) for turn in range(1, tile.rows)])
        lines = [left.offset(offset, scalar) for offset in offsets]
        strip = strips.offset(row.index // tile.rows * (depth * _STRIP), scalar)
        with builder.loop(group.index, is_run.select(stop, 0)) as k:
            builder.prefetch(lines[0].offset(entry(builder, steps, k.index + _GROUP), scalar))
            source = lines[0].offset(entry(builder, steps, k.index), scalar)
            builder.store(strip.offset(k.index * _STRIP, scalar), builder.load(source, scalar, lanes, mask))
        with builder.loop(group.index, is_run.select(0, stop)) as k:
            step, cell = entry(builder, steps, k.index), strip.offset(k.index * _STRIP, scalar)
            for turn, line in enumerate(lines):
                builder.store(cell.offset(turn, scalar), builder.load(line.offset(step, scalar), scalar))
