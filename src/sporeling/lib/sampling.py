"""Random choices: permutations, weighted classes, marked positions and candidates for sampled losses."""

from __future__ import annotations

import numpy as np

from sporeling.base import check, dtypes
from sporeling.base.dtypes import DType
from sporeling.ir.graph import Array, Spec
from sporeling.lib import cumulative, elementary, gathering, logic, random, reductions, sorting, views
from sporeling.lib.creation import as_tensor, astype
from sporeling.lib.distributions import numpy_generator
from sporeling.lib.host import host_call
from sporeling.lib.types import T
from sporeling.prims.indexing import Require
from sporeling.runtime import exchange
from sporeling.runtime.composite import composite


def _permutation(key: Array, count: int) -> Array:
    return numpy_generator(key).permutation(count)


@composite()
def permutation(key: T, n: int, dtype: DType = dtypes.int64) -> T:
    """Return the numbers below `n` in a random order."""
    count = check.integer("randperm", "n", n, 0)
    check.dtype("randperm", "dtype", dtype, dtypes.REAL)
    if count - 1 > random.whole_numbers(dtype):
        raise ValueError(f"For 'randperm', {dtype} must hold every number below 'n', but got {n}.")
    return host_call(_permutation, [key], [Spec((count,), dtype)], count)[0]


@composite()
def shuffle(x: T, key: T) -> T:
    """Return the slices along axis 0 in a random order."""
    return gathering.pick(x, permutation(key, len(x)), 0) if x.ndim else x


@composite(accepts=dtypes.ORDERED)
def multinomial(weights: T, key: T, count: int, replacement: bool, dtype: DType) -> T:
    """Draw `count` positions of the last axis, with chances in proportion to the `weights`."""
    check.rank("multinomial", "input", weights.shape, 1, 2)
    check.dtype("multinomial", "dtype", dtype, dtypes.INTEGERS)
    shape, classes = (*weights.shape[:-1], check.positive_int("multinomial", "num_samples", count)), weights.shape[-1]
    if classes < (1 if check.boolean("multinomial", "replacement", replacement) else count):
        raise ValueError(f"For 'multinomial', 'input' has {classes} classes, too few for {count} samples.")
    rates = astype(views.stop_gradient(weights), dtypes.float64)
    if replacement:
        running = cumulative.cumsum(rates, -1)
        total = views.narrow(running, -1, classes - 1, 1)
        drawn = sorting.searchsorted(running, total * random.uniform(key, shape, dtypes.float64), True, dtypes.int64)
    else:
        # The classes race, each taking an exponential time at its own rate.
        total = reductions.sum(rates, -1, True)
        times = -elementary.log1p(-random.uniform(key, rates.shape, dtypes.float64))
        drawn = sorting.topk(times / (rates / total), count, -1, False)[1]
    is_valid = (reductions.amin(views.stop_gradient(weights), -1, True) >= 0) & (total > 0) & logic.isfinite(total)
    message = "For 'multinomial', the weights must be finite and not negative, and some in each row positive."
    return astype(Require(ValueError, message)(drawn, is_valid), dtype)


@composite(accepts=dtypes.FLOATS)
def categorical(logits: T, key: T, count: int, dtype: DType) -> T:
    """Draw `count` classes for each row, with the chances that its softmax gives."""
    check.rank("random_categorical", "logits", logits.shape, 2)
    wide = astype(logits, dtypes.float64)
    return multinomial(elementary.exp(wide - reductions.peak(wide, (1,))), key, count, True, dtype)


def _choose_marked(key: Array, mask: Array, count: int) -> tuple[Array, Array]:
    marked = np.flatnonzero(mask)
    chosen = numpy_generator(key).choice(marked, min(count, len(marked)), replace=False)
    coordinates = np.zeros((count, mask.ndim), np.int32)
    coordinates[: len(chosen)] = np.stack(np.unravel_index(chosen, mask.shape), -1)
    return coordinates, np.arange(count) < len(chosen)


