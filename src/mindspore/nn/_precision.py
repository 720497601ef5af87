"""Running a cell in another precision than its weights are stored in."""

from __future__ import annotations

import threading
from collections.abc import Callable
from typing import Any, NamedTuple

from mindspore.common.parameter import Parameter
from mindspore.common.tensor import Tensor
from mindspore.ops.functions.language import mixed_precision_cast
from sporeling.base.dtypes import DType
from sporeling.lib import creation, logic, subscripts
from sporeling.runtime.state import state


class _Loan(NamedTuple):
    """A converted copy of a parameter, and what tells whether it has been written to since."""

    parameter: Parameter
    copy: Tensor
    data: Any
    original: Tensor | None
    stamp: tuple[Any, ...]


def _stamp(parameter: Parameter) -> tuple[Any, ...]:
    """Return something that stays equal for as long as a copy of `parameter` can stand in for it."""
    return parameter._version, parameter._edge, state.tapes, state.trace and state.trace.read(parameter)


class _Scope:
    """One call of a cell that computes in `dtype`."""

    def __init__(self, dtype: DType) -> None:
        self._dtype = dtype
        self.loans: dict[int, _Loan] = {}

    def read(self, parameter: Parameter) -> Tensor:
        """Convert a weight. State that was never meant for training, such as running statistics, stays exact."""
        if parameter.dtype is self._dtype or not (parameter.dtype.is_float and parameter._was_trainable):
            return parameter
        loan = self.loans.get(id(parameter))
        if loan is not None and loan.stamp == _stamp(parameter):
            return loan.copy
        self.settle(parameter)
        copy = creation.astype(parameter, self._dtype)
        original = None if state.trace is None else creation.astype(parameter, self._dtype)
        self.loans[id(parameter)] = _Loan(parameter, copy, copy._data, original, _stamp(parameter))
        return copy

    def settle(self, parameter: Parameter) -> None:
        """Pass on to `parameter` what was written to its copy."""
        loan = self.loans.pop(id(parameter), None)
        if loan is None:
            return
        if loan.original is None:
            if loan.copy._version:
                subscripts.assign(parameter, loan.copy)
        elif loan.copy._data is not loan.data:
            # The end of a segment also gives the copy other data, and must not round the weight.
            subscripts.assign(parameter, logic.where(loan.copy == loan.original, parameter, loan.copy))


class _Scopes(threading.local):
    current: _Scope | None = None


scopes = _Scopes()


def call_in(dtype: DType | None, function: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    """Call `function` with its floating arguments, and the weights that it reads from cells, in `dtype`."""
    if dtype is None:
        return function(*args, **kwargs)
    outer, scope = scopes.current, _Scope(dtype)
    scopes.current = scope
    try:
        result = function(*mixed_precision_cast(dtype, args), **mixed_precision_cast(dtype, kwargs))
    finally:
        scopes.current = outer
    for loan in list(scope.loans.values()):
        scope.settle(loan.parameter)
    return result
