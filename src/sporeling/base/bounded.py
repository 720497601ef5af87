"""Bounds on memory: a cache whose hits cost one dict lookup, and the size of the machine."""

from __future__ import annotations

import math
import re
from functools import cache
from pathlib import Path
from typing import TypeVar

from sporeling.base import check

K = TypeVar("K")
V = TypeVar("V")


def remember(known: dict[K, V], key: K, value: V, limit: int) -> V:
    """Store and return `value`. A full cache first forgets its older half."""
    if len(known) >= limit:
        for old in list(known)[: limit // 2]:
            known.pop(old, None)
    known[key] = value
    return value


@cache
def machine_memory() -> float:
    """Count the bytes of memory and swap that Linux and the container allow. Other systems state no limit."""
    table = Path("/proc/meminfo")
    if not table.exists():
        return math.inf
    memory, swap = [int(count) << 10 for count in re.findall(r"(?m)^(?:Mem|Swap)Total: *(\d+)", table.read_text())]
    quotas = [Path("/sys/fs/cgroup", name) for name in ("memory.max", "memory/memory.limit_in_bytes")]
    texts = [path.read_text().strip() for path in quotas if path.exists()]
    return min([memory, *[int(text) for text in texts if text.isdigit()]]) + swap


def require_room(what: object, nbytes: int) -> None:
    """Refuse what cannot fit. Linux would grant the memory, and kill the process once it is used."""
    if nbytes > machine_memory():
        raise MemoryError(f"{what} would take {nbytes:,} bytes, but this machine has {machine_memory():,}.")


def affordable(op: str, name: str, value: object, least: int | None = None) -> int:
    """Return a count of tensors, layers or steps, if at a kilobyte each they would fit the machine."""
    count = check.integer(op, name, value, least)
    require_room(f"For '{op}', '{name}' = {count}", count << 10)
    return count
