"""New arrays."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from mindspore._arguments import plain, renamed, unpacked
from mindspore._paths import offer
from mindspore.common.tensor import Tensor
from mindspore.numpy._conversion import ArrayLike, DTypeLike, array_of, dtype_of, sequence
from mindspore.ops import _drawing
from mindspore.ops._single import only
from sporeling.base import check, dtypes, promotion
from sporeling.lib import creation, diagonals, random, tapers, views
from sporeling.lib.numeric import polynomials, sampled

__getattr__ = offer(__name__, "mindspore.numpy.grids", "mindspore.numpy.padding")

_Shape = int | Sequence[int] | Tensor


def array(obj: ArrayLike, dtype: DTypeLike = None, copy: bool = True, ndmin: int = 0) -> Tensor:
    """Return `obj` as a tensor with at least `ndmin` axes. A tensor is copied unless `copy` is off."""
    x = array_of(obj, dtype)
    check.number("array", "ndmin", check.integer("array", "ndmin", ndmin), high=32)
    x = creation.copy(x) if check.boolean("array", "copy", copy) and x is obj else x
    return x if x.ndim >= ndmin else views.reshape(x, (1,) * (ndmin - x.ndim) + x.shape)


def asarray(a: ArrayLike, dtype: DTypeLike = None) -> Tensor:
    """Return `a` as a tensor, without a copy if it is one."""
    return array_of(a, dtype)


def asfarray(a: ArrayLike, dtype: DTypeLike = dtypes.float32) -> Tensor:
    """Like `asarray`, with float32 in place of a dtype that is not a float."""
    return array_of(a, promotion.inexact(dtype_of("asfarray", dtype)))


def copy(a: ArrayLike) -> Tensor:
    """Return a tensor with the same value and memory of its own."""
    return array(a)


def full(shape: _Shape, fill_value: ArrayLike, dtype: DTypeLike = None) -> Tensor:
    """Return `fill_value`, broadcast to `shape`."""
    if isinstance(fill_value, int | float):
        return creation.full(
            sequence(shape), fill_value, array_of(fill_value).dtype if dtype is None else dtype_of("full", dtype)
        )
    return creation.copy(
        views.broadcast_to(array_of(fill_value, dtype), check.integers("full", "shape", sequence(shape), 0))
    )


def zeros(shape: _Shape, dtype: DTypeLike = dtypes.float32) -> Tensor:
    """Return zeros."""
    return full(shape, 0, dtype_of("zeros", dtype))


def ones(shape: _Shape, dtype: DTypeLike = dtypes.float32) -> Tensor:
    """Return ones."""
    return full(shape, 1, dtype_of("ones", dtype))


def full_like(a: ArrayLike, fill_value: ArrayLike, dtype: DTypeLike = None, shape: _Shape | None = None) -> Tensor:
    """Like `full`, by default with the shape and the dtype of `a`."""
    model = array_of(a)
    return full(model.shape if shape is None else shape, fill_value, dtype_of("full_like", dtype, model.dtype))


def zeros_like(a: ArrayLike, dtype: DTypeLike = None, shape: _Shape | None = None) -> Tensor:
    """Return zeros, by default with the shape and the dtype of `a`."""
    return full_like(a, 0, dtype, shape)


def ones_like(a: ArrayLike, dtype: DTypeLike = None, shape: _Shape | None = None) -> Tensor:
    """Return ones, by default with the shape and the dtype of `a`."""
    return full_like(a, 1, dtype, shape)


empty = zeros
empty_like = renamed(prototype="a")(zeros_like)


def arange(
    start: float | Tensor,
    stop: float | Tensor | None = None,
    step: float | Tensor | None = None,
    dtype: DTypeLike = None,
) -> Tensor:
    """Count from `start` up to but without `stop`, or from 0 up to `start`."""
    given = *((0, start) if stop is None else (start, stop)), 1 if step is None else step
    first, last, stride = [only(x.item() if isinstance(x, np.generic) else x) for x in given]
    for name, value in (("start", first), ("stop", last), ("step", stride)):
        check.number("arange", name, value)
    default = array_of([first, last, stride]).dtype
    return creation.arange(first, last, stride, dtype_of("arange", dtype, default))


def _exact(x: ArrayLike) -> Tensor:
    return x if isinstance(x, Tensor) else array_of(x, dtypes.complex128 if isinstance(x, complex) else dtypes.float64)


def linspace(
    start: ArrayLike,
    stop: ArrayLike,
    num: int = 50,
    endpoint: bool = True,
    retstep: bool = False,
    dtype: DTypeLike = None,
    axis: int = 0,
) -> Tensor | tuple[Tensor, Tensor]:
    """Return `num` evenly spaced values, and with `retstep` also their spacing."""
    pair = sampled.linspace(_exact(start), _exact(stop), plain(num), endpoint, dtype_of("linspace", dtype), axis)
    return pair if retstep else pair[0]


def logspace(
    start: ArrayLike,
    stop: ArrayLike,
    num: int = 50,
    endpoint: bool = True,
    base: float = 10.0,
    dtype: DTypeLike = None,
    axis: int = 0,
) -> Tensor:
    """Return `base` to the powers that `linspace` gives."""
    return sampled.logspace(
        _exact(start), _exact(stop), plain(num), endpoint, _exact(base), dtype_of("logspace", dtype), axis
    )


def geomspace(
    start: ArrayLike, stop: ArrayLike, num: int = 50, endpoint: bool = True, dtype: DTypeLike = None, axis: int = 0
) -> Tensor:
    """Return `num` values, each the same multiple of the one before."""
    return sampled.geomspace(_exact(start), _exact(stop), plain(num), endpoint, dtype_of("geomspace", dtype), axis)


def _draw(op: str, sampler: Callable[..., Tensor], shape: tuple[Any, ...], dtype: DTypeLike) -> Tensor:
    wanted = _drawing.real_dtype(op, dtype_of(op, dtype))
    return sampler(random.default.next_key(), _drawing.extents(op, unpacked(shape)) or (1,), wanted)


def rand(*shape: _Shape, dtype: DTypeLike = dtypes.float32) -> Tensor:
    """Draw uniformly from [0, 1). Without a shape, the result is a vector of one."""
    return _draw("rand", random.uniform, shape, dtype)


def randn(*shape: _Shape, dtype: DTypeLike = dtypes.float32) -> Tensor:
    """Draw from the standard normal distribution. Without a shape, the result is a vector of one."""
    return _draw("randn", random.normal, shape, dtype)


def randint(
    minval: int, maxval: int | None = None, shape: _Shape | None = None, dtype: DTypeLike = dtypes.int32
) -> Tensor:
    """Draw integers from `[minval, maxval)`, or from `[0, minval)`. Without a shape, the result is a vector of one."""
    low, high = (0, minval) if maxval is None else (minval, maxval)
    wanted = dtype_of("randint", dtype, dtypes.int32)
    if not wanted.is_integer:
        raise ValueError(f"For 'randint', 'dtype' must be an integer type, but got {wanted}.")
    extents = (1,) if shape is None else check.integers("randint", "shape", sequence(shape), 0)
    drawn: Tensor = random.integers(random.default.next_key(), extents, plain(low), plain(high), wanted)
    return drawn


def eye(N: int, M: int | None = None, k: int = 0, dtype: DTypeLike = dtypes.float32) -> Tensor:
    """Return a matrix with ones on diagonal `k`, and zeros elsewhere."""
    return diagonals.eye(plain(N), plain(N if M is None else M), dtype_of("eye", dtype), check.integer("eye", "k", k))


def identity(n: int, dtype: DTypeLike = dtypes.float32) -> Tensor:
    """Return the identity matrix."""
    return eye(n, dtype=dtype)


def tri(N: int, M: int | None = None, k: int = 0, dtype: DTypeLike = dtypes.float32) -> Tensor:
    """Return a matrix with ones on and below diagonal `k`, and zeros above."""
    return tril(ones((N, N if M is None else M), dtype), k)


def _as_matrices(m: ArrayLike) -> Tensor:
    x = array_of(m)
    return views.broadcast_to(x, x.shape * 2) if x.ndim == 1 else x


def tril(m: ArrayLike, k: int = 0) -> Tensor:
    """Zero what lies above diagonal `k`. A vector stands for each row of a square matrix."""
    return diagonals.tril(_as_matrices(m), k)


def triu(m: ArrayLike, k: int = 0) -> Tensor:
    """Zero what lies below diagonal `k`. A vector stands for each row of a square matrix."""
    return diagonals.triu(_as_matrices(m), k)


def diag(v: ArrayLike, k: int = 0) -> Tensor:
    """Return the matrix that has a vector on diagonal `k`, or that diagonal of a matrix."""
    return diagonals.diag(array_of(v), k)


def diagflat(v: ArrayLike, k: int = 0) -> Tensor:
    """Return the matrix that has all elements of `v` on diagonal `k`."""
    return diagonals.diagflat(array_of(v), k)


def diagonal(a: ArrayLike, offset: int = 0, axis1: int = 0, axis2: int = 1) -> Tensor:
    """Replace two axes by a last one that holds a diagonal of theirs."""
    return diagonals.diagonal(array_of(a), offset, axis1, axis2)


def vander(x: ArrayLike, N: int | None = None, increasing: bool = False) -> Tensor:
    """Return a row for each element of a vector, with its first `N` powers."""
    vector = array_of(x)
    return polynomials.vander(
        vector, vector.size if N is None else N, check.boolean("vander", "increasing", increasing)
    )


def _window(op: str, profile: tapers.Profile, M: int) -> Tensor:
    return tapers.window(op, profile, max(check.integer(op, "M", M), 0), False, dtypes.float32)


def bartlett(M: int) -> Tensor:
    """Return a triangular window."""
    return _window("bartlett", tapers.bartlett, M)


def blackman(M: int) -> Tensor:
    """Return a Blackman window."""
    return _window("blackman", tapers.blackman, M)


def hamming(M: int) -> Tensor:
    """Return a Hamming window."""
    return _window("hamming", tapers.raised_cosine("hamming", 0.54, 0.46), M)


def hanning(M: int) -> Tensor:
    """Return a Hann window."""
    return _window("hanning", tapers.raised_cosine("hanning", 0.5, 0.5), M)
