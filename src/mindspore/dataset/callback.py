"""Callbacks that follow a `map` row by row."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from types import SimpleNamespace
from typing import Any

from mindspore.dataset.engine._chunks import Chunk
from sporeling.base import check


class DSCallback:
    """Is told of each epoch of a `map`, and of every `step_size` rows. The pipeline then does not prefetch.

    The context has `cur_epoch_num`, `cur_step_num` and `cur_step_num_in_epoch`, all counted from 1.
    """

    def __init__(self, step_size: int = 1) -> None:
        self.step_size = check.positive_int(type(self).__name__, "step_size", step_size)

    def ds_begin(self, ds_run_context: Any) -> None:
        """Act before the first epoch."""

    def ds_epoch_begin(self, ds_run_context: Any) -> None:
        """Act before an epoch."""

    def ds_epoch_end(self, ds_run_context: Any) -> None:
        """Act after an epoch."""

    def ds_step_begin(self, ds_run_context: Any) -> None:
        """Act before a row is mapped."""

    def ds_step_end(self, ds_run_context: Any) -> None:
        """Act after a row was mapped."""


def observed(
    rows: Iterator[Chunk], callbacks: Sequence[DSCallback], epoch: int, steps: Iterator[int]
) -> Iterator[Chunk]:
    """Yield chunks of one row each, calling the callbacks around them."""
    context = SimpleNamespace(cur_epoch_num=0, cur_step_num=0, cur_step_num_in_epoch=0)
    for callback in callbacks if not epoch else ():
        callback.ds_begin(context)
    context.cur_epoch_num = epoch + 1
    for callback in callbacks:
        callback.ds_epoch_begin(context)
    for number, row in enumerate(rows):
        context.cur_step_num, context.cur_step_num_in_epoch = next(steps), number + 1
        due = [callback for callback in callbacks if not number % callback.step_size]
        for callback in due:
            callback.ds_step_begin(context)
        yield row
        for callback in due:
            callback.ds_step_end(context)
    for callback in callbacks:
        callback.ds_epoch_end(context)
