from functools import partial

import numpy as np
import pytest

import mindspore as ms
from mindspore import Parameter, Tensor, mint, nn, ops
from mindspore.experimental import optim
from sporeling.base import trees
from sporeling.transforms.segments import Recorder
from tests.harness import Refusal, RefusalTable, assert_close, noise
from tests.training import references as R

W = noise(3, 4)
GRADIENTS = [noise(3, 4, seed=n) for n in range(1, 8)]


def sgd(w, a, g, t):
    a = g + 0.3 * w if t == 1 else 0.9 * a + 0.5 * (g + 0.3 * w)
    return w - 0.1 * a, a


def asgd(w, g, t):
    eta = 0.1 / (1 + 0.2 * 0.1 * (t - 1)) ** 0.75
    return [w * (1 - 0.2 * eta) - eta * g]


def moments(m, v, g, t):
    m, v = 0.9 * m + 0.1 * g, 0.999 * v + 0.001 * g * g
    return m, v, m / (1 - 0.9**t), np.sqrt(v / (1 - 0.999**t))


def adamw(w, m, v, g, t, decay=0.3):
    m, v, first, root = moments(m, v, g, t)
    return w * (1 - 0.1 * decay) - 0.1 * first / (root + 0.1), m, v


def radam(w, m, v, g, t):
    m, v, first, root = moments(m, v, g, t)
    rho = 1999 - 2 * t * 0.999**t / (1 - 0.999**t)
    return (
        w - 0.1 * first * (np.sqrt((rho - 4) * (rho - 2) * 1999 / (1995 * 1997 * rho)) / root if rho > 5 else 1),
        m,
        v,
    )


def nadam(w, m, v, g, t):
    m, v, _, root = moments(m, v, g, t)
    mu = 0.9 * (1 - 0.5 * 0.96 ** (0.004 * np.arange(1, t + 2)))
    return w - 0.1 * (mu[-1] * m / (1 - mu.prod()) + (1 - mu[-2]) * g / (1 - mu[:-1].prod())) / (root + 0.1), m, v


def torch_rmsprop(w, s, c, b, g, t):
    s, c = 0.99 * s + 0.01 * g * g, 0.99 * c + 0.01 * g
    b = 0.5 * b + g / (np.sqrt(s - c * c) + 0.1)
    return w - 0.1 * b, s, c, b


def with_step(reference, *settings):
    return lambda *x: reference(*x[:-1], *settings)


