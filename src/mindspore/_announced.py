"""Names that a package imports under `TYPE_CHECKING`, where editors see them, and loads on first use."""

from __future__ import annotations

import ast
import functools
import importlib
import inspect
import sys
from collections.abc import Callable
from typing import Any

from mindspore._paths import deferred

_UNSTARRED = frozenset({"TYPE_CHECKING", "also_at", "announced", "bool", "float", "int"})


def announced(package: str, *sources: str) -> tuple[Callable[[str], Any], Callable[[], list[str]]]:
    """Return `__getattr__` and `__dir__` for `package`. Other names are submodules, or lie in the modules `sources`."""
    module, elsewhere = sys.modules[package], deferred(package, {}, *sources)

    @functools.cache
    def homes() -> dict[str, str]:
        blocks = [node for node in ast.parse(inspect.getsource(module)).body if isinstance(node, ast.If)]
        imports = [node for block in blocks for node in block.body if isinstance(node, ast.ImportFrom)]
        return {alias.name: str(node.module) for node in imports for alias in node.names}

    def listed() -> list[str]:
        return sorted({*vars(module), *homes()})

    def find(name: str) -> Any:
        if name == "__all__":
            return [name for name in listed() if not name.startswith("_") and name not in _UNSTARRED]
        if name.startswith("_") or homes().get(name, package) == package:
            return elsewhere(name)
        return vars(module).setdefault(name, getattr(importlib.import_module(homes()[name]), name))

    return find, listed
