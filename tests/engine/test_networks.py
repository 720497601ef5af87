"""Random convolutional networks and their gradients, with the schedules for large tensors applied to small ones."""

import numpy as np
import pytest

from mindspore import ops
from sporeling.backends.cpu import generate, winograd_plan
from sporeling.backends.host.interpreter import Interpreter
from sporeling.compiler import homes
from sporeling.lib import convolution, geometry, normalization, pooling
from tests.engine.guards import run_guarded
from tests.engine.test_kernels import Draw, request_for, seeds, with_gradients


def _layer(draw, channels, weights):
    """Return a function of an image and all weights, and its channels. Its own weight is added to `weights`."""
    kind, position = draw.pick(["conv"] * 4 + ["depthwise", "norm", "pool", "pad", "residual", "join"]), len(weights)
    if kind in ("residual", "join"):
        weights.append(draw.array((channels, channels, 3, 3)) / channels)
        same = geometry.sliding("conv", 2, 3, 1, "same", 0, draw.pick([1, 1, 2]))
        merge = ops.add if kind == "residual" else lambda a, b: ops.concat([a, b], 1)
        layer = lambda x, w: ops.tanh(merge(x, convolution.conv(x, w[position], None, same, 1)))  # noqa: E731
        return layer, channels * (1 if kind == "residual" else 2)
    if kind == "norm":
        return lambda x, w: ops.tanh(normalization.standardize(x, (0, 2, 3), None, None, 0.1)[0]), channels
    if kind == "pool":
        return lambda x, w: pooling.avg_pool(x, geometry.sliding("pool", 2, 3, 1, "same")), channels
    if kind == "pad":
        margins = draw.between(0, 2, 4)
        return lambda x, w: ops.pad(x, margins, value=0.5), channels
    taps, groups = draw.pick([1, 3, 3, 4, 5, 7, (1, 3), (3, 2)]), channels if kind == "depthwise" else 1
    filters = channels if groups > 1 else draw.pick([2, 6, 16, 24, 35])
    weights.append(draw.array((filters, channels // groups, *np.broadcast_to(taps, 2))))
    weights[-1] = weights[-1] / np.float32(weights[-1][0].size ** 0.5)
    windows = geometry.sliding("conv", 2, taps, draw.pick([1, 1, 2, (1, 2)]), "same")
    return lambda x, w: ops.tanh(convolution.conv(x, w[position], None, windows, groups) + 0.25), filters


@pytest.fixture
def _eager_schedules(monkeypatch):
    monkeypatch.setattr(homes, "_LEAST_FRAMED", 1)
    monkeypatch.setattr(homes, "_LEAST_REPLACED", 1)
    monkeypatch.setattr(winograd_plan, "_LEAST_WORK", 1)
    monkeypatch.setattr(winograd_plan, "_LEAST_DEPTH", 1)
    monkeypatch.setattr(generate, "recall", lambda kernel, specialized, options, write: write())


@pytest.mark.cpu
@pytest.mark.usefixtures("_eager_schedules")
@seeds(8)
def test_random_networks(seed, specialized):
    draw, weights, layers = Draw(seed), [], []
    channels = draw.pick([3, 3, 8, 16, 24])
    image = draw.array((draw.between(1, 3), channels, *draw.between(7, 26, 2)))
    for _ in range(draw.between(2, 5)):
        layer, channels = _layer(draw, channels, weights)
        layers.append(layer)

    def network(x, *given):
        for layer in layers:
            x = layer(x, given)
        return x

    arrays, both = [image, *weights], with_gradients(network, 1 + len(weights))
    wide = [array.astype(np.float64) for array in arrays]
    results = run_guarded(request_for(both, arrays), arrays, specialized, seed % 4 < 2)
    for actual, exact in zip(results, Interpreter(request_for(both, wide))(*wide), strict=True):
        assert np.abs(actual - exact).max() < 1e-4 * max(np.abs(exact).max(), 1)
