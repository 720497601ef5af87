"""Times Sporeling beside PyTorch, torch.compile, ONNX Runtime, NumPy and MindSpore, and prints tables in Markdown."""

from __future__ import annotations

import argparse
import json
import os
import re
import statistics
import sys
from math import log2
from pathlib import Path
from typing import Any
from xml.sax.saxutils import escape

import numpy as np
from models import MODELS
from operators import OPERATORS, TINY
from turns import launch, race, servers

ROUNDS = 7
PEERS = {
    "torch-eager": "PyTorch",
    "torch-compile": "torch.compile",
    "onnxruntime": "ONNX Runtime",
    "numpy": "NumPy",
    "mindspore": "MindSpore",
}
AVX2 = {
    "SPORELING_CPU": "avx2",
    "ATEN_CPU_CAPABILITY": "avx2",
    "ONEDNN_MAX_CPU_ISA": "AVX2",
    "MKL_ENABLE_INSTRUCTIONS": "AVX2",
    "OPENBLAS_CORETYPE": "Haswell",
}
Results = dict[str, dict[str, Any]]


def run(python: str, script: str, *arguments: str) -> list[dict[str, Any]]:
    with launch(python, script, *arguments) as process:
        results = [json.loads(line.removeprefix("RESULT")) for line in process.stdout if line.startswith("RESULT")]
    if process.returncode:
        print(f"{script} {' '.join(arguments)} failed", file=sys.stderr)
    return results


def measure(names: list[str], pythons: dict[str, str], seconds: float) -> dict[str, Results]:
    """Run the workloads with a process for each framework."""
    results: dict[str, Results] = {name: {} for name in names}
    frameworks = [framework for framework in pythons if framework != "sporeling-graph" or names[0] in MODELS]
    # MindSpore stays slow once it has been stopped, so it runs after the others.
    for field in ([x for x in frameworks if x != "mindspore"], [x for x in frameworks if x == "mindspore"]):
        with servers({framework: (pythons[framework], "worker.py", framework) for framework in field}) as processes:
            for name in names:
                entrants = {who: x for who, x in processes.items() if who != "numpy" or name.startswith("matmul")}
                for framework, outcome in race(entrants, name, seconds, ROUNDS).items():
                    if "error" not in outcome:
                        results[name][framework] = outcome
                    elif framework.startswith("sporeling"):
                        sys.exit(f"{name} failed in {framework}: {outcome['error']}")
    return results


def disagreement(outcome: dict[str, Any], reference: dict[str, Any]) -> float:
    """Compare the first results. Later training steps magnify rounding, by how much depends on the model."""
    given, expected = np.array(outcome["samples"][0]), np.array(reference["samples"][0])
    return float(np.abs(given - expected).max() / np.abs(expected).max()) if given.shape == expected.shape else np.inf


def row(name: str, results: Results, ceiling: dict[str, Any]) -> tuple[list[str], float]:
    """Return a table row, and the ratio to the fastest peer whose result agrees with PyTorch's."""
    reference = results["torch-eager"]
    right = {framework: outcome for framework, outcome in results.items() if disagreement(outcome, reference) < 1e-4}
    if wrong := [framework for framework in results if framework.startswith("sporeling") and framework not in right]:
        sys.exit(f"{name}: {wrong} differ from PyTorch")
    ours = right.get("sporeling-graph") or right["sporeling-eager"]
    peer = min(
        (framework for framework in right if framework in PEERS), key=lambda framework: right[framework]["seconds"]
    )
    ratio, traffic = (
        right[peer]["seconds"] / ours["seconds"],
        OPERATORS[name].traffic(ours["bytes"]) if name in OPERATORS else 0,
    )
    flops = OPERATORS[name].flops if name in OPERATORS else reference["flops"]
    least = max(flops / ceiling["flops"], traffic / np.interp(traffic, ceiling["sizes"], ceiling["bandwidths"]))

    def milliseconds(framework: str) -> str:
        return f"{right[framework]['seconds'] * 1e3:.3g}" if framework in right else ""

    cells = [name, f"{ours['seconds'] * 1e3:.3g}", f"{milliseconds(peer)} {PEERS[peer]}", f"{ratio:.2f}"]
    cells += [f"{least / ours['seconds']:.0%}" if least else "", milliseconds("torch-eager"), milliseconds("mindspore")]
    if name in MODELS:
        peaks = [
            results[framework]["peak"] >> 20 for framework in ("sporeling-graph", "sporeling-eager", "torch-eager")
        ]
        cells += [milliseconds("sporeling-eager"), " / ".join(map(str, peaks))]
    return cells, ratio