@composite(accepts=dtypes.BOOL)
def choice_with_mask(input_x: T, key: T, count: int) -> tuple[T, T]:
    """Return the coordinates of `count` distinct true elements, and which rows are such; the rest are zeros."""
    check.rank("choice_with_mask", "input_x", input_x.shape, 1, 2, 3, 4, 5)
    rows = check.positive_int("choice_with_mask", "count", count)
    specs = Spec((rows, input_x.ndim), dtypes.int32), Spec((rows,), dtypes.bool_)
    coordinates, is_chosen = host_call(_choose_marked, [key, input_x], specs, rows)
    return coordinates, is_chosen


def _uniform_candidates(
    key: Array, true_classes: Array, count: int, unique: bool, limit: int, avoids_hits: bool
) -> tuple[Array, Array, Array]:
    banned = np.unique(true_classes[(true_classes >= 0) & (true_classes < limit) & avoids_hits])
    if limit - len(banned) < (count if unique else 1):
        raise ValueError(f"For 'uniform_candidate_sampler', too few of the {limit} classes are left to draw {count}.")
    ranks = numpy_generator(key).choice(limit - len(banned), count, replace=not unique)
    sampled = ranks + np.searchsorted(banned - np.arange(len(banned)), ranks, "right")
    return sampled, np.full(true_classes.shape, count / limit), np.full(count, count / limit)


def _log_uniform_candidates(
    key: Array, true_classes: Array, count: int, unique: bool, limit: int
) -> tuple[Array, Array, Array]:
    generator, drawn = numpy_generator(key), np.empty(0, np.int64)
    firsts = drawn
    while len(firsts) < count:
        more = np.expm1(generator.random(count + len(drawn)) * np.log1p(limit)).astype(np.int64) % limit
        drawn = np.concatenate([drawn, more])
        firsts = np.sort(np.unique(drawn, return_index=True)[1]) if unique else np.arange(count)
    sampled, tries = drawn[firsts[:count]], firsts[count - 1] + 1

    def expected(classes: Array) -> Array:
        chances = np.log1p(1 / (classes + 1.0)) / np.log1p(limit)
        return chances * count if tries == count else -np.expm1(tries * np.log1p(-chances))  # type: ignore[no-any-return]

    return sampled, expected(true_classes), expected(sampled)


@composite(accepts=dtypes.INDICES)
def candidates(
    true_classes: T, key: T, num_true: int, count: int, unique: bool, limit: int, avoids_hits: bool | None
) -> tuple[T, T, T]:
    """Draw `count` classes below `limit`. Also return how often each true class and each of them is expected.

    Classes are equally likely, and with `avoids_hits` no true one is drawn; with None, chances fall as Zipf's law says.
    """
    op = "log_uniform_candidate_sampler" if avoids_hits is None else "uniform_candidate_sampler"
    check.shape(op, "true_classes", true_classes.shape, (*true_classes.shape[:1], num_true))
    settings = check.positive_int(op, "num_sampled", count), check.boolean(op, "unique", unique), limit
    if check.positive_int(op, "range_max", limit) < count and unique:
        raise ValueError(f"For '{op}', 'num_sampled' must not exceed 'range_max', but got {count} and {limit}.")
    specs = Spec((count,), true_classes.dtype), Spec(true_classes.shape, dtypes.float32), Spec((count,), dtypes.float32)
    operands = key, views.stop_gradient(true_classes)
    if avoids_hits is None:
        sampled, true_counts, counts = host_call(_log_uniform_candidates, operands, specs, *settings)
    else:
        sampled, true_counts, counts = host_call(_uniform_candidates, operands, specs, *settings, avoids_hits)
    return sampled, true_counts, counts


def accidental_hits(true_classes: T, sampled_candidates: T, num_true: int) -> tuple[T, T, T]:
    """Return the row and the candidate's position for each true class that was sampled, and a logit that masks it."""
    op = "ComputeAccidentalHits"
    check.shape(op, "true_classes", true_classes.shape, (*true_classes.shape[:1], num_true))
    check.rank(op, "sampled_candidates", sampled_candidates.shape, 1)
    rows, _, places = np.nonzero(exchange.peek(true_classes)[..., None] == exchange.peek(sampled_candidates))
    weights = np.full(len(rows), np.finfo(np.float32).min)
    return as_tensor(rows, true_classes.dtype), as_tensor(places, true_classes.dtype), as_tensor(weights)
