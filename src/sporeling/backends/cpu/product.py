"""The CPU schedule for sums of products: blocks of a matrix multiplication, each followed by the fused epilogue."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import lcm
from typing import NamedTuple

from sporeling.backends.cpu import blocks, nest, packing, target, tiles, winograd, winograd_plan
from sporeling.backends.cpu.launch import CpuEmitter
from sporeling.backends.cpu.roles import Roles, epilogue_streams, roles_of, step
from sporeling.backends.llvm import arithmetic
from sporeling.backends.llvm.builder import Builder, Reg
from sporeling.backends.llvm.frames import Frame
from sporeling.backends.llvm.recipes import Launch
from sporeling.base.settings import settings
from sporeling.base.shapes import ceil_div, round_up
from sporeling.compiler.nests import in_two_passes, merge_loops, step_of
from sporeling.ir import loops
from sporeling.ir.loops import Buffer, Expr, Kernel, Var

_PANEL_BYTES = 192 << 10
"""Packed panels that leave room for the other operand and the result in a core's second-level cache."""
_GRAIN = 1 << 19
"""Products that make a chunk worth handing to another thread."""


def _balanced(extent: int, most: int, multiple: int = 1) -> int:
    """Return the size that cuts `extent` into the fewest blocks of about `most`, all nearly equal."""
    return round_up(ceil_div(extent, ceil_div(extent, most)), multiple)


