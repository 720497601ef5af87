"""The `.safetensors` format, with MindSpore's checksum. Strings, which it has no type for, go in its metadata."""

from __future__ import annotations

import zlib
from collections.abc import Callable
from pathlib import Path

import numpy as np
import safetensors
import safetensors.numpy

from mindspore._formats.entries import DamagedFileError, Entries, bytes_of
from sporeling.ir.graph import Array

_TEXT = "text:"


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
    try:
        safetensors.numpy.save_file(arrays, path, metadata | ({"crc_num": str(crc)} if with_crc else {}))
    except safetensors.SafetensorError as error:
        raise OSError(str(error)) from error


def read(path: Path, is_wanted: Callable[[str], bool]) -> tuple[Entries, bool]:
    """Return the wanted entries, and whether a checksum vouches for them."""
    entries: Entries = {}
    crc = 0
    try:
        with safetensors.safe_open(path, "np") as file:
            metadata = file.metadata() or {}
            has_crc = "crc_num" in metadata
            for name in sorted(file.keys()):
                if (is_kept := is_wanted(name)) or has_crc:
                    if (label := file.get_slice(name).get_dtype()).startswith(("F4", "F6_", "F8_")):
                        raise DamagedFileError(f"'{name}' has the unsupported type {label!r}")
                    array = file.get_tensor(name)
                    crc = _extend_crc(crc, name, array) if has_crc else 0
                    if is_kept:
                        entries[name] = np.require(array, requirements=("W", "A"))
    except safetensors.SafetensorError as error:
        raise DamagedFileError(f"it is cut short, corrupt or of another format ({error})") from None
    if has_crc and metadata["crc_num"] != str(crc):
        raise DamagedFileError("its content does not match its CRC checksum")
    texts = {key.removeprefix(_TEXT): text for key, text in sorted(metadata.items()) if key.startswith(_TEXT)}
    return entries | {name: text for name, text in texts.items() if is_wanted(name)}, has_crc
