"""How training is spread over ranks."""

from collections.abc import Callable
from typing import TypeVar

from mindspore._paths import deferred
from mindspore.parallel.algo_parameter_config import (
    get_algo_parameters as get_algo_parameters,
    reset_algo_parameters as reset_algo_parameters,
    set_algo_parameters as set_algo_parameters,
)

_F = TypeVar("_F", bound=Callable[..., object])


def shard(
    fn: _F,
    in_strategy: object,
    out_strategy: object = None,
    parameter_plan: object = None,
    device: str = "Ascend",
    level: int = 0,
) -> _F:
    """Return `fn`. The rest is a hint on partitioning, which does not change results."""
    return fn


__getattr__ = deferred(__name__, {})
