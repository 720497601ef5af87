"""Convolution of any rank, as three primitives that are each other's derivatives.

All three relate an `image` (batch, channels, *extents), a `weight` (filters, channels / groups, *taps) and
`features` (batch, filters, *counts); each computes one of them from the other two.
"""

from __future__ import annotations

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from math import gcd, prod
from typing import Any, ClassVar

import numpy as np

from sporeling.base import shapes
from sporeling.base.shapes import Order, Shape, Strides
from sporeling.ir import loops
from sporeling.ir.graph import Array, Operand, Piece, Spec, Value
from sporeling.prims.pointwise import Copy, conj
from sporeling.prims.pooling import Pooling
from sporeling.prims.products import Bilinear, sum_of_products
from sporeling.prims.views import padded
from sporeling.prims.windows import Sliding

FEW_FILTERS, FEWEST_FILTERS = 12, 3
"""So many running totals fit in registers side by side, and so many leave most of a vector's lanes idle."""
_LARGE_PLANE = 256


def weight_order(rank: int) -> Order:
    """Return the layout that weights are fastest in: taps, then channels, then filters."""
    return (*range(2, rank), 1, 0)


@dataclass(frozen=True, slots=True)
class Convolving(Bilinear):
    """What the three primitives share."""

    windows: tuple[Sliding, ...]
    groups: int
    activations: ClassVar[tuple[int, ...]] = (0,)
    """The operands that are images or features."""

    @property
    def taps(self) -> Shape:
        return tuple([axis.taps for axis in self.windows])

    @property
    def counts(self) -> Shape:
        return tuple([axis.count for axis in self.windows])

    @property
    def taps_for_each_cell(self) -> float:
        return prod(axis.taps / axis.stride for axis in self.windows)

    @property
    def is_pointwise(self) -> bool:
        """Whether this is a plain matrix product for each sample, and a wide one in either layout."""
        return self.groups == 1 and prod(self.taps) == 1 and prod(self.counts) >= _LARGE_PLANE

    def _may_stay_planar(self, out: Spec) -> bool:
        """Whether vectors do as well along the rows of a row-major result as along its channels."""
        is_narrow = self.groups == 1 and out.shape[1] <= FEW_FILTERS and out.shape[-1] >= 12
        is_unpadded = all(axis.extent == axis.count for axis in self.windows)
        return all(axis.stride == 1 for axis in self.windows) and (is_narrow or (self.is_pointwise and is_unpadded))

    def order(self, out: Spec, operands: Sequence[tuple[Spec, Order | None]]) -> Order:
        specs, given = [spec for spec, _ in operands], operands[0][1]
        is_planar = given is not None and given[-1] == len(given) - 1 and self._may_stay_planar(out)
        is_free = is_planar or (self.groups > 1 and not self.is_product(*specs))
        return (is_free and given) or shapes.channels_last(len(out.shape))

    def operand_order(self, position: int, *operands: Spec) -> Order | None:
        rank, out = len(operands[0].shape), self.infer(*operands)
        is_few = self.groups == 1 and 1 not in self.activations and out.shape[1] <= FEWEST_FILTERS
        if position not in self.activations and is_few and operands[0].shape[1] >= 16:
            return weight_order(rank) if isinstance(self, ConvTranspose) else shapes.channels_last(rank)
        if position not in self.activations:
            return None if self.is_product(*operands) or self.groups < 4 else weight_order(rank)
        if self.is_pointwise or (is_few and self._may_stay_planar(out)):
            return None
        # Vectors along a row of one channel do badly where the row is short.
        is_cramped = operands[0].shape[1] == self.groups and self.counts[-1] < 12
        is_wide = operands[position].shape[1] >= 16 and (self.is_product(*operands) or is_cramped)
        return shapes.channels_last(rank) if is_wide else None

    def work(self, out: Spec, *operands: Spec) -> int:
        return max(out.size, *[operand.size for operand in operands]) * prod(self.taps)

    def multiplications(self, a: Spec, b: Spec) -> int:
        weight = self.infer(a, b) if 1 in self.activations else b
        return a.shape[0] * prod(self.counts) * weight.size

    def is_product(self, *operands: Spec) -> bool:
        # With few channels in a group, vectors run across the groups instead.
        return operands[0].dtype.is_float and (self.groups == 1 or operands[0].shape[1] > 2 * self.groups)

    def _padded(self, x: Value, margins: Sequence[tuple[int, int]]) -> Value:
        """Pad `x`. For many taps, a copy costs less than testing each one for the edge."""
        return Copy()(padded(x, margins)) if self.groups > 1 and self.taps_for_each_cell > 16 else padded(x, margins)

    def _unpadded(self, image: Value) -> tuple[Value, tuple[Sliding, ...]] | None:
        """Return `image` with its padding made real, and the windows that then apply; None if there is none."""
        margins = [(axis.before, max(axis.after, 0)) for axis in self.windows]
        if not any(map(any, margins)):
            return None
        image = self._padded(image, margins)
        return image, tuple([replace(axis, extent=n, before=0) for axis, n in zip(self.windows, image.shape[2:])])

    def compute(self, a: Array, b: Array) -> Any:
        return self.twin(Spec.of(a), Spec.of(b))(a, b)

    def _places(self, image: Shape) -> Callable[[], Array]:
        """Return a function that gives where in a flat image the windows read. Padding lies one past the end.

        The table's axes are (batch, group, channel and tap, window). Only a small one is kept between calls.
        """
        shape = image[0], self.groups, self._depth(image[1]), prod(self.counts)

        def places() -> Array:
            flat, valid = Pooling(self.windows).table()
            starts = np.arange(image[0] * image[1]).reshape(-1, 1, 1) * prod(image[2:])
            return np.ascontiguousarray(np.where(valid.T, starts + flat.T, prod(image))).reshape(shape)

        return cache(places) if prod(shape) <= 4096 else places

    def _depth(self, channels: int) -> int:
        return channels // self.groups * prod(self.taps)

    def _patches(self, image: Spec) -> Callable[[Array], Array]:
        """Return a function that gives an image's elements at `_places`."""
        places, zero = self._places(image.shape), np.zeros(1, image.dtype.numpy)
        return lambda array: np.concatenate((array.ravel(), zero)).take(places())

    def _by_group(self, features: Shape) -> Shape:
        return features[0], self.groups, features[1] // self.groups, prod(self.counts)

    def _roles(self, batch: int, channels: int, filters: int) -> tuple[Any, ...]:
        """Return the counters (sample, group, channel, filter), then the image's and the features' channel."""
        width, depth = filters // self.groups, channels // self.groups
        sample, group, channel, filter_ = loops.counters((batch, self.groups, depth, width))
        return sample, group, channel, filter_, group * depth + channel, group * width + filter_

    def _cells(self, window: loops.Index, tap: loops.Index) -> list[loops.Expr]:
        return [axis.cell(o, t)[0] for axis, o, t in zip(self.windows, window, tap)]


