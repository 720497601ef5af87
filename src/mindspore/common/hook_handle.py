"""Users' functions that are called at some event, and the handles that remove them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from sporeling.base import check
from sporeling.runtime import tape
from sporeling.runtime.core import TensorCore
from sporeling.runtime.state import state
from sporeling.transforms import capture
from sporeling.transforms.jit import clock


class HookHandle:
    """One registered hook with its options."""

    def __init__(self, hooks: Hooks, function: Callable[..., Any], options: dict[str, bool]) -> None:
        self._hooks, self.function, self.options = hooks, function, options

    def __call__(self, *args: Any) -> Any:
        if state.trace is not None:
            state.trace.forbid_replay()  # Hooks are there for their effects in Python.
        return self.function(*args)

    def remove(self) -> None:
        """Stop calling the hook."""
        if self in self._hooks:
            self._hooks.remove(self)

    def __enter__(self) -> HookHandle:
        return self

    def __exit__(self, *error: object) -> None:
        self.remove()


class Hooks(list[HookHandle]):
    """The hooks of one event, in the order in which they are called."""

    def add(
        self,
        op: str,
        function: Callable[..., Any],
        prepend: bool = False,
        is_visible_to_traces: bool = True,
        **options: bool,
    ) -> HookHandle:
        if not callable(function):
            raise TypeError(f"For '{op}', the hook must be callable, but got {function!r}.")
        handle = HookHandle(self, function, options)
        self.insert(0 if prepend else len(self), handle)
        if is_visible_to_traces:
            clock.note_change()
        return handle


def watch_gradient(tensor: TensorCore, hooks: Hooks) -> None:
    """Send the gradient of `tensor` on the current tapes, if it is on them, through `hooks`."""
    capture.require_python()
    edges = tape.edges_of([tensor])
    if edges is None or edges[0] is None:
        return
    if edges[0][0].rule is tape._unchanged:  # Going back stops at a watched tensor, before its rule.
        tape.record([tensor], edges, lambda gradients, _: gradients)
    assert tensor._edge is not None
    node, position = tensor._edge
    rule, shape = node.rule, tensor.shape

    def hooked(gradients: list[Any], needs: Sequence[bool]) -> Sequence[Any]:
        for hook in list(hooks) if gradients[position] is not None else ():
            if (changed := hook(gradients[position])) is not None:
                check.shape("register_hook", "the hook's result", changed.shape, shape)
                gradients[position] = changed.astype(gradients[position].dtype)
        assert rule is not None
        return rule(gradients, needs)

    node.rule = hooked
