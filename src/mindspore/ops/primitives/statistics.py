"""Statistics, histograms and running totals."""

from __future__ import annotations

from mindspore.common.tensor import Tensor
from mindspore.ops._single import only
from mindspore.ops.primitive import Primitive
from mindspore.ops.primitives.reduction import _Reduction
from sporeling.base import check, dtypes
from sporeling.lib import arithmetic, creation, cumulative, histograms, logic, statistics, views
from sporeling.lib.types import Axes

_Pair = tuple[Tensor, Tensor]


class ReduceStd(_Reduction):
    """Gives the standard deviation and the mean. If `unbiased`, the divisor is one less than the count."""

    def __init__(self, axis: Axes = (), unbiased: bool = True, keep_dims: bool = False) -> None:
        super().__init__(keep_dims)
        self.axis = check.integers(self.name, "axis", axis)
        self.unbiased = check.boolean(self.name, "unbiased", unbiased)

    def __call__(self, x: Tensor) -> _Pair:
        return statistics.std_mean(x, self.axis, int(self.unbiased), self.keep_dims)


def _require_alike(op: str, x: Tensor, y: Tensor) -> None:
    check.same_dtype(op, x=views.require_tensor(op, "x", x).dtype, y=views.require_tensor(op, "y", y).dtype)
    check.shape(op, "y", y.shape, x.shape)


class SquareSumAll(Primitive):
    """Gives the sum of squares of each of two tensors of one shape."""

    def __call__(self, x: Tensor, y: Tensor) -> _Pair:
        _require_alike(self.name, x, y)
        return statistics.sum_of_squares(x), statistics.sum_of_squares(y)


class EqualCount(Primitive):
    """Counts the places where two tensors of one shape agree, as one element of their dtype."""

    def __call__(self, x: Tensor, y: Tensor) -> Tensor:
        _require_alike(self.name, x, y)
        return statistics.count_nonzero(logic.equal(x, y), None, False, x.dtype).reshaped((1,))


class CountNonZero(Primitive):
    """Counts the elements that are not zero, as int64."""

    def __init__(self, dims: Axes = None) -> None:
        self.dims = check.integers(self.name, "dims", () if dims is None else dims)

    def __call__(self, x: Tensor) -> Tensor:
        return statistics.count_nonzero(x, self.dims)


class Median(_Reduction):
    """Gives the middle elements, the lower of two, and their positions. That of a global median is given as 0."""

    def __init__(
        self, global_median: bool = False, axis: int = 0, keep_dims: bool = False, ignore_nan: bool = False
    ) -> None:
        super().__init__(keep_dims)
        self.global_median = check.boolean(self.name, "global_median", global_median)
        self.axis = check.integer(self.name, "axis", axis)
        self.ignore_nan = check.boolean(self.name, "ignore_nan", ignore_nan)

    def __call__(self, x: Tensor) -> _Pair:
        if not self.global_median:
            return statistics.median(x, self.axis, self.keep_dims, self.ignore_nan)
        value, position = statistics.median(x, None, False, self.ignore_nan)
        return value, creation.zeros_like(position)


class Quantile(_Reduction):
    """Gives quantiles, by linear interpolation. If `q` is a vector, its axis comes first in the result."""

    def __init__(self, dim: int | None = None, keep_dims: bool = False, ignore_nan: bool = False) -> None:
        super().__init__(keep_dims)
        self.dim = None if dim is None else check.integer(self.name, "dim", dim)
        self.ignore_nan = check.boolean(self.name, "ignore_nan", ignore_nan)

    def __call__(self, input: Tensor, q: Tensor | float) -> Tensor:
        return statistics.quantile(input, q, self.dim, self.keep_dims, self.ignore_nan)


class Histogram(Primitive):
    """Counts elements in equal bins from `min` to `max`, or over their own range if those are equal."""

    def __init__(self, bins: int = 100, min: float = 0.0, max: float = 0.0) -> None:
        self.bins = check.positive_int(self.name, "bins", bins)
        self.min, self.max = check.number(self.name, "min", min), check.number(self.name, "max", max, min)

    def __call__(self, x: Tensor) -> Tensor:
        return histograms.histc(x, self.bins, self.min, self.max)


class HistogramFixedWidth(Primitive):
    """Counts elements in equal bins between the two ends of `range`. Those outside go to the nearest bin."""

    def __init__(self, nbins: int, dtype: str = "int32") -> None:
        self.nbins = check.positive_int(self.name, "nbins", nbins)
        self.dtype = check.choice(self.name, "dtype", dtype, ["int32"])

    def __call__(self, x: Tensor, range: Tensor) -> Tensor:
        return histograms.histogram_fixed_width(x, range, self.nbins)


class Bincount(Primitive):
    """Adds up the weights of the occurrences of each number below `size`. Empty `weights` stand for ones."""

    def __call__(self, array: Tensor, size: Tensor, weights: Tensor) -> Tensor:
        given = weights if views.require_tensor(self.name, "weights", weights).size else None
        return histograms.bounded_bincount(array, given, only(size), weights.dtype)


class _Running(Primitive):
    def __init__(self, exclusive: bool = False, reverse: bool = False) -> None:
        self.exclusive = check.boolean(self.name, "exclusive", exclusive)
        self.reverse = check.boolean(self.name, "reverse", reverse)


class CumSum(_Running):
    """Gives running sums. With `exclusive` each leaves its own element out; with `reverse` they start at the end."""

    def __call__(self, input: Tensor, axis: int | Tensor) -> Tensor:
        check.dtype(self.name, "input", views.require_tensor(self.name, "input", input).dtype, dtypes.NUMBERS)
        return cumulative.cumsum(input, only(axis), None, self.exclusive, self.reverse)


class CumProd(_Running):
    """Gives running products, with the options of `CumSum`."""

    def __call__(self, x: Tensor, axis: int | Tensor) -> Tensor:
        return cumulative.cumprod(x, only(axis), None, self.exclusive, self.reverse)


class CumulativeLogsumexp(_Running):
    """Gives `log(cumsum(exp(x)))` without overflow, with the options of `CumSum`."""

    def __call__(self, x: Tensor, axis: int | Tensor) -> Tensor:
        totals = cumulative.logcumsumexp(x, only(axis), self.exclusive, self.reverse)
        # Compat: the logarithm of an empty sum is the least finite number.
        return arithmetic.clamp(totals, float(dtypes.float_limits(totals.dtype).min)) if self.exclusive else totals


class _Record(Primitive):
    def __init__(self, axis: int) -> None:
        self.axis = check.integer(self.name, "axis", axis)


class Cummax(_Record):
    """Gives the running maxima and their int64 positions."""

    def __call__(self, input: Tensor) -> _Pair:
        return cumulative.running_extreme(input, "cummax", self.axis)


class Cummin(_Record):
    """Gives the running minima and their int32 positions."""

    def __call__(self, input: Tensor) -> _Pair:
        return cumulative.running_extreme(input, "cummin", self.axis, dtypes.int32)
