"""Which device tensors live on."""

from __future__ import annotations

import warnings

from sporeling.base.settings import settings

TARGETS = ("CPU", "GPU", "Ascend")
_OBSTACLES = {"GPU": "this release has no CUDA back end", "Ascend": "Sporeling has no back end for Ascend cards"}
_warned: set[str] = set()


def current() -> str:
    """Name the device in use."""
    return "CPU"


def select(target: str) -> None:
    """Use one of `TARGETS`. If it is not there, warn once and use the best that is, unless settings are strict."""
    if target not in _OBSTACLES:
        return
    problem = f"The device target '{target}' is not available: {_OBSTACLES[target]}."
    if settings.strict_device:
        raise RuntimeError(f"{problem} SPORELING_STRICT_DEVICE forbids running on the {current()} instead.")
    if target not in _warned:
        _warned.add(target)
        warnings.warn(f"{problem} Running on the {current()} instead.", RuntimeWarning, stacklevel=3)
