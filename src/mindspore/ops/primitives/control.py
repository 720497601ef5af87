"""Operators that steer a program, or watch it."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import Any, NoReturn

import numpy as np

from mindspore._arguments import needs_tensors
from mindspore.common.hook_handle import Hooks
from mindspore.common.tensor import Tensor
from mindspore.ops._bprop import call_with_bprop, intercepted
from mindspore.ops.functions import debugging, language
from mindspore.ops.primitive import Primitive
from sporeling.base import check
from sporeling.base.dtypes import DType
from sporeling.runtime import exchange


class Partial(Primitive):
    """Fixes the first arguments of a function."""

    def __call__(self, function: Callable[..., Any], *args: Any) -> Callable[..., Any]:
        return functools.partial(function, *args)


class Switch(Primitive):
    """Picks one of two values by a condition."""

    def __call__(self, cond: Any, true_value: Any, false_value: Any) -> Any:
        return language.switch(cond, true_value, false_value)


class WhileLoop(Primitive):
    """Replaces a value by `loop_func(value)` for as long as `cond_func(value)` holds."""

    def __call__(self, cond_func: Callable[[Any], Any], loop_func: Callable[[Any], Any], init_val: Any) -> Any:
        while cond_func(init_val):
            init_val = loop_func(init_val)
        return init_val


class ForiLoop(Primitive):
    """Replaces a value by `loop_func(i, value)` for each `i` from `lower` up to but without `upper`."""

    def __call__(
        self, lower: Any, upper: Any, loop_func: Callable[[int, Any], Any], init_val: Any, unroll: bool = True
    ) -> Any:
        for step in range(lower, upper):
            init_val = loop_func(step, init_val)
        return init_val


class Scan(Primitive):
    """Runs `carry, y = loop_func(carry, x)` for each of `xs`, or `length` times, and gives the carry and the `y`s."""

    def __call__(
        self, loop_func: Callable[[Any, Any], Any], init: Any, xs: Any, length: int | None = None, unroll: bool = True
    ) -> tuple[Any, list[Any]]:
        results = []
        for x in [None] * check.integer("Scan", "length", length, 0) if xs is None else list(xs)[:length]:
            init, y = loop_func(init, x)
            results.append(y)
        return init, results


class Print(Primitive):
    """Prints each argument on a line of its own."""

    def __call__(self, *args: Any) -> None:
        debugging.print_(*args)


class Assert(Primitive):
    """Raises an error unless the condition holds, showing the first `summarize` elements of each tensor."""

    def __init__(self, summarize: int = 3) -> None:
        self.summarize = check.integer("Assert", "summarize", summarize)

    def __call__(self, condition: Tensor | bool, input_data: Sequence[Tensor]) -> None:
        if not condition:
            shown = [exchange.peek(x).ravel()[: self.summarize if self.summarize >= 0 else None] for x in input_data]
            print("For 'Assert' condition is false.", *[f"input data: {part}" for part in shown], sep="\n")
            raise RuntimeError(f"For 'Assert', assert failed, with the data {', '.join(map(str, shown))}.")


class TensorDump(Primitive):
    """The class form of `ops.tensordump`."""

    def __init__(self, input_output: str = "out") -> None:
        self.input_output = check.choice("TensorDump", "input_output", input_output, ("in", "out", "all"))

    def __call__(self, file: str, input_x: Tensor) -> None:
        debugging.tensordump(file, input_x, self.input_output)


class InsertGradientOf(Primitive):
    """Gives its input back, and sends the gradient through `f`."""

    def __init__(self, f: Callable[[Any], Any]) -> None:
        self.f = f

    def __call__(self, input: Any) -> Any:
        def change(gradients: tuple[Any, ...]) -> Any:
            changed = self.f(gradients[0] if isinstance(input, Tensor) else gradients)
            return gradients if changed is None else changed

        return intercepted(self.name, input, change)


class HookBackward(Primitive):
    """Gives its inputs back, and calls `hook_fn` with a tuple of their gradients. A result replaces them."""

    def __init__(self, hook_fn: Callable[[tuple[Any, ...]], Any], cell_id: str = "") -> None:
        self._insert = InsertGradientOf(Hooks().add("HookBackward", hook_fn, is_visible_to_traces=False))
        self.cell_id = cell_id

    def __call__(self, *inputs: Any) -> Any:
        passed = self._insert(inputs)
        return passed[0] if len(passed) == 1 else passed


class Morph(Primitive):
    """Runs `fn`, a function of tensors, with the derivative `bprop_fn(*inputs, out, dout)` if that is given."""

    def __init__(
        self,
        fn: Callable[..., Any],
        infer_shape: Callable[..., Any],
        infer_dtype: Callable[..., Any],
        bprop_fn: Callable[..., Any] | None = None,
    ) -> None:
        self._function, self._bprop = fn, bprop_fn

    def __call__(self, *args: Any) -> Any:
        if self._bprop is None:
            return self._function(*args)
        return call_with_bprop(self.name, self._function, self._bprop, args)


class DumpGradient(Primitive):
    """Gives a tensor back, and saves its gradient as a `.npy` file."""

    def __call__(self, path: str, x: Tensor, input_output: str = "out") -> Any:
        return HookBackward(lambda gradients: np.save(path, exchange.peek(gradients[0])))(x)


class MoveTo(Primitive):
    """The class form of `Tensor.move_to`."""

    __call__ = staticmethod(language.move_to)


class ControlDepend(Primitive):
    """The class form of `ops.control_depend`."""

    def __init__(self, depend_mode: int = 0) -> None:
        self.depend_mode = depend_mode

    __call__ = staticmethod(language.control_depend)


class TensorToTuple(Primitive):
    """Converts a vector to a tuple of numbers."""

    @needs_tensors
    def __call__(self, input_tensor: Tensor) -> tuple[Any, ...]:
        return tuple(input_tensor.reshaped((input_tensor.size,)).tolist())


class GetNext(Primitive):
    """Describes a device queue. Datasets here pass their batches as arguments and fill no queue, so a call fails."""

    def __init__(
        self, types: Sequence[DType], shapes: Sequence[Sequence[int]], output_num: int, shared_name: str
    ) -> None:
        self.types, self.shapes, self.output_num, self.shared_name = types, shapes, output_num, shared_name

    def __call__(self) -> NoReturn:
        raise RuntimeError(
            f"For 'GetNext', there is no queue {self.shared_name!r}. Pass the batches of a dataset's iterator instead."
        )
