import numpy as np
import pytest
from scipy import special

import mindspore as ms
from mindspore import Tensor, mint, nn, ops
from mindspore.mint.nn import functional as F
from mindspore.ops.operations import _grad_ops as G
from tests.harness import Case, Refusal, RefusalTable, ValueTable, assert_close, noise
from tests.network.references import bound, first, ones, single, slopes

X, DY = 4 * noise(2, 3, 4), noise(2, 3, 4, seed=1)
EXTREMES = np.array([-np.inf, -200, 0, 200, np.inf, np.nan], np.float32)


def softplus(x):
    return np.logaddexp(0, x)


def gelu_tanh(x):
    return x * (1 + np.tanh((2 / np.pi) ** 0.5 * (x + 0.044715 * x**3))) / 2


def elu(x, alpha=1.0):
    return np.where(x > 0, x, alpha * np.expm1(x))


def prelu(x, w):
    return np.where(x > 0, x, x * w[:, None])


def glu(x):
    return x[..., :2] * special.expit(x[..., 2:])


FORMULAS = {
    "relu": (lambda x: np.maximum(x, 0), ops.relu, ops.ReLU(), nn.ReLU(), mint.nn.ReLU(), first(ops.ReLUV2())),
    "relu6": (lambda x: x.clip(0, 6), ops.relu6, ops.ReLU6(), nn.ReLU6(), mint.nn.ReLU6()),
    "leaky": (lambda x: np.maximum(x, x / 5), ops.leaky_relu, nn.LeakyReLU(), bound(F.leaky_relu, 0.2)),
    "elu": (elu, ops.elu, ops.Elu(), nn.ELU(), mint.nn.ELU()),
    "celu": (lambda x: 2 * elu(x / 2), bound(ops.celu, 2.0), ops.CeLU(2.0), nn.CELU(2.0)),
    "selu": (lambda x: 1.050700987 * elu(x, 1.673263242), ops.selu, ops.SeLU(), nn.SeLU(), F.selu),
    "sigmoid": (special.expit, ops.sigmoid, ops.Sigmoid(), nn.Sigmoid(), Tensor.sigmoid, mint.sigmoid),
    "silu": (lambda x: x * special.expit(x), ops.silu, ops.SiLU(), nn.SiLU(), mint.nn.SiLU()),
    "gelu": (lambda x: x * special.ndtr(x), ops.gelu, nn.GELU(False), mint.nn.GELU()),
    "gelu-tanh": (gelu_tanh, ops.GeLU(), nn.GELU(), bound(F.gelu, "tanh")),
    "fast-gelu": (lambda x: x * special.expit(1.702 * x), ops.fast_gelu, ops.FastGeLU(), nn.FastGelu()),
    "mish": (lambda x: x * np.tanh(softplus(x)), ops.mish, ops.Mish(), nn.Mish(), F.mish),
    "softplus": (softplus, ops.softplus, ops.Softplus(), ops.SoftplusExt()),
    "softplus-steep": (lambda x: np.where(2 * x > 3, x, softplus(2 * x) / 2), bound(F.softplus, 2, 3)),
    "logsigmoid": (special.log_expit, ops.logsigmoid, nn.LogSigmoid(), F.logsigmoid),
    "softsign": (lambda x: np.sign(x) / (1 + 1 / abs(x)), ops.softsign, ops.Softsign(), nn.Softsign()),
    "hardsigmoid": (lambda x: (x / 6 + 0.5).clip(0, 1), ops.hardsigmoid, ops.HSigmoid(), nn.HSigmoid()),
    "hardswish": (lambda x: x.clip(-3) * (x / 6 + 0.5).clip(0, 1), ops.hardswish, ops.HSwish(), nn.HSwish()),
    "hardtanh": (lambda x: x.clip(-1, 2), bound(ops.hardtanh, -1, 2), nn.Hardtanh(-1, 2), mint.nn.Hardtanh(-1, 2)),
    "hardshrink": (lambda x: x * ~(abs(x) <= 0.5), ops.hardshrink, ops.HShrink(), nn.HShrink(), Tensor.hardshrink),
    "softshrink": (lambda x: x - x.clip(-0.5, 0.5), ops.softshrink, ops.SoftShrink(), nn.SoftShrink()),
    "tanhshrink": (lambda x: x - np.tanh(x), ops.tanhshrink, nn.Tanhshrink()),
    "threshold": (lambda x: np.where(x <= 1, 9, x), bound(ops.threshold, 1, 9), nn.Threshold(1, 9)),
    "softmax": (bound(special.softmax, 1), bound(ops.softmax, 1), ops.Softmax(1), nn.Softmax(1), mint.nn.Softmax(1)),
    "softmax2d": (bound(special.softmax, 0), nn.Softmax2d(), mint.nn.Softmax(), bound(Tensor.softmax, 0)),
    "softmin": (lambda x: special.softmax(-x, -1), ops.softmin, nn.Softmin()),
    "log-softmax": (bound(special.log_softmax, -1), ops.log_softmax, ops.LogSoftmax(), nn.LogSoftmax(), F.log_softmax),
    "glu": (glu, ops.glu, ops.GLU(), nn.GLU(), mint.nn.GLU()),
    "swiglu": (lambda x: x[..., :2] * special.expit(x[..., :2]) * x[..., 2:], ops.swiglu),
}


