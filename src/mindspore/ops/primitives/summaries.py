"""Operators that hand a named value to the next `SummaryRecord.record`, from eager or compiled code."""

from __future__ import annotations

from mindspore.common.tensor import Tensor
from mindspore.ops import _summaries
from mindspore.ops.primitive import Primitive


class _Summary(Primitive):
    _plugin: str

    def __call__(self, name: str, value: Tensor) -> None:
        _summaries.keep(self.name, self._plugin, name, value)


class ScalarSummary(_Summary):
    """Records one number."""

    _plugin = "scalar"


class ImageSummary(_Summary):
    """Records the first image of a batch of shape (N, 1 or 3, H, W)."""

    _plugin = "image"


class TensorSummary(_Summary):
    """Records a whole tensor."""

    _plugin = "tensor"


class HistogramSummary(_Summary):
    """Records the distribution of a tensor's finite elements."""

    _plugin = "histogram"
