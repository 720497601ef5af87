"""Arithmetic on shapes, axis orders and strides. Strides count elements, and an axis of length 1 has stride 0."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from math import prod

Shape = tuple[int, ...]
Strides = tuple[int, ...]
Order = tuple[int, ...]
"""Axes as they lie in memory, outermost first."""


def broadcast(*shapes: Shape, op: str = "broadcast") -> Shape:
    """Return the shape that all of `shapes` stretch to."""
    first = shapes[0]
    if all(shape == first or not shape for shape in shapes):
        return first
    rank = max(map(len, shapes))
    result = [1] * rank
    for shape in shapes:
        for axis, extent in enumerate(shape, rank - len(shape)):
            if result[axis] == 1:
                result[axis] = extent
            elif extent not in (1, result[axis]):
                listed = " and ".join(map(str, shapes))
                raise ValueError(f"For '{op}', the shapes must broadcast together, but got {listed}.")
    return tuple(result)


def replace(shape: Shape, axis: int, extent: int) -> Shape:
    """Return `shape` with another extent on one axis."""
    return (*shape[:axis], extent, *shape[axis + 1 :])


def inverse(permutation: Sequence[int]) -> tuple[int, ...]:
    """Return the permutation that undoes `permutation`."""
    return tuple(sorted(range(len(permutation)), key=permutation.__getitem__))


def row_major(rank: int) -> Order:
    return tuple(range(rank))


def channels_last(rank: int) -> Order:
    return (0, *range(2, rank), 1)


@lru_cache(maxsize=4096)
def dense_strides(shape: Shape, order: Order | None = None) -> Strides:
    """Return the strides of a gapless array whose axes lie in `order` (row-major by default)."""
    strides, step = [0] * len(shape), 1
    if 0 not in shape:
        for axis in reversed(range(len(shape)) if order is None else order):
            if shape[axis] != 1:
                strides[axis] = step
                step *= shape[axis]
    return tuple(strides)


@lru_cache(maxsize=1024)
def order_of(strides: Strides) -> Order:
    """Return the order of axes that `strides` describe. Axes of stride 0 stay where they are."""
    moving = iter(sorted((axis for axis, step in enumerate(strides) if step), key=lambda axis: -abs(strides[axis])))
    return tuple(next(moving) if step else axis for axis, step in enumerate(strides))


def reach(shape: Shape, strides: Strides) -> tuple[int, int]:
    """Return the least and the greatest offset of an element from the first, or (0, -1) if there is none."""
    ends = [(extent - 1) * step for extent, step in zip(shape, strides)]
    return (0, -1) if 0 in shape else (sum([min(end, 0) for end in ends]), sum([max(end, 0) for end in ends]))


def reshape_runs(old: Shape, new: Shape) -> list[tuple[list[int], list[int]]]:
    """Pair the shortest runs of axes that hold the same elements in both shapes, leaving out axes of length 1."""
    sources = iter([axis for axis, extent in enumerate(old) if extent != 1])
    targets = iter([axis for axis, extent in enumerate(new) if extent != 1])
    runs = []
    for first in sources if 0 not in old else ():
        left, right = [first], [next(targets)]
        while surplus := prod(old[axis] for axis in left) - prod(new[axis] for axis in right):
            if surplus > 0:
                right.append(next(targets))
            else:
                left.append(next(sources))
        runs.append((left, right))
    return runs


def reshaped_strides(old: Shape, strides: Strides, new: Shape) -> Strides | None:
    """Return strides that show the same memory under the shape `new`, or None if it takes a copy."""
    result = [0] * len(new)
    for left, right in reshape_runs(old, new):
        if any(strides[outer] != strides[inner] * old[inner] for outer, inner in zip(left, left[1:])):  # noqa: RUF007
            return None
        step = strides[left[-1]]
        for axis in reversed(right):
            result[axis] = step
            step *= new[axis]
    return tuple(result)


def ceil_div(numerator: int, denominator: int) -> int:
    return -(-numerator // denominator)


def round_up(value: int, multiple: int) -> int:
    return ceil_div(value, multiple) * multiple
