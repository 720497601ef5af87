"""Serves the workloads of one framework to `run.py`: `worker.py FRAMEWORK`."""

from __future__ import annotations

import resource
import sys
from collections.abc import Callable
from functools import partial

import numpy as np
from kits import MindSporeKit, TorchKit
from models import MODELS
from operators import OPERATORS, TINY
from turns import Outcome, Step, serve, timed

WORKLOADS = {**MODELS, **OPERATORS, **TINY}


def prepare(framework: str, name: str) -> Callable[[], np.ndarray]:
    if framework == "numpy":
        a, b = OPERATORS[name].arrays()
        return lambda: a @ b
    if framework.startswith(("torch-", "onnxruntime")):
        return WORKLOADS[name].prepare(TorchKit(framework.removeprefix("torch-")))
    kit = MindSporeKit()
    kit.ms.set_context(mode=kit.ms.GRAPH_MODE if framework == "sporeling-graph" else kit.ms.PYNATIVE_MODE)
    return WORKLOADS[name].prepare(kit)


def count_flops(step: Callable[[], np.ndarray]) -> int:
    """Count the operations of the products in a PyTorch step, done directly."""
    import torch
    from torch.utils.flop_counter import FlopCounterMode

    # The counter does not see into oneDNN's recurrent layers.
    with torch.backends.mkldnn.flags(enabled=False), FlopCounterMode(display=False) as counter:
        step()
    return counter.get_total_flops()


def warmed_up(framework: str, name: str) -> tuple[Step, Callable[[], Outcome]]:
    """Take three steps, and keep a sample of each result to compare between frameworks."""
    step = prepare(framework, name)
    warm_up = [timed(step) for _ in range(3)]
    samples = [result.reshape(-1)[:: result.size // 101 + 1].tolist() for _, result in warm_up]
    outcome = {"first": warm_up[0][0], "samples": samples, "bytes": warm_up[0][1].nbytes}

    def finish() -> Outcome:
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        flops = count_flops(step) if framework == "torch-eager" and name in MODELS else 0
        return outcome | {"peak": peak, "flops": flops}

    return step, finish


if __name__ == "__main__":
    serve(partial(warmed_up, sys.argv[1]))
