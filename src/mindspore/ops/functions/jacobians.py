"""Directional derivatives, Jacobians and derivatives of higher order."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from mindspore.common.tensor import Tensor
from mindspore.ops import _gradient
from sporeling.base import check, promotion, trees
from sporeling.base.bounded import affordable
from sporeling.lib import creation, joining
from sporeling.transforms import forward

_Tensors = Tensor | Sequence[Tensor]


def _listed(op: str, name: str, value: _Tensors) -> list[Tensor]:
    return [check.instance(op, name, x, Tensor) for x in (value if isinstance(value, tuple | list) else [value])]


def _nested_as(tree: Any, items: Sequence[Any]) -> Any:
    remaining = iter(items)
    return trees.map_leaves(lambda _: next(remaining), tree, Tensor)


def _parts(result: Any, has_aux: bool) -> tuple[Any, tuple[Any, ...]]:
    """Return what is differentiated, and the auxiliary results as one item or none."""
    return (result[0], (result[1] if len(result) == 2 else result[1:],)) if has_aux else (result, ())


def _linearized(op: str, fn: Callable[..., Any], inputs: _Tensors, has_aux: bool) -> tuple[Any, ...]:
    primals = _listed(op, "inputs", inputs)
    with forward.kept_differentiable():
        recorded = _gradient.record(op, fn, primals, range(len(primals)), None, has_aux)
    linear = forward.push_forward(recorded)
    result, aux = _parts(recorded.result, has_aux)

    def push(*tangents: Any) -> Any:
        return _nested_as(result, linear(_gradient.seeds_for(op, primals, tangents, "v")))

    return result, push, *aux


def linearize(fn: Callable[..., Any], inputs: _Tensors) -> tuple[Any, ...]:
    """Return `fn(*inputs)`, and a function from tangents of the inputs to those of the outputs."""
    return _linearized("linearize", fn, inputs, False)


def jvp(fn: Callable[..., Any], inputs: _Tensors, v: _Tensors, has_aux: bool = False) -> tuple[Any, ...]:
    """Return `fn(*inputs)` and its derivative in the direction `v`; with `has_aux`, then the other outputs."""
    result, push, *aux = _linearized("jvp", fn, inputs, check.boolean("jvp", "has_aux", has_aux))
    return result, push(v), *aux


def _jacobian(op: str, fn: Callable[..., Any], grad_position: int | Sequence[int], has_aux: bool) -> Callable[..., Any]:
    positions = check.integers(op, "grad_position", grad_position, 0)
    check.boolean(op, "has_aux", has_aux)

    def jacobian(*args: Any, **kwargs: Any) -> Any:
        with forward.kept_differentiable():
            recorded = _gradient.record(op, partial(fn, **kwargs), args, positions, None, has_aux)
        try:
            inputs = _listed(op, "the inputs at grad_position", [args[position] for position in positions])
            rows = forward.jacobians(recorded, inputs, forward=op == "jacfwd")
        finally:
            recorded.finish()
        result, aux = _parts(recorded.result, has_aux)
        found = _nested_as(result, [row[0] if len(row) == 1 else tuple(row) for row in rows])
        return (found, *aux) if has_aux else found

    return _gradient.in_current_mode(fn, jacobian, (op, positions, has_aux), None)


def jacfwd(fn: Callable[..., Any], grad_position: int | Sequence[int] = 0, has_aux: bool = False) -> Callable[..., Any]:
    """Return a function for the Jacobians of each output by each input at `grad_position`, the output's axes first.

    It works column by column, which suits a function with few inputs.
    """
    return _jacobian("jacfwd", fn, grad_position, has_aux)


def jacrev(fn: Callable[..., Any], grad_position: int | Sequence[int] = 0, has_aux: bool = False) -> Callable[..., Any]:
    """Like `jacfwd`, but row by row, which suits a function with few outputs."""
    return _jacobian("jacrev", fn, grad_position, has_aux)


def _inexact(op: str, name: str, value: _Tensors) -> list[Tensor]:
    return [creation.astype(x, promotion.inexact(x.dtype)) for x in _listed(op, name, value)]


def jet(fn: Callable[..., Any], primals: _Tensors, series: _Tensors) -> tuple[Any, Any]:
    """Return `fn(*primals)` and its derivatives along a path, stacked from the first order on.

    `series` has the derivatives of each input along that path, stacked in the same way.
    """
    points, slopes = _inexact("jet", "primals", primals), _inexact("jet", "series", series)
    if len(points) != len(slopes):
        raise ValueError(f"For 'jet', 'series' must have {len(points)} Tensors like 'primals', but got {len(slopes)}.")
    for point, slope in zip(points, slopes):
        check.shape("jet", "series", slope.shape, (len(slopes[0]), *point.shape))
    result, *orders = forward.taylor(fn, [[point, *slope] for point, slope in zip(points, slopes)], len(slopes[0]))
    columns = zip(*[trees.leaves(order, Tensor) for order in orders])
    return result, _nested_as(result, [joining.stack(column) for column in columns])


def derivative(fn: Callable[..., Any], primals: _Tensors, order: int) -> tuple[Any, Any]:
    """Return `fn(*primals)` and its derivative of `order`, as all elements of all inputs grow alike."""
    series = [[x, creation.ones_like(x)] for x in _inexact("derivative", "primals", primals)]
    orders = forward.taylor(fn, series, affordable("derivative", "order", order, 1))
    return orders[0], orders[-1]
