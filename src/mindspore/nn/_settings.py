"""Checks of the settings of optimizers, schedules and metrics."""

from __future__ import annotations

from math import inf

import numpy as np

from sporeling.base import check


def real(op: str, name: str, value: object, low: float = 0, high: float = inf, ends: str = "[)") -> float:
    """Like `check.number`, where MindSpore insists on a float."""
    if not isinstance(value, float | np.floating):
        raise TypeError(f"For '{op}', '{name}' must be a float, but got {value!r}.")
    return check.number(op, name, value, low, high, ends)


def positive(op: str, name: str, value: object) -> float:
    """Return `value` if it is a finite float above 0."""
    return real(op, name, value, ends="()")


def pair(op: str, name: str, value: object, high: float = inf, ends: str = "[)") -> tuple[float, float]:
    """Return two numbers between 0 and `high`."""
    if not isinstance(value, tuple | list):
        raise TypeError(f"For '{op}', '{name}' must be a tuple of two numbers, but got {value!r}.")
    if len(value) != 2:
        raise ValueError(f"For '{op}', '{name}' must have two numbers, but got {value!r}.")
    return check.number(op, name, value[0], 0, high, ends), check.number(op, name, value[1], 0, high, ends)
