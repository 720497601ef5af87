"""Notes what a function prints while it is traced, so that a replay prints it too."""

from __future__ import annotations

import builtins
import io
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from sporeling.runtime.state import state
from sporeling.transforms.segments import Recorder

_lock = threading.Lock()
_originals: list[Any] = []
"""Python's `print`, once for each trace that is under way."""


def _noting(original: Any) -> Any:
    def print(*values: object, file: Any = None, flush: bool = False, **options: Any) -> None:
        trace = state.trace
        if file is not None or not isinstance(trace, Recorder):
            original(*values, file=file, flush=flush, **options)
            return
        original(*values, file=(text := io.StringIO()), **options)
        trace.printed.append(text.getvalue())
        original(text.getvalue(), end="", flush=flush)

    return print


@contextmanager
def noted() -> Iterator[None]:
    """Within the block, `print` also adds its text to the `Recorder` of its thread."""
    with _lock:
        _originals.append(_originals[0] if _originals else builtins.print)
        builtins.print = _noting(_originals[0])
    try:
        yield
    finally:
        with _lock:
            original = _originals.pop()
            if not _originals:
                builtins.print = original
