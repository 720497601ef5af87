"""The protobuf messages of MindIR, as far as straight-line graphs use them, and its codes for types."""

from __future__ import annotations

from typing import Any

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

from sporeling.base import dtypes

_MESSAGES = {
    "Model": "1 string ir_version, 2 string producer_name, 5 string model_version, 7 Graph graph, 8 *Graph functions,"
    " 10 bool little_endian, 12 *Primitive primitives, 13 int64 mind_ir_version",
    "Graph": "1 *Node node, 2 string name, 3 *Tensor parameter, 5 *Port input, 6 *Port output",
    "Node": "1 *string input, 2 *string output, 3 string name, 4 string op_type, 5 *Attribute attribute",
    "Primitive": "1 string name, 2 string op_type, 3 *Attribute attribute, 5 int32 prim_type",
    "Attribute": "1 string name, 2 float f, 3 int64 i, 4 double d, 5 bytes s, 8 *float floats, 9 *double doubles,"
    " 10 *int64 ints, 11 *bytes strings, 12 *Tensor tensors, 15 string ref_attr_name, 16 int32 type,"
    " 17 *Attribute values",
    "Tensor": "1 *int64 dims, 2 int32 data_type, 7 string name, 9 bytes raw_data, 12 bytes external_data,"
    " 13 string ref_key, 16 int32 compression_type",
    "Port": "1 string name, 2 *Tensor tensor",
}

FLOAT, INT64, STRING, BOOL, DOUBLE, TENSORS, TUPLE, LIST, UMONAD, IOMONAD, NONE = 1, 7, 8, 9, 11, 19, 20, 21, 23, 24, 25
"""Kinds of attributes. The codes below that of `TENSORS` are also those of `DATA_TYPES`."""
WITH_ATTRIBUTES, WITH_INPUTS = 1, 2
"""Where a primitive has its settings: in attributes of its own, or in the last inputs of each node."""

_CODES = {
    dtypes.float32: (1, 43),
    dtypes.uint8: (2, 37),
    dtypes.int8: (3, 32),
    dtypes.uint16: (4, 38),
    dtypes.int16: (5, 33),
    dtypes.int32: (6, 34),
    dtypes.int64: (7, 35),
    dtypes.bool_: (9, 30),
    dtypes.float16: (10, 42),
    dtypes.float64: (11, 44),
    dtypes.uint32: (12, 39),
    dtypes.uint64: (13, 40),
    dtypes.bfloat16: (16, 45),
}
DATA_TYPES = {dtype: codes[0] for dtype, codes in _CODES.items()}
"""The code of a tensor's dtype."""
TYPE_IDS = {dtype: codes[1] for dtype, codes in _CODES.items()}
"""The code of a dtype that is an operator's argument."""


def _model_class() -> Any:
    file = descriptor_pb2.FileDescriptorProto(name="mindir.proto")
    for name, fields in _MESSAGES.items():
        message = file.message_type.add(name=name)
        for number, kind, label in map(str.split, fields.split(",")):
            field = message.field.add(name=label, number=int(number))
            field.label = field.LABEL_REPEATED if kind.startswith("*") else field.LABEL_OPTIONAL
            if (kind := kind.lstrip("*")) in _MESSAGES:
                field.type, field.type_name = field.TYPE_MESSAGE, f".{kind}"
            else:
                field.type = getattr(field, f"TYPE_{kind.upper()}")
    pool = descriptor_pool.DescriptorPool()
    pool.Add(file)
    return message_factory.GetMessageClass(pool.FindMessageTypeByName("Model"))


Model = _model_class()
