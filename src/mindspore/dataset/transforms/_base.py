"""The base of the built-in transforms."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NoReturn

import numpy as np
from PIL.Image import Image

from mindspore.dataset import _checks, _values
from sporeling.ir.graph import Array

Operation = Callable[..., Any]


class Transform:
    """A function of one or several columns' values, for `Dataset.map` or to be called directly."""

    _keeps_pillow = False
    """Whether a PIL image is transformed as one, rather than as an array."""
    _makes_pillow = False
    _is_simple = True
    """Whether one value gives one value, by `_apply`."""
    _is_table = False
    """Whether each result depends on one element and its channel alone."""
    _parts: Sequence[Operation] = ()
    """The operations that this one calls."""

    def _apply(self, value: Any) -> Any:
        """Transform one value, which must not be changed. The result may be a view of it."""
        raise NotImplementedError(f"'{type(self).__name__}' must define '__call__'.")

    def _on_row(self, *values: Any) -> Sequence[Any]:
        return [self._apply(value) for value in values]

    def _bulk(self, batch: Array, /) -> Array | None:
        """Transform the rows of a dense column in one step, or return None to have them come one by one."""
        return None

    def _fused_with(self, following: Transform) -> Transform | None:
        """Return a transform that does the work of this one and the following at less cost, if there is one."""
        return None

    def _taken(self, value: Any) -> Any:
        if isinstance(value, np.ndarray) or (self._keeps_pillow and isinstance(value, Image)):
            return value
        return np.frombuffer(value, np.uint8) if isinstance(value, bytes | bytearray) else _values.cell(value)

    def __call__(self, *inputs: Any) -> Any:
        results = [
            np.array(result, order="C") if isinstance(result, np.ndarray | np.generic) else result
            for result in _row_through(self, inputs)
        ]
        return results[0] if len(results) == 1 else tuple(results)

    def device(self, device_target: str = "CPU") -> Transform:
        """Accept a hint on placement. Transforms run on the CPU."""
        return self


def raise_for(transform: Transform, values: Sequence[Any], error: Exception) -> NoReturn:
    """Raise what a library said of `values` as a failure of `transform`. Errors of users' code stay as they are."""
    if transform._parts or isinstance(error, RuntimeError | MemoryError | Warning) or str(error).startswith("For '"):
        raise error
    given = " and ".join(f"{array.dtype} of shape {array.shape}" for array in map(np.asarray, values))
    raise RuntimeError(f"For '{type(transform).__name__}', the input, {given}, does not fit: {error}") from error


def _row_through(transform: Transform, values: Sequence[Any]) -> Sequence[Any]:
    taken = list(map(transform._taken, values))
    try:
        return transform._on_row(*taken)
    except Exception as error:
        raise_for(transform, taken, error)


def is_plain(operation: Operation) -> bool:
    """Whether `operation` is a transform whose `__call__` users have not replaced."""
    return isinstance(operation, Transform) and type(operation).__call__ in _OWN_CALLS


_OWN_CALLS: set[object] = {Transform.__call__}


def own_call(call: Callable[..., Any]) -> Callable[..., Any]:
    """Mark a `__call__` that a pipeline may bypass."""
    _OWN_CALLS.add(call)
    return call


def _parts(operation: Operation) -> Sequence[Operation]:
    return operation._parts if isinstance(operation, Transform) else ()


def is_built_in(operation: Operation) -> bool:
    """Whether `operation` runs none of users' code."""
    return is_plain(operation) and all(map(is_built_in, _parts(operation)))


def uses_pillow(operation: Operation) -> bool:
    """Whether a built-in `operation` may turn an array into a PIL image."""
    return getattr(operation, "_makes_pillow", False) or any(map(uses_pillow, _parts(operation)))


def listed(op: str, name: str, operations: Any) -> list[Operation]:
    """Return one operation or several as a list."""
    items = operations if isinstance(operations, tuple | list) else [operations]
    return [_checks.function(op, name, item) for item in items]


def in_turn(operations: Sequence[Operation], values: Sequence[Any]) -> Sequence[Any]:
    """Pass a row's values through operations. A function returns several values as a tuple."""
    for operation in operations:
        if isinstance(operation, Transform) and type(operation).__call__ in _OWN_CALLS:
            values = _row_through(operation, values)
        else:
            result = operation(*map(_values.owned, values))
            values = result if isinstance(result, tuple) else (result,)
    return values
