"""What devices there are. Streams and events are those of `mindspore.runtime`."""

from __future__ import annotations

from mindspore._paths import offer
from sporeling.backends import devices
from sporeling.backends.cuda import discovery
from sporeling.base import check


def is_available(device_target: str) -> bool:
    """Whether operators can run on "CPU", "GPU" or "Ascend"."""
    return devices.count(check.choice("is_available", "device_target", device_target, devices.TARGETS)) > 0


is_initialized = is_available


def device_count(device_target: str | None = None) -> int:
    """Count the devices of a kind, by default the one in use, that this process can use."""
    return devices.count(
        check.choice("device_count", "device_target", device_target or devices.current(), devices.TARGETS)
    )


def get_device_name(device_id: int, device_target: str | None = None) -> str:
    """Name a device."""
    if not 0 <= check.integer("get_device_name", "device_id", device_id) < device_count(device_target):
        raise ValueError(f"For 'get_device_name', there is no {device_target or devices.current()} number {device_id}.")
    return discovery.survey()[0][device_id].name if (device_target or devices.current()) == "GPU" else "CPU"


def get_device_capability(device_id: int, device_target: str | None = None) -> tuple[int, int] | None:
    """Return a GPU's compute capability, or None for the CPU."""
    is_gpu = get_device_name(device_id, device_target) != "CPU"
    return discovery.survey()[0][device_id].capability if is_gpu else None


__getattr__ = offer(__name__, "mindspore.runtime")
