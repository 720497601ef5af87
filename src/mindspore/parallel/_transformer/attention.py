"""Attention over sequences of fixed lengths, which can decode one token at a time."""

from __future__ import annotations

from functools import partial

from mindspore.common.tensor import Tensor
from mindspore.nn.cell import Cell
from mindspore.nn.layer.dropout import Dropout
from mindspore.parallel._transformer.layers import _Linear
from mindspore.parallel._transformer.op_parallel_config import OpParallelConfig, default_dpmp_config
from sporeling.base import check, dtypes
from sporeling.base.dtypes import DType
from sporeling.lib import attention, creation, logic

_OP = "MultiHeadAttention"
_BARRED = -10000.0
"""Is added to a masked score. It is finite, so that a row of padding gives no NaN."""


class MultiHeadAttention(Cell):
    """Returns the output, and the keys (batch, heads, features, length) and values (batch, heads, length, features).

    Inputs are (batch, length, features), or have the first two axes joined. The mask is 1 where a query may look. With
    `use_past`, the first call fills the first `batch_valid_length` keys and values. After the flag
    `is_first_iteration` is cleared, each call brings one token, which goes to the first free place of the past.
    The softmax is computed in float32, whatever `softmax_compute_type` says.
    """

    def __init__(
        self,
        batch_size: int | None,
        src_seq_length: int,
        tgt_seq_length: int,
        hidden_size: int,
        num_heads: int,
        hidden_dropout_rate: float = 0.1,
        attention_dropout_rate: float = 0.1,
        compute_dtype: DType = dtypes.float16,
        softmax_compute_type: DType = dtypes.float32,
        param_init_type: DType = dtypes.float32,
        use_past: bool = False,
        parallel_config: OpParallelConfig = default_dpmp_config,
    ) -> None:
        super().__init__()
        self.src_seq_length = check.positive_int(_OP, "src_seq_length", src_seq_length)
        self.tgt_seq_length = check.positive_int(_OP, "tgt_seq_length", tgt_seq_length)
        self.hidden_size = width = check.positive_int(_OP, "hidden_size", hidden_size)
        self.n_head = check.positive_int(_OP, "num_heads", num_heads)
        if width % num_heads:
            raise ValueError(f"For '{_OP}', 'num_heads' must divide 'hidden_size', but got {num_heads} and {width}.")
        self.batch_size, self.size_per_head, self.dtype = batch_size, width // num_heads, compute_dtype
        self.use_past, self.is_first_iteration = check.boolean(_OP, "use_past", use_past), True
        self.attention_dropout_rate = check.number(_OP, "attention_dropout_rate", attention_dropout_rate, 0, 1, "[)")
        linear = partial(_Linear, width, width, param_init_type=param_init_type, compute_dtype=compute_dtype)
        self.projection, self.dropout = linear(transpose_b=False), Dropout(p=hidden_dropout_rate)
        self.dense1, self.dense2, self.dense3 = linear(), linear(), linear()

    def _heads(self, name: str, x: Tensor, dense: Cell, length: int) -> Tensor:
        check.rank(_OP, name, check.instance(_OP, name, x, Tensor).shape, 2, 3)
        sequences = x if x.ndim == 3 else x.reshape(-1, length, self.hidden_size)
        projected: Tensor = dense(sequences.astype(self.dtype))
        return attention.split_heads(projected, self.n_head)

    def construct(
        self,
        query_tensor: Tensor,
        key_tensor: Tensor,
        value_tensor: Tensor,
        attention_mask: Tensor | None,
        key_past: Tensor | None = None,
        value_past: Tensor | None = None,
        batch_valid_length: Tensor | None = None,
    ) -> tuple[Tensor, tuple[Tensor, Tensor]]:
        is_step = self.use_past and not self.is_first_iteration
        query = self._heads("query_tensor", query_tensor, self.dense1, 1 if is_step else self.src_seq_length)
        key = self._heads("key_tensor", key_tensor, self.dense2, 1 if is_step else self.tgt_seq_length)
        value = self._heads("value_tensor", value_tensor, self.dense3, 1 if is_step else self.tgt_seq_length)
        check.shape(_OP, "the batch of key_tensor", key.shape[:1], query.shape[:1])
        allowed, present = None if attention_mask is None else attention_mask[:, None], (key, value)
        places: Tensor = creation.iota((self.tgt_seq_length, 1), 0)
        if is_step:
            old_keys = check.instance(_OP, "key_past", key_past, Tensor).mT
            old_values = check.instance(_OP, "value_past", value_past, Tensor)
            filled = old_keys.bool().any((1, 3), True).sum(2, keepdims=True)
            is_next = places.equal(filled)
            present = key, value = logic.where(is_next, key, old_keys), logic.where(is_next, value, old_values)
            allowed = (places <= filled).mT
        elif self.use_past:
            is_valid = places < check.instance(_OP, "batch_valid_length", batch_valid_length, Tensor).view(-1, 1, 1, 1)
            present = logic.where(is_valid, key, 0), logic.where(is_valid, value, 0)
        masks = [] if allowed is None else [(1 - allowed.float()) * _BARRED]
        mixed, _ = attention.attend(query, key, value, masks, dropout=self.attention_dropout_rate * self.training)
        output: Tensor = self.dropout(self.projection(attention.join_heads(mixed)))
        return output.reshape(query_tensor.shape).astype(query_tensor.dtype), (present[0].mT, present[1])
