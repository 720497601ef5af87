"""Transforms that change colours. A factor of 1 changes nothing, and 0 takes all of a quality away."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import ClassVar

import cv2
import numpy as np

from mindspore.dataset import _seeds
from mindspore.dataset.transforms._base import Transform
from mindspore.dataset.vision import _colour, _geometry, _options
from mindspore.dataset.vision._bases import Sometimes
from mindspore.dataset.vision._geometry import Picture
from mindspore.dataset.vision._options import Range, Size
from sporeling.base import check
from sporeling.ir.graph import Array


class _Adjust(Transform):
    _keeps_pillow = True
    _adjust: ClassVar[Callable[[Picture, float], Picture]]

    def __init__(self, name: str, least: float, most: float, low: float = 0, high: float = np.inf) -> None:
        self._amounts = _options.interval(type(self).__name__, name, (least, most), low, high)

    def _apply(self, value: Picture) -> Picture:
        least, most = self._amounts
        return type(self)._adjust(value, least if least == most else _seeds.draws().uniform(least, most))


class AdjustBrightness(_Adjust):
    """Scales the brightness."""

    _adjust = _colour.brightness

    def __init__(self, brightness_factor: float) -> None:
        super().__init__("brightness_factor", brightness_factor, brightness_factor)


class AdjustContrast(_Adjust):
    """Scales the distance from the mean grey."""

    _adjust = _colour.contrast

    def __init__(self, contrast_factor: float) -> None:
        super().__init__("contrast_factor", contrast_factor, contrast_factor)


class AdjustSaturation(_Adjust):
    """Scales the distance from the grey image."""

    _adjust = _colour.saturation

    def __init__(self, saturation_factor: float) -> None:
        super().__init__("saturation_factor", saturation_factor, saturation_factor)


class AdjustSharpness(_Adjust):
    """Scales the distance from a smoothed image."""

    _adjust, _keeps_pillow = _colour.sharpness, False

    def __init__(self, sharpness_factor: float) -> None:
        super().__init__("sharpness_factor", sharpness_factor, sharpness_factor)


class AdjustHue(_Adjust):
    """Moves each hue by a share of the colour circle, from -0.5 to 0.5."""

    _adjust = _colour.hue

    def __init__(self, hue_factor: float) -> None:
        super().__init__("hue_factor", hue_factor, hue_factor, -0.5, 0.5)


class RandomColor(_Adjust):
    """Scales the saturation by a random factor within `degrees`."""

    _adjust = _colour.saturation

    def __init__(self, degrees: Sequence[float] = (0.1, 1.9)) -> None:
        super().__init__("degrees", *_options.interval(type(self).__name__, "degrees", degrees))


class RandomSharpness(RandomColor):
    """Scales the sharpness by a random factor within `degrees`."""

    _adjust = _colour.sharpness


class RandomColorAdjust(Transform):
    """Changes four qualities in a random order. Each range is (least, most), or one number for the reach either way."""

    _keeps_pillow = True

    def __init__(
        self, brightness: Range = (1, 1), contrast: Range = (1, 1), saturation: Range = (1, 1), hue: Range = (0, 0)
    ) -> None:
        op = "RandomColorAdjust"
        self.brightness = _options.interval(op, "brightness", brightness, 0, centre=1)
        self.contrast = _options.interval(op, "contrast", contrast, 0, centre=1)
        self.saturation = _options.interval(op, "saturation", saturation, 0, centre=1)
        self.hue = _options.interval(op, "hue", hue, -0.5, 0.5, centre=0)
        factors = [
            (_colour.brightness, self.brightness),
            (_colour.contrast, self.contrast),
            (_colour.saturation, self.saturation),
        ]
        self._steps: list[tuple[Callable[[Picture, float], Picture], tuple[float, float]]] = [
            step for step in factors if step[1] != (1, 1)
        ]
        self._steps += [(_colour.hue, self.hue)] if any(self.hue) else []

    def _apply(self, value: Picture) -> Picture:
        draws = _seeds.draws()
        for adjust, amounts in draws.sample(self._steps, len(self._steps)):
            value = adjust(value, draws.uniform(*amounts))
        return value


class AdjustGamma(Transform):
    """Raises each level, as a share of white, to the power `gamma`, and multiplies by `gain`."""

    _keeps_pillow = True

    def __init__(self, gamma: float, gain: float = 1) -> None:
        self.gamma, self.gain = (
            check.number("AdjustGamma", "gamma", gamma, 0),
            check.number("AdjustGamma", "gain", gain),
        )

    def _apply(self, value: Picture) -> Picture:
        return _colour.gamma(value, self.gamma, self.gain)


class AutoContrast(Transform):
    """Stretches each channel to all levels, disregarding `cutoff` percent at each end and the levels in `ignore`."""

    _keeps_pillow = True

    def __init__(self, cutoff: float = 0.0, ignore: Size | None = None) -> None:
        self.cutoff = check.number("AutoContrast", "cutoff", cutoff, 0, 50, "[)")
        self.ignore = check.integers("AutoContrast", "ignore", () if ignore is None else ignore, 0)

    def _apply(self, value: Picture) -> Picture:
        return _colour.auto_contrast(value, self.cutoff, self.ignore)


class Equalize(Transform):
    """Flattens each channel's histogram."""

    _keeps_pillow = True

    def _apply(self, value: Picture) -> Picture:
        return _colour.equalize(value)


class Invert(Transform):
    """Gives the negative."""

    _keeps_pillow = True

    def _apply(self, value: Picture) -> Picture:
        return _colour.invert(value)


