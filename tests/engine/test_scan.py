import numpy as np
import pytest

import mindspore as ms
from sporeling.backends.cpu import loader
from sporeling.lib.scanning import scan
from tests.harness import Case, ValueTable, noise, tensors


def step(state, rows, shared):
    (hidden, total), (row, keep), (weight, gain) = state, rows, shared
    new = ms.ops.where(keep, (hidden @ weight.T + row).tanh() * gain.exp(), hidden)
    return (new, total + row * new), (new, total)


def scanned(hidden, rows, keep, weight, gain, reverse):
    return scan(step, (hidden, hidden * 2), (rows, keep), (weight, gain), reverse=reverse)


def looped(hidden, rows, keep, weight, gain, reverse):
    total, outputs = hidden * 2, np.zeros((2, *rows.shape), rows.dtype)
    for at in range(len(rows))[:: -1 if reverse else 1]:
        hidden = np.where(keep[at], np.tanh(hidden @ weight.T + rows[at]) * np.exp(gain), hidden)
        outputs[:, at] = hidden, total
        total = total + rows[at] * hidden
    return (hidden, total), tuple(outputs)


def inputs(length):
    return noise(2, 3), noise(length, 2, 3), noise(length, 2, 1) > -0.5, noise(3, 3) / 2, noise(3) / 4


class TestScan(ValueTable):
    cases = tuple(
        Case(f"{length}-{reverse}", scanned, looped, *inputs(length), reverse)
        for length, reverse in ((2, True), (4, False), (5, True))
    )


@pytest.mark.parametrize("mode", ["graph"], indirect=True)
def test_the_code_does_not_grow_with_the_length(mode):
    gradient = ms.grad(lambda *args: scanned(*args, False)[0][0], (0, 1, 3))
    before = loader.Library.loads
    gradient(*tensors(inputs(600)))
    assert loader.Library.loads - before < 30
