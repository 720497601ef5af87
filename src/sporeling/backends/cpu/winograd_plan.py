"""Recognises a convolution or its weight gradient in a product, and chooses tile and block sizes by cost."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from math import prod
from typing import NamedTuple

from sporeling.backends.cpu import target, tiles
from sporeling.backends.cpu.cuts import even_cuts
from sporeling.backends.cpu.roles import Roles, step
from sporeling.backends.cpu.toom_cook import Axis
from sporeling.base import dtypes
from sporeling.base.settings import settings
from sporeling.base.shapes import ceil_div, round_up
from sporeling.ir import loops
from sporeling.ir.loops import Expr, Var

FEWEST_CHANNELS, _FEWEST_COLUMNS, _LEAST_DEPTH, _LEAST_WORK = 12, 16, 144, 1 << 24
"""Narrower or smaller convolutions stay direct, and so exact on small integers."""
_MOST_AXES, _MOST_DEGREE = 3, 216
"""The latter bounds the product of the axes' degrees, and with it the rounding error."""
OPERAND_BYTES, RESULT_BYTES = 1 << 20, 3 << 20
"""The scratch memory for a block of each operand, and of the result."""


class Window(NamedTuple):
    """Two loops that move along one axis of an image, to `cell * stride + tap`."""

    cell: Var
    tap: Var
    stride: int


class Problem(NamedTuple):
    """The sizes of a convolution. Each of `axes` covers its whole extent."""

    is_gradient: bool
    groups: int
    places: int
    axes: tuple[Axis, ...]
    layers: int
    channels: int
    columns: int

    @property
    def depth(self) -> int:
        return self.layers * self.channels * prod(axis.taps for axis in self.axes)

    @property
    def results(self) -> int:
        return self.groups * self.places * prod(axis.size for axis in self.axes)

    def keeping(self, count: int) -> Problem:
        """Return the problem in which only the last `count` axes are transformed."""
        others = self.axes[:-count]
        places, layers = self.places * prod(x.size for x in others), self.layers * prod(x.taps for x in others)
        return self._replace(places=places, axes=self.axes[-count:], layers=layers)


@dataclass(frozen=True)
class Pattern:
    """A product whose left operand is an image, read through `windows`, with adjacent `channel`s.

    For a weight gradient the loops over cells are summed over; otherwise those over the filter are.
    """

    roles: Roles
    is_gradient: bool
    windows: tuple[Window, ...]
    channel: Var

    @property
    def cells(self) -> tuple[Var, ...]:
        return tuple([window.cell for window in self.windows])

    @property
    def taps(self) -> tuple[Var, ...]:
        return tuple([window.tap for window in self.windows])

    @property
    def places(self) -> list[Var]:
        """The other loops that move the filter over the image."""
        return [x for x in (self.roles.depth if self.is_gradient else self.roles.rows) if x not in self.cells]

    @property
    def layers(self) -> list[Var]:
        """The other loops over the filter."""
        filter_ = self.roles.rows if self.is_gradient else self.roles.depth
        return [x for x in filter_ if x not in self.taps and x is not self.channel]

    @property
    def problem(self) -> Problem:
        axes = tuple([Axis(window.tap.extent, window.stride, window.cell.extent) for window in self.windows])
        groups, places, layers = map(loops.volume, (self.roles.batch, self.places, self.layers))
        return Problem(self.is_gradient, groups, places, axes, layers, self.channel.extent, self.roles.column.extent)


def _windows(image: Expr, cells: Sequence[Var], taps: Sequence[Var]) -> tuple[Window, ...]:
    found: dict[Var, Window] = {}
    for tap in reversed([tap for tap in taps if abs(step(image, tap)) > 1]):
        for cell in reversed([cell for cell in cells if cell not in found]):
            stride, rest = divmod(step(image, cell), abs(step(image, tap)))
            if stride > 0 and not rest and Axis(tap.extent, stride, 2).is_possible:
                found[cell] = Window(cell, tap, stride)
                break
    return tuple(found.values())[:_MOST_AXES][::-1]


