"""Calls from several threads, after a fork, and after Ctrl-C."""

import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import mindspore as ms
import mindspore.dataset as ds
from mindspore import Tensor, nn, ops
from tests.harness import assert_close, noise
from tests.trust.children import finish, start

posix = pytest.mark.skipif(sys.platform != "linux", reason="needs fork and signals")


def together(work, count=4, turns=25):
    """Run `work(number)` on threads that start at once and are switched as often as can be."""
    barrier, usual = threading.Barrier(count), sys.getswitchinterval()

    def run(number):
        barrier.wait()
        for _ in range(turns):
            work(number)

    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(count) as pool:
            list(pool.map(run, range(count)))
    finally:
        sys.setswitchinterval(usual)


@pytest.mark.parametrize("rows", [3, 211])
def test_threads_that_share_a_network(mode, rows):
    dense = nn.Dense(37, 29, has_bias=False)
    net, weight = nn.SequentialCell(dense, nn.Tanh()), np.array(dense.weight)
    differentiate = ms.value_and_grad(net, 0, net.trainable_params())

    def work(number):
        x = noise(rows + number % 2, 37, seed=number)
        y = np.tanh(x @ weight.T)
        assert_close(net(Tensor(x)), y, 1e-4)
        assert_close(differentiate(Tensor(x)), [y, [(1 - y * y) @ weight, [(1 - y * y).T @ x]]], 1e-4)
        assert_close(dense.weight.asnumpy(), weight)

    together(work)


def test_threads_that_train_a_network_each(mode):
    def trained(number):
        net = nn.Dense(64, 64, weight_init=Tensor(noise(64, 64, seed=number)), bias_init="zeros")
        step = nn.TrainOneStepCell(nn.WithLossCell(net, nn.MSELoss()), nn.Momentum(net.trainable_params(), 0.1, 0.9))
        for _ in range(4):
            step(Tensor(noise(40, 64)), Tensor(noise(40, 64, seed=1)))
        return net.weight.asnumpy()

    found = {}
    together(lambda number: found.update({number: trained(number)}), turns=2)
    assert_close([found[number] for number in range(4)], [trained(number) for number in range(4)], 1e-5)


def test_threads_draw_different_numbers(mode):
    draw, seen = ms.jit(lambda: ops.rand(50000)) if mode.is_graph else lambda: ops.rand(50000), []
    together(lambda _: seen.append(tuple(draw()[:4].tolist())))
    assert len(set(seen)) == len(seen)


def test_threads_that_read_seeded_datasets_put_the_global_generator_back():
    def source():
        yield from np.random.rand(20, 1, 1)

    before, seen = np.random.mtrand.get_bit_generator(), []
    together(lambda _: seen.append(len(list(ds.GeneratorDataset(source, "x")))), turns=5)
    assert (np.random.mtrand.get_bit_generator(), set(seen)) == (before, {20})


@posix
def test_forking_while_another_thread_computes_and_compiles(tmp_path):
    code = """
import os, signal, threading, mindspore as ms
def check(n):
    x = ms.ops.ones((n, 300))
    assert (ms.jit(ms.grad(lambda x: x @ x.T))(x) == 2 * n).all() and (x * 3).sum().item() == 900 * n
def busy():
    while not done.is_set():
        check(200 + len(codes))
check(200)
done, codes = threading.Event(), []
(thread := threading.Thread(target=busy)).start()
for turn in range(5):
    if not (child := os.fork()):
        signal.alarm(100)
        try:
            check(200), check(201 + turn)
            os._exit(0)
        finally:
            os._exit(1)
    codes.append(os.waitpid(child, 0)[1])
done.set(), thread.join()
print(codes)
"""
    assert finish(start("-c", code, SPORELING_THREADS="2", SPORELING_CACHE=str(tmp_path))) == "[0, 0, 0, 0, 0]\n"


TRAINING = """
import multiprocessing, signal, sys, numpy as np, mindspore as ms, mindspore.dataset as ds
from mindspore import nn
signal.signal(signal.SIGINT, signal.default_int_handler)
ds.engine._flow.usable_cores = lambda: 2
ms.set_context(mode=int(sys.argv[1]))
class Rows:
    def __len__(self):
        return 10**6
    def __getitem__(self, index):
        return np.full(64, index % 2, np.float32), np.int32(index % 2)
class Announce(ms.Callback):
    def on_train_step_end(self, run):
        if run.original_args().cur_step_num == 3:
            print("training", flush=True)
net = nn.SequentialCell(nn.Dense(64, 64), nn.ReLU(), nn.Dense(64, 2))
model = ms.Model(net, nn.CrossEntropyLoss(), nn.Momentum(net.trainable_params(), 0.1, 0.9), {"acc"})
data = ds.GeneratorDataset(Rows(), ["x", "y"], num_parallel_workers=int(sys.argv[2]), shuffle=False).batch(64)
for _ in range(3):
    try:
        model.train(10**6, data, Announce())
    except KeyboardInterrupt:
        pass
    assert not multiprocessing.active_children()
model.train(1, data.take(20))
print(model.eval(data.take(2)))
"""


@posix
@pytest.mark.parametrize(("mode_number", "workers"), [(ms.GRAPH_MODE, 2), (ms.PYNATIVE_MODE, 1)])
def test_ctrl_c_stops_training_which_can_then_go_on(mode_number, workers):
    process = start("-c", TRAINING, mode_number, workers, SPORELING_THREADS="2")
    for _ in range(3):
        assert process.stdout.readline() == "training\n"
        process.send_signal(signal.SIGINT)
    assert finish(process) == "{'acc': 1.0}\n"


@posix
def test_an_interruption_at_any_moment_leaves_the_process_sound():
    finish(start("-m", "tests.trust.interruptions", 150))
