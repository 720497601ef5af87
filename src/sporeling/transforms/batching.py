"""Rewrites the graph of one example as that of a batch, whose examples lie along a new first axis."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import singledispatch
from typing import Any

import numpy as np

from sporeling.base import shapes
from sporeling.base.shapes import Shape
from sporeling.ir.graph import Array, Graph, Prim, Spec, Value, placeholder
from sporeling.prims.convolution import Conv, Convolving, ConvTranspose, ConvWeight
from sporeling.prims.host import HostCall, HostResult
from sporeling.prims.indexing import Gather, Positions, Require, Scatter
from sporeling.prims.markers import CustomGradient, Detach
from sporeling.prims.pointwise import Cast, Copy, Pointwise
from sporeling.prims.pooling import Pooling
from sporeling.prims.products import Matmul
from sporeling.prims.reductions import Reducing, sum_to
from sporeling.prims.views import Concat, Embed, Expand, Permute, Reshape, Slice, full, whole


@dataclass(frozen=True)
class _Call:
    """One primitive's operands, of which those that `varies` marks have a batch axis of `size`."""

    operands: Sequence[Value]
    varies: tuple[bool, ...]
    size: int
    shape: Shape
    """That of one example's result."""

    def spread(self, position: int) -> Value:
        """Return an operand with a batch axis, whether or not it had one."""
        return spread(self.operands[position], self.varies[position], self.size)

    def all_spread(self) -> list[Value]:
        return [self.spread(position) for position in range(len(self.operands))]

    def aligned(self, position: int) -> Value:
        """Return an operand so that it broadcasts against the batch of results."""
        x = self.operands[position]
        missing = len(self.shape) + 1 - len(x.shape)
        return Reshape((self.size, *[1] * missing, *x.shape[1:]))(x) if self.varies[position] and missing else x

    def ranked(self, position: int) -> Value:
        """Return an operand with a batch axis, which has length 1 if it had none."""
        x = self.operands[position]
        return x if self.varies[position] else Reshape((1, *x.shape))(x)


def spread(x: Value, varies: bool, size: int) -> Value:
    """Return `x` as a batch, repeating it unless it `varies`."""
    return x if varies else Expand((size, *x.shape))(x)


def batch(graph: Graph, arguments: Sequence[Value], varies: Sequence[bool], size: int) -> list[tuple[Value, bool]]:
    """Return the outputs for `arguments`, of which those that `varies` marks are batches, and which of them are."""
    new = dict(zip(graph.inputs, arguments))
    varying = {value for value, flag in zip(graph.inputs, varies) if flag}
    for node in graph.nodes:
        operands, flags = tuple([new[x] for x in node.operands]), tuple([x in varying for x in node.operands])
        if any(flags):
            varying.add(node)
            new[node] = _rule(node.prim, _Call(operands, flags, size, node.shape))
            assert new[node].spec == ((size, *node.shape), node.dtype), node.prim
        else:
            new[node] = Value(node.prim, operands, node.spec)
    return [(new[output], output in varying) for output in graph.outputs]


@singledispatch
def _rule(prim: Prim, call: _Call) -> Value:
    """Apply a primitive that has no rule of its own to one example after the other."""

    def example(x: Value, number: int) -> Value:
        return Reshape(x.shape[1:])(Slice((range(number, number + 1), *whole(x.shape[1:])))(x))

    rows = [
        prim(*[example(x, number) if flag else x for x, flag in zip(call.operands, call.varies)])
        for number in range(call.size)
    ]
    return Concat(0)(*map(Reshape((1, *call.shape)), rows))


@_rule.register
def _elementwise(prim: Pointwise | Cast | Detach | Positions, call: _Call) -> Value:
    return Value(prim, tuple(map(call.aligned, range(len(call.operands)))))


@_rule.register
def _require(prim: Require, call: _Call) -> Value:
    return prim(call.spread(0), call.aligned(1))


def _shifted(axes: Sequence[int]) -> tuple[int, ...]:
    return tuple([axis + 1 for axis in axes])


@_rule.register
def _copy(prim: Copy, call: _Call) -> Value:
    return Copy(None if prim.arrangement is None else (0, *_shifted(prim.arrangement)))(*call.operands)


@_rule.register
def _reshape(prim: Reshape, call: _Call) -> Value:
    return Reshape((call.size, *prim.shape))(*call.operands)


@_rule.register
def _permute(prim: Permute, call: _Call) -> Value:
    return Permute((0, *_shifted(prim.axes)))(*call.operands)


