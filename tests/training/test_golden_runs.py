"""Replays of training runs that MindSpore made. Where its releases differ, 2.10.0 is right."""

from pathlib import Path

import numpy as np
import pytest

import mindspore as ms
from mindspore import Tensor, nn
from tests.harness import assert_close

GOLDEN = Path(__file__).parent.parent / "data" / "golden"
OPTIMIZERS = {"momentum": lambda p: nn.Momentum(p, 0.05, 0.9), "adam": lambda p: nn.Adam(p, 0.01)}


class Net(nn.Cell):
    def __init__(self):
        super().__init__()
        self.conv, self.bn, self.fc = nn.Conv2d(1, 4, 3, 2), nn.BatchNorm2d(4), nn.Dense(16, 3)
        self.rest = nn.SequentialCell(nn.ReLU(), nn.MaxPool2d(2, 2), nn.Flatten())

    def construct(self, x):
        return self.fc(self.rest(self.bn(self.conv(x))))


def build(optimizer):
    net = Net()
    loss = nn.WithLossCell(net, nn.SoftmaxCrossEntropyWithLogits(True, "mean"))
    return net, nn.TrainOneStepCell(loss, OPTIMIZERS[optimizer](net.trainable_params())).set_train()


@pytest.mark.parametrize("optimizer", OPTIMIZERS)
def test_three_steps_give_the_losses_and_the_saved_state(optimizer, mode):
    run, saved = (np.load(GOLDEN / f"ms2_10_0_net_{optimizer}{end}.npz") for end in ("_run", ""))
    net, step = build(optimizer)
    for parameter in net.get_parameters():
        parameter.set_data(Tensor(run[f"initial/{parameter.name}"]))
    assert_close([step(Tensor(run["x"]), Tensor(run["y"])) for _ in range(3)], list(run["losses"].astype(np.float32)))
    state = step.parameters_dict()
    assert list(state) == [name for name in saved if name not in ("epoch", "lr", "note", "done")]
    assert_close(list(state.values()), [saved[name] for name in state], 1e-4)
    assert_close(net.set_train(False)(Tensor(run["x"])), run["eval_logits"], 1e-4)


@pytest.mark.parametrize("release", ["2_0_0", "2_10_0"])
@pytest.mark.parametrize("optimizer", OPTIMIZERS)
def test_a_resumed_run_takes_the_same_fourth_step(optimizer, release, mode):
    run = np.load(GOLDEN / f"ms{release}_net_{optimizer}_run.npz")
    net, step = build(optimizer)
    ms.load_checkpoint(str(GOLDEN / f"ms{release}_net_{optimizer}.ckpt"), step)
    assert_close(step(Tensor(run["x"]), Tensor(run["y"])), np.float32(run["next_loss"]))
    weights = net.trainable_params() if release == "2_0_0" else list(net.get_parameters())
    assert_close(weights, [run[f"next/{weight.name}"] for weight in weights], 1e-4)
