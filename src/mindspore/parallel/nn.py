"""Cells for pipelines, and in MindSpore 1.5 the path of `parallel._transformer`."""

from mindspore._paths import offer
from mindspore.nn.wrap.cell_wrapper import (
    GradAccumulationCell,
    MicroBatchInterleaved as MicroBatchInterleaved,
    PipelineCell,
)

GradAccumulation, Pipeline = GradAccumulationCell, PipelineCell

__getattr__ = offer(__name__, "mindspore.parallel._transformer")
