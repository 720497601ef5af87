"""Nested tuples, lists and dicts."""

from __future__ import annotations

from collections.abc import Callable
from copy import copy
from typing import Any, Self, TypeVar

L = TypeVar("L")


class Node:
    """A base for objects, such as sparse tensors, whose attributes count as the branches of a tree."""

    def as_gradient(self, attributes: Self) -> Self:
        """Return this object's gradient, given those of its attributes. Structure, such as indices, should stay."""
        return attributes


def map_leaves(function: Callable[[L], Any], tree: Any, leaf: type[L] | tuple[type[L], ...]) -> Any:
    """Return a copy of `tree` with `function` applied to each instance of `leaf`, in order."""
    if isinstance(tree, leaf):
        return function(tree)
    kind = type(tree)
    if kind is tuple or kind is list:
        return kind([map_leaves(function, item, leaf) for item in tree])
    if isinstance(tree, tuple):
        items = [map_leaves(function, item, leaf) for item in tree]
        return kind(*items) if hasattr(tree, "_fields") else tuple(items)
    if isinstance(tree, dict):
        mapping = tree.copy()
        mapping.update({key: map_leaves(function, item, leaf) for key, item in tree.items()})
        return mapping
    if isinstance(tree, list):
        sequence = copy(tree)
        sequence[:] = [map_leaves(function, item, leaf) for item in tree]
        return sequence
    if isinstance(tree, Node):
        twin = object.__new__(kind)
        vars(twin).update(map_leaves(function, vars(tree), leaf))
        return twin
    return tree


def leaves(tree: Any, leaf: type[L]) -> list[L]:
    """List the instances of `leaf` in `tree`."""
    if isinstance(tree, leaf):
        return [tree]
    found: list[L] = []
    if type(tree) is tuple or type(tree) is list:
        for item in tree:
            found += (item,) if isinstance(item, leaf) else leaves(item, leaf)
    elif isinstance(tree, (tuple, list, dict, Node)):
        map_leaves(found.append, tree, leaf)
    return found
