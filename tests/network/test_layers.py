import numpy as np
import pytest
from scipy import ndimage, special

import mindspore as ms
from mindspore import Parameter, Tensor, mint, nn, ops
from mindspore.mint.nn import functional as F
from mindspore.ops.operations import _grad_ops as G, _quant_ops as Q
from tests.harness import Case, Refusal, RefusalTable, ValueTable, assert_close, noise
from tests.network.references import bound, first, ones, slopes, standardized

X, DY = noise(2, 4, 2, 3), noise(2, 4, 2, 3, seed=1)
GAIN, SHIFT, SPREAD = noise(4), noise(4, seed=1), noise(4, low=0.5, high=2)
ROW, TABLE, IDS = noise(3), noise(4, 3), np.int32([[1, 3, 1], [0, 2, 1]])
OTHERS = (0, 2, 3)


def c(vector):
    return vector[:, None, None]


def batch(x, gain=GAIN, shift=SHIFT):
    return standardized(x, OTHERS, 1e-5) * c(gain) + c(shift)


def instance(x, gain, shift):
    return standardized(x, (2, 3), 1e-5) * c(gain) + c(shift)


def layer(x, gain, shift=0):
    return standardized(x, -1, 1e-7) * gain + shift


def rms(x, gain):
    return x / np.sqrt((x * x).mean(-1, keepdims=True) + 1e-6) * gain


def lrn(x):
    return x / (2 + 0.5 * ndimage.convolve1d(x * x, np.ones(3), 1, mode="constant")) ** 0.75


def unit(x):
    return x / np.linalg.norm(x, axis=1, keepdims=True)


def averages():
    return Parameter(np.zeros(4, np.float32)), Parameter(np.ones(4, np.float32))


def batch_norm_grad(dy, x, gain):
    return G.BatchNormGrad(True)(dy, x, gain, x.mean(OTHERS), x.var(OTHERS), gain)


def layer_norm_grad(x, dy, gain):
    return G.LayerNormGrad(-1, -1)(x, dy, x.var(-1, keepdims=True), x.mean(-1, True), gain)


def second_gradient_case(name, spelling, gradient, *inputs):
    seeds = DY[::-1], inputs[2] + 1, inputs[2] - 1

    def projected(*arrays):
        return sum((part.asnumpy() * seed).sum() for part, seed in zip(gradient(*map(Tensor, arrays)), seeds))

    return Case(name, spelling, lambda *_: slopes(projected, inputs, 1, 3), *inputs, *seeds, order=0, tolerance=1e-4)


