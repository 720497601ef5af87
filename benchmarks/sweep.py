"""Times the most used operators eagerly, tiny and large, forward and with their gradients, beside PyTorch."""

from __future__ import annotations

import argparse
import importlib
import re
import statistics
import sys
from collections.abc import Callable
from functools import partial
from itertools import product
from typing import Any

import numpy as np
from sweep_cases import CASES, RANDOM, arrays
from turns import Outcome, Step, race, serve, servers

KINDS = ("large", "large gradient", "tiny", "tiny gradient")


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


def prepare(framework: Any, sizes: dict[str, dict[str, np.ndarray]], name: str) -> tuple[Step, Callable[[], Outcome]]:
    case, _, kind = name.partition(": ")
    found = calls(framework, (CASES | RANDOM)[case], sizes[kind.split()[0]])[kind.endswith("gradient") :]
    if not found:
        raise NotImplementedError("no gradient")
    total = float(np.abs(np.nan_to_num(found[0]()), dtype=np.float64).sum())
    return found[0], lambda: {"total": total}


def measure(pattern: str, peers: str) -> dict[str, dict[str, float]]:
    """Return PyTorch's time over ours, by kind and operator."""
    ratios: dict[str, dict[str, float]] = {kind: {} for kind in KINDS}
    pythons = {"mindspore": sys.executable, "torch": peers}
    with servers({name: (python, "sweep.py", "--worker", name) for name, python in pythons.items()}) as processes:
        for case, kind in product([case for case in CASES | RANDOM if re.search(pattern, case)], KINDS):
            ours, theirs = race(processes, f"{case}: {kind}", 0.04, 5).values()
            if "error" in theirs:
                continue
            if "error" in ours:
                sys.exit(f"{case}, {kind}: {ours['error']}")
            if case not in RANDOM and not np.isclose(ours["total"], theirs["total"], rtol=1e-3):
                print(f"{case}, {kind}: the results differ")
            ratios[kind][case] = theirs["seconds"] / ours["seconds"]
    return ratios


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers", metavar="PYTHON", default=sys.executable, help="a Python with torch")
    parser.add_argument("-k", default="", metavar="REGEX", help="run only the operators that match")
    parser.add_argument("--worker", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.worker:
        serve(partial(prepare, importlib.import_module(options.worker), {"large": arrays(True), "tiny": arrays(False)}))
        return
    results = measure(options.k, options.peers)
    print("| Inputs | Operators | Geometric mean | More than 2x slower |\n| --- | --- | --- | --- |")
    for kind, ratios in [pair for pair in results.items() if pair[1]]:
        slow = sorted((ratio, case) for case, ratio in ratios.items() if ratio < 0.5)
        listed = ", ".join(f"{case} {ratio:.2f}" for ratio, case in slow)
        print(f"| {kind} | {len(ratios)} | {statistics.geometric_mean(ratios.values()):.2f} | {len(slow)}: {listed} |")


if __name__ == "__main__":
    main()
