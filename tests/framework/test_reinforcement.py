import pytest

import mindspore as ms
from mindspore import Parameter, Tensor
from mindspore.nn.reinforcement import BatchWrite, TensorsQueue
from tests.harness import assert_close, noise


def test_batch_write(mode):
    targets, sources = [[Parameter(noise(n, seed=seed)) for n in (2, 3)] for seed in (0, 1)]
    with pytest.raises(ValueError, match="equal shapes"):
        BatchWrite()(targets, sources[:1])
    BatchWrite()(targets, sources)
    assert_close(targets, [noise(2, seed=1), noise(3, seed=1)])


def test_queue(mode):
    queue = TensorsQueue(ms.float32, [(2,)], 2)
    put = (ms.jit if mode.is_graph else lambda function: function)(lambda x: queue.put([-x]))
    for seed in (0, 1):
        put(Tensor(noise(2, seed=seed)))
    with pytest.raises(RuntimeError, match="no room"):
        put(Tensor(noise(2)))
    assert_close([queue.get(), queue.pop(), queue.pop()], [[-noise(2, seed=seed)] for seed in (0, 0, 1)])
    assert int(queue.size()) == 0
    with pytest.raises(RuntimeError, match="is empty"):
        queue.pop()
