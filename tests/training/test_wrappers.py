import copy

import numpy as np
import pytest

import mindspore as ms
from mindspore import Parameter, ParameterTuple, Tensor, amp, nn, ops
from tests.harness import assert_close, noise

X, Y, W = noise(4, 3), noise(4, 2), noise(2, 3)
LOSS, SLOPE = np.mean((X @ W.T - Y) ** 2), (X @ W.T - Y).T @ X / 4


def dense():
    return nn.Dense(3, 2, Tensor(W), has_bias=False)


def with_loss():
    net = dense()
    return net, nn.WithLossCell(net, nn.MSELoss())


def test_one_step_scales_by_sens_and_returns_gradients(mode):
    net, loss = with_loss()
    value, gradients = nn.TrainOneStepCell(loss, nn.SGD(net.trainable_params(), loss_scale=8.0), 8, True)(
        Tensor(X), Tensor(Y)
    )
    assert_close([value, gradients["weight"], net.weight], [LOSS, 8 * SLOPE, W - 0.1 * SLOPE])


def test_a_subclass_can_write_the_step_from_the_attributes(mode):
    class Step(nn.TrainOneStepCell):
        def construct(self, x, y):
            loss = self.network(x, y)
            gradients = self.grad(self.network, self.weights)(x, y, ops.ones_like(loss) * self.sens)
            return ops.depend(loss, self.optimizer(self.grad_reducer(gradients)))

    net, loss = with_loss()
    assert_close(
        [Step(loss, nn.SGD(net.trainable_params()))(Tensor(X), Tensor(Y)), net.weight], [LOSS, W - 0.1 * SLOPE]
    )


def test_gradient_and_evaluation_wrappers(mode):
    (net, loss), batch = with_loss(), (Tensor(X), Tensor(Y))
    weights = ParameterTuple(net.trainable_params())
    assert_close(nn.WithEvalCell(net, nn.MSELoss())(*batch), [LOSS, X @ W.T, Y])
    assert_close(nn.WithGradCell(net, nn.MSELoss())(*batch), [SLOPE])
    assert_close(nn.ForwardValueAndGrad(loss, weights, False, True, True)(*batch, Tensor(2.0)), [LOSS, [2 * SLOPE]])
    assert_close(nn.ForwardValueAndGrad(net)(batch[0])[1], np.tile(W.sum(0), (4, 1)))
    assert_close(nn.GradAccumulationCell(loss, 2)(*batch), 2 * LOSS)
    nn.ParameterUpdate(target := Parameter(X))(Tensor(2 * X))
    assert_close(target, 2 * X)


def test_an_overflow_skips_the_step_and_lowers_the_scale(mode):
    net, loss = with_loss()
    optimizer = nn.Momentum(net.trainable_params(), 0.1, 0.0)
    step = nn.TrainOneStepWithLossScaleCell(loss, optimizer, nn.DynamicLossScaleUpdateCell(16, 2, 2))
    _, overflow, scale = step(Tensor(X * np.inf), Tensor(Y))
    assert (bool(overflow), float(scale), int(optimizer.global_step)) == (True, 8, 0)
    assert_close([net.weight, optimizer.moments[0]], [W, 0 * W])
    assert_close([*step(Tensor(X), Tensor(Y)), net.weight], [LOSS, np.array(False), np.float32(8), W - 0.1 * SLOPE])
    assert float(step(Tensor(X), Tensor(Y))[2]) == 16


def test_the_scaled_step_compiles_whole():
    net, loss = with_loss()
    step = nn.TrainOneStepWithLossScaleCell(loss, nn.Adam(net.trainable_params(), [0.1, 0.1]), Tensor(4.0))
    step.compile_and_run(Tensor(X), Tensor(Y))
    assert len(step._traces["call"].segments()) == 1


def test_dynamic_scaler_and_manager_agree(mode):
    scaler, manager, scales = amp.DynamicLossScaler(4, 2, 2), amp.DynamicLossScaleManager(4, 2, 2), []
    adjust = ms.jit(lambda x: scaler.adjust(amp.all_finite((x, x))))
    for value in (1, 1, np.nan, 1, np.inf, np.inf, np.inf, 1, 1):
        adjust(Tensor([value], ms.float32))
        manager.update_loss_scale(not np.isfinite(value))
        scales.append((float(scaler.scale(Tensor(1.0))), manager.get_loss_scale()))
    assert scales == [(x, x) for x in (4, 8, 4, 4, 2, 1, 1, 1, 2)]


def test_a_scale_beyond_float16_unscales_float16_gradients():
    assert_close(amp.StaticLossScaler(2**17).unscale([Tensor([2**15], ms.float16)]), [np.float16([0.25])])


class Probe(nn.Cell):
    def construct(self, x):
        self.seen = x.dtype
        return x


class ProbedNorm(Probe, nn.BatchNorm1d):
    pass


class ProbedDense(Probe, nn.Dense):
    pass


@pytest.mark.parametrize(
    ("level", "widths"), [("O0", [4, 4, 4]), ("O1", [2, 4, 4]), ("O2", [2, 4, 2]), ("O3", [2, 2, 2])]
)
def test_levels_choose_each_layers_precision(level, widths):
    net = copy.deepcopy(amp.auto_mixed_precision(nn.SequentialCell(ProbedDense(3, 3), ProbedNorm(3), Probe()), level))
    assert net(Tensor(X)).dtype == ms.float32
    assert [layer.seen.itemsize for layer in net] == widths


@pytest.mark.parametrize("level", ["O1", "O2", "O3"])
def test_mixed_precision_trains_float32_weights(level, mode):
    net = dense()
    step = amp.build_train_network(
        net, nn.SGD(net.trainable_params()), nn.MSELoss(), level, loss_scale_manager=amp.FixedLossScaleManager()
    )
    step(Tensor(X), Tensor(Y))
    assert_close(net.weight, W - 0.1 * SLOPE, 2e-3)


def test_accumulation_steps_along_each_mean(mode):
    weight, seen = Parameter([1.0], "w"), []
    accumulate = ms.boost.GradientAccumulation(2, nn.SGD([weight], [1.0, 2.0]))
    for gradient in (1.0, 2.0, 3.0, 4.0):
        accumulate(Tensor(0.0), (Tensor([gradient]),))
        seen.append(float(weight))
    assert seen == [1, -0.5, -0.5, -7.5]


def test_labels_that_do_not_add_up_to_one_give_the_true_gradient(mode):
    logits, labels = noise(2, 3), noise(2, 3, low=0.5, high=1)
    logs = logits - np.log(np.exp(logits).sum(1, keepdims=True))
    both = nn.ForwardValueAndGrad(nn.SoftmaxCrossEntropyWithLogits(), get_all=True)(Tensor(logits), Tensor(labels))
    assert_close(both, [-(labels * logs).sum(1), [np.exp(logs) * labels.sum(1, keepdims=True) - labels, -logs]])
