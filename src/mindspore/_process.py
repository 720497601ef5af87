"""Settings and checks of the whole process."""

from __future__ import annotations

import sys
from types import SimpleNamespace

import sporeling
from mindspore import context, version
from mindspore.common.api import jit
from mindspore.common.tensor import Tensor
from sporeling.backends import devices
from sporeling.base import check


def run_check() -> None:
    """Compile and run a small function, and say whether the installation works."""
    print(f"MindSpore version: {version.__version__} (Sporeling {sporeling.__version__})")
    if jit(lambda x: (x * x).sum())(Tensor([3.0] * 4096)).item() != 9 * 4096:
        raise RuntimeError("The installation is broken: a compiled multiplication gave a wrong result.")
    print(f"A compiled multiplication gave the right result on the {devices.current()}.")


def set_deterministic(deterministic: bool) -> None:
    """Ask for equal bits from run to run on a GPU. The CPU always gives them."""
    context.set_context(
        deterministic="ON" if check.boolean("set_deterministic", "deterministic", deterministic) else "OFF"
    )


def set_recursion_limit(recursion_limit: int = 1000) -> None:
    """Let compiled functions call each other at least this deep."""
    context.set_context(max_call_depth=check.positive_int("set_recursion_limit", "recursion_limit", recursion_limit))
    sys.setrecursionlimit(max(sys.getrecursionlimit(), 4 * recursion_limit))  # Calling a cell takes four frames.


def get_current_device() -> SimpleNamespace:
    """Return the `device_target` and the `device_id` in use."""
    return SimpleNamespace(device_target=devices.current(), device_id=context.get_context("device_id"))
