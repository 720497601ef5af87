"""Optimization, by SciPy's algorithms with gradients from differentiation. It runs in Python, also in graph mode."""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from mindspore.common.tensor import Tensor
from mindspore.ops.functions.differentiation import grad
from mindspore.scipy.ops import LinearSumAssignment
from sporeling.base import check, dtypes, promotion
from sporeling.ir.graph import Array
from sporeling.lib import views
from sporeling.runtime.exchange import peek

_Function = Callable[..., Tensor]


class OptimizeResults(NamedTuple):
    """Where `minimize` ended, and how many evaluations and iterations that took."""

    x: Tensor
    success: bool
    status: int
    fun: float
    jac: Tensor
    hess_inv: Tensor | None
    nfev: int
    njev: int
    nit: int


class LineSearchResults(NamedTuple):
    """The step `a_k` that `line_search` found, with the function's value and gradient there."""

    failed: bool
    nit: int
    nfev: int
    ngev: int
    k: int
    a_k: float
    f_k: float
    g_k: Tensor
    status: int


def _on_arrays(function: _Function, like: Tensor, args: Sequence[Any] = ()) -> Callable[[Array], Array]:
    def call(x: Array) -> Array:
        result = function(Tensor(x.reshape(like.shape), promotion.inexact(like.dtype)), *args)
        return _flat(result).squeeze()

    return call


def _flat(x: Tensor | float) -> Array:
    return np.array(peek(x) if isinstance(x, Tensor) else x, np.float64).ravel()


def minimize(
    func: _Function,
    x0: Tensor,
    args: Sequence[Any] = (),
    method: str | None = None,
    jac: _Function | None = None,
    hess: None = None,
    hessp: None = None,
    bounds: Sequence[tuple[float | None, float | None]] | None = None,
    constraints: Sequence[Any] = (),
    tol: float | None = None,
    callback: Callable[[Tensor], Any] | None = None,
    options: dict[str, Any] | None = None,
) -> OptimizeResults:
    """Minimize `func(x, *args)` from `x0`, by "BFGS" or by "LBFGS", which also takes `bounds`."""
    from scipy import optimize

    is_limited = check.choice("minimize", "method", method or "BFGS", ("BFGS", "LBFGS")) == "LBFGS"
    if hess is not None or hessp is not None or constraints or (bounds is not None and not is_limited):
        raise NotImplementedError(
            "For 'minimize', 'hess', 'hessp', 'constraints' and BFGS with 'bounds' are not supported."
        )
    dtype = promotion.inexact(views.require_tensor("minimize", "x0", x0).dtype)
    renamed = {"history_size": "maxcor"}
    settings = {renamed.get(name, name): value for name, value in (options or {}).items() if value is not None}
    found = optimize.minimize(
        _on_arrays(func, x0, args),
        _flat(x0),
        method="L-BFGS-B" if is_limited else "BFGS",
        jac=_on_arrays(jac or grad(func), x0, args),
        bounds=bounds,
        tol=tol,
        callback=None if callback is None else lambda x: callback(Tensor(x.reshape(x0.shape), dtype)),
        options=settings,
    )
    x, slope = [Tensor(np.reshape(vector, x0.shape), dtype) for vector in (found.x, found.jac)]
    curvature = None if is_limited else Tensor(found.hess_inv, dtype)
    counts = found.nfev, found.njev, found.nit
    return OptimizeResults(x, bool(found.success), found.status, float(found.fun), slope, curvature, *counts)


def line_search(
    f: _Function,
    xk: Tensor,
    pk: Tensor,
    jac: _Function | None = None,
    gfk: Tensor | None = None,
    old_fval: Tensor | float | None = None,
    old_old_fval: Tensor | float | None = None,
    c1: float = 1e-4,
    c2: float = 0.9,
    maxiter: int = 20,
) -> LineSearchResults:
    """Find a step from `xk` along `pk` that meets the strong Wolfe conditions. If that fails, the step is 0."""
    from scipy import optimize

    value, slope = _on_arrays(f, xk), _on_arrays(jac or grad(f), xk)
    known = [None if x is None else _flat(x).squeeze() for x in (gfk, old_fval, old_old_fval)]
    step, nfev, ngev, *_, last = optimize.line_search(
        value, slope, _flat(xk), _flat(pk), *known, c1=c1, c2=c2, maxiter=maxiter
    )
    failed = step is None or last is None
    end = _flat(xk) + (0 if failed else step) * _flat(pk)
    gradient = Tensor(slope(end).reshape(xk.shape), dtypes.widened(promotion.inexact(xk.dtype)))
    return LineSearchResults(
        failed, nfev - 1, nfev, ngev, nfev, 0.0 if failed else float(step), float(value(end)), gradient, int(failed)
    )


def linear_sum_assignment(
    cost_matrix: Tensor, maximize: bool = False, dimension_limit: Tensor | int = sys.maxsize
) -> tuple[Tensor, Tensor]:
    """Match rows to the first `dimension_limit` columns at the least, or greatest, total cost."""
    return LinearSumAssignment()(cost_matrix, dimension_limit, maximize)
