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


class Observer:
    """Calls the callbacks of one iterator's `map`, which the `repeat`s after it go through `passes` times an epoch."""

    def __init__(self, callbacks: Sequence[DSCallback], passes: int) -> None:
        self._callbacks, self._passes = callbacks, passes
        self._context = SimpleNamespace(cur_epoch_num=0, cur_step_num=0, cur_step_num_in_epoch=0)

    def observed(self, rows: Iterator[Chunk], turn: int) -> Iterator[Chunk]:
        """Yield the chunks of one pass, which have one row each, calling the callbacks around them."""
        (epoch, place), context = divmod(turn, self._passes), self._context
        for callback in self._callbacks if not context.cur_epoch_num else ():
            callback.ds_begin(context)
        if not place:
            context.cur_epoch_num, context.cur_step_num_in_epoch = epoch + 1, 0
            for callback in self._callbacks:
                callback.ds_epoch_begin(context)
        for row in rows:
            due = [callback for callback in self._callbacks if not context.cur_step_num_in_epoch % callback.step_size]
            context.cur_step_num += 1
            context.cur_step_num_in_epoch += 1
            for callback in due:
                callback.ds_step_begin(context)
            yield row
            for callback in due:
                callback.ds_step_end(context)
        for callback in self._callbacks if place == self._passes - 1 else ():
            callback.ds_epoch_end(context)