@dataclass(frozen=True, slots=True)
class Conv(Convolving):
    """Features from an image and a weight."""

    def infer(self, image: Spec, weight: Spec) -> Spec:
        return Spec((image.shape[0], weight.shape[0], *self.counts), image.dtype)

    def twin(self, image: Spec, weight: Spec) -> Callable[..., Array]:
        patches, shape = self._patches(image), self.infer(image, weight).shape
        filters = self.groups, weight.shape[0] // self.groups, self._depth(image.shape[1])
        return lambda x, w: (w.reshape(filters) @ patches(x)).reshape(shape)

    def vjp(self, grad: Value, out: Value, image: Value, weight: Value) -> tuple[Value, Value]:
        return (
            ConvTranspose(self.windows, self.groups)(grad, conj(weight)),
            ConvWeight(self.windows, self.groups)(conj(image), grad),
        )

    def prepare(self, image: Value, weight: Value) -> Value | None:
        ready = self._unpadded(image)
        return ready and Conv(ready[1], self.groups)(ready[0], weight)

    def pieces(self, image: Operand, weight: Operand) -> list[Piece]:
        sample, group, channel, filter_, source, target = self._roles(image.shape[0], image.shape[1], weight.shape[0])
        window, tap = loops.counters(self.counts), loops.counters(self.taps)
        factors = image.read((sample, source, *self._cells(window, tap))), weight.read((target, channel, *tap))
        kept = (sample, *window, group, filter_)
        return [sum_of_products(kept, (sample, target, *window), (*tap, channel), *factors, window=True)]


