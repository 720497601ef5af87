"""Recognises a 3x3 convolution or its weight gradient in a product, and chooses tile and block sizes by cost."""

from __future__ import annotations

import itertools
from dataclasses import dataclass
from functools import cached_property, lru_cache
from math import prod

from sporeling.backends.cpu import target, tiles, toom_cook
from sporeling.backends.cpu.roles import Roles, step
from sporeling.base import dtypes
from sporeling.base.settings import settings
from sporeling.base.shapes import ceil_div, round_up
from sporeling.ir import loops
from sporeling.ir.loops import Var

_FEWEST_CHANNELS, _LEAST_WORK = 16, 1 << 24
"""Narrower or smaller convolutions stay direct, and so exact on small integers."""
OPERAND_BYTES, RESULT_BYTES = 1 << 20, 3 << 20
"""The scratch memory for a block of each operand, and of the result."""
_CACHE_BYTES, _SHARED_CACHE_BYTES = 400 << 10, 12 << 20


@dataclass(frozen=True)
class Pattern:
    """A product whose left operand is an image, read at `cells + taps` on two axes, with adjacent `channel`s.

    `places` are the other loops over windows, and `layers` the other loops over the filter. For a weight gradient the
    windows are summed over; otherwise the filter is.
    """

    roles: Roles
    is_gradient: bool
    cells: tuple[Var, Var]
    taps: tuple[Var, Var]
    channel: Var
    places: tuple[Var, ...]
    layers: tuple[Var, ...]


def recognise(roles: Roles) -> Pattern | None:
    if roles.left.dtype is not dtypes.float32 or loops.volume(roles.batch) * prod(roles.sizes) < _LEAST_WORK:
        return None
    for is_gradient, (windows, filter_) in enumerate([(roles.rows, roles.depth), (roles.depth, roles.rows)]):
        steps = {variable: step(roles.left, variable) for variable in (*windows, *filter_)}
        pairs = {
            c: t for c in windows for t in filter_ if t.extent == 3 and c.extent > 1 and abs(steps[t]) == steps[c] > 1
        }
        channel = next((variable for variable in filter_ if steps[variable] == 1), None)
        if channel is None or len(pairs) < 2 or min(channel.extent, roles.column.extent) < _FEWEST_CHANNELS:
            continue
        (first, first_tap), (second, second_tap) = list(pairs.items())[-2:]
        is_plain = not is_gradient or (
            step(roles.right, roles.column) == 1 and min(steps[first_tap], steps[second_tap]) > 0
        )
        if first_tap is not second_tap and is_plain:
            places = tuple([variable for variable in windows if variable not in (first, second)])
            layers = tuple([variable for variable in filter_ if variable not in (first_tap, second_tap, channel)])
            return Pattern(roles, bool(is_gradient), (first, second), (first_tap, second_tap), channel, places, layers)
    return None


