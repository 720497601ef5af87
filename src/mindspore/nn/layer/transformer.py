"""Multi-head attention, and the Transformer that is made of it."""

from __future__ import annotations

import copy
from collections.abc import Callable

from mindspore._arguments import needs_tensors
from mindspore.common.initializer import initializer
from mindspore.common.parameter import Parameter
from mindspore.common.tensor import Tensor
from mindspore.nn.cell import Cell
from mindspore.nn.layer.basic import Dense, Dropout
from mindspore.nn.layer.container import CellList
from mindspore.nn.layer.normalization import LayerNorm
from mindspore.ops.functions.attention import multi_head_attention_forward
from sporeling.base import check, dtypes
from sporeling.base.bounded import affordable
from sporeling.base.dtypes import DType
from sporeling.lib import activations, views

_Function = Callable[[Tensor], Tensor]
_Mask = Tensor | None
_ACTIVATIONS: dict[str, _Function] = {"relu": activations.relu, "gelu": activations.gelu}


class MultiheadAttention(Cell):
    """Attention in `num_heads` subspaces. A float mask is added to the scores; a boolean one is true where barred."""

    def __init__(
        self,
        embed_dim: int,
        num_heads: int,
        dropout: float = 0.0,
        has_bias: bool = True,
        add_bias_kv: bool = False,
        add_zero_attn: bool = False,
        kdim: int | None = None,
        vdim: int | None = None,
        batch_first: bool = False,
        dtype: DType = dtypes.float32,
    ) -> None:
        super().__init__()
        op = "MultiheadAttention"
        self.embed_dim = width = check.positive_int(op, "embed_dim", embed_dim)
        self.num_heads = check.positive_int(op, "num_heads", num_heads)
        if width % num_heads:
            raise ValueError(f"For '{op}', 'num_heads' must divide 'embed_dim', but got {num_heads} and {width}.")
        self.head_dim = width // num_heads
        self.kdim = width if kdim is None else check.positive_int(op, "kdim", kdim)
        self.vdim = width if vdim is None else check.positive_int(op, "vdim", vdim)
        self.dropout = check.number(op, "dropout", dropout, 0, 1)
        self.add_zero_attn = check.boolean(op, "add_zero_attn", add_zero_attn)
        self.batch_first = check.boolean(op, "batch_first", batch_first)

        def made(is_needed: bool, init: str, *shape: int) -> Parameter | None:
            return Parameter(initializer(init, shape, dtype)) if is_needed else None

        is_packed = self.kdim == self.vdim == width
        self.q_proj_weight = made(not is_packed, "xavier_uniform", width, width)
        self.k_proj_weight = made(not is_packed, "xavier_uniform", width, self.kdim)
        self.v_proj_weight = made(not is_packed, "xavier_uniform", width, self.vdim)
        self.in_proj_weight = made(is_packed, "xavier_uniform", 3 * width, width)
        self.in_proj_bias = made(has_bias, "zeros", 3 * width)
        self.bias_k = made(add_bias_kv, "xavier_normal", 1, 1, width)
        self.bias_v = made(add_bias_kv, "xavier_normal", 1, 1, width)
        self.out_proj = Dense(width, width, has_bias=has_bias, dtype=dtype)

    @needs_tensors
    def construct(
        self,
        query: Tensor,
        key: Tensor,
        value: Tensor,
        key_padding_mask: _Mask = None,
        need_weights: bool = True,
        attn_mask: _Mask = None,
        average_attn_weights: bool = True,
    ) -> tuple[Tensor, ...]:
        is_turned = self.batch_first and query.ndim == 3
        query, key, value = [views.swapaxes(x, 0, 1) if is_turned else x for x in (query, key, value)]

        def cast(weight: Tensor | None) -> Tensor | None:
            return weight if weight is None or weight.dtype is query.dtype else weight.astype(query.dtype)

        output, weights = multi_head_attention_forward(
            query,
            key,
            value,
            self.embed_dim,
            self.num_heads,
            cast(self.in_proj_weight),
            cast(self.in_proj_bias),
            cast(self.bias_k),
            cast(self.bias_v),
            self.add_zero_attn,
            self.dropout,
            self.out_proj.weight.astype(query.dtype),
            cast(self.out_proj.bias),
            self.training,
            key_padding_mask,
            attn_mask,
            self.in_proj_weight is None,
            cast(self.q_proj_weight),
            cast(self.k_proj_weight),
            cast(self.v_proj_weight),
            average_attn_weights=average_attn_weights,
        )
        output = views.swapaxes(output, 0, 1) if is_turned else output
        return (output, weights) if need_weights else (output,)


