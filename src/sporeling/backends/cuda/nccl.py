"""Sums across ranks on their GPUs, through CuPy's binding of NCCL."""

from __future__ import annotations

import importlib
import socket
import warnings
from functools import cache
from typing import Any

from sporeling.backends.cuda import api
from sporeling.backends.cuda.detours import HostDetourWarning
from sporeling.backends.world import Group


@cache
def _communicator(cupy: Any, group: Group) -> Any:
    """Return None unless every rank has NCCL and a GPU of its own."""
    try:
        api.open_library("nccl")
        place = socket.gethostname(), cupy.cuda.Device().pci_bus_id
    except api.Unavailable:
        place = None
    places = group.objects(place)
    if None in places or len(set(places)) < group.size:
        return None
    nccl = importlib.import_module("cupy.cuda.nccl")
    name = group.objects(None if group.rank else nccl.get_unique_id())[0]
    return nccl.NcclCommunicator(group.size, name, group.rank)


def total(cupy: Any, array: Any, group: Group) -> Any:
    """Do what `group.sum` does, for one of CuPy's arrays of float32 or float64."""
    communicator = _communicator(cupy, group)
    if communicator is None:
        warnings.warn("Ranks share a GPU or lack NCCL, so their sums go through the host.", HostDetourWarning, 1)
        return cupy.asarray(group.sum(cupy.asnumpy(array)))
    group.meet("AllReduce", array.shape, array.dtype.name, "NCCL")
    nccl, source = importlib.import_module("cupy.cuda.nccl"), cupy.ascontiguousarray(array)
    result, kind = cupy.empty(array.shape, array.dtype), nccl.NCCL_FLOAT32 if array.itemsize == 4 else nccl.NCCL_FLOAT64
    stream = cupy.cuda.get_current_stream().ptr
    communicator.allReduce(source.data.ptr, result.data.ptr, source.size, kind, nccl.NCCL_SUM, stream)
    return result
