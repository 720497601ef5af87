"""Adapters of linear algebra that serve as both functions and methods, and so cannot import `mindspore.ops`."""

from __future__ import annotations

from typing import Any

from mindspore._arguments import renamed
from sporeling.base import check
from sporeling.lib import creation
from sporeling.lib.linalg import contractions, factorizations, norms, solvers, spectra
from sporeling.lib.types import Scalar, T
from sporeling.runtime.composite import fused


@fused
def norm(
    A: T,
    ord: Any = None,
    dim: Any = None,
    keepdim: bool = False,
    *,
    dtype: Any = None,
    axis: Any = None,
    p: float | None = None,
    keep_dims: bool | None = None,
    epsilon: float | None = None,
) -> T:
    """Return `matrix_norm` over two axes and `vector_norm` over any other number. By default it is Euclidean.

    The last four keywords select the form of MindSpore 1.x, `norm(x, axis, p)`, which is always a vector norm.
    """
    if axis is None and p is None and keep_dims is None and epsilon is None:
        return norms.norm(A, ord, dim, keepdim, dtype=dtype)
    if axis is None:
        axis, ord = (dim, None) if ord is None else (ord, dim)
    order = next(given for given in (p, ord, 2) if given is not None)
    length = norms.lp_norm(A, axis, order, bool(keep_dims or keepdim), 1e-12 if epsilon is None else epsilon)
    return length if dtype is None else creation.as_tensor(length, dtype)


def mm(input: T, mat2: T) -> T:
    """Multiply two matrices."""
    return contractions.product_of("mm", (2, 2))(input, mat2)


def mv(mat: T, vec: T) -> T:
    """Multiply a matrix by a vector."""
    return contractions.product_of("mv", (2, 1))(mat, vec)


@renamed(input="input_x")
def bmm(input_x: T, mat2: T) -> T:
    """Multiply stacks of matrices."""
    return contractions.product_of("bmm", None)(input_x, mat2)


def addmm(input: T, mat1: T, mat2: T, *, beta: Scalar = 1, alpha: Scalar = 1) -> T:
    """Return `beta * input + alpha * mm(mat1, mat2)`."""
    return contractions.add_product("addmm", input, mat1, mat2, beta, alpha)


@renamed(x="input")
def addmv(input: T, mat: T, vec: T, beta: Scalar = 1, alpha: Scalar = 1) -> T:
    """Return `beta * input + alpha * mv(mat, vec)`."""
    return contractions.add_product("addmv", input, mat, vec, beta, alpha)


def addr(x: T, vec1: T, vec2: T, beta: Scalar = 1, alpha: Scalar = 1) -> T:
    """Return `beta * x + alpha * outer(vec1, vec2)`."""
    return contractions.add_product("addr", x, vec1, vec2, beta, alpha)


def baddbmm(input: T, batch1: T, batch2: T, beta: Scalar = 1, alpha: Scalar = 1) -> T:
    """Return `beta * input + alpha * bmm(batch1, batch2)`."""
    return contractions.add_product("baddbmm", input, batch1, batch2, beta, alpha)


def addbmm(input: T, batch1: T, batch2: T, *, beta: Scalar = 1, alpha: Scalar = 1) -> T:
    """Return `beta * input + alpha * bmm(batch1, batch2).sum(0)`."""
    return contractions.add_product("addbmm", input, batch1, batch2, beta, alpha)


@renamed(a="input")
def svd(input: T, full_matrices: bool = False, compute_uv: bool = True) -> tuple[T, T, T] | T:
    """Return `s`, `U` and `V` such that `U * s @ V.H` is `input`, or without `compute_uv` only `s`."""
    check.boolean("svd", "full_matrices", full_matrices)
    if check.boolean("svd", "compute_uv", compute_uv):
        return spectra.svd(input, full_matrices)
    return spectra.singular_values(input)


def lstsq(input: T, A: T) -> T:
    """Return the shortest `x` for which `input @ x` is closest to `A`, a matrix or a vector."""
    return solvers.on_columns("lstsq", lambda rhs: spectra.lstsq(input, rhs), input, A)


def lu_solve(b: T, LU_data: T, LU_pivots: T) -> T:
    """Solve a system, given the LU factorization of its matrix with pivots that count from 1."""
    return factorizations.lu_solve(b, LU_data, LU_pivots, 1)


def orientation(op: str, trans: int | str) -> str:
    """Read SciPy's `trans`: 0 or "N", 1 or "T", 2 or "C"."""
    if isinstance(trans, str):
        return check.choice(op, "trans", trans, ("N", "T", "C"))
    return "NTC"[int(check.number(op, "trans", check.integer(op, "trans", trans), 0, 2))]
