"""Sparse operators whose number of results depends on the data. They read their indices, which ends a segment."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence

import numpy as np

from sporeling.base import check, dtypes, shapes
from sporeling.base.shapes import Shape
from sporeling.ir.graph import Array
from sporeling.lib import arithmetic, gathering, joining, logic, reductions, views
from sporeling.lib.creation import as_tensor, astype, full
from sporeling.lib.sparse import compressed, coordinates
from sporeling.lib.sparse.coordinates import Coo, collect, selected
from sporeling.lib.types import T
from sporeling.runtime.exchange import peek


def from_dense(op: str, dense: T, index_dtype: dtypes.DType) -> Coo[T]:
    """List the elements that are not zero."""
    indices: T = as_tensor(np.argwhere(peek(views.require_tensor(op, "tensor", dense))), index_dtype)
    return Coo(indices, coordinates.sample(op, indices, dense.shape, dense), dense.shape)


def _union(op: str, *parts: Coo[T]) -> tuple[T, list[T], Array]:
    """Return the places of all entries in row-major order, each part's values there, and how many entries meet."""
    for part in parts:
        check.shape(op, "x2", part.shape, parts[0].shape)
        check.same_dtype(op, x1_values=parts[0].values.dtype, x2_values=part.values.dtype)
    offsets = np.concatenate([peek(part.offsets(op)) for part in parts])
    _, first, targets, counts = np.unique(offsets, return_index=True, return_inverse=True, return_counts=True)
    indices = joining.concat([astype(part.indices, parts[0].indices.dtype) for part in parts])
    shares = np.split(targets, np.cumsum([len(part.values) for part in parts]))
    values = [collect(part.values, as_tensor(share, dtypes.int64), len(first)) for part, share in zip(parts, shares)]
    return gathering.pick(indices, as_tensor(first, dtypes.int64), 0), values, counts


def coalesce(op: str, x: Coo[T]) -> Coo[T]:
    """Add up the entries that share a place, and put them in row-major order."""
    indices, (values,), _ = _union(op, x)
    return Coo(indices, values, x.shape)


def combine(op: str, function: Callable[[T, T], T], a: Coo[T], b: Coo[T]) -> Coo[T]:
    """Apply `function` wherever either tensor has an entry."""
    indices, (left, right), _ = _union(op, a, b)
    return Coo(indices, function(left, right), a.shape)


def _kept(x: Coo[T], mask: Array) -> Coo[T]:
    return selected(x, as_tensor(np.flatnonzero(mask), dtypes.int64))


def add(op: str, a: Coo[T], b: Coo[T], threshold: T) -> Coo[T]:
    """Add two tensors. Where entries meet, a sum whose magnitude is below `threshold` is dropped."""
    indices, (left, right), counts = _union(op, a, b)
    total = left + right
    is_small = peek(arithmetic.abs(total) < views.reshape(threshold, ()))
    return _kept(Coo(indices, total, a.shape), ~is_small | (counts == 1))


def look_up(op: str, values: T, indices: T, wanted: T) -> T:
    """Return the value at each row of `wanted`, or zero where `indices` has no such row."""
    check.rank(op, "indices", indices.shape, 2)
    check.shape(op, "values", values.shape, indices.shape[:1])
    places, labels = np.unique(peek(joining.concat([indices, wanted])), axis=0, return_inverse=True)
    known, asked = np.split(labels.ravel(), [len(indices)])
    return gathering.pick(collect(values, as_tensor(known), len(places)), as_tensor(asked), 0)


def box(op: str, x: Coo[T], start: Sequence[int], size: Sequence[int]) -> Coo[T]:
    """Return the part that reaches `size` from `start`, or to the edge."""
    if not len(check.integers(op, "start", start, 0)) == len(check.integers(op, "size", size, 0)) == len(x.shape):
        raise ValueError(f"For '{op}', 'start' and 'size' must cover shape {x.shape}, but got {start} and {size}.")
    shape = tuple([max(min(n, extent - first), 0) for first, n, extent in zip(start, size, x.shape)])
    moved = x.indices - as_tensor(start, x.indices.dtype)
    return _kept(Coo(moved, x.values, shape), peek(reductions.all((moved >= 0) & (moved < shape), 1)))


def split(op: str, x: Coo[T], axis: int, count: int) -> list[Coo[T]]:
    """Cut an axis into `count` parts, of which the first are longer by one if need be."""
    position, origin = check.axis(op, "split_dim", axis, len(x.shape)), (0,) * len(x.shape)
    check.number(op, "num_split", count, 1, x.shape[position])
    size, longer = divmod(x.shape[position], count)
    starts = [shapes.replace(origin, position, part * size + min(part, longer)) for part in range(count)]
    return [box(op, x, start, shapes.replace(x.shape, position, size + (n < longer))) for n, start in enumerate(starts)]