class TestNorms(ValueTable):
    cases = (
        Case(
            "batch",
            (bound(F.batch_norm, None, None, Tensor(GAIN), Tensor(SHIFT), True),),
            batch,
            X,
        ),
        Case(
            "batch-class",
            lambda *a: ops.BatchNorm(True)(*a, *averages())[::3],
            lambda *a: (batch(*a), X.mean(OTHERS)),
            *(X, GAIN, SHIFT),
        ),
        Case(
            "batch-inference",
            (first(ops.BatchNorm()), lambda x, g, b, m, v: ops.batch_norm(x, m, v, g, b)),
            lambda x, g, b, m, v: (x - c(m)) / np.sqrt(c(v) + 1e-5) * c(g) + c(b),
            *(X, GAIN, SHIFT, SHIFT[::-1], SPREAD),
            order=0,
        ),
        Case("batch-grad", batch_norm_grad, lambda dy, x, g: slopes(batch, [x, g, SHIFT], dy, 3), DY, X, GAIN, order=0),
        second_gradient_case(
            "batch-grad-grad",
            lambda x, dy, g, *seeds: G.BatchNormGradGrad(True)(x, dy, g, g, g, *seeds),
            lambda x, dy, g: batch_norm_grad(dy, x, g),
            *(X, DY, GAIN),
        ),
        Case(
            "layer", (first(ops.LayerNorm(-1, -1)), lambda x, *a: ops.layer_norm(x, 3, *a, 1e-7)), layer, X, ROW, -ROW
        ),
        Case("layer-cell", (nn.LayerNorm([3]), mint.nn.LayerNorm(3, 1e-7)), bound(layer, 1), X),
        Case(
            "layer-grad",
            layer_norm_grad,
            lambda x, dy, g: slopes(layer, [x, g, g], dy, 3),
            *(X, DY, ROW),
            order=0,
            tolerance=1e-4,
        ),
        second_gradient_case(
            "layer-grad-grad",
            lambda x, dy, g, *seeds: G.LayerNormGradGrad(-1, -1)(x, dy, x, x, g, *seeds),
            *(layer_norm_grad, X, DY, ROW),
        ),
        Case(
            "group",
            lambda x, g, b: ops.group_norm(x, 2, g, b),
            lambda x, g, b: standardized(x.reshape(2, 2, -1), 2, 1e-5).reshape(x.shape) * c(g) + c(b),
            *(X, GAIN, SHIFT),
        ),
        Case(
            "instance-cells",
            (nn.GroupNorm(4, 4), mint.nn.GroupNorm(4, 4), nn.InstanceNorm2d(4)),
            *(bound(standardized, (2, 3), 1e-5), X),
        ),
        Case("instance", lambda *a: ops.InstanceNorm()(*a, *averages())[0], instance, X, GAIN, SHIFT),
        Case(
            "instance-grad",
            lambda dy, x, g: G.InstanceNormGrad()(dy, x, g, *ops.InstanceNorm()(x, g, g, *averages())[1:]),
            lambda dy, x, g: slopes(instance, [x, g, g], dy, 3),
            *(DY, X, GAIN),
            order=0,
        ),
        Case(
            "rms",
            (first(ops.rms_norm), first(ops.RmsNorm()), lambda x, g: ops.add_rms_norm(x, 0 * x, g)[0]),
            rms,
            X,
            ROW,
        ),
        Case(
            "rms-grad",
            lambda dy, x, g: G.RmsNormGrad()(dy, x, ops.rms_norm(x, g)[1], g),
            lambda dy, *rest: slopes(rms, rest, dy, 2),
            *(DY, X, ROW),
            order=0,
        ),
        Case(
            "instance-per-sample",
            lambda x, g, b: ops.InstanceNormV2()(x, g, b, 0 * g, 0 * g)[0],
            lambda x, g, b: standardized(x, (2, 3), 1e-5) * g + b,
            *(X, noise(2, 4, 1, 1), noise(2, 4, 1, 1, seed=1)),
        ),
        Case("unit", (ops.L2Normalize(1), F.normalize), unit, X),
        Case("unit-grad", G.L2NormalizeGrad(1), lambda x, _, dy: slopes(unit, [x], dy), X, unit(X), DY, order=0),
        Case("lrn", (bound(ops.lrn, 1, 2.0, 0.5, 0.75), ops.LRN(1, 2.0, 0.5, 0.75), nn.LRN(1, 2.0, 0.5, 0.75)), lrn, X),
        Case("lrn-grad", G.LRNGrad(1, 2.0, 0.5, 0.75), lambda dy, x, _: slopes(lrn, [x], dy), DY, X, lrn(X), order=0),
        Case(
            "clip-by-norm",
            nn.ClipByNorm(1),
            lambda x, most: x * np.minimum(1, most / np.linalg.norm(x, axis=1, keepdims=True)),
            *(X, np.float32([1.7])),
        ),
    )


