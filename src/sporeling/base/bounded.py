"""A cache of bounded size whose hits cost one dict lookup."""

from __future__ import annotations

from typing import TypeVar

K = TypeVar("K")
V = TypeVar("V")


def remember(cache: dict[K, V], key: K, value: V, limit: int) -> V:
    """Store and return `value`. A full cache first forgets its older half."""
    if len(cache) >= limit:
        for old in list(cache)[: limit // 2]:
            cache.pop(old, None)
    cache[key] = value
    return value
