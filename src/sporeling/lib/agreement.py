"""How far predictions agree with the truth."""

from __future__ import annotations

from collections import defaultdict
from typing import Any

import numpy as np

from sporeling.base import check, dtypes
from sporeling.base.dtypes import DType
from sporeling.base.shapes import Shape
from sporeling.ir.graph import Array, Spec
from sporeling.lib import gathering, scattering
from sporeling.lib.creation import full, ones_like
from sporeling.lib.host import host_call
from sporeling.lib.types import T
from sporeling.runtime.composite import composite


@composite()
def confusion_matrix(labels: T, predictions: T, weights: T | None, classes: int, dtype: DType) -> T:
    """Count, or add up `weights` for, each pair of a label (the row) and a prediction (the column)."""
    op = "ConfusionMatrix"
    check.shape(op, "predictions", predictions.shape, labels.shape)
    rows = gathering.checked(op, "labels", labels, classes, wrap=False)
    cells = rows * classes + gathering.checked(op, "predictions", predictions, classes, wrap=False)
    zeros: T = full(classes * classes, 0, dtype)
    counts = scattering.scatter_slices(zeros, 0, cells, ones_like(labels) if weights is None else weights, "add", op)
    return counts.reshaped((classes, classes))


def _sequences(indices: Array, values: Array) -> dict[tuple[int, ...], list[Any]]:
    found = defaultdict(list)
    for position, value in sorted(zip(indices.tolist(), values.tolist()), key=lambda entry: entry[0]):
        found[tuple(position[:-1])].append(value)
    return found


def _levenshtein(first: list[Any], second: list[Any]) -> int:
    columns, steps = np.array(second), np.arange(len(second) + 1)
    row = steps
    for item in first:
        best = np.concatenate([row[:1] + 1, np.minimum(row[1:] + 1, row[:-1] + (columns != item))])
        row = np.minimum.accumulate(best - steps) + steps  # Insertions run along the row.
    return int(row[-1])


def _edit_distances(
    indices: Array, values: Array, true_indices: Array, truth: Array, shape: Shape, normalize: bool
) -> Array:
    guesses, answers, result = _sequences(indices, values), _sequences(true_indices, truth), np.zeros(shape)
    for place in {*guesses, *answers}:
        if not all(0 <= entry < extent for entry, extent in zip(place, shape, strict=True)):
            raise check.OutOfRangeError(f"For 'EditDistance', the index {place} lies outside the shape {shape}.")
        distance, length = _levenshtein(guesses[place], answers[place]), len(answers[place])
        result[place] = distance if not normalize else distance / length if length else np.inf
    return result


@composite()
def edit_distance(indices: T, values: T, true_indices: T, truth: T, shape: Shape, normalize: bool) -> T:
    """Return the Levenshtein distances between the sequences along the last axis of two sparse tensors."""
    for name, positions, items in (("hypothesis", indices, values), ("truth", true_indices, truth)):
        check.shape("EditDistance", f"{name}_indices", positions.shape, (items.size, len(shape) + 1))
    operands = [indices, values, true_indices, truth]
    return host_call(_edit_distances, operands, [Spec(shape, dtypes.float32)], shape, normalize)[0]