def product(op: str, a: Coo[T], b: Coo[T]) -> Coo[T]:
    """Multiply two sparse matrices, or two stacks of them."""
    check.same_dtype(op, x1_values=a.values.dtype, x2_values=b.values.dtype)
    if (*a.shape[:-2], a.shape[-1]) != b.shape[:-1]:
        raise ValueError(f"For '{op}', the matrices must fit for a product, but got {a.shape} and {b.shape}.")
    b, (*batch, _, columns) = coordinates.ordered(op, b), a.places(op)
    wanted, rows = peek(coordinates.ravel(op, [*batch, columns], b.shape)), peek(b.offsets(op)) // max(b.shape[-1], 1)
    starts = np.searchsorted(rows, wanted)
    counts = np.searchsorted(rows, wanted, "right") - starts
    left = selected(a, as_tensor(np.repeat(np.arange(len(counts)), counts)))
    right = selected(b, as_tensor(np.arange(counts.sum()) + np.repeat(starts + counts - counts.cumsum(), counts)))
    indices = joining.concat([left.indices[:, :-1], astype(right.indices[:, -1:], left.indices.dtype)], 1)
    return coalesce(op, Coo(indices, left.values * right.values, (*a.shape[:-1], b.shape[-1])))


def add_product(op: str, input: Coo[T], matrix: Coo[T], dense: T, alpha: T, beta: T) -> Coo[T]:
    """Return the entries of `beta * input`, and then `alpha * matrix @ dense` for each row that has entries."""
    rows = np.unique(peek(matrix.places(op)[0]))
    full_product = coordinates.matmul(op, matrix, dense)
    check.shape(op, "x1", input.shape, full_product.shape)
    places: T = as_tensor(np.stack(np.meshgrid(rows, np.arange(input.shape[1]), indexing="ij"), -1).reshape(-1, 2))
    parts = (input.values, beta), (coordinates.sample(op, places, input.shape, full_product), alpha)
    values = joining.concat([astype(part * views.reshape(factor, ()), dense.dtype) for part, factor in parts])
    return Coo(joining.concat([astype(input.indices, dtypes.int64), places]), values, input.shape)


def fill_empty_rows(op: str, x: Coo[T], value: T) -> tuple[Coo[T], T, T]:
    """Give each empty row `value` in its first place. Also return which rows were empty, and where entries went."""
    rows = peek(x.places(op)[0])
    is_empty = np.bincount(rows, minlength=x.shape[0]) == 0
    added = np.pad(np.flatnonzero(is_empty)[:, None], ((0, 0), (0, len(x.shape) - 1)))
    order = np.argsort(np.concatenate([rows, added[:, 0]]), kind="stable")
    indices = joining.concat([x.indices, as_tensor(added, x.indices.dtype)])
    values = joining.concat([x.values, views.broadcast_to(views.reshape(value, ()), [len(added)])])
    filled = selected(Coo(indices, values, x.shape), as_tensor(order))
    return filled, as_tensor(is_empty), as_tensor(np.argsort(order)[: len(rows)])


def fill_empty_rows_gradient(op: str, destinations: T, grad: T) -> tuple[T, T]:
    """Return the gradients of the entries and of the filler, given where `fill_empty_rows` put the entries."""
    places = gathering.checked(op, "reverse_index_map", destinations, len(grad), False)
    is_entry = collect(full(places.shape, True), places, len(grad))
    return gathering.pick(grad, places, 0), reductions.sum(logic.where(is_entry, 0, grad), dtype=grad.dtype)


def count(op: str, x: Coo[T], weights: T, binary: bool, least: int, most: int) -> Coo[T]:
    """Count, or weigh, how often each value is in each row. `least` and `most` bound the number of bins, unless -1."""
    check.dtype(op, "values", x.values.dtype, dtypes.INTEGERS)
    check.rank(op, "dense_shape", x.shape, 1, 2)
    bins = peek(x.values)
    width = most if most > 0 else max(int(bins.max(initial=-1)) + 1, least)
    weights = weights if weights.size else full(x.values.shape, 1, weights.dtype)
    indices = joining.stack([*x.places(op)[:-1], astype(x.values, dtypes.int64)], 1)
    counts = coalesce(op, _kept(coordinates.checked(op, indices, weights, (*x.shape[:-1], width)), bins < width))
    return counts._replace(values=full(counts.values.shape, 1, weights.dtype)) if binary else counts


def from_ragged(op: str, splits: Sequence[T], values: T) -> Coo[T]:
    """List the elements of a ragged tensor. Each of `splits` says where the rows of one level start in the next."""
    if not splits:
        raise ValueError(f"For '{op}', 'rt_nested_splits' must not be empty.")
    indices, shape = np.arange(len(splits[0]) - 1)[:, None], [len(splits[0]) - 1]
    for level, below in zip(map(peek, splits), [*[len(level) - 1 for level in splits[1:]], len(values)]):
        lengths = np.diff(level)
        if level[0] or level[-1] != below or (lengths < 0).any():
            raise ValueError(f"For '{op}', each of 'rt_nested_splits' must rise from 0 to {below}, but got {level}.")
        indices = np.column_stack([np.repeat(indices, lengths, 0), np.arange(below) - np.repeat(level[:-1], lengths)])
        shape.append(int(lengths.max(initial=0)))
    inner = np.argwhere(np.ones(values.shape, bool))
    indices = np.column_stack([indices[inner[:, 0]], inner[:, 1:]])
    return Coo(as_tensor(indices, dtypes.int64), views.flatten(values), (*shape, *values.shape[1:]))


