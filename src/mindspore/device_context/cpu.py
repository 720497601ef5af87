"""The CPU."""

from functools import partial
from types import SimpleNamespace

from mindspore import hal
from sporeling.base import check
from sporeling.base.settings import settings

is_available = partial(hal.is_available, "CPU")
device_count = partial(hal.device_count, "CPU")


def threads_num(num: int) -> None:
    """Choose how many threads kernels use. Call this before the first operator."""
    settings.threads = check.positive_int("threads_num", "num", num)


op_tuning = SimpleNamespace(threads_num=threads_num)
