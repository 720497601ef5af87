"""Reading the bytes of a tensor as another dtype."""

from __future__ import annotations

import numpy as np

from sporeling.base.dtypes import DType
from sporeling.ir.graph import Array, Spec
from sporeling.lib import views
from sporeling.lib.host import host_call
from sporeling.lib.types import T
from sporeling.runtime.composite import composite


def _as_dtype(array: Array, dtype: DType) -> Array:
    return np.asarray(array, order="C").view(dtype.numpy)


@composite()
def reinterpret(input: T, dtype: DType) -> T:
    """Return the row-major bytes as `dtype`, with the last axis resized to fit. No gradient passes."""
    length, rest = divmod(input.dtype.itemsize * (input.shape[-1] if input.ndim else 1), dtype.itemsize)
    if rest or (length != 1 and not input.ndim):
        raise ValueError(
            f"For 'view', the last axis must hold whole {dtype} elements, but got {input.dtype} of shape {input.shape}."
        )
    shape = (*input.shape[:-1], length) if input.ndim else ()
    return host_call(_as_dtype, [views.stop_gradient(input)], [Spec(shape, dtype)], dtype)[0]
