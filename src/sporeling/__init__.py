"""The engine behind Sporeling's `mindspore` package."""

from collections.abc import Callable
from importlib import import_module
from typing import Any

__version__ = "0.1.0"


def explain(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> str:
    """Return, as text, the graph that a call of a function or a Cell compiles to, and its fused kernels."""
    return str(import_module("sporeling.transforms.explain").explain(function, *args, **kwargs))
