"""What devices there are. Streams and events are those of `mindspore.runtime`."""

from __future__ import annotations

from mindspore._paths import offer
from sporeling.backends import devices
from sporeling.base import check


def is_available(device_target: str) -> bool:
    """Whether operators can run on "CPU", "GPU" or "Ascend"."""
    return check.choice("is_available", "device_target", device_target, devices.TARGETS) in ("CPU", devices.current())


is_initialized = is_available


def device_count(device_target: str | None = None) -> int:
    """Count the devices of a kind, by default the one in use, that this process can use."""
    return int(is_available(device_target or devices.current()))


def get_device_name(device_id: int, device_target: str | None = None) -> str:
    """Name a device."""
    if not 0 <= check.integer("get_device_name", "device_id", device_id) < device_count(device_target):
        raise ValueError(f"For 'get_device_name', there is no {device_target or devices.current()} number {device_id}.")
    return device_target or devices.current()


__getattr__ = offer(__name__, "mindspore.runtime")
