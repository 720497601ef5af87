"""Operators with PyTorch's signatures."""

from mindspore.mint import nn as nn

# The rest of this file is written by tools/exports.py.
# isort: split
from mindspore.mint.functions.linalg import (
    addbmm,
    addmm,
    addmv,
    addr_,
    baddbmm,
    bmm,
    cdist,
    cross,
    dot,
    einsum,
    inverse,
    matmul,
    mm,
    mv,
    norm,
    outer,
    trace,
    triangular_solve,
    vdot,
)
from mindspore.mint.functions.network import sigmoid, softmax

__all__ = [
    "addbmm",
    "addmm",
    "addmv",
    "addr_",
    "baddbmm",
    "bmm",
    "cdist",
    "cross",
    "dot",
    "einsum",
    "inverse",
    "matmul",
    "mm",
    "mv",
    "norm",
    "outer",
    "sigmoid",
    "softmax",
    "trace",
    "triangular_solve",
    "vdot",
]
