"""Settings of MindSpore's search for a way to partition a model. They are remembered, and change no result."""

from mindspore.parallel._hints import Hints

_hints = Hints(
    "algo_parameters",
    algo_approxi_epsilon=0.1,
    elementwise_op_strategy_follow=False,
    enable_algo_approxi=False,
    fully_use_devices=False,
    tensor_slice_align_enable=False,
    tensor_slice_align_size=16,
)

set_algo_parameters, get_algo_parameters, reset_algo_parameters = _hints.set, _hints.get, _hints.reset
