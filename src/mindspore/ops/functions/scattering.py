"""Updating elements at positions that a tensor holds. Repeated positions all count, or when overwriting the last."""

from __future__ import annotations

from collections.abc import Sequence

from mindspore._arguments import plain
from mindspore.common.tensor import Tensor
from sporeling.base import check
from sporeling.lib import scattering, subscripts
from sporeling.lib.types import Scalar
from sporeling.runtime.composite import fused
from sporeling.runtime.state import state

_Rows = int | Sequence[int] | Tensor

select_scatter = scattering.select_scatter
slice_scatter = scattering.slice_scatter


def _written(op: str, target: Tensor, value: Tensor) -> Tensor:
    """Write `value` into `target`, and return a view of that, which is a plain tensor even for a parameter."""
    subscripts.assign(target, value, op)
    # No gradient passes through a write to a parameter, and a compiled function's result follows no later write.
    return target.reshaped(target.shape) if state.is_plain else value


def _write_rows(op: str, target: Tensor, indices: Tensor, updates: Tensor, combine: str | None) -> Tensor:
    return _written(op, target, scattering.scatter_slices(target, 0, indices, updates, combine, op, False))


def _write_at(op: str, target: Tensor, indices: Tensor, updates: Tensor, combine: str | None) -> Tensor:
    return _written(op, target, scattering.scatter_at(target, indices, updates, combine, op))


def scatter_update(input_x: Tensor, indices: Tensor, updates: Tensor) -> Tensor:
    """Overwrite the rows at `indices`, in place."""
    return _write_rows("scatter_update", input_x, indices, updates, None)


def scatter_add(input_x: Tensor, indices: Tensor, updates: Tensor) -> Tensor:
    """Add to the rows at `indices`, in place."""
    return _write_rows("scatter_add", input_x, indices, updates, "add")


def scatter_sub(input_x: Tensor, indices: Tensor, updates: Tensor) -> Tensor:
    """Subtract from the rows at `indices`, in place."""
    return _write_rows("scatter_sub", input_x, indices, updates, "sub")


def scatter_mul(input_x: Tensor, indices: Tensor, updates: Tensor) -> Tensor:
    """Multiply the rows at `indices`, in place."""
    return _write_rows("scatter_mul", input_x, indices, updates, "mul")


def scatter_div(input_x: Tensor, indices: Tensor, updates: Tensor) -> Tensor:
    """Divide the rows at `indices`, in place."""
    return _write_rows("scatter_div", input_x, indices, updates, "div")


def scatter_max(input_x: Tensor, indices: Tensor, updates: Tensor) -> Tensor:
    """Raise to at least `updates` the rows at `indices`, in place."""
    return _write_rows("scatter_max", input_x, indices, updates, "max")


def scatter_min(input_x: Tensor, indices: Tensor, updates: Tensor) -> Tensor:
    """Lower to at most `updates` the rows at `indices`, in place."""
    return _write_rows("scatter_min", input_x, indices, updates, "min")


def scatter_nd_update(input_x: Tensor, indices: Tensor, updates: Tensor, use_locking: bool = False) -> Tensor:
    """Overwrite the slices that `gather_nd` would read, in place."""
    return _write_at("scatter_nd_update", input_x, indices, updates, None)


def scatter_nd_add(input_x: Tensor, indices: Tensor, updates: Tensor, use_locking: bool = False) -> Tensor:
    """Add to the slices that `gather_nd` would read, in place."""
    return _write_at("scatter_nd_add", input_x, indices, updates, "add")


def scatter_nd_sub(input_x: Tensor, indices: Tensor, updates: Tensor, use_locking: bool = False) -> Tensor:
    """Subtract from the slices that `gather_nd` would read, in place."""
    return _write_at("scatter_nd_sub", input_x, indices, updates, "sub")


def scatter_nd_mul(input_x: Tensor, indices: Tensor, updates: Tensor, use_locking: bool = False) -> Tensor:
    """Multiply the slices that `gather_nd` would read, in place."""
    return _write_at("scatter_nd_mul", input_x, indices, updates, "mul")


def scatter_nd_div(input_x: Tensor, indices: Tensor, updates: Tensor, use_locking: bool = False) -> Tensor:
    """Divide the slices that `gather_nd` would read, in place."""
    return _write_at("scatter_nd_div", input_x, indices, updates, "div")


def scatter_nd_max(input_x: Tensor, indices: Tensor, updates: Tensor, use_locking: bool = False) -> Tensor:
    """Raise to at least `updates` the slices that `gather_nd` would read, in place."""
    return _write_at("scatter_nd_max", input_x, indices, updates, "max")


def scatter_nd_min(input_x: Tensor, indices: Tensor, updates: Tensor, use_locking: bool = False) -> Tensor:
    """Lower to at most `updates` the slices that `gather_nd` would read, in place."""
    return _write_at("scatter_nd_min", input_x, indices, updates, "min")


