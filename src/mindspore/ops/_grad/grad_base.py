"""The register through which users give their operator classes a derivative."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

from mindspore.ops._bprop import call_with_bprop
from mindspore.ops.primitive import Primitive

_Getter = Callable[[Any], Callable[..., Any]]


class _BpropGetters(dict[type[Primitive], _Getter]):
    def register(self, prim: type[Primitive]) -> Callable[[_Getter], _Getter]:
        """Return a decorator for a function from an instance of `prim` to its `bprop(*inputs, out, dout)`."""
        if not (isinstance(prim, type) and issubclass(prim, Primitive)):
            raise TypeError(f"For 'register', 'prim' must be an operator class, but got {prim!r}.")
        forward = prim.__call__

        def call(operator: Primitive, *args: Any) -> Any:
            return call_with_bprop(operator.name, partial(forward, operator), self[prim](operator), args)

        def add(getter: _Getter) -> _Getter:
            if prim not in self:
                prim.__call__ = call  # type: ignore[method-assign, assignment]
            self[prim] = getter
            return getter

        return add


bprop_getters = _BpropGetters()
