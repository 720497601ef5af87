"""Writes to tensors, seen by all their views.

Memory is overwritten only when no trace and no tape can tell. Otherwise the write becomes a pure update of the root
tensor, from which the views are taken again; that is how it gets a gradient and a place in a graph.
"""

from __future__ import annotations

from functools import lru_cache

import numpy as np

from sporeling.backends import devices
from sporeling.backends.devices import GpuTarget
from sporeling.base import shapes
from sporeling.base.settings import settings
from sporeling.compiler.layout import Request
from sporeling.ir.graph import Graph, Value, placeholder
from sporeling.prims.pointwise import Copy
from sporeling.prims.views import Embed, Permute, Reshape, Slice, View
from sporeling.runtime import residence, tape
from sporeling.runtime.core import Layout, TensorCore, root_of, views_of
from sporeling.runtime.dispatch import apply
from sporeling.runtime.function import Compiled, compile_request
from sporeling.runtime.state import state
from sporeling.runtime.viewing import Chain, is_broadcast, look, record_view, view


def write(target: TensorCore, value: TensorCore) -> None:
    """Give `target` the contents of `value`, which has the same shape and dtype."""
    assert target._layout.spec == value._layout.spec
    if target._link is None and state.trace is not None:
        state.trace.anticipate_write(target)
    link = target._link
    if state.is_plain and not tape.unfinished and _is_writable(target):
        _overwrite(target, value)
    elif link is None or is_broadcast(target):
        # A broadcast has no single place to write to, so it becomes a tensor of its own.
        if state.trace is None:
            value = apply(Copy(shapes.order_of(target._layout.strides) if link is None else None), [value])
        target._link = None
        replace(target, value)
    else:
        write(link.parent, _updated(link.parent, link.prim, value))


def replace(target: TensorCore, value: TensorCore) -> None:
    """Let `target`, which is no view, take over the memory and history of `value`."""
    if state.trace is None:
        target._data, target._layout = value._data, value._layout
        target._version += 1
    else:
        state.trace.rebind(target, state.trace.read(value))
    if state.tapes and not target._is_state:  # State stays a leaf: no gradient passes through an update of it.
        target._edge = value._edge
    refresh_views(target, record=bool(state.tapes))


def refresh_views(tensor: TensorCore, record: bool = False) -> None:
    """Take all views of `tensor` again; with `record`, their history too."""
    pending = [tensor] if tensor._views else []
    while pending:
        parent = pending.pop()
        for child in views_of(parent):
            assert child._link is not None
            # A trace reads a view from outside it through the parent, so that one needs no new data.
            if state.trace is None or isinstance(child._data, Value):
                fresh, is_shared = look(child._link.prim, parent)
                child._data, child._layout = fresh._data, fresh._layout
                child._link = child._link._replace(is_shared=is_shared)
                tensor._has_copied_views |= not is_shared
            if record:
                record_view(child._link.prim, parent, child)
            pending.append(child)


def mark_changed(root: TensorCore) -> None:
    """Note that the memory of `root` was overwritten."""
    root._version += 1
    if root._has_copied_views:
        refresh_views(root)


def _is_writable(tensor: TensorCore) -> bool:
    while tensor._link is not None:
        if is_broadcast(tensor) or not tensor._link.is_shared:
            return False
        tensor = tensor._link.parent
    return True


def _updated(parent: TensorCore, prim: View, value: TensorCore) -> TensorCore:
    """Return `parent` with `value` where the view `prim` shows it."""
    if isinstance(prim, Chain):
        return _updated(parent, prim.first, _updated(view(prim.first, parent), prim.second, value))
    if isinstance(prim, Slice):
        return Embed(parent.shape, prim.region)(value, parent)
    return (Permute(shapes.inverse(prim.axes)) if isinstance(prim, Permute) else Reshape(parent.shape))(value)


@lru_cache(maxsize=1024)
def _copier(target: Layout, source: Layout, device: GpuTarget | None) -> Compiled:
    inputs = placeholder(target.spec), placeholder(source.spec)
    return compile_request(Request(Graph(inputs, inputs[1:]), (target.strides, source.strides), {0: 0}), False, device)


def _overwrite(target: TensorCore, value: TensorCore) -> None:
    if type(target._data) is type(value._data) is np.ndarray and target._data.size <= settings.tiny:
        target._data[...] = value._data
    else:
        copier = _copier(target._layout, value._layout, devices.target())
        if residence.may_overlap(*residence.arrays_on(copier.gpu, [target, value])):
            value = apply(Copy(), [value])
            copier = _copier(target._layout, value._layout, devices.target())
        copier([target, value])
    mark_changed(root_of(target))
