"""Rearranging, joining, splitting and selecting. Arrays of different dtypes are promoted when joined."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any

from mindspore._arguments import plain
from mindspore.common.tensor import Tensor
from mindspore.numpy._conversion import ArrayLike, array_of, arrays_of, operands, sequence
from sporeling.base import check, dtypes, shapes
from sporeling.lib import creation, gathering, joining, logic, masking, sets, sorting, views
from sporeling.lib.numeric import binning
from sporeling.lib.types import Axes

_Arrays = Sequence[ArrayLike] | Tensor
_Cuts = int | Sequence[int]


def size(a: ArrayLike, axis: int | None = None) -> int:
    """Return the number of elements, or the length of an axis."""
    x = array_of(a)
    return x.size if axis is None else x.shape[check.axis("size", "axis", axis, x.ndim)]


def array_str(a: Tensor) -> str:
    """Return the elements as text."""
    return str(array_of(a))


def reshape(x: ArrayLike, new_shape: int | Sequence[int]) -> Tensor:
    """Show the elements under another shape, in which one extent may be -1."""
    return views.reshape(array_of(x), plain(new_shape))


def ravel(x: ArrayLike) -> Tensor:
    """Show the elements as a vector."""
    return views.flatten(array_of(x))


def expand_dims(a: ArrayLike, axis: int | Sequence[int]) -> Tensor:
    """Insert axes of length 1 at these places of the result."""
    x = array_of(a)
    for position in sorted(check.axes("expand_dims", "axis", axis, x.ndim + len(sequence(axis)))):
        x = views.expand_dims(x, position)
    return x


def squeeze(a: ArrayLike, axis: Axes = None) -> Tensor:
    """Remove the given axes, which must have length 1, or by default all that have."""
    return views.squeeze(array_of(a), axis)


def transpose(a: ArrayLike, axes: Sequence[int] | None = None) -> Tensor:
    """Reorder the axes, by default in reverse."""
    x = array_of(a)
    return views.permute(x, sequence(range(x.ndim)[::-1] if axes is None else axes))


def swapaxes(x: ArrayLike, axis1: int, axis2: int) -> Tensor:
    """Exchange two axes."""
    return views.swapaxes(array_of(x), axis1, axis2)


def moveaxis(a: ArrayLike, source: _Cuts, destination: _Cuts) -> Tensor:
    """Move axes to new places, keeping the others in order."""
    return views.moveaxis(array_of(a), source, destination)


def rollaxis(x: ArrayLike, axis: int, start: int = 0) -> Tensor:
    """Move an axis to just before the axis `start`."""
    array = array_of(x)
    source = check.axis("rollaxis", "axis", axis, array.ndim)
    target = start if start == array.ndim else check.axis("rollaxis", "start", start, array.ndim)
    return views.moveaxis(array, source, target - (source < target))


def _at_least(arrays: Sequence[ArrayLike], rank: int) -> Tensor | list[Tensor]:
    results = [views.at_least(array_of(x), rank) for x in arrays]
    return results[0] if len(results) == 1 else results


def atleast_1d(*arys: ArrayLike) -> Tensor | list[Tensor]:
    """Make each number a vector."""
    return _at_least(arys, 1)


def atleast_2d(*arys: ArrayLike) -> Tensor | list[Tensor]:
    """Make each number or vector a matrix of one row."""
    return _at_least(arys, 2)


def atleast_3d(*arys: ArrayLike) -> Tensor | list[Tensor]:
    """Like `atleast_2d`, and give each matrix a last axis of length 1."""
    return _at_least(arys, 3)


def broadcast_to(array: ArrayLike, shape: int | Sequence[int]) -> Tensor:
    """Repeat axes of length 1, and add leading ones."""
    return views.broadcast_to(array_of(array), sequence(shape))


def broadcast_arrays(*args: ArrayLike) -> list[Tensor]:
    """Return the arrays in the shape that they all stretch to."""
    arrays = [array_of(x) for x in args]
    shape = shapes.broadcast((), *[x.shape for x in arrays], op="broadcast_arrays")
    return [views.broadcast_to(x, shape) for x in arrays]


def concatenate(arrays: _Arrays, axis: int | None = 0) -> Tensor:
    """Join arrays along an axis that they have, or for None after flattening them."""
    parts = arrays_of(arrays)
    return joining.concat(list(map(views.flatten, parts))) if axis is None else joining.concat(parts, axis)


def append(arr: ArrayLike, values: ArrayLike, axis: int | None = None) -> Tensor:
    """Return `concatenate` of the two."""
    return concatenate([arr, values], axis)


def stack(arrays: _Arrays, axis: int = 0) -> Tensor:
    """Join arrays of one shape along a new axis."""
    return joining.stack(arrays_of(arrays), axis)


def hstack(tup: _Arrays) -> Tensor:
    """Join vectors end to end, and anything larger along axis 1."""
    return joining.hstack(arrays_of(tup))


def vstack(tup: _Arrays) -> Tensor:
    """Join along axis 0, taking vectors as rows."""
    return joining.vstack(arrays_of(tup))


def dstack(tup: _Arrays) -> Tensor:
    """Join along axis 2, after `atleast_3d`."""
    return joining.dstack(arrays_of(tup))


def column_stack(tup: _Arrays) -> Tensor:
    """Join along axis 1, taking vectors as columns."""
    return joining.column_stack(arrays_of(tup))


def array_split(x: ArrayLike, indices_or_sections: _Cuts, axis: int = 0) -> list[Tensor]:
    """Cut an axis at the given positions, or into so many parts whose sizes differ by at most 1."""
    return list(views.tensor_split(array_of(x), plain(indices_or_sections), axis))


def split(x: ArrayLike, indices_or_sections: _Cuts, axis: int = 0) -> list[Tensor]:
    """Cut an axis at the given positions, or into so many equal parts."""
    cuts = plain(indices_or_sections)
    return array_split(x, cuts, axis) if isinstance(cuts, tuple) else list(views.split_evenly(array_of(x), cuts, axis))


def vsplit(x: ArrayLike, indices_or_sections: _Cuts) -> list[Tensor]:
    """Like `split` along axis 0."""
    return split(x, indices_or_sections, 0)


def hsplit(x: ArrayLike, indices_or_sections: _Cuts) -> list[Tensor]:
    """Like `split` along axis 1, or along a vector."""
    return split(x, indices_or_sections, int(array_of(x).ndim > 1))


def dsplit(x: ArrayLike, indices_or_sections: _Cuts) -> list[Tensor]:
    """Like `split` along axis 2."""
    return split(x, indices_or_sections, 2)


def tile(a: ArrayLike, reps: _Cuts) -> Tensor:
    """Repeat the whole array so many times along each of its last axes."""
    return joining.tile(array_of(a), sequence(reps))


def repeat(a: ArrayLike, repeats: _Cuts, axis: int | None = None) -> Tensor:
    """Repeat each slice along an axis, or each element, in its place."""
    return joining.repeat_interleave(array_of(a), plain(repeats), axis)


def roll(a: ArrayLike, shift: _Cuts, axis: Axes = None) -> Tensor:
    """Shift elements cyclically along axes, or along the flattened array. One shift or axis may serve several."""
    x, distances, axes = array_of(a), sequence(shift), sequence(0 if axis is None else axis)
    count = max(len(distances), len(axes))
    distances, axes = [items * count if len(items) == 1 else items for items in (distances, axes)]
    return joining.roll(views.flatten(x) if axis is None else x, distances, axes).reshaped(x.shape)


def flip(m: ArrayLike, axis: Axes = None) -> Tensor:
    """Reverse some or all axes."""
    x = array_of(m)
    return creation.copy(views.flip(x, sequence(range(x.ndim) if axis is None else axis)))


def flipud(m: ArrayLike) -> Tensor:
    """Reverse axis 0."""
    return flip(m, 0)


def fliplr(m: ArrayLike) -> Tensor:
    """Reverse axis 1."""
    return flip(m, 1)


def rot90(a: ArrayLike, k: int = 1, axes: Sequence[int] = (0, 1)) -> Tensor:
    """Turn `k` quarter turns in the plane of two axes, from the first towards the second."""
    return creation.copy(views.rot90(array_of(a), k, axes))


def where(condition: ArrayLike, x: ArrayLike | None = None, y: ArrayLike | None = None) -> Any:
    """Take `x` where `condition` is not zero, and `y` elsewhere. Alone, it gives its positions along each axis."""
    mask = array_of(condition, dtypes.bool_)
    if x is None and y is None:
        return masking.nonzero_by_axis(mask)
    if x is None or y is None:
        raise ValueError("For 'where', 'x' and 'y' must be given together.")
    return logic.where(mask, *operands(x, y))


def argwhere(a: ArrayLike) -> Tensor:
    """Return a row of coordinates for each element that is not zero."""
    return masking.nonzero(array_of(a))


def select(condlist: _Arrays, choicelist: _Arrays, default: ArrayLike = 0) -> Tensor:
    """Take each element from the first choice whose condition holds, or else from `default`."""
    if len(condlist) != len(choicelist) or not len(condlist):
        raise ValueError(
            f"For 'select', each condition needs one choice, but got {len(choicelist)} and {len(condlist)}."
        )
    result: Any = default
    for condition, choice in list(zip(condlist, choicelist))[::-1]:
        result = where(condition, choice, result)
    return array_of(result)


def piecewise(x: ArrayLike, condlist: Any, funclist: Sequence[Any], *args: Any, **kw: Any) -> Tensor:
    """Apply to each element the last function, or constant, whose condition holds. An extra one serves the rest."""
    array, masks = array_of(x), array_of(condlist, dtypes.bool_)
    conditions = list(masks) if masks.ndim > array.ndim else [masks]
    if len(funclist) - len(conditions) not in (0, 1):
        raise ValueError(
            f"For 'piecewise', {len(conditions)} conditions need one function each, but got {len(funclist)}."
        )
    pieces = [array_of(f(array, *args, **kw) if callable(f) else f, array.dtype) for f in funclist]
    return select(
        conditions[::-1], pieces[: len(conditions)][::-1], pieces[-1] if len(pieces) > len(conditions) else False
    )


def choose(a: ArrayLike, choices: _Arrays, mode: str = "clip") -> Tensor:
    """Take each element from the choice that `a` names. Names out of range "raise", "wrap" or "clip"."""
    stacked = choices if isinstance(choices, Tensor) else stack(broadcast_arrays(*choices))
    return gathering.choose(array_of(a), stacked, mode)


def take(a: ArrayLike, indices: ArrayLike, axis: int | None = None, mode: str = "clip") -> Tensor:
    """Take slices along an axis, or elements. Indices out of range "raise", "wrap" or "clip"."""
    return array_of(a).take(array_of(indices), axis, mode)


def take_along_axis(arr: ArrayLike, indices: ArrayLike, axis: int | None) -> Tensor:
    """Pick, from each line along `axis`, the elements at that line's `indices`. The other axes broadcast."""
    x, index = ravel(arr) if axis is None else array_of(arr), array_of(indices)
    check.rank("take_along_axis", "indices", index.shape, x.ndim)
    position = check.axis("take_along_axis", "axis", axis or 0, x.ndim)
    lines = shapes.broadcast(*[shapes.replace(part.shape, position, 1) for part in (x, index)], op="take_along_axis")
    x, index = [views.broadcast_to(part, shapes.replace(lines, position, -1)) for part in (x, index)]
    return gathering.gather_elements(x, position, index)


