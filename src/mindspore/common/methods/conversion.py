"""Converting a tensor to other dtypes, to NumPy and to Python."""

from __future__ import annotations

import builtins
from typing import Any, Self

import numpy as np

from mindspore._arguments import plain
from sporeling.base import dtypes, shapes
from sporeling.base.dtypes import DType
from sporeling.ir.graph import Array
from sporeling.lib import creation, subscripts, views
from sporeling.lib.tensor import TensorBase
from sporeling.runtime import exchange


class ConversionMethods(TensorBase):
    def asnumpy(self) -> Array:
        """Return the value as a row-major array, which shares the tensor's memory unless that is a strided view."""
        return exchange.share(self)

    numpy = asnumpy

    def __array__(self, dtype: Any = None, copy: builtins.bool | None = None) -> Array:
        return np.asarray(self.asnumpy(), dtype, copy=copy)

    def tolist(self) -> Any:
        """Return the value as nested lists of Python numbers."""
        return exchange.peek(self).tolist()

    def item(self, index: builtins.int | tuple[builtins.int, ...] | None = None) -> Any:
        """Return the only element, or the one at a flat or a full index, as a Python number."""
        return self._only_element() if index is None else exchange.peek(self).item(plain(index))

    def astype(self, dtype: DType | type | str, copy: builtins.bool = True) -> Self:
        """Convert to `dtype`. A tensor that already has it is returned as it is."""
        return creation.astype(self, dtypes.resolve("astype", "dtype", dtype))

    def to(self, dtype: DType) -> Self:
        """Convert to `dtype`."""
        return creation.astype(self, dtypes.resolve("to", "dtype", dtype))

    def type_as(self, other: TensorBase) -> Self:
        """Convert to the dtype of `other`."""
        return creation.astype(self, other.dtype)

    def float(self) -> Self:
        """Convert to float32."""
        return creation.astype(self, dtypes.float32)

    def half(self) -> Self:
        """Convert to float16."""
        return creation.astype(self, dtypes.float16)

    def double(self) -> Self:
        """Convert to float64."""
        return creation.astype(self, dtypes.float64)

    def int(self) -> Self:
        """Convert to int32."""
        return creation.astype(self, dtypes.int32)

    def long(self) -> Self:
        """Convert to int64."""
        return creation.astype(self, dtypes.int64)

    def bool(self) -> Self:
        """Convert to booleans."""
        return creation.astype(self, dtypes.bool_)

    def copy(self) -> Self:
        """Return a tensor with the same value and memory of its own."""
        return creation.copy(self)

    clone = copy
    detach = views.stop_gradient

    def is_contiguous(self) -> builtins.bool:
        """Whether the elements count as lying in row-major order, without gaps."""
        return self._link is None or self._link.strides == shapes.dense_strides(self.shape)

    def contiguous(self) -> Self:
        """Return this tensor, or a copy if it is not contiguous."""
        return self if self.is_contiguous() else creation.copy(self)

    def assign_value(self, value: Any) -> Self:
        """Write `value`, of the same shape, into this tensor."""
        return subscripts.assign(self, value, "assign_value")

    def copy_(self, src: Any, non_blocking: builtins.bool = False) -> Self:
        """Write `src`, broadcast, into this tensor."""
        self[...] = src
        return self
