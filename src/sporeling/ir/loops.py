"""The loop IR: a kernel is a set of stores of scalar expressions over loop variables.

Index arithmetic is kept as sums of `coefficient * atom`, so that a schedule can read strides straight off an address.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from math import prod
from typing import Any, NamedTuple

import numpy as np

from sporeling.base import dtypes
from sporeling.base.dtypes import DType, Kind

INDEX = DType("index", "Index", Kind.INTEGER, np.int64)


class Expr:
    """A scalar expression. `op` is a pointwise primitive's name, or one that a function of this module makes."""

    __slots__ = ("args", "attr", "dtype", "op", "variables")

    def __init__(self, op: str, dtype: DType, args: tuple[Expr, ...] = (), attr: Any = None) -> None:
        self.op, self.dtype, self.args, self.attr = op, dtype, args, attr
        free: frozenset[Var] = args[0].variables if args else frozenset()
        for arg in args[1:]:
            free = free | arg.variables
        self.variables: frozenset[Var] = free - set(attr.over) if op == "reduce" else free

    def __add__(self, other: Expr | int) -> Expr:
        return linear([(self, 1), (other, 1)])

    def __sub__(self, other: Expr | int) -> Expr:
        return linear([(self, 1), (other, -1)])

    def __mul__(self, factor: int) -> Expr:
        return linear([(self, factor)])

    def __floordiv__(self, divisor: int) -> Expr:
        terms, offset = terms_of(self)
        whole = [(atom, factor // divisor) for atom, factor in terms.items() if factor % divisor == 0]
        rest = linear([(atom, factor) for atom, factor in terms.items() if factor % divisor], offset % divisor)
        low, high = bounds(rest)
        if low // divisor == high // divisor:
            return linear(whole, offset // divisor + low // divisor)
        return linear([*whole, (Expr("quotient", INDEX, (rest,), divisor), 1)], offset // divisor)

    def __mod__(self, divisor: int) -> Expr:
        return self - self // divisor * divisor


class Var(Expr):
    """A loop variable that counts from 0 up to `extent`."""

    __slots__ = ("extent",)

    def __init__(self, extent: int) -> None:
        super().__init__("var", INDEX)
        self.extent = extent
        self.variables = frozenset({self})


Index = tuple[Expr, ...]
ZERO = Expr("linear", INDEX, (), ((), 0))


def counters(extents: Iterable[int]) -> Index:
    """Return a fresh variable for each extent, or the constant 0 where there is nothing to count."""
    return tuple([ZERO if extent == 1 else Var(extent) for extent in extents])


def variables_in(index: Iterable[Expr]) -> tuple[Var, ...]:
    """Return the entries of `index` that are variables."""
    return tuple([entry for entry in index if isinstance(entry, Var)])


def volume(variables: Iterable[Var]) -> int:
    return prod(variable.extent for variable in variables)


def terms_of(index: Expr) -> tuple[dict[Expr, int], int]:
    """Split an index into the coefficients of its atoms and a constant."""
    if index.op == "linear":
        return dict(zip(index.args, index.attr[0])), index.attr[1]
    return {index: 1}, 0


def linear(parts: Iterable[tuple[Expr | int, int]], offset: int = 0) -> Expr:
    """Return `offset` plus the sum of `index * factor` over `parts`."""
    terms: dict[Expr, int] = {}
    for part, factor in parts:
        if isinstance(part, int):
            offset += part * factor
        elif part.op == "linear":
            offset += part.attr[1] * factor
            for atom, inner in zip(part.args, part.attr[0]):
                terms[atom] = terms.get(atom, 0) + inner * factor
        else:
            terms[part] = terms.get(part, 0) + factor
    terms = {atom: factor for atom, factor in terms.items() if factor}
    if not offset and len(terms) == 1 and 1 in terms.values():
        return next(iter(terms))
    return Expr("linear", INDEX, tuple(terms), (tuple(terms.values()), offset)) if terms or offset else ZERO


def flatten(index: Sequence[Expr], extents: Sequence[int]) -> Expr:
    """Return the row-major position of `index` in an array of shape `extents`."""
    return linear((entry, prod(extents[axis + 1 :])) for axis, entry in enumerate(index))


def bounds(index: Expr) -> tuple[int, int]:
    """Return a least and a greatest value for an index."""
    if isinstance(index, Var):
        return 0, index.extent - 1
    if index.op == "quotient":
        low, high = bounds(index.args[0])
        return low // index.attr, high // index.attr
    if index.op != "linear":
        return 0, int(index.attr) - 1
    low = high = index.attr[1]
    for atom, factor in zip(index.args, index.attr[0]):
        first, last = bounds(atom)
        low += factor * (first if factor > 0 else last)
        high += factor * (last if factor > 0 else first)
    return low, high


def const(value: complex, dtype: DType) -> Expr:
    return Expr("const", dtype, (), value)


TRUE = const(True, dtypes.bool_)


def inside(index: Expr, extent: int) -> Expr:
    """Test `0 <= index < extent`."""
    low, high = bounds(index)
    return TRUE if low >= 0 and high < extent else Expr("inside", dtypes.bool_, (index,), extent)


def confine(index: Expr, extent: int) -> Expr:
    """Make `index` safe to read with. Where it is not `inside`, the value read is arbitrary and must be discarded."""
    return index if inside(index, extent) is TRUE else Expr("confine", INDEX, (index,), extent)


def as_index(value: Expr, extent: int) -> Expr:
    """Turn an integer from a tensor into an index, clamped to `[0, extent)`."""
    return Expr("as_index", INDEX, (value,), extent)


def cast(value: Expr, dtype: DType) -> Expr:
    return value if value.dtype is dtype else Expr("cast", dtype, (value,))


def call(op: str, *args: Expr, dtype: DType | None = None) -> Expr:
    """Apply the pointwise operation `op`. The result has the last argument's dtype by default."""
    return Expr(op, dtype or args[-1].dtype, args)


def all_of(conditions: Iterable[Expr]) -> Expr:
    result = TRUE
    for condition in conditions:
        if condition is not TRUE:
            result = condition if result is TRUE else call("and", result, condition)
    return result


def select(condition: Expr, chosen: Expr, otherwise: Expr | complex) -> Expr:
    if condition is TRUE:
        return chosen
    other = otherwise if isinstance(otherwise, Expr) else const(otherwise, chosen.dtype)
    return call("where", condition, chosen, other)


class Reduction(NamedTuple):
    """The attribute of a "reduce" expression."""

    kind: str
    """add, mul, max or min; or argmax or argmin, whose second argument is the position to report."""
    over: tuple[Var, ...]
    limited: bool = False
    """Whether the last argument is an index that ends the first variable's loop early."""
    window: bool = False
    """Whether the extents belong to the operator, not to the data, so that code may be specialised to them."""


def reduce(kind: str, over: Iterable[Expr], *args: Expr, window: bool = False) -> Expr:
    """Combine `args[0]` over all values of the variables in `over`."""
    variables = variables_in(over)
    return Expr("reduce", args[-1].dtype, args, Reduction(kind, variables, window=window)) if variables else args[-1]


def identity(kind: str, dtype: DType) -> float:
    """Return the value that leaves a reduction of this kind unchanged."""
    if kind in ("add", "mul"):
        return int(kind == "mul")
    return dtypes.extremes(dtype)[kind.endswith("min")]


@dataclass(eq=False, slots=True)
class Buffer:
    """Memory that kernels address in elements, from `first` (at most 0) to `last`."""

    dtype: DType
    last: int
    first: int = 0

    @property
    def nbytes(self) -> int:
        return (self.last + 1 - self.first) * self.dtype.itemsize


def load(buffer: Buffer, address: Expr) -> Expr:
    return Expr("load", buffer.dtype, (address,), buffer)


class Store(NamedTuple):
    """Write `value` at `address`; with `combine`, merge it into what is there by that pointwise operation."""

    buffer: Buffer
    address: Expr
    value: Expr
    combine: str | None = None


@dataclass(frozen=True, slots=True)
class Kernel:
    """Stores to carry out for all values of `loops`, outermost first."""

    loops: tuple[Var, ...]
    stores: tuple[Store, ...]
    serial: frozenset[Var] = frozenset()
    """Loops whose iterations may write the same address, and so must run in order."""
    product: Expr | None = None
    """A sum of products of two loads, within the stores, that is worth a matrix-multiplication schedule."""

    def expressions(self) -> list[Expr]:
        """List every expression once, arguments first."""
        return list(walk(part for store in self.stores for part in (store.address, store.value)))

    def buffers(self) -> set[Buffer]:
        """Return what the kernel reads or writes."""
        return {store.buffer for store in self.stores} | {e.attr for e in self.expressions() if e.op == "load"}

    def rewritten(self, rewrite: Rewriter, loops: Iterable[Var]) -> Kernel:
        """Return this kernel with other loops and every expression rewritten."""
        stores = [s._replace(address=rewrite(s.address), value=rewrite(s.value)) for s in self.stores]
        return replace(self, loops=tuple(loops), stores=tuple(stores), product=self.product and rewrite(self.product))


def walk(roots: Iterable[Expr], seen: set[Expr] | None = None) -> Iterator[Expr]:
    """Yield each expression under `roots` once, arguments first."""
    seen = set() if seen is None else seen
    for expr in roots:
        if expr not in seen:
            seen.add(expr)
            if expr.args:
                yield from walk(expr.args, seen)
            yield expr


class Rewriter:
    """Replaces expressions, and rebuilds what contains them. `finish` may replace any rebuilt expression."""

    def __init__(self, replacements: Mapping[Any, Expr], finish: Callable[[Expr], Expr] | None = None) -> None:
        self._done: dict[Expr, Expr] = dict(replacements)
        self._finish = finish

    def __call__(self, expr: Expr) -> Expr:
        result = self._done.get(expr)
        if result is None:
            result = self._rebuild(expr)
            result = self._done[expr] = self._finish(result) if self._finish else result
        return result

    def replace(self, expr: Expr, replacement: Expr) -> None:
        """Add a replacement for an expression that has not been met yet."""
        self._done[expr] = replacement

    def _rebuild(self, expr: Expr) -> Expr:
        args, attr = tuple([self(arg) for arg in expr.args]), expr.attr
        if expr.op == "reduce":
            attr = attr._replace(over=variables_in(map(self, attr.over)))
        if args == expr.args and attr is expr.attr:
            return expr
        if expr.op == "linear":
            return linear(zip(args, attr[0]), attr[1])
        return args[0] // attr if expr.op == "quotient" else Expr(expr.op, expr.dtype, args, attr)
