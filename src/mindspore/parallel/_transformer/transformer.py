"""Stacks of blocks. The other layers can be imported from here too."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

from mindspore._paths import offer
from mindspore.common.tensor import Tensor
from mindspore.nn.cell import Cell
from mindspore.nn.layer.container import CellList
from mindspore.parallel._transformer.blocks import Present, TransformerDecoderLayer, TransformerEncoderLayer
from mindspore.parallel._transformer.layers import Activation
from mindspore.parallel._transformer.moe import MoEConfig, default_moe_config
from mindspore.parallel._transformer.op_parallel_config import (
    TransformerOpParallelConfig,
    default_transformer_config,
)
from sporeling.base import check, dtypes
from sporeling.base.dtypes import DType

__getattr__ = offer(__name__, "mindspore.parallel._transformer", "mindspore.parallel._transformer.op_parallel_config")

_Placement = Callable[..., object]


class _Stack(Cell):
    def _fill(
        self,
        make: Callable[[], Cell],
        count: int,
        place: _Placement | None,
        offset: int,
        config: TransformerOpParallelConfig,
    ) -> None:
        """Make the blocks, and show each to the user's function `place`, or by default mark it for recomputation."""
        self.num_layers = check.positive_int(type(self).__name__, "num_layers", count)
        self.blocks = CellList([make() for _ in range(count)])
        for number, block in enumerate(self.blocks):
            if place is not None:
                place(block, layer_id=number, layers=count, offset=offset, parallel_config=config)
            elif config.recompute:
                block.recompute()

    def _through(self, x: Tensor, *others: Any) -> tuple[Tensor, tuple[Present, ...]]:
        presents = []
        for block in self.blocks:
            x, present = block(x, *others)
            presents.append(present)
        return x, tuple(presents)


class TransformerEncoder(_Stack):
    """`num_layers` encoder blocks. It returns the output, and each block's keys and values."""

    def __init__(
        self,
        batch_size: int | None,
        num_layers: int,
        hidden_size: int,
        ffn_hidden_size: int,
        seq_length: int,
        num_heads: int,
        attention_dropout_rate: float = 0.1,
        hidden_dropout_rate: float = 0.1,
        hidden_act: Activation = "gelu",
        post_layernorm_residual: bool = False,
        layernorm_compute_type: DType = dtypes.float32,
        softmax_compute_type: DType = dtypes.float32,
        param_init_type: DType = dtypes.float32,
        lambda_func: _Placement | None = None,
        offset: int = 0,
        use_past: bool = False,
        moe_config: MoEConfig = default_moe_config,
        parallel_config: TransformerOpParallelConfig = default_transformer_config,
    ) -> None:
        super().__init__()
        sizes = batch_size, hidden_size, ffn_hidden_size, num_heads, seq_length
        settings = attention_dropout_rate, hidden_dropout_rate, post_layernorm_residual
        kinds = layernorm_compute_type, softmax_compute_type, param_init_type
        make = partial(TransformerEncoderLayer, *sizes, *settings, *kinds, hidden_act, use_past, moe_config)
        self._fill(make, num_layers, lambda_func, offset, parallel_config)

    def construct(
        self,
        hidden_states: Tensor,
        attention_mask: Tensor | None,
        init_reset: Tensor | bool = True,
        batch_valid_length: Tensor | None = None,
    ) -> tuple[Tensor, tuple[Present, ...]]:
        return self._through(hidden_states, attention_mask, init_reset, batch_valid_length)


