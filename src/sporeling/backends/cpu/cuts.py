"""Chooses how a matrix product is cut into blocks, by an estimate of its time."""

from __future__ import annotations

import itertools
from functools import lru_cache
from typing import NamedTuple

from sporeling.backends.cpu.target import OWN_CACHE_BYTES
from sporeling.backends.cpu.tiles import Tile
from sporeling.backends.llvm.builder import SIZES
from sporeling.base.shapes import ceil_div, round_up

_PANEL_BYTES = 240 << 10


def even_cuts(extent: int, wanted: tuple[int, ...], multiple: int) -> list[int]:
    """For each wanted size, give the one that cuts `extent` into as many blocks, all nearly equal."""
    return sorted({round_up(ceil_div(extent, ceil_div(extent, size)), multiple) for size in wanted})


class Product(NamedTuple):
    tile: Tile
    batch: int
    rows: int
    columns: int
    depth: int
    packs_left: bool
    is_row_major: bool
    """Whether the right operand's columns are neighbours."""


class Cut(NamedTuple):
    """A chunk covers `rows` by `columns`, and goes through the sum `depth` at a time."""

    rows: int
    columns: int
    depth: int


def _cost(product: Product, cut: Cut, threads: int) -> float:
    """Estimate the cycles of the slowest thread. The factors are fitted to timings of 1,200 cuts on Zen 3."""
    tile, batch, rows, columns, depth, packs_left, is_row_major = product
    across, down, steps = batch * ceil_div(columns, cut.columns), ceil_div(rows, cut.rows), ceil_div(depth, cut.depth)
    chunks, vectors = across * down, cut.columns / tile.lanes
    held = cut.depth * cut.columns + (steps > 1) * cut.rows * cut.columns + packs_left * cut.rows * cut.depth
    spilled = min(max(held * SIZES[tile.scalar] / OWN_CACHE_BYTES - 0.6, 0), 1)
    products = batch * rows * columns * depth / (2 * tile.lanes * chunks) * (1 + 0.05 * spilled)
    chunk = 250 + products + cut.rows * (20 + vectors * steps / 2 + packs_left * 5 * depth / tile.lanes)
    # A thread that goes down a block of columns packs it once, if the whole depth fits.
    turns = ceil_div(chunks, threads)
    packings = turns if steps > 1 else min(turns, ceil_div(across, threads) + (across > 1 and across % threads > 0))
    packing = packings * depth * (4.3 * vectors + 7) + is_row_major * 7 * vectors * cut.depth
    return packing + turns * chunk + (2000 + 0.15 * chunk if chunks > 1 else 0)


def _options(product: Product) -> list[Cut]:
    tile, _, rows, columns, depth, packs_left, _ = product
    room = _PANEL_BYTES // SIZES[tile.scalar]
    heights = even_cuts(rows, (24, 48, 96, 192, 384, 768, 1536), tile.rows)
    widths = even_cuts(columns, (32, 64, 96, 128, 192, 256, 384, 512), tile.columns)
    depths = even_cuts(depth, (64, 128, 256, 512, 768, 1024), 8)
    return [
        cut
        for cut in itertools.starmap(Cut, itertools.product(heights, widths, depths))
        if cut.columns * cut.depth <= room
        and (cut.depth >= depth or cut.rows * cut.columns <= 1.25 * room)
        and (not packs_left or cut.rows * cut.depth <= room)
    ]


@lru_cache(maxsize=256)
def choose(product: Product, threads: int) -> Cut:
    return min(_options(product), key=lambda cut: _cost(product, cut, threads))
