"""Showing and saving tensors on every call, also that of a compiled function."""

from __future__ import annotations

import itertools
from pathlib import Path
from typing import Any

import numpy as np

from mindspore.common.tensor import Tensor
from sporeling.base import check
from sporeling.runtime import exchange
from sporeling.runtime.state import state

_dumps = itertools.count()


def print_(*input_x: Any) -> None:
    """Print each argument on a line of its own."""
    if state.trace is not None:
        state.trace.forbid_replay()
    for item in input_x:
        print(repr(item) if isinstance(item, Tensor) else item)


def tensordump(file_name: str, tensor: Tensor, mode: str = "out") -> None:
    """Save a tensor as `<file_name>_<dtype>_<number of the call>.npy`."""
    check.choice("tensordump", "mode", mode, ("in", "out", "all"))
    stem = Path(check.instance("tensordump", "file_name", file_name, str).removesuffix(".npy"))
    stem.parent.mkdir(parents=True, exist_ok=True)
    if state.trace is not None:
        state.trace.forbid_replay()
    np.save(f"{stem}_{tensor.dtype.name}_{next(_dumps)}.npy", exchange.peek(tensor))
