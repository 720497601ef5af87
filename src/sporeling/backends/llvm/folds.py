"""The arithmetic of reductions, apart from the loops that drive them."""

from __future__ import annotations

from collections.abc import Sequence

from sporeling.backends.llvm import arithmetic
from sporeling.backends.llvm.builder import Reg
from sporeling.backends.llvm.frames import Addressing, Frame
from sporeling.ir import loops
from sporeling.ir.loops import Expr

State = list[Reg]


class Fold:
    """The running state of several reductions: a value for each, followed for an arg reduction by its position."""

    def __init__(self, emitter: Addressing, batch: Sequence[Expr]) -> None:
        self.emitter = emitter
        self.members: list[tuple[Expr, slice]] = []
        for expr in batch:
            start = self.members[-1][1].stop if self.members else 0
            self.members.append((expr, slice(start, start + (2 if expr.attr.kind.startswith("arg") else 1))))

    def start(self, lanes: int) -> State:
        state = []
        for expr, part in self.members:
            dtype = expr.args[0].dtype
            neutral = [(loops.identity(expr.attr.kind, dtype), dtype), (-1, expr.dtype)][: part.stop - part.start]
            state += [self.emitter.builder.const(x, arithmetic.register_type(kind), lanes) for x, kind in neutral]
        return state

    def results(self, state: State) -> list[Reg]:
        return [state[part.stop - 1] for _, part in self.members]

    def step(self, frame: Frame, state: State) -> State:
        """Take in the elements at `frame`. An empty `state` stands for the start."""
        result: State = []
        for expr, part in self.members:
            body, is_masked = expr.args[0], frame.mask is not None and frame.mask is not frame.owner(expr).mask
            if state and expr.attr.kind == "add" and body.op == "mul" and body.dtype.is_float and not is_masked:
                factors = [self.emitter.value(arg, frame) for arg in body.args]
                result.append(self.emitter.builder.fma(factors[0], factors[1], state[part.start]))
                continue
            new = [self.emitter.value(arg, frame) for arg in expr.args[: part.stop - part.start]]
            if is_masked and frame.mask is not None:
                new = [frame.mask.select(x, neutral) for x, neutral in zip(new, self.start(frame.lanes)[part])]
            result += self._combine(expr, state[part], new, in_order=True) if state else new
        return result

    def merge(self, left: State, right: State) -> State:
        return [x for expr, part in self.members for x in self._combine(expr, left[part], right[part], in_order=False)]

    def narrow(self, state: State, lanes: int) -> State:
        """Merge halves until `lanes` are left."""
        while (half := state[0].lanes // 2) >= lanes:
            state = self.merge([x.part(0, half) for x in state], [x.part(half, half) for x in state])
        return state

    def _combine(self, expr: Expr, old: State, new: State, in_order: bool) -> State:
        kind, dtype = expr.attr.kind, expr.args[0].dtype
        if len(old) == 1:
            return [arithmetic.apply(kind, dtype, new[0], old[0])]
        (best, where), (value, position) = old, new
        if value.is_float:
            is_number = best.compare("ord", best)
            is_better = value.compare("ugt" if kind == "argmax" else "ult", best) & is_number
            is_tie = value.equals(best) | (~is_number & value.compare("uno", value))
        else:
            is_better = arithmetic.less(dtype, *((best, value) if kind == "argmax" else (value, best)))
            is_tie = value.equals(best)
        taken = is_better | (where < 0 if in_order else is_tie & position.compare("ult", where))
        return [taken.select(value, best), taken.select(position, where)]
