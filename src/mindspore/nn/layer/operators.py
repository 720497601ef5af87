"""Layers that stand for one mathematical operator."""

from __future__ import annotations

from collections.abc import Sequence

from mindspore import ops
from mindspore._aliases import also_at
from mindspore._arguments import needs_tensors
from mindspore._paths import offer
from mindspore.common.tensor import Tensor
from mindspore.nn.cell import Cell
from sporeling.base import check, dtypes
from sporeling.lib import creation, diagonals, reductions
from sporeling.lib.types import Axes

__getattr__ = offer(__name__, "mindspore.nn.layer")
also_at(__name__, "mindspore.nn.layer", "math")


class _Reducing(Cell):
    def __init__(self, axis: Axes = None, keep_dims: bool | None = False) -> None:
        super().__init__()
        op = type(self).__name__
        self.axis = check.integers(op, "axis", () if axis is None else axis)
        self.keep_dims = keep_dims is not None and check.boolean(op, "keep_dims", keep_dims)


class Moments(_Reducing):
    """Takes the mean and the biased variance along `axis`, by default of the whole tensor."""

    def construct(self, x: Tensor) -> tuple[Tensor, Tensor]:
        return reductions.mean(x, self.axis, self.keep_dims), reductions.var(x, self.axis, 0, self.keep_dims)


class ReduceLogSumExp(_Reducing):
    """Takes `log(sum(exp(x)))` along `axis`, without overflow."""

    def construct(self, x: Tensor) -> Tensor:
        return reductions.logsumexp(x, self.axis, self.keep_dims)


class Range(Cell):
    """Returns `start`, `start + delta` and so on below `limit`. Without a limit, it counts from 0 to `start`."""

    def __init__(self, start: float, limit: float | None = None, delta: float = 1) -> None:
        super().__init__()
        first, stop = (0, start) if limit is None else (start, limit)
        is_whole = all(isinstance(value, int) for value in (first, stop, delta))
        self.values: Tensor = creation.arange(first, stop, delta, dtypes.int32 if is_whole else dtypes.float32)

    def construct(self) -> Tensor:
        return creation.copy(self.values)


class Roll(Cell):
    """Shifts elements along axes, bringing those that leave one end in at the other."""

    def __init__(self, shift: int | Sequence[int], axis: int | Sequence[int]) -> None:
        super().__init__()
        self.shift, self.axis = check.integers("Roll", "shift", shift), check.integers("Roll", "axis", axis)

    def construct(self, input_x: Tensor) -> Tensor:
        return ops.roll(input_x, self.shift, self.axis)


class Tril(Cell):
    """Zeroes the elements above diagonal `k` of each matrix."""

    def construct(self, x: Tensor, k: int = 0) -> Tensor:
        return diagonals.tril(x, k)


class Triu(Cell):
    """Zeroes the elements below diagonal `k` of each matrix."""

    def construct(self, x: Tensor, k: int = 0) -> Tensor:
        return diagonals.triu(x, k)


class MatrixDiag(Cell):
    """Makes a diagonal matrix of each vector."""

    def construct(self, input_x: Tensor) -> Tensor:
        return diagonals.diag_embed(input_x)


class MatrixDiagPart(Cell):
    """Takes the diagonal of each matrix."""

    def construct(self, input_x: Tensor) -> Tensor:
        return diagonals.diagonal(input_x, 0, -2, -1)


class MatrixSetDiag(Cell):
    """Replaces the diagonal of each matrix."""

    def construct(self, input_x: Tensor, diagonal: Tensor) -> Tensor:
        return diagonals.diagonal_scatter(input_x, diagonal, 0, -2, -1)


class LGamma(Cell):
    """Takes the logarithm of the gamma function's magnitude."""

    def construct(self, x: Tensor) -> Tensor:
        return ops.lgamma(x)


class DiGamma(Cell):
    """Takes the derivative of `LGamma`."""

    def construct(self, x: Tensor) -> Tensor:
        return ops.digamma(x)


class IGamma(Cell):
    """Takes the regularised lower incomplete gamma function."""

    def construct(self, a: Tensor, x: Tensor) -> Tensor:
        return ops.igamma(a, x)


class LBeta(Cell):
    """Takes the logarithm of the beta function."""

    @needs_tensors
    def construct(self, x: Tensor, y: Tensor) -> Tensor:
        # The three terms nearly cancel for large arguments.
        first, second = x.astype(dtypes.float64), y.astype(dtypes.float64)
        return (ops.lgamma(first) + ops.lgamma(second) - ops.lgamma(first + second)).astype(x.dtype)
