"""Users' functions that run before and after a cell, and before and after its gradient."""

from __future__ import annotations

import inspect
import warnings
from collections.abc import Callable
from typing import Any

from mindspore.common.hook_handle import HookHandle, Hooks
from mindspore.common.tensor import Tensor
from mindspore.nn._tree import CellTree
from mindspore.ops._bprop import intercepted
from sporeling.base import trees
from sporeling.runtime import tape
from sporeling.runtime.state import state

_Hook = Callable[..., Any]


class CellHooks(CellTree):
    """The part of `Cell` that keeps and calls hooks."""

    _is_wrapped = False
    """Whether a call may have more to do than `construct`."""

    def _add_hook(self, event: str, hook: _Hook, **options: bool) -> HookHandle:
        hooks: Hooks = vars(self).setdefault("_hooks_by_event", {}).setdefault(event, Hooks())
        self._is_wrapped = True
        return hooks.add(f"register_{event}_hook", hook, **options)

    def _hooks_of(self, event: str) -> list[HookHandle]:
        return list(vars(self).get("_hooks_by_event", {}).get(event, ()))

    def register_forward_pre_hook(
        self, hook_fn: _Hook, *, prepend: bool = False, with_kwargs: bool = False
    ) -> HookHandle:
        """Call `hook_fn(cell, args)` before each call. A result replaces the arguments.

        With `with_kwargs` it gets the keywords too, and a result is a pair of both.
        """
        return self._add_hook("forward_pre", hook_fn, prepend=prepend, with_kwargs=with_kwargs)

    def register_forward_hook(
        self, hook_fn: _Hook, *, prepend: bool = False, with_kwargs: bool = False, always_call: bool = False
    ) -> HookHandle:
        """Call `hook_fn(cell, args, output)` after each call. A result replaces the output.

        With `with_kwargs` the keywords follow `args`. With `always_call` it runs after a failed call too.
        """
        return self._add_hook("forward", hook_fn, prepend=prepend, with_kwargs=with_kwargs, always_call=always_call)

    def register_backward_pre_hook(self, hook_fn: _Hook) -> HookHandle:
        """Call `hook_fn(cell, grad_output)` when the outputs' gradients arrive. A result replaces them."""
        return self._add_hook("backward_pre", hook_fn)

    def register_backward_hook(self, hook_fn: _Hook) -> HookHandle:
        """Call `hook_fn(cell, grad_input, grad_output)` when the inputs' gradients are done. A result replaces them."""
        if hasattr(hook_fn, "__code__") and "cell_id" in inspect.signature(hook_fn).parameters:
            warnings.warn(
                "This hook takes 'cell_id', as in MindSpore 2.0, where 'grad_input' was the gradient that arrives at "
                "the cell. As in 2.10, it now gets the cell, the inputs' gradients and then the outputs'.",
                stacklevel=2,
            )
        return self._add_hook("backward", hook_fn)

    def _call_with_hooks(self, function: _Hook, /, *args: Any, **kwargs: Any) -> Any:
        if "_hooks_by_event" not in vars(self):
            return function(*args, **kwargs)
        for hook in self._hooks_of("forward_pre"):
            if hook.options["with_kwargs"]:
                args, kwargs = hook(self, args, kwargs) or (args, kwargs)
            elif (changed := hook(self, args)) is not None:
                args = changed if isinstance(changed, tuple) else (changed,)
        if state.tapes and (self._hooks_of("backward") or self._hooks_of("backward_pre")):
            return self._call_with_backward_hooks(function, args, kwargs)
        return self._call_with_forward_hooks(function, args, kwargs)

    def _call_with_forward_hooks(self, function: _Hook, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        def call(hook: HookHandle, output: Any) -> Any:
            changed = hook(self, args, kwargs, output) if hook.options["with_kwargs"] else hook(self, args, output)
            return output if changed is None else changed

        try:
            output = function(*args, **kwargs)
        except Exception:
            for hook in self._hooks_of("forward"):
                if hook.options["always_call"]:
                    call(hook, None)
            raise
        for hook in self._hooks_of("forward"):
            output = call(hook, output)
        return output

    def _call_with_backward_hooks(self, function: _Hook, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        inputs = trees.leaves(args, Tensor)
        is_reached, count = tape.edges_of(inputs) is not None, len(inputs)
        grad_output: tuple[Any, ...] = ()

        def leaving(gradients: tuple[Any, ...]) -> tuple[Any, ...]:
            for hook in self._hooks_of("backward"):
                gradients = _replaced(gradients, hook(self, gradients, grad_output))
            return gradients

        def arriving(gradients: tuple[Any, ...]) -> tuple[Any, ...]:
            nonlocal grad_output
            for hook in self._hooks_of("backward_pre"):
                gradients = _replaced(gradients, hook(self, gradients))
            grad_output = gradients
            if not is_reached:
                leaving((None,) * count)
            return gradients

        name = type(self).__name__
        output = self._call_with_forward_hooks(function, intercepted(name, args, leaving), kwargs)
        return intercepted(name, output, arriving)


def _replaced(gradients: tuple[Any, ...], changed: Any) -> tuple[Any, ...]:
    return gradients if changed is None else tuple(changed) if isinstance(changed, tuple | list) else (changed,)
