"""Holds what the summary operators were last given, as state that a compiled step can write."""

from __future__ import annotations

from collections.abc import Hashable
from weakref import WeakValueDictionary

import numpy as np

from mindspore.common.parameter import Parameter
from mindspore.common.tensor import Tensor
from sporeling.base import check
from sporeling.lib.subscripts import assign
from sporeling.runtime.state import no_grad


class _Slot(Parameter):
    """A summary's value, and whether that was written since it was last collected."""

    def __init__(self, like: Tensor) -> None:
        super().__init__(np.zeros(like.shape, like.dtype.numpy))
        self.is_fresh = Parameter(False)


_slots: WeakValueDictionary[tuple[str, str, Hashable], _Slot] = WeakValueDictionary()
"""By plugin, name and type. A slot lives while it is the latest of its name, or a compiled step writes to it."""
_latest: dict[tuple[str, str], _Slot] = {}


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
    slot = _latest[plugin, name] = _slots[key] if key in _slots else _slots.setdefault(key, _Slot(value))
    with no_grad():
        assign(slot, value)
        assign(slot.is_fresh, True)


def collect() -> list[tuple[str, str, Tensor]]:
    """Return the plugin, name and value of all that was kept since the last call."""
    fresh = {key: slot for key, slot in _slots.items() if slot.is_fresh}
    for slot in fresh.values():
        assign(slot.is_fresh, False)
    return [(plugin, name, slot) for (plugin, name, _), slot in fresh.items()]
