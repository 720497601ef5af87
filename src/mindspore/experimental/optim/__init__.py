"""Optimizers with PyTorch's arguments, whose learning rates `lr_scheduler` changes."""

from mindspore._aliases import also_at
from mindspore.experimental.optim import lr_scheduler
from mindspore.experimental.optim.descent import ASGD, SGD, Adadelta, Adagrad, RMSprop, Rprop
from mindspore.experimental.optim.moments import Adam, Adamax, AdamW, NAdam, RAdam
from mindspore.experimental.optim.optimizer import Optimizer

_PARTS = "adadelta adagrad adam adamax adamw asgd nadam radam rmsprop rprop sgd"
also_at(__name__, __name__, *_PARTS.split())

__all__ = [
    "ASGD",
    "SGD",
    "Adadelta",
    "Adagrad",
    "Adam",
    "AdamW",
    "Adamax",
    "NAdam",
    "Optimizer",
    "RAdam",
    "RMSprop",
    "Rprop",
    "lr_scheduler",
]
