"""Losses over all alignments of a sequence with its labels, and greedy decoding.

The recursions run in NumPy, in double precision, one time step at a time for the whole batch.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from sporeling.base import check, dtypes
from sporeling.base.dtypes import FLOATS, INTEGERS
from sporeling.ir.graph import Array, Spec
from sporeling.lib import activations, arithmetic, losses, reductions, views
from sporeling.lib.creation import as_tensor, astype
from sporeling.lib.elementary import exp
from sporeling.lib.errors import MismatchError
from sporeling.lib.host import host_call
from sporeling.lib.logic import where
from sporeling.lib.types import T
from sporeling.runtime import exchange
from sporeling.runtime.composite import composite, with_gradient


def _require_within(op: str, name: str, values: Array, low: int, high: int) -> None:
    if (wrong := values[(values < low) | (values > high)]).size:
        raise MismatchError(f"For '{op}', every element of '{name}' must be in [{low}, {high}], but got {wrong[0]}.")


def _listed(lengths: Array, width: int) -> Array:
    return np.arange(width) < lengths[:, None]


def _padded(op: str, values: Array, lengths: Array) -> Array:
    """Cut the concatenated labels into rows."""
    if lengths.sum() != len(values):
        raise MismatchError(f"For '{op}', the target lengths must add up to {len(values)}, but got {lengths.tolist()}.")
    rows = np.zeros((len(lengths), lengths.max(initial=0)), np.int64)
    rows[_listed(lengths, rows.shape[1])] = values
    return rows


def _sweep(scores: Array, first: Array, stays: Array, skips: Array, lengths: Array, order: range) -> Array:
    """Return the log-probability of entering each state at each step, going from lower states to higher ones."""
    entering, held = np.full(scores.shape, -np.inf), np.full((len(first), first.shape[1] + 2), -np.inf)
    starts = lengths - 1 if order.step < 0 else np.zeros_like(lengths)
    for step in order:
        moved = np.logaddexp(np.logaddexp(held[:, 2:] + stays, held[:, 1:-1]), held[:, :-2] + skips)
        entering[step] = np.where(starts[:, None] == step, first, moved)
        entering[step, step >= lengths] = -np.inf
        held[:, 2:] = entering[step] + scores[step]
    return entering


def _lattice(
    log_probs: Array, labels: Array, steps: Array, counts: Array, blank: int, merge: bool
) -> tuple[Array, ...]:
    """Return the losses, the forward variables, and each class's share of the alignments at each step."""
    (time, batch, classes), places = log_probs.shape, np.arange(2 * labels.shape[1] + 1)
    states = np.full((batch, len(places)), blank)
    states[:, 1::2] = np.where(_listed(counts, labels.shape[1]), labels, blank)
    is_used = places <= 2 * counts[:, None]
    scores = np.where(is_used, np.take_along_axis(log_probs, states[None], 2).astype(np.float64), -np.inf)

    def sweep(states: Array, scores: Array, first: Array, order: range) -> Array:
        may_skip = (places % 2 == 1) & ((states != np.roll(states, 2, 1)) | (not merge))
        return _sweep(
            scores, np.log(first), np.log(1.0 * (merge | (places % 2 == 0))), np.log(1.0 * may_skip), steps, order
        )

    with np.errstate(all="ignore"):
        is_final = 1.0 * (is_used & (places >= 2 * counts[:, None] - 1))
        forward = sweep(states, scores, 1.0 * (is_used & (places < 2)), range(time)) + scores
        backward = sweep(states[:, ::-1], scores[..., ::-1], is_final[:, ::-1], range(time)[::-1])[..., ::-1]
        paths = forward + backward
        total = np.where(steps > 0, np.logaddexp.reduce(paths[0], 1), np.log(1.0 * (counts == 0)))
        weights = np.where(np.isneginf(total)[:, None], 0, np.exp(paths - total[:, None]))
    cells = np.arange(time * batch).reshape(time, batch, 1) * classes + states
    shares = np.bincount(cells.ravel(), weights.ravel(), log_probs.size).reshape(log_probs.shape)
    return -total, forward.transpose(1, 0, 2), shares


