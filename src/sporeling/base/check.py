"""Checks of users' arguments. Each takes the operator's and the argument's name, and returns the clean value."""

from __future__ import annotations

from collections.abc import Collection
from numbers import Real
from typing import TypeVar

import numpy as np

from sporeling.base.dtypes import DType
from sporeling.base.shapes import Shape

T = TypeVar("T")


def instance(op: str, name: str, value: object, kind: type[T]) -> T:
    """Return `value` if it is a `kind`."""
    if not isinstance(value, kind):
        raise TypeError(f"For '{op}', '{name}' must be of type {kind.__name__}, but got {value!r}.")
    return value


def boolean(op: str, name: str, value: object) -> bool:
    """Return `value` if it is True or False."""
    return instance(op, name, value.item() if isinstance(value, np.bool_) else value, bool)


def integer(op: str, name: str, value: object, least: int | None = None) -> int:
    """Return `value` as an int no smaller than `least`. Booleans do not count."""
    if isinstance(value, bool) or not isinstance(value, int | np.integer):
        raise TypeError(f"For '{op}', '{name}' must be an int, but got {value!r}.")
    if least is not None and value < least:
        raise ValueError(f"For '{op}', '{name}' must be at least {least}, but got {value}.")
    return int(value)


def positive_int(op: str, name: str, value: object) -> int:
    """Return `value` as an int of at least 1."""
    return integer(op, name, value, 1)


def number(op: str, name: str, value: object, low: float = -np.inf, high: float = np.inf, ends: str = "[]") -> float:
    """Return `value` as a float between `low` and `high`; `ends` marks each end as closed or open."""
    if isinstance(value, bool) or not isinstance(value, Real):
        raise TypeError(f"For '{op}', '{name}' must be a number, but got {value!r}.")
    result = float(value)
    if not low <= result <= high or (ends[0] == "(" and result == low) or (ends[1] == ")" and result == high):
        raise ValueError(f"For '{op}', '{name}' must be in {ends[0]}{low}, {high}{ends[1]}, but got {value}.")
    return result


def integers(op: str, name: str, value: object, least: int | None = None) -> tuple[int, ...]:
    """Return an int or a sequence of ints as a tuple."""
    items = value if isinstance(value, tuple | list) else (value,)
    return tuple([integer(op, name, item, least) for item in items])


def per_axis(op: str, name: str, value: object, count: int, least: int = 1) -> tuple[int, ...]:
    """Return `count` ints, from that many or from one that stands for all."""
    items = integers(op, name, value, least)
    if len(items) not in (1, count):
        raise FormError(f"For '{op}', '{name}' must be an int or {count} ints, but got {value}.")
    return items * count if len(items) == 1 else items


def choice(op: str, name: str, value: object, options: Collection[str]) -> str:
    """Return the option that the string `value` spells, in any case."""
    for option in options if isinstance(value, str) else ():
        if option.lower() == str(value).lower():
            return option
    raise (ValueError if isinstance(value, str) else FormError)(
        f"For '{op}', '{name}' must be one of {list(options)}, but got {value!r}."
    )


def axis(op: str, name: str, value: object, rank: int) -> int:
    """Return `value` as a non-negative axis. A 0-d tensor counts as having one axis."""
    given, count = integer(op, name, value), max(rank, 1)
    if not -count <= given < count:
        raise ValueError(f"For '{op}', '{name}' must be in [{-count}, {count}), but got {value}.")
    return given % count


def axes(op: str, name: str, value: object, rank: int) -> tuple[int, ...]:
    """Return an axis or a sequence of axes as distinct non-negative axes, in the given order."""
    result = tuple([axis(op, name, item, rank) for item in integers(op, name, value)])
    if len(set(result)) < len(result):
        raise ValueError(f"For '{op}', '{name}' must not name an axis twice, but got {value}.")
    return result if rank else ()


def rank(op: str, name: str, shape: Shape, *allowed: int) -> None:
    """Require `shape` to have one of the `allowed` numbers of axes."""
    if len(shape) not in allowed:
        wanted = " or ".join(map(str, allowed))
        raise ValueError(f"For '{op}', '{name}' must have {wanted} dimensions, but got shape {shape}.")


def shape(op: str, name: str, actual: Shape, expected: Shape) -> None:
    """Require one particular shape."""
    if actual != expected:
        raise ValueError(f"For '{op}', '{name}' must have shape {expected}, but got {actual}.")


def dtype(op: str, name: str, actual: DType, allowed: Collection[DType]) -> None:
    """Require one of the `allowed` dtypes."""
    if actual not in allowed:
        listed = ", ".join(map(str, sorted(allowed, key=lambda item: (item.kind, item.itemsize, item.name))))
        raise TypeError(f"For '{op}', the dtype of '{name}' must be one of [{listed}], but got {actual}.")


def same_dtype(op: str, **named: DType) -> None:
    """Require the named arguments to agree in dtype."""
    if len(set(named.values())) > 1:
        listed = " and ".join(f"'{name}' of {value}" for name, value in named.items())
        raise TypeError(f"For '{op}', the dtypes must be the same, but got {listed}.")


class FormError(TypeError, ValueError):
    """An argument has the wrong form. MindSpore raises either base class, by operator."""


class OutOfRangeError(IndexError, RuntimeError, ValueError):
    """An index held in a tensor is out of range. MindSpore raises one of the base classes, by operator."""
