"""Reinforcement learning: discounted returns, and replay by priority or from a reservoir."""

from __future__ import annotations

from collections.abc import Sequence

from sporeling.base import check, dtypes
from sporeling.base.dtypes import FLOATS
from sporeling.lib import arithmetic, cumulative, gathering, logic, random, reductions, scanning, sorting
from sporeling.lib.creation import astype, iota
from sporeling.lib.types import T
from sporeling.prims.indexing import Require
from sporeling.runtime.composite import composite


def _discount(state: Sequence[T], rows: Sequence[T], shared: Sequence[T]) -> tuple[list[T], list[T]]:
    reward, factor = rows
    total = reward + factor * state[0]
    return [total], [total]


@composite(accepts=FLOATS, widen=True)
def discounted_return(reward: T, done: T, last_value: T, gamma: float) -> T:
    """Add to each reward along axis 0 `gamma` times the next return, unless its episode is `done`."""
    op = "DiscountedReturn"
    check.dtype(op, "done", done.dtype, dtypes.BOOL)
    check.shape(op, "done", done.shape, reward.shape[: max(done.ndim, 1)])
    check.shape(op, "last_state_value", last_value.shape, reward.shape[1:])
    if not len(reward):
        return reward
    factors = astype(~done, reward.dtype).reshaped(done.shape + (1,) * (reward.ndim - done.ndim)) * gamma
    return scanning.scan(_discount, [astype(last_value, reward.dtype)], [reward, factors], reverse=True)[1][0]


def _held(count: T) -> T:
    return Require(RuntimeError, "A replay buffer must hold a row before it is sampled.")(count, count > 0)


@composite()
def by_priority(key: T, priorities: T, count: T, size: int, beta: T) -> tuple[T, T]:
    """Draw a position from each of `size` equal shares of the first `count` priorities, and its importance weight."""
    slots: T = iota(priorities.shape, 0)
    is_held = slots < _held(count)
    running = cumulative.cumsum(logic.where(is_held, astype(priorities, dtypes.float64), 0), 0)
    shares: T = iota((size,), 0, dtypes.float64)
    masses = (shares + random.uniform(key, (size,), dtypes.float64)) / size * running[-1]
    positions = arithmetic.minimum(sorting.searchsorted(running, masses, True, dtypes.int64), count - 1)
    least = reductions.amin(logic.where(is_held, priorities, float("inf")))
    return positions, (gathering.take(priorities, positions) / least) ** -beta


@composite()
def evenly(key: T, count: T, size: int) -> T:
    """Draw `size` positions below `count`."""
    return astype(random.uniform(key, (size,), dtypes.float64) * _held(count), dtypes.int64)


@composite()
def reservoir_place(key: T, seen: T, capacity: int) -> T:
    """Return where the next row goes so that all rows are equally likely to be held. Past the end means nowhere."""
    return logic.where(seen < capacity, seen, evenly(key, seen + 1, 1))
