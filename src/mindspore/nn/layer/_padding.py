"""The bases of padding layers."""

from __future__ import annotations

from collections.abc import Sequence
from typing import ClassVar

from mindspore._arguments import renamed
from mindspore.common.tensor import Tensor
from mindspore.nn.cell import Cell
from sporeling.base import check
from sporeling.lib import padding as margins
from sporeling.lib.types import Scalar


class EdgePad(Cell):
    _rank: ClassVar[int]
    _mode: ClassVar[str]
    value: Scalar | None = None

    def __init__(self, padding: int | Sequence[int]) -> None:
        super().__init__()
        name = type(self).__name__
        amounts = check.integers(name, "padding", padding)
        self.padding = amounts if isinstance(padding, tuple | list) else amounts * 2 * self._rank
        self._margins = margins.last_axis_first(name, self.padding)
        if not (1 if self._mode == "constant" else self._rank) <= len(self._margins) <= self._rank:
            raise ValueError(f"For '{name}', 'padding' must be an int or {2 * self._rank} ints, but got {padding}.")

    @renamed(input="x")
    def construct(self, x: Tensor) -> Tensor:
        return margins.pad(x, self._margins, self._mode, self.value)


class ConstantPad(EdgePad):
    _mode = "constant"

    def __init__(self, padding: int | Sequence[int], value: Scalar) -> None:
        super().__init__(padding)
        check.number(type(self).__name__, "value", 0 if value != value or isinstance(value, bool) else value)
        self.value = value
