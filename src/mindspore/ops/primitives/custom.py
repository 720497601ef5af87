"""Operators that users write with NumPy."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from mindspore.common.tensor import Tensor
from mindspore.ops._bprop import call_with_bprop
from mindspore.ops.primitive import Primitive
from sporeling.base import check, trees
from sporeling.base.dtypes import DType
from sporeling.runtime import exchange
from sporeling.runtime.state import state


def _call_on_arrays(op: str, function: Callable[..., Any], args: Sequence[Any], shapes: Any, dtypes: Any) -> Any:
    """Return the function's results as tensors of the declared shapes and dtypes, where those are not None."""
    if state.trace is not None:
        state.trace.forbid_replay()
    returned = function(*trees.map_leaves(lambda x: np.array(exchange.peek(x)), tuple(args), Tensor))
    if returned is None:
        return None

    def checked(array: Any, shape: Sequence[int] | None, dtype: DType | None) -> Tensor:
        result = Tensor(np.asarray(array), dtype)
        if shape is not None and min(shape, default=0) >= 0:
            check.shape(op, "the function's result", result.shape, tuple(shape))
        return result

    if not isinstance(returned, tuple | list):
        return checked(returned, *[x[0] if isinstance(dtypes, tuple | list) and x else x for x in (shapes, dtypes)])
    unknown = [None] * len(returned)
    return tuple([checked(*row) for row in zip(returned, shapes or unknown, dtypes or unknown, strict=True)])


class Custom(Primitive):
    """Runs `func` on NumPy copies of the inputs. `bprop(*inputs, out, dout)` is its derivative, on tensors.

    `out_shape` and `out_dtype` are given as they are, or as functions of the inputs' shapes and dtypes.
    """

    def __init__(
        self,
        func: Callable[..., Any],
        out_shape: Any = None,
        out_dtype: Any = None,
        func_type: str = "pyfunc",
        bprop: Callable[..., Any] | None = None,
        reg_info: Any = None,
    ) -> None:
        if func_type != "pyfunc":
            raise NotImplementedError(f"For 'Custom', 'func_type' must be 'pyfunc', but got {func_type!r}.")
        if not callable(func):
            raise TypeError(f"For 'Custom', 'func' must be a Python function, but got {func!r}.")
        self.func, self.out_shape, self.out_dtype, self.func_type, self.bprop = (
            func,
            out_shape,
            out_dtype,
            func_type,
            bprop,
        )

    def __call__(self, *args: Any) -> Any:
        return call_with_bprop(self.name, self._forward, self.bprop or self._missing_bprop, args)

    def _missing_bprop(self, *args: Any) -> None:
        raise ValueError(f"For 'Custom', a gradient must pass through {self.func!r}, but no 'bprop' was given.")

    def _forward(self, *args: Any) -> Any:
        shapes, dtypes = self.out_shape, self.out_dtype
        if callable(shapes):
            shapes = shapes(*trees.map_leaves(lambda x: list(x.shape), args, Tensor))
        if callable(dtypes):
            dtypes = dtypes(*trees.map_leaves(lambda x: x.dtype, args, Tensor))
        return _call_on_arrays(self.name, self.func, args, shapes, dtypes)


class PyFunc(Primitive):
    """Runs `fn` on NumPy copies of a tuple of tensors, and gives a tuple of tensors. It has no derivative."""

    def __init__(
        self,
        fn: Callable[..., Any],
        in_types: Sequence[DType],
        in_shapes: Sequence[Sequence[int]],
        out_types: Sequence[DType],
        out_shapes: Sequence[Sequence[int]],
        stateful: bool = True,
    ) -> None:
        self.fn, self.stateful = fn, stateful
        self.in_types, self.in_shapes, self.out_types, self.out_shapes = in_types, in_shapes, out_types, out_shapes

    def __call__(self, inputs: Sequence[Tensor] = ()) -> tuple[Tensor, ...]:
        for x, shape, dtype in zip(inputs, self.in_shapes, self.in_types, strict=True):
            check.shape(self.name, "inputs", x.shape, tuple(shape))
            check.dtype(self.name, "inputs", x.dtype, [dtype])
        result = _call_on_arrays(self.name, self.fn, inputs, self.out_shapes, self.out_types)
        return () if result is None else result if isinstance(result, tuple) else (result,)
