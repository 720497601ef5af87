"""Random programs for NumPy and Sporeling alike: views, writes, broadcasts, odd and empty shapes, and every dtype.

`python -m tests.engine.programs FIRST LAST` checks a range of seeds.
"""

import sys
from itertools import pairwise
from operator import iadd
from typing import Any, NamedTuple

import numpy as np

import mindspore as ms
from mindspore import Tensor, ops
from sporeling.base import dtypes
from sporeling.base.settings import settings
from tests.engine.test_kernels import Draw
from tests.harness import TOLERANCES, assert_close, tensors

NUMERIC = sorted([dtype for dtype in dtypes.ALL if dtype.numpy.kind not in "US"], key=lambda dtype: dtype.name)
DTYPES = [dtypes.float32] * 8 + [dtypes.float64] * 2 + NUMERIC
MOVES = ["slice", "permute", "reshape", "broadcast", "flip", "pad", "take", "fill", "shift", "concat", "write"]
"""The steps that suit every dtype."""
BINARY = ["write", "increase", "add", "mul", "product", "maximum", "where", "concat", "matmul", "logic", "turn"]


class Step(NamedTuple):
    """Both `numpy` and `ours` map the values at `operands` to a new one."""

    name: str
    operands: tuple[int, ...]
    numpy: Any
    ours: Any


def _assign(target, key, value):
    target[key] = value
    return target


def _wide(x):
    """ml_dtypes' own `argmax` is no reference for NaN."""
    return x.astype(np.float32) if x.dtype.name == "bfloat16" else x


def _key(draw, shape):
    def entry(extent):
        bounds = [draw.pick([None, None, draw.between(-extent - 1, extent + 1)]) for _ in range(2)]
        return (
            draw.between(-extent, extent - 1)
            if extent and draw.pick([0, 0, 0, 1])
            else slice(*bounds, draw.pick([1, 1, 1, 2, -1, 3]))
        )

    return (*map(entry, shape[: draw.between(0, len(shape))]), *draw.pick([(), (), (None,)]), ...)


