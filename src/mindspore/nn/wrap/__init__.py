"""Cells that wrap a network for training or evaluation."""

# The rest of this file is written by tools/exports.py.
# isort: split
from mindspore.nn.wrap.cell_wrapper import TrainOneStepCell, WithLossCell
from mindspore.nn.wrap.grad_reducer import DistributedGradReducer

__all__ = ["DistributedGradReducer", "TrainOneStepCell", "WithLossCell"]
