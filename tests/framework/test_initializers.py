import math

import numpy as np
import pytest

import mindspore as ms
from mindspore.common import initializer as init

SHAPE = (200, 25, 2, 2)  # The fans are 100 and 800.


@pytest.mark.parametrize(
    ("initializer", "deviation", "bound"),
    [
        ("normal", 0.01, None),
        ("uniform", 0.07 / math.sqrt(3), 0.07),
        (init.TruncatedNormal(1, 0, -1, 1), 0.5396, 1),
        ("xavier_normal", math.sqrt(2 / 900), None),
        (init.XavierUniform(2), 2 * math.sqrt(2 / 900), 2 * math.sqrt(6 / 900)),
        (init.HeNormal(mode="fan_out", nonlinearity="relu"), math.sqrt(2 / 800), None),
        (init.HeUniform(math.sqrt(5)), 0.1 / math.sqrt(3), 0.1),
        (init.VarianceScaling(4), 0.2, 0.455),
    ],
)
def test_distributions(initializer, deviation, bound):
    values = init.initializer(initializer, SHAPE).asnumpy()
    assert values.std() == pytest.approx(deviation, rel=0.03)
    assert abs(values.mean()) < 0.03 * deviation
    assert abs(values).max() > 3 * deviation if bound is None else abs(values).max() == pytest.approx(bound, rel=0.02)


def test_structured():
    q = init.initializer(init.Orthogonal(2), (2, 3, 2)).asnumpy().reshape(2, 6)
    np.testing.assert_allclose(q @ q.T, 4 * np.eye(2), atol=1e-5)
    assert init.initializer("identity", (2, 3)).tolist() == np.eye(2, 3).tolist()
    assert init.initializer(init.Dirac(), (2, 2, 3)).asnumpy()[:, :, 1].tolist() == np.eye(2).tolist()
    assert (init.initializer(init.Sparse(0.5), (4, 3)).asnumpy() == 0).sum(0).tolist() == [2, 2, 2]
    assert init.initializer(3, 2, ms.int8).tolist() == [3, 3]


def test_a_seed_repeats_the_draws():
    draws = []
    for seed in (1, 1, 2):
        ms.set_seed(seed)
        draws.append(init.initializer("normal", 4).tolist())
    assert draws[0] == draws[1] != draws[2]


def test_refusals():
    with pytest.raises(ValueError, match="'init' must be one of"):
        init.initializer("unheard_of", 2)
    with pytest.raises(ValueError, match="at least 2 dimensions"):
        init.initializer("he_normal", 2)


def test_a_registered_class_is_found_by_name(monkeypatch):
    monkeypatch.setattr(init, "_NAMED", dict(init._NAMED))

    @init._register("all_sevens")
    class Seven(init.Initializer):
        def _initialize(self, arr):
            init._assignment(arr, 7)

    assert init.initializer("all_sevens", 1).tolist() == init.initializer("seven", 1).tolist() == [7]
