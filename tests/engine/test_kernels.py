"""Generated kernels against the NumPy twins, over random shapes, strides and tails."""

from dataclasses import replace

import numpy as np
import pytest

import mindspore as ms
from mindspore import Tensor, nn, ops
from sporeling import backends
from sporeling.backends import devices
from sporeling.backends.cpu import target
from sporeling.backends.cpu.program import Program
from sporeling.backends.cuda.arrays import DeviceArray, span
from sporeling.backends.host.interpreter import Interpreter
from sporeling.base import dtypes, trees
from sporeling.compiler.layout import Request
from sporeling.compiler.simplify import simplify
from sporeling.lib import (
    arithmetic,
    convolution,
    creation,
    gathering,
    geometry,
    joining,
    pooling,
    random as draws,
    reductions,
)
from sporeling.prims.products import widened
from sporeling.runtime.core import Layout
from sporeling.runtime.trace import to_graph
from tests.engine.guards import run_guarded
from tests.harness import assert_close

EXTENTS = (1, 2, 3, 5, 8, 13, 16, 17, 33, 40, 70)


class Draw:
    def __init__(self, seed):
        self.random = np.random.default_rng(seed)

    def pick(self, options):
        return options[self.random.integers(len(options))]

    def between(self, low, high, count=None):
        return (
            int(self.random.integers(low, high + 1))
            if count is None
            else tuple(self.between(low, high) for _ in range(count))
        )

    def shape(self, rank, most=20000):
        shape = tuple(self.pick(EXTENTS) for _ in range(rank))
        return shape if np.prod(shape) <= most else self.shape(rank, most)

    def array(self, shape, dtype=dtypes.float32):
        """Return random values in a random order of axes, sometimes with gaps or backwards."""
        order = self.random.permutation(len(shape)) if self.pick([0, 1]) else np.arange(len(shape))
        steps = [self.pick([1, 1, 1, 1, 1, 2, -1]) for _ in shape]
        values = self.random.standard_normal([shape[axis] * abs(step) for axis, step in zip(order, steps)])
        values = values > 0 if dtype is dtypes.bool_ else values if dtype.is_float else (values * 20).astype(np.int64)
        spaced = np.asarray(values).astype(dtype.numpy)[(*[slice(None, None, step) for step in steps], ...)]
        return spaced.transpose(np.argsort(order))


@pytest.fixture(autouse=True)
def _vector_width(request, monkeypatch):
    """Every third seed gets the vectors and tiles of AVX-512, and every third those of NEON, whatever runs them."""
    vector_bytes = [None, 64, 16][request.getfixturevalue("seed") % 3 if "seed" in request.fixturenames else 0]
    if vector_bytes:
        machine = replace(target.current(), vector_bytes=vector_bytes, registers=32)
        monkeypatch.setattr(target, "current", lambda: machine)


def request_for(function, arrays):
    layouts = [Layout.of_array(array) for array in arrays]
    graph, _ = to_graph(function, [layout.spec for layout in layouts])
    return Request(simplify(graph, widened), tuple(layout.strides for layout in layouts))


def run_on_gpu(function, arrays, specialized, is_shifted=False):
    """With `is_shifted`, the inputs start one element into their memory."""
    layouts, target, inputs = [Layout.of_array(array) for array in arrays], devices.target(), []
    for array, layout in zip(arrays, layouts):
        (start, nbytes), shift = span(layout.spec, layout.strides), array.itemsize * is_shifted
        with target.gpu:
            block = target.gpu.pool.take(shift + nbytes)
            target.gpu.transfers.upload(block.address + shift, array.ctypes.data + start, nbytes)
        inputs.append(DeviceArray(target.gpu, block, block.address + shift - start, layout.spec, layout.strides))
    request = Request(to_graph(function, [x.spec for x in layouts])[0], tuple(x.strides for x in layouts))
    return [result.to_host() for result in backends.build(request, specialized, target)(*inputs)]


