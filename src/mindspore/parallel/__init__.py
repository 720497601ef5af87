"""How training is spread over ranks."""

from mindspore._paths import deferred
from mindspore.parallel.algo_parameter_config import (
    get_algo_parameters as get_algo_parameters,
    reset_algo_parameters as reset_algo_parameters,
    set_algo_parameters as set_algo_parameters,
)

__getattr__ = deferred(__name__, {})
