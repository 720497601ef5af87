"""The blocks of an encoder and of a decoder. Each returns its output, and its keys and values."""

from __future__ import annotations

from mindspore.common.parameter import Parameter
from mindspore.common.tensor import Tensor
from mindspore.nn.cell import Cell
from mindspore.parallel._transformer.attention import MultiHeadAttention
from mindspore.parallel._transformer.layers import Activation, FeedForward, _LayerNorm
from mindspore.parallel._transformer.moe import MoEConfig, default_moe_config, require_one_expert
from mindspore.parallel._transformer.op_parallel_config import (
    OpParallelConfig,
    default_dpmp_config,
)
from sporeling.base import check, dtypes
from sporeling.base.dtypes import DType
from sporeling.lib import creation, logic, subscripts

Present = tuple[Tensor, ...]


class _Block(Cell):
    def _norm(self, hidden_size: int, dtype: DType) -> Cell:
        return _LayerNorm((hidden_size,)).to_float(dtype)

    def _configure(self, is_post: bool, use_past: bool, moe_config: MoEConfig) -> None:
        op = type(self).__name__
        self.post_layernorm_residual = check.boolean(op, "post_layernorm_residual", is_post)
        self.use_past = check.boolean(op, "use_past", use_past)
        require_one_expert(op, check.instance(op, "moe_config", moe_config, MoEConfig).expert_num)

    def _feed_forward(self, x: Tensor) -> Tensor:
        normalised: Tensor = self.layernorm2(x).half()
        change: Tensor = self.output(normalised)
        return (normalised if self.post_layernorm_residual else x) + change


class TransformerEncoderLayer(_Block):
    """Self-attention and a feed-forward network, each normalised before, or with `post_layernorm_residual` after.

    With `use_past` it keeps its keys and values between calls, until one has a false `init_reset`.
    """

    def __init__(
        self,
        batch_size: int | None,
        hidden_size: int,
        ffn_hidden_size: int,
        num_heads: int,
        seq_length: int,
        attention_dropout_rate: float = 0.1,
        hidden_dropout_rate: float = 0.1,
        post_layernorm_residual: bool = False,
        layernorm_compute_type: DType = dtypes.float32,
        softmax_compute_type: DType = dtypes.float32,
        param_init_type: DType = dtypes.float32,
        hidden_act: Activation = "gelu",
        use_past: bool = False,
        moe_config: MoEConfig = default_moe_config,
        parallel_config: OpParallelConfig = default_dpmp_config,
    ) -> None:
        super().__init__()
        self._configure(post_layernorm_residual, use_past, moe_config)
        self.layernorm1, self.layernorm2 = [self._norm(hidden_size, layernorm_compute_type) for _ in range(2)]
        sizes = batch_size, seq_length, seq_length, hidden_size, num_heads
        self.attention = MultiHeadAttention(
            *sizes, hidden_dropout_rate, attention_dropout_rate, param_init_type=param_init_type, use_past=use_past
        )
        self.output = FeedForward(
            hidden_size, ffn_hidden_size, hidden_dropout_rate, hidden_act, param_init_type=param_init_type
        )
        if use_past:
            lead = check.positive_int(type(self).__name__, "batch_size", batch_size), num_heads
            zeros: Tensor = creation.full((*lead, seq_length, hidden_size // num_heads), 0, dtypes.float16)
            self.key_past = Parameter(zeros.mT, "key_past", False)
            self.value_past = Parameter(zeros, "value_past", False)

    def construct(
        self,
        x: Tensor,
        input_mask: Tensor | None = None,
        init_reset: Tensor | bool = True,
        batch_valid_length: Tensor | None = None,
    ) -> tuple[Tensor, Present]:
        kept = [self.key_past, self.value_past] if self.use_past else []
        past = [logic.where(creation.as_tensor(init_reset, dtypes.bool_), part, 0) for part in kept]
        source = (x if self.post_layernorm_residual else self.layernorm1(x)).half()
        change, present = self.attention(
            source, source, source, input_mask, *past, batch_valid_length=batch_valid_length
        )
        for part, value in zip(kept, present):
            subscripts.assign(part, value)
        result = self._feed_forward((source if self.post_layernorm_residual else x) + change)
        return self.layernorm1(result) if self.post_layernorm_residual else result, present


class TransformerDecoderLayer(_Block):
    """Self-attention, attention to `encoder_output` if that is given, and a feed-forward network.

    Each is normalised before. With `post_layernorm_residual`, its residual is the normalised input.
    """

    def __init__(
        self,
        hidden_size: int,
        ffn_hidden_size: int,
        num_heads: int,
        batch_size: int | None,
        src_seq_length: int,
        tgt_seq_length: int,
        attention_dropout_rate: float = 0.1,
        hidden_dropout_rate: float = 0.1,
        post_layernorm_residual: bool = False,
        use_past: bool = False,
        layernorm_compute_type: DType = dtypes.float32,
        softmax_compute_type: DType = dtypes.float32,
        param_init_type: DType = dtypes.float32,
        hidden_act: Activation = "gelu",
        moe_config: MoEConfig = default_moe_config,
        parallel_config: OpParallelConfig = default_dpmp_config,
    ) -> None:
        super().__init__()
        self._configure(post_layernorm_residual, use_past, moe_config)
        if use_past:
            raise ValueError("For 'TransformerDecoderLayer', 'use_past' must be False.")
        self.layernorm1, self.layernorm2 = [self._norm(hidden_size, layernorm_compute_type) for _ in range(2)]
        rest = hidden_size, num_heads, hidden_dropout_rate, attention_dropout_rate
        self.attention, self.cross_attention = [
            MultiHeadAttention(batch_size, tgt_seq_length, length, *rest, param_init_type=param_init_type)
            for length in (tgt_seq_length, src_seq_length)
        ]
        self.cross_attention_layernorm = self._norm(hidden_size, layernorm_compute_type)
        self.output = FeedForward(
            hidden_size, ffn_hidden_size, hidden_dropout_rate, hidden_act, param_init_type=param_init_type
        )

    def construct(
        self,
        hidden_stats: Tensor,
        decoder_mask: Tensor | None,
        encoder_output: Tensor | None = None,
        memory_mask: Tensor | None = None,
        init_reset: Tensor | bool = True,
        batch_valid_length: Tensor | None = None,
    ) -> tuple[Tensor, Present]:
        source = self.layernorm1(hidden_stats).half()
        change, present = self.attention(source, source, source, decoder_mask)
        x = (source if self.post_layernorm_residual else hidden_stats) + change
        if encoder_output is not None:
            source = self.cross_attention_layernorm(x).half()
            change, remembered = self.cross_attention(source, encoder_output, encoder_output, memory_mask)
            x, present = (source if self.post_layernorm_residual else x) + change, present + remembered
        return self._feed_forward(x), present