class TestLayers(ValueTable):
    cases = (
        Case("dense", (ops.dense, ops.Dense(), F.linear), lambda x, w, b: x @ w.T + b, X, TABLE, GAIN),
        Case(
            "dense-cells",
            (
                nn.Dense(3, 4, Tensor(TABLE), Tensor(GAIN), activation="relu"),
                nn.SequentialCell(mint.nn.Linear(3, 4, True, Tensor(TABLE), Tensor(GAIN)), nn.ReLU()),
                nn.DenseBnAct(3, 4, Tensor(TABLE), Tensor(GAIN), activation="relu"),
                nn.TimeDistributed(nn.Dense(3, 4, Tensor(TABLE), Tensor(GAIN), activation="relu"), 1),
                nn.TimeDistributed(nn.Dense(3, 4, Tensor(TABLE), Tensor(GAIN), activation="relu"), 2, 0),
            ),
            lambda x: np.maximum(x @ TABLE.T + GAIN, 0),
            X,
            order=0,
        ),
        Case(
            "conv-bn-act",
            nn.Conv2dBnAct(4, 1, 1, weight_init="ones", has_bn=True, eps=3.0, activation="leakyrelu", alpha=0.5),
            lambda x: np.maximum(x.sum(1, keepdims=True) / 2, x.sum(1, keepdims=True) / 4),
            X,
            order=0,
        ),
        Case(
            "bidense",
            (
                bound(ops.bidense, Tensor(noise(4, 3, 2)), Tensor(GAIN)),
                nn.BiDense(3, 2, 4, Tensor(noise(4, 3, 2)), Tensor(GAIN)),
            ),
            lambda x, y: np.einsum("ni,kij,nj->nk", x, noise(4, 3, 2), y) + GAIN,
            *(TABLE, noise(4, 2)),
            order=0,
        ),
        Case("bias", (ops.bias_add, ops.BiasAdd()), lambda x, b: x + c(b), X, GAIN),
        Case("bias-last", ops.BiasAdd("NHWC"), np.add, X, ROW),
        Case("bias-grad", G.BiasAddGrad(), lambda dy: dy.sum(OTHERS), DY),
        Case("embedding", (ops.embedding, ops.Embedding()), lambda ids, table: table[ids], IDS, TABLE),
        Case(
            "embedding-cells",
            (
                nn.Embedding(4, 3, embedding_table=Tensor(TABLE)),
                nn.EmbeddingLookup(4, 3, Tensor(TABLE)),
                mint.nn.Embedding(4, 3, _weight=Tensor(TABLE)),
            ),
            lambda ids: TABLE[ids],
            IDS,
        ),
        Case(
            "embedding-one-hot",
            nn.Embedding(4, 3, True, Tensor(TABLE)),
            lambda ids: np.float32(ids[:, None] == np.arange(4)) @ TABLE,
            np.int32([-1, 2, 4]),
        ),
        Case("shard", ops.EmbeddingLookup(), lambda t, ids, _: t[ids - 2] * (ids >= 2)[..., None], TABLE, IDS, 2),
        *[
            Case(
                f"fields-{operator}",
                nn.MultiFieldEmbeddingLookup(4, 3, 3, Tensor(TABLE), operator=operator),
                lambda *_, both=both: np.stack([both(np.stack([TABLE[1], 3 * TABLE[2]])), TABLE[3], 0 * ROW])[None],
                *(np.int32([[1, 3, 2, 0]]), np.float32([[1, 1, 3, 0]]), np.int32([[0, 1, 0, 1]])),
                order=0,
            )
            for operator, both in {
                "SUM": lambda x: x.sum(0),
                "MEAN": lambda x: x.sum(0) / 4,
                "MAX": lambda x: x.max(0),
            }.items()
        ],
        Case(
            "one-hot", (nn.OneHot(depth=4, dtype=ms.int64), F.one_hot), lambda ids: np.eye(4, dtype=np.int64)[ids], IDS
        ),
        Case(
            "unflatten",
            nn.SequentialCell(nn.Flatten(), nn.Unflatten(1, (8, -1)), nn.Identity(3)),
            lambda x: x.reshape(2, 8, 3),
            X,
        ),
        Case("moments", nn.Moments(1), lambda x: (x.mean(1), x.var(1)), X),
        Case("l1-regularizer", nn.L1Regularizer(0.5), lambda x: abs(x).sum() / 2, X),
        Case(
            "operators",
            lambda x: [
                cell(x) for cell in (nn.Tril(), nn.Triu(), nn.Roll(1, 0), nn.ReduceLogSumExp(1), nn.MatrixDiagPart())
            ],
            lambda x: [np.tril(x), np.triu(x), np.roll(x, 1, 0), special.logsumexp(x, 1), np.diag(x)],
            TABLE,
        ),
        Case(
            "diagonals",
            lambda x: [nn.MatrixDiag()(x), nn.MatrixSetDiag()(ones(3, 3), x), nn.Range(1, 8, 3)()],
            lambda x: [np.diag(x), 1 + np.diag(x - 1), np.int32([1, 4, 7])],
            ROW,
            order=0,
        ),
        Case(
            "gammas",
            lambda x: [nn.LGamma()(x), nn.DiGamma()(x), nn.IGamma()(x, x), nn.LBeta()(x, 9 * x)],
            lambda x: [special.gammaln(x), special.digamma(x), special.gammainc(x, x), special.betaln(x, 9 * x)],
            SPREAD,
            order=0,
        ),
    )


