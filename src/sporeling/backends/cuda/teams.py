"""The GPU schedules in which a team of threads shares a reduction, or a running total."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce

from sporeling.backends.cuda.builder import THREADS, WARP
from sporeling.backends.cuda.emitter import BUSY, GpuEmitter, power_of_two
from sporeling.backends.llvm import arithmetic
from sporeling.backends.llvm.builder import SIZES, Reg
from sporeling.backends.llvm.emitter import is_unrolled
from sporeling.backends.llvm.folds import Fold, State
from sporeling.backends.llvm.frames import Frame
from sporeling.backends.llvm.recipes import Launch
from sporeling.base.shapes import ceil_div
from sporeling.compiler.nests import far_loads, outer_reductions, step_of
from sporeling.ir import loops
from sporeling.ir.loops import Expr, Kernel, Var

_SHORTEST_RUN, _LONGEST_RUN = 8, 512
"""Bounds on the terms that one thread adds up, once a reduction is cut. Longer sums would lose accuracy."""


@dataclass(frozen=True)
class Teams:
    """`size` threads, `gap` apart in their block, share the loops `over` for one value of the loops `kept`.

    A thread takes `lanes` steps at once of the last of `over`, or `kept_lanes` steps of the last of `kept`.
    """

    kept: tuple[Var, ...]
    over: tuple[Var, ...]
    size: int
    gap: int = 1
    lanes: int = 1
    kept_lanes: int = 1

    @property
    def count(self) -> int:
        return loops.volume(self.kept) // self.kept_lanes

    @property
    def stretch(self) -> int:
        """How many terms a team should take, so that there are threads enough and no sum is long."""
        steps = loops.volume(self.over) // self.lanes
        run = _LONGEST_RUN if steps <= 8 * _SHORTEST_RUN * self.size else steps * self.count // BUSY
        return self.size * self.lanes * min(max(run, _SHORTEST_RUN), _LONGEST_RUN)


def form_teams(kernel: Kernel, lanes_along: Callable[[Var], int]) -> Teams | None:
    """Choose teams whose loads are side by side. None if the kernel has no reduction that needs them."""
    reductions = [expr for expr in outer_reductions(kernel) if not is_unrolled(expr)]
    rows = [expr for expr in kernel.expressions() if expr.op == "reduce" and expr.attr.over[0] in kernel.loops]
    if not (rows or reductions):
        return None
    main = rows[0] if rows else max(reductions, key=lambda expr: loops.volume(expr.attr.over))
    over, volume = main.attr.over, loops.volume(main.attr.over)
    kept = tuple([variable for variable in kernel.loops if variable not in over])

    def awkwardness(variable: Var) -> tuple[int, bool]:
        return far_loads(main, variable), variable.extent < 8

    if rows or not kept or kept[-1] not in main.variables or awkwardness(over[-1]) < awkwardness(kept[-1]):
        lanes = lanes_along(over[-1])
        steps = power_of_two(volume // lanes)
        wanted = max(WARP, steps // _SHORTEST_RUN, power_of_two(BUSY // loops.volume(kept)))
        return Teams(kept, over, min(wanted, steps, max(steps // 4, WARP), THREADS), lanes=lanes)
    lanes = lanes_along(kept[-1])
    count = loops.volume(kept) // lanes
    gap = THREADS if volume < 16 or count >= BUSY else min(power_of_two(count), WARP)
    return Teams(kept, over, THREADS // gap, gap, kept_lanes=lanes)


class _TeamEmitter(GpuEmitter):
    """Every member of a team gets the results of its reductions."""

    def __init__(self, kernel: Kernel, specialized: bool, teams: Teams) -> None:
        super().__init__(kernel, specialized)
        self.teams, thread = teams, self.builder.thread
        self.member = thread // teams.gap & (teams.size - 1)
        in_block = thread // (teams.gap * teams.size) * teams.gap + (thread & (teams.gap - 1))
        number, self.is_real = self.confined(self.builder.block * (THREADS // teams.size) + in_block, teams.count)
        self.frame = self.bind_all(self.root, teams.kept, number, teams.kept_lanes)

    def finished(self) -> Launch:
        return self.launch(ceil_div(self.teams.count, THREADS // self.teams.size))

    def share_out(
        self, frame: Frame, body: Callable[[Frame, State], State], state: State, limit: Reg | None = None
    ) -> State:
        """Run `body` on this member's share of the team's loops, the first of which may end at `limit`."""
        over, lanes = self.teams.over, self.teams.lanes
        stop = self.size(loops.volume(over) // lanes)
        if limit is not None:
            stop = stop.at_most(limit * self.size(loops.volume(over[1:])) // lanes)
        with self.builder.loop(self.member, stop, self.teams.size, state) as loop:
            loop.values = body(self.bind_all(frame, over, loop.index, lanes), loop.values)
        return loop.values

    def _reduce(self, expr: Expr, frame: Frame) -> Reg:
        if expr.attr.over != self.teams.over:
            return super()._reduce(expr, frame)
        batch = self._batch(expr, frame)
        fold, limit = Fold(self, batch), self._limit(expr, frame) if expr.attr.limited else None
        state = self.share_out(frame, fold.step, fold.start(frame.lanes * self.teams.lanes), limit)
        state = fold.narrow(state, frame.lanes)
        state = self._merged(fold, state)
        frame.values.update(zip(batch, fold.results(state)))
        return fold.results(state)[0]

    def _merged(self, fold: Fold, state: State) -> State:
        """Merge the members' states: within a warp by shuffles, and between warps through shared memory."""
        builder, distance, span = self.builder, self.teams.gap, self.teams.gap * self.teams.size
        while distance < min(span, WARP):
            state = fold.merge(state, [self._from_neighbour(value, distance) for value in state])
            distance *= 2
        if distance == span:
            return state
        first = builder.thread & ~(span - distance)
        sources = [first + step for step in range(0, span, distance)]
        columns = []
        for value in state:
            read = self.publish(value)
            columns.append(list(map(read, sources)))
            builder.barrier()
        return reduce(fold.merge, map(list, zip(*columns)))

    def _from_neighbour(self, value: Reg, distance: int) -> Reg:
        parts = [self.builder.from_neighbour(value.lane(lane), distance) for lane in range(value.lanes)]
        return self.builder.joined(parts)

    def publish(self, value: Reg) -> Callable[[Reg], Reg]:
        """Put each thread's `value` in shared memory, and return a function that reads that of a given thread."""
        builder, scalar, lanes = self.builder, "i8" if value.scalar == "i1" else value.scalar, value.lanes
        nbytes = THREADS * lanes * SIZES[scalar]  # A board for each type would exceed the 48 KiB that a block may have.
        memory = builder.shared(f"board{nbytes}", "i8", nbytes)
        builder.store(memory.offset(builder.thread * lanes, scalar), value.convert("zext", scalar))
        builder.barrier()
        return lambda thread: builder.load(memory.offset(thread * lanes, scalar), scalar, lanes).convert(
            "trunc", value.scalar
        )


