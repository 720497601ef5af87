"""Requests on how to compile and spread a cell, none of which changes results."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Self

from mindspore.common.jit_config import JitConfig
from mindspore.nn._state import CellState
from sporeling.base import check


class CellHints(CellState):
    """The part of `Cell` that accepts hints."""

    requires_grad = False
    pipeline_stage: int | None = None
    jit_config_dict: Mapping[str, Any] = {}
    parameter_layout_dict: Mapping[str, Any] = {}

    def flatten_weights(self, fusion_size: int = 0) -> None:
        """Ask for fused optimizer updates, which compiled steps have anyway."""
        check.integer("flatten_weights", "fusion_size", fusion_size, 0)

    def set_comm_fusion(self, fusion_type: int, recurse: bool = True) -> Self:
        """Give the trainable parameters a number for grouping their communication, which does not change results."""
        for parameter in self.trainable_params(recurse):
            parameter.comm_fusion = check.integer("set_comm_fusion", "fusion_type", fusion_type, 0)
        return self

    def set_jit_config(self, jit_config: JitConfig) -> None:
        """Remember options of compilation, which do not change results."""
        self.jit_config_dict = check.instance("set_jit_config", "jit_config", jit_config, JitConfig).jit_config_dict

    def shard(
        self,
        in_strategy: Any,
        out_strategy: Any = None,
        parameter_plan: Any = None,
        device: str = "Ascend",
        level: int = 0,
    ) -> Self:
        """Accept a hint on partitioning, which does not change results."""
        return self

    def place(self, role: str, rank_id: int) -> None:
        """Accept the hint on which process should run the cell, which does not change results."""

    def set_auto_parallel(self) -> None:
        """Accept the hint to partition automatically, which does not change results."""

    def set_data_parallel(self) -> None:
        """Accept the hint to partition by samples, which does not change results."""

    def set_param_ps(self, recurse: bool = True, init_in_server: bool = False) -> None:
        """Accept the wish that a parameter server update the parameters. They are updated in this process."""

    def offload(self, backward_prefetch: int | str = "Auto") -> None:
        """Accept the hint to keep what the gradient needs in the host's memory."""

    def set_grad(self, requires_grad: bool = True) -> Self:
        """Accept the hint that the cell will be differentiated, which any cell can be."""
        vars(self)["requires_grad"] = requires_grad
        return self
