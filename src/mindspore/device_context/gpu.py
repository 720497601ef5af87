"""NVIDIA cards."""

from functools import partial
from types import SimpleNamespace

from mindspore import hal
from mindspore.device_context._hints import accept

is_available = partial(hal.is_available, "GPU")
device_count = partial(hal.device_count, "GPU")
op_precision = SimpleNamespace(conv_allow_tf32=accept, matmul_allow_tf32=accept)
op_tuning = SimpleNamespace(conv_dgrad_algo=accept, conv_fprop_algo=accept, conv_wgrad_algo=accept)
