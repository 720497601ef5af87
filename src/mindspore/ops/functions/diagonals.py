"""Diagonals, triangles and bands of matrices."""

from __future__ import annotations

from collections.abc import Sequence

from mindspore._arguments import dtype_or, plain, renamed
from mindspore.common.tensor import Tensor
from sporeling.base import dtypes
from sporeling.base.dtypes import DType
from sporeling.lib import creation, diagonals, views
from sporeling.lib.types import Scalar

_Band = int | Sequence[int] | Tensor

diag = renamed(input_x="input")(diagonals.tensor_diag)
diag_embed = diagonals.diag_embed
diagflat = diagonals.diagflat
diagonal = diagonals.diagonal
diagonal_scatter = diagonals.diagonal_scatter
matrix_band_part = diagonals.band_part
tril = diagonals.tril
triu = diagonals.triu


def tril_indices(row: int, col: int, offset: int = 0, *, dtype: DType = dtypes.int64) -> Tensor:
    """Return the rows and the columns of the cells that `tril` keeps."""
    return diagonals.triangle_indices("tril", row, col, offset, dtype_or("tril_indices", dtype, dtypes.int64))


def triu_indices(row: int, col: int, offset: int = 0, *, dtype: DType = dtypes.int64) -> Tensor:
    """Return the rows and the columns of the cells that `triu` keeps."""
    return diagonals.triangle_indices("triu", row, col, offset, dtype_or("triu_indices", dtype, dtypes.int64))


def matrix_diag(
    x: Tensor,
    k: _Band = 0,
    num_rows: int | Tensor = -1,
    num_cols: int | Tensor = -1,
    padding_value: Scalar | Tensor = 0,
    align: str = "RIGHT_LEFT",
) -> Tensor:
    """Return matrices of `padding_value` that have `x` where `matrix_diag_part` reads. Extents of -1 just fit."""
    background: Tensor = creation.as_tensor(padding_value, views.require_tensor("matrix_diag", "x", x).dtype)
    return diagonals.from_packed_band(x, plain(k), int(num_rows), int(num_cols), background, align)


def matrix_diag_part(x: Tensor, k: _Band = 0, padding_value: Scalar | Tensor = 0, align: str = "RIGHT_LEFT") -> Tensor:
    """Return diagonal `k` of the last two axes; or for a pair, a row for each from the highest to the lowest.

    Short diagonals are padded. `align` says where they lie: those above the main one, then those below it.
    """
    background: Tensor = creation.as_tensor(padding_value, views.require_tensor("matrix_diag_part", "x", x).dtype)
    return diagonals.packed_band(x, plain(k), background, align)


def matrix_set_diag(x: Tensor, diagonal: Tensor, k: _Band = 0, align: str = "RIGHT_LEFT") -> Tensor:
    """Return `x` with `diagonal` where `matrix_diag_part` reads."""
    return diagonals.with_packed_band(x, diagonal, plain(k), align)
