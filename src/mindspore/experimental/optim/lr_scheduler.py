"""Schedulers, which change the learning rates of an `experimental.optim` optimizer each time that they `step`."""

from __future__ import annotations

import math
from bisect import bisect_right
from collections.abc import Callable, Sequence
from typing import Any

from mindspore.common.tensor import Tensor
from mindspore.experimental.optim.optimizer import Optimizer
from sporeling.base import check, dtypes
from sporeling.lib.subscripts import assign
from sporeling.runtime.state import state, switched

_Function = Callable[[Any], float]


class _Scheduler:
    def __init__(self, optimizer: Optimizer) -> None:
        self.optimizer = check.instance(type(self).__name__, "optimizer", optimizer, Optimizer)

    def _rates(self) -> list[float]:
        return [float(group["lr"]) for group in self.optimizer.param_groups]

    def _set(self, rates: Sequence[float | Tensor]) -> None:
        if state.trace is not None:
            state.trace.forbid_replay()  # The schedule's place is Python state.
        for group, rate in zip(self.optimizer.param_groups, rates):
            number = float(rate)
            with switched(None):  # A constant in the trace would be compiled anew for each value.
                value = Tensor(number, dtypes.float32)
            assign(group["lr"], value)

    def _per_group(self, name: str, value: Any) -> list[Any]:
        count = len(self.optimizer.param_groups)
        values = list(value) if isinstance(value, tuple | list) else [value] * count
        if len(values) != count:
            raise ValueError(
                f"For '{type(self).__name__}', '{name}' must have one for each of {count} groups, but got {value}."
            )
        return values

    def get_last_lr(self) -> list[Tensor]:
        """Return each group's learning rate."""
        return [group["lr"].value() for group in self.optimizer.param_groups]


class LRScheduler(_Scheduler):
    """The base of schedulers. `get_lr` gives the rates for the epoch `last_epoch`, which starts at 0.

    To go on from an earlier run, pass its `last_epoch` and give each group its "initial_lr".
    """

    def __init__(self, optimizer: Optimizer, last_epoch: int = -1) -> None:
        super().__init__(optimizer)
        self.last_epoch: Any = check.integer(type(self).__name__, "last_epoch", last_epoch, -1)
        for group, rate in zip(optimizer.param_groups, self._rates()):
            if last_epoch >= 0 and "initial_lr" not in group:
                raise KeyError(f"For '{type(self).__name__}', a 'last_epoch' needs an 'initial_lr' in every group.")
            group.setdefault("initial_lr", rate)
        self.base_lrs = [float(group["initial_lr"]) for group in optimizer.param_groups]
        self.groups_num = len(self.base_lrs)
        self.step()

    @property
    def _last_lr(self) -> list[Tensor]:
        return self.get_last_lr()

    def get_lr(self) -> Sequence[float | Tensor]:
        """Return each group's rate for this epoch. Subclasses define this."""
        raise NotImplementedError(f"For '{type(self).__name__}', the method 'get_lr' is not defined.")

    def _get_closed_form_lr(self) -> Sequence[float | Tensor]:
        return self.get_lr()

    def step(self, epoch: float | None = None) -> None:
        """Move on by one epoch, or to `epoch`."""
        self.last_epoch = self.last_epoch + 1 if epoch is None else epoch
        self._set(self.get_lr() if epoch is None else self._get_closed_form_lr())


class _Scaling(LRScheduler):
    """Multiplies the first rate by a function of the epoch. Steps apply its change, so that schedulers combine."""

    def _factor(self, epoch: float) -> float:
        raise NotImplementedError

    def get_lr(self) -> Sequence[float | Tensor]:
        previous = self._factor(self.last_epoch - 1) if self.last_epoch else 1
        if not previous:
            return self._get_closed_form_lr()
        return [rate * (self._factor(self.last_epoch) / previous) for rate in self._rates()]

    def _get_closed_form_lr(self) -> Sequence[float | Tensor]:
        return [rate * self._factor(self.last_epoch) for rate in self.base_lrs]