def _propose(draw, values):
    """Return a step. Values are small integers, infinities or NaN, so that every order of summing gives the same."""
    first, second = [max(draw.between(0, len(values) - 1) for _ in range(2)) for _ in range(2)]
    x, rank = values[first], values[first].ndim
    axis, keep, order = (
        draw.between(0, max(rank - 1, 0)),
        draw.pick([False, True]),
        tuple(draw.random.permutation(rank).tolist()),
    )
    key = _key(draw, x.shape)
    rows = draw.random.integers(0, max(x.shape[axis], 1) if rank else 1, draw.between(0, 9))
    fancy, wide = (
        (*[slice(None)] * axis, rows),
        (draw.between(1, 3), *[n if n != 1 else draw.between(1, 9) for n in x.shape]),
    )
    shape = draw.pick([(-1,), (1, -1), x.shape[::-1], (*x.shape[:axis], -1), (*x.shape, 1)])
    other = draw.pick([option for option in NUMERIC if not option.is_complex])
    margins = draw.between(0, 2, 2)

    def unit(x):
        return np.clip(x, 0, 1).astype(x.dtype)

    aliasing = {
        "slice": (lambda x: x[key], None),
        "permute": (lambda x: x.transpose(order), lambda x: x.permute(order)),
        "reshape": (lambda x: x.reshape(shape), None),
        "fill": (lambda x: _assign(x, key, 1), None),
        "mask": (lambda x: _assign(x, x > 1, 0), None),
        "put": (lambda x: _assign(x, fancy, x[fancy] + 1), None),
        "shift": (lambda x: _assign(x, np.s_[1:], x[:-1].copy()), lambda x: _assign(x, np.s_[1:], x[:-1])),
        "write": (lambda a, b: _assign(a, ..., b.copy()), lambda a, b: _assign(a, ..., b)),
        "increase": (iadd, lambda a, b: a.add_(b)),
    }
    computing = {
        "broadcast": (lambda x: np.broadcast_to(x, wide), lambda x: x.broadcast_to(wide).copy()),
        "flip": (lambda x: np.flip(x, axis), lambda x: ops.flip(x, (axis,))),
        "pad": (lambda x: np.pad(x, [(0, 0)] * (rank - 1) + [margins]), lambda x: ops.pad(x, margins)),
        "negate": (lambda x: 2 - x, None),
        "clip": (lambda x: np.clip(x, 0, 3), lambda x: ops.clamp(x, 0, 3)),
        "cast": (
            lambda x: np.where(x > 0, np.minimum(x, 99), 0).astype(np.float64).astype(other.numpy).astype(np.float64),
            lambda x: ops.where(x > 0, ops.minimum(x, 99), 0).astype(other).astype(x.dtype),
        ),
        "sum": (
            lambda x: unit(x).astype(np.float64).sum(axis, keepdims=keep) % 7,
            lambda x: (ops.clamp(x, 0, 1).astype(ms.float64).sum(axis, keepdims=keep) % 7).astype(x.dtype),
        ),
        "cumsum": (
            lambda x: unit(x).astype(np.float64).cumsum(axis) % 7,
            lambda x: (ops.clamp(x, 0, 1).astype(ms.float64).cumsum(axis) % 7).astype(x.dtype),
        ),
        "max": (lambda x: x.max(axis, keepdims=keep), lambda x: ops.amax(x, axis, keep)),
        "centre": (lambda x: x - x.min(axis, keepdims=True), lambda x: x - ops.amin(x, axis, True)),
        "argmax": (lambda x: _wide(x).argmax(axis) % 5, lambda x: (x.argmax(axis) % 5).astype(x.dtype)),
        "any": (lambda x: x.any(axis, keepdims=keep), lambda x: x.any(axis, keep).astype(x.dtype)),
        "take": (lambda x: x[fancy], None),
        "add": (lambda a, b: a + b, None),
        "mul": (lambda a, b: np.sign(a) * b, lambda a, b: ops.sign(a) * b),
        "product": (lambda a, b: unit(a) * b, lambda a, b: ops.clamp(a, 0, 1) * b),
        "maximum": (np.maximum, ops.maximum),
        "where": (lambda a, b: np.where(a < b, a, b + 1), lambda a, b: ops.where(a < b, a, b + 1)),
        "concat": (lambda a, b: np.concatenate([a, b], axis), lambda a, b: ops.concat([a, b], axis)),
        "matmul": (
            lambda a, b: unit(a) @ unit(b).swapaxes(-1, -2),
            lambda a, b: ops.clamp(a, 0, 1) @ ops.clamp(b, 0, 1).swapaxes(-1, -2),
        ),
        "logic": (lambda a, b: (a ^ b) | ~a, None),
        "turn": (lambda a, b: a.conj() * 1j + b, None),
    }
    ordered = [name for name in aliasing | computing if name not in ("logic", "turn")]
    special = {"b": ["logic", "logic", "any"], "c": ["turn", "turn", "add", "negate", "put", "increase"]}
    name = draw.pick([*(MOVES + special[x.dtype.kind] if x.dtype.kind in special else ordered), "slice", "permute"])
    if name in ("sum", "cumsum", "max", "centre", "argmax", "any", "flip", "pad") and not rank:
        name = "slice"
    numpy, ours = (aliasing | computing)[name]
    operands = (first, second) if name in BINARY else (first,)
    if name in aliasing:
        return Step(name, operands, numpy, ours or numpy)
    # NumPy's results keep their inputs' strides, but what counts as an alias here follows from row-major ones.
    return Step(name, operands, lambda *given: np.array(numpy(*given), given[0].dtype, order="C"), ours or numpy)


