"""Functions of each element."""

from __future__ import annotations

import numpy as np

from sporeling.base import dtypes
from sporeling.lib.types import T
from sporeling.prims.pointwise import Pointwise
from sporeling.runtime.composite import composite

_cbrt = Pointwise("cbrt", np.cbrt, lambda g, y, x: (g / (3 * y * y),))


@composite(accepts=dtypes.ORDERED, inexact=True, widen=True)
def cbrt(input: T) -> T:
    """Return the real cube root of each element."""
    return _cbrt(input)
