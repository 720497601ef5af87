"""Reads straight-line MindIR graphs, and runs them with the operator classes of the same names."""

from __future__ import annotations

import importlib
import inspect
import operator
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from google.protobuf.message import DecodeError

from mindspore._formats import mindir
from mindspore._formats.entries import DamagedFileError, check_shape
from mindspore.common.tensor import Tensor
from mindspore.ops.primitive import Primitive
from sporeling.base import check, dtypes
from sporeling.ir.graph import Array, Spec
from sporeling.lib import creation, products, reductions, views

_FAMILIES = (
    *("activation", "arithmetic", "array", "convolution", "creation", "elementary", "indexing", "layers", "linalg"),
    *("logic", "normalization", "padding", "pooling", "recurrent", "reduction", "resizing", "shape", "slicing"),
    "sorting",
)
"""A file may name only the operators of these modules, none of which runs code or touches files."""
_DTYPES = {code: dtype for dtype, code in mindir.DATA_TYPES.items()} | {17: dtypes.float64}
_TYPE_IDS = {code: dtype for dtype, code in mindir.TYPE_IDS.items()}
_ENUMS: dict[str, Mapping[int, object]] = {
    "data_format": {0: "NCHW", 1: "NHWC"},
    "pad_mode": {0: "pad", 1: "same", 2: "valid"},
    "output_type": _TYPE_IDS,
}
_OTHER_NAMES = {"data_format": "format", "stride": "strides", "dilation": "dilations"}
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "Load": lambda x, monad: x,
    "Depend": lambda x, *others: x,
    "UpdateState": lambda *others: None,
    "MakeTuple": lambda *items: items,
    "make_list": lambda *items: list(items),
    "TupleGetItem": operator.getitem,
    "Identity": lambda x: x,
    "Contiguous": lambda x: x,
    "Muls": lambda x, factor: check.instance("Muls", "input", x, Tensor) * factor,
    "Cast": lambda x, dtype=None: creation.as_tensor(x, _TYPE_IDS.get(dtype, dtype)),
    "Dense": products.dense,
    "MatMulExt": products.matmul,
    "MeanExt": lambda x, axis, keepdims, dtype: reductions.mean(
        creation.as_tensor(x, _TYPE_IDS.get(dtype)), axis, keepdims
    ),
    "SumExt": lambda x, axis, keepdims, dtype: reductions.sum(x, axis, keepdims, _TYPE_IDS.get(dtype)),
    "TransposeView": views.permute,
    "TransposeExtView": views.swapaxes,
}


def _spec(tensor: Any) -> Spec:
    if tensor.data_type not in _DTYPES:
        raise DamagedFileError(f"a tensor has the unsupported type {tensor.data_type}")
    return Spec(tuple(tensor.dims), _DTYPES[tensor.data_type])


def _array(tensor: Any) -> Array:
    shape, dtype = _spec(tensor)
    if tensor.HasField("external_data") or tensor.compression_type:
        raise DamagedFileError(f"'{tensor.name}' is compressed or kept in another file, which is not supported")
    check_shape(tensor.name, shape, dtype.label, dtype.itemsize, len(content := tensor.raw_data))
    return np.frombuffer(content, dtype.numpy).reshape(shape)


def _value(attribute: Any) -> Any:
    kind = attribute.type
    if kind in (mindir.TUPLE, mindir.LIST):
        return tuple(map(_value, attribute.values))
    if kind == mindir.TENSORS and attribute.tensors:
        tensor = attribute.tensors[0]
        return Tensor(_array(tensor)) if tensor.HasField("raw_data") else _spec(tensor).dtype
    if kind == mindir.STRING:
        return (*attribute.strings, attribute.s)[0].decode(errors="replace")
    if kind in (mindir.FLOAT, mindir.DOUBLE):
        return (*attribute.floats, *attribute.doubles, attribute.f if kind == mindir.FLOAT else attribute.d)[0]
    if kind in _DTYPES and not _DTYPES[kind].is_float:
        return (bool if kind == mindir.BOOL else int)((*attribute.ints, attribute.i)[0])
    if kind in (mindir.UMONAD, mindir.IOMONAD, mindir.NONE):
        return None
    raise DamagedFileError(f"it has a constant of the unsupported kind {kind}")


