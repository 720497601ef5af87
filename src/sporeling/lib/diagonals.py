"""Diagonals, triangles and bands of matrices."""

from __future__ import annotations

from math import prod

import numpy as np

from sporeling.base import check, dtypes, shapes
from sporeling.base.dtypes import DType
from sporeling.base.shapes import Shape
from sporeling.lib import gathering, joining, logic, views
from sporeling.lib.creation import as_tensor, astype, full, iota, scalar
from sporeling.lib.types import Scalar, T
from sporeling.runtime.composite import composite
from sporeling.runtime.core import seen_strides
from sporeling.runtime.viewing import repeatable

ALIGNMENTS = ("RIGHT_LEFT", "LEFT_RIGHT", "LEFT_LEFT", "RIGHT_RIGHT")
"""Where short diagonals lie in their rows: those above the main one, then those below it."""


def _offsets(op: str, shape: Shape) -> T:  # type: ignore[type-var]
    """Return which diagonal each cell of the last two axes is on: 0 for the main one, more above it."""
    if len(shape) < 2:
        raise ValueError(f"For '{op}', the input must have at least 2 dimensions, but got shape {shape}.")
    columns: T = iota(shape[-2:], 1, dtypes.int32)
    rows: T = iota(shape[-2:], 0, dtypes.int32)
    return columns - rows


def _length(rows: int, columns: int, offset: int) -> int:
    return max(min(rows + min(offset, 0), columns - max(offset, 0)), 0)


@composite()
def eye(rows: int, columns: int, dtype: DType, offset: int = 0) -> T:  # type: ignore[type-var]
    """Return a matrix with ones on one diagonal and zeros elsewhere."""
    offsets: T = _offsets("eye", (check.integer("eye", "n", rows, 0), check.integer("eye", "m", columns, 0)))
    return astype(logic.equal(offsets, offset), dtype)


@composite()
def tril(input: T, diagonal: int = 0) -> T:
    """Zero what lies above a diagonal of the last two axes."""
    offsets: T = _offsets("tril", input.shape)
    return logic.where(offsets <= check.integer("tril", "diagonal", diagonal), input, False)


@composite()
def triu(input: T, diagonal: int = 0) -> T:
    """Zero what lies below a diagonal of the last two axes."""
    offsets: T = _offsets("triu", input.shape)
    return logic.where(offsets >= check.integer("triu", "diagonal", diagonal), input, False)


@composite()
def _band_part(x: T, lower: T, upper: T) -> T:
    offsets: T = _offsets("matrix_band_part", x.shape)
    return logic.where(((lower < 0) | (offsets >= -lower)) & ((upper < 0) | (offsets <= upper)), x, False)


def band_part(x: T, lower: T | int, upper: T | int) -> T:
    """Keep so many diagonals below and above the main one, and zero the rest. A negative count keeps all."""
    counts: list[T] = [as_tensor(lower), as_tensor(upper)]
    for name, count in zip(("lower", "upper"), counts):
        check.dtype("matrix_band_part", name, count.dtype, dtypes.INDICES)
        check.rank("matrix_band_part", name, count.shape, 0)
    return _band_part(x, *counts)


def triangle_indices(op: str, rows: int, columns: int, offset: int, dtype: DType) -> T:  # type: ignore[type-var]
    """Return the rows and the columns of the cells that "tril" or "triu" keeps, in row-major order."""
    check.dtype(op, "dtype", dtype, dtypes.INTEGERS)
    sizes = check.integer(op, "row", rows, 0), check.integer(op, "offset", offset), check.integer(op, "col", columns, 0)
    return as_tensor(np.stack(np.tril_indices(*sizes) if op == "tril" else np.triu_indices(*sizes)), dtype)


@repeatable
def diagonal(input: T, offset: int = 0, dim1: int = 0, dim2: int = 1) -> T:
    """Replace two axes by a last one that holds a diagonal of theirs. It is a view if a reshape can join them."""
    shape = views.require_tensor("diagonal", "input", input).shape
    offset, dim1, dim2 = [check.integer("diagonal", *x) for x in (("offset", offset), ("dim1", dim1), ("dim2", dim2))]
    if len(shape) < 2:
        raise ValueError(f"For 'diagonal', 'input' must have at least 2 dimensions, but got shape {shape}.")
    first, second = check.axes("diagonal", "dim1 and dim2", (dim1, dim2), len(shape))
    steps = seen_strides(input)
    if steps[first] < steps[second]:  # The transposes have the same diagonals, and their axes join without a copy.
        first, second, offset = second, first, -offset
    order = (*[axis for axis in range(len(shape)) if axis not in (first, second)], first, second)
    start, step = max(offset, -offset * shape[second]), shape[second] + 1
    cells = slice(start, start + _length(shape[first], shape[second], offset) * step, step)
    matrices = input if order == shapes.row_major(len(shape)) else views.permute(input, order)
    return views.flatten(matrices, -2)[..., cells]


