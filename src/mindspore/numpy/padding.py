"""Padding."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from mindspore._arguments import plain
from mindspore.common.tensor import Tensor
from mindspore.numpy._conversion import ArrayLike, array_of
from mindspore.numpy.array_ops import apply_along_axis
from sporeling.base import check
from sporeling.lib import creation
from sporeling.lib.numeric import borders


def _per_end(name: str, value: Any, rank: int) -> list[tuple[Any, Any]]:
    """Return a pair for each axis, from one value, one pair, or a pair for each."""
    table = np.array(plain(value), object)
    if table.ndim > 2 or any(n not in (1, full) for n, full in zip(table.shape[::-1], (2, rank))):
        raise ValueError(f"For 'pad', '{name}' must be a value, a pair, or {rank} pairs, but got {value}.")
    return [(before, after) for before, after in np.broadcast_to(table, (rank, 2))]


def _filled(line: Tensor, function: Callable[..., Tensor | None], *args: Any) -> Tensor:
    own = creation.copy(line)
    result = function(own, *args)
    return own if result is None else result


def pad(
    arr: ArrayLike,
    pad_width: Any,
    mode: str | Callable[..., Tensor | None] = "constant",
    stat_length: Any = None,
    constant_values: Any = 0,
    end_values: Any = 0,
    reflect_type: str = "even",
    **kwargs: Any,
) -> Tensor:
    """Extend each axis in turn at both ends, in one of NumPy's modes.

    A function as `mode` gets each line padded with zeros, its pair of widths, the axis and `kwargs`, and fills it in.
    """
    x = array_of(arr)
    widths = [check.integers("pad", "pad_width", pair, 0) for pair in _per_end("pad_width", pad_width, x.ndim)]
    if callable(mode):
        x = pad(x, widths)
        for axis, pair in enumerate(widths):
            x = apply_along_axis(_filled, axis, x, mode, pair, axis, kwargs)
        return x
    style = check.choice("pad", "mode", mode, borders.MODES)
    is_odd = check.choice("pad", "reflect_type", reflect_type, ("even", "odd")) == "odd"
    name, setting = {
        "constant": ("constant_values", constant_values),
        "linear_ramp": ("end_values", end_values),
        **dict.fromkeys(borders.STATISTICS, ("stat_length", stat_length)),
    }.get(style, ("reflect_type", is_odd and style in ("reflect", "symmetric")))
    source = x
    for axis, ((before, after), settings) in enumerate(zip(widths, _per_end(name, setting, x.ndim))):
        x = borders.pad_axis(x, axis, (before, after), style, settings) if before or after else x
    return creation.copy(x) if x is source else x
