"""Finding a program's files and parsing them. Nothing in them is run."""

from __future__ import annotations

import ast
import importlib.util
import json
import os
import re
import sys
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

_MAGIC = re.compile(r"(\s*)(?:%time(?:it)?\s+(?=[^-\s])(.*)|[%!?].*|[\w, ]+=\s*[%!].*|[\w.]+\?+\s*|(?:pip|conda) .*)")
_PYTHON_CELL_MAGICS = ("%%time", "%%timeit", "%%capture", "%%prun")


class Unreadable(NamedTuple):
    """Why a file, or a cell of a notebook, is no Python. Cells and lines count from 1; 0 stands for none."""

    cell: int
    line: int
    cause: str


class Parsed(NamedTuple):
    """A file, or a cell of a notebook."""

    cell: int
    tree: ast.Module


def find(path: Path) -> Iterator[Path]:
    """Yield a file, or the scripts and notebooks under a folder, less hidden ones and virtual environments."""
    if not path.is_dir():
        yield path
        return
    closed: list[OSError] = []
    for folder, folders, files in os.walk(path, onerror=closed.append):
        folders[:] = sorted(name for name in folders if not _is_left_out(Path(folder, name)))
        for name in sorted(files):
            if name.lower().endswith((".py", ".ipynb")) and not name.startswith("."):
                yield Path(folder, name)
    yield from (Path(error.filename) for error in closed)  # Reading one reports its error.


def _is_left_out(folder: Path) -> bool:
    return folder.name.startswith(".") or any(os.path.exists(folder / mark) for mark in ("pyvenv.cfg", "conda-meta"))


def read(path: Path) -> list[Parsed | Unreadable]:
    """Parse a script as Python would, or each code cell of a notebook."""
    try:
        content = path.read_bytes()
    except OSError as error:
        return [Unreadable(0, 0, error.strerror or str(error))]
    return _notebook(content) if path.suffix.lower() == ".ipynb" else [_script(content)]


def _script(content: bytes) -> Parsed | Unreadable:
    try:
        text = importlib.util.decode_source(content)
    except (SyntaxError, UnicodeError, LookupError) as error:
        line = content.count(b"\n", 0, error.start) + 1 if isinstance(error, UnicodeDecodeError) else 1
        advice = "Save it as UTF-8, or name its encoding in a first line such as '# coding: gbk'"
        return Unreadable(0, line, f"Python cannot decode it ({error}). {advice}")
    return _parse(text, 0)


def _parse(text: str, cell: int) -> Parsed | Unreadable:
    try:
        with warnings.catch_warnings(action="ignore"):
            return Parsed(cell, ast.parse(text))
    except (SyntaxError, ValueError) as error:
        line, cause = getattr(error, "lineno", None) or 0, getattr(error, "msg", error)
        return Unreadable(cell, line, f"it is not valid Python {sys.version_info[0]}.{sys.version_info[1]}: {cause}")
    except (RecursionError, MemoryError):
        return Unreadable(cell, 0, "it nests too deeply")


def _notebook(content: bytes) -> list[Parsed | Unreadable]:
    try:
        cells = enumerate(json.loads(content)["cells"], 1)
        code = [(number, "".join(cell["source"])) for number, cell in cells if cell["cell_type"] == "code"]
    except (ValueError, RecursionError) as error:
        return [Unreadable(0, 0, f"it is not valid JSON: {error}")]
    except (KeyError, TypeError):
        return [Unreadable(0, 0, "it is not a notebook of format 4")]
    return [_cell(text, number) for number, text in code]


def _cell(text: str, number: int) -> Parsed | Unreadable:
    """Parse a cell, passing over IPython's commands."""
    lines = re.split(r"\r\n?|\n", text)
    words = text.split(maxsplit=2)
    if words and words[0].startswith("%%"):
        writes_python = words[0] == "%%writefile" and text.lstrip().partition("\n")[0].rstrip().endswith(".py")
        if words[0] not in _PYTHON_CELL_MAGICS and not writes_python:
            lines = []
    # A line that begins with % may continue an expression, so only those that Python objects to are replaced.
    while isinstance(result := _parse("\n".join(lines), number), Unreadable):
        index = result.line - 1
        magic = _MAGIC.fullmatch(lines[index]) if 0 <= index < len(lines) else None
        if magic is None:
            break
        end = index
        while lines[end].endswith("\\") and end + 1 < len(lines):
            end += 1
        lines[index : end + 1] = [magic[1] + (magic[2] or "pass"), *[""] * (end - index)]
    return result
