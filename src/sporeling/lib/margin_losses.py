"""Distances and similarities, and the losses that ask for a margin between them."""

from __future__ import annotations

from sporeling.base import check, dtypes
from sporeling.base.dtypes import FLOATS, REAL
from sporeling.lib import activations, arithmetic, gathering, losses, pointwise_losses, reductions, views
from sporeling.lib.activations import relu
from sporeling.lib.creation import astype, iota
from sporeling.lib.elementary import sqrt
from sporeling.lib.linalg.norms import vector_norm
from sporeling.lib.logic import equal, where
from sporeling.lib.losses import reduce_loss
from sporeling.lib.types import T
from sporeling.runtime.composite import composite


@composite(accepts=FLOATS, promote=("x1", "x2"), widen=True)
def cosine_similarity(x1: T, x2: T, dim: int = 1, eps: float = 1e-8) -> T:
    """Return the cosine of the angle between vectors along `dim`. The product of their lengths is at least `eps`."""
    products = x1 * x2
    first, second = [vector_norm(views.broadcast_to(x, products.shape), 2, dim) for x in (x1, x2)]
    return reductions.sum(products, dim) / arithmetic.clamp(first * second, eps)


@composite(accepts=FLOATS, promote=("input1", "input2"), widen=True)
def cosine_embedding_loss(input1: T, input2: T, target: T, margin: float = 0.0, reduction: str = "mean") -> T:
    """Return `1 - cosine` of the rows where `target` is 1, and the cosine's excess over `margin` where it is -1."""
    op = "cosine_embedding_loss"
    check.rank(op, "input1", input1.shape, 1, 2)
    check.shape(op, "input2", input2.shape, input1.shape)
    first, second = [reductions.sum(x * x, -1) + 1e-12 for x in (input1, input2)]
    cosine = reductions.sum(input1 * input2, -1) / (sqrt(first) * sqrt(second))
    apart = relu(cosine - check.number(op, "margin", margin, -1, 1))
    return reduce_loss(op, where(equal(target, 1), 1 - cosine, where(equal(target, -1), apart, 0)), reduction)


@composite(accepts=REAL, promote=("input1", "input2"), inexact=True, widen=True)
def margin_ranking_loss(input1: T, input2: T, target: T, margin: float = 0.0, reduction: str = "mean") -> T:
    """Return how far `target * (input1 - input2)` falls short of `margin`."""
    op = "margin_ranking_loss"
    lead = astype(target, input1.dtype) * (input1 - input2)
    return reduce_loss(op, relu(check.number(op, "margin", margin) - lead), reduction)


@composite(accepts=FLOATS, widen=True)
def hinge_embedding_loss(inputs: T, targets: T, margin: float = 1.0, reduction: str = "mean") -> T:
    """Return the distances `inputs` where the target is 1, and their shortfall from `margin` where it is -1."""
    op = "hinge_embedding_loss"
    labels, apart = losses.paired(op, inputs, targets), relu(check.number(op, "margin", margin) - inputs)
    return reduce_loss(op, where(labels > 0, inputs, where(labels < 0, apart, 0)), reduction)


@composite(accepts=FLOATS, widen=True)
def soft_margin_loss(input: T, target: T, reduction: str = "mean") -> T:
    """Return `log(1 + exp(-target * input))`."""
    op = "soft_margin_loss"
    return reduce_loss(op, -activations.logsigmoid(losses.paired(op, input, target) * input), reduction)


@composite(accepts=FLOATS, widen=True)
def multilabel_soft_margin_loss(input: T, target: T, weight: T | None = None, reduction: str = "mean") -> T:
    """Return the binary cross entropy of the sigmoid of `input`, averaged over the classes on the last axis."""
    op = "multilabel_soft_margin_loss"
    check.rank(op, "input", input.shape, 1, 2)
    each = pointwise_losses.binary_cross_entropy_with_logits(input, target, weight, None, "none")
    return reduce_loss(op, reductions.mean(each, -1), reduction)


