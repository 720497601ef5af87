"""The GPU schedules in which each thread computes its own elements."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import reduce

from sporeling.backends.cuda.builder import THREADS, WARP
from sporeling.backends.cuda.emitter import BUSY, GpuEmitter
from sporeling.backends.llvm import arithmetic
from sporeling.backends.llvm.builder import Reg
from sporeling.backends.llvm.frames import Frame
from sporeling.backends.llvm.recipes import Launch
from sporeling.base.shapes import ceil_div
from sporeling.ir import loops
from sporeling.ir.loops import Expr, Kernel, Store

_LIGHT = 96
"""A kernel of fewer expressions waits for memory, not for arithmetic."""
_TURNS = 4
_PITCH = WARP + 1
"""With this step between the rows of a tile, a column lies in distinct banks of shared memory."""

Writer = Callable[[GpuEmitter, Sequence[Store], Frame], None]


def _finish(emitter: GpuEmitter, kernel: Kernel, turns: Sequence[tuple[Frame, Reg]], write: Writer) -> None:
    """Compute all turns before storing any, so that their loads are under way together."""
    for frame, _ in turns:
        for store in kernel.stores:
            emitter.value(store.value, frame)
    # With a branch for each turn alone, LLVM would move the loads back into the branches.
    are_real = reduce(Reg.__and__, [is_real for _, is_real in turns])
    with emitter.builder.when(are_real):
        for frame, _ in turns:
            write(emitter, kernel.stores, frame)
    for frame, is_real in turns if len(turns) > 1 else ():
        with emitter.builder.when(is_real & ~are_real):
            write(emitter, kernel.stores, frame)


def flat(kernel: Kernel, specialized: bool, lanes: int, write: Writer = GpuEmitter.write) -> Launch:
    """Give neighbouring threads neighbouring elements, or vectors of `lanes` elements."""
    emitter, count = GpuEmitter(kernel, specialized), loops.volume(kernel.loops) // lanes
    is_narrow = lanes == 1 and count >= _TURNS * BUSY and len(kernel.expressions()) < _LIGHT
    each, builder, turns = _TURNS if is_narrow else 1, emitter.builder, []
    for turn in range(each):
        number, is_real = emitter.confined(builder.block * (each * THREADS) + builder.thread + turn * THREADS, count)
        turns.append((emitter.bind_all(emitter.root, kernel.loops, number, lanes), is_real))
    _finish(emitter, kernel, turns, write)
    return emitter.launch(ceil_div(count, each * THREADS))


def transposing(kernel: Kernel, crossed: Sequence[Expr], specialized: bool) -> Launch:
    """Give each block a tile of the last two loops. The `crossed` loads are turned round in shared memory."""
    emitter, (*outer, row, column) = GpuEmitter(kernel, specialized), kernel.loops
    builder, tiles = emitter.builder, [loops.volume(outer), ceil_div(row.extent, WARP), ceil_div(column.extent, WARP)]
    plane, top, left = emitter.digits(builder.block, tiles)
    frame, along = emitter.bind_all(emitter.root, outer, plane), builder.thread & (WARP - 1)
    lines = [(builder.thread >> 5) + first for first in range(0, WARP, THREADS // WARP)]
    scalars = [arithmetic.memory_type(load.dtype) for load in crossed]
    stages = [builder.shared(f"tile{number}", scalar, WARP * _PITCH) for number, scalar in enumerate(scalars)]

    def place(down: Reg, across: Reg) -> tuple[Frame, Reg]:
        (i, has_row), (j, has_column) = [
            emitter.confined(first * WARP + step, variable.extent)
            for first, step, variable in ((top, down, row), (left, across, column))
        ]
        return frame.bind(row, i).bind(column, j), has_row & has_column

    for line in lines:
        source, _ = place(along, line)
        for load, stage, scalar in zip(crossed, stages, scalars):
            element = builder.load(emitter.locate(load.attr, load.args[0], source)[0], scalar, invariant=True)
            builder.store(stage.offset(line * _PITCH + along, scalar), element)
    builder.barrier()
    turns = [place(line, along) for line in lines]
    for line, (target, _) in zip(lines, turns):
        for load, stage, scalar in zip(crossed, stages, scalars):
            element = builder.load(stage.offset(along * _PITCH + line, scalar), scalar)
            target.values[load] = arithmetic.from_memory(element, load.dtype)
    _finish(emitter, kernel, turns, GpuEmitter.write)
    return emitter.launch(tiles[0] * tiles[1] * tiles[2])
