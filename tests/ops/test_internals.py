"""The operators that MindSpore keeps out of its public list."""

import itertools
import math

import numpy as np
import pytest

import mindspore as ms
from mindspore import Parameter, Tensor, mint, ops
from mindspore.ops import auto_generate, operations as P
from mindspore.ops.operations import _embedding_cache_ops, _grad_ops as G, _inner_ops as inner, _rl_inner_ops as rl
from tests.harness import Case, Refusal, RefusalTable, ValueTable, assert_close, noise, tensors

X, IMAGES = noise(3, 4), noise(2, 8, 6, 6)
ALPHA, LEVELS = np.float32([0.7]), np.float32([7])
ROIS = np.float32([[1, 0, 2, 7, 9], [0, 4, 4, 11, 11]])
DONE = np.array([[0, 1, 0, 0], [0, 0, 0, 1], [1, 0, 0, 0]], bool)


def returns(reward, done, last):
    result = np.zeros_like(reward)
    for step in reversed(range(len(reward))):
        result[step] = last = reward[step] + 0.9 * last * ~done[step]
    return result


def quantized(x, alpha, levels, low=-1):
    return np.floor(np.clip(x / alpha, low, 1) * levels + 0.5) / levels * alpha


def quantized_gradient(dout, x, alpha, levels):
    inside = np.abs(x) <= alpha
    return dout * inside, (dout * (quantized(x, alpha, levels) - x * inside) / alpha).sum().reshape(1)


def bin_means(features):
    result = np.zeros((2, 2, 2, 2), features.dtype)
    for box, depth, row, column in np.ndindex(result.shape):
        image, x1, y1, x2, y2 = ROIS[box]
        spans = [
            slice(math.floor((a + n * (b + 1 - a) / 2) / 2), math.ceil((a + (n + 1) * (b + 1 - a) / 2) / 2))
            for a, b, n in ((y1, y2, row), (x1, x2, column))
        ]
        result[box, depth, row, column] = features[(int(image), depth * 4 + row * 2 + column, *spans)].mean()
    return result, np.broadcast_to(np.arange(8, dtype=np.int32).reshape(2, 2, 2), result.shape)


def pool(features):
    return inner.PsROIPooling(2, 2, 2, 0.5, 2, 2)(features, Tensor(ROIS))


def standardized(x, axes, eps):
    mean, inverse = x.mean(axes, keepdims=True), (x.var(axes, keepdims=True) + eps) ** -0.5
    return (x - mean) * inverse, mean, inverse


def grouped(x):
    out, mean, inverse = standardized(x.reshape(2, 4, -1), 2, 1e-5)
    return out.reshape(x.shape), mean[..., 0], inverse[..., 0]


