"""Metrics of predicted classes. Scores have their classes on axis 1, and labels are numbers or one-hot."""

from __future__ import annotations

from typing import Any

import numpy as np

from mindspore.nn._settings import real
from mindspore.train.metrics.metric import Metric, Ratio, rearrange_inputs
from sporeling.base import check
from sporeling.ir.graph import Array


def divided(numerator: Array, denominator: Array, otherwise: float = 0.0) -> Array:
    """Return the quotient, or `otherwise` where there is nothing to divide by."""
    result: Array = np.where(denominator == 0, otherwise, numerator / np.where(denominator == 0, 1, denominator))
    return result


class EvaluationBase(Metric):
    """A metric of one class for each sample ("classification"), or of a 0 or 1 for each class ("multilabel")."""

    _type, _class_num = "classification", 0

    def __init__(self, eval_type: str = "classification") -> None:
        if eval_type not in ("classification", "multilabel"):
            raise TypeError(
                f"For '{type(self).__name__}', 'eval_type' must be 'classification' or 'multilabel',"
                f" but got {eval_type!r}."
            )
        self._type = eval_type
        super().__init__()
        self.clear()

    def _samples(self, inputs: tuple[Any, ...]) -> tuple[Array, Array]:
        """Return a row of scores for each sample, and its label or its row of labels."""
        op, (scores, labels) = f"{type(self).__name__}.update", self._pair(inputs)
        if scores.ndim < 2:
            raise ValueError(f"For '{op}', 'y_pred' must have classes on axis 1, but got shape {scores.shape}.")
        if self._class_num not in (0, scores.shape[1]):
            raise ValueError(f"For '{op}', 'y_pred' must keep its {self._class_num} classes, but got {scores.shape}.")
        rows = np.moveaxis(scores, 1, -1).reshape(-1, scores.shape[1])
        if self._type == "multilabel":
            check.shape(op, "y", labels.shape, scores.shape)
            if not (np.isin(scores, (0, 1)).all() and np.isin(labels, (0, 1)).all()):
                raise ValueError(f"For '{op}', multilabel inputs must have only 0 and 1.")
            labels = np.moveaxis(labels, 1, -1).reshape(rows.shape)
        else:
            if labels.shape == scores.shape and self._check_onehot_data(labels):
                labels = labels.argmax(1)
            elif labels.ndim == scores.ndim and labels.shape[1] == 1 < scores.shape[1]:
                labels = labels[:, 0]
            check.shape(op, "y", labels.shape, scores.shape[:1] + scores.shape[2:])
            labels = labels.ravel()
        self._class_num = scores.shape[1]
        return rows, labels


class Accuracy(EvaluationBase, Ratio):
    """The share of samples whose best class is the label, or for "multilabel" whose classes are all right."""

    def clear(self) -> None:
        super().clear()
        self._class_num = 0

    def _measure(self, inputs: tuple[Any, ...]) -> tuple[float, int]:
        scores, labels = self._samples(inputs)
        hits = (scores == labels).all(1) if self._type == "multilabel" else scores.argmax(1) == labels
        return hits.sum(), len(hits)


class TopKCategoricalAccuracy(Accuracy):
    """The share of samples whose label is among the `k` best classes."""

    def __init__(self, k: int) -> None:
        super().__init__()
        self.k = check.positive_int(type(self).__name__, "k", k)

    def _measure(self, inputs: tuple[Any, ...]) -> tuple[float, int]:
        scores, labels = self._samples(inputs)
        best = np.argsort(-scores.astype(np.float64), 1, kind="stable")[:, : self.k]
        return (best == labels[:, None]).sum(), len(labels)


class Top1CategoricalAccuracy(TopKCategoricalAccuracy):
    """The share of samples whose label is the best class."""

    def __init__(self) -> None:
        super().__init__(1)


