import numpy as np
import pytest

import mindspore as ms
from mindspore import Parameter, Tensor, nn
from mindspore.experimental import optim
from mindspore.experimental.optim import lr_scheduler as S

T = np.arange(8)
CELLS = {
    "exponential": (nn.ExponentialDecayLR, nn.exponential_decay_lr, (0.1, 0.5), (), 0.1 * 0.5 ** (T / 3)),
    "stairs": (nn.ExponentialDecayLR, nn.exponential_decay_lr, (0.1, 0.5), (True,), 0.1 * 0.5 ** (T // 3)),
    "natural": (nn.NaturalExpDecayLR, nn.natural_exp_decay_lr, (0.1, 0.5), (), 0.1 * np.exp(-0.5 * T)),
    "natural-stairs": (
        nn.NaturalExpDecayLR,
        nn.natural_exp_decay_lr,
        (0.1, 0.5),
        (True,),
        0.1 * np.exp(-1.5 * (T // 3)),
    ),
    "inverse": (nn.InverseDecayLR, nn.inverse_decay_lr, (0.1, 0.5), (), 0.1 / (1 + T / 6)),
    "cosine": (nn.CosineDecayLR, nn.cosine_decay_lr, (0.1, 0.5), (), [0.5, 0.4, 0.2] + [0.1] * 5),
    "polynomial": (nn.PolynomialDecayLR, nn.polynomial_decay_lr, (1.0, 0.1), (2.0,), [1, 0.5, 0.2] + [0.1] * 5),
    "cycling": (nn.PolynomialDecayLR, nn.polynomial_decay_lr, (18.0, 0.0), (1.0, True), [18, 12, 6, 0, 6, 3, 0, 4]),
    "warm-up": (nn.WarmUpLR, nn.warmup_lr, (0.3,), (), np.minimum(T, 3) / 10),
}


@pytest.mark.parametrize("name", CELLS)
def test_cells_count_steps_and_lists_count_epochs(name, mode):
    cell, listed, rates, more, expected = CELLS[name]
    np.testing.assert_allclose(cell(*rates, 3, *more)(Tensor(T, ms.int32)).asnumpy(), expected, 1e-5, 1e-6)
    np.testing.assert_allclose(listed(*rates, 16, 2, 3, *more), np.repeat(expected, 2), 1e-12, 1e-12)


def test_piecewise_constant():
    assert nn.piecewise_constant_lr([1, 3], [0.5, 0.1]) == [0.5, 0.1, 0.1]


SCHEDULERS = {
    "step": (lambda o: S.StepLR(o, 3, 0.5), 0.5 ** (T // 3)),
    "exponential": (lambda o: S.ExponentialLR(o, 0.5), 0.5**T),
    "multi-step": (lambda o: S.MultiStepLR(o, [2, 5, 5], 0.5), [1, 1, 0.5, 0.5, 0.5, 0.125, 0.125, 0.125]),
    "linear": (lambda o: S.LinearLR(o, 0.2, 1.0, 4), np.minimum(0.2 + 0.2 * T, 1)),
    "constant": (lambda o: S.ConstantLR(o, 0.5, 2), np.where(T < 2, 0.5, 1)),
    "polynomial": (lambda o: S.PolynomialLR(o, 4, 2.0), np.maximum(1 - T / 4, 0) ** 2),
    "lambda": (lambda o: S.LambdaLR(o, lambda t: 1 / (t + 2)), 1 / (T + 2)),
    "multiplicative": (lambda o: S.MultiplicativeLR(o, lambda t: t / (t + 1)), 1 / (T + 1)),
    "cosine": (lambda o: S.CosineAnnealingLR(o, 3, 0.2), 0.6 + 0.4 * np.cos(np.pi * T / 3)),
    "restarts": (
        lambda o: S.CosineAnnealingWarmRestarts(o, 1, 3),
        [1, 1, 0.75, 0.25, *(0.5 + 0.5 * np.cos(np.pi * T[:4] / 9))],
    ),
    "cyclic": (lambda o: S.CyclicLR(o, 1.0, 5.0, 2, mode="triangular2"), [1, 3, 5, 3, 1, 2, 3, 2]),
    "sequential": (
        lambda o: S.SequentialLR(o, [S.LinearLR(o, 0.25, 1.0, 3), S.ExponentialLR(o, 0.5)], [3]),
        [0.25, 0.5, 0.75, *0.5 ** T[:5]],
    ),
}


def optimizer():
    return optim.SGD([Parameter([0.0], "w")], 1.0)


@pytest.mark.parametrize("name", SCHEDULERS)
def test_schedulers_set_the_rate_of_each_step(name):
    make, expected = SCHEDULERS[name]
    descent = optimizer()
    scheduler, rates = make(descent), []
    for _ in T:
        rates.append(float(scheduler.get_last_lr()[0]))
        descent((Tensor([-1.0]),))
        scheduler.step()
    np.testing.assert_allclose([*rates, float(descent.parameters[0])], [*expected, sum(expected)], 1e-5, 1e-7)


def test_a_scheduler_moves_on_inside_a_compiled_function():
    scheduler = S.ExponentialLR(optimizer(), 0.5)
    step = ms.jit(lambda: scheduler.step())
    for _ in range(3):
        step()
    assert float(scheduler.get_last_lr()[0]) == 0.125


def test_plateau():
    scheduler, rates = S.ReduceLROnPlateau(optimizer(), factor=0.5, patience=1, cooldown=1, min_lr=0.3), []
    for loss in (3, 2, 2, 2, 2, 2, 2, 1):
        scheduler.step(Tensor(loss))
        rates.append(float(scheduler.get_last_lr()[0]))
    assert rates == pytest.approx([1, 1, 1, 0.5, 0.5, 0.5, 0.3, 0.3])
