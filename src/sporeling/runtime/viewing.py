"""Takes views of tensors, each linked to its parent, and remembers them for repeated calls."""

from __future__ import annotations

import weakref
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import lru_cache, reduce, wraps
from typing import Any, NamedTuple, TypeVar

import numpy as np

from sporeling.base import dtypes, shapes
from sporeling.base.bounded import remember
from sporeling.base.shapes import Shape, Strides
from sporeling.ir.graph import Array, Graph, Spec, Value, placeholder
from sporeling.prims.markers import Detach
from sporeling.prims.pointwise import Copy
from sporeling.prims.reductions import sum_to
from sporeling.prims.views import Expand, Reshape, View
from sporeling.runtime import residence, tape
from sporeling.runtime.core import C, Layout, Link, TensorCore, make, root_of, seen_strides
from sporeling.runtime.function import Function, function_of
from sporeling.runtime.state import state
from sporeling.runtime.trace import array_of

F = TypeVar("F", bound=Callable[..., Any])
_new_link = tuple.__new__  # Three times as fast as the named tuple's own constructor.
_BOUNDS = frozenset({int, type(None)})
_FEW_PARTS, _MOST_PARTS = 64, 4096
"""Of longer tuples of views only a few are remembered, and of still longer ones none, which bounds the memory."""


@dataclass(frozen=True, slots=True)
class Chain(View):
    """Two views in a row, as one. Each slices, permutes, reshapes or is a chain. Graphs get the single primitives."""

    first: View
    second: View

    def infer(self, x: Spec) -> Spec:
        return self.second.infer(self.first.infer(x))

    def compute(self, x: Array) -> Any:
        return self.second.compute(self.first.compute(x))

    def twin(self, x: Spec) -> Callable[..., Array]:
        first, second = self.first.twin(x), self.second.twin(self.first.infer(x))
        return lambda array: second(first(array))

    def strides(self, shape: Shape, strides: Strides) -> tuple[Strides, int] | None:
        middle = self.first.strides(shape, strides)
        last = middle and self.second.strides(self.first.infer(Spec(shape, dtypes.bool_)).shape, middle[0])
        return middle and last and (last[0], middle[1] + last[1])

    def vjp(self, grad: Value, out: Value, x: Value) -> Sequence[Value | None]:
        middle = self.first(x)
        return self.first.vjp(*self.second.vjp(grad, out, middle), middle, x)


class _Viewed(NamedTuple):
    """What a view primitive makes of tensors with one layout."""

    prim: View
    layout: Layout | None
    """None if the view needs a copy."""
    logical: Strides | None
    """The strides for its link; None if users do not see it as an alias."""
    take: Callable[[Array], Array]


_views: dict[Hashable, _Viewed] = {}


def _viewed(source: TensorCore, prim: View) -> _Viewed:
    layout, logical = source._layout, seen_strides(source)
    found = _views.get((prim, layout, logical))
    if found is None:
        physical = prim.strides(layout.shape, layout.strides)
        seen = prim.strides(layout.shape, logical)
        spec = prim.infer(layout.spec)
        shown = None if physical is None or seen is None else Layout.of(spec, physical[0] if spec.size else None)
        found = _Viewed(prim, shown, seen and seen[0], prim.twin(layout.spec))
        remember(_views, (prim, layout, logical), found, 4096)
    return found


def look(prim: View, source: C) -> tuple[C, bool]:
    """Return a view that is neither linked nor recorded, and whether it shares the memory of `source`."""
    trace = state.trace
    if trace is not None:
        return trace.wrap(view_value(prim, trace.read(source))), True
    if (layout := _viewed(source, prim).layout) is not None:
        return make(residence.viewed(array_of(source), prim), layout), True
    if isinstance(prim, Chain):
        return look(prim.second, look(prim.first, source)[0])[0], False
    (dense,) = function_of(Copy(shapes.row_major(source.ndim)), [source]).evaluate([source])
    return make(residence.viewed(dense._data, prim), Layout.of(prim.infer(dense._layout.spec))), False


def view_value(prim: View, value: Value) -> Value:
    return view_value(prim.second, view_value(prim.first, value)) if isinstance(prim, Chain) else prim(value)


