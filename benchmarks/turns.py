"""Times a workload in several processes by turns, so that a machine whose speed drifts treats them all alike."""

from __future__ import annotations

import json
import os
import signal
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

Outcome = dict[str, Any]
Step = Callable[[], Any]


def launch(python: str, script: str, *arguments: str) -> subprocess.Popen[str]:
    """Start a script of this folder. Another Python does not get our search path."""
    environment = {k: v for k, v in os.environ.items() if k != "PYTHONPATH" or python == sys.executable}
    command, pipe = [python, "-Wignore", str(Path(__file__).parent / script), *arguments], subprocess.PIPE
    return subprocess.Popen(command, env=environment, stdin=pipe, stdout=pipe, text=True)


def timed(step: Step) -> tuple[float, Any]:
    start = time.perf_counter()
    result = step()
    return time.perf_counter() - start, result


def _times(step: Step, seconds: float) -> list[float]:
    step()  # This call finds the caches cold and the threads asleep.
    times, deadline = list[float](), time.perf_counter() + seconds
    while not times or time.perf_counter() < deadline:
        times.append(timed(step)[0])
    return times


def serve(prepare: Callable[[str], tuple[Step, Callable[[], Outcome]]]) -> None:
    """Answer a `race`. `prepare` gives a workload's step, and a function that says the rest once that is timed."""
    for line in sys.stdin:
        request, answer = json.loads(line), dict[str, Any]()
        try:
            if "name" in request:
                step = finish = None  # Frees the previous workload first.
                step, finish = prepare(request["name"])
            else:
                answer = {"times": _times(step, request["seconds"])} if request else finish()
        except Exception as error:  # Peers lack some workloads.
            answer = {"error": f"{type(error).__name__}: {str(error)[:200]}"}
        print("\nRESULT", json.dumps(answer), flush=True)


def _ask(process: subprocess.Popen[str], is_alone: bool, **request: object) -> Outcome:
    """Between its turns a process with rivals is stopped, since idle threads of some frameworks keep spinning."""
    if process.poll() is not None:
        return {"error": "the process has ended"}
    process.send_signal(signal.SIGCONT)
    print(json.dumps(request), file=process.stdin, flush=True)
    line = next((line for line in process.stdout if line.startswith("RESULT")), 'RESULT {"error": "no answer"}')
    if not is_alone:
        process.send_signal(signal.SIGSTOP)
    return json.loads(line.removeprefix("RESULT"))


@contextmanager
def servers(commands: Mapping[str, Sequence[str]]) -> Iterator[dict[str, subprocess.Popen[str]]]:
    with ExitStack() as stack:
        processes = {name: stack.enter_context(launch(*command)) for name, command in commands.items()}
        for process in processes.values():
            stack.callback(process.kill)
        yield processes


def race(processes: Mapping[str, subprocess.Popen[str]], name: str, seconds: float, rounds: int) -> dict[str, Outcome]:
    """Return each process's outcome, with its median step as "seconds", or else an "error"."""
    ask = partial(_ask, is_alone=len(processes) == 1)
    outcomes = {who: ask(process, name=name) for who, process in processes.items()}
    times: dict[str, list[float]] = {who: [] for who in outcomes}
    for _ in range(rounds):
        for who in [who for who, outcome in outcomes.items() if "error" not in outcome]:
            outcomes[who] = ask(processes[who], seconds=seconds / rounds)
            times[who].append(statistics.median(outcomes[who].get("times", [0])))
    return {
        who: outcome if "error" in outcome else {"seconds": statistics.median(times[who]), **ask(processes[who])}
        for who, outcome in outcomes.items()
    }
