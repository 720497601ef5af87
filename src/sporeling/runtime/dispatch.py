"""Applies single primitives to tensors."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from sporeling.ir.graph import Prim, Value
from sporeling.prims.views import View
from sporeling.runtime.core import TensorCore
from sporeling.runtime.function import function_of
from sporeling.runtime.state import state
from sporeling.runtime.trace import CHECKING
from sporeling.runtime.viewing import view


def apply(prim: Prim, tensors: Sequence[TensorCore] = ()) -> Any:
    """Return the result of `prim`."""
    if isinstance(prim, View):
        return view(prim, tensors[0])
    trace = state.trace
    if trace is not None and not state.tapes and not isinstance(prim, CHECKING):
        return trace.wrap(Value(prim, tuple([trace.read(tensor) for tensor in tensors])))
    return function_of(prim, tensors)(tensors)[0]


TensorCore._dispatch = apply