class StepLR(_Scaling):
    """Multiplies the rate by `gamma` every `step_size` epochs."""

    def __init__(self, optimizer: Optimizer, step_size: int, gamma: float = 0.1, last_epoch: int = -1) -> None:
        self.step_size = check.positive_int(type(self).__name__, "step_size", step_size)
        self.gamma = check.number(type(self).__name__, "gamma", gamma, 0)
        super().__init__(optimizer, last_epoch)

    def _factor(self, epoch: float) -> float:
        return math.pow(self.gamma, epoch // self.step_size)


class ExponentialLR(StepLR):
    """Multiplies the rate by `gamma` every epoch."""

    def __init__(self, optimizer: Optimizer, gamma: float, last_epoch: int = -1) -> None:
        super().__init__(optimizer, 1, gamma, last_epoch)


class MultiStepLR(_Scaling):
    """Multiplies the rate by `gamma` at each of the `milestones`."""

    def __init__(
        self, optimizer: Optimizer, milestones: Sequence[int], gamma: float = 0.1, last_epoch: int = -1
    ) -> None:
        self.milestones = sorted(check.integers("MultiStepLR", "milestones", milestones))
        self.gamma = check.number("MultiStepLR", "gamma", gamma, 0)
        super().__init__(optimizer, last_epoch)

    def _factor(self, epoch: float) -> float:
        return self.gamma ** bisect_right(self.milestones, epoch)


class LinearLR(_Scaling):
    """Multiplies the rate by a factor that goes in a line from `start_factor` to `end_factor` in `total_iters`."""

    def __init__(
        self,
        optimizer: Optimizer,
        start_factor: float = 1.0 / 3,
        end_factor: float = 1.0,
        total_iters: int = 5,
        last_epoch: int = -1,
    ) -> None:
        self.start_factor = check.number("LinearLR", "start_factor", start_factor, 0, 1, "(]")
        self.end_factor = check.number("LinearLR", "end_factor", end_factor, 0, 1)
        self.total_iters = check.integer("LinearLR", "total_iters", total_iters, 0)
        super().__init__(optimizer, last_epoch)

    def _factor(self, epoch: float) -> float:
        progress = epoch / self.total_iters if epoch < self.total_iters else 1
        return self.start_factor + (self.end_factor - self.start_factor) * progress


class ConstantLR(_Scaling):
    """Multiplies the rate by `factor` for the first `total_iters` epochs."""

    def __init__(
        self, optimizer: Optimizer, factor: float = 1.0 / 3, total_iters: int = 5, last_epoch: int = -1
    ) -> None:
        self.factor = check.number("ConstantLR", "factor", factor, 0, 1)
        self.total_iters = check.integer("ConstantLR", "total_iters", total_iters, 0)
        super().__init__(optimizer, last_epoch)

    def _factor(self, epoch: float) -> float:
        return self.factor if epoch < self.total_iters else 1


class PolynomialLR(_Scaling):
    """Multiplies the rate by `(1 - epoch / total_iters) ** power`, which ends at 0."""

    def __init__(self, optimizer: Optimizer, total_iters: int = 5, power: float = 1.0, last_epoch: int = -1) -> None:
        self.total_iters = check.positive_int("PolynomialLR", "total_iters", total_iters)
        self.power = check.number("PolynomialLR", "power", power, 0)
        super().__init__(optimizer, last_epoch)

    def _factor(self, epoch: float) -> float:
        return math.pow(max(1 - epoch / self.total_iters, 0), self.power)


class LambdaLR(LRScheduler):
    """Sets the rate to the first one times `lr_lambda(epoch)`. Each group may have its own function."""

    def __init__(self, optimizer: Optimizer, lr_lambda: _Function | Sequence[_Function], last_epoch: int = -1) -> None:
        _Scheduler.__init__(self, optimizer)
        self.lr_lambdas = self._per_group("lr_lambda", lr_lambda)
        super().__init__(optimizer, last_epoch)

    def get_lr(self) -> Sequence[float | Tensor]:
        return [rate * function(self.last_epoch) for rate, function in zip(self.base_lrs, self.lr_lambdas)]


class MultiplicativeLR(LambdaLR):
    """Multiplies the rate by `lr_lambda(epoch)` at each epoch after the first."""

    def get_lr(self) -> Sequence[float | Tensor]:
        pairs = zip(self._rates(), self.lr_lambdas)
        return [rate * function(self.last_epoch) if self.last_epoch else rate for rate, function in pairs]


def _annealed(rates: Sequence[float], least: float, progress: float) -> list[float]:
    return [least + (rate - least) * (1 + math.cos(math.pi * progress)) / 2 for rate in rates]


class CosineAnnealingLR(LRScheduler):
    """Follows a cosine that falls to `eta_min` in `T_max` epochs."""

    def __init__(self, optimizer: Optimizer, T_max: int, eta_min: float = 0.0, last_epoch: int = -1) -> None:
        self.T_max = check.number("CosineAnnealingLR", "T_max", T_max, 0, ends="()")
        self.eta_min = check.number("CosineAnnealingLR", "eta_min", eta_min, 0)
        super().__init__(optimizer, last_epoch)

    def get_lr(self) -> Sequence[float | Tensor]:
        if not self.last_epoch:
            return self._rates()
        before, now = [_annealed([1], 0, epoch / self.T_max)[0] for epoch in (self.last_epoch - 1, self.last_epoch)]
        if before < 1e-4:  # Near the bottom, the rate's distance from `eta_min` is mostly rounding.
            return self._get_closed_form_lr()
        return [self.eta_min + (rate - self.eta_min) * now / before for rate in self._rates()]

    def _get_closed_form_lr(self) -> Sequence[float | Tensor]:
        return _annealed(self.base_lrs, self.eta_min, self.last_epoch / self.T_max)


class CosineAnnealingWarmRestarts(LRScheduler):
    """Falls to `eta_min` along a cosine in `T_0` epochs, then starts again and takes `T_mult` times as long."""

    def __init__(
        self, optimizer: Optimizer, T_0: int, T_mult: int = 1, eta_min: float = 0, last_epoch: int = -1
    ) -> None:
        op = "CosineAnnealingWarmRestarts"
        self.T_0, self.T_mult = check.positive_int(op, "T_0", T_0), check.positive_int(op, "T_mult", T_mult)
        self.eta_min = check.number(op, "eta_min", eta_min, 0)
        super().__init__(optimizer, last_epoch)

    def get_lr(self) -> Sequence[float | Tensor]:
        place, length = check.number(type(self).__name__, "epoch", float(self.last_epoch), 0), self.T_0
        while self.T_mult > 1 and place >= length:
            place, length = place - length, length * self.T_mult
        return _annealed(self.base_lrs, self.eta_min, place % length / length)


class CyclicLR(LRScheduler):
    """Rises from `base_lr` to `max_lr` and falls back, again and again.

    The height halves with each cycle ("triangular2"), falls as `gamma ** step` ("exp_range"), or is scaled by
    `scale_fn` of the "cycle" or the "iterations".
    """

    def __init__(
        self,
        optimizer: Optimizer,
        base_lr: float | Sequence[float],
        max_lr: float | Sequence[float],
        step_size_up: int = 2000,
        step_size_down: int | None = None,
        mode: str = "triangular",
        gamma: float = 1.0,
        scale_fn: _Function | None = None,
        scale_mode: str = "cycle",
        last_epoch: int = -1,
    ) -> None:
        _Scheduler.__init__(self, optimizer)
        op = "CyclicLR"
        self._lows, self.max_lrs = self._per_group("base_lr", base_lr), self._per_group("max_lr", max_lr)
        self._up = check.number(op, "step_size_up", step_size_up, 0, ends="()")
        self._down = self._up if step_size_down is None else check.number(op, "step_size_down", step_size_down, 0)
        self.mode = mode if scale_fn else check.choice(op, "mode", mode, ("triangular", "triangular2", "exp_range"))
        self.gamma, self.scale_fn = gamma, scale_fn
        self.scale_mode = check.choice(op, "scale_mode", scale_mode, ("cycle", "iterations"))
        if last_epoch == -1:
            self._set(self._lows)
        super().__init__(optimizer, last_epoch)

    def get_lr(self) -> Sequence[float | Tensor]:
        done, place = divmod(self.last_epoch, self._up + self._down)
        height = place / self._up if place <= self._up else 1 - (place - self._up) / self._down
        if self.scale_fn is not None:
            height *= self.scale_fn(done + 1 if self.scale_mode == "cycle" else self.last_epoch)
        elif self.mode != "triangular":
            height *= 0.5**done if self.mode == "triangular2" else self.gamma**self.last_epoch
        return [low + (high - low) * height for low, high in zip(self._lows, self.max_lrs)]


class SequentialLR(_Scheduler):
    """Follows each of the `schedulers` in turn, and starts the next at each of the `milestones`."""

    def __init__(
        self, optimizer: Optimizer, schedulers: Sequence[LRScheduler], milestones: Sequence[int], last_epoch: int = -1
    ) -> None:
        super().__init__(optimizer)
        op = "SequentialLR"
        if any(not isinstance(each, LRScheduler) or each.optimizer is not optimizer for each in schedulers):
            raise ValueError(f"For '{op}', 'schedulers' must all be LRSchedulers of this optimizer.")
        if len(milestones) != len(schedulers) - 1:
            raise ValueError(
                f"For '{op}', {len(schedulers)} schedulers need one milestone fewer, but got {milestones}."
            )
        self._schedulers, self._starts = schedulers, [0, *check.integers(op, "milestones", milestones, 0)]
        self.last_epoch = check.integer(op, "last_epoch", last_epoch, -1) + 1
        self._set(schedulers[0].base_lrs)
        current = bisect_right(self._starts, self.last_epoch) - 1
        schedulers[current].step(self.last_epoch - self._starts[current])

    def step(self) -> None:
        """Move on by one epoch."""
        self.last_epoch += 1
        current = bisect_right(self._starts, self.last_epoch) - 1
        self._schedulers[current].step(0 if self.last_epoch == self._starts[current] else None)


class ReduceLROnPlateau(_Scheduler):
    """Multiplies the rate by `factor`, down to `min_lr`, when a metric has stalled for more than `patience` steps.

    An improvement must exceed `threshold`, as a fraction ("rel") or as it is ("abs"). Changes below `eps` are skipped.
    """

    def __init__(
        self,
        optimizer: Optimizer,
        mode: str = "min",
        factor: float = 0.1,
        patience: int = 10,
        threshold: float = 1e-4,
        threshold_mode: str = "rel",
        cooldown: int = 0,
        min_lr: float | Sequence[float] = 0,
        eps: float = 1e-8,
    ) -> None:
        super().__init__(optimizer)
        op = "ReduceLROnPlateau"
        self.mode, self.factor = (
            check.choice(op, "mode", mode, ("min", "max")),
            check.number(op, "factor", factor, 0, 1, "[)"),
        )
        self.threshold_mode = check.choice(op, "threshold_mode", threshold_mode, ("rel", "abs"))
        self.patience, self.threshold, self.cooldown, self.eps = patience, threshold, cooldown, eps
        self.min_lrs, self.best = self._per_group("min_lr", min_lr), math.inf if self.mode == "min" else -math.inf
        self.last_epoch = self.wait = self.cooldown_counter = 0

    def step(self, metrics: float | Tensor) -> None:
        """Take note of the metric's latest value."""
        current, sign, rates = float(metrics), -1 if self.mode == "min" else 1, self._rates()
        goal = (
            self.best * (1 + sign * self.threshold)
            if self.threshold_mode == "rel"
            else self.best + sign * self.threshold
        )
        self.last_epoch += 1
        self.best, self.wait = (current, 0) if sign * current > sign * goal else (self.best, self.wait + 1)
        if self.cooldown_counter:
            self.cooldown_counter, self.wait = self.cooldown_counter - 1, 0
        if self.wait > self.patience:
            self.cooldown_counter, self.wait = self.cooldown, 0
            lowered = [max(rate * self.factor, least) for rate, least in zip(rates, self.min_lrs)]
            rates = [new if old - new > self.eps else old for old, new in zip(rates, lowered)]
        self._set(rates)
