"""Settings of each kind of device."""

from mindspore.device_context import ascend as ascend, cpu as cpu, gpu as gpu
