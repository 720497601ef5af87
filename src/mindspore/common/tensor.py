"""The Tensor class."""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from mindspore._arguments import optional_dtype, plain, renamed
from mindspore.common import _sharing, hook_handle
from mindspore.common.hook_handle import HookHandle, Hooks
from mindspore.common.methods.conversion import ConversionMethods
from mindspore.common.methods.indexing import IndexingMethods
from mindspore.common.methods.linalg import LinalgMethods
from mindspore.common.methods.math import MathMethods
from mindspore.common.methods.network import NetworkMethods
from mindspore.common.methods.reduction import ReductionMethods
from mindspore.common.methods.shape import ShapeMethods
from mindspore.common.methods.transposes import TransposeMethods
from mindspore.common.symbol import Symbol
from sporeling.backends import capsules, devices
from sporeling.backends.cuda.arrays import DeviceArray
from sporeling.base import check, dtypes, shapes
from sporeling.base.dtypes import DType
from sporeling.base.shapes import Order
from sporeling.ir.graph import Array
from sporeling.lib import creation
from sporeling.runtime import exchange, literals, viewing

if TYPE_CHECKING:
    from mindspore.common.initializer import Initializer

_ENGINE_FIELDS = frozenset(
    {
        "_data",
        "_layout",
        "_edge",
        "_link",
        "_strides",
        "_views",
        "_has_copied_views",
        "_is_snapshot",
        "_version",
        "_gradient_hooks",
    }
)