class TestInternals(ValueTable):
    cases = (
        Case("returns", rl.DiscountedReturn(0.9), returns, X, DONE, noise(4)),
        Case("learned-scale", P.FakeLearnedScaleQuantPerLayer(), quantized, X, ALPHA, LEVELS, order=0),
        Case(
            "learned-scale-channels",
            P.FakeLearnedScaleQuantPerChannel(neg_trunc=True),
            lambda *args: quantized(*args, 0),
            *(X, noise(4, low=0.5, high=1), LEVELS),
            order=0,
        ),
        Case(
            "learned-scale-grad",
            P.FakeLearnedScaleQuantPerLayerGrad(),
            quantized_gradient,
            *(noise(3, 4, seed=1), X, ALPHA, LEVELS),
            order=0,
        ),
        Case("ps-roi", pool, bin_means, IMAGES),
        Case(
            "resize",
            inner.DynamicResizeNearestNeighbor(),
            lambda x, _: x.repeat(2, 2).repeat(3, 3),
            *(IMAGES, (12, 18)),
        ),
        Case(
            "flatten-concat",
            lambda x, y: inner.FlattenConcat(16 * x.itemsize)([x, y, x[0], x[1]]),
            lambda x, y: (np.append(x, x[0]), x[1], y.ravel()),
            *(X, DONE),
        ),
        Case("argmin", inner.ArgminV2(), lambda x, axis: x.argmin(axis).astype(np.int32), X, 0),
        Case("det", P.DetTriangle(), lambda x: np.prod(np.diag(x)), np.tril(noise(3, 3))),
        Case("scale", lambda x, s: inner.ScaleGrad()([x], s), lambda x, s: [x * s], X.astype(np.float16), 4.0),
        Case(
            "shift",
            lambda x: P.PadAndShift()(x, Tensor([0, 3, 5, 6]), 1),
            lambda x: np.int32([-1, -1, -1, 9, 13, -1]),
            np.int32([9, 13, 7, 7]),
        ),
        Case("group-norm", lambda x: ops.GroupNorm()(x, 4), grouped, IMAGES),
        Case(
            "layer-norm",
            lambda x: ops.LayerNormV3()(x, ops.ones(4, x.dtype), ops.zeros(4, x.dtype)),
            lambda x: standardized(x, 1, 1e-7),
            X,
        ),
        Case(
            "batch-norm-in-parts",
            lambda x: mint.batch_norm_elemt(x, None, None, *mint.batch_norm_stats(x, 1e-3)),
            lambda x: standardized(x, (0, 2, 3), 1e-3)[0],
            IMAGES,
        ),
        Case(
            "conv-tbc",
            mint.conv_tbc,
            lambda x, w, b: x[:-1] @ w[0] + x[1:] @ w[1] + b,
            *(noise(5, 2, 3), noise(2, 3, 4), noise(4)),
        ),
        Case("correlate", ops.correlate, np.correlate, noise(6), noise(3), "same"),
        Case("clamp-several", lambda x: ops.clamp([x, x[0]], 0, 1), lambda x: (x.clip(0, 1), x[0].clip(0, 1)), X),
        Case("slice", lambda x: ops.SliceExt()(x, -1, 1, 9, 2), lambda x: x[:, 1::2], X),
        Case("index", lambda x, i: auto_generate.index(x, [i, i]), lambda x, i: x[i, i], X, np.array([2, -1, 0])),
        Case("add", lambda x: ops.add_ext(x, x, 2), lambda x: 3 * x, X),
        Case(
            "unique",
            auto_generate.Unique2(),
            lambda x: np.unique(x, return_inverse=True, return_counts=True),
            np.array([5, 1, 5, 2]),
        ),
    )


class TestRefusals(RefusalTable):
    refusals = (
        Refusal("chunk", lambda: inner.FlattenConcat(8)([Tensor(X)]), ValueError, "48 bytes"),
        Refusal("queue", P.GetNext([ms.float32], [(1,)], 1, "rows"), RuntimeError, "no queue 'rows'"),
        Refusal("handle", lambda: rl.ReservoirReplayBufferSample(10**6, 1, [], [])(), RuntimeError, "'handle'"),
        Refusal("bprop", lambda: inner.CheckBprop()([Tensor(X)], [Tensor(X[0])]), ValueError, "'gradient'"),
        Refusal("shift", lambda: P.PadAndShift()(Tensor([1]), Tensor([0, 3]), 0), ValueError, "cum_sum_arr"),
    )


def seeded(function, seed, *inputs):
    return [x.asnumpy() for x in ms.vjp(function, *inputs)[1](seed)]


def test_gradient_classes_agree_with_differentiation(mode):
    x, dy, small = tensors([IMAGES, noise(2, 8, 6, 6, seed=1), noise(2, 2, 2, 2)])
    found = mode.run(G.PsROIPoolingGrad(2, 8, 6, 6, 2, 2, 2, 0.5, 2), small, Tensor(ROIS), pool(x)[1])
    assert_close([found], seeded(lambda x: pool(x)[0], small, x))

    gamma, beta, mean, variance = [Tensor(noise(2, 8, 1, 1, low=1, high=2, seed=n)) for n in range(4)]
    for is_training in (True, False):

        def norm(*inputs, op=P.InstanceNormV2(is_training)):  # noqa: B008
            return op(*inputs, mean.copy(), variance.copy())

        found = mode.run(G.InstanceNormV2Grad(is_training), dy, x, gamma, mean, variance, *norm(x, gamma, beta)[1:])
        assert_close(found, seeded(lambda *inputs: norm(*inputs)[0], dy, x, gamma, beta))

    std, centre, beta, gamma, *running = [Tensor(noise(8, low=1, high=2, seed=n)) for n in range(6)]
    rest = *running, Tensor([0])
    found = mode.run(P.BatchNormFold2Grad(5), dy, x, gamma, std, centre, *rest)
    fold = P.BatchNormFold2(5)
    assert_close(found, seeded(lambda s, c, b, g, x: fold(x, b, g, s, c, *rest), dy, std, centre, beta, gamma, x))


