"""The general CPU schedule: nested loops, the innermost in vectors, cut into blocks for the threads."""

from __future__ import annotations

from math import prod

from sporeling.backends.cpu.launch import CpuEmitter, Launch
from sporeling.backends.llvm import elementary
from sporeling.backends.llvm.emitter import State, is_unrolled
from sporeling.backends.llvm.frames import NEAR, Frame
from sporeling.base.settings import settings
from sporeling.base.shapes import ceil_div, round_up
from sporeling.compiler.nests import loads_in, merge_loops, split_reductions, step_of
from sporeling.ir import loops
from sporeling.ir.loops import Expr, Kernel, Var

_GRAIN = 1 << 16
"""Scalar operations that make a chunk worth handing to another thread."""
_CHUNKS_PER_THREAD = 16
_LONGEST_ROW, _LONGEST_COLUMN = 1 << 14, 128
"""How many elements one running total takes, along vectors and across them."""
_VECTOR_BLOCK = 64
"""The vector loop is cut only at multiples of this, which is also the most lanes that it takes at once."""


def launches(kernel: Kernel, specialized: bool) -> list[Launch]:
    """Generate the code for `kernel`."""
    kernel = merge_loops(kernel)
    across = _vector_loop(kernel)
    passes = split_reductions(kernel, _LONGEST_ROW if across is None else _LONGEST_COLUMN)
    if passes:
        return [launch for part in passes for launch in launches(part, specialized)]
    return [_emit(kernel, across, specialized)]


def _far_loads(expr: Expr, variable: Var) -> int:
    return sum(abs(step_of(load.args[0], variable)) > NEAR for load in loads_in(expr.args))


def _vector_loop(kernel: Kernel) -> Var | None:
    """Return the loop to run in vectors, or None where reductions do better with vectors of their own."""
    if not kernel.loops or kernel.loops[-1] in kernel.serial:
        return None
    last = kernel.loops[-1]
    for expr in kernel.expressions():
        if expr.op == "reduce" and last in expr.variables and not is_unrolled(expr):
            own = expr.attr.over[-1]
            if own.extent >= 4 and (_far_loads(expr, own), own.extent < 8) < (_far_loads(expr, last), last.extent < 8):
                return None
    return last


def _weight(expressions: list[Expr]) -> int:
    return sum(16 if expr.op in elementary.FUNCTIONS else expr.dtype is not loops.INDEX for expr in expressions)


def _unroll(kernel: Kernel, expressions: list[Expr]) -> int:
    """Choose how many vectors a loop takes at once. Running totals need several, to hide the latency of adding."""
    totals = [expr for expr in expressions if expr.op == "reduce" and not is_unrolled(expr)]
    if not totals:
        return 1
    registers = sum(
        max(1, arg.dtype.itemsize // 4) for expr in totals for arg in expr.args if arg.dtype is not loops.INDEX
    )
    return 4 if registers <= 2 and _weight(expressions) < 32 else 2


def _blocks(kernel: Kernel, expressions: list[Expr], across: Var | None) -> list[int]:
    """Choose each loop's block size, cutting outer loops first."""
    depth = max(
        [loops.volume(set(e.attr.over) - set(kernel.loops)) for e in expressions if e.op == "reduce"], default=1
    )
    wanted = min(
        loops.volume(kernel.loops) * depth * _weight(expressions) // _GRAIN, _CHUNKS_PER_THREAD * settings.threads
    )
    sizes = []
    for variable in kernel.loops:
        is_free = variable not in kernel.serial and all(variable in store.address.variables for store in kernel.stores)
        is_row = any(expr.op == "reduce" and variable in expr.attr.over for expr in expressions)
        size = ceil_div(variable.extent, max(wanted, 1) if is_free and not is_row else 1)
        sizes.append(round_up(size, _VECTOR_BLOCK) if variable is across else size)
        wanted //= ceil_div(variable.extent, sizes[-1])
    return sizes


def _emit(kernel: Kernel, across: Var | None, specialized: bool) -> Launch:
    expressions = kernel.expressions()
    emitter = CpuEmitter(kernel, specialized, _unroll(kernel, expressions))
    sizes = _blocks(kernel, expressions, across)
    ranges = [emitter.next_block(variable.extent, size) for variable, size in zip(kernel.loops[::-1], sizes[::-1])][
        ::-1
    ]

    def level_of(variables: frozenset[Var]) -> int:
        return max([level + 1 for level, variable in enumerate(kernel.loops) if variable in variables], default=0)

    def nest(level: int, frame: Frame) -> State:
        if level < len(kernel.loops) and kernel.loops[level] is across:
            emitter.sweep(across, *ranges[level], frame, lambda inner, _: nest(level + 1, inner))
        elif level < len(kernel.loops):
            with emitter.builder.loop(*ranges[level]) as loop:
                nest(level + 1, frame.bind(kernel.loops[level], loop.index))
        emitter.write([s for s in kernel.stores if level_of(s.address.variables | kernel.serial) == level], frame)
        return []

    nest(0, emitter.root)
    return emitter.launch(prod(ceil_div(variable.extent, size) for variable, size in zip(kernel.loops, sizes)))
