"""Writes a program as an ONNX model."""

from __future__ import annotations

from typing import Any

import numpy as np

import sporeling
from mindspore._formats.program import Affine, Operand, Program
from sporeling.base.dtypes import DType
from sporeling.ir.graph import Spec

try:
    from onnx import helper, numpy_helper
except ImportError as error:
    raise ImportError("Exporting to ONNX needs the onnx package: pip install 'sporeling[onnx]'") from error

POOLED_RANKS = (1, 2, 3)
_OPSET, _IR_VERSION = 18, 8


def _type(dtype: np.dtype[Any]) -> int:
    return int(helper.np_dtype_to_tensor_dtype(dtype))


class _Writer:
    def __init__(self, program: Program) -> None:
        self.nodes: list[Any] = []
        self.tensors = [numpy_helper.from_array(array, name) for name, array in program.weights.items()]
        self.size = ""
        self.batched = [name for name, spec in program.inputs.items() if -1 in spec.shape]

    def node(self, op: str, *inputs: str, name: str = "", **attributes: Any) -> str:
        name = name or f"/batch/{len(self.nodes)}"
        settings: dict[str, Any] = {key: _type(x.numpy) if isinstance(x, DType) else x for key, x in attributes.items()}
        self.nodes.append(helper.make_node(op, inputs, [name], name, **settings))
        return name

    def operand(self, operand: Operand) -> str:
        if isinstance(operand, str):
            return operand
        if isinstance(operand, Affine):
            self.size = self.size or self.node("Squeeze", self.node("Shape", self.batched[0], end=1))
            size = self.node("Cast", self.size, to=_type(operand.base.dtype))
            return self.node("Add", self.operand(operand.base), self.node("Mul", self.operand(operand.slope), size))
        self.tensors.append(numpy_helper.from_array(operand, name := f"/constant/{len(self.tensors)}"))
        return name


def _described(name: str, spec: Spec, label: str | None) -> Any:
    return helper.make_tensor_value_info(name, _type(spec.dtype.numpy), [label if n < 0 else n for n in spec.shape])


def serialized(program: Program, name: str, problems: list[str]) -> bytes:
    """Return the file's content. ONNX has every step, so `problems` gets no more."""
    if problems:
        return b""
    writer = _Writer(program)
    for step in program.steps:
        writer.node(step.op, *map(writer.operand, step.operands), name=step.name, **step.attributes)
    inputs = [_described(key, spec, "batch") for key, spec in program.inputs.items()]
    outputs = [_described(step.name, step.spec, None) for step in program.steps if step.name in program.outputs]
    model = helper.make_model(
        helper.make_graph(writer.nodes, name, inputs, outputs, writer.tensors),
        opset_imports=[helper.make_opsetid("", _OPSET)],
        ir_version=_IR_VERSION,
        producer_name="Sporeling",
        producer_version=sporeling.__version__,
    )
    return bytes(model.SerializeToString())
