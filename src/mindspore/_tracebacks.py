"""Shortening tracebacks, so that an error ends at the user's line.

Our frames between the user's are dropped. Those at the end are dropped only if they refuse the call on purpose, so a
fault of ours stays in view. `SPORELING_TRACEBACK=full` keeps every frame.
"""

from __future__ import annotations

import opcode
import os
import re
import sys
from types import TracebackType
from typing import Any

_OURS = frozenset({"mindspore", "sporeling"})
_LIBRARIES = sys.stdlib_module_names | {"llvmlite", "ml_dtypes", "numpy", "scipy"}
_REFUSED = "_is_refusal"
"""Marks an error whose last frames are gone, since they alone showed that it is a refusal."""


def _package(entry: TracebackType) -> str:
    return str(entry.tb_frame.f_globals.get("__name__")).partition(".")[0]


def _is_refusal(error: BaseException, last: TracebackType) -> bool:
    if _package(last) not in _OURS or isinstance(error, AssertionError):
        return False
    instruction = opcode.opname[last.tb_frame.f_code.co_code[last.tb_lasti]]
    # Wrappers pass the user's arguments on with stars, so Python finds a wrong count or keyword in our frame.
    is_misfit = instruction == "CALL_FUNCTION_EX" and re.match(r"[\w.<>]+\(\) (got|missing|takes) ", str(error))
    return instruction == "RAISE_VARARGS" or (isinstance(error, TypeError) and bool(is_misfit))


def shorten(error: BaseException, layer: str = "") -> None:
    """Drop our frames from the traceback of `error`. If it is a new refusal, note the `layer` that made it."""
    entries, entry = [], error.__traceback__
    while entry is not None:
        entries.append(entry)
        entry = entry.tb_next
    if not entries or os.environ.get("SPORELING_TRACEBACK") == "full":
        return
    end = len(entries)
    while end and (_package(entries[end - 1]) in _OURS or _package(entries[end - 1]) in _LIBRARIES):
        end -= 1
    if _REFUSED not in vars(error) and _is_refusal(error, entries[-1]):
        vars(error)[_REFUSED] = True
        if layer and not end:
            error.add_note(f"In the layer {layer}")
    shorter = None if _REFUSED in vars(error) or end == len(entries) else entries[end]
    for entry in reversed(entries[:end]):
        if _package(entry) not in _OURS:
            shorter = TracebackType(shorter, entry.tb_frame, entry.tb_lasti, entry.tb_lineno)
    error.with_traceback(shorter)  # A frozen dataclass would refuse an assignment.


def _shorten_chain(error: BaseException | None) -> None:
    seen = set()
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        shorten(error)
        error = error.__cause__ or error.__context__


def install() -> None:
    """Shorten the tracebacks that the interpreter or IPython prints, and leave the printing to them."""
    previous = sys.excepthook

    def report(kind: type[BaseException], error: BaseException, traceback: TracebackType | None) -> None:
        _shorten_chain(error)
        previous(kind, error, error.__traceback__)

    def show(shell: Any, kind: type, error: BaseException, traceback: TracebackType, tb_offset: int | None) -> None:
        _shorten_chain(error)
        shell.showtraceback((kind, error, error.__traceback__), tb_offset=tb_offset)

    sys.excepthook = report
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if shell is not None and not shell.custom_exceptions:
        shell.set_custom_exc((Exception,), show)
