"""Derivatives that users write as `bprop(*inputs, out, dout)`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from mindspore.common.parameter import Parameter
from mindspore.common.tensor import Tensor
from sporeling.base import check, trees
from sporeling.lib import creation, subscripts
from sporeling.runtime.state import state
from sporeling.transforms.capture import call_with_rule


def call_with_bprop(
    op: str,
    function: Callable[..., Any],
    bprop: Callable[..., Any],
    args: Sequence[Any],
    weights: Sequence[Parameter] = (),
) -> Any:
    """Return `function(*args)`. `bprop` gives the gradients of `args`, or those and a dict of the `weights`' too."""
    if not state.tapes:
        return function(*args)

    def rule(saved: tuple[Any, ...], out: Any, dout: Any) -> list[Tensor | None]:
        inputs = saved[: len(args)]
        given = bprop(*inputs, out, dout)
        learned: dict[Parameter, Tensor] = {}
        if isinstance(given, tuple) and len(given) == 2 and isinstance(given[1], dict) and weights:
            given, learned = given
        given = given if isinstance(given, tuple | list) else (given,)
        return _bprop_gradients(op, [*inputs, *weights], [*given, *map(learned.get, weights)], len(weights))

    return call_with_rule(lambda *_: function(*args), (*args, *weights), rule)


def _bprop_gradients(op: str, inputs: list[Any], given: list[Any], weights: int) -> list[Tensor | None]:
    """Check what a `bprop` returned, and list a gradient for each tensor among `inputs`."""
    if len(given) != len(inputs):
        inputs = [value for value in inputs if trees.leaves(value, Tensor)]
    if len(given) != len(inputs):
        raise TypeError(
            f"For '{op}', 'bprop' must return {len(inputs) - weights} gradients, but got {len(given) - weights}."
        )
    gradients: list[Tensor | None] = []
    for value, gradient in zip(inputs, given):
        tensors = trees.leaves(value, Tensor)
        parts = (
            [gradient] * len(tensors)
            if isinstance(value, Tensor) or gradient is None
            else trees.leaves(gradient, Tensor)
        )
        for tensor, part in zip(tensors, parts, strict=True) if tensors else ():
            converted: Tensor | None = None if part is None else creation.as_tensor(part, tensor.dtype)
            if converted is not None and converted.shape != tensor.shape:
                if converted.size != 1:
                    check.shape(op, "a gradient from bprop", converted.shape, tensor.shape)
                converted = subscripts.fitted(converted, tensor.shape)
            gradients.append(converted)
    return gradients


def intercepted(op: str, tree: Any, change: Callable[[tuple[Any, ...]], Any]) -> Any:
    """Return `tree`, with the gradients of its tensors sent through `change` as one tuple."""
    tensors = tuple(trees.leaves(tree, Tensor))
    passed = iter(call_with_bprop(op, lambda *given: given, lambda *given: change(given[-1]), tensors))
    return trees.map_leaves(lambda _: next(passed), tree, Tensor)
