"""What the file formats have in common."""

from __future__ import annotations

import math

import numpy as np

from sporeling.base.shapes import Shape
from sporeling.ir.graph import Array

Entries = dict[str, Array | str]
MOST_AXES = 64


class DamagedFileError(ValueError):
    """A file is not what its format prescribes. The message gives the cause."""


def check_shape(name: str, shape: Shape, label: str, itemsize: int, nbytes: int) -> None:
    """Require a shape that NumPy can have, and that accounts for exactly the stored bytes."""
    is_possible = len(shape) <= MOST_AXES and min(shape, default=0) >= 0 and math.prod(filter(None, shape)) < 1 << 56
    if not is_possible or math.prod(shape) * itemsize != nbytes:
        raise DamagedFileError(f"'{name}' of shape {shape} and type {label} cannot have {nbytes} bytes")


def bytes_of(array: Array) -> memoryview:
    """Return the elements in row-major order, which copies only an array that lies otherwise."""
    return np.ascontiguousarray(array).reshape(-1).view(np.uint8).data
