"""Lists with a learning rate for each step. The rate changes between epochs of `step_per_epoch` steps."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from mindspore.common.tensor import Tensor
from mindspore.nn import learning_rate_schedule as schedules
from mindspore.nn._settings import real
from sporeling.base import check
from sporeling.runtime.state import switched


def _listed(op: str, schedule: schedules.LearningRateSchedule, total_step: int, step_per_epoch: int) -> list[float]:
    """Return what a schedule over epochs gives at each step, in double precision."""
    steps = np.arange(check.positive_int(op, "total_step", total_step), dtype=np.float64)
    epochs = steps // check.positive_int(op, "step_per_epoch", step_per_epoch)
    with switched(None):
        return [*schedule.construct(Tensor(epochs)).asnumpy().tolist()]


def piecewise_constant_lr(milestone: Sequence[int], learning_rates: Sequence[float]) -> list[float]:
    """Return each rate for the steps before its milestone."""
    op = "piecewise_constant_lr"
    for name, value in (("milestone", milestone), ("learning_rates", learning_rates)):
        if not isinstance(value, tuple | list):
            raise TypeError(f"For '{op}', '{name}' must be a list or a tuple, but got {value!r}.")
    if len(milestone) != len(learning_rates):
        raise ValueError(
            f"For '{op}', each of the {len(milestone)} milestones needs one rate, but got {learning_rates}."
        )
    rates: list[float] = []
    for end, rate in zip(milestone, learning_rates):
        count = check.integer(op, "milestone", end, max(len(rates), 1)) - len(rates)
        rates += [real(op, "learning_rates", rate)] * count
    return rates


def exponential_decay_lr(
    learning_rate: float,
    decay_rate: float,
    total_step: int,
    step_per_epoch: int,
    decay_epoch: int,
    is_stair: bool = False,
) -> list[float]:
    """Return the rates of `ExponentialDecayLR`, counted in epochs."""
    schedule = schedules.ExponentialDecayLR(learning_rate, decay_rate, decay_epoch, is_stair)
    return _listed("exponential_decay_lr", schedule, total_step, step_per_epoch)


def natural_exp_decay_lr(
    learning_rate: float,
    decay_rate: float,
    total_step: int,
    step_per_epoch: int,
    decay_epoch: int,
    is_stair: bool = False,
) -> list[float]:
    """Return the rates of `NaturalExpDecayLR`, counted in epochs."""
    schedule = schedules.NaturalExpDecayLR(learning_rate, decay_rate, decay_epoch, is_stair)
    return _listed("natural_exp_decay_lr", schedule, total_step, step_per_epoch)


def inverse_decay_lr(
    learning_rate: float,
    decay_rate: float,
    total_step: int,
    step_per_epoch: int,
    decay_epoch: int,
    is_stair: bool = False,
) -> list[float]:
    """Return the rates of `InverseDecayLR`, counted in epochs."""
    schedule = schedules.InverseDecayLR(learning_rate, decay_rate, decay_epoch, is_stair)
    return _listed("inverse_decay_lr", schedule, total_step, step_per_epoch)


def cosine_decay_lr(
    min_lr: float, max_lr: float, total_step: int, step_per_epoch: int, decay_epoch: int
) -> list[float]:
    """Return the rates of `CosineDecayLR`, counted in epochs."""
    return _listed("cosine_decay_lr", schedules.CosineDecayLR(min_lr, max_lr, decay_epoch), total_step, step_per_epoch)


def polynomial_decay_lr(
    learning_rate: float,
    end_learning_rate: float,
    total_step: int,
    step_per_epoch: int,
    decay_epoch: int,
    power: float,
    update_decay_epoch: bool = False,
) -> list[float]:
    """Return the rates of `PolynomialDecayLR`, counted in epochs."""
    schedule = schedules.PolynomialDecayLR(learning_rate, end_learning_rate, decay_epoch, power, update_decay_epoch)
    return _listed("polynomial_decay_lr", schedule, total_step, step_per_epoch)


def warmup_lr(learning_rate: float, total_step: int, step_per_epoch: int, warmup_epoch: int) -> list[float]:
    """Return the rates of `WarmUpLR`, counted in epochs."""
    return _listed("warmup_lr", schedules.WarmUpLR(learning_rate, warmup_epoch), total_step, step_per_epoch)
