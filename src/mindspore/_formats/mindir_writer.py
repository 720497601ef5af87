"""Writes a program as MindIR, with the operator signatures of MindSpore 2.10.0."""

from __future__ import annotations

from typing import Any

import numpy as np

from mindspore._formats import mindir
from mindspore._formats.program import Affine, Program, Step
from sporeling.base import dtypes
from sporeling.ir.graph import Array, Spec

POOLED_RANKS = (2,)
_SAME = ("Add", "Sub", "Mul", "Pow", "Neg", "Abs", "Sign", "Floor", "Ceil", "Sqrt", "Exp", "Log", "Tanh", "Erf")
_POINTWISE = {op: op for op in (*_SAME, "Sin", "Cos", "Tan", "Equal", "Less", "Identity")} | {
    "Div": "RealDiv",
    "Mod": "FloorMod",
    "Max": "Maximum",
    "Min": "Minimum",
    "Relu": "ReLU",
    "LessOrEqual": "LessEqual",
    "Where": "Select",
    "And": "LogicalAnd",
    "Or": "LogicalOr",
    "Xor": "LogicalXor",
    "Not": "LogicalNot",
}
_NCHW, _VALID = 0, 2


def _fill_tensor(message: Any, spec: Spec, content: Array | None = None) -> None:
    message.dims.extend(spec.shape)
    message.data_type = mindir.DATA_TYPES[spec.dtype]
    if content is not None:
        message.raw_data = content.tobytes()


def _spec(array: Array) -> Spec:
    return Spec(array.shape, dtypes.from_numpy(array.dtype))


def _fill(attribute: Any, value: object) -> None:
    if isinstance(value, np.ndarray):
        attribute.type = mindir.TENSORS
        _fill_tensor(attribute.tensors.add(), _spec(value), value)
    elif isinstance(value, tuple | list):
        attribute.type = mindir.TUPLE
        for item in value:
            attribute.values.add(type=mindir.INT64, ints=[item])
    elif isinstance(value, str):
        attribute.type, attribute.s = mindir.STRING, value.encode()
    else:
        attribute.type, attribute.i = mindir.BOOL if isinstance(value, bool) else mindir.INT64, int(value)  # type: ignore[call-overload]


