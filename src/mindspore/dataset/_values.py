"""The values in a dataset's cells: arrays, or dictionaries of them."""

from __future__ import annotations

from typing import Any, Self

import numpy as np

from sporeling.ir.graph import Array
from sporeling.runtime import exchange
from sporeling.runtime.core import TensorCore

NUMBERS = frozenset({bool, int, float})


class Encoded(np.ndarray[Any, Any]):
    """Bytes that remember where they were read from, so that a failure to decode them can say so."""

    origin = ""

    @classmethod
    def of(cls, array: Array, origin: str) -> Self:
        """Return a view of `array` that has this origin."""
        marked = array.view(cls)
        marked.origin = origin
        return marked

    def __reduce_ex__(self, protocol: Any) -> tuple[Any, ...]:
        return Encoded.of, (np.asarray(self), self.origin)


def read_bytes(path: str) -> Encoded:
    """Return a file's contents as a uint8 vector."""
    with open(path, "rb", buffering=0) as file:
        return Encoded.of(np.frombuffer(bytearray(file.read()), np.uint8), path)


def cell(value: Any) -> Any:
    """Return a copy of what users' code gave, as an array. The code may use its own memory again."""
    if type(value) is np.ndarray and not value.dtype.hasobject:
        return value.copy()
    if isinstance(value, dict):
        return {key: _entry(item) for key, item in value.items()}
    if isinstance(value, Encoded):
        return value
    array = np.array(exchange.peek(value) if isinstance(value, TensorCore) else value, order="C")
    if array.dtype.hasobject:
        array = np.array(array.tolist())
    if array.dtype.hasobject:
        raise TypeError(f"A dataset holds arrays, numbers, text and dictionaries, but got {value!r}.")
    return array


def _entry(value: Any) -> Any:
    """Dictionaries may also carry objects that are no arrays."""
    try:
        return cell(value)
    except (TypeError, ValueError):
        return value


def owned(value: Any) -> Any:
    """Return an array as users' code expects it, row-major and writable. Anything else stays as it is."""
    if isinstance(value, np.ndarray):
        flags = value.flags
        return value if flags.c_contiguous and flags.writeable else np.array(value, order="C")
    return value
