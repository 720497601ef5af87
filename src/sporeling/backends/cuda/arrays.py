"""Arrays in a GPU's memory."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from sporeling.backends.allocator import allocator
from sporeling.base import shapes
from sporeling.base.shapes import Strides
from sporeling.ir.graph import Array, Spec
from sporeling.prims.views import View

if TYPE_CHECKING:
    from sporeling.backends.cuda.gpu import Gpu
    from sporeling.backends.cuda.memory import Block


class DeviceArray:
    """Elements within the block `base`, the first of them at `address`."""

    __slots__ = ("address", "base", "gpu", "spec", "strides")

    def __init__(self, gpu: Gpu, base: Block | None, address: int, spec: Spec, strides: Strides) -> None:
        self.gpu, self.base, self.address, self.spec, self.strides = gpu, base, address, spec, strides

    @classmethod
    def of(cls, array: Array, gpu: Gpu, spec: Spec, strides: Strides) -> DeviceArray:
        """Return a copy of `array`, which has `strides`, with the same strides."""
        start, nbytes = span(spec, strides)
        with gpu:
            block = gpu.pool.take(nbytes)
            gpu.transfers.upload(block.address, array.ctypes.data + start, nbytes)
        return cls(gpu, block, block.address - start, spec, strides)

    def to_host(self) -> Array:
        """Return a copy with the same strides."""
        (shape, dtype), (start, nbytes) = self.spec, span(self.spec, self.strides)
        if not nbytes:
            return np.empty(shape, dtype.numpy)
        memory = allocator.take(nbytes)
        with self.gpu:
            self.gpu.transfers.download(memory.ctypes.data, self.address + start, nbytes)
        return np.ndarray(shape, dtype.numpy, memory, -start, [step * dtype.itemsize for step in self.strides])

    def overlaps(self, other: DeviceArray) -> bool:
        """Whether the stretches of memory that the two lie in do."""
        (start, nbytes), (other_start, other_nbytes) = span(self.spec, self.strides), span(other.spec, other.strides)
        return -other_nbytes < other.address + other_start - (self.address + start) < nbytes

    def viewed(self, prim: View) -> DeviceArray:
        """Return the view that `prim` gives, which must need no copy."""
        placed, spec = prim.strides(self.spec.shape, self.strides), prim.infer(self.spec)
        assert placed is not None
        return DeviceArray(self.gpu, self.base, self.address + placed[1] * spec.dtype.itemsize, spec, placed[0])


def span(spec: Spec, strides: Strides) -> tuple[int, int]:
    """Return where an array's bytes start, counted from its first element, and how many there are."""
    first, last = shapes.reach(spec.shape, strides)
    return first * spec.dtype.itemsize, (last + 1 - first) * spec.dtype.itemsize
