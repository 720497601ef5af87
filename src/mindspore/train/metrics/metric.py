"""The base of metrics."""

from __future__ import annotations

import functools
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, Self

import numpy as np

from mindspore.common.tensor import Tensor
from sporeling.base import dtypes
from sporeling.ir.graph import Array


def rearrange_inputs(func: Callable[..., Any]) -> Callable[..., Any]:
    """Decorate a metric's `update`, so that it gets the inputs at the metric's `indexes`, if those are set."""

    @functools.wraps(func)
    def update(self: Metric, *inputs: Any) -> Any:
        return func(self, *([inputs[index] for index in self.indexes] if self.indexes else inputs))

    return update


class Metric(ABC):
    """A measure that is built up batch by batch: `clear`, then `update` for each, then `eval`."""

    _indexes: list[int] | None = None

    def __init__(self) -> None:
        self._indexes = None

    def _convert_data(self, data: Any) -> Array:
        """Return a Tensor, a list or an array as an array."""
        if isinstance(data, Tensor):
            return (data.astype(dtypes.float32) if data.dtype is dtypes.bfloat16 else data).asnumpy()
        if not isinstance(data, list | np.ndarray):
            raise TypeError(
                f"For '{type(self).__name__}', an input must be a Tensor, a list or an array, but got {data!r}."
            )
        return np.asarray(data)

    def _check_onehot_data(self, data: Array) -> bool:
        """Return whether each sample has a single 1 along axis 1, among zeros."""
        return data.ndim > 1 and bool(np.isin(data, (0, 1)).all() and (data.sum(1) == 1).all())

    def _expect(self, inputs: tuple[Any, ...], *names: str) -> tuple[Any, ...]:
        if len(inputs) != len(names):
            raise ValueError(f"For '{type(self).__name__}.update', the inputs must be {names}, but got {len(inputs)}.")
        return inputs

    def _pair(self, inputs: tuple[Any, ...]) -> tuple[Array, Array]:
        predicted, true = self._expect(inputs, "y_pred", "y")
        return self._convert_data(predicted), self._convert_data(true)

    def _classes(self, labels: Array, count: int) -> Array:
        """Return labels as integers, which must be below `count`."""
        wrong = (labels < 0) | (labels >= count) | (labels != labels // 1)
        if wrong.any():
            raise ValueError(
                f"For '{type(self).__name__}.update', classes must be integers in [0, {count}),"
                f" but got {labels[wrong][0]}."
            )
        return labels.astype(np.int64)

    def _require_data(self, has_data: object) -> None:
        if not has_data:
            raise RuntimeError(f"For '{type(self).__name__}', 'eval' needs samples: call 'update' first.")

    @property
    def indexes(self) -> list[int] | None:
        """The places of the inputs that `update` uses, if not all."""
        return self._indexes

    def set_indexes(self, indexes: list[int]) -> Self:
        """Choose and order the inputs that `update` uses."""
        if not isinstance(indexes, list) or not all(isinstance(index, int) for index in indexes):
            raise ValueError(f"For 'set_indexes', 'indexes' must be a list of ints, but got {indexes!r}.")
        self._indexes = indexes
        return self

    def __call__(self, *inputs: Any) -> Any:
        """Return the measure of one batch alone."""
        self.clear()
        self.update(*inputs)
        return self.eval()

    @abstractmethod
    def clear(self) -> None:
        """Forget all batches."""

    @abstractmethod
    def update(self, *inputs: Any) -> None:
        """Take a batch into account."""

    @abstractmethod
    def eval(self) -> Any:
        """Return the measure."""


class Ratio(Metric):
    """A metric that is the sum of one number from each batch over the sum of another."""

    def __init__(self) -> None:
        super().__init__()
        self.clear()

    def clear(self) -> None:
        self.total, self.count = 0.0, 0

    @abstractmethod
    def _measure(self, inputs: tuple[Any, ...]) -> tuple[float, int]: ...

    @rearrange_inputs
    def update(self, *inputs: Any) -> None:
        total, count = self._measure(inputs)
        self.total, self.count = self.total + float(total), self.count + int(count)

    def eval(self) -> Any:
        self._require_data(self.count)
        return self.total / self.count
