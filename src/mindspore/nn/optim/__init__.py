"""Optimizers."""

# The rest of this file is written by tools/exports.py.
# isort: split
from mindspore.nn.optim.adam import Adam
from mindspore.nn.optim.momentum import Momentum
from mindspore.nn.optim.optimizer import Optimizer

__all__ = ["Adam", "Momentum", "Optimizer"]
