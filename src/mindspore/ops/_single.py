"""Settings that come as a tensor of one element."""

from __future__ import annotations

from typing import Any

from mindspore._arguments import plain
from mindspore.common.tensor import Tensor


def only(value: object) -> Any:
    """Return a setting as a Python value. A tensor of one element, of any rank, gives that element."""
    return plain(value.reshaped(()) if isinstance(value, Tensor) and value.size == 1 else value)
