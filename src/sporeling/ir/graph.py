"""Values, the primitives that make them, and graphs of them."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import prod
from operator import attrgetter
from typing import Any, ClassVar, NamedTuple, Protocol, Self, TypeVar

import numpy as np

from sporeling.base.dtypes import DType, from_numpy
from sporeling.base.shapes import Order, Shape, Strides, row_major
from sporeling.ir.loops import Expr, Index, Var

Array = np.ndarray[Any, Any]


class Spec(NamedTuple):
    """What is known of a tensor before it is computed."""

    shape: Shape
    dtype: DType

    @classmethod
    def of(cls, array: Array) -> Spec:
        return cls(array.shape, from_numpy(array.dtype))

    @property
    def size(self) -> int:
        return int(prod(self.shape))


class Applicable(Protocol):
    """Something that primitives apply to: a graph's value or a tensor."""

    def _apply(self, prim: Prim, operands: tuple[Self, ...]) -> Self: ...


A = TypeVar("A", bound=Applicable)


class Operand(NamedTuple):
    """An operand as a lowering sees it: `read(index)` is the expression for one element."""

    shape: Shape
    dtype: DType
    read: Callable[[Index], Expr]

    def broadcast(self, index: Index) -> Expr:
        """Read at an index of a shape that this operand broadcasts to."""
        from_the_right = index[len(index) - len(self.shape) :]
        return self.read(
            tuple([entry * 0 if extent == 1 else entry for entry, extent in zip(from_the_right, self.shape)])
        )


class Piece(NamedTuple):
    """Part of a result: for all values of `loops`, the element at `place` is `value`."""

    loops: tuple[Var, ...]
    place: Index
    value: Expr
    combine: str | None = None
    serial: frozenset[Var] = frozenset()


class Prim:
    """An operation that the compiler knows. Instances are immutable, and equal when they do the same.

    Operands arrive validated and promoted. A primitive that runs in generated kernels is an `Elemental` or a
    `Piecewise`; any other runs on the host through `compute`.
    """

    __slots__ = ()

    def __call__(self, *operands: A) -> A:
        return operands[0]._apply(self, operands)

    def infer(self, *operands: Any, **_: Any) -> Spec:
        """Return the result's spec from the operands' specs."""
        raise NotImplementedError

    def compute(self, *operands: Any, **_: Any) -> Any:
        """Return the result from NumPy arrays, leaving them unchanged."""
        raise NotImplementedError

    def twin(self, *operands: Any, **_: Any) -> Callable[..., Any]:
        """Return `compute` for operands of these specs, with all that depends on the specs alone worked out."""
        return self.compute

    def compute_into(self, result: Array, *operands: Array) -> None:
        """Write what `compute` gives into `result`."""
        np.copyto(result, self.compute(*operands), "unsafe")

    def vjp(self, *values: Any, **_: Any) -> Sequence[Value | None]:
        """Map `(grad, out, *operands)` to the gradients of the leading operands; None stands for zero."""
        return ()

    def simplify(self, *operands: Any, **_: Any) -> Value | None:
        """Return a cheaper value that equals this primitive's result, if there is one."""
        return None

    def prepare(self, *operands: Any, **_: Any) -> Value | None:
        """Return an equal value in the form that this primitive's lowering needs, unless it has that form."""
        return None

    def order(self, out: Spec, operands: Sequence[tuple[Spec, Order | None]]) -> Order | None:
        """Choose how the result lies in memory, given how the operands do. None is no preference."""
        rank = len(out.shape)
        ranked = [(spec.size, order) for spec, order in operands if order is not None and len(order) == rank]
        return max(ranked, key=lambda item: item[0])[1] if ranked else row_major(rank)

    def operand_order(self, position: int, *operands: Spec) -> Order | None:
        """Return the layout that an operand is worth copying to first, if any."""
        return None

    def needed_order(self, operand: Spec, strides: Strides, offset: int) -> Order | None:
        """Return the layout that an operand must be copied to, if it cannot be read where it is."""
        return None

    def is_native(self, *operands: Spec) -> bool:
        """Whether a kernel can be generated for these operands."""
        return False

    def work(self, out: Spec, *operands: Spec) -> int:
        """Estimate the element operations that the result takes."""
        return out.size


class Elemental(Prim):
    """A primitive whose result is one expression of the element's index, so that it fuses into its readers."""

    __slots__ = ()

    @property
    def cost(self) -> int:
        """Estimate the arithmetic instructions per element."""
        return 0

    def rereads(self, out: Spec, operand: Spec) -> bool:
        """Whether elements of `operand` are read more than once."""
        return out.size > operand.size

    def is_native(self, *operands: Spec) -> bool:
        return True

    def element(self, *arguments: Any, **_: Any) -> Expr:
        """Map `(index, *operands)` to the element of the result at that index."""
        raise NotImplementedError