@dataclass(frozen=True, slots=True)
class ConvWeight(Convolving):
    """A weight from an image and features."""

    activations = (0, 1)

    def infer(self, image: Spec, features: Spec) -> Spec:
        return Spec((features.shape[1], image.shape[1] // self.groups, *self.taps), image.dtype)

    def twin(self, image: Spec, features: Spec) -> Callable[..., Array]:
        patches, grouped, shape = (
            self._patches(image),
            self._by_group(features.shape),
            self.infer(image, features).shape,
        )
        return lambda x, y: np.add.reduce(y.reshape(grouped) @ patches(x).swapaxes(2, 3)).reshape(shape)

    def vjp(self, grad: Value, out: Value, image: Value, features: Value) -> tuple[Value, Value]:
        return (
            ConvTranspose(self.windows, self.groups)(conj(features), grad),
            Conv(self.windows, self.groups)(conj(image), grad),
        )

    def order(self, out: Spec, operands: Sequence[tuple[Spec, Order | None]]) -> Order:
        return weight_order(len(out.shape))

    def needed_order(self, operand: Spec, strides: Strides, offset: int) -> Order | None:
        """Sums in vectors along a row are slow where they must also test for padding, so that is made real."""
        is_image = (
            operand.shape[2:] != self.counts and operand.shape[1] <= 2 * self.groups and self.taps_for_each_cell <= 16
        )
        return shapes.row_major(len(strides)) if is_image and self.groups > 1 and strides[-1] == 1 else None

    def prepare(self, image: Value, features: Value) -> Value | None:
        ready = self._unpadded(image)
        return ready and ConvWeight(ready[1], self.groups)(ready[0], features)

    def pieces(self, image: Operand, features: Operand) -> list[Piece]:
        sample, group, channel, filter_, source, target = self._roles(image.shape[0], image.shape[1], features.shape[1])
        window, tap = loops.counters(self.counts), loops.counters(self.taps)
        factors = image.read((sample, source, *self._cells(window, tap))), features.read((sample, target, *window))
        return [sum_of_products((*tap, channel, group, filter_), (target, channel, *tap), (sample, *window), *factors)]


@dataclass(frozen=True, slots=True)
class ConvTranspose(Convolving):
    """An image from features and a weight."""

    def infer(self, features: Spec, weight: Spec) -> Spec:
        extents = [axis.extent for axis in self.windows]
        return Spec((features.shape[0], weight.shape[1] * self.groups, *extents), features.dtype)

    def twin(self, features: Spec, weight: Spec) -> Callable[..., Array]:
        (shape, dtype), grouped = self.infer(features, weight), self._by_group(features.shape)
        places, filters = self._places(shape), (*grouped[1:3], self._depth(shape[1]))
        size = prod(shape)

        def spread(y: Array, w: Array) -> Array:
            image = np.zeros(size + 1, dtype.numpy)
            np.add.at(image, places().ravel(), (w.reshape(filters).swapaxes(1, 2) @ y.reshape(grouped)).ravel())
            return image[:size].reshape(shape)

        return spread

    def vjp(self, grad: Value, out: Value, features: Value, weight: Value) -> tuple[Value, Value]:
        return (
            Conv(self.windows, self.groups)(grad, conj(weight)),
            ConvWeight(self.windows, self.groups)(grad, conj(features)),
        )

    def prepare(self, features: Value, weight: Value) -> Value | None:
        margins = [
            (
                max(0, (axis.span - 1 - axis.before) // axis.stride),
                max(0, (axis.extent - 1 + axis.before) // axis.stride - axis.count + 1),
            )
            for axis in self.windows
        ]
        if not any(map(any, margins)):
            return None
        windows = [
            replace(axis, count=before + axis.count + after, before=axis.before + before * axis.stride)
            for axis, (before, after) in zip(self.windows, margins)
        ]
        return ConvTranspose(tuple(windows), self.groups)(self._padded(features, margins), weight)

    def pieces(self, features: Operand, weight: Operand) -> list[Piece]:
        """Cells that lie alike relative to the stride meet the same taps, so each such phase is a dense convolution."""
        phases = itertools.product(*[range(min(axis.stride, axis.extent)) for axis in self.windows])
        return [self._phase(phase, features, weight) for phase in phases]

    def _phase(self, phase: tuple[int, ...], features: Operand, weight: Operand) -> Piece:
        channels = weight.shape[1] * self.groups
        sample, group, channel, filter_, target, source = self._roles(features.shape[0], channels, weight.shape[0])
        cells = [range(first, axis.extent, axis.stride) for axis, first in zip(self.windows, phase)]
        met = [
            [tap for tap in range(axis.taps) if (first + axis.before - tap * axis.dilation) % axis.stride == 0]
            for axis, first in zip(self.windows, phase)
        ]
        steps = loops.counters(map(len, cells))
        spatial = [step * axis.stride + first for step, axis, first in zip(steps, self.windows, phase)]
        kept, index = (sample, *steps, group, channel), (sample, target, *spatial)
        if not all(met):
            return Piece(loops.variables_in(kept), index, loops.const(0, weight.dtype))
        turns = loops.counters(map(len, met))
        tap = [
            turn * (a.stride // gcd(a.stride, a.dilation)) + taps[0] for turn, a, taps in zip(turns, self.windows, met)
        ]
        window = [(cell + a.before - t * a.dilation) // a.stride for cell, a, t in zip(spatial, self.windows, tap)]
        factors = features.read((sample, source, *window)), weight.read((source, channel, *tap))
        return sum_of_products(kept, index, (*turns, filter_), *factors, window=True)
