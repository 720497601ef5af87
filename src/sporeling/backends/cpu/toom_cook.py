"""The linear maps of Winograd's minimal filtering for three taps (Lavin and Gray, 2016), and code that applies them.

With `n = m + 2` points, `m` results of a correlation are `results.T @ ((filter @ g) * (data @ d))`. By symmetry, its
gradient for the three taps is `filter.T @ ((results @ dy) * (data @ d))`.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.polynomial.polynomial import polyfromroots

from sporeling.backends.llvm.builder import Builder, Reg

Matrix = tuple[tuple[float, ...], ...]

POINTS = {
    2: (0, 1, -1),
    3: (0.5, -0.5, 1.5, -1.5),
    4: (0, 0.625, -0.625, 1.5, -1.5),
    5: (0.25, -0.25, 0.875, -0.875, 1.75, -1.75),
}
"""The finite points by `m`. They keep the relative error in float32 under 2e-6, about four times a direct sum's."""


class Maps(NamedTuple):
    """Each has a row for each point."""

    data: Matrix
    filter: Matrix
    results: Matrix


@cache
def maps(size: int) -> Maps:
    points = POINTS[size]
    others = [[other for other in points if other != point] for point in points]
    scales = [1 / float(np.prod([point - other for other in rest])) for point, rest in zip(points, others)]

    def powers(count: int, factors: Sequence[float]) -> Matrix:
        finite = [tuple(factor * point**power for power in range(count)) for point, factor in zip(points, factors)]
        return (*finite, (0.0,) * (count - 1) + (1.0,))

    data = (*[(*polyfromroots(rest).tolist(), 0.0) for rest in others], tuple(polyfromroots(points).tolist()))
    return Maps(data, powers(3, scales), powers(size, [1] * len(points)))


def transposed(matrix: Matrix) -> Matrix:
    return tuple(zip(*matrix))


@cache
def _mirrored(lines: Matrix) -> list[tuple[int, int]]:
    """List the pairs of lines that differ only in signs, as opposite points give."""
    return [(i, j) for i, j in combinations(range(len(lines)), 2) if np.allclose(np.abs(lines[i]), np.abs(lines[j]))]


def _sum(terms: Sequence[tuple[float, Reg]]) -> Reg:
    (factor, first), *rest = sorted([term for term in terms if abs(term[0]) > 1e-12], key=lambda term: term[0] != 1)
    total = first if factor == 1 else first * factor
    for factor, value in rest:
        total = total + value if factor == 1 else total.builder.fma(value, factor, total)
    return total


def _times(matrix: Matrix, vector: Sequence[Reg]) -> list[Reg]:
    """Multiply by `matrix`, doing the work that mirrored rows or columns share once."""
    rows = [list(zip(row, vector)) for row in matrix]
    if len(matrix) < len(vector):
        for i, j in _mirrored(transposed(matrix)):
            for row, terms in zip(matrix, rows):
                terms[i] = row[i], vector[i] + vector[j] if row[i] * row[j] > 0 else vector[i] - vector[j]
                terms[j] = 0, vector[j]
        return [_sum(terms) for terms in rows]
    results: dict[int, Reg] = {}
    for i, j in _mirrored(matrix):
        even, odd = [
            _sum([term for term, other in zip(rows[i], matrix[j]) if term[0] * other * sign > 0]) for sign in (1, -1)
        ]
        results[i], results[j] = even + odd, even - odd
    return [results.get(position) or _sum(terms) for position, terms in enumerate(rows)]


def transform(
    builder: Builder, matrix: Matrix, read: Callable[[int, int], Reg], write: Callable[[Reg, int, Reg], None]
) -> None:
    """Compute `matrix @ square @ matrix.T` for a square of vectors, from `read(i, j)` to `write(i, j, value)`."""
    count, middle, like = len(matrix[0]), None, None
    for j in range(count):
        column = _times(matrix, [read(i, j) for i in range(count)])
        like = column[0]
        middle = middle or builder.allocate(like.type, len(matrix) * count)
        for i, value in enumerate(column):
            builder.store(middle.offset(i * count + j, like.type), value)
    assert middle is not None and like is not None
    with builder.loop(0, len(matrix)) as row:
        line = middle.offset(row.index * count, like.type)
        values = [builder.load(line.offset(j, like.type), like.scalar, like.lanes) for j in range(count)]
        for j, value in enumerate(_times(matrix, values)):
            write(row.index, j, value)
