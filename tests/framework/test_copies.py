import copy
import pickle

import numpy as np
import pytest

import mindspore as ms
from mindspore import Parameter, Tensor, nn
from mindspore.experimental import optim
from tests.harness import assert_close, noise

X = noise(2, 3)


@pytest.fixture(params=["deepcopy", "pickle"])
def duplicate(request):
    return copy.deepcopy if request.param == "deepcopy" else lambda value: pickle.loads(pickle.dumps(value))


class Tied(nn.Cell):
    def __init__(self):
        super().__init__()
        self.first, self.second, self.seen = nn.Dense(3, 3), nn.Dense(3, 3), 0
        self.second.weight = self.first.weight
        self.again, self.listed = self.first, ms.ParameterTuple([self.first.bias])
        self.first.register_forward_hook(self.count)
        self.compiled, self.compiled_cell = ms.jit(self.through_second), ms.jit(self.second)

    def count(self, cell, args, output):
        self.seen += 1

    def through_second(self, x):
        return self.second(x)

    @ms.jit
    def construct(self, x):
        return self.second(self.first(x))


@pytest.mark.parametrize("dtype", [ms.bool_, ms.uint8, ms.bfloat16, ms.float64, ms.complex64], ids=str)
@pytest.mark.parametrize("view", [lambda x: x, lambda x: x.T, lambda x: x[:0], lambda x: x[0, 0].broadcast_to((2,))])
def test_tensors(duplicate, dtype, view):
    source = Tensor([[0, 1, 1], [1, 0, 1]], dtype)
    twin, expected = duplicate(view(source)), np.array(view(source))
    source[...] = 1
    assert_close(twin, expected)


def test_a_small_view_pickles_small():
    assert len(pickle.dumps(Tensor(np.zeros(100_000))[:2])) < 1000


def test_parameters(duplicate):
    source = Parameter(X, "w", requires_grad=False)
    source.note = "mine"
    first, second = duplicate(ms.ParameterTuple([source, source]))
    assert (first is second, type(first), first.name, first.requires_grad) == (True, Parameter, "w", False)
    assert first.note == "mine"
    first.set_data(0.0)
    assert_close(source, X)


def test_cells_keep_what_they_share_and_leave_the_original_alone(mode, duplicate):
    net = Tied()
    expected = [np.array(function(Tensor(X))) for function in (net, net.compiled, net.compiled_cell)]
    twin = duplicate(net)
    assert (twin.second.weight is twin.first.weight, twin.again is twin.first) == (True, True)
    assert (twin.listed[0] is twin.first.bias, list(twin.parameters_dict())) == (True, list(net.parameters_dict()))
    net.first.weight.set_data(0.0)
    assert_close([function(Tensor(X)) for function in (twin, twin.compiled, twin.compiled_cell)], expected)
    assert (net.seen, twin.seen) == (1, 2)


OPTIMIZERS = {
    "groups": lambda weights: nn.Momentum(
        [{"params": weights[:1], "lr": [0.1, 0.2, 0.3]}, {"params": weights[1:], "weight_decay": 0.1}], 0.1, 0.9
    ),
    "schedule": lambda weights: nn.Adam(weights, nn.ExponentialDecayLR(0.1, 0.5, 1)),
    "wrapped": lambda weights: nn.LARS(nn.SGD(weights, momentum=0.5)),
    "factored": nn.AdaFactor,
    "experimental": lambda weights: optim.AdamW(weights, 0.1),
}


@pytest.mark.parametrize("name", OPTIMIZERS)
def test_a_copy_of_a_training_step_goes_on_alike(mode, duplicate, name):
    net, batch = nn.SequentialCell(nn.Dense(3, 3), nn.BatchNorm1d(3), nn.PReLU()), (Tensor(X), Tensor(X))
    step = nn.TrainOneStepCell(nn.WithLossCell(net, nn.MSELoss()), OPTIMIZERS[name](net.trainable_params()))
    step.set_train()(*batch)
    twin = duplicate(step)
    assert_close([twin(*batch) for _ in range(2)], [np.array(step(*batch)) for _ in range(2)])
    assert_close(list(twin.get_parameters()), [np.array(x) for x in step.get_parameters()])


def test_a_scheduler_follows_its_copied_optimizer(duplicate):
    scheduler = optim.lr_scheduler.StepLR(optim.SGD([Parameter(X, "w")], 1.0), 1, 0.5)
    twin = duplicate(scheduler)
    twin.step()
    assert [float(x.optimizer.param_groups[0]["lr"]) for x in (scheduler, twin)] == [1.0, 0.5]


@pytest.mark.parametrize(
    "make",
    [
        lambda: nn.Conv2d(2, 2, 3, 2),
        lambda: nn.SequentialCell(nn.MaxPool2d(2), nn.AdaptiveAvgPool2d(1), nn.ZeroPad2d(1), nn.LRN(1)),
        lambda: nn.SequentialCell(nn.Flatten(2), nn.TransformerEncoderLayer(16, 2, 4, activation="gelu")),
        lambda: nn.SequentialCell(nn.Flatten(2), nn.Dense(16, 2, activation=ms.ops.ReLU()), nn.GRU(2, 2)),
    ],
)
def test_layers(duplicate, make):
    layer, x = make(), Tensor(noise(1, 2, 4, 4))
    assert_close(duplicate(layer)(x)[0], np.array(layer(x)[0]))