class TransformerDecoder(_Stack):
    """`num_layers` decoder blocks. It returns the output, and each block's keys and values."""

    def __init__(
        self,
        num_layers: int,
        batch_size: int | None,
        hidden_size: int,
        ffn_hidden_size: int,
        src_seq_length: int,
        tgt_seq_length: int,
        num_heads: int,
        attention_dropout_rate: float = 0.1,
        hidden_dropout_rate: float = 0.1,
        post_layernorm_residual: bool = False,
        layernorm_compute_type: DType = dtypes.float32,
        softmax_compute_type: DType = dtypes.float32,
        param_init_type: DType = dtypes.float32,
        hidden_act: Activation = "gelu",
        lambda_func: _Placement | None = None,
        use_past: bool = False,
        offset: int = 0,
        moe_config: MoEConfig = default_moe_config,
        parallel_config: TransformerOpParallelConfig = default_transformer_config,
    ) -> None:
        super().__init__()
        sizes = hidden_size, ffn_hidden_size, num_heads, batch_size, src_seq_length, tgt_seq_length
        settings = attention_dropout_rate, hidden_dropout_rate, post_layernorm_residual
        kinds = layernorm_compute_type, softmax_compute_type, param_init_type
        make = partial(TransformerDecoderLayer, *sizes, *settings, use_past, *kinds, hidden_act, moe_config)
        self._fill(make, num_layers, lambda_func, offset, parallel_config)

    def construct(
        self,
        hidden_states: Tensor,
        attention_mask: Tensor | None,
        encoder_output: Tensor | None = None,
        memory_mask: Tensor | None = None,
        init_reset: Tensor | bool = True,
        batch_valid_length: Tensor | None = None,
    ) -> tuple[Tensor, tuple[Present, ...]]:
        return self._through(hidden_states, attention_mask, encoder_output, memory_mask)


class Transformer(Cell):
    """An encoder and, unless `decoder_layers` is 0, a decoder. It returns the output, and their keys and values."""

    def __init__(
        self,
        hidden_size: int,
        batch_size: int | None,
        ffn_hidden_size: int,
        src_seq_length: int,
        tgt_seq_length: int,
        encoder_layers: int = 3,
        decoder_layers: int = 3,
        num_heads: int = 2,
        attention_dropout_rate: float = 0.1,
        hidden_dropout_rate: float = 0.1,
        hidden_act: Activation = "gelu",
        post_layernorm_residual: bool = False,
        layernorm_compute_type: DType = dtypes.float32,
        softmax_compute_type: DType = dtypes.float32,
        param_init_type: DType = dtypes.float32,
        lambda_func: _Placement | None = None,
        use_past: bool = False,
        moe_config: MoEConfig = default_moe_config,
        parallel_config: TransformerOpParallelConfig = default_transformer_config,
    ) -> None:
        super().__init__()
        check.positive_int("Transformer", "encoder_layers", encoder_layers)
        shared: dict[str, Any] = {
            "batch_size": batch_size,
            "hidden_size": hidden_size,
            "ffn_hidden_size": ffn_hidden_size,
            "num_heads": num_heads,
            "attention_dropout_rate": attention_dropout_rate,
            "hidden_dropout_rate": hidden_dropout_rate,
            "hidden_act": hidden_act,
            "post_layernorm_residual": post_layernorm_residual,
            "layernorm_compute_type": layernorm_compute_type,
            "softmax_compute_type": softmax_compute_type,
            "param_init_type": param_init_type,
            "lambda_func": lambda_func,
            "use_past": use_past,
            "moe_config": moe_config,
            "parallel_config": parallel_config,
        }
        self.encoder = TransformerEncoder(num_layers=encoder_layers, seq_length=src_seq_length, **shared)
        shared |= {"src_seq_length": src_seq_length, "tgt_seq_length": tgt_seq_length, "offset": encoder_layers}
        has_decoder = check.integer("Transformer", "decoder_layers", decoder_layers, 0) > 0
        self.decoder = TransformerDecoder(decoder_layers, **shared) if has_decoder else None

    def construct(
        self,
        encoder_inputs: Tensor,
        encoder_masks: Tensor | None,
        decoder_inputs: Tensor | None = None,
        decoder_masks: Tensor | None = None,
        memory_mask: Tensor | None = None,
        init_reset: Tensor | bool = True,
        batch_valid_length: Tensor | None = None,
    ) -> tuple[Tensor, tuple[Present, ...], tuple[Present, ...] | None]:
        memory, encoded = self.encoder(encoder_inputs, encoder_masks, init_reset, batch_valid_length)
        if self.decoder is None:
            return memory, encoded, None
        output, decoded = self.decoder(decoder_inputs, decoder_masks, memory, memory_mask)
        return output, encoded, decoded
