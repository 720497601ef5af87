"""Views, writes and indexing, against NumPy."""

import copy
import pickle

import numpy as np
import pytest

import mindspore as ms
from mindspore import Parameter, Tensor, nn, ops
from tests.harness import Refusal, RefusalTable, assert_close, check_gradients, noise, tensors

S = np.s_
ROWS, MASK = np.array([2, 0, 2]), noise(3, 4) > 0
KEYS = [
    *[1, -1, None, ..., True, (), S[1:], S[::-1], S[5:1], S[:, 3:0:-2], S[1, ..., None, 2], S[..., -2:], S[0, 1, 2]],
    *[[0, 2], [], ROWS, np.array(1), S[:, ROWS], S[ROWS, :, ROWS], S[ROWS, ROWS], S[1, :, ROWS], S[:, 1, ROWS]],
    *[S[ROWS[:, None], ROWS], S[ROWS, None, ROWS], S[:, ROWS, ..., ROWS], S[-1 - ROWS, ::2], MASK, S[MASK, 1:3]],
    *[S[:, MASK[0]], noise(3, 4, 5) > 1],
]


@pytest.mark.parametrize("key", KEYS, ids=range(len(KEYS)))
def test_indexing_and_assignment(key, mode):
    x = noise(3, 4, 5)
    assert_close(mode.run(lambda x, key: x[key], Tensor(x), tensors(key)), x[key])
    value, expected = noise(*x[key].shape, seed=1), x.copy()

    def write(x, value):
        x[tensors(key)] = value

    for source in (value, np.float32(3)):
        target, expected[key] = Tensor(x), source
        mode.run(write, target, Tensor(source))
        assert_close(target, expected)
    if not mode.is_graph:
        check_gradients(lambda x, value: (write(y := x * x, value), y[tensors(key)] * y.sum())[1], x, value)


def _write_through_views(x, reshape):
    tail, flat, turned = x[1:], reshape(x, (-1,)), x.T
    tail[0] = 1
    x[2, 1] = 7
    turned[3] = turned[0] * 2
    flat[::5] = -flat[::5]
    x[0][1] = 5
    x[1:] = x[:-1]
    separate = reshape(turned, (-1,))
    separate[0] = 99
    return [view * 1 for view in (x, tail, flat, turned, separate)]


def test_a_write_reaches_every_view(mode):
    x = noise(3, 4)
    given, array = Tensor(x), x.copy()
    for _ in range(2):
        assert_close(
            mode.run(lambda x: _write_through_views(x, ops.reshape), given), _write_through_views(array, np.reshape)
        )
        assert_close(given, array)


def test_a_write_through_a_view_has_a_gradient():
    check_gradients(lambda x: _write_through_views(x * x, ops.reshape), noise(3, 4))


def test_a_write_does_not_disturb_what_the_tape_saved(mode):
    def function(x):
        y = x.exp()
        z = y * y
        y[0] = 0
        return z + y

    x = noise(3)
    assert_close(mode.run(ms.grad(function), Tensor(x)), (2 * np.exp(2 * x) + np.exp(x) * [0, 1, 1]).astype(np.float32))


@pytest.mark.cpu
def test_layout_does_not_change_what_is_an_alias():
    x = nn.Conv2d(4, 16, 3)(Tensor(noise(2, 4, 20, 20)))
    assert not x._data.flags.c_contiguous
    flat, gathered = x.reshape(2, -1), x.permute(0, 2, 3, 1).reshape(-1)
    flat[1, 0] = 5
    x[0, 0, 0, 1] = 6
    gathered[0] = 7
    assert (x[1, 0, 0, 0].item(), flat[0, 1].item()) == (5, 6)
    assert x[0, 0, 0, 0].item() != 7
    x.asnumpy()[0, 0, 0, 2] = 8
    assert flat[0, 2].item() == 8


def test_writing_to_a_broadcast_leaves_its_source_alone(mode):
    def function(x):
        wide = x.broadcast_to((2, 3))
        wide[0, 0] = 9
        return wide, x

    assert_close(mode.run(function, ops.zeros(3)), (np.float32([[9, 0, 0], [0, 0, 0]]), np.zeros(3, np.float32)))


@pytest.mark.parametrize("size", [3, 5000])
def test_a_broadcast_that_repeats_nothing_is_an_alias(size, mode):
    def function(x):
        x.broadcast_to((1, size))[0, 0] = 1
        x.expand_as(x)[1] = 2

    mode.run(function, x := ops.zeros(size))
    assert x[:3].tolist() == [1, 2, 0]


def test_sharing_with_numpy():
    array = np.zeros(3, np.float32)
    copied, shared = Tensor(array), Tensor.from_numpy(array)
    alias = Tensor(shared)
    array[0], alias[1] = 1, 2
    shared.asnumpy()[2] = 3
    assert (copied.tolist(), shared.tolist(), array.tolist()) == ([0, 0, 0], [1, 2, 3], [1, 2, 3])
    total = shared
    total += 1
    assert shared.tolist() == [1, 2, 3]


