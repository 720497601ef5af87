"""Optimizers."""

# The rest of this file is written by tools/exports.py.
# ruff: noqa: RUF022, RUF100
# isort: off
# fmt: off
from mindspore.nn.optim.ada_grad import Adagrad
from mindspore.nn.optim.adadelta import Adadelta
from mindspore.nn.optim.adafactor import AdaFactor
from mindspore.nn.optim.adam import Adam, AdamOffload, AdamWeightDecay
from mindspore.nn.optim.adamax import AdaMax
from mindspore.nn.optim.asgd import ASGD
from mindspore.nn.optim.ftrl import FTRL
from mindspore.nn.optim.lamb import Lamb
from mindspore.nn.optim.lars import LARS
from mindspore.nn.optim.lazyadam import LazyAdam
from mindspore.nn.optim.momentum import Momentum
from mindspore.nn.optim.optimizer import Optimizer, opt_init_args_register
from mindspore.nn.optim.proximal_ada_grad import ProximalAdagrad
from mindspore.nn.optim.rmsprop import RMSProp
from mindspore.nn.optim.rprop import Rprop
from mindspore.nn.optim.sgd import SGD
from mindspore.nn.optim.thor import thor

__all__ = [
    "ASGD", "AdaFactor", "AdaMax", "Adadelta", "Adagrad", "Adam", "AdamOffload", "AdamWeightDecay", "FTRL", "LARS",
    "Lamb", "LazyAdam", "Momentum", "Optimizer", "ProximalAdagrad", "RMSProp", "Rprop", "SGD", "opt_init_args_register",
    "thor",
]
