"""The register tile that serves every matrix product and convolution."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import NamedTuple

from sporeling.backends.cpu.target import Target
from sporeling.backends.llvm.builder import SIZES, Builder, Reg
from sporeling.base.shapes import round_up


class Tile(NamedTuple):
    """`rows` by `vectors` registers, of `lanes` elements of type `scalar` each."""

    scalar: str
    lanes: int
    rows: int
    vectors: int

    @property
    def columns(self) -> int:
        return self.lanes * self.vectors


def choose_tile(machine: Target, scalar: str, rows: int, columns: int) -> Tile:
    """Return the tile that covers a result fastest. Small tiles waste less at the edges but load more per product."""
    lanes = machine.vector_bytes // SIZES[scalar]
    options = [(6, 2, 1.0), (4, 3, 1.02), (5, 2, 1.05), (4, 2, 1.12), (2, 5, 1.12), (8, 1, 1.4)]
    if machine.registers == 32:
        options = [(6, 4, 1.0), (8, 3, 1.01), (4, 4, 1.06), (8, 2, 1.1), (8, 1, 1.6)]
    height, vectors, _ = min(options, key=lambda o: round_up(rows, o[0]) * round_up(columns, o[1] * lanes) * o[2])
    return Tile(scalar, lanes, height, vectors)


def prefetch_columns(tile: Tile, line: Reg, column: Reg, for_writing: bool = False) -> None:
    """Ask for as much of a row as a tile is wide."""
    for at in range(0, tile.columns, 64 // SIZES[tile.scalar]):
        line.builder.prefetch(line.offset(column + at, tile.scalar), for_writing)


class Upcoming(NamedTuple):
    """Rows that will be packed next: the first so many of a table of `offsets` from `source`."""

    source: Reg
    offsets: Reg
    rows: Reg

    def prefetch(self, tile: Tile, turn: Reg, turns: Reg, column: Reg) -> None:
        """Ask for one tile's columns of this turn's share of the rows, so that main memory works while we multiply."""
        builder, share = turn.builder, (self.rows + turns - 1) // turns
        with builder.loop(turn * share, (turn * share + share).at_most(self.rows)) as row:
            offset = builder.load(self.offsets.offset(row.index, "i64"), "i64")
            prefetch_columns(tile, self.source.offset(offset, tile.scalar), column)


def multiply_row(
    builder: Builder,
    tile: Tile,
    lines: Sequence[Reg],
    steps: Reg,
    panels: Reg,
    result: Reg,
    pitch: Reg,
    depth: Reg,
    adds: Reg,
    meanwhile: Callable[[Reg], None],
) -> None:
    """Multiply one tile's rows by packed `panels`, into rows of `result` that are `pitch` long and apart.

    Step `k` reads each of `lines` at `steps[k]`, or if `steps` is an integer at `k * steps`. If `adds`, the products
    are added to what is there. `meanwhile` gets each tile's first column, and may prefetch.
    """
    scalar, vectors = tile.scalar, range(0, tile.columns, tile.lanes)
    with builder.loop(0, pitch, tile.columns) as column:
        starts = [result.offset(pitch * row, scalar).offset(column.index, scalar) for row in range(tile.rows)]
        cells = [start.offset(at, scalar) for start in starts for at in vectors]
        meanwhile(column.index)
        with builder.when(adds, [builder.const(0, scalar, tile.lanes)] * len(cells)) as earlier:
            earlier.values = [builder.load(cell, scalar, tile.lanes) for cell in cells]
        first, totals, panel = builder.const(0), earlier.values, panels.offset(column.index * depth, scalar)
        for unroll, last in ((4, depth & -4), (1, depth)):
            with builder.loop(first, last, unroll, totals) as k:
                for turn in range(unroll):
                    if steps.scalar == "ptr":
                        offset = builder.load(steps.offset(k.index, "i64").offset(turn, "i64"), "i64")
                        cursors = [line.offset(offset, scalar) for line in lines]
                    else:
                        cursors = [line.offset(k.index * steps, scalar).offset(steps * turn, scalar) for line in lines]
                    packed = panel.offset(k.index * tile.columns, scalar).offset(turn * tile.columns, scalar)
                    right = [builder.load(packed.offset(at, scalar), scalar, tile.lanes) for at in vectors]
                    previous, k.values = iter(k.values), []
                    for cursor in cursors:
                        left = builder.load(cursor, scalar)
                        k.values += [builder.fma(left, vector, next(previous)) for vector in right]
            first, totals = last, k.values
        for cell, total in zip(cells, totals):
            builder.store(cell, total)


@cache
def multiply_stack(tile: Tile, is_transposed: bool) -> str:
    """Return the code of a function that multiplies `count` pairs of blocks that lie ready in memory.

    Its arguments are `left, right, result, count, left_gap, right_gap, result_gap, left_pitch, rows, pitch, depth,
    adds`, and then those of an `Upcoming`. The gaps separate the blocks, and `left_pitch` the left one's rows or, if it
    is transposed, its columns. Rows up to a whole tile are read and written.
    """
    numbers = ("count", "left_gap", "right_gap", "result_gap", "left_pitch", "rows", "pitch", "depth", "adds")
    later = {"source": "ptr", "offsets": "ptr", "upcoming": "i64"}
    builder = Builder(left="ptr", right="ptr", result="ptr", **dict.fromkeys(numbers, "i64"), **later)
    given, scalar = builder.arguments, tile.scalar
    across, along = (builder.const(1), given["left_pitch"])[:: 1 if is_transposed else -1]
    upcoming, strips = Upcoming(*[given[name] for name in later]), (given["rows"] + tile.rows - 1) // tile.rows
    with builder.loop(0, given["count"]) as block, builder.loop(0, given["rows"], tile.rows) as row:
        left, right, result = [
            given[name].offset(block.index * given[f"{name}_gap"], scalar) for name in ("left", "right", "result")
        ]
        lines = [left.offset(row.index * across, scalar).offset(across * turn, scalar) for turn in range(tile.rows)]
        corner = result.offset(row.index * given["pitch"], scalar)
        ahead = partial(upcoming.prefetch, tile, block.index * strips + row.index // tile.rows, given["count"] * strips)
        multiply_row(
            builder, tile, lines, along, right, corner, given["pitch"], given["depth"], given["adds"] > 0, ahead
        )
    return builder.text()