def report(results: dict[str, Results], ceiling: dict[str, Any]) -> dict[str, float]:
    rows = {name: row(name, outcomes, ceiling) for name, outcomes in results.items()}
    heads = ["Workload", "Sporeling, ms", "Fastest peer, ms", "Ratio", "Of ceiling", "PyTorch eager", "MindSpore"]
    heads += ["Sporeling eager", "Peak MB: graph / eager / PyTorch"] if set(results) <= set(MODELS) else []
    for cells in (heads, ["---"] * len(heads), *[cells for cells, _ in rows.values()]):
        print(f"| {' | '.join(cells)} |")
    ratios = {name: ratio for name, (_, ratio) in rows.items()}
    print(
        f"\nGeometric mean: {statistics.geometric_mean(ratios.values()):.2f}\n",
        flush=True,
    )
    return ratios


def chart(ratios: dict[str, float]) -> str:
    """Draw the ratios as bars on a logarithmic axis."""
    height, origin, octave = 18 * len(ratios) + 30, 380, 90
    parts = [f'<svg xmlns="http://www.w3.org/2000/svg" width="720" height="{height}" style="font:12px sans-serif">']
    parts.append('<rect width="100%" height="100%" fill="white"/>')
    for tick in (0.5, 1, 2, 4, 8):
        x = origin + octave * log2(tick)
        parts.append(
            f'<path d="M{x} 20V{height}" stroke="#ccc"/><text x="{x}" y="14" text-anchor="middle">{tick}x</text>'
        )
    for number, (name, ratio) in enumerate(ratios.items()):
        y, length = 26 + 18 * number, round(octave * log2(ratio))
        colour = "#2a7f62" if ratio >= 1 else "#b5442e"
        parts.append(f'<text x="4" y="{y + 11}">{escape(name)}</text>')
        parts.append(f'<rect x="{origin + min(length, 0)}" y="{y}" width="{abs(length)}" height="13" fill="{colour}"/>')
    return "\n".join([*parts, "</svg>\n"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers", required=True, metavar="PYTHON", help="a Python with torch, onnx and onnxruntime")
    parser.add_argument("--mindspore", metavar="PYTHON", help="a Python with MindSpore itself")
    parser.add_argument("-k", default="", metavar="REGEX", help="run only the workloads that match")
    parser.add_argument(
        "--seconds", type=float, default=1.0, help="how long to time each model; an operator gets a third"
    )
    parser.add_argument(
        "--avx2", action="store_true", help="limit all to AVX2, and leave out ONNX Runtime, which cannot be"
    )
    parser.add_argument("--chart", type=Path, metavar="SVG", help="draw the models' ratios here")
    options = parser.parse_args()
    os.environ.update(AVX2 if options.avx2 else {})
    pythons = dict.fromkeys(["sporeling-graph", "sporeling-eager", "numpy"], sys.executable)
    pythons |= dict.fromkeys(["torch-eager", "torch-compile"] + ["onnxruntime"] * (not options.avx2), options.peers)
    pythons |= {"mindspore": options.mindspore} if options.mindspore and not options.avx2 else {}

    (ceiling,) = run(sys.executable, "ceiling.py")
    rates = ", ".join(
        f"{rate / 1e9:.0f} at {size >> 20} MB" for size, rate in zip(ceiling["sizes"], ceiling["bandwidths"])
    )
    print(f"Ceilings: {ceiling['flops'] / 1e9:.0f} GFLOP/s; GB/s: {rates}\n")
    for workloads in (MODELS, OPERATORS, TINY):
        names = [name for name in workloads if re.search(options.k, name)]
        # A model gets processes of its own, so that their peak memory is its own.
        size, seconds = (1, options.seconds) if workloads is MODELS else (32, options.seconds / 3)
        parts = [measure(names[at : at + size], pythons, seconds) for at in range(0, len(names), size)]
        if parts:
            ratios = report({name: outcomes for part in parts for name, outcomes in part.items()}, ceiling)
            if workloads is MODELS and options.chart:
                options.chart.write_text(chart(ratios), encoding="utf-8")


if __name__ == "__main__":
    main()
