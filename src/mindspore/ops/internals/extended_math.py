"""The classes behind mint's arithmetic and reductions, which libraries import from `ops.auto_generate`."""

from __future__ import annotations

from mindspore._arguments import dtype_or, needs_tensors, optional_dtype, plain
from mindspore.common.tensor import Tensor
from mindspore.ops.primitive import Primitive
from mindspore.ops.primitives import arithmetic as numbers, elementary as functions, logic as tests
from sporeling.base.dtypes import DType
from sporeling.lib import (
    arithmetic,
    compound,
    cumulative,
    elementary,
    histograms,
    logarithms,
    logic,
    reductions,
    statistics,
)
from sporeling.lib.types import Axes, Scalar

_Pair = tuple[Tensor, Tensor]

AcosExt = functions.ACos
AcoshExt = functions.Acosh
AsinExt = functions.Asin
AsinhExt = functions.Asinh
AtanExt = functions.Atan
Atan2Ext = functions.Atan2
XLogYScalarOther = XLogYScalarSelf = functions.Xlogy
Muls = numbers.Mul
Divs = numbers.Div
DivMods = numbers.DivMod
FloorDivScalar = numbers.FloorDiv
FmodScalar = FmodTensor = numbers.Mod
RemainderScalarTensor = RemainderTensorScalar = RemainderTensorTensor = numbers.FloorMod
PowScalarTensor = PowTensorScalar = numbers.Pow
BitwiseAndScalar = BitwiseAndTensor = tests.BitwiseAnd
BitwiseOrScalar = BitwiseOrTensor = tests.BitwiseOr
BitwiseXorScalar = BitwiseXorTensor = tests.BitwiseXor
BitwiseNot = tests.Invert
EqScalar = tests.Equal
LessScalar = tests.Less
GreaterEqualScalar = tests.GreaterEqual
SelectV2 = tests.Select


class ClampTensor(Primitive):
    """Limits elements to `[min, max]`."""

    __call__ = staticmethod(arithmetic.clamp)


class Frac(Primitive):
    """Gives what rounding toward zero removes."""

    __call__ = staticmethod(elementary.frac)


class Exp2(Primitive):
    """Raises 2 to each element."""

    __call__ = staticmethod(logarithms.exp2)


class Log2(Primitive):
    """Gives the logarithm to base 2."""

    __call__ = staticmethod(logarithms.log2)


class Log10(Primitive):
    """Gives the logarithm to base 10."""

    __call__ = staticmethod(logarithms.log10)


class LogAddExp(Primitive):
    """Gives `log(exp(input) + exp(other))`."""

    __call__ = staticmethod(logarithms.logaddexp)


class LogAddExp2(Primitive):
    """Gives `log2(2 ** input + 2 ** other)`."""

    __call__ = staticmethod(logarithms.logaddexp2)


class IsNegInf(Primitive):
    """Tests for negative infinity."""

    __call__ = staticmethod(logic.isneginf)


class HistcExt(Primitive):
    """Counts elements in equal bins."""

    __call__ = staticmethod(histograms.histc)


class Max(Primitive):
    """Gives the largest element."""

    __call__ = staticmethod(reductions.amax)


class Min(Primitive):
    """Gives the smallest element."""

    __call__ = staticmethod(reductions.amin)


class AnyExt(Primitive):
    """Tests whether some element is nonzero."""

    __call__ = staticmethod(reductions.any)


class ArgMaxExt(Primitive):
    """Gives the int64 position of the first maximum."""

    __call__ = staticmethod(reductions.argmax)


class ArgMinExt(Primitive):
    """Gives the int64 position of the first minimum."""

    __call__ = staticmethod(reductions.argmin)


class LogSumExp(Primitive):
    """Gives `log(sum(exp(input)))`."""

    __call__ = staticmethod(reductions.logsumexp)


class AddExt(Primitive):
    """Gives `input + alpha * other`."""

    def __call__(self, input: Tensor, other: Tensor | Scalar, alpha: Scalar = 1) -> Tensor:
        return compound.add(input, other, alpha=alpha)