class _Writer:
    def __init__(self, name: str) -> None:
        self.model = mindir.Model(
            ir_version="1.1", producer_name="MindSpore", model_version="2.10.0", little_endian=True, mind_ir_version=3
        )
        self.graph = self.model.graph
        self.graph.name = name
        self.names: dict[str, str] = {}
        self.shapes: dict[str, tuple[int, ...]] = {}

    def _node(self, op_type: str, inputs: list[str]) -> Any:
        name = f"{self.graph.name}:/{len(self.graph.node)}"
        return self.graph.node.add(name=name, output=[name], op_type=op_type, input=inputs)

    def _constant(self, value: object) -> str:
        node = self._node("Constant", [])
        _fill(node.attribute.add(name="value"), value)
        return str(node.name)

    def apply(self, op: str, *operands: object, kind: int = mindir.WITH_INPUTS, **attributes: object) -> str:
        """Add a node. An operand is the name of another, or else a constant."""
        primitive = self.model.primitives.add(name=f"{op}:{len(self.model.primitives)}", op_type=op)
        primitive.prim_type = mindir.WITH_ATTRIBUTES if attributes else kind
        for key, value in attributes.items():
            _fill(primitive.attribute.add(name=key), value)
        inputs = [x if isinstance(x, str) else self._constant(x) for x in operands]
        return str(self._node(f"REF::{primitive.name}", inputs).name)

    def tuple_of(self, *operands: object) -> str:
        return self.apply("MakeTuple", *operands, kind=mindir.WITH_ATTRIBUTES)

    def padded(self, x: object, pads: list[int], value: object) -> object:
        """Pad the last axes. `pads` has all their fronts, and then all their backs."""
        pairs = list(zip(pads, pads[len(pads) // 2 :]))
        while pairs and not any(pairs[0]):
            del pairs[0]
        margins = [n for pair in reversed(pairs) for n in pair]
        return (
            self.apply("PadV3", x, np.array(margins), value, mode="constant", paddings_contiguous=True) if pairs else x
        )

    def convolution(self, step: Step, x: object, weight: object) -> str | None:
        settings, shape = step.attributes, step.spec.shape
        rank, is_transposed = len(shape) - 2, step.op == "ConvTranspose"
        if rank > 3 or (is_transposed and (rank == 3 or -1 in shape)):
            return None
        ones = [1] * (rank == 1)
        if ones:
            x, weight = self.apply("ExpandDims", x, 2), self.apply("ExpandDims", weight, 2)
        pads = [0, 0] * len(ones) + [n for pair in zip(settings["pads"], settings["pads"][rank:]) for n in pair]
        strides, dilations = [[1, 1, *ones, *settings[key]] for key in ("strides", "dilations")]
        attributes = {"kernel_size": ones + settings["kernel_shape"], "mode": 1, "pad_mode": "pad", "pad": pads}
        attributes |= {"pad_list": pads, "group": settings["group"], "groups": settings["group"]}
        attributes["out_channel"] = self.shapes[str(step.operands[0])][1] if is_transposed else shape[1]
        if rank == 3:
            return self.apply("Conv3D", x, weight, strides=strides, dilations=dilations, format="NCDHW", **attributes)
        operands = (x, weight, (*shape[:2], *ones, *shape[2:]))[: 2 + is_transposed]
        op = "Conv2DTranspose" if is_transposed else "Conv2D"
        result = self.apply(op, *operands, stride=strides, dilation=dilations, format="NCHW", **attributes)
        return self.apply("Squeeze", result, (2,)) if ones else result

    def slice(self, step: Step, x: object, starts: Array, stops: Array, axes: Array, steps: Array) -> str:
        rank = len(step.spec.shape)
        bounds = np.array([[0] * rank, [0] * rank, [1] * rank])
        bounds[:, axes] = starts, stops, steps
        whole = sum(1 << axis for axis in range(rank) if axis not in axes)
        return self.apply("StridedSlice", x, *bounds.tolist(), whole, whole, 0, 0, 0)

    def translate(self, step: Step) -> str | None:
        """Add the nodes of a step and return the last, unless MindIR cannot express it."""
        given: list[Any] = [self.names[x] if isinstance(x, str) else x for x in step.operands]
        settings, (shape, dtype) = step.attributes, step.spec
        if step.op == "Reshape" and shape.count(-1) < 2 and not isinstance(given[0], Affine):
            return self.apply("Reshape", given[0], shape)
        if any(isinstance(x, Affine) for x in given):
            return None
        match step.op:
            case op if op in _POINTWISE:
                return self.apply(_POINTWISE[op], *given)
            case "Round":
                return self.apply("Round", *given, 0)
            case "Range":
                return self.apply("Identity", np.arange(*given))
            case "Cast":
                return self.apply("Cast", *given, mindir.TYPE_IDS[dtype])
            case "Transpose":
                return self.apply("Transpose", *given, settings["perm"])
            case "Expand":
                return self.apply("BroadcastTo", given[0], shape)
            case "Slice":
                return self.slice(step, *given)
            case "Pad":
                return str(self.padded(given[0], given[1].tolist(), given[2]))
            case "Concat":
                return self.apply("Concat", self.tuple_of(*given), settings["axis"])
            case "MatMul":
                return (
                    self.apply("MatMul", *given, False, False) if len(shape) == 2 else self.apply("MatMulExt", *given)
                )
            case "ReduceSum" | "ReduceProd" | "ReduceMax" | "ReduceMin":
                return self.apply(step.op, given[0], given[1].tolist(), True, *[False] * (step.op == "ReduceSum"))
            case "ArgMax" | "ArgMin":
                found = self.apply(step.op.title(), *given, settings["axis"], mindir.TYPE_IDS[dtype])
                return self.apply("ExpandDims", found, settings["axis"])
            case "Gather":
                return self.apply("Gather", *given, settings["axis"], 0)
            case "GatherElements":
                return self.apply("GatherD", given[0], settings["axis"], given[1])
            case "MaxPool":
                x = self.padded(given[0], settings["pads"], np.array(-np.inf, dtype.numpy))
                kernel, strides = [[1, 1, *settings[key]] for key in ("kernel_shape", "strides")]
                return self.apply("MaxPool", x, kernel_size=kernel, strides=strides, pad_mode="VALID", format="NCHW")
            case "AveragePool":
                x = self.padded(given[0], settings["pads"], np.zeros((), dtype.numpy))
                return self.apply("AvgPool", x, settings["kernel_shape"], settings["strides"], _VALID, _NCHW)
            case "Conv" | "ConvTranspose" if isinstance(given[0], str):
                return self.convolution(step, *given)
        return None


def serialized(program: Program, name: str, problems: list[str]) -> bytes:
    """Return the file's content, and add the steps that MindIR cannot express to `problems`."""
    if not {step.spec.dtype for step in program.steps} <= dtypes.ORDERED:
        return b""
    writer = _Writer(name)
    writer.names = {key: f"{name}:{key}" for key in (*program.inputs, *program.weights)}
    writer.shapes = {key: spec.shape for key, spec in program.inputs.items()}
    for key, spec in program.inputs.items():
        _fill_tensor(writer.graph.input.add(name=writer.names[key]).tensor.add(), spec)
    for key, array in program.weights.items():
        writer.shapes[key] = array.shape
        _fill_tensor(writer.graph.parameter.add(name=writer.names[key], ref_key=key), _spec(array), array)
    for step in program.steps:
        if (node := writer.translate(step)) is None:
            problems.append(f"the operator '{step.op}'" + " with a dynamic batch" * (-1 in step.spec.shape))
        writer.names[step.name], writer.shapes[step.name] = node or "", step.spec.shape
    results = [writer.names[output] for output in program.outputs]
    writer.graph.output.add(name=results[0] if len(results) == 1 else writer.tuple_of(*results))
    return bytes(writer.model.SerializeToString())
