"""Optimizers with PyTorch's formulas."""

from mindspore.experimental import optim
from mindspore.experimental.optim import SGD, AdamW

__all__ = ["SGD", "Adam", "AdamW", "FusedAdamW"]


class Adam(optim.Adam):
    """Like `experimental.optim.Adam`, but `eps` is added to the corrected root."""

    _corrects_first = True


class FusedAdamW(AdamW):
    """The same as `AdamW`, whose update is fused too."""