@dataclass(frozen=True)
class Plan:
    """A problem of `patches` patches of `size` by `size` results, cut into blocks of patches, channels and columns.

    A chunk makes one block of the result. An operand that several chunks need is transformed beforehand, into memory.
    """

    is_gradient: bool
    groups: int
    size: int
    patches: int
    layers: int
    channels: int
    columns: int
    patch_block: int
    channel_block: int
    column_block: int
    shares: int
    tile: tiles.Tile

    @property
    def points(self) -> int:
        return (self.size + 2) ** 2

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
    def left_pitch(self) -> int:
        return round_up(
            round_up(self.channel_block, self.tile.rows) if self.is_gradient else self.channel_block, self.tile.lanes
        )

    @cached_property
    def gaps(self) -> tuple[int, int, int]:
        """The elements from one point to the next in a block of the left operand, the right one and the result."""
        rows, depth = (self.patch_block, self.channel_block)[:: -1 if self.is_gradient else 1]
        rows = round_up(rows, self.tile.rows)
        sizes = (
            (depth if self.is_gradient else rows) * self.left_pitch,
            depth * self.column_block,
            rows * self.column_block,
        )
        # An odd number of cache lines spreads a patch's points over the cache's sets.
        left, right, result = [(ceil_div(size, 16) | 1) * 16 for size in sizes]
        return left, right, result

    def cost(self, threads: int) -> float:
        """Estimate the cycles of the slowest thread."""
        tile, points = self.tile, self.points
        left, right, result = [4 * points * gap for gap in self.gaps]
        if max(left, right) > OPERAND_BYTES or result > RESULT_BYTES:
            return float("inf")
        rows, depth = (self.patch_block, self.channel_block)[:: -1 if self.is_gradient else 1]
        steps, chunks = (
            ceil_div(self.depth_blocks, self.shares),
            self.groups * self.row_blocks * self.column_blocks * self.shares,
        )
        products = points * round_up(rows, tile.rows) * self.column_block * (depth + 4) / (2 * tile.lanes)
        each, before, held = products, 0.0, result * (steps > 1)
        for size, blocks, sharers, effort in (
            (left, self.row_blocks, self.column_blocks, 2.6),
            (right, self.column_blocks, self.row_blocks, 2.0),
        ):
            transforming, total = effort * size / (4 * tile.lanes), size * self.groups * blocks * self.depth_blocks
            if sharers > 1:
                traffic = size / (16 if total < _SHARED_CACHE_BYTES else 5)
                before, each = before + (transforming + 2 * traffic) * total / size, each + traffic / 2
            else:
                each, held = each + transforming, held + size
        spilled = (held - result * (steps > 1) + result) / 24 * (max(held, result) > _CACHE_BYTES)
        chunk = steps * (each + spilled) + 3 * result / (4 * tile.lanes)
        return before / threads + (ceil_div(chunks, threads) + 0.15 * (threads > 1)) * chunk


def _sizes(extent: int, wanted: tuple[int, ...], multiple: int) -> set[int]:
    return {round_up(ceil_div(extent, ceil_div(extent, size)), multiple) for size in wanted}


@lru_cache(maxsize=256)
def _best(
    is_gradient: bool,
    groups: int,
    places: int,
    plane: tuple[int, int],
    layers: int,
    channels: int,
    columns: int,
    threads: int,
    machine: target.Target,
) -> Plan | None:
    def options(size: int) -> list[Plan]:
        patches = places * prod(ceil_div(extent, size) for extent in plane)
        tile = tiles.choose_tile(machine, "float", channels if is_gradient else patches, columns)
        if is_gradient:
            cuts = _sizes(patches, (24, 48, 96, 192), 1), _sizes(channels, (24, 48, 72, 144), 8)
        else:
            cuts = _sizes(patches, (12, 24, 36, 48, 72, 120), tile.rows), _sizes(channels, (16, 32, 64, 128, 256), 8)
        plans = []
        for patch, channel, column in itertools.product(*cuts, _sizes(columns, (16, 32, 64, 128, 256), tile.columns)):
            for shares in (
                {1, min(ceil_div(patches, patch), 4), min(ceil_div(patches, patch), 16)} if is_gradient else {1}
            ):
                shares = ceil_div(ceil_div(patches, patch), ceil_div(ceil_div(patches, patch), shares))
                plans.append(
                    Plan(
                        is_gradient,
                        groups,
                        size,
                        patches,
                        layers,
                        channels,
                        columns,
                        patch,
                        channel,
                        column,
                        shares,
                        tile,
                    )
                )
        return plans

    # What decides the order of the sums must not depend on the number of threads.
    nominal = min(
        (plan for size in toom_cook.POINTS for plan in options(size)),
        key=lambda plan: plan.cost(4 if is_gradient else 1),
    )
    direct = (
        9
        * groups
        * places
        * prod(plane)
        * layers
        * channels
        * round_up(columns, nominal.tile.columns)
        / (2 * nominal.tile.lanes)
    )
    if nominal.cost(1) > 0.85 * direct:
        return None
    return nominal if is_gradient else min(options(nominal.size), key=lambda plan: plan.cost(threads))


def plan_for(pattern: Pattern) -> Plan | None:
    """Return the cheapest plan, or None if a direct product is about as fast."""
    plane = pattern.cells[0].extent, pattern.cells[1].extent
    sizes = loops.volume(pattern.places), plane, loops.volume(pattern.layers), pattern.channel.extent
    return _best(
        pattern.is_gradient,
        loops.volume(pattern.roles.batch),
        *sizes,
        pattern.roles.column.extent,
        settings.threads,
        target.current(),
    )
