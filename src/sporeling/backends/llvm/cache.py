"""Compiled code on disk. The cache is only an aid: whatever goes wrong with it, the code is compiled again."""

from __future__ import annotations

import contextlib
import hashlib
import os
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path

import platformdirs

from sporeling.base.settings import settings
from sporeling.base.shapes import round_up

LARGEST_SIZE = 512 << 20
_BLOCK_SIZE = 4096
_DIGEST_SIZE = hashlib.sha256().digest_size


def _is_ours(status: os.stat_result) -> bool:
    """Whether no other user can have put code there."""
    return not hasattr(os, "getuid") or (status.st_uid == os.getuid() and not status.st_mode & 0o022)


@cache
def _open(folder: str) -> Path | None:
    """Return the cache's folder, unless it cannot be made or is not this user's alone."""
    with contextlib.suppress(OSError, RuntimeError):  # The latter is for a user without a home.
        path = Path(folder or platformdirs.user_cache_dir("sporeling")).expanduser().absolute() / "kernels"
        path.mkdir(mode=0o700, parents=True, exist_ok=True)
        return path if _is_ours(path.stat()) else None
    return None


def _trim(folder: Path) -> None:
    """Delete the oldest entries, and drafts that a kill left. Other processes may be doing the same."""
    entries = []
    for path in folder.iterdir():
        with contextlib.suppress(FileNotFoundError):
            entries.append((path.stat(), path))
    total = 0
    for status, path in sorted(entries, key=lambda entry: -entry[0].st_mtime):
        total += round_up(status.st_size + 1, _BLOCK_SIZE)
        if total > LARGEST_SIZE:
            with contextlib.suppress(OSError):
                path.unlink()


def _digest(key: str, content: bytes) -> bytes:
    return hashlib.sha256(key.encode() + content).digest()


def _store(folder: Path, key: str, content: bytes) -> None:
    if key.endswith("00"):  # Listing the folder is slow, so only one write in 256 does it.
        _trim(folder)
    handle, draft = tempfile.mkstemp(dir=folder)
    try:
        with open(handle, "wb") as file:
            file.write(_digest(key, content) + content)
        os.replace(draft, folder / key)
    finally:
        Path(draft).unlink(missing_ok=True)


def fetch(key: str, produce: Callable[[], bytes]) -> bytes:
    """Return the bytes stored under the hexadecimal digest `key`, producing and storing them if need be."""
    folder = _open(settings.cache)
    if folder is None:
        return produce()
    with contextlib.suppress(OSError), (folder / key).open("rb") as file:
        # Whoever owns a folder further up can swap ours for another, so each entry must be ours too.
        if _is_ours(os.fstat(file.fileno())):
            digest, content = file.read(_DIGEST_SIZE), file.read()
            if digest == _digest(key, content):
                return content
    content = produce()
    with contextlib.suppress(OSError):
        _store(folder, key, content)
    return content
