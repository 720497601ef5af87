"""What checkpoint formats have in common."""

from __future__ import annotations

import numpy as np

from sporeling.ir.graph import Array

Entries = dict[str, Array | str]


class DamagedFileError(ValueError):
    """A file is not what its format prescribes. The message gives the cause."""


def bytes_of(array: Array) -> memoryview:
    """Return the elements in row-major order, which copies only an array that lies otherwise."""
    return np.ascontiguousarray(array).reshape(-1).view(np.uint8).data