def tensor_scatter_update(input_x: Tensor, indices: Tensor, updates: Tensor) -> Tensor:
    """Overwrite the slices that `gather_nd` would read, in a copy."""
    return scattering.scatter_at(input_x, indices, updates, None, "tensor_scatter_update")


def tensor_scatter_add(input_x: Tensor, indices: Tensor, updates: Tensor) -> Tensor:
    """Add to the slices that `gather_nd` would read, in a copy."""
    return scattering.scatter_at(input_x, indices, updates, "add", "tensor_scatter_add")


def tensor_scatter_sub(input_x: Tensor, indices: Tensor, updates: Tensor) -> Tensor:
    """Subtract from the slices that `gather_nd` would read, in a copy."""
    return scattering.scatter_at(input_x, indices, updates, "sub", "tensor_scatter_sub")


def tensor_scatter_mul(input_x: Tensor, indices: Tensor, updates: Tensor) -> Tensor:
    """Multiply the slices that `gather_nd` would read, in a copy."""
    return scattering.scatter_at(input_x, indices, updates, "mul", "tensor_scatter_mul")


def tensor_scatter_div(input_x: Tensor, indices: Tensor, updates: Tensor) -> Tensor:
    """Divide the slices that `gather_nd` would read, in a copy."""
    return scattering.scatter_at(input_x, indices, updates, "div", "tensor_scatter_div")


def tensor_scatter_max(input_x: Tensor, indices: Tensor, updates: Tensor) -> Tensor:
    """Raise to at least `updates` the slices that `gather_nd` would read, in a copy."""
    return scattering.scatter_at(input_x, indices, updates, "max", "tensor_scatter_max")


def tensor_scatter_min(input_x: Tensor, indices: Tensor, updates: Tensor) -> Tensor:
    """Lower to at most `updates` the slices that `gather_nd` would read, in a copy."""
    return scattering.scatter_at(input_x, indices, updates, "min", "tensor_scatter_min")


@fused
def scatter_nd(indices: Tensor, updates: Tensor, shape: Sequence[int] | Tensor) -> Tensor:
    """Add `updates` to zeros of `shape`, where `gather_nd` would read."""
    return scattering.scatter_nd(indices, updates, plain(shape))


def scatter(input: Tensor, axis: int, index: Tensor, src: Tensor | Scalar) -> Tensor:
    """Overwrite the elements that `gather_elements` would read, in a copy."""
    return scattering.scatter(input, axis, index, src)


def tensor_scatter_elements(
    input_x: Tensor, indices: Tensor, updates: Tensor, axis: int = 0, reduction: str = "none"
) -> Tensor:
    """Overwrite the elements that `gather_elements` would read, or with reduction "add" add to them, in a copy."""
    is_added = check.choice("tensor_scatter_elements", "reduction", reduction, ("none", "add")) == "add"
    return scattering.scatter(input_x, axis, indices, updates, "add" if is_added else None)


def index_add(
    x: Tensor, indices: Tensor, y: Tensor, axis: int, use_lock: bool = True, check_index_bound: bool = True
) -> Tensor:
    """Add the slices of `y` to those at `indices` along an axis, in place. Indices are always checked."""
    return _written("index_add", x, scattering.index_add(x, axis, indices, y))


def inplace_index_add(var: Tensor, indices: Tensor, updates: Tensor, axis: int) -> Tensor:
    """Add the slices of `updates` to those at `indices` along an axis, in place."""
    return index_add(var, indices, updates, axis)


def index_fill(x: Tensor, axis: int | Tensor, index: Tensor, value: Scalar | Tensor) -> Tensor:
    """Fill the slices at `index` along an axis with one value, in a copy."""
    return scattering.index_fill(x, int(axis) if isinstance(axis, Tensor) else axis, index, value)


def inplace_update(x: Tensor, v: Tensor, indices: _Rows) -> Tensor:
    """Return a copy of `x` with `v` as its rows at `indices`."""
    return scattering.scatter_rows(x, indices, v, None, "inplace_update")


def inplace_add(x: Tensor, v: Tensor, indices: _Rows) -> Tensor:
    """Return a copy of `x` with `v` added to its rows at `indices`."""
    return scattering.scatter_rows(x, indices, v, "add", "inplace_add")


def inplace_sub(x: Tensor, v: Tensor, indices: _Rows) -> Tensor:
    """Return a copy of `x` with `v` subtracted from its rows at `indices`."""
    return scattering.scatter_rows(x, indices, v, "sub", "inplace_sub")


def put_(input: Tensor, index: Tensor, source: Tensor, accumulate: bool = False) -> Tensor:
    """Overwrite the elements at row-major positions, or with `accumulate` add to them, in place."""
    return subscripts.assign(input, scattering.put_flat(input, index, source, accumulate), "put_")
