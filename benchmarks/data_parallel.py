"""The scaling efficiency of data-parallel training on two ranks, at one thread each.

    python benchmarks/data_parallel.py

Every rank trains on a batch of the same size, so the efficiency is the time of a step alone over its time among two.
"""

import argparse
import itertools
import os
import statistics
import subprocess
import sys
import time

import numpy as np

import mindspore as ms
from mindspore import communication, nn


def convolutional():
    layers, widths = [], (3, 32, 64, 128)
    for narrow, wide in itertools.pairwise(widths):
        layers += [nn.Conv2d(narrow, wide, 3), nn.BatchNorm2d(wide), nn.ReLU()]
        layers += [nn.Conv2d(wide, wide, 3), nn.BatchNorm2d(wide), nn.ReLU(), nn.MaxPool2d(2, 2)]
    return nn.SequentialCell(*layers, nn.Flatten(), nn.Dense(128 * 4 * 4, 10))


def dense():
    return nn.SequentialCell(
        nn.Flatten(), nn.Dense(3072, 1024), nn.ReLU(), nn.Dense(1024, 1024), nn.ReLU(), nn.Dense(1024, 10)
    )


NETWORKS = {"convolutional": convolutional, "dense": dense}


def train(options):
    """Print the number of weights and the median time of a step."""
    communication.init()
    ms.set_context(mode=ms.GRAPH_MODE)
    ms.set_auto_parallel_context(parallel_mode=ms.ParallelMode.DATA_PARALLEL, gradients_mean=True)
    ms.set_seed(0)
    net, loss = NETWORKS[options.network]().set_train(), nn.SoftmaxCrossEntropyWithLogits(True, "mean")
    optimizer = nn.Momentum(net.trainable_params(), 0.01, 0.9)
    reducer = nn.DistributedGradReducer(optimizer.parameters)
    gradient = ms.value_and_grad(lambda x, y: loss(net(x), y), None, optimizer.parameters)

    @ms.jit
    def step(x, y):
        value, gradients = gradient(x, y)
        optimizer(reducer(gradients))
        return value

    draws = np.random.default_rng(communication.get_rank())
    x = ms.Tensor(draws.standard_normal((options.batch, 3, 32, 32), np.float32))
    y = ms.Tensor(draws.integers(10, size=options.batch, dtype=np.int32))
    times = []
    for _ in range(2 + options.steps):
        start = time.perf_counter()
        step(x, y).item()
        times.append(time.perf_counter() - start)
    if communication.get_rank() == 0:
        print(sum(weight.size for weight in optimizer.parameters), statistics.median(times[2:]))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--batch", type=int, default=64, help="rows for each rank")
    parser.add_argument("--steps", type=int, default=40)
    parser.add_argument("--network", choices=NETWORKS, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.network:
        return train(options)
    environment = os.environ | {"SPORELING_THREADS": "1", "OMP_NUM_THREADS": "1"}
    print(f"A step on {options.batch} images of 3x32x32 for each rank, in graph mode\n")
    print("| Network | Weights | One rank | Two ranks | Efficiency |\n|---|---|---|---|---|")
    for network in NETWORKS:
        seconds = []
        for ranks in (1, 2):
            command = [sys.executable, "-m", "sporeling.launcher", f"--worker_num={ranks}", __file__, *sys.argv[1:]]
            job = subprocess.run([*command, "--network", network], env=environment, stdout=subprocess.PIPE, check=True)
            weights, median = job.stdout.split()[-2:]
            seconds.append(float(median))
        one, two = seconds
        print(f"| {network} | {int(weights):,} | {one * 1e3:.1f} ms | {two * 1e3:.1f} ms | {one / two:.0%} |")
    return None


if __name__ == "__main__":
    main()