class Tensor(
    MathMethods,
    ReductionMethods,
    ShapeMethods,
    NetworkMethods,
    LinalgMethods,
    IndexingMethods,
    TransposeMethods,
    ConversionMethods,
    results=True,
):
    """An array of numbers.

    NumPy data is copied and keeps its dtype; Python ints become int64 and floats float32. Another tensor is shared.
    Without data, a tensor of `shape` and `dtype` is filled by the initializer `init`, or with zeros; if that shape
    or one of its extents is None, the result is a `Placeholder`.
    """

    const_arg = has_init = is_meta = init_flag = is_init = virtual_flag = False
    init = None
    _gradient_hooks: Hooks | None = None

    def __new__(cls, input_data: Any = None, dtype: Any = None, *args: Any, **kwargs: Any) -> Self:
        if input_data is None and cls is Tensor and _is_open(args[0] if args else kwargs.get("shape")):
            return super().__new__(Placeholder)  # type: ignore[return-value]
        if cls is Tensor and isinstance(input_data, Tensor):
            converted = (
                input_data if dtype is None else creation.astype(input_data, dtypes.resolve("Tensor", "dtype", dtype))
            )
            return viewing.alias(converted)  # type: ignore[return-value]
        return super().__new__(cls)

    def __init__(
        self,
        input_data: Any = None,
        dtype: DType | None = None,
        shape: Sequence[int | Symbol | None] | None = None,
        init: Initializer | None = None,
        const_arg: bool = False,
        device: str | None = None,
        *,
        internal: bool = False,
    ) -> None:
        if hasattr(self, "_layout"):
            return
        if device is not None:
            devices.usable(check.choice("Tensor", "device", device, devices.TARGETS))
        wanted = optional_dtype("Tensor", dtype)
        if (input_data is None and wanted is None) or (input_data is not None and init is not None):
            raise ValueError("For 'Tensor', pass either 'input_data', or 'shape' and 'dtype' and perhaps 'init'.")
        if check.boolean("Tensor", "const_arg", const_arg):
            self.const_arg = True
        if input_data is None and wanted is not None:
            array = np.zeros(check.integers("Tensor", "shape", plain(shape), 0), dtypes.widened(wanted).numpy)
            if init is not None:
                init(array)
            input_data = array
        elif shape is not None:
            raise ValueError(f"For 'Tensor', 'shape' goes with 'init', not with 'input_data', but got {shape}.")
        exchange.hold(
            self, literals.to_array(exchange.peek(input_data) if isinstance(input_data, Tensor) else input_data, wanted)
        )

    vars(__new__)["__wrapped__"] = __init__  # Gives the class the signature that users need.

    @staticmethod
    def from_numpy(array: Array) -> Tensor:
        """Return a tensor that shares the memory of `array`, or a copy unless that is row-major and writable."""
        flags = check.instance("from_numpy", "array", array, np.ndarray).flags
        is_shareable = flags.c_contiguous and flags.writeable and flags.aligned and array.dtype.isnative
        return exchange.from_array(np.asarray(array).view() if is_shareable else literals.to_array(array))  # type: ignore[no-any-return]

    @staticmethod
    @renamed(dlpack="source")
    def from_dlpack(source: Any) -> Tensor:
        """Return a tensor that shares the memory of a DLPack capsule, or of an object that offers one.

        Memory that has gaps or is read-only is copied.
        """
        array = capsules.unpack(source)
        if isinstance(array, DeviceArray):
            return _sharing.on_gpu(array)  # type: ignore[no-any-return]
        order = tuple(sorted(range(array.ndim), key=lambda axis: -array.strides[axis]))
        if array.flags.c_contiguous or not array.transpose(order).flags.c_contiguous:
            return Tensor.from_numpy(array)
        return Tensor.from_numpy(array.transpose(order)).permute(shapes.inverse(order))

    @property
    def itemsize(self) -> int:
        """The bytes of one element."""
        return self.dtype.itemsize

    @property
    def nbytes(self) -> int:
        """The bytes of all elements."""
        return self.size * self.dtype.itemsize

    def dim(self) -> int:
        """Return the number of axes."""
        return self.ndim

    def numel(self) -> int:
        """Return the number of elements."""
        return self.size

    ndimension, nelement = dim, numel

    def init_data(self, *layout: Any, **hints: Any) -> Self:
        """Return this tensor, which is filled as soon as it is made."""
        return self

    to_tensor = init_data

    def value(self) -> Tensor:
        """Return this tensor."""
        return self

    @property
    def data(self) -> Tensor:
        """The same elements, cut off from differentiation. Assigning to this writes them."""
        return self.detach()

    @data.setter
    def data(self, value: Tensor) -> None:
        self.assign_value(value)

    def requires_grad_(self, requires_grad: bool = True) -> Self:
        """Return this tensor: `grad` differentiates by any argument that it is asked to."""
        return self

    def set_const_arg(self, const_arg: bool = True) -> Self:
        """Accept the hint that this tensor is a constant when it is passed to a compiled function."""
        self.const_arg = check.boolean("set_const_arg", "const_arg", const_arg)
        return self

    @renamed(hook_fn="hook")
    def register_hook(self, hook: Callable[[Tensor], Tensor | None]) -> HookHandle:
        """Call `hook` with this tensor's gradient whenever that is computed. A result replaces the gradient."""
        if self._gradient_hooks is None:
            self._gradient_hooks = Hooks()
            hook_handle.watch_gradient(self, self._gradient_hooks)
        return self._gradient_hooks.add("register_hook", hook, is_visible_to_traces=self._is_state)

    def hooks(self) -> list[Callable[[Tensor], Tensor | None]]:
        """List the functions that `register_hook` was given."""
        return [handle.function for handle in self._gradient_hooks or ()]

    def __contains__(self, element: Self | float) -> bool:
        return bool(self.equal(element).any())

    def __round__(self, ndigits: int = 0) -> Self:
        return self.round(decimals=ndigits)

    def __rmatmul__(self, other: Any) -> Tensor:
        return Tensor(other) @ self

    def __str__(self) -> str:
        return str(exchange.peek(self))

    def __repr__(self) -> str:
        array = exchange.peek(self)
        digits = 4 if self.dtype is dtypes.float16 else 8
        styles: Any = {"float_kind": lambda number: f"{number: .{digits}e}" if array.ndim else f"{number:g}"}
        value = np.array2string(array, sys.maxsize, separator=", ", formatter=styles)
        return f"Tensor(shape={list(self.shape)}, dtype={self.dtype}, value={chr(10) if self.ndim > 1 else ' '}{value})"

    def __format__(self, spec: str) -> str:
        return format(self._only_element(), spec) if spec else str(self)

    def __reduce__(self) -> tuple[Any, ...]:
        attributes = {name: value for name, value in vars(self).items() if name not in _ENGINE_FIELDS}
        order = shapes.order_of(self._layout.strides) if self._is_state else None
        return _restore, (type(self), exchange.peek(self), order), attributes