class Piecewise(Prim):
    """A primitive that writes its result in several pieces, each with loops of its own."""

    __slots__ = ()

    overwrites: ClassVar[bool] = False
    """Whether the first piece copies operand 0 and later ones write over it. Otherwise pieces are disjoint."""
    takes_epilogue: ClassVar[bool] = True
    """Whether each piece's value is final and can feed further expressions."""

    def rereads(self, out: Spec, operand: Spec) -> bool:
        return False

    def is_product(self, *operands: Spec) -> bool:
        """Whether the pieces are sums of products large enough to schedule as matrix multiplications."""
        return False

    def is_native(self, *operands: Spec) -> bool:
        return True

    def pieces(self, *operands: Any, **_: Any) -> list[Piece]:
        raise NotImplementedError


@dataclass(frozen=True, slots=True)
class Input(Prim):
    """A value that the graph's caller supplies."""

    spec: Spec

    def infer(self) -> Spec:
        return self.spec


OPERATORS: dict[str, Callable[..., Value]] = {}
"""The pointwise primitives by name. They enter themselves here, so that derivative rules can be written `a * b`."""

_serials = itertools.count()


class Value:
    """The result of a primitive, not yet computed. Arithmetic does not promote: a number takes the value's dtype."""

    __slots__ = ("dtype", "operands", "prim", "serial", "shape", "spec")

    def __init__(self, prim: Prim, operands: tuple[Value, ...] = (), spec: Spec | None = None) -> None:
        self.prim = prim
        self.operands = operands
        self.spec: Spec = spec or prim.infer(*[operand.spec for operand in operands])
        self.shape, self.dtype = self.spec
        self.serial = next(_serials)

    def _apply(self, prim: Prim, operands: tuple[Value, ...]) -> Value:
        return Value(prim, operands)

    def __add__(self, other: Value | float) -> Value:
        return OPERATORS["add"](self, other)

    def __radd__(self, other: float) -> Value:
        return OPERATORS["add"](other, self)

    def __sub__(self, other: Value | float) -> Value:
        return OPERATORS["sub"](self, other)

    def __rsub__(self, other: float) -> Value:
        return OPERATORS["sub"](other, self)

    def __mul__(self, other: Value | float) -> Value:
        return OPERATORS["mul"](self, other)

    def __rmul__(self, other: float) -> Value:
        return OPERATORS["mul"](other, self)

    def __truediv__(self, other: Value | float) -> Value:
        return OPERATORS["div"](self, other)

    def __rtruediv__(self, other: float) -> Value:
        return OPERATORS["div"](other, self)

    def __neg__(self) -> Value:
        return OPERATORS["neg"](self)

    def __lt__(self, other: Value | float) -> Value:
        return OPERATORS["less"](self, other)

    def __gt__(self, other: Value | float) -> Value:
        return OPERATORS["less"](other, self)


def placeholder(spec: Spec) -> Value:
    return Value(Input(spec), (), spec)


def ancestry(roots: Iterable[Value], stop: Iterable[Value] = ()) -> list[Value]:
    """List `roots` and what they are computed from, in program order, without entering `stop`."""
    seen, found, pending = set(stop), [], list(roots)
    while pending:
        value = pending.pop()
        if value not in seen:
            seen.add(value)
            found.append(value)
            pending += value.operands
    return sorted(found, key=attrgetter("serial"))


class Graph:
    """A pure function from `inputs` to `outputs`."""

    def __init__(self, inputs: Iterable[Value], outputs: Iterable[Value]) -> None:
        self.inputs = tuple(inputs)
        self.outputs = tuple(outputs)

    @cached_property
    def nodes(self) -> list[Value]:
        """What the graph computes, in program order."""
        return ancestry(self.outputs, self.inputs)

    def inline(self, arguments: Sequence[Value]) -> list[Value]:
        """Return the outputs as functions of `arguments`."""
        copies = dict(zip(self.inputs, arguments))
        for node in self.nodes:
            copies[node] = Value(node.prim, tuple([copies[operand] for operand in node.operands]), node.spec)
        return [copies[output] for output in self.outputs]

    def transform(self, rule: Callable[[Value, tuple[Value, ...]], Value]) -> Graph:
        """Rebuild the graph in program order, as `rule(node, new operands)` says."""
        new = {value: value for value in self.inputs}
        for node in self.nodes:
            new[node] = rule(node, tuple([new[operand] for operand in node.operands]))
        return Graph(self.inputs, [new[output] for output in self.outputs])

    def structure(self) -> Hashable:
        """Return a key that is equal for graphs that compute the same in the same way."""
        number = {value: position for position, value in enumerate((*self.inputs, *self.nodes))}
        return (
            tuple([value.spec for value in self.inputs]),
            tuple([(node.prim, *[number[operand] for operand in node.operands]) for node in self.nodes]),
            tuple([number[output] for output in self.outputs]),
        )
