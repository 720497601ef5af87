"""The transforms of arrays under their path in MindSpore 1.x. Those not defined here are today's."""

from __future__ import annotations

from mindspore._paths import offer
from mindspore.dataset import vision

__getattr__ = offer(__name__, "mindspore.dataset.vision")


class Decode(vision.Decode):
    """Turns a file's bytes into uint8 RGB of (height, width, 3)."""

    def __init__(self, rgb: bool = True) -> None:
        if not rgb:
            raise NotImplementedError("For 'Decode', 'rgb' must be True. Follow it with RgbToBgr for BGR.")
        super().__init__()
