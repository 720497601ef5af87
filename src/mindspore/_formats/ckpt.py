"""The `.ckpt` format: a protobuf message that is a run of named tensors.

It is read and written piece by piece, since a protobuf library would hold further copies of all tensors and refuses
messages over 2 GiB. Two fields are ours, and MindSpore skips them: the file's length, which comes first and reveals a
cut between entries; and tensors without elements, which MindSpore cannot read.
"""

from __future__ import annotations

import math
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np

from mindspore._formats.entries import MOST_AXES, DamagedFileError, Entries, bytes_of, check_shape
from sporeling.base import dtypes
from sporeling.base.bounded import require_room
from sporeling.ir.graph import Array

_VARINT, _FIXED64, _SIZED, _FIXED32 = 0, 1, 2, 5
_ENTRY, _FILE_LENGTH, _EMPTY_ENTRY = 1, 1000, 1001
_NAME, _TENSOR, _MAP_TENSOR = 1, 2, 3
_DIMS, _TYPE, _CONTENT = 1, 2, 3
_CRC_MARK, _CRC_LENGTH = b"crc_num", 17
_SLICE_BYTES = 512 << 20
_LONGEST_NAME = 1 << 24
_TYPES = {dtype.label: dtype.numpy for dtype in dtypes.ALL}


def _varint(number: int) -> bytes:
    digits = [(number >> shift) & 0x7F for shift in range(0, max(number.bit_length(), 1), 7)]
    return bytes([*[digit | 0x80 for digit in digits[:-1]], digits[-1]])


def _key(field: int, wire_type: int) -> bytes:
    return _varint(field << 3 | wire_type)


def _opening(field: int, start: bytes, rest: int = 0) -> bytes:
    """Return the beginning of a field whose value is `start` and `rest` more bytes."""
    return _key(field, _SIZED) + _varint(len(start) + rest) + start


def _heads(name: str, value: Array | str) -> Iterator[tuple[bytes, slice]]:
    """Yield what comes before each slice of the value's content, and that slice."""
    array = np.asarray(value)
    label, dims = ("str", (0,)) if isinstance(value, str) else (dtypes.from_numpy(array.dtype).label, array.shape)
    described = b"".join(_key(_DIMS, _VARINT) + _varint(n) for n in dims) + _opening(_TYPE, label.encode())
    for start in range(0, max(array.nbytes, 1), _SLICE_BYTES):
        length = min(_SLICE_BYTES, array.nbytes - start)
        tensor = _opening(_TENSOR, described + _opening(_CONTENT, b"", length), length)
        head = _opening(_ENTRY if length else _EMPTY_ENTRY, _opening(_NAME, name.encode()) + tensor, length)
        yield head, slice(start, start + length)


def _chunks(entries: Entries, trailer: int) -> Iterator[bytes | memoryview]:
    heads = {name: list(_heads(name, value)) for name, value in entries.items()}
    key = _key(_FILE_LENGTH, _FIXED64)
    body = sum(len(head) + part.stop - part.start for slices in heads.values() for head, part in slices)
    yield key + (len(key) + 8 + body + trailer).to_bytes(8, "little")
    for name, value in entries.items():
        content = bytes_of(np.asarray(value))
        for head, part in heads[name]:
            yield head
            yield content[part]


def write(path: Path, entries: Entries, with_crc: bool) -> None:
    crc = 0
    with path.open("wb") as file:
        for chunk in _chunks(entries, _CRC_LENGTH * with_crc):
            file.write(chunk)
            crc = zlib.crc32(chunk, crc) if with_crc else 0
        if with_crc:
            file.write(_CRC_MARK + crc.to_bytes(_CRC_LENGTH - len(_CRC_MARK), "big"))


class _Field(NamedTuple):
    number: int
    wire_type: int
    start: int
    end: int


class _Stored(NamedTuple):
    """A tensor whose content has not been read."""

    label: str
    dims: tuple[int, ...]
    slices: list[_Field]

    @property
    def nbytes(self) -> int:
        return sum(part.end - part.start for part in self.slices)


