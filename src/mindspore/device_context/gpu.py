"""NVIDIA cards."""

from functools import partial
from types import SimpleNamespace

from mindspore import context, hal
from mindspore.device_context._hints import accept

is_available = partial(hal.is_available, "GPU")
device_count = partial(hal.device_count, "GPU")


def conv_allow_tf32(value: bool) -> None:
    """Choose whether float32 convolutions may round their operands to TF32, as they do by default."""
    context.set_context(gpu_config={"conv_allow_tf32": value})


def matmul_allow_tf32(value: bool) -> None:
    """Choose whether float32 matrix products may round their operands to TF32, as by default they do not."""
    context.set_context(gpu_config={"matmul_allow_tf32": value})


op_precision = SimpleNamespace(conv_allow_tf32=conv_allow_tf32, matmul_allow_tf32=matmul_allow_tf32)
op_tuning = SimpleNamespace(conv_dgrad_algo=accept, conv_fprop_algo=accept, conv_wgrad_algo=accept)
