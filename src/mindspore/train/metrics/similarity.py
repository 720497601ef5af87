"""Metrics of how alike texts, vectors, or a network's outputs for altered inputs are."""

from __future__ import annotations

import functools
import math
import operator
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from mindspore.common.tensor import Tensor
from mindspore.train.metrics.classification import divided
from mindspore.train.metrics.metric import Metric, rearrange_inputs
from sporeling.base import check
from sporeling.ir.graph import Array


class BleuScore(Metric):
    """The BLEU score of sentences, each a list of tokens with a list of references, over runs of up to `n_gram`.

    `smooth` adds 1 to both the matches and the total of each length.
    """

    def __init__(self, n_gram: int = 4, smooth: bool = False) -> None:
        super().__init__()
        self.n_gram = check.positive_int("BleuScore", "n_gram", n_gram)
        check.number("BleuScore", "n_gram", n_gram, 1, 4)
        self.smooth = check.boolean("BleuScore", "smooth", smooth)
        self.clear()

    def clear(self) -> None:
        self._matches, self._totals = np.zeros(self.n_gram), np.zeros(self.n_gram)
        self._length = self._reference_length = self._sentences = 0

    @rearrange_inputs
    def update(self, *inputs: Any) -> None:
        candidates, references = self._expect(inputs, "candidate_corpus", "reference_corpus")
        if len(candidates) != len(references):
            raise ValueError(
                f"For 'BleuScore.update', each of the {len(candidates)} candidates needs a list of references,"
                f" but got {len(references)}."
            )
        for candidate, choices in zip(candidates, references):
            self._sentences, self._length = self._sentences + 1, self._length + len(candidate)
            self._reference_length += min(map(len, choices), key=lambda length: abs(length - len(candidate)))
            for size in range(1, self.n_gram + 1):
                found = _runs(candidate, size)
                allowed = functools.reduce(operator.or_, [_runs(choice, size) for choice in choices])
                self._matches[size - 1] += (found & allowed).total()
                self._totals[size - 1] += found.total()

    def eval(self) -> float:
        self._require_data(self._sentences)
        if not self._matches[0] or not (self.smooth or self._matches.all()):
            return 0.0
        precisions = (self._matches + self.smooth) / (self._totals + self.smooth)
        return math.exp(min(0, 1 - self._reference_length / self._length) + np.log(precisions).mean())


def _runs(tokens: Sequence[Any], size: int) -> Counter[tuple[Any, ...]]:
    return Counter(tuple(tokens[start : start + size]) for start in range(len(tokens) - size + 1))


class CosineSimilarity(Metric):
    """The "cosine" or "dot" product of each pair of rows of the last input, or the "sum" or "mean" for each row."""

    def __init__(self, similarity: str = "cosine", reduction: str = "none", zero_diagonal: bool = True) -> None:
        super().__init__()
        self.similarity = check.choice("CosineSimilarity", "similarity", similarity, ("dot", "cosine"))
        self.reduction = check.choice("CosineSimilarity", "reduction", reduction, ("none", "sum", "mean"))
        self.zero_diagonal = check.boolean("CosineSimilarity", "zero_diagonal", zero_diagonal)
        self.clear()

    def clear(self) -> None:
        self._products: list[Array] = []

    @rearrange_inputs
    def update(self, *inputs: Any) -> None:
        rows = self._convert_data(self._expect(inputs, "input_data")[0])
        check.rank("CosineSimilarity.update", "input_data", rows.shape, 2)
        if self.similarity == "cosine":
            rows = divided(rows, np.linalg.norm(rows, axis=1, keepdims=True))
        self._products = [rows @ rows.T]

    def eval(self) -> Any:
        self._require_data(self._products)
        products = self._products[0].copy()
        if self.zero_diagonal:
            np.fill_diagonal(products, 0)
        return (
            products if self.reduction == "none" else products.sum(-1) if self.reduction == "sum" else products.mean(-1)
        )


class OcclusionSensitivity(Metric):
    """For each place of one sample, how far the label's score falls when all within `margin` of it is `pad_val`.

    `update` takes the network, a batch of that sample, and the label. `b_box` has the first and last place on each
    axis, where -1 is the end; `n_batch` altered samples go through the network at a time.
    """

    def __init__(
        self,
        pad_val: float = 0.0,
        margin: int | Sequence[int] = 2,
        n_batch: int = 128,
        b_box: Sequence[int] | None = None,
    ) -> None:
        super().__init__()
        op = "OcclusionSensitivity"
        self.pad_val, self.margin = check.number(op, "pad_val", pad_val), check.integers(op, "margin", margin, 0)
        self.n_batch = check.positive_int(op, "n_batch", n_batch)
        self.b_box = None if b_box is None else check.integers(op, "b_box", b_box)
        self.clear()

    def clear(self) -> None:
        self._maps: list[Array] = []

    @rearrange_inputs
    def update(self, *inputs: Any) -> None:
        op = "OcclusionSensitivity.update"
        network = self._expect(inputs, "model", "y_pred", "label")[0]
        sample, labels = self._pair(inputs[1:])
        if len(sample) != 1 or labels.size != 1:
            raise RuntimeError(
                f"For '{op}', there must be one sample and one label, but got {sample.shape} and {labels.shape}."
            )
        shape, label = np.array(sample.shape[1:]), int(labels.item())
        box = np.array(self.b_box or (-1, -1) * len(shape))
        check.shape(op, "b_box", box.shape, (2 * len(shape),))
        low, high = np.maximum(box[::2], 0), np.where(box[1::2] < 0, shape, np.minimum(box[1::2] + 1, shape))
        places, scores = np.array(list(np.ndindex(*high - low))) + low, []
        for start in range(0, len(places), self.n_batch):
            chosen = places[start : start + self.n_batch]
            batch = sample.repeat(len(chosen), 0)
            for altered, place in zip(batch, chosen):
                altered[tuple(map(slice, np.maximum(place - self.margin, 0), place + self.margin))] = self.pad_val
            scores.append(network(Tensor(batch)).asnumpy()[:, label])
        baseline = network(Tensor(sample)).asnumpy()[0, label]
        self._maps = [np.squeeze(baseline - np.concatenate(scores).reshape(high - low))]

    def eval(self) -> Array:
        self._require_data(self._maps)
        return self._maps[0]
