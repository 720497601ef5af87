"""Sharing memory with other libraries, through NumPy's protocols and DLPack."""

from __future__ import annotations

import ctypes
from types import SimpleNamespace
from typing import Any

import numpy as np

from sporeling.base import dtypes
from sporeling.ir.graph import Array
from sporeling.runtime import exchange
from sporeling.runtime.core import TensorCore, root_of
from sporeling.runtime.dispatch import is_broadcast
from sporeling.runtime.state import state

HOST = 1, 0
"""The CPU, as DLPack names devices."""

_UNSIGNED, _BRAIN_FLOAT = 1, 4
_TYPE_CODE_OFFSETS = {b"dltensor": 20, b"dltensor_versioned": 52}
_capsule_name = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)(("PyCapsule_GetName", ctypes.pythonapi))
_capsule_address = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


def strided(tensor: TensorCore) -> Array | None:
    """Return an array over the memory of `tensor`, even if that has gaps, or None if no array can show it."""
    root = root_of(tensor)
    if tensor is root or not tensor.size or state.trace is not None:
        return exchange.share(tensor)
    whole, part = exchange.share(root), exchange.peek(tensor)
    if is_broadcast(tensor) or not np.may_share_memory(whole, part):
        return None
    # Going through `whole` tells a parameter for how long its memory is lent.
    start = (part.ctypes.data - whole.ctypes.data) // part.itemsize
    raw = whole.reshape(-1).view(f"V{part.itemsize}")[start:]
    return np.lib.stride_tricks.as_strided(raw, part.shape, part.strides).view(part.dtype)


def _type_code(capsule: Any) -> ctypes.c_uint8:
    """Return the field for the kind of element. NumPy knows no bfloat16, which therefore passes through as uint16."""
    if type(capsule).__name__ != "PyCapsule":
        raise TypeError(f"For 'from_dlpack', the source must be a DLPack capsule or offer one, but got {capsule!r}.")
    name = _capsule_name(capsule)
    if name not in _TYPE_CODE_OFFSETS:
        raise ValueError(f"For 'from_dlpack', the capsule must be an unused one of DLPack, but its name is {name!r}.")
    return ctypes.c_uint8.from_address(_capsule_address(capsule, name) + _TYPE_CODE_OFFSETS[name])


def to_capsule(tensor: TensorCore, **options: Any) -> Any:
    """Return a DLPack capsule. It holds a copy of a broadcast or reversed view, which PyTorch cannot take."""
    array = strided(tensor)
    if array is None or min(array.strides, default=0) < 0:
        if options.get("copy") is False:
            raise BufferError("A broadcast or reversed Tensor cannot be exported without a copy.")
        array = np.array(exchange.peek(tensor), order="C")
    if tensor.dtype is not dtypes.bfloat16:
        return array.__dlpack__(**options)
    capsule = array.view(np.uint16).__dlpack__(**options)
    _type_code(capsule).value = _BRAIN_FLOAT
    return capsule


def from_capsule(source: Any) -> Array:
    """Return an array over the memory of a DLPack capsule, or of an object that offers one."""
    capsule = source
    if hasattr(source, "__dlpack__"):
        try:
            capsule = source.__dlpack__(max_version=(1, 0))
        except TypeError:  # The protocol's way to meet a producer from before version 1.
            capsule = source.__dlpack__()
    code, has_flags = _type_code(capsule), _capsule_name(capsule) != b"dltensor"
    given = code.value
    code.value = _UNSIGNED if given == _BRAIN_FLOAT else given
    try:
        array = np.from_dlpack(SimpleNamespace(__dlpack__=lambda **_: capsule, __dlpack_device__=lambda: HOST))
    finally:
        if _capsule_name(capsule) in _TYPE_CODE_OFFSETS:  # It was refused, and is still the caller's.
            code.value = given
    if not has_flags:  # Such a capsule cannot say that its memory is writable, so NumPy assumes that it is not.
        interface = array.__array_interface__ | {"data": (array.ctypes.data, False)}
        array = np.asarray(SimpleNamespace(__array_interface__=interface, owner=array))
    return array.view(dtypes.bfloat16.numpy) if given == _BRAIN_FLOAT else array
