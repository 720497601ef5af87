"""Checkpoint files of either format, written at once or in the background."""

from __future__ import annotations

import logging
import os
import threading
import warnings
from collections.abc import Callable
from pathlib import Path

from mindspore._formats import atomic, ckpt, safe
from mindspore._formats.entries import DamagedFileError, Entries

FORMATS = ("ckpt", "safetensors")


def write(path: Path, entries: Entries, with_crc: bool = False) -> None:
    """Write the format that the suffix names. If that fails, an older file of the name stays whole."""
    with atomic.replacing(path) as draft:
        (ckpt.write if path.name.endswith(".ckpt") else safe.write)(draft, entries, with_crc)


def read(op: str, path: Path, is_wanted: Callable[[str], bool] = lambda _: True, expect_crc: bool = False) -> Entries:
    """Read the format that the suffix names."""
    wait()
    if not path.is_file():
        raise ValueError(f"For '{op}', the checkpoint file '{path}' does not exist.")
    try:
        if not path.stat().st_size:
            raise DamagedFileError("it is empty")
        entries, has_crc = (ckpt.read if path.name.endswith(".ckpt") else safe.read)(path, is_wanted)
    except DamagedFileError as error:
        raise ValueError(f"For '{op}', '{path}' cannot be loaded: {error}.") from None
    if expect_crc and not has_crc:
        warnings.warn(f"For '{op}', 'crc_check' is set, but '{path}' was saved without a checksum.", stacklevel=3)
    return entries


class _Writer(threading.Thread):
    """Writes one file. The interpreter waits for it before it exits."""

    def __init__(self, path: Path, entries: Entries, with_crc: bool) -> None:
        super().__init__(name="asyn_save_ckpt", daemon=False)
        self.path, self.entries, self.with_crc = path.absolute(), entries, with_crc
        self.error: Exception | None = None

    def run(self) -> None:
        try:
            write(self.path, self.entries, self.with_crc)
        except Exception as error:
            error.add_note(f"This happened while '{self.path}' was being saved in the background.")
            logging.getLogger("mindspore").error("Saving '%s' failed: %s", self.path, error)
            self.error = error
        finally:
            self.entries = {}


_writers: list[_Writer] = []
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_writers.clear)


def write_later(path: Path, entries: Entries, with_crc: bool) -> None:
    """Start to write entries that nothing else will change."""
    writer = _Writer(path, entries, with_crc)
    writer.start()
    _writers.append(writer)


def is_writing() -> bool:
    return any(writer.is_alive() for writer in _writers)


def wait() -> None:
    """Wait for the files that are being written, and raise the error of one that failed."""
    for writer in list(_writers):
        writer.join()
        if writer in _writers:
            _writers.remove(writer)
            if writer.error is not None:
                raise writer.error
