"""What `grad`, `value_and_grad` and `GradOperation` share."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from typing import Any

from mindspore.common.hook_handle import watch_gradient
from mindspore.common.parameter import Parameter
from mindspore.common.tensor import Tensor
from mindspore.parallel import _replicas
from sporeling.base import check, trees
from sporeling.base.settings import settings
from sporeling.ir.graph import Spec
from sporeling.lib import creation, views
from sporeling.transforms.grad import Differentiation
from sporeling.transforms.jit import Jitted

Weights = Parameter | Sequence[Parameter] | None


class _SeedError(TypeError, ValueError):
    """Seeds or tangents do not mirror their tensors. MindSpore raises either base class, by transform."""


def listed(op: str, weights: Weights) -> list[Parameter]:
    """Return `weights` as a list."""
    if weights is None:
        return []
    items = weights if isinstance(weights, tuple | list) else [weights]
    return [check.instance(op, "weights", item, Parameter) for item in items]


def shaped_like(weights: Weights, items: Sequence[Any]) -> Any:
    """Return one item for a bare parameter, and otherwise a tuple."""
    return items[0] if isinstance(weights, Parameter) else tuple(items)


def seeds_for(op: str, outputs: Sequence[Tensor | Spec], sens: Any, name: str = "sens") -> list[Tensor]:
    """Check that `sens` mirrors the outputs, and return its tensors in their dtypes."""
    given = trees.leaves(sens, Tensor) or list(sens if isinstance(sens, tuple | list) else [sens])
    if len(given) != len(outputs):
        raise _SeedError(f"For '{op}', '{name}' must have {len(outputs)} Tensors, but got {len(given)}.")
    seeds: list[Tensor] = []
    for output, item in zip(outputs, given):
        seed: Tensor = creation.as_tensor(item, output.dtype)
        if seed.shape != output.shape and (seed.size != 1 or output.size != 1):
            raise _SeedError(f"For '{op}', '{name}' must have shape {output.shape}, but got {seed.shape}.")
        seeds.append(seed if seed.shape == output.shape else seed.reshaped(output.shape))
    return seeds


def record(
    op: str,
    function: Callable[..., Any],
    args: Sequence[Any],
    positions: Sequence[int],
    weights: Weights,
    has_aux: bool,
) -> Differentiation:
    """Call `function` so that it can be differentiated. Weights that are not trained are left out."""
    if positions and max(positions) >= len(args):
        raise check.OutOfRangeError(
            f"For '{op}', 'grad_position' must be less than the {len(args)} inputs, but got {positions}."
        )

    trained = [weight for weight in listed(op, weights) if weight.requires_grad]

    def checked(*inputs: Any) -> Any:
        watched = trees.leaves([inputs[position] for position in positions], Tensor)
        given = trees.leaves([args[position] for position in positions], Tensor)
        for tensor, owner in zip([*watched, *trained], [*given, *trained]):
            if owner._gradient_hooks:
                watch_gradient(tensor, owner._gradient_hooks)
        result = function(*inputs)
        if not has_aux:
            return result
        if not isinstance(result, tuple | list) or len(result) < 2:
            raise ValueError(
                f"For '{op}', 'has_aux' needs a function with several outputs, but got {type(result).__name__}."
            )
        return (result[0], *trees.map_leaves(views.stop_gradient, tuple(result[1:]), Tensor))

    return Differentiation(checked, args, positions, trained, has_aux)


def go_back(
    op: str, recorded: Differentiation, weights: Weights, sens: Sequence[Any], keep: bool = False
) -> tuple[list[Any], list[Tensor]]:
    """Return the gradients of the inputs and of all `weights`. `sens` holds the outputs' gradient, if not ones."""
    try:
        seeds = seeds_for(op, recorded.specs, sens[0]) if sens else None
    except BaseException:
        if not keep:
            recorded.finish()
        raise
    inputs, trained = recorded.gradients(seeds, keep)
    remaining, parameters = iter(trained), listed(op, weights)
    gradients = [next(remaining) if w.requires_grad else creation.zeros_like(w) for w in parameters]
    return inputs, _replicas.mirrored(parameters, gradients)


def differentiate(
    op: str,
    function: Callable[..., Any],
    args: Sequence[Any],
    positions: Sequence[int],
    weights: Weights,
    has_aux: bool,
    sens_param: bool,
    needs_result: bool = True,
) -> tuple[Any, list[Any], list[Tensor]]:
    """Return the result, or None unless `needs_result`, and the gradients of inputs and weights.

    With `sens_param` the last argument seeds.
    """
    count = len(args) - sens_param
    recorded = record(op, function, args[:count], positions, weights, has_aux)
    if not needs_result:
        recorded.drop_result()
    return recorded.result, *go_back(op, recorded, weights, args[count:])


def in_current_mode(
    function: Callable[..., Any], gradient: Callable[..., Any], key: Hashable, weights: Weights
) -> Callable[..., Any]:
    """Return `gradient`, compiled in graph mode or if the `function` that it differentiates is compiled."""
    is_compiled = getattr(getattr(function, "construct", function), "is_compiled", False)
    # Programs often make the gradient of a cell anew for each call, so the cell keeps the traces.
    owned = getattr(function, "_traces", None)
    traces = (
        Jitted()
        if owned is None
        else owned[key, isinstance(weights, Parameter), frozenset(enumerate(listed("grad", weights)))]
    )

    def call(*args: Any, **kwargs: Any) -> Any:
        # A trace sees stand-ins for the arguments, which do not have their hooks.
        if (is_compiled or settings.graph_mode) and not any(x._gradient_hooks for x in args if type(x) is Tensor):
            return traces(gradient, args, kwargs)
        return gradient(*args, **kwargs)

    return call
