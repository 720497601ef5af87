"""Arithmetic of several steps, arithmetic with a rule of its own for zeros, and arithmetic in place."""

from __future__ import annotations

from collections.abc import Sequence

from sporeling.base import check
from sporeling.base.dtypes import FLOATS, NUMBERS, ORDERED
from sporeling.lib import arithmetic, elementary, logic, reductions, subscripts, views
from sporeling.lib.creation import as_tensor, astype
from sporeling.lib.types import Axes, Scalar, T
from sporeling.prims import pointwise
from sporeling.runtime.composite import composite, fused
from sporeling.runtime.core import TensorCore

_XY, _TERMS = ("x", "y"), ("input", "tensor1", "tensor2", "value")


@composite(promote=("input", "other", "alpha"), widen=True)
def _add_scaled(input: T | Scalar, other: T | Scalar, alpha: T | Scalar, is_subtracted: bool) -> T:
    term = arithmetic.mul(alpha, other)
    return input - term if is_subtracted else input + term


def add(input: T | Scalar, other: T | Scalar, *, alpha: T | Scalar = 1) -> T:
    """Return `input + alpha * other`."""
    return (
        arithmetic.add(input, other) if type(alpha) is int and alpha == 1 else _add_scaled(input, other, alpha, False)
    )


def sub(input: T | Scalar, other: T | Scalar, *, alpha: T | Scalar = 1) -> T:
    """Return `input - alpha * other`."""
    return arithmetic.sub(input, other) if type(alpha) is int and alpha == 1 else _add_scaled(input, other, alpha, True)


@composite(widen=True)
def _total(x: Sequence[T]) -> T:
    for term in x:
        check.shape("addn", "x", term.shape, x[0].shape)
    return sum(x[1:], x[0])


@fused
def addn(x: Sequence[T]) -> T:
    """Add up tensors of one shape and dtype."""
    if not isinstance(x, tuple | list) or not all(isinstance(term, TensorCore) for term in x):
        raise TypeError(f"For 'addn', 'x' must be a tuple or list of Tensors, but got {x!r}.")
    if not x:
        raise ValueError("For 'addn', 'x' must not be empty.")
    if any(term.dtype is not x[0].dtype for term in x):
        raise TypeError(f"For 'addn', all of 'x' must have one dtype, but got {[str(term.dtype) for term in x]}.")
    total: T = _total(x)
    return total


def _weak(factor: T | Scalar, input: T) -> T | Scalar:
    """Let a factor in a tensor count as a Python number would: it does not widen the result within a kind."""
    if isinstance(factor, TensorCore) and isinstance(input, TensorCore) and factor.dtype.kind is input.dtype.kind:
        return astype(factor, input.dtype)
    return factor


@composite(accepts=NUMBERS, promote=_TERMS, widen=True)
def _addcmul(input: T, tensor1: T, tensor2: T, value: T | Scalar) -> T:
    return input + tensor1 * tensor2 * value


def addcmul(input: T, tensor1: T, tensor2: T, value: T | Scalar = 1) -> T:
    """Return `input + value * tensor1 * tensor2`."""
    return _addcmul(input, tensor1, tensor2, _weak(value, input))


@composite(accepts=NUMBERS, promote=_TERMS, widen=True)
def _addcdiv(input: T, tensor1: T, tensor2: T, value: T | Scalar) -> T:
    return input + arithmetic.real_divide(tensor1 * value, tensor2)


def addcdiv(input: T, tensor1: T, tensor2: T, value: T | Scalar = 1) -> T:
    """Return `input + value * tensor1 / tensor2`. Integers truncate the quotient."""
    return _addcdiv(input, tensor1, tensor2, _weak(value, input))


@composite(promote=("input", "end", "weight"), inexact=True, widen=True)
def _lerp(input: T, end: T, weight: T | Scalar) -> T:
    share: T = as_tensor(weight)
    is_near_start = arithmetic.abs(share) < 0.5
    return logic.where(is_near_start, input, end) + logic.where(is_near_start, share, share - 1) * (end - input)


