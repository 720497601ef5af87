import numpy as np
import pytest

from mindspore import Parameter, Tensor, ops
from mindspore.ops.operations import _inner_ops
from tests.harness import Refusal, RefusalTable, assert_close, noise
from tests.training import references as R

G, ROWS = noise(4, 3, seed=9), np.array([2, 0, 2, 3], np.int32)
STATE = [noise(4, 3), noise(4, 3, low=1, high=2), noise(4, 3, low=0.1, high=0.5), noise(4, 3, low=0, high=0.5, seed=1)]
POWERS, ADAM = (0.81, 0.64), (0.1, 0.9, 0.8, 0.01)


def adam(*state, **settings):
    return R.adam(*state, 0.1, 2, 0.9, 0.8, 0.01, **settings)


def keras(w, a, g):
    a = 0.9 * a - 0.1 * g
    return w + 0.9 * a - 0.1 * g, a


def signed(factor):
    def reference(w, m, g):
        m = 0.2 * m + 0.8 * g
        return w - 0.1 * factor(0.5 * np.sign(g) * np.sign(m)) * g, m

    return reference


def centered(w, s, m, c, g):
    return R.rmsprop(w, s, m, g, 0.1, 0.8, 0.5, 0.01, c)


# Each row: the number of tensors written, the call, and the reference.
DENSE = {
    "descent": (1, lambda w, g: ops.ApplyGradientDescent()(w, 0.1, g), lambda w, g: [w - 0.1 * g]),
    "proximal": (
        1,
        lambda w, g: ops.ApplyProximalGradientDescent()(w, 0.1, 2, 3, g),
        lambda w, g: [R.proximal(w, g, 0.1, 2, 3)],
    ),
    "momentum": (
        2,
        lambda w, a, g: ops.ApplyMomentum(True, gradient_scale=2.0)(w, a, Tensor([0.1]), g, 0.9),
        lambda w, a, g: R.momentum(w, a, 2 * g, 0.1, 0.9, True),
    ),
    "scaled-momentum": (
        2,
        lambda w, a, g: ops.FusedWeightScaleApplyMomentum()(0.3, 0.5, w, a, 0.1, g, 0.9),
        lambda w, a, g: R.momentum(w, a, (g + 0.3 * w) / 2, 0.1, 0.9),
    ),
    "keras": (2, lambda w, a, g: ops.ApplyKerasMomentum(use_nesterov=True)(w, a, 0.1, g, 0.9), keras),
    "sgd": (
        3,
        lambda w, a, s, g: ops.SGD(0.5, 0.3)(w, g, 0.1, a, 0.9, s),
        lambda w, a, s, g: (w - 0.1 * (g + 0.3 * w), g + 0.3 * w, 0 * s),
    ),
    "adam": (
        3,
        lambda *x: ops.Adam(use_nesterov=True)(*x[:3], *POWERS, *ADAM, x[3]),
        lambda *x: adam(*x, nesterov=True),
    ),
    "adam-delta": (3, lambda w, m, v, g: ops.assign(w, w + ops.AdamNoUpdateParam()(m, v, *POWERS, *ADAM, g)), adam),
    "amsgrad": (
        4,
        lambda *x: ops.ApplyAdamWithAmsgrad(*ADAM[1:])(*x[:4], *POWERS, 0.1, x[4]),
        lambda w, m, v, p, g: adam(w, m, v, g, peak=p),
    ),
    "amsgrad-2": (
        4,
        lambda *x: ops.ApplyAdamWithAmsgradV2()(*x[:4], *POWERS, *ADAM, x[4]),
        lambda w, m, v, p, g: adam(w, m, v, g, peak=p),
    ),
    "adam-decay": (
        3,
        lambda *x: ops.AdamWeightDecay()(*x[:3], *ADAM, 0.3, x[3]),
        lambda *x: R.adam_decay(*x, 0.1, 0.3, *ADAM[1:]),
    ),
    "adam-cast": (
        3,
        lambda *x: ops.FusedCastAdamWeightDecay()(*x[:3], *ADAM, 0.3, x[3] * 2, 2.0),
        lambda *x: R.adam_decay(*x, 0.1, 0.3, *ADAM[1:]),
    ),
    "adamax": (3, lambda *x: ops.ApplyAdaMax()(*x[:3], 0.81, *ADAM, x[3]), lambda *x: R.adamax(*x, 0.1, 2, *ADAM[1:])),
    "lamb": (
        3,
        lambda *x: _inner_ops.Lamb()(*x[:3], *ADAM, 0.3, Tensor([2]), x[3]),
        lambda *x: R.lamb(*x, 0.1, 2, 0.3, *ADAM[1:]),
    ),
    "lars": (
        1,
        lambda w, g: ops.assign(w, ops.LARSUpdate()(w, g, (w * w).sum(), (g * g).sum(), 0.3, 0.1)),
        lambda w, g: [R.lars(w, g, 0.3)],
    ),
    "adadelta": (
        3,
        lambda *x: ops.ApplyAdadelta()(*x[:3], 0.1, 0.8, 0.01, x[3]),
        lambda *x: R.adadelta(*x, 0.1, 0.8, 0.01),
    ),
    "adagrad": (2, lambda w, a, g: ops.ApplyAdagrad()(w, a, 0.1, g), lambda *x: R.adagrad(*x, 0.1)),
    "adagrad-fixed": (
        2,
        lambda w, a, g: ops.ApplyAdagradV2(0.5, False)(w, a, 0.1, g),
        lambda w, a, g: (w - 0.1 * g / (np.sqrt(a) + 0.5), a),
    ),
    "dual": (
        3,
        lambda *x: ops.ApplyAdagradDA()(*x, 0.1, 0.2, 0.3, Tensor(2)),
        lambda *x: R.dual_averaging(*x, 0.1, 0.2, 0.3, 2),
    ),
    "proximal-adagrad": (
        2,
        lambda w, a, g: ops.ApplyProximalAdagrad()(w, a, 0.1, 2, 3, g),
        lambda *x: R.proximal_adagrad(*x, 0.1, 2, 3),
    ),
    "ftrl": (3, lambda *x: ops.ApplyFtrl()(*x, 0.1, 0.5, 0.3, -0.7), lambda *x: R.ftrl(*x, 0.1, 0.5, 0.3, -0.7)),
    "rmsprop": (
        3,
        lambda *x: ops.ApplyRMSProp()(*x[:3], 0.1, x[3], 0.8, 0.5, 0.01),
        lambda *x: R.rmsprop(*x, 0.1, 0.8, 0.5, 0.01),
    ),
    "centered": (4, lambda w, s, m, c, g: ops.ApplyCenteredRMSProp()(w, c, s, m, g, 0.1, 0.8, 0.5, 0.01), centered),
    "add-sign": (2, lambda w, m, g: ops.ApplyAddSign()(w, m, 0.1, 2, 0.5, 0.2, g), signed(lambda s: 2 + s)),
    "power-sign": (2, lambda w, m, g: ops.ApplyPowerSign()(w, m, 0.1, 2, 0.5, 0.2, g), signed(lambda s: np.exp(2 * s))),
}
SPARSE = {
    "lazy-adam": (3, lambda *x: ops.FusedSparseLazyAdam()(*x[:3], *POWERS, *ADAM, *x[3:]), adam),
    "ftrl": (3, ops.SparseApplyFtrl(0.1, 0.5, 0.3, -0.5), lambda *x: R.ftrl(*x, 0.1, 0.5, 0.3)),
    "fused-ftrl": (3, ops.FusedSparseFtrl(0.1, 0.5, 0.3, -0.5), lambda *x: R.ftrl(*x, 0.1, 0.5, 0.3)),
    "ftrl-2": (3, ops.SparseApplyFtrlV2(0.1, 0.5, 0.3, 0.2, -0.5), lambda *x: R.ftrl(*x, 0.1, 0.5, 0.3, shrinkage=0.2)),
    "proximal-adagrad": (
        2,
        lambda w, a, *x: ops.FusedSparseProximalAdagrad()(w, a, 0.1, 2, 3, *x),
        lambda *x: R.proximal_adagrad(*x, 0.1, 2, 3),
    ),
    "adagrad": (2, ops.SparseApplyAdagrad(0.1), lambda *x: R.adagrad(*x, 0.1)),
    "adagrad-2": (2, ops.SparseApplyAdagradV2(0.1, 0.5), lambda *x: R.adagrad(*x, 0.1, 0.5)),
    "dual": (
        3,
        lambda *x: ops.SparseApplyAdagradDA()(*x, 0.1, 0.2, 0.3, 2),
        lambda *x: R.dual_averaging(*x, 0.1, 0.2, 0.3, 2),
    ),
    "adadelta": (
        3,
        lambda *x: ops.SparseApplyAdadelta(0.01)(*x[:3], 0.1, 0.8, *x[3:]),
        lambda *x: R.adadelta(*x, 0.1, 0.8, 0.01),
    ),
    "rmsprop": (
        3,
        lambda *x: ops.SparseApplyRMSProp(0.8, 0.5, 0.01)(*x[:3], 0.1, *x[3:]),
        lambda *x: R.rmsprop(*x, 0.1, 0.8, 0.5, 0.01),
    ),
    "centered": (
        4,
        lambda w, s, m, c, *x: ops.SparseApplyCenteredRMSProp()(w, c, s, m, 0.1, 0.8, 0.5, 0.01, *x),
        centered,
    ),
    "momentum": (
        2,
        lambda w, a, *x: ops.SparseApplyMomentum()(w, a, 0.1, *x, 0.9),
        lambda *x: R.momentum(*x, 0.1, 0.9),
    ),
    "proximal": (
        1,
        lambda w, *x: ops.SparseApplyProximalGradientDescent()(w, 0.1, 2, 3, *x),
        lambda w, g: [R.proximal(w, g, 0.1, 2, 3)],
    ),
}


