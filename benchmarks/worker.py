"""Times workloads in one framework: `worker.py FRAMEWORK SECONDS NAME...` prints a line of JSON for each."""

from __future__ import annotations

import json
import resource
import statistics
import sys
import time
from collections.abc import Callable

import numpy as np
from kits import MindSporeKit, TorchKit
from models import MODELS
from operators import OPERATORS, TINY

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


def timed(step: Callable[[], np.ndarray]) -> tuple[float, np.ndarray]:
    start = time.perf_counter()
    result = step()
    return time.perf_counter() - start, result


def count_flops(step: Callable[[], np.ndarray]) -> int:
    """Count the operations of the products in a PyTorch step, done directly."""
    import torch
    from torch.utils.flop_counter import FlopCounterMode

    # The counter does not see into oneDNN's recurrent layers.
    with torch.backends.mkldnn.flags(enabled=False), FlopCounterMode(display=False) as counter:
        step()
    return counter.get_total_flops()


def measure(framework: str, name: str, seconds: float) -> dict[str, object]:
    """Return the median time of a step, and a sample of the first three results to compare between frameworks."""
    step = prepare(framework, name)
    warm_up = [timed(step) for _ in range(3)]
    samples = [result.reshape(-1)[:: result.size // 101 + 1].tolist() for _, result in warm_up]
    first, result_bytes = warm_up[0][0], warm_up[0][1].nbytes
    del warm_up
    times, deadline = [], time.perf_counter() + seconds
    while len(times) < 5 or time.perf_counter() < deadline:
        times.append(timed(step)[0])
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    flops = count_flops(step) if framework == "torch-eager" and name in MODELS else 0
    return {
        "seconds": statistics.median(times),
        "first": first,
        "samples": samples,
        "bytes": result_bytes,
        "peak": peak,
        "flops": flops,
    }


def main() -> None:
    framework, seconds, *names = sys.argv[1:]
    for name in names:
        try:
            outcome = measure(framework, name, float(seconds))
        except Exception as error:  # Peers lack some workloads.
            outcome = {"error": f"{type(error).__name__}: {str(error)[:200]}"}
        print("RESULT", json.dumps({"name": name, **outcome}), flush=True)


if __name__ == "__main__":
    main()
