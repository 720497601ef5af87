"""Compiling functions and cells."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar, overload

from sporeling.runtime.state import no_grad
from sporeling.transforms.jit import Jitted

if TYPE_CHECKING:
    from mindspore.nn.cell import Cell

F = TypeVar("F", bound=Callable[..., Any])
_no_grad = no_grad


def _compiled(function: Callable[..., Any]) -> Any:
    shared = Jitted()

    @functools.wraps(function, updated=())
    def call(*args: Any, **kwargs: Any) -> Any:
        # The traces of a cell's method belong to the cell, so that they go when it does.
        owned = getattr(args[0], "_traces", None) if args else None
        return (shared if owned is None else owned[call])(function, args, kwargs)

    call.is_compiled = True  # type: ignore[attr-defined]
    return call


@overload
def jit(function: F, **hints: Any) -> F: ...
@overload
def jit(function: None = None, **hints: Any) -> Callable[[F], F]: ...
def jit(function: Callable[..., Any] | None = None, **hints: Any) -> Any:
    """Compile a function for each signature that it is called with. Use it as a decorator, with or without arguments.

    MindSpore's options, such as `jit_level`, `capture_mode` and `input_signature`, choose among its compilers and do
    not change results; they are accepted as `hints`.
    """
    function = hints.pop("fn", function)
    if function is not None and not callable(function):
        raise TypeError(f"For 'jit', 'function' must be callable, but got {function!r}.")
    return _compiled if function is None else _compiled(function)


ms_function = jit


class _CellGraphExecutor:
    """Compiles and runs cells, whatever the mode."""

    def compile(
        self, obj: Cell, *args: Any, phase: str = "predict", do_convert: bool = True, **kwargs: Any
    ) -> tuple[str, bool]:
        """Check and compile a call of `obj`, and change no tensor."""
        obj.compile(*args, **kwargs)
        return phase, True

    def __call__(self, obj: Cell, *args: Any, phase: str = "predict") -> Any:
        return obj.compile_and_run(*args)


_cell_graph_executor = _executor = _CellGraphExecutor()
