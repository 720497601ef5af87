"""Functions that are chosen by their arguments' types, and mapped over sequences."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

from mindspore.common import dtype as _dtype
from sporeling.base import check

_F = TypeVar("_F", bound=Callable[..., Any])


class MultitypeFuncGraph:
    """A function with one implementation for each combination of argument types."""

    def __init__(self, name: str, read_value: bool = False, doc_url: str = "") -> None:
        self.name = name
        self.entries: list[tuple[tuple[Any, ...], Callable[..., Any]]] = []

    def register(self, *type_names: Any) -> Callable[[_F], _F]:
        """Return a decorator that adds an implementation for types such as "Tensor", "Number" and "Function"."""
        types = tuple(map(_dtype._named_type, type_names))

        def add(function: _F) -> _F:
            self.entries.append((types, function))
            return function

        return add

    def __call__(self, *args: Any) -> Any:
        if len(self.entries) == 1:
            return self.entries[0][1](*args)
        given = tuple(map(_dtype._type_of, args))
        fitting = [
            (types, function)
            for types, function in self.entries
            if len(types) == len(given) and all(map(_dtype.issubclass_, given, types))
        ]
        if not fitting:
            raise ValueError(f"For '{self.name}', no implementation takes ({', '.join(map(str, given))}).")
        # A boolean is a number too, and the narrower type wins.
        return min(fitting, key=lambda entry: entry[0].count(_dtype.number))[1](*args)


class Map:
    """Applies a function to the corresponding items of sequences, with `reverse` from the last, and gives a tuple.

    The function is `ops`, or else the first argument of each call.
    """

    def __init__(self, ops: Callable[..., Any] | None = None, reverse: bool = False) -> None:
        self.ops, self.reverse = ops, check.boolean(type(self).__name__, "reverse", reverse)

    def __call__(self, *args: Any) -> Any:
        return self._apply(*args) if self.ops is None else self._apply(self.ops, *args)

    def _apply(self, function: Callable[..., Any], *sequences: Any) -> Any:
        return self._each(function, sequences)

    def _each(self, function: Callable[..., Any], sequences: tuple[Any, ...]) -> tuple[Any, ...]:
        if len(lengths := set(map(len, sequences))) > 1:
            raise ValueError(f"For '{type(self).__name__}', the sequences must have one length, but got {lengths}.")
        step = -1 if self.reverse else 1
        return tuple([function(*items) for items in list(zip(*sequences))[::step]][::step])


class HyperMap(Map):
    """Like `Map`, but it goes down through nested sequences, and applies the function directly to anything else."""

    def _apply(self, function: Callable[..., Any], *sequences: Any) -> Any:
        if not isinstance(sequences[0], tuple | list):
            return function(*sequences)
        return self._each(lambda *items: self._apply(function, *items), sequences)


def hyper_add(x: Any, y: Any) -> Any:
    """Add the corresponding leaves of nested sequences."""
    return HyperMap()(lambda a, b: a + b, x, y)


def add_flags(fn: _F | None = None, **flags: Any) -> Any:
    """Accept hints to MindSpore's compiler on a function, with or without parentheses."""
    return (lambda function: function) if fn is None else fn


core = add_flags
