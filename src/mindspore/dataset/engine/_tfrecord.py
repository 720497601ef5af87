"""The TFRecord format: each record is a length, its checksum, a protobuf `Example`, and that one's checksum."""

from __future__ import annotations

import functools
import os
import struct
import zlib
from collections.abc import Iterator
from typing import Any, BinaryIO

import numpy as np

from mindspore.dataset import _values
from mindspore.dataset.engine.schema import Field
from sporeling.base import dtypes
from sporeling.base.bounded import require_room
from sporeling.ir.graph import Array

_BLOCK = 1024
_STRETCH = 256 * _BLOCK
_KINDS = {"bytes_list": dtypes.uint8, "float_list": dtypes.float32, "int64_list": dtypes.int64}


@functools.cache
def _crc_tables() -> tuple[Array, Array, list[list[int]]]:
    """Return what a byte adds to the CRC-32C at each place of a block, where those rows start, and the first four."""
    last = np.arange(256, dtype=np.uint32)
    for _ in range(8):
        last = (last >> 1) ^ (last & 1) * np.uint32(0x82F63B78)
    rows = [last]
    for _ in range(_BLOCK - 1):
        rows.append(last[rows[-1] & 255] ^ (rows[-1] >> 8))
    table = np.array(rows[::-1])
    return table.ravel(), np.arange(_BLOCK) * 256, table[:4].tolist()


def checksum(data: bytes) -> int:
    """Return TensorFlow's masked CRC-32C. The CRC is linear, so whole blocks are looked up at once."""
    table, places, (first, second, third, fourth) = _crc_tables()
    start = bytes(byte ^ 255 for byte in data[:4]) + data[4:]
    head = len(data) % _BLOCK
    digits = np.frombuffer(start, np.uint8)
    crc = int(np.bitwise_xor.reduce(table[places[_BLOCK - head :] + digits[:head]]))
    for at in range(head, len(data), _STRETCH):
        for block in np.bitwise_xor.reduce(table[places + digits[at : at + _STRETCH].reshape(-1, _BLOCK)], 1).tolist():
            crc = first[crc & 255] ^ second[crc >> 8 & 255] ^ third[crc >> 16 & 255] ^ fourth[crc >> 24] ^ block
    crc ^= 0xFFFFFFFF ^ (0xFFFFFFFF >> 8 * min(len(data), 4))
    return ((crc >> 15 | crc << 17) + 0xA282EAD8) % 2**32


_length_checksum = functools.lru_cache(maxsize=4096)(checksum)


def spans(file: BinaryIO, path: str) -> Iterator[tuple[int, int]]:
    """Yield where each record's `Example` begins, and where the checksum after it ends."""
    size, start = os.fstat(file.fileno()).st_size, 0
    while start < size:
        file.seek(start)
        header = file.read(12).ljust(12, b"\0")
        length, stored = struct.unpack("<QI", header)
        if stored != _length_checksum(header[:8]) or start + 16 + length > size:
            hint = "" if start else " If it is compressed, pass 'compression_type'."
            raise RuntimeError(f"The TFRecord file {path} is damaged or cut short at byte {start}.{hint}")
        if length >= 1 << 31:
            raise RuntimeError(f"The TFRecord file {path} has a record of over 2 GiB at byte {start}.")
        yield start + 12, start + 16 + length
        start += 16 + length


def inflate(path: str, target: str) -> str:
    """Write out a GZIP or ZLIB file as `target`, and return that."""
    with open(path, "rb") as source, open(target, "wb") as plain:
        stream = zlib.decompressobj(32 + zlib.MAX_WBITS)
        try:
            while block := stream.unused_data or source.read(2**16):
                stream = zlib.decompressobj(32 + zlib.MAX_WBITS) if stream.eof else stream
                plain.write(stream.decompress(block))
        except zlib.error as error:
            raise RuntimeError(f"The TFRecord file {path} cannot be decompressed: {error}") from None
    if not stream.eof:
        raise RuntimeError(f"The TFRecord file {path} is cut short.")
    return target


@functools.cache
def example_class() -> Any:
    """Return the message class of TensorFlow's `Example`, in a pool of its own."""
    from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

    kinds = descriptor_pb2.FieldDescriptorProto
    file = descriptor_pb2.FileDescriptorProto(name="example.proto", syntax="proto3")
    feature = file.message_type.add(name="Feature", oneof_decl=[{"name": "kind"}])
    for number, (name, kind) in enumerate(zip(_KINDS, (kinds.TYPE_BYTES, kinds.TYPE_FLOAT, kinds.TYPE_INT64)), 1):
        file.message_type.add(name=name.title()).field.add(
            name="value", number=1, type=kind, label=kinds.LABEL_REPEATED
        )
        feature.field.add(name=name, number=number, type_name=name.title(), oneof_index=0)
    features = file.message_type.add(name="Features")
    entry = features.nested_type.add(name="FeatureEntry", options={"map_entry": True})
    entry.field.add(name="key", number=1, type=kinds.TYPE_STRING)
    entry.field.add(name="value", number=2, type_name="Feature")
    features.field.add(name="feature", number=1, type_name="FeatureEntry", label=kinds.LABEL_REPEATED)
    file.message_type.add(name="Example").field.add(name="features", number=1, type_name="Features")
    pool = descriptor_pool.DescriptorPool()
    pool.Add(file)
    return message_factory.GetMessageClass(pool.FindMessageTypeByName("Example"))


def features(record: bytes) -> Any:
    """Return the features by name of an `Example` that its checksum follows."""
    from google.protobuf.message import DecodeError

    data = record[:-4]
    if checksum(data) != int.from_bytes(record[-4:], "little"):
        raise ValueError("its checksum is wrong.")
    try:
        return example_class().FromString(data).features.feature
    except DecodeError:
        raise ValueError("it is no Example.") from None


def fields(found: Any) -> dict[str, Field]:
    """Describe the features of one record."""
    return {name: Field(_KINDS.get(found[name].WhichOneof("kind"), dtypes.uint8), None) for name in sorted(found)}


def value(found: Any, name: str, field: Field, origin: str) -> Array:
    """Return a feature as the array that `field` describes."""
    kind = found[name].WhichOneof("kind") if name in found else None
    if kind is None:
        raise ValueError(f"it has no feature '{name}'.")
    items = getattr(found[name], kind).value
    if kind != "bytes_list":
        if field.dtype is dtypes.string or (kind == "float_list" and not field.dtype.is_float):
            raise ValueError(f"the feature '{name}' is {_KINDS[kind]}, but the schema says {field.dtype}.")
        array = np.fromiter(items, _KINDS[kind].numpy, len(items)).astype(field.dtype.numpy, copy=False)
    else:
        # Items are padded to the longest, so a small record can stand for a huge array.
        width, is_text = max(map(len, items), default=0), field.dtype is dtypes.string
        require_room(f"The feature '{name}' {origin}", width * len(items) * (4 if is_text else 2))
        if is_text:
            array = np.array([item.decode() for item in items])
        else:
            joined = bytearray().join(item.ljust(width) for item in items)
            array = _values.Encoded.of(np.frombuffer(joined, field.dtype.numpy), origin)
    if field.shape in (None, (-1,)) or (field.shape == () and array.size != 1):
        return array
    try:
        return array.reshape(field.shape)
    except ValueError:
        raise ValueError(f"the feature '{name}' has {array.size} values, which do not fit {field.shape}.") from None
