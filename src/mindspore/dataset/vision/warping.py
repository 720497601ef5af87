"""Transforms that turn, shear and tilt. Angles are in degrees, and points are (x, y)."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from PIL.Image import Image

from mindspore.dataset import _seeds
from mindspore.dataset.transforms._base import Transform
from mindspore.dataset.vision import _geometry, _options
from mindspore.dataset.vision._bases import Placed
from mindspore.dataset.vision._geometry import Picture
from mindspore.dataset.vision._options import Range, Size
from mindspore.dataset.vision.utils import Inter
from sporeling.base import check


class RandomRotation(Placed):
    """Turns anticlockwise by a random angle: within a pair of `degrees`, or up to one number either way.

    With `expand`, the result is large enough for the whole image.
    """

    def __init__(
        self,
        degrees: Range,
        resample: Inter = Inter.NEAREST,
        expand: bool = False,
        center: tuple[float, float] | None = None,
        fill_value: Size = 0,
    ) -> None:
        op = type(self).__name__
        self.degrees, self.resample = _options.interval(op, "degrees", degrees, centre=0), _options.inter(op, resample)
        self.expand = check.boolean(op, "expand", expand)
        self.center = None if center is None else _options.pair(op, "center", center)
        self.fill_value = _options.fill(op, fill_value)

    def _choose(self, height: int, width: int) -> float:
        return _seeds.draws().uniform(*self.degrees)

    def _use(self, image: Picture, choice: float) -> Picture:
        return _geometry.rotate(image, choice, self.resample, self.expand, self.center, self.fill_value)


class Rotate(RandomRotation):
    """Turns anticlockwise by one angle."""

    _keeps_pillow = False

    def __init__(
        self,
        degrees: float,
        resample: Inter = Inter.NEAREST,
        expand: bool = False,
        center: tuple[float, float] | None = None,
        fill_value: Size = 0,
    ) -> None:
        super().__init__((degrees, degrees), resample, expand, center, fill_value)

    def _choose(self, height: int, width: int) -> float:
        return self.degrees[0]


def _two_ranges(op: str, name: str, values: Sequence[float], limit: float) -> list[list[float]]:
    if len(values) not in (2, 4):
        raise TypeError(f"For '{op}', '{name}' must be 2 or 4 numbers, but got {values}.")
    return [[check.number(op, name, end, -limit, limit) for end in pair] for pair in (values[:2], values[2:] or (0, 0))]


class RandomAffine(Placed):
    """Shears, scales, turns and moves an image about its centre, each by a random amount.

    `translate` (as shares of the size) and `shear` are (least, most) along x, perhaps followed by the same along y.
    For a PIL image, as in MindSpore, `translate` is instead the reach either way along x and along y.
    """

    def __init__(
        self,
        degrees: Range,
        translate: Sequence[float] | None = None,
        scale: Sequence[float] | None = None,
        shear: Range | None = None,
        resample: Inter = Inter.NEAREST,
        fill_value: Size = 0,
    ) -> None:
        op = type(self).__name__
        self.degrees = _options.interval(op, "degrees", degrees, centre=0)
        self.translate = _two_ranges(op, "translate", translate or (0, 0), 1)
        self.scale = _options.interval(op, "scale", scale or (1, 1), 1e-9)
        self.shear = _two_ranges(
            op, "shear", shear if isinstance(shear, Sequence) else (-(shear or 0), shear or 0), 360
        )
        self.resample, self.fill_value = _options.inter(op, resample), _options.fill(op, fill_value)

    def _choose(self, height: int, width: int) -> tuple[Any, ...]:
        uniform = _seeds.draws().uniform
        places = uniform(0, 1), uniform(0, 1)
        return uniform(*self.degrees), places, uniform(*self.scale), [uniform(*angles) for angles in self.shear]

    def _use(self, image: Picture, choice: tuple[Any, ...]) -> Picture:
        (degrees, places, scale, shear), is_pillow = choice, isinstance(image, Image)
        ranges = [[-most, most] for most in self.translate[0]] if is_pillow else self.translate
        shares = [least + (most - least) * place for (least, most), place in zip(ranges, places)]
        moves = [share * extent for share, extent in zip(shares, _geometry.size(image)[::-1])]
        shift = list(map(round, moves)) if is_pillow else moves
        return _geometry.affine(image, degrees, shift, scale, shear, self.resample, self.fill_value)


class Affine(RandomAffine):
    """Like `RandomAffine`, by fixed amounts. `translate` and `shear` are (x, y)."""

    _keeps_pillow = False

    def __init__(
        self,
        degrees: float,
        translate: Sequence[float],
        scale: float,
        shear: Range,
        resample: Inter = Inter.NEAREST,
        fill_value: Size = 0,
    ) -> None:
        right, down = _options.pair("Affine", "translate", translate)
        across, along = _options.pair("Affine", "shear", shear if isinstance(shear, Sequence) else (shear, 0))
        moves, shears = (right, right, down, down), (across, across, along, along)
        super().__init__((degrees, degrees), moves, (scale, scale), shears, resample, fill_value)


class Perspective(Transform):
    """Warps so that four points move from `start_points` to `end_points`."""

    _keeps_pillow = True

    def __init__(
        self,
        start_points: Sequence[Sequence[int]],
        end_points: Sequence[Sequence[int]],
        interpolation: Inter = Inter.BILINEAR,
    ) -> None:
        for name, points in (("start_points", start_points), ("end_points", end_points)):
            if [len(check.integers("Perspective", name, point)) for point in points] != [2] * 4:
                raise TypeError(f"For 'Perspective', '{name}' must be four (x, y) pairs, but got {points}.")
        self.start_points, self.end_points = start_points, end_points
        self.interpolation = _options.inter("Perspective", interpolation)

    def _apply(self, value: Picture) -> Picture:
        return _geometry.perspective(value, self.start_points, self.end_points, self.interpolation)


class RandomPerspective(Placed):
    """With probability `prob`, moves each corner inwards by up to `distortion_scale` of half the size."""

    def __init__(self, distortion_scale: float = 0.5, prob: float = 0.5, interpolation: Inter = Inter.BICUBIC) -> None:
        op = "RandomPerspective"
        self.distortion_scale = check.number(op, "distortion_scale", distortion_scale, 0, 1)
        self.prob, self.interpolation = _options.chance(op, prob), _options.inter(op, interpolation)

    def _choose(self, height: int, width: int) -> Perspective | None:
        draws = _seeds.draws()
        if draws.random() >= self.prob:
            return None
        corners = [(0, 0), (width - 1, 0), (width - 1, height - 1), (0, height - 1)]
        reach = [int(extent / 2 * self.distortion_scale) for extent in (width, height)]
        moved = [[abs(at - draws.randint(0, most)) for at, most in zip(corner, reach)] for corner in corners]
        return Perspective(corners, moved, self.interpolation)

    def _use(self, image: Picture, choice: Perspective | None) -> Picture:
        return image if choice is None else choice._apply(image)