def generate(seed):
    draw = Draw(seed)
    shape, dtype = draw.shape(draw.between(1, 4), 6000), draw.pick(DTYPES)
    if seed % 10 == 7:
        shape = draw.pick([(), (0, *shape[1:]), (*shape[1:], 0), (shape[0], 0, *shape[2:])])
    shapes = shape, tuple(draw.pick([n, n, 1]) for n in shape[draw.between(0, 1) :])
    inputs = [np.asarray(draw.random.integers(-3, 4, shape)) for shape in shapes]
    inputs = [np.array(x > 0 if dtype is dtypes.bool_ else x).astype(dtype.numpy) for x in inputs]
    if dtype.is_float and seed % 3 == 0:
        for x in [x for x in inputs[: 1 + seed % 2] if x.size]:
            x.flat[draw.random.integers(0, x.size, 2)] = draw.pick([np.nan, np.inf, -np.inf])
    values, steps = [x.copy() for x in inputs], []
    while len(steps) < 2 + seed % 9:
        step = _propose(draw, values)
        operands = [values[at] for at in step.operands]
        try:
            if _is_small(step, operands) and step.numpy(*[x.copy() for x in operands]).size < 30000:
                values.append(step.numpy(*operands))
                steps.append(step)
        except (ValueError, IndexError):
            continue
    return inputs, steps, values


def _is_small(step, operands):
    """Whether trying the step is cheap, since two operands can broadcast to a huge result."""
    return step.name in ("concat", "matmul") or np.broadcast(*operands).size < 30000


def _run(steps, values, side):
    values = list(values)
    for step in steps:
        values.append(getattr(step, side)(*[values[at] for at in step.operands]))
    return values


def _check_slope(seed, inputs, steps, shown, gradients):
    """Compare a gradient with NumPy's differences along a direction, in float64 and away from the integers' ties."""
    random, step = np.random.default_rng(seed), 2.0**-30
    point = [np.asarray(x.astype(np.float64) + random.integers(-(2**19), 2**19, x.shape) / 2**20) for x in inputs]
    direction = [random.integers(-2, 3, x.shape) for x in inputs]
    runs = [_run(steps, [np.array(x + n * step * d) for x, d in zip(point, direction)], "numpy") for n in (-1, 0, 1)]
    before, after = [np.concatenate([(b[at] - a[at]).ravel() for at in shown]) / step for a, b in pairwise(runs)]
    if np.allclose(before, after, 1e-4, 1e-4):
        slope = sum((x.asnumpy() * d).sum() for x, d in zip(gradients(*tensors(point)), direction))
        np.testing.assert_allclose(slope, after.sum(), atol=1e-4 * (1 + np.abs(after).sum()))


def check(seed):
    """Require NumPy, the eager mode with and without kernels, and a compiled function to agree, gradients too."""
    with np.errstate(all="ignore"):
        inputs, steps, expected = generate(seed)
    shown, dtype = sorted({0, len(expected) - 1, seed % len(expected)}), dtypes.from_numpy(inputs[0].dtype)

    def program(*values):
        results = _run(steps, values, "ours")
        return [results[at] for at in shown]

    def gradients(*values):
        return ms.grad(lambda *given: program(*[x * 1 for x in given]), (0, 1))(*values)

    usual, slopes = settings.tiny, None
    try:
        for settings.tiny, transform in ((1 << 30, lambda f: f), (-1, ms.jit if seed % 4 else lambda f: f)):
            given = tensors(inputs)
            assert_close(transform(program)(*given), [expected[at] for at in shown], 0)
            assert_close(given, expected[:2], 0)
            if dtype.is_float or dtype.is_complex:
                found = [Tensor(x).asnumpy() for x in transform(gradients)(*tensors(inputs))]
                assert_close(found, slopes := slopes or found, max(1e-3, 2 * TOLERANCES[inputs[0].dtype.name]))
        settings.tiny = 1 << 30
        if dtype.is_float and all(np.isfinite(x).all() for x in inputs) and "cast" not in [x.name for x in steps]:
            _check_slope(seed, inputs, steps, shown, gradients)
    except Exception as error:
        error.add_note(f"seed {seed}: {[(x.shape, x.dtype.name) for x in inputs]} {[step[:2] for step in steps]}")
        raise
    finally:
        settings.tiny = usual


def main(first, last):
    failures = 0
    for seed in range(first, last):
        try:
            check(seed)
        except Exception as error:
            failures += 1
            text = " ".join(str(error).split())[:150]
            print(type(error).__name__, text, *getattr(error, "__notes__", [seed]), flush=True)
    print(f"{failures} of {last - first} programs failed")
    return failures > 0


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