class _Block(Cell):
    """Self-attention, in a decoder attention to the memory, and a feed-forward network: each with a residual."""

    _is_decoder = False

    def __init__(
        self,
        d_model: int,
        nhead: int,
        dim_feedforward: int = 2048,
        dropout: float = 0.1,
        activation: str | _Function = "relu",
        layer_norm_eps: float = 1e-5,
        batch_first: bool = False,
        norm_first: bool = False,
        dtype: DType = dtypes.float32,
    ) -> None:
        super().__init__()
        op = type(self).__name__
        self.self_attn = MultiheadAttention(d_model, nhead, dropout, batch_first=batch_first, dtype=dtype)
        if self._is_decoder:
            self.multihead_attn = MultiheadAttention(d_model, nhead, dropout, batch_first=batch_first, dtype=dtype)
        self.dense1 = Dense(d_model, dim_feedforward, dtype=dtype)
        self.dropout = Dropout(p=dropout)
        self.dense2 = Dense(dim_feedforward, d_model, dtype=dtype)
        self.norm_first = check.boolean(op, "norm_first", norm_first)
        self.norm1, self.dropout1 = LayerNorm((d_model,), epsilon=layer_norm_eps, dtype=dtype), Dropout(p=dropout)
        self.norm2, self.dropout2 = LayerNorm((d_model,), epsilon=layer_norm_eps, dtype=dtype), Dropout(p=dropout)
        if self._is_decoder:
            self.norm3, self.dropout3 = LayerNorm((d_model,), epsilon=layer_norm_eps, dtype=dtype), Dropout(p=dropout)
        if isinstance(activation, str):
            activation = _ACTIVATIONS[check.choice(op, "activation", activation, _ACTIVATIONS)]
        if not callable(activation):
            raise ValueError(f"For '{op}', 'activation' must be a name or a callable, but got {activation!r}.")
        self.activation = activation

    def _residual(self, x: Tensor, branch: _Function, norm: _Function, dropout: _Function) -> Tensor:
        return x + dropout(branch(norm(x))) if self.norm_first else norm(x + dropout(branch(x)))

    def _attend_to_self(self, x: Tensor, mask: _Mask, padding: _Mask) -> Tensor:
        return self._residual(x, lambda y: self.self_attn(y, y, y, padding, False, mask)[0], self.norm1, self.dropout1)

    def _feed_forward(self, x: Tensor) -> Tensor:
        result: Tensor = self.dense2(self.dropout(self.activation(self.dense1(x))))
        return result


class TransformerEncoderLayer(_Block):
    """Self-attention and a feed-forward network, each normalised after its residual, or with `norm_first` before."""

    def construct(self, src: Tensor, src_mask: _Mask = None, src_key_padding_mask: _Mask = None) -> Tensor:
        x = self._attend_to_self(src, src_mask, src_key_padding_mask)
        return self._residual(x, self._feed_forward, self.norm2, self.dropout2)


class TransformerDecoderLayer(_Block):
    """A `TransformerEncoderLayer` that also attends to `memory`."""

    _is_decoder = True

    def construct(
        self,
        tgt: Tensor,
        memory: Tensor,
        tgt_mask: _Mask = None,
        memory_mask: _Mask = None,
        tgt_key_padding_mask: _Mask = None,
        memory_key_padding_mask: _Mask = None,
    ) -> Tensor:
        x = self._residual(
            self._attend_to_self(tgt, tgt_mask, tgt_key_padding_mask),
            lambda y: self.multihead_attn(y, memory, memory, memory_key_padding_mask, False, memory_mask)[0],
            self.norm2,
            self.dropout2,
        )
        return self._residual(x, self._feed_forward, self.norm3, self.dropout3)


