"""Each GPU schedule and library call against the NumPy twins, on shapes that reach its branches."""

import numpy as np
import pytest

import mindspore as ms
from mindspore import Tensor, nn, ops
from sporeling.backends.cuda import plan
from sporeling.base import dtypes
from sporeling.lib import convolution, gathering, geometry, pooling, reductions
from sporeling.prims.pointwise import floor_div, mod
from tests.engine.test_kernels import Draw, agree, run_on_gpu, seeds, with_gradients
from tests.harness import assert_close, noise

pytestmark = pytest.mark.gpu
both = pytest.mark.parametrize("specialized", [False, True], ids=["eager", "graph"])
BFLOAT16 = dtypes.bfloat16.numpy


def channels_last(x):
    return np.moveaxis(np.ascontiguousarray(np.moveaxis(x, 1, -1)), -1, 1)


@both
@pytest.mark.parametrize("shape", [(), (1,), (1027,), (6, 520), (3, 5, 16), (524291,)], ids=str)
@pytest.mark.parametrize("dtype", [np.float32, np.float16, BFLOAT16, np.float64, np.int8])
def test_elementwise(shape, dtype, specialized):
    x, row = [np.asarray(noise(*extents, seed=1) * 4).astype(dtype) for extents in (shape, shape[-1:])]
    agree(lambda x, row: (x * row + 1, x > row), [x, row], specialized)


@both
@pytest.mark.parametrize(
    ("shape", "axes"),
    [
        ((1 << 17,), (0,)),
        ((100003,), (0,)),
        ((7, 3), (1,)),
        ((70, 24), (1,)),
        ((9, 4096), (1,)),
        ((5000, 64), (0,)),
        ((5000, 3), (0,)),
        ((5, 700), (0,)),
        ((6, 5, 1000), (0, 2)),
        ((3, 300, 40), (1,)),
    ],
    ids=str,
)
def test_reductions(shape, axes, specialized):
    def reduce(x):
        return (
            x.sum(axes),
            reductions.amax(x, axes),
            x.argmax(axes[0]),
            (x > 3).any(axes),
            x.astype(ms.float64).sum(axes),
        )

    agree(reduce, [np.round(noise(*shape) * 4) / 4], specialized, 1e-4)
    agree(
        lambda x: (x.astype(ms.int64).sum(axes), reductions.amin(x, axes)),
        [noise(*shape, dtype=np.float16)],
        specialized,
    )


@both
@pytest.mark.parametrize("shape", [(37, 3), (9, 64), (5, 1001), (3, 8192), (4, 100, 3)], ids=str)
def test_passes_over_a_row(shape, specialized):
    axes = tuple(range(1, len(shape)))
    rows = with_gradients(lambda x: ops.softmax(x) + (x - x.mean(axes, True)) / x.std(axes, 0, True), 1)
    agree(rows, [noise(*shape)], specialized, 2e-4)


@both
@pytest.mark.parametrize("dtype", [np.float32, np.float16, np.float64, np.bool_])
def test_transposes(dtype, specialized):
    x = noise(2, 45, 70, dtype=dtype, low=0, high=2)
    agree(
        lambda x, y: (ops.maximum(x, y.swapaxes(1, 2)), y.swapaxes(1, 2).reshape(-1)),
        [x, x.swapaxes(1, 2).copy()],
        specialized,
    )


@both
@pytest.mark.parametrize(("shape", "axis"), [((9001,), 0), ((5, 700), 1), ((700, 5), 0), ((3, 90, 70), 1)], ids=str)
def test_running_totals(shape, axis, specialized):
    agree(lambda x: (ops.cumsum(x, axis), ops.cumsum((x * 9).astype(ms.int32), axis)), [noise(*shape)], specialized)


@pytest.mark.parametrize("deterministic", ["OFF", "ON"])
@pytest.mark.parametrize("combine", [None, "add", "mul", "max", "min"])
@pytest.mark.parametrize("dtype", [np.float32, np.float16, BFLOAT16, np.float64, np.int64, np.uint32, np.int8])
def test_scatters_with_repeated_positions(dtype, combine, deterministic):
    ms.set_context(deterministic=deterministic)
    base, updates = [noise(rows, 12, low=1, high=3, dtype=np.int64).astype(dtype) for rows in (50, 150)]
    cells = noise(150, 12, low=0, high=50, dtype=np.int32)
    agree(lambda *given: gathering.scatter_elements(given[0], 0, *given[1:], combine), [base, cells, updates], True)


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
def test_floored_division_of_floats_is_exact(dtype):
    numbers = np.array([0, 0.1, 0.3, 1, 7, 6e4, np.finfo(dtype).max, np.inf, np.nan], dtype)
    a, b = np.meshgrid(*[np.concatenate([numbers, -numbers])] * 2)
    with np.errstate(all="ignore"):
        expected = np.divmod(a, b)
    for ours, theirs in zip(run_on_gpu(lambda a, b: (floor_div(a, b), mod(a, b)), [a, b], True), expected):
        if dtype == np.float64 or theirs is expected[0]:  # The other remainders come from a generated kernel.
            np.testing.assert_array_equal(ours, theirs)
            np.testing.assert_array_equal(np.signbit(ours[theirs == 0]), np.signbit(theirs[theirs == 0]))