def agree(function, arrays, specialized, tolerance=None):
    request = request_for(function, arrays)
    expected = Interpreter(request)(*arrays)
    if devices.current() == "GPU":
        for given, is_shifted in (arrays, True), ([np.array(array) for array in arrays], False):
            assert_close(run_on_gpu(function, given, specialized, is_shifted), expected, tolerance)
        return
    assert_close(Program(request, specialized)(*arrays), expected, tolerance)
    for at_end in (False, True):
        assert_close(run_guarded(request, arrays, specialized, at_end), expected, tolerance)


def with_gradients(function, count):
    def both(*inputs):
        result = trees.leaves(function(*inputs), Tensor)[0]
        return function(*inputs), ms.grad(
            lambda *x: trees.leaves(function(*x), Tensor)[0] * ops.stop_gradient(result), tuple(range(count))
        )(*inputs)

    return both


def seeds(count):
    def decorate(test):
        return pytest.mark.parametrize(("seed", "specialized"), [(seed, seed % 2 == 0) for seed in range(count)])(test)

    return decorate


@seeds(24)
def test_elementwise_chains_with_broadcasts(seed, specialized):
    draw = Draw(seed)
    shape, dtype = draw.shape(draw.between(0, 4)), draw.pick(sorted(dtypes.REAL, key=str))
    other = tuple(draw.pick([n, n, 1]) for n in shape[draw.between(0, 1) :])

    def chain(a, b):
        mixed = ops.where(a > b, a * b + 3, ops.maximum(a - b, b))
        return (
            mixed,
            abs(mixed).astype(ms.float32) / 2,
            a // ops.maximum(abs(b), 1),
            (a != b) & (a <= 1),
            arithmetic.sign(b),
        )

    agree(chain, [draw.array(shape, dtype), draw.array(other, dtype)], specialized)


@pytest.mark.parametrize("source", sorted(dtypes.ORDERED, key=str), ids=str)
def test_casts(source):
    values = abs(Draw(0).array((37,), dtypes.float64) * 30).astype(source.numpy)
    agree(lambda x: [creation.astype(x, target) for target in sorted(dtypes.ORDERED, key=str)], [values], True, 0)


@pytest.mark.parametrize(
    "name", ["exp", "expm1", "log", "log1p", "tanh", "erf", "sin", "cos", "tan", "log2", "log10", "exp2"]
)
def test_elementary_functions_are_accurate_to_a_few_units(name):
    sizes = np.concatenate([np.geomspace(1e-44, 3e38, 20000), np.linspace(0, 110, 40000), [np.inf, np.nan]])
    x = np.concatenate([sizes, -sizes]).astype(np.float32)
    with np.errstate(all="ignore"):
        expected = getattr(ops, name)(Tensor(x.astype(np.float64))).asnumpy().astype(np.float32)
    np.testing.assert_allclose(getattr(ops, name)(Tensor(x)).asnumpy(), expected, rtol=4e-7, atol=3e-45)


@seeds(40)
def test_reductions(seed, specialized):
    draw = Draw(seed)
    shape = (
        draw.shape(draw.between(1, 4), 200000)
        if seed % 5
        else draw.pick([(70001,), (3, 40003), (1203, 19), (9, 300, 7)])
    )
    axes = tuple(draw.random.choice(len(shape), draw.between(1, len(shape)), replace=False).tolist())
    dtype = draw.pick([dtypes.float32, dtypes.float32, dtypes.float64, dtypes.int32, dtypes.float16])
    x = draw.array(shape, dtype)
    if dtype.is_float and seed % 3 == 0:
        x[tuple(draw.between(0, n - 1) for n in shape)] = np.nan

    def reduce(x):
        extremes = reductions.amax(x, axes), reductions.amin(x, axes, True), reductions.extreme(x, "argmax", axes[0])
        return x.sum(axes), extremes, x.argmin(axes[0]), (x > 2).any(axes), x - x.mean(axes, True)

    agree(reduce, [x], specialized, 2e-4 if dtype is dtypes.float32 else None)


@seeds(12)
def test_softmax_and_norms(seed, specialized):
    draw = Draw(seed)
    shape = (*draw.shape(draw.between(1, 2), 1000), draw.pick(EXTENTS[3:]))
    axis, norm = draw.between(0, len(shape) - 1), nn.LayerNorm(shape[-1:], gamma_init="normal")
    agree(
        with_gradients(lambda x: ops.softmax(x, axis) + norm(x) + ops.log_softmax(x), 1),
        [draw.array(shape)],
        specialized,
        2e-4,
    )


