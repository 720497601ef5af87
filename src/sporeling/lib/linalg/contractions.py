"""Products that are matrix products in disguise, and the outer, Kronecker and cross products."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from math import prod
from typing import Protocol

from sporeling.base import check, shapes
from sporeling.base.dtypes import NUMBERS, DType
from sporeling.lib import diagonals, joining, logic, reductions, views
from sporeling.lib.linalg.matrices import conjugated, offsets, require_matrices
from sporeling.lib.products import matmul
from sporeling.lib.types import Scalar, T
from sporeling.runtime.composite import composite
from sporeling.runtime.core import TensorCore


def contract(a: T, b: T, summed_a: Sequence[int], summed_b: Sequence[int], batch: int = 0) -> T:
    """Sum products over pairs of axes. The result has the first `batch` axes, then the rest of `a`, then of `b`."""
    kept_a, kept_b = [
        [axis for axis in range(batch, x.ndim) if axis not in summed] for x, summed in ((a, summed_a), (b, summed_b))
    ]
    rows, columns = [a.shape[axis] for axis in kept_a], [b.shape[axis] for axis in kept_b]
    depth, leading = prod(a.shape[axis] for axis in summed_a), a.shape[:batch]
    left = views.permute(a, [*range(batch), *kept_a, *summed_a]).reshaped((*leading, prod(rows), depth))
    right = views.permute(b, [*range(batch), *summed_b, *kept_b]).reshaped((*leading, depth, prod(columns)))
    return (left * right if depth == 1 else matmul(left, right)).reshaped((*leading, *rows, *columns))


def _checked_contract(op: str, a: T, b: T, axes_a: object, axes_b: object, batch: int = 0) -> T:
    check.same_dtype(op, input=a.dtype, other=b.dtype)
    summed_a, summed_b = check.axes(op, "axes", axes_a, a.ndim), check.axes(op, "axes", axes_b, b.ndim)
    lengths = [b.shape[axis] for axis in summed_b]
    # Compat: `tensor_dot` also takes lengths that agree in reverse, and pairs the elements in the order listed.
    if [a.shape[axis] for axis in summed_a] not in (lengths, lengths[::-1] if op == "tensor_dot" else lengths):
        raise ValueError(
            f"For '{op}', axes {summed_a} of shape {a.shape} must be as long as axes {summed_b} of shape {b.shape}."
        )
    return contract(a, b, summed_a, summed_b, batch)


@composite(accepts=NUMBERS)
def tensor_dot(x1: T, x2: T, axes: int | Sequence[int | Sequence[int]]) -> T:
    """Sum products over a pair of lists of axes, or over the last `axes` axes of `x1` and the first of `x2`."""
    if not isinstance(axes, tuple | list):
        count = check.integer("tensor_dot", "axes", axes, 0)
        if count > min(x1.ndim, x2.ndim):
            raise ValueError(f"For 'tensor_dot', 'axes' must fit shapes {x1.shape} and {x2.shape}, but got {axes}.")
        axes = list(range(-count, 0)), list(range(count))
    if len(axes) != 2:
        raise ValueError(f"For 'tensor_dot', 'axes' must be an int or a pair, but got {axes}.")
    return _checked_contract("tensor_dot", x1, x2, axes[0], axes[1])


@composite(accepts=NUMBERS)
def dot(input: T, other: T) -> T:
    """Sum products over the last axis of `input` and the last but one, or only, axis of `other`."""
    if not (input.ndim and other.ndim):
        return input * other
    return _checked_contract("dot", input, other, -1, max(other.ndim - 2, 0))


@composite(accepts=NUMBERS)
def inner(input: T, other: T) -> T:
    """Sum products over the last axes of both."""
    return _checked_contract("inner", input, other, -1, -1) if input.ndim and other.ndim else input * other


@composite(accepts=NUMBERS)
def batch_dot(x1: T, x2: T, axes: int | Sequence[int] | None = None) -> T:
    """Like `dot` on each pair of entries along the first axis, or over the given axes. Numbers come as a column."""
    if min(x1.ndim, x2.ndim) < 2 or len(x1) != len(x2):
        raise ValueError(
            f"For 'batch_dot', the inputs must have 2 or more dimensions and the same first one, but got shapes"
            f" {x1.shape} and {x2.shape}."
        )
    pair = (-1, max(x2.ndim - 2, 1)) if axes is None else check.per_axis("batch_dot", "axes", axes, 2, -64)
    if not all(check.axis("batch_dot", "axes", axis, x.ndim) for axis, x in zip(pair, (x1, x2))):
        raise ValueError(f"For 'batch_dot', 'axes' must not name the batch axis, but got {axes}.")
    product = _checked_contract("batch_dot", x1, x2, pair[0], pair[1], 1)
    return views.expand_dims(product, 1) if product.ndim == 1 else product


class Product(Protocol):
    def __call__(self, input: T, other: T) -> T: ...


@functools.cache
def product_of(op: str, ranks: tuple[int, int] | None, transpose_a: bool = False, transpose_b: bool = False) -> Product:
    """Return `matmul` for operands that must have so many axes, or for None at least two.

    The settings are bound, since an operator that takes only tensors is the quickest to call.
    """

    def multiply(input: T, other: T) -> T:
        for name, x, rank in zip(("input", "other"), (input, other), ranks or (0, 0)):
            if ranks:
                check.rank(op, name, x.shape, rank)
            else:
                require_matrices(op, name, x)
        return matmul(input, other, transpose_a, transpose_b)

    multiply.__name__ = op
    return composite(accepts=NUMBERS)(multiply)


@composite(accepts=NUMBERS, promote=("x", "y"), widen=True)
def vecdot(x: T, y: T, *, axis: int = -1) -> T:
    """Sum `conj(x) * y` along an axis, after broadcasting."""
    return reductions.sum(conjugated(x) * y, check.integer("vecdot", "axis", axis), dtype=x.dtype)


@composite(accepts=NUMBERS)
def vdot(input: T, other: T) -> T:
    """Return the dot product of two vectors, of which the first is conjugated."""
    return product_of("vdot", (1, 1))(conjugated(input), other)


@composite(promote=("input", "vec2"))
def outer(input: T, vec2: T) -> T:
    """Return the matrix of all products of two vectors' elements."""
    check.rank("outer", "input", input.shape, 1)
    check.rank("outer", "vec2", vec2.shape, 1)
    return views.expand_dims(input, 1) * vec2


