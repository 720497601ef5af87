"""Random numbers. Each element is a hash of a key and its position, so it is the same however it is computed."""

from __future__ import annotations

import math
import os
import threading
from collections.abc import Iterable
from contextlib import AbstractContextManager, nullcontext
from functools import cache
from typing import Any

import numpy as np

from sporeling.base import check, dtypes
from sporeling.base.dtypes import INEXACT, DType
from sporeling.base.shapes import Shape
from sporeling.lib import elementary
from sporeling.lib.creation import as_tensor, astype, copy, iota, scalar
from sporeling.lib.logic import where
from sporeling.lib.tensor import TensorBase
from sporeling.lib.types import T
from sporeling.prims.indexing import Require
from sporeling.runtime import exchange, mutation, residence
from sporeling.runtime.composite import composite
from sporeling.runtime.literals import scalar_tensor

_GOLDEN = 0x9E3779B97F4A7C15
"""The step of the SplitMix64 sequence (Steele, Lea and Flood, 2014), which the keys are drawn from."""


_DIGITS = {dtypes.float64: 53, dtypes.float32: 24, dtypes.float16: 11, dtypes.bfloat16: 8}

Seed = int | tuple[int, ...] | None


def _hashed(seed: Seed) -> np.ndarray[Any, Any]:
    return np.random.SeedSequence(seed).generate_state(1, np.uint64).reshape(())


def key_of(seed: Seed) -> Any:
    """Return the one key that `seed` stands for."""
    return as_tensor(_hashed(seed))


class _Counter(TensorBase):
    _is_state = True


_drawing = threading.RLock()
"""Keeps two threads from taking one key."""


def _after_fork() -> None:
    """A forked child has neither the thread that holds the lock, nor a state that lies on a GPU."""
    global _drawing
    _drawing = threading.RLock()
    if residence.gpu_of(default.state._data):
        exchange.hold(default.state, _hashed(default.start))


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)


def turn(written: Iterable[object]) -> AbstractContextManager[object]:
    """Return what compiled code must hold while it writes to these tensors, in case one is a generator's state."""
    return _drawing if _Counter in map(type, written) else nullcontext()


class Generator:
    """A stream of keys. Its state is a tensor, so a compiled function draws afresh on every call."""

    def __init__(self, seed: Seed = None) -> None:
        self.state = object.__new__(_Counter)
        self.start = int(_hashed(seed))
        exchange.hold(self.state, np.array(self.start, np.uint64))

    def seed(self, seed: Seed) -> None:
        """Restart from `seed`, or with None from the system's entropy."""
        self.start = int(_hashed(seed))
        mutation.write(self.state, as_tensor(np.array(self.start, np.uint64)))

    def next_key(self) -> Any:
        """Return a uint64 scalar for one draw of any size."""
        with _drawing:
            key = self.state + _GOLDEN
            mutation.write(self.state, key)
        return key

    def __reduce__(self) -> str | tuple[Any, ...]:
        # Copies of a network go on sharing the global stream, so that they draw differently and obey `set_seed`.
        return "default" if self is default else (_resumed, (int(self.state),))


def _resumed(state: int) -> Generator:
    generator = Generator(0)
    exchange.hold(generator.state, np.array(state, np.uint64))
    return generator


default = Generator()


def _scramble(key: T) -> T:
    key = (key ^ (key >> 30)) * 0xBF58476D1CE4E5B9
    key = (key ^ (key >> 27)) * 0x94D049BB133111EB
    return key ^ (key >> 31)


def _mix(x: T) -> T:
    """The "lowbias32" permutation of Chris Wellons, which is in the public domain."""
    x = (x ^ (x >> 16)) * 0x7FEB352D
    x = (x ^ (x >> 15)) * 0x846CA68B
    return x ^ (x >> 16)


def bits(key: T, shape: Shape, stream: int = 0) -> T:
    """Return uniform uint32 values. Streams of one key are independent."""
    size, secret = math.prod(shape), _scramble(_scramble(key) + stream)
    low, high = astype(secret, dtypes.uint32), astype(secret >> 32, dtypes.uint32)
    position: T = iota((size,), 0, dtypes.uint32 if size <= 2**32 else dtypes.uint64).reshaped(shape)
    if size > 2**32:
        position, high = astype(position, dtypes.uint32), high + _mix(astype(position >> 32, dtypes.uint32))
    return _mix(_mix(position ^ low) + high)


