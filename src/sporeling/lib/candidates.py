"""Classification against a sample of the classes."""

from __future__ import annotations

from collections.abc import Sequence

from sporeling.base import check, dtypes
from sporeling.base.dtypes import FLOATS
from sporeling.lib import activations, gathering, joining, products, reductions, views
from sporeling.lib.creation import astype
from sporeling.lib.elementary import log
from sporeling.lib.logic import where
from sporeling.lib.types import T
from sporeling.runtime.composite import composite


@composite(accepts=FLOATS, widen=True)
def sampled_softmax_loss(
    inputs: T, weights: T, biases: T, labels: T, sampled: Sequence[T], num_true: int, remove_hits: bool
) -> T:
    """Return each row's cross entropy among its true classes and the `sampled` ones, which come with expected counts.

    With `remove_hits`, a sampled class that is true of a row does not count against it.
    """
    op = "SampledSoftmaxLoss"
    check.rank(op, "logits", inputs.shape, 2)
    others, true_counts, other_counts = sampled
    true = views.reshape(labels, (len(inputs), num_true))

    def rows(table: T, classes: T) -> T:
        return astype(gathering.take(table, classes, op=op, wrap=False), inputs.dtype)

    hits = reductions.sum(inputs[:, None] * rows(weights, true), -1) + rows(biases, true) - log(true_counts)
    misses = products.dense(inputs, rows(weights, others), rows(biases, others)) - log(other_counts)
    if remove_hits:
        is_true = astype(true, dtypes.int64)[..., None] == astype(others, dtypes.int64)
        misses = where(reductions.any(is_true, 1), float("-inf"), misses)
    return -reductions.mean(activations.log_softmax(joining.concat([hits, misses], 1))[:, :num_true], 1)
