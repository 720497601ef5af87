"""Multiplies one block of a product, straight from the operands.

The left operand is read where it lies, one broadcast element at a time, through tables of row and depth offsets;
that is what lets a convolution run without an unfolded copy. The right operand is packed into panels.
"""

from __future__ import annotations

from functools import cache

from sporeling.backends.cpu.packing import TABLE_SLACK, entry, fill_offsets
from sporeling.backends.cpu.tiles import Tile, multiply_row
from sporeling.backends.llvm.builder import SIZES, Builder, Reg

MOST_ROWS = MOST_DEPTH = 2048
BLOCK_BYTES = 1 << 20
"""The room for the result block, which starts the scratch memory, and for the panels."""
_STRIP = 8


@cache
def multiply(tile: Tile, packs_left: bool, streams: int) -> str:
    """Return the code of a function that leaves a block of a product at the start of the scratch memory.

    The block's rows are padded to whole tiles. The arguments are `left, right, row_walk, left_walk, right_walk, pack,
    scratch, first_row, rows, columns, column_step, start, stop, depth_block, is_packed`: the last says that the
    previous call left the right panels ready. With `packs_left`, each tile's rows are first copied side by side, which
    pays when they are neighbours and the depth steps are far apart. Each of the `streams` that the epilogue will touch
    adds two arguments, its first row and its row step, and is prefetched.
    """
    pointers = ("left", "right", "row_walk", "left_walk", "right_walk", "pack", "scratch")
    numbers = ("first_row", "rows", "columns", "column_step", "start", "stop", "depth_block", "is_packed")
    hints = {f"{name}{number}": kind for number in range(streams) for name, kind in (("stream", "ptr"), ("gap", "i64"))}
    builder = Builder(**dict.fromkeys(pointers, "ptr"), **dict.fromkeys(numbers, "i64"), **hints)
    given, scalar = builder.arguments, tile.scalar
    rows, columns, panels = given["rows"], given["columns"], given["scratch"].offset(BLOCK_BYTES)
    row_offsets, left_offsets, right_offsets, strip = [
        panels.offset(BLOCK_BYTES + 8 * (MOST_DEPTH + TABLE_SLACK) * table) for table in range(4)
    ]
    pitch = (columns + tile.columns - 1) // tile.columns * tile.columns
    fill_offsets(builder, row_offsets, given["row_walk"], given["first_row"], given["first_row"] + rows)
    with builder.loop(given["start"], given["stop"], given["depth_block"]) as block:
        depth = (given["stop"] - block.index).at_most(given["depth_block"])
        with builder.when(given["is_packed"].equals(0)):
            fill_offsets(builder, left_offsets, given["left_walk"], block.index, block.index + depth)
            fill_offsets(builder, right_offsets, given["right_walk"], block.index, block.index + depth)
            builder.call(given["pack"], given["right"], panels, right_offsets, columns, given["column_step"], depth)
        with builder.loop(0, rows, tile.rows) as row:
            # Rows past the end repeat the last one; their results are never read.
            offsets = [entry(builder, row_offsets, (row.index + turn).at_most(rows - 1)) for turn in range(tile.rows)]
            lines, steps = [given["left"].offset(offset, scalar) for offset in offsets], left_offsets
            if packs_left:
                _pack_strip(builder, tile, lines, offsets, left_offsets, strip, depth)
                lines, steps = [strip.offset(turn, scalar) for turn in range(tile.rows)], builder.const(_STRIP)
            corner = given["scratch"].offset(row.index * pitch, scalar)
            wanted = [
                given[f"stream{number}"].offset((row.index + turn) * given[f"gap{number}"], scalar)
                for number in range(streams)
                for turn in range(tile.rows)
            ]
            multiply_row(
                builder, tile, lines, steps, panels, corner, pitch, depth, block.index > given["start"], wanted
            )
    return builder.text()


def _pack_strip(
    builder: Builder, tile: Tile, lines: list[Reg], offsets: list[Reg], steps: Reg, strip: Reg, depth: Reg
) -> None:
    scalar, is_run = tile.scalar, builder.const(1, "i1")
    for turn in range(1, tile.rows):
        is_run = is_run & offsets[turn].equals(offsets[0] + turn)
    with builder.loop(0, is_run.select(depth, 0)) as k:
        source = lines[0].offset(entry(builder, steps, k.index), scalar)
        builder.prefetch(source.offset(64 + tile.rows * SIZES[scalar]))
        builder.store(strip.offset(k.index * _STRIP, scalar), builder.load(source, scalar, tile.rows))
    with builder.loop(0, is_run.select(0, depth)) as k:
        step = entry(builder, steps, k.index)
        for turn, line in enumerate(lines):
            builder.store(
                strip.offset(k.index * _STRIP + turn, scalar), builder.load(line.offset(step, scalar), scalar)
            )