def summed():
    whole = np.zeros_like(G)
    np.add.at(whole, ROWS, G)
    return whole


@pytest.mark.parametrize("name", DENSE)
def test_dense_step(name, mode):
    count, call, reference = DENSE[name]
    state = [Parameter(x) for x in STATE[:count]]
    mode.run(call, *state, Tensor(G))
    assert_close(state, [np.float32(x) for x in reference(*STATE[:count], G)])


@pytest.mark.parametrize("name", SPARSE)
def test_sparse_step_sums_repeated_rows_and_leaves_the_others(name, mode):
    count, call, reference = SPARSE[name]
    state = [Parameter(x) for x in STATE[:count]]
    mode.run(call, *state, Tensor(G), Tensor(ROWS))
    is_touched = np.isin(np.arange(4), ROWS)[:, None]
    assert_close(
        state,
        [np.where(is_touched, np.float32(new), old) for new, old in zip(reference(*STATE[:count], summed()), STATE)],
    )


def test_sparse_adam_moves_every_row(mode):
    state = [Parameter(x) for x in STATE[:3]]
    mode.run(ops.FusedSparseAdam(), *state, *POWERS, *ADAM, Tensor(G), Tensor(ROWS))
    assert_close(state, [np.float32(x) for x in adam(*STATE[:3], summed())])


