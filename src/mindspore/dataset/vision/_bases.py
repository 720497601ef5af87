"""Bases of image transforms."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from mindspore.dataset import _seeds
from mindspore.dataset.transforms._base import Transform
from mindspore.dataset.vision import _geometry, _options
from mindspore.dataset.vision._geometry import Picture


class Placed(Transform):
    """A transform that chooses its geometry from the image's size. Several columns share one choice."""

    _keeps_pillow = True
    _crops_first = False
    """Whether it can take a JPEG that is yet to be decoded."""

    def _choose(self, height: int, width: int) -> Any:
        raise NotImplementedError

    def _use(self, image: Picture, choice: Any) -> Picture:
        raise NotImplementedError

    def _apply(self, value: Picture) -> Picture:
        return self._use(value, self._choose(*_geometry.size(value)))

    def _on_row(self, *values: Picture) -> Sequence[Picture]:
        sizes = list(map(_geometry.size, values))
        if len(set(sizes)) > 1:
            raise RuntimeError(f"For '{type(self).__name__}', the images of a row must have one size, but got {sizes}.")
        choice = self._choose(*sizes[0])
        return [self._use(value, choice) for value in values]


class Sometimes(Transform):
    """Applies another transform with probability `prob`. Several columns share one draw."""

    def __init__(self, transform: Transform, prob: float) -> None:
        self._transform, self.prob = transform, _options.chance(type(self).__name__, prob)

    def _apply(self, value: Picture) -> Picture:
        return self._transform._apply(value) if _seeds.draws().random() < self.prob else value

    def _on_row(self, *values: Picture) -> Sequence[Picture]:
        return self._transform._on_row(*values) if _seeds.draws().random() < self.prob else values