def recognise(roles: Roles) -> tuple[Pattern, Plan] | None:
    """Return how a product is a convolution and the cheapest plan for it, unless a direct one is about as fast."""
    if roles.left.dtype is not dtypes.float32:
        return None
    for is_gradient, (cells, filter_) in enumerate([(roles.rows, roles.depth), (roles.depth, roles.rows)]):
        windows = _windows(roles.left, cells, filter_)
        channel = next((variable for variable in filter_ if step(roles.left, variable) == 1), None)
        is_plain = step(roles.right, roles.column) == 1 and all(step(roles.left, x.tap) > 0 for x in windows)
        if windows and channel and (is_plain or not is_gradient):
            pattern = Pattern(roles, bool(is_gradient), windows, channel)
            plan = plan_for(pattern.problem)
            return (replace(pattern, windows=windows[-len(plan.axes) :]), plan) if plan else None
    return None


@dataclass(frozen=True)
class Plan:
    """A problem of `patches` patches, each as large as `axes` say, cut into blocks of patches, channels and columns.

    A chunk makes one block of the result. An operand that several chunks need is transformed beforehand, into memory.
    """

    is_gradient: bool
    groups: int
    axes: tuple[Axis, ...]
    patches: int
    layers: int
    channels: int
    columns: int
    patch_block: int
    channel_block: int
    column_block: int
    shares: int
    tile: tiles.Tile

    @cached_property
    def points(self) -> int:
        return prod(axis.points for axis in self.axes)

    @property
    def patch_blocks(self) -> int:
        return ceil_div(self.patches, self.patch_block)

    @property
    def channel_blocks(self) -> int:
        return self.layers * ceil_div(self.channels, self.channel_block)

    @property
    def column_blocks(self) -> int:
        return ceil_div(self.columns, self.column_block)

    @property
    def row_blocks(self) -> int:
        return self.channel_blocks if self.is_gradient else self.patch_blocks

    @property
    def depth_blocks(self) -> int:
        return self.patch_blocks if self.is_gradient else self.channel_blocks

    @property
    def rows(self) -> int:
        """The rows of a block of the result."""
        return self.channel_block if self.is_gradient else self.patch_block

    @property
    def left_pitch(self) -> int:
        return round_up(
            round_up(self.channel_block, self.tile.rows) if self.is_gradient else self.channel_block, self.tile.lanes
        )

    @cached_property
    def gaps(self) -> tuple[int, int, int]:
        """The elements from one point to the next in a block of the left operand, the right one and the result."""
        rows, depth = round_up(self.rows, self.tile.rows), self.patch_block if self.is_gradient else self.channel_block
        sizes = (
            (depth if self.is_gradient else rows) * self.left_pitch,
            depth * self.column_block,
            rows * self.column_block,
        )
        # An odd number of cache lines spreads a patch's points over the cache's sets.
        left, right, result = [(ceil_div(size, 16) | 1) * 16 for size in sizes]
        return left, right, result

    def cost(self, threads: int) -> float:
        """Estimate the cycles of the slowest thread. The factors are fitted to timings of 800 plans on Zen 3."""
        vector, rank = 4 * self.tile.lanes, len(self.axes)
        left, right, result = [4 * self.points * gap for gap in self.gaps]
        if max(left, right) > OPERAND_BYTES or result > RESULT_BYTES:
            return float("inf")
        rows, depth = (self.patches, self.layers * self.channels)[:: -1 if self.is_gradient else 1]
        each = result * (rows / self.row_blocks / self.rows * depth / self.depth_blocks / 2 + 1.3)
        before = 9 * self.shares * result * self.row_blocks * self.column_blocks / 4 if self.shares > 1 else 0
        spilled = min(max((left + right + result) / target.OWN_CACHE_BYTES - 1, 0), 1)
        for size, blocks, sharers, effort in (
            (left, self.row_blocks, self.column_blocks, 1.6 + 0.45 * rank),
            (right, self.column_blocks, self.row_blocks, 2.9 + 24 / self.column_block),
        ):
            if sharers > 1:
                total = size * self.groups * blocks * self.depth_blocks
                before += total * (effort + (6.5 if 2 * total < target.SHARED_CACHE_BYTES else 13))
            else:
                each += size * (effort + 1.5 * spilled)
        chunk = ceil_div(self.depth_blocks, self.shares) * each + (1 + rank) * result
        chunks = self.groups * self.row_blocks * self.column_blocks * self.shares
        return (before / threads + (ceil_div(chunks, threads) + 0.15 * (threads > 1)) * chunk) / vector


