"""The settings of a mixture of experts. Layers take only those with one expert."""

from __future__ import annotations

from sporeling.base import check


class MoEConfig:
    """The number of experts, and how tokens would be routed among several."""

    def __init__(
        self,
        expert_num: int = 1,
        capacity_factor: float = 1.1,
        aux_loss_factor: float = 0.05,
        num_experts_chosen: int = 1,
        expert_group_size: int | None = None,
        group_wise_a2a: bool = False,
        comp_comm_parallel: bool = False,
        comp_comm_parallel_degree: int = 2,
    ) -> None:
        self.expert_num = check.positive_int("MoEConfig", "expert_num", expert_num)
        self.num_experts_chosen, self.expert_group_size = num_experts_chosen, expert_group_size
        self.capacity_factor, self.aux_loss_factor = capacity_factor, aux_loss_factor
        self.group_wise_a2a, self.comp_comm_parallel = group_wise_a2a, comp_comm_parallel
        self.comp_comm_parallel_degree = comp_comm_parallel_degree


default_moe_config = MoEConfig()


def require_one_expert(op: str, expert_num: int) -> None:
    """Refuse a mixture."""
    if check.positive_int(op, "expert_num", expert_num) > 1:
        raise NotImplementedError(f"For '{op}', mixtures of experts are not supported, but got {expert_num} experts.")