def _operator(primitive: Any) -> Callable[..., Any] | None:
    """Return what a primitive computes from all the inputs of a node."""
    if primitive.op_type in _FUNCTIONS:
        return _FUNCTIONS[primitive.op_type]
    modules = [importlib.import_module(f"mindspore.ops.primitives.{family}") for family in _FAMILIES]
    kind: Any = next((vars(module)[primitive.op_type] for module in modules if primitive.op_type in vars(module)), None)
    if not (isinstance(kind, type) and issubclass(kind, Primitive) and any("__call__" in vars(k) for k in kind.mro())):
        return None
    names = list(inspect.signature(kind.__init__).parameters)[1:]
    stored = {attribute.name: attribute for attribute in primitive.attribute}
    found = {name: stored.get(name, stored.get(_OTHER_NAMES.get(name))) for name in names}
    fixed = {name: _value(attribute) for name, attribute in found.items() if attribute is not None}
    taken = list(inspect.signature(object.__new__(kind).__call__).parameters.values())
    is_whole = primitive.prim_type != mindir.WITH_INPUTS or any(x.kind is x.VAR_POSITIONAL for x in taken)

    def call(*inputs: Any) -> Any:
        count = len(inputs) if is_whole else len(taken)
        if len(inputs) - count > len(names):
            raise TypeError(f"For 'GraphCell', a '{primitive.op_type}' has too many inputs: {len(inputs)}.")
        settings = fixed | dict(zip(names, inputs[count:]))
        for name in _ENUMS.keys() & settings.keys():
            settings[name] = _ENUMS[name].get(settings[name], settings[name])
        return kind(**settings)(*inputs[:count])

    return call


class FuncGraph:
    """A loaded model, for `nn.GraphCell` to run."""

    def __init__(self, path: Path) -> None:
        if path.stat().st_size >= 1 << 31:
            raise DamagedFileError("it is over 2 GiB, which no protobuf message can be")
        try:
            model = mindir.Model.FromString(path.read_bytes())
        except DecodeError:
            raise DamagedFileError("it is cut short, corrupt, encrypted or of another format") from None
        graph = model.graph
        if len(graph.output) != 1 or not model.HasField("mind_ir_version"):
            raise DamagedFileError("it is empty, cut short or of another format")
        self._inputs = {port.name: _spec(port.tensor[0]) if len(port.tensor) == 1 else None for port in graph.input}
        self._keys = {tensor.name: str(tensor.name).partition(":")[2] for tensor in graph.parameter}
        self.weights = {self._keys[tensor.name]: _array(tensor) for tensor in graph.parameter}
        self._output = graph.output[0].name
        self._constants: dict[str, Any] = {}
        self._nodes: list[tuple[str, Callable[..., Any], list[str]]] = []
        if problems := self._read_nodes(model):
            raise NotImplementedError(f"For 'load', '{path}' has what cannot be run: {'; '.join(problems)}.")
        known = {*self._inputs, *self._keys, *self._constants}
        for name, _, inputs in [*self._nodes, ("", None, [self._output])]:
            if not known.issuperset(inputs):
                raise DamagedFileError(f"it is corrupt (nothing defines {min(set(inputs) - known, key=str)!r})")
            known.add(name)

    def _read_nodes(self, model: Any) -> list[str]:
        primitives = {f"REF::{primitive.name}": primitive for primitive in model.primitives}
        operators = {key: _operator(primitive) for key, primitive in primitives.items()}
        problems = {"control flow, or calls of other graphs"} if model.functions else set()
        for node in model.graph.node:
            values = [attribute for attribute in node.attribute if attribute.name == "value"]
            if len(node.output) != 1:
                raise DamagedFileError(f"it is corrupt (a node has {len(node.output)} outputs)")
            if (function := operators.get(node.op_type)) is not None:
                self._nodes.append((node.output[0], function, list(node.input)))
            elif node.op_type in primitives:
                problems.add(f"the operator '{primitives[node.op_type].op_type}'")
            elif model.functions:
                continue
            elif node.op_type == "Constant" and values:
                self._constants[node.output[0]] = _value(values[0])
            else:
                raise DamagedFileError(f"it is corrupt (nothing defines {node.op_type!r})")
        return sorted(problems)

    def run(self, weights: Mapping[str, Tensor], inputs: Sequence[Any]) -> Any:
        """Return the model's result."""
        if len(inputs) != len(self._inputs):
            raise TypeError(f"For 'GraphCell', the model takes {len(self._inputs)} inputs, but got {len(inputs)}.")
        for place, (spec, x) in enumerate(zip(self._inputs.values(), inputs)):
            if spec is not None:
                check.dtype(
                    "GraphCell", f"input {place}", views.require_tensor("GraphCell", "inputs", x).dtype, {spec.dtype}
                )
                if spec.shape != (-2,):
                    wanted = tuple([m if n < 0 else n for n, m in zip(spec.shape, x.shape)])
                    check.shape("GraphCell", f"input {place}", x.shape, wanted + spec.shape[x.ndim :])
        values = (
            self._constants | {name: weights[key] for name, key in self._keys.items()} | dict(zip(self._inputs, inputs))
        )
        last_use = {source: name for name, _, sources in self._nodes for source in sources} | {self._output: ""}
        for name, function, sources in self._nodes:
            values[name] = function(*[values[source] for source in sources])
            for source in {source for source in sources if last_use[source] == name}:
                del values[source]
        return values[self._output]
