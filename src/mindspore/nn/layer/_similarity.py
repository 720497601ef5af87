"""The layer whose name, under `nn`, belongs to a metric."""

from __future__ import annotations

from mindspore import ops
from mindspore.common.tensor import Tensor
from mindspore.nn.cell import Cell
from sporeling.base import check


class CosineSimilarity(Cell):
    """The cosine between the vectors along `dim`. The product of their lengths counts as at least `eps`."""

    def __init__(self, dim: int = 1, eps: float = 1e-8) -> None:
        super().__init__()
        self.dim = check.integer("CosineSimilarity", "dim", dim)
        self.eps = check.number("CosineSimilarity", "eps", eps, 0)

    def construct(self, x1: Tensor, x2: Tensor) -> Tensor:
        return ops.cosine_similarity(x1, x2, self.dim, self.eps)
