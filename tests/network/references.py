"""Pieces of NumPy references that several tables use."""

import numpy as np

from mindspore import Tensor, ops


def bound(function, *args, **kwargs):
    """Fix the trailing arguments."""
    return lambda *inputs: function(*inputs, *args, **kwargs)


def first(function):
    return lambda *inputs: function(*inputs)[0]


def single(function):
    """Round a reference's result to float32."""
    return lambda *inputs: np.asarray(function(*inputs), np.float32)


def slopes(reference, arrays, grad, count=1):
    """Return the gradients of the first `count` arrays in `sum(reference(*arrays) * grad)`, by central differences."""
    wide = [x.astype(np.float64) if x.dtype.kind == "f" else x for x in arrays]
    results = []
    for position in range(count):
        result = np.zeros(wide[position].shape)
        for index in np.ndindex(result.shape):
            step = np.zeros(result.shape)
            step[index] = 1e-5
            ends = [reference(*wide[:position], wide[position] + s, *wide[position + 1 :]) for s in (step, -step)]
            result[index] = ((ends[0] - ends[1]) * grad).sum() / 2e-5
        results.append(result.astype(np.float32))
    return results[0] if count == 1 else results


def evaluated(function):
    """Turn an operator, whose values another row checks, into a function of arrays."""
    return lambda *arrays: function(*map(Tensor, arrays)).asnumpy()


def standardized(x, axes, eps):
    return (x - x.mean(axes, keepdims=True)) / np.sqrt(x.var(axes, keepdims=True) + eps)


def ones(*shape):
    return ops.ones(shape)
