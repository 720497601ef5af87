"""The time that each kernel takes."""

from __future__ import annotations

import json
from collections import defaultdict
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Self

from sporeling.backends import profile


class Profiler:
    """Times each generated kernel from `start`, by default at once, until `stop` or `analyse`.

    Meanwhile kernels run one by one, which adds a few microseconds to each. Operators on tiny tensors run in NumPy
    and do not appear. MindSpore's other options choose what its hardware collects, and are accepted as `hints`.
    """

    def __init__(self, output_path: str = "./data", start_profile: bool = True, **hints: Any) -> None:
        self._folder = Path(output_path) / "profiler"
        self._recordings: list[list[profile.Event]] = []
        self._running = ExitStack()
        if start_profile:
            self.start()

    def start(self) -> None:
        """Begin or resume timing."""
        self.stop()
        self._recordings.append(self._running.enter_context(profile.record()))

    def stop(self) -> None:
        """Pause timing."""
        self._running.close()

    def step(self) -> None:
        """Accept the mark between two steps. All steps are timed."""

    def table(self) -> str:
        """Return the kernels by total time. Each is named by its fused primitives and its first result's shape."""
        durations = defaultdict(list)
        for event in self._events():
            durations[event.label].append(event.duration * 1e3)
        total = sum(map(sum, durations.values()))
        lines = [f"{'total ms':>10} {'share':>6} {'calls':>7} {'mean ms':>9}  kernel"]
        for label, times in sorted(durations.items(), key=lambda item: -sum(item[1])):
            lines.append(
                f"{sum(times):10.3f} {sum(times) / total:6.1%} {len(times):7} {sum(times) / len(times):9.3f}  {label}"
            )
        return "\n".join(lines)

    def analyse(self, **hints: Any) -> None:
        """Stop, and write `kernels.txt` and the Chrome trace `trace.json` into `profiler` under the output path."""
        self.stop()
        self._folder.mkdir(parents=True, exist_ok=True)
        spans = [
            {"name": event.label, "ph": "X", "ts": event.start * 1e6, "dur": event.duration * 1e6, "pid": 0, "tid": 0}
            for event in self._events()
        ]
        (self._folder / "kernels.txt").write_text(self.table() + "\n", encoding="utf-8")
        (self._folder / "trace.json").write_text(json.dumps({"traceEvents": spans}), encoding="utf-8")

    def _events(self) -> list[profile.Event]:
        return [event for recording in self._recordings for event in recording]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.analyse()