STEP, RANGE = np.int32([0]), (np.float32([-1.1]), np.float32([2.65]))


class TestQuantization(ValueTable):
    cases = (
        Case(
            "per-layer",
            (Q.FakeQuantPerLayer(4), Q.FakeQuantWithMinMaxVars(4)),
            lambda x, *_: np.floor(x.clip(-1, 2.75) * 4 + 0.5) / 4,
            *(2 * X, *RANGE),
            order=0,
        ),
        Case(
            "per-layer-grad",
            Q.FakeQuantPerLayerGrad(4),
            lambda dy, x, *_: dy * (x.clip(-1, 2.75) == x),
            DY,
            2 * X,
            *RANGE,
            order=0,
        ),
        Case(
            "per-channel",
            Q.FakeQuantPerChannel(3, symmetric=True, narrow_range=True),
            lambda x, _, most: np.floor((x / c(most)).clip(-1, 1) * 3 + 0.5) / 3 * c(most),
            *(X, -SPREAD / 2, SPREAD),
            order=0,
        ),
        Case(
            "range",
            Q.MinMaxUpdatePerChannel(True, 0.25),
            lambda x, low, high: (low / 4 + 0.75 * x.min(OTHERS), high / 4 + 0.75 * x.max(OTHERS)),
            *(X, -SPREAD, SPREAD),
        ),
        Case("correction", Q.CorrectionMul(1), lambda x, a, b: x * c(a / b), X, GAIN, SPREAD, order=0),
        Case(
            "correction-grad",
            Q.CorrectionMulGrad(1),
            lambda dy, *rest: slopes(lambda x, a, b: x * c(a / b), rest, dy, 2),
            *(DY, X, GAIN, SPREAD),
            order=0,
        ),
        Case(
            "fold",
            lambda x, step: Q.BatchNormFold(epsilon=0.0, freeze_bn=1)(x, *averages(), step),
            lambda x, _: (x.mean(OTHERS), x.std(OTHERS), 0 * GAIN, 0 * GAIN + 1),
            *(X, STEP),
        ),
        Case(
            "fold-grad",
            Q.BatchNormFoldGrad(freeze_bn=1),
            lambda a, b, x, *_: slopes(lambda x: a * x.mean(OTHERS) + b * x.std(OTHERS), [x], 1),
            *(GAIN, SHIFT, X, X.mean(OTHERS), X.std(OTHERS), STEP),
            order=0,
        ),
        Case(
            "fold-finish",
            Q.BatchNormFold2(1),
            lambda *_: standardized(X, OTHERS, 0) * c(GAIN) + c(SHIFT),
            *(X * c(GAIN / SPREAD), SHIFT, GAIN, X.std(OTHERS), X.mean(OTHERS), SPREAD, SHIFT, STEP),
            order=0,
        ),
    )


