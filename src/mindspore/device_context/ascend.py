"""Ascend cards, for which there is no back end."""

from functools import partial
from types import SimpleNamespace

from mindspore import hal
from mindspore.device_context._hints import accept

is_available = partial(hal.is_available, "Ascend")
device_count = partial(hal.device_count, "Ascend")
op_precision = SimpleNamespace(
    precision_mode=accept, op_precision_mode=accept, conv_allow_hf32=accept, matmul_allow_hf32=accept
)
op_tuning = SimpleNamespace(op_compile=accept, aoe_tune_mode=accept, aoe_job_type=accept)
op_debug = SimpleNamespace(execute_timeout=accept, debug_option=accept)
