"""NumPy's signatures for functions of one or two elements."""

from __future__ import annotations

from collections.abc import Callable
from typing import Protocol

from mindspore._arguments import renamed
from mindspore.common.tensor import Tensor
from mindspore.numpy._conversion import ArrayLike, DTypeLike, array_of, cast, operands


class Unary(Protocol):
    def __call__(self, x: ArrayLike, dtype: DTypeLike = None) -> Tensor: ...


class Binary(Protocol):
    def __call__(self, x1: ArrayLike, x2: ArrayLike, dtype: DTypeLike = None) -> Tensor: ...


def unary(function: Callable[[Tensor], Tensor]) -> Unary:
    """Let `function` take any array-like data, and a `dtype` for its result."""

    @renamed(a="x", input="x")
    def call(x: ArrayLike, dtype: DTypeLike = None) -> Tensor:
        return cast(function(array_of(x)), dtype)

    call.__name__, call.__doc__ = function.__name__, function.__doc__
    return call


def binary(function: Callable[[Tensor, Tensor], Tensor]) -> Binary:
    """Like `unary`, for two operands."""

    def call(x1: ArrayLike, x2: ArrayLike, dtype: DTypeLike = None) -> Tensor:
        return cast(function(*operands(x1, x2)), dtype)

    call.__name__, call.__doc__ = function.__name__, function.__doc__
    return call
