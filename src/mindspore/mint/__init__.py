"""Operators with PyTorch's signatures."""

from mindspore._paths import deferred
from mindspore.mint import linalg as linalg, nn as nn, special as special

__getattr__ = deferred(__name__, {})

# The rest of this file is written by tools/exports.py.
# ruff: noqa: RUF022, RUF100
# isort: off
# fmt: off
from mindspore.mint.functions.creation import (
    arange, clone, diag, empty, empty_like, eye, full, full_like, linspace, meshgrid, ones, ones_like, tril, triu,
    zeros, zeros_like,
)
from mindspore.mint.functions.indexing import (
    argsort, gather, index_add, index_select, kthvalue, masked_select, nonzero, scatter, scatter_add, searchsorted,
    sort, take, topk, unique, unique_consecutive,
)
from mindspore.mint.functions.linalg import (
    addbmm, addmm, addmv, addr_, baddbmm, bmm, cdist, cross, dot, einsum, inverse, matmul, mm, mv, norm, outer, trace,
    triangular_solve, vdot,
)
from mindspore.mint.functions.math import (
    abs, acos, acosh, add, addcdiv, addcmul, allclose, arccos, arccosh, arcsin, arcsinh, arctan, arctan2, arctanh, asin,
    asinh, atan, atan2, atanh, bitwise_and, bitwise_not, bitwise_or, bitwise_xor, ceil, clamp, clip, cos, cosh, div,
    divide, eq, equal, erf, erfc, erfinv, exp, exp2, expm1, fix, float_power, floor, floor_divide, fmod, frac, gcd, ge,
    greater, greater_equal, gt, imag, isclose, isfinite, isinf, isnan, isneginf, le, lerp, less, less_equal, log, log10,
    log1p, log2, logaddexp, logaddexp2, logical_and, logical_not, logical_or, logical_xor, lt, maximum, minimum, mul,
    nan_to_num, ne, neg, negative, not_equal, polar, pow, real, reciprocal, remainder, round, rsqrt, sign, sin, sinc,
    sinh, sqrt, square, sub, tan, tanh, trunc, where, xlogy,
)
from mindspore.mint.functions.network import (
    batch_norm_elemt, batch_norm_stats, conv2d, conv_tbc, npu_gelu, sigmoid, softmax,
)
from mindspore.mint.functions.random import (
    bernoulli, multinomial, normal, rand, rand_like, randint, randint_like, randn, randn_like, randperm,
)
from mindspore.mint.functions.reduction import (
    all, amax, amin, any, argmax, argmin, bincount, count_nonzero, cummax, cummin, cumprod, cumsum, diff, histc,
    logsumexp, max, mean, median, min, nansum, prod, std, std_mean, sum, var, var_mean,
)
from mindspore.mint.functions.shape import (
    broadcast_to, cat, chunk, concat, dstack, flatten, flip, hstack, item, narrow, permute, ravel, repeat_interleave,
    reshape, roll, select, split, squeeze, stack, swapaxes, t, tile, transpose, unbind, unsqueeze,
)

__all__ = [
    "abs", "acos", "acosh", "add", "addbmm", "addcdiv", "addcmul", "addmm", "addmv", "addr_", "all", "allclose", "amax",
    "amin", "any", "arange", "arccos", "arccosh", "arcsin", "arcsinh", "arctan", "arctan2", "arctanh", "argmax",
    "argmin", "argsort", "asin", "asinh", "atan", "atan2", "atanh", "baddbmm", "batch_norm_elemt", "batch_norm_stats",
    "bernoulli", "bincount", "bitwise_and", "bitwise_not", "bitwise_or", "bitwise_xor", "bmm", "broadcast_to", "cat",
    "cdist", "ceil", "chunk", "clamp", "clip", "clone", "concat", "conv2d", "conv_tbc", "cos", "cosh", "count_nonzero",
    "cross", "cummax", "cummin", "cumprod", "cumsum", "diag", "diff", "div", "divide", "dot", "dstack", "einsum",
    "empty", "empty_like", "eq", "equal", "erf", "erfc", "erfinv", "exp", "exp2", "expm1", "eye", "fix", "flatten",
    "flip", "float_power", "floor", "floor_divide", "fmod", "frac", "full", "full_like", "gather", "gcd", "ge",
    "greater", "greater_equal", "gt", "histc", "hstack", "imag", "index_add", "index_select", "inverse", "isclose",
    "isfinite", "isinf", "isnan", "isneginf", "item", "kthvalue", "le", "lerp", "less", "less_equal", "linspace", "log",
    "log10", "log1p", "log2", "logaddexp", "logaddexp2", "logical_and", "logical_not", "logical_or", "logical_xor",
    "logsumexp", "lt", "masked_select", "matmul", "max", "maximum", "mean", "median", "meshgrid", "min", "minimum",
    "mm", "mul", "multinomial", "mv", "nan_to_num", "nansum", "narrow", "ne", "neg", "negative", "nonzero", "norm",
    "normal", "not_equal", "npu_gelu", "ones", "ones_like", "outer", "permute", "polar", "pow", "prod", "rand",
    "rand_like", "randint", "randint_like", "randn", "randn_like", "randperm", "ravel", "real", "reciprocal",
    "remainder", "repeat_interleave", "reshape", "roll", "round", "rsqrt", "scatter", "scatter_add", "searchsorted",
    "select", "sigmoid", "sign", "sin", "sinc", "sinh", "softmax", "sort", "split", "sqrt", "square", "squeeze",
    "stack", "std", "std_mean", "sub", "sum", "swapaxes", "t", "take", "tan", "tanh", "tile", "topk", "trace",
    "transpose", "triangular_solve", "tril", "triu", "trunc", "unbind", "unique", "unique_consecutive", "unsqueeze",
    "var", "var_mean", "vdot", "where", "xlogy", "zeros", "zeros_like",
]
