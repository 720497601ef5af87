"""The layers of `parallel._transformer`, against their formulas in NumPy."""

import numpy as np
import pytest
from scipy.special import log_softmax, softmax

import mindspore as ms
from mindspore import Tensor
from mindspore.nn import transformer as old
from tests.harness import assert_close, noise

X, MEMORY, CAUSAL = noise(2, 3, 4), noise(2, 5, 4), np.tril(np.ones((2, 3, 3), np.float32))
HALF = 1e-2


def filled(cell):
    for seed, weight in enumerate(cell.trainable_params()):
        weight.set_data(Tensor(noise(*weight.shape, seed=seed) / 2))
    return cell


def linear(layer, x):
    weight = layer.weight.asnumpy()
    return x @ (weight.T if layer.transpose_b else weight) + layer.bias.asnumpy()


def norm(layer, x):
    standard = (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + 1e-5)
    return standard * layer.gamma.asnumpy() + layer.beta.asnumpy()


def attend(layer, x, memory, mask=1):
    pairs = (layer.dense1, x), (layer.dense2, memory), (layer.dense3, memory)
    query, key, value = [linear(dense, y).reshape(2, -1, 2, 2) for dense, y in pairs]
    weights = softmax(np.where(mask, np.einsum("bqhf,bkhf->hbqk", query, key) / 2**0.5, -np.inf), -1)
    return linear(layer.projection, np.einsum("hbqk,bkhf->bqhf", weights, value).reshape(x.shape))


def feed(layer, x):
    return linear(layer.projection, linear(layer.mapping, x).clip(0))


def encode(block, x, mask):
    if block.post_layernorm_residual:
        x = norm(block.layernorm2, x + attend(block.attention, x, x, mask))
        return norm(block.layernorm1, x + feed(block.output, x))
    x = x + attend(block.attention, *[norm(block.layernorm1, x)] * 2, mask)
    return x + feed(block.output, norm(block.layernorm2, x))


def decode(block, x, memory):
    for layer, branch in (
        (block.layernorm1, lambda y: attend(block.attention, y, y, CAUSAL)),
        (block.cross_attention_layernorm, lambda y: attend(block.cross_attention, y, memory)),
        (block.layernorm2, lambda y: feed(block.output, y)),
    ):
        x = (norm(layer, x) if block.post_layernorm_residual else x) + branch(norm(layer, x))
    return x


def test_attention_on_joined_axes(mode):
    layer = filled(old.MultiHeadAttention(None, 3, 5, 4, 2, compute_dtype=ms.float32))
    output, (key, value) = layer(Tensor(X.reshape(6, 4)), *[Tensor(MEMORY.reshape(10, 4))] * 2, None)
    assert_close(output, attend(layer, X, MEMORY).reshape(6, 4))
    assert (key.shape, value.shape) == ((2, 2, 2, 5), (2, 2, 5, 2))


@pytest.mark.parametrize("is_post", [False, True])
def test_encoder_and_decoder(mode, is_post):
    net = filled(old.Transformer(4, 2, 6, 5, 3, 2, 1, hidden_act="relu", post_layernorm_residual=is_post))
    output, encoded, decoded = net(Tensor(MEMORY), None, Tensor(X), Tensor(CAUSAL))
    memory = encode(net.encoder.blocks[1], encode(net.encoder.blocks[0], MEMORY, 1), 1)
    assert_close(output.float(), decode(net.decoder.blocks[0], X, memory), HALF)
    assert [len(present) for present in (*encoded, *decoded)] == [2, 2, 4]


def test_decoding_by_tokens_equals_the_whole(mode):
    block = filled(old.TransformerEncoderLayer(2, 4, 6, 2, 3, hidden_act="relu", use_past=True))
    lengths = np.array([1, 2])
    block(Tensor(X), Tensor(CAUSAL), False, Tensor(lengths))
    block.add_flags_recursive(is_first_iteration=False)
    output, _ = block(Tensor(X[[0, 1], lengths, None]), None, Tensor([True]))
    assert_close(output[:, 0], encode(block, X, CAUSAL)[[0, 1], lengths], HALF)


def test_recomputation_keeps_the_gradient(mode):
    configs = [old.TransformerOpParallelConfig(recompute=flag) for flag in (False, True)]
    nets = [filled(old.TransformerEncoder(2, 1, 4, 6, 3, 2, parallel_config=config)) for config in configs]
    plain, recomputed = [ms.grad(lambda x, net=net: net(x, None)[0])(Tensor(X)) for net in nets]
    assert_close(recomputed, plain.asnumpy(), HALF)


def test_mask_embedding_and_loss(mode):
    assert old.AttentionMask(3)(Tensor([[1, 0, 1]])).tolist() == [[[1, 0, 0], [0, 0, 0], [1, 0, 1]]]
    assert_close(old.VocabEmbedding(3, 4, param_init=Tensor(X[0]))(Tensor([[2]])), (X[:1, 2:], X[0]))
    loss = old.CrossEntropyLoss()(Tensor(X[0]), Tensor([1, 3, 0]), Tensor([1, 0, 1]))
    assert_close(loss, -log_softmax(X[0], 1)[[0, 2], [1, 0]].mean(keepdims=True))


def test_refusals():
    with pytest.raises(NotImplementedError, match="mixtures of experts"):
        old.TransformerEncoderLayer(2, 4, 6, 2, 3, moe_config=old.MoEConfig(2))
    with pytest.raises(TypeError, match="'hidden_act' must be"):
        old.FeedForward(4, 6, 0.1, abs)
