"""The way in which MindSpore's own functions get at operator classes."""

from typing import TypeVar

_Class = TypeVar("_Class", bound=type)


def _get_cache_prim(cls: _Class) -> _Class:
    """Return `cls`: making an operator is cheap, so there is nothing to cache."""
    return cls