@composite(promote=("input", "other"))
def kron(input: T, other: T) -> T:
    """Return the Kronecker product: a block `element * other` for each element of `input`."""
    rank = max(input.ndim, other.ndim)
    blocks, cells = [(1,) * (rank - x.ndim) + x.shape for x in (input, other)]
    left = input.reshaped(tuple([n for extent in blocks for n in (extent, 1)]))
    right = other.reshaped(tuple([n for extent in cells for n in (1, extent)]))
    return (left * right).reshaped(tuple([a * b for a, b in zip(blocks, cells)]))


@composite(accepts=NUMBERS, promote=("input", "other"), widen=True)
def cross(input: T, other: T, dim: int | None = None) -> T:
    """Return the cross products of the vectors along `dim`, by default the first axis of length 3."""
    shape = shapes.broadcast(input.shape, other.shape, op="cross")
    axis = (*shape, 3).index(3) if dim is None else check.axis("cross", "dim", dim, len(shape))
    from_end = axis - len(shape)
    if not from_end or any(x.ndim < -from_end or x.shape[from_end] != 3 for x in (input, other)):
        raise ValueError(
            f"For 'cross', the inputs must have length 3 along 'dim', but got shapes {input.shape} and {other.shape}"
            f" with dim {dim}."
        )
    a, b = views.split(input, 1, from_end), views.split(other, 1, from_end)
    return joining.concat([a[i] * b[j] - a[j] * b[i] for i, j in ((1, 2), (2, 0), (0, 1))], axis)


_RANKS = {
    "addmm": (2, 2),
    "addmv": (2, 1),
}


@composite(widen=True)
def add_product(op: str, input: T, left: T, right: T, beta: T | Scalar = 1, alpha: T | Scalar = 1) -> T:
    """Return `beta * input + alpha * product`, for the product that `op` stands for. A `beta` of 0 hides NaN too."""
    for name, factor in (("beta", beta), ("alpha", alpha)):
        if not isinstance(factor, TensorCore | int | float | complex):
            check.number(op, name, factor)
    if op == "addbmm":
        check.rank(op, "batch1", left.shape, 3)
        check.rank(op, "batch2", right.shape, 3)
        product = _checked_contract(op, left, right, (0, 2), (0, 1))
    else:
        product = outer(left, right) if op == "addr" else product_of(op, _RANKS.get(op))(left, right)
    shape = shapes.broadcast(input.shape, product.shape, op=op)
    if not isinstance(beta, TensorCore) and beta == 0:
        return views.broadcast_to(product * alpha, shape)
    return input * beta + product * alpha


@composite()
def trace(input: T, offset: int = 0, axis1: int = 0, axis2: int = 1, dtype: DType | None = None) -> T:
    """Add up a diagonal of the matrices in two axes: a positive `offset` is above the main one."""
    return reductions.sum(diagonals.diagonal(input, offset, axis1, axis2), -1, dtype=dtype)


@composite()
def trace_gradient(grad: T, shape: tuple[int, ...]) -> T:
    """Return a matrix of `shape` with `grad` all along its main diagonal."""
    check.rank("TraceGrad", "x_shape", shape, 2)
    spread = views.broadcast_to(views.reshape(grad, ()), shape)
    return logic.where(logic.equal(offsets(spread), 0), spread, False)


@composite(accepts=NUMBERS, promote=("a", "b"), widen=True)
def cross_of_any(a: T, b: T, axis: int) -> T:
    """Like `cross` on last axes of length 2 or 3, with the result along `axis`. Two plane vectors give a number."""
    if not {a.shape[-1], b.shape[-1]} <= {2, 3}:
        raise ValueError(f"For 'cross', the vectors must have length 2 or 3, but got {a.shape[-1]} and {b.shape[-1]}.")
    left, right = [joining.pad_constant(x, [(0, 3 - x.shape[-1])]) for x in (a, b)]
    product = cross(left, right, -1)
    return product[..., 2] if a.shape[-1] == b.shape[-1] == 2 else views.moveaxis(product, -1, axis)
