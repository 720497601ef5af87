"""What each rank of the tests runs: `ranks.py SCENARIO [FOLDER]`."""

import os
import signal
import sys
import warnings
from importlib import import_module
from pathlib import Path

import numpy as np

import mindspore as ms
import mindspore.dataset as ds
from mindspore import Tensor, nn, ops
from mindspore.communication import comm_func, create_group, get_group_size, get_local_rank, get_rank, init
from mindspore.mint import distributed
from sporeling.base.settings import settings, usable_cores

MODES = {"eager": ms.PYNATIVE_MODE, "graph": ms.GRAPH_MODE}


def train(seed, rows, normalization, reduces=False):
    """Return a small network's state after three steps on some rows of each batch."""
    ms.set_seed(seed)
    net = nn.SequentialCell(nn.Conv2d(2, 3, 3), normalization(3), nn.ReLU(), nn.Flatten(), nn.Dense(48, 2)).set_train()
    optimizer, loss = nn.Momentum(net.trainable_params(), 0.1, 0.9), nn.MSELoss()
    reducer = nn.DistributedGradReducer(optimizer.parameters) if reduces else lambda gradients: gradients
    gradient = ms.grad(lambda x, y: loss(net(x), y), None, optimizer.parameters)

    class Step(nn.Cell):
        def construct(self, x, y):
            optimizer(reducer(gradient(x, y)))

    step, draws = Step(), np.random.default_rng(0)
    for _ in range(3):
        step(*[Tensor(draws.normal(size=shape).astype(np.float32)[rows]) for shape in ((8, 2, 4, 4), (8, 2))])
    return {parameter.name: parameter.asnumpy() for parameter in net.get_parameters()}


def _save_training(folder, seed, reduces):
    rank = get_rank()
    for name, mode in MODES.items():
        ms.set_context(mode=mode)
        state = train(seed, slice(4 * rank, 4 * rank + 4), nn.SyncBatchNorm, reduces)
        np.savez(os.path.join(folder, f"{name}{rank}.npz"), **state)


def data_parallel(folder):
    ms.set_auto_parallel_context(parallel_mode="data_parallel", gradients_mean=True, parameter_broadcast=True)
    _save_training(folder, get_rank(), True)


