"""Metrics that average a loss or an error."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from mindspore.train.metrics.metric import Ratio
from sporeling.base import check
from sporeling.ir.graph import Array


class Loss(Ratio):
    """The mean over batches of each one's mean loss."""

    def _measure(self, inputs: tuple[Any, ...]) -> tuple[float, int]:
        loss = self._convert_data(self._expect(inputs, "loss")[0])
        check.rank("Loss.update", "loss", loss.shape, 0, 1)
        return loss.mean(dtype=np.float64), 1


class _Error(Ratio):
    def _errors(self, inputs: tuple[Any, ...]) -> tuple[Array, int]:
        predicted, true = self._pair(inputs)
        if predicted.size != true.size:
            raise ValueError(
                f"For '{type(self).__name__}.update', 'y' must fit shape {predicted.shape}, but got {true.shape}."
            )
        return predicted.astype(np.float64).ravel() - true.ravel(), len(np.atleast_1d(true))


class MAE(_Error):
    """The mean over samples of the sum of each one's absolute errors."""

    def _measure(self, inputs: tuple[Any, ...]) -> tuple[float, int]:
        errors, count = self._errors(inputs)
        return np.abs(errors).sum(), count


class MSE(_Error):
    """The mean over samples of the sum of each one's squared errors."""

    def _measure(self, inputs: tuple[Any, ...]) -> tuple[float, int]:
        errors, count = self._errors(inputs)
        return np.square(errors).sum(), count


class Perplexity(Ratio):
    """The inverse geometric mean of the probabilities, on the last axis, of all labels but `ignore_label`."""

    def __init__(self, ignore_label: int | None = None) -> None:
        super().__init__()
        self.ignore_label = None if ignore_label is None else check.integer("Perplexity", "ignore_label", ignore_label)

    def _measure(self, inputs: tuple[Any, ...]) -> tuple[float, int]:
        predicted, true = self._pair(inputs)
        rows, labels = predicted.reshape(-1, predicted.shape[-1]), true.ravel()
        if len(rows) != len(labels):
            raise RuntimeError(f"For 'Perplexity.update', 'y' must fit shape {predicted.shape}, but got {true.shape}.")
        kept = np.flatnonzero(labels != self.ignore_label)
        chances = rows[kept, self._classes(labels[kept], rows.shape[1])]
        return -np.log(np.maximum(chances.astype(np.float64), 1e-10)).sum(), len(kept)

    def eval(self) -> float:
        return math.exp(super().eval())
