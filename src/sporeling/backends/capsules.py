"""DLPack capsules, for memory on the host or on a GPU.

NumPy makes and takes them, and so sees to their lifetimes. It knows neither GPUs nor bfloat16, so it is shown host
memory and uint16, and the capsule is set right by hand. An array over a GPU's addresses is never read.
"""

from __future__ import annotations

import ctypes
from ctypes import c_char_p, c_int32, c_uint8, c_void_p, py_object
from types import SimpleNamespace
from typing import Any

import numpy as np

from sporeling.backends import devices
from sporeling.backends.cuda.arrays import DeviceArray
from sporeling.base import dtypes
from sporeling.ir.graph import Array, Spec

HOST, CUDA = (1, 0), 2
"""The CPU as DLPack names devices, and the kind that NVIDIA's GPUs are."""

_UNSIGNED, _BRAIN_FLOAT = 1, 4
_LEGACY_STREAM, _NO_STREAM = 1, -1
_HEADER_OFFSETS = {b"dltensor": 0, b"dltensor_versioned": 32}
_name = ctypes.PYFUNCTYPE(c_char_p, py_object)(("PyCapsule_GetName", ctypes.pythonapi))
_address = ctypes.PYFUNCTYPE(c_void_p, py_object, c_char_p)(("PyCapsule_GetPointer", ctypes.pythonapi))


class _Header(ctypes.Structure):
    """The start of a `DLTensor`."""

    _fields_ = (("data", c_void_p), ("kind", c_int32), ("number", c_int32), ("ndim", c_int32), ("code", c_uint8))


def _header(capsule: Any) -> _Header:
    if type(capsule).__name__ != "PyCapsule":
        raise TypeError(f"For 'from_dlpack', the source must be a DLPack capsule or offer one, but got {capsule!r}.")
    name = _name(capsule)
    if name not in _HEADER_OFFSETS:
        raise ValueError(f"For 'from_dlpack', the capsule must be an unused one of DLPack, but its name is {name!r}.")
    return _Header.from_address(_address(capsule, name) + _HEADER_OFFSETS[name])


def _over(owner: object, address: int, shape: Any, strides: Any, dtype: np.dtype[Any]) -> Array:
    interface = {"version": 3, "data": (address, False), "shape": shape, "strides": strides, "typestr": dtype.str}
    return np.asarray(SimpleNamespace(__array_interface__=interface, owner=owner))


def of_array(array: Array, **options: Any) -> Any:
    """Return a capsule of host memory."""
    if dtypes.from_numpy(array.dtype) is not dtypes.bfloat16:
        return array.__dlpack__(**options)
    capsule = array.view(np.uint16).__dlpack__(**options)
    _header(capsule).code = _BRAIN_FLOAT
    return capsule


def of_device_array(array: DeviceArray, stream: int | None) -> Any:
    """Return a capsule of a GPU's memory. The borrower's `stream` is made to wait for the work that is queued."""
    (shape, dtype), gpu = array.spec, array.gpu
    if stream not in (_NO_STREAM, gpu.stream):
        gpu.hold_back(stream or _LEGACY_STREAM)
    strides, plain = tuple([step * dtype.itemsize for step in array.strides]), dtypes.uint16
    unread = _over(
        gpu.pool.borrow(array), array.address, shape, strides, (plain if dtype is dtypes.bfloat16 else dtype).numpy
    )
    capsule = unread.__dlpack__()
    header = _header(capsule)
    header.kind, header.number = CUDA, gpu.number
    header.code = _BRAIN_FLOAT if dtype is dtypes.bfloat16 else header.code
    return capsule


def _gpu_number(kind: int, number: int) -> int | None:
    if kind == CUDA and (reason := devices.obstacle("GPU", number)):
        raise RuntimeError(f"For 'from_dlpack', the memory is on GPU {number}, which cannot be used: {reason}.")
    return number if kind == CUDA else None


def _capsule_from(source: Any) -> Any:
    if not hasattr(source, "__dlpack__"):
        return source
    number = _gpu_number(*source.__dlpack_device__()) if hasattr(source, "__dlpack_device__") else None
    options = {} if number is None else {"stream": devices.open_gpu(number).stream}
    try:
        return source.__dlpack__(**options, max_version=(1, 0))
    except TypeError:  # The protocol's way to meet a producer from before version 1.
        return source.__dlpack__(**options)


def unpack(source: Any) -> Array | DeviceArray:
    """Return an array over the memory of a capsule, or of an object that offers one."""
    capsule = _capsule_from(source)
    header, has_flags = _header(capsule), _name(capsule) != b"dltensor"
    number, is_brain_float = _gpu_number(header.kind, header.number), header.code == _BRAIN_FLOAT
    given = header.kind, header.number, header.code
    header.kind, header.number = given[:2] if number is None else HOST
    header.code = _UNSIGNED if is_brain_float else header.code
    try:
        array = np.from_dlpack(SimpleNamespace(__dlpack__=lambda **_: capsule, __dlpack_device__=lambda: HOST))
    finally:
        header.kind, header.number, header.code = given  # The producer, or a later consumer, may read them.
    if not has_flags:  # Such a capsule cannot say that its memory is writable, so NumPy assumes that it is not.
        array = _over(array, array.ctypes.data, array.shape, array.strides, array.dtype)
    array = array.view(dtypes.bfloat16.numpy) if is_brain_float else array
    if number is None:
        return array
    gpu, spec = devices.open_gpu(number), Spec(array.shape, dtypes.from_numpy(array.dtype))
    if capsule is source:  # A bare capsule does not say which stream is writing to it.
        gpu.wait_for_all_streams()
    strides = [step // array.itemsize if n > 1 and array.size else 0 for n, step in zip(array.shape, array.strides)]
    return DeviceArray(gpu, gpu.pool.borrow(array), array.ctypes.data, spec, tuple(strides))