class SubExt(Primitive):
    """Gives `input - alpha * other`."""

    def __call__(self, input: Tensor, other: Tensor | Scalar, alpha: Scalar = 1) -> Tensor:
        return compound.sub(input, other, alpha=alpha)


class SumExt(Primitive):
    """Adds elements up. By default booleans and integers give int64."""

    def __call__(self, input: Tensor, dim: Axes = None, keepdim: bool = False, dtype: DType | None = None) -> Tensor:
        return reductions.sum(input, plain(dim), keepdim, optional_dtype(self.name, dtype))


class Nansum(Primitive):
    """Like `SumExt`, with NaN counting as 0."""

    def __call__(self, input: Tensor, dim: Axes = None, keepdim: bool = False, dtype: DType | None = None) -> Tensor:
        return statistics.nansum(input, plain(dim), keepdim, optional_dtype(self.name, dtype))


class ProdExt(Primitive):
    """Multiplies elements together. By default booleans and integers give int64."""

    def __call__(self, input: Tensor, dim: Axes = None, keepdim: bool = False, dtype: DType | None = None) -> Tensor:
        return reductions.prod(input, plain(dim), keepdim, optional_dtype(self.name, dtype))


class MeanExt(Primitive):
    """Averages elements, after converting them to `dtype`."""

    @needs_tensors
    def __call__(self, input: Tensor, dim: Axes = None, keepdim: bool = False, dtype: DType | None = None) -> Tensor:
        return input.mean(dim, keepdim, dtype=dtype)


class Var(Primitive):
    """Gives the variance, with the count less `correction` as its divisor."""

    def __call__(self, input: Tensor, dim: Axes = None, correction: int = 1, keepdim: bool = False) -> Tensor:
        return reductions.var(input, plain(dim), correction, keepdim)


class Std(Primitive):
    """Gives the square root of `Var`."""

    def __call__(self, input: Tensor, dim: Axes = None, correction: int = 1, keepdim: bool = False) -> Tensor:
        return reductions.std(input, plain(dim), correction, keepdim)


class VarMean(Primitive):
    """Gives `Var` and the mean."""

    def __call__(self, input: Tensor, dim: Axes = None, correction: int = 1, keepdim: bool = False) -> _Pair:
        return statistics.var_mean(input, plain(dim), correction, keepdim)


class StdMean(Primitive):
    """Gives `Std` and the mean."""

    def __call__(self, input: Tensor, dim: Axes = None, correction: int = 1, keepdim: bool = False) -> _Pair:
        return statistics.std_mean(input, plain(dim), correction, keepdim)


class MaxDim(Primitive):
    """Gives the first maxima along an axis, and their positions."""

    def __call__(self, input: Tensor, dim: int, keepdim: bool = False) -> _Pair:
        return reductions.extreme(input, "argmax", dim, keepdim)


class MinDim(Primitive):
    """Gives the first minima along an axis, and their positions."""

    def __call__(self, input: Tensor, dim: int, keepdim: bool = False) -> _Pair:
        return reductions.extreme(input, "argmin", dim, keepdim)


class MedianDim(Primitive):
    """Gives the middle elements along an axis, the lower of two, and their positions."""

    def __call__(self, input: Tensor, dim: int = -1, keepdim: bool = False) -> _Pair:
        return statistics.median(input, dim, keepdim)


class MedianExt(Primitive):
    """Gives the middle element, the lower of two."""

    def __call__(self, input: Tensor) -> Tensor:
        return statistics.median(input)[0]


class CumsumExt(Primitive):
    """Gives running sums. By default booleans and integers give int64."""

    @needs_tensors
    def __call__(self, input: Tensor, dim: int, dtype: DType | None = None) -> Tensor:
        return cumulative.cumsum(input, dim, dtype_or(self.name, dtype, reductions.total_dtype(input.dtype)))


class CumminExt(Primitive):
    """Gives the running minima and their int64 positions."""

    def __call__(self, input: Tensor, dim: int) -> _Pair:
        return cumulative.running_extreme(input, "cummin", dim)


AddScalar = AddExt
SubScalar = SubExt
ClampScalar = ClampTensor