def _is_open(shape: Any) -> bool:
    return shape is None or (isinstance(shape, tuple | list) and any(n is None or isinstance(n, Symbol) for n in shape))


class Placeholder(Tensor):
    """Describes the tensors that a cell will be called with, and has no value.

    Its `shape` has -1 for an unknown extent, and is `(-2,)` if the number of axes is unknown too.
    """

    def __init__(
        self,
        input_data: None = None,
        dtype: DType | None = None,
        shape: Sequence[int | Symbol | None] | None = None,
        init: None = None,
        const_arg: bool = False,
        device: str | None = None,
    ) -> None:
        if dtype is None and shape is None and init is None:
            raise TypeError("For 'Tensor', 'input_data' must be numbers, but got None.")
        if dtype is None or init is not None:
            raise ValueError(f"For 'Tensor', the open shape {shape} needs a 'dtype', and neither data nor 'init'.")
        self._dtype = dtypes.resolve("Tensor", "dtype", dtype)
        self.symbolic_shape = None if shape is None else tuple(shape)

    @property
    def shape(self) -> tuple[int, ...]:
        if self.symbolic_shape is None:
            return (-2,)
        return tuple([-1 if n is None or isinstance(n, Symbol) else int(n) for n in self.symbolic_shape])

    @property
    def dtype(self) -> DType:
        return self._dtype

    @property
    def ndim(self) -> int:
        return len(self.shape)

    def __getattr__(self, name: str) -> Any:
        if name in ("_data", "_layout"):
            raise TypeError(f"{self!r} only describes an input, for 'set_inputs' or 'export', and has no value.")
        raise AttributeError(f"'Tensor' object has no attribute '{name}'")

    def __repr__(self) -> str:
        return f"Tensor(shape={list(self.shape)}, dtype={self.dtype}, value= )"

    __str__ = __repr__

    def __reduce__(self) -> tuple[Any, ...]:
        return Tensor, (None, self.dtype, self.symbolic_shape)


def _restore(kind: type[Tensor], array: Array, order: Order | None) -> Tensor:
    restored = object.__new__(kind)
    exchange.hold(restored, literals.to_array(array))
    if order is not None:
        exchange.rearrange(restored, order)
    return restored


def tensor(
    input_data: Any = None,
    dtype: DType | None = None,
    shape: Sequence[int | Symbol | None] | None = None,
    init: Initializer | None = None,
    const_arg: bool = False,
    device: str | None = None,
) -> Tensor:
    """Return a `Tensor` made from the same arguments."""
    return Tensor(input_data, dtype, shape, init, const_arg, device)


def is_tensor(obj: object) -> bool:
    """Whether `obj` is a `Tensor`."""
    return isinstance(obj, Tensor)


def swap_tensors(t1: Tensor, t2: Tensor) -> None:
    """Exchange the shapes, dtypes and elements of two tensors. Both stop sharing memory with others."""
    first, second = [creation.copy(check.instance("swap_tensors", "t1 and t2", x, Tensor)) for x in (t1, t2)]
    t1._become("swap_tensors", second)
    t2._become("swap_tensors", first)


def frombuffer(buffer: Any, *, dtype: DType, count: int = -1, offset: int = 0) -> Tensor:
    """Return a vector of the `count` elements from byte `offset` of `buffer`, whose memory it shares if it can."""
    return Tensor.from_numpy(np.frombuffer(buffer, dtypes.resolve("frombuffer", "dtype", dtype).numpy, count, offset))
