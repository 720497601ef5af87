"""Mapping a function over a batch."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

from mindspore.common.tensor import Tensor
from mindspore.ops import _gradient
from sporeling.base import check
from sporeling.lib import creation, views
from sporeling.transforms import vmap as _engine


def _with_axes(function: Callable[[Any, int | None], Any], tree: Any, axes: Any, name: str) -> Any:
    """Apply `function` to each leaf of `tree` and its axis. One axis may stand for a whole branch."""
    is_listed = isinstance(axes, tuple | list)
    if not isinstance(tree, tuple | list):
        if is_listed and len(axes) == 1:
            return _with_axes(function, tree, axes[0], name)
        if is_listed:
            raise RuntimeError(f"For 'vmap', '{name}' has {len(axes)} entries for a single value.")
        if isinstance(tree, dict):
            return {key: _with_axes(function, item, axes, name) for key, item in tree.items()}
        return function(tree, None if axes is None else check.integer("vmap", name, axes))
    if is_listed and len(axes) != len(tree):
        raise RuntimeError(f"For 'vmap', '{name}' must have an entry for each of {len(tree)} values, but got {axes}.")
    items = [_with_axes(function, item, axes[at] if is_listed else axes, name) for at, item in enumerate(tree)]
    return items if isinstance(tree, list) else tuple(items)


def _moved(x: Tensor, axis: int, name: str) -> Tensor:
    if not -x.ndim <= axis < x.ndim:
        raise RuntimeError(f"For 'vmap', '{name}' must be in [{-x.ndim}, {x.ndim}), but got {axis}.")
    if not axis % x.ndim:
        return x
    return views.moveaxis(x, axis, 0) if name == "in_axes" else views.moveaxis(x, 0, axis)


def _check_axes(name: str, axes: Any) -> None:
    if isinstance(axes, tuple | list):
        for item in axes:
            _check_axes(name, item)
    elif axes is not None:
        check.integer("vmap", name, axes)


def vmap(fn: Any, in_axes: Any = 0, out_axes: Any = 0) -> Callable[..., Any]:
    """Return a function that applies `fn` to each example of a batch, and stacks the results.

    `in_axes` says along which axis each argument holds the examples, with None for one that they share, and
    `out_axes` where that axis goes in each result. `fn` may be a `CellList` with one cell for each example.
    """
    _check_axes("in_axes", in_axes)
    _check_axes("out_axes", out_axes)
    cells = list(fn) if getattr(fn, "_is_ensemble", False) else None
    if cells is None and not callable(fn):
        raise TypeError(f"For 'vmap', 'fn' must be a function, a Cell or a CellList, but got {fn!r}.")

    def mapped(*args: Any, **kwargs: Any) -> Any:
        batches: list[Tensor] = []

        def collect(x: Any, axis: int | None) -> None:
            if axis is not None and isinstance(x, Tensor):
                batches.append(_moved(x, axis, "in_axes"))

        _with_axes(collect, args, in_axes, "in_axes")
        sizes = {len(x) for x in batches} | (set() if cells is None else {len(cells)})
        if len(sizes) != 1:
            raise RuntimeError(f"For 'vmap', the mapped axes must have one length, but got {sorted(sizes)}.")

        def example(function: Callable[..., Any], *rows: Tensor) -> Any:
            remaining = iter(rows)

            def substitute(x: Any, axis: int | None) -> Any:
                return next(remaining) if axis is not None and isinstance(x, Tensor) else x

            result = function(*_with_axes(substitute, args, in_axes, "in_axes"), **kwargs)
            return _with_axes(_as_output, result, out_axes, "out_axes")

        if cells is None:
            stacked = _engine.vmap(partial(example, fn), batches)
        else:
            stacked = _engine.loop([partial(example, cell) for cell in cells], batches)
        return _with_axes(_placed, stacked, out_axes, "out_axes")

    return _gradient.in_current_mode(fn, mapped, ("vmap", repr(in_axes), repr(out_axes)), None)


def _as_output(x: Any, axis: int | None) -> Any:
    return creation.as_tensor(x) if axis is not None and isinstance(x, int | float) else x


def _placed(x: Any, axis: int | None) -> Any:
    if not isinstance(x, Tensor):
        return x
    if axis is not None:
        return _moved(x, axis, "out_axes")
    if not ((x == x[0]) | (x != x)).all():
        raise RuntimeError("For 'vmap', 'out_axes' may be None only for a result that is the same for all examples.")
    return x[0]