def _dense_lattice(log_probs: Array, targets: Array, steps: Array, counts: Array, blank: int) -> tuple[Array, ...]:
    op = "CTCLoss"
    _require_within(op, "input_lengths", steps, 0, len(log_probs))
    _require_within(op, "target_lengths", counts, 0, targets.shape[-1])
    labels = targets if targets.ndim == 2 else _padded(op, targets, counts)
    _require_within(op, "targets", labels[_listed(counts, labels.shape[1])], 0, log_probs.shape[2] - 1)
    costs, forward, shares = _lattice(log_probs, labels, steps, counts, blank, True)
    spare = 2 * (targets.shape[-1] - labels.shape[1])
    return costs, np.pad(forward, [(0, 0), (0, 0), (0, spare)], constant_values=-np.inf), shares


def _no_rule(grad: T, out: T, scores: T) -> tuple[T]:
    raise NotImplementedError("The CTC and transducer losses have no second derivative.")


def _rule(grad: T, out: T, scores: T, shares: T, batch_axis: int) -> tuple[T]:
    shares = with_gradient(shares, _no_rule, [scores])
    return (-grad.reshaped((len(grad), *[1] * (shares.ndim - batch_axis - 1))) * shares,)


def _per_sequence(op: str, batch: int, **lengths: T) -> None:
    for name, value in lengths.items():
        check.dtype(op, name, value.dtype, INTEGERS)
        check.shape(op, name, value.shape, (batch,))


def _require_steps(op: str, name: str, scores: T) -> None:
    check.rank(op, name, scores.shape, 3)
    if not len(scores):
        raise ValueError(f"For '{op}', '{name}' must have at least one time step, but got shape {scores.shape}.")


def _aligned(log_probs: T, targets: T, steps: T, counts: T, blank: int) -> list[T]:
    op = "CTCLoss"
    _require_steps(op, "log_probs", log_probs)
    time, batch, classes = log_probs.shape
    check.number(op, "blank", check.integer(op, "blank", blank), 0, classes - 1)
    check.dtype(op, "targets", targets.dtype, INTEGERS)
    check.shape(op, "targets", targets.shape, (batch, *targets.shape[-1:])[targets.ndim == 1 :])
    _per_sequence(op, batch, input_lengths=steps, target_lengths=counts)
    shapes = (batch,), (batch, time, 2 * targets.shape[-1] + 1), log_probs.shape
    operands = [views.stop_gradient(log_probs), *[astype(x, dtypes.int64) for x in (targets, steps, counts)]]
    return host_call(_dense_lattice, operands, [Spec(shape, log_probs.dtype) for shape in shapes], blank)


@composite(accepts=FLOATS, widen=True)
def _ctc_loss(
    log_probs: T, targets: T, steps: T, counts: T, blank: int, reduction: str, zero_infinity: bool
) -> tuple[T, T]:
    if log_probs.ndim == 2:
        batched = log_probs[:, None], views.reshape(targets, (1, -1)), views.flatten(steps), views.flatten(counts)
        loss, forward = _ctc_loss(*batched, blank, reduction, zero_infinity)
        return loss.reshaped(()), forward[0]
    costs, forward, shares = _aligned(log_probs, targets, steps, counts, blank)
    costs = with_gradient(costs, _rule, [log_probs, shares], 1)
    if check.boolean("CTCLoss", "zero_infinity", zero_infinity):
        costs = where(costs >= np.inf, 0, costs)
    if check.choice("CTCLoss", "reduction", reduction, losses.REDUCTIONS) == "mean":
        costs = costs / arithmetic.clamp(astype(counts, costs.dtype), 1)
    return losses.reduce_loss("CTCLoss", costs, reduction), forward


