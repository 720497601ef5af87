"""Gradients of functions."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Sequence
from functools import partial, update_wrapper
from typing import Any

from mindspore.common.api import Transformed
from mindspore.common.parameter import Parameter
from mindspore.common.tensor import Tensor
from mindspore.ops import _gradient
from mindspore.ops._bprop import call_with_bprop
from mindspore.ops._gradient import Weights
from sporeling.base import check, trees
from sporeling.lib import views
from sporeling.runtime import mutation
from sporeling.runtime.state import state
from sporeling.transforms.forward import kept_differentiable
from sporeling.transforms.recompute import recomputed

_Positions = int | Sequence[int] | None


def stop_gradient(value: Any) -> Any:
    """Return `value`, a tensor or nested tensors, cut off from differentiation."""
    return trees.map_leaves(views.stop_gradient, value, Tensor)


def stop_gradient_(input: Tensor) -> Tensor:
    """Cut `input` itself, which is no view, off from differentiation."""
    if check.instance("stop_gradient_", "input", input, Tensor)._link is not None:
        raise RuntimeError("For 'stop_gradient_', 'input' must not be a view.")
    if state.tapes:
        mutation.write(input, views.stop_gradient(input))
    return input


def _transform(
    op: str,
    fn: Callable[..., Any],
    grad_position: _Positions,
    weights: Weights,
    has_aux: bool,
    return_ids: bool,
    sens_param: bool,
) -> Callable[..., Any]:
    if grad_position is None and weights is None:
        raise ValueError(f"For '{op}', 'grad_position' and 'weights' must not both be None.")
    positions = () if grad_position is None else check.integers(op, "grad_position", grad_position, 0)
    if grad_position is not None and not positions:
        raise RuntimeError(f"For '{op}', 'grad_position' must not be empty; pass None for no inputs.")
    if len(set(positions)) < len(positions):
        raise ValueError(f"For '{op}', 'grad_position' must not name an input twice, but got {grad_position}.")
    parameters = _gradient.listed(op, weights)
    for name, flag in (("has_aux", has_aux), ("return_ids", return_ids), ("sens_param", sens_param)):
        check.boolean(op, name, flag)

    def gradient(*args: Any, **kwargs: Any) -> Any:
        result, inputs, learned = _gradient.differentiate(
            op, partial(fn, **kwargs), args, positions, weights, has_aux, sens_param, has_aux or op != "grad"
        )
        numbered = [(position, item) for position, item in zip(positions, inputs) if trees.leaves(item, Tensor)]
        named = [(parameter.name, item) for parameter, item in zip(parameters, learned)]
        inputs, others = [[pair if return_ids else pair[1] for pair in pairs] for pairs in (numbered, named)]
        parts = [
            inputs[0] if len(positions) == len(inputs) == 1 else tuple(inputs),
            _gradient.shaped_like(weights, others),
        ]
        gradients = parts[0] if weights is None else parts[1] if grad_position is None else tuple(parts)
        if op == "value_and_grad":
            return result, gradients
        return (gradients, result[1:]) if has_aux else gradients

    key = (op, positions, grad_position is None, weights is None, has_aux, return_ids, sens_param)
    call = _gradient.in_current_mode(fn, gradient, key, weights)
    if inspect.isfunction(fn):  # It stays a function, so that it can bind as a method.
        return call
    return Transformed(call, _transform, op, fn, grad_position, weights, has_aux, return_ids, sens_param)


def grad(
    fn: Callable[..., Any],
    grad_position: _Positions = 0,
    weights: Weights = None,
    has_aux: bool = False,
    return_ids: bool = False,
    sens_param: bool = False,
) -> Callable[..., Any]:
    """Return a function for the gradient of the sum of all outputs of `fn`.

    It gives the gradients of the inputs at `grad_position`, those of `weights`, or both as a pair. With `has_aux`
    only the first output counts, and the others follow the gradients. `return_ids` pairs each gradient with its
    position or name. With `sens_param` an extra last argument weighs the outputs.
    """
    return _transform("grad", fn, grad_position, weights, has_aux, return_ids, sens_param)


def value_and_grad(
    fn: Callable[..., Any],
    grad_position: _Positions = 0,
    weights: Weights = None,
    has_aux: bool = False,
    return_ids: bool = False,
    sens_param: bool = False,
) -> Callable[..., Any]:
    """Like `grad`, but the function returns the result of `fn` and the gradients."""
    return _transform("value_and_grad", fn, grad_position, weights, has_aux, return_ids, sens_param)


def vjp(fn: Callable[..., Any], *inputs: Any, weights: Weights = None, has_aux: bool = False) -> tuple[Any, ...]:
    """Return `fn(*inputs)` and a function from the outputs' gradients to the inputs'; with `has_aux`, then the rest."""
    check.boolean("vjp", "has_aux", has_aux)
    with kept_differentiable():
        recorded = _gradient.record("vjp", fn, inputs, range(len(inputs)), weights, has_aux)

    def pull_back(*sens: Any) -> Any:
        gradients, learned = _gradient.go_back("vjp", recorded, weights, [sens], keep=True)
        return tuple(gradients) if weights is None else (tuple(gradients), _gradient.shaped_like(weights, learned))

    if not has_aux:
        return recorded.result, pull_back
    first, *rest = recorded.result
    return first, pull_back, rest[0] if len(rest) == 1 else tuple(rest)


def get_grad(gradients: Any, identifier: int | Parameter) -> Any:
    """Pick the gradient of one input position or one parameter from what `grad` gave with `return_ids`."""
    key = identifier.name if isinstance(identifier, Parameter) else check.integer("get_grad", "identifier", identifier)
    pending = [gradients]
    while pending:
        item = pending.pop()
        if isinstance(item, tuple | list):
            if len(item) == 2 and isinstance(item[0], int | str) and item[0] == key:
                return item[1]
            pending += reversed(item)
    raise RuntimeError(f"For 'get_grad', there is no gradient for {key!r}.")


class custom_vjp:
    """Wraps a function, so that `defbwd` can give it a derivative of its own."""

    def __init__(self, fn: Callable[..., Any]) -> None:
        update_wrapper(self, fn, updated=())
        self._function = fn
        self._bprop: Callable[..., Any] | None = None

    def defbwd(self, bwd: Callable[..., Any]) -> None:
        """Use `bwd(*inputs, out, dout)`, which returns the inputs' gradients."""
        self._bprop = bwd

    def __call__(self, *args: Any) -> Any:
        if self._bprop is None:
            return self._function(*args)
        return call_with_bprop("custom_vjp", self._function, self._bprop, args)


def recompute(
    block: Callable[..., Any],
    *args: Any,
    use_reentrant: bool = True,
    output_recompute: bool = False,
    early_stop: bool = True,
    **kwargs: Any,
) -> Any:
    """Return `block(*args, **kwargs)`, keeping only its inputs for the gradient and computing the rest again then."""
    return recomputed(partial(block, *args, **kwargs))
