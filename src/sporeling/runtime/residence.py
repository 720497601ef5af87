"""Where a tensor's memory is. It moves to the device that an operator runs on when that operator reads it."""

from __future__ import annotations

import threading
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from sporeling.backends.cuda.arrays import DeviceArray
from sporeling.ir.graph import Value
from sporeling.prims.views import View
from sporeling.runtime.core import Layout, TensorCore, views_of
from sporeling.runtime.trace import array_of

if TYPE_CHECKING:
    from sporeling.backends.cuda.gpu import Gpu

_moving = threading.Lock()


def gpu_of(data: Any) -> Gpu | None:
    return data.gpu if type(data) is DeviceArray else None


def viewed(data: Any, prim: View) -> Any:
    """Return the view of an array, on any device, that `prim` gives without a copy."""
    return data.viewed(prim) if type(data) is DeviceArray else prim.compute(data)


def copied_to(gpu: Gpu | None, data: Any, layout: Layout) -> Any:
    """Return `data` with the same layout on another device; None is the host."""
    array = data.to_host() if type(data) is DeviceArray else data
    return array if gpu is None else DeviceArray.of(array, gpu, layout.spec, layout.strides)


def may_overlap(a: Any, b: Any) -> bool:
    """Whether two arrays of one device may share memory."""
    return a.overlaps(b) if type(a) is DeviceArray else bool(np.may_share_memory(a, b))


def move(tensor: TensorCore, gpu: Gpu | None) -> None:
    """Move the memory that `tensor` shows, with all tensors that show it too."""
    while tensor._link is not None and tensor._link.is_shared:
        tensor = tensor._link.parent
    old = tensor._data
    new = old if gpu_of(old) is gpu else copied_to(gpu, old, tensor._layout)
    with _moving:
        if tensor._data is old:  # Unless another thread was quicker.
            tensor._data = new
        pending = [tensor]
        while pending:
            parent = pending.pop()
            for child in views_of(parent):
                if child._link is not None and child._link.is_shared and not isinstance(child._data, Value):
                    child._data = viewed(parent._data, child._link.prim)
                    pending.append(child)


def arrays_on(gpu: Gpu | None, tensors: Iterable[TensorCore]) -> list[Any]:
    """Return the tensors' arrays, after moving those that are elsewhere."""
    arrays = []
    for tensor in tensors:
        if gpu_of(array_of(tensor)) is not gpu:
            move(tensor, gpu)
        arrays.append(tensor._data)
    return arrays