def launches(kernel: Kernel, specialized: bool) -> list[Launch]:
    """Generate the code for a kernel that may hold a product."""
    roles = roles_of(kernel)
    if found := roles and winograd_plan.recognise(roles):
        return winograd.launches(kernel, *found, specialized)
    kernel = merge_loops(kernel)
    roles = roles_of(kernel)
    if roles is None or kernel.product is None:
        return nest.launches(replace(kernel, product=None), specialized)
    rows, columns, depth = roles.sizes
    # The cut depends on the shapes alone, so results are the same on any number of threads.
    shares = min(depth // 1024, 24 // (loops.volume(roles.batch) * ceil_div(rows, 384) * ceil_div(columns, 128)))
    if shares < 2:
        return [_emit(kernel, roles, None, specialized)]
    share = Var(ceil_div(depth, ceil_div(depth, shares)))
    partial, final = in_two_passes(kernel, [kernel.product], [share], lambda product: product)
    return [
        _emit(replace(partial, product=kernel.product), roles, share, specialized),
        *nest.launches(final, specialized),
    ]


@dataclass(frozen=True)
class _Blocks:
    """A chunk covers `rows` by `columns`, in passes of `pass_rows`, and `depth` at a time."""

    rows: int
    pass_rows: int
    columns: int
    depth: int


def _blocks(
    tile: tiles.Tile, itemsize: int, batch: int, rows: int, columns: int, depth: int, least_width: int
) -> _Blocks:
    room = _PANEL_BYTES // itemsize
    width = _balanced(columns, min(max(room // depth, least_width), 512), tile.columns)
    wanted = max(1, min(8 * settings.threads, batch * rows * columns * depth // _GRAIN))
    # Each block of rows packs the right operand again, so they are long while there are other ways to share the work.
    while batch * ceil_div(columns, width) * max(rows // 192, 1) < min(wanted, 2 * settings.threads) and width > 32:
        narrower = round_up(width // 2, tile.columns)
        if narrower == width:
            break
        width = narrower
    deep = _balanced(depth, min(room * 5 // 4 // width, blocks.MOST_DEPTH), 8)
    others = batch * ceil_div(columns, width)
    count = max(
        min(ceil_div(wanted, others), rows // 192), min(ceil_div(min(wanted, settings.threads), others), rows // 24), 1
    )
    if deep < depth:
        count = max(count, ceil_div(rows, min(room // width, blocks.MOST_ROWS - tile.rows)))
    if count > 1 and count * others % settings.threads:
        count = round_up(count, settings.threads)
    height = round_up(ceil_div(rows, count), tile.rows)
    return _Blocks(height, height if deep < depth else round_up(max(4096 // width, 24), tile.rows), width, deep)


def _streams(kernel: Kernel, roles: Roles) -> list[tuple[Buffer, Expr]]:
    """List the largest things that the epilogue reads or writes, among those whose rows are evenly spaced."""
    return [
        (buffer, address)
        for buffer, address in epilogue_streams(kernel, roles)
        if packing.walk([(variable.extent, int(step_of(address, variable))) for variable in roles.rows])[0] == 1
        and buffer.dtype is roles.left.dtype
        and buffer.nbytes > 8 * _PANEL_BYTES
    ][:3]


class _Result(NamedTuple):
    """A finished block: where it lies, how far apart its rows are, and the rows and columns that it covers."""

    data: Reg
    pitch: Reg
    top: Reg
    bottom: Reg
    first: Reg
    last: Reg


def _turned(builder: Builder, tile: tiles.Tile, block: _Result) -> _Result:
    """Transpose a block into the second half of its room."""
    lanes, height = min(tile.lanes, 8), block.bottom - block.top
    data, pitch = block.data.offset(blocks.BLOCK_BYTES // 2), (height + 31) & -16
    transpose = builder.parameter(packing.transpose(tile.scalar, lanes), scalar="ptr")
    builder.call(transpose, block.data, data, block.pitch, pitch, block.last - block.first, height)
    return _Result(data, pitch, block.first, block.last, block.top, block.bottom)


def _finish(emitter: CpuEmitter, kernel: Kernel, roles: Roles, frame: Frame, block: _Result) -> None:
    """Run the epilogue over a block."""
    builder, (*outer, inner), scalar = emitter.builder, roles.rows, arithmetic.memory_type(roles.left.dtype)
    length = emitter.size(inner.extent)
    with packing.runs(builder, block.top, block.bottom, length) as (run, first, last):
        rest = run
        for variable in reversed(outer):
            radix = emitter.size(variable.extent)
            frame, rest = frame.bind(variable, rest % radix), rest // radix
        with builder.loop(first, last) as row:
            line = block.data.offset((run * length - block.top + row.index) * block.pitch - block.first, scalar)
            emitter.finish_row(kernel, roles.column, block.first, block.last, frame.bind(inner, row.index), line)


def _is_better_flipped(roles: Roles) -> bool:
    """Whether to compute the transposed product, which packs a few rows instead of a large matrix."""
    rows, columns, depth = roles.sizes
    lanes = target.current().vector_bytes // roles.left.dtype.itemsize
    is_lopsided = len(roles.rows) == 1 and rows <= 64 and columns >= 4 * rows and depth >= 64
    return is_lopsided and step(roles.right, roles.depth[-1]) == 1 and round_up(rows, lanes) <= rows * 9 // 8 + 6


def _emit(kernel: Kernel, roles: Roles, share: Var | None, specialized: bool) -> Launch:
    assert kernel.product is not None
    is_flipped = _is_better_flipped(roles)
    roles = roles.flipped() if is_flipped else roles
    rows, columns, depth = roles.sizes
    dtype, batch = roles.left.dtype, (*roles.batch, *([share] if share else []))
    # Past a few tiles the edges matter little, and code that takes sizes at run time should not change with them.
    sizes = [extent if specialized or extent <= 48 else 960 for extent in (rows, columns)]
    tile = tiles.choose_tile(target.current(), arithmetic.memory_type(dtype), *sizes)
    share_depth = ceil_div(depth, share.extent if share else 1)
    is_far = step(roles.left, roles.rows[-1]) == 1 and abs(step(roles.left, roles.depth[-1])) >= 64
    packs_left = is_far and columns >= 4 * tile.columns
    # Main memory limits a product of few rows by a large matrix, and long runs come from it faster.
    is_streamed = rows <= 48 and step(roles.right, roles.column) == 1 and depth * columns > 1 << 20
    least_width = 512 if is_streamed else 192 if packs_left else 64
    cut = _blocks(tile, dtype.itemsize, loops.volume(batch), rows, columns, share_depth, least_width)
    if is_flipped:  # The epilogue's vectors then run along these rows, and must not straddle two blocks.
        whole = lcm(tile.rows, tile.lanes)
        height, part = [round_up(min(size, blocks.MOST_ROWS - whole), whole) for size in (cut.rows, cut.pass_rows)]
        cut = replace(cut, rows=height, pass_rows=part)
    emitter = CpuEmitter(kernel, specialized)
    emitter.width = min(emitter.width, tile.lanes)
    builder, frame = emitter.builder, emitter.root

    first_column, last_column = emitter.next_block(columns, cut.columns)
    first_row, last_row = emitter.next_block(rows, cut.rows)
    start = builder.const(0)
    for variable in reversed(batch):
        digit = emitter.next_digit(variable.extent)
        frame = frame.bind(variable, digit)
        if variable is share:
            start = digit * builder.parameter(share_depth)
    stop = (start + builder.parameter(share_depth)).at_most(builder.parameter(depth))

    corner = frame.bind(roles.column, first_column)
    for variable in (*roles.rows, *roles.depth):
        corner = corner.bind(variable, builder.const(0))
    operands = [emitter.locate(load.attr, load.args[0], corner)[0] for load in (roles.left, roles.right)]

    def walk(variables: Sequence[Var], load: Expr) -> Reg:
        return builder.table(packing.walk([(v.extent, step(load, v)) for v in variables]))

    walks = [walk(roles.rows, roles.left), walk(roles.depth, roles.left), walk(roles.depth, roles.right)]
    column_step = step(roles.right, roles.column)
    # A short product cannot hide the wait for the memory that its epilogue touches.
    streams = _streams(kernel, roles) if depth <= 64 and not is_flipped else []
    multiply = builder.parameter(blocks.multiply(tile, packs_left, len(streams)), scalar="ptr")
    pack = builder.parameter(packing.pack(tile, column_step == 1), scalar="ptr")
    scratch, width, pass_rows = (
        builder.arguments["scratch"],
        last_column - first_column,
        builder.parameter(cut.pass_rows),
    )
    pitch = (width + tile.columns - 1) // tile.columns * tile.columns

    with builder.loop(first_row, last_row, pass_rows) as top:
        bottom = (top.index + pass_rows).at_most(last_row)
        extent = [top.index, bottom - top.index, width, builder.parameter(column_step)]
        hints = []
        for buffer, address in streams:
            gap = emitter.size(int(step_of(address, roles.rows[-1])))
            hints += [emitter.locate(buffer, address, corner)[0].offset(top.index * gap, tile.scalar), gap]
        is_packed = (top.index > first_row).convert("zext", "i64")
        builder.call(
            multiply,
            *operands,
            *walks,
            pack,
            scratch,
            *extent,
            start,
            stop,
            builder.parameter(cut.depth),
            is_packed,
            *hints,
        )
        block = _Result(scratch, pitch, top.index, bottom, first_column, last_column)
        if is_flipped:
            _finish(emitter, kernel, roles.flipped(), frame, _turned(builder, tile, block))
        else:
            _finish(emitter, kernel, roles, frame, block)
    return emitter.launch(loops.volume(batch) * ceil_div(rows, cut.rows) * ceil_div(columns, cut.columns))