def record_view(prim: View, source: TensorCore, result: TensorCore) -> None:
    """Give `result` its place on the tape."""
    result._edge = None
    parents = tape.edges_of([source])
    if parents is not None and not isinstance(prim, Detach):
        back = _view_derivative(prim, source._layout)
        tape.record([result], parents, lambda gradients, _: back(gradients))


@lru_cache(maxsize=4096)
def _view_derivative(prim: View, layout: Layout) -> Function:
    source = placeholder(layout.spec)
    gradient = placeholder(prim.infer(layout.spec))
    (result,) = prim.vjp(gradient, prim(source), source)
    assert result is not None
    return Function(Graph([gradient], [sum_to(result, layout.shape)]), aliasing=True)


def view(prim: View, source: C) -> C:
    """Return a view of `source`."""
    return _attach(source, _viewed(source, prim))


def _spelling(argument: Any) -> Any:
    """Return a key for an argument made of integers, slices, None and Ellipsis. Raise KeyError for any other."""
    kind = type(argument)
    if kind is tuple:
        for item in argument:
            if type(item) is not int:
                return tuple([item if type(item) is int else _spelling(item) for item in argument])
        return argument
    if kind is slice:
        parts = argument.start, argument.stop, argument.step
        if _BOUNDS.issuperset(map(type, parts)):
            return kind, parts
    elif kind is int or argument is None or argument is Ellipsis:
        return argument
    raise KeyError(kind)


def _route(source: TensorCore, result: TensorCore) -> _Viewed | None:
    """Return one view that leads from `source` to `result`, if their links allow that."""
    prims = []
    while result is not source and result._link is not None:
        prims.append(result._link.prim)
        result = result._link.parent
    if result is not source or not prims or (len(prims) > 1 and any(isinstance(x, Expand | Detach) for x in prims)):
        return None
    return _viewed(source, reduce(Chain, reversed(prims)))


def repeatable(function: F) -> F:
    """Speed up a function that returns views of its first argument, by remembering which for plain arguments."""
    known: dict[Hashable, Any] = {}
    known_long: dict[Hashable, Any] = {}

    @wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        try:
            link = (source := args[0])._link
            key: Hashable = source._layout, link.strides if link else source._strides, _spelling(args[1:])
            if kwargs:
                key = key, *kwargs, _spelling(tuple(kwargs.values()))
        except (AttributeError, IndexError, KeyError):
            return function(*args, **kwargs)
        found = known.get(key) or known_long.get(key)
        if found is not None:
            return tuple([_attach(source, part) for part in found]) if type(found) is list else _attach(source, found)
        result = function(*args, **kwargs)
        parts = result if type(result) is tuple else [result]
        if len(parts) <= _MOST_PARTS and all(routes := [_route(source, part) for part in parts]):
            table, limit = (known, 2048) if len(parts) <= _FEW_PARTS else (known_long, 8)
            remember(table, key, routes if parts is result else routes[0], limit)
        return result

    return call  # type: ignore[return-value]


def _attach(source: C, viewed: _Viewed) -> C:
    prim, layout, logical, take = viewed
    result: C
    if layout is not None and type(data := source._data) is np.ndarray and state.trace is None:
        result, is_shared = make(take(data), layout), True
    else:
        result, is_shared = look(prim, source)
    if state.tapes:
        record_view(prim, source, result)
    if logical is not None:
        result._link = _new_link(Link, (source, prim, logical, is_shared))
        reference: weakref.ref[TensorCore] = weakref.ref(result)
        if (registry := source._views) is None:
            source._views = [reference]
        else:
            if (count := len(registry)) > 8 and not count & (count - 1):  # At each power of two.
                alive = [other for other in registry if other() is not None]
                if len(registry) == count:  # Else another thread has just added a view.
                    registry[:] = alive
            registry.append(reference)
        if not is_shared:
            root_of(source)._has_copied_views = True
    return result


def alias(tensor: C) -> C:
    """Return another tensor for the same elements."""
    return view(Reshape(tensor.shape), tensor)


def make_alias(tensor: TensorCore, source: TensorCore) -> None:
    """Turn `tensor`, which is no view and has the value of `source`, into an alias of that."""
    tensor._link = alias(source)._link
    assert source._views is not None
    source._views.append(weakref.ref(tensor))


def is_broadcast(tensor: TensorCore) -> bool:
    """Whether `tensor` is a view that repeats its parent's elements."""
    link = tensor._link
    return link is not None and isinstance(link.prim, Expand) and tensor.size != link.parent.size