def ctc_loss(
    log_probs: T,
    targets: T,
    input_lengths: Any,
    target_lengths: Any,
    blank: int = 0,
    reduction: str = "mean",
    zero_infinity: bool = False,
) -> tuple[T, T]:
    """Return the connectionist temporal classification loss of (time, batch, classes), and its forward variables.

    `targets` are padded rows, or concatenated. The mean first divides each loss by its target's length.
    """
    steps: T = as_tensor(input_lengths)
    return _ctc_loss(log_probs, targets, steps, as_tensor(target_lengths), blank, reduction, zero_infinity)


def _slope(log_probs: T, shares: T) -> T:
    """Return the gradient of a loss for the logits. Steps that no alignment uses have none."""
    return exp(log_probs) * reductions.sum(shares, -1, True) - shares


@composite(accepts=FLOATS, widen=True)
def ctc_logits_gradient(log_probs: T, grad: T, targets: T, steps: T, counts: T, blank: int) -> T:
    """Return the gradient of the unreduced `ctc_loss` for the logits whose log-softmax is `log_probs`."""
    return _slope(log_probs, _aligned(log_probs, targets, steps, counts, blank)[2]) * grad[:, None]


def _sparse_lattice(
    log_probs: Array, places: Array, values: Array, steps: Array, collapse: bool, merge: bool, forgive: bool
) -> tuple[Array, ...]:
    op, (time, batch, classes) = "CTCLoss", log_probs.shape
    _require_within(op, "sequence_length", steps, 0, time)
    _require_within(op, "labels_indices", places[:, 0], 0, batch - 1)
    _require_within(op, "labels_values", values, 0, classes - 1)
    order = np.lexsort(places.T[::-1])
    rows, values = places[order, 0], values[order]
    is_kept = values != classes - 1
    if collapse:
        is_kept[1:] &= (values[1:] != values[:-1]) | (rows[1:] != rows[:-1])
    counts = np.bincount(rows[is_kept], minlength=batch)
    if (counts > steps).any() and not forgive:
        raise MismatchError(f"For '{op}', labels of lengths {counts.tolist()} need more steps than {steps.tolist()}.")
    costs, _, shares = _lattice(log_probs, _padded(op, values[is_kept], counts), steps, counts, classes - 1, merge)
    return np.where(counts > steps, 0, costs), shares


@composite(accepts=FLOATS, widen=True)
def sparse_ctc_loss(x: T, places: T, values: T, steps: T, collapse: bool, merge: bool, forgive: bool) -> tuple[T, T]:
    """Return the CTC loss of logits whose last class is the blank, and its gradient. Labels are (sequence, time) pairs.

    `collapse` joins repeated labels first, `merge` lets a label last several steps, and `forgive` gives a loss of 0
    to a sequence with more labels than steps.
    """
    op = "CTCLoss"
    _require_steps(op, "x", x)
    check.shape(op, "labels_indices", places.shape, (values.size, 2))
    _per_sequence(op, values.size, labels_values=values)
    _per_sequence(op, x.shape[1], sequence_length=steps)
    log_probs, results = activations.log_softmax(x), [Spec(x.shape[1:2], x.dtype), Spec(x.shape, x.dtype)]
    operands = [views.stop_gradient(log_probs), places, values, steps]
    costs, shares = host_call(_sparse_lattice, operands, results, collapse, merge, forgive)
    return with_gradient(costs, _rule, [log_probs, shares], 1), _slope(log_probs, shares)


