"""Embedding tables beyond the plain lookup, and the bilinear layer."""

from __future__ import annotations

from sporeling.base import check, dtypes
from sporeling.base.dtypes import FLOATS, INTEGERS, NUMBERS
from sporeling.lib import arithmetic, gathering, normalizers, products, reductions, subscripts, views
from sporeling.lib.creation import astype, full, full_like
from sporeling.lib.logic import where
from sporeling.lib.types import T
from sporeling.runtime.composite import composite, with_gradient

COMBINATIONS = ("SUM", "MEAN", "MAX")


@composite()
def lookup_in_shard(input_params: T, input_indices: T, offset: T | int = 0) -> T:
    """Look rows up in a table whose first row has the id `offset`. An id outside the table gives zeros."""
    check.dtype("EmbeddingLookup", "input_indices", input_indices.dtype, INTEGERS)
    check.rank("EmbeddingLookup", "input_params", input_params.shape, max(input_params.ndim, 1))
    rows = astype(input_indices, dtypes.int64) - offset
    is_held = (rows >= 0) & (rows < len(input_params))
    found = gathering.take(input_params, where(is_held, rows, 0), op="EmbeddingLookup")
    return where(is_held.reshaped(rows.shape + (1,) * (input_params.ndim - 1)), found, full_like(found, 0))


@composite(accepts=FLOATS)
def _renormalized(weight: T, ids: T, max_norm: float, norm_type: float) -> T:
    rows = normalizers.limit_length(gathering.embedding(ids, weight), max_norm, -1, norm_type)
    return subscripts.put(weight, (0,), [ids], 0, rows)


def _shared_rule(grad: T, out: T, rows: T, counts: T) -> tuple[T]:
    return (grad / counts,)


@composite(accepts=FLOATS)
def _lookup_by_frequency(weight: T, ids: T, padding_idx: int | None) -> T:
    rows = gathering.embedding(ids, weight, padding_idx)
    zeros: T = full(len(weight), 0, dtypes.int32)
    counts = subscripts.put(zeros, (0,), [ids], 0, full_like(ids, 1, dtypes.int32), "add")
    return with_gradient(rows, _shared_rule, [rows, astype(gathering.take(counts, ids)[..., None], rows.dtype)])


def embedding(
    input: T,
    weight: T,
    padding_idx: int | None = None,
    max_norm: float | None = None,
    norm_type: float = 2.0,
    scale_grad_by_freq: bool = False,
) -> T:
    """Look rows of `weight` up. The row at `padding_idx` gets no gradient.

    Rows that are looked up and exceed `max_norm` are first scaled down, in place. With `scale_grad_by_freq`, a
    row's gradient is divided by how often it was looked up.
    """
    if max_norm is not None:
        limit, table = check.number("embedding", "max_norm", max_norm, 0, ends="(]"), views.stop_gradient(weight)
        subscripts.assign(table, _renormalized(table, input, limit, norm_type))
    if check.boolean("embedding", "scale_grad_by_freq", scale_grad_by_freq):
        return _lookup_by_frequency(weight, input, padding_idx)
    return gathering.embedding(input, weight, padding_idx)


@composite(accepts=FLOATS, widen=True)
def combine_fields(rows: T, weights: T, fields: T, count: int, combination: str) -> T:
    """Combine the weighted (batch, entries, width) `rows` within each of `count` fields. A weight of 0 is padding."""
    op = "MultiFieldEmbeddingLookup"
    check.shape(op, "input_values", weights.shape, rows.shape[:2])
    check.shape(op, "field_ids", fields.shape, rows.shape[:2])
    members = gathering.one_hot(gathering.checked(op, "field_ids", fields, count, False), count, True, False, 1)
    shares = where(members, astype(weights, rows.dtype)[:, None], 0)
    if combination == "MAX":
        counts = astype(shares, dtypes.bool_)[..., None]
        largest = reductions.amax(where(counts, shares[..., None] * rows[:, None], float("-inf")), 2)
        return where(reductions.any(counts, 2), largest, 0)
    sums = products.matmul(shares, rows)
    if combination == "SUM":
        return sums
    totals = reductions.sum(shares, 2, True)
    return sums / where(astype(totals, dtypes.bool_), totals, 1)


@composite(accepts=NUMBERS)
def bidense(input1: T, input2: T, weight: T, bias: T | None = None) -> T:
    """Return `input1 @ weight[k] @ input2 + bias[k]` for each `k`, over the inputs' last axes."""
    check.rank("bidense", "weight", weight.shape, 3)
    count, first, second = weight.shape
    check.shape("bidense", "input1", input1.shape, (*input1.shape[:-1], first))
    check.shape("bidense", "input2", input2.shape, (*input1.shape[:-1], second))
    pairs = arithmetic.mul(input1[..., None], input2[..., None, :])
    return products.dense(views.flatten(pairs, -2), weight.reshaped((count, first * second)), bias)