def test_fused_adafactor(mode):
    arrays = [STATE[0], STATE[1], STATE[2][:, 0], STATE[2][0]]
    state = [Parameter(x) for x in arrays]
    mode.run(
        ops.FusedAdaFactor(True, True, True),
        (1e-30, 1e-3),
        1.0,
        0.9,
        0.8,
        0.3,
        0.1,
        Tensor(G),
        *state,
        Parameter([0.0]),
    )
    assert_close(state, [np.float32(x) for x in R.adafactor(*arrays, G, 0.1, 0.9, 0.8, 0.3)])


def test_float32_state_of_a_float16_weight_keeps_its_precision():
    weight, mean, square = Parameter(np.ones(2, np.float16)), Parameter([0.0, 0.0]), Parameter([0.0, 0.0])
    ops.AdamWeightDecay()(weight, mean, square, 0.1, 0.9, 0.5, 1e-8, 0.0, Tensor([1e-5, 1e-5]))
    assert_close(square, np.full(2, 5e-11, np.float32))


def sparse(rows):
    return lambda: ops.SparseApplyAdagrad(0.1)(Parameter(G), Parameter(G), Tensor(G), Tensor(rows))


class TestRefusals(RefusalTable):
    refusals = (
        Refusal("gradient", lambda: ops.ApplyGradientDescent()(Parameter(G), 0.1, Tensor(G[0])), ValueError, "'grad'"),
        Refusal("rate", lambda: ops.ApplyGradientDescent()(Parameter(G), Tensor(G), Tensor(G)), ValueError, "scalars"),
        Refusal("row", sparse([0, 1, 2, 4]), IndexError, "SparseApplyAdagrad.*but got 4"),
        Refusal("row-count", sparse([0, 1]), ValueError, "'grad'"),
    )
