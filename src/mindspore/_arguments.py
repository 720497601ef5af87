"""Adapting the forms in which programs pass arguments."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from sporeling.base import dtypes
from sporeling.base.dtypes import DType
from sporeling.runtime import exchange
from sporeling.runtime.core import TensorCore

F = TypeVar("F", bound=Callable[..., Any])
_CALLS = ("__call__", "construct")


def renamed(**old_to_new: str) -> Callable[[F], F]:
    """Let a function also take keywords by the names that they had in earlier releases of MindSpore."""

    def decorate(function: F) -> F:
        @functools.wraps(function)
        def call(*args: Any, **kwargs: Any) -> Any:
            if not kwargs:
                return function(*args)
            for old, new in old_to_new.items():
                if old in kwargs:
                    if new in kwargs:
                        raise TypeError(
                            f"For '{function.__qualname__}', pass only one of '{new}' and its other name '{old}'."
                        )
                    kwargs[new] = kwargs.pop(old)
            return function(*args, **kwargs)

        return call  # type: ignore[return-value]

    return decorate


def needs_tensors(function: F) -> F:
    """Let a function that reads its tensors' attributes raise a TypeError that names an argument which is no tensor."""

    @functools.wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        try:
            return function(*args, **kwargs)
        except AttributeError as error:
            given = inspect.signature(function).bind(*args, **kwargs).arguments
            for name, value in given.items():
                kind, bases = function.__annotations__.get(name, ""), [base.__name__ for base in type(value).__mro__]
                if value is error.obj and kind.endswith("Tensor") and set(kind.split(" | ")).isdisjoint(bases):
                    op = type(given["self"]).__name__ if function.__name__ in _CALLS else function.__name__
                    raise TypeError(f"For '{op}', '{name}' must be a {kind}, but got {bases[0]}.") from None
            raise

    return call  # type: ignore[return-value]


def plain(value: Any) -> Any:
    """Return a shape, an axis or another setting as Python values, reading any tensors that it is given as."""
    if value is None or type(value) is int:
        return value
    if isinstance(value, TensorCore):
        value = exchange.peek(value)
    if isinstance(value, np.ndarray):
        value = value.tolist()
    return (
        tuple([item if type(item) is int else plain(item) for item in value])
        if isinstance(value, (tuple, list))
        else value
    )


def unpacked(values: tuple[Any, ...]) -> Any:
    """Return integers that were passed either one by one or as one sequence."""
    result = plain(values)
    return result[0] if len(result) == 1 and isinstance(result[0], tuple) else result


def dtype_or(op: str, value: object, default: DType) -> DType:
    """Return the dtype that an optional `dtype` argument names."""
    return default if value is None else dtypes.resolve(op, "dtype", value)


def optional_dtype(op: str, value: object) -> DType | None:
    return None if value is None else dtypes.resolve(op, "dtype", value)
