"""The update rules of optimizers.

A rule is pure. It takes a weight and its state, then the gradient, then settings, and returns the next weight and
state. `apply` and `apply_to_rows` write those back.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from math import prod
from typing import Any

from sporeling.base import dtypes
from sporeling.base.dtypes import FLOATS, NUMBERS
from sporeling.lib import arithmetic, creation, gathering, reductions, views
from sporeling.lib.arithmetic import clamp, maximum, minimum, sign
from sporeling.lib.elementary import exp, sqrt
from sporeling.lib.logic import not_equal, where
from sporeling.lib.subscripts import assign
from sporeling.lib.types import T
from sporeling.runtime.composite import composite

Setting = Any
"""A Python number, or a tensor of one element."""
Rule = Callable[..., Sequence[Any]]
_rule = composite(accepts=NUMBERS, widen=True)


def _written(state: Sequence[T], values: Sequence[T]) -> tuple[T, ...]:
    results = tuple([creation.astype(value, x.dtype).reshaped(x.shape) for x, value in zip(state, values, strict=True)])
    for target, value in zip(state, results):
        assign(target, value)
    return results


def apply(rule: Rule, state: Sequence[T], gradient: T, *settings: Any) -> tuple[T, ...]:
    """Overwrite `state`, a weight and what its rule keeps about it, with its next value, and return that."""
    weight, *kept = state
    if any(item.dtype is not weight.dtype for item in kept):
        # Results are rounded to the weight's dtype, and state may be wider than a 16-bit weight.
        weight = creation.astype(weight, dtypes.widened(weight.dtype))
    return _written(state, rule(weight, *kept, gradient, *settings))


def _spread(op: str, like: T, indices: T, rows: T, combine: str | None) -> T:
    """Return `like` with `rows` put at, or combined with, the rows at `indices`."""
    count, width = indices.size, prod(like.shape[1:])
    positions = gathering.checked(op, "indices", indices, len(like), wrap=False).reshaped((count, 1))
    values = creation.astype(rows, like.dtype).reshaped((count, width))
    index = views.broadcast_to(positions, (count, width))
    return gathering.scatter_elements(like.reshaped((len(like), width)), 0, index, values, combine).reshaped(like.shape)


@composite()
def densified(weight: T, indices: T, rows: T, op: str) -> T:
    """Return the whole gradient of `weight`, from that of the rows at `indices`. Repeated rows add up."""
    return _spread(op, creation.zeros_like(weight), indices, rows, "add")


@composite()
def _on_rows(state: Sequence[T], indices: T, rows: T, op: str, rule: Rule, settings: tuple[Any, ...]) -> tuple[T, ...]:
    whole = [*state, densified(state[0], indices, rows, op)]
    results = rule(*[gathering.take(item, indices, op=op, wrap=False) for item in whole], *settings)
    return tuple([_spread(op, item, indices, result, None) for item, result in zip(state, results)])


def apply_to_rows(op: str, rule: Rule, state: Sequence[T], indices: T, rows: T, *settings: Any) -> tuple[T, ...]:
    """Like `apply`, for the rows at `indices` alone. A repeated row takes one step, along the sum of its gradients."""
    return _written(state, _on_rows(tuple(state), indices, rows, op, rule, settings))


def _blend(average: T, sample: T, decay: T | float) -> T:
    return average * decay + sample * (1 - decay)


def _norm(values: T) -> T:
    return sqrt(reductions.sum(values * values))


def _root_mean_square(values: T) -> T:
    return sqrt(reductions.mean(values * values))


def _shrunk(values: T, amount: T | float) -> T:
    return sign(values) * maximum(abs(values) - amount, 0)


@_rule
def descent(weight: T, gradient: T, rate: Setting) -> tuple[T]:
    """Step against the gradient."""
    return (weight - gradient * rate,)


@_rule
def momentum(weight: T, velocity: T, gradient: T, rate: Setting, decay: Setting, nesterov: bool) -> tuple[T, T]:
    """Step against the decaying sum of gradients, or with `nesterov` against its next value."""
    velocity = velocity * decay + gradient
    return weight - (gradient + velocity * decay if nesterov else velocity) * rate, velocity


@_rule
def keras_momentum(weight: T, velocity: T, gradient: T, rate: Setting, decay: Setting, nesterov: bool) -> tuple[T, T]:
    """Like `momentum`, but the velocity sums steps rather than gradients."""
    return momentum(weight, velocity, gradient * -rate, -1, decay, nesterov)


@_rule
def sgd(
    weight: T, velocity: T, is_first: T, gradient: T, rate: Setting, decay: Setting, dampening: float, nesterov: bool
) -> tuple[T, T, T]:
    """Like `momentum`, with later gradients dampened. Where `is_first` is positive, the velocity starts afresh."""
    is_moving = not_equal(decay, 0)
    moved = where(is_first > 0, gradient, velocity * decay + gradient * (1 - dampening))
    direction = where(is_moving, gradient + moved * decay if nesterov else moved, gradient)
    return weight - direction * rate, where(is_moving, moved, velocity), where(is_moving, 0, is_first)


def bias_corrected(rate: T | float, beta1_power: T, beta2_power: T) -> T:
    """Return the rate that makes up for Adam's two averages having started at 0."""
    return sqrt(1 - beta2_power) * rate / (1 - beta1_power)


