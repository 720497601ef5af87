"""Applies single primitives to tensors. A view primitive gives a tensor that is linked to its operand."""

from __future__ import annotations

import weakref
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import lru_cache, wraps
from typing import Any, TypeVar

from sporeling.base import shapes
from sporeling.base.bounded import remember
from sporeling.base.shapes import Shape, Strides
from sporeling.ir.graph import Array, Graph, Prim, Spec, Value, placeholder
from sporeling.prims.markers import Detach
from sporeling.prims.pointwise import Copy
from sporeling.prims.reductions import sum_to
from sporeling.prims.views import Expand, Reshape, Slice, View
from sporeling.runtime import residence, tape
from sporeling.runtime.core import C, Layout, Link, TensorCore, make, root_of
from sporeling.runtime.function import Function
from sporeling.runtime.state import state
from sporeling.runtime.trace import array_of

F = TypeVar("F", bound=Callable[..., Any])
_new_link = tuple.__new__  # Three times as fast as the named tuple's own constructor.
_functions: dict[Hashable, Function] = {}


def _function(prim: Prim, tensors: Sequence[TensorCore]) -> Function:
    key = (prim, *[tensor._layout for tensor in tensors])
    found = _functions.get(key)
    if found is None:
        inputs = tuple([placeholder(tensor._layout.spec) for tensor in tensors])
        found = remember(_functions, key, Function(Graph(inputs, [Value(prim, inputs)])), 4096)
    return found


def apply(prim: Prim, tensors: Sequence[TensorCore] = ()) -> Any:
    """Return the result of `prim`."""
    if isinstance(prim, View):
        return view(prim, tensors[0])
    trace = state.trace
    if trace is not None and not state.tapes:
        return trace.wrap(Value(prim, tuple([trace.read(tensor) for tensor in tensors])))
    return _function(prim, tensors)(tensors)[0]


TensorCore._dispatch = apply


@dataclass(frozen=True, slots=True)
class Indexing(View):
    """A slice and then a reshape, as one view. Graphs get the two primitives."""

    part: Slice
    reshape: Reshape

    def infer(self, x: Spec) -> Spec:
        return self.reshape.infer(x)

    def compute(self, x: Array) -> Array:
        return self.part.compute(x).reshape(self.reshape.shape)

    def strides(self, shape: Shape, strides: Strides) -> tuple[Strides, int] | None:
        steps, offset = self.part.strides(shape, strides)
        placed = self.reshape.strides(tuple(map(len, self.part.region)), steps)
        return placed and (placed[0], offset)

    def vjp(self, grad: Value, out: Value, x: Value) -> tuple[Value]:
        return self.part.vjp(Reshape(tuple(map(len, self.part.region)))(grad), out, x)


_Viewed = tuple[View, Layout | None, Strides | None]
_views: dict[Hashable, _Viewed] = {}


def _viewed(source: TensorCore, prim: View) -> _Viewed:
    """Return the primitive, the view's layout and its logical strides; those are None if no view can have them."""
    layout, logical = source._layout, source._link and source._link.strides
    found = _views.get((prim, layout, logical))
    if found is None:
        physical = prim.strides(layout.shape, layout.strides)
        seen = prim.strides(layout.shape, shapes.dense_strides(layout.shape) if logical is None else logical)
        spec = prim.infer(layout.spec)
        found = prim, physical and Layout.of(spec, physical[0] if spec.size else None), seen and seen[0]
        remember(_views, (prim, layout, logical), found, 4096)
    return found


def look(prim: View, source: C) -> tuple[C, bool]:
    """Return a view that is neither linked nor recorded, and whether it shares the memory of `source`."""
    return _look(source, _viewed(source, prim))


def _look(source: C, viewed: _Viewed) -> tuple[C, bool]:
    (prim, layout, logical), trace = viewed, state.trace
    if trace is not None:
        return trace.wrap(view_value(prim, trace.read(source))), True
    if layout is not None and logical is not None:
        return make(residence.viewed(array_of(source), prim), layout), True
    (dense,) = _function(Copy(shapes.row_major(source.ndim)), [source]).evaluate([source])
    return make(residence.viewed(dense._data, prim), Layout.of(prim.infer(dense._layout.spec))), False


def view_value(prim: View, value: Value) -> Value:
    return prim.reshape(prim.part(value)) if isinstance(prim, Indexing) else prim(value)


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
    if kind is int or argument is None or argument is Ellipsis:
        return argument
    if kind is slice:
        return kind, _spelling(argument.start), _spelling(argument.stop), _spelling(argument.step)
    if kind is not tuple:
        raise KeyError(kind)
    return tuple([item if type(item) is int else _spelling(item) for item in argument])


def repeatable(function: F) -> F:
    """Speed up a function that returns a view of its first argument, by remembering which for plain arguments."""
    known: dict[Hashable, _Viewed] = {}

    @wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        try:
            source = args[0]
            key = source._layout, source._link and source._link.strides, _spelling(args[1:])
        except (AttributeError, IndexError, KeyError):
            return function(*args, **kwargs)
        if not kwargs and (viewed := known.get(key)) is not None:
            return _attach(source, viewed)
        result = function(*args, **kwargs)
        if not kwargs and result._link is not None and result._link.parent is source:
            remember(known, key, _viewed(source, result._link.prim), 2048)
        return result

    return call  # type: ignore[return-value]


def _attach(source: C, viewed: _Viewed) -> C:
    prim, _, logical = viewed
    result, is_shared = _look(source, viewed)
    if state.tapes:
        record_view(prim, source, result)
    if logical is not None:
        result._link = _new_link(Link, (source, prim, logical, is_shared))
        registry = source._views
        if registry is None:
            source._views = [weakref.ref(result)]
        else:
            if not len(registry) & (len(registry) - 1) and len(registry) > 8:  # At each power of two.
                registry[:] = [reference for reference in registry if reference() is not None]
            registry.append(weakref.ref(result))
        if not is_shared:
            root_of(source)._has_copied_views = True
    return result


def alias(tensor: C) -> C:
    """Return another tensor for the same elements."""
    return view(Reshape(tensor.shape), tensor)


def is_broadcast(tensor: TensorCore) -> bool:
    """Whether `tensor` is a view that repeats its parent's elements."""
    link = tensor._link
    return link is not None and isinstance(link.prim, Expand) and tensor.size != link.parent.size