class TestRefusals(RefusalTable):
    refusals = (
        Refusal("groups", lambda: nn.GroupNorm(3, 4), ValueError, "'num_groups'"),
        Refusal("channels", lambda: nn.GroupNorm(1, 4)(ones(1, 2)), ValueError, "'weight'"),
        Refusal("normalized-shape", lambda: ops.layer_norm(ones(2, 3), 2), ValueError, "'normalized_shape'"),
        Refusal("no-statistics", lambda: F.batch_norm(ones(2, 3), None, None), ValueError, "'running_mean'"),
        Refusal("dropout-rank", lambda: ops.dropout2d(ones(2, 3)), ValueError, "3 or 4 dimensions"),
        Refusal("keep-nothing", lambda: ops.Dropout(0.0), ValueError, "'keep_prob'"),
        Refusal("gradient-shape", lambda: G.SiLUGrad()(ones(2), ones(3)), ValueError, r"SiLUGrad.*\(3,\)"),
    )


def test_batch_norm_layers_move_their_averages_in_training(mode):
    cells = nn.BatchNorm2d(4), mint.nn.BatchNorm2d(4), mint.nn.BatchNorm2d(4, momentum=None)
    for cell, share in zip(cells, (0.1, 0.1, 1)):
        assert_close(mode.run(cell.set_train(), Tensor(X)), standardized(X, OTHERS, 1e-5))
        mean, variance = share * X.mean(OTHERS), 1 - share + share * X.var(OTHERS, ddof=1)
        assert_close(mode.run(cell.set_train(False), Tensor(X)), (X - c(mean)) / np.sqrt(c(variance) + 1e-5))


@pytest.mark.parametrize(
    ("function", "axes"),
    [
        (bound(ops.dropout, 0.25), ()),
        (nn.Dropout(0.75).set_train(), ()),
        (mint.nn.Dropout(0.25).set_train(), ()),
        (first(ops.Dropout(0.75, 1)), ()),
        (lambda x: ops.DropoutDoMask()(x, ops.DropoutGenMask()(x.shape, 0.75), 0.75), ()),
        (lambda x: nn.Dropout1d(0.25).set_train()(x[:, :, 0]), (2,)),
        (bound(ops.dropout2d, 0.25), (2, 3)),
        (lambda x: ops.Dropout3D(0.75)(x[..., None])[0], (2, 3, 4)),
    ],
)
def test_dropout_keeps_its_share_scaled_up(function, axes, mode):
    result, again = [mode.run(function, ones(40, 50, 2, 2)).asnumpy() for _ in range(2)]
    np.testing.assert_allclose(np.unique(result), [0, 4 / 3], rtol=1e-6)
    assert abs(result.mean() - 1) < 0.05 and (result != again).any()
    assert not np.ptp(result, axes).any()


def test_the_dropout_mask_gives_the_gradient():
    (out, mask), gradient = ms.value_and_grad(ops.Dropout(0.5), has_aux=True)(Tensor(X))
    assert_close(out, 2 * X * mask.asnumpy())
    assert_close(gradient, G.DropoutGrad(0.5)(ones(*X.shape), mask).asnumpy())


def test_embedding_options(mode):
    def gradient(table):
        return ms.grad(lambda t: ops.embedding(Tensor(IDS), t, 0, scale_grad_by_freq=True))(table)

    assert_close(mode.run(gradient, Tensor(TABLE)), np.float32([[0], [1], [1], [1]]).repeat(3, 1))
    cell = mint.nn.Embedding(4, 3, max_norm=0.25, _weight=Tensor(TABLE))
    assert_close(mode.run(cell, Tensor([1, 1])), unit(TABLE)[[1, 1]] / 4)
    assert_close(cell.weight, np.vstack([TABLE[0], unit(TABLE)[1] / 4, TABLE[2:]]))


def test_quantisation_starts_after_its_delay(mode):
    quantize = Q.FakeQuantPerLayer(2, quant_delay=1)
    results = [mode.run(quantize, Tensor([1.2]), Tensor([0.0]), Tensor([3.0])).item() for _ in range(3)]
    assert results == pytest.approx([1.2, 1, 1])


def test_users_losses_derive_from_the_old_base():
    class Doubled(nn.loss.loss._Loss):
        def construct(self, x):
            return self.get_loss(x, 2.0) + self.reduce_sum(x, self.get_axis(x))

    assert_close(Doubled("sum")(Tensor(ROW)), 3 * ROW.sum())