@composite(accepts=FLOATS, widen=True)
def multi_margin_loss(
    input: T, target: T, p: int = 1, margin: float = 1, weight: T | None = None, reduction: str = "mean"
) -> T:
    """Return the mean, over classes, of the power `p` of how far the target's lead falls short of `margin`."""
    op = "multi_margin_loss"
    check.rank(op, "input", input.shape, 2)
    check.number(op, "p", check.integer(op, "p", p), 1, 2)
    chosen = -views.expand_dims(losses.nll_loss(input, target, None, None, "none", 0.0, op), 1)
    shortfalls = relu(check.number(op, "margin", margin) - chosen + input) ** p
    each = reductions.mean(where(gathering.one_hot(target, input.shape[1], True, False), 0, shortfalls), 1)
    if weight is not None:
        check.shape(op, "weight", weight.shape, input.shape[1:])
        each = each * astype(gathering.take(weight, target, op=op), input.dtype)
    return reduce_loss(op, each, reduction)


@composite(accepts=FLOATS, widen=True)
def multilabel_margin_loss(input: T, target: T, reduction: str = "mean") -> tuple[T, T]:
    """Return how far each target class fails to lead each other class by 1, and int32 marks of the target classes.

    A row of `target` lists classes, up to its first negative entry.
    """
    op = "multilabel_margin_loss"
    check.rank(op, "input", input.shape, 1, 2)
    check.shape(op, "target", target.shape, input.shape)
    count = input.shape[-1]
    places: T = iota(target.shape, -1)
    is_listed = places < reductions.amin(where(target < 0, places, count), -1, True)
    classes = gathering.checked(op, "target", where(is_listed, target, 0), count, wrap=False)
    listed = is_listed[..., None]
    is_target = reductions.any(listed & gathering.one_hot(classes, count, True, False), -2)
    shortfalls = relu(1 - gathering.gather_elements(input, -1, classes)[..., None] + input[..., None, :])
    each = reductions.sum(where(listed & ~is_target[..., None, :], shortfalls, 0), (-2, -1)) / count
    return reduce_loss(op, each, reduction), astype(is_target, dtypes.int32)


@composite(accepts=FLOATS, promote=("near", "far", "margin"), widen=True)
def triplet_loss(near: T, far: T, margin: T | float, reduction: str) -> T:
    """Return how far the distance `far` fails to exceed `near` by `margin`."""
    return reduce_loss("triplet_margin_loss", relu(near - far + margin), reduction)


@composite(accepts=REAL, promote=("anchor", "positive", "negative"), inexact=True, widen=True)
def triplet_margin_loss(
    anchor: T,
    positive: T,
    negative: T,
    margin: T | float = 1.0,
    p: float = 2,
    eps: float = 1e-6,
    swap: bool = False,
    reduction: str = "mean",
) -> T:
    """Ask for `anchor` to be nearer to `positive` than to `negative` by `margin`, in the `p`-norm along axis 1.

    With `swap`, the negative's distance from the positive counts instead, where that is smaller.
    """
    op = "triplet_margin_loss"
    if not anchor.ndim == positive.ndim == negative.ndim > 0:
        raise ValueError(
            f"For '{op}', the inputs must have one rank, of at least 1,"
            f" but got shapes {anchor.shape}, {positive.shape} and {negative.shape}."
        )

    def distance(first: T, second: T) -> T:
        return vector_norm(
            first - second + check.number(op, "eps", eps), check.number(op, "p", p), min(1, anchor.ndim - 1)
        )

    far = distance(anchor, negative)
    if check.boolean(op, "swap", swap):
        far = arithmetic.minimum(far, distance(positive, negative))
    near = distance(anchor, positive)
    return triplet_loss(near, far, margin if isinstance(margin, int | float) else astype(margin, far.dtype), reduction)
