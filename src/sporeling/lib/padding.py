"""Padding in any mode, with margins in the forms that MindSpore writes them, and its gradient."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import product

from sporeling.base import check
from sporeling.base.shapes import Shape
from sporeling.lib import joining, reductions, views
from sporeling.lib.creation import scalar
from sporeling.lib.types import Scalar, T
from sporeling.prims.views import Embed, Region, Slice
from sporeling.runtime.composite import composite, with_gradient

Margins = Sequence[tuple[int, int]]
"""The cells to add before and after each of the last axes."""

MODES = ("constant", "reflect", "symmetric", "replicate", "circular")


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
        return pad_from_inside(input, margins, mode)
    if value is None or isinstance(value, int | float | complex):
        return joining.pad_constant(input, margins, 0 if value is None else value)
    dtype = views.require_tensor("pad", "input", input).dtype
    return joining.pad_constant(input, margins, scalar("pad", "value", value, dtype))


def _runs(extent: int, before: int, after: int, mode: str) -> list[tuple[range, range]]:
    """Return the parts of a padded axis, the middle first, each with the cells that it repeats."""
    cells, end = range(extent), before + extent
    left, right = {
        "reflect": (cells[1 : before + 1][::-1], cells[-2::-1][:after]),
        "symmetric": (cells[:before][::-1], cells[::-1][:after]),
        "replicate": (cells[:1], cells[-1:]),
        "circular": (cells[extent - before :], cells[:after]),
    }[mode]
    margins = (range(before), left), (range(end, end + after), right)
    return [(range(before, end), cells), *[run for run in margins if run[0]]]


def _blocks(shape: Shape, margins: Margins, mode: str) -> tuple[Shape, list[tuple[Region, Region]]]:
    """Return the padded shape and its blocks, the middle first, each with the block of the input that it repeats."""
    pairs = [(0, 0)] * (len(shape) - len(margins)) + list(margins)
    runs = [_runs(extent, *pair, mode) for extent, pair in zip(shape, pairs)]
    blocks = [(tuple([run[0] for run in block]), tuple([run[1] for run in block])) for block in product(*runs)]
    return tuple([extent + sum(pair) for extent, pair in zip(shape, pairs)]), blocks


def _apart(margins: Margins) -> tuple[Margins, Margins]:
    """Return the margins that add cells, and those that crop."""
    return (
        tuple([(max(before, 0), max(after, 0)) for before, after in margins]),
        tuple([(min(before, 0), min(after, 0)) for before, after in margins]),
    )


def _folded(grad: T, shape: Shape, margins: Margins, mode: str) -> T:
    """Add each margin of `grad` to the cells that it repeats."""
    (middle, _), *blocks = _blocks(shape, margins, mode)[1]
    total = Slice(middle)(grad)
    zero: T = scalar("pad", "value", 0, grad.dtype)
    for target, source in blocks:
        part = Slice(target)(grad)
        if repeated := tuple([axis for axis, cells in enumerate(source) if len(cells) < part.shape[axis]]):
            part = reductions.sum(part, repeated, True, grad.dtype)
        total = total + Embed(shape, source)(part, zero)
    return total


def _rule(grad: T, out: T, input: T, margins: Margins, mode: str) -> tuple[T]:
    return (_folded(grad, input.shape, margins, mode),)


@composite()
def pad_from_inside(input: T, margins: Margins, mode: str) -> T:
    """Surround the last axes with their own elements. A negative margin crops."""
    if len(margins) > input.ndim:
        raise ValueError(f"For 'pad', the padding must fit shape {input.shape}, but got {margins}.")
    for extent, (before, after) in zip(input.shape[::-1], margins[::-1]):
        most = {"reflect": extent - 1, "replicate": max(before, after) if extent else 0}.get(mode, extent)
        if max(before, after) > most or before + extent + after < 0:
            raise ValueError(
                f"For 'pad', mode '{mode}' allows margins of up to {most} on shape {input.shape}, but got {margins}."
            )
    added, cropped = _apart(margins)
    shape, blocks = _blocks(input.shape, added, mode)
    # The margins are written into the result in place, so only the middle costs a pass.
    result: T = scalar("pad", "value", 0, input.dtype)
    for target, source in blocks:
        result = Embed(shape, target)(views.broadcast_to(Slice(source)(input), tuple(map(len, target))), result)
    return joining.pad_constant(with_gradient(result, _rule, [input], added, mode), cropped)


@composite()
def pad_gradient(dy: T, margins: Margins, mode: str) -> T:
    """Return the gradient of the input of `pad`, given that of its result."""
    middle = joining.pad_constant(dy, [(-before, -after) for before, after in margins])
    if mode == "constant":
        return middle
    pad_from_inside(middle, margins, mode)  # Checks the margins; the result is never computed.
    added, cropped = _apart(margins)
    return _folded(
        joining.pad_constant(dy, [(-before, -after) for before, after in cropped]), middle.shape, added, mode
    )
