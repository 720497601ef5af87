"""Random programs with views, writes, broadcasts and odd shapes, for NumPy and for Sporeling alike.

`python -m tests.engine.programs FIRST LAST` checks a range of seeds.
"""

import sys
from typing import Any, NamedTuple

import numpy as np

import mindspore as ms
from mindspore import Tensor, ops
from sporeling.base.settings import settings
from tests.engine.test_kernels import Draw
from tests.harness import assert_close, tensors

DTYPES = [np.float32] * 4 + [np.float64, np.float16, np.int32, np.int64, np.uint8, np.int8]


class Step(NamedTuple):
    """`ours`, by default the same as `numpy`, maps the values at `operands` to a new one."""

    name: str
    operands: tuple[int, ...]
    numpy: Any
    ours: Any = None


def _assign(target, key, value):
    target[key] = value
    return target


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
    key, dtype, kind = _key(draw, x.shape), x.dtype, ms.pytype_to_dtype(x.dtype)
    rows = draw.random.integers(0, max(x.shape[axis], 1) if rank else 1, draw.between(0, 9))
    fancy, wide = (
        (*[slice(None)] * axis, rows),
        (draw.between(1, 3), *[n if n != 1 else draw.between(1, 9) for n in x.shape]),
    )
    shape = draw.pick([(-1,), (1, -1), x.shape[::-1], (*x.shape[:axis], -1), (*x.shape, 1)])
    # NumPy's results keep their inputs' strides, but what counts as an alias here follows from row-major ones.
    fresh = lambda result: np.array(result, dtype, order="C")  # noqa: E731
    unary = {
        "slice": (lambda x: x[key], None),
        "permute": (lambda x: x.transpose(order), lambda x: x.permute(order)),
        "reshape": (lambda x: x.reshape(shape), None),
        "broadcast": (lambda x: fresh(np.broadcast_to(x, wide) * 1), lambda x: x.broadcast_to(wide) * 1),
        "negate": (lambda x: fresh(2 - x), lambda x: 2 - x),
        "clip": (lambda x: fresh(np.clip(x, 0, 3)), lambda x: ops.clamp(x, 0, 3)),
        "sum": (
            lambda x: fresh(np.clip(x, 0, 1).sum(axis, keepdims=keep) % 7),
            lambda x: (ops.clamp(x, 0, 1).astype(ms.float64).sum(axis, keepdims=keep) % 7).astype(kind),
        ),
        "max": (lambda x: fresh(x.max(axis, keepdims=keep)), lambda x: ops.amax(x, axis, keep)),
        "centre": (lambda x: fresh(x - x.min(axis, keepdims=True)), lambda x: x - ops.amin(x, axis, True)),
        "argmax": (lambda x: fresh(x.argmax(axis) % 5), lambda x: (x.argmax(axis) % 5).astype(kind)),
        "take": (lambda x: fresh(x[fancy]), lambda x: x[fancy]),
        "fill": (lambda x: _assign(x, key, 1), None),
        "mask": (lambda x: _assign(x, x > 1, 0), None),
        "put": (lambda x: _assign(x, fancy, x[fancy] + 1), None),
        "shift": (lambda x: _assign(x, np.s_[1:], x[:-1].copy()), lambda x: _assign(x, np.s_[1:], x[:-1])),
    }
    binary = {
        "add": (lambda a, b: fresh(a + b), lambda a, b: a + b),
        "mul": (lambda a, b: fresh(np.sign(a) * b), lambda a, b: ops.sign(a) * b),
        "maximum": (lambda a, b: fresh(np.maximum(a, b)), ops.maximum),
        "where": (lambda a, b: fresh(np.where(a < b, a, b + 1)), lambda a, b: ops.where(a < b, a, b + 1)),
        "concat": (lambda a, b: fresh(np.concatenate([a, b], axis)), lambda a, b: ops.concat([a, b], axis)),
        "matmul": (
            lambda a, b: fresh(np.sign(np.sign(a) @ np.sign(b).swapaxes(-1, -2))),
            lambda a, b: ops.sign(ops.sign(a) @ ops.sign(b).swapaxes(-1, -2)),
        ),
        "write": (lambda a, b: _assign(a, ..., b.copy()), lambda a, b: _assign(a, ..., b)),
    }
    name = draw.pick([*unary, *binary, *binary, "slice", "permute"])
    if name in ("sum", "max", "centre", "argmax") and not rank:
        name = "negate"
    return Step(name, (first,), *unary[name]) if name in unary else Step(name, (first, second), *binary[name])


def generate(seed):
    draw = Draw(seed)
    shape, dtype = draw.shape(draw.between(1, 4), 6000), draw.pick(DTYPES)
    shapes = shape, tuple(draw.pick([n, n, 1]) for n in shape[draw.between(0, 1) :])
    inputs = [np.asarray(draw.random.integers(-3, 4, shape)).astype(dtype) for shape in shapes]
    if inputs[0].dtype.kind == "f" and seed % 3 == 0:
        inputs[0].reshape(-1)[draw.random.integers(0, inputs[0].size, 2)] = draw.pick([np.nan, np.inf, -np.inf])
    values, steps = [x.copy() for x in inputs], []
    while len(steps) < 2 + seed % 9:
        step = _propose(draw, values)
        try:
            if step.numpy(*[values[at].copy() for at in step.operands]).size < 30000:
                values.append(step.numpy(*[values[at] for at in step.operands]))
                steps.append(step)
        except (ValueError, IndexError):
            continue
    return inputs, steps, values


def check(seed):
    """Require NumPy, the eager mode with and without kernels, and a compiled function to agree, gradients too."""
    with np.errstate(all="ignore"):
        inputs, steps, expected = generate(seed)
    shown = sorted({0, len(expected) - 1, seed % len(expected)})

    def program(*values):
        values = list(values)
        for step in steps:
            values.append((step.ours or step.numpy)(*[values[at] for at in step.operands]))
        return [values[at] for at in shown]

    def gradients(*values):
        return ms.grad(lambda *given: program(*[x * 1 for x in given]), (0, 1))(*values)

    is_smooth = inputs[0].dtype.kind == "f" and inputs[0].itemsize > 2 and np.isfinite(inputs[0]).all()
    usual, slopes = settings.tiny, None
    try:
        for settings.tiny, transform in ((1 << 30, lambda f: f), (-1, ms.jit if seed % 4 else lambda f: f)):
            given = tensors(inputs)
            assert_close(transform(program)(*given), [expected[at] for at in shown], 0)
            assert_close(given, expected[:2], 0)
            if is_smooth:
                found = [Tensor(x).asnumpy() for x in transform(gradients)(*tensors(inputs))]
                assert_close(found, slopes := slopes or found, 1e-3)
    except Exception as error:
        error.add_note(f"seed {seed}: {[(x.shape, x.dtype.name) for x in inputs]} {[step[:2] for step in steps]}")
        raise
    finally:
        settings.tiny = usual


if __name__ == "__main__":
    for seed in range(*map(int, sys.argv[1:])):
        try:
            check(seed)
        except Exception as error:
            print(
                type(error).__name__,
                " ".join(str(error).split())[:150],
                *getattr(error, "__notes__", [seed]),
                flush=True,
            )
