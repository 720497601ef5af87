"""Callbacks that report on a run."""

from __future__ import annotations

import contextlib
import math
import sys
import time
from collections.abc import Callable
from typing import Any

from mindspore.train.callback._callback import Callback, RunContext, _handle_loss, step_in_epoch
from sporeling.base import check


class LossMonitor(Callback):
    """Prints the loss every `per_print_times` steps, or never for 0, and stops training if it is infinite or NaN."""

    def __init__(self, per_print_times: int = 1) -> None:
        self._per_print_times = check.integer("LossMonitor", "per_print_times", per_print_times, 0)
        self._last_print_time = 0

    def step_end(self, run_context: RunContext) -> None:
        params = run_context.original_args()
        loss = _handle_loss(params.net_outputs)
        place = f"epoch: {params.get('cur_epoch_num', 1)} step: {step_in_epoch(params)}"
        if isinstance(loss, float) and not math.isfinite(loss):
            raise ValueError(f"For 'LossMonitor', the loss is {loss} at {place}, so training stops.")
        if params.cur_step_num <= self._last_print_time:
            self._last_print_time = 0
        if self._per_print_times and params.cur_step_num - self._last_print_time >= self._per_print_times:
            self._last_print_time = params.cur_step_num
            print(f"{place}, loss is {loss}", flush=True)

    def on_train_epoch_end(self, run_context: RunContext) -> None:
        params = run_context.original_args()
        if params.get("metrics"):
            print(f"Eval result: epoch {params.cur_epoch_num}, metrics: {params.metrics}", flush=True)
        self.epoch_end(run_context)


class TimeMonitor(Callback):
    """Prints the time of each epoch and of its mean step; with `data_time`, also the time spent between steps."""

    def __init__(self, data_size: int | None = None, data_time: bool = False) -> None:
        self.data_size, self.data_time = data_size, check.boolean("TimeMonitor", "data_time", data_time)
        self.epoch_time = self._idle_since = time.time()
        self._waited = 0.0

    def epoch_begin(self, run_context: RunContext) -> None:
        self.epoch_time = self._idle_since = time.time()
        self._waited = 0.0

    def on_train_step_begin(self, run_context: RunContext) -> None:
        self._waited += time.time() - self._idle_since
        self.step_begin(run_context)

    def on_train_step_end(self, run_context: RunContext) -> None:
        self.step_end(run_context)
        self._idle_since = time.time()

    def epoch_end(self, run_context: RunContext) -> None:
        params, spent = run_context.original_args(), (time.time() - self.epoch_time) * 1000
        steps = check.positive_int("TimeMonitor", "data_size", params.get("batch_num") or self.data_size)
        line = (
            f"{params.get('mode', 'train').title()} epoch time: {spent:5.3f} ms, per step time: {spent / steps:5.3f} ms"
        )
        print(line + (f", data time: {self._waited * 1000 / steps:5.3f} ms" if self.data_time else ""), flush=True)


class History(Callback):
    """Keeps in `history` a list for the last loss of each epoch, as "net_output", and one for each metric."""

    def __init__(self) -> None:
        self.history: dict[str, list[Any]] = {}
        self.epoch: dict[str, list[int]] = {"epoch": []}

    def begin(self, run_context: RunContext) -> None:
        self.epoch = {"epoch": []}

    def epoch_end(self, run_context: RunContext) -> None:
        params = run_context.original_args()
        self.epoch["epoch"].append(params.get("cur_epoch_num", 1))
        for name, value in {"net_output": _handle_loss(params.net_outputs), **(params.get("metrics") or {})}.items():
            self.history.setdefault(name, []).append(value)


_Action = Callable[[RunContext], None] | None


class LambdaCallback(Callback):
    """A callback whose methods are the given functions of the run's context."""

    def __init__(
        self,
        on_train_epoch_begin: _Action = None,
        on_train_epoch_end: _Action = None,
        on_train_step_begin: _Action = None,
        on_train_step_end: _Action = None,
        on_train_begin: _Action = None,
        on_train_end: _Action = None,
        on_eval_epoch_begin: _Action = None,
        on_eval_epoch_end: _Action = None,
        on_eval_step_begin: _Action = None,
        on_eval_step_end: _Action = None,
        on_eval_begin: _Action = None,
        on_eval_end: _Action = None,
    ) -> None:
        given = dict(locals())
        vars(self).update({name: action for name, action in given.items() if name.startswith("on_") and action})


class ProgressBar(Callback):
    """Shows the epoch, the loss and the speed on a terminal, once training has run for a second."""

    _bar: Any = None
    _DELAY, _INTERVAL = 1.0, 0.2

    def __init__(self) -> None:
        self._due = time.monotonic() + self._DELAY if sys.stderr is not None and sys.stderr.isatty() else math.inf
        self._stack = contextlib.ExitStack()

    def on_train_step_end(self, run_context: RunContext) -> None:
        if time.monotonic() < self._due:
            return
        params = run_context.original_args()
        done = (params.cur_epoch_num - 1) * params.batch_num + step_in_epoch(params)
        loss = _handle_loss(params.net_outputs)
        title = f"Epoch {params.cur_epoch_num}/{params.epoch_num}"
        note = f"loss={loss:.4g}" if isinstance(loss, float) else ""
        if self._bar is None:
            from tqdm import tqdm
            from tqdm.contrib import DummyTqdmFile

            total = params.epoch_num * params.batch_num
            bar = tqdm(
                desc=title, total=total, initial=done, postfix=note, unit="step", leave=False, dynamic_ncols=True
            )
            self._bar = self._stack.enter_context(bar)
            if sys.stdout.isatty():  # Printed lines go above the bar, which needs them on its stream.
                self._stack.enter_context(contextlib.redirect_stdout(DummyTqdmFile(sys.stderr)))
        self._bar.set_description(title, refresh=False)
        self._bar.set_postfix_str(note, refresh=False)
        self._bar.update(done - self._bar.n)
        self._due = time.monotonic() + self._INTERVAL

    def __exit__(self, *err: Any) -> None:
        self._stack.close()
