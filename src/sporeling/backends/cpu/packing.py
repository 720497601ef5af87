"""Copies that put an operand of any layout into the order in which tiles read it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache

from sporeling.backends.cpu.tiles import Tile
from sporeling.backends.llvm.builder import Builder, Reg

_AHEAD = 8
"""How many lines ahead to prefetch, where they lie too far apart for the processor to guess."""
TABLE_SLACK = 16
"""Entries past the end of a table of offsets that may be read, though not used."""


def walk(steps: Sequence[tuple[int, int]]) -> list[int]:
    """Encode nested loops, given as (extent, stride) from the outermost, for `fill_offsets` to follow."""
    merged: list[tuple[int, int]] = []
    for extent, stride in reversed(steps or [(1, 0)]):
        if merged and stride == merged[-1][0] * merged[-1][1]:
            merged[-1] = extent * merged[-1][0], merged[-1][1]
        else:
            merged.append((extent, stride))
    numbers = [len(merged), *[number for step in merged for number in step]]
    return numbers + [0] * (2 * len(steps) + 1 - len(numbers))  # The length must not depend on the sizes.


@contextmanager
def runs(builder: Builder, start: Reg, stop: Reg, length: Reg) -> Iterator[tuple[Reg, Reg, Reg]]:
    """Loop over the rows of `length` that `start` to `stop` touches, giving the row and the part of it covered."""
    with builder.loop(start // length, (stop + length - 1) // length) as loop:
        origin = loop.index * length
        yield loop.index, (start - origin).at_least(0), (stop - origin).at_most(length)


def fill_offsets(builder: Builder, table: Reg, encoded: Reg, start: Reg, stop: Reg) -> None:
    """Write the offsets of positions `start` to `stop` of a `walk`, and up to three more entries."""

    def word(position: Reg | int) -> Reg:
        return builder.load(encoded.offset(position, "i64"), "i64", invariant=True)

    with runs(builder, start, stop, word(1)) as (row, first, last):
        with builder.loop(3, word(0) * 2 + 1, 2, [row, builder.const(0)]) as axis:
            rest, offset = axis.values
            axis.values = [rest // word(axis.index), offset + rest % word(axis.index) * word(axis.index + 1)]
        destination, lanes = table.offset(row * word(1) - start, "i64"), builder.vector(range(4), "i64") * word(2)
        with builder.loop(first, last, 4) as loop:
            builder.store(destination.offset(loop.index, "i64"), lanes + (axis.values[1] + loop.index * word(2)))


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


def entry(builder: Builder, table: Reg, position: Reg) -> Reg:
    return builder.load(table.offset(position, "i64"), "i64")


@cache
def pack(tile: Tile, is_row_major: bool) -> str:
    """Return the code of a function that packs a right operand into panels of (depth, `tile.columns`).

    Its arguments are `source, panels, offsets, columns, column_step, depth`, where `offsets` has an entry for each
    step of the depth. `is_row_major` says that the column step is 1.
    """
    builder = Builder(source="ptr", panels="ptr", offsets="ptr", columns="i64", column_step="i64", depth="i64")
    (_pack_rows if is_row_major else _pack_columns)(builder, tile, *builder.arguments.values())
    return builder.text()


def _pack_rows(
    builder: Builder, tile: Tile, source: Reg, panels: Reg, offsets: Reg, columns: Reg, _: Reg, depth: Reg
) -> None:
    scalar, whole = tile.scalar, columns // tile.columns * tile.columns
    with builder.loop(0, depth) as k:
        line = source.offset(entry(builder, offsets, k.index), scalar)
        later = source.offset(entry(builder, offsets, (k.index + _AHEAD).at_most(depth - 1)), scalar)
        for start, stop, is_masked in ((0, whole, False), (whole, columns, True)):
            with builder.loop(start, stop, tile.columns) as panel:
                left = (columns - panel.index).convert("trunc", "i32")
                slot = panels.offset(k.index * tile.columns, scalar).offset(panel.index * depth, scalar)
                for at in range(0, tile.columns, tile.lanes):
                    if at % 16 == 0:
                        builder.prefetch(later.offset(panel.index + at, scalar))
                    mask = builder.vector(range(at, at + tile.lanes), "i32") < left if is_masked else None
                    cell = line.offset(panel.index, scalar).offset(at, scalar)
                    builder.store(slot.offset(at, scalar), builder.load(cell, scalar, tile.lanes, mask))


def _pack_columns(
    builder: Builder, tile: Tile, source: Reg, panels: Reg, offsets: Reg, columns: Reg, step: Reg, depth: Reg
) -> None:
    """Transpose wherever consecutive steps are neighbours. Columns past the end repeat the last one."""
    scalar, lanes = tile.scalar, min(tile.lanes, 8)
    with builder.loop(0, columns, tile.columns) as panel, builder.loop(0, tile.columns, lanes) as part:
        numbers = [(panel.index + part.index + lane).at_most(columns - 1) for lane in range(lanes)]
        lines = [source.offset(number * step, scalar) for number in numbers]
        corner = panels.offset(panel.index * depth + part.index, scalar)
        with builder.loop(0, depth, lanes) as k:
            stop = (k.index + lanes).at_most(depth)
            nearby = builder.load(offsets.offset(k.index, "i64"), "i64", lanes)
            is_broken = (nearby - nearby.lane(0)).compare("ne", builder.vector(range(lanes), "i64")).any()
            is_broken = is_broken | (stop < k.index + lanes)
            with builder.when(~is_broken):
                square = [builder.load(line.offset(nearby.lane(0), scalar), scalar, lanes) for line in lines]
                for line in lines:
                    builder.prefetch(line.offset(nearby.lane(0) + step * lanes, scalar))
                for turn, vector in enumerate(transposed(square)):
                    builder.store(
                        corner.offset(k.index * tile.columns, scalar).offset(turn * tile.columns, scalar), vector
                    )
            with builder.loop(k.index, is_broken.select(stop, k.index)) as single:
                offset, slot = entry(builder, offsets, single.index), corner.offset(single.index * tile.columns, scalar)
                for lane, line in enumerate(lines):
                    builder.store(slot.offset(lane, scalar), builder.load(line.offset(offset, scalar), scalar))


@cache
def transpose(scalar: str, lanes: int) -> str:
    """Return the code of a function that sets `target[i * pitch + j] = source[j * step + i]`.

    Its arguments are `source, target, step, pitch, rows, columns`, where `i` counts rows. The target's rows and columns
    are written up to multiples of `lanes`.
    """
    builder = Builder(source="ptr", target="ptr", step="i64", pitch="i64", rows="i64", columns="i64")
    source, destination, step, pitch, rows, columns = builder.arguments.values()
    with builder.loop(0, columns, lanes) as j:
        lines = [source.offset((j.index + lane).at_most(columns - 1) * step, scalar) for lane in range(lanes)]
        for start, stop, is_masked in ((0, rows & -lanes, False), (rows & -lanes, rows, True)):
            with builder.loop(start, stop, lanes) as i:
                mask = (
                    builder.vector(range(lanes), "i32") < (rows - i.index).convert("trunc", "i32")
                    if is_masked
                    else None
                )
                square = [builder.load(line.offset(i.index, scalar), scalar, lanes, mask) for line in lines]
                for line in () if is_masked else lines:
                    builder.prefetch(line.offset(i.index + step * lanes, scalar))
                corner = destination.offset(j.index, scalar).offset(i.index * pitch, scalar)
                for turn, vector in enumerate(transposed(square)):
                    builder.store(corner.offset(pitch * turn, scalar), vector)
    return builder.text()
