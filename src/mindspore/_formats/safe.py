"""The `.safetensors` format, with MindSpore's checksum. Strings, which it has no type for, go in its metadata."""

from __future__ import annotations

import json
import math
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy

from mindspore._formats.entries import DamagedFileError, Entries, bytes_of, check_shape
from sporeling.base.bounded import require_room
from sporeling.base.shapes import Shape
from sporeling.ir.graph import Array

_TEXT = "text:"
_LABELS = {1: "BOOL I8 U8", 2: "I16 U16 F16 BF16", 4: "I32 U32 F32", 8: "I64 U64 F64 C64"}
_ITEM_SIZES = {label: size for size, labels in _LABELS.items() for label in labels.split()}


def _times(left: int, right: int) -> int:
    """Multiply two polynomials modulo that of CRC-32, in its reflected order of bits."""
    product = 0
    for bit in reversed(range(32)):
        product ^= right * (left >> bit & 1)
        right = right >> 1 ^ 0xEDB88320 * (right & 1)
    return product


def _crc_of_zeros(count: int, crc: int) -> int:
    """Return `zlib.crc32(bytes(count), crc)` in logarithmic time."""
    register, power = crc ^ 0xFFFFFFFF, 1 << 23
    for bit in range(count.bit_length()):
        register = _times(power, register) if count >> bit & 1 else register
        power = _times(power, power)
    return register ^ 0xFFFFFFFF


def _extend_crc(crc: int, name: str, array: Array) -> int:
    crc = zlib.crc32(name.encode(), crc)
    # Compat: MindSpore counts an integer scalar n as n zero bytes.
    if not array.ndim and array.dtype.kind in "iu" and array >= 0:
        return _crc_of_zeros(int(array), crc)
    return zlib.crc32(bytes_of(array), crc)


def _header_crc(specs: dict[str, tuple[str, Shape]], metadata: dict[str, str]) -> str:
    """Return our own checksum, of what MindSpore's leaves out: shapes, types and strings."""
    texts = {key: text for key, text in metadata.items() if key.startswith(_TEXT)}
    return str(zlib.crc32(json.dumps([specs, texts], sort_keys=True).encode()))


def write(path: Path, entries: Entries, with_crc: bool) -> None:
    metadata = {"format": "ms"} | {_TEXT + name: text for name, text in entries.items() if isinstance(text, str)}
    arrays = {name: np.asarray(value, order="C") for name, value in entries.items() if not isinstance(value, str)}
    crc = 0
    for name, array in sorted(arrays.items()):
        if array.dtype.kind in "US" or array.dtype == np.complex128:
            raise TypeError(f"The safetensors format cannot hold '{name}' of dtype {array.dtype}; use format='ckpt'.")
        if name == "__metadata__":
            raise ValueError(f"The safetensors format reserves the name '{name}'.")
        crc = _extend_crc(crc, name, array) if with_crc else 0
    if with_crc:
        specs = {name: (array.dtype.name, array.shape) for name, array in arrays.items()}
        metadata |= {"crc_num": str(crc), "header_crc": _header_crc(specs, metadata)}
    try:
        safetensors.numpy.save_file(arrays, path, metadata)
    except safetensors.SafetensorError as error:
        raise OSError(str(error)) from error


def _nbytes(name: str, stored: Any) -> int:
    label, shape = stored.get_dtype(), tuple(stored.get_shape())
    if label not in _ITEM_SIZES:
        raise DamagedFileError(f"'{name}' has the unsupported type {label!r}")
    nbytes: int = math.prod(shape) * _ITEM_SIZES[label]
    check_shape(name, shape, label, _ITEM_SIZES[label], nbytes)
    return nbytes


def read(path: Path, is_wanted: Callable[[str], bool]) -> tuple[Entries, bool]:
    """Return the wanted entries, and whether a checksum vouches for them."""
    entries: Entries = {}
    crc, specs = 0, {}
    try:
        with safetensors.safe_open(path, "np") as file:
            metadata, names = file.metadata() or {}, sorted(file.keys())
            has_crc, wanted = "crc_num" in metadata or "header_crc" in metadata, set(filter(is_wanted, names))
            sizes = {name: _nbytes(name, file.get_slice(name)) for name in names if has_crc or name in wanted}
            require_room(f"The tensors of '{path}'", max([sum(sizes[name] for name in wanted), *sizes.values()]))
            for name in sizes:
                array = file.get_tensor(name)
                crc, specs[name] = _extend_crc(crc, name, array) if has_crc else 0, (array.dtype.name, array.shape)
                if name in wanted:
                    is_bool = array.dtype == bool
                    entries[name] = (
                        np.asarray(array.view(np.uint8) != 0) if is_bool else np.require(array, None, ("W", "A"))
                    )
    except safetensors.SafetensorError as error:
        raise DamagedFileError(f"it is cut short, corrupt or of another format ({error})") from None
    is_described = metadata.get("header_crc") in (None, _header_crc(specs, metadata))
    if has_crc and not (metadata.get("crc_num") == str(crc) and is_described):
        raise DamagedFileError("its content does not match its CRC checksum")
    texts = {key.removeprefix(_TEXT): text for key, text in sorted(metadata.items()) if key.startswith(_TEXT)}
    return entries | {name: text for name, text in texts.items() if is_wanted(name)}, has_crc