def greedy_decode(inputs: T, sequence_length: T, merge_repeated: bool = True) -> tuple[T, T, T, T]:
    """Take the best class at each step of (time, batch, classes), and drop the blanks, which are the last class.

    Return the positions, values and shape of the sparse result, and the negated sum of each sequence's best scores.
    """
    op = "CTCGreedyDecoder"
    _require_steps(op, "inputs", views.require_tensor(op, "inputs", inputs))
    time, batch, classes = inputs.shape
    _per_sequence(op, batch, sequence_length=views.require_tensor(op, "sequence_length", sequence_length))
    scores, best = reductions.extreme(inputs, "argmax", 2)
    steps, labels = exchange.peek(sequence_length), exchange.peek(best).T
    _require_within(op, "sequence_length", steps, 0, time)
    is_kept = _listed(steps, time) & (labels != classes - 1)
    if check.boolean(op, "merge_repeated", merge_repeated):
        is_kept[:, 1:] &= labels[:, 1:] != labels[:, :-1]
    counts = is_kept.sum(1)
    width = counts.max(initial=0)
    costs = -reductions.sum(where(as_tensor(_listed(steps, time).T), scores, 0), 0)[:, None]
    places, shape = np.argwhere(_listed(counts, width)), np.array([batch, width])
    return as_tensor(places), as_tensor(labels[is_kept]), as_tensor(shape), costs


def _transducer_sweep(blanks: Array, emits: Array) -> Array:
    """Return the log-probability of reaching each (step, labels emitted) from the first corner."""
    reached, entering = np.empty(blanks.shape), np.where(np.arange(blanks.shape[1]), -np.inf, 0)
    for step in range(len(blanks)):
        climbed = np.concatenate([[0], np.cumsum(emits[step])])
        reached[step] = np.logaddexp.accumulate(entering - climbed) + climbed
        entering = reached[step] + blanks[step]
    return reached


def _transducer(log_probs: Array, labels: Array, steps: Array, counts: Array, blank: int) -> tuple[Array, Array]:
    op = "RNNTLoss"
    _require_within(op, "input_lengths", steps, 1, log_probs.shape[1])
    _require_within(op, "label_lengths", counts, 0, labels.shape[1])
    _require_within(op, "labels", labels[_listed(counts, labels.shape[1])], 0, log_probs.shape[3] - 1)
    costs, shares = np.empty(len(steps)), np.zeros(log_probs.shape)
    for sample, (time, count) in enumerate(zip(steps, counts)):
        scores, emitted = (
            log_probs[sample, :time].astype(np.float64),
            np.s_[:, np.arange(count), labels[sample, :count]],
        )
        blanks, emits = scores[:, : count + 1, blank], scores[emitted]
        before = _transducer_sweep(blanks, emits)
        after = _transducer_sweep(np.roll(blanks, 1, 0)[::-1, ::-1], emits[::-1, ::-1])[::-1, ::-1] + blanks[-1, -1]
        ending = np.where(np.arange(count + 1) == count, 0, -np.inf)
        costs[sample] = -after[0, 0]
        shares[sample, :time, : count + 1, blank] = np.exp(
            before + blanks + np.vstack([after[1:], ending]) - after[0, 0]
        )
        shares[sample, :time][emitted] += np.exp(before[:, :-1] + emits + after[:, 1:] - after[0, 0])
    return costs, shares


@composite(accepts=FLOATS, widen=True)
def rnnt_loss(acts: T, labels: T, input_lengths: T, label_lengths: T, blank: int) -> tuple[T, T]:
    """Return the transducer loss of (batch, time, labels + 1, classes) logits, and its gradient."""
    op = "RNNTLoss"
    check.rank(op, "acts", acts.shape, 4)
    check.shape(op, "labels", labels.shape, (len(acts), acts.shape[2] - 1))
    check.number(op, "blank_label", blank, 0, acts.shape[3] - 1)
    _per_sequence(op, len(acts), input_lengths=input_lengths, label_lengths=label_lengths)
    log_probs, results = activations.log_softmax(acts), [Spec(acts.shape[:1], acts.dtype), Spec(acts.shape, acts.dtype)]
    operands = [views.stop_gradient(log_probs), labels, input_lengths, label_lengths]
    costs, shares = host_call(_transducer, operands, results, blank)
    return with_gradient(costs, _rule, [log_probs, shares], 0), _slope(log_probs, shares)
