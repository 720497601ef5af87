"""The most used operators that compute on tensors and that PyTorch has too.

A row is (inputs, ours, theirs). `inputs` has a letter of `arrays` for each. A function takes `mindspore.ops` or
`torch`, then the inputs; a string names a function of that module, or with a leading dot a method. `theirs` may be
left out if it is the same.
"""

from __future__ import annotations

from typing import Any

import numpy as np


def arrays(is_large: bool) -> dict[str, np.ndarray]:
    random = np.random.default_rng(0)
    rows, columns, square = (1000, 1203, 400) if is_large else (6, 8, 4)
    image, volume = ((8, 32, 56, 60), (2, 16, 16, 40, 40)) if is_large else ((1, 2, 4, 4), (1, 1, 4, 4, 4))

    def normal(*shape: int) -> np.ndarray:
        return random.standard_normal(shape, np.float32)

    return {
        "x": normal(rows, columns),
        "y": normal(rows, columns),
        "p": random.uniform(0.05, 0.95, (rows, columns)).astype(np.float32),
        "q": random.uniform(0.05, 0.95, (rows, columns)).astype(np.float32),
        "b": normal(rows, columns) > 0,
        "c": normal(rows, columns) > 0,
        "i": random.integers(0, columns, (rows, columns)),
        "r": random.integers(0, rows, rows),
        "u": random.permutation(rows),
        "v": normal(columns),
        "s": normal(square, square) + 4 * np.sqrt(square, dtype=np.float32) * np.eye(square, dtype=np.float32),
        "t": normal(8, square // 2, square // 2),
        "m": normal(*image),
        "k": normal(image[1], image[1], 3, 3),
        "n": normal(image[1]),
        "g": random.uniform(-1, 1, (image[0], *image[2:], 2)).astype(np.float32),
        "w": normal(*volume),
    }


def _functional(name: str, *settings: Any, **keywords: Any) -> Any:
    return lambda torch, *inputs: getattr(torch.nn.functional, name)(*inputs, *settings, **keywords)


def _with(name: str, *settings: Any, **keywords: Any) -> Any:
    return lambda module, *inputs: getattr(module, name)(*inputs, *settings, **keywords)


def _layer(inputs: str, name: str, *settings: Any, **keywords: Any) -> tuple[str, Any, Any]:
    return inputs, _with(name, *settings, **keywords), _functional(name, *settings, **keywords)


def _doubled(image: Any) -> tuple[int, int]:
    return 2 * image.shape[2], 2 * image.shape[3]


_UNARY = "abs ceil cos erf exp expm1 floor isfinite isinf isnan neg round sigmoid sign sin square tan tanh"
_POSITIVE = "acos asin log log1p log2 atan sinh reciprocal rsqrt sqrt"
_BINARY = "add atan2 div eq fmod ge gt le less maximum minimum mul ne remainder sub"
_WHOLE = "argmax argmin count_nonzero diagonal diff mean nonzero ones_like prod sum trace tril triu zeros_like"
_ALONG = "amax amin argsort cumprod cumsum log_softmax logsumexp softmax"

CASES: dict[str, tuple[Any, ...]] = {
    **{name: ("x", name) for name in (_UNARY + " " + _WHOLE + " relu").split()},
    **{name: ("p", name) for name in _POSITIVE.split()},
    **{name: ("xp", name) for name in _BINARY.split()},
    **{name: ("x", _with(name, 1)) for name in _ALONG.split()},
    **{
        name: _layer("x", name)
        for name in ["elu", "gelu", "hardswish", "logsigmoid", "mish", "relu6", "silu", "softplus"]
    },
    **{name: ("bc", name) for name in ["logical_and", "logical_or"]},
    **{name: ("b", name) for name in ["all", "any", "logical_not"]},
    **{name: _layer("xy", name) for name in ["mse_loss", "l1_loss", "cosine_similarity"]},
    **{name: ("x", name) for name in ["asinh", "cosh", "erfc", "nan_to_num", "trunc"]},
    **{name: ("p", name) for name in ["atanh", "erfinv", "lgamma", "log10"]},
    **{name: _layer("x", name) for name in ["hardsigmoid", "hardtanh", "selu", "softsign"]},
    "floor_divide": ("ii", lambda module, i, j: module.floor_divide(i, j % 7 + 1)),
    "isclose": ("xy", "isclose"),
    "lerp": ("xyp", "lerp"),
    "addcmul": ("xyp", "addcmul"),
    "cummax": ("x", lambda module, x: module.cummax(x, 1)[0]),
    "diag": ("v", "diag"),
    "outer": ("vv", "outer"),
    "mv": ("xv", "mv"),
    "prelu": ("mn", "prelu"),
    "glu": _layer("m", "glu", 1),
    "unfold": _layer("m", "unfold", 2),
    "conv_transpose2d": ("mk", "conv_transpose2d"),
    "searchsorted": ("vx", lambda module, v, x: module.searchsorted(module.sort(v)[0], x)),
    "pow": ("pq", "pow"),
    "pow scalar": ("p", _with("pow", 1.5)),
    "add scalar": ("x", lambda _, x: x + 2.0),
    "add row": ("xv", "add"),
    "add_n": ("xyp", lambda ops, *parts: ops.addn(list(parts)), lambda _, x, y, p: x + y + p),
    "clamp": ("x", _with("clamp", -1.0, 1.0)),
    "where": ("bxy", "where"),
    "masked_fill": ("xb", lambda _, x, b: x.masked_fill(b, 0.5)),
    "masked_select": ("xb", "masked_select"),
    "cast": ("x", ".half"),
    "cast to int": ("x", ".long"),
    "clone": ("x", ".clone"),
    "reshape": ("x", lambda _, x: x.reshape(-1) * 2),
    "transpose": ("x", lambda _, x: x.T.contiguous()),
    "permute": ("m", lambda _, x: x.permute(0, 2, 3, 1).contiguous()),
    "unsqueeze": ("x", lambda _, x: x.unsqueeze(1) * 2),
    "flatten": ("m", lambda _, x: x.flatten(start_dim=1) * 2),
    "broadcast_to": ("vx", lambda _, v, x: v.broadcast_to(x.shape).contiguous()),
    "slice": ("x", lambda _, x: x[1:, ::2].contiguous()),
    "split": ("x", lambda module, x: module.split(x, x.shape[1] // 2, 1)[1] * 2),
    "chunk": ("x", lambda module, x: module.chunk(x, 2, 0)[1] * 2),
    "unbind": ("m", lambda module, x: module.unbind(x, 0)[0] * 2),
    "concat": ("xy", lambda module, x, y: module.concat([x, y], 1)),
    "stack": ("xy", lambda module, x, y: module.stack([x, y], 1)),
    "tile": ("x", _with("tile", (2, 2))),
    "repeat_interleave": ("x", _with("repeat_interleave", 2, 1)),
    "flip": ("x", lambda module, x: module.flip(x, (1,)).contiguous()),
    "roll": ("x", _with("roll", 3, 1)),
    "pad": _layer("m", "pad", (1, 2, 1, 2)),
    "pad reflect": _layer("m", "pad", (1, 2, 1, 2), "reflect"),
    "pixel_unshuffle": _layer("m", "pixel_unshuffle", 2),
    "one_hot": (
        "rx",
        lambda ops, r, x: ops.one_hot(r, len(x)),
        lambda torch, r, x: torch.nn.functional.one_hot(r, len(x)),
    ),
    "zeros": ("x", lambda module, x: module.zeros(x.shape)),
    "full": ("x", lambda module, x: module.full(x.shape, 1.5)),
    "eye": ("x", lambda module, x: module.eye(len(x))),
    "arange": ("x", lambda module, x: module.arange(x.numel())),
    "linspace": ("x", lambda module, x: module.linspace(0, 1, x.numel())),
    "meshgrid": ("v", lambda module, v: module.meshgrid(v, v, indexing="ij")[0].contiguous()),
    "index_select": ("xr", lambda module, x, r: module.index_select(x, 0, r)),
    "index by tensors": ("xr", lambda _, x, r: x[r, r % 5]),
    "gather_elements": (
        "xi",
        lambda ops, x, i: ops.gather_elements(x, 1, i),
        lambda torch, x, i: torch.gather(x, 1, i),
    ),
    "gather_nd": ("xr", lambda ops, x, r: ops.gather_nd(x, r[:, None]), lambda _, x, r: x[r]),
    "scatter": ("xiy", lambda module, x, i, y: module.scatter(x, 1, i, y)),
    "scatter_nd": (
        "yu",
        lambda ops, y, u: ops.scatter_nd(u[:, None], y, y.shape),
        lambda t, y, u: t.zeros_like(y).index_add(0, u, y),
    ),
    "scatter_update": (
        "xuy",
        lambda ops, x, u, y: ops.tensor_scatter_update(x, u[:, None], y),
        lambda _, x, u, y: x.index_copy(0, u, y),
    ),
    "sum rows": ("x", _with("sum", 0)),
    "mean columns": ("x", _with("mean", 1)),
    "max with indices": ("x", lambda module, x: module.max(x, 1)[0]),
    "min with indices": ("x", lambda module, x: module.min(x, 0)[0]),
    "argmax columns": ("x", _with("argmax", 1)),
    "std": ("x", _with("std", 1, True)),
    "var": ("x", _with("var", 1, True)),
    "norm": ("x", "norm"),
    "median": ("x", lambda module, x: module.median(x, 1)[0]),
    "sort": ("x", lambda module, x: module.sort(x, 1)[0]),
    "topk": ("x", lambda module, x: module.topk(x, 5)[0]),
    "unique": (
        "i",
        lambda ops, i: ops.unique(i.reshape(-1))[0],
        lambda torch, i: torch.unique(i, return_inverse=True)[0],
    ),
    "matmul": ("xy", lambda _, x, y: x @ y.T),
    "bmm": ("tt", "bmm"),
    "dense": ("xy", "dense", _functional("linear")),
    "einsum": ("t", lambda module, t: module.einsum("bij,bkj->bik", t, t)),
    "tensordot": (
        "t",
        lambda ops, t: ops.tensor_dot(t, t, ((0, 2), (0, 2))),
        lambda torch, t: torch.tensordot(t, t, ((0, 2), (0, 2))),
    ),
    "cdist": ("ss", "cdist"),
    "inverse": ("s", "inverse"),
    "svd": ("s", lambda ops, s: ops.svd(s, compute_uv=False), lambda torch, s: torch.linalg.svdvals(s)),
    "leaky_relu": _layer("x", "leaky_relu", 0.1),
    "l2_normalize": ("x", lambda ops, x: ops.L2Normalize(1)(x), _functional("normalize")),
    "bias_add": ("mn", "bias_add", lambda _, x, n: x + n[:, None, None]),
    "layer_norm": (
        "xv",
        lambda ops, x, v: ops.layer_norm(x, v.shape, v, v),
        lambda torch, x, v: torch.layer_norm(x, v.shape, v, v),
    ),
    "group_norm": _layer("m", "group_norm", 2),
    "batch_norm": (
        "mn",
        lambda ops, x, n: ops.batch_norm(x, ops.zeros(n.shape), ops.ones(n.shape), n, n, True),
        lambda torch, x, n: torch.nn.functional.batch_norm(x, torch.zeros(n.shape), torch.ones(n.shape), n, n, True),
    ),
    "conv2d": ("mk", "conv2d"),
    "max_pool2d": _layer("m", "max_pool2d", 2, 2),
    "avg_pool2d": _layer("m", "avg_pool2d", 2, 2),
    "max_pool3d": _layer("w", "max_pool3d", 2, 2),
    "avg_pool3d": _layer("w", "avg_pool3d", 2, 2),
    "adaptive_avg_pool2d": _layer("m", "adaptive_avg_pool2d", 1),
    "resize nearest": ("m", lambda ops, x: ops.interpolate(x, _doubled(x)), _functional("interpolate", scale_factor=2)),
    "resize bilinear": (
        "m",
        lambda ops, x: ops.interpolate(x, _doubled(x), mode="bilinear"),
        _functional("interpolate", scale_factor=2, mode="bilinear"),
    ),
    "grid_sample": _layer("mg", "grid_sample", align_corners=False),
    "cross_entropy": _layer("xr", "cross_entropy"),
    "nll_loss": _layer("xr", "nll_loss"),
    "binary_cross_entropy": _layer("pq", "binary_cross_entropy"),
    "binary_cross_entropy_with_logits": _layer("xq", "binary_cross_entropy_with_logits"),
    "smooth_l1_loss": _layer("xy", "smooth_l1_loss", reduction="mean"),
    "kl_div": _layer("xq", "kl_div", reduction="sum"),
}

RANDOM: dict[str, tuple[Any, ...]] = {
    "rand": ("x", "rand_like"),
    "randn": ("x", "randn_like"),
    "randint": ("x", lambda module, x: module.randint(0, 100, x.shape)),
    "randperm": ("x", lambda module, x: module.randperm(x.numel())),
    "multinomial": ("p", _with("multinomial", 4, True)),
    "dropout": _layer("x", "dropout", 0.3),
}
"""Their values are not compared."""
