"""Cells that differentiate another."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from mindspore._aliases import also_at
from mindspore.nn.cell import Cell
from mindspore.ops.functions import differentiation, jacobians

also_at(__name__, __name__, "cell_grad")


class Jvp(Cell):
    """Called with inputs and then their tangents, gives the result of `fn` and its tangent."""

    def __init__(self, fn: Callable[..., Any]) -> None:
        super().__init__(auto_prefix=False)
        self.fn = fn

    def construct(self, *args: Any) -> Any:
        return jacobians.jvp(self.fn, args[:-1], args[-1])


class Vjp(Cell):
    """Called with inputs and then the outputs' gradient, gives the result of `fn` and the inputs' gradient."""

    def __init__(self, fn: Callable[..., Any]) -> None:
        super().__init__(auto_prefix=False)
        self.fn = fn

    def construct(self, *args: Any) -> Any:
        return differentiation.value_and_grad(self.fn, tuple(range(len(args) - 1)), sens_param=True)(*args)
