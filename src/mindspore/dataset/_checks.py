"""Checks of the arguments that many datasets and transforms share."""

from __future__ import annotations

import contextlib
import glob
import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from sporeling.base import check

Names = str | Sequence[str]
Location = str | os.PathLike[str]
Locations = Location | Sequence[Location]


def names(op: str, name: str, value: Names | None) -> list[str]:
    """Return one column name or several distinct ones as a list, which for None is empty."""
    items = [] if value is None else list(value) if isinstance(value, tuple | list) else [value]
    listed = [check.instance(op, name, item, str) for item in items]
    if "" in listed or len(set(listed)) < len(listed):
        raise ValueError(f"For '{op}', '{name}' must be distinct names that are not empty, but got {value!r}.")
    return listed


def positions(op: str, wanted: Sequence[str], present: Sequence[str]) -> list[int]:
    """Return the positions of the `wanted` columns."""
    for name in wanted:
        if name not in present:
            raise RuntimeError(f"For '{op}', there is no column '{name}' among {list(present)}.")
    return [present.index(name) for name in wanted]


def optional_count(op: str, name: str, value: int | None, least: int = 0) -> int | None:
    """Return None, or an int of at least `least`."""
    return None if value is None else check.integer(op, name, value, least)


def function(op: str, name: str, value: Callable[..., Any]) -> Callable[..., Any]:
    """Return `value` if it can be called."""
    if not callable(value):
        raise TypeError(f"For '{op}', '{name}' must be callable, but got {value!r}.")
    return value


def folder(op: str, value: Location) -> Path:
    """Return the path of a folder that exists, which stays valid if the program changes its directory."""
    if not os.path.isdir(value):
        raise ValueError(f"For '{op}', the folder {os.fspath(value)!r} does not exist.")
    return Path(value).absolute()


def file(op: str, value: Location) -> str:
    """Return the path of the one file that a name or a pattern matches."""
    first, *others = files(op, value)
    if others:
        raise ValueError(f"For '{op}', {value!r} must be one file, but stands for {1 + len(others)}.")
    return first


def files(op: str, value: Locations) -> list[str]:
    """Return the sorted paths of the files that one or several names or patterns match."""
    found: list[str] = []
    for location in [value] if isinstance(value, str | os.PathLike) else value:
        item = os.fspath(location)
        matches = [item] if os.path.isfile(item) else list(filter(os.path.isfile, glob.glob(item, recursive=True)))
        if not matches:
            raise ValueError(f"For '{op}', there is no file {item!r}.")
        found += map(os.path.abspath, matches)
    if not found:
        raise ValueError(f"For '{op}', the list of files must not be empty.")
    return sorted(found)


@contextlib.contextmanager
def parsing(op: str, path: Location) -> Iterator[None]:
    """Blame a file for what goes wrong while it is parsed and picked apart."""
    try:
        yield
    except (ValueError, TypeError, LookupError, AttributeError, OverflowError, RecursionError) as error:
        cause = f"it lacks the key {error}" if isinstance(error, KeyError) else error
        raise RuntimeError(f"For '{op}', the file {os.fspath(path)} is damaged or of another format: {cause}") from None


def usage(op: str, value: str | None, options: Sequence[str] = ("train", "test")) -> list[str]:
    """Return the parts of a data set that `value` asks for; None and "all" mean each of them."""
    chosen = check.choice(op, "usage", "all" if value is None else value, [*options, "all"])
    return list(options) if chosen == "all" else [chosen]
