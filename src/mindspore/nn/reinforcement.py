"""Stores and copies of tensors, for reinforcement learning."""

from __future__ import annotations

from collections import deque
from collections.abc import Sequence

from mindspore._aliases import also_at
from mindspore.common.tensor import Tensor
from mindspore.nn.cell import Cell
from mindspore.nn.layer.tensor_array import TensorArray as TensorArray
from sporeling.base import check, dtypes
from sporeling.base.dtypes import DType
from sporeling.lib import subscripts
from sporeling.runtime.state import state

also_at(__name__, __name__, "tensor_array", "_batch_read_write", "_tensors_queue")


class BatchWrite(Cell):
    """Copies each tensor of `src` into its partner in `dst`."""

    def construct(self, dst: Sequence[Tensor], src: Sequence[Tensor]) -> bool:
        op, targets, sources = type(self).__name__, [x.shape for x in dst], [x.shape for x in src]
        if targets != sources:
            raise ValueError(f"For '{op}', 'dst' and 'src' must have equal shapes, but got {targets} and {sources}.")
        for target, source in zip(dst, src):
            subscripts.assign(target, source, op)
        return True


class BatchRead(BatchWrite):
    """Another name for `BatchWrite`."""


class TensorsQueue(Cell):
    """A queue of at most `size` tuples, each of tensors with this dtype and these shapes."""

    def __init__(self, dtype: DType, shapes: Sequence[Sequence[int]], size: int = 0, name: str = "TQ") -> None:
        super().__init__()
        op = "TensorsQueue"
        self.dtype, self._room = dtypes.resolve(op, "dtype", dtype), check.integer(op, "size", size, 0)
        self.shapes = [check.integers(op, "shapes", shape, 0) for shape in shapes]
        check.positive_int(op, "the number of shapes", len(self.shapes))
        self._stored: deque[tuple[Tensor, ...]] = deque()

    def _items(self) -> deque[tuple[Tensor, ...]]:
        if state.trace is not None:
            state.trace.forbid_replay()
        return self._stored

    def put(self, element: Sequence[Tensor]) -> bool:
        """Add a copy of `element` at the end."""
        if (given := [part.shape for part in element]) != self.shapes:
            raise ValueError(f"For 'TensorsQueue', 'element' must have shapes {self.shapes}, but got {given}.")
        if len(self._items()) >= self._room:
            raise RuntimeError(f"For 'TensorsQueue', there is no room beyond the 'size' of {self._room}.")
        self._stored.append(tuple([part.astype(self.dtype).copy() for part in element]))
        return True

    def get(self) -> tuple[Tensor, ...]:
        """Return the oldest element."""
        if not self._items():
            raise RuntimeError("For 'TensorsQueue', the queue is empty.")
        return tuple([part.copy() for part in self._stored[0]])

    def pop(self) -> tuple[Tensor, ...]:
        """Remove the oldest element and return it."""
        element = self.get()
        self._stored.popleft()
        return element

    def size(self) -> Tensor:
        """Count the elements."""
        return Tensor(len(self._items()))

    def clear(self) -> bool:
        """Remove all elements."""
        self._items().clear()
        return True

    close = clear
