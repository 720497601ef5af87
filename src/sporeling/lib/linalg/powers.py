"""Powers, exponentials and logarithms of square matrices."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from sporeling.base import check, dtypes
from sporeling.ir.graph import Array
from sporeling.lib import joining, reductions, views
from sporeling.lib.arithmetic import abs
from sporeling.lib.creation import zeros_like
from sporeling.lib.host import host_call
from sporeling.lib.linalg import matrices
from sporeling.lib.linalg.solvers import inverse
from sporeling.lib.logic import where
from sporeling.lib.types import T
from sporeling.runtime.composite import composite, with_gradient


@composite(accepts=dtypes.NUMBERS, widen=True)
def matrix_power(input: T, n: int) -> T:
    """Multiply each square matrix by itself `n` times; a negative `n` takes the inverse."""
    matrices.require_square("matrix_power", "input", input)
    if check.integer("matrix_power", "n", n) == 0:
        return views.broadcast_to(matrices.identity_like(input), input.shape)
    result = base = inverse(input) if n < 0 else input
    for bit in f"{max(n, -n):b}"[1:]:
        result = result @ result @ base if bit == "1" else result @ result
    return result


def _host_function(a: Array, name: str) -> Array:
    from scipy import linalg

    def apply(stack: Array) -> Sequence[Array]:
        if name == "expm" and stack.size:
            return [linalg.expm(stack)]
        return matrices.each_matrix(lambda one: [linalg.logm(one)], [stack], np.zeros_like(stack))

    return matrices.where_finite(apply, a.astype(np.promote_types(a.dtype, np.float64)))[0]


def _function_gradient(grad: T, out: T, input: T, name: str) -> tuple[T]:
    # An analytic function of [[A, E], [0, A]] has its derivative along E in the upper right block.
    back, size = matrices.adjoint(input), input.shape[-1]
    scale = views.stop_gradient(reductions.sum(abs(grad), (-2, -1), True))
    scale = where(scale > 0, scale, 1)
    rows = [joining.concat(pair, -1) for pair in ((back, grad / scale), (zeros_like(back), back))]
    return (_function(joining.concat(rows, -2), name)[..., :size, size:] * scale,)


def _function(input: T, name: str) -> T:
    (value,) = host_call(_host_function, [input], [matrices.spec_of(input)], name)
    return with_gradient(value, _function_gradient, [input], name)


@composite(inexact=True, widen=True)
def matrix_exp(input: T) -> T:
    """Return the exponential of each square matrix."""
    matrices.require_square("matrix_exp", "input", input)
    return _function(input, "expm")


@composite(accepts=dtypes.COMPLEX)
def matrix_logarithm(x: T) -> T:
    """Return the principal logarithm of each complex square matrix."""
    matrices.require_square("MatrixLogarithm", "x", x)
    return _function(x, "logm")
