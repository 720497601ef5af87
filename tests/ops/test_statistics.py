import numpy as np
import pytest
from scipy import signal, special as sp

import mindspore as ms
from mindspore import Tensor, mint, ops
from mindspore.ops.operations import _grad_ops as G, _inner_ops as inner
from tests.harness import Case, Refusal, RefusalTable, ValueTable, assert_close, noise

X, CUBE, LINE = noise(3, 5), noise(2, 3, 4), noise(5, seed=1)
COUNTS, MASK = noise(3, 5, dtype=np.int32, low=-3, high=4), noise(3, 5, seed=2) > 0
HOLES = np.float32([[3, np.nan, 1, 2, 7], [4, 0, 6, 5, 9], [np.nan, 2, np.nan, 1, 8]])
ZEROS = np.float32([[2, 0, 3, 1.5, -1], [0, 2, 0, 3, 1], [1, 2, 3, 4, 0]])
LABELS, LEVELS = np.int32([1, 4, 1, 0, 2]), np.float32([0.1, 0.6, 0.85])


def along(name, reference, x, *functions, **options):
    """A row whose spellings all take the axis second."""
    return Case(f"{name}-{x.dtype}", functions, reference, x, 1, **options)


def named(name):
    return [getattr(home, name) for home in (ops, mint, Tensor) if hasattr(home, name)]


def found(find, dtype=np.int64):
    def reference(x, axis):
        positions = find(x, axis)
        return np.take_along_axis(x, np.expand_dims(positions, axis), axis).squeeze(axis), positions.astype(dtype)

    return reference


