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

LARGEST_SIZE = 512 << 20
_DIGEST_SIZE = hashlib.sha256().digest_size


@cache
def _open(folder: str) -> Path | None:
    """Return the cache's folder, unless it cannot be made or another user could plant code in it."""
    path = Path(folder or platformdirs.user_cache_dir("sporeling")) / "kernels"
    try:
        path.mkdir(mode=0o700, parents=True, exist_ok=True)
        status = path.stat()
    except OSError:
        return None
    return None if hasattr(os, "getuid") and (status.st_uid != os.getuid() or status.st_mode & 0o022) else path


def _trim(folder: Path) -> None:
    entries = sorted(((entry.stat(), entry.path) for entry in os.scandir(folder)), key=lambda item: -item[0].st_mtime)
    total = 0
    for status, path in entries:
        total += status.st_size
        if total > LARGEST_SIZE:
            os.unlink(path)


def fetch(key: str, produce: Callable[[], bytes]) -> bytes:
    """Return the bytes stored under the hexadecimal digest `key`, producing and storing them if need be."""
    folder = _open(settings.cache)
    if folder is None:
        return produce()
    with contextlib.suppress(OSError):
        stored = (folder / key).read_bytes()
        if stored[:_DIGEST_SIZE] == hashlib.sha256(key.encode() + stored[_DIGEST_SIZE:]).digest():
            return stored[_DIGEST_SIZE:]
    content = produce()
    with contextlib.suppress(OSError):
        with tempfile.NamedTemporaryFile(dir=folder, delete=False) as file:
            file.write(hashlib.sha256(key.encode() + content).digest() + content)
        os.replace(file.name, folder / key)
        if key.endswith("00"):  # Listing the folder is slow, so only one write in 256 does it.
            _trim(folder)
    return content
