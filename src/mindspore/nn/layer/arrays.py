"""Layers that wrap array operators, as programs for MindSpore 1 use them."""

from __future__ import annotations

from collections.abc import Sequence

from mindspore.common.tensor import Tensor
from mindspore.nn.cell import Cell
from sporeling.base import check, dtypes
from sporeling.lib import creation, diagonals, joining


class Range(Cell):
    """Returns `start`, `start + delta` and so on below `limit`, as int32 or float32. One bound alone is the limit."""

    def __init__(self, start: float, limit: float | None = None, delta: float = 1) -> None:
        super().__init__()
        self.start, self.limit = (0, start) if limit is None else (start, limit)
        self.delta = delta
        if not check.number("Range", "delta", delta):
            raise ValueError("For 'Range', 'delta' must not be 0.")

    def construct(self) -> Tensor:
        is_whole = all(isinstance(value, int) for value in (self.start, self.limit, self.delta))
        return creation.arange(self.start, self.limit, self.delta, dtypes.int32 if is_whole else dtypes.float32)


class Roll(Cell):
    """Shifts elements cyclically along the given axes."""

    def __init__(self, shift: int | Sequence[int], axis: int | Sequence[int]) -> None:
        super().__init__()
        self.shift, self.axis = check.integers("Roll", "shift", shift), check.integers("Roll", "axis", axis)

    def construct(self, input_x: Tensor) -> Tensor:
        return joining.roll(input_x, self.shift, self.axis)


class Tril(Cell):
    """Zeroes what lies above diagonal `k` of the last two axes."""

    def construct(self, x: Tensor, k: int = 0) -> Tensor:
        return diagonals.tril(x, k)


class Triu(Cell):
    """Zeroes what lies below diagonal `k` of the last two axes."""

    def construct(self, x: Tensor, k: int = 0) -> Tensor:
        return diagonals.triu(x, k)


class MatrixDiag(Cell):
    """Puts the last axis on the diagonals of square matrices of zeros."""

    def construct(self, input_x: Tensor) -> Tensor:
        return diagonals.diag_embed(input_x)


class MatrixDiagPart(Cell):
    """Returns the diagonals of the last two axes."""

    def construct(self, input_x: Tensor) -> Tensor:
        return diagonals.diagonal(input_x, 0, -2, -1)


class MatrixSetDiag(Cell):
    """Returns its input with other diagonals on the last two axes."""

    def construct(self, input_x: Tensor, diagonal: Tensor) -> Tensor:
        return diagonals.diagonal_scatter(input_x, diagonal, 0, -2, -1)