@_rule
def adam(
    weight: T,
    mean: T,
    square: T,
    gradient: T,
    rate: Setting,
    beta1: Setting,
    beta2: Setting,
    epsilon: Setting,
    nesterov: bool = False,
    shrink: Setting = None,
    peak: T | None = None,
) -> tuple[T, ...]:
    """Step against the average gradient over the root of the average square, after losing the fraction `shrink`.

    With `peak`, the largest average square so far is used, and returned too.
    """
    mean, square = _blend(mean, gradient, beta1), _blend(square, gradient * gradient, beta2)
    scale = square if peak is None else maximum(peak, square)
    step = (_blend(mean, gradient, beta1) if nesterov else mean) * rate / (sqrt(scale) + epsilon)
    weight = weight - (step if shrink is None else step + weight * shrink)
    return (weight, mean, square) if peak is None else (weight, mean, square, scale)


def amsgrad(
    weight: T,
    mean: T,
    square: T,
    peak: T,
    gradient: T,
    rate: Setting,
    beta1: Setting,
    beta2: Setting,
    epsilon: Setting,
    nesterov: bool = False,
    shrink: Setting = None,
) -> tuple[T, ...]:
    """Like `adam`, with the largest average square so far as part of the state."""
    return adam(weight, mean, square, gradient, rate, beta1, beta2, epsilon, nesterov, shrink, peak)


@_rule
def adamax(
    weight: T,
    mean: T,
    peak: T,
    gradient: T,
    rate: Setting,
    beta1: Setting,
    beta2: Setting,
    epsilon: Setting,
    floor: float = 0,
) -> tuple[T, T, T]:
    """Step against the average gradient over the decaying largest magnitude. `floor` is added to each magnitude."""
    mean, peak = _blend(mean, gradient, beta1), maximum(peak * beta2, arithmetic.abs(gradient) + floor)
    return weight - mean * rate / (peak + epsilon), mean, peak


@_rule
def mixed_adam(
    weight: T,
    mean: T,
    square: T,
    gradient: T,
    rates: tuple[Setting, Setting, Setting],
    beta1: Setting,
    beta2: Setting,
    epsilon: Setting,
) -> tuple[T, T, T]:
    """Mix three steps by their `rates`: Adam's, the same with the gradient for its average, and the plain average."""
    weight, mean, square = adam(weight, mean, square, gradient, rates[0], beta1, beta2, epsilon)
    return weight - gradient * rates[1] / (sqrt(square) + epsilon) - mean * rates[2], mean, square


@composite(accepts=FLOATS, widen=True)
def lamb(
    weight: T,
    mean: T,
    square: T,
    gradient: T,
    rate: Setting,
    beta1: Setting,
    beta2: Setting,
    epsilon: Setting,
    decay: Setting,
    step: T,
) -> tuple[T, T, T]:
    """Take Adam's step number `step`, scaled by the ratio of the weight's norm to the step's, which is at most 10."""
    mean, square = _blend(mean, gradient, beta1), _blend(square, gradient * gradient, beta2)
    count = creation.astype(step, weight.dtype)
    first, second = mean / (1 - beta1**count), square / (1 - beta2**count)
    size, estimate = _norm(weight), _norm(first / sqrt(second + epsilon) + weight * decay)
    trust = where((size > 0) & (_norm(gradient) > 0), minimum(size / estimate, 10), 1)
    return weight - (first / (sqrt(second) + epsilon) + weight * decay) * (trust * rate), mean, square


