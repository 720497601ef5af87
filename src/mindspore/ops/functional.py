"""Operators as functions."""

from mindspore._paths import offer

__getattr__ = offer(__name__, "mindspore.ops.primitive", "mindspore.ops.composite.base", "mindspore._extended")

# The rest of this file is written by tools/exports.py.
# ruff: noqa: RUF022, RUF100
# isort: off
# fmt: off
from mindspore.ops.functions.activation import (
    celu, elu, fast_gelu, gelu, glu, gumbel_softmax, hardshrink, hardsigmoid, hardswish, hardtanh, leaky_relu,
    log_softmax, logsigmoid, mish, prelu, relu, relu6, rrelu, selu, sigmoid, silu, soft_shrink, softmax, softmin,
    softplus, softshrink, softsign, swiglu, tanhshrink, threshold,
)
from mindspore.ops.functions.array import (
    assign, cast, deepcopy, depend, dtype, dyn_shape, identity, is_nonzero, is_tensor, numel, rank, scalar_cast,
    scalar_to_array, scalar_to_tensor, shape, shape_, size, tuple_to_array, type_as,
)
from mindspore.ops.functions.attention import multi_head_attention_forward
from mindspore.ops.functions.batching import vmap
from mindspore.ops.functions.clipping import clip_by_global_norm, clip_by_norm
from mindspore.ops.functions.convolution import conv1d, conv2d, conv3d, conv3d_transpose, conv_transpose2d
from mindspore.ops.functions.creation import (
    arange, cartesian_prod, combinations, eye, fill, fill_, fills, full, full_like, linspace, logspace, meshgrid,
    one_hot, ones, ones_like, range, sequence_mask, tensor_range, vander, zero_, zeros, zeros_like,
)
from mindspore.ops.functions.debugging import print_, tensordump
from mindspore.ops.functions.diagonals import (
    diag, diag_embed, diagflat, diagonal, diagonal_scatter, matrix_band_part, matrix_diag, matrix_diag_part,
    matrix_set_diag, tril, tril_indices, triu, triu_indices,
)
from mindspore.ops.functions.differentiation import (
    custom_vjp, get_grad, grad, recompute, stop_gradient, stop_gradient_, value_and_grad, vjp,
)
from mindspore.ops.functions.experts import gmm, moe_token_permute, moe_token_unpermute
from mindspore.ops.functions.factorizations import (
    cholesky, cholesky_inverse, cholesky_solve, det, eig, eigvals, geqrf, inverse, log_matrix_determinant, logdet,
    lstsq, lu_solve, lu_unpack, matrix_determinant, matrix_exp, matrix_power, matrix_solve, orgqr, ormqr, pinv, qr,
    slogdet, solve_triangular, svd,
)
from mindspore.ops.functions.fourier import (
    correlate, fft, fft2, fftfreq, fftn, fftshift, hfft, hfft2, hfftn, ifft, ifft2, ifftn, ifftshift, ihfft, ihfft2,
    ihfftn, irfft, irfft2, irfftn, rfft, rfft2, rfftfreq, rfftn, stft,
)
from mindspore.ops.functions.fused_attention import (
    flash_attention_score, incre_flash_attention, prompt_flash_attention, rotary_position_embedding,
)
from mindspore.ops.functions.images import (
    affine_grid, bounding_box_decode, bounding_box_encode, check_valid, col2im, crop_and_resize, deformable_conv2d,
    fold, fractional_max_pool2d, fractional_max_pool3d, grid_sample, iou, lp_pool1d, lp_pool2d,
    multi_scale_deformable_attn_function, unfold,
)
from mindspore.ops.functions.indexing import (
    argwhere, gather, gather_d, gather_elements, gather_nd, index_select, masked_fill, masked_select, nonzero,
    reverse_sequence, take, unsorted_segment_max, unsorted_segment_min, unsorted_segment_prod, unsorted_segment_sum,
)
from mindspore.ops.functions.jacobians import derivative, jacfwd, jacrev, jet, jvp, linearize
from mindspore.ops.functions.language import (
    array_to_scalar, bool_and, bool_eq, bool_not, bool_or, control_depend, dict_getitem, dict_setitem, hastype, in_dict,
    is_, is_complex, is_floating_point, is_not, is_sequence_shape_unknown, is_sequence_value_unknown, isconstant,
    isinstance_, issubclass_, list_equal, list_getitem, list_len, list_setitem, make_dict, make_list, make_range,
    make_slice, make_tuple, mixed_precision_cast, move_to, not_in_dict, partial, scalar_add, scalar_div, scalar_eq,
    scalar_floordiv, scalar_ge, scalar_gt, scalar_le, scalar_log, scalar_lt, scalar_max, scalar_min, scalar_mod,
    scalar_mul, scalar_ne, scalar_pow, scalar_sub, scalar_uadd, scalar_usub, shape_mul, string_concat, string_eq,
    switch, switch_layer, tail, tuple_div, tuple_equal, tuple_getitem, tuple_len, tuple_reversed, tuple_setitem, typeof,
    zip_operation,
)
from mindspore.ops.functions.layers import (
    add_layer_norm, add_rms_norm, batch_norm, bias_add, bidense, dense, dropout, dropout1d, dropout2d, dropout3d,
    embedding, group_norm, layer_norm, lrn, rms_norm,
)
from mindspore.ops.functions.linalg import (
    addbmm, addbmm_ext, addmm, addmm_ext, addmv, addmv_ext, addr, baddbmm, baddbmm_ext, batch_dot, bmm, cdist, cond,
    cross, dist, dot, einsum, einsum_ext, ger, inner, kron, matmul, matrix_norm, mm, mv, norm, outer, pdist, renorm,
    tensor_dot, trace, vecdot, vector_norm,
)
from mindspore.ops.functions.loss import (
    binary_cross_entropy, binary_cross_entropy_with_logits, cosine_embedding_loss, cosine_similarity, cross_entropy,
    ctc_greedy_decoder, ctc_loss, gaussian_nll_loss, hinge_embedding_loss, huber_loss, kl_div, l1_loss,
    margin_ranking_loss, mse_loss, multi_margin_loss, multilabel_margin_loss, multilabel_soft_margin_loss, nll_loss,
    smooth_l1_loss, soft_margin_loss, triplet_margin_loss,
)
from mindspore.ops.functions.margins import mirror_pad, pad, padding
from mindspore.ops.functions.math import (
    abs, absolute, accumulate_n, acos, acosh, add, addcdiv, addcmul, addn, angle, approximate_equal, arccos, arccosh,
    arcsin, arcsinh, arctan, arctan2, arctanh, asin, asinh, assign_add, assign_sub, atan, atan2, atanh, bessel_i0,
    bessel_i0e, bessel_i1, bessel_i1e, bessel_j0, bessel_j1, bessel_k0, bessel_k0e, bessel_k1, bessel_k1e, bessel_y0,
    bessel_y1, bitwise_and, bitwise_left_shift, bitwise_or, bitwise_right_shift, bitwise_xor, ceil, clamp, clamp_, clip,
    clip_by_value, conj, copysign, cos, cosh, deg2rad, digamma, div, divide, eps, eq, equal, erf, erfc, erfinv, erfinv_,
    exp, exp2, expm1, float_power, floor, floor_div, floor_divide, floor_mod, floordiv, floormod, fmax, fmin, fmod,
    frac, gcd, ge, greater, greater_equal, gt, heaviside, hypot, i0, igamma, igammac, imag, inv, invert, isclose,
    isfinite, isinf, isnan, isneginf, isposinf, isreal, lcm, ldexp, le, lerp, less, less_equal, lgamma, log, log10,
    log1p, log2, logaddexp, logaddexp2, logical_and, logical_not, logical_or, logical_xor, logit, lt, maximum, minimum,
    mul, multiply, mvlgamma, nan_to_num, ne, neg, neg_tensor, negative, nextafter, not_equal, polar, polygamma,
    population_count, positive, pow, pows, rad2deg, real, reciprocal, remainder, round, rsqrt, select, sgn, sign,
    signbit, sin, sinc, sinh, sqrt, square, sub, subtract, tan, tanh, tanh_, tensor_add, tensor_div, tensor_exp,
    tensor_expm1, tensor_floordiv, tensor_ge, tensor_gt, tensor_le, tensor_lt, tensor_mod, tensor_mul, tensor_muls,
    tensor_pow, tensor_sub, true_divide, trunc, truncate_div, truncate_mod, view_as_real, where, xdivy, xlogy, zeta,
)
from mindspore.ops.functions.pooling import (
    adaptive_avg_pool1d, adaptive_avg_pool2d, adaptive_avg_pool3d, adaptive_max_pool1d, adaptive_max_pool2d,
    adaptive_max_pool3d, avg_pool1d, avg_pool2d, avg_pool3d, max_pool2d, max_pool3d, max_unpool1d, max_unpool2d,
    max_unpool3d,
)
from mindspore.ops.functions.random import (
    bernoulli, bernoulli_, bernoulli_ext, choice_with_mask, exponential_, gamma, laplace, log_uniform_candidate_sampler,
    multinomial, multinomial_with_replacement, normal, normal_, poisson, rand, rand_like, randint, randint_like, randn,
    randn_like, random_, random_categorical, random_gamma, random_poisson, randperm, shuffle, standard_laplace,
    standard_normal, uniform, uniform_, uniform_candidate_sampler,
)
from mindspore.ops.functions.reduction import (
    all, amax, amin, aminmax, any, argmax, argmin, bincount, count_nonzero, cov, cummax, cummin, cumprod, cumsum, diff,
    histc, logcumsumexp, logsumexp, max, mean, median, min, nanmean, nanmedian, nanquantile, nansum, prod, quantile,
    reduce_max, reduce_mean, reduce_min, reduce_prod, reduce_sum, std, std_mean, sum, trapz, var, var_mean,
)
from mindspore.ops.functions.resizing import interpolate, upsample
from mindspore.ops.functions.scattering import (
    index_add, index_fill, inplace_add, inplace_index_add, inplace_sub, inplace_update, put_, scatter, scatter_add,
    scatter_div, scatter_max, scatter_min, scatter_mul, scatter_nd, scatter_nd_add, scatter_nd_div, scatter_nd_max,
    scatter_nd_min, scatter_nd_mul, scatter_nd_sub, scatter_nd_update, scatter_sub, scatter_update, select_scatter,
    slice_scatter, tensor_scatter_add, tensor_scatter_div, tensor_scatter_elements, tensor_scatter_max,
    tensor_scatter_min, tensor_scatter_mul, tensor_scatter_sub, tensor_scatter_update,
)
from mindspore.ops.functions.shape import (
    atleast_1d, atleast_2d, atleast_3d, batch_to_space_nd, block_diag, broadcast_gradient_args, broadcast_to, cat,
    channel_shuffle, chunk, column_stack, concat, dsplit, dstack, expand, expand_as, expand_dims, flatten, flip, fliplr,
    flipud, hsplit, hstack, moveaxis, movedim, narrow, permute, pixel_shuffle, pixel_unshuffle, ravel, reduced_shape,
    repeat_elements, repeat_interleave, reshape, reshape_, reverse, roll, rot90, row_stack, space_to_batch_nd, split,
    squeeze, stack, swapaxes, swapdims, t, tensor_split, tile, transpose, unbind, unsqueeze, unstack, view_as, vsplit,
    vstack,
)
from mindspore.ops.functions.slicing import slice, strided_slice, tensor_slice
from mindspore.ops.functions.sorting import (
    argsort, bucketize, intopk, msort, searchsorted, sort, top_k, topk, unique, unique_consecutive, unique_with_pad,
)
from mindspore.ops.functions.sparse import (
    coalesce, coo2csr, coo_abs, coo_acos, coo_acosh, coo_add, coo_asin, coo_asinh, coo_atan, coo_atanh, coo_ceil,
    coo_concat, coo_cos, coo_cosh, coo_exp, coo_expm1, coo_floor, coo_inv, coo_isfinite, coo_isinf, coo_isnan, coo_log,
    coo_log1p, coo_neg, coo_relu, coo_relu6, coo_round, coo_sigmoid, coo_sin, coo_sinh, coo_softsign, coo_sqrt,
    coo_square, coo_tan, coo_tanh, coo_tensor_get_dense_shape, coo_tensor_get_indices, coo_tensor_get_values, csr2coo,
    csr_abs, csr_acos, csr_acosh, csr_add, csr_asin, csr_asinh, csr_atan, csr_atanh, csr_ceil, csr_cos, csr_cosh,
    csr_div, csr_exp, csr_expm1, csr_floor, csr_gather, csr_inv, csr_isfinite, csr_isinf, csr_isnan, csr_log, csr_log1p,
    csr_mm, csr_mul, csr_mv, csr_neg, csr_reduce_sum, csr_relu, csr_relu6, csr_round, csr_sigmoid, csr_sin, csr_sinh,
    csr_softmax, csr_softsign, csr_sqrt, csr_square, csr_tan, csr_tanh, csr_tensor_get_dense_shape,
    csr_tensor_get_indices, csr_tensor_get_indptr, csr_tensor_get_values, csr_to_coo, csr_to_dense, dense_to_sparse_coo,
    dense_to_sparse_csr, make_coo_tensor, make_csr_tensor, make_row_tensor, make_row_tensor_inner, make_sparse_tensor,
    row_tensor_add, row_tensor_get_dense_shape, row_tensor_get_indices, row_tensor_get_values, sparse_segment_mean,
)
from mindspore.ops.functions.tapers import (
    bartlett_window, blackman_window, hamming_window, hann_window, kaiser_window,
)
from mindspore.ops.functions.transposes import adjoint