@_rule.register
def _expand(prim: Expand, call: _Call) -> Value:
    return Expand((call.size, *prim.shape))(call.aligned(0))


@_rule.register
def _slice(prim: Slice, call: _Call) -> Value:
    return Slice((range(call.size), *prim.region))(*call.operands)


@_rule.register
def _embed(prim: Embed, call: _Call) -> Value:
    return Embed((call.size, *prim.shape), (range(call.size), *prim.region))(call.spread(0), call.aligned(1))


@_rule.register
def _concat(prim: Concat, call: _Call) -> Value:
    return Concat(prim.axis + 1)(*call.all_spread())


@_rule.register
def _reduce(prim: Reducing, call: _Call) -> Value:
    return replace(prim, axes=_shifted(prim.axes))(*call.operands)


@_rule.register
def _gather(prim: Gather, call: _Call) -> Value:
    return Gather(prim.axis + 1)(call.spread(0), call.ranked(1))


@_rule.register
def _scatter(prim: Scatter, call: _Call) -> Value:
    return replace(prim, axis=prim.axis + 1)(call.spread(0), call.ranked(1), call.spread(2))


@_rule.register
def _matmul(prim: Matmul, call: _Call) -> Value:
    return prim(call.aligned(0), call.aligned(1))


def _merged(x: Value, axis: int) -> Value:
    """Join the batch axis with an example's `axis`, as the outer part."""
    size, *shape = x.shape
    moved = Permute((*range(1, axis + 1), 0, *range(axis + 1, len(x.shape))))(x)
    return Reshape(shapes.replace(tuple(shape), axis, size * shape[axis]))(moved)


def _parted(x: Value, axis: int, call: _Call) -> Value:
    """Undo `_merged` for a result."""
    split = Reshape((*call.shape[:axis], call.size, *call.shape[axis:]))(x)
    return Permute((axis, *range(axis), *range(axis + 1, len(split.shape))))(split)


@_rule.register
def _pool(prim: Pooling, call: _Call) -> Value:
    if len(call.shape) == len(prim.windows):
        return prim(*call.all_spread())
    return _parted(prim(*[_merged(x, 0) for x in call.all_spread()]), 0, call)


@_rule.register
def _convolve(prim: Conv | ConvTranspose | ConvWeight, call: _Call) -> Value:
    """Examples that share a weight join the samples. Otherwise each becomes a set of groups of its own."""
    is_weight = isinstance(prim, ConvWeight)
    if not is_weight and not call.varies[1]:
        return _parted(prim(_merged(call.operands[0], 0), call.operands[1]), 0, call)
    grouped: Convolving = replace(prim, groups=prim.groups * call.size)
    result = grouped(_merged(call.spread(0), 1), _merged(call.spread(1), int(is_weight)))
    return _parted(result, int(not is_weight), call)


def _each_example(*arguments: Any) -> Array:
    *arrays, prim, varies, size = arguments
    return np.stack([prim.compute(*[x[n, ...] if v else x for x, v in zip(arrays, varies)]) for n in range(size)])


@_rule.register
def _host(prim: HostCall | HostResult, call: _Call) -> Value:
    examples = [Spec(x.shape[flag:], x.dtype) for x, flag in zip(call.operands, call.varies)]
    result = Spec((call.size, *call.shape), prim.infer(*examples).dtype)
    if not call.size:
        return full(result.shape, 0, result)
    return HostCall(_each_example, (prim, call.varies, call.size), (result,))(*call.operands)


@dataclass(frozen=True)
class _BatchedDerivative:
    """A custom derivative of one example, applied to a batch."""

    rule: Callable[..., Sequence[Value | None]]
    varies: tuple[bool, ...]

    def __call__(self, *values: Value) -> list[Value | None]:
        size = values[0].shape[0]
        inputs = [placeholder(Spec(x.shape[flag:], x.dtype)) for x, flag in zip(values, self.varies)]
        parts = [part and sum_to(part, x.shape) for part, x in zip(self.rule(*inputs), inputs[2:])]
        batched = iter(batch(Graph(inputs, filter(None, parts)), values, self.varies, size))
        # Differentiation sums the gradients of an operand that the examples share.
        return [part and spread(*next(batched), size) for part in parts]


@_rule.register
def _custom_gradient(prim: CustomGradient, call: _Call) -> Value:
    derivative = _BatchedDerivative(prim.rule, (True, True, *call.varies[1:]))
    return CustomGradient(derivative)(call.spread(0), *call.operands[1:])
