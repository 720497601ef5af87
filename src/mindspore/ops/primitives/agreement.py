"""How far predictions agree with the truth."""

from __future__ import annotations

from mindspore._arguments import plain
from mindspore.common.tensor import Tensor
from mindspore.ops.primitive import Primitive
from sporeling.base import check, dtypes
from sporeling.lib import agreement


class ConfusionMatrix(Primitive):
    """Counts, or adds up `weights` for, each pair of a label (the row) and a prediction (the column)."""

    def __init__(self, num_classes: int, dtype: str = "int32") -> None:
        self.num_classes = check.positive_int(self.name, "num_classes", num_classes)
        self.dtype = dtypes.resolve(self.name, "dtype", dtype)

    def __call__(self, labels: Tensor, predictions: Tensor, weights: Tensor | None = None) -> Tensor:
        return agreement.confusion_matrix(labels, predictions, weights, self.num_classes, self.dtype)


class EditDistance(Primitive):
    """Gives the Levenshtein distances between sparse sequences; with `normalize`, over the lengths of the truth."""

    def __init__(self, normalize: bool = True) -> None:
        self.normalize = check.boolean(self.name, "normalize", normalize)

    def __call__(
        self,
        hypothesis_indices: Tensor,
        hypothesis_values: Tensor,
        hypothesis_shape: Tensor,
        truth_indices: Tensor,
        truth_values: Tensor,
        truth_shape: Tensor,
    ) -> Tensor:
        shape = tuple([max(pair) for pair in zip(plain(hypothesis_shape), plain(truth_shape), strict=True)])
        operands = hypothesis_indices, hypothesis_values, truth_indices, truth_values
        return agreement.edit_distance(*operands, shape[:-1], self.normalize)
