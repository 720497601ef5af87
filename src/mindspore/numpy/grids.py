"""Arrays of coordinates."""

from __future__ import annotations

import math
from collections.abc import Sequence

from mindspore.common.tensor import Tensor
from mindspore.numpy._conversion import ArrayLike, DTypeLike, array_of, arrays_of, cast, sequence
from mindspore.numpy.array_creations import arange
from sporeling.base import check, dtypes
from sporeling.base.bounded import affordable
from sporeling.lib import diagonals, gathering, grids, joining, masking, views
from sporeling.lib.numeric import sampled
from sporeling.lib.sparse import coordinates


class _IndexingError(TypeError, ValueError):
    """MindSpore raises the first base class for an unknown `indexing`, and NumPy the second."""


def meshgrid(*xi: ArrayLike, sparse: bool = False, indexing: str = "xy") -> list[Tensor]:
    """Spread each array along its own axis of one grid; if `sparse`, its other axes have length 1."""
    if indexing not in ("xy", "ij"):
        raise _IndexingError(f"For 'meshgrid', 'indexing' must be 'xy' or 'ij', but got {indexing!r}.")
    vectors = [views.flatten(array_of(x)) for x in xi]
    spread = grids.meshgrid(vectors, indexing) if vectors else ()
    if not check.boolean("meshgrid", "sparse", sparse):
        return list(spread)
    is_swapped = indexing == "xy" and len(xi) > 1
    return [gathering.in_line(x, 1 - n if is_swapped and n < 2 else n, len(xi)) for n, x in enumerate(vectors)]


class _Grid:
    """Turns slices into coordinates. An imaginary step is a number of points, the last of which is the stop."""

    def __init__(self, sparse: bool) -> None:
        self.sparse = sparse

    def _points(self, key: slice) -> Tensor:
        if not isinstance(check.instance("mgrid", "key", key, slice).step, complex):
            return arange(key.start or 0, key.stop, key.step)
        start, stop = array_of([key.start or 0, key.stop], dtypes.float64)
        return sampled.linspace(start, stop, int(abs(key.step)), True, dtypes.float32, 0)[0]

    def __getitem__(self, keys: slice | tuple[slice, ...]) -> Tensor | list[Tensor]:
        if not isinstance(keys, tuple):
            return self._points(keys)
        axes = meshgrid(*arrays_of(map(self._points, keys)), sparse=self.sparse, indexing="ij")
        return axes if self.sparse else joining.stack(axes)


mgrid = _Grid(sparse=False)
ogrid = _Grid(sparse=True)


def indices(dimensions: Sequence[int], dtype: DTypeLike = dtypes.int32, sparse: bool = False) -> list[Tensor]:
    """Return each element's position along each axis of a shape."""
    if not isinstance(dimensions, tuple | list):
        raise TypeError(f"For 'indices', 'dimensions' must be a tuple or list, but got {dimensions!r}.")
    return meshgrid(*[arange(extent, dtype=dtype) for extent in dimensions], sparse=sparse, indexing="ij")


def ix_(*args: ArrayLike) -> tuple[Tensor, ...]:
    """Shape vectors of positions, or masks, so that together they index all their combinations."""
    vectors = [array_of(x) for x in args]
    for vector in vectors:
        check.rank("ix_", "args", vector.shape, 1)
    positions = [masking.nonzero(x) if x.dtype is dtypes.bool_ else x for x in vectors]
    return tuple(meshgrid(*positions, sparse=True, indexing="ij"))


def diag_indices(n: int, ndim: int = 2) -> tuple[Tensor, ...]:
    """Return the positions of the main diagonal along each of `ndim` axes."""
    count = check.integer("diag_indices", "n", n)
    return tuple([arange(count) for _ in range(affordable("diag_indices", "ndim", ndim))])


def _triangle(op: str, n: int, k: int, m: int | None) -> tuple[Tensor, ...]:
    table: Tensor = diagonals.triangle_indices(op, n, n if m is None else m, k, dtypes.int32)
    return tuple(table)


def tril_indices(n: int, k: int = 0, m: int | None = None) -> tuple[Tensor, ...]:
    """Return the rows and the columns of the cells on and below diagonal `k` of an `n` by `m` matrix."""
    return _triangle("tril", n, k, m)


def triu_indices(n: int, k: int = 0, m: int | None = None) -> tuple[Tensor, ...]:
    """Return the rows and the columns of the cells on and above diagonal `k` of an `n` by `m` matrix."""
    return _triangle("triu", n, k, m)


def tril_indices_from(arr: ArrayLike, k: int = 0) -> tuple[Tensor, ...]:
    """Return `tril_indices` for the shape of a matrix."""
    check.rank("tril_indices_from", "arr", shape := array_of(arr).shape, 2)
    return tril_indices(shape[0], k, shape[1])


def triu_indices_from(arr: ArrayLike, k: int = 0) -> tuple[Tensor, ...]:
    """Return `triu_indices` for the shape of a matrix."""
    check.rank("triu_indices_from", "arr", shape := array_of(arr).shape, 2)
    return triu_indices(shape[0], k, shape[1])


def _direction(op: str, order: str) -> int:
    return 1 if check.choice(op, "order", order, ("C", "F")) == "C" else -1


def unravel_index(indices: ArrayLike, shape: int | Sequence[int], order: str = "C") -> tuple[Tensor, ...]:
    """Turn flat positions into coordinates. With order "F", the first axis varies fastest."""
    step = _direction("unravel_index", order)
    return tuple(grids.unravel_index(array_of(indices), sequence(shape)[::step]))[::step]


def ravel_multi_index(
    multi_index: Tensor | Sequence[ArrayLike],
    dims: int | Sequence[int],
    mode: str | Sequence[str] = "clip",
    order: str = "C",
) -> Tensor:
    """Undo `unravel_index`. Coordinates out of range "raise", "wrap" or "clip", by one mode or by one for each axis."""
    op, extents, columns = "ravel_multi_index", sequence(dims), arrays_of(multi_index)
    modes, step = [mode] * len(extents) if isinstance(mode, str) else mode, _direction(op, order)
    if not len(columns) == len(modes) == len(extents):
        raise ValueError(f"For '{op}', 'multi_index' and 'mode' must have an entry for each of 'dims' {dims}.")
    places = [
        gathering.take_with_mode(arange(n, dtype=dtypes.int64), x, 0, how) for x, n, how in zip(columns, extents, modes)
    ]
    offsets = coordinates.ravel(op, places[::step], extents[::step])
    return cast(offsets, dtypes.int32) if math.prod(extents) < 2**31 else offsets
