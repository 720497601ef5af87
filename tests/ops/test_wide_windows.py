"""Pools whose windows lie mostly in the padding."""

import random

import numpy as np
import pytest

import mindspore as ms
from mindspore import Tensor, nn, ops
from sporeling.base.settings import settings
from sporeling.lib import geometry, pooling
from tests.harness import assert_close, noise
from tests.ops.windows import avg_pool, max_pool, sliding

HUGE = 2**32


def _geometry(draw, most_dilation):
    """Return an extent and the settings of windows that each hold a cell."""
    while True:
        extent, kernel, dilation = draw.randint(1, 6), draw.randint(2, 60), draw.randint(1, most_dilation)
        span, stride, ceil = (kernel - 1) * dilation + 1, draw.choice([1, 2, 7, 23]), draw.random() < 0.5
        before, after = draw.randrange(span), draw.randrange(span)
        axis = sliding(extent, kernel, stride, before, after, dilation, ceil)
        if span > 30 and 0 < len(axis) < 9 and all(any(0 <= at < extent for at in window) for window in axis):
            return extent, axis, geometry.sliding("pool", 1, kernel, stride, "pad", (before, after), dilation, ceil)


@pytest.mark.parametrize("seed", range(60))
def test_values_and_gradients_are_those_of_the_whole_window(seed, monkeypatch):
    if seed % 3 == 0:
        monkeypatch.setattr(settings, "tiny", -1)
    draw = random.Random(seed)
    extent, axis, windows = _geometry(draw, 9)
    x = noise(1, 2, extent, seed=seed)
    values, indices = max_pool(x, [axis])
    assert_close(pooling.max_pool_with_indices(Tensor(x), windows), [values, indices])
    chosen = (indices[..., None] == np.arange(extent)).sum(-2, dtype=np.float32)
    assert_close(ms.grad(lambda x: pooling.max_pool(x, windows))(Tensor(x)), chosen)
    extent, axis, windows = _geometry(draw, 1)
    x, padding_counts = noise(1, 2, extent, seed=seed), seed % 2 == 0
    assert_close(pooling.avg_pool(Tensor(x), windows, padding_counts), avg_pool(x, [axis], padding_counts))
    slopes = avg_pool(np.eye(extent, dtype=np.float32), [axis], padding_counts).sum(1)
    assert_close(ms.grad(lambda x: pooling.avg_pool(x, windows, padding_counts))(Tensor(x)), np.tile(slopes, (1, 2, 1)))


@pytest.mark.parametrize("rank", [1, 2, 3])
def test_a_huge_window_takes_no_longer_than_its_input(rank, mode):
    x, axes = noise(1, 2, *[5] * rank), tuple(range(2, 2 + rank))
    largest, total = x.max(axes, keepdims=True), x.sum(axes, keepdims=True)
    maximum, mean = getattr(nn, f"MaxPool{rank}d"), getattr(nn, f"AvgPool{rank}d")
    assert_close(maximum(HUGE, 2, "same")(Tensor(x)), np.tile(largest, [3] * rank))
    assert_close(ms.grad(maximum(HUGE, HUGE, "pad", HUGE // 2))(Tensor(x)), (x == largest).astype(np.float32))
    assert_close(ms.grad(maximum(3, 1, "pad", HUGE, HUGE))(Tensor(x)), np.ones_like(x))
    assert_close(mean(HUGE, HUGE, "pad", HUGE // 2)(Tensor(x)) * float(HUGE**rank), total)


def test_a_huge_stride_splits_the_input_where_its_windows_do():
    x = noise(1, 1, 5)
    halves = np.stack([x[..., :2].max(-1), x[..., 2:].max(-1)], -1)
    windows = geometry.sliding("pool", 1, HUGE, HUGE, "pad", (HUGE - 2, HUGE - 1))
    assert_close(pooling.max_pool(Tensor(x), windows), halves)


def test_taps_that_step_over_the_input_find_nothing():
    assert ops.max_pool2d(ops.ones((1, 1, 2, 2)), 2, 1, HUGE // 2, HUGE).tolist() == [[[[-np.inf] * 2] * 2]]
