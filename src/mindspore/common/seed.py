"""The global random seed."""

from __future__ import annotations

import numpy as np

from sporeling.base import check
from sporeling.lib import random

_seed: int | None = None


def set_seed(seed: int) -> None:
    """Seed random operators, initializers, datasets and NumPy's global generator."""
    global _seed
    _seed = check.integer("set_seed", "seed", seed, 0)
    np.random.seed(_seed % 2**32)
    random.default.seed(_seed)


def get_seed() -> int | None:
    """Return the seed, or None if none was set."""
    return _seed
