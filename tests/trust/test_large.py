"""Tensors of over 2**31 elements. They take up to 13 GB, so these run only with SPORELING_TEST_LARGE=1."""

import os

import numpy as np
import pytest

import mindspore as ms
from mindspore import Tensor, ops

pytestmark = pytest.mark.skipif(not os.environ.get("SPORELING_TEST_LARGE"), reason="needs 13 GB of memory")
ROWS, COLUMNS = 2**15 + 3, 2**16 + 1
SIZE = ROWS * COLUMNS
PLACES = [5, 2**31 + 1, SIZE - 1]


@pytest.fixture(params=[lambda function: function, ms.jit], ids=["eager", "graph"])
def run(request):
    return lambda function, *args: request.param(function)(*args)


def marked(dtype):
    """Return zeros, but for 1, 2 and 3 at `PLACES`."""
    array = np.zeros(SIZE, dtype)
    array[PLACES] = 1, 2, 3
    return Tensor.from_numpy(array)


def marks(tensor):
    array = tensor.asnumpy().reshape(-1)
    array = array.view(np.uint16) if array.dtype == np.float16 else array  # NumPy is slow to search float16.
    places = np.flatnonzero(array)
    return dict(zip(places.tolist(), tensor.asnumpy().reshape(-1)[places].tolist()))


@pytest.mark.parametrize("dtype", [np.int8, np.float16])
def test_arithmetic_and_reductions(run, dtype):
    x = marked(dtype)
    assert marks(run(lambda x: x + x, x)) == dict(zip(PLACES, (2, 4, 6)))
    assert (run(lambda x: x.sum(), x).item(), run(lambda x: x.argmax(), x).item()) == (6, SIZE - 1)
    for axis in (0, 1):
        sums = run(lambda x, axis: x.reshape(ROWS, COLUMNS).sum(axis), x, axis)
        assert marks(sums) == {divmod(place, COLUMNS)[1 - axis]: n for n, place in enumerate(PLACES, 1)}


def test_booleans(run):
    x = marked(bool)
    assert run(lambda x: (~x).sum(), x).item() == SIZE - 3
    assert run(lambda x: x[6:].any(), x).item()
    assert ops.nonzero(x).reshape(-1).tolist() == PLACES


def test_slices_gathers_and_writes(run):
    x, places = marked(np.int8), Tensor(PLACES)
    assert marks(run(lambda x: x[1::2] * 2, x)) == {p // 2: 2 * n for n, p in enumerate(PLACES, 1) if p % 2}
    assert run(lambda x, at: ops.gather(x, at, 0), x, places).tolist() == [1, 2, 3]
    assert marks(run(lambda x, at: x.reshape(ROWS, COLUMNS)[at], x, Tensor([-1], ms.int32))) == {COLUMNS - 1: 3}
    run(lambda x, at: x.__setitem__(at, 7), x, places[1:] - 1)
    assert marks(x) == dict(zip(PLACES, (1, 2, 3))) | {place - 1: 7 for place in PLACES[1:]}


def test_transpose(run):
    turned = run(lambda x: x.reshape(ROWS, COLUMNS).T.reshape(-1), marked(np.int8))
    assert marks(turned) == {place % COLUMNS * ROWS + place // COLUMNS: n for n, place in enumerate(PLACES, 1)}


def test_cumsum(run):
    totals = run(lambda x: ops.cumsum(x, 0), marked(np.int8))
    assert [totals[place + shift].item() for place in PLACES for shift in (-1, 0)] == [0, 1, 1, 3, 3, 6]


@pytest.mark.parametrize("dtype", [np.float16, np.float32])
def test_matmul_of_a_large_operand(run, dtype):
    sums = run(ops.matmul, marked(dtype).reshape(ROWS, COLUMNS), Tensor(np.ones((COLUMNS, 1), dtype)))
    assert marks(sums) == {place // COLUMNS: n for n, place in enumerate(PLACES, 1)}


def test_matmul_with_a_large_result(run):
    left, right = [ops.one_hot(Tensor([n - 1, n - 2]), n).astype(ms.float32) for n in (ROWS, COLUMNS)]
    assert marks(run(ops.matmul, left.T, right)) == {SIZE - 1: 1, SIZE - COLUMNS - 2: 1}
