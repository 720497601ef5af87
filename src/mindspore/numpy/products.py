"""Products of arrays, and norms. Operands of different dtypes are promoted."""

from __future__ import annotations

from collections.abc import Sequence
from string import ascii_letters

from mindspore.common.tensor import Tensor
from mindspore.numpy._conversion import ArrayLike, DTypeLike, array_of, arrays_of, cast, dtype_of
from sporeling.base import check
from sporeling.lib import products, views
from sporeling.lib.linalg import contractions, einsum, norms, powers
from sporeling.lib.types import Axes


def matmul(x1: ArrayLike, x2: ArrayLike, dtype: DTypeLike = None) -> Tensor:
    """Multiply matrices, broadcasting over leading axes."""
    a, b = arrays_of([x1, x2])
    return cast(products.matmul(a, b), dtype)


def dot(a: ArrayLike, b: ArrayLike) -> Tensor:
    """Sum products over the last axis of `a` and the last but one, or only, axis of `b`."""
    return contractions.dot(*arrays_of([a, b]))


def inner(a: ArrayLike, b: ArrayLike) -> Tensor:
    """Sum products over the last axes of both."""
    return contractions.inner(*arrays_of([a, b]))


def outer(a: ArrayLike, b: ArrayLike) -> Tensor:
    """Return the matrix of all products of two arrays' elements."""
    return contractions.outer(views.flatten(array_of(a)), views.flatten(array_of(b)))


def tensordot(a: ArrayLike, b: ArrayLike, axes: int | Sequence[int | Sequence[int]] = 2) -> Tensor:
    """Sum products over a pair of lists of axes, or over the last `axes` axes of `a` and the first of `b`."""
    first, second = arrays_of([a, b])
    return contractions.tensor_dot(first, second, axes)


def kron(a: ArrayLike, b: ArrayLike) -> Tensor:
    """Return the Kronecker product."""
    return contractions.kron(array_of(a), array_of(b))


def cross(
    a: ArrayLike, b: ArrayLike, axisa: int = -1, axisb: int = -1, axisc: int = -1, axis: int | None = None
) -> Tensor:
    """Return the cross products of vectors of length 2 or 3. `axis` stands for all three others."""
    axisa, axisb, axisc = (axisa, axisb, axisc) if axis is None else (axis, axis, axis)
    return contractions.cross_of_any(
        views.moveaxis(array_of(a), axisa, -1), views.moveaxis(array_of(b), axisb, -1), axisc
    )


def multi_dot(arrays: Sequence[ArrayLike]) -> Tensor:
    """Multiply a chain of matrices, small products first. The first and the last may be vectors."""
    factors = arrays_of(arrays)
    count = check.integer("multi_dot", "len(arrays)", len(factors), 2)
    if count == 2:
        return dot(*factors)
    if count >= len(ascii_letters):
        return multi_dot([multi_dot(factors[: count // 2]), multi_dot(factors[count // 2 :])])
    for left, right in zip(factors, factors[1:]):  # noqa: RUF007
        check.shape("multi_dot", "the next matrix's rows", right.shape[:1], left.shape[-1:])
    terms = [ascii_letters[position : position + 2] for position in range(count)]
    terms[0], terms[-1] = terms[0][-factors[0].ndim :], terms[-1][: factors[-1].ndim]
    return einsum.einsum(f"{','.join(terms)}->{terms[0][:-1]}{terms[-1][1:]}", factors)


def matrix_power(a: ArrayLike, n: int) -> Tensor:
    """Multiply each square matrix by itself `n` times."""
    return powers.matrix_power(array_of(a), n)


def trace(a: ArrayLike, offset: int = 0, axis1: int = 0, axis2: int = 1, dtype: DTypeLike = None) -> Tensor:
    """Add up a diagonal of the matrices in two axes."""
    return contractions.trace(array_of(a), offset, axis1, axis2, None if dtype is None else dtype_of("trace", dtype))


def norm(x: ArrayLike, ord: norms.Order = None, axis: Axes = None, keepdims: bool = False) -> Tensor:
    """Return a matrix norm over two axes, and a vector norm over any other number. By default it is Euclidean."""
    return norms.norm(array_of(x), ord, axis, keepdims)
