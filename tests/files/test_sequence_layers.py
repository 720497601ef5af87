import numpy as np
import pytest
from scipy.special import expit, softmax

import mindspore as ms
from mindspore import Tensor, nn, ops
from mindspore.ops.operations._grad_ops import GRUV2Grad, LSTMGrad
from mindspore.ops.operations._inner_ops import GRUV2, LSTMV2, CudnnGRU
from tests.harness import Case, Refusal, RefusalTable, ValueTable, assert_close, check_gradients, noise, tensors

LENGTHS = np.array([3, 1], np.int32)


def step(kind, x, state, w_ih, w_hh, b_ih=0, b_hh=0):
    a, b = x @ w_ih.T + b_ih, state[0] @ w_hh.T + b_hh
    if kind == "LSTM":
        i, f, g, o = np.split(a + b, 4, -1)
        c = expit(f) * state[1] + expit(i) * np.tanh(g)
        return [expit(o) * np.tanh(c), c]
    if kind == "GRU":
        r, z, _ = np.split(expit(a + b), 3, -1)
        n = np.tanh(np.split(a, 3, -1)[2] + r * np.split(b, 3, -1)[2])
        return [(1 - z) * n + z * state[0]]
    return [np.tanh(a + b)]


def unrolled(kind, x, state, weights, directions=1, lengths=None):
    """Run each sequence by itself, cut to its length."""
    last = [part.copy() for part in state]
    for first in range(0, len(weights), directions):
        output = np.zeros((*x.shape[:2], directions, state[0].shape[-1]), x.dtype)
        for row in range(first, first + directions):
            for sample in range(x.shape[1]):
                for t in range(len(x) if lengths is None else lengths[sample])[:: -1 if row > first else 1]:
                    new = step(kind, x[t, sample], [part[row, sample] for part in last], *weights[row])
                    for part, value in zip(last, new):
                        part[row, sample] = value
                    output[t, sample, row - first] = new[0]
        x = output.reshape(*x.shape[:2], -1)
    return x, *last


def arrays(parameters):
    return [np.array(parameter.asnumpy()) for parameter in parameters]


@pytest.mark.parametrize("kind", ["RNN", "GRU", "LSTM"])
def test_layers_and_cells(kind, mode):
    net, x = getattr(nn, kind)(3, 2, 2, batch_first=True, bidirectional=True), noise(3, 2, 3)
    state = [noise(4, 2, 2, seed=n) for n in range(1 + (kind == "LSTM"))]
    weights = list(zip(*map(arrays, (net.w_ih_list, net.w_hh_list, net.b_ih_list, net.b_hh_list))))
    packed = tuple if kind == "LSTM" else lambda parts: parts[0]
    output, *last = unrolled(kind, x, state, weights, 2, LENGTHS)
    assert_close(net(*tensors((x.swapaxes(0, 1), packed(state), LENGTHS))), (output.swapaxes(0, 1), packed(last)))
    cell, state = getattr(nn, kind + "Cell")(3, 2), [part[0] for part in state]
    assert_close(cell(*tensors((x[0], packed(state)))), packed(step(kind, x[0], state, *arrays(cell.get_parameters()))))


def test_names_and_default_state():
    net, x = nn.GRU(3, 2, has_bias=False), noise(3, 2, 3)
    net.update_parameters_name("rnn.")
    assert list(net.parameters_dict()) == ["rnn.weight_ih_l0", "rnn.weight_hh_l0"]
    assert_close(net(Tensor(x)), unrolled("GRU", x, [np.zeros((1, 2, 2), np.float32)], [arrays(net.get_parameters())]))


def flat(kind, x, state, w, lengths=None):
    rows = 8 if kind == "LSTM" else 6
    w_ih, w_hh, *biases = np.split(w, np.cumsum([3 * rows, 2 * rows, rows]))
    weights = [w_ih.reshape(rows, 3), w_hh.reshape(rows, 2), *[bias for bias in biases if bias.size]]
    return unrolled(kind, x, state, [weights], 1, lengths)