def unique(x: ArrayLike, return_inverse: bool = False) -> Tensor | tuple[Tensor, ...]:
    """Return the distinct elements in order, and with `return_inverse` the int32 place of each element among them."""
    return sets.unique(ravel(x), dtype=dtypes.int32).chosen(return_inverse, False)


def setdiff1d(ar1: ArrayLike, ar2: ArrayLike, assume_unique: bool = False) -> Tensor:
    """Return the elements of `ar1` that `ar2` lacks: distinct and in order, unless `assume_unique`."""
    x = ravel(ar1) if assume_unique else sets.unique(ravel(ar1)).values
    return masking.masked_select(x, ~binning.isin(x, array_of(ar2)))


def intersect1d(
    ar1: ArrayLike, ar2: ArrayLike, assume_unique: bool = False, return_indices: bool = False
) -> Tensor | tuple[Tensor, ...]:
    """Return the distinct elements that both have, in order, and with `return_indices` their first place in each."""
    first, second = arrays_of([ravel(ar1), ravel(ar2)])
    distinct = sets.unique(first).values
    common = masking.masked_select(distinct, binning.isin(distinct, second))
    if not return_indices:
        return common
    pairs = [sorting.sort(x, dtype=dtypes.int32) for x in (first, second)]
    return common, *[gathering.take(order, sorting.searchsorted(x, common, False, dtypes.int64)) for x, order in pairs]


def apply_along_axis(func1d: Callable[..., Any], axis: int, arr: ArrayLike, *args: Any, **kwargs: Any) -> Tensor:
    """Replace each line along an axis by `func1d(line, *args, **kwargs)`."""
    x = views.moveaxis(array_of(arr), axis, -1)
    lines = views.reshape(x, (math.prod(x.shape[:-1]), x.shape[-1]))
    results = stack([func1d(line, *args, **kwargs) for line in lines])
    added, start = range(results.ndim - 1), axis % x.ndim
    shaped = views.reshape(results, x.shape[:-1] + results.shape[1:])
    return views.moveaxis(shaped, [x.ndim - 1 + n for n in added], [start + n for n in added])


def apply_over_axes(func: Callable[[Tensor, int], Tensor], a: ArrayLike, axes: _Cuts) -> Tensor:
    """Apply `func(array, axis)` for each axis in turn, keeping the axis with length 1 if `func` drops it."""
    x = array_of(a)
    for axis in sequence(axes):
        result = func(x, axis)
        check.rank("apply_over_axes", "the result of func", result.shape, x.ndim, x.ndim - 1)
        x = result if result.ndim == x.ndim else views.expand_dims(result, axis)
    return x
