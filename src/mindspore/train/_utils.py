"""Helpers that programs import despite their names."""

from __future__ import annotations

import os


def _make_directory(path: str | os.PathLike[str], arg_name: str = "path") -> str:
    """Create a directory if it is missing, and return its real path."""
    if not isinstance(path, str | os.PathLike):
        raise TypeError(f"'{arg_name}' must be a path, but got {path!r}.")
    if not os.fspath(path).strip():
        raise ValueError(f"'{arg_name}' must not be empty.")
    os.makedirs(path, exist_ok=True)
    return os.path.realpath(path)