# Each row: the optimizer of `p`, the starting values of its state, and a reference that also takes the step's number.
OPTIMIZERS = {
    "momentum": (
        lambda p: nn.Momentum(p, 0.1, 0.9, 0.3, 4.0, True),
        [0],
        lambda w, a, g, t: R.momentum(w, a, g / 4 + 0.3 * w, 0.1, 0.9, True),
    ),
    "sgd": (lambda p: nn.SGD(p, 0.1, 0.9, 0.5, 0.3), [0], sgd),
    "plain-sgd": (nn.SGD, [], lambda w, g, t: [w - 0.1 * g]),
    "adam": (lambda p: nn.Adam(p, 0.1), [0, 0], lambda w, m, v, g, t: R.adam(w, m, v, g, 0.1, t)),
    "lazy-adam": (lambda p: nn.LazyAdam(p, 0.1), [0, 0], lambda w, m, v, g, t: R.adam(w, m, v, g, 0.1, t)),
    "amsgrad": (
        lambda p: nn.Adam(p, 0.1, beta2=0.5, use_amsgrad=True),
        [0, 0, 0],
        lambda w, m, v, p, g, t: R.adam(w, m, v, g, 0.1, t, b2=0.5, peak=p),
    ),
    "adam-decay": (lambda p: nn.AdamWeightDecay(p, 0.1, weight_decay=0.3), [0, 0], with_step(R.adam_decay, 0.1, 0.3)),
    "adamax": (lambda p: nn.AdaMax(p, 0.1), [0, 0], lambda w, m, u, g, t: R.adamax(w, m, u, g, 0.1, t)),
    "lamb": (
        lambda p: nn.Lamb(p, 0.1, weight_decay=0.3),
        [0, 0],
        lambda w, m, v, g, t: R.lamb(w, m, v, g, 0.1, t, 0.3),
    ),
    "lars": (
        lambda p: nn.LARS(nn.Momentum(p, 9.0, 0.9, 0.3, 4.0)),
        [0],
        lambda w, a, g, t: R.momentum(w, a, R.lars(w, g / 4, 0.3), 9, 0.9),
    ),
    "rmsprop": (lambda p: nn.RMSProp(p, momentum=0.5), [1, 0], with_step(R.rmsprop, 0.1, 0.9, 0.5, 1e-10)),
    "rmsprop-epsilon": (lambda p: nn.RMSProp(p, 0.1, 0.7, 0.5, 0.1), [1, 0], with_step(R.rmsprop, 0.1, 0.7, 0.5, 0.1)),
    "centered": (
        lambda p: nn.RMSProp(p, centered=True),
        [1, 0, 0],
        lambda w, s, m, c, g, t: R.rmsprop(w, s, m, g, 0.1, 0.9, 0, 1e-10, c),
    ),
    "adagrad": (lambda p: nn.Adagrad(p, 0.5, 0.1), [0.5], with_step(R.adagrad, 0.1)),
    "proximal": (
        lambda p: nn.ProximalAdagrad(p, 0.5, 0.1, 0.2, 0.3),
        [0.5],
        with_step(R.proximal_adagrad, 0.1, 0.2, 0.3),
    ),
    "ftrl": (lambda p: nn.FTRL(p, 0.5, 0.1, l1=0.2, l2=0.3), [0.5, 0], with_step(R.ftrl, 0.1, 0.2, 0.3)),
    "adadelta": (lambda p: nn.Adadelta(p, epsilon=0.01), [0, 0], with_step(R.adadelta, 1, 0.9, 0.01)),
    "rprop": (nn.Rprop, [0, 0.1], with_step(R.rprop)),
    "asgd": (lambda p: nn.ASGD(p, lambd=0.2), [], asgd),
    "adafactor": (nn.AdaFactor, [0, 0, 0], lambda w, m, r, c, g, t: R.adafactor(w, m, r, c, g, 0.01, 0.9, 1 - t**-0.8)),
    "optim-sgd": (lambda p: optim.SGD(p, 0.1, 0.9, 0.5, 0.3), [0], sgd),
    "optim-adam": (
        lambda p: optim.Adam(p, 0.1, eps=0.1, maximize=True),
        [0, 0],
        lambda w, m, v, g, t: R.adam(w, m, v, -g, 0.1, t, eps=0.1),
    ),
    "optim-amsgrad": (
        lambda p: optim.Adam(p, 0.1, (0.7, 0.5), 0.01, 0.1, True, maximize=True),
        [0, 0, 0],
        lambda w, m, v, p, g, t: R.adam(w, m, v, 0.1 * w - g, 0.1, t, 0.7, 0.5, 0.01, peak=p),
    ),
    "optim-adamw": (lambda p: optim.AdamW(p, 0.1, eps=0.1, weight_decay=0.3), [0, 0], adamw),
    "mint-adam": (lambda p: mint.optim.Adam(p, 0.1, eps=0.1), [0, 0], lambda *x: adamw(*x, decay=0)),
    "optim-adamax": (lambda p: optim.Adamax(p, 0.1), [0, 0], lambda w, m, u, g, t: R.adamax(w, m, u, g, 0.1, t)),
    "optim-radam": (lambda p: optim.RAdam(p, 0.1), [0, 0], radam),
    "optim-nadam": (lambda p: optim.NAdam(p, 0.1, eps=0.1), [0, 0], nadam),
    "optim-rmsprop": (lambda p: optim.RMSprop(p, 0.1, eps=0.1, momentum=0.5, centered=True), [0, 0, 0], torch_rmsprop),
    "optim-adagrad": (
        lambda p: optim.Adagrad(p, 0.1, 0.5, 0, 0.2),
        [0.2],
        lambda w, a, g, t: R.adagrad(w, a, g, 0.1 / (0.5 + 0.5 * t)),
    ),
    "optim-adadelta": (lambda p: optim.Adadelta(p, eps=0.01), [0, 0], with_step(R.adadelta, 1, 0.9, 0.01)),
    "optim-rprop": (optim.Rprop, [0, 0.01], with_step(R.rprop)),
    "optim-asgd": (lambda p: optim.ASGD(p, 0.1, 0.2), [], asgd),
}


