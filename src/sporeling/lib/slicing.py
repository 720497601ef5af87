"""Slices that are described by vectors of bounds, and their gradients."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sporeling.base import check
from sporeling.base.shapes import Shape
from sporeling.lib import subscripts, views
from sporeling.lib.creation import full
from sporeling.lib.types import T
from sporeling.prims.views import Embed, Region, Slice
from sporeling.runtime.composite import composite
from sporeling.runtime.viewing import view


def _box(op: str, shape: Shape, begin: Sequence[int], size: Sequence[int]) -> Region:
    starts, lengths = check.integers(op, "begin", begin, 0), check.integers(op, "size", size, -1)
    if not len(starts) == len(lengths) == len(shape):
        raise ValueError(
            f"For '{op}', 'begin' and 'size' need an entry for each axis of {shape}, but got {begin} and {size}."
        )
    region = []
    for extent, start, length in zip(shape, starts, lengths):
        region.append(range(start, extent if length == -1 else start + length))
        if not start <= region[-1].stop <= extent:
            raise ValueError(
                f"For '{op}', 'begin' and 'size' must lie within shape {shape}, but got {begin} and {size}."
            )
    return tuple(region)


def _among_zeros(dy: T, shape: Shape, region: Region) -> T:
    zero: T = full((), 0, dy.dtype)
    return Embed(shape, region)(dy.reshaped(tuple(map(len, region))), zero)


def box(input_x: T, begin: Sequence[int], size: Sequence[int]) -> T:
    """Return a view of `size` elements from `begin` on each axis. A size of -1 reaches to the end."""
    return view(Slice(_box("Slice", views.require_tensor("Slice", "input_x", input_x).shape, begin, size)), input_x)


@composite()
def box_gradient(dy: T, shape: Shape, begin: Sequence[int], size: Sequence[int]) -> T:
    """Return zeros of `shape`, with `dy` where `box` reads."""
    region = _box("SliceGrad", shape, begin, size)
    check.shape("SliceGrad", "dy", dy.shape, tuple(map(len, region)))
    return _among_zeros(dy, shape, region)


@dataclass(frozen=True)
class Masks:
    """Bit `i` of each changes the meaning of entry `i` of a strided slice."""

    begin: int = 0
    end: int = 0
    ellipsis: int = 0
    new_axis: int = 0
    shrink_axis: int = 0

    def __post_init__(self) -> None:
        for name, bits in vars(self).items():
            check.integer("StridedSlice", f"{name}_mask", bits, 0)
        if self.ellipsis.bit_count() > 1:
            raise ValueError(f"For 'StridedSlice', 'ellipsis_mask' may have one bit set, but got {self.ellipsis}.")

    def parse(
        self, op: str, shape: Shape, begin: Sequence[int], end: Sequence[int], strides: Sequence[int]
    ) -> subscripts.Subscript:
        """Return the subscript that the bounds stand for."""
        vectors = (
            check.integers(op, "begin", begin),
            check.integers(op, "end", end),
            check.integers(op, "strides", strides),
        )
        if len(set(map(len, vectors))) > 1 or 0 in vectors[2]:
            raise ValueError(
                f"For '{op}', 'begin', 'end' and 'strides' must be equally long, with no stride of 0,"
                f" but got {begin}, {end} and {strides}."
            )
        key: list[Any] = []
        for bit, (start, stop, step) in enumerate(zip(*vectors)):
            if self.ellipsis >> bit & 1:
                key.append(...)
            elif self.new_axis >> bit & 1:
                key.append(None)
            elif self.shrink_axis >> bit & 1:
                key.append(0 if self.begin >> bit & 1 else start)
            else:
                key.append(slice(None if self.begin >> bit & 1 else start, None if self.end >> bit & 1 else stop, step))
        try:
            return subscripts.parse(tuple(key), shape)
        except IndexError as error:
            raise _BoundsError(f"For '{op}', 'begin' must fit the input, but got {begin}. {error}") from None


class _BoundsError(IndexError, ValueError):
    """MindSpore raises either base class, depending on the mode."""


def strided(input_x: T, begin: Sequence[int], end: Sequence[int], strides: Sequence[int], masks: Masks) -> T:
    """Return the view `input_x[begin[0]:end[0]:strides[0], ...]`, as changed by `masks`."""
    shape = views.require_tensor("StridedSlice", "input_x", input_x).shape
    return masks.parse("StridedSlice", shape, begin, end, strides).basic(input_x)


@composite()
def strided_gradient(
    dy: T, shape: Shape, begin: Sequence[int], end: Sequence[int], strides: Sequence[int], masks: Masks
) -> T:
    """Return zeros of `shape`, with `dy` where `strided` reads. Axes of length 1 need not agree."""
    subscript = masks.parse(
        "StridedSliceGrad", check.integers("StridedSliceGrad", "shapex", shape, 0), begin, end, strides
    )
    if [extent for extent in dy.shape if extent != 1] != [extent for extent in subscript.shape if extent != 1]:
        check.shape("StridedSliceGrad", "dy", dy.shape, subscript.shape)
    return _among_zeros(dy, shape, subscript.region)
