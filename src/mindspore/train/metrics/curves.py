"""The receiver operating characteristic, and the area under a curve."""

from __future__ import annotations

from typing import Any

import numpy as np

from mindspore.train.metrics.metric import Metric, rearrange_inputs
from sporeling.base import check
from sporeling.ir.graph import Array


def _curve(scores: Array, is_positive: Array) -> tuple[Array, Array, Array]:
    if is_positive.all() or not is_positive.any():
        raise ValueError("For 'ROC', each class needs both positive and negative samples.")
    order = np.argsort(scores, kind="stable")[::-1]
    ranked = scores[order]
    ends = np.append(np.flatnonzero(ranked[1:] != ranked[:-1]), len(ranked) - 1)
    hits = np.cumsum(is_positive[order])[ends]
    misses = ends + 1 - hits
    return np.append(0, misses / misses[-1]), np.append(0, hits / hits[-1]), np.append(ranked[0] + 1, ranked[ends])


class ROC(Metric):
    """The false and true positive rates at each threshold, and those thresholds.

    Scores shaped as the labels are for the class `pos_label`. Scores with classes on axis 1 give lists of curves.
    """

    def __init__(self, class_num: int | None = None, pos_label: int | None = None) -> None:
        super().__init__()
        self.class_num = None if class_num is None else check.positive_int("ROC", "class_num", class_num)
        self.pos_label = None if pos_label is None else check.integer("ROC", "pos_label", pos_label)
        self.clear()

    def clear(self) -> None:
        self._batches: list[tuple[Array, Array]] = []

    @rearrange_inputs
    def update(self, *inputs: Any) -> None:
        scores, labels = self._pair(inputs)
        if scores.shape == labels.shape and self.class_num in (None, 1):
            self._batches.append((scores.flatten(), labels.flatten()))
            return
        if scores.ndim < 2 or self.class_num not in (None, scores.shape[1]):
            raise ValueError(
                f"For 'ROC.update', 'y_pred' must have 'class_num' classes on axis 1, but got {scores.shape}."
            )
        if labels.shape == scores.shape and self._check_onehot_data(labels):
            labels = labels.argmax(1)
        check.shape("ROC.update", "y", labels.shape, scores.shape[:1] + scores.shape[2:])
        self._batches.append((np.moveaxis(scores, 1, -1).reshape(labels.size, -1).copy(), labels.flatten()))

    def eval(self) -> tuple[Any, ...]:
        self._require_data(self._batches)
        scores, labels = map(np.concatenate, zip(*self._batches))
        if scores.ndim == 1 or scores.shape[1] == 1:
            return _curve(scores.ravel(), labels == (1 if self.pos_label is None else self.pos_label))
        return tuple(map(list, zip(*[_curve(column, labels == label) for label, column in enumerate(scores.T)])))


def auc(x: Array | list[float], y: Array | list[float], reorder: bool = False) -> float:
    """Return the area under a curve by the trapezoid rule. `x` must rise or fall throughout, unless `reorder`."""
    if not isinstance(x, np.ndarray | list) or not isinstance(y, np.ndarray | list):
        raise TypeError(f"For 'auc', 'x' and 'y' must be arrays, but got {type(x).__name__} and {type(y).__name__}.")
    across, up = np.ravel(x).astype(np.float64), np.ravel(y)
    if len(across) != len(up) or len(up) < 2:
        raise ValueError(
            f"For 'auc', 'x' and 'y' must have one length of 2 or more, but got {len(across)} and {len(up)}."
        )
    if reorder:
        order = np.lexsort((up, across))
        across, up = across[order], up[order]
    steps = np.diff(across)
    if (steps < 0).any() and (steps > 0).any():
        raise ValueError("For 'auc', 'x' must rise or fall throughout. Pass 'reorder=True' to sort it.")
    return float(np.trapezoid(up, across) * (-1 if (steps < 0).any() else 1))
