"""The general transforms that MindSpore 1.x wrote in Python."""

from __future__ import annotations

from mindspore.dataset.transforms import transforms
from mindspore.dataset.transforms.transforms import (
    PyTensorOperation as PyTensorOperation,
    RandomApply as RandomApply,
    RandomChoice as RandomChoice,
    RandomOrder as RandomOrder,
    not_random as not_random,
)

OneHotOp = transforms.OneHot


class Compose(transforms.Compose):
    """Applies `transforms` in turn. Called directly, it always returns a tuple."""

    _returns_tuple = True
