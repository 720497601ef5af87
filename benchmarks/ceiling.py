"""Measures this machine's peak rate of float32 multiply-adds, and its bandwidth at several sizes. Prints JSON."""

from __future__ import annotations

import json
import timeit
from collections.abc import Callable
from itertools import accumulate

import numpy as np

import mindspore as ms
from sporeling.backends.cpu import launch, loader, target, threads
from sporeling.base.settings import settings


def best(call: Callable[[], object]) -> float:
    return min(timeit.repeat(call, number=1, repeat=40))


def flops() -> float:
    """Time independent chains of multiply-adds that stay in registers, on all threads."""
    builder, lanes, chains, turns = launch.new_builder(), target.current().vector_bytes // 4, 12, 100_000
    scratch = builder.arguments["scratch"]
    with builder.loop(0, turns, 1, [builder.const(chain + 1, "float", lanes) for chain in range(chains)]) as loop:
        loop.values = [builder.fma(value, 0.5, 1.0) for value in loop.values]
    for chain, value in enumerate(loop.values):
        builder.store(scratch.offset(chain * lanes, "float"), value)
    chunks = 16 * settings.threads
    step = np.array([loader.load(builder.text()), 0, chunks], np.uint64)
    seconds = best(lambda: threads.pool().run(step.ctypes.data, step.ctypes.data + step.nbytes, (step,), True))
    return 2 * lanes * chains * turns * chunks / seconds


def bandwidth(nbytes: int) -> float:
    """Return the better of reading so many bytes, and of copying half of them to the other half."""
    whole, half = ms.ops.ones(nbytes // 4), ms.ops.ones(nbytes // 8)
    return nbytes / min(best(whole.sum), best(half.copy))


if __name__ == "__main__":
    sizes = [megabytes << 20 for megabytes in (8, 16, 24, 32, 48, 64)]
    # Fixed costs lower the rate of small arrays, but their ceiling is at least that of larger ones.
    rates = list(accumulate(map(bandwidth, reversed(sizes)), max))[::-1]
    print("RESULT", json.dumps({"flops": flops(), "sizes": sizes, "bandwidths": rates}))
