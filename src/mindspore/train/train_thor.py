"""What programs call before training in case their optimizer is THOR, which is not supported."""

from __future__ import annotations

from typing import Any

from mindspore.nn.cell import Cell
from mindspore.train.model import Model


class ConvertModelUtils:
    """Adapts a model to the THOR optimizer."""

    @staticmethod
    def convert_to_thor_model(
        model: Model,
        network: Cell,
        loss_fn: Any = None,
        optimizer: Cell | None = None,
        metrics: Any = None,
        amp_level: str = "O0",
        loss_scale_manager: Any = None,
        keep_batchnorm_fp32: bool = False,
    ) -> Model:
        """Return `model`, as MindSpore does for every other optimizer."""
        return model