def reducing(kernel: Kernel, teams: Teams, specialized: bool) -> Launch:
    """Write a kernel of reductions, and of further passes over their rows."""
    emitter = _TeamEmitter(kernel, specialized, teams)
    builder, frame, over = emitter.builder, emitter.frame, set(teams.over)
    rows = [store for store in kernel.stores if store.address.variables & over]
    totals = [store for store in kernel.stores if not store.address.variables & over]
    # What does not depend on the row is computed first: the whole block must take part, and nothing is overwritten.
    for expr in _outermost([store.value for store in kernel.stores], over):
        emitter.value(expr, frame)
    if rows and totals:
        builder.barrier()

    def write_row(inner: Frame, _: State) -> State:
        emitter.write(rows, inner)
        return []

    with builder.when(emitter.is_real):
        if rows:
            emitter.share_out(frame, write_row, [])
        with builder.when(emitter.member.equals(0)):
            emitter.write(totals, frame)
    return emitter.finished()


def _outermost(roots: Sequence[Expr], over: set[Var]) -> list[Expr]:
    """List the largest parts of `roots`, other than indices, that depend on none of `over`."""
    found, seen, pending = [], set(), list(roots)
    while pending:
        expr = pending.pop()
        if expr not in seen:
            seen.add(expr)
            if expr.dtype is not loops.INDEX and not expr.variables & over:
                found.append(expr)
            elif expr.op != "reduce":
                pending += expr.args
    return found


def running(kernel: Kernel, specialized: bool) -> Launch:
    """Write running totals. Each member totals one stretch, and then runs along it from the total of those before."""
    (store,) = kernel.stores
    (kind, variable), (term,) = store.value.attr, store.value.args
    size = min(power_of_two(BUSY // loops.volume(kernel.loops)), power_of_two(variable.extent // 16), THREADS)
    is_row = abs(step_of(store.address, variable)) == 1
    gap = 1 if is_row else min(power_of_two(loops.volume(kernel.loops)), WARP)
    teams = Teams(kernel.loops, (variable,), min(size, THREADS // gap), gap)
    emitter = _TeamEmitter(kernel, specialized, teams)
    builder, length = emitter.builder, emitter.size(ceil_div(variable.extent, teams.size))
    start = emitter.member * length
    stop = (start + length).at_most(emitter.size(variable.extent))
    before = nothing = emitter.constant(loops.identity(kind, term.dtype), term.dtype)
    if teams.size > 1:
        with builder.loop(start, stop, 1, [nothing]) as own:
            value = emitter.value(term, emitter.frame.bind(variable, own.index))
            own.values = [arithmetic.apply(kind, term.dtype, own.values[0], value)]
        read = emitter.publish(own.values[0])
        with builder.loop(builder.thread - emitter.member * gap, builder.thread, gap, [nothing]) as earlier:
            earlier.values = [arithmetic.apply(kind, term.dtype, earlier.values[0], read(earlier.index))]
        before = earlier.values[0]
    with builder.when(emitter.is_real):
        emitter.run_along(store, emitter.frame, start, stop, before)
    return emitter.finished()
