"""The attention operators that are single kernels on Ascend, and rotary embeddings."""

from __future__ import annotations

from collections.abc import Sequence

from mindspore._arguments import needs_tensors
from mindspore.common.tensor import Tensor
from sporeling.base import check, dtypes
from sporeling.lib import attention, creation, joining, logic, views

_Lengths = Tensor | Sequence[int] | None


def _refuse(op: str, **unsupported: object) -> None:
    for name, given in unsupported.items():
        if given is not None:
            raise NotImplementedError(f"For '{op}', '{name}' is not supported and must be None.")


def _heads_first(op: str, inputs: Sequence[Tensor], layout: str, heads: int, key_heads: int = 0) -> list[Tensor]:
    """Return query, key and value as (batch, heads, positions, features), with shared heads repeated."""
    check.choice(op, "input_layout", layout, ("BSH", "SBH", "BNSD", "BSND"))
    size = max(inputs[0].shape[-1] // check.positive_int(op, "the number of heads", heads), 1)
    for x in inputs:
        check.rank(op, "each input", x.shape, len(layout))
    if len(layout) == 3:
        batches = [x if layout.upper() == "BSH" else views.swapaxes(x, 0, 1) for x in inputs]
        q, k, v = [attention.split_heads(x, x.shape[2] // size) for x in batches]
    else:
        q, k, v = [x if layout.upper() == "BNSD" else views.swapaxes(x, 1, 2) for x in inputs]
    if q.shape[1] != heads or heads % k.shape[1] or key_heads not in (0, k.shape[1]):
        raise ValueError(f"For '{op}', {heads} heads do not fit {inputs[0].shape} and {inputs[1].shape} in {layout}.")
    if k.shape[1] < heads:
        k, v = [joining.repeat_interleave(x, heads // x.shape[1], 1) for x in (k, v)]
    return [q, k, v]


def _in_layout(x: Tensor, layout: str) -> Tensor:
    if len(layout) == 3:
        return attention.join_heads(x) if layout.upper() == "BSH" else views.swapaxes(attention.join_heads(x), 0, 1)
    return x if layout.upper() == "BNSD" else views.swapaxes(x, 1, 2)


def _sparse_masks(op: str, q: Tensor, k: Tensor, mask: Tensor | None, mode: int, band: tuple[int, int]) -> list[Tensor]:
    check.number(op, "sparse_mode", check.integer(op, "sparse_mode", mode), 0, 4)
    masks = [] if mask is None or mode > 1 else [mask.astype(dtypes.bool_)]
    if mode > 1 or (mask is not None and not mode):
        ahead = attention.distances(q, k) - (k.shape[2] - q.shape[2]) * (mode > 2)
        masks.append(ahead > 0 if mode in (2, 3) else (ahead > band[1]) | (ahead < -band[0]))
    return masks


def _per_sample(mask: Tensor | None) -> Tensor | None:
    """Give a mask of (batch, queries, keys) an axis for the heads."""
    return mask[:, None] if mask is not None and mask.ndim == 3 else mask


def _past(lengths: _Lengths, x: Tensor) -> list[Tensor]:
    return [] if lengths is None else [attention.beyond(creation.as_tensor(lengths), x.shape[2])]


@needs_tensors
def flash_attention_score(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    head_num: int,
    real_shift: Tensor | None = None,
    drop_mask: Tensor | None = None,
    padding_mask: Tensor | None = None,
    attn_mask: Tensor | None = None,
    prefix: object = None,
    actual_seq_qlen: object = None,
    actual_seq_kvlen: object = None,
    keep_prob: float = 1.0,
    scalar_value: float = 1.0,
    pre_tokens: int = 2147483647,
    next_tokens: int = 2147483647,
    inner_precise: int = 0,
    input_layout: str = "BSH",
    sparse_mode: int = 0,
) -> Tensor:
    """Return `softmax((query @ key.T + real_shift) * scalar_value) @ value`. Several heads may share a key's head.

    `sparse_mode` 0 and 1 bar the pairs where `attn_mask` is not zero. 2 and 3 are causal, aligned at the first or the
    last position. 4 keeps the band from `pre_tokens` before to `next_tokens` after, aligned at the last position.
    """
    op = "flash_attention_score"
    _refuse(op, drop_mask=drop_mask, padding_mask=padding_mask, prefix=prefix)
    _refuse(op, actual_seq_qlen=actual_seq_qlen, actual_seq_kvlen=actual_seq_kvlen)
    q, k, v = _heads_first(op, (query, key, value), input_layout, head_num)
    masks = [] if real_shift is None else [real_shift * scalar_value]
    masks += _sparse_masks(op, q, k, attn_mask, sparse_mode, (pre_tokens, next_tokens))
    dropout = 1 - check.number(op, "keep_prob", keep_prob, 0, 1, "(]")
    return _in_layout(attention.attend(q, k, v, masks, dropout=dropout, scale=scalar_value)[0], input_layout)


@needs_tensors
def prompt_flash_attention(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attn_mask: Tensor | None = None,
    actual_seq_lengths: _Lengths = None,
    actual_seq_lengths_kv: _Lengths = None,
    pse_shift: Tensor | None = None,
    deq_scale1: None = None,
    quant_scale1: None = None,
    deq_scale2: None = None,
    quant_scale2: None = None,
    quant_offset2: None = None,
    num_heads: int = 1,
    scale_value: float = 1.0,
    pre_tokens: int = 2147483647,
    next_tokens: int = 0,
    input_layout: str = "BSH",
    num_key_value_heads: int = 0,
    sparse_mode: int = 0,
    inner_precise: int = 1,
) -> Tensor:
    """Like `flash_attention_score`, with `pse_shift` added to the scaled scores.

    Keys past their sample's length are barred, and queries past it give zeros.
    """
    op = "prompt_flash_attention"
    _refuse(op, deq_scale1=deq_scale1, quant_scale1=quant_scale1, deq_scale2=deq_scale2)
    _refuse(op, quant_scale2=quant_scale2, quant_offset2=quant_offset2)
    if sparse_mode in (3, 4):
        _refuse(op, actual_seq_lengths=actual_seq_lengths, actual_seq_lengths_kv=actual_seq_lengths_kv)
    q, k, v = _heads_first(op, (query, key, value), input_layout, num_heads, num_key_value_heads)
    masks = _sparse_masks(op, q, k, _per_sample(attn_mask), sparse_mode, (pre_tokens, next_tokens))
    masks += _past(actual_seq_lengths_kv, k) + ([] if pse_shift is None else [pse_shift])
    mixed = attention.attend(q, k, v, masks, scale=scale_value)[0]
    for is_padding in _past(actual_seq_lengths, q):
        mixed = logic.where(views.swapaxes(is_padding, 2, 3), 0, mixed)
    return _in_layout(mixed, input_layout)


@needs_tensors
def incre_flash_attention(
    query: Tensor,
    key: Sequence[Tensor],
    value: Sequence[Tensor],
    attn_mask: Tensor | None = None,
    actual_seq_lengths: _Lengths = None,
    pse_shift: Tensor | None = None,
    dequant_scale1: None = None,
    quant_scale1: None = None,
    dequant_scale2: None = None,
    quant_scale2: None = None,
    quant_offset2: None = None,
    antiquant_scale: None = None,
    antiquant_offset: None = None,
    block_table: None = None,
    num_heads: int = 1,
    input_layout: str = "BSH",
    scale_value: float = 1.0,
    num_key_value_heads: int = 0,
    block_size: int = 0,
    inner_precise: int = 1,
    kv_padding_size: None = None,
) -> Tensor:
    """Let each sample's one new query attend to its first `actual_seq_lengths` keys. The lists split the batch."""
    op = "incre_flash_attention"
    _refuse(op, dequant_scale1=dequant_scale1, quant_scale1=quant_scale1, dequant_scale2=dequant_scale2)
    _refuse(op, quant_scale2=quant_scale2, quant_offset2=quant_offset2, antiquant_scale=antiquant_scale)
    _refuse(op, antiquant_offset=antiquant_offset, block_table=block_table, kv_padding_size=kv_padding_size)
    cached = [parts[0] if len(parts) == 1 else joining.concat(parts) for parts in (key, value)]
    q, k, v = _heads_first(op, (query, *cached), input_layout, num_heads, num_key_value_heads)
    masks = _past(actual_seq_lengths, k) + ([] if pse_shift is None else [pse_shift])
    if attn_mask is not None:
        masks.append(views.reshape(attn_mask.astype(dtypes.bool_), (len(attn_mask), -1, 1, k.shape[2])))
    return _in_layout(attention.attend(q, k, v, masks, scale=scale_value)[0], input_layout)


def rotary_position_embedding(x: Tensor, cos: Tensor, sin: Tensor, mode: int = 0) -> Tensor:
    """Turn pairs of features by their angles. A pair is one of each half of the last axis, or in mode 1 neighbours."""
    op = "rotary_position_embedding"
    return attention.rotated(x, cos, sin, bool(check.number(op, "mode", check.integer(op, "mode", mode), 0, 1)))
