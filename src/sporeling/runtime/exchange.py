"""Moves data between tensors and NumPy arrays."""

from __future__ import annotations

import weakref
from typing import TYPE_CHECKING, Any

import numpy as np

from sporeling import backends
from sporeling.backends import devices
from sporeling.backends.cuda.arrays import DeviceArray, span
from sporeling.base import dtypes, shapes
from sporeling.base.shapes import Order
from sporeling.compiler.layout import Request
from sporeling.ir.graph import Array, Graph, Value
from sporeling.prims.constants import literal
from sporeling.prims.pointwise import Copy
from sporeling.runtime import residence
from sporeling.runtime.core import C, Layout, TensorCore, make, root_of
from sporeling.runtime.dispatch import apply
from sporeling.runtime.mutation import refresh_views
from sporeling.runtime.state import state, switched
from sporeling.runtime.trace import array_of, is_constant

if TYPE_CHECKING:
    from sporeling.backends.cuda.gpu import Gpu


def hold(tensor: TensorCore, array: Array) -> None:
    """Initialise `tensor` to show `array`, which is row-major and writable. While tracing it becomes a constant."""
    if state.trace is None or tensor._is_state or array.dtype.kind in "US":
        tensor._data, tensor._layout = array, Layout.of_array(array)
    else:
        state.trace.adopt(tensor, literal(array))


def from_array(array: Array) -> Any:
    """Return a tensor that `hold`s `array`."""
    tensor = object.__new__(TensorCore._result_class)
    hold(tensor, array)
    return tensor


def settled(tensor: TensorCore) -> Any:
    """Return the array that has the tensor's present value, on whichever device it is."""
    trace = state.trace
    if trace is not None:
        if isinstance(tensor._data, Value) and is_constant(tensor._data):
            return backends.build(Request(Graph([], [tensor._data]), ()), specialized=False)()[0]
        trace.settle(tensor)
    return array_of(tensor)


def peek(tensor: TensorCore) -> Array:
    """Return the tensor's present value in whatever layout it has, for reading at once."""
    data = settled(tensor)
    if type(data) is DeviceArray and span(data.spec, data.strides)[1] > 4 * data.spec.size * data.spec.dtype.itemsize:
        data = detached_copy(tensor)[0]
    return data.to_host() if type(data) is DeviceArray else data


def moved(tensor: C, gpu: Gpu | None) -> C:
    """Return `tensor`, or if it is not on `gpu` (None for the host) a copy there. Gradients pass through."""
    if state.trace is not None or residence.gpu_of(array_of(tensor)) is gpu or tensor.dtype is dtypes.string:
        return tensor
    array = np.array(peek(tensor), order="C")
    result: C = make(residence.copied_to(gpu, array, Layout.of_array(array)), Layout.of_array(array))
    result._edge = tensor._edge
    return result


def _copy(tensor: TensorCore, order: Order) -> Any:
    with switched(None):
        return apply(Copy(order), [tensor])


def rearrange(tensor: TensorCore, order: Order) -> None:
    """Move a tensor that is no view to memory laid out in `order`. Its value and its views stay the same."""
    if tensor._layout.strides != shapes.dense_strides(tensor.shape, order):
        with switched(None):
            moved = apply(Copy(order), [tensor])
            tensor._data, tensor._layout = moved._data, moved._layout
            refresh_views(tensor)


class _Loan:
    """Stands between a tensor's memory and the arrays that users have of it, and so lives as long as they do."""

    def __init__(self, tensor: TensorCore, array: Array) -> None:
        self.array = array
        self.__array_interface__ = array.view(f"V{array.itemsize}").__array_interface__
        token = object()
        _loans[token] = id(tensor)
        weakref.finalize(self, _end_loan, tensor, token)


_loans: dict[object, int] = {}
"""For each array through which users may change a state tensor unnoticed, the tensor's `id`."""
_displaced: dict[int, tuple[weakref.ref[TensorCore], Order]] = {}


def _end_loan(tensor: TensorCore, token: object) -> None:
    tensor._version += 1
    del _loans[token]


def share(tensor: TensorCore) -> Array:
    """Return a row-major array. It shares the tensor's memory, unless that is a view with gaps or repeats.

    While operators run on a GPU, the array of a tensor that is there is a copy.
    """
    data = tensor._data
    if type(data) is np.ndarray and tensor._link is None and not tensor._is_state and state.trace is None:  # noqa: SIM102
        if (flags := data.flags).c_contiguous and flags.writeable:
            return data.view()
    if type(data := settled(tensor)) is DeviceArray:
        if devices.target() is not None:
            is_ready = data.strides == shapes.dense_strides(tensor.shape)
            return peek(tensor if is_ready else _copy(make(data, tensor._layout), shapes.row_major(tensor.ndim)))
        residence.move(tensor, None)
    array, root = peek(tensor), root_of(tensor)
    if array is not tensor._data:
        return np.asarray(array, order="C")
    if not (array.flags.c_contiguous and array.flags.writeable):
        if devices.target() is not None:
            return np.array(array, order="C")
        if tensor is not root:
            return _copy(tensor, shapes.row_major(tensor.ndim))._data  # type: ignore[no-any-return]
        if tensor._is_state:
            _displaced[id(tensor)] = weakref.ref(tensor), shapes.order_of(tensor._layout.strides)
        rearrange(tensor, shapes.row_major(tensor.ndim))
        array = tensor._data
    return np.asarray(_Loan(root, array)).view(array.dtype) if root._is_state else array.view()


def restore_layouts() -> None:
    """Move state that `share` made row-major back to its faster layout, once no array of it is left."""
    for key in set(_displaced) - set(_loans.values()) if _displaced else ():
        reference, order = _displaced.pop(key, (None, ()))  # Another thread may have come first.
        if reference and (tensor := reference()) is not None and tensor.ndim == len(order):
            rearrange(tensor, order)


def detached_copy(tensor: TensorCore) -> tuple[Any, Layout]:
    """Return new memory with the tensor's present value, and its layout, even while tracing."""
    data = settled(tensor)
    source = make(data, Layout.of(data.spec, data.strides) if type(data) is DeviceArray else Layout.of_array(data))
    copy = _copy(source, shapes.order_of(source._layout.strides))
    return copy._data, copy._layout