@composite()
def uniform(key: T, shape: Shape, dtype: DType = dtypes.float32, stream: int = 0) -> T:
    """Draw from [0, 1), on a grid that `dtype` holds exactly."""
    check.dtype("rand", "dtype", dtype, dtypes.FLOATS)
    if dtype is dtypes.float64:
        high, low = [astype(bits(key, shape, 2 * stream + half), dtypes.int64) for half in (0, 1)]
        return astype((high << 21) | (low >> 11), dtype) * 2.0**-53
    digits = _DIGITS[dtype]
    whole = astype(bits(key, shape, 2 * stream) >> (32 - digits), dtypes.int32)
    return astype(astype(whole, dtypes.float32) * 2.0**-digits, dtype)


@composite()
def normal(key: T, shape: Shape, dtype: DType = dtypes.float32) -> T:
    """Draw from the standard normal distribution, by the Box-Muller transform."""
    check.dtype("randn", "dtype", dtype, dtypes.FLOATS)
    radius, angle = [uniform(key, shape, dtypes.widened(dtype), stream) for stream in (0, 1)]
    return astype(elementary.sqrt(-2 * elementary.log(1 - radius)) * elementary.cos(2 * math.pi * angle), dtype)


def whole_numbers(dtype: DType) -> int:
    """Return the number up to which an ordered dtype holds every whole number."""
    return 1 << _DIGITS[dtype] if dtype.is_float else int(dtypes.extremes(dtype)[1])


@composite()
def _integers(key: T, shape: Shape, low: T, span: T, dtype: DType) -> T:
    check.dtype("randint", "dtype", dtype, dtypes.ORDERED)
    upper, lower = [astype(bits(key, shape, half), dtypes.uint64) for half in (0, 1)]
    return astype(astype(((upper << 32) | lower) % span, dtypes.int64) + low, dtype)


@composite(accepts=dtypes.INTEGERS)
def _integers_between(low: T, high: T, key: T, shape: Shape, dtype: DType) -> T:
    first, limit = [scalar("randint", "each bound", bound, dtypes.int64) for bound in (low, high)]
    first = Require(ValueError, "For 'randint', 'low' must be less than 'high', but got a 'low' of {}.")(
        first, first < limit
    )
    return _integers(key, shape, first, astype(limit - first, dtypes.uint64), dtype)


@cache
def _range_of(dtype: DType) -> tuple[float, float]:
    return dtypes.extremes(dtypes.int64 if dtype.is_float or dtype.is_complex else dtype)


def integers(key: T, shape: Shape, low: int | T, high: int | T, dtype: DType = dtypes.int64) -> T:
    """Draw integers from `[low, high)`."""
    if isinstance(low, TensorBase) or isinstance(high, TensorBase):
        return _integers_between(as_tensor(low), as_tensor(high), key, shape, dtype)
    first, limit = check.integer("randint", "low", low), check.integer("randint", "high", high)
    least, most = _range_of(dtype)
    if not least <= first < limit <= most + 1 or limit - first >= 2**64:
        raise ValueError(
            f"For 'randint', 'low' must be less than 'high', and {dtype} must hold the range, but got {low} and {high}."
        )
    return _integers(key, shape, scalar_tensor(first, dtypes.int64), scalar_tensor(limit - first, dtypes.uint64), dtype)


def keep_mask(key: T, shape: Shape, p: float) -> T:
    """Return booleans that are false with probability `p`."""
    return astype(bits(key, shape) >> 2, dtypes.int32) >= round(p * 2**30)


@composite(accepts=INEXACT, widen=True)
def _dropout(input: T, key: T, p: float, shape: Shape) -> T:
    return where(keep_mask(key, shape, p), input * (1 / (1 - p) if p < 1 else 0), 0)


def dropout(input: T, p: float = 0.5, generator: Generator = default, shape: Shape | None = None) -> T:
    """Zero elements with probability `p` and scale the rest to keep the mean. The mask has `shape`, and broadcasts."""
    share = check.number("dropout", "p", p, 0, 1)
    return _dropout(input, generator.next_key(), share, shape or input.shape) if share else copy(input)