def lower_middle(x, axis):
    return np.take(np.argsort(x, axis), (x.shape[axis] - 1) // 2, axis)


class TestReductions(ValueTable):
    cases = (
        along("sum", np.sum, CUBE, *named("sum"), ops.ReduceSum(), ops.reduce_sum),
        along("sum", lambda x, axis: x.sum(axis, np.int64), COUNTS, *named("sum"), mint.nansum),
        along("own-sum", lambda x, axis: x.sum(axis, x.dtype), COUNTS, ops.ReduceSum(), ops.reduce_sum, ops.nansum),
        Case("sum-skipped", ops.ReduceSum(skip_mode=True), lambda x: x, X),
        Case("sum-tensor-axes", ops.ReduceSum(True), lambda x, _: x.sum((0, 2), keepdims=True), CUBE, np.array([0, 2])),
        Case(
            "sum-kept",
            (lambda x: x.sum(1, True), lambda x: x.sum(dim=1, keepdim=True), lambda x: x.sum(1, None, True, 2) - 2),
            lambda x: x.sum(1, keepdims=True),
            X,
        ),
        along("prod", np.prod, ZEROS, *named("prod"), ops.ReduceProd(), ops.reduce_prod),
        along("mean", np.mean, CUBE, *named("mean"), ops.ReduceMean(), ops.reduce_mean),
        along("amax", np.max, CUBE, *named("amax"), ops.ReduceMax(), ops.reduce_max, lambda x, a: x.max(axis=a)),
        along("amin", np.min, CUBE, *named("amin"), ops.ReduceMin(), ops.reduce_min, lambda x, a: x.min(axis=a)),
        Case("max-of-all", (Tensor.max, mint.max, lambda x: ops.max(x)[0]), np.max, X),
        Case("max-values", lambda x: x.max(1, return_indices=False), lambda x: x.max(1), X),
        Case("max-of-two", mint.max, np.maximum, X, LINE),
        Case("min-of-two", mint.min, np.minimum, X, LINE),
        Case(
            "max-masked",
            (
                lambda x, mask: ops.amax(x, 1, initial=0.3, where=mask),
                lambda x, mask: x.max(1, initial=0.3, where=mask),
                lambda x, mask: ops.max(x, 1, initial=0.3, where=mask)[0],
            ),
            lambda x, mask: x.max(1, initial=0.3, where=mask),
            X,
            MASK,
        ),
        Case("min-of-nothing", lambda x: x.amin(1, initial=2), lambda x: x.min(1, initial=2), X[:, :0], order=0),
        along(
            "max",
            found(np.argmax),
            CUBE,
            *named("max"),
            Tensor.argmax_with_value,
            inner.MaxDim(),
            lambda x, axis: x.max(axis=axis, return_indices=True),
            lambda x, axis: ops.ArgMaxWithValue(axis)(x)[::-1],
        ),
        along(
            "min",
            found(np.argmin),
            CUBE,
            *named("min"),
            Tensor.argmin_with_value,
            inner.MinDim(),
            lambda x, axis: ops.ArgMinWithValue(axis)(x)[::-1],
        ),
        along("argmax", np.argmax, COUNTS, *named("argmax"), lambda x, axis: ops.Argmax(axis, ms.int64)(x)),
        along("argmin", np.argmin, COUNTS, mint.argmin),
        along(
            "narrow-argmin",
            lambda x, axis: np.int32(x.argmin(axis)),
            X,
            ops.argmin,
            Tensor.argmin,
            lambda x, axis: ops.Argmin(axis)(x),
        ),
        Case("aminmax", named("aminmax"), lambda x: (x.min(0), x.max(0)), X),
        along("ptp", np.ptp, X, Tensor.ptp),
        along("all", np.all, COUNTS, *named("all"), ops.ReduceAll()),
        along("any", np.any, MASK, *named("any"), ops.ReduceAny()),
        along("logsumexp", sp.logsumexp, 10 * X, *named("logsumexp")),
        along("var", np.var, CUBE, ops.var, Tensor.var, lambda x, axis: x.var(dim=axis, correction=0)),
        along("std", np.std, CUBE, ops.std, Tensor.std),
        along("unbiased", lambda x, axis: x.var(axis, ddof=1), X, mint.var, lambda x, axis: mint.std(x, axis) ** 2),
        along("var_mean", lambda x, axis: (x.var(axis), x.mean(axis)), X, ops.var_mean),
        along(
            "std_mean",
            lambda x, axis: (x.std(axis, ddof=1), x.mean(axis)),
            X,
            mint.std_mean,
            lambda x, axis: ops.std_mean(x, axis, 1),
            lambda x, axis: ops.ReduceStd(axis)(x),
        ),
        along("nansum", np.nansum, HOLES, *named("nansum")),
        along("nanmean", np.nanmean, HOLES, *named("nanmean")),
        along("count", np.count_nonzero, COUNTS, mint.count_nonzero, lambda x, axis: ops.CountNonZero([axis])(x)),
        along("narrow-count", lambda x, axis: np.int32((x != 0).sum(axis)), ZEROS, ops.count_nonzero),
        Case("equal-count", ops.EqualCount(), lambda x, y: np.int32([(x == y).sum()]), COUNTS, COUNTS[::-1]),
        Case("squares", ops.SquareSumAll(), lambda x, y: ((x * x).sum(), (y * y).sum()), X, ZEROS),
        along("centre", lambda x, axis: x - x.mean(axis, keepdims=True), X, inner.Centralization()),
        Case(
            "clip-rows",
            inner.ClipByNorm(1),
            lambda x, limit: x * np.minimum(1, limit / np.linalg.norm(x, axis=1, keepdims=True)),
            X * np.float32([[0.1], [1], [5]]),
            np.float32([1.5]),
        ),
        along("sum-class", np.sum, X, inner.SumExt(), inner.Nansum()),
        along("prod-class", np.prod, X, inner.ProdExt()),
        along("mean-class", np.mean, X, inner.MeanExt()),
        along("var-class", lambda x, a: x.var(a, ddof=1), X, inner.Var(), lambda x, a: inner.VarMean()(x, a)[0]),
        along("std-class", lambda x, a: x.std(a, ddof=1), X, inner.Std(), lambda x, a: inner.StdMean()(x, a)[0]),
        Case("mul-grad", inner.ConfusionMulGrad(0), lambda a, b, c: (a * b, (b * c).sum(0)), X, ZEROS, LINE),
    )


class TestOrderStatistics(ValueTable):
    cases = (
        along(
            "median",
            found(lower_middle),
            noise(2, 4, 3),
            *named("median"),
            inner.MedianDim(),
            lambda x, a: ops.Median(axis=a)(x),
        ),
        Case("median-of-all", (mint.median, inner.MedianExt(), lambda x: ops.Median(True)(x)[0]), np.median, X),
        Case("median-nan", ops.median, lambda x: (np.median(x, 1), np.array([1, 3, 0])), HOLES),
        Case("nanmedian", named("nanmedian"), lambda x: (np.float32([2, 5, 2]), np.array([3, 3, 1])), HOLES),
        Case(
            "median-grad",
            lambda dy, x: G.MedianGrad(axis=0)(dy, x, *ops.Median()(x)),
            lambda dy, x: dy * (x == np.median(x, 0)),
            LINE,
            X,
        ),
        Case(
            "quantile",
            (*named("quantile"), lambda x, q, axis, keep: ops.Quantile(axis, keep)(x, q)),
            lambda x, q, axis, keep: np.quantile(x, q, axis, keepdims=keep),
            CUBE,
            LEVELS,
            2,
            True,
        ),
        Case("quantile-of-all", ops.quantile, np.quantile, CUBE, 0.3),
        Case("quantile-nan", ops.quantile, np.quantile, HOLES, 1.0, 1),
        Case("nanquantile", named("nanquantile"), np.nanquantile, HOLES, LEVELS, 1),
        Case("cov", named("cov"), lambda x: np.float32(np.cov(x)), X),
        Case(
            "cov-weighted",
            lambda x, f, a: ops.cov(x, correction=2, fweights=f, aweights=a),
            lambda x, f, a: np.float32(np.cov(x, ddof=2, fweights=f, aweights=a)),
            X,
            LABELS + 1,
            abs(LINE),
        ),
        Case(
            "histc",
            (*named("histc"), lambda x, *settings: ops.Histogram(*settings)(x)),
            lambda x, bins, *ends: np.float32(np.histogram(x[x == x], bins, ends)[0]),
            HOLES,
            4,
            1.0,
            7.0,
        ),
        Case("histc-own-range", ops.histc, lambda x, bins: np.int32(np.histogram(x, bins)[0]), COUNTS, 3),
        Case("histc-one-value", ops.histc, lambda x, bins: np.int32([0, 2, 0]), np.int32([5, 5]), 3),
        Case(
            "fixed-width",
            ops.HistogramFixedWidth(3),
            lambda x, ends: np.int32(np.histogram(x.clip(*ends), 3, ends)[0]),
            X,
            np.float32([-1, 0.5]),
        ),
        Case("bincount", mint.bincount, np.bincount, LABELS),
        Case("bincount-weights", named("bincount"), lambda *a: np.float32(np.bincount(*a)), LABELS, LINE, 7),
        Case(
            "bincount-bounded",
            ops.Bincount(),
            lambda x, size, weights: np.float32(np.bincount(x, weights)[:size]),
            LABELS,
            np.array(3, np.int32),
            LINE,
        ),
    )


def from_the_end_without_self(ufunc):
    def reference(x, axis):
        before = np.concatenate([np.full_like(x[:, :1], ufunc.identity), x[:, :0:-1]], axis)
        return ufunc.accumulate(before, axis)[:, ::-1]

    return reference


def records(ufunc, dtype):
    def reference(x, axis):
        values = ufunc.accumulate(x, axis)
        latest = [[max(np.flatnonzero(row[: n + 1] == v)) for n, v in enumerate(best)] for row, best in zip(x, values)]
        return values, np.array(latest, dtype)

    return reference


class TestRunning(ValueTable):
    cases = (
        along("cumsum", np.cumsum, CUBE, *named("cumsum"), ops.CumSum()),
        along("cumsum", np.cumsum, COUNTS, mint.cumsum, inner.CumsumExt()),
        along("cumsum", lambda x, axis: x.cumsum(axis, np.int32), MASK, ops.cumsum, Tensor.cumsum),
        Case("cumsum-flat", Tensor.cumsum, np.cumsum, X),
        Case("cumsum-halves", Tensor.cumsum, lambda x: np.float16(np.arange(1, 3001)), np.ones(3000, "f2"), order=0),
        Case(
            "cumsum-long", Tensor.cumsum, lambda x: np.float32(x.cumsum(dtype="f8")), np.full(20000, 0.1, "f4"), order=0
        ),
        Case("cumsum-empty", ops.cumsum, np.cumsum, X[:0], 0, order=0),
        along("cumsum-options", from_the_end_without_self(np.add), X, ops.CumSum(True, True)),
        along("cumprod", np.cumprod, ZEROS, *named("cumprod"), ops.CumProd()),
        along("cumprod", np.cumprod, noise(2, 3, dtype=np.complex64), ops.cumprod),
        along("cumprod-long", np.cumprod, np.where(noise(3, 75) > 1.8, 0, 1 + noise(3, 75, seed=1) / 8), ops.cumprod),
        Case("cumprod-long-columns", ops.cumprod, np.cumprod, 1 + noise(66, 2, dtype=np.complex64) / 8, 0),
        along("logcumsumexp-long", np.logaddexp.accumulate, noise(2, 67), ops.logcumsumexp),
        along("cumprod-options", from_the_end_without_self(np.multiply), X, ops.CumProd(True, True)),
        along("logcumsumexp", np.logaddexp.accumulate, X, *named("logcumsumexp"), ops.CumulativeLogsumexp()),
        along("logcumsumexp-large", np.logaddexp.accumulate, 100 * X, ops.logcumsumexp, order=1),
        along("cummax", records(np.maximum, np.int64), X, *named("cummax"), lambda x, a: ops.Cummax(a)(x)),
        along("cummin", records(np.minimum, np.int32), COUNTS, ops.cummin, lambda x, a: ops.Cummin(a)(x)),
        along("cummin", records(np.minimum, np.int64), X, mint.cummin, inner.CumminExt()),
        along("cummax-nan", np.maximum.accumulate, HOLES, lambda x, axis: x.cummax(axis)[0]),
        Case("diff", named("diff"), np.diff, X, 2, 0, ZEROS[:1], ZEROS),
        Case("diff-mask", ops.diff, np.diff, MASK),
        Case("trapz", lambda y: ops.trapz(y, dx=0.5, dim=0), lambda y: np.trapezoid(y, dx=0.5, axis=0), X),
        Case("trapz-points", ops.trapz, np.trapezoid, X, LINE),
    )


@pytest.mark.parametrize("periodic", [True, False])
@pytest.mark.parametrize("length", [1, 2, 7])
def test_windows(length, periodic, mode):
    for spelling, kind, dtype in (
        (ops.bartlett_window, "bartlett", np.float32),
        (ops.blackman_window, "blackman", np.float32),
        (ops.hamming_window, "hamming", np.float32),
        (ops.hann_window, "hann", np.float64),
        (ops.kaiser_window, ("kaiser", 12.0), np.float64),
        (lambda n, periodic: ops.BartlettWindow(periodic)(Tensor(n)), "bartlett", np.float32),
        (lambda n, periodic: ops.BlackmanWindow(periodic, ms.float64)(Tensor(n)), "blackman", np.float64),
        (lambda n, periodic: ops.HammingWindow(periodic, 0.5, 0.5)(Tensor([n])), "hann", np.float32),
    ):
        actual = mode.run(lambda spelling=spelling: spelling(length, periodic)).asnumpy()
        assert actual.dtype == dtype
        np.testing.assert_allclose(actual, signal.get_window(kind, length, periodic), atol=1e-7)


def test_kinks_and_empty_prefixes_have_finite_gradients(mode):
    assert_close(mode.run(ms.grad(ops.std), Tensor([2.0, 2.0])), np.float32([0, 0]))
    gradient = ms.grad(lambda x: ops.CumulativeLogsumexp(True)(x, 0)[1:])
    assert_close(mode.run(gradient, Tensor([0.0, 0.0, 5.0])), np.float32([1.5, 0.5, 0]))


class TestRefusals(RefusalTable):
    refusals = (
        Refusal("keep_dims", lambda: ops.ReduceSum(1), TypeError, "'keep_dims'"),
        Refusal("axis", lambda: ops.ReduceMean()(Tensor(X), 2), ValueError, "'axis'"),
        Refusal("two-axes", lambda: Tensor(X).max(0, dim=1), TypeError, "at most once"),
        Refusal("several-axes", lambda: ops.max(Tensor(X), (0, 1)), TypeError, "'axis'"),
        Refusal("where", lambda: ops.amax(Tensor(X), where=Tensor(MASK)), ValueError, "'initial'"),
        Refusal("empty-median", lambda: ops.median(Tensor(X[:, :0])), ValueError, "empty"),
        Refusal("level", lambda: ops.quantile(Tensor(X), 1.5), ValueError, "'q'"),
        Refusal("levels", lambda: ops.quantile(Tensor(X), Tensor([0.5, -0.1])), ValueError, "'q'"),
        Refusal("weights", lambda: ops.cov(Tensor(X), fweights=Tensor(LABELS - 1)), ValueError, "'fweights'"),
        Refusal("negative-label", lambda: ops.bincount(Tensor(LABELS - 2)), ValueError, "negative"),
        Refusal("crossed-range", lambda: ops.histc(Tensor(X), 3, 2.0, 1.0), ValueError, "'max'"),
        Refusal("endless-range", lambda: ops.histc(Tensor([0.0, np.inf])), ValueError, "finite"),
        Refusal("points", lambda: ops.trapz(Tensor(X), Tensor(LEVELS)), ValueError, "'x'"),
        Refusal("window", lambda: ops.hann_window(-1), ValueError, "'window_length'"),
    )
