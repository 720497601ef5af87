"""Reads a kernel's sum of products as a batch of matrix products."""

from __future__ import annotations

from dataclasses import dataclass

from sporeling.backends.cpu.streams import Stream, accesses
from sporeling.compiler.nests import is_plain, step_of
from sporeling.ir import loops
from sporeling.ir.loops import Buffer, Expr, Kernel, Var


@dataclass(frozen=True)
class Roles:
    """The two loads, and the loops: `rows` move only the left one, and `column`, the innermost, only the right one."""

    left: Expr
    right: Expr
    batch: tuple[Var, ...]
    rows: tuple[Var, ...]
    column: Var
    depth: tuple[Var, ...]

    @property
    def sizes(self) -> tuple[int, int, int]:
        return loops.volume(self.rows), self.column.extent, loops.volume(self.depth)

    def flipped(self) -> Roles:
        """Return the roles in the transposed product. There must be one loop over rows."""
        (row,) = self.rows
        return Roles(self.right, self.left, self.batch, (self.column,), row, self.depth)


def step(load: Expr, variable: Var) -> int:
    """Return how many elements `load` moves as `variable` advances."""
    return int(step_of(load.args[0], variable))


def roles_of(kernel: Kernel) -> Roles | None:
    """Return the roles, or None if the kernel is better left to the general schedule."""
    if kernel.product is None or not kernel.loops:
        return None
    left, right = kernel.product.args[0].args
    *outer, column = kernel.loops
    if column in left.variables:
        left, right = right, left
    rows = tuple([variable for variable in outer if variable not in right.variables])
    if column in left.variables or column not in right.variables or left.op != "load" or right.op != "load" or not rows:
        return None
    return Roles(left, right, tuple([v for v in outer if v not in rows]), rows, column, kernel.product.attr.over)


def epilogue_streams(kernel: Kernel, roles: Roles) -> list[Stream]:
    """List what the epilogue reads or writes in runs along the columns. What it writes comes first."""
    found: dict[Buffer, Stream] = {}
    for stream in accesses(kernel):
        is_run = is_plain(stream.address, kernel.loops) and step_of(stream.address, roles.column) == 1
        if is_run and step_of(stream.address, roles.rows[-1]):
            found.setdefault(stream.buffer, stream)
    return list(found.values())
