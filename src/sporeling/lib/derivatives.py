"""Derivative rules as operators of their own. Each takes the gradient of the result last."""

from __future__ import annotations

from sporeling.base import check, shapes
from sporeling.base.dtypes import INEXACT, NUMBERS, REAL
from sporeling.ir.graph import Value
from sporeling.lib import logic, trigonometry
from sporeling.lib.creation import ones_like, zeros_like
from sporeling.lib.types import T
from sporeling.prims import pointwise, special
from sporeling.prims.pointwise import Pointwise
from sporeling.prims.reductions import sum_to
from sporeling.runtime.composite import composite
from sporeling.runtime.state import state


def _by_rule(function: Pointwise, grad: T, out: T, *operands: T) -> list[T]:
    """Apply a primitive's own rule, in the body of an operator."""
    trace = state.trace
    assert trace is not None
    values: list[Value] = [trace.read(tensor) for tensor in (grad, out, *operands)]
    parts = zip(function.vjp(*values), operands)
    return [zeros_like(x) if part is None else trace.wrap(sum_to(part, x.shape)) for part, x in parts]


@composite(accepts=NUMBERS, promote=("known", "grad"), widen=True)
def unary(function: Pointwise, known: T, grad: T) -> T:
    """Return the gradient of a function whose rule reads only its operand or only its result, given that."""
    check.shape(f"{function.name} gradient", "dy", grad.shape, known.shape)
    return _by_rule(function, grad, known, known)[0]


@composite(accepts=INEXACT, promote=("y", "dy"), widen=True)
def asinh(y: T, dy: T) -> T:
    """Return the gradient of `asinh` from its result."""
    return dy / pointwise.conj(trigonometry.cosh(y))


@composite(accepts=INEXACT, promote=("y", "dy"), widen=True)
def acosh(y: T, dy: T) -> T:
    """Return the gradient of `acosh` from its result."""
    return dy / pointwise.conj(trigonometry.sinh(y))


@composite(accepts=NUMBERS, promote=("y", "dy"), widen=True)
def reciprocal(y: T, dy: T) -> T:
    """Return the gradient of `reciprocal` from its result."""
    return -dy * pointwise.conj(y * y)


@composite(accepts=NUMBERS, promote=("y", "dy"), inexact=True, widen=True)
def rsqrt(y: T, dy: T) -> T:
    """Return the gradient of `rsqrt` from its result."""
    return -0.5 * dy * pointwise.conj(y * y * y)


@composite(accepts=REAL, promote=("x", "y", "grad"))
def extreme(function: Pointwise, x: T, y: T, grad: T) -> tuple[T, T]:
    """Return the gradients of both operands of the pointwise maximum or minimum."""
    shape = shapes.broadcast(x.shape, y.shape, op=f"{function.name} gradient")
    check.shape(f"{function.name} gradient", "grads", grad.shape, shapes.broadcast(shape, grad.shape))
    first, second = _by_rule(function, grad, function(x, y), x, y)
    return first, second


@composite(accepts=REAL, promote=("x", "y", "dx", "dy"))
def extreme_second(function: Pointwise, x: T, y: T, dx: T, dy: T) -> tuple[T, T, T]:
    """Return the gradients of the operands of `extreme`, from those of its results. A tie takes `dx`."""
    return zeros_like(x), zeros_like(y), logic.where(logic.equal(function(x, y), x), dx, dy)


@composite(accepts=REAL, promote=("a", "x"), inexact=True, widen=True)
def igamma_by_shape(a: T, x: T) -> T:
    """Return the derivative of `igamma(a, x)` with respect to `a`."""
    ones = ones_like(a + x)
    return _by_rule(special.igamma, ones, ones, a * ones, x)[0]
