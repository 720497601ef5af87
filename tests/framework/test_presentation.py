import inspect

import pytest

import mindspore as ms
from mindspore import nn

PRINTED = """SequentialCell(
  (0): LSTM(input_size=2, hidden_size=3, batch_first=True)
  (1-3): 3 x SequentialCell(
    (0): LeakyReLU(alpha=0.1)
    (1): Dropout(p=0.5)
  )
  (4): AdaptiveAvgPool2d(output_size=(1, None))
  (5): MSELoss(reduction=sum)
)"""


def test_print_shows_settings_and_folds_repeats():
    blocks = [nn.SequentialCell(nn.LeakyReLU(0.1), nn.Dropout(p=0.5)) for _ in range(3)]
    ends = nn.AdaptiveAvgPool2d((1, None)), nn.MSELoss("sum")
    assert str(nn.SequentialCell(nn.LSTM(2, 3, batch_first=True), *blocks, *ends)) == PRINTED


@pytest.mark.parametrize(
    ("function", "first"),
    [
        (ms.Tensor, ["input_data", "dtype", "shape", "init"]),
        (ms.Parameter, ["default_input", "name", "requires_grad"]),
        (ms.Tensor(1).sum, ["axis", "dtype"]),
        (nn.Conv2d, ["in_channels", "out_channels"]),
        (nn.Adam, ["params", "learning_rate"]),
        (ms.jit(lambda left, right: left), ["left", "right"]),
        (ms.jit(nn.Dense(1, 1).construct), ["x"]),
    ],
)
def test_signatures(function, first):
    assert list(inspect.signature(function).parameters)[: len(first)] == first


@pytest.mark.parametrize("package", [ms, ms.common])
def test_names_that_load_on_first_use_are_listed_and_exist(package):
    assert {"COOTensor", "Generator", "recompute"} <= set(dir(package)) & set(package.__all__)
    assert all(hasattr(package, name) for name in package.__all__)
    assert {"int", "float", "bool"}.isdisjoint(package.__all__)
