"""Which device operators run on."""

from __future__ import annotations

import os
import sys
import threading
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from sporeling.base.settings import settings

if TYPE_CHECKING:
    from sporeling.backends.cuda.gpu import Gpu

TARGETS = ("CPU", "GPU", "Ascend")


class Options(NamedTuple):
    """The settings that a GPU's programs depend on."""

    deterministic: bool = False
    conv_tf32: bool = True
    matmul_tf32: bool = False


@dataclass(frozen=True, eq=False)
class GpuTarget:
    """What a GPU program is compiled for. Equal targets are one object, so they make cheap cache keys."""

    gpu: Gpu
    options: Options


options = Options()
opened: dict[int, Gpu] = {}
"""The GPUs that this process has used. While there is none, all tensors are on the host."""
on_opening: list[Callable[[], None]] = []
"""What to call when the device changes, and before the first tensor can be on a GPU."""

_wanted: tuple[str, int] | None = None
_is_settled = _is_forked = False
_target: GpuTarget | None = None
_gpu_target = cache(GpuTarget)
_warned: set[str] = set()
_lock = threading.RLock()


def obstacle(kind: str, number: int = 0) -> str:
    """Say why a device cannot be used; the text is empty if it can."""
    if kind != "GPU":
        return "" if kind == "CPU" else "Sporeling has no back end for Ascend cards"
    if _is_forked:
        return "this process was forked from one that uses CUDA"
    from sporeling.backends.cuda import discovery

    return discovery.obstacle(number)


def count(kind: str) -> int:
    """Count the devices of a kind that can be used."""
    if kind != "GPU" or _is_forked:
        return int(kind == "CPU")
    from sporeling.backends.cuda import discovery

    return sum(not card.obstacle for card in discovery.survey()[0])


def _best(number: int) -> tuple[str, int]:
    if not count("GPU"):
        return "CPU", 0
    return "GPU", next(other for other in (number, *range(1024)) if not obstacle("GPU", other))


def usable(kind: str, number: int = 0) -> tuple[str, int]:
    """Return this device, if it is there. Else warn once and return the best that is, unless settings are strict."""
    if not (reason := obstacle(kind, number)):
        return kind, number
    problem, best = f"The device target '{kind}' is not available: {reason}.", _best(number)
    if settings.strict_device:
        raise RuntimeError(f"{problem} SPORELING_STRICT_DEVICE forbids running on the {best[0]} instead.")
    if problem not in _warned:
        _warned.add(problem)
        warnings.warn(f"{problem} Running on the {best[0]} instead.", RuntimeWarning, stacklevel=4)
    return best


def select(kind: str, number: int = 0) -> None:
    """Run operators on one of `TARGETS` from now on, as far as `usable` allows."""
    global _wanted, _is_settled
    with _lock:
        _wanted, _is_settled = usable(kind, number), False
        for notify in on_opening:
            notify()


def configure(**changes: bool) -> None:
    """Change some of the `options`."""
    global options, _is_settled
    with _lock:
        options, _is_settled = options._replace(**changes), False


def chosen() -> tuple[str, int]:
    """Return the kind and the number of the device in use. Without a choice, that is the best one."""
    global _wanted
    if _wanted is None:
        if settings.device not in ("", *TARGETS):
            raise ValueError(f"SPORELING_DEVICE must be one of {TARGETS}, but got {settings.device!r}.")
        _wanted = usable(settings.device) if settings.device else _best(0)
    return _wanted


def current() -> str:
    """Name the kind of device in use."""
    return chosen()[0]


def open_gpu(number: int) -> Gpu:
    """Return a GPU that is known to be usable, ready for work."""
    with _lock:
        if number not in opened:
            from sporeling.backends.cuda.gpu import Gpu

            opened[number] = Gpu(number)
            for notify in on_opening:
                notify()
        return opened[number]


def target() -> GpuTarget | None:
    """Return what to compile for, which for the CPU is None."""
    global _target, _is_settled
    if not _is_settled:
        with _lock:
            kind, number = chosen()
            _target, _is_settled = _gpu_target(open_gpu(number), options) if kind == "GPU" else None, True
    return _target


def synchronize() -> None:
    """Wait until all queued work is done. On the CPU an operator has finished when its call returns."""
    for gpu in () if _is_forked else list(opened.values()):
        gpu.synchronize()


def _after_fork() -> None:
    """CUDA does not survive a fork, so a child of a process that has started it computes on the CPU."""
    global _lock, _wanted, _is_settled, _is_forked
    _lock = threading.RLock()
    discovery = sys.modules.get("sporeling.backends.cuda.discovery")
    if discovery is not None and discovery.survey.cache_info().currsize and discovery.survey()[0]:
        _wanted, _is_settled, _is_forked = ("CPU", 0), False, True


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)
