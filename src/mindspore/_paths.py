"""Module attributes that are looked up on first use."""

from __future__ import annotations

import importlib
import importlib.util
import sys
from collections.abc import Callable
from typing import Any

OPERATOR_CLASSES = (
    "mindspore.ops.operations",
    "mindspore.ops.operations._inner_ops",
    "mindspore.ops.operations._grad_ops",
    "mindspore.ops.primitive",
)
MINT_FUNCTIONS = ("mindspore.mint", "mindspore.mint.nn.functional", "mindspore.mint.linalg")


def offer(module: str, *sources: str) -> Callable[[str], Any]:
    """Return a `__getattr__` for `module` that finds names in the modules `sources`."""

    def find(name: str) -> Any:
        for source in () if name.startswith("__") and name != "__all__" else sources:
            if hasattr(found := importlib.import_module(source), name):
                return getattr(found, name)
        raise AttributeError(f"module {module!r} has no attribute {name!r}")

    return find


def deferred(package: str, homes: dict[str, str], *sources: str) -> Callable[[str], Any]:
    """Return a `__getattr__` for `package` that imports its submodules, and the modules in `homes` for their names.

    Any other name is looked for in the modules `sources`.
    """
    elsewhere = offer(package, *sources)

    def find(name: str) -> Any:
        if name in homes:
            return vars(sys.modules[package]).setdefault(name, getattr(importlib.import_module(homes[name]), name))
        if name.isidentifier() and importlib.util.find_spec(f"{package}.{name}"):
            return importlib.import_module(f"{package}.{name}")
        return elsewhere(name)

    return find
