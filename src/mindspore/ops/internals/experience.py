"""Reinforcement learning. A `...Create` operator gives a handle, by which the others find their buffer."""

from __future__ import annotations

import itertools
from collections.abc import Sequence

from mindspore._arguments import plain
from mindspore.common.parameter import Parameter
from mindspore.common.tensor import Tensor
from mindspore.ops._network import own_generator
from mindspore.ops.primitive import Primitive
from sporeling.base import check, dtypes
from sporeling.base.dtypes import DType
from sporeling.lib import arithmetic, creation, experience, gathering, logic, random, reductions, subscripts

_Shapes = Sequence[Sequence[int]]
_LEAST_PRIORITY = 1e-7
"""Keeps every row possible, and its weight finite."""


def _state(shape: Sequence[int], value: float, dtype: DType) -> Parameter:
    return Parameter(creation.full(shape, value, dtype), requires_grad=False)


class _Buffer:
    """Its contents are Parameters, so compiled functions read and write them."""

    def __init__(self, capacity: int, shapes: _Shapes, kinds: Sequence[DType], stream: random.Generator) -> None:
        self.capacity, self.stream, self.seen = capacity, stream, _state((), 0, dtypes.int64)
        # The spare last row takes what a reservoir does not keep.
        self.columns = [_state((capacity + 1, *shape), 0, kind) for shape, kind in zip(shapes, kinds, strict=True)]
        self.alpha = 1.0
        self.priorities, self.highest = _state((capacity,), 0, dtypes.float32), _state((), 1, dtypes.float32)

    def write(self, op: str, place: Tensor, row: Sequence[Tensor]) -> None:
        if (wanted := [x.size // len(x) for x in self.columns]) != [x.size for x in row]:
            raise ValueError(f"For '{op}', the row's Tensors must have {wanted} elements, but got {row}.")
        for column, value in zip(self.columns, row):
            column[place] = value.reshaped(column.shape[1:])
        subscripts.assign(self.seen, self.seen + 1)

    def count(self) -> Tensor:
        return arithmetic.minimum(self.seen, self.capacity)

    def rows(self, positions: Tensor) -> list[Tensor]:
        return [gathering.take(column, positions) for column in self.columns]


_buffers: dict[int, _Buffer] = {}
_handles = itertools.count()


class ReservoirReplayBufferCreate(Primitive):
    """Makes a buffer that holds an even sample of all the rows that it was given."""

    alpha = 1.0

    def __init__(self, capacity: int, shapes: _Shapes, dtypes: Sequence[DType], seed0: int, seed1: int) -> None:
        self.capacity = check.positive_int(self.name, "capacity", capacity)
        self.shapes, self.dtypes, self.seed0, self.seed1 = shapes, dtypes, seed0, seed1

    def __call__(self) -> Tensor:
        handle, stream = next(_handles), own_generator(self.name, self.seed0, self.seed1)
        _buffers[handle] = _Buffer(self.capacity, self.shapes, self.dtypes, stream)
        _buffers[handle].alpha = self.alpha
        return Tensor([handle])


class PriorityReplayBufferCreate(ReservoirReplayBufferCreate):
    """Makes a buffer of the latest rows, which are drawn in proportion to their priorities to the power `alpha`."""

    def __init__(
        self, capacity: int, alpha: float, shapes: _Shapes, dtypes: Sequence[DType], seed0: int, seed1: int
    ) -> None:
        super().__init__(capacity, shapes, dtypes, seed0, seed1)
        self.alpha = check.number(self.name, "alpha", alpha, 0, 1)


class _OnBuffer(Primitive):
    def __init__(self, handle: int | Tensor) -> None:
        (self.handle,) = check.per_axis(self.name, "handle", plain(handle), 1, 0)

    def _buffer(self) -> _Buffer:
        if self.handle not in _buffers:
            raise RuntimeError(f"For '{self.name}', 'handle' must name a buffer that exists, but got {self.handle}.")
        return _buffers[self.handle]


class _Sampling(_OnBuffer):
    def __init__(self, handle: int | Tensor, batch_size: int, shapes: _Shapes, dtypes: Sequence[DType]) -> None:
        super().__init__(handle)
        self.batch_size = check.positive_int(self.name, "batch_size", batch_size)
        self.shapes, self.dtypes = shapes, dtypes


class ReservoirReplayBufferPush(_OnBuffer):
    """Offers a row, which once the buffer is full may replace any other. Gives the handle."""

    def __call__(self, transition: Sequence[Tensor]) -> Tensor:
        buffer = self._buffer()
        place = experience.reservoir_place(buffer.stream.next_key(), buffer.seen, buffer.capacity)
        buffer.write(self.name, arithmetic.minimum(place, buffer.capacity), transition)
        return Tensor([self.handle])


class ReservoirReplayBufferSample(_Sampling):
    """Draws `batch_size` rows evenly."""

    def __call__(self) -> tuple[Tensor, ...]:
        buffer = self._buffer()
        return tuple(buffer.rows(experience.evenly(buffer.stream.next_key(), buffer.count(), self.batch_size)))


class PriorityReplayBufferPush(_OnBuffer):
    """Writes a row, with the highest priority so far, over the oldest once the buffer is full. Gives the handle."""

    def __call__(self, transition: Sequence[Tensor]) -> Tensor:
        buffer = self._buffer()
        place = buffer.seen % buffer.capacity
        buffer.write(self.name, place, transition)
        buffer.priorities[place] = buffer.highest
        return Tensor([self.handle])


class PriorityReplayBufferSample(_Sampling):
    """Draws `batch_size` rows. Gives their positions, their importance weights for `beta`, and the columns."""

    def __call__(self, beta: Tensor | float) -> tuple[Tensor, ...]:
        buffer = self._buffer()
        power: Tensor = creation.scalar(self.name, "beta", beta, dtypes.float32)
        key: Tensor = buffer.stream.next_key()
        positions, weights = experience.by_priority(key, buffer.priorities, buffer.count(), self.batch_size, power)
        return positions, weights, *buffer.rows(positions)


class PriorityReplayBufferUpdate(_OnBuffer):
    """Sets the priorities of the rows at `indices`. Gives the handle."""

    def __call__(self, indices: Tensor, priorities: Tensor) -> Tensor:
        buffer = self._buffer()
        raised = creation.astype(priorities, dtypes.float32) ** buffer.alpha
        raised = logic.where(raised > _LEAST_PRIORITY, raised, _LEAST_PRIORITY)
        buffer.priorities[indices] = raised
        subscripts.assign(buffer.highest, arithmetic.maximum(reductions.amax(raised), buffer.highest))
        return Tensor([self.handle])


class ReservoirReplayBufferDestroy(_OnBuffer):
    """Frees a buffer. Gives the handle."""

    def __call__(self) -> Tensor:
        _buffers.pop(self.handle, None)
        return Tensor([self.handle])


PriorityReplayBufferDestroy = ReservoirReplayBufferDestroy


class DiscountedReturn(Primitive):
    """Adds to each reward along axis 0 `gamma` times the next return, unless its episode is `done`."""

    def __init__(self, gamma: float) -> None:
        self.gamma = check.number(self.name, "gamma", gamma, 0, 1)

    def __call__(self, reward: Tensor, done: Tensor, last_state_value: Tensor) -> Tensor:
        return experience.discounted_return(reward, done, last_state_value, self.gamma)