def lerp(input: T, end: T, weight: T | Scalar) -> T:
    """Return `input + weight * (end - input)`, which is exactly `end` for a weight of 1."""
    return _lerp(input, end, _weak(weight, input))


@composite(accepts=NUMBERS, promote=_XY, widen=True)
def squared_difference(x: T | Scalar, y: T | Scalar) -> T:
    """Return `(x - y) * conj(x - y)`."""
    difference = arithmetic.sub(x, y)
    return difference * pointwise.conj(difference)


@composite(accepts=NUMBERS, promote=_XY, widen=True)
def div_no_nan(x: T | Scalar, y: T | Scalar) -> T:
    """Divide within the operands' dtype, giving 0 where `y` is 0."""
    is_zero = logic.equal(y, 0)
    return logic.where(is_zero, 0, pointwise.div(x, logic.where(is_zero, 1, y)))


@composite(accepts=NUMBERS, promote=_XY, widen=True)
def mul_no_nan(x: T, y: T | Scalar) -> T:
    """Multiply, giving 0 where `y` is 0 even if `x` is infinite or NaN."""
    return logic.where(logic.equal(y, 0) & ~logic.isfinite(x), 0, x) * y


@composite(promote=_XY, inexact=True, widen=True)
def xdivy(x: T, y: T) -> T:
    """Divide, giving 0 where `x` is 0."""
    return x / logic.where(logic.equal(x, 0) & (logic.equal(y, 0) | logic.isnan(y)), 1, y)


@composite(accepts=ORDERED, promote=("x", "low", "high"))
def _clip_by_value(x: T, low: T | Scalar | None, high: T | Scalar | None) -> T:
    raised = x if low is None else arithmetic.maximum(x, low)
    return raised if high is None else arithmetic.minimum(raised, high)


def clip_by_value(x: T, low: T | Scalar | None, high: T | Scalar | None) -> T:
    """Limit elements to `[low, high]`, keeping their dtype. At a bound, half of the gradient passes."""
    if low is None and high is None:
        raise ValueError("For 'clip_by_value', at least one of 'clip_value_min' and 'clip_value_max' must be given.")
    return astype(_clip_by_value(views.require_tensor("clip_by_value", "x", x), low, high), x.dtype)


@composite(accepts=FLOATS, widen=True)
def clip_by_length(x: T, limit: T, axis: Axes = None) -> T:
    """Scale down those vectors along `axis` whose Euclidean length exceeds `limit`."""
    length = elementary.root(reductions.sum(x * x, axis, True))
    return x * logic.where(length <= limit, 1, limit / logic.where(length <= limit, 1, length))


def write_back(op: str, target: T, result: T) -> T:
    """Store the result of an operator in `target`, its first operand, which must be able to hold it."""
    if result.shape != target.shape and (result.size, target.size) != (1, 1):
        raise ValueError(f"For '{op}', the result must keep the shape {target.shape}, but it has {result.shape}.")
    if result.dtype.kind > target.dtype.kind:
        raise TypeError(f"For '{op}', a Tensor of {target.dtype} cannot hold the result, which is of {result.dtype}.")
    return subscripts.assign(target, result, op)


def _increment(op: str, variable: T, value: T | Scalar) -> T | Scalar:
    views.require_tensor(op, "variable", variable)
    if isinstance(value, TensorCore) and value.ndim and (value.size, variable.size) != (1, 1):
        check.shape(op, "value", value.shape, variable.shape)
    return value


def assign_add(variable: T, value: T | Scalar) -> T:
    """Add `value` to `variable` in place, and return that."""
    result = arithmetic.add(variable, _increment("assign_add", variable, value))
    return subscripts.outcome(write_back("assign_add", variable, result))


def assign_sub(variable: T, value: T | Scalar) -> T:
    """Subtract `value` from `variable` in place, and return that."""
    result = arithmetic.sub(variable, _increment("assign_sub", variable, value))
    return subscripts.outcome(write_back("assign_sub", variable, result))
