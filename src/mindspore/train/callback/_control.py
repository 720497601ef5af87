"""Callbacks that change the learning rate or end training."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from mindspore import log
from mindspore.common.parameter import Parameter
from mindspore.common.tensor import Tensor
from mindspore.parallel import _replicas, _utils
from mindspore.train.callback._callback import Callback, RunContext, _handle_loss, optimizer_of
from sporeling.base import check
from sporeling.lib.subscripts import assign


def _rates(op: str, run_context: RunContext) -> list[Parameter]:
    """Return the distinct learning rates of the run's optimizer."""
    optimizer = optimizer_of(run_context.original_args())
    given = getattr(optimizer, "learning_rate", getattr(optimizer, "lrs", None))
    rates: Sequence[Any] = given if isinstance(given, tuple | list) else [given]
    if not all(isinstance(rate, Parameter) for rate in rates):
        raise ValueError(f"For '{op}', the run must have an optimizer whose learning rate is a number, not a schedule.")
    return list({id(rate): rate for rate in rates}.values())


class LearningRateScheduler(Callback):
    """After each step, sets every learning rate to `learning_rate_function(rate, step)`."""

    def __init__(self, learning_rate_function: Callable[[float, int], float]) -> None:
        self.learning_rate_function = learning_rate_function

    def on_train_step_end(self, run_context: RunContext) -> None:
        for rate in _rates("LearningRateScheduler", run_context):
            # The shortest decimal gives back the 0.1 that the user wrote, rather than its float32 value.
            present = float(str(rate.asnumpy()))
            assign(rate, self.learning_rate_function(present, run_context.original_args().cur_step_num))


class _Watcher(Callback):
    """Counts the epochs since a value last improved."""

    def __init__(self, monitor: str, min_delta: float, patience: int, verbose: bool, mode: str) -> None:
        op = type(self).__name__
        self.monitor = check.instance(op, "monitor", monitor, str)
        self.min_delta = abs(check.number(op, "min_delta", min_delta))
        self.patience, self.verbose = check.integer(op, "patience", patience, 0), check.boolean(op, "verbose", verbose)
        self.mode = check.choice(op, "mode", mode, ("auto", "min", "max"))
        is_error = any(word in monitor.lower() for word in ("loss", "mae", "mse", "error", "distance", "perplexity"))
        self._sign = 1 if self.mode == "min" or (self.mode == "auto" and is_error) else -1
        self.wait, self.best = 0, self._sign * math.inf

    def on_train_begin(self, run_context: RunContext) -> None:
        self.wait, self.best = 0, self._sign * math.inf

    def _current(self, run_context: RunContext) -> float | None:
        """Return the value after this epoch, averaged over all processes so that they decide alike."""
        params = run_context.original_args()
        values = {**params.get("eval_results", {}), "loss": _handle_loss(params.net_outputs)}
        if self.monitor not in values:
            if params.get("valid_dataset") is None or params.get("eval_results"):
                log.warning(
                    "For '%s', 'monitor' is %r, but the run has only %s.",
                    type(self).__name__,
                    self.monitor,
                    list(values),
                )
            return None
        value = float(np.mean(np.asarray(values[self.monitor])))
        if _utils._get_parallel_mode() == "stand_alone":
            return value
        group = _replicas.group_or_alone(type(self).__name__)
        return float(_replicas.total([Tensor(value)], [True], group, group.size)[0])

    def _beats(self, value: float, other: float) -> bool:
        return self._sign * value < self._sign * other - self.min_delta


class EarlyStopping(_Watcher):
    """Ends training when `monitor` has not improved by `min_delta`, and beyond `baseline`, for `patience` epochs.

    `monitor` is "loss" for the last training step's, "eval_loss", or the name of a metric. With `restore_best_weights`,
    stopping puts back the weights of the best epoch.
    """

    def __init__(
        self,
        monitor: str = "eval_loss",
        min_delta: float = 0,
        patience: int = 0,
        verbose: bool = False,
        mode: str = "auto",
        baseline: float | None = None,
        restore_best_weights: bool = False,
    ) -> None:
        super().__init__(monitor, min_delta, patience, verbose, mode)
        self.baseline = None if baseline is None else check.number("EarlyStopping", "baseline", baseline)
        self.restore_best_weights = check.boolean("EarlyStopping", "restore_best_weights", restore_best_weights)
        self.stopped_epoch = 0
        self._best_values: dict[Parameter, Tensor] = {}

    def on_train_begin(self, run_context: RunContext) -> None:
        super().on_train_begin(run_context)
        self.stopped_epoch, self._best_values = 0, {}

    def on_train_epoch_end(self, run_context: RunContext) -> None:
        params, current = run_context.original_args(), self._current(run_context)
        if current is None:
            return
        if self._beats(current, self.best):
            self.best = current
            if self.restore_best_weights:
                self._best_values = {weight: weight.value() for weight in params.train_network.get_parameters()}
            if self.baseline is None or self._beats(current, self.baseline):
                self.wait = 0
                return
        self.wait += 1
        if self.wait >= self.patience:
            self.stopped_epoch = params.cur_epoch_num
            run_context.request_stop()
            for weight, value in self._best_values.items():
                assign(weight, value)

    def on_train_end(self, run_context: RunContext) -> None:
        if self.stopped_epoch and self.verbose:
            print(f"Epoch {self.stopped_epoch:05d}: early stopping")


class ReduceLROnPlateau(_Watcher):
    """Multiplies the learning rate by `factor`, down to `min_lr`, when `monitor` stalls for `patience` epochs.

    It then waits for `cooldown` epochs before it counts again.
    """

    def __init__(
        self,
        monitor: str = "eval_loss",
        factor: float = 0.1,
        patience: int = 10,
        verbose: bool = False,
        mode: str = "auto",
        min_delta: float = 1e-4,
        cooldown: int = 0,
        min_lr: float = 0,
    ) -> None:
        super().__init__(monitor, min_delta, patience, verbose, mode)
        self.factor = check.number("ReduceLROnPlateau", "factor", factor, 0, 1, "()")
        self.cooldown = check.integer("ReduceLROnPlateau", "cooldown", cooldown, 0)
        self.min_lr, self.cooldown_counter = check.number("ReduceLROnPlateau", "min_lr", min_lr, 0), 0

    def on_train_begin(self, run_context: RunContext) -> None:
        super().on_train_begin(run_context)
        self.cooldown_counter, self._rates = 0, _rates("ReduceLROnPlateau", run_context)

    def on_train_epoch_end(self, run_context: RunContext) -> None:
        epoch, current = run_context.original_args().cur_epoch_num, self._current(run_context)
        if current is None:
            return
        if self.cooldown_counter:
            self.cooldown_counter, self.wait = self.cooldown_counter - 1, 0
        if self._beats(current, self.best):
            self.best, self.wait = current, 0
        elif not self.cooldown_counter:
            self.wait += 1
            if self.wait >= self.patience:
                self.cooldown_counter, self.wait = self.cooldown, 0
                for rate in [rate for rate in self._rates if rate > self.min_lr]:
                    assign(rate, max(float(rate) * self.factor, self.min_lr))
                    if self.verbose:
                        print(f"Epoch {epoch:05d}: the learning rate is now {float(rate):g}")
