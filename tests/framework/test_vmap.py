import itertools

import numpy as np
import pytest

import mindspore as ms
from mindspore import Parameter, Tensor, nn, ops
from sporeling.ir.graph import Graph, Prim, Spec, placeholder
from sporeling.lib import gathering, reductions, scanning
from sporeling.lib.host import host_call
from sporeling.transforms import batching, vmap
from tests.harness import Refusal, RefusalTable, assert_close, check_gradients, noise, tensors

BATCH = 3


def _written(x, y):
    x = x * 1
    x[1:] = y
    return x


def _step(state, rows, shared):
    following = state[0] * shared[0] + rows[0]
    return [following], [following]


def _sorted_and_summed(x):
    return np.sort(x), x.sum()


def _indices(*shape):
    return noise(BATCH, *shape, dtype=np.int32, low=0, high=3)


# Each row has a function of one example, and a batch for each of its arguments.
ROWS = {
    "broadcast": (lambda x, y: x * y + 1, noise(BATCH, 4), noise(BATCH, 2, 1)),
    "views": (lambda x: ops.broadcast_to(x.T.reshape(6)[1::2], (2, 3)), noise(BATCH, 2, 3)),
    "write": (_written, noise(BATCH, 3, 2), noise(BATCH, 2)),
    "concat": (lambda x, y: ops.cat([x, y], 1), noise(BATCH, 2, 1), noise(BATCH, 2, 3)),
    "reduce": (lambda x: (x.sum(0), reductions.amax(x), ops.argmax(x, 1)), noise(BATCH, 2, 3)),
    "matmul": (ops.matmul, noise(BATCH, 2, 4), noise(BATCH, 2, 4, 3)),
    "gather": (lambda x, at: ops.gather(x, at, 1), noise(BATCH, 2, 3), _indices(4)),
    "scatter": (
        lambda x, at, y: gathering.scatter_elements(x, 0, at, y, "add"),
        noise(BATCH, 3),
        _indices(4),
        noise(BATCH, 4),
    ),
    "own-derivative": (lambda x, y: ops.softmax(x * y), noise(BATCH, 2, 3), noise(BATCH, 3)),
    "loop": (lambda x, w: scanning.scan(_step, [x[0]], [x], [w])[1][0], noise(BATCH, 4, 2), noise(BATCH, 2)),
    "pool": (lambda x: ops.max_pool2d(x, 2), noise(BATCH, 2, 1, 4, 4)),
    "conv": (lambda x, w: ops.conv2d(x, w, groups=2), noise(BATCH, 2, 2, 3, 3), noise(BATCH, 4, 1, 2, 2)),
    "conv-gradient": (
        ms.grad(lambda x, w: ops.conv2d(x, w) ** 2, (0, 1)),
        noise(BATCH, 2, 2, 3, 3),
        noise(BATCH, 4, 2, 2, 2),
    ),
}


def _looped(function, arrays, axes):
    rows = [function(*[Tensor(x if axis is None else x[n]) for x, axis in zip(arrays, axes)]) for n in range(BATCH)]
    if isinstance(rows[0], tuple):
        return [np.stack([x.asnumpy() for x in column]) for column in zip(*rows)]
    return np.stack([x.asnumpy() for x in rows])


@pytest.mark.parametrize("name", ROWS)
def test_equals_a_loop_for_any_shared_arguments(name, monkeypatch):
    monkeypatch.delattr(vmap, "loop")
    function, *batches = ROWS[name]
    for axes in itertools.product([0, None], repeat=len(batches)):
        if 0 in axes:
            arrays = [x[0] if axis is None else x for x, axis in zip(batches, axes)]
            assert_close(ms.vmap(function, axes)(*tensors(arrays)), _looped(function, arrays, axes))
            check_gradients(ms.vmap(function, axes), *arrays, order=1)


@pytest.mark.parametrize("name", ROWS)
def test_compiles(name, monkeypatch):
    function, *batches = ROWS[name]
    expected = _looped(function, batches, [0] * len(batches))
    monkeypatch.setattr("sporeling.base.settings.settings.tiny", -1)
    assert_close(ms.jit(ms.vmap(function))(*tensors(batches)), expected)


