"""How the layers would be partitioned. Each rank holds them whole, so only `recompute` has an effect."""

from __future__ import annotations

from sporeling.base import check


class _Config:
    def _set_counts(self, **counts: int) -> None:
        vars(self).update({name: check.positive_int(type(self).__name__, name, n) for name, n in counts.items()})

    def __str__(self) -> str:
        return "\n".join(f"{name}: {value}" for name, value in vars(self).items())


class OpParallelConfig(_Config):
    """The numbers of parts of the batch and of the weights."""

    data_parallel: int
    model_parallel: int

    def __init__(self, data_parallel: int = 1, model_parallel: int = 1) -> None:
        self._set_counts(data_parallel=data_parallel, model_parallel=model_parallel)

    @property
    def dp_mp_config(self) -> OpParallelConfig:
        """These two numbers alone."""
        return OpParallelConfig(self.data_parallel, self.model_parallel)


class MoEParallelConfig(OpParallelConfig):
    """Adds the number of parts of the experts."""

    def __init__(self, data_parallel: int = 1, model_parallel: int = 1, expert_parallel: int = 1) -> None:
        self._set_counts(data_parallel=data_parallel, model_parallel=model_parallel, expert_parallel=expert_parallel)


class EmbeddingOpParallelConfig(OpParallelConfig):
    """Adds whether an embedding table stays whole."""

    def __init__(self, data_parallel: int = 1, model_parallel: int = 1, vocab_emb_dp: bool = True) -> None:
        super().__init__(data_parallel, model_parallel)
        self.vocab_emb_dp = check.boolean(type(self).__name__, "vocab_emb_dp", vocab_emb_dp)


class TransformerRecomputeConfig(_Config):
    """Whether each block is computed again for its gradient."""

    def __init__(
        self,
        recompute: bool = False,
        parallel_optimizer_comm_recompute: bool = False,
        mp_comm_recompute: bool = True,
        recompute_slice_activation: bool = False,
    ) -> None:
        self.recompute = check.boolean("TransformerRecomputeConfig", "recompute", recompute)
        self.mp_comm_recompute, self.recompute_slice_activation = mp_comm_recompute, recompute_slice_activation
        self.parallel_optimizer_comm_recompute = parallel_optimizer_comm_recompute

    def __bool__(self) -> bool:
        return self.recompute


default_transformer_recompute_config = TransformerRecomputeConfig()


class TransformerOpParallelConfig(EmbeddingOpParallelConfig):
    """All the settings, for a stack of blocks."""

    expert_parallel: int

    def __init__(
        self,
        data_parallel: int = 1,
        model_parallel: int = 1,
        expert_parallel: int = 1,
        pipeline_stage: int = 1,
        micro_batch_num: int = 1,
        recompute: bool | TransformerRecomputeConfig = default_transformer_recompute_config,
        optimizer_shard: bool = False,
        gradient_aggregation_group: int = 4,
        vocab_emb_dp: bool = True,
    ) -> None:
        super().__init__(data_parallel, model_parallel, vocab_emb_dp)
        self._set_counts(expert_parallel=expert_parallel, gradient_aggregation_group=gradient_aggregation_group)
        self._set_counts(pipeline_stage=pipeline_stage, micro_batch_num=micro_batch_num)
        self.recompute, self.optimizer_shard = recompute, optimizer_shard

    @property
    def embedding_dp_mp_config(self) -> EmbeddingOpParallelConfig:
        """The settings of an embedding."""
        return EmbeddingOpParallelConfig(self.data_parallel, self.model_parallel, self.vocab_emb_dp)

    @property
    def moe_parallel_config(self) -> MoEParallelConfig:
        """The settings of a mixture of experts."""
        return MoEParallelConfig(self.data_parallel, self.model_parallel, self.expert_parallel)


default_dpmp_config = OpParallelConfig()
default_embedding_parallel_config = EmbeddingOpParallelConfig()
default_transformer_config = TransformerOpParallelConfig()
