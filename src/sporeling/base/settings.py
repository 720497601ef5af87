"""Process-wide settings, with their defaults from the environment."""

from __future__ import annotations

import math
import os
from dataclasses import dataclass, field
from pathlib import Path


def usable_cores() -> int:
    """Count the cores that CPU affinity and the container's quota allow."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    for files in (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"]):
        paths = [Path("/sys/fs/cgroup", name) for name in files]
        if all(path.exists() for path in paths):
            quota, period = " ".join(path.read_text() for path in paths).split()
            if quota.isdigit():
                cores = min(cores, math.ceil(int(quota) / int(period)))
    return cores


def _whole_number(variable: str, default: int) -> int:
    text = os.environ.get(variable, str(default))
    if not text.isdigit():
        raise ValueError(f"The environment variable {variable} must be a whole number, but got {text!r}.")
    return int(text)


@dataclass
class Settings:
    """What users can tune."""

    graph_mode: bool = False
    threads: int = field(default_factory=lambda: _whole_number("SPORELING_THREADS", 0) or usable_cores())
    tiny: int = field(default_factory=lambda: _whole_number("SPORELING_TINY", 2048))
    """An operator whose tensors have at most this many elements runs in NumPy, with nothing to compile."""
    device: str = field(default_factory=lambda: os.environ.get("SPORELING_DEVICE", ""))
    """The device of a program that chooses none; empty for the best."""
    strict_device: bool = field(default_factory=lambda: bool(_whole_number("SPORELING_STRICT_DEVICE", 0)))
    cpu: str = field(default_factory=lambda: os.environ.get("SPORELING_CPU", "host"))
    """The instruction set that kernels are generated for."""
    cache: str = field(default_factory=lambda: os.environ.get("SPORELING_CACHE", ""))
    """The folder for compiled kernels; empty for the user's cache folder."""


settings = Settings()
