"""Times the most used operators eagerly, tiny and large, forward and with their gradients, beside PyTorch."""

from __future__ import annotations

import argparse
import importlib
import json
import re
import statistics
import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from run import run
from sweep_cases import CASES, RANDOM, arrays

KINDS = ("large", "large gradient", "tiny", "tiny gradient")


def median_time(call: Callable[[], Any]) -> float:
    times, deadline = [], time.perf_counter() + 0.02
    while len(times) < 5 or time.perf_counter() < deadline:
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def function_of(spelling: Any, module: Any) -> Callable[..., Any]:
    if not isinstance(spelling, str):
        return partial(spelling, module)
    return (lambda x: getattr(x, spelling[1:])()) if spelling.startswith(".") else getattr(module, spelling)


def calls(framework: Any, row: tuple[Any, ...], given: dict[str, np.ndarray]) -> list[Callable[[], Any]]:
    """Return the forward call and, if the result depends smoothly on the first float input, that of the gradient."""
    is_torch = framework.__name__ == "torch"
    function = function_of(row[-1], framework) if is_torch else function_of(row[1], framework.ops)
    inputs = [framework.tensor(given[letter]) for letter in row[0]]
    position = next((at for at, letter in enumerate(row[0]) if given[letter].dtype == np.float32), None)
    forward = [lambda: function(*inputs).contiguous().numpy()]
    if position is None or forward[0]().dtype.kind != "f":
        return forward
    result = forward[0]()
    # A dense seed, as in a network: a broadcast one lets some gradients skip all their work.
    seed = framework.tensor(np.asarray(np.cos(np.arange(result.size)), result.dtype).reshape(result.shape))
    if not is_torch:
        gradient = framework.grad(function, position, sens_param=True)
        return [*forward, lambda: gradient(*inputs, seed).numpy()]
    watched = [x.detach().requires_grad_(at == position) for at, x in enumerate(inputs)]
    if not function(*watched).requires_grad:
        return forward
    return [
        *forward,
        lambda: framework.autograd.grad(function(*watched), watched[position], seed)[0].contiguous().numpy(),
    ]


def work(name: str, pattern: str) -> None:
    framework, sizes = importlib.import_module(name), {"large": arrays(True), "tiny": arrays(False)}
    for case, row in (CASES | RANDOM).items():
        for size, given in sizes.items() if re.search(pattern, case) else ():
            for suffix, call in zip(("", " gradient"), calls(framework, row, given)):
                total = float(np.abs(np.nan_to_num(call()), dtype=np.float64).sum())
                print(
                    "RESULT",
                    json.dumps({"case": case, "kind": size + suffix, "total": total, "seconds": median_time(call)}),
                )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers", metavar="PYTHON", default=sys.executable, help="a Python with torch")
    parser.add_argument("-k", default="", metavar="REGEX", help="run only the operators that match")
    parser.add_argument("--worker", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.worker:
        work(options.worker, options.k)
        return
    ours, theirs = [
        {(x["case"], x["kind"]): x for x in run(python, "sweep.py", "--worker", name, "-k", options.k)}
        for name, python in (("mindspore", sys.executable), ("torch", options.peers))
    ]
    for (case, kind), outcome in theirs.items():
        if case not in RANDOM and not np.isclose(ours[case, kind]["total"], outcome["total"], rtol=1e-3):
            print(f"{case}, {kind}: the results differ")
    print("| Inputs | Operators | Geometric mean | More than 2x slower |\n| --- | --- | --- | --- |")
    for kind in KINDS:
        ratios = {case: x["seconds"] / ours[case, kind]["seconds"] for (case, its), x in theirs.items() if its == kind}
        slow = sorted((ratio, case) for case, ratio in ratios.items() if ratio < 0.5)
        listed = ", ".join(f"{case} {ratio:.2f}" for ratio, case in slow)
        print(f"| {kind} | {len(ratios)} | {statistics.geometric_mean(ratios.values()):.2f} | {len(slow)}: {listed} |")


if __name__ == "__main__":
    main()
