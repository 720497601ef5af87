"""Pooling and convolution by their definitions, one window at a time."""

import itertools
import math

import numpy as np


def sliding(extent, kernel, stride=1, before=0, after=0, dilation=1, ceil=False):
    """List each window's positions on one axis, including those in the padding."""
    span = (kernel - 1) * dilation + 1
    count = (math.ceil if ceil else math.floor)((before + extent + after - span) / stride) + 1
    starts = [start for start in range(-before, count * stride - before, stride) if start < extent or not ceil]
    return [[at for at in range(start, start + span, dilation) if at < extent + after] for start in starts]


def same(extent, kernel, stride=1, dilation=1):
    total = max((math.ceil(extent / stride) - 1) * stride + (kernel - 1) * dilation + 1 - extent, 0)
    return sliding(extent, kernel, stride, total // 2, total - total // 2, dilation)


def adaptive(extent, count):
    return [list(range(at * extent // count, math.ceil((at + 1) * extent / count))) for at in range(count)]


def _windows(axes, extents):
    """Yield each window's index, and for its taps inside the input their index and cell; then its padded size."""
    for window in itertools.product(*[range(len(axis)) for axis in axes]):
        taps = list(itertools.product(*[enumerate(axis[at]) for axis, at in zip(axes, window)]))
        inside = [tuple(zip(*tap)) for tap in taps if all(0 <= cell < n for (_, cell), n in zip(tap, extents))]
        yield window, inside, len(taps)


def max_pool(x, axes):
    extents = x.shape[-len(axes) :]
    values = np.zeros(x.shape[: -len(axes)] + tuple(map(len, axes)), x.dtype)
    indices = np.zeros(values.shape, np.int64)
    for window, inside, _ in _windows(axes, extents):
        cells = np.stack([x[(..., *cell)] for _, cell in inside])
        values[(..., *window)] = cells.max(0)
        indices[(..., *window)] = np.array([np.ravel_multi_index(cell, extents) for _, cell in inside])[cells.argmax(0)]
    return values, indices


def avg_pool(x, axes, include_padding=False, divisor=None):
    result = np.zeros(x.shape[: -len(axes)] + tuple(map(len, axes)))
    for window, inside, size in _windows(axes, x.shape[-len(axes) :]):
        total = sum(x[(..., *cell)].astype(np.float64) for _, cell in inside)
        result[(..., *window)] = total / (divisor or (size if include_padding else len(inside)))
    return result.astype(x.dtype)


def unpool(values, indices, extents, add=False):
    planes = np.zeros((math.prod(values.shape[: -len(extents)]), math.prod(extents)), values.dtype)
    for plane, row, where in zip(planes, values.reshape(len(planes), -1), indices.reshape(len(planes), -1)):
        for value, at in zip(row, where):
            plane[at] = plane[at] + value if add else value
    return planes.reshape(values.shape[: -len(extents)] + tuple(extents))


def conv(x, weight, axes, groups=1):
    result = np.zeros((len(x), len(weight), *map(len, axes)), np.result_type(x.dtype, np.float64))
    for window, inside, _ in _windows(axes, x.shape[2:]):
        for (tap, cell), filter_ in itertools.product(inside, range(len(weight))):
            channels = np.split(x[(..., *cell)], groups, 1)[filter_ * groups // len(weight)]
            result[(slice(None), filter_, *window)] += (
                channels.astype(result.dtype) @ weight[(filter_, slice(None), *tap)]
            )
    return result.astype(x.dtype)


def adjoint(linear, shape, dy):
    """Apply the transpose of a linear function of arrays of `shape`, by trying it on each unit array."""
    units = np.eye(math.prod(shape)).reshape(-1, *shape)
    return np.array([np.sum(linear(unit) * dy) for unit in units]).reshape(shape).astype(dy.dtype)
