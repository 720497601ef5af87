"""Converting a tensor to other dtypes, to NumPy and to Python."""

from __future__ import annotations

import builtins
import math
from typing import Any, Self

import numpy as np

from mindspore._arguments import plain
from mindspore.common import _sharing
from sporeling.backends import devices
from sporeling.base import check, dtypes, shapes
from sporeling.base.dtypes import DType
from sporeling.ir.graph import Array
from sporeling.lib import creation, subscripts, views
from sporeling.lib.tensor import TensorBase
from sporeling.runtime import exchange, mutation, residence
from sporeling.runtime.core import seen_strides, views_of
from sporeling.runtime.state import state
from sporeling.transforms.jit import clock


class ConversionMethods(TensorBase):
    def asnumpy(self) -> Array:
        """Return the value as a row-major array, which on the CPU shares the tensor's memory unless that has gaps."""
        return exchange.share(self)

    numpy = asnumpy

    def __array__(self, dtype: Any = None, copy: builtins.bool | None = None) -> Array:
        array = exchange.peek(self) if copy else _sharing.strided(self)
        if array is None and copy is False:
            raise ValueError("This view of a Tensor, or a Tensor on a GPU, cannot become an array without a copy.")
        return np.asarray(self.asnumpy() if array is None else array, dtype, copy=copy)

    def __dlpack__(self, **options: Any) -> Any:
        return _sharing.to_capsule(self, **options)

    def __dlpack_device__(self) -> tuple[builtins.int, builtins.int]:
        return _sharing.dlpack_device(self)

    def to_dlpack(self) -> Any:
        """Return a DLPack capsule that shares the tensor's memory."""
        return self.__dlpack__()

    def get_bytes(self) -> bytes:
        """Return the elements' bytes in row-major order."""
        return exchange.peek(self).tobytes()

    def data_ptr(self) -> builtins.int:
        """Return the address of the first element."""
        data = exchange.settled(self)
        return builtins.int(data.address if residence.gpu_of(data) else data.ctypes.data)

    def data_sync(self, need_wait: builtins.bool = True) -> None:
        """Wait until the value has been computed."""
        exchange.settled(self)
        devices.synchronize()

    flush_from_cache = data_sync

    def tolist(self) -> Any:
        """Return the value as nested lists of Python numbers."""
        return exchange.peek(self).tolist()

    def item(self, index: builtins.int | tuple[builtins.int, ...] | None = None) -> Any:
        """Return the only element, or the one at a flat or a full index, as a Python number."""
        return self._only_element() if index is None else exchange.peek(self).item(plain(index))

    def astype(self, dtype: DType | builtins.type | str, copy: builtins.bool = True) -> Self:
        """Convert to `dtype`. A tensor that already has it is returned as it is."""
        return creation.astype(self, dtypes.resolve("astype", "dtype", dtype))

    def to(
        self,
        *args: Any,
        device: str | None = None,
        dtype: Any = None,
        non_blocking: builtins.bool = False,
        copy: builtins.bool = False,
    ) -> Self:
        """Convert to a dtype, or to that of another tensor, and move to a device."""
        for argument in args:
            if isinstance(argument, str):
                device = argument
            elif not isinstance(argument, builtins.bool):
                dtype = argument.dtype if isinstance(argument, TensorBase) else argument
        result = self if dtype is None else creation.astype(self, dtypes.resolve("to", "dtype", dtype))
        result = creation.copy(self) if copy and result is self else result
        return result if device is None else result.move_to(device)

    def move_to(self, to: str, blocking: builtins.bool = True) -> Self:
        """Return the value on "CPU", "GPU" or, say, "GPU:1": this tensor if it is there, or else a copy."""
        kind, _, index = check.instance("move_to", "to", to, str).partition(":")
        check.choice("move_to", "to", kind if not index or index.isdigit() else to, devices.TARGETS)
        check.boolean("move_to", "blocking", blocking)
        kind, number = devices.usable(kind, builtins.int(index) if index else devices.chosen()[1])
        return exchange.moved(self, devices.open_gpu(number) if kind == "GPU" else None)

    def pin_memory(self) -> Self:
        """Return this tensor. All copies to a GPU go through pinned memory."""
        return self

    @property
    def device(self) -> str:
        """Where the tensor's memory is: "CPU" or, say, "GPU:0". Within a compiled function, the device in use."""
        target = devices.target() if state.trace is not None else None
        gpu = target.gpu if target else residence.gpu_of(self._data)
        return "CPU" if gpu is None else f"GPU:{gpu.number}"

    def type(self, dtype: DType | None = None) -> Any:
        """Convert to `dtype`, or without one return the name of the present dtype."""
        return str(self.dtype) if dtype is None else self.astype(dtype)

    def set_dtype(self, dtype: DType) -> DType:
        """Convert this tensor itself, and return `dtype`. It stops sharing memory with others."""
        converted = creation.astype(self, dtypes.resolve("set_dtype", "dtype", dtype))
        if converted is not self:
            self._become("set_dtype", converted)
        return self.dtype

    def to_(
        self, *args: Any, device: str | None = None, dtype: Any = None, non_blocking: builtins.bool = False
    ) -> Self:
        """Do as `to` does, to this tensor itself."""
        self.set_dtype(self.to(*args, device=device, dtype=dtype).dtype)
        return self

    def _become(self, op: str, value: TensorBase) -> None:
        """Take over a new tensor of another shape or dtype."""
        if state.trace is not None:
            raise RuntimeError(f"For '{op}', a compiled function cannot change a Tensor's shape or dtype in place.")
        for linked in (self, *views_of(self)):
            linked._link = None
        mutation.replace(self, value)
        clock.note_change()

    def type_as(self, other: TensorBase) -> Self:
        """Convert to the dtype of `other`."""
        return creation.astype(self, views.require_tensor("type_as", "other", other).dtype)

    def float(self) -> Self:
        """Convert to float32."""
        return creation.astype(self, dtypes.float32)

    def half(self) -> Self:
        """Convert to float16."""
        return creation.astype(self, dtypes.float16)

    def double(self) -> Self:
        """Convert to float64."""
        return creation.astype(self, dtypes.float64)

    def bfloat16(self) -> Self:
        """Convert to bfloat16."""
        return creation.astype(self, dtypes.bfloat16)

    def byte(self) -> Self:
        """Convert to uint8."""
        return creation.astype(self, dtypes.uint8)

    def short(self) -> Self:
        """Convert to int16."""
        return creation.astype(self, dtypes.int16)

    def int(self) -> Self:
        """Convert to int32."""
        return creation.astype(self, dtypes.int32)

    def long(self) -> Self:
        """Convert to int64."""
        return creation.astype(self, dtypes.int64)

    def bool(self) -> Self:
        """Convert to booleans."""
        return creation.astype(self, dtypes.bool_)

    def is_floating_point(self) -> builtins.bool:
        """Whether the dtype is a real floating one."""
        return self.dtype.is_float

    def is_complex(self) -> builtins.bool:
        """Whether the dtype is complex."""
        return self.dtype.is_complex

    def is_signed(self) -> builtins.bool:
        """Whether the dtype has negative values."""
        return self.dtype in dtypes.NUMBERS and not self.dtype.is_unsigned

    def copy(self) -> Self:
        """Return a tensor with the same value and memory of its own."""
        return creation.copy(self)

    clone = copy
    detach = views.stop_gradient

    def stride(self, dim: builtins.int | None = None) -> Any:
        """Return the distance in elements between neighbours along `dim`, or a list of it for all axes."""
        steps = seen_strides(self)
        dense = [math.prod(self.shape[axis + 1 :]) for axis in range(self.ndim)]
        listed = [steps[axis] if self.shape[axis] > 1 else dense[axis] for axis in range(self.ndim)]
        return listed if dim is None else listed[check.axis("stride", "dim", dim, self.ndim)]

    @property
    def strides(self) -> tuple[builtins.int, ...]:
        """The distance in bytes between neighbours along each axis."""
        return tuple([step * self.dtype.itemsize for step in self.stride()])

    def storage_offset(self) -> builtins.int:
        """Return how many elements after the first of the tensor that it views this one starts."""
        offset, link = 0, self._link
        while link is not None:
            parent, link = link, link.parent._link
            steps = shapes.dense_strides(parent.parent.shape) if link is None else link.strides
            offset += (parent.prim.strides(parent.parent.shape, steps) or ((), 0))[1]
        return offset

    def is_contiguous(self) -> builtins.bool:
        """Whether the elements count as lying in row-major order, without gaps."""
        return (self._link is None and self._strides is None) or seen_strides(self) == shapes.dense_strides(self.shape)

    def contiguous(self) -> Self:
        """Return this tensor, or a copy if it is not contiguous."""
        return self if self.is_contiguous() else creation.copy(self)

    def assign_value(self, value: Any) -> Self:
        """Write `value` into this tensor. If that changes its shape, it stops sharing memory with others."""
        source: Self = creation.as_tensor(value, self.dtype)
        if source.shape == self.shape or source.size == self.size == 1:
            return subscripts.assign(self, source, "assign_value")
        self._become("assign_value", creation.copy(source))
        return self

    def copy_(self, src: Any, non_blocking: builtins.bool = False) -> Self:
        """Write `src`, broadcast, into this tensor."""
        self[...] = src
        return self
