"""Checks of the arguments of image transforms."""

from __future__ import annotations

from collections.abc import Sequence
from numbers import Real

import numpy as np

from mindspore.dataset.vision._geometry import Fill
from mindspore.dataset.vision.utils import Border, Inter
from sporeling.base import check

Size = int | Sequence[int]
Range = float | Sequence[float]


def size(op: str, value: Size, name: str = "size", least: int = 1) -> tuple[int, int]:
    """Return a height and a width, from both or from one for a square."""
    height, width = check.per_axis(op, name, value, 2, least)
    return height, width


def margins(op: str, padding: Size | None) -> tuple[int, ...]:
    """Return left, top, right and bottom, from those four, from (left and right, top and bottom), or from one."""
    given = check.integers(op, "padding", padding or 0, 0)
    if len(given) not in (1, 2, 4):
        raise ValueError(f"For '{op}', 'padding' must be an int, or 2 or 4 ints, but got {padding}.")
    return given * (4 // len(given))


def fill(op: str, value: Size) -> Fill:
    """Return a colour, from its three levels or from one for grey."""
    red, green, blue = [
        int(check.number(op, "fill_value", x, 0, 255)) for x in check.per_axis(op, "fill_value", value, 3, 0)
    ]
    return red, green, blue


def inter(op: str, value: Inter) -> Inter:
    """Return a way to interpolate. Pillow's numbers for the same ways are accepted."""
    if not isinstance(value, int) or value not in tuple(Inter):
        raise TypeError(f"For '{op}', the interpolation must be an Inter, but got {value!r}.")
    return Inter(value)


def border(op: str, value: Border) -> Border:
    """Return a way to pad."""
    return Border(check.choice(op, "padding_mode", value, list(Border)))


def chance(op: str, value: float) -> float:
    """Return a probability."""
    return check.number(op, "prob", value, 0, 1)


def pair(op: str, name: str, value: object, low: float = -np.inf, high: float = np.inf) -> tuple[float, float]:
    """Return two numbers within `low` and `high`."""
    if not isinstance(value, tuple | list) or len(value) != 2:
        raise TypeError(f"For '{op}', '{name}' must be a pair of numbers, but got {value!r}.")
    return check.number(op, name, value[0], low, high), check.number(op, name, value[1], low, high)


def interval(
    op: str, name: str, value: Range, low: float = -np.inf, high: float = np.inf, centre: float | None = None
) -> tuple[float, float]:
    """Return (least, most) within `low` and `high`. Given a `centre`, one number says how far they lie from that."""
    if centre is not None and isinstance(value, Real):
        reach = check.number(op, name, value, 0)
        value = max(centre - reach, low), centre + reach
    least, most = pair(op, name, value, low, high)
    if least > most:
        raise ValueError(f"For '{op}', '{name}' must be (least, most), but got {value}.")
    return least, most
