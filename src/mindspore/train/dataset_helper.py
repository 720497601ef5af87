"""Feeding a dataset to a network, epoch by epoch."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from mindspore.common.api import jit
from mindspore.nn.cell import Cell
from sporeling.base import check


class DatasetHelper:
    """Yields one epoch of batches, each a sequence of tensors, every time that it is iterated.

    With `dataset_sink_mode` and a `sink_size`, an epoch is that many batches, and the next goes on from there.
    """

    def __init__(self, dataset: Any, dataset_sink_mode: bool = True, sink_size: int = -1, epoch_num: int = 1) -> None:
        op = "DatasetHelper"
        is_sunk = check.boolean(op, "dataset_sink_mode", dataset_sink_mode)
        if not check.integer(op, "sink_size", sink_size, -1):
            raise ValueError(f"For '{op}', 'sink_size' must be -1 or positive, but got 0.")
        if not hasattr(dataset, "create_tuple_iterator"):
            raise TypeError(f"For '{op}', 'dataset' must be a mindspore.dataset.Dataset, but got {type(dataset)}.")
        self.dataset, self._length = dataset, sink_size if is_sunk and sink_size > 0 else None
        self._epochs: Iterable[Sequence[Any]] = dataset.create_tuple_iterator(num_epochs=-1)
        self._stream = _endless(self._epochs)

    def __iter__(self) -> Iterator[Sequence[Any]]:
        return iter(self._epochs) if self._length is None else itertools.islice(self._stream, self._length)

    def sink_size(self) -> int:
        """Return the number of batches in an epoch."""
        return self._length or int(self.dataset.get_dataset_size())

    def types_shapes(self) -> tuple[list[Any], list[tuple[int, ...]]]:
        """Return the dtypes and the shapes of a batch's columns."""
        batch = next(iter(self.dataset.create_tuple_iterator(num_epochs=1)))
        return [column.dtype for column in batch], [column.shape for column in batch]

    get_data_info = types_shapes

    def stop_send(self) -> None:
        """Do nothing: batches are sent to the device only as they are asked for."""

    continue_send = release = stop_send


def _endless(epochs: Iterable[Sequence[Any]]) -> Iterator[Sequence[Any]]:
    while True:
        batch = None
        for batch in epochs:
            yield batch
        if batch is None:
            raise ValueError("For 'DatasetHelper', the dataset must not be empty.")


def connect_network_with_dataset(network: Cell, dataset_helper: DatasetHelper) -> Cell:
    """Return `network`, which is to be called with each item of `dataset_helper`."""
    check.instance("connect_network_with_dataset", "dataset_helper", dataset_helper, DatasetHelper)
    return network


def data_sink(
    fn: Callable[..., Any], dataset: Any, sink_size: int = 1, jit_config: Any = None, input_signature: Any = None
) -> Callable[[], Any]:
    """Return a function that calls `fn` with each of the next `sink_size` batches, and returns the last result.

    With a `jit_config`, `fn` is compiled.
    """
    batches = DatasetHelper(dataset, True, check.positive_int("data_sink", "sink_size", sink_size))
    step = fn if jit_config is None else jit(fn)

    @functools.wraps(fn, updated=())
    def run() -> Any:
        result = None
        for batch in batches:
            result = step(*batch)
        return result

    return run
