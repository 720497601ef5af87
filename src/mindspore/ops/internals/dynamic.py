"""Operators that make a shape count as unknown. A graph here is compiled for each shape, so they only copy."""

from __future__ import annotations

from mindspore.common.tensor import Tensor
from mindspore.ops.primitive import Primitive
from sporeling.base import check
from sporeling.lib import creation, views


class GpuConvertToDynamicShape(Primitive):
    """Copies its input."""

    def __call__(self, input: Tensor) -> Tensor:
        return creation.copy(views.require_tensor(self.name, "input", input))


class ConvertToDynamic(GpuConvertToDynamicShape):
    """Copies its input."""

    def __init__(self, is_dynamic_rank: bool = False) -> None:
        self.is_dynamic_rank = check.boolean(self.name, "is_dynamic_rank", is_dynamic_rank)


class ErrorOnDynamicShapeInput(GpuConvertToDynamicShape):
    """Copies its input, whose shape is always known."""