def _patch_shapes(problem: Problem) -> Iterator[tuple[Axis, ...]]:
    """Yield, for each bound on the size, the patch that takes the fewest products."""

    def best(whole: Axis, most: int) -> Axis:
        options = [axis for size in range(2, most + 1) if (axis := whole._replace(size=size)).is_possible]
        return min(options, key=lambda axis: axis.points * ceil_div(whole.size, axis.size))

    *outer, last = [[best(whole, most) for most in range(2, 7)] for whole in problem.axes]
    for axes in zip(*outer, last):
        yield axes
        if len(axes) == _MOST_AXES:  # These have so many points that few fit in the cache.
            yield outer[0][0], *axes[1:]


def _plans(problem: Problem, axes: tuple[Axis, ...], machine: target.Target) -> Iterator[Plan]:
    is_gradient, groups, places, wholes, layers, channels, columns = problem.keeping(len(axes))
    patches = places * prod(ceil_div(whole.size, axis.size) for whole, axis in zip(wholes, axes))
    tile = tiles.choose_tile(machine, "float", channels if is_gradient else patches, columns)
    if is_gradient:
        cuts = even_cuts(patches, (12, 24, 48, 96, 192), 1), even_cuts(channels, (24, 48, 72, 144), 8)
    else:
        cuts = (
            even_cuts(patches, (6, 12, 24, 36, 48, 72, 120), tile.rows),
            even_cuts(channels, (16, 32, 64, 128, 256), 8),
        )
    for patch, channel, column in itertools.product(*cuts, even_cuts(columns, (16, 32, 64, 128, 256), tile.columns)):
        count = ceil_div(patches, patch)
        for shares in {ceil_div(count, ceil_div(count, most)) for most in ((1, 4, 8, 16) if is_gradient else (1,))}:
            sizes = patches, layers, channels, columns, patch, channel, column, shares
            yield Plan(is_gradient, groups, axes, *sizes, tile)


@lru_cache(maxsize=256)
def _best(problem: Problem, threads: int, machine: target.Target) -> Plan | None:
    shapes = [*_patch_shapes(problem), *(_patch_shapes(problem.keeping(2)) if len(problem.axes) > 2 else ())]
    shapes = [axes for axes in dict.fromkeys(shapes) if prod(axis.degree for axis in axes) <= _MOST_DEGREE]
    # What decides the order of the sums must not depend on the number of threads.
    nominal = min(
        (plan for axes in shapes for plan in _plans(problem, axes, machine)),
        key=lambda plan: plan.cost(4 if problem.is_gradient else 1),
    )
    columns = round_up(problem.columns, nominal.tile.columns)
    direct = problem.results * problem.depth * columns / (2 * nominal.tile.lanes)
    if nominal.cost(1) > (1.15 if problem.is_gradient else 0.92) * direct:
        return None
    if problem.is_gradient:
        return nominal
    return min(_plans(problem, nominal.axes, machine), key=lambda plan: plan.cost(threads))


def plan_for(problem: Problem) -> Plan | None:
    """Return the cheapest plan, or None if the product should stay direct."""
    is_wide = problem.channels >= FEWEST_CHANNELS and problem.columns >= _FEWEST_COLUMNS
    is_large = problem.depth >= _LEAST_DEPTH and problem.results * problem.depth * problem.columns >= _LEAST_WORK
    return _best(problem, settings.threads, target.current()) if is_wide and is_large else None
