"""Layers that pad. `padding` is one amount for all sides, or one for each; a negative amount crops."""

from __future__ import annotations

from collections.abc import Sequence

from mindspore._paths import offer
from mindspore.common.tensor import Tensor
from mindspore.nn.cell import Cell
from mindspore.nn.layer._padding import ConstantPad, EdgePad
from sporeling.base import check
from sporeling.lib import joining, padding, views

__getattr__ = offer(__name__, "mindspore.nn.layer", "mindspore._extended")


class Pad(Cell):
    """Pads every axis by a pair of amounts: with zeros, or with its mirror image as `ops.mirror_pad` does."""

    def __init__(self, paddings: Sequence[Sequence[int]], mode: str = "CONSTANT") -> None:
        super().__init__()
        self.mode = check.choice("Pad", "mode", mode, ("CONSTANT", "REFLECT", "SYMMETRIC"))
        self.paddings = tuple(joining.margin_pairs("Pad", "paddings", paddings, 0))

    def construct(self, x: Tensor) -> Tensor:
        check.rank("Pad", "x", views.require_tensor("Pad", "x", x).shape, len(self.paddings))
        return padding.pad(x, self.paddings, self.mode)


class ConstantPad1d(ConstantPad):
    """Pads the last axis with `value`: left and right."""

    _rank = 1


class ConstantPad2d(ConstantPad):
    """Pads the last two axes with `value`: left, right, top and bottom."""

    _rank = 2


class ConstantPad3d(ConstantPad):
    """Pads the last three axes with `value`: left, right, top, bottom, front and back."""

    _rank = 3


class ZeroPad1d(EdgePad):
    """Pads the last axis with zeros: left and right."""

    _rank, _mode = 1, "constant"


class ZeroPad2d(EdgePad):
    """Pads the last two axes with zeros: left, right, top and bottom."""

    _rank, _mode = 2, "constant"


class ZeroPad3d(EdgePad):
    """Pads the last three axes with zeros: left, right, top, bottom, front and back."""

    _rank, _mode = 3, "constant"


class ReflectionPad1d(EdgePad):
    """Pads the last axis by mirroring: left and right."""

    _rank, _mode = 1, "reflect"


class ReflectionPad2d(EdgePad):
    """Pads the last two axes by mirroring: left, right, top and bottom."""

    _rank, _mode = 2, "reflect"


class ReflectionPad3d(EdgePad):
    """Pads the last three axes by mirroring: left, right, top, bottom, front and back."""

    _rank, _mode = 3, "reflect"


class ReplicationPad1d(EdgePad):
    """Pads the last axis by repeating the edge: left and right."""

    _rank, _mode = 1, "replicate"


class ReplicationPad2d(EdgePad):
    """Pads the last two axes by repeating the edge: left, right, top and bottom."""

    _rank, _mode = 2, "replicate"


class ReplicationPad3d(EdgePad):
    """Pads the last three axes by repeating the edge: left, right, top, bottom, front and back."""

    _rank, _mode = 3, "replicate"
