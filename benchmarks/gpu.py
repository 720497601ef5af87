"""Times Sporeling beside PyTorch on a GPU, at equal precision, and prints tables in Markdown."""

from __future__ import annotations

import argparse
import json
import os
import statistics
import sys
import time
from collections.abc import Callable
from functools import partial
from math import prod
from typing import Any

import numpy as np
from kits import MindSporeKit, TorchKit
from models import Model, lenet, resnet50, transformer, unet
from operators import OPERATORS, Indices, Operator
from run import disagreement, run

MODELS = {
    "LeNet training, 256": Model(lenet, (256, 1, 32, 32), (256,)),
    "ResNet-50 training, 64x224²": Model(resnet50, (64, 3, 224, 224), (64,)),
    "3-D U-Net training, 4x64x96x96": Model(unet, (4, 1, 64, 96, 96), (4, 64, 96, 96)),
    "GPT-2-sized training, 8x512": Model(partial(transformer, width=768, heads=12, depth=12), (8, 512), (8,), True),
}
BATCHES = 16
"""The operators of the CPU's table get so many times the batch."""
KINDS = ("max pool", "avg pool", "adaptive", "max unpool", "MaxPoolGrad", "SliceGrad", "Conv3DTranspose")
FRAMEWORKS = ("sporeling", "torch-eager", "torch-compile")


def enlarged(operator: Operator, factor: int) -> Operator:
    def grow(shape: tuple[int, ...]) -> tuple[int, ...]:
        return (shape[0] * factor, *shape[1:])

    count = 1 if operator.flops else len(operator.inputs)  # A weight keeps its size.
    inputs = [x._replace(shape=grow(x.shape)) if isinstance(x, Indices) else grow(x) for x in operator.inputs[:count]]
    return operator._replace(inputs=inputs + operator.inputs[count:], unread=operator.unread * factor)


def workloads(is_rehearsal: bool) -> tuple[dict[str, Model], dict[str, Operator]]:
    chosen = {name: operator for name, operator in OPERATORS.items() if name.startswith(KINDS)}
    if is_rehearsal:
        return {"LeNet training, 4": Model(lenet, (4, 1, 32, 32), (4,))}, {"max pool 3-D": chosen["max pool 3-D"]}
    # The shapes of SliceGrad are part of its call, so it grows in another way.
    grown = {name: enlarged(operator, BATCHES) for name, operator in chosen.items() if name != "SliceGrad"}
    whole = (64 * BATCHES, 301, 333)
    grown["SliceGrad"] = chosen["SliceGrad"]._replace(inputs=[(whole[0] - 4, 200, 250), whole], unread=prod(whole))
    return MODELS, grown


def seconds_each(call: Callable[[], Any], wait: Callable[[], Any], repeats: int) -> float:
    """Return the median of three series of calls. A series is timed until the device has finished it."""
    times = []
    for _ in range(3):
        wait()
        start = time.perf_counter()
        for _ in range(repeats):
            call()
        wait()
        times.append((time.perf_counter() - start) / repeats)
    return statistics.median(times)


def work(framework: str, is_rehearsal: bool) -> None:
    """Time everything in one framework. Both let convolutions use TF32, and matrix products not."""
    models, operators = workloads(is_rehearsal)
    is_ours, repeats = framework == "sporeling", 1 if is_rehearsal else 10

    def new_kit() -> Any:
        return (
            MindSporeKit() if is_ours else TorchKit(framework.removeprefix("torch-"), "cpu" if is_rehearsal else "cuda")
        )

    kit = new_kit()
    wait = kit.ms.runtime.synchronize if is_ours else (kit.torch.cpu if is_rehearsal else kit.torch.cuda).synchronize

    def report(name: str, call: Callable[[], Any], first: np.ndarray) -> None:
        for _ in range(4):
            call()
        sample = first.reshape(-1)[:: first.size // 101 + 1].tolist()
        outcome = {
            "name": name,
            "samples": [sample],
            "bytes": first.nbytes,
            "seconds": seconds_each(call, wait, repeats),
        }
        print("RESULT", json.dumps(outcome), flush=True)

    if is_ours:
        kit.ms.set_context(device_target="GPU", mode=kit.ms.GRAPH_MODE)
    for name, model in models.items():
        step = model.prepare(new_kit())
        report(name, step, step())
    if is_ours:
        kit.ms.set_context(mode=kit.ms.PYNATIVE_MODE)
    copy = Operator([(1 << (20 if is_rehearsal else 27),)], lambda _, x: x.clone(), lambda _, x: x.clone())
    for name, operator in {**operators, "copy": copy}.items() if framework != "torch-compile" else ():
        inputs = [kit.tensor(array) for array in operator.arrays()]
        call = partial(operator.ours, kit.ms, *inputs) if is_ours else partial(operator.theirs, kit.torch, *inputs)
        report(name, call, call().asnumpy() if is_ours else call().contiguous().cpu().numpy())


def print_tables(results: dict[str, dict[str, Any]], is_rehearsal: bool) -> None:
    (models, operators), (ours, eager, compiled) = workloads(is_rehearsal), [results[name] for name in FRAMEWORKS]
    if wrong := [name for name in eager if name not in ours or disagreement(ours[name], eager[name]) > 1e-2]:
        sys.exit(f"These are missing, or differ from PyTorch: {wrong}")

    def speed(name: str, peer: dict[str, Any]) -> float:
        return peer[name]["seconds"] / ours[name]["seconds"] if name in peer else float("nan")

    print("| Model | Sporeling, ms | Over PyTorch eager | Over torch.compile |\n| --- | --- | --- | --- |")
    for name in models:
        print(
            f"| {name} | {ours[name]['seconds'] * 1e3:.3g} | {speed(name, eager):.2f} | {speed(name, compiled):.2f} |"
        )
    means = [statistics.geometric_mean([speed(name, peer) for name in models]) for peer in (eager, compiled)]
    bandwidth = 2 * eager["copy"]["bytes"] / min(peer["copy"]["seconds"] for peer in (ours, eager))
    print(f"\nGeometric means: {means[0]:.2f} and {means[1]:.2f}. A copy moves {bandwidth / 1e9:.0f} GB/s.\n")
    print("| Operator | Sporeling, ms | Over PyTorch eager | Of copy bandwidth |\n| --- | --- | --- | --- |")
    for name, operator in operators.items():
        seconds = ours[name]["seconds"]
        share = "" if operator.flops else f"{operator.traffic(ours[name]['bytes']) / seconds / bandwidth:.0%}"
        print(f"| {name} | {seconds * 1e3:.3g} | {speed(name, eager):.2f} | {share} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers", default=sys.executable, metavar="PYTHON", help="a Python with torch for CUDA")
    parser.add_argument("--rehearse", action="store_true", help="check this script on small inputs, without a GPU")
    parser.add_argument("--worker", choices=FRAMEWORKS, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.worker:
        work(options.worker, options.rehearse)
        return
    os.environ["SPORELING_STRICT_DEVICE"] = str(int(not options.rehearse))
    results = {}
    for framework in FRAMEWORKS:
        python = sys.executable if framework == "sporeling" else options.peers
        outcomes = run(python, "gpu.py", "--worker", framework, *["--rehearse"] * options.rehearse)
        results[framework] = {outcome["name"]: outcome for outcome in outcomes}
    print_tables(results, options.rehearse)


if __name__ == "__main__":
    main()
