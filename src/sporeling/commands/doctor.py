"""Say which devices are usable, and why another is not."""

from __future__ import annotations

import argparse
import platform
from collections.abc import Callable
from typing import Any

import numpy as np

import sporeling
from mindspore import Tensor, jit, ops
from sporeling.backends import devices
from sporeling.backends.cuda import discovery
from sporeling.base.settings import settings


def configure(parser: argparse.ArgumentParser) -> None:
    """The command takes no arguments."""


def _trial(kind: str, number: int) -> str:
    """Run a reduction, a matrix product and a convolution on a device. Return what went wrong, if anything did."""
    x, weight = np.arange(2**15, dtype=np.float32).reshape(2, 16, 32, 32) % 7, np.ones((16, 16, 1, 1), np.float32)
    rows = x.reshape(128, -1)
    trials: dict[str, tuple[Callable[..., Any], list[Any], Any]] = {
        "reduction": (lambda a: (a * a).sum(-1), [x], (x * x).sum(-1)),
        "matrix product": (ops.matmul, [rows, rows.T], rows @ rows.T),
        "convolution": (ops.conv2d, [x, weight], x.sum(1, keepdims=True).repeat(16, 1)),
    }
    devices.select(kind, number)
    for name, (function, arrays, expected) in trials.items():
        try:
            if not np.allclose(jit(function)(*map(Tensor, arrays)).asnumpy(), expected, rtol=1e-3):
                return f"a {name} gave a wrong result"
        except (RuntimeError, OSError) as error:
            return f"a {name} failed: {error}"
    return ""


def run(options: argparse.Namespace) -> int:
    """Print a line for each device. The status is 1 if one that seemed usable fails its trial."""
    from sporeling.backends.cpu import target

    default, processor, cards = devices.chosen(), target.current(), discovery.survey()[0]
    names = {
        ("CPU", 0): f"CPU ({processor.cpu}, {8 * processor.vector_bytes}-bit vectors, threads: {settings.threads})"
    }
    for number, card in enumerate(cards):
        names["GPU", number] = f"GPU {number} ({card.name}, compute capability {'.'.join(map(str, card.capability))})"
    names = names | ({} if cards else {("GPU", 0): "GPU"}) | {("Ascend", 0): "Ascend"}
    print(f"Sporeling {sporeling.__version__} on Python {platform.python_version()}, {platform.platform()}")
    status = 0
    for device, name in names.items():
        reason = devices.obstacle(*device)
        if not reason and (reason := _trial(*device)):
            status = 1
        print(f"{name}: not usable: {reason}." if reason else f"{name}: usable{', the default' * (device == default)}.")
    return status