@seeds(24)
def test_slices_pads_and_joins(seed, specialized):
    draw = Draw(seed)
    shape = draw.shape(draw.between(1, 3))
    key = tuple(slice(draw.pick([None, 1, -2]), None, draw.pick([1, 1, 2, 3, 5, -1, -2])) for _ in shape)
    margins, axis = [draw.between(0, 3, 2) for _ in shape], draw.between(0, len(shape) - 1)

    def move(x):
        joined = ops.concat([x * 2, x.narrow(axis, 0, 1), x], axis)
        return joining.pad_constant(joined[key], margins, 7).T.reshape(-1) + 1

    agree(with_gradients(move, 1), [draw.array(shape)], specialized)


@seeds(16)
def test_gather_and_scatter(seed, specialized):
    draw = Draw(seed)
    shape = draw.shape(draw.between(1, 3))
    axis, combine = draw.between(0, len(shape) - 1), draw.pick([None, "add", "max"])
    line = draw.random.integers(-shape[axis], shape[axis], draw.shape(2, 60))
    cells = draw.random.integers(0, shape[axis], shape).astype(np.int32)

    def pick(x, line, cells):
        moved = gathering.scatter_elements(x, axis, cells, gathering.gather_elements(x, axis, cells) * 2 + x, combine)
        return ops.gather(moved, line, axis)

    agree(with_gradients(pick, 1), [draw.array(shape), line, cells], specialized)


@seeds(32)
def test_matmul(seed, specialized):
    draw = Draw(seed)
    rows, depth, columns = [draw.pick((*EXTENTS, 130, 301)) for _ in range(3)] if seed % 8 else (19, 4503, 77)
    batch, dtype = (
        draw.between(1, 3, draw.between(0, 2)),
        draw.pick([dtypes.float32] * 3 + [dtypes.float64, dtypes.int32]),
    )
    shapes = (*batch, rows, depth), (*draw.pick([batch, ()]), depth, columns), (columns,)
    agree(with_gradients(lambda a, b, bias: a @ b + bias, 3), [draw.array(s, dtype) for s in shapes], specialized, 1e-4)


@pytest.mark.cpu
@seeds(32)
def test_few_rows_by_a_transposed_matrix(seed, specialized):
    draw = Draw(seed)
    rows, depth, columns = (
        draw.pick([2, 8, 13, 31, 64]),
        draw.pick([64, 131, 2500]),
        draw.pick([256, 257, 1024, 1030, 4104]),
    )
    batch, dtype = draw.pick([(), (), (2,)]), draw.pick([dtypes.float32, dtypes.float32, dtypes.float64])
    shapes = (*batch, rows, depth), (*batch, columns, depth), (columns,)
    arrays = [np.ascontiguousarray(draw.array(shape, dtype)) for shape in shapes]
    agree(lambda a, b, bias: a @ b.swapaxes(-1, -2) + bias, arrays, specialized, 1e-4)


def _sliding(draw, rank, most_taps=4):
    kernel, stride, dilation = draw.between(1, most_taps, rank), draw.between(1, 3, rank), draw.pick([1, 1, 2])
    padding = [draw.between(0, (taps - 1) * dilation) for taps in kernel for _ in range(2)]
    extents = [(taps - 1) * dilation + draw.between(1, [60, 22, 7][rank - 1]) for taps in kernel]
    return (kernel, stride, "pad", padding, dilation), extents


@seeds(48)
def test_convolution(seed, specialized):
    draw = Draw(seed)
    rank, groups = draw.between(1, 3), draw.pick([1, 1, 1, 2, 9, 24])
    settings, extents = _sliding(draw, rank, 3 if rank == 3 else 4)
    depth, width = [draw.pick([1, 1, 2] if groups > 2 else [1, 3, 8, 17, 24]) for _ in range(2)]
    windows = geometry.sliding("conv", rank, *settings)
    shapes = (draw.between(1, 3), depth * groups, *extents), (width * groups, depth, *settings[0]), (width * groups,)
    layer = with_gradients(lambda x, weight, bias: convolution.conv(x, weight, bias, windows, groups), 3)
    agree(layer, [draw.array(shape) for shape in shapes], specialized, 1e-4)


