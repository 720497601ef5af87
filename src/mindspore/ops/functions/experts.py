"""Mixtures of experts."""

from __future__ import annotations

from collections.abc import Sequence

from mindspore._arguments import plain
from mindspore.common.tensor import Tensor
from sporeling.base import check
from sporeling.lib import experts


def moe_token_permute(
    tokens: Tensor, indices: Tensor, num_out_tokens: int | None = None, padded_mode: bool = False
) -> tuple[Tensor, Tensor]:
    """Return a row for each choice of an expert, grouped by expert, and the row that each choice went to."""
    if padded_mode:
        raise NotImplementedError("For 'moe_token_permute', 'padded_mode' must be False.")
    kept = check.integer("moe_token_permute", "num_out_tokens", num_out_tokens or 0, 0)
    return experts.grouped(tokens, indices, kept or None)


def moe_token_unpermute(
    permuted_tokens: Tensor,
    sorted_indices: Tensor,
    probs: Tensor | None = None,
    padded_mode: bool = False,
    restore_shape: Sequence[int] | None = None,
) -> Tensor:
    """Undo `moe_token_permute`; with `probs`, add each token's rows up in those proportions."""
    if padded_mode:
        raise NotImplementedError("For 'moe_token_unpermute', 'padded_mode' must be False.")
    return experts.merged(permuted_tokens, sorted_indices, probs)


def gmm(
    x: Sequence[Tensor],
    weight: Sequence[Tensor],
    bias: Sequence[Tensor] | None = None,
    group_list: Sequence[int] | Tensor | None = None,
    group_type: int = 0,
    group_list_type: int = 0,
) -> tuple[Tensor]:
    """Multiply runs of the rows of `x[0]`, each by its own matrix of `weight[0]`.

    `group_list` holds where the runs end, or with a `group_list_type` of 1 their lengths.
    """
    if group_type or len(x) != 1 or len(weight) != 1:
        raise NotImplementedError("For 'gmm', 'group_type' must be 0, and 'x' and 'weight' must hold one Tensor each.")
    sizes = check.integers("gmm", "group_list", plain(group_list), 0)
    counts = sizes if group_list_type else tuple([end - start for start, end in zip((0, *sizes), sizes)])
    return (experts.product_by_group(x[0], weight[0], bias[0] if bias else None, counts),)
