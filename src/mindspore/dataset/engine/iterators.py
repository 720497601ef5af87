"""Iterators over datasets."""

from __future__ import annotations

import itertools
from collections.abc import Iterator as Stream
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from mindspore.common.tensor import Tensor
from mindspore.dataset import _values
from mindspore.dataset.engine._chunks import Row, rows_of
from mindspore.dataset.engine._flow import Run
from sporeling.base import check

if TYPE_CHECKING:
    from mindspore.dataset.engine.datasets import Dataset


def _as_array(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _as_array(item) for key, item in value.items()}
    return _values.owned(np.asarray(value)) if isinstance(value, np.ndarray) else value


def _as_tensor(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return np.asarray(value) if value.dtype.kind in "US" else Tensor.from_numpy(value)
    return {key: _as_tensor(item) for key, item in value.items()} if isinstance(value, dict) else value


class Iterator:
    """Yields an epoch's rows and stops; iterating again gives the next epoch, up to `num_epochs` (-1: no limit).

    Values are Tensors, except that text stays in NumPy arrays, as everything does with `output_numpy`.
    """

    def __init__(
        self, dataset: Dataset, num_epochs: int = -1, output_numpy: bool = False, do_copy: bool = False
    ) -> None:
        op = type(self).__name__
        self._epochs = check.integer(op, "num_epochs", -1 if num_epochs is None else num_epochs, -1)
        if not self._epochs:
            raise ValueError(f"For '{op}', 'num_epochs' must be positive or -1, but got 0.")
        self._convert = _as_array if check.boolean(op, "output_numpy", output_numpy) else _as_tensor
        self.dataset, self._names = dataset, dataset.get_col_names()
        self._run = Run(dataset._needs_lockstep())
        self._flow = self._run.settle(dataset._plan(self._run))
        self._first, self._skipped = (
            divmod(dataset.get_init_step(), len(dataset)) if dataset.get_init_step() else (0, 0)
        )
        self._done = 0
        self._rows: Stream[Row] | None = None

    def __iter__(self) -> Self:
        return self

    def _next_row(self) -> Row:
        try:
            if self._rows is None:
                self._rows = self._begin_epoch()
            return next(self._rows)
        except BaseException as stop:
            self._rows, self._done = None, self._done + 1
            if not isinstance(stop, StopIteration) or self._done >= self._epochs > 0:
                self._run.close()
            raise

    def _begin_epoch(self) -> Stream[Row]:
        if self._done >= self._epochs > 0:
            raise RuntimeError(f"This iterator was made for {self._epochs} epochs, and they are over. Make a new one.")
        rows = rows_of(self._flow.open(self._first + self._done, None))
        return rows if self._done else itertools.islice(rows, self._skipped, None)

    def get_col_names(self) -> list[str]:
        """List the columns."""
        return list(self._names)

    def stop(self) -> None:
        """Give up the present epoch and stop the workers."""
        self._rows = None
        self._run.close()

    release = stop


class TupleIterator(Iterator):
    """Yields each row as a list, of all columns or of those named."""

    def __init__(
        self,
        dataset: Dataset,
        columns: list[str] | None = None,
        num_epochs: int = -1,
        output_numpy: bool = False,
        do_copy: bool = False,
    ) -> None:
        super().__init__(dataset if columns is None else dataset.project(columns), num_epochs, output_numpy)

    def __next__(self) -> list[Any]:
        return list(map(self._convert, self._next_row()))

    get_next = __next__


class DictIterator(Iterator):
    """Yields each row as a dictionary by column name."""

    def __next__(self) -> dict[str, Any]:
        return dict(zip(self._names, map(self._convert, self._next_row())))

    get_next = __next__
