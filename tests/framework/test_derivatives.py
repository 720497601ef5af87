import numpy as np
import pytest

import mindspore as ms
from mindspore import Parameter, Tensor, nn, ops
from tests.harness import Case, Refusal, RefusalTable, ValueTable, assert_close, noise

X, Y, M = noise(3), noise(3, seed=1), noise(2, 3)
ONES = np.ones(3, np.float32)


def _pair(x, m):
    return m @ ops.sin(x), x * x


def _jacobians(x, m):
    by_matrix = np.eye(2, dtype="f")[:, :, None] * np.sin(x)
    return (m * np.cos(x), by_matrix), (np.diag(2 * x), np.zeros((3, 2, 3), "f"))


def _clipped(bound, order, epsilon):
    def reference(*arrays):
        norm = np.linalg.norm(np.concatenate([x.ravel() for x in arrays]), order)
        return [x * np.float32(min(1, bound / (norm + epsilon))) for x in arrays]

    return reference


class TestValues(ValueTable):
    cases = (
        Case("jacobians", (ms.jacfwd(_pair, (0, 1)), ms.jacrev(_pair, (0, 1))), _jacobians, X, M, order=1),
        Case("hessian", ms.jacfwd(ms.jacrev(lambda x: (x**3).sum())), lambda x: np.diag(6 * x), X, order=1),
        Case(
            "jvp",
            (
                lambda x, v: ms.jvp(ops.sin, x, v),
                nn.Jvp(ops.sin),
                lambda x, v: (ops.sin(x), ops.linearize(ops.sin, x)[1](v)),
            ),
            lambda x, v: (np.sin(x), np.cos(x) * v),
            X,
            Y,
        ),
        Case(
            "jvp-aux", lambda x: ms.jvp(lambda a: (a * a, -a), x, x, True), lambda x: (x * x, 2 * x * x, -x), X, order=0
        ),
        Case(
            "jvp-of-a-solve",
            lambda a, v: ms.jvp(ops.inverse, a, v)[1],
            lambda a, v: -np.linalg.inv(a) @ v @ np.linalg.inv(a),
            noise(2, 2),
            noise(2, 2, seed=1),
            order=1,
            tolerance=1e-4,
        ),
        Case("pull-back-by-its-seed", lambda x: ms.grad(ms.vjp(lambda a: 1 / a, x)[1])(x), lambda x: -1 / x**2, X),
        Case("vjp", nn.Vjp(ops.sin), lambda x, v: (np.sin(x), np.cos(x) * v), X, Y),
        Case("derivative", lambda x: ops.derivative(ops.sin, x, 3), lambda x: (np.sin(x), -np.cos(x)), X, order=0),
        Case(
            "jet",
            lambda x, s: ops.jet(ops.exp, x, s),
            lambda x, s: (np.exp(x), np.exp(x) * np.stack([s[0], s[0] ** 2 + s[1]])),
            X,
            M,
            order=0,
        ),
        Case("recompute", lambda x, m: ms.recompute(_pair, x, m), lambda x, m: (m @ np.sin(x), x * x), X, M),
        Case("global-norm", lambda *x: ops.clip_by_global_norm(x, 0.5), _clipped(0.5, 2, 0), X, M),
        Case("global-norm-within", lambda *x: ops.clip_by_global_norm(x, 50), _clipped(50, 2, 0), X, M),
        Case("norm-1", lambda *x: ops.clip_by_norm(x, 0.5, 1), _clipped(0.5, 1, 1e-6), X, M),
        Case("norm-inf", lambda *x: ops.clip_by_norm(x, 0.5, "inf"), _clipped(0.5, np.inf, 1e-6), X, M),
    )


class TestRefusals(RefusalTable):
    refusals = (
        Refusal("tangent", lambda: ms.jvp(ops.sin, Tensor(X), Tensor(M)), ValueError, "'v' must have shape"),
        Refusal("order", lambda: ops.derivative(ops.sin, Tensor(X), 0), ValueError, "'order'"),
        Refusal("get-grad", lambda: ms.get_grad(((0, None),), 1), RuntimeError, "no gradient for 1"),
        Refusal("nan", lambda: ops.clip_by_norm(Tensor(np.nan), 1, 2, True), RuntimeError, "cannot be scaled"),
    )


def test_get_grad(mode):
    weight = Parameter(Y, "weight")
    gradients = mode.run(ms.grad(lambda x: x * weight, 0, [weight], return_ids=True), Tensor(X))
    assert_close([ms.get_grad(gradients, key) for key in (0, weight)], (Y, X))


def test_custom_vjp(mode):
    function = ops.custom_vjp(lambda x, y: x * y)
    function.defbwd(lambda x, y, out, dout: (out, dout))
    assert_close(mode.run(ms.grad(function, (0, 1)), Tensor(X), Tensor(Y)), (X * Y, ONES))


def test_recompute_repeats_draws_and_writes_once(mode):
    def run(is_recomputed):
        ms.set_seed(1)
        dense = nn.Dense(3, 8, has_bias=False)  # Before a batch norm, a bias's gradient is nothing but rounding.
        net = nn.SequentialCell(dense, nn.BatchNorm1d(8), nn.Dropout(p=0.5), nn.Tanh()).set_train()
        net.recompute(is_recomputed)
        return ms.value_and_grad(net, 0, net.trainable_params())(Tensor(noise(4, 3))), net[1].moving_mean

    assert_close(run(True), run(False), 1e-4)


@pytest.mark.parametrize("is_early", [True, False])
def test_tensor_hooks(mode, is_early):
    x, weight = Tensor(X), Parameter(Y)

    def function(x):
        product = x * weight
        total = None if is_early else product * 1
        product.register_hook(lambda gradient: gradient * 2)
        return product * 1 if is_early else total

    gradient = ms.grad(function, 0, weight)
    assert_close(gradient(x), (2 * Y, 2 * X))
    with weight.register_hook(lambda g: -g), x.register_hook(lambda g: g + 1):
        assert_close(gradient(x), (2 * Y + 1, -2 * X))
    assert_close(gradient(x), (2 * Y, 2 * X))


WRITES = {
    "assign": lambda cell, x: ops.assign(cell.weight, x * cell.weight),
    "assign_add": lambda cell, x: ops.assign_add(cell.weight, x + 1),
    "attribute": lambda cell, x: setattr(cell, "weight", x * 2),
    "item": lambda cell, x: cell.weight.__setitem__(slice(1), x * 2),
}


@pytest.mark.parametrize("name", WRITES)
def test_a_parameter_stays_a_leaf_when_it_is_written(mode, name):
    cell = ms.nn.Cell()
    cell.weight = ms.Parameter([2.0])

    def squared(x):
        WRITES[name](cell, x)
        return cell.weight * cell.weight

    assert_close(ms.grad(squared, 0, cell.weight)(Tensor([3.0])), (np.float32([0]), np.float32([12])))