@pytest.mark.filterwarnings("error")
def test_a_transform_of_a_slice_that_starts_anywhere():
    agree(lambda x: ops.rfft(x[1:]) * ops.Complex()(x[:5], x[4:]), [noise(9)], True)


def test_column_reductions_of_all_dtypes_fit_in_shared_memory():
    def totals(x):
        kinds = ms.float64, ms.int64, ms.float32, ms.int32, ms.int16, ms.int8
        return [reductions.amax(x.astype(kind), (0,)) for kind in kinds]

    agree(totals, [np.round(noise(64, 256) * 9).astype(np.float16)], True)


def test_deterministic_gives_equal_bits():
    ms.set_context(deterministic="ON")
    arrays = [noise(7, 33), noise(4000, low=0, high=7, dtype=np.int32), noise(4000, 33)]
    gradient = lambda table, rows, weights: ms.grad(lambda t: ops.gather(t, rows, 0) * weights)(table)  # noqa: E731
    assert len({run_on_gpu(gradient, arrays, specialized)[0].tobytes() for specialized in (True, False) * 2}) == 1


@both
@pytest.mark.parametrize("arrange", [np.array, channels_last])
def test_pools_and_batch_norm(arrange, specialized):
    windows, whole = geometry.sliding("pool", 2, 3, 2, "same"), geometry.adaptive("pool", 2, 1)

    def block(x):
        pooled = pooling.max_pool((x - x.mean((0, 2, 3), True)) / x.std((0, 2, 3), 0, True), windows)
        return pooled + pooling.avg_pool(x, whole) + pooling.max_pool(x, whole)

    agree(with_gradients(block, 1), [arrange(noise(3, 16, 20, 24))], specialized, 1e-4)


@pytest.fixture
def _always_libraries(monkeypatch):
    monkeypatch.setattr(plan, "SMALL_PRODUCT", 0)


FLOATS = [dtypes.float32, dtypes.float64, dtypes.float16, dtypes.bfloat16]


@pytest.mark.usefixtures("_always_libraries")
@seeds(24)
def test_cublas(seed, specialized):
    draw = Draw(seed)
    (rows, depth, columns), batch = draw.between(2, 19, 3), draw.between(1, 3, draw.between(0, 2))
    batches = [draw.pick([batch, batch, (), tuple(draw.pick([1, n]) for n in batch)]) for _ in range(2)]
    shapes = (*batches[0], rows, depth), (*batches[1], depth, columns)
    agree(with_gradients(ops.matmul, 2), [draw.array(shape, FLOATS[seed % 4]) for shape in shapes], specialized)


@pytest.mark.usefixtures("_always_libraries")
@seeds(48)
def test_cudnn(seed, specialized):
    draw = Draw(seed)
    rank, groups, dilation = draw.between(1, 3), draw.pick([1, 1, 2]), draw.pick([1, 1, 2])
    kernel, stride = draw.between(1, 3, rank), draw.between(1, 3, rank)
    padding = draw.between(0, 3, 2 * rank) if seed % 3 else (1,) * 2 * rank
    windows = geometry.sliding("conv", rank, kernel, stride, "pad", padding, dilation)
    extents = [(taps - 1) * dilation + draw.between(1, 6) for taps in kernel]
    shapes = (draw.between(1, 2), 3 * groups, *extents), (draw.pick([3, 4]) * groups, 3, *kernel)
    layer = with_gradients(lambda x, weight: convolution.conv(x, weight, None, windows, groups), 2)
    agree(
        layer, [draw.array(shape, FLOATS[seed % 4]) for shape in shapes], specialized, 1e-4 if seed % 4 == 0 else None
    )


@pytest.mark.parametrize("hidden", [8, 5])
@pytest.mark.parametrize("length", [1, 4, 5])
def test_loops(hidden, length):
    def run(device):
        ms.set_context(device_target=device)
        ms.set_seed(0)
        lstm = nn.LSTM(4, hidden, bidirectional=True)
        function = ms.jit(ms.value_and_grad(lambda x: lstm(x)[0].square().sum(), 0, lstm.trainable_params()))
        value, (gradient, weights) = [function(Tensor(noise(length, 3, 4))) for _ in range(3)][-1]
        return [x.asnumpy() for x in (value, gradient, *weights)]

    assert_close(run("GPU"), run("CPU"), 1e-4)
