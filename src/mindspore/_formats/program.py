"""A graph as a list of steps in the vocabulary of ONNX, which the writers of all model formats start from."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod
from typing import Any, NamedTuple

import numpy as np

from sporeling.base import dtypes
from sporeling.ir.graph import Array, Graph, Spec, Value
from sporeling.prims import pointwise
from sporeling.prims.constants import Const, Iota, Literal, constant_of
from sporeling.prims.convolution import Conv, ConvTranspose
from sporeling.prims.host import HostCall, HostResult
from sporeling.prims.indexing import Gather, Scatter
from sporeling.prims.pooling import WindowReduce
from sporeling.prims.products import Matmul
from sporeling.prims.reductions import ArgReduce, Reduce
from sporeling.prims.views import Concat, Embed, Expand, Permute, Reshape, Slice

_POINTWISE = {
    name: name.title()
    for name in "add sub mul div mod pow neg abs sign max min floor ceil sqrt exp log tanh erf sin cos tan".split()  # noqa: SIM905
} | {"rint": "Round", "equal": "Equal", "less": "Less", "less_equal": "LessOrEqual", "where": "Where"}
_LOGIC = {"and": "And", "or": "Or", "xor": "Xor", "not": "Not"}
_REDUCTIONS = {"add": "ReduceSum", "mul": "ReduceProd", "max": "ReduceMax", "min": "ReduceMin"}


class Affine(NamedTuple):
    """A constant that depends on the batch size, as `base + slope * size`."""

    base: Array
    slope: Array


Operand = str | Array | Affine


class Step(NamedTuple):
    """An operator applied to named values and constants. In its `spec`, -1 stands for an extent that varies."""

    name: str
    op: str
    operands: tuple[Operand, ...]
    attributes: dict[str, Any]
    spec: Spec


class Program(NamedTuple):
    inputs: dict[str, Spec]
    weights: dict[str, Array]
    steps: list[Step]
    outputs: list[str]
    """Each names a step of its own."""
    problems: list[str]
    """What has no steps."""


def _ints(values: Any) -> Array:
    return np.array(values, np.int64)


def _window_attributes(windows: Sequence[Any]) -> dict[str, Any]:
    return {
        "kernel_shape": [axis.taps for axis in windows],
        "strides": [axis.stride for axis in windows],
        "pads": [axis.before for axis in windows] + [max(axis.after, 0) for axis in windows],
    }


def _is_relu(node: Value) -> bool:
    test, low, x = node.operands
    return (
        node.dtype.is_float
        and test.prim is pointwise.less_equal
        and test.operands[0] is x
        and constant_of(test.operands[1]) == constant_of(low) == 0
    )


class _Lowering:
    def __init__(self, known: dict[Value, Operand]) -> None:
        self.known = known
        self.steps: list[Step] = []
        self.problems: list[str] = []

    def add(self, op: str, spec: Spec, *operands: Operand, **attributes: Any) -> str:
        self.steps.append(Step(f"/{len(self.steps)}/{op}", op, operands, attributes, spec))
        return self.steps[-1].name

    def lower(self, node: Value) -> Operand:
        given, spec = [self.known[operand] for operand in node.operands], node.spec
        match node.prim:
            case Const() | Literal() as constant:
                return constant.compute()
            case Iota(length=length):
                count = self.add("Range", Spec(node.shape, dtypes.int64), _ints(0), _ints(length), _ints(1))
                return self.add("Cast", spec, count, to=node.dtype)
            case pointwise.Pointwise(name="where") if _is_relu(node):
                return self.add("Relu", spec, given[2])
            case pointwise.Pointwise(name=name) if name in _POINTWISE:
                return self.add(_POINTWISE[name], spec, *given)
            case pointwise.Pointwise(name=name) if name in _LOGIC:
                return self.add("Bitwise" * node.dtype.is_integer + _LOGIC[name], spec, *given)
            case pointwise.Cast():
                return self.add("Cast", spec, *given, to=node.dtype)
            case Reshape(shape=shape):
                return self.add("Reshape", spec, *given, _ints(shape), allowzero=1)
            case Permute(axes=axes):
                return self.add("Transpose", spec, *given, perm=list(axes))
            case Expand(shape=shape):
                old = (1,) * (len(shape) - len(node.operands[0].shape)) + node.operands[0].shape
                return self.add("Expand", spec, *given, _ints([1 if n == m else n for n, m in zip(shape, old)]))
            case Slice(region=region):
                cuts = [
                    (kept.start, kept.stop if kept.stop >= 0 else -extent - 1, axis, kept.step)
                    for axis, (kept, extent) in enumerate(zip(region, node.operands[0].shape))
                    if kept != range(extent)
                ]
                return self.add("Slice", spec, *given, *map(_ints, zip(*cuts)))
            case Embed(shape=shape, region=region):
                margins = [kept.start for kept in region] + [n - kept.stop for n, kept in zip(shape, region)]
                return self.add("Pad", spec, given[0], _ints(margins), given[1])
            case Concat(axis=axis):
                return self.add("Concat", spec, *given, axis=axis)
            case Matmul():
                return self.add("MatMul", spec, *given)
            case Reduce(kind=kind, axes=axes):
                return self.add(_REDUCTIONS[kind], spec, *given, _ints(axes))
            case ArgReduce(kind=kind, axes=axes):
                return self.add("ArgMax" if kind == "argmax" else "ArgMin", spec, *given, axis=axes[0])
            case Gather(axis=axis) if node.operands[1].spec.size == node.shape[axis]:
                line = self.add("Reshape", Spec(node.shape[axis : axis + 1], dtypes.int64), given[1], _ints([-1]))
                return self.add("Gather", spec, given[0], line, axis=axis)
            case Gather(axis=axis):
                return self.add("GatherElements", spec, *given, axis=axis)
            case Scatter(axis=axis, combine=combine):
                shape = node.operands[2].shape
                given[1] = self.add("Expand", Spec(shape, dtypes.int64), given[1], _ints(shape))
                return self.add("ScatterElements", spec, *given, axis=axis, reduction=combine or "none")
            case WindowReduce(windows=windows, kind="max"):
                return self.add("MaxPool", spec, *given, **_window_attributes(windows))
            case WindowReduce(windows=windows):
                mean = self.add("AveragePool", spec, *given, count_include_pad=1, **_window_attributes(windows))
                return self.add("Mul", spec, mean, np.array(prod(axis.taps for axis in windows), node.dtype.numpy))
            case Conv() | ConvTranspose() as prim if all(w.before >= 0 and -w.after < w.stride for w in prim.windows):
                settings = _window_attributes(prim.windows)
                settings |= {"dilations": [axis.dilation for axis in prim.windows], "group": prim.groups}
                if isinstance(prim, ConvTranspose):
                    settings["output_padding"] = [max(-axis.after, 0) for axis in prim.windows]
                return self.add(type(prim).__name__, spec, *given, **settings)
            case HostCall(function=function):
                self.problems.append(f"the operator '{getattr(function, '__name__', 'on the host').strip('_')}'")
            case HostResult():
                pass
            case other:
                self.problems.append(f"the operator '{getattr(other, 'name', type(other).__name__)}'")
        return self.add("Identity", spec, *given[:1])


def lowered(graph: Graph, inputs: Sequence[str], weights: dict[str, Array], outputs: Sequence[str]) -> Program:
    """Return the steps of a `portable` graph whose inputs are `inputs` and then `weights`."""
    lowering = _Lowering(dict(zip(graph.inputs, [*inputs, *weights])))
    for node in graph.nodes:
        lowering.known[node] = lowering.lower(node)
    steps = [Step(name, "Identity", (lowering.known[x],), {}, x.spec) for name, x in zip(outputs, graph.outputs)]
    needed = set(outputs)
    for step in reversed(steps := lowering.steps + steps):
        needed |= {operand for operand in step.operands if isinstance(operand, str) and step.name in needed}
    if unfit := {value.dtype for value in (*graph.inputs, *graph.nodes)} - dtypes.ORDERED:
        lowering.problems += sorted(f"tensors of dtype {dtype}" for dtype in unfit)
    return Program(
        {name: value.spec for name, value in zip(inputs, graph.inputs)},
        {name: array for name, array in weights.items() if name in needed},
        [step for step in steps if step.name in needed],
        list(outputs),
        lowering.problems,
    )


class _Irregular(Exception):
    """Programs for different batch sizes differ in more than constants that are affine in the size."""


def _open(specs: Sequence[Spec]) -> Spec:
    if len({(len(spec.shape), spec.dtype) for spec in specs}) > 1:
        raise _Irregular
    extents = zip(*[spec.shape for spec in specs])
    return Spec(tuple([same[0] if len(set(same)) == 1 else -1 for same in extents]), specs[0].dtype)


def _fitted(sizes: Sequence[int], operands: Sequence[Any]) -> Operand:
    first = operands[0]
    if len({x if isinstance(x, str) else (x.shape, x.dtype) for x in operands}) > 1:
        raise _Irregular
    if isinstance(first, str) or len({x.tobytes() for x in operands}) == 1:
        return first  # type: ignore[no-any-return]
    if first.dtype.kind not in "if":
        raise _Irregular
    slope = np.asarray((operands[1] - first) / (sizes[1] - sizes[0])).astype(first.dtype)
    base = np.asarray(first - slope * sizes[0])
    if not all(np.array_equal(base + slope * size, x) for size, x in zip(sizes, operands)):
        raise _Irregular
    return Affine(base, slope)


def generalized(programs: dict[int, Program]) -> Program | None:
    """Return one program for any batch size, if those traced at three or more sizes follow one pattern."""
    sizes, (first, *others) = list(programs), programs.values()
    outline = [(step.name, len(step.operands), step.attributes) for step in first.steps]
    for other in others:
        if outline != [(step.name, len(step.operands), step.attributes) for step in other.steps]:
            return None
        if other.weights.keys() != first.weights.keys():
            return None
        for name, array in other.weights.items():
            if array is not first.weights[name] and not np.array_equal(array, first.weights[name]):
                return None
    try:
        steps = [
            same[0]._replace(
                operands=tuple([_fitted(sizes, column) for column in zip(*[step.operands for step in same])]),
                spec=_open([step.spec for step in same]),
            )
            for same in zip(*[program.steps for program in programs.values()])
        ]
    except _Irregular:
        return None
    inputs = {name: _open([program.inputs[name] for program in programs.values()]) for name in first.inputs}
    return first._replace(inputs=inputs, steps=steps)
