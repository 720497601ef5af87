"""Special functions, with PyTorch's signatures."""

from __future__ import annotations

from mindspore.mint.nn import functional
from sporeling.lib import elementary, logarithms, special, trigonometry

erfc = special.erfc
exp2 = logarithms.exp2
expm1 = elementary.expm1
log1p = elementary.log1p
log_softmax = functional.log_softmax
round = elementary.round
sinc = trigonometry.sinc

__all__ = ["erfc", "exp2", "expm1", "log1p", "log_softmax", "round", "sinc"]
