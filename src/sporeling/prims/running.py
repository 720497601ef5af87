"""Running totals along one axis."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from sporeling.base import dtypes
from sporeling.ir import loops
from sporeling.ir.graph import Array, Operand, Piece, Piecewise, Spec, Value
from sporeling.ir.loops import Expr
from sporeling.prims.reductions import UFUNCS

_WIDE = {"f": dtypes.float64.numpy, "c": dtypes.complex128.numpy}


@dataclass(frozen=True, slots=True)
class Running(Piecewise):
    """Each element combined with all before it, by "add", "mul", "max" or "min". Floats are totalled in float64."""

    kind: str
    axis: int
    takes_epilogue = False

    def infer(self, x: Spec) -> Spec:
        return x

    def compute(self, x: Array) -> Any:
        wide = _WIDE.get(x.dtype.kind, x.dtype)
        return UFUNCS[self.kind].accumulate(x, self.axis, wide)

    def simplify(self, x: Value) -> Value | None:
        return x if x.shape[self.axis] == 1 else None

    def pieces(self, x: Operand) -> list[Piece]:
        index = loops.counters(x.shape)
        along = loops.variables_in([index[self.axis]])
        term = loops.cast(x.read(index), dtypes.float64 if x.dtype.is_float else x.dtype)
        others = tuple([variable for variable in loops.variables_in(index) if variable not in along])
        return [Piece(others, index, Expr("running", x.dtype, (term,), (self.kind, *along)))]
