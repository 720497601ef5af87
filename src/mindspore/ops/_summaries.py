"""Holds what the summary operators were last given, as state that a compiled step can write."""

from __future__ import annotations

from collections.abc import Hashable

import numpy as np

from mindspore.common.parameter import Parameter
from mindspore.common.tensor import Tensor
from sporeling.base import check
from sporeling.lib.subscripts import assign
from sporeling.runtime.state import no_grad

_slots: dict[tuple[str, str, Hashable], tuple[Parameter, Parameter]] = {}
"""By plugin, name and type: the value, and whether it was written since it was last collected."""


def check_entry(op: str, plugin: str, name: str, value: Tensor) -> None:
    """Require a name, and a tensor that `plugin` can show."""
    if not check.instance(op, "name", name, str):
        raise ValueError(f"For '{op}', 'name' must not be empty.")
    shape = check.instance(op, "value", value, Tensor).shape
    if plugin == "scalar" and value.size != 1:
        raise ValueError(f"For '{op}', a scalar must have one element, but '{name}' has shape {shape}.")
    if plugin == "image" and (len(shape) != 4 or shape[1] not in (1, 3) or not value.size):
        raise ValueError(f"For '{op}', images must have shape (N, 1 or 3, H, W), but '{name}' has shape {shape}.")


def keep(op: str, plugin: str, name: str, value: Tensor) -> None:
    """Hold a value until it is collected or replaced."""
    check_entry(op, plugin, name, value)
    key = plugin, name, (value.shape, value.dtype)
    if key not in _slots:
        _slots[key] = Parameter(np.zeros(value.shape, value.dtype.numpy)), Parameter(False)
    with no_grad():
        assign(_slots[key][0], value)
        assign(_slots[key][1], True)


def collect() -> list[tuple[str, str, Tensor]]:
    """Return the plugin, name and value of all that was kept since the last call."""
    fresh = {key: slot for key, slot in _slots.items() if slot[1]}
    for _, is_fresh in fresh.values():
        assign(is_fresh, False)
    return [(plugin, name, value) for (plugin, name, _), (value, _) in fresh.items()]