def _with_diagonal(matrices: T, values: T, offset: int) -> T:
    offsets: T = _offsets("diagonal", matrices.shape)
    before = max(offset, 0)
    if not values.shape[-1]:
        return matrices
    by_column = joining.pad_constant(values, [(before, matrices.shape[-1] - before - values.shape[-1])])
    return logic.where(logic.equal(offsets, offset), views.expand_dims(by_column, -2), matrices)


@composite()
def diagonal_scatter(input: T, src: T, offset: int = 0, dim1: int = 0, dim2: int = 1) -> T:
    """Return `input` with `src` where `diagonal` reads."""
    check.shape("diagonal_scatter", "src", src.shape, diagonal(input, offset, dim1, dim2).shape)
    matrices = views.moveaxis(input, (dim1, dim2), (-2, -1))
    return views.moveaxis(_with_diagonal(matrices, astype(src, input.dtype), offset), (-2, -1), (dim1, dim2))


@composite()
def diag_embed(input: T, offset: int = 0, dim1: int = -2, dim2: int = -1) -> T:
    """Put the last axis on a diagonal of square matrices of zeros, which lie along `dim1` and `dim2`."""
    if not input.ndim:
        raise ValueError("For 'diag_embed', 'input' must have at least one dimension.")
    side = input.shape[-1] + abs(check.integer("diag_embed", "offset", offset))
    zeros: T = full((*input.shape[:-1], side, side), 0, input.dtype)
    axes = check.axes("diag_embed", "dim1 and dim2", (dim1, dim2), zeros.ndim)
    return views.moveaxis(_with_diagonal(zeros, input, offset), (-2, -1), axes)


def diagflat(input: T, offset: int = 0) -> T:
    """Return a matrix of zeros with the flattened `input` on a diagonal."""
    return diag_embed(views.flatten(input), offset)


@composite()
def diag(input: T, offset: int = 0) -> T:
    """Return the matrix that has a vector on a diagonal, or a diagonal of a matrix."""
    check.rank("diag", "input", input.shape, 1, 2)
    return diag_embed(input, offset) if input.ndim == 1 else diagonal(input, offset)


@composite()
def tensor_diag(input: T) -> T:
    """Return a tensor of twice the rank that is `input[i]` at `[i, i]`, for any coordinates `i`, and else zero."""
    if not input.ndim:
        raise ValueError("For 'diag', 'input' must have at least one dimension.")
    return diagflat(input).reshaped(input.shape * 2)


