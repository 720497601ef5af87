"""Losses."""

# The rest of this file is written by tools/exports.py.
# isort: split
from mindspore.nn.loss.loss import CrossEntropyLoss, LossBase, MSELoss, SoftmaxCrossEntropyWithLogits

__all__ = ["CrossEntropyLoss", "LossBase", "MSELoss", "SoftmaxCrossEntropyWithLogits"]
