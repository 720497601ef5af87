"""Table-driven checks. A new operator adds rows to a subclass of `ValueTable` or `RefusalTable`."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pytest

import mindspore as ms
from mindspore import Tensor
from sporeling.base import trees

TOLERANCES = {
    "float16": 4e-3,
    "bfloat16": 3e-2,
    "float32": 2e-5,
    "complex64": 2e-5,
    "float64": 1e-10,
    "complex128": 1e-10,
}


@dataclass
class Mode:
    is_graph: bool

    def run(self, function, *args):
        return ms.jit(lambda *given: function(*given))(*args) if self.is_graph else function(*args)


def noise(*shape, dtype=np.float32, low=None, high=None, seed=0):
    """Return fixed random values: normal, or uniform between the bounds. Equal arguments give equal values."""
    generator = np.random.default_rng([zlib.crc32(repr(shape).encode()), seed])
    values = generator.standard_normal(shape) if low is None else generator.uniform(low, high, shape)
    if np.dtype(dtype).kind == "c":
        values = values + 1j * generator.standard_normal(shape)
    return np.asarray(np.floor(values) if np.dtype(dtype).kind in "iub" else values).astype(dtype)


def assert_close(actual, expected, tolerance=None):
    """Compare shape, dtype and values, through nested results. Errors count relative to the largest finite value."""
    if isinstance(expected, tuple | list):
        assert len(actual) == len(expected)
        for got, wanted in zip(actual, expected):
            assert_close(got, wanted, tolerance)
        return
    actual, expected = np.asarray(actual), np.asarray(expected)
    assert (actual.shape, actual.dtype) == (expected.shape, expected.dtype)
    if expected.dtype.name not in TOLERANCES:
        np.testing.assert_array_equal(actual, expected)
        return
    tolerance = TOLERANCES[expected.dtype.name] if tolerance is None else tolerance
    actual, expected = [x.astype(np.complex128 if x.dtype.kind == "c" else np.float64) for x in (actual, expected)]
    scale = np.abs(expected[np.isfinite(expected)]).max(initial=0)
    np.testing.assert_allclose(actual, expected, rtol=tolerance, atol=tolerance * min(scale, 100))


def tensors(tree):
    return trees.map_leaves(Tensor, tree, np.ndarray)


def _is_inexact(array):
    return isinstance(array, np.ndarray) and array.dtype.name in TOLERANCES


def _projection(function):
    """Turn a function into a real scalar one, with fixed random weights on its inexact outputs."""

    def project(*inputs):
        outputs = [x for x in trees.leaves(function(*inputs), Tensor) if x.dtype.is_float or x.dtype.is_complex]
        weighted = [(x * Tensor(noise(*x.shape, dtype=x.dtype.numpy, seed=7 + n))).sum() for n, x in enumerate(outputs)]
        return sum(x.astype(ms.float64) for x in weighted)

    return project


def _gradient(function, count):
    return lambda *inputs: tuple(trees.leaves(ms.grad(_projection(function), tuple(range(count)))(*inputs), Tensor))


def _with_inexact(function, inputs):
    """Return `function` as one of its inexact arrays alone, and those arrays."""
    arrays = [x for x in trees.leaves(inputs, np.ndarray) if _is_inexact(x)]

    def partial(*given):
        remaining = iter(given)
        return function(
            *trees.map_leaves(lambda x: next(remaining) if _is_inexact(x) else Tensor(x), inputs, np.ndarray)
        )

    return partial, arrays


def _doubled(arrays):
    return [x.astype(np.complex128 if x.dtype.kind == "c" else np.float64) for x in arrays]


def check_gradients(function, *inputs, order=2):
    """Compare derivatives up to `order` with central differences in double precision, along random directions."""
    function, arrays = _with_inexact(function, inputs)
    arrays, step = _doubled(arrays), 1e-6
    for _ in range(order):
        scalar, function = _projection(function), _gradient(function, len(arrays))
        for position, (x, gradient) in enumerate(zip(arrays, function(*tensors(arrays)), strict=True)):
            direction = noise(*x.shape, dtype=x.dtype, seed=100 + position)
            ends = [
                [*arrays[:position], np.asarray(x + sign * step * direction), *arrays[position + 1 :]]
                for sign in (1, -1)
            ]
            expected = (float(scalar(*tensors(ends[0]))) - float(scalar(*tensors(ends[1])))) / (2 * step)
            assert gradient.shape == x.shape
            assert np.vdot(gradient.asnumpy(), direction).real == pytest.approx(expected, rel=1e-5, abs=1e-6)


class Case:
    """One row: every spelling, called with `inputs`, must give what `reference` gives.

    Arrays among the inputs become tensors. `order` is how many derivatives to check; 0 suits an input at a kink.
    """

    def __init__(self, name, spellings, reference, *inputs, order=2, tolerance=None):
        self.name, self.reference, self.inputs = name, reference, inputs
        self.spellings = spellings if isinstance(spellings, tuple | list) else (spellings,)
        self.order, self.tolerance = order, tolerance

    def expected(self):
        with np.errstate(all="ignore"):
            return self.reference(*self.inputs)


def _strided(array):
    """Return a tensor of the same value that is a view with gaps and reversed axes."""
    if not array.ndim:
        return Tensor(array)
    return Tensor(np.repeat(array.T, 2, axis=-1))[..., ::2].transpose()


class ValueTable:
    """Runs `cases`."""

    def test_values(self, case, mode):
        expected = case.expected()
        for spelling in case.spellings:
            assert_close(mode.run(spelling, *tensors(case.inputs)), expected, case.tolerance)

    def test_strided_inputs_and_gradients(self, case, monkeypatch):
        function = case.spellings[0]
        assert_close(function(*trees.map_leaves(_strided, case.inputs, np.ndarray)), case.expected(), case.tolerance)
        partial, arrays = _with_inexact(function, case.inputs)
        is_smooth = all(np.isfinite(x).all() for x in _doubled(arrays))
        if case.order and arrays and is_smooth and any(map(_is_inexact, map(np.asarray, _flat(case.expected())))):
            check_gradients(function, *case.inputs, order=case.order)
            gradient = _gradient(partial, len(arrays))
            eager = [x.asnumpy() for x in gradient(*tensors(arrays))]
            monkeypatch.setattr("sporeling.base.settings.settings.tiny", -1)
            for compiled, expected in zip(ms.jit(gradient)(*tensors(arrays)), eager, strict=True):
                assert_close(compiled, expected, 10 * (case.tolerance or TOLERANCES[expected.dtype.name]))


def _flat(tree):
    return [leaf for item in tree for leaf in _flat(item)] if isinstance(tree, tuple | list) else [tree]


@dataclass
class Refusal:
    """One row: `call()` must raise `error`, with a message that `pattern` matches."""

    name: str
    call: Callable[[], object]
    error: type[Exception]
    pattern: str


class RefusalTable:
    """Runs `refusals`."""

    def test_refuses(self, refusal, mode):
        with pytest.raises(refusal.error, match=refusal.pattern):
            mode.run(refusal.call)
