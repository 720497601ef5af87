"""Methods that fill a tensor with one value, or make a new one after its pattern."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Self

from mindspore._arguments import dtype_or, plain, unpacked
from sporeling.base.dtypes import DType
from sporeling.lib import creation, diagonals, subscripts
from sporeling.lib.tensor import TensorBase
from sporeling.lib.types import Scalar

_Size = int | Sequence[int]


class FillingMethods(TensorBase):
    def new_full(self, size: _Size, fill_value: Scalar | Self, *, dtype: DType | None = None) -> Self:
        """Return a tensor filled with one value, by default in this one's dtype."""
        return creation.full(plain(size), fill_value, dtype_or("new_full", dtype, self.dtype))

    def _new_constant(self, value: int, arguments: tuple[Any, ...], size: _Size | None, dtype: DType | None) -> Self:
        if arguments and isinstance(arguments[-1], DType | None):
            arguments, dtype = arguments[:-1], arguments[-1]
        return self.new_full(unpacked(arguments) if size is None else size, value, dtype=dtype)

    def new_zeros(self, *extents: _Size | DType, size: _Size | None = None, dtype: DType | None = None) -> Self:
        """Return zeros, by default in this tensor's dtype."""
        return self._new_constant(0, extents, size, dtype)

    def new_ones(self, *extents: _Size | DType, size: _Size | None = None, dtype: DType | None = None) -> Self:
        """Return ones, by default in this tensor's dtype."""
        return self._new_constant(1, extents, size, dtype)

    def new_empty(self, size: _Size, *, dtype: DType | None = None, device: str | None = None) -> Self:
        """Return a tensor whose elements are yet to be set, by default in this one's dtype."""
        return self.new_full(size, 0, dtype=dtype)

    def fill(self, value: Scalar | Self) -> Self:
        """Return a tensor of this shape and dtype, filled with one value."""
        return creation.full_like(self, creation.scalar("fill", "value", value, self.dtype))

    fills = fill

    def fill_(self, value: Scalar | Self) -> Self:
        """Set every element to one value."""
        return subscripts.assign(self, self.fill(value))

    def zero_(self) -> Self:
        """Set every element to zero."""
        return subscripts.assign(self, creation.zeros_like(self))

    fill_diagonal = diagonals.fill_diagonal

    def fill_diagonal_(self, fill_value: Scalar, wrap: bool = False) -> Self:
        """Set the main diagonal to one value. With `wrap`, that of a tall matrix starts over."""
        return subscripts.assign(self, diagonals.fill_diagonal(self, fill_value, wrap))

    def itemset(self, *args: Any) -> Self:
        """Return a copy with the last argument as one element: the only one, or that at a flat or a full index."""
        *index, value = args
        place, result = unpacked(tuple(index)), creation.copy(self)
        if len(place) not in (1, self.ndim) if place else self.size != 1:
            raise ValueError(f"For 'itemset', the index must name one element of shape {self.shape}, but got {place}.")
        if len(place) != self.ndim:
            result, place = result.reshaped((self.size,)), place or 0
        result[place] = creation.scalar("itemset", "value", value, self.dtype)
        return result.reshaped(self.shape)