__all__ = [
    "abs", "absolute", "accumulate_n", "acos", "acosh", "adaptive_avg_pool1d", "adaptive_avg_pool2d",
    "adaptive_avg_pool3d", "adaptive_max_pool1d", "adaptive_max_pool2d", "adaptive_max_pool3d", "add", "add_layer_norm",
    "add_rms_norm", "addbmm", "addbmm_ext", "addcdiv", "addcmul", "addmm", "addmm_ext", "addmv", "addmv_ext", "addn",
    "addr", "adjoint", "affine_grid", "all", "amax", "amin", "aminmax", "angle", "any", "approximate_equal", "arange",
    "arccos", "arccosh", "arcsin", "arcsinh", "arctan", "arctan2", "arctanh", "argmax", "argmin", "argsort", "argwhere",
    "array_to_scalar", "asin", "asinh", "assign", "assign_add", "assign_sub", "atan", "atan2", "atanh", "atleast_1d",
    "atleast_2d", "atleast_3d", "avg_pool1d", "avg_pool2d", "avg_pool3d", "baddbmm", "baddbmm_ext", "bartlett_window",
    "batch_dot", "batch_norm", "batch_to_space_nd", "bernoulli", "bernoulli_", "bernoulli_ext", "bessel_i0",
    "bessel_i0e", "bessel_i1", "bessel_i1e", "bessel_j0", "bessel_j1", "bessel_k0", "bessel_k0e", "bessel_k1",
    "bessel_k1e", "bessel_y0", "bessel_y1", "bias_add", "bidense", "binary_cross_entropy",
    "binary_cross_entropy_with_logits", "bincount", "bitwise_and", "bitwise_left_shift", "bitwise_or",
    "bitwise_right_shift", "bitwise_xor", "blackman_window", "block_diag", "bmm", "bool_and", "bool_eq", "bool_not",
    "bool_or", "bounding_box_decode", "bounding_box_encode", "broadcast_gradient_args", "broadcast_to", "bucketize",
    "cartesian_prod", "cast", "cat", "cdist", "ceil", "celu", "channel_shuffle", "check_valid", "choice_with_mask",
    "cholesky", "cholesky_inverse", "cholesky_solve", "chunk", "clamp", "clamp_", "clip", "clip_by_global_norm",
    "clip_by_norm", "clip_by_value", "coalesce", "col2im", "column_stack", "combinations", "concat", "cond", "conj",
    "control_depend", "conv1d", "conv2d", "conv3d", "conv3d_transpose", "conv_transpose2d", "coo2csr", "coo_abs",
    "coo_acos", "coo_acosh", "coo_add", "coo_asin", "coo_asinh", "coo_atan", "coo_atanh", "coo_ceil", "coo_concat",
    "coo_cos", "coo_cosh", "coo_exp", "coo_expm1", "coo_floor", "coo_inv", "coo_isfinite", "coo_isinf", "coo_isnan",
    "coo_log", "coo_log1p", "coo_neg", "coo_relu", "coo_relu6", "coo_round", "coo_sigmoid", "coo_sin", "coo_sinh",
    "coo_softsign", "coo_sqrt", "coo_square", "coo_tan", "coo_tanh", "coo_tensor_get_dense_shape",
    "coo_tensor_get_indices", "coo_tensor_get_values", "copysign", "correlate", "cos", "cosh", "cosine_embedding_loss",
    "cosine_similarity", "count_nonzero", "cov", "crop_and_resize", "cross", "cross_entropy", "csr2coo", "csr_abs",
    "csr_acos", "csr_acosh", "csr_add", "csr_asin", "csr_asinh", "csr_atan", "csr_atanh", "csr_ceil", "csr_cos",
    "csr_cosh", "csr_div", "csr_exp", "csr_expm1", "csr_floor", "csr_gather", "csr_inv", "csr_isfinite", "csr_isinf",
    "csr_isnan", "csr_log", "csr_log1p", "csr_mm", "csr_mul", "csr_mv", "csr_neg", "csr_reduce_sum", "csr_relu",
    "csr_relu6", "csr_round", "csr_sigmoid", "csr_sin", "csr_sinh", "csr_softmax", "csr_softsign", "csr_sqrt",
    "csr_square", "csr_tan", "csr_tanh", "csr_tensor_get_dense_shape", "csr_tensor_get_indices",
    "csr_tensor_get_indptr", "csr_tensor_get_values", "csr_to_coo", "csr_to_dense", "ctc_greedy_decoder", "ctc_loss",
    "cummax", "cummin", "cumprod", "cumsum", "custom_vjp", "deepcopy", "deformable_conv2d", "deg2rad", "dense",
    "dense_to_sparse_coo", "dense_to_sparse_csr", "depend", "derivative", "det", "diag", "diag_embed", "diagflat",
    "diagonal", "diagonal_scatter", "dict_getitem", "dict_setitem", "diff", "digamma", "dist", "div", "divide", "dot",
    "dropout", "dropout1d", "dropout2d", "dropout3d", "dsplit", "dstack", "dtype", "dyn_shape", "eig", "eigvals",
    "einsum", "einsum_ext", "elu", "embedding", "eps", "eq", "equal", "erf", "erfc", "erfinv", "erfinv_", "exp", "exp2",
    "expand", "expand_as", "expand_dims", "expm1", "exponential_", "eye", "fast_gelu", "fft", "fft2", "fftfreq", "fftn",
    "fftshift", "fill", "fill_", "fills", "flash_attention_score", "flatten", "flip", "fliplr", "flipud", "float_power",
    "floor", "floor_div", "floor_divide", "floor_mod", "floordiv", "floormod", "fmax", "fmin", "fmod", "fold", "frac",
    "fractional_max_pool2d", "fractional_max_pool3d", "full", "full_like", "gamma", "gather", "gather_d",
    "gather_elements", "gather_nd", "gaussian_nll_loss", "gcd", "ge", "gelu", "geqrf", "ger", "get_grad", "glu", "gmm",
    "grad", "greater", "greater_equal", "grid_sample", "group_norm", "gt", "gumbel_softmax", "hamming_window",
    "hann_window", "hardshrink", "hardsigmoid", "hardswish", "hardtanh", "hastype", "heaviside", "hfft", "hfft2",
    "hfftn", "hinge_embedding_loss", "histc", "hsplit", "hstack", "huber_loss", "hypot", "i0", "identity", "ifft",
    "ifft2", "ifftn", "ifftshift", "igamma", "igammac", "ihfft", "ihfft2", "ihfftn", "imag", "in_dict",
    "incre_flash_attention", "index_add", "index_fill", "index_select", "inner", "inplace_add", "inplace_index_add",
    "inplace_sub", "inplace_update", "interpolate", "intopk", "inv", "inverse", "invert", "iou", "irfft", "irfft2",
    "irfftn", "is_", "is_complex", "is_floating_point", "is_nonzero", "is_not", "is_sequence_shape_unknown",
    "is_sequence_value_unknown", "is_tensor", "isclose", "isconstant", "isfinite", "isinf", "isinstance_", "isnan",
    "isneginf", "isposinf", "isreal", "issubclass_", "jacfwd", "jacrev", "jet", "jvp", "kaiser_window", "kl_div",
    "kron", "l1_loss", "laplace", "layer_norm", "lcm", "ldexp", "le", "leaky_relu", "lerp", "less", "less_equal",
    "lgamma", "linearize", "linspace", "list_equal", "list_getitem", "list_len", "list_setitem", "log", "log10",
    "log1p", "log2", "log_matrix_determinant", "log_softmax", "log_uniform_candidate_sampler", "logaddexp",
    "logaddexp2", "logcumsumexp", "logdet", "logical_and", "logical_not", "logical_or", "logical_xor", "logit",
    "logsigmoid", "logspace", "logsumexp", "lp_pool1d", "lp_pool2d", "lrn", "lstsq", "lt", "lu_solve", "lu_unpack",
    "make_coo_tensor", "make_csr_tensor", "make_dict", "make_list", "make_range", "make_row_tensor",
    "make_row_tensor_inner", "make_slice", "make_sparse_tensor", "make_tuple", "margin_ranking_loss", "masked_fill",
    "masked_select", "matmul", "matrix_band_part", "matrix_determinant", "matrix_diag", "matrix_diag_part",
    "matrix_exp", "matrix_norm", "matrix_power", "matrix_set_diag", "matrix_solve", "max", "max_pool2d", "max_pool3d",
    "max_unpool1d", "max_unpool2d", "max_unpool3d", "maximum", "mean", "median", "meshgrid", "min", "minimum",
    "mirror_pad", "mish", "mixed_precision_cast", "mm", "moe_token_permute", "moe_token_unpermute", "move_to",
    "moveaxis", "movedim", "mse_loss", "msort", "mul", "multi_head_attention_forward", "multi_margin_loss",
    "multi_scale_deformable_attn_function", "multilabel_margin_loss", "multilabel_soft_margin_loss", "multinomial",
    "multinomial_with_replacement", "multiply", "mv", "mvlgamma", "nan_to_num", "nanmean", "nanmedian", "nanquantile",
    "nansum", "narrow", "ne", "neg", "neg_tensor", "negative", "nextafter", "nll_loss", "nonzero", "norm", "normal",
    "normal_", "not_equal", "not_in_dict", "numel", "one_hot", "ones", "ones_like", "orgqr", "ormqr", "outer", "pad",
    "padding", "partial", "pdist", "permute", "pinv", "pixel_shuffle", "pixel_unshuffle", "poisson", "polar",
    "polygamma", "population_count", "positive", "pow", "pows", "prelu", "print_", "prod", "prompt_flash_attention",
    "put_", "qr", "quantile", "rad2deg", "rand", "rand_like", "randint", "randint_like", "randn", "randn_like",
    "random_", "random_categorical", "random_gamma", "random_poisson", "randperm", "range", "rank", "ravel", "real",
    "reciprocal", "recompute", "reduce_max", "reduce_mean", "reduce_min", "reduce_prod", "reduce_sum", "reduced_shape",
    "relu", "relu6", "remainder", "renorm", "repeat_elements", "repeat_interleave", "reshape", "reshape_", "reverse",
    "reverse_sequence", "rfft", "rfft2", "rfftfreq", "rfftn", "rms_norm", "roll", "rot90", "rotary_position_embedding",
    "round", "row_stack", "row_tensor_add", "row_tensor_get_dense_shape", "row_tensor_get_indices",
    "row_tensor_get_values", "rrelu", "rsqrt", "scalar_add", "scalar_cast", "scalar_div", "scalar_eq",
    "scalar_floordiv", "scalar_ge", "scalar_gt", "scalar_le", "scalar_log", "scalar_lt", "scalar_max", "scalar_min",
    "scalar_mod", "scalar_mul", "scalar_ne", "scalar_pow", "scalar_sub", "scalar_to_array", "scalar_to_tensor",
    "scalar_uadd", "scalar_usub", "scatter", "scatter_add", "scatter_div", "scatter_max", "scatter_min", "scatter_mul",
    "scatter_nd", "scatter_nd_add", "scatter_nd_div", "scatter_nd_max", "scatter_nd_min", "scatter_nd_mul",
    "scatter_nd_sub", "scatter_nd_update", "scatter_sub", "scatter_update", "searchsorted", "select", "select_scatter",
    "selu", "sequence_mask", "sgn", "shape", "shape_", "shape_mul", "shuffle", "sigmoid", "sign", "signbit", "silu",
    "sin", "sinc", "sinh", "size", "slice", "slice_scatter", "slogdet", "smooth_l1_loss", "soft_margin_loss",
    "soft_shrink", "softmax", "softmin", "softplus", "softshrink", "softsign", "solve_triangular", "sort",
    "space_to_batch_nd", "sparse_segment_mean", "split", "sqrt", "square", "squeeze", "stack", "standard_laplace",
    "standard_normal", "std", "std_mean", "stft", "stop_gradient", "stop_gradient_", "strided_slice", "string_concat",
    "string_eq", "sub", "subtract", "sum", "svd", "swapaxes", "swapdims", "swiglu", "switch", "switch_layer", "t",
    "tail", "take", "tan", "tanh", "tanh_", "tanhshrink", "tensor_add", "tensor_div", "tensor_dot", "tensor_exp",
    "tensor_expm1", "tensor_floordiv", "tensor_ge", "tensor_gt", "tensor_le", "tensor_lt", "tensor_mod", "tensor_mul",
    "tensor_muls", "tensor_pow", "tensor_range", "tensor_scatter_add", "tensor_scatter_div", "tensor_scatter_elements",
    "tensor_scatter_max", "tensor_scatter_min", "tensor_scatter_mul", "tensor_scatter_sub", "tensor_scatter_update",
    "tensor_slice", "tensor_split", "tensor_sub", "tensordump", "threshold", "tile", "top_k", "topk", "trace",
    "transpose", "trapz", "tril", "tril_indices", "triplet_margin_loss", "triu", "triu_indices", "true_divide", "trunc",
    "truncate_div", "truncate_mod", "tuple_div", "tuple_equal", "tuple_getitem", "tuple_len", "tuple_reversed",
    "tuple_setitem", "tuple_to_array", "type_as", "typeof", "unbind", "unfold", "uniform", "uniform_",
    "uniform_candidate_sampler", "unique", "unique_consecutive", "unique_with_pad", "unsorted_segment_max",
    "unsorted_segment_min", "unsorted_segment_prod", "unsorted_segment_sum", "unsqueeze", "unstack", "upsample",
    "value_and_grad", "vander", "var", "var_mean", "vecdot", "vector_norm", "view_as", "view_as_real", "vjp", "vmap",
    "vsplit", "vstack", "where", "xdivy", "xlogy", "zero_", "zeros", "zeros_like", "zeta", "zip_operation",
]
