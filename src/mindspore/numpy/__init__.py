"""NumPy's interface on tensors. Python's ints become int32 here, and its floats float32."""

from mindspore.numpy import fft as fft

# The rest of this file is written by tools/exports.py.
# ruff: noqa: RUF022, RUF100
# isort: off
# fmt: off
from mindspore.numpy.analysis import (
    bincount, convolve, correlate, diff, digitize, ediff1d, gradient, histogram, histogram2d, histogram_bin_edges,
    histogramdd, interp, polyadd, polyder, polyint, polymul, polysub, polyval, searchsorted, trapz, unwrap,
)
from mindspore.numpy.array_creations import (
    arange, array, asarray, asfarray, bartlett, blackman, copy, diag, diagflat, diagonal, empty, empty_like, eye, full,
    full_like, geomspace, hamming, hanning, identity, linspace, logspace, ones, ones_like, rand, randint, randn, tri,
    tril, triu, vander, zeros, zeros_like,
)
from mindspore.numpy.array_ops import (
    append, apply_along_axis, apply_over_axes, argwhere, array_split, array_str, atleast_1d, atleast_2d, atleast_3d,
    broadcast_arrays, broadcast_to, choose, column_stack, concatenate, dsplit, dstack, expand_dims, flip, fliplr,
    flipud, hsplit, hstack, intersect1d, moveaxis, piecewise, ravel, repeat, reshape, roll, rollaxis, rot90, select,
    setdiff1d, size, split, squeeze, stack, swapaxes, take, take_along_axis, tile, transpose, unique, vsplit, vstack,
    where,
)
from mindspore.numpy.dtypes import (
    NINF, PINF, bool_, float16, float32, float64, float_, inf, int16, int32, int64, int8, int_, nan, numeric_types, pi,
    promote_types, result_type, uint, uint16, uint32, uint64, uint8,
)
from mindspore.numpy.grids import (
    diag_indices, indices, ix_, meshgrid, mgrid, ogrid, ravel_multi_index, tril_indices, tril_indices_from,
    triu_indices, triu_indices_from, unravel_index,
)
from mindspore.numpy.logic_ops import (
    array_equal, array_equiv, equal, greater, greater_equal, in1d, isclose, isfinite, isin, isinf, isnan, isneginf,
    isposinf, isscalar, less, less_equal, logical_and, logical_not, logical_or, logical_xor, not_equal, signbit,
    sometrue,
)
from mindspore.numpy.math_ops import (
    abs, absolute, add, arccos, arccosh, arcsin, arcsinh, arctan, arctan2, arctanh, around, bitwise_and, bitwise_not,
    bitwise_or, bitwise_xor, cbrt, ceil, clip, copysign, cos, cosh, deg2rad, divide, divmod, exp, exp2, expm1, fabs,
    fix, float_power, floor, floor_divide, fmod, gcd, heaviside, hypot, invert, lcm, log, log10, log1p, log2, logaddexp,
    logaddexp2, maximum, minimum, mod, multiply, negative, positive, power, rad2deg, radians, reciprocal, remainder,
    rint, round, sign, sin, sinh, sqrt, square, subtract, tan, tanh, true_divide, trunc,
)
from mindspore.numpy.padding import pad
from mindspore.numpy.products import (
    cross, dot, inner, kron, matmul, matrix_power, multi_dot, norm, outer, tensordot, trace,
)
from mindspore.numpy.reductions import (
    amax, amin, argmax, argmin, average, corrcoef, count_nonzero, cov, cumprod, cumsum, max, mean, min, nancumsum,
    nanmax, nanmean, nanmin, nanstd, nansum, nanvar, ptp, std, sum, var,
)

__all__ = [
    "NINF", "PINF", "abs", "absolute", "add", "amax", "amin", "append", "apply_along_axis", "apply_over_axes", "arange",
    "arccos", "arccosh", "arcsin", "arcsinh", "arctan", "arctan2", "arctanh", "argmax", "argmin", "argwhere", "around",
    "array", "array_equal", "array_equiv", "array_split", "array_str", "asarray", "asfarray", "atleast_1d",
    "atleast_2d", "atleast_3d", "average", "bartlett", "bincount", "bitwise_and", "bitwise_not", "bitwise_or",
    "bitwise_xor", "blackman", "bool_", "broadcast_arrays", "broadcast_to", "cbrt", "ceil", "choose", "clip",
    "column_stack", "concatenate", "convolve", "copy", "copysign", "corrcoef", "correlate", "cos", "cosh",
    "count_nonzero", "cov", "cross", "cumprod", "cumsum", "deg2rad", "diag", "diag_indices", "diagflat", "diagonal",
    "diff", "digitize", "divide", "divmod", "dot", "dsplit", "dstack", "ediff1d", "empty", "empty_like", "equal", "exp",
    "exp2", "expand_dims", "expm1", "eye", "fabs", "fix", "flip", "fliplr", "flipud", "float16", "float32", "float64",
    "float_", "float_power", "floor", "floor_divide", "fmod", "full", "full_like", "gcd", "geomspace", "gradient",
    "greater", "greater_equal", "hamming", "hanning", "heaviside", "histogram", "histogram2d", "histogram_bin_edges",
    "histogramdd", "hsplit", "hstack", "hypot", "identity", "in1d", "indices", "inf", "inner", "int16", "int32",
    "int64", "int8", "int_", "interp", "intersect1d", "invert", "isclose", "isfinite", "isin", "isinf", "isnan",
    "isneginf", "isposinf", "isscalar", "ix_", "kron", "lcm", "less", "less_equal", "linspace", "log", "log10", "log1p",
    "log2", "logaddexp", "logaddexp2", "logical_and", "logical_not", "logical_or", "logical_xor", "logspace", "matmul",
    "matrix_power", "max", "maximum", "mean", "meshgrid", "mgrid", "min", "minimum", "mod", "moveaxis", "multi_dot",
    "multiply", "nan", "nancumsum", "nanmax", "nanmean", "nanmin", "nanstd", "nansum", "nanvar", "negative", "norm",
    "not_equal", "numeric_types", "ogrid", "ones", "ones_like", "outer", "pad", "pi", "piecewise", "polyadd", "polyder",
    "polyint", "polymul", "polysub", "polyval", "positive", "power", "promote_types", "ptp", "rad2deg", "radians",
    "rand", "randint", "randn", "ravel", "ravel_multi_index", "reciprocal", "remainder", "repeat", "reshape",
    "result_type", "rint", "roll", "rollaxis", "rot90", "round", "searchsorted", "select", "setdiff1d", "sign",
    "signbit", "sin", "sinh", "size", "sometrue", "split", "sqrt", "square", "squeeze", "stack", "std", "subtract",
    "sum", "swapaxes", "take", "take_along_axis", "tan", "tanh", "tensordot", "tile", "trace", "transpose", "trapz",
    "tri", "tril", "tril_indices", "tril_indices_from", "triu", "triu_indices", "triu_indices_from", "true_divide",
    "trunc", "uint", "uint16", "uint32", "uint64", "uint8", "unique", "unravel_index", "unwrap", "vander", "var",
    "vsplit", "vstack", "where", "zeros", "zeros_like",
]