@seeds(16)
def test_convolution_of_few_filters_or_one_tap(seed, specialized):
    draw, (channels, filters) = Draw(seed), [(1, 6), (3, 12), (37, 1), (20, 3), (2, 40), (19, 33)][seed // 2 % 6]
    rank, taps = draw.between(1, 2), 1 if channels == 19 else draw.pick([1, 3, 3, 5])
    windows = geometry.sliding("conv", rank, taps, 1, "pad", draw.between(0, taps // 2), draw.pick([1, 1, 2]))
    extents = draw.between(16, 40, 2) if rank == 2 else (draw.between(250, 300),)
    x = np.moveaxis(draw.random.standard_normal((2, *extents, channels), np.float32), -1, 1)
    layer = with_gradients(lambda x, weight, bias: ops.tanh(convolution.conv(x, weight / 8, bias, windows, 1)), 3)
    arrays = [
        np.array(x, order=draw.pick("KCC")),
        draw.array((filters, channels, *(taps,) * rank)),
        draw.array((filters,)),
    ]
    agree(layer, arrays, specialized, 1e-4)


@seeds(6)
def test_results_that_share_memory(seed, specialized):
    """These are large enough to be computed into their paddings, and over operands that are spent."""
    draw = Draw(seed)
    channels, (height, width) = draw.pick([16, 24, 21]), draw.between(40, 50, 2)
    pads = [geometry.sliding("conv", 2, 3, 1, "pad", draw.between(0, 2, 4)) for _ in range(2)]

    def block(x, first, second):
        y = ops.tanh(convolution.conv(x, first / 4, None, geometry.sliding("conv", 2, 1, 1, "valid"), 1))
        near, far = [convolution.conv(y, second, None, windows, channels) for windows in pads]
        return ops.sin(near - near.mean((0, 2, 3), True)) * ops.pad(y, (1, 2, 3, 0), value=2.0).mean() + far.mean()

    shapes = (5, channels, height, width), (channels, channels, 1, 1), (channels, 1, 3, 3)
    arrays = [draw.array(shape) for shape in shapes]
    arrays[0] = np.moveaxis(np.moveaxis(arrays[0], 1, -1).copy(), -1, 1)
    agree(with_gradients(block, 3), arrays, specialized, 1e-3)


@seeds(12)
def test_windows_that_step_by_three_or_four(seed, specialized):
    draw = Draw(seed)
    windows = geometry.sliding("pool", 1, draw.between(2, 7), draw.pick([3, 4, 4]), "valid")
    x = draw.random.standard_normal((2, 3, draw.between(200, 700))).astype(draw.pick([np.float32, np.float64]))
    agree(lambda x: (pooling.max_pool(x, windows), pooling.avg_pool(x, windows), x[..., 1::4] * 2), [x], specialized)


@seeds(8)
def test_very_short_rows(seed, specialized):
    draw = Draw(seed)
    x = draw.array((draw.between(64, 300), draw.between(2, 4)))
    agree(with_gradients(lambda x: ops.log_softmax(x) + ops.tanh(x).prod(1, True), 1), [x], specialized)
    agree(lambda x: ops.exp(ops.where(x > 2, np.nan, x)).amax(1), [x], specialized)


@seeds(8)
def test_gradients_of_neighbouring_slices(seed, specialized):
    draw = Draw(seed)
    sizes = [draw.pick([3, 8, 8, 17]) for _ in range(draw.between(2, 5))]
    order = draw.random.permutation(len(sizes))[: len(sizes) - seed % 3 // 2]

    def gates(x):
        parts = ops.split(x, sizes, -1)
        return sum(ops.tanh(parts[at] * (1.0 + int(at))).sum(-1) for at in order)

    agree(with_gradients(gates, 1), [draw.array((draw.between(1, 70), sum(sizes)))], specialized)


@seeds(16)
def test_depthwise_convolution(seed, specialized):
    draw = Draw(seed)
    rank, groups, taps, stride = (
        draw.pick([1, 2, 2, 2]),
        draw.pick([5, 16, 43]),
        draw.pick([3, 3, 5, 7]),
        draw.pick([1, 1, 2]),
    )
    windows = geometry.sliding("conv", rank, taps, stride, "pad", draw.between(0, taps // 2), 1)
    x = draw.random.standard_normal((2, *draw.between(taps, 27, rank), groups), np.float32)
    x = np.array(np.moveaxis(x, -1, 1), order=draw.pick("KC"))
    layer = with_gradients(lambda x, weight: ops.relu(convolution.conv(x, weight, None, windows, groups)), 2)
    agree(layer, [x, draw.array((groups * draw.pick([1, 1, 2]), 1, *(taps,) * rank))], specialized, 1e-4)


@seeds(48)
def test_pooling(seed, specialized):
    draw = Draw(seed)
    rank = draw.between(1, 3)
    settings, extents = _sliding(draw, rank, draw.pick([3, 3, 7]) if rank < 3 else 3)
    windows = geometry.sliding("pool", rank, *settings, ceil_mode=draw.pick([False, True]))
    if seed % 4 == 3:
        windows = geometry.adaptive("pool", rank, draw.between(1, 9, rank))
    x = np.round(draw.array((draw.between(1, 2), draw.pick([1, 3, 16, 19]), *extents)) * 2)
    agree(lambda x: pooling.max_pool_with_indices(ops.where(x > 4, np.nan, x), windows), [x], specialized)
    pools = with_gradients(lambda x: ops.maximum(pooling.max_pool(x, windows), -9) + pooling.avg_pool(x, windows), 1)
    agree(pools, [x], specialized)


@seeds(2)
def test_random_numbers(seed, specialized):
    key = np.array(12345, np.uint64)
    agree(lambda key: (draws.uniform(key, (7, 45)), draws.integers(key, (50,), -3, 9)), [key], specialized, 0)


WINOGRAD = [  # Taps, strides and dilation, then the least and the most channels.
    ((3, 3), 1, 1, 16, 150),
    ((3, 3), 1, 1, 16, 64),
    ((3, 3, 3), 1, 1, 16, 40),
    ((3, 3), 2, 1, 60, 130),
    ((7, 7), 2, 1, 3, 4),
    ((5, 5), 1, 1, 12, 50),
    ((3,), 1, 1, 64, 150),
    ((11, 11), 4, 1, 3, 3),
    ((4, 4), 2, 1, 30, 70),
    ((2, 5), (1, 2), 1, 30, 70),
    ((3, 3), 1, 2, 16, 64),
    ((3, 3), 1, (1, 3), 24, 64),
    ((3,), 1, 4, 64, 100),
    ((3, 5, 5), (1, 2, 2), 1, 3, 3),
    ((1, 4), 1, 1, 40, 90),
]


@pytest.mark.cpu
@seeds(len(WINOGRAD) + 2)
def test_winograd_convolution(seed, specialized):
    draw, (taps, stride, dilation, *bounds) = Draw(seed), WINOGRAD[seed % len(WINOGRAD)]
    rank, channels, filters = len(taps), draw.between(*bounds), draw.pick([21, 40, 64, 100])
    extents = [draw.between(count + 2, 4 * count + 11) for count in taps]
    cells = np.prod(np.ceil(np.divide(extents, stride)))
    batch = 1 + int((1 << 25) // (channels * filters * np.prod(taps) * cells))
    windows, groups = geometry.sliding("conv", rank, taps, stride, "same", 0, dilation), 1 + (seed % 12 == 1)
    x = np.moveaxis(draw.random.standard_normal((batch, *extents, channels * groups), np.float32), -1, 1)
    arrays = [x, draw.array((filters * groups, channels, *taps)), draw.array((filters * groups,))]
    layer = with_gradients(lambda x, weight, bias: convolution.conv(x, weight, bias, windows, groups), 3)
    # Double precision takes the direct route.
    expected = trees.leaves(layer(*[Tensor(array.astype(np.float64)) for array in arrays]), Tensor)
    for actual, exact in zip(
        run_guarded(request_for(layer, arrays), arrays, specialized, seed % 4 < 2), expected, strict=True
    ):
        error = np.abs(actual - exact.asnumpy()).max() / np.abs(exact.asnumpy()).max()
        assert error < 1e-5


@pytest.mark.parametrize(("function", "reference"), [(ops.pow, np.power), (ops.fmod, np.fmod), (ops.remainder, np.mod)])
def test_powers_and_remainders_at_the_extremes(function, reference):
    sizes = np.float32(
        [0, 0.5, 1, 2, 3, 10, 1.0000001, np.inf, np.nan, *np.geomspace(1e-44, 3e38, 40), *np.linspace(0.1, 40, 40)]
    )
    a, b = np.meshgrid(*[np.concatenate([sizes, -sizes])] * 2)
    with np.errstate(all="ignore"):
        expected = reference(a.astype(np.float64), b).astype(np.float32)
    actual = function(Tensor(a), Tensor(b)).asnumpy()
    np.testing.assert_allclose(actual, expected, rtol=3e-7 if function is ops.pow else 0, atol=3e-45)
    assert (np.signbit(actual) == np.signbit(expected))[~np.isnan(expected)].all()


def test_exact_powers_are_exact():
    exponents = np.resize(np.arange(11, dtype=np.float32), 3000)
    for base, logarithm in ((2, ops.log2), (10, ops.log10)):
        assert_close(logarithm(Tensor(base**exponents)), exponents, 0)
    for base in (2, 3, 10):
        assert_close(ops.pow(float(base), Tensor(exponents)), base**exponents, 0)


@seeds(12)
def test_running_totals(seed, specialized):
    draw = Draw(seed)
    shape, dtype = draw.shape(draw.between(1, 3)), draw.pick([dtypes.float32, dtypes.float64, dtypes.int32])
    axis = draw.between(0, len(shape) - 1)
    agree(
        with_gradients(lambda x: ops.cumsum(x * 2, axis) + ops.cumprod(x, axis), 1),
        [draw.array(shape, dtype)],
        specialized,
    )


@pytest.mark.parametrize("specialized", [False, True])
@pytest.mark.parametrize("rows", [257, 561, 1100])
def test_a_long_sum_of_a_column_against_a_row(rows, specialized):
    column, row = Draw(0).array((rows, 1)), Draw(1).array((1, 33))
    agree(lambda a, b: ops.where(a < b, a, b).sum(0), [column, row], specialized)
    agree(lambda a, b: reductions.amax(a * b, 0), [column, row], specialized)


@pytest.mark.parametrize("shape", [(40, 100, 3), (9, 3000, 2)], ids=str)
def test_a_variance_over_long_rows_with_gaps(shape):
    x = Draw(0).random.standard_normal((*shape[:2], 8), np.float32)[..., : shape[2]]
    agree(lambda x: ((x - x.mean((1, 2), True)) ** 2).sum((1, 2)), [x], True, 1e-4)


@pytest.mark.parametrize("bad", [70000, -70001, -(2**63)])
def test_one_bad_index_among_many_is_named_and_changes_nothing(bad, mode):
    table, rows = ms.Parameter(np.arange(70000, dtype=np.float32)), np.arange(70000)[::-1].copy()
    turn = lambda rows: ops.assign(table, ops.gather(table, rows, 0))  # noqa: E731
    mode.run(turn, Tensor(rows))
    with pytest.raises(IndexError, match=str(bad)):
        mode.run(turn, Tensor(np.where(rows == 123, bad, rows)))
    assert_close(table, rows.astype(np.float32), 0)


@pytest.mark.parametrize("specialized", [False, True])
@pytest.mark.parametrize("shape", [(40003, 3), (131075, 2), (66000, 5)], ids=str)
def test_long_reductions_of_narrow_reversed_views(shape, specialized):
    x = np.round(Draw(0).random.standard_normal(shape, np.float32))[::-1]
    agree(lambda x: (x.sum(), reductions.amax(x - 9)), [x], specialized, 0)
