"""Transforms that choose among other transforms."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np

from mindspore.dataset import _seeds
from mindspore.dataset.transforms._base import Operation, Transform
from mindspore.dataset.transforms.transforms import Group
from mindspore.dataset.vision import _colour, _geometry, _options
from mindspore.dataset.vision._options import Size
from mindspore.dataset.vision.utils import AutoAugmentPolicy, Inter
from sporeling.base import check
from sporeling.base.bounded import affordable
from sporeling.ir.graph import Array


class UniformAugment(Group):
    """Picks `num_ops` of `transforms`, and applies each with probability one half."""

    def __init__(self, transforms: Sequence[Operation], num_ops: int = 2) -> None:
        super().__init__(transforms)
        self.num_ops = int(check.number("UniformAugment", "num_ops", num_ops, 1, len(self.transforms)))

    def _chosen(self) -> Sequence[Operation]:
        draws = _seeds.draws()
        return [transform for transform in draws.sample(self.transforms, self.num_ops) if draws.random() < 0.5]


class RandomSelectSubpolicy(Group):
    """Picks one list of (transform, probability) pairs from `policy`, and applies it."""

    _keeps_pillow = False

    def __init__(self, policy: Sequence[Sequence[tuple[Operation, float]]]) -> None:
        super().__init__([transform for steps in policy for transform, _ in steps])
        self.policy = [
            [(step, _options.chance("RandomSelectSubpolicy", prob)) for step, prob in steps] for steps in policy
        ]

    def _chosen(self) -> Sequence[Operation]:
        draws = _seeds.draws()
        return [transform for transform, prob in draws.choice(self.policy) if draws.random() < prob]


_ENHANCEMENTS: dict[str, Callable[[Array, float], Array]] = {
    "Brightness": _colour.brightness,
    "Color": _colour.saturation,
    "Contrast": _colour.contrast,
    "Sharpness": _colour.sharpness,
}
_FIXED: dict[str, Callable[[Array], Array]] = {
    "Identity": lambda image: image,
    "AutoContrast": lambda image: _colour.auto_contrast(image, 0, ()),
    "Equalize": _colour.equalize,
    "Invert": _colour.invert,
}
_CHOICES = (
    *("Identity", "ShearX", "ShearY", "TranslateX", "TranslateY", "Rotate", *_ENHANCEMENTS),
    *("Posterize", "Solarize", "AutoContrast", "Equalize"),
)


class _Augment(Transform):
    """Applies named changes at strengths from 0 to 1. The class attributes say what the strength 1 amounts to."""

    _shear, _degrees, _enhancement, _bits = 0.3, 30, 0.9, 4

    def __init__(self, interpolation: Inter, fill_value: Size) -> None:
        op = type(self).__name__
        self.interpolation, self.fill_value = _options.inter(op, interpolation), _options.fill(op, fill_value)

    def _pixels(self, extent: int) -> float:
        return extent * 150 / 331

    def _change(self, image: Array, name: str, strength: float) -> Array:
        if name in _FIXED:
            return _FIXED[name](image)
        if name == "Posterize":
            return _colour.posterize(image, 8 - round(strength * self._bits))
        if name == "Solarize":
            return _colour.solarize(image, 255 * (1 - strength), 255)
        signed = _seeds.draws().choice((strength, -strength))
        if name in _ENHANCEMENTS:
            return _ENHANCEMENTS[name](image, 1 + signed * self._enhancement)
        along = np.array([name.endswith("X"), name.endswith("Y")]) * signed
        height, width = _geometry.size(image)
        shift = np.trunc(along * [self._pixels(width), self._pixels(height)]) * name.startswith("Translate")
        shear = np.degrees(np.arctan(along * self._shear)) * name.startswith("Shear")
        degrees = signed * self._degrees * (name == "Rotate")
        moved: Array = _geometry.affine(
            image, degrees, shift.tolist(), 1, shear.tolist(), self.interpolation, self.fill_value
        )
        return moved


class RandAugment(_Augment):
    """Applies `num_ops` random changes, at step `magnitude` of `num_magnitude_bins` (Cubuk et al., 2020)."""

    def __init__(
        self,
        num_ops: int = 2,
        magnitude: int = 9,
        num_magnitude_bins: int = 31,
        interpolation: Inter = Inter.NEAREST,
        fill_value: Size = 0,
    ) -> None:
        super().__init__(interpolation, fill_value)
        self.num_ops = affordable("RandAugment", "num_ops", num_ops, 0)
        self.num_magnitude_bins = check.integer("RandAugment", "num_magnitude_bins", num_magnitude_bins, 2)
        self.magnitude = check.number("RandAugment", "magnitude", magnitude, 0, num_magnitude_bins, "[)")

    def _apply(self, value: Array) -> Array:
        for _ in range(self.num_ops):
            value = self._change(value, _seeds.draws().choice(_CHOICES), self.magnitude / (self.num_magnitude_bins - 1))
        return value


class TrivialAugmentWide(_Augment):
    """Applies one random change at a random strength (Müller and Hutter, 2021)."""

    _shear, _degrees, _enhancement, _bits = 0.99, 135, 0.99, 6

    def __init__(
        self, num_magnitude_bins: int = 31, interpolation: Inter = Inter.NEAREST, fill_value: Size = 0
    ) -> None:
        super().__init__(interpolation, fill_value)
        self.num_magnitude_bins = check.integer("TrivialAugmentWide", "num_magnitude_bins", num_magnitude_bins, 2)

    def _pixels(self, extent: int) -> float:
        return 32

    def _apply(self, value: Array) -> Array:
        draws, bins = _seeds.draws(), self.num_magnitude_bins
        return self._change(value, draws.choice(_CHOICES), draws.randrange(bins) / (bins - 1))


_POLICIES = {
    AutoAugmentPolicy.IMAGENET: """
        Posterize 4 8 Rotate 6 9, Solarize 6 5 AutoContrast 6 0, Equalize 8 0 Equalize 6 0, Posterize 6 7 Posterize 6 6,
        Equalize 4 0 Solarize 2 4, Equalize 4 0 Rotate 8 8, Solarize 6 3 Equalize 6 0, Posterize 8 5 Equalize 10 0,
        Rotate 2 3 Solarize 6 8, Equalize 6 0 Posterize 4 6, Rotate 8 8 Color 4 0, Rotate 4 9 Equalize 6 0,
        Equalize 0 0 Equalize 8 0, Invert 6 0 Equalize 10 0, Color 6 4 Contrast 10 8, Rotate 8 8 Color 10 2,
        Color 8 8 Solarize 8 7, Sharpness 4 7 Invert 6 0, ShearX 6 5 Equalize 10 0, Color 4 0 Equalize 6 0,
        Equalize 4 0 Solarize 2 4, Solarize 6 5 AutoContrast 6 0, Invert 6 0 Equalize 10 0, Color 6 4 Contrast 10 8,
        Equalize 8 0 Equalize 6 0""",
    AutoAugmentPolicy.CIFAR10: """
        Invert 1 0 Contrast 2 6, Rotate 7 2 TranslateX 3 9, Sharpness 8 1 Sharpness 9 3, ShearY 5 8 TranslateY 7 9,
        AutoContrast 5 0 Equalize 9 0, ShearY 2 7 Posterize 3 7, Color 4 3 Brightness 6 7, Sharpness 3 9 Brightness 7 9,
        Equalize 6 0 Equalize 5 0, Contrast 6 7 Sharpness 6 5, Color 7 7 TranslateX 5 8, Equalize 3 0 AutoContrast 4 0,
        TranslateY 4 3 Sharpness 2 6, Brightness 9 6 Color 2 8, Solarize 5 2 Invert 0 0, Equalize 2 0 AutoContrast 6 0,
        Equalize 2 0 Equalize 6 0, Color 9 9 Equalize 6 0, AutoContrast 8 0 Solarize 2 8, Brightness 1 3 Color 7 0,
        Solarize 4 5 AutoContrast 9 0, TranslateY 9 9 TranslateY 7 9, AutoContrast 9 0 Solarize 8 3,
        Equalize 8 0 Invert 1 0, TranslateY 7 9 AutoContrast 9 0""",
    AutoAugmentPolicy.SVHN: """
        ShearX 9 4 Invert 2 0, ShearY 9 8 Invert 7 0, Equalize 6 0 Solarize 6 6, Invert 9 0 Equalize 6 0,
        Equalize 6 0 Rotate 9 3, ShearX 9 4 AutoContrast 8 0, ShearY 9 8 Invert 4 0, ShearY 9 5 Solarize 2 6,
        Invert 9 0 AutoContrast 8 0, Equalize 6 0 Rotate 9 3, ShearX 9 4 Solarize 3 3, ShearY 8 8 Invert 7 0,
        Equalize 9 0 TranslateY 6 6, Invert 9 0 Equalize 6 0, Contrast 3 3 Rotate 8 4, Invert 8 0 TranslateY 0 2,
        ShearY 7 6 Solarize 4 8, Invert 6 0 Rotate 8 4, ShearY 3 7 TranslateX 9 3, ShearX 1 6 Invert 6 0,
        Solarize 7 2 TranslateY 6 7, ShearY 8 4 Invert 8 0, ShearX 7 9 TranslateY 8 3, ShearY 8 5 AutoContrast 7 0,
        ShearX 7 2 Invert 1 0""",
}
"""From Cubuk et al., 2019. An entry is two changes, with probabilities in tenths and strengths in ninths."""


class AutoAugment(_Augment):
    """Applies a random entry of a learned policy (Cubuk et al., 2019)."""

    def __init__(
        self,
        policy: AutoAugmentPolicy = AutoAugmentPolicy.IMAGENET,
        interpolation: Inter = Inter.NEAREST,
        fill_value: Size = 0,
    ) -> None:
        super().__init__(interpolation, fill_value)
        self.policy = check.instance("AutoAugment", "policy", policy, AutoAugmentPolicy)
        self._entries = [entry.split() for entry in _POLICIES[policy].split(",")]

    def _apply(self, value: Array) -> Array:
        draws = _seeds.draws()
        entry = draws.choice(self._entries)
        for name, tenths, ninths in (entry[:3], entry[3:]):
            if draws.random() < int(tenths) / 10:
                value = self._change(value, name, int(ninths) / 9)
        return value