class Top5CategoricalAccuracy(TopKCategoricalAccuracy):
    """The share of samples whose label is among the five best classes."""

    def __init__(self) -> None:
        super().__init__(5)


class _Retrieval(EvaluationBase):
    """Counts hits, predictions and labels: for each class, or for "multilabel" for each sample."""

    def clear(self) -> None:
        self._class_num = 0
        self._counts: list[Array] = []

    @rearrange_inputs
    def update(self, *inputs: Any) -> None:
        scores, labels = self._samples(inputs)
        if self._type == "multilabel":
            self._counts.append(np.stack([scores * labels, scores, labels]).sum(2, dtype=np.float64))
            return
        best, labels = scores.argmax(1), self._classes(labels, self._class_num)
        counts = np.stack([np.bincount(x, minlength=self._class_num) for x in (best[best == labels], best, labels)])
        self._counts = [sum(self._counts, counts)]

    def _score(self, recall_share: float, average: bool) -> Any:
        """Return the harmonic mean of recall and precision, with `recall_share` as the first one's weight."""
        self._require_data(self._counts)
        hits, predicted, true = np.concatenate(self._counts, 1)
        scores = divided(hits, recall_share * true + (1 - recall_share) * predicted)
        return scores.mean() if check.boolean(f"{type(self).__name__}.eval", "average", average) else scores


class Precision(_Retrieval):
    """The share of predictions that are right: for each class, or for "multilabel" for each sample."""

    def eval(self, average: bool = False) -> Any:
        return self._score(0, average)


class Recall(_Retrieval):
    """The share of labels that were predicted: for each class, or for "multilabel" for each sample."""

    def eval(self, average: bool = False) -> Any:
        return self._score(1, average)


class Fbeta(_Retrieval):
    """For each class, the harmonic mean of precision and recall, where recall counts `beta` times as much."""

    def __init__(self, beta: float) -> None:
        super().__init__()
        self.beta = check.number("Fbeta", "beta", beta, 0, ends="()")

    def eval(self, average: bool = False) -> Any:
        return self._score(self.beta**2 / (1 + self.beta**2), average)


class F1(Fbeta):
    """For each class, the harmonic mean of precision and recall."""

    def __init__(self) -> None:
        super().__init__(1.0)


class ConfusionMatrix(Metric):
    """Counts samples by label (rows) and prediction (columns), or their shares of each "target", "prediction" or "all".

    A prediction is a row of scores, a class, or a probability of class 1 to compare with `threshold`.
    """

    def __init__(self, num_classes: int, normalize: str = "no_norm", threshold: float = 0.5) -> None:
        super().__init__()
        op = "ConfusionMatrix"
        self.num_classes = check.positive_int(op, "num_classes", num_classes)
        self.normalize = check.choice(op, "normalize", normalize, ("target", "prediction", "all", "no_norm"))
        self.threshold = real(op, "threshold", threshold, -np.inf)
        self.clear()

    def clear(self) -> None:
        self.confusion_matrix, self._is_update = np.zeros((self.num_classes,) * 2), False

    @rearrange_inputs
    def update(self, *inputs: Any) -> None:
        predicted, true = self._pair(inputs)
        if predicted.ndim == true.ndim + 1:
            predicted = predicted.argmax(1)
        elif predicted.dtype.kind == "f":
            predicted = predicted >= self.threshold
        check.shape("ConfusionMatrix.update", "y", true.shape, predicted.shape)
        pairs = self._classes(np.stack([true.ravel(), predicted.ravel()]), self.num_classes)
        np.add.at(self.confusion_matrix, tuple(pairs), 1)
        self._is_update = True

    def eval(self) -> Array:
        self._require_data(self._is_update)
        if self.normalize == "no_norm":
            return self.confusion_matrix.copy()
        axis = {"target": 1, "prediction": 0, "all": None}[self.normalize]
        return divided(self.confusion_matrix, self.confusion_matrix.sum(axis, keepdims=True))
