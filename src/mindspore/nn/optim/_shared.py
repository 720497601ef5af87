"""What the optimizers of `nn` and of `experimental.optim` have in common."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from mindspore.common.parameter import Parameter
from mindspore.common.tensor import Tensor
from mindspore.nn._settings import pair
from mindspore.nn.cell import Cell
from sporeling.base import check, dtypes
from sporeling.lib import creation, logic
from sporeling.lib.subscripts import assign
from sporeling.runtime.state import state


def check_distinct(op: str, parameters: Sequence[Parameter]) -> None:
    """Require parameters with distinct names, since those name their state."""
    if not parameters:
        raise ValueError(f"For '{op}', 'params' must not be empty.")
    names = Counter(check.instance(op, "params", parameter, Parameter).name for parameter in parameters)
    if repeated := [name for name, count in names.items() if count > 1]:
        raise ValueError(f"For '{op}', 'params' must have distinct names, but these are repeated: {repeated}.")


def check_gradients(op: str, parameters: Sequence[Parameter], gradients: Sequence[Tensor]) -> None:
    """Require a gradient of the right shape for each parameter."""
    if not isinstance(gradients, tuple | list) or len(gradients) != len(parameters):
        given = len(gradients) if isinstance(gradients, tuple | list) else f"a {type(gradients).__name__}"
        raise ValueError(
            f"For '{op}', 'gradients' must be a tuple with one for each of the {len(parameters)} parameters,"
            f" but got {given}."
        )
    for parameter, gradient in zip(parameters, gradients):
        shape = check.instance(op, "gradients", gradient, Tensor).shape
        check.shape(op, f"the gradient of {parameter.name}", shape, parameter.shape)


def check_nesterov(op: str, nesterov: object, momentum: float, dampening: float) -> bool:
    """Return the flag, which needs momentum and no dampening."""
    is_wanted = check.boolean(op, "nesterov", nesterov)
    if is_wanted and (momentum <= 0 or dampening):
        raise ValueError(
            f"For '{op}', 'nesterov' needs a 'momentum' above 0 and a 'dampening' of 0,"
            f" but got {momentum} and {dampening}."
        )
    return is_wanted


def rprop_settings(etas: object, step_sizes: object) -> tuple[tuple[float, float], tuple[float, float]]:
    """Return Rprop's factors and the bounds of its steps."""
    factors, bounds = pair("Rprop", "etas", etas, ends="()"), pair("Rprop", "step_sizes", step_sizes, ends="[]")
    if not factors[0] < 1 < factors[1]:
        raise ValueError(f"For 'Rprop', 'etas' must have one factor below 1 and then one above, but got {etas}.")
    if bounds[0] > bounds[1]:
        raise ValueError(f"For 'Rprop', 'step_sizes' must have the smaller bound first, but got {step_sizes}.")
    return factors, bounds


def step_unless(is_skipped: Tensor, optimizer: Cell, gradients: Sequence[Tensor]) -> None:
    """Call `optimizer`, or leave its weights and all its state as they are."""
    if state.trace is None:
        if not is_skipped:
            optimizer(gradients)
        return
    # A branch would cut the compiled step in two, whereas this choice fuses with the update.
    before = {parameter: parameter.value() for parameter in (*optimizer.parameters, *optimizer.get_parameters())}
    optimizer(gradients)
    for parameter, value in before.items():
        assign(parameter, logic.where(creation.as_tensor(is_skipped, dtypes.bool_), value, parameter))