def gradient_case(name, spelling):
    """A gradient class is given the gradient of the result, the input and the result."""
    formula = FORMULAS[name][0]
    y = single(formula)(X)
    dy = DY[..., : y.shape[-1]]
    return Case(f"{name}-grad", spelling, lambda *_: slopes(formula, [X], dy), dy, X, y, order=0)


class TestActivations(ValueTable):
    cases = (
        *[Case(name, spellings, single(formula), X) for name, (formula, *spellings) in FORMULAS.items()],
        *[
            Case(f"{name}-extremes", FORMULAS[name][1], single(FORMULAS[name][0]), EXTREMES)
            for name in ("relu", "softplus", "logsigmoid", "softsign", "hardswish", "hardshrink", "softshrink")
        ],
        Case("mish-extremes", ops.mish, FORMULAS["mish"][0], EXTREMES[1:]),
        Case("hardswish-integers", ops.hardswish, lambda x: np.int32([0, 0, 1, 4]), np.int32([-4, 1, 2, 4])),
        Case("prelu", (ops.prelu, ops.PReLU()), prelu, X, noise(3)),
        Case("prelu-layer", (nn.PReLU(), nn.PReLU(3, [0.25] * 3), mint.nn.PReLU()), lambda x: np.maximum(x, x / 4), X),
        Case("prelu-grad", G.PReLUGrad(), lambda dy, *rest: slopes(prelu, rest, dy, 2), DY, X, noise(3), order=0),
        gradient_case("relu", lambda dy, x, y: G.ReluGrad()(dy, y)),
        gradient_case("relu6", lambda dy, x, y: G.ReLU6Grad()(dy, x)),
        gradient_case("elu", lambda dy, x, y: G.EluGrad()(dy, y)),
        gradient_case("selu", lambda dy, x, y: G.SeluGrad()(dy, y)),
        gradient_case("sigmoid", lambda dy, x, y: G.SigmoidGrad()(y, dy)),
        gradient_case("log-softmax", lambda dy, x, y: G.LogSoftmaxGrad()(y, dy)),
        gradient_case("gelu-tanh", G.GeLUGrad()),
        *[
            gradient_case(name, lambda dy, x, y, kind=kind: kind(dy, x))
            for name, kind in {
                "fast-gelu": G.FastGeLUGrad(),
                "silu": G.SiLUGrad(),
                "softplus": G.SoftplusGrad(),
                "hardsigmoid": G.HSigmoidGrad(),
                "hardswish": G.HSwishGrad(),
                "hardshrink": G.HShrinkGrad(),
                "softshrink": G.SoftShrinkGrad(),
                "glu": G.GluGrad(-1),
            }.items()
        ],
    )


class TestRefusals(RefusalTable):
    refusals = (
        Refusal("odd-glu", lambda: ops.glu(ones(3)), ValueError, "even length"),
        Refusal("celu-alpha", lambda: ops.celu(ones(3), 0), ValueError, "'alpha'"),
        Refusal("prelu-channels", lambda: ops.prelu(ones(2, 3), ones(2)), ValueError, "'weight'"),
        Refusal("crossed-bounds", lambda: nn.Hardtanh(1, -1), ValueError, "'max_val'"),
        Refusal("temperature", lambda: ops.gumbel_softmax(ones(3), 0), ValueError, "'tau'"),
        Refusal("unknown-name", lambda: nn.get_activation("swoosh"), KeyError, "swoosh"),
    )


@pytest.mark.parametrize("function", [F.relu_, F.sigmoid_, F.elu_, F.hardtanh_, mint.nn.SiLU(True)])
def test_in_place_forms_change_their_input(function):
    x = Tensor(X)
    result = function(x)
    assert not np.array_equal(x.asnumpy(), X)
    assert_close(x, result.asnumpy())


def test_rrelu_draws_slopes_within_its_bounds(mode):
    drawn = mode.run(nn.RReLU(0.25, 0.5), -ones(1000)).asnumpy()
    assert -0.5 <= drawn.min() < -0.49 and -0.26 < drawn.max() <= -0.25


def test_hard_gumbel_samples_follow_the_softmax_and_keep_a_gradient(mode):
    logits = Tensor(np.tile(np.log(np.float32([0.1, 0.3, 0.6])), (4000, 1)))
    samples = mode.run(bound(ops.gumbel_softmax, 0.5, True), logits).asnumpy()
    assert set(np.unique(samples)) == {0, 1} and (samples.sum(1) == 1).all()
    np.testing.assert_allclose(samples.mean(0), [0.1, 0.3, 0.6], atol=0.03)
    assert ms.grad(lambda x: ops.gumbel_softmax(x, hard=True)[:, 0])(logits).asnumpy()[:, 0].min() > 0
