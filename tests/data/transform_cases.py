"""Deterministic transforms and their inputs.

`transforms.npz` holds what MindSpore 2.10.0 makes of them. Running this file with its Python writes that again.
"""

from pathlib import Path

import numpy as np
from PIL import Image

from mindspore.dataset import vision as v
from mindspore.dataset.vision import Border, Inter

RECORDED = Path(__file__).with_name("transforms.npz")
CORNERS, MOVED = [[0, 0], [22, 0], [22, 15], [0, 15]], [[2, 1], [21, 3], [19, 14], [0, 12]]
MEAN, STD = [120.0, 110.0, 100.0], [58.0, 57.0, 59.0]

BOTH = {
    "center-crop": lambda: v.CenterCrop((9, 12)),
    "center-crop-odd": lambda: v.CenterCrop((13, 16)),
    "center-crop-padding": lambda: v.CenterCrop((19, 28)),
    "pad": lambda: v.Pad((1, 2, 3, 4), (10, 20, 30)),
    "pad-pair-reflect": lambda: v.Pad((1, 2), padding_mode=Border.REFLECT),
    "pad-symmetric": lambda: v.Pad(2, padding_mode=Border.SYMMETRIC),
    "pad-edge": lambda: v.Pad(2, padding_mode=Border.EDGE),
    "whole-random-crop": lambda: v.RandomCrop((18, 25), 1, fill_value=7),
    "flip": lambda: v.RandomHorizontalFlip(1.0),
    "flip-vertical": lambda: v.RandomVerticalFlip(1.0),
    "resize-nearest": lambda: v.Resize((11, 30), Inter.NEAREST),
    "invert": v.Invert,
    "equalize": v.Equalize,
    "~resize-shorter": lambda: v.Resize(11),
    "~resize-larger": lambda: v.Resize((21, 30)),
    "~resize-cubic": lambda: v.Resize((11, 30), Inter.BICUBIC),
    "~brightness": lambda: v.AdjustBrightness(1.3),
    "~contrast": lambda: v.AdjustContrast(0.6),
    "~saturation": lambda: v.AdjustSaturation(1.7),
    "~hue": lambda: v.AdjustHue(0.2),
    "~hue-back": lambda: v.AdjustHue(-0.3),
    "~gamma": lambda: v.AdjustGamma(0.7, 0.9),
    "~auto-contrast": lambda: v.AutoContrast(5.0, [30]),
    "~fixed-color": lambda: v.RandomColor((0.5, 0.5)),
    "~fixed-sharpness": lambda: v.RandomSharpness((1.6, 1.6)),
    "fixed-rotation": lambda: v.RandomRotation((25, 25), fill_value=9),
    "~fixed-rotation-expanded": lambda: v.RandomRotation((25, 25), Inter.BILINEAR, True),
    "~fixed-affine": lambda: v.RandomAffine((20, 20), None, (1.2, 1.2), (8, 8, -5, -5), Inter.BILINEAR),
    "~perspective": lambda: v.Perspective(CORNERS, MOVED),
    "to-tensor": v.ToTensor,
}
ARRAYS = {
    "crop": lambda: v.Crop((2, 3), (7, 9)),
    "pad-to-size": lambda: v.PadToSize((19, 26)),
    "hwc2chw": v.HWC2CHW,
    "normalize": lambda: v.Normalize(MEAN, STD),
    "rescale": lambda: v.Rescale(1 / 255, -0.5),
    "posterize": lambda: v.Posterize(3),
    "solarize": lambda: v.Solarize((90, 170)),
    "erase": lambda: v.Erase(1, 2, 5, 6, (1, 2, 3)),
    "erase-across-the-edge": lambda: v.Erase(14, 20, 5, 6, 7),
    "solarize-equal-ends": lambda: v.Solarize((90, 90)),
    "~resized-crop-square": lambda: v.ResizedCrop(1, 2, 12, 15, 9),
    "~blur-one-sigma": lambda: v.GaussianBlur((3, 7), (1.0, 0)),
    "patches": lambda: v.SlicePatches(3, 2),
    "rotate": lambda: v.Rotate(-40, center=(5, 7)),
    "rotate-quarter": lambda: v.Rotate(90, expand=True),
    "affine-nearest": lambda: v.Affine(15, (0.1, -0.2), 0.9, (5, 10)),
    "~grey": lambda: v.ConvertColor(v.ConvertMode.COLOR_RGB2GRAY),
    "~resize-area": lambda: v.Resize((7, 10), Inter.AREA),
    "~resize-pilcubic": lambda: v.Resize((7, 30), Inter.PILCUBIC),
    "~resized-crop": lambda: v.ResizedCrop(1, 2, 12, 15, (9, 9)),
    "~fixed-color-adjust": lambda: v.RandomColorAdjust(contrast=(1.4, 1.4)),
    "~sharpness": lambda: v.AdjustSharpness(2.0),
    "~blur": lambda: v.GaussianBlur((3, 5)),
    "~blur-sigma": lambda: v.GaussianBlur(5, (0.8, 2.0)),
    "~rotate-cubic": lambda: v.Rotate(33, Inter.BICUBIC),
    "~affine": lambda: v.Affine(15, (0.1, -0.2), 0.9, (5, 10), Inter.BILINEAR, 50),
}
IMAGES = {
    "grayscale": lambda: v.Grayscale(3),
    "ten-crop": lambda: v.TenCrop((4, 6)),
    "resize-antialias": lambda: v.Resize(9, Inter.ANTIALIAS),
}
FOUR_CHANNELS = {
    "pad/rgba-image": lambda: v.Pad(1, (10, 20, 30)),
    "center-crop-padding/rgba-image": lambda: v.CenterCrop((19, 28)),
    "patches/rgba": lambda: v.SlicePatches(3, 2, fill_value=9),
}
CASES = {
    **FOUR_CHANNELS,
    "invert/float": v.Invert,
    **{f"{name}/array": make for name, make in {**BOTH, **ARRAYS}.items()},
    **{f"{name}/image": make for name, make in {**BOTH, **IMAGES}.items()},
}
"""A name that begins with "~" interpolates or blends, and may be off by one grey level."""


def result(name):
    pixels = np.random.RandomState(0).randint(20, 230, (16, 23, 3), np.uint8)
    pixels = np.dstack([pixels, pixels[::-1, :, 0]]) if name in FOUR_CHANNELS else pixels
    pixels = pixels.astype(np.float32) if name.endswith("/float") else pixels
    output = CASES[name]()(Image.fromarray(pixels) if name.endswith("image") else pixels)
    return np.array([np.asarray(part) for part in output]) if isinstance(output, tuple) else np.asarray(output)


if __name__ == "__main__":
    np.savez_compressed(RECORDED, **{name: result(name) for name in CASES})