@composite(accepts=FLOATS, widen=True)
def lars_gradient(
    weight: T, gradient: T, squares: tuple[T, T], decay: Setting, rate: Setting, coefficient: float, epsilon: float
) -> T:
    """Return the decayed gradient, scaled by the ratio of norms whose `squares` are given: the weight's and its own.

    Unless `rate` is None, the ratio is divided by it and limited to 1.
    """
    size, slope = sqrt(squares[0]), sqrt(squares[1])
    trust = where((size > 0) & (slope > 0), size * coefficient / (slope + size * decay + epsilon), 1)
    scaled: T = (gradient + weight * decay) * (trust if rate is None else clamp(trust / rate, 0, 1))
    return creation.astype(scaled, gradient.dtype).reshaped(gradient.shape)


@_rule
def adagrad(
    weight: T, total: T, gradient: T, rate: Setting, epsilon: float = 0, accumulate: bool = True
) -> tuple[T, T]:
    """Step against the gradient over the root of the sum of all squares so far."""
    total = total + gradient * gradient if accumulate else total
    return weight - gradient * rate / (sqrt(total) + epsilon), total


@_rule
def proximal_descent(weight: T, gradient: T, rate: Setting, l1: Setting, l2: Setting) -> tuple[T]:
    """Step against the gradient, then shrink as L1 and L2 penalties ask."""
    return (_shrunk(weight - gradient * rate, rate * l1) / (1 + rate * l2),)


@_rule
def proximal_adagrad(weight: T, total: T, gradient: T, rate: Setting, l1: Setting, l2: Setting) -> tuple[T, T]:
    """Like `proximal_descent`, at Adagrad's rate for each element."""
    total = total + gradient * gradient
    return proximal_descent(weight, gradient, rate / sqrt(total), l1, l2)[0], total


@_rule
def dual_averaging(
    weight: T, linear: T, total: T, gradient: T, rate: Setting, l1: Setting, l2: Setting, step: Setting
) -> tuple[T, T, T]:
    """Set the weight from the sums of all gradients and of their squares."""
    linear, total = linear + gradient, total + gradient * gradient
    return -_shrunk(linear, l1 * (l1 > 0) * step) * rate / (sqrt(total) + l2 * step * rate), linear, total


@_rule
def ftrl(
    weight: T,
    total: T,
    linear: T,
    gradient: T,
    rate: Setting,
    l1: Setting,
    l2: Setting,
    power: Setting,
    shrinkage: float = 0,
) -> tuple[T, T, T]:
    """Follow the regularized leader, at a rate that falls as the sum of squared gradients to the `power`."""
    grown = total + gradient * gradient
    linear = linear + gradient + weight * (2 * shrinkage) - (grown**-power - total**-power) / rate * weight
    return where(abs(linear) <= l1, 0, -_shrunk(linear, l1) / (grown**-power / rate + 2 * l2)), grown, linear


@_rule
def adadelta(
    weight: T, square: T, step_square: T, gradient: T, rate: Setting, decay: Setting, epsilon: Setting
) -> tuple[T, T, T]:
    """Step against the gradient, scaled by the ratio of the typical step to the typical gradient."""
    square = _blend(square, gradient * gradient, decay)
    step = gradient * sqrt(step_square + epsilon) / sqrt(square + epsilon)
    return weight - step * rate, square, _blend(step_square, step * step, decay)


@_rule
def rmsprop(
    weight: T,
    square: T,
    velocity: T,
    gradient: T,
    rate: Setting,
    decay: Setting,
    inertia: Setting,
    epsilon: Setting,
    as_pytorch: bool = False,
    mean: T | None = None,
) -> tuple[T, ...]:
    """Apply momentum to the gradient over the root of its average square; with `mean`, of its variance.

    `epsilon` is under the root and the rate is part of the velocity, or with `as_pytorch` neither.
    """
    square = _blend(square, gradient * gradient, decay)
    centre = () if mean is None else (_blend(mean, gradient, decay),)
    # Rounding can take the variance of a steady gradient below 0.
    spread = maximum(square - centre[0] * centre[0], 0) if centre else square
    scaled = gradient / (sqrt(spread) + epsilon) if as_pytorch else gradient * rate / sqrt(spread + epsilon)
    weight, velocity = momentum(weight, velocity, scaled, rate if as_pytorch else 1, inertia, False)
    return weight, square, velocity, *centre