@pytest.mark.parametrize("name", OPTIMIZERS)
def test_steps_follow_the_formula(name, mode):
    make, starts, reference = OPTIMIZERS[name]
    weight = Parameter(W, "w")
    optimizer, state = make([weight]), [W.astype(np.float64), *starts]
    for step, gradient in enumerate(GRADIENTS, 1):
        optimizer((Tensor(gradient),))
        state = reference(*state, gradient.astype(np.float64), step)
    assert_close(weight, state[0].astype(np.float32), 1e-4)


@pytest.fixture
def returned(monkeypatch):
    """The sizes of the tensors that compiled functions return. Each takes memory of its own on every call."""
    sizes, usual = [], Recorder.with_state_copied

    def spy(recorder, result):
        sizes.extend(x.size for x in trees.leaves(result, Tensor))
        return usual(recorder, result)

    monkeypatch.setattr(Recorder, "with_state_copied", spy)
    return sizes


@pytest.mark.parametrize("name", OPTIMIZERS)
def test_a_step_returns_no_copy_of_the_weights(name, mode, returned):
    OPTIMIZERS[name][0]([Parameter(W, "w")])((Tensor(W),))
    assert returned == []


@pytest.mark.parametrize(
    "wrap", [nn.TrainOneStepCell, partial(nn.TrainOneStepWithLossScaleCell, scale_sense=Tensor(4.0))]
)
def test_a_training_cell_returns_no_copy_of_the_weights(wrap, mode, returned):
    net = nn.Dense(4, 4)
    wrap(nn.WithLossCell(net, nn.MSELoss()), nn.Adam(net.trainable_params()))(Tensor(W), Tensor(W))
    assert set(returned) == ({1} if mode.is_graph else set())


def ones(*names):
    return [Parameter([1.0], name) for name in names]


def descend(optimizer, steps=1, gradient=1.0):
    for _ in range(steps):
        optimizer(tuple(Tensor([gradient]) for _ in optimizer.parameters))
    return [float(parameter) for parameter in optimizer.parameters]


def test_groups_have_their_own_rates_decays_and_order(mode):
    a, b, c = ones("a", "gamma", "c")
    groups = [
        {"params": [a], "lr": [0.1, 0.2]},
        {"params": [b], "weight_decay": 0.5},
        {"params": [c], "lr": nn.WarmUpLR(0.4, 2)},
        {"order_params": [c, b, a]},
    ]
    assert descend(nn.SGD(groups, 0.5), 2) == pytest.approx([0.8, -0.3125, 0.7])


def test_decay_skips_the_parameters_of_norms_and_can_be_scheduled():
    assert descend(nn.SGD(ones("w", "bn.beta"), 1.0, weight_decay=0.5), gradient=0.0) == [0.5, 1]
    assert descend(nn.SGD(ones("w"), 1.0, weight_decay=nn.WarmUpLR(0.5, 1), loss_scale=8.0), 2, 0.0) == [0.5]


def test_centralization_removes_each_filters_mean():
    weight = Parameter(W, "w")
    nn.SGD([{"params": [weight], "grad_centralization": True}], 1.0)((Tensor(W),))
    assert_close(weight, np.broadcast_to(W.mean(1, keepdims=True), W.shape))


def test_a_changed_rate_reaches_the_compiled_step(mode):
    optimizer = nn.SGD(ones("w"), 0.5)
    descend(optimizer)
    ops.assign(optimizer.learning_rate, 0.25)
    assert descend(optimizer) == [0.25]


