"""Activations that `mint` offers at its top level."""

from __future__ import annotations

from mindspore.common.tensor import Tensor
from mindspore.ops.functions import activation
from sporeling.base.dtypes import DType
from sporeling.lib import activations

sigmoid = activations.sigmoid


def softmax(input: Tensor, dim: int, *, dtype: DType | None = None) -> Tensor:
    """Exponentiate, in `dtype`, and scale to a sum of 1 along `dim`."""
    return activation.softmax(input, dim, dtype=dtype)