@pytest.mark.cpu
def test_a_shared_weight_goes_back_to_its_layout(mode):
    layer, x = nn.Conv2d(4, 8, 3), Tensor(noise(1, 4, 5, 5))
    strides, array = layer.weight._layout.strides, layer.weight.asnumpy()
    before = layer(x).asnumpy()
    array *= 2
    assert_close(layer(x), before * 2)
    del array
    assert_close(layer(x), before * 2)
    assert layer.weight._layout.strides == strides


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda value: pickle.loads(pickle.dumps(value))])
def test_copies_are_independent(duplicate, mode):
    net, x = nn.SequentialCell(nn.Conv2d(2, 3, 3), nn.BatchNorm2d(3)), Tensor(noise(1, 2, 4, 4))
    expected = net(x).asnumpy()
    twin = duplicate(net)
    net[0].weight.set_data(0)
    assert_close(twin(duplicate(x)), expected)
    assert [p.name for p in twin.get_parameters()] == [p.name for p in net.get_parameters()]


@pytest.mark.parametrize(
    ("make", "dtype"),
    [
        (lambda: Tensor(1), ms.int64),
        (lambda: Tensor([]), ms.float32),
        (lambda: Tensor(1j), ms.complex128),
        (lambda: Tensor(np.float64(1)), ms.float64),
        (lambda: Tensor([np.float64(1)]), ms.float32),
        (lambda: Tensor([Tensor(1, ms.int8)]), ms.int8),
        (lambda: Parameter(1), ms.int32),
        (lambda: Tensor(1) + Tensor(1, ms.float16), ms.float16),
        (lambda: Tensor(1, ms.uint8) + Tensor(1, ms.int8), ms.int16),
        (lambda: Tensor(1, ms.bfloat16) + Tensor(1, ms.float16), ms.float32),
        (lambda: Tensor(1, ms.complex64) + Tensor(1, ms.float64), ms.complex128),
        (lambda: Tensor(1, ms.bfloat16) * 2.5, ms.bfloat16),
        (lambda: Tensor(1, ms.int8) + 2.5, ms.float32),
        (lambda: Tensor(True) + 2, ms.int64),
        (lambda: Tensor(1) / 2, ms.float32),
    ],
)
def test_dtypes(make, dtype, mode):
    assert mode.run(make).dtype == dtype


def test_scalars_keep_their_value(mode):
    assert mode.run(lambda x: x * 0.1, Tensor(1, ms.float64)).item() == 0.1
    assert mode.run(lambda x: x + 300, Tensor(1, ms.uint8)).item() == 45
    assert mode.run(lambda x: x < 300, Tensor(200, ms.uint8)).item()
    assert mode.run(lambda x: x * 65536, Tensor(0.25, ms.float16)).item() == 16384
    assert mode.run(lambda x: (1 / (x * -0.0), 1 / (x * 0.0)), Tensor(1.0))[0].item() == -np.inf


class TestRefusals(RefusalTable):
    refusals = (
        Refusal("int", lambda: ops.ones(3)[3], IndexError, "Index 3"),
        Refusal("array", lambda: ops.ones(3)[Tensor([0, -4])], IndexError, r"\[-3, 3\), but got -4"),
        Refusal("large-array", lambda: ops.ones((3, 999))[Tensor([0] * 20 + [7])], IndexError, "but got 7"),
        Refusal("empty-axis", lambda: ops.ones(0)[Tensor([0])], IndexError, "empty"),
        Refusal("too-many", lambda: ops.ones(3)[0, 0], IndexError, "shape"),
        Refusal("float", lambda: ops.ones(3)[1.0], IndexError, "1.0"),
        Refusal("mask", lambda: ops.ones(3)[Tensor([True])], IndexError, "mask"),
        Refusal("value", lambda: ops.ones(3).__setitem__(S[:2], ops.ones(3)), ValueError, "broadcast"),
        Refusal("broadcast", lambda: ops.ones(3) + ops.ones(2), ValueError, r"add.*\(3,\) and \(2,\)"),
        Refusal("reshape", lambda: ops.ones(3).reshape(2, -1), ValueError, "reshape"),
        Refusal("zero-divisor", lambda: Tensor([1, 2]) // Tensor([1, 0]), ZeroDivisionError, "divisor"),
        Refusal("text", lambda: Tensor("a"), TypeError, "numbers"),
        Refusal("ragged", lambda: Tensor([[1], [1, 2]]), TypeError, "regular"),
        Refusal("no-tensor", lambda: ops.relu(np.ones(2)), TypeError, "'input' must be a Tensor"),
        Refusal("truth", lambda: bool(ops.ones(2)), ValueError, "one element"),
    )