def dynamic_lstm(x, w, b, h, c):
    order = [0, 1, 4, 5, 2, 3, 6, 7]
    return unrolled("LSTM", x, [h, c], [(w[:3, order].T, w[3:, order].T, b[order], np.repeat([0, 0.5, 0, 0], 2))])[0]


X, H, C, SIZES = noise(3, 2, 3), noise(1, 2, 2), noise(1, 2, 2, seed=1), (3, 2, 1, True, False, 0.0)
ZRH = [2, 3, 0, 1, 4, 5]


class TestOperators(ValueTable):
    cases = (
        Case(
            "LSTM",
            lambda *a: ops.LSTM(*SIZES)(*a)[:3],
            lambda x, h, c, w: flat("LSTM", x, [h, c], w),
            *(X, H, C, noise(48)),
            order=1,
        ),
        Case(
            "LSTMV2",
            lambda *a: LSTMV2(*SIZES)(*a)[:3],
            lambda x, h, c, w, n: flat("LSTM", x, [h, c], w, n),
            *(X, H, C, noise(56), LENGTHS),
            order=1,
        ),
        Case(
            "GRU",
            (lambda *a: CudnnGRU(*SIZES)(*a)[:2], lambda *a: GRUV2(*SIZES)(*a, Tensor([3, 3]))[:2]),
            lambda x, h, w: flat("GRU", x, [h], w),
            *(X, H, noise(42)),
        ),
        Case(
            "DynamicRNN",
            lambda x, w, b, h, c: ops.DynamicRNN(forget_bias=0.5)(x, w, b, None, h, c)[0],
            dynamic_lstm,
            *(X, noise(5, 8), noise(8), H, C),
            order=0,
        ),
        Case(
            "DynamicGRUV2",
            lambda x, u, w, b, h: ops.DynamicGRUV2(gate_order="zrh")(x, u, w, None, b, None, h)[0],
            lambda x, u, w, b, h: unrolled("GRU", x, [h[None]], [(u[:, ZRH].T, w[:, ZRH].T, 0, b[ZRH])])[0],
            *(X, noise(3, 6), noise(2, 6), noise(6), H[0]),
            order=0,
        ),
    )


def test_gradient_operators(mode):
    x, h, c, n, w, u, dy = tensors((X, H, C, LENGTHS, noise(56), noise(42), noise(3, 2, 2)))

    def gradients(op, *inputs):
        def total(*given):
            y, *last = op(*given)[:-2]
            return (y * dy).sum() + (sum(last) * c).sum()

        return arrays(ms.grad(total, tuple(range(len(inputs))))(*inputs))

    expected = gradients(ops.LSTM(*SIZES), x, h, c, w)
    assert_close(mode.run(LSTMGrad(*SIZES), x, h, c, w, dy, h, c, dy, c, c, w), expected)
    expected = gradients(lambda *given: GRUV2(*SIZES)(*given, n), x, h, u)
    assert_close(mode.run(GRUV2Grad(*SIZES), x, h, u, n, dy, h, dy, c, u), expected)


def flash(barred):
    def reference(q, k, v):
        heads = [softmax(np.where(barred, -np.inf, part @ k.mT / 2), -1) @ v for part in np.split(q, 2, -1)]
        return np.concatenate(heads, -1)

    return reference


def flashed(layout="BSH", **settings):
    def call(*inputs):
        if layout == "BSND":
            inputs = [x.reshape(*x.shape[:2], -1, 2) for x in inputs]
        return ops.flash_attention_score(*inputs, 2, scalar_value=0.5, input_layout=layout, **settings).reshape(1, 2, 4)

    return call


QKV = noise(1, 2, 4), noise(1, 3, 2), noise(1, 3, 2, seed=1)


