"""Runs attempts in child processes under caps on memory and time, so that a crash or a hang is only a finding."""

import os
import pickle
import signal
import subprocess
import sys
import tempfile
import traceback
import warnings
from pathlib import Path

ROOT = Path(__file__).parents[2]
ROOM = 1 << 30
"""How many bytes of address space a child may add."""
GREED = 300 << 20
"""How many bytes an attempt may really touch."""


def start(*arguments, **variables):
    """Start Python in the checkout, with its output in a pipe."""
    environment = os.environ | {"PYTHONPATH": f"{ROOT / 'src'}{os.pathsep}{ROOT}", **variables}
    command = [sys.executable, *map(str, arguments)]
    return subprocess.Popen(command, env=environment, cwd=ROOT, stdout=subprocess.PIPE, text=True)


def finish(process):
    """Return the output of a process, which must succeed."""
    try:
        output, _ = process.communicate(timeout=300)
    finally:
        process.kill()
    assert process.returncode == 0, output
    return output


def _peak():
    import resource  # Windows has none, and skips the tests that need it.

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss << 10


def _work(attempt, items, seconds, pipe):
    import resource

    size = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_AS, (size + ROOM, size + ROOM))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    warnings.simplefilter("ignore")
    for stream in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
    for item in items:
        # Both timers end the process. The first counts its own work, so a busy machine does not set it off.
        signal.setitimer(signal.ITIMER_PROF, seconds)
        signal.alarm(int(30 * seconds))
        before = _peak()
        try:
            outcome = attempt(item)
        except Exception as error:
            place = traceback.extract_tb(error.__traceback__)[-1]
            outcome = f"FAULT {type(error).__name__} at {Path(place.filename).name}:{place.lineno}: {error!s:.200}"
        is_greedy = _peak() > before + GREED
        pickle.dump("FAULT takes too much memory" if is_greedy else outcome, pipe)
        pipe.flush()
        if is_greedy:
            return


def outcomes(attempt, items, seconds=5):
    """Yield `attempt(item)` for each item, or a text that starts with FAULT if it raises, crashes or overruns a cap."""
    done = 0
    while done < len(items):
        reading, writing = os.pipe()
        with tempfile.TemporaryDirectory() as folder:
            if not (child := os.fork()):
                try:
                    os.chdir(folder)
                    _work(attempt, items[done:], seconds, os.fdopen(writing, "wb"))
                finally:
                    os._exit(0)
            os.close(writing)
            with os.fdopen(reading, "rb") as pipe:
                while pipe.peek(1):
                    done += 1
                    yield pickle.load(pipe)
            if code := os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]):
                done += 1
                yield "FAULT hangs" if -code in (signal.SIGPROF, signal.SIGALRM) else f"FAULT crashes ({code})"
