"""Cells that wrap a network for training or evaluation."""

# The rest of this file is written by tools/exports.py.
# ruff: noqa: RUF022, RUF100
# isort: off
# fmt: off
from mindspore.nn.wrap.cell_wrapper import (
    ForwardValueAndGrad, GradAccumulationCell, MicroBatchInterleaved, ParameterUpdate, PipelineCell, TrainOneStepCell,
    VirtualDatasetCellTriple, WithEvalCell, WithGradCell, WithLossCell,
)
from mindspore.nn.wrap.grad_reducer import DistributedGradReducer
from mindspore.nn.wrap.loss_scale import (
    DynamicLossScaleUpdateCell, FixedLossScaleUpdateCell, TrainOneStepWithLossScaleCell, grad_scale, shard_grad_scale,
)

__all__ = [
    "DistributedGradReducer", "DynamicLossScaleUpdateCell", "FixedLossScaleUpdateCell", "ForwardValueAndGrad",
    "GradAccumulationCell", "MicroBatchInterleaved", "ParameterUpdate", "PipelineCell", "TrainOneStepCell",
    "TrainOneStepWithLossScaleCell", "VirtualDatasetCellTriple", "WithEvalCell", "WithGradCell", "WithLossCell",
    "grad_scale", "shard_grad_scale",
]
