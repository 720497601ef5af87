"""The transforms that MindSpore 1.x wrote in Python: for PIL images, and after `ToTensor` for channels-first arrays.

Those not defined here are today's.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from mindspore._paths import offer
from mindspore.dataset import vision
from mindspore.dataset.transforms.py_transforms import Compose

__getattr__ = offer(__name__, "mindspore.dataset.vision")


class ComposeOp:
    """Holds `transforms`, as before MindSpore 1.0. A call returns their `Compose`, which is what `map` takes."""

    def __init__(self, transforms: Sequence[Any]) -> None:
        self._composed = Compose(transforms)

    def __call__(self) -> Compose:
        return self._composed


class Decode(vision.Decode):
    """Turns a file's bytes into an RGB PIL image."""

    def __init__(self) -> None:
        super().__init__(to_pil=True)


class Normalize(vision.Normalize):
    """Gives `(image - mean) / std` for (channels, height, width)."""

    def __init__(self, mean: Sequence[float], std: Sequence[float]) -> None:
        super().__init__(mean, std, is_hwc=False)


class NormalizePad(vision.NormalizePad):
    """Like `Normalize`, in `dtype` and with one more channel of zeros."""

    def __init__(self, mean: Sequence[float], std: Sequence[float], dtype: str = "float32") -> None:
        super().__init__(mean, std, dtype, is_hwc=False)


class Cutout(vision.CutOut):
    """Sets `num_patches` squares at random places of (channels, height, width) to zero."""

    def __init__(self, length: int, num_patches: int = 1) -> None:
        super().__init__(length, num_patches, is_hwc=False)


class RgbToBgr(vision.RgbToBgr):
    """Reverses the channels."""

    def __init__(self, is_hwc: bool = False) -> None:
        super().__init__(is_hwc)


class ToType(vision.ToType):
    """Converts to a dtype."""

    def __init__(self, output_type: Any) -> None:
        super().__init__(output_type)