def test_axes_and_nesting(mode):
    x, y = noise(2, 3), noise(4)
    outer = ms.vmap(ms.vmap(lambda a, b: (a * b, b), (None, 0)), (1, None), (-1, None))
    assert_close(mode.run(outer, *tensors((x, y))), (y[:, None, None] * x, y))


def test_host_calls(mode):
    x = noise(BATCH, 4)
    function = ms.vmap(lambda a: host_call(_sorted_and_summed, [a], [Spec((4,), a.dtype), Spec((), a.dtype)]))
    assert_close(mode.run(function, Tensor(x)), (np.sort(x), x.sum(1)))


def test_a_primitive_without_a_rule_is_unrolled():
    class Twice(Prim):
        def infer(self, x):
            return x

    example, batch = placeholder(Spec((2,), ms.float32)), placeholder(Spec((BATCH, 2), ms.float32))
    ((output, _),) = batching.batch(Graph([example], [Twice()(example)]), [batch], [True], BATCH)
    assert sum(isinstance(node.prim, Twice) for node in Graph([batch], [output]).nodes) == BATCH


def test_gradients_of_closed_over_tensors_and_per_example(mode):
    x, weight = noise(BATCH, 2), Parameter(noise(2))
    total = ms.grad(lambda a: ms.vmap(lambda row: (row * weight * a[0]).sum())(a), None, weight)
    assert_close(mode.run(total, Tensor(x)), x.sum(0) * x[0])
    each = ms.vmap(ms.grad(lambda row: (row * weight).sum() ** 2, None, weight))
    assert_close(mode.run(each, Tensor(x)), 2 * (x @ noise(2))[:, None] * x)


def test_writes(mode):
    x, mapped, count, total = noise(BATCH, 2), Parameter(noise(2, BATCH)), Parameter(0.0), Parameter(np.zeros(2, "f"))

    def step(target, row):
        ops.assign(count, count + 1)
        return ops.assign(target, target + row)

    assert_close(mode.run(ms.vmap(step, (1, 0)), mapped, Tensor(x)), noise(2, BATCH).T + x)
    assert_close((mapped, count), (noise(2, BATCH) + x.T, np.float32(1)))
    assert_close(mode.run(ms.vmap(lambda row: ops.assign(total, total + row)), Tensor(x)), x.cumsum(0))


def test_reading_values_and_random_draws(mode):
    x = noise(4)
    assert_close(mode.run(ms.vmap(lambda a: a if a > 0 else -a), Tensor(x)), abs(x))
    masks = mode.run(ms.vmap(nn.Dropout(p=0.5).set_train()), ops.ones((2, 64))).asnumpy()
    assert (masks[0] != masks[1]).any()


def test_keeps_a_derivative_in_python(mode):
    flipped = ms.vmap(ops.InsertGradientOf(lambda gradient: -gradient))
    assert_close(mode.run(ms.grad(flipped), Tensor(noise(2, 2))), -np.ones((2, 2), "f"))


def test_one_cell_for_each_example(mode):
    cells, x = nn.CellList([nn.Dense(2, 1) for _ in range(2)]), Tensor(noise(4, 2))
    assert_close(mode.run(ms.vmap(cells, None), x), np.stack([cell(x).asnumpy() for cell in cells]))


class TestRefusals(RefusalTable):
    refusals = (
        Refusal("sizes", lambda: ms.vmap(ops.add)(ops.ones(2), ops.ones(3)), RuntimeError, "one length"),
        Refusal("axis", lambda: ms.vmap(ops.neg, 1)(ops.ones(2)), RuntimeError, "'in_axes' must be in"),
        Refusal("count", lambda: ms.vmap(ops.add, (0,))(ops.ones(2), ops.ones(2)), RuntimeError, "an entry for each"),
        Refusal("varying", lambda: ms.vmap(ops.neg, 0, None)(Tensor([1, 2])), RuntimeError, "same for all"),
    )
