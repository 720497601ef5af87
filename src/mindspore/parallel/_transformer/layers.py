"""The small layers that blocks are made of."""

from __future__ import annotations

from collections.abc import Sequence

from mindspore.common.initializer import Init, initializer
from mindspore.common.parameter import Parameter
from mindspore.common.tensor import Tensor
from mindspore.nn.cell import Cell
from mindspore.nn.layer.activation import get_activation
from mindspore.nn.layer.dropout import Dropout
from mindspore.nn.layer.normalization import LayerNorm
from mindspore.parallel._transformer.moe import require_one_expert
from mindspore.parallel._transformer.op_parallel_config import OpParallelConfig, default_dpmp_config
from sporeling.base import check, dtypes
from sporeling.base.dtypes import DType
from sporeling.lib import diagonals, gathering, products

Activation = str | type[Cell]
_Dropout = Dropout


class _LayerNorm(LayerNorm):
    """Normalises the last axis."""

    def __init__(
        self,
        normalized_shape: Sequence[int],
        eps: float = 1e-5,
        param_init_type: DType = dtypes.float32,
        is_self_defined: bool = False,
    ) -> None:
        super().__init__(normalized_shape, epsilon=eps, dtype=param_init_type)


class _Linear(Cell):
    """A dense layer that computes in `compute_dtype`. Without `transpose_b`, its weight is (inputs, outputs)."""

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        weight_init: Init = "normal",
        bias_init: Init = "zeros",
        has_bias: bool = True,
        activation: Activation | None = None,
        transpose_b: bool = True,
        expert_num: int = 1,
        outer_batch: int = 1,
        expert_group_size: int | None = None,
        param_init_type: DType = dtypes.float32,
        compute_dtype: DType = dtypes.float16,
    ) -> None:
        super().__init__()
        require_one_expert("Linear", expert_num)
        self.in_channels, self.out_channels = in_channels, out_channels
        self.transpose_b, self.dtype = transpose_b, compute_dtype
        shape = (out_channels, in_channels) if transpose_b else (in_channels, out_channels)
        self.weight = Parameter(initializer(weight_init, shape, param_init_type), "weight")
        self.bias = Parameter(initializer(bias_init, out_channels, param_init_type), "bias") if has_bias else None
        self.activation = activation() if isinstance(activation, type) else get_activation(activation)

    def construct(self, x: Tensor) -> Tensor:
        weight, bias = self.weight.astype(self.dtype), None if self.bias is None else self.bias.astype(self.dtype)
        result = products.dense(x.astype(self.dtype), weight if self.transpose_b else weight.T, bias)
        activated: Tensor = result if self.activation is None else self.activation(result)
        return activated.astype(x.dtype)


class FeedForward(Cell):
    """Two dense layers in float16, with an activation between and dropout after. `hidden_act` is a name or a class."""

    def __init__(
        self,
        hidden_size: int,
        ffn_hidden_size: int,
        dropout_rate: float,
        hidden_act: Activation = "gelu",
        expert_num: int = 1,
        expert_group_size: int | None = None,
        param_init_type: DType = dtypes.float32,
        parallel_config: OpParallelConfig = default_dpmp_config,
    ) -> None:
        super().__init__()
        op = "FeedForward"
        require_one_expert(op, expert_num)
        if not (isinstance(hidden_act, str) or (isinstance(hidden_act, type) and issubclass(hidden_act, Cell))):
            raise TypeError(f"For '{op}', 'hidden_act' must be a name or a subclass of Cell, but got {hidden_act!r}.")
        outer = check.positive_int(op, "hidden_size", hidden_size)
        inner = check.positive_int(op, "ffn_hidden_size", ffn_hidden_size)
        self.mapping = _Linear(outer, inner, activation=hidden_act, transpose_b=False, param_init_type=param_init_type)
        self.projection = _Linear(inner, outer, transpose_b=False, param_init_type=param_init_type)
        self.dropout = Dropout(p=dropout_rate)

    def construct(self, x: Tensor) -> Tensor:
        result: Tensor = self.dropout(self.projection(self.mapping(x.half())))
        return result


class AttentionMask(Cell):
    """Turns ones for the real tokens, (batch, length), into ones where a real token may see itself or an earlier."""

    def __init__(self, seq_length: int, parallel_config: OpParallelConfig = default_dpmp_config) -> None:
        super().__init__()
        self.seq_length = check.positive_int("AttentionMask", "seq_length", seq_length)

    def construct(self, input_mask: Tensor) -> Tensor:
        check.shape("AttentionMask", "input_mask", input_mask.shape, (*input_mask.shape[:1], self.seq_length))
        is_real = input_mask.bool()
        return diagonals.tril((is_real[:, :, None] & is_real[:, None]).float())


class VocabEmbedding(Cell):
    """Returns the rows of a table for some ids, and the table."""

    def __init__(
        self,
        vocab_size: int,
        embedding_size: int,
        parallel_config: OpParallelConfig = default_dpmp_config,
        param_init: Init = "normal",
    ) -> None:
        super().__init__()
        self.vocab_size = check.positive_int("VocabEmbedding", "vocab_size", vocab_size)
        self.embedding_size = check.positive_int("VocabEmbedding", "embedding_size", embedding_size)
        self.embedding_table = Parameter(initializer(param_init, (vocab_size, embedding_size)), "embedding_table")

    def construct(self, input_ids: Tensor) -> tuple[Tensor, Tensor]:
        return gathering.embedding(input_ids, self.embedding_table), self.embedding_table.value()


class FixedSparseAttention(Cell):
    """Block-sparse attention, which MindSpore has for Ascend cards only and which is not supported."""

    def __init__(
        self,
        batch_size: int,
        num_heads: int,
        size_per_head: int,
        block_size: int,
        seq_length: int = 1024,
        num_different_global_patterns: int = 4,
        parallel_config: OpParallelConfig = default_dpmp_config,
    ) -> None:
        raise NotImplementedError("'FixedSparseAttention' is not supported. Use 'MultiHeadAttention' with a mask.")
