"""Compiling functions and cells."""

from __future__ import annotations

import functools
import gc
import inspect
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar, overload

from mindspore import _tracebacks
from mindspore._arguments import renamed
from sporeling.backends import devices
from sporeling.base import check
from sporeling.runtime.core import TensorCore
from sporeling.runtime.state import no_grad, state
from sporeling.transforms.jit import Jitted

if TYPE_CHECKING:
    from mindspore.nn.cell import Cell

F = TypeVar("F", bound=Callable[..., Any])
C = TypeVar("C", bound=type)
V = TypeVar("V")
_no_grad = no_grad


class Transformed:
    """The function `call`, which `maker(*arguments)` returned.

    A closure would be shared by copies of the object that holds it, and go on using the original's weights. This is
    made again instead, from copies of the arguments.
    """

    def __init__(self, call: Callable[..., Any], maker: Callable[..., Any], *arguments: Any) -> None:
        functools.update_wrapper(self, call)
        self._call, self._recipe = call, (maker, arguments)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self._call(*args, **kwargs)

    def __reduce__(self) -> tuple[Callable[..., Any], tuple[Any, ...]]:
        return self._recipe


def _compiled(function: Callable[..., Any]) -> Any:
    shared = Jitted()

    @functools.wraps(function, updated=())
    def call(*args: Any, **kwargs: Any) -> Any:
        # The traces of a cell's method belong to the cell, so that they go when it does.
        owned = getattr(args[0], "_traces", None) if args else None
        try:
            return (shared if owned is None else owned[call])(function, args, kwargs)
        except RecursionError as error:
            if not state.is_plain:
                raise
            raise RecursionError(
                f"The calls in {function!r} nest too deeply. Look for an endless loop, or use 'set_recursion_limit'."
            ) from error
        except Exception as error:
            _tracebacks.shorten(error)
            raise

    call.is_compiled = True  # type: ignore[attr-defined]
    return call if inspect.isfunction(function) else Transformed(call, _compiled, function)


@overload
def jit(
    function: F,
    input_signature: object = None,
    hash_args: object = None,
    jit_config: object = None,
    *,
    capture_mode: str = "ast",
    jit_level: str = "O0",
    dynamic: int = 0,
    fullgraph: bool = False,
    backend: str = "",
    **options: object,
) -> F: ...
@overload
def jit(
    function: None = None,
    input_signature: object = None,
    hash_args: object = None,
    jit_config: object = None,
    *,
    capture_mode: str = "ast",
    jit_level: str = "O0",
    dynamic: int = 0,
    fullgraph: bool = False,
    backend: str = "",
    **options: object,
) -> Callable[[F], F]: ...
@renamed(fn="function")
def jit(
    function: Callable[..., Any] | None = None,
    input_signature: object = None,
    hash_args: object = None,
    jit_config: object = None,
    *,
    capture_mode: str = "ast",
    jit_level: str = "O0",
    dynamic: int = 0,
    fullgraph: bool = False,
    backend: str = "",
    **options: object,
) -> Any:
    """Compile a function for each signature that it is called with. Use it as a decorator, with or without arguments.

    The other arguments choose among MindSpore's compilers, and do not change results.
    """
    if function is not None and not callable(function):
        raise TypeError(f"For 'jit', 'function' must be callable, but got {function!r}.")
    return _compiled if function is None else _compiled(function)


ms_function = jit


def jit_class(cls: C) -> C:
    """Return `cls`. Compiled code may use objects of any class, and sees their attributes as they were at tracing."""
    check.instance("jit_class", "cls", cls, type)
    if hasattr(cls, "cells_and_names"):
        raise TypeError(f"For 'jit_class', 'cls' must not be a Cell, but got {cls.__name__}.")
    return cls


ms_class = jit_class


def constexpr(
    fn: Callable[..., Any] | None = None,
    get_instance: bool = True,
    name: str | None = None,
    reuse_result: bool = True,
    check: bool = True,
) -> Any:
    """Mark a function as one to run at compile time, which tracing does to all Python.

    Unless `get_instance`, the result must be called once, without arguments, to get the function.
    """

    def decorate(function: Callable[..., Any]) -> Any:
        return function if get_instance else lambda: function

    return decorate if fn is None else decorate(fn)


def lazy_inline(fn: F | None = None, attrs: Any = None, policy: Any = None) -> Any:
    """Accept the hint to compile a cell's class once. Equal kernels always compile once."""
    return (lambda function: function) if fn is None else fn


no_inline = lazy_inline


def enable_dynamic(**placeholders: Any) -> Callable[[F], F]:
    """Accept the hint that the named arguments vary in shape. A function is compiled for each shape that it meets."""
    return lambda function: function


def mutable(input_data: V, dynamic_len: bool = False) -> V:
    """Return `input_data`. Tensors are variables of a compiled function however they are nested."""
    if check.boolean("mutable", "dynamic_len", dynamic_len) and not isinstance(input_data, tuple | list):
        raise TypeError(f"For 'mutable', 'dynamic_len' needs a tuple or a list, but got {type(input_data).__name__}.")
    if isinstance(input_data, tuple | list | dict):
        for item in input_data.values() if isinstance(input_data, dict) else input_data:
            mutable(item)
    elif not isinstance(input_data, TensorCore | int | float):
        raise TypeError(f"For 'mutable', 'input_data' must hold Tensors or numbers, but got {input_data!r}.")
    return input_data


def ms_memory_recycle() -> None:
    """Free the tensors and compiled code that only unreachable cells still hold."""
    gc.collect()


class _PyNativeExecutor:
    """What programs ask of MindSpore's eager runtime."""

    def sync(self) -> None:
        """Wait for the operators that were started."""
        synchronize()

    def grad_flag(self) -> bool:
        """Whether operators are being recorded for a gradient."""
        return bool(state.tapes)

    requires_grad = grad_flag


def synchronize() -> None:
    """Wait for the device. On the CPU an operator has finished when its call returns."""
    devices.synchronize()


_pynative_executor = _PyNativeExecutor()


class _CellGraphExecutor:
    """Compiles and runs cells, whatever the mode."""

    def compile(
        self, obj: Cell, *args: Any, phase: str = "predict", do_convert: bool = True, **kwargs: Any
    ) -> tuple[str, bool]:
        """Check and compile a call of `obj`, and change no tensor."""
        obj.check_names()
        obj.compile(*args, **kwargs)
        return phase, True

    def __call__(self, obj: Cell, *args: Any, phase: str = "predict") -> Any:
        return obj.compile_and_run(*args)


_cell_graph_executor = _executor = _CellGraphExecutor()
