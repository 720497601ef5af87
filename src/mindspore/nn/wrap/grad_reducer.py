"""Combining the gradients of all ranks."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from mindspore import _groups
from mindspore.common.parameter import Parameter
from mindspore.common.tensor import Tensor
from mindspore.nn.cell import Cell
from mindspore.parallel import _replicas, _utils
from sporeling.base import check


class DistributedGradReducer(Cell):
    """Adds up each gradient over the ranks of `group`, and with `mean` divides by `degree`, by default their number.

    `mean` defaults to the context's `gradients_mean`. Gradients of `layerwise_parallel` parameters stay as they are.
    If the context has `parameter_broadcast`, all ranks take the first one's `parameters` when this cell is made.
    """

    def __init__(
        self,
        parameters: Iterable[Parameter],
        mean: bool | None = None,
        degree: int | None = None,
        fusion_type: int = 1,
        group: str = _groups.HCCL_WORLD_COMM_GROUP,
    ) -> None:
        super().__init__(auto_prefix=False)
        op, weights = "DistributedGradReducer", list(parameters)
        self._group = _replicas.group_or_alone(op, group)
        self.mean = _utils._get_gradients_mean() if mean is None else bool(mean)
        self.degree = self._group.size if degree is None else check.positive_int(op, "degree", degree)
        self.allreduce_filter = tuple([not weight.layerwise_parallel for weight in weights])
        if _utils._get_parameter_broadcast():
            _replicas.broadcast(weights, self._group)

    def construct(self, grads: Sequence[Tensor]) -> tuple[Tensor, ...]:
        if len(grads) != len(self.allreduce_filter):
            raise ValueError(
                f"For 'DistributedGradReducer', 'grads' must have a gradient for each of the "
                f"{len(self.allreduce_filter)} parameters, but got {len(grads)}."
            )
        return _replicas.total(grads, self.allreduce_filter, self._group, self.degree if self.mean else 1)