class RandomPosterize(Transform):
    """Keeps the highest bits of each level: a random number of them within `bits`."""

    def __init__(self, bits: Size | None = (8, 8)) -> None:
        op = type(self).__name__
        self.bits = _options.size(op, (8, 8) if bits is None else bits, "bits", 0)
        _options.interval(op, "bits", self.bits, 0, 8)

    def _apply(self, value: Array) -> Array:
        return _colour.posterize(value, _seeds.draws().randint(*self.bits))


class Posterize(RandomPosterize):
    """Keeps the highest `bits` of each level."""

    def __init__(self, bits: int) -> None:
        super().__init__(check.integer("Posterize", "bits", bits))


class Solarize(Transform):
    """Inverts the levels within `threshold`, a pair, or from one number (or two equal ones) up."""

    def __init__(self, threshold: Range) -> None:
        pair = threshold if isinstance(threshold, Sequence) else (threshold, 255)
        self.threshold = _options.interval(type(self).__name__, "threshold", pair, 0, 255)

    def _apply(self, value: Array) -> Array:
        return _colour.solarize(value, *self.threshold)


class RandomSolarize(Solarize):
    """Inverts the levels between two random ones within `threshold`, as `Solarize` does."""

    def __init__(self, threshold: Sequence[int] = (0, 255)) -> None:
        super().__init__(threshold)

    def _apply(self, value: Array) -> Array:
        least, most = map(int, self.threshold)
        return _colour.solarize(value, *sorted(_seeds.draws().randint(least, most) for _ in range(2)))


class RandomAdjustSharpness(Sometimes):
    """Applies `AdjustSharpness` with probability `prob`."""

    def __init__(self, degree: float, prob: float = 0.5) -> None:
        super().__init__(AdjustSharpness(degree), prob)


class RandomAutoContrast(Sometimes):
    """Applies `AutoContrast` with probability `prob`."""

    def __init__(self, cutoff: float = 0.0, ignore: Size | None = None, prob: float = 0.5) -> None:
        super().__init__(AutoContrast(cutoff, ignore), prob)


class RandomEqualize(Sometimes):
    """Applies `Equalize` with probability `prob`."""

    def __init__(self, prob: float = 0.5) -> None:
        super().__init__(Equalize(), prob)


class RandomInvert(Sometimes):
    """Applies `Invert` with probability `prob`."""

    def __init__(self, prob: float = 0.5) -> None:
        super().__init__(Invert(), prob)


class Grayscale(Transform):
    """Gives the grey image, in 1 or 3 channels."""

    _keeps_pillow = True

    def __init__(self, num_output_channels: int = 1) -> None:
        if check.integer("Grayscale", "num_output_channels", num_output_channels) not in (1, 3):
            raise ValueError(f"For 'Grayscale', 'num_output_channels' must be 1 or 3, but got {num_output_channels}.")
        self.num_output_channels = num_output_channels

    def _apply(self, value: Picture) -> Picture:
        mode = "L" if self.num_output_channels == 1 else "RGB"
        return _geometry.by_pillow(lambda image: image.convert("L").convert(mode), value)


class RandomGrayscale(Transform):
    """Gives the grey image with probability `prob`, in as many channels as before."""

    _keeps_pillow = True

    def __init__(self, prob: float = 0.1) -> None:
        self.prob = _options.chance("RandomGrayscale", prob)

    def _apply(self, value: Picture) -> Picture:
        if _seeds.draws().random() >= self.prob:
            return value
        return _colour.on_colours(lambda image: image.convert("L").convert(image.mode), value)


_COMPONENTS = np.array([[-0.5675, 0.7192, 0.4009], [-0.5808, -0.0045, -0.8140], [-0.5836, -0.6948, 0.4203]])
_COMPONENTS *= [55.46, 4.794, 1.148]
"""The principal components of ImageNet's colours (Krizhevsky, Sutskever and Hinton, 2012), by their eigenvalues."""


class RandomLighting(Transform):
    """Shifts all pixels along the principal components of natural colours, by normal draws with deviation `alpha`."""

    _keeps_pillow = True

    def __init__(self, alpha: float = 0.05) -> None:
        self.alpha = check.number("RandomLighting", "alpha", alpha, 0)

    def _apply(self, value: Picture) -> Picture:
        shift = _COMPONENTS @ _seeds.array_draws().normal(0, self.alpha, 3)
        if isinstance(value, np.ndarray) and value.dtype != np.uint8:
            return (value + shift).astype(value.dtype)
        table = np.clip(np.arange(256) + shift[:, None], 0, 255).round().astype(int).ravel().tolist()
        return _colour.on_colours(lambda image: image.convert("RGB").point(table), value)


class GaussianBlur(Transform):
    """Blurs with a kernel of odd (width, height). A `sigma` of 0 follows from the width, or in a pair its extent."""

    def __init__(self, kernel_size: Size, sigma: Range | None = None) -> None:
        self.kernel_size = _options.size("GaussianBlur", kernel_size, "kernel_size")
        if not all(extent % 2 for extent in self.kernel_size):
            raise ValueError(f"For 'GaussianBlur', 'kernel_size' must be odd, but got {kernel_size}.")
        given = _options.pair("GaussianBlur", "sigma", sigma) if isinstance(sigma, Sequence) else (sigma or 0,)
        deviations = [
            check.number("GaussianBlur", "sigma", deviation, 0) or 0.15 * extent + 0.35
            for deviation, extent in zip(given, self.kernel_size)
        ]
        self.sigma = deviations[0], deviations[-1]

    def _apply(self, value: Array) -> Array:
        across, down = self.sigma
        return _geometry.by_opencv(lambda image: cv2.GaussianBlur(image, self.kernel_size, across, sigmaY=down), value)
