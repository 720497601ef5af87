"""Fused attention, rotary embeddings and mixtures of experts."""

import numpy as np
from scipy.special import softmax

from mindspore import Tensor, ops
from tests.harness import Case, Refusal, RefusalTable, ValueTable, noise

Q, K, V = noise(2, 4, 3, 2), noise(2, 2, 3, 2), noise(2, 2, 3, 2, seed=1)
ANGLES, TOKENS, EXPERTS = noise(3, 2), noise(3, 4), np.int32([[2, 0], [1, 2], [0, 1]])
ORDER = np.argsort(EXPERTS.ravel(), kind="stable")
PLACES = np.argsort(ORDER).astype(np.int32)
IS_PAST = np.arange(3) >= np.reshape([2, 3], (2, 1, 1, 1))
IS_AHEAD = np.triu(np.ones((3, 3), bool), 1)


def attended(q, k, v, barred):
    scores = q @ k.repeat(2, 1).swapaxes(2, 3) / 2
    return softmax(np.where(barred, -np.inf, scores), -1) @ v.repeat(2, 1)


def prompt(q, k, v, **options):
    return ops.prompt_flash_attention(q, k, v, num_heads=4, scale_value=0.5, input_layout="BNSD", **options)


def incremental(q, k, v):
    q, k, v = [x.swapaxes(1, 2).flatten(start_dim=2) for x in (q[:, :, :1], k, v)]
    return ops.incre_flash_attention(q, [k], [v], None, [2, 3], num_heads=4, scale_value=0.5, num_key_value_heads=2)


def rotation(name, mode, first, second):
    spread = ANGLES.repeat(2, 1) if mode else np.tile(ANGLES, 2)

    def reference(x, *_):
        turned, result = (x[:, first] + 1j * x[:, second]) * np.exp(1j * ANGLES), np.empty_like(x)
        result[:, first], result[:, second] = turned.real, turned.imag
        return result

    return Case(name, ops.rotary_position_embedding, reference, TOKENS, np.cos(spread), np.sin(spread), mode)


class TestInference(ValueTable):
    cases = (
        Case("causal", lambda *x: prompt(*x, sparse_mode=2), lambda *x: attended(*x, IS_AHEAD), Q, K, V),
        Case(
            "padded",
            lambda *x: prompt(*x, actual_seq_lengths=[2, 3], actual_seq_lengths_kv=[2, 3]),
            lambda *x: attended(*x, IS_PAST) * ~IS_PAST.swapaxes(2, 3),
            *(Q, K, V),
        ),
        Case("incremental", incremental, lambda *x: attended(*x, IS_PAST)[:, :, 0].reshape(2, 1, 8), Q, K, V),
        rotation("halves", 0, np.s_[:2], np.s_[2:]),
        rotation("neighbours", 1, np.s_[::2], np.s_[1::2]),
        Case("permute", ops.moe_token_permute, lambda x, _: (x[ORDER // 2], PLACES), TOKENS, EXPERTS),
        Case(
            "unpermute",
            ops.moe_token_unpermute,
            lambda x, _, shares: shares.sum(1, keepdims=True) * TOKENS,
            *(TOKENS[ORDER // 2], PLACES, ANGLES),
        ),
        Case(
            "gmm",
            (lambda x, w: ops.gmm([x], [w], None, [1, 1, 3]), lambda x, w: ops.gmm([x], [w], None, [1, 0, 2], 0, 1)),
            lambda x, w: [np.concatenate([x[:1] @ w[0], x[1:] @ w[2]])],
            *(TOKENS, noise(3, 4, 2)),
        ),
    )


class TestRefusals(RefusalTable):
    refusals = (
        Refusal("quantized", lambda: prompt(*map(Tensor, (Q, K, V)), deq_scale1=1), NotImplementedError, "deq_scale1"),
        Refusal("heads", lambda: prompt(*map(Tensor, (Q, K, V)), num_key_value_heads=4), ValueError, "do not fit"),
        Refusal("odd", lambda: ops.rotary_position_embedding(*[ops.ones(3)] * 3), ValueError, "even"),
    )