def centered_rmsprop(
    weight: T,
    square: T,
    velocity: T,
    mean: T,
    gradient: T,
    rate: Setting,
    decay: Setting,
    inertia: Setting,
    epsilon: Setting,
    as_pytorch: bool = False,
) -> tuple[T, ...]:
    """Like `rmsprop`, with the average gradient as part of the state."""
    return rmsprop(weight, square, velocity, gradient, rate, decay, inertia, epsilon, as_pytorch, mean)


@_rule
def signed(
    weight: T, mean: T, gradient: T, rate: Setting, base: Setting, decay: Setting, beta: Setting, is_power: bool
) -> tuple[T, T]:
    """Step further where the gradient and its average agree in sign: add that to `base`, or raise `e ** base` to it."""
    mean = _blend(mean, gradient, beta)
    agreement = sign(gradient) * sign(mean) * decay
    return weight - (exp(agreement * base) if is_power else agreement + base) * gradient * rate, mean


@_rule
def rprop(
    weight: T,
    previous: T,
    size: T,
    gradient: T,
    rate: Setting,
    is_first: T,
    factors: tuple[float, float],
    bounds: tuple[float, float],
) -> tuple[T, T, T]:
    """Step by a `size` that starts at `rate`, grows while the gradient keeps its sign, and shrinks when it turns."""
    agreement = sign(gradient) * sign(previous)
    size = where(is_first, creation.full_like(size, 1) * rate, size)
    size = clamp(where(agreement > 0, size * factors[1], where(agreement < 0, size * factors[0], size)), *bounds)
    gradient = where(agreement < 0, 0, gradient)
    return weight - sign(gradient) * size, gradient, size


@_rule
def averaged_descent(weight: T, average: T, gradient: T, rate: Setting, decay: float, share: Setting) -> tuple[T, T]:
    """Decay the weight and step against the gradient. The result makes up the `share` of the running average."""
    weight = weight * (1 - decay * rate) - gradient * rate
    return weight, _blend(weight, average, share)


@composite(accepts=FLOATS, widen=True)
def adafactor(
    weight: T,
    mean: T,
    rows: T,
    columns: T,
    square: T,
    gradient: T,
    rate: Setting,
    beta1: Setting,
    beta2: Setting,
    epsilons: tuple[Setting, Setting],
    threshold: Setting,
    decay: Setting,
    is_relative: bool,
) -> tuple[T, T, T, T, T]:
    """Like `adam`, but the average square of a matrix is kept as its means over `rows` and `columns`.

    The step's root mean square is limited to `threshold`. With `is_relative` it is multiplied by the weight's. If
    `beta1` is None, `mean` is not used.
    """
    squared = gradient * gradient + epsilons[0]
    if weight.ndim > 1:
        rows = _blend(rows, reductions.mean(squared, -1), beta2)
        columns = _blend(columns, reductions.mean(squared, -2), beta2)
        row_scale = views.expand_dims(sqrt(rows / reductions.mean(rows, -1, True)), -1)
        step = gradient / row_scale / views.expand_dims(sqrt(columns), -2)
    else:
        square = _blend(square, squared, beta2)
        step = gradient / sqrt(square)
    rate = maximum(_root_mean_square(weight), epsilons[1]) * rate if is_relative else rate
    step = step / maximum(_root_mean_square(step) / threshold, 1) * rate
    if beta1 is not None:
        mean = step = _blend(mean, step, beta1)
    return weight - step - weight * (decay * rate), mean, rows, columns, square


@_rule
def lamb_direction(
    weight: T, mean: T, square: T, gradient: T, beta1: T, rest1: T, beta2: T, rest2: T, epsilon: T, step: T, decay: T
) -> tuple[T, T, T]:
    """Return the direction of `lamb`'s step in place of the weight. `rest1` and `rest2` weigh the new gradient."""
    mean, square = mean * beta1 + gradient * rest1, square * beta2 + gradient * gradient * rest2
    return mean / (1 - beta1**step) / (sqrt(square / (1 - beta2**step)) + epsilon) + weight * decay, mean, square


@_rule
def trusted_descent(weight: T, direction: T, size: T, length: T, rate: T) -> tuple[T]:
    """Step against `direction`, scaled by the ratio of the weight's `size` to its `length` unless either is 0."""
    return (weight - direction * where((size > 0) & (length > 0), size / length, 1) * rate,)
