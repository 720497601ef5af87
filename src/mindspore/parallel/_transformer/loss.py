"""The loss of a language model."""

from __future__ import annotations

from mindspore.common.tensor import Tensor
from mindspore.nn.cell import Cell
from mindspore.parallel._transformer.op_parallel_config import OpParallelConfig, default_dpmp_config
from sporeling.base import check
from sporeling.lib import losses


class CrossEntropyLoss(Cell):
    """The cross entropy of each row of `logits` with its class, averaged with the weights `input_mask`."""

    def __init__(self, parallel_config: OpParallelConfig = default_dpmp_config) -> None:
        super().__init__()

    def construct(self, logits: Tensor, label: Tensor, input_mask: Tensor) -> Tensor:
        op = "CrossEntropyLoss"
        each = losses.cross_entropy(logits.float(), label, None, None, "none", 0.0, op)
        check.shape(op, "input_mask", input_mask.shape, each.shape)
        weights = input_mask.float()
        return (each * weights).sum() / (weights.sum(keepdims=True) + 1e-5)
