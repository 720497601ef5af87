"""Padding in any mode, with margins in the forms that MindSpore writes them, and its gradient."""

from __future__ import annotations

from collections.abc import Sequence

from sporeling.base import check, shapes
from sporeling.lib import joining, scattering, views
from sporeling.lib.creation import full, iota, scalar
from sporeling.lib.types import Scalar, T
from sporeling.runtime.composite import composite

Margins = Sequence[tuple[int, int]]
"""The cells to add before and after each of the last axes."""

MODES = ("constant", *joining.PADDING_MODES)


def last_axis_first(op: str, padding: Sequence[int]) -> Margins:
    """Read margins that are listed as before and after on the last axis, then on the one before it, and so on."""
    if not isinstance(padding, tuple | list):
        raise TypeError(f"For '{op}', 'padding' must be a tuple, a list or a Tensor, but got {padding!r}.")
    cells = check.integers(op, "padding", padding)
    if len(cells) % 2:
        raise ValueError(f"For '{op}', 'padding' must have an even length, but got {padding}.")
    return tuple(zip(cells[-2::-2], cells[::-2]))


def pad(input: T, margins: Margins, mode: str = "constant", value: T | Scalar | None = None) -> T:
    """Surround the last axes with `value`, by default zero, or in the other `MODES` with their own elements."""
    mode = check.choice("pad", "mode", mode, MODES)
    if mode != "constant":
        if value is not None and value != 0:
            raise ValueError(f"For 'pad', 'value' goes with mode 'constant', but got {value} with mode '{mode}'.")
        return joining.pad_from_inside(input, margins, mode)
    if value is None or isinstance(value, int | float | complex):
        return joining.pad_constant(input, margins, 0 if value is None else value)
    dtype = views.require_tensor("pad", "input", input).dtype
    return joining.pad_constant(input, margins, scalar("pad", "value", value, dtype))


@composite()
def pad_gradient(dy: T, margins: Margins, mode: str) -> T:
    """Return the gradient of the input of `pad`, given that of its result."""
    if mode == "constant" or len(margins) > dy.ndim:
        return joining.pad_constant(dy, [(-before, -after) for before, after in margins])
    for axis, pair in enumerate(margins, dy.ndim - len(margins)):
        shape = shapes.replace(dy.shape, axis, dy.shape[axis] - sum(pair))
        zeros: T = full(shape, 0, dy.dtype)
        positions: T = iota((shape[axis],), 0)
        dy = scattering.scatter_slices(zeros, axis, joining.pad_from_inside(positions, [pair], mode), dy, "add")
    return dy
