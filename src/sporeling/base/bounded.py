"""Bounds on memory: a cache whose hits cost one dict lookup, and the size of the machine."""

from __future__ import annotations

import marshal
import math
import re
from collections.abc import Callable
from functools import cache, wraps
from pathlib import Path
from typing import Any, TypeVar

from sporeling.base import check

K = TypeVar("K")
V = TypeVar("V")
F = TypeVar("F", bound=Callable[..., Any])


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


def _is_plain(value: object) -> bool:
    return (
        all(map(_is_plain, value)) if isinstance(value, tuple | list) else type(value) in (int, bool, str, type(None))
    )


def remembering(function: F) -> F:
    """Cache a pure function's results for arguments made of ints and strings. `True` is not 1 here."""
    known: dict[bytes, Any] = {}

    @wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        try:
            return known[key := marshal.dumps((args, kwargs), 2)]
        except ValueError:
            key = None
        except KeyError:
            pass
        result = function(*args, **kwargs)
        return remember(known, key, result, 256) if key and _is_plain((*args, *kwargs.values())) else result

    return call  # type: ignore[return-value]
