"""A growing list of tensors."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from typing import Any

from mindspore.common.tensor import Tensor
from mindspore.nn.cell import Cell
from sporeling.base import check, dtypes
from sporeling.base.dtypes import DType
from sporeling.lib import creation, joining
from sporeling.runtime.state import state


class TensorArray(Cell):
    """Holds tensors of one dtype and shape, with zeros in the gaps. Unless `dynamic_size`, it has room for `size`."""

    def __init__(
        self, dtype: DType, element_shape: Sequence[int], dynamic_size: bool = True, size: int = 0, name: str = "TA"
    ) -> None:
        super().__init__()
        self.dtype = dtypes.resolve("TensorArray", "dtype", dtype)
        self.element_shape = check.integers("TensorArray", "element_shape", element_shape, 0)
        self._room = None if dynamic_size else check.integer("TensorArray", "size", size, 0)
        self._stored: list[Tensor] = []

    def _items(self) -> list[Tensor]:
        if state.trace is not None:
            state.trace.forbid_replay()
        return self._stored

    def _padding(self, length: int) -> list[Tensor]:
        return [creation.full(self.element_shape, 0, self.dtype) for _ in range(length - len(self._stored))]

    def _position(self, index: Any, end: int | None) -> int:
        position = operator.index(index)
        if position < 0 or (end is not None and position >= end):
            raise check.OutOfRangeError(
                f"For 'TensorArray', 'index' must be in [0, {'inf' if end is None else end}), but got {position}."
            )
        return position

    def write(self, index: int | Tensor, value: Any) -> bool:
        """Store a copy of `value` at `index`."""
        position, item = self._position(index, self._room), Tensor(value, self.dtype).copy()
        check.shape("TensorArray", "value", item.shape, self.element_shape)
        self._items().extend(self._padding(position + 1))
        self._stored[position] = item
        return True

    def read(self, index: int | Tensor) -> Tensor:
        """Return the tensor at `index`."""
        return self._items()[self._position(index, len(self._stored))].copy()

    def stack(self) -> Tensor:
        """Return all tensors along a new first axis."""
        items = self._items() + self._padding(self._room or 0)
        return joining.stack(items) if items else creation.full((0, *self.element_shape), 0, self.dtype)

    def size(self) -> Tensor:
        """Count the tensors up to the last that was written."""
        return Tensor(len(self._items()))

    def clear(self) -> bool:
        """Forget all tensors."""
        self._items().clear()
        return True

    close = clear
