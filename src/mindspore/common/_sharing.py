"""Sharing memory with other libraries, through NumPy's protocols and DLPack."""

from __future__ import annotations

from typing import Any

import numpy as np

from sporeling.backends import capsules
from sporeling.backends.cuda.arrays import DeviceArray
from sporeling.base import shapes
from sporeling.ir.graph import Array
from sporeling.runtime import exchange, residence
from sporeling.runtime.core import Layout, TensorCore, make, root_of
from sporeling.runtime.state import state
from sporeling.runtime.viewing import is_broadcast


def strided(tensor: TensorCore) -> Array | None:
    """Return an array over the memory of `tensor`, even if that has gaps, or None if no array can show it."""
    root = root_of(tensor)
    if residence.gpu_of(exchange.settled(tensor)) is not None:
        return None
    if tensor is root or not tensor.size or state.trace is not None:
        return exchange.share(tensor)
    whole, part = exchange.share(root), exchange.peek(tensor)
    if is_broadcast(tensor) or not np.may_share_memory(whole, part):
        return None
    # Going through `whole` tells a parameter for how long its memory is lent.
    start = (part.ctypes.data - whole.ctypes.data) // part.itemsize
    raw = whole.reshape(-1).view(f"V{part.itemsize}")[start:]
    return np.lib.stride_tricks.as_strided(raw, part.shape, part.strides).view(part.dtype)


def dlpack_device(tensor: TensorCore) -> tuple[int, int]:
    gpu = residence.gpu_of(tensor._data)
    return capsules.HOST if gpu is None else (capsules.CUDA, gpu.number)


def to_capsule(tensor: TensorCore, **options: Any) -> Any:
    """Return a DLPack capsule. It holds a copy of a broadcast or reversed view, which PyTorch cannot take."""
    data, wants_host = exchange.settled(tensor), options.get("dl_device") == capsules.HOST
    if isinstance(data, DeviceArray) and not wants_host:
        if options.get("dl_device") not in (None, dlpack_device(tensor)):
            raise BufferError(f"A Tensor on GPU {data.gpu.number} cannot be exported to {options['dl_device']}.")
        if options.get("copy") or is_broadcast(tensor) or min(data.strides, default=0) < 0:
            _allow_copy(options)
            data = residence.arrays_on(data.gpu, [make(*exchange.detached_copy(tensor))])[0]
        return capsules.of_device_array(data, options.get("stream"))
    array = strided(tensor)
    if array is None or min(array.strides, default=0) < 0:
        _allow_copy(options)
        array = np.array(exchange.peek(tensor), order="C")
    return capsules.of_array(array, **options)


def _allow_copy(options: dict[str, Any]) -> None:
    if options.get("copy") is False:
        raise BufferError("A Tensor that is broadcast, reversed or on another device cannot be lent without a copy.")


def on_gpu(array: DeviceArray) -> Any:
    """Return a tensor over another library's memory on a GPU, or over a copy if that has gaps."""
    tensor = make(array, Layout.of(array.spec, array.strides))
    is_dense = array.strides == shapes.dense_strides(array.spec.shape, shapes.order_of(array.strides))
    return tensor if is_dense else make(*exchange.detached_copy(tensor))
