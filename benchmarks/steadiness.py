"""Measures what a median step hides: start-up, a long run, a busy machine, a growing sequence and `Model.train`."""

from __future__ import annotations

import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from itertools import pairwise

import numpy as np
from kits import LEARNING_RATE, MOMENTUM, MindSporeKit
from models import MODELS, transformer
from turns import race, servers, timed
from worker import prepare

import mindspore as ms
from mindspore import dataset, nn, train
from sporeling.backends.cpu import loader

RESNET, LENET = "ResNet-18 training, 12x160²", "LeNet training, 48"


def median(step: Callable[[], np.ndarray], count: int) -> float:
    return statistics.median(timed(step)[0] for _ in range(count))


def first_step(framework: str) -> float:
    with servers({framework: (sys.executable, "worker.py", framework)}) as processes:
        return race(processes, RESNET, 0, 1)[framework]["first"]


def start_up() -> None:
    for names in ("mindspore", "mindspore, mindspore.nn"):
        code = f"import time; start = time.perf_counter(); import {names}; print(time.perf_counter() - start)"
        seconds = statistics.median(float(subprocess.check_output([sys.executable, "-c", code])) for _ in range(7))
        print(f"import {names}: {seconds:.2f} s")
    for framework in ("sporeling-graph", "sporeling-eager"):
        with tempfile.TemporaryDirectory() as os.environ["SPORELING_CACHE"]:
            cold, warm = [first_step(framework) for _ in range(2)]
        print(f"First ResNet-18 step, {framework}: {cold:.2f} s with an empty cache, {warm:.2f} s with a warm one")
    del os.environ["SPORELING_CACHE"]


def long_run(framework: str) -> None:
    step, marks = prepare(framework, LENET), []
    for skipped in (5, 980):
        median(step, skipped)
        marks.append(f"{median(step, 10) * 1e3:.2f} ms, {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10} MB")
    print(f"LeNet, {framework}: step 10 {marks[0]}; step 1,000 {marks[1]}")


def busy_machine(framework: str, name: str, count: int) -> None:
    step = prepare(framework, name)
    median(step, 3)
    quiet = sum(timed(step)[0] for _ in range(count))
    with subprocess.Popen(
        [sys.executable, "-c", "print(flush=True)\nwhile True: pass"], stdout=subprocess.PIPE
    ) as busy:
        try:
            busy.stdout.readline()
            print(
                f"{name}, {framework}, beside a busy process: {sum(timed(step)[0] for _ in range(count)) / quiet:.2f}x"
            )
        finally:
            busy.kill()


def growing_sequence() -> None:
    ms.set_context(mode=ms.PYNATIVE_MODE)
    forward, compiling, times = transformer(MindSporeKit()), [], []
    for length in range(1, 201):
        before, tokens = loader.Library.loads, ms.Tensor(np.zeros((1, length), np.int64))
        times.append([timed(lambda x=tokens: forward(x).asnumpy())[0] for _ in range(2)])
        compiling += [length] * (loader.Library.loads > before)
    print(f"Lengths up to 200 at which an eager transformer needs new code: {compiling}")
    new, again = np.median(times, 0) * 1e3
    print(f"Its median call takes {new:.0f} ms at a new length, and {again:.1f} ms when repeated")


def model_train(rounds: int = 4, steps: int = 6) -> None:
    ms.set_context(mode=ms.GRAPH_MODE)
    kit, model, random = MindSporeKit(), MODELS[RESNET], np.random.default_rng(0)
    net, rows = kit.network(model.build(kit)), steps * model.shape[0]
    x, labels = random.standard_normal((rows, *model.shape[1:]), np.float32), random.integers(0, 3, rows, np.int32)
    data = dataset.NumpySlicesDataset((x, labels)).batch(model.shape[0])
    trainer = train.Model(net, nn.CrossEntropyLoss(), nn.Momentum(net.trainable_params(), LEARNING_RATE, MOMENTUM))
    batch, whole, bare = next(iter(data)), [], []
    for _ in range(rounds):
        ends: list[float] = []
        trainer.train(
            1, data, train.LambdaCallback(on_train_step_end=lambda _, to=ends: to.append(time.perf_counter()))
        )
        whole += [later - earlier for earlier, later in pairwise(ends)]
        bare.append(median(lambda: trainer.train_network(*batch).asnumpy(), steps))
    print(f"Model.train over the bare ResNet-18 step: {statistics.median(whole) / statistics.median(bare) - 1:+.1%}")


def main() -> None:
    start_up()
    for framework in ("sporeling-graph", "sporeling-eager"):
        long_run(framework)
    for framework in ("sporeling-graph", "sporeling-eager"):
        busy_machine(framework, LENET, 200)
        busy_machine(framework, RESNET, 5)
    growing_sequence()
    model_train()


if __name__ == "__main__":
    main()
