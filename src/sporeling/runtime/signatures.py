"""Keys for the arguments of a call, which are equal only if a trace of the call would be the same."""

from __future__ import annotations

from typing import Any

import numpy as np

from sporeling.base import trees
from sporeling.base.dtypes import DType
from sporeling.runtime.core import TensorCore

PLAIN = frozenset({int, str, type(None), DType})
"""Values of these types are their own keys."""


def describe(argument: Any, tensors: list[Any]) -> Any:
    """Return the key for an argument, and collect its tensors. The key is unhashable if no trace can be reused."""
    kind = type(argument)
    if kind in PLAIN:
        return argument
    if kind is list or isinstance(argument, tuple):  # A subclass of list may have attributes too.
        key: list[Any] = [kind]
        for item in argument:
            key.append(item if type(item) is int else describe(item, tensors))
        return tuple(key)
    if isinstance(argument, TensorCore):
        tensors.append(argument)
        return argument._layout
    if isinstance(argument, dict):
        return (kind, *[(_exactly(name), describe(item, tensors)) for name, item in argument.items()])
    return (kind, describe(vars(argument), tensors)) if isinstance(argument, trees.Node) else _exactly(argument)


def _exactly(value: Any) -> Any:
    """Return a key that tells apart what `==` does not: 1 from 1.0 and True, and the two zeros. NaN equals NaN."""
    kind = type(value)
    if isinstance(value, float):
        return kind, value if value and value == value else value.hex()
    if isinstance(value, (complex, np.generic)):
        return kind, np.asarray(value).tobytes()
    if isinstance(value, (tuple, frozenset, slice)):
        items = (value.start, value.stop, value.step) if isinstance(value, slice) else value
        return kind, *map(_exactly, items)
    return kind, value


def is_hashable(key: object) -> bool:
    try:
        hash(key)
    except TypeError:
        return False
    return True
