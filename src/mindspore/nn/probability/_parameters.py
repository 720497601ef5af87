"""The parameters of distributions and bijectors."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from mindspore.common.tensor import Tensor
from sporeling.base import dtypes
from sporeling.base.dtypes import DType
from sporeling.ir.graph import Array
from sporeling.lib import creation
from sporeling.runtime import exchange
from sporeling.runtime.state import state

_RANGES: dict[str, Callable[[Array], Any]] = {
    "a number": lambda x: True,
    "positive": lambda x: x > 0,
    "at least 0": lambda x: x >= 0,
    "in [0, 1]": lambda x: (x >= 0) & (x <= 1),
    "probabilities that sum to 1 along the last axis": lambda x: x.ndim and x.min() >= 0 and abs(x.sum(-1) - 1) < 1e-3,
}


def as_float(op: str, name: str, value: object, dtype: DType = dtypes.float32) -> Tensor:
    """Return a floating tensor as it is, and other data in `dtype`."""
    if isinstance(value, bool) or not isinstance(value, Tensor | int | float | list | tuple | np.ndarray | np.number):
        raise TypeError(f"For '{op}', '{name}' must be a number, a list, an array or a Tensor, but got {value!r}.")
    return value if isinstance(value, Tensor) and value.dtype.is_float else creation.as_tensor(value, dtype)


def checked(op: str, name: str, value: object, rule: str = "a number", dtype: DType = dtypes.float32) -> Tensor:
    """Like `as_float`, and check the elements by the named rule, unless they are being traced."""
    tensor = as_float(op, name, value, dtype)
    if state.trace is None or not isinstance(value, Tensor):
        elements = exchange.peek(tensor).astype(np.float64)
        if not np.all(_RANGES[rule](elements)):
            raise ValueError(f"For '{op}', '{name}' must be {rule}, but got {elements}.")
    return tensor
