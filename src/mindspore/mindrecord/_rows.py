"""The schema of a MindRecord file, and the two byte strings that it makes of a row.

Numbers and text go into a MessagePack map. Bytes and arrays go into a blob, if several then each behind its length.
"""

from __future__ import annotations

import math
import re
from collections.abc import Collection, Mapping
from typing import Any

import msgpack
import numpy as np

from sporeling.ir.graph import Array

_NUMBERS = ("int32", "int64", "float32", "float64")
_CODE_SHIFTS = np.array([6, 4, 2, 0], np.uint8)


def _pack_integers(values: Array) -> bytes:
    """Write a count, then two bits for each value that give its width, then the values in those widths."""
    wide = values.astype("<i8").ravel()
    magnitudes = np.where(wide < 0, ~wide, wide)
    codes = np.searchsorted([2**7, 2**15, 2**31], magnitudes, "right")
    flags = (np.pad(codes, (0, -len(codes) % 4)).reshape(-1, 4) << _CODE_SHIFTS).sum(1).astype(np.uint8)
    digits = wide.view(np.uint8).reshape(-1, 8)[np.arange(8) < (1 << codes)[:, None]]
    return b"".join([len(wide).to_bytes(4), flags.tobytes(), digits.tobytes()])


def _unpack_integers(data: bytes) -> Array:
    count = int.from_bytes(data[:4])
    flags = np.frombuffer(data, np.uint8, (count + 3) // 4, 4)
    widths = 1 << (flags[:, None] >> _CODE_SHIFTS & 3).ravel()[:count].astype(np.int64)
    start = 4 + len(flags)
    if start + widths.sum() != len(data):
        raise ValueError("an array of integers does not have its stated length")
    words, spare = np.ndarray(len(data), "<i8", data + bytes(8), strides=(1,)), 64 - 8 * widths
    return words[start + widths.cumsum() - widths] << spare >> spare  # type: ignore[no-any-return]


def _check_field(name: object, field: object) -> None:
    if not isinstance(name, str) or not re.fullmatch("[0-9a-zA-Z_]+", name):
        raise ValueError(f"A field's name must consist of letters, digits and '_', but got {name!r}.")
    if not isinstance(field, dict) or not field.keys() <= {"type", "shape"}:
        raise ValueError(f"The field '{name}' must be a dict of 'type' and perhaps 'shape', but got {field!r}.")
    kinds, shape = _NUMBERS if "shape" in field else (*_NUMBERS, "string", "bytes"), field.get("shape", [])
    if field.get("type") not in kinds:
        raise ValueError(f"The type of field '{name}' must be one of {list(kinds)}, but got {field}.")
    is_shape = isinstance(shape, tuple | list) and all(isinstance(n, int | np.integer) and n >= -1 for n in shape)
    if not is_shape or list(shape).count(-1) > 1:
        raise ValueError(f"The shape of field '{name}' must be a list of sizes with at most one -1, but got {shape}.")


class RowFormat:
    """A checked schema. `blob_fields` is the order of the blob, by default that of the names."""

    def __init__(self, schema: Mapping[str, Any], blob_fields: list[str] | None = None) -> None:
        if not isinstance(schema, Mapping) or not schema:
            raise ValueError(f"A schema must be a dict that describes each field, but got {schema!r}.")
        for name, field in schema.items():
            _check_field(name, field)
        self.schema: dict[str, dict[str, Any]] = {
            name: {**field, **({"shape": list(map(int, field["shape"]))} if "shape" in field else {})}
            for name, field in sorted(schema.items())
        }
        blobs = [name for name, field in self.schema.items() if "shape" in field or field["type"] == "bytes"]
        self.blob_fields, self.plain_fields = blob_fields or blobs, [name for name in self.schema if name not in blobs]
        if sorted(self.blob_fields) != blobs:
            raise ValueError(f"The blob's fields must be {blobs}, but are {blob_fields}.")

    def _numbers(self, name: str, value: Any) -> Array:
        field, given = self.schema[name], np.asarray(value)
        kinds = "biu" if field["type"].startswith("int") else "biuf"
        if given.size and given.dtype.kind not in kinds:
            raise TypeError(f"The field '{name}' must be {field['type']}, but got {value!r}.")
        array, shape = given.astype(field["type"]), field.get("shape", [])
        if kinds == "biu" and (array != given).any():
            raise ValueError(f"The field '{name}' must fit {field['type']}, but got {value!r}.")
        known = abs(math.prod(shape))
        if array.size % max(known, 1) if -1 in shape else array.size != known:
            raise ValueError(f"The field '{name}' must have shape {shape}, but got {array.shape}.")
        return array

    def _plain(self, name: str, value: Any) -> Any:
        if self.schema[name]["type"] != "string":
            return self._numbers(name, value).item()
        text = value.item() if isinstance(value, np.ndarray) else value
        if not isinstance(text, str):
            raise TypeError(f"The field '{name}' must be a string, but got {value!r}.")
        return str(text)

    def _blob(self, name: str, value: Any) -> bytes:
        if self.schema[name]["type"] == "bytes":
            if not isinstance(value, bytes | bytearray | memoryview | np.ndarray):
                raise TypeError(f"The field '{name}' must be bytes, but got {value!r}.")
            return value.tobytes() if isinstance(value, np.ndarray) else bytes(value)
        array = self._numbers(name, value)
        return _pack_integers(array) if array.dtype.kind == "i" else array.tobytes()

    def encode(self, row: Mapping[str, Any]) -> tuple[dict[str, Any], bytes, bytes]:
        """Return the values of a row's numbers and text, their bytes, and the blob."""
        if not isinstance(row, Mapping) or not row.keys() >= self.schema.keys():
            found = list(row) if isinstance(row, Mapping) else type(row).__name__
            raise ValueError(f"A row must be a dict with the fields {list(self.schema)}, but got {found}.")
        plain = {name: self._plain(name, row[name]) for name in self.plain_fields}
        parts = [self._blob(name, row[name]) for name in self.blob_fields] or [bytes(4)]
        blob = parts[0] if len(parts) == 1 else b"".join(len(part).to_bytes(8) + part for part in parts)
        return plain, msgpack.packb(plain), blob

    def decode_plain(self, data: bytes, wanted: Collection[str]) -> dict[str, Any]:
        """Return the wanted numbers and text."""
        stored, values = msgpack.unpackb(data), {}
        for name in self.plain_fields:
            if name in wanted:
                kind = self.schema[name]["type"]
                values[name] = stored.get(name) if isinstance(stored, dict) else None
                if not isinstance(values[name], str if kind == "string" else int if "int" in kind else (int, float)):
                    raise ValueError(f"the field '{name}' is not {kind}")
        return values

    def decode_blob(self, data: bytes, wanted: Collection[str]) -> dict[str, Any]:
        """Return the wanted bytes and arrays."""
        values, start, stop = {}, 0, len(data)
        for name in self.blob_fields:
            if len(self.blob_fields) > 1:
                start, stop = start + 8, start + 8 + int.from_bytes(data[start : start + 8])
                if stop > len(data):
                    raise ValueError(f"the field '{name}' is cut short")
            if name in wanted:
                values[name] = self._from_blob(self.schema[name], data[start:stop])
            start = stop
        return values

    def _from_blob(self, field: dict[str, Any], data: bytes) -> bytes | Array:
        if field["type"] == "bytes":
            return data
        array = _unpack_integers(data) if field["type"].startswith("int") else np.frombuffer(data, field["type"])
        return array.astype(field["type"]).reshape(field["shape"])
