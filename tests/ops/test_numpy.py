"""Each row calls the same name with the same arguments in `mindspore.numpy` and in NumPy."""

import numpy as np
import pytest

import mindspore as ms
import mindspore.numpy as mnp
from sporeling.base import trees
from tests.harness import Refusal, RefusalTable, assert_close, check_gradients, noise, tensors

X, Y, CUBE, V, W = noise(3, 4), noise(3, 4, seed=1), noise(2, 3, 4), noise(5), noise(3)
UNIT, WHOLE = noise(3, 4, low=0.1, high=0.9), noise(3, 4, dtype=np.int32, low=1, high=9)
GAPS = np.where(X > 0.5, np.float32("nan"), X)
RISING = np.sort(V)
ELSEWHERE = {
    **{name: getattr(np.linalg, name) for name in ("norm", "multi_dot", "matrix_power")},
    "trapz": np.trapezoid,
    "sometrue": np.any,
    "in1d": lambda a, b: np.isin(a, b).ravel(),
    "cross": lambda a, b: np.cross(*[np.pad(x, ((0, 0), (0, 3 - x.shape[1]))) for x in (a, b)]),
}


def rows(names, *args, **keywords):
    return [pytest.param(name, args, keywords, id=f"{name}-{keywords or len(args)}") for name in names.split()]


SMOOTH = [
    *rows("sqrt cbrt exp exp2 expm1 log log2 log10 log1p sin cos tan arcsin arccos arctan sinh cosh tanh", UNIT),
    *rows("arcsinh arctanh deg2rad radians rad2deg square reciprocal abs fabs absolute negative positive copy", UNIT),
    *rows("arccosh", UNIT + 1),
    *rows("add subtract multiply divide true_divide power float_power maximum minimum hypot arctan2", UNIT, Y),
    *rows("logaddexp logaddexp2 copysign inner kron outer append", X, Y),
    *rows("sum mean var std amax amin max min ptp cumsum cumprod average norm diff trapz gradient", X, axis=1),
    *rows("trace diagonal diag diagflat tril triu ravel transpose flip flipud fliplr rot90 ediff1d cov corrcoef", X),
    *rows("atleast_1d atleast_2d atleast_3d vander polyder polyint diag tril unwrap", 3 * V),
    *rows("concatenate stack hstack vstack dstack column_stack", [X, Y]),
    *rows("convolve correlate polyadd polysub polymul polyval", W, V),
    *rows("convolve correlate", V[:4], V, mode="same"),
    *rows("dot matmul", CUBE, X.T),
    *rows("tensordot", CUBE, X),
    *rows("cross", X[:, :2], Y[:, :3]),
    *rows("multi_dot", [W, X, Y.T, X]),
    *rows("matrix_power", X[:, :3], 3),
    *rows("average", X, axis=0, weights=[1, 2, 3], returned=True),
    *rows("cov", X, Y, rowvar=False, bias=True, fweights=[1, 2, 3]),
    *rows("gradient", X, 2.0, [0, 1, 3, 7], edge_order=2),
    *rows("diff", X, 2, prepend=1.5),
    *rows("interp", X, RISING, V, left=9.0),
    *rows("interp", 0.25, RISING, V),
    *rows("linspace logspace geomspace", UNIT[0], UNIT[1], 4, axis=1),
    *rows("clip", X, -0.5, 0.25),
    *rows("where", X > 0, X, 0.5),
    *rows("select", [X > 1, X > 0], [X, Y], 7),
    *rows("choose", WHOLE, [X, Y[0]], mode="wrap"),
    *rows("take", X, WHOLE, axis=1, mode="clip"),
    *rows("take_along_axis", X, WHOLE[:1] % 4, 1),
    *rows("roll", CUBE, 1, (0, 2)),
    *rows("rollaxis swapaxes moveaxis", CUBE, 0, 2),
    *rows("expand_dims reshape", V[:1], (-1,)),
    *rows("tile repeat", X, 2),
    *rows("split array_split vsplit hsplit dsplit", CUBE, [1, 2]),
    *rows("broadcast_arrays meshgrid", X[:, :1], V),
    *rows("broadcast_to", V, (2, 5)),
    *rows("squeeze", X[None]),
    *[
        row
        for mode in ["edge", "wrap", "reflect", "symmetric", "maximum", "mean", "median", "linear_ramp"]
        for row in rows("pad", X, ((1, 5), (6, 2)), mode=mode)
    ],
    *rows("pad", X, (7, 2), mode="reflect", reflect_type="odd"),
    *rows("pad", X, 5, mode="symmetric", reflect_type="odd"),
    *rows("pad", X, 1, mode="minimum", stat_length=(1, 2)),
    *rows("pad", X, (1, 2), constant_values=((1, 2), (3, 4))),
]
ROUGH = [
    *rows("floor ceil trunc fix rint around round sign signbit argmax argmin count_nonzero sometrue argwhere", 3 * X),
    *rows("isnan isinf isfinite isposinf isneginf logical_not nancumsum zeros_like ones_like", GAPS),
    *rows("nansum nanmean nanvar nanstd nanmax nanmin", GAPS, axis=1),
    *rows("equal not_equal less less_equal greater greater_equal logical_and logical_or logical_xor", WHOLE, 4),
    *rows("floor_divide remainder mod fmod divmod gcd lcm bitwise_and bitwise_or bitwise_xor heaviside", WHOLE - 4, 6),
    *rows("isclose array_equal array_equiv isin in1d setdiff1d intersect1d", WHOLE, WHOLE[0]),
    *rows("intersect1d", WHOLE, [9, 4, 3, 4], return_indices=True),
    *rows("isin", WHOLE, np.arange(3, 99)),
    *rows("invert mean std tril_indices_from triu_indices_from", WHOLE),
    *rows("unique", WHOLE.ravel(), return_inverse=True),
    *rows("bincount", WHOLE[0], minlength=12),
    *rows("searchsorted", RISING, X, side="right"),
    *rows("digitize", X, RISING[::-1], right=True),
    *rows("histogram histogram_bin_edges", X, 3),
    *rows("histogram", X, [-1, 0, 2], weights=UNIT, density=True),
    *rows("histogram2d", X[0], Y[0], bins=[2, [-1, 0, 1]]),
    *rows("histogramdd", X, 2),
    *rows("unravel_index", WHOLE, (3, 4), order="F"),
    *rows("ravel_multi_index", WHOLE, (3, 4, 5), mode="wrap"),
    *rows("ix_", WHOLE[0], W > 0),
    *rows("zeros ones eye identity tri arange bartlett blackman hamming hanning diag_indices tril_indices", 4),
    *rows("triu_indices eye tri", 3, k=-1),
    *rows("arange", 1, 2, 0.25),
    *rows("linspace", 0, 5, 4, endpoint=False, retstep=True),
    *rows("geomspace", 1, 256, 9),
    *rows("full", (2, 3), [1, 2, 3]),
    *rows("full_like", WHOLE, 2.5),
    *rows("indices", (2, 3), sparse=True),
    *rows("meshgrid", V, W, sparse=True),
    *rows("array asarray", [X[0], [1, 2, 3, 4]]),
    *rows("piecewise", X, [X > 0, X > 1], [1, lambda x: 2 * x, -1]),
    *rows("apply_along_axis", lambda x: x[:, None] * x, 1, CUBE),
    *rows("apply_over_axes", lambda x, axis: x.sum(axis), CUBE, (0, 2)),
]


