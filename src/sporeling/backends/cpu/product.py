"""The CPU schedule for sums of products: blocks of a matrix multiplication, each followed by the fused epilogue."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from math import lcm
from typing import NamedTuple

from sporeling.backends.cpu import blocks, cuts, narrow, nest, packing, target, tiles, winograd, winograd_plan
from sporeling.backends.cpu.launch import CpuEmitter
from sporeling.backends.cpu.roles import Roles, epilogue_streams, roles_of, step
from sporeling.backends.cpu.streams import Stream
from sporeling.backends.llvm import arithmetic
from sporeling.backends.llvm.builder import Builder, Reg
from sporeling.backends.llvm.frames import Frame
from sporeling.backends.llvm.recipes import Launch
from sporeling.base.settings import settings
from sporeling.base.shapes import ceil_div, round_up
from sporeling.compiler.nests import in_two_passes, merge_loops, step_of
from sporeling.ir import loops
from sporeling.ir.loops import Expr, Kernel, Var


def launches(kernel: Kernel, specialized: bool) -> list[Launch]:
    """Generate the code for a kernel that may hold a product."""
    roles = roles_of(kernel)
    if found := roles and winograd_plan.recognise(roles):
        return winograd.launches(kernel, *found, specialized)
    kernel = merge_loops(kernel)
    roles = roles_of(kernel)
    if roles is None or kernel.product is None:
        return nest.launches(replace(kernel, product=None), specialized)
    if few := narrow.as_nest(kernel, roles):
        return nest.launches(few, specialized)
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


def _problem(roles: Roles, shares: int, specialized: bool) -> cuts.Product:
    rows, columns, depth = roles.sizes
    # Past a few tiles the edges matter little, and code that takes sizes at run time should not change with them.
    sizes = [extent if specialized or extent <= 48 else 960 for extent in (rows, columns)]
    tile = tiles.choose_tile(target.current(), arithmetic.memory_type(roles.left.dtype), *sizes)
    is_far = step(roles.left, roles.rows[-1]) == 1 and abs(step(roles.left, roles.depth[-1])) >= 64
    packs_left, is_row_major = is_far and columns >= 4 * tile.columns, step(roles.right, roles.column) == 1
    batch = loops.volume(roles.batch) * shares
    return cuts.Product(tile, batch, rows, columns, ceil_div(depth, shares), packs_left, is_row_major)


def _streams(kernel: Kernel, roles: Roles) -> list[Stream]:
    """List a few things that the epilogue reads or writes, among those whose rows are evenly spaced."""
    return [
        stream
        for stream in epilogue_streams(kernel, roles)
        if packing.walk([(row.extent, int(step_of(stream.address, row))) for row in roles.rows])[0] == 1
        and stream.buffer.dtype is roles.left.dtype
    ][:3]


def _hints(emitter: CpuEmitter, streams: Sequence[Stream], roles: Roles, corner: Frame, top: Reg) -> list[Reg]:
    """Return the arguments by which `blocks.multiply` prefetches `streams`, from row `top` on."""
    builder = emitter.builder
    table = builder.allocate("i64", 2 * len(streams))
    for number, (buffer, address, _) in enumerate(streams):
        gap, first = emitter.size(int(step_of(address, roles.rows[-1]))), emitter.locate(buffer, address, corner)[0]
        builder.store(table.offset(2 * number, "i64"), first.offset(top * gap, arithmetic.memory_type(buffer.dtype)))
        builder.store(table.offset(2 * number + 1, "i64"), gap)
    wanted = streams if any(stream.is_far for stream in streams) else []
    return [table, builder.parameter(sum(stream.is_written for stream in wanted)), builder.parameter(len(wanted))]


def _emit(kernel: Kernel, roles: Roles, share: Var | None, specialized: bool) -> Launch:
    is_flipped = _is_better_flipped(roles)
    roles = roles.flipped() if is_flipped else roles
    problem = _problem(roles, share.extent if share else 1, specialized)
    tile, batch, rows, columns, depth, packs_left, is_row_major = problem
    cut = cuts.choose(problem, settings.threads)
    is_deep = cut.depth < depth
    # The epilogue takes the results while they are in the nearest cache, unless later steps still add to them.
    pass_height = cut.rows if is_deep else min(round_up(max(4096 // cut.columns, 24), tile.rows), cut.rows)
    if is_flipped:  # The epilogue's vectors then run along these rows, and must not straddle two blocks.
        whole = lcm(tile.rows, tile.lanes)
        cut, pass_height = cut._replace(rows=round_up(cut.rows, whole)), round_up(pass_height, whole)
    emitter = CpuEmitter(kernel, specialized)
    emitter.width = min(emitter.width, tile.lanes)
    builder, frame, number = emitter.builder, emitter.root, emitter.builder.parameter

    first_row, last_row = emitter.next_block(rows, cut.rows)
    first_column, last_column = emitter.next_block(columns, cut.columns)
    start = builder.const(0)
    for variable in reversed((*roles.batch, *([share] if share else []))):
        digit = emitter.next_digit(variable.extent)
        frame = frame.bind(variable, digit)
        if variable is share:
            start = digit * number(depth)
    corner = frame.bind(roles.column, first_column)
    for variable in (*roles.rows, *roles.depth):
        corner = corner.bind(variable, builder.const(0))

    def walk(variables: Sequence[Var], load: Expr) -> Reg:
        return builder.table(packing.walk([(v.extent, step(load, v)) for v in variables]))

    scratch, width = builder.arguments["scratch"], last_column - first_column
    pointers = [emitter.locate(load.attr, load.args[0], corner)[0] for load in (roles.left, roles.right)]
    pointers += [walk(roles.rows, roles.left), walk(roles.depth, roles.left), walk(roles.depth, roles.right)]
    pointers += [number(packing.pack(tile, is_row_major), scalar="ptr"), scratch]
    sums = [start, (start + number(depth)).at_most(number(roles.sizes[2])), number(cut.depth)]
    onward = emitter.direction() * number(cut.columns if is_row_major and (is_deep or pass_height >= rows) else 0)
    has_panels, height = emitter.continues(1 if is_deep else ceil_div(rows, cut.rows)), number(pass_height)
    multiply = number(blocks.multiply(tile, packs_left), scalar="ptr")
    with builder.loop(first_row, last_row, height) as top:
        bottom = (top.index + height).at_most(last_row)
        extent = [top.index, bottom - top.index, width, number(step(roles.right, roles.column))]
        is_packed = (has_panels | (top.index > first_row)).convert("zext", "i64")
        hints = _hints(emitter, [] if is_flipped else _streams(kernel, roles), roles, corner, top.index)
        builder.call(multiply, *pointers, *extent, *sums, is_packed, onward, *hints)
        pitch = (width + tile.columns - 1) // tile.columns * tile.columns
        block = _Result(scratch, pitch, top.index, bottom, first_column, last_column)
        if is_flipped:
            _finish(emitter, kernel, roles.flipped(), frame, _turned(builder, tile, block))
        else:
            _finish(emitter, kernel, roles, frame, block)
    return emitter.launch(batch * ceil_div(rows, cut.rows) * ceil_div(columns, cut.columns))