class _Reader:
    def __init__(self, file: BinaryIO, size: int) -> None:
        self.file, self.size = file, size

    def varint(self, place: int, end: int) -> tuple[int, int]:
        """Return the number at `place`, and where it ends."""
        self.file.seek(place)
        number = 0
        for count, byte in enumerate(self.file.read(min(10, end - place))):
            number |= (byte & 0x7F) << 7 * count
            if byte < 0x80:
                return number, place + count + 1
        raise DamagedFileError(f"it is cut short or corrupt at byte {place}")

    def field(self, place: int, end: int) -> _Field:
        key, start = self.varint(place, end)
        number, wire_type = divmod(key, 8)
        if not number or wire_type not in (_VARINT, _FIXED64, _SIZED, _FIXED32):
            raise DamagedFileError(f"it is corrupt, encrypted or of another format (byte {place} starts no field)")
        if wire_type == _SIZED:
            length, start = self.varint(start, end)
        else:
            length = {_FIXED64: 8, _FIXED32: 4}.get(wire_type) or self.varint(start, end)[1] - start
        if start + length > end:
            raise DamagedFileError(
                f"it is cut short or corrupt (the field at byte {place} needs {length} bytes, and has {end - start})"
            )
        return _Field(number, wire_type, start, start + length)

    def children(self, parent: _Field) -> Iterator[_Field]:
        place = parent.start
        while place < parent.end:
            yield (child := self.field(place, parent.end))
            place = child.end

    def raw(self, start: int, end: int) -> bytes:
        self.file.seek(start)
        return self.file.read(end - start)

    def text(self, field: _Field) -> str:
        if field.end - field.start > _LONGEST_NAME:
            raise DamagedFileError(f"it is corrupt (the name at byte {field.start} has over {_LONGEST_NAME} bytes)")
        try:
            return self.raw(field.start, field.end).decode()
        except UnicodeDecodeError:
            raise DamagedFileError(f"it is corrupt (the name at byte {field.start} is not UTF-8)") from None

    def entry(self, field: _Field) -> tuple[str, _Stored]:
        outer = {child.number: child for child in self.children(field) if child.wire_type == _SIZED}
        if _MAP_TENSOR in outer:
            raise DamagedFileError("it holds a MapParameter, which is not supported")
        inner = list(self.children(outer[_TENSOR])) if _TENSOR in outer else []
        sized = {child.number: child for child in inner if child.wire_type == _SIZED}
        if _NAME not in outer or _TYPE not in sized or _CONTENT not in sized:
            raise DamagedFileError(f"it is corrupt or of another format (byte {field.start} starts no named tensor)")
        dims: list[int] = []
        for number, _, place, end in inner:
            while number == _DIMS and place < end:
                extent, place = self.varint(place, end)
                dims.append(extent)
                if len(dims) > MOST_AXES:
                    raise DamagedFileError(f"the tensor at byte {field.start} has more than {MOST_AXES} axes")
        return self.text(outer[_NAME]), _Stored(self.text(sized[_TYPE]), tuple(dims), [sized[_CONTENT]])

    def check_length(self, field: _Field) -> None:
        written = int.from_bytes(self.raw(field.start, field.end), "little")
        if written != self.size:
            cause = "it is cut short" if self.size < written else "it has grown"
            raise DamagedFileError(f"{cause} ({written} bytes were written, and {self.size} are there)")

    def check_crc(self, end: int) -> None:
        crc, step = 0, 1 << 20
        for start in range(0, end, step):
            crc = zlib.crc32(self.raw(start, min(start + step, end)), crc)
        if crc != int.from_bytes(self.raw(end + len(_CRC_MARK), self.size), "big"):
            raise DamagedFileError("its content does not match its CRC checksum")

    def index(self) -> tuple[dict[str, _Stored], bool]:
        """Return where each tensor is, and whether the file has a checksum, which is then right."""
        found: dict[str, _Stored] = {}
        place, previous = 0, None
        while place < self.size:
            if self.size - place == _CRC_LENGTH and self.raw(place, self.size).startswith(_CRC_MARK):
                self.check_crc(place)
                return found, True
            field = self.field(place, self.size)
            if field[:2] == (_FILE_LENGTH, _FIXED64):
                # A protobuf library that rewrites the file moves this field to the end, where it says nothing.
                if not place:
                    self.check_length(field)
            elif field[:2] in ((_ENTRY, _SIZED), (_EMPTY_ENTRY, _SIZED)):
                name, stored = self.entry(field)
                if name == previous and found[name][:2] == stored[:2]:
                    found[name].slices.extend(stored.slices)
                elif found.setdefault(name, stored) is not stored:
                    raise DamagedFileError(f"it holds two tensors named '{name}'")
                previous = name
            else:
                raise DamagedFileError(f"it is corrupt, encrypted or of another format (byte {place} starts no entry)")
            place = field.end
        return found, False

    def value(self, name: str, stored: _Stored) -> Array | str:
        length = stored.nbytes
        # MindSpore 2.0.0 gives a scalar the dims [0].
        shape = () if stored.dims == (0,) and length else stored.dims
        count, is_text = math.prod(shape), stored.label in ("str", "String")
        dtype = np.dtype(f"U{max(length // max(4 * count, 1), 1)}") if is_text else _TYPES.get(stored.label)
        if dtype is None:
            raise DamagedFileError(f"'{name}' has the unsupported type {stored.label!r}")
        check_shape(name, shape, stored.label, dtype.itemsize, length)
        array = np.empty(shape, dtype)
        rest = bytes_of(array)
        for part in stored.slices:
            self.file.seek(part.start)
            if self.file.readinto(rest[: part.end - part.start]) != part.end - part.start:  # type: ignore[attr-defined]
                raise DamagedFileError("it was cut short while being read")
            rest = rest[part.end - part.start :]
        if is_text and array.reshape(-1).view(np.uint32).max(initial=0) > 0x10FFFF:
            raise DamagedFileError(f"the text '{name}' is not UTF-32")
        if stored.label == "Bool":
            np.not_equal(array.view(np.uint8), 0, out=array)
        return str(array) if stored.label == "str" and not shape else array


def read(path: Path, is_wanted: Callable[[str], bool]) -> tuple[Entries, bool]:
    """Return the wanted entries, and whether a checksum vouches for them."""
    with path.open("rb") as file:
        reader = _Reader(file, file.seek(0, 2))
        index, has_crc = reader.index()
        wanted = {name: stored for name, stored in index.items() if is_wanted(name)}
        require_room(f"The tensors of '{path}'", sum(stored.nbytes for stored in wanted.values()))
        return {name: reader.value(name, stored) for name, stored in wanted.items()}, has_crc
