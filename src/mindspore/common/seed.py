"""The global random seed, and the streams that operators' own seeds select."""

from __future__ import annotations

from typing import Any

import numpy as np

from mindspore.common.generator import default_generator
from sporeling.base import check
from sporeling.base.bounded import remember
from sporeling.lib import random

_seed: int | None = None
_streams: dict[int, random.Generator] = {}
_STREAMS_KEPT = 4096
_times_set = 0
"""Lets the datasets, which load later, notice each call of `set_seed`."""


def set_seed(seed: int) -> None:
    """Seed random operators, initializers, datasets and NumPy's global generator."""
    global _seed, _times_set
    _seed = check.integer("set_seed", "seed", seed, 0)
    _times_set += 1
    np.random.seed(_seed % 2**32)
    default_generator.manual_seed(_seed)
    for own, stream in _streams.items():
        stream.seed(_combined(own))


def get_seed() -> int | None:
    """Return the seed, or None if none was set."""
    return _seed


def _combined(own: int) -> tuple[int, ...]:
    return own, _seed or 0, 1


def next_key(op: str, seed: int | None) -> Any:
    """Return the key for a function's next draw. Calls with one `seed` continue one stream, until `set_seed`."""
    if seed is None:
        return random.default.next_key()
    own = check.integer(op, "seed", seed, 0)
    return (_streams.get(own) or remember(_streams, own, random.Generator(_combined(own)), _STREAMS_KEPT)).next_key()


def fixed_key(op: str, seed: int, offset: int = 0) -> Any:
    """Return the same key for the same seed and offset; but a fresh one if both are 0, or the seed is -1."""
    pair = check.integer(op, "seed", seed, -1), check.integer(op, "offset", offset, 0)
    return random.key_of(pair) if any(pair) and seed >= 0 else random.default.next_key()


def _get_graph_seed(op_seed: int | None, kernel_name: str) -> tuple[int, int]:
    """Return the `seed` and `seed2` for a random operator class. Both are 0, for fresh draws, without `op_seed`."""
    if not op_seed:
        return 0, 0
    return _seed or 0, check.integer(kernel_name, "op_seed", op_seed, 0)
