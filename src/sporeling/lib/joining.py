"""Operators that build a larger tensor from smaller ones."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from sporeling.base import check, shapes
from sporeling.lib import gathering, views
from sporeling.lib.creation import as_tensor, astype
from sporeling.lib.types import Scalar, T
from sporeling.prims.views import Concat, Embed, Slice
from sporeling.runtime.composite import composite


def _require_alike(op: str, tensors: Sequence[T], axis: int | None) -> None:
    if not tensors:
        raise ValueError(f"For '{op}', 'tensors' must not be empty.")
    if len({tensor.dtype for tensor in tensors}) > 1:
        raise TypeError(f"For '{op}', all 'tensors' must have one dtype, but got {[str(x.dtype) for x in tensors]}.")
    rest = {
        tensor.shape if axis is None else (tensor.ndim, shapes.replace(tensor.shape, axis, 0)) for tensor in tensors
    }
    if len(rest) > 1 or (axis is not None and not tensors[0].ndim):
        rule = "be equal" if axis is None else f"have an axis {axis} and differ only there"
        raise ValueError(f"For '{op}', the shapes of 'tensors' must {rule}, but got {[x.shape for x in tensors]}.")


@composite()
def concat(tensors: Sequence[T], axis: int = 0) -> T:
    """Join tensors along an axis that they have."""
    position = check.axis("concat", "axis", axis, tensors[0].ndim if tensors else 1)
    _require_alike("concat", tensors, position)
    return Concat(position)(*tensors)


@composite()
def stack(tensors: Sequence[T], axis: int = 0) -> T:
    """Join tensors of one shape along a new axis."""
    _require_alike("stack", tensors, None)
    position = check.axis("stack", "axis", axis, tensors[0].ndim + 1)
    return Concat(position)(*[views.expand_dims(tensor, position) for tensor in tensors])


@composite()
def tile(input: T, dims: Sequence[int]) -> T:
    """Repeat the whole tensor so many times along each of its last axes, adding leading axes as needed."""
    counts = check.integers("tile", "dims", dims, 0)
    rank = max(len(counts), input.ndim)
    pairs = list(zip((1,) * (rank - len(counts)) + counts, (1,) * (rank - input.ndim) + input.shape))
    spaced = input.reshaped(tuple([n for _, extent in pairs for n in (1, extent)]))
    return views.broadcast_to(spaced, [n for pair in pairs for n in pair]).reshaped(tuple([a * b for a, b in pairs]))


@composite()
def pad_constant(input: T, margins: Sequence[tuple[int, int]], value: T | Scalar = 0) -> T:
    """Surround the last axes with `value`: so many cells before and after on each. A negative margin crops."""
    pairs = [(0, 0)] * (input.ndim - len(margins)) + [tuple(check.integers("pad", "padding", pair)) for pair in margins]
    kept = [range(max(-before, 0), n - max(-after, 0)) for n, (before, after) in zip(input.shape, pairs)]
    if len(pairs) > input.ndim or any(part.start > part.stop for part in kept):
        raise ValueError(f"For 'pad', the padding must fit shape {input.shape}, but got {margins}.")
    region = tuple([range(max(before, 0), max(before, 0) + len(part)) for part, (before, _) in zip(kept, pairs)])
    shape = tuple([before + n + after for n, (before, after) in zip(input.shape, pairs)])
    background: T = as_tensor(value, input.dtype)
    return Embed(shape, region)(Slice(tuple(kept))(input), astype(views.reshape(background, ()), input.dtype))


PADDING_MODES = {"reflect": "reflect", "symmetric": "symmetric", "replicate": "edge", "circular": "wrap"}
"""The ways to pad from inside, with NumPy's names for them."""


@composite()
def pad_from_inside(input: T, margins: Sequence[tuple[int, int]], mode: str) -> T:
    """Surround the last axes with their own elements, by margins as in `pad_constant`."""
    if len(margins) > input.ndim:
        raise ValueError(f"For 'pad', the padding must fit shape {input.shape}, but got {margins}.")
    for axis, (before, after) in enumerate(margins, input.ndim - len(margins)):
        extent = input.shape[axis]
        most = {"reflect": extent - 1, "replicate": max(before, after) if extent else 0}.get(mode, extent)
        if max(before, after) > most or before + extent + after < 0:
            raise ValueError(
                f"For 'pad', mode '{mode}' allows margins of up to {most} on shape {input.shape}, but got {margins}."
            )
        style: Any = PADDING_MODES[mode]
        sources = np.pad(np.arange(extent), (max(before, 0), max(after, 0)), style)[max(-before, 0) :]
        input = gathering.pick(input, as_tensor(sources[: before + extent + after]), axis)
    return input
