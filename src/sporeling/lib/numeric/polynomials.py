"""Polynomials, as vectors of coefficients with the highest power first, and sliding products of vectors."""

from __future__ import annotations

from sporeling.base import check, dtypes
from sporeling.base.bounded import affordable
from sporeling.lib import gathering, joining, reductions, views
from sporeling.lib.creation import astype, iota, zeros_like
from sporeling.lib.linalg.matrices import conjugated
from sporeling.lib.types import T
from sporeling.runtime.composite import composite


def _vector(op: str, name: str, x: T) -> T:
    check.rank(op, name, x.shape, 0, 1)
    return views.flatten(x)


@composite(promote=("a", "v"), widen=True)
def slide(op: str, a: T, v: T, mode: str) -> T:
    """Return the "convolve" or "correlate" products where the vectors overlap at all ("full"), or wholly ("valid").

    For "same", the result is the middle of the full one, as long as the longer vector.
    """
    a, v = _vector(op, "a", a), _vector(op, "v", v)
    if not (a.size and v.size):
        raise ValueError(f"For '{op}', the vectors must not be empty, but got shapes {a.shape} and {v.shape}.")
    if v.size > a.size:
        return slide(op, v, a, mode) if op == "convolve" else conjugated(slide(op, v, a, mode)[::-1])
    margins = {"full": (v.size - 1, v.size - 1), "same": (v.size // 2, (v.size - 1) // 2), "valid": (0, 0)}
    padded = joining.pad_constant(a, [margins[check.choice(op, "mode", mode, margins)]])
    starts: T = iota((padded.size - v.size + 1, v.size), 0)
    windows = gathering.pick(padded, starts + iota((1, v.size), 1), 0)
    return astype(reductions.sum(windows * (v[::-1] if op == "convolve" else conjugated(v)), 1), a.dtype)


@composite(promote=("a1", "a2"))
def add(op: str, a1: T, a2: T) -> T:
    """Return the sum for "polyadd", and the difference for "polysub"."""
    size = max(a1.size, a2.size)
    first, second = [joining.pad_constant(_vector(op, "a", x), [(size - x.size, 0)]) for x in (a1, a2)]
    return first + second if op == "polyadd" else first - second


@composite(promote=("p", "x"), widen=True)
def polyval(p: T, x: T) -> T:
    """Evaluate at each element of `x`, by Horner's rule."""
    total = zeros_like(x)
    for position, coefficient in enumerate(_vector("polyval", "p", p)):
        total = (total * x if position else total) + coefficient
    return total


@composite(widen=True)
def polyder(p: T, m: int) -> T:
    """Differentiate `m` times."""
    p = _vector("polyder", "p", p)
    for _ in range(min(check.integer("polyder", "m", m, 0), p.size)):
        p = p[:-1] * (p.size - 1 - astype(iota((p.size - 1,), 0), p.dtype))
    return p


@composite(promote=("p", "k"), inexact=True, widen=True)
def polyint(p: T, m: int, k: T) -> T:
    """Integrate `m` times, with the constants `k` in turn, or with the same one each time."""
    p, k = _vector("polyint", "p", p), _vector("polyint", "k", k)
    if k.size != 1 and k.size < check.integer("polyint", "m", m, 0):
        raise ValueError(f"For 'polyint', 'k' must hold 1 or {m} constants, but got {k.size}.")
    for turn in range(affordable("polyint", "m", m, 0)):
        p = joining.concat([p / (p.size - iota(p.shape, 0)), views.narrow(k, 0, turn % k.size, 1)])
    return p


@composite(accepts=dtypes.NUMBERS, widen=True)
def vander(x: T, count: int, increasing: bool) -> T:
    """Return a row for each element of a vector, with its first `count` powers."""
    check.rank("vander", "x", x.shape, 1)
    powers: T = iota((check.integer("vander", "N", count, 0),), 0)
    return views.expand_dims(x, 1) ** astype(powers if increasing else count - 1 - powers, x.dtype)