def test_lamb_in_two_halves(mode):
    w, g, m, v = noise(4), noise(4, seed=1), noise(4, seed=2), noise(4, low=1, high=2)
    var, mean, square = map(Parameter, tensors([w, m, v]))

    def step(g):
        update, *_ = P.LambApplyOptimizerAssign()(g, square, mean, var, 0.9, 0.1, 0.5, 0.5, 1e-3, 2, 1, 0.01)
        P.LambApplyWeightAssign()(var.norm(), update.norm(), 0.1, update, var)

    mode.run(step, Tensor(g))
    m, v = 0.9 * m + 0.1 * g, 0.5 * v + 0.5 * g * g
    update = m / 0.19 / (np.sqrt(v / 0.75) + 1e-3) + 0.01 * w
    assert_close((var, mean, square), (w - 0.1 * update * np.linalg.norm(w) / np.linalg.norm(update), m, v))


def test_writes_to_tables(mode):
    table = Parameter(Tensor(X))
    old = mode.run(lambda i, x: _embedding_cache_ops.CacheSwapTable()(table, i, x), Tensor([-1, 2]), Tensor(-X[:2]))
    assert_close((old, table), (np.stack([0 * X[0], X[2]]), np.stack([X[0], X[1], -X[1]])))
    mode.run(lambda x: rl.BatchAssign()([table], [x]), Tensor(X))
    assert_close(table, X)


def test_rows_are_replayed_by_priority(mode):
    layout = [(2,)], [ms.float32]
    handle = rl.PriorityReplayBufferCreate(4, 0.5, *layout, 0, 1)().item()
    for n in range(6):
        mode.run(lambda x: rl.PriorityReplayBufferPush(handle)([x]), ops.full((2,), float(n)))
    mode.run(rl.PriorityReplayBufferUpdate(handle), Tensor([0, 1]), Tensor([16.0, 4.0]))
    places, weights, rows = mode.run(rl.PriorityReplayBufferSample(handle, 8, *layout), 0.5)
    expected = np.array([0, 0, 0, 0, 1, 1, 2, 3])
    assert_close((places, weights), (expected, np.float32([4, 2, 1, 1])[expected] ** -0.5))
    assert_close(rows[:, 0], np.float32([4, 5, 2, 3])[expected])
    rl.PriorityReplayBufferDestroy(handle)()


def test_a_reservoir_holds_early_and_late_rows_alike():
    layout = [()], [ms.int64]
    handle = rl.ReservoirReplayBufferCreate(100, *layout, 0, 1)()
    sample = rl.ReservoirReplayBufferSample(handle, 2000, *layout)
    with pytest.raises(RuntimeError, match="must hold a row"):
        sample()
    for n in range(500):
        rl.ReservoirReplayBufferPush(handle)([Tensor(n)])
    held = np.unique(sample()[0])
    assert len(held) == 100
    assert np.histogram(held, 2, (0, 500))[0].min() > 35
    rl.ReservoirReplayBufferDestroy(handle)()


def test_features_are_crossed():
    def fingerprint(parts, total=2):
        for part in parts:
            part = part * (factor := 0xC6A4A7935BD1E995) % 2**64
            total = (total ^ factor ^ (part ^ part >> 47) * factor) * factor % 2**64
            total = (total ^ total >> 47) * factor % 2**64
            total ^= total >> 47
        return total % (2**63 - 1)

    sparse = [[Tensor(x)] * 2 for x in ([[0, 0], [1, 0], [1, 1]], [1, 2, 3], [2, 2])]
    indices, values, shape = P.SparseCross(True, 2, ms.int64, ms.int64)(*sparse, [Tensor([[1], [2]])] * 2)
    crosses = [(1, 1, 1, 1), *itertools.product((2, 3), (2, 3), [2], [2])]
    assert values.tolist() == list(map(fingerprint, crosses))
    assert values[0] == 1350190460805457680  # As MindSpore hashes it.
    assert (indices.tolist(), shape.tolist()) == ([[0, 0], [1, 0], [1, 1], [1, 2], [1, 3]], [2, 4])
