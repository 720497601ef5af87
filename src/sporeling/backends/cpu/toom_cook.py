"""The linear maps of Winograd's minimal filtering (Lavin and Gray, 2016), and code that applies them.

Some results of a correlation are `results.T @ ((filter @ g) * (data @ d))`. By symmetry, its gradient for the taps is
`filter.T @ ((results @ dy) * (data @ d))`. A strided correlation is a sum of dense ones, one for each phase of the
stride, so its maps are theirs side by side.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from itertools import combinations
from math import isclose, prod
from typing import NamedTuple

import numpy as np
from numpy.polynomial.polynomial import polyfromroots

from sporeling.backends.llvm.builder import Builder, Reg
from sporeling.base.shapes import ceil_div

Matrix = tuple[tuple[float, ...], ...]

_POINTS = {
    3: (1, -1),
    4: (0, 1, -1),
    5: (0.5, -0.5, 1.5, -1.5),
    6: (0, 0.625, -0.625, 1.5, -1.5),
    7: (0.25, -0.25, 0.875, -0.875, 1.75, -1.75),
}
"""The finite points, by the number of all. They keep the error in float32 under 1e-5 of the largest result."""


class Axis(NamedTuple):
    """`size` results of a correlation with `taps` taps, which moves by `stride`."""

    taps: int
    stride: int
    size: int

    @property
    def points(self) -> int:
        """How many products they take, which is also how many elements they read."""
        return (self.size - 1) * self.stride + self.taps

    @property
    def degree(self) -> int:
        """The points of the longest phase. Rounding errors grow with it."""
        return self.size + ceil_div(self.taps, self.stride) - 1

    @property
    def is_possible(self) -> bool:
        return self.stride < min(self.taps, 5) and self.size > 1 and self.degree in _POINTS


class Maps(NamedTuple):
    """Each has a row for each point."""

    data: Matrix
    filter: Matrix
    results: Matrix


def _dense(taps: int, size: int) -> Maps:
    if taps == 1:
        identity = tuple(map(tuple, np.eye(size).tolist()))
        return Maps(identity, ((1.0,),) * size, identity)
    points = _POINTS[size + taps - 1]
    others = [[other for other in points if other != point] for point in points]
    scales = [1 / float(np.prod([point - other for other in rest])) for point, rest in zip(points, others)]

    def powers(count: int, factors: Sequence[float]) -> Matrix:
        finite = [tuple(factor * point**power for power in range(count)) for point, factor in zip(points, factors)]
        return (*finite, (0.0,) * (count - 1) + (1.0,))

    data = (*[(*polyfromroots(rest).tolist(), 0.0) for rest in others], tuple(polyfromroots(points).tolist()))
    return Maps(data, powers(taps, scales), powers(size, [1] * len(points)))


@cache
def maps(axis: Axis) -> Maps:
    phases = [_dense(ceil_div(axis.taps - phase, axis.stride), axis.size) for phase in range(axis.stride)]

    def interleaved(matrices: Sequence[Matrix], length: int) -> Matrix:
        return tuple(
            tuple(row[at // axis.stride] if at % axis.stride == phase else 0.0 for at in range(length))
            for phase, matrix in enumerate(matrices)
            for row in matrix
        )

    data, filters, results = zip(*phases)
    return Maps(interleaved(data, axis.points), interleaved(filters, axis.taps), sum(results, ()))


def transposed(matrix: Matrix) -> Matrix:
    return tuple(zip(*matrix))


@cache
def _mirrored(lines: Matrix) -> list[tuple[int, int]]:
    """List disjoint pairs of lines that differ only in signs, as opposite points give."""
    pairs: list[tuple[int, int]] = []
    for i, j in combinations(range(len(lines)), 2):
        is_free = not any(i in pair or j in pair for pair in pairs)
        if (
            is_free
            and lines[i] != lines[j]
            and all(isclose(abs(a), abs(b), abs_tol=1e-12) for a, b in zip(lines[i], lines[j]))
        ):
            pairs.append((i, j))
    return pairs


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


Read = Callable[[int, Reg], Reg]
"""Maps a place on a box's first axis, and a row-major position among its other axes, to a vector."""


def transform(builder: Builder, matrices: Sequence[Matrix], read: Read, write: Callable[[Reg, int, Reg], None]) -> None:
    """Multiply each axis of a box of vectors by its matrix. `write(line, at, value)` gets a place on the last axis."""
    lines, rest, source, like = 1, prod(len(matrix[0]) for matrix in matrices), None, None
    for number, matrix in enumerate(matrices):
        count, rest, target = len(matrix[0]), rest // len(matrix[0]), None
        with _turns(builder, lines) as line, _turns(builder, rest) as inner:
            if source and like:
                start = source.offset(line * (count * rest), like.type).offset(inner, like.type)
                vector = [
                    builder.load(start.offset(at * rest, like.type), like.scalar, like.lanes) for at in range(count)
                ]
            else:
                vector = [read(at, inner) for at in range(count)]
            like = vector[0]
            if number < len(matrices) - 1:
                target = builder.allocate(like.type, lines * len(matrix) * rest)
            for at, value in enumerate(_times(matrix, vector)):
                if target:
                    start = target.offset(line * (len(matrix) * rest), like.type).offset(inner, like.type)
                    builder.store(start.offset(at * rest, like.type), value)
                else:
                    write(line, at, value)
        lines, source = lines * len(matrix), target


@contextmanager
def _turns(builder: Builder, count: int) -> Iterator[Reg]:
    if count == 1:
        yield builder.const(0)
    else:
        with builder.loop(0, count) as loop:
            yield loop.index
