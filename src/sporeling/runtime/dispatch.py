"""Applies single primitives to tensors. A view primitive gives a tensor that is linked to its operand."""

from __future__ import annotations

import weakref
from collections.abc import Hashable, Sequence
from functools import lru_cache
from typing import Any

from sporeling.base import shapes
from sporeling.base.bounded import remember
from sporeling.base.shapes import Strides
from sporeling.ir.graph import Graph, Prim, Value, placeholder
from sporeling.prims.markers import Detach
from sporeling.prims.pointwise import Copy
from sporeling.prims.reductions import sum_to
from sporeling.prims.views import Expand, Reshape, View
from sporeling.runtime import tape
from sporeling.runtime.core import C, Layout, Link, TensorCore, make, root_of
from sporeling.runtime.function import Function
from sporeling.runtime.state import state
from sporeling.runtime.trace import array_of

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


@lru_cache(maxsize=4096)
def _viewed(prim: View, layout: Layout, logical: Strides | None) -> tuple[Layout | None, Strides | None]:
    """Return the view's layout and its logical strides; either is None if no view can have it."""
    physical = prim.strides(layout.shape, layout.strides)
    seen = prim.strides(layout.shape, shapes.dense_strides(layout.shape) if logical is None else logical)
    spec = prim.infer(layout.spec)
    return physical and Layout.of(spec, physical[0] if spec.size else None), seen and seen[0]


def look(prim: View, source: C) -> tuple[C, Strides | None, bool]:
    """Return an unlinked, unrecorded view; its logical strides if it counts as an alias; and whether it is shared."""
    layout, logical = _viewed(prim, source._layout, source._link and source._link.strides)
    trace = state.trace
    if trace is not None:
        return trace.wrap(Value(prim, (trace.read(source),))), logical, True
    if layout is not None and logical is not None:
        return make(prim.compute(array_of(source)), layout), logical, True
    (dense,) = _function(Copy(shapes.row_major(source.ndim)), [source]).evaluate([source])
    return make(prim.compute(dense._data), Layout.of(prim.infer(dense._layout.spec))), logical, False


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
    result, logical, is_shared = look(prim, source)
    if state.tapes:
        record_view(prim, source, result)
    if logical is not None:
        result._link = Link(source, prim, logical, is_shared)
        if source._views is None:
            source._views = {}
        registry, key = source._views, id(result)
        registry[key] = weakref.ref(result, lambda _: registry.pop(key, None))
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
