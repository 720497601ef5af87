"""Multi-head attention from given weights."""

from __future__ import annotations

from mindspore.common.tensor import Tensor
from sporeling.base import check, dtypes
from sporeling.base.dtypes import DType
from sporeling.lib import attention, joining, products, reductions, views

_OP = "MultiheadAttention"


def _masks(attn_mask: Tensor | None, padding: Tensor | None, shape: tuple[int, int, int, int]) -> list[Tensor]:
    """Return the masks in shapes that broadcast to the scores' (batch, heads, queries, keys)."""
    batch, heads, queries, keys = shape
    masks = []
    if attn_mask is not None:
        is_shared = attn_mask.ndim == 2
        check.shape(_OP, "attn_mask", attn_mask.shape, (queries, keys) if is_shared else (batch * heads, queries, keys))
        masks.append(attn_mask if is_shared else views.reshape(attn_mask, shape))
    if padding is not None:
        check.shape(_OP, "key_padding_mask", padding.shape, (batch, keys))
        masks.append(views.reshape(padding, (batch, 1, 1, keys)))
    for mask in masks:
        if mask.dtype not in dtypes.FLOATS | dtypes.BOOL:
            raise ValueError(f"For '{_OP}', masks must be boolean or floating, but got {mask.dtype}.")
    return masks


def multi_head_attention_forward(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    embed_dim_to_check: int,
    num_heads: int,
    in_proj_weight: Tensor | None,
    in_proj_bias: Tensor | None,
    bias_k: Tensor | None,
    bias_v: Tensor | None,
    add_zero_attn: bool,
    dropout_p: float,
    out_proj_weight: Tensor,
    out_proj_bias: Tensor | None,
    training: bool = True,
    key_padding_mask: Tensor | None = None,
    attn_mask: Tensor | None = None,
    use_separate_proj_weight: bool = False,
    q_proj_weight: Tensor | None = None,
    k_proj_weight: Tensor | None = None,
    v_proj_weight: Tensor | None = None,
    static_k: Tensor | None = None,
    static_v: Tensor | None = None,
    average_attn_weights: bool = True,
    is_causal: bool = False,
    k_is_v: bool = False,
    q_is_k: bool = False,
    dtype: DType = dtypes.float32,
) -> tuple[Tensor, Tensor]:
    """Compute `nn.MultiheadAttention` from given weights, for inputs of (positions, [batch,] features).

    `k_is_v`, `q_is_k` and `dtype` are hints that the inputs make needless.
    """
    check.rank(_OP, "query", views.require_tensor(_OP, "query", query).shape, 2, 3)
    width, is_batched = embed_dim_to_check, query.ndim == 3
    if query.shape[-1] != width or width % num_heads:
        raise ValueError(
            f"For '{_OP}', 'query' must have {width} features for {num_heads} heads, but got {query.shape}."
        )
    check.shape(_OP, "key", key.shape, (*key.shape[:1], *query.shape[1:-1], *key.shape[-1:]))
    check.shape(_OP, "value", value.shape, (*key.shape[:-1], *value.shape[-1:]))
    if (bias_k is None) != (bias_v is None):
        raise ValueError(f"For '{_OP}', 'bias_k' and 'bias_v' must be given together.")
    inputs = [views.swapaxes(x, 0, 1) if is_batched else views.expand_dims(x, 0) for x in (query, key, value)]
    if key_padding_mask is not None and not is_batched:
        key_padding_mask = views.expand_dims(key_padding_mask, 0)
    weights = [q_proj_weight, k_proj_weight, v_proj_weight]
    if not use_separate_proj_weight:
        weights = list(views.split(check.instance(_OP, "in_proj_weight", in_proj_weight, Tensor), [width] * 3))
    biases = [None] * 3 if in_proj_bias is None else views.split(in_proj_bias, [width] * 3)
    q, k, v = [
        attention.split_heads(products.dense(x, check.instance(_OP, "a projection", weight, Tensor), bias), num_heads)
        for x, weight, bias in zip(inputs, weights, biases)
    ]
    batch, heads, queries, size = q.shape
    k, v = [x if y is None else views.reshape(y, (batch, heads, -1, size)) for x, y in ((k, static_k), (v, static_v))]
    masks = _masks(attn_mask, key_padding_mask, (batch, heads, queries, k.shape[2]))
    if bias_k is not None and bias_v is not None:
        k, v = [
            joining.concat([x, views.broadcast_to(views.reshape(y, (heads, 1, size)), (batch, heads, 1, size))], 2)
            for x, y in ((k, bias_k), (v, bias_v))
        ]
    if add_zero_attn:
        k, v = [joining.pad_constant(x, [(0, 0), (0, 0), (0, 1), (0, 0)]) for x in (k, v)]
    if added := (bias_k is not None) + add_zero_attn:
        masks = [joining.pad_constant(mask, [(0, 0)] * (mask.ndim - 1) + [(0, added)], False) for mask in masks]
    mixed, shares = attention.attend(q, k, v, masks, is_causal, dropout_p if training else 0.0)
    output = products.dense(attention.join_heads(mixed), out_proj_weight, out_proj_bias)
    shares = reductions.mean(shares, 1) if average_attn_weights else shares
    return (views.swapaxes(output, 0, 1), shares) if is_batched else (output[0], shares[0])
