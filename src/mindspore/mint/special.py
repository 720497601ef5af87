"""Special functions, with PyTorch's signatures."""

from __future__ import annotations

from mindspore._paths import offer
from sporeling.lib import elementary, logarithms, special, trigonometry

erfc = special.erfc
exp2 = logarithms.exp2
expm1 = elementary.expm1
log1p = elementary.log1p
round = elementary.round
sinc = trigonometry.sinc

__getattr__ = offer(__name__, "mindspore.mint.nn.functional")
