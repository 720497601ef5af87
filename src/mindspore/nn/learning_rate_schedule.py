"""Cells that map the step number, from 0, to a learning rate."""

from __future__ import annotations

import math

from mindspore.common.tensor import Tensor
from mindspore.nn._settings import positive, real
from mindspore.nn.cell import Cell
from sporeling.base import check, dtypes
from sporeling.lib import creation, elementary
from sporeling.lib.arithmetic import maximum, minimum


def _counted(global_step: Tensor | int) -> Tensor:
    """Return the step as float32, unless it is a float64 tensor."""
    step: Tensor = creation.as_tensor(global_step)
    return step if step.dtype is dtypes.float64 else creation.astype(step, dtypes.float32)


class LearningRateSchedule(Cell):
    """The base of schedules. Subclasses define `construct(global_step)`."""

    def construct(self, global_step: Tensor) -> Tensor:
        raise NotImplementedError(f"For '{type(self).__name__}', the method 'construct' is not defined.")


class _Decaying(LearningRateSchedule):
    def __init__(self, learning_rate: float, decay_rate: float, decay_steps: int, is_stair: bool = False) -> None:
        super().__init__()
        op = type(self).__name__
        self.learning_rate = positive(op, "learning_rate", learning_rate)
        self.decay_rate = positive(op, "decay_rate", decay_rate)
        self.decay_steps = check.positive_int(op, "decay_steps", decay_steps)
        self.is_stair = check.boolean(op, "is_stair", is_stair)

    def _periods(self, global_step: Tensor) -> Tensor:
        return _counted(global_step) // self.decay_steps if self.is_stair else _counted(global_step) / self.decay_steps


class ExponentialDecayLR(_Decaying):
    """Gives `learning_rate * decay_rate ** p`, where `p = step / decay_steps` is rounded down if `is_stair`."""

    def construct(self, global_step: Tensor) -> Tensor:
        return self.learning_rate * self.decay_rate ** self._periods(global_step)


class NaturalExpDecayLR(_Decaying):
    """Gives `learning_rate * exp(-decay_rate * p)`, where `p = step / decay_steps`.

    With `is_stair`, `p` is the step rounded down to a multiple of `decay_steps`.
    """

    def construct(self, global_step: Tensor) -> Tensor:
        time = self._periods(global_step) * self.decay_steps if self.is_stair else _counted(global_step)
        return self.learning_rate * elementary.exp(-self.decay_rate * time)


class InverseDecayLR(_Decaying):
    """Gives `learning_rate / (1 + decay_rate * p)`, where `p = step / decay_steps` is rounded down if `is_stair`."""

    def construct(self, global_step: Tensor) -> Tensor:
        return self.learning_rate / (1 + self.decay_rate * self._periods(global_step))


class CosineDecayLR(LearningRateSchedule):
    """Falls from `max_lr` to `min_lr` along half a cosine in `decay_steps`, and stays there."""

    def __init__(self, min_lr: float, max_lr: float, decay_steps: int) -> None:
        super().__init__()
        self.min_lr = real("CosineDecayLR", "min_lr", min_lr)
        self.max_lr = real("CosineDecayLR", "max_lr", max_lr, min_lr, ends="()")
        self.decay_steps = check.positive_int("CosineDecayLR", "decay_steps", decay_steps)

    def construct(self, global_step: Tensor) -> Tensor:
        angle = minimum(_counted(global_step), self.decay_steps) * (math.pi / self.decay_steps)
        return self.min_lr + 0.5 * (self.max_lr - self.min_lr) * (1 + elementary.cos(angle))


class PolynomialDecayLR(LearningRateSchedule):
    """Falls to `end_learning_rate` as `(1 - step / decay_steps) ** power`, and stays there.

    With `update_decay_steps`, the end instead moves on by `decay_steps` whenever it is passed.
    """

    def __init__(
        self,
        learning_rate: float,
        end_learning_rate: float,
        decay_steps: int,
        power: float,
        update_decay_steps: bool = False,
    ) -> None:
        super().__init__()
        op = "PolynomialDecayLR"
        self.start_learning_rate = positive(op, "learning_rate", learning_rate)
        self.end_learning_rate = real(op, "end_learning_rate", end_learning_rate)
        self.decay_steps, self.power = check.positive_int(op, "decay_steps", decay_steps), positive(op, "power", power)
        self.update_decay_steps = check.boolean(op, "update_decay_steps", update_decay_steps)

    def construct(self, global_step: Tensor) -> Tensor:
        step = _counted(global_step)
        periods = maximum(elementary.ceil(step / self.decay_steps), 1) if self.update_decay_steps else 1
        left = maximum(1 - step / (periods * self.decay_steps), 0)
        return (self.start_learning_rate - self.end_learning_rate) * left**self.power + self.end_learning_rate


class WarmUpLR(LearningRateSchedule):
    """Rises in a line from 0 to `learning_rate` in `warmup_steps`, and stays there."""

    def __init__(self, learning_rate: float, warmup_steps: int) -> None:
        super().__init__()
        self.learning_rate = real("WarmUpLR", "learning_rate", learning_rate)
        self.warmup_steps = check.positive_int("WarmUpLR", "warmup_steps", warmup_steps)

    def construct(self, global_step: Tensor) -> Tensor:
        return minimum(_counted(global_step), self.warmup_steps) / self.warmup_steps * self.learning_rate
