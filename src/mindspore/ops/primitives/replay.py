"""The replay buffer of reinforcement learning: a tensor per column, the `count` of rows, and the oldest's place."""

from __future__ import annotations

from collections.abc import Sequence

from mindspore.common.tensor import Tensor
from mindspore.ops._network import own_generator
from mindspore.ops.primitive import Primitive
from sporeling.base import check
from sporeling.base.dtypes import DType
from sporeling.lib import creation, rings, subscripts


class _Replay(Primitive):
    def __init__(self, capacity: int, buffer_shape: Sequence[Sequence[int]], buffer_dtype: Sequence[DType]) -> None:
        self.capacity = check.positive_int(self.name, "capacity", capacity)
        self.buffer_shape, self.buffer_dtype = buffer_shape, buffer_dtype

    def _columns(self, data: Sequence[Tensor]) -> list[Tensor]:
        if len(data) != len(self.buffer_shape):
            raise ValueError(
                f"For '{self.name}', 'data' must have {len(self.buffer_shape)} Tensors, but got {len(data)}."
            )
        for column, shape in zip(data, self.buffer_shape):
            check.shape(self.name, "data", column.shape, (self.capacity, *shape))
        return list(data)


class BufferAppend(_Replay):
    """Writes a row, or a batch of rows, over the oldest once the buffer is full, and gives the new count."""

    def __call__(self, data: Sequence[Tensor], exp: Sequence[Tensor], count: Tensor, head: Tensor) -> Tensor:
        columns, *counters = rings.appended(self._columns(data), list(exp), count, head)
        for target, value in zip([*data, count, head], [*columns, *counters]):
            subscripts.assign(target, value, self.name)
        return count.copy()


class BufferGetItem(_Replay):
    """Gives the row at `index`, which counts from the oldest, or if negative from the newest."""

    def __call__(self, data: Sequence[Tensor], count: Tensor, head: Tensor, index: int | Tensor) -> tuple[Tensor, ...]:
        position: Tensor = creation.as_tensor(index)
        return tuple(rings.rows_at(self._columns(data), count, head, position.reshape(())))


class BufferSample(_Replay):
    """Draws `batch_size` rows; with `unique`, each at most once."""

    def __init__(
        self,
        capacity: int,
        batch_size: int,
        buffer_shape: Sequence[Sequence[int]],
        buffer_dtype: Sequence[DType],
        seed: int = 0,
        unique: bool = False,
    ) -> None:
        super().__init__(capacity, buffer_shape, buffer_dtype)
        self.batch_size, self.seed = check.positive_int(self.name, "batch_size", batch_size), seed
        check.number(self.name, "batch_size", batch_size, 1, capacity)
        self.unique, self._generator = check.boolean(self.name, "unique", unique), own_generator(self.name, seed)

    def __call__(self, data: Sequence[Tensor], count: Tensor, head: Tensor) -> tuple[Tensor, ...]:
        key = self._generator.next_key()
        return tuple(rings.sample(key, self._columns(data), count, head, self.batch_size, self.unique))
