"""The base of callbacks, and what they are told."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Sequence
from typing import Any, Self

import numpy as np

from mindspore.common.tensor import Tensor
from sporeling.base import check


class InternalCallbackParam(dict[str, Any]):
    """The state of a run, such as `cur_epoch_num`, `cur_step_num` and `net_outputs`. Its keys are attributes too."""

    def __getattr__(self, key: str) -> Any:
        if key not in self:
            raise _MissingError(f"The run has no '{key}'. It has: {', '.join(self)}.")
        return self[key]

    def __setattr__(self, key: str, value: Any) -> None:
        self[key] = value


class _MissingError(AttributeError, KeyError):
    """MindSpore raises a KeyError, but `hasattr` and `copy` need an AttributeError."""


class RunContext:
    """What a callback is called with."""

    def __init__(self, original_args: dict[str, Any]) -> None:
        self._original_args = check.instance("RunContext", "original_args", original_args, dict)
        self._stop_requested = False

    def original_args(self) -> Any:
        """Return the state of the run."""
        return self._original_args

    def request_stop(self) -> None:
        """Ask for the run to end after this step."""
        self._stop_requested = True

    def get_stop_requested(self) -> bool:
        """Return whether the run was asked to end."""
        return self._stop_requested


class Callback:
    """Is entered as a context for a run of a `Model`, and told of its progress.

    Unless they are overridden, `on_train_begin` and `on_eval_begin` both call `begin`, and so on.
    """

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *err: Any) -> None:
        """Release what the callback holds."""

    def begin(self, run_context: RunContext) -> None:
        """Act before a run."""

    def epoch_begin(self, run_context: RunContext) -> None:
        """Act before each epoch."""

    def step_begin(self, run_context: RunContext) -> None:
        """Act before each step."""

    def step_end(self, run_context: RunContext) -> None:
        """Act after each step."""

    def epoch_end(self, run_context: RunContext) -> None:
        """Act after each epoch."""

    def end(self, run_context: RunContext) -> None:
        """Act after a run."""

    def on_train_begin(self, run_context: RunContext) -> None:
        """Act before training."""
        self.begin(run_context)

    def on_train_epoch_begin(self, run_context: RunContext) -> None:
        """Act before each epoch of training."""
        self.epoch_begin(run_context)

    def on_train_step_begin(self, run_context: RunContext) -> None:
        """Act before each step of training."""
        self.step_begin(run_context)

    def on_train_step_end(self, run_context: RunContext) -> None:
        """Act after each step of training."""
        self.step_end(run_context)

    def on_train_epoch_end(self, run_context: RunContext) -> None:
        """Act after each epoch of training."""
        self.epoch_end(run_context)

    def on_train_end(self, run_context: RunContext) -> None:
        """Act after training."""
        self.end(run_context)

    def on_eval_begin(self, run_context: RunContext) -> None:
        """Act before evaluation."""
        self.begin(run_context)

    def on_eval_epoch_begin(self, run_context: RunContext) -> None:
        """Act before each epoch of evaluation."""
        self.epoch_begin(run_context)

    def on_eval_step_begin(self, run_context: RunContext) -> None:
        """Act before each step of evaluation."""
        self.step_begin(run_context)

    def on_eval_step_end(self, run_context: RunContext) -> None:
        """Act after each step of evaluation."""
        self.step_end(run_context)

    def on_eval_epoch_end(self, run_context: RunContext) -> None:
        """Act after each epoch of evaluation."""
        self.epoch_end(run_context)

    def on_eval_end(self, run_context: RunContext) -> None:
        """Act after evaluation."""
        self.end(run_context)


class _Broadcast:
    """A method of `CallbackManager` that calls the method of its name on each callback."""

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, manager: CallbackManager, owner: type) -> Callable[[RunContext], None]:
        methods = [getattr(callback, self.name) for callback in manager.callbacks]
        if manager.own_methods_only:
            methods = [each for each in methods if getattr(each, "__func__", None) is not getattr(Callback, self.name)]

        def call(run_context: RunContext) -> None:
            for method in methods:
                method(run_context)

        vars(manager)[self.name] = call
        return call


class CallbackManager:
    """Several callbacks as one. With `own_methods_only`, it skips the methods that they have not overridden."""

    begin = _Broadcast()
    epoch_begin = _Broadcast()
    step_begin = _Broadcast()
    step_end = _Broadcast()
    epoch_end = _Broadcast()
    end = _Broadcast()
    on_train_begin = _Broadcast()
    on_train_epoch_begin = _Broadcast()
    on_train_step_begin = _Broadcast()
    on_train_step_end = _Broadcast()
    on_train_epoch_end = _Broadcast()
    on_train_end = _Broadcast()
    on_eval_begin = _Broadcast()
    on_eval_epoch_begin = _Broadcast()
    on_eval_step_begin = _Broadcast()
    on_eval_step_end = _Broadcast()
    on_eval_epoch_end = _Broadcast()
    on_eval_end = _Broadcast()

    def __init__(self, callbacks: Callback | Sequence[Callback] | None, own_methods_only: bool = False) -> None:
        given = [] if callbacks is None else callbacks if isinstance(callbacks, tuple | list) else [callbacks]
        self.callbacks = [check.instance("Model", "callbacks", callback, Callback) for callback in given]
        self.own_methods_only, self._stack = own_methods_only, contextlib.ExitStack()

    def __enter__(self) -> Self:
        with contextlib.ExitStack() as stack:
            for callback in self.callbacks:
                stack.enter_context(callback)
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *err: Any) -> None:
        self._stack.__exit__(*err)


def _handle_loss(loss: Any) -> Any:
    """Return the mean loss among a step's outputs as a number."""
    first = loss[0] if isinstance(loss, tuple | list) and loss else loss
    return float(np.mean(first.asnumpy(), dtype=np.float64)) if isinstance(first, Tensor) else first


def step_in_epoch(params: InternalCallbackParam) -> int:
    """Return the number of the step within its epoch, from 1."""
    return int((params.cur_step_num - 1) % params.batch_num + 1)


def optimizer_of(params: InternalCallbackParam) -> Any:
    """Return the run's optimizer, which a network that takes its own steps holds."""
    optimizer = params.get("optimizer")
    return getattr(params.get("train_network"), "optimizer", None) if optimizer is None else optimizer


def set_cur_net(net: Any) -> None:
    """Do nothing: checkpoints always read a network's present values."""
