"""Gathering, scattering, sorting and searching. Positions are int64."""

from __future__ import annotations

from mindspore._arguments import plain
from mindspore.common.tensor import Tensor
from mindspore.ops.functions import indexing as functions, sorting as searches
from sporeling.base import check
from sporeling.lib import gathering, masking, scattering, sets, sorting
from sporeling.lib.types import Scalar

gather = gathering.gather_elements
index_add = scattering.index_add
masked_select = masking.masked_select
nonzero = functions.nonzero
searchsorted = searches.searchsorted
take = functions.take
unique_consecutive = searches.unique_consecutive


def index_select(input: Tensor, dim: int, index: Tensor) -> Tensor:
    """Keep the slices of one axis that the vector `index` lists."""
    return gathering.index_select(input, dim, index)


def scatter(input: Tensor, dim: int, index: Tensor, src: Tensor | Scalar) -> Tensor:
    """Overwrite the elements that `gather` would read, in a copy."""
    return scattering.scatter(input, dim, index, src)


def scatter_add(input: Tensor, dim: int, index: Tensor, src: Tensor) -> Tensor:
    """Add to the elements that `gather` would read, in a copy."""
    return scattering.scatter(input, dim, index, src, "add")


def sort(input: Tensor, dim: int = -1, descending: bool = False, stable: bool = False) -> tuple[Tensor, Tensor]:
    """Return the elements in order along an axis, and the positions that they had. The sort is always stable."""
    return sorting.sort(input, dim, descending)


def argsort(input: Tensor, dim: int = -1, descending: bool = False, stable: bool = False) -> Tensor:
    """Return the positions that would sort an axis. The sort is always stable."""
    return sorting.argsort(input, dim, descending)


def topk(input: Tensor, k: int, dim: int = -1, largest: bool = True, sorted: bool = True) -> tuple[Tensor, Tensor]:
    """Return the `k` greatest or least elements along an axis in order, and their positions."""
    return sorting.topk(input, check.integer("topk", "k", plain(k), 0), dim, largest)


def kthvalue(input: Tensor, k: int, dim: int = -1, keepdim: bool = False) -> tuple[Tensor, Tensor]:
    """Return the `k`th least element along an axis, counting from 1, and its position."""
    return sorting.kthvalue(input, k, dim, keepdim)


def unique(
    input: Tensor,
    sorted: bool = True,
    return_inverse: bool = False,
    return_counts: bool = False,
    dim: int | None = None,
) -> Tensor | tuple[Tensor, ...]:
    """Return the distinct elements or slices in order; on request also each one's place there, and their counts."""
    return sets.unique(input, True, dim).chosen(return_inverse, return_counts)