def assert_same(actual, expected):
    """Widths differ by design, and counts are floats."""
    if isinstance(expected, tuple | list):
        for got, wanted in zip(actual, expected, strict=True):
            assert_same(got, wanted)
        return
    assert (actual.dtype is ms.bool_) == (np.asarray(expected).dtype == bool)
    assert actual.dtype is not ms.float64
    assert_close(actual.asnumpy().astype(np.float64), np.asarray(expected, np.float64), 2e-5)


@pytest.mark.parametrize(("name", "args", "keywords"), SMOOTH + ROUGH)
def test_matches_numpy(name, args, keywords, mode):
    expected = (ELSEWHERE.get(name) or getattr(np, name))(*args, **keywords)
    given = tensors(args)
    assert_same(mode.run(lambda: getattr(mnp, name)(*given, **keywords)), expected)


@pytest.mark.parametrize(("name", "args", "keywords"), SMOOTH)
def test_gradients(name, args, keywords):
    assert trees.leaves(args, np.ndarray)
    keywords = {**keywords, "dtype": ms.float64} if name.endswith("space") else keywords
    check_gradients(lambda *given: getattr(mnp, name)(*given, **keywords), *args, order=1)


def test_python_numbers_get_32_bits_unless_they_need_more():
    found = [
        mnp.array([1]),
        mnp.arange(3),
        mnp.full(1, 2),
        mnp.add(1, 2),
        mnp.array(0.5),
        mnp.ones(1, float),
        mnp.array(2**40),
    ]
    assert [x.dtype for x in found] == [*[ms.int32] * 4, ms.float32, ms.float32, ms.int64]
    assert mnp.result_type(1, "int8", mnp.ones(1, "float16")) is mnp.promote_types(int, ms.float16) is ms.float16


def test_grids():
    assert_same(mnp.mgrid[0:1:3j, 1:4], np.mgrid[0:1:3j, 1:4])
    assert_same(mnp.ogrid[:2, :6:2], np.ogrid[:2, :6:2])


def test_draws_lie_in_their_ranges():
    assert set(mnp.randint(2, 5, 200).asnumpy()) == {2, 3, 4}
    assert 0.4 < mnp.rand(20, 50).asnumpy().mean() < 0.6
    assert 0.9 < mnp.randn((20, 50)).asnumpy().std() < 1.1


def test_fourier_transforms_take_numpys_keywords():
    assert_close(mnp.fft.rfft(a=ms.Tensor(X), axis=0), np.fft.rfft(X, axis=0).astype(np.complex64))


class TestRefusals(RefusalTable):
    refusals = (
        Refusal("text", lambda: mnp.array("abc"), TypeError, "numbers"),
        Refusal("uneven", lambda: mnp.split(mnp.ones(5), 2), ValueError, "must divide"),
        Refusal("one-branch", lambda: mnp.where(True, 1), ValueError, "together"),
        Refusal("width", lambda: mnp.pad(mnp.ones(2), -1), ValueError, "'pad_width'"),
        Refusal("edges", lambda: mnp.histogram([1.0], [2, 1]), ValueError, "must not fall"),
        Refusal("bins", lambda: mnp.digitize([1.0], [0, 2, 1]), ValueError, "monotonic"),
    )
