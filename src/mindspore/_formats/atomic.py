"""Writing a file so that its name never shows a partial one."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a new file, private to its owner, that takes the place of `path` if the block succeeds."""
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    handle, name = tempfile.mkstemp(".tmp", f".{path.name[:50]}.", path.parent)
    os.close(handle)
    draft = Path(name)
    try:
        yield draft
        if path.exists():
            # After a power cut the rename may have reached the disk without the data.
            with draft.open("r+b") as file:
                os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
