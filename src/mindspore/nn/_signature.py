"""The inputs that `Cell.set_inputs` declares."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from typing import Any

from mindspore.common.symbol import Symbol
from mindspore.common.tensor import Placeholder, Tensor
from sporeling.base import trees


class Declared:
    """Tensors or placeholders, by position or by name, whose shapes and dtypes later calls must have."""

    def __init__(self, op: str, construct: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
        self._op, self._names = op, list(inspect.signature(construct).parameters)
        if args and kwargs:
            raise RuntimeError(f"For 'set_inputs' of '{op}', give the inputs either by position or by name.")
        for name in kwargs.keys() - set(self._names):
            raise ValueError(f"For 'set_inputs', 'construct' of '{op}' has no argument '{name}'.")
        self.values = self._by_position(args, kwargs)

    def _by_position(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> dict[int, Any]:
        return dict(enumerate(args)) | {at: kwargs[name] for at, name in enumerate(self._names) if name in kwargs}

    def check(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
        bound: dict[Symbol, int] = {}
        for position, given in self._by_position(args, kwargs).items():
            for wanted, actual in zip(trees.leaves(self.values.get(position), Tensor), trees.leaves(given, Tensor)):
                if actual.dtype is not wanted.dtype:
                    raise TypeError(
                        f"For '{self._op}', 'set_inputs' declared input {position} as {wanted.dtype}, "
                        f"but got {actual.dtype}."
                    )
                shape = wanted.symbolic_shape if isinstance(wanted, Placeholder) else wanted.shape
                if shape is not None and not _fits(actual.shape, shape, bound):
                    raise ValueError(
                        f"For '{self._op}', 'set_inputs' declared input {position} with shape {shape}, "
                        f"but got {actual.shape}."
                    )


def _fits(actual: tuple[int, ...], wanted: tuple[int | Symbol | None, ...], bound: dict[Symbol, int]) -> bool:
    def fits(extent: int, allowed: int | Symbol | None) -> bool:
        if isinstance(allowed, Symbol):
            return allowed.allows(extent) and (not allowed.unique or bound.setdefault(allowed, extent) == extent)
        return allowed in (None, -1, extent)

    return len(actual) == len(wanted) and all(map(fits, actual, wanted))
