"""Settings of MindSpore's cost model for partitioning. They are remembered, and change no result."""

from mindspore.parallel._hints import Hints

_hints = Hints(
    "cost_model_context",
    costmodel_allreduce_fusion_algorithm=0,
    costmodel_allreduce_fusion_allreduce_bandwidth=0.1,
    costmodel_allreduce_fusion_allreduce_inherent_time=0.1,
    costmodel_allreduce_fusion_computation_time_parameter=0.1,
    costmodel_allreduce_fusion_tail_percent=0.1,
    costmodel_allreduce_fusion_tail_time=0.1,
    costmodel_allreduce_fusion_times=0,
    costmodel_alpha=1.0,
    costmodel_beta=400.0,
    costmodel_communi_bias=1024.0,
    costmodel_communi_const=3072.0,
    costmodel_communi_threshold=2048.0,
    costmodel_gamma=0.001,
    device_memory_capacity=16.0 * 2**30,
    run_phase=0,
)

set_cost_model_context, get_cost_model_context, reset_cost_model_context = _hints.set, _hints.get, _hints.reset