class TestFlashAttention(ValueTable):
    cases = (
        Case("whole", (flashed(), flashed("BSND")), flash(False), *QKV),
        Case("mask", flashed(attn_mask=Tensor(np.eye(2, 3, dtype=np.uint8))), flash(np.eye(2, 3)), *QKV, order=0),
        Case("causal", flashed(sparse_mode=2), flash([[0, 1, 1], [0, 0, 1]]), *QKV, order=0),
        Case("causal-at-end", flashed(sparse_mode=3), flash([[0, 0, 1], [0, 0, 0]]), *QKV, order=0),
        Case("band", flashed(sparse_mode=4, pre_tokens=1, next_tokens=0), flash([[0, 0, 1], [1, 0, 0]]), *QKV, order=0),
    )


def attended(net, query, memory, barred=False):
    """Attention for (batch, positions, features), one head at a time."""
    weight, bias, out_weight, out_bias = arrays(net.get_parameters())
    q, k, v = [x @ w.T + b for x, w, b in zip((query, memory, memory), np.split(weight, 3), np.split(bias, 3))]
    heads = [np.split(x, net.num_heads, -1) for x in (q, k, v)]
    shares = [softmax(np.where(barred, -np.inf, a @ b.mT / net.head_dim**0.5), -1) for a, b, _ in zip(*heads)]
    return np.concatenate([s @ x for s, x in zip(shares, heads[2])], -1) @ out_weight.T + out_bias, np.mean(shares, 0)


def test_attention(mode):
    net, query, memory = nn.MultiheadAttention(4, 2, batch_first=True), noise(2, 3, 4), noise(2, 5, 4)
    net.in_proj_bias.set_data(Tensor(noise(12)))
    padding, mask = np.arange(5) >= np.array([[5], [2]]), np.triu(np.ones((3, 5), bool), 2)
    expected = attended(net, query, memory, padding[:, None] | mask)
    for form in (mask, np.where(mask, -np.inf, 0).astype(np.float32)):
        assert_close(net(*tensors((query, memory, memory, padding, True, form))), expected)
    assert_close(net(*tensors((query[0], memory[0], memory[0]))), [x[0] for x in attended(net, query, memory)])


def test_attention_gradients():
    net = nn.MultiheadAttention(4, 2, add_bias_kv=True, add_zero_attn=True, kdim=3)
    check_gradients(net, noise(3, 2, 4), noise(2, 2, 3), noise(2, 2, 4), np.eye(2, dtype=bool), order=1)


def test_transformer(mode):
    def norm(x):
        return (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + 1e-5)

    def feed(layer, x):
        w1, b1, w2, b2 = arrays([*layer.dense1.get_parameters(), *layer.dense2.get_parameters()])
        return norm(norm(x + np.maximum(x @ w1.T + b1, 0) @ w2.T + b2))

    net, source, target = nn.Transformer(4, 2, 1, 1, 8, batch_first=True), noise(2, 5, 4), noise(2, 3, 4)
    encoder, decoder, mask = net.encoder.layers[0], net.decoder.layers[0], np.triu(np.ones((3, 3), bool), 1)
    memory = feed(encoder, norm(source + attended(encoder.self_attn, source, source)[0]))
    x = norm(target + attended(decoder.self_attn, target, target, mask)[0])
    expected = feed(decoder, norm(x + attended(decoder.multihead_attn, x, memory)[0]))
    assert_close(net(Tensor(source), Tensor(target), tgt_mask=Tensor(mask)), expected)


class TestRefusals(RefusalTable):
    refusals = (
        Refusal("features", lambda: nn.LSTM(4, 2)(Tensor(X)), ValueError, "4 features"),
        Refusal("state", lambda: nn.LSTM(3, 2)(Tensor(X), Tensor(H)), TypeError, "tuple of two"),
        Refusal("length", lambda: nn.GRU(3, 2)(Tensor(X), None, Tensor([4, 1])), IndexError, "seq_length"),
        Refusal("packed", lambda: ops.LSTM(*SIZES)(*tensors((X, H, C, noise(5)))), ValueError, "56 elements"),
        Refusal("peephole", lambda: ops.DynamicRNN(use_peephole=True), NotImplementedError, "use_peephole"),
        Refusal("heads", lambda: nn.MultiheadAttention(5, 2), ValueError, "must divide"),
    )
