"""Forward-mode derivatives, Jacobians and Taylor series, all by way of the reverse mode."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from typing import Any

from sporeling.base import dtypes, trees
from sporeling.lib import creation, logic, views
from sporeling.lib.tensor import TensorBase
from sporeling.runtime.state import state, switched
from sporeling.transforms.capture import idle_tape
from sporeling.transforms.grad import Differentiation
from sporeling.transforms.vmap import vmap

Linear = Callable[[Sequence[Any]], list[Any]]
"""A linear map between lists of tensors."""


def kept_differentiable() -> AbstractContextManager[None]:
    """Return a context in which calls are recorded so that their pull-backs can be differentiated later."""
    return switched(state.trace, state.tapes or (idle_tape(),))


def pull_back(recorded: Differentiation) -> Linear:
    """Return the map from the gradients of a call's output tensors to those of its watched input tensors."""
    return lambda seeds: trees.leaves(recorded.gradients(seeds, keep=True)[0], TensorBase)


def push_forward(recorded: Differentiation) -> Linear:
    """Return the map from changes of a call's watched input tensors to those of its output tensors.

    The call must have been `kept_differentiable`. Its pull-back is linear, so the pull-back of that is its transpose.
    """
    outputs: list[Any] = recorded.outputs
    with kept_differentiable():
        transposed = Differentiation(pull_back(recorded), [list(map(creation.zeros_like, outputs))], [0])
    return pull_back(transposed)


def _on_basis(linear: Linear, space: Sequence[TensorBase], which: int) -> list[TensorBase]:
    """Apply `linear` to each unit vector of one tensor in `space`. The results have that tensor's axes first."""
    like = space[which]
    rows: TensorBase = creation.iota((like.size, like.size), 0)
    columns: TensorBase = creation.iota((like.size, like.size), 1)
    basis = creation.astype(logic.equal(rows, columns), like.dtype).reshaped((like.size, *like.shape))
    zeros = list(map(creation.zeros_like, space))
    images = vmap(lambda unit: linear([*zeros[:which], unit, *zeros[which + 1 :]]), [basis])
    return [image.reshaped(like.shape + image.shape[1:]) for image in images]


def jacobians(recorded: Differentiation, inputs: Sequence[TensorBase], forward: bool) -> list[list[TensorBase]]:
    """Return for each output and each watched input the Jacobian, with the output's axes first."""
    outputs: list[Any] = recorded.outputs
    if not forward:
        return [_on_basis(pull_back(recorded), outputs, which) for which in range(len(outputs))]
    linear = push_forward(recorded)
    columns = [
        [views.permute(block, (*range(x.ndim, block.ndim), *range(x.ndim))) for block in _on_basis(linear, inputs, at)]
        for at, x in enumerate(inputs)
    ]
    return [list(row) for row in zip(*columns)]


def taylor(function: Callable[..., Any], series: Sequence[Sequence[TensorBase]], order: int) -> list[Any]:
    """Return the derivatives of orders 0 to `order` of `function` along a path.

    `series` lists for each argument its derivatives along the path, from order 0. Those left out are zero.
    """

    def along(time: TensorBase, order: int) -> list[Any]:
        if not order:
            return [function(*[_polynomial(terms, time) for terms in series])]

        def lower(time: TensorBase) -> tuple[Any, list[Any]]:
            found = along(time, order - 1)
            return found[-1], found

        with kept_differentiable():
            recorded = Differentiation(lower, [time], [0], has_aux=True)
        changes = iter(push_forward(recorded)([creation.ones_like(time)]))
        recorded.finish()
        highest, found = recorded.result
        return [*found, trees.map_leaves(lambda _: next(changes), highest, TensorBase)]

    return along(creation.full((), 0, dtypes.float64), order)


def _polynomial(derivatives: Sequence[TensorBase], time: TensorBase) -> TensorBase:
    terms = [derivative / math.factorial(order) for order, derivative in enumerate(derivatives)]
    total = terms.pop()
    for term in reversed(terms):
        total = total * creation.astype(time, total.dtype) + term
    return total
