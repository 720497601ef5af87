"""Losses that compare scores of classes with labels, and the squared difference."""

from __future__ import annotations

from sporeling.base import check, dtypes, shapes
from sporeling.base.dtypes import FLOATS, REAL
from sporeling.lib import activations, gathering, reductions, views
from sporeling.lib.creation import astype, full, iota
from sporeling.lib.elementary import exp
from sporeling.lib.logic import equal, not_equal, where
from sporeling.lib.products import per_channel
from sporeling.lib.types import Axes, T
from sporeling.prims.indexing import Gather
from sporeling.runtime.composite import composite, with_gradient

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


def paired(op: str, input: T, target: T) -> T:
    """Return `target`, which must be shaped as `input`, in the dtype of that."""
    check.shape(op, "target", target.shape, input.shape)
    return astype(target, input.dtype)


def _class_axis(op: str, scores: T) -> int:
    if not scores.ndim:
        raise ValueError(f"For '{op}', the input must have at least one dimension.")
    return min(1, scores.ndim - 1)


def _target_name(op: str) -> str:
    """Layers and operator classes call the classes `labels`, and functions call them `target`."""
    return "labels" if op[0].isupper() else "target"


def _weighted(op: str, scores: T, weight: T | None) -> T:
    return (
        scores
        if weight is None
        else scores * astype(per_channel(op, "weight", weight, scores, _class_axis(op, scores)), scores.dtype)
    )


def _picked_rule(grad: T, out: T, scores: T, labels: T, axis: int) -> tuple[T]:
    # A selection, unlike a scatter, fuses with the gradient of the softmax.
    classes: T = iota(scores.shape, axis, dtypes.int32)
    return (where(astype(labels, dtypes.int32) == classes, grad, 0),)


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
    check.dtype(op, _target_name(op), target.dtype, dtypes.INTEGERS)
    if inputs.ndim > 1 or target.size != 1:
        check.shape(op, _target_name(op), target.shape, inputs.shape[:axis] + inputs.shape[axis + 1 :])
    labels = astype(target, dtypes.int64).reshaped(shapes.replace(inputs.shape, axis, 1))
    counts = (
        labels == labels if ignore_index is None else not_equal(labels, check.integer(op, "ignore_index", ignore_index))
    )
    labels = gathering.checked(op, _target_name(op), where(counts, labels, 0), inputs.shape[axis], wrap=False)
    scores = _weighted(op, inputs, weight)
    losses = -with_gradient(Gather(axis)(scores, labels), _picked_rule, [scores, labels], axis)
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
    check.shape(op, _target_name(op), target.shape, input.shape)
    smoothing = check.number(op, "label_smoothing", label_smoothing, 0, 1)
    shares = astype(target, input.dtype) * (1 - smoothing) + smoothing / max(input.shape[axis], 1)
    # A class that is ruled out by a logit of -inf, and has no share, costs nothing.
    scores = where(equal(shares, 0) & equal(scores, float("-inf")), 0, scores)
    return reduce_loss(op, -reductions.sum(_weighted(op, scores, weight) * shares, axis), reduction)


@composite(accepts=FLOATS)
def nll_loss_and_weight(logits: T, labels: T, weight: T, ignore_index: int, reduction: str) -> tuple[T, T]:
    """Return `nll_loss`, and the sum of the weights of the labels that count."""
    unit_costs: T = full(logits.shape, -1, weight.dtype if weight.dtype.is_float else logits.dtype)
    total = nll_loss(unit_costs, labels, weight, ignore_index, "sum", 0.0, "NLLLoss")
    return nll_loss(logits, labels, weight, ignore_index, reduction, 0.0, "NLLLoss"), views.stop_gradient(total)


@composite(accepts=FLOATS, widen=True)
def cross_entropy_and_slope(logits: T, labels: T, sparse: bool, mean: bool, op: str) -> tuple[T, T]:
    """Return the cross entropy of each row, or their `mean`, and the softmax less the labels, scaled likewise."""
    check.rank(op, "logits", logits.shape, 2)
    shares = gathering.one_hot(labels, logits.shape[1]) if sparse else paired(op, logits, labels)
    losses = cross_entropy(logits, labels if sparse else shares, None, None, "mean" if mean else "none", 0.0, op)
    slope = activations.softmax(logits) - astype(shares, logits.dtype)
    return losses, slope / len(logits) if mean else slope


@composite(accepts=FLOATS, widen=True)
def focal_loss(logits: T, labels: T, weight: T | None, gamma: float, reduction: str) -> T:
    """Return the cross entropy along axis 1, scaled by `(1 - probability) ** gamma` and averaged over positions.

    Axis 1 of `labels` holds one class, or a share for each class.
    """
    op = "FocalLoss"
    if logits.ndim < 2 or labels.shape not in (logits.shape, shapes.replace(logits.shape, 1, 1)):
        raise ValueError(
            f"For '{op}', 'labels' must be shaped as 'logits' (batch, classes, ...), or have length 1 on axis 1,"
            f" but got {labels.shape} and {logits.shape}."
        )
    if logits.shape[1] < 2:
        raise ValueError(f"For '{op}', 'logits' must have at least 2 classes, but got shape {logits.shape}.")
    scores = activations.log_softmax(logits, 1)
    doubts = 1 - exp(scores)
    # For a gamma below 1 the power's slope is infinite at 0, where the loss is flat.
    terms = where(doubts > 0, doubts, 1) ** gamma * scores * (doubts > 0 if gamma else 1)
    if labels.shape[1] == 1:
        losses = nll_loss(terms, astype(views.squeeze(labels, 1), dtypes.int64), weight, None, "none", 0.0, op)
    else:
        losses = -_weighted(op, terms, weight) * astype(labels, logits.dtype)
    if logits.ndim > 2:
        losses = reductions.mean(losses, tuple(range(2 - logits.ndim, 0)))
    return reduce_loss(op, losses, reduction)


@composite(accepts=FLOATS, widen=True)
def dice_loss(logits: T, label: T, smooth: float, axis: Axes = None) -> T:
    """Return 1 less the Dice coefficient over `axis`. `smooth` is added to its denominator."""
    target = paired("DiceLoss", logits, label)
    sizes = reductions.sum(logits * logits + target * target, axis)
    return 1 - 2 * reductions.sum(logits * target, axis) / (sizes + smooth)