@composite()
def tensor_diag_part(input_x: T) -> T:
    """Undo `tensor_diag`."""
    half = input_x.shape[: input_x.ndim // 2]
    if not half or input_x.shape != half * 2:
        raise ValueError(f"For 'DiagPart', the shape of 'input_x' must have two equal halves, but got {input_x.shape}.")
    return diagonal(input_x.reshaped((prod(half), prod(half)))).reshaped(half)


@composite()
def _fill_diagonal(input: T, value: T, wrap: bool) -> T:
    if input.ndim < 2 or (input.ndim > 2 and len(set(input.shape)) > 1):
        raise ValueError(
            f"For 'fill_diagonal', the input must be a matrix or have equal extents, but got shape {input.shape}."
        )
    first, *others = [iota(input.shape, axis) for axis in range(input.ndim)]  # type: ignore[var-annotated]
    if check.boolean("fill_diagonal", "wrap", wrap):
        first = first % (input.shape[1] + 1)
    is_on = logic.equal(first, others[0])
    for positions in others[1:]:
        is_on = is_on & logic.equal(first, positions)
    return logic.where(is_on, value, input)


def fill_diagonal(input: T, fill_value: T | Scalar, wrap: bool = False) -> T:
    """Return `input` with one value on its main diagonal. With `wrap`, that of a tall matrix starts over."""
    dtype = views.require_tensor("fill_diagonal", "input", input).dtype
    return _fill_diagonal(input, scalar("fill_diagonal", "fill_value", fill_value, dtype), wrap)


def _band(op: str, k: int | tuple[int, ...]) -> tuple[int, int]:
    ends = check.integers(op, "k", k)
    if len(ends) not in (1, 2) or ends[0] > ends[-1]:
        raise ValueError(f"For '{op}', 'k' must be a diagonal, or the lowest and the highest of a band, but got {k}.")
    return ends[0], ends[-1]


def _packing(op: str, shape: Shape, k: int | tuple[int, ...], align: str) -> np.ndarray[Shape, np.dtype[np.int64]]:
    """Return the flat cell of a matrix for each place in its packed band, or -1 for padding. The highest is first."""
    if len(shape) < 2:
        raise ValueError(f"For '{op}', the matrices must have at least 2 dimensions, but got shape {shape}.")
    (rows, columns), (low, high) = shape[-2:], _band(op, k)
    if (low and low <= -rows) or (high and high >= columns):
        raise ValueError(f"For '{op}', 'k' must name diagonals of shape {shape}, but got {k}.")
    above, below = check.choice(op, "align", align, ALIGNMENTS).split("_")
    offsets = np.arange(high, low - 1, -1)[:, None]
    lengths = np.minimum(rows + np.minimum(offsets, 0), columns - np.maximum(offsets, 0))
    is_right = np.where(offsets > 0, above == "RIGHT", below == "RIGHT")
    steps = np.arange(lengths.max()) - np.where(is_right, lengths.max() - lengths, 0)
    cells = np.where(
        (steps >= 0) & (steps < lengths), steps * (columns + 1) + np.maximum(offsets, -offsets * columns), -1
    )
    return cells[0] if low == high else cells


@composite()
def packed_band(x: T, k: int | tuple[int, ...], padding_value: T, align: str) -> T:
    """Return diagonal `k` of the last two axes, or a row for each of a band, padded to the longest."""
    cells: T = as_tensor(_packing("matrix_diag_part", x.shape, k, align))
    picked = gathering.pick(views.flatten(x, -2), logic.where(cells < 0, 0, cells), x.ndim - 2)
    return logic.where(cells < 0, scalar("matrix_diag_part", "padding_value", padding_value, x.dtype), picked)


@composite()
def with_packed_band(x: T, diagonals: T, k: int | tuple[int, ...], align: str, op: str = "matrix_set_diag") -> T:
    """Return `x` with `diagonals` where `packed_band` reads."""
    cells = _packing(op, x.shape, k, align)
    check.shape(op, "diagonal", diagonals.shape, x.shape[:-2] + cells.shape)
    check.same_dtype(op, x=x.dtype, diagonal=diagonals.dtype)
    places = np.full(prod(x.shape[-2:]), -1)
    places[cells[cells >= 0]] = np.flatnonzero(cells >= 0)
    sources: T = as_tensor(places.reshape(x.shape[-2:]))
    picked = gathering.pick(views.flatten(diagonals, x.ndim - 2), logic.where(sources < 0, 0, sources), x.ndim - 2)
    return logic.where(sources < 0, x, picked)


@composite()
def from_packed_band(x: T, k: int | tuple[int, ...], rows: int, columns: int, padding_value: T, align: str) -> T:
    """Return matrices of `padding_value` with the band `x`. Extents of -1 are the least that fit, square if both."""
    low, high = _band("matrix_diag", k)
    band_rank = 1 + (low < high)
    if x.ndim < band_rank:
        raise ValueError(f"For 'matrix_diag', 'x' must have at least {band_rank} dimensions, but got shape {x.shape}.")
    least = x.shape[-1] - min(high, 0), x.shape[-1] + max(low, 0)
    given = check.integer("matrix_diag", "num_rows", rows, -1), check.integer("matrix_diag", "num_cols", columns, -1)
    sides = (max(least),) * 2 if given == (-1, -1) else tuple([m if n < 0 else n for n, m in zip(given, least)])
    background = full(x.shape[:-band_rank] + sides, scalar("matrix_diag", "padding_value", padding_value, x.dtype))
    return with_packed_band(background, x, k, align, "matrix_diag")
