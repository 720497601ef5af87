"""Running the operations of a `map` on many rows with little Python for each."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from mindspore.dataset import _values
from mindspore.dataset.engine._chunks import Column, cells
from mindspore.dataset.transforms import _base
from mindspore.dataset.transforms._base import Operation, Transform
from mindspore.dataset.transforms.transforms import Compose
from sporeling.backends.allocator import allocator
from sporeling.ir.graph import Array

_SMALL_BYTES = 2**14
"""Images up to this size are transformed together. Larger ones go one by one, which keeps them in the cache."""


def _fused(operations: Sequence[Operation]) -> list[Operation]:
    result: list[Operation] = []
    for outer in operations:
        for operation in _fused(outer.transforms) if isinstance(outer, Compose) and _base.is_plain(outer) else [outer]:
            last, joined = result[-1] if result else None, None
            if isinstance(last, Transform) and isinstance(operation, Transform):
                joined = last._fused_with(operation) if _base.is_plain(last) and _base.is_plain(operation) else None
            result[len(result) - bool(joined) :] = [joined or operation]
    return result


class _Table(NamedTuple):
    """The float32 that some transforms make of each of the 256 grey levels in each channel."""

    planes: Array
    is_channels_first: bool

    @classmethod
    def of(cls, steps: Sequence[Transform], channels: tuple[int, ...]) -> _Table | None:
        """Run `steps` on an image of all levels, so that looking up gives the very same numbers."""
        width, count = 7, channels[0] if channels else 1
        ramp = np.repeat(np.arange(256, dtype=np.uint8), width * count).reshape(256, width, *channels)
        try:
            result = _each(steps, ramp)
        except (RuntimeError, ValueError):
            return None
        if result.dtype != np.float32 or result.shape not in (ramp.shape, (count, 256, width)):
            return None
        is_first = result.shape != ramp.shape
        return cls(np.ascontiguousarray(result[..., 0] if is_first else result[:, 0].reshape(256, -1).T), is_first)

    def look_up(self, images: Column) -> Array:
        import cv2

        shape, count = images[0].shape, len(self.planes)
        extents = (len(images), *((count, *shape[:2]) if self.is_channels_first else shape))
        out = allocator.take(4 * math.prod(extents)).view(np.float32).reshape(extents)
        is_small = images[0].nbytes <= _SMALL_BYTES
        pairs = [(np.asarray(images), out)] if is_small else zip(images, out)
        for source, target in pairs:
            pixels = source.reshape(-1, shape[1], count)
            if count == 1 or not self.is_channels_first:
                cv2.LUT(pixels, np.ascontiguousarray(self.planes.T)[:, None], target.reshape(pixels.shape))
                continue
            for channel, plane in enumerate(cv2.split(pixels)):
                if is_small:
                    target[:, channel] = cv2.LUT(plane, self.planes[channel]).reshape(-1, *shape[:2])
                else:
                    cv2.LUT(plane, self.planes[channel], target[channel])
        return out


def _each(steps: Sequence[Transform], value: Any) -> Any:
    for step in steps:
        try:
            value = step._apply(value if type(value) is np.ndarray else step._taken(value))
        except Exception as error:
            _base.raise_for(step, [value], error)
    return value


def _as_cell(value: Any) -> Any:
    return value if isinstance(value, np.ndarray) else _values.cell(value)


def _on_rows(steps: Sequence[Transform], column: Column) -> Column:
    for position, step in enumerate(steps):
        try:
            done = step._bulk(column) if isinstance(column, np.ndarray) else None
        except Exception as error:
            _base.raise_for(step, [column[0]], error)
        if done is None:
            rest = steps[position:]
            return [_as_cell(_each(rest, value)) for value in cells(column)]
        column = done
    return column


class Chain:
    """Operations to be applied in turn."""

    def __init__(self, operations: Sequence[Operation]) -> None:
        self.operations = _fused(operations)
        self.is_built_in = all(map(_base.is_built_in, self.operations))
        steps = [step for step in self.operations if isinstance(step, Transform) and step._is_simple]
        self.takes_columns = self.is_built_in and len(steps) == len(self.operations)
        cut = max((position + 1 for position, step in enumerate(steps) if not step._is_table), default=0)
        self._head, self._tail = steps[:cut], steps[cut:]
        self._tables: dict[tuple[int, ...], _Table | None] = {}

    def on_row(self, values: Sequence[Any]) -> list[Any]:
        """Return a row's new cells."""
        return list(map(_as_cell if self.is_built_in else _values.cell, _base.in_turn(self.operations, values)))

    def on_column(self, column: Column) -> Column:
        """Return a column's new values. This needs `takes_columns`."""
        column = _on_rows(self._head, column)
        if not self._tail:
            return column
        if isinstance(column, list):
            kinds = {(value.shape, value.dtype) if isinstance(value, np.ndarray) else None for value in column}
            if len(kinds) > 1 or None in kinds:
                return _on_rows(self._tail, column)
        first = column[0] if isinstance(column, list) else column[0, ...]
        if first.dtype == np.uint8 and first.ndim > 1 and first.size and first.shape[2:] in ((), (1,), (3,), (4,)):
            channels = first.shape[2:]
            if channels not in self._tables:
                self._tables[channels] = _Table.of(self._tail, channels)
            if (table := self._tables[channels]) is not None:
                return table.look_up(column)
        return _on_rows(self._tail, np.asarray(column) if first.nbytes <= _SMALL_BYTES else column)
