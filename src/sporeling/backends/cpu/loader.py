"""Loads generated code into the process, and frees it once no program can run it."""

from __future__ import annotations

import os
import threading
import weakref
from functools import cache
from typing import Any, ClassVar

from llvmlite import binding as llvm

from sporeling.backends.cpu import target
from sporeling.backends.llvm import cache as disk

_MOST_FUNCTIONS = 2048
"""LLVM frees only a whole engine's code, so a library with this many is left to the programs that use it."""
_lock = threading.RLock()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_lock.release)
_engines: dict[weakref.ref[Library], Any] = {}


class Library:
    """Functions that stay in memory for as long as this object does."""

    loads: ClassVar[int] = 0
    """How many functions all libraries have loaded."""

    def __init__(self) -> None:
        self.addresses: dict[str, int] = {}
        with _lock:
            # Not left to the collector, which could be inside LLVM on one thread while another forks.
            for owner in [owner for owner in _engines if owner() is None]:
                _engines.pop(owner).close()
            # llvmlite's own memory manager keeps a kernel next to its constants, as the small code model needs.
            self._engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), target.current().machine(), use_lmm=True)
            _engines[weakref.ref(self)] = self._engine

    def load(self, text: str) -> int:
        """Return the address of the function `@kernel` in a module of LLVM IR."""
        machine = target.current()
        key = machine.digest(text)
        with _lock:
            if key not in self.addresses:
                code = disk.fetch(key, lambda: machine.compile(text.replace("@kernel", f"@k{key}")))
                self._engine.add_object_file(llvm.ObjectFileRef.from_data(code))
                self._engine.finalize_object()
                self.addresses[key] = self._engine.get_function_address(f"k{key}")
                Library.loads += 1
            return self.addresses[key]


_open_library = cache(Library)
_lasting_library = cache(Library)


def library() -> Library:
    """Return the library for a new program, which must keep it."""
    with _lock:
        if len(_open_library().addresses) >= _MOST_FUNCTIONS:
            _open_library.cache_clear()
        return _open_library()


def load(text: str) -> int:
    """Load a function for as long as the process lasts."""
    with _lock:
        return _lasting_library().load(text)
