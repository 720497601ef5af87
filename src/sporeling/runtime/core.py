"""The state of a tensor. What can be done with one is in the other modules."""

from __future__ import annotations

import weakref
from collections.abc import Callable
from functools import lru_cache
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self, TypeVar

import numpy as np

from sporeling.base import dtypes, shapes
from sporeling.base.dtypes import DType
from sporeling.base.shapes import Shape, Strides
from sporeling.ir.graph import Array, Prim, Spec
from sporeling.prims.views import View

if TYPE_CHECKING:
    from sporeling.runtime.tape import Edge


class Layout:
    """A tensor's shape, dtype and physical strides. Equal layouts are one object, so they make cheap cache keys."""

    __slots__ = ("__weakref__", "dtype", "shape", "spec", "strides")
    _known: ClassVar[weakref.WeakValueDictionary[tuple[Spec, Strides], Layout]] = weakref.WeakValueDictionary()

    def __init__(self, spec: Spec, strides: Strides) -> None:
        self.spec, self.strides = spec, strides
        self.shape, self.dtype = spec

    @classmethod
    def of(cls, spec: Spec, strides: Strides | None = None) -> Layout:
        """Return the layout with these strides, by default row-major."""
        key = spec, shapes.dense_strides(spec.shape) if strides is None else strides
        return cls._known.get(key) or cls._known.setdefault(key, cls(*key))

    @classmethod
    def of_array(cls, array: Array) -> Layout:
        if array.flags.c_contiguous:
            return _row_major(array.shape, array.dtype)
        spec = Spec(array.shape, dtypes.from_numpy(array.dtype))
        return cls.of(
            spec, tuple([step // array.itemsize if n > 1 else 0 for n, step in zip(array.shape, array.strides)])
        )


@lru_cache(maxsize=1024)
def _row_major(shape: Shape, dtype: np.dtype[Any]) -> Layout:
    return Layout.of(Spec(shape, dtypes.from_numpy(dtype)))


class Link(NamedTuple):
    """Says that a tensor is a view of `parent`, so that writes to either reach the other."""

    parent: TensorCore
    prim: View
    strides: Strides
    """The strides it would have if its root were row-major. They alone decide what users see as aliases."""
    is_shared: bool
    """Whether it shows the parent's memory. If the parent's layout does not allow that, it holds a copy."""


class TensorCore:
    """Data, either an array or while tracing a graph's value, with its place among views and on the tape."""

    _data: Any
    _layout: Layout
    _edge: Edge | None = None
    _link: Link | None = None
    _strides: Strides | None = None
    """For what stands in for a view while tracing, and so has no link, the strides of that view's link."""
    _views: list[weakref.ref[TensorCore]] | None = None
    _has_copied_views = False
    _is_snapshot = False
    """A snapshot is never written to, so it can share memory with anything."""
    _is_state: ClassVar[bool] = False
    """State, such as a parameter, is known to compiled functions by identity."""
    _version = 0

    _result_class: ClassVar[type[TensorCore]]
    _dispatch: ClassVar[Callable[[Prim, tuple[Any, ...]], Any]]

    def __init_subclass__(cls, results: bool = False) -> None:
        """With `results`, operators return instances of this class from now on."""
        if results:
            TensorCore._result_class = cls

    @property
    def shape(self) -> Shape:
        """The length of each axis."""
        return self._layout.shape

    @property
    def dtype(self) -> DType:
        """The element type."""
        return self._layout.dtype

    @property
    def ndim(self) -> int:
        """The number of axes."""
        return len(self._layout.shape)

    @property
    def size(self) -> int:
        """The number of elements."""
        return self._layout.spec.size

    def _apply(self, prim: Prim, operands: tuple[Self, ...]) -> Self:
        return TensorCore._dispatch(prim, operands)  # type: ignore[no-any-return]


TensorCore._result_class = TensorCore
C = TypeVar("C", bound=TensorCore)


def make(data: Any, layout: Layout) -> Any:
    """Return a new tensor over `data`."""
    tensor = object.__new__(TensorCore._result_class)
    tensor._data, tensor._layout = data, layout
    return tensor


def root_of(tensor: TensorCore) -> TensorCore:
    """Return the tensor that `tensor` is a view of, which may be itself."""
    while tensor._link is not None:
        tensor = tensor._link.parent
    return tensor


def seen_strides(tensor: TensorCore) -> Strides:
    """Return the strides that decide which views of `tensor` are aliases."""
    return (tensor._link.strides if tensor._link else tensor._strides) or shapes.dense_strides(tensor.shape)


def views_of(tensor: TensorCore) -> list[TensorCore]:
    """List the direct views of `tensor` that are alive."""
    found = [reference() for reference in tensor._views or ()]
    return [view for view in found if view is not None and view._link is not None and view._link.parent is tensor]