def fit(**sharding):
    """Return a layer's weight after `Model` has trained it on batches of four rows in all."""
    ms.set_seed(0)
    x = np.random.default_rng(0).normal(size=(12, 3)).astype(np.float32)
    data, net = ds.NumpySlicesDataset((x, x[:, :2]), shuffle=False, **sharding), nn.Dense(3, 2)
    ms.Model(net, nn.MSELoss(), nn.SGD(net.trainable_params())).train(2, data.batch(4 // sharding.get("num_shards", 1)))
    return net.weight.asnumpy()


def model():
    alone = fit()
    ms.set_auto_parallel_context(parallel_mode="data_parallel", gradients_mean=True)
    np.testing.assert_allclose(fit(num_shards=2, shard_id=get_rank(), num_parallel_workers=2), alone, atol=1e-6)


def automatic(folder):
    with warnings.catch_warnings(action="ignore"):
        ms.set_auto_parallel_context(parallel_mode="semi_auto_parallel", gradients_mean=True)
    _save_training(folder, 0, False)


def _zeros_unless(is_kept, array):
    return array if is_kept else np.zeros_like(array)


def _collectives():
    """Pair each operator with what it gives rank `r` when the ranks hold `xs`."""
    rank = get_rank()
    uneven = [[1, 7], [3, 5]]
    return [
        (ops.AllReduce(), lambda xs, r: xs.sum(0)),
        (ops.AllReduce("avg"), lambda xs, r: xs.mean(0)),
        (ops.AllReduce("max"), lambda xs, r: xs.max(0)),
        (ops.AllReduce("min"), lambda xs, r: xs.min(0)),
        (ops.AllReduce("prod"), lambda xs, r: xs.prod(0)),
        (ops.AllGather(), lambda xs, r: xs.reshape(8, 2)),
        (ops.ReduceScatter(), lambda xs, r: xs.sum(0)[2 * r : 2 * r + 2]),
        (ops.Reduce(1), lambda xs, r: _zeros_unless(r == 1, xs.sum(0))),
        (lambda x: ops.Broadcast(1)((x,))[0], lambda xs, r: xs[1]),
        (ops.CollectiveGather(0), lambda xs, r: xs.reshape(8, 2)[: 0 if r else 8]),
        (ops.CollectiveScatter(1), lambda xs, r: xs[1, 2 * r : 2 * r + 2]),
        (ops.AlltoAll(2, 1, 0), lambda xs, r: xs[:, :, r].reshape(8, 1)),
        (
            lambda x: ops.AlltoAllVC()(x, uneven),
            lambda xs, r: np.concatenate([np.split(x.ravel(), sizes[:1])[r] for x, sizes in zip(xs, uneven)]),
        ),
        (
            lambda x: ops.AllGatherV()(x[: rank + 1], [2, 4]),
            lambda xs, r: np.concatenate([xs[0, :1], xs[1, :2]]).ravel(),
        ),
        (
            lambda x: ops.NeighborExchange([1 - rank], [1 - rank], [[4, 2]], [[4, 2]], x.dtype)((x,))[0],
            lambda xs, r: xs[1 - r],
        ),
        (ops.Receive(3, 0, [4, 2], ms.float64) if rank else ops.Send(3, 1), lambda xs, r: xs[0]),
        (
            lambda x: comm_func.all_to_all_single_with_output_shape((4, 2), x)[0],
            lambda xs, r: xs[:, 2 * r : 2 * r + 2].reshape(4, 2),
        ),
    ]


def _numerical_gradient(reference, xs, rank, ranks):
    """Differentiate the sum of the squares of the results of `ranks` by the tensor of `rank`."""
    gradient = np.zeros_like(xs[rank])
    for index in np.ndindex(gradient.shape):
        step = np.zeros_like(xs)
        step[rank][index] = 1e-6
        up, down = [sum((reference(xs + sign * step, r) ** 2).sum() for r in ranks) for sign in (1, -1)]
        gradient[index] = (up - down) / 2e-6
    return gradient


def collectives():
    rank, draws = get_rank(), np.random.default_rng(0)
    for wrap in (lambda function: function, ms.jit):
        for operator, reference in _collectives():
            forward = wrap(lambda x, operator=operator: operator(x))
            backward = wrap(ms.grad(lambda x, operator=operator: (operator(x) ** 2).sum()))
            for xs in draws.normal(size=(2, 2, 4, 2)):
                np.testing.assert_allclose(forward(Tensor(xs[rank])).asnumpy(), reference(xs, rank), strict=True)
                # A sender's copy takes its gradient from the receiver alone.
                counted = [1] if isinstance(operator, ops.Send | ops.Receive) else [0, 1]
                expected = _numerical_gradient(reference, xs, rank, counted)
                np.testing.assert_allclose(backward(Tensor(xs[rank])).asnumpy(), expected, atol=1e-6)


def bookkeeping():
    rank = get_rank()
    assert (get_group_size(), get_local_rank(), os.environ["RANK_ID"]) == (2, rank, str(rank))
    assert settings.threads == max(usable_cores() // 2, 1)

    def exchanges(x):
        """Unused and equal exchanges must all happen, since the other rank makes them eagerly."""
        ops.AllReduce()(x)
        ops.Barrier()()
        return ops.AllReduce()(x) + ops.AllReduce()(x) + ops.AllReduce()(ops.ones(2, x.dtype))

    mixed = ms.jit(exchanges) if rank else exchanges
    for dtype in (ms.float16, ms.bfloat16, ms.int64, ms.float16):
        assert mixed(Tensor([1, 2 + rank], dtype)).astype(ms.float32).tolist() == [6, 12]

    create_group("reversed", [1, 0])
    create_group("first", [0])
    assert get_rank("reversed") == 1 - rank
    assert ops.AllGather("reversed")(Tensor([rank])).tolist() == [1, 0]
    assert comm_func.broadcast(Tensor(rank), 1, "reversed").item() == 1

    x, parts, objects = Tensor([1.0 + rank]), [ops.zeros(1), ops.zeros(1)], []
    distributed.all_gather(parts, x)
    distributed.all_reduce(x)
    distributed.all_gather_object(objects, {"rank": rank})
    assert (x.item(), [part.item() for part in parts], objects) == (3, [1, 2], [{"rank": 0}, {"rank": 1}])
    distributed.scatter(x, parts, 1)
    distributed.gather(x * 2, parts, 0)
    assert (x.item(), [part.item() for part in parts]) == (1 + rank, [1, 2] if rank else [2, 4])
    steps = [comm_func.P2POp("irecv", (1,), 1 - rank, recv_dtype=ms.float32), comm_func.P2POp("isend", x, 1 - rank)]
    assert comm_func.batch_isend_irecv(steps)[0].item() == 2 - rank

    weights = [
        ms.Parameter(ops.ones(2, dtype), layerwise_parallel=dtype is ms.int32)
        for dtype in (ms.float16, ms.int32, ms.float64)
    ]
    reduced = nn.DistributedGradReducer(weights, True, 4)([weight * (1 + rank) for weight in weights])
    assert [(x.dtype, x.tolist()) for x in reduced] == [
        (w.dtype, [n] * 2) for w, n in zip(weights, (0.75, 1 + rank, 0.75))
    ]


def uneven_and_objects():
    rank, gathered, scattered = get_rank(), [None], [None]
    distributed.gather_object({"rank": rank}, gathered if rank else None, 1)
    assert gathered == ([{"rank": 0}, {"rank": 1}] if rank else [None])
    distributed.scatter_object_list(scattered, ["a", ("b",)] if rank else None, 1)
    assert scattered == [("b",) if rank else "a"]

    rows = np.arange(8, dtype=np.float32).reshape(4, 2)
    for sizes, mine in (([1, 3], np.split(rows, [1])[rank]), (None, np.split(rows, 2)[rank])):
        whole, part = ops.zeros((4, 2)), ops.zeros(mine.shape)
        distributed.all_gather_into_tensor_uneven(whole, Tensor(mine), sizes)
        distributed.reduce_scatter_tensor_uneven(part, Tensor(rows * (1 + rank)), sizes, async_op=True).wait()
        assert (whole.tolist(), part.tolist()) == (rows.tolist(), (3 * mine).tolist())

    received = ops.zeros(2)
    messages = [
        distributed.P2POp(distributed.irecv, received, 1 - rank),
        distributed.P2POp("isend", Tensor([1.0, rank]), 1 - rank),
    ]
    for handle in distributed.batch_isend_irecv(messages):
        handle.wait()
    assert received.tolist() == [1, 1 - rank]


def failing(how):
    from sporeling.backends import world

    world._GRACE_SECONDS = 0.2
    if get_rank() == 1 and how == "raises":
        raise KeyError("lost")
    if get_rank() == 1 and how == "is-killed":
        os.kill(os.getpid(), signal.SIGKILL)
    if get_rank() == 1 and how == "exits":
        sys.exit(0)
    ops.AllReduce()(ops.ones(1 + get_rank()))


def on_gpus(folder):
    from tests.gpu.libraries import Nccl

    data_parallel(folder)
    assert Nccl.sums and ops.ones(1).device == f"GPU:{get_rank()}"


if __name__ == "__main__":
    if sys.argv[1] == "on_gpus":
        sys.path.insert(0, str(Path(__file__).parents[2]))
        import_module("tests.gpu.emulated")
    init()
    globals()[sys.argv[1]](*sys.argv[2:])
