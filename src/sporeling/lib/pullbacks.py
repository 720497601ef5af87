"""The derivative of an operator, as an operator."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from sporeling.base import trees
from sporeling.base.shapes import Shape
from sporeling.ir.graph import Value
from sporeling.lib import views
from sporeling.lib.creation import astype, full, zeros_like
from sporeling.lib.errors import MismatchError
from sporeling.lib.types import T
from sporeling.runtime.composite import composite
from sporeling.runtime.core import TensorCore
from sporeling.runtime.function import Function
from sporeling.runtime.trace import to_graph


def _seed(op: str, grad: T, result: Value) -> T:
    if grad.size == 1 == result.spec.size:
        grad = grad.reshaped(result.shape)
    if grad.shape != result.shape:
        raise MismatchError(f"For '{op}', the gradient must have shape {result.shape}, but got {grad.shape}.")
    return astype(grad, result.dtype)


@composite()
def gradients(
    op: str, operator: Callable[..., Any], grads: Sequence[T], arguments: Sequence[Any], count: int
) -> list[T]:
    """Return the gradients of the first `count` tensors in `operator(*arguments)`, given those of its first results.

    The operator must be pure, and defined at module level.
    """
    tensors: list[Any] = trees.leaves(arguments, TensorCore)

    def call(*inputs: TensorCore) -> Any:
        remaining = iter(inputs)
        results = operator(*trees.map_leaves(lambda _: next(remaining), arguments, TensorCore))
        return trees.leaves(results, TensorCore)[: len(grads)]

    graph, results = to_graph(call, [tensor._layout.spec for tensor in tensors])
    seeds = [_seed(op, grad, result) for grad, result in zip(grads, results)]
    found = Function(graph).pullback([position < count for position in range(len(tensors))])(tensors, seeds)
    return [zeros_like(tensor) if part is None else part for tensor, part in zip(tensors[:count], found)]


def gradient(op: str, operator: Callable[..., Any], grad: T, input: T, *settings: Any) -> T:
    """Return the gradient of `input` in `operator(input, *settings)`, given that of the result."""
    return gradients(op, operator, [grad], (views.require_tensor(op, "input", input), *settings), 1)[0]


@composite()
def adjoint(op: str, operator: Callable[..., Any], grad: T, shape: Shape, settings: Sequence[Any]) -> T:
    """Like `gradient`, for an operator that is linear, so that its input's shape is enough."""
    zeros: T = full(shape, 0, grad.dtype)
    return gradient(op, operator, grad, zeros, *settings)
