"""Operators that take functions."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial, wraps
from typing import Any

from mindspore._arguments import F
from mindspore.common.tensor import Tensor
from mindspore.ops import _gradient
from sporeling.base import check, trees


def _after_a_name(initialize: F) -> F:
    """Let a label come before the other arguments, as it did before MindSpore 1.0."""

    @wraps(initialize)
    def call(self: object, *args: Any, **kwargs: Any) -> None:
        initialize(self, *(args[1:] if args and isinstance(args[0], str) else args), **kwargs)

    return call  # type: ignore[return-value]


class GradOperation:
    """Makes gradient functions: for the first input, for all tensor inputs, for weights, or for both as a pair.

    With `sens_param`, the function takes the gradient of the outputs as an extra last argument.
    """

    @_after_a_name
    def __init__(
        self, get_all: bool = False, get_by_list: bool = False, sens_param: bool = False, *, name: str = ""
    ) -> None:
        self.get_all = check.boolean("GradOperation", "get_all", get_all)
        self.get_by_list = check.boolean("GradOperation", "get_by_list", get_by_list)
        self.sens_param = check.boolean("GradOperation", "sens_param", sens_param)

    def __call__(self, fn: Callable[..., Any], weights: _gradient.Weights = None) -> Callable[..., Any]:
        get_all, get_by_list, sens_param = key = self.get_all, self.get_by_list, self.sens_param
        wanted = weights if get_by_list else None

        def gradient(*args: Any, **kwargs: Any) -> Any:
            if sens_param and "sens" in kwargs:
                args = (*args, kwargs.pop("sens"))
            positions = [at for at, value in enumerate(args[: len(args) - sens_param]) if trees.leaves(value, Tensor)]
            positions = positions if get_all else [] if get_by_list else [at for at in positions if at == 0]
            function = partial(fn, **kwargs)
            _, inputs, learned = _gradient.differentiate(
                "GradOperation", function, args, positions, wanted, False, sens_param, needs_result=False
            )
            if get_by_list:
                return (
                    (tuple(inputs), _gradient.shaped_like(wanted, learned))
                    if get_all
                    else _gradient.shaped_like(wanted, learned)
                )
            return tuple(inputs) if get_all or not inputs else inputs[0]

        return _gradient.in_current_mode(fn, gradient, key, wanted)
