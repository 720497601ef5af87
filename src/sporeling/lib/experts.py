"""Mixtures of experts: grouping tokens by expert, a product for each group, and merging the results."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod

from sporeling.base import check, dtypes
from sporeling.lib import gathering, joining, products, reductions, sorting, views
from sporeling.lib.creation import astype
from sporeling.lib.types import T
from sporeling.runtime.composite import composite


@composite()
def grouped(tokens: T, experts: T, kept: int | None) -> tuple[T, T]:
    """Return a row for each choice of an expert, in the experts' order, and the int32 row that each choice went to."""
    op = "moe_token_permute"
    check.rank(op, "tokens", tokens.shape, 2)
    check.dtype(op, "indices", experts.dtype, dtypes.INTEGERS)
    check.shape(op, "indices", experts.shape, (len(tokens), *experts.shape[1:2]))
    order = sorting.argsort(views.flatten(experts))
    rows = gathering.pick(tokens, order[:kept] // prod(experts.shape[1:]), 0)
    return rows, astype(sorting.argsort(order), dtypes.int32)


@composite(accepts=dtypes.FLOATS, widen=True)
def merged(rows: T, places: T, shares: T | None) -> T:
    """Undo `grouped`; with `shares`, add each token's rows up in those proportions."""
    op = "moe_token_unpermute"
    check.rank(op, "permuted_tokens", rows.shape, 2)
    check.shape(op, "sorted_indices", places.shape, (len(rows) if shares is None else shares.size,))
    if shares is None:
        return gathering.take(rows, places, op=op, wrap=False)
    check.rank(op, "probs", shares.shape, 2)
    picked = gathering.take(rows, places.reshaped(shares.shape), op=op, wrap=False)
    return reductions.sum(picked * astype(shares, rows.dtype)[..., None], 1)


def product_by_group(x: T, weight: T, bias: T | None, counts: Sequence[int]) -> T:
    """Multiply each run of `counts` rows by its own matrix of `weight`, and add its own row of `bias`."""
    check.shape("gmm", "weight", weight.shape, (len(counts), *x.shape[1:], weight.shape[-1]))
    parts = [products.matmul(part, matrix) for part, matrix in zip(views.split(x, counts), views.unbind(weight))]
    return joining.concat(
        parts if bias is None else [part + row for part, row in zip(parts, views.unbind(bias), strict=True)]
    )
