"""Diagonals, triangles and bands of matrices."""

from __future__ import annotations

from mindspore.common.tensor import Tensor
from mindspore.ops.functions import diagonals as functions
from mindspore.ops.primitive import Primitive
from sporeling.base import check, dtypes
from sporeling.base.dtypes import DType
from sporeling.lib import (
    diagonals,
)


class Diag(Primitive):
    """The class form of `ops.diag`."""

    __call__ = staticmethod(functions.diag)


class MatrixBandPart(Primitive):
    """The class form of `ops.matrix_band_part`."""

    __call__ = staticmethod(functions.matrix_band_part)


class DiagPart(Primitive):
    """Undoes `Diag`."""

    __call__ = staticmethod(diagonals.tensor_diag_part)


class Diagonal(Primitive):
    """The class form of `ops.diagonal`."""

    def __init__(self, offset: int = 0, dim1: int = 0, dim2: int = 1) -> None:
        self.offset, self.dim1, self.dim2 = check.integers(self.name, "offset, dim1 and dim2", (offset, dim1, dim2))

    def __call__(self, x: Tensor) -> Tensor:
        return diagonals.diagonal(x, self.offset, self.dim1, self.dim2)


class FillDiagonal(Primitive):
    """Returns its input with one value on the main diagonal. With `wrap`, that of a tall matrix starts over."""

    def __init__(self, fill_value: float, wrap: bool = False) -> None:
        self.fill_value, self.wrap = fill_value, check.boolean(self.name, "wrap", wrap)

    def __call__(self, input_x: Tensor) -> Tensor:
        return diagonals.fill_diagonal(input_x, self.fill_value, self.wrap)


class _Triangle(Primitive):
    def __init__(self, diagonal: int = 0) -> None:
        self.diagonal = check.integer(self.name, "diagonal", diagonal)


class Tril(_Triangle):
    """The class form of `ops.tril`."""

    def __call__(self, x: Tensor) -> Tensor:
        return diagonals.tril(x, self.diagonal)


class Triu(_Triangle):
    """The class form of `ops.triu`."""

    def __call__(self, input: Tensor) -> Tensor:
        return diagonals.triu(input, self.diagonal)


class _TriangleIndices(Primitive):
    def __init__(self, row: int, col: int, offset: int = 0, dtype: DType = dtypes.int32) -> None:
        self.row, self.col = check.integer(self.name, "row", row, 0), check.integer(self.name, "col", col, 0)
        self.offset, self.dtype = check.integer(self.name, "offset", offset), dtype


class TrilIndices(_TriangleIndices):
    """The class form of `ops.tril_indices`."""

    def __call__(self) -> Tensor:
        return functions.tril_indices(self.row, self.col, self.offset, dtype=self.dtype)


class TriuIndices(_TriangleIndices):
    """The class form of `ops.triu_indices`."""

    def __call__(self) -> Tensor:
        return functions.triu_indices(self.row, self.col, self.offset, dtype=self.dtype)


class _Aligned(Primitive):
    def __init__(self, align: str = "RIGHT_LEFT") -> None:
        self.align = check.choice(self.name, "align", align, diagonals.ALIGNMENTS)


class MatrixDiagV3(_Aligned):
    """The class form of `ops.matrix_diag`."""

    def __call__(self, x: Tensor, k: Tensor, num_rows: Tensor, num_cols: Tensor, padding_value: Tensor) -> Tensor:
        return functions.matrix_diag(x, k, num_rows, num_cols, padding_value, self.align)


class MatrixDiagPartV3(_Aligned):
    """The class form of `ops.matrix_diag_part`."""

    def __call__(self, x: Tensor, k: Tensor, padding_value: Tensor) -> Tensor:
        return functions.matrix_diag_part(x, k, padding_value, self.align)


class MatrixSetDiagV3(_Aligned):
    """The class form of `ops.matrix_set_diag`."""

    def __call__(self, x: Tensor, diagonal: Tensor, k: Tensor) -> Tensor:
        return functions.matrix_set_diag(x, diagonal, k, self.align)
