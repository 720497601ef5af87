"""Loss functions."""

from __future__ import annotations

from sporeling.base import check, dtypes, shapes
from sporeling.base.dtypes import FLOATS, REAL
from sporeling.lib import activations, gathering, reductions, views
from sporeling.lib.creation import astype, iota
from sporeling.lib.logic import equal, not_equal, where
from sporeling.lib.products import per_channel
from sporeling.lib.types import T
from sporeling.runtime.composite import composite

REDUCTIONS = ("none", "mean", "sum")


def reduce_loss(op: str, losses: T, reduction: str) -> T:
    """Apply a loss's `reduction` argument."""
    mode = check.choice(op, "reduction", reduction, REDUCTIONS)
    return losses if mode == "none" else reductions.mean(losses) if mode == "mean" else reductions.sum(losses)


@composite(accepts=REAL | dtypes.BOOL, promote=("input", "target"), inexact=True, widen=True)
def mse_loss(input: T, target: T, reduction: str = "mean") -> T:
    """Return the squared differences."""
    difference = input - target
    return reduce_loss("mse_loss", difference * difference, reduction)


def _class_axis(op: str, scores: T) -> int:
    if not scores.ndim:
        raise ValueError(f"For '{op}', the input must have at least one dimension.")
    return min(1, scores.ndim - 1)


def _weighted(op: str, scores: T, weight: T | None) -> T:
    return (
        scores
        if weight is None
        else scores * astype(per_channel(op, "weight", weight, scores, _class_axis(op, scores)), scores.dtype)
    )


@composite(accepts=FLOATS, widen=True)
def nll_loss(
    inputs: T,
    target: T,
    weight: T | None = None,
    ignore_index: int | None = -100,
    reduction: str = "mean",
    label_smoothing: float = 0.0,
    op: str = "nll_loss",
) -> T:
    """Return the negated log-probability of each `target` class. The mean is weighted, and skips `ignore_index`."""
    axis, smoothing = _class_axis(op, inputs), check.number(op, "label_smoothing", label_smoothing, 0, 1)
    check.dtype(op, "target", target.dtype, dtypes.INTEGERS)
    if inputs.ndim > 1 or target.size != 1:
        check.shape(op, "target", target.shape, inputs.shape[:axis] + inputs.shape[axis + 1 :])
    labels = astype(target, dtypes.int64).reshaped(shapes.replace(inputs.shape, axis, 1))
    counts = (
        labels == labels if ignore_index is None else not_equal(labels, check.integer(op, "ignore_index", ignore_index))
    )
    labels = gathering.checked(op, "target", where(counts, labels, 0), inputs.shape[axis], wrap=False)
    scores = _weighted(op, inputs, weight)
    classes: T = iota(inputs.shape, axis, dtypes.int32)
    # A selection, unlike a gather, has a gradient that fuses with that of the softmax.
    losses = -reductions.sum(where(astype(labels, dtypes.int32) == classes, scores, 0), axis, True)
    if smoothing:
        losses = (1 - smoothing) * losses - smoothing * reductions.mean(scores, axis, True)
    losses = views.squeeze(where(counts, losses, 0), axis)
    if check.choice(op, "reduction", reduction, REDUCTIONS) != "mean":
        return reduce_loss(op, losses, reduction)
    shares = counts if weight is None else where(counts, gathering.pick(weight, labels, 0), 0)
    return reductions.sum(losses) / reductions.sum(astype(shares, losses.dtype))


@composite(accepts=FLOATS, widen=True)
def cross_entropy(
    input: T,
    target: T,
    weight: T | None = None,
    ignore_index: int | None = -100,
    reduction: str = "mean",
    label_smoothing: float = 0.0,
    op: str = "cross_entropy",
) -> T:
    """Compare the softmax of `input` along axis 1 with `target`, which holds classes or probabilities."""
    axis = _class_axis(op, input)
    scores = activations.log_softmax(input, axis)
    if not target.dtype.is_float:
        return nll_loss(scores, target, weight, ignore_index, reduction, label_smoothing, op)
    check.shape(op, "target", target.shape, input.shape)
    smoothing = check.number(op, "label_smoothing", label_smoothing, 0, 1)
    shares = astype(target, input.dtype) * (1 - smoothing) + smoothing / max(input.shape[axis], 1)
    # A class that is ruled out by a logit of -inf, and has no share, costs nothing.
    scores = where(equal(shares, 0) & equal(scores, float("-inf")), 0, scores)
    return reduce_loss(op, -reductions.sum(_weighted(op, scores, weight) * shares, axis), reduction)