def row_splits(op: str, kinds: Sequence[str], partitions: Sequence[T]) -> list[T]:
    """Return the splits of each level of a ragged tensor, from those or from a row count and each value's row."""
    if len(kinds) != len(partitions) or not kinds or kinds[0] == "VALUE_ROWIDS" or "FIRST_DIM_SIZE" in kinds[1:]:
        raise ValueError(f"For '{op}', the types {kinds} must describe the {len(partitions)} partition tensors.")
    splits: list[T] = []
    for kind, partition in zip(kinds, partitions):
        if kind == "FIRST_DIM_SIZE":
            rows = int(partition)
        elif kind == "ROW_SPLITS":
            splits.append(partition)
            rows = int(partition[-1])
        elif (np.diff(peek(partition)) < 0).any():
            raise ValueError(f"For '{op}', the row ids must not fall, but got {partition}.")
        else:
            splits.append(compressed.pointers_of(op, partition, (rows,)))
            rows = len(partition)
    return splits


def ragged_to_dense(op: str, ragged: Coo[T], shape: Shape, fill: T) -> T:
    """Crop or fill the result of `from_ragged` to `shape`, in which -1 stands for as much as it needs."""
    check.rank(op, "shape", check.integers(op, "shape", shape, -1), len(ragged.shape))
    extents = tuple([needed if n == -1 else n for n, needed in zip(shape, ragged.shape)])
    kept = box(op, ragged, (0,) * len(shape), extents)._replace(shape=extents)
    is_given = coordinates.to_dense(op, kept._replace(values=full(kept.values.shape, True)))
    return logic.where(
        is_given, coordinates.to_dense(op, kept), views.broadcast_to(astype(fill, kept.values.dtype), extents)
    )


SET_OPERATIONS: dict[str, Callable[[Array, Array], Array]] = {
    "a-b": lambda a, b: a & ~b,
    "b-a": lambda a, b: b & ~a,
    "intersection": np.logical_and,
    "union": np.logical_or,
}


def _members(op: str, sets: T | Coo[T]) -> tuple[Array, Array]:
    """Return the number of each element's set, and the elements. The sets lie along the last axis."""
    if isinstance(sets, Coo):
        return peek(sets.offsets(op)) // max(sets.shape[-1], 1), peek(sets.values)
    return np.arange(sets.size) // max(sets.shape[-1], 1), peek(sets).ravel()


def set_operation(op: str, kind: str, first: T | Coo[T], second: T | Coo[T]) -> Coo[T]:
    """Combine the sets of values that lie along the last axis. Each resulting set is sorted and packed to the left."""
    check.integer(op, "the rank of x1", len(first.shape), 2)
    check.shape(op, "x2", second.shape[:-1], first.shape[:-1])
    (groups_a, a), (groups_b, b) = _members(op, first), _members(op, second)
    check.same_dtype(op, x1=dtypes.from_numpy(a.dtype), x2=dtypes.from_numpy(b.dtype))
    elements, ranks = np.unique(np.concatenate([a, b]), return_inverse=True)
    keys = np.concatenate([groups_a, groups_b]) * len(elements) + ranks
    members = np.unique(keys)
    members = members[SET_OPERATIONS[kind](np.isin(members, keys[: a.size]), np.isin(members, keys[a.size :]))]
    groups, ranks = np.divmod(members, max(len(elements), 1))
    places = np.arange(len(groups)) - np.searchsorted(groups, groups)
    shape: Shape = (*first.shape[:-1], int(places.max(initial=-1)) + 1)
    indices = np.column_stack([*np.unravel_index(groups, shape[:-1]), places])
    return Coo(as_tensor(indices, dtypes.int64), as_tensor(elements[ranks]), shape)


def set_sizes(op: str, sets: Coo[T]) -> T:
    """Count the distinct values along the last axis, as int32."""
    distinct = set_operation(op, "union", sets, sets)
    ones: T = full(distinct.values.shape, 1, dtypes.int32)
    return coordinates.to_dense(op, Coo(distinct.indices[:, :-1], ones, sets.shape[:-1]))


def minimum_degree_order(op: str, x: Coo[T]) -> T:
    """Return, for each square matrix, an order of its rows and columns that keeps its Cholesky factor sparse."""
    from scipy.sparse import coo_array, eye
    from scipy.sparse.linalg import splu

    size = x.shape[-1]
    check.shape(op, "x", x.shape[-2:], (size, size))
    batch, places = np.divmod(peek(x.offsets(op)), size * size)
    orders = []
    for index in range(math.prod(x.shape[:-2])):
        own = places[batch == index]
        pattern = coo_array((np.ones(len(own)), np.divmod(own, size)), (size, size)) + eye(size) * (len(own) + 1)
        orders.append(np.argsort(splu(pattern.tocsc(), "MMD_AT_PLUS_A").perm_c))
    return as_tensor(np.reshape(orders, x.shape[:-1]), dtypes.int32)