def test_a_list_of_rates_that_runs_out_is_an_error():
    with pytest.raises(RuntimeError, match="list of learning rates"):
        descend(nn.SGD(ones("w"), [0.1, 0.2]), 3)


@pytest.mark.parametrize("counts_steps", [False, True])
def test_schedules_move_on_whether_or_not_a_subclass_counts_steps(counts_steps, mode):
    class Descent(nn.Optimizer):
        def construct(self, gradients):
            rate = self.get_lr()
            if counts_steps:
                self.assignadd(self.global_step, self.global_step_increase_tensor)
            return self.hyper_map(lambda w, g: ops.assign(w, w - rate * g), self.parameters, self.scale_grad(gradients))

    optimizer = Descent([0.5, 0.25, 0.125], ones("w"))
    assert (descend(optimizer, 3), int(optimizer.global_step)) == ([0.125], 3)


@pytest.mark.parametrize(
    ("make", "names"),
    [
        (nn.SGD, "momentum accum.w stat.w"),
        (nn.Adam, "beta1_power beta2_power moment1.w moment2.w"),
        (nn.AdamWeightDecay, "adam_m.w adam_v.w"),
        (nn.RMSProp, "mean_square.w moment.w"),
        (nn.FTRL, "moments.w linear.w"),
    ],
)
def test_state_has_the_names_of_mindspores_checkpoints(make, names):
    assert list(make(ones("w")).parameters_dict()) == ["global_step", "learning_rate", "w", *names.split()]


def test_changes_to_param_groups_reach_the_compiled_step():
    optimizer = optim.SGD(ones("a"), 0.5)
    descend(optimizer)
    optimizer.param_groups[0]["lr"], optimizer.param_groups[0]["weight_decay"] = 0.25, 2.0
    assert descend(optimizer) == [0]
    optimizer.add_param_group({"params": ones("b"), "lr": 1.0})
    assert descend(optimizer) == [-0.25, 0]


def test_a_float16_weight_takes_finite_steps():
    weight = Parameter(np.ones(2, np.float16), "w")
    nn.Adam([weight], 0.1)((Tensor([0, 1], ms.float16),))
    assert_close(weight, np.array([1, 0.9], np.float16))


class TestRefusals(RefusalTable):
    refusals = (
        Refusal("empty", lambda: nn.Adam([]), ValueError, "empty"),
        Refusal("names", lambda: nn.Adam(ones("w", "w")), ValueError, r"\['w'\]"),
        Refusal("two-groups", lambda: nn.Adam([{"params": ones("w")}] * 2), RuntimeError, "more than one group"),
        Refusal("key", lambda: nn.Adam([{"params": ones("w"), "rate": 1}]), KeyError, "rate"),
        Refusal("beta", lambda: nn.Adam(ones("w"), beta1=1.0), ValueError, "'beta1'"),
        Refusal("nesterov", lambda: nn.SGD(ones("w"), nesterov=True), ValueError, "momentum"),
        Refusal("gradients", lambda: nn.SGD(ones("w"))(()), ValueError, "each of the 1"),
        Refusal("rate", lambda: optim.Adam(ones("w"), -1.0), ValueError, "'lr'"),
        Refusal("thor", lambda: nn.thor(None, 0.1, 0.1, 0.9), NotImplementedError, "thor"),
    )


def test_ftrl_decays_whatever_the_name():
    weights = [Parameter([1.0], name) for name in ("weight", "gamma")]
    assert nn.FTRL(weights, learning_rate=1.0, weight_decay=0.5)((Tensor([1.0]), Tensor([1.0]))) == (True, True)
    assert_close(weights, [np.float32([(2.35**0.5 - 0.1**0.5 - 1.5) / 2.35**0.5])] * 2)


def test_weights_may_be_named_like_an_optimizers_settings():
    weights = [Parameter([1.0], name) for name in ("rho", "epsilon")]
    nn.Adadelta(weights)((Tensor([1.0]), Tensor([1.0])))
    assert_close(weights, [np.float32([1 - (1e-6 / 0.100001) ** 0.5])] * 2)