class _Stack(Cell):
    def __init__(self, layer: Cell, num_layers: int, norm: _Function | None) -> None:
        super().__init__()
        self.num_layers = affordable(type(self).__name__, "num_layers", num_layers, 0)
        self.layers = CellList([copy.deepcopy(layer) for _ in range(num_layers)])
        self.norm = norm

    def _through(self, x: Tensor, *others: _Mask) -> Tensor:
        for layer in self.layers:
            x = layer(x, *others)
        return x if self.norm is None else self.norm(x)


class TransformerEncoder(_Stack):
    """Copies of `encoder_layer`, one after the other, and then `norm`."""

    def __init__(self, encoder_layer: Cell, num_layers: int, norm: _Function | None = None) -> None:
        super().__init__(encoder_layer, num_layers, norm)

    def construct(self, src: Tensor, src_mask: _Mask = None, src_key_padding_mask: _Mask = None) -> Tensor:
        return self._through(src, src_mask, src_key_padding_mask)


class TransformerDecoder(_Stack):
    """Copies of `decoder_layer`, one after the other, and then `norm`."""

    def __init__(self, decoder_layer: Cell, num_layers: int, norm: _Function | None = None) -> None:
        super().__init__(decoder_layer, num_layers, norm)

    def construct(
        self,
        tgt: Tensor,
        memory: Tensor,
        tgt_mask: _Mask = None,
        memory_mask: _Mask = None,
        tgt_key_padding_mask: _Mask = None,
        memory_key_padding_mask: _Mask = None,
    ) -> Tensor:
        return self._through(tgt, memory, tgt_mask, memory_mask, tgt_key_padding_mask, memory_key_padding_mask)


class Transformer(Cell):
    """An encoder, and a decoder that attends to its result. All matrices start from Xavier's uniform distribution."""

    def __init__(
        self,
        d_model: int = 512,
        nhead: int = 8,
        num_encoder_layers: int = 6,
        num_decoder_layers: int = 6,
        dim_feedforward: int = 2048,
        dropout: float = 0.1,
        activation: str | _Function = "relu",
        custom_encoder: Cell | None = None,
        custom_decoder: Cell | None = None,
        layer_norm_eps: float = 1e-5,
        batch_first: bool = False,
        norm_first: bool = False,
        dtype: DType = dtypes.float32,
    ) -> None:
        super().__init__()
        settings = d_model, nhead, dim_feedforward, dropout, activation, layer_norm_eps, batch_first, norm_first, dtype
        norms = [LayerNorm((d_model,), epsilon=layer_norm_eps, dtype=dtype) for _ in range(2)]
        if custom_encoder is None:
            custom_encoder = TransformerEncoder(TransformerEncoderLayer(*settings), num_encoder_layers, norms[0])
        if custom_decoder is None:
            custom_decoder = TransformerDecoder(TransformerDecoderLayer(*settings), num_decoder_layers, norms[1])
        self.encoder, self.decoder = custom_encoder, custom_decoder
        self.d_model, self.nhead, self.batch_first = d_model, nhead, batch_first
        for parameter in self.get_parameters():
            if parameter.ndim > 1:
                parameter.set_data(initializer("xavier_uniform", parameter.shape, parameter.dtype))

    def construct(
        self,
        src: Tensor,
        tgt: Tensor,
        src_mask: _Mask = None,
        tgt_mask: _Mask = None,
        memory_mask: _Mask = None,
        src_key_padding_mask: _Mask = None,
        tgt_key_padding_mask: _Mask = None,
        memory_key_padding_mask: _Mask = None,
    ) -> Tensor:
        memory = self.encoder(src, src_mask, src_key_padding_mask)
        result: Tensor = self.decoder(tgt, memory, tgt_mask, memory_mask, tgt_key_padding_mask, memory_key_padding_mask)
        return result
