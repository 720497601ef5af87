"""Updating elements at positions that a tensor holds."""

from __future__ import annotations

from collections.abc import Sequence

from mindspore._arguments import renamed
from mindspore.common.tensor import Tensor
from mindspore.ops.functions import scattering as functions
from mindspore.ops.primitive import Primitive
from sporeling.base import check
from sporeling.lib import scattering


class _Locking(Primitive):
    def __init__(self, use_locking: bool = False) -> None:
        self.use_locking = check.boolean(self.name, "use_locking", use_locking)


class ScatterUpdate(_Locking):
    """The class form of `ops.scatter_update`."""

    __call__ = staticmethod(functions.scatter_update)


class ScatterAdd(_Locking):
    """The class form of `ops.scatter_add`."""

    __call__ = staticmethod(functions.scatter_add)


class ScatterSub(_Locking):
    """The class form of `ops.scatter_sub`."""

    __call__ = staticmethod(functions.scatter_sub)


class ScatterMul(_Locking):
    """The class form of `ops.scatter_mul`."""

    __call__ = staticmethod(functions.scatter_mul)


class ScatterDiv(_Locking):
    """The class form of `ops.scatter_div`."""

    __call__ = staticmethod(functions.scatter_div)


class ScatterMax(_Locking):
    """The class form of `ops.scatter_max`."""

    __call__ = staticmethod(functions.scatter_max)


class ScatterMin(_Locking):
    """The class form of `ops.scatter_min`."""

    __call__ = staticmethod(functions.scatter_min)


class ScatterNdUpdate(_Locking):
    """The class form of `ops.scatter_nd_update`."""

    __call__ = staticmethod(functions.scatter_nd_update)


class ScatterNdAdd(_Locking):
    """The class form of `ops.scatter_nd_add`."""

    __call__ = staticmethod(functions.scatter_nd_add)


class ScatterNdSub(_Locking):
    """The class form of `ops.scatter_nd_sub`."""

    __call__ = staticmethod(functions.scatter_nd_sub)


class ScatterNdMul(_Locking):
    """The class form of `ops.scatter_nd_mul`."""

    __call__ = staticmethod(functions.scatter_nd_mul)


class ScatterNdDiv(_Locking):
    """The class form of `ops.scatter_nd_div`."""

    __call__ = staticmethod(functions.scatter_nd_div)


class ScatterNdMax(_Locking):
    """The class form of `ops.scatter_nd_max`."""

    __call__ = staticmethod(functions.scatter_nd_max)


class ScatterNdMin(_Locking):
    """The class form of `ops.scatter_nd_min`."""

    __call__ = staticmethod(functions.scatter_nd_min)


class TensorScatterUpdate(Primitive):
    """The class form of `ops.tensor_scatter_update`."""

    __call__ = staticmethod(functions.tensor_scatter_update)


class TensorScatterAdd(Primitive):
    """The class form of `ops.tensor_scatter_add`."""

    __call__ = staticmethod(functions.tensor_scatter_add)


class TensorScatterSub(Primitive):
    """The class form of `ops.tensor_scatter_sub`."""

    __call__ = staticmethod(functions.tensor_scatter_sub)


class TensorScatterMul(Primitive):
    """The class form of `ops.tensor_scatter_mul`."""

    __call__ = staticmethod(functions.tensor_scatter_mul)


class TensorScatterDiv(Primitive):
    """The class form of `ops.tensor_scatter_div`."""

    __call__ = staticmethod(functions.tensor_scatter_div)


class TensorScatterMax(Primitive):
    """The class form of `ops.tensor_scatter_max`."""

    __call__ = staticmethod(functions.tensor_scatter_max)


class TensorScatterMin(Primitive):
    """The class form of `ops.tensor_scatter_min`."""

    __call__ = staticmethod(functions.tensor_scatter_min)


class ScatterNonAliasingAdd(ScatterNdAdd):
    """Another name for `ScatterNdAdd`."""


class ScatterNd(Primitive):
    """The class form of `ops.scatter_nd`."""

    __call__ = staticmethod(functions.scatter_nd)


class TensorScatterElements(Primitive):
    """The class form of `ops.tensor_scatter_elements`."""

    def __init__(self, axis: int = 0, reduction: str = "none") -> None:
        self.axis = check.integer(self.name, "axis", axis)
        self.reduction = check.choice(self.name, "reduction", reduction, ("none", "add"))

    def __call__(self, data: Tensor, indices: Tensor, updates: Tensor) -> Tensor:
        return functions.tensor_scatter_elements(data, indices, updates, self.axis, self.reduction)


class ScatterAddWithAxis(TensorScatterElements):
    """Adds to the elements that `GatherD` would read, in a copy."""

    def __init__(self, axis: int = 0) -> None:
        super().__init__(axis, "add")


class IndexAdd(Primitive):
    """The class form of `ops.index_add`."""

    def __init__(self, axis: int, use_lock: bool = True, check_index_bound: bool = True) -> None:
        self.axis = check.integer(self.name, "axis", axis)
        self.use_lock, self.check_index_bound = use_lock, check_index_bound

    def __call__(self, x: Tensor, indices: Tensor, y: Tensor) -> Tensor:
        return functions.index_add(x, indices, y, self.axis)


class InplaceIndexAdd(IndexAdd):
    """The class form of `ops.inplace_index_add`."""


class IndexFill(Primitive):
    """The class form of `ops.index_fill`."""

    __call__ = staticmethod(renamed(dim="axis")(functions.index_fill))


class IndexPut(Primitive):
    """Returns what `x1[*indices] = x2` would leave; with `accumulate`, every value is added instead."""

    def __init__(self, accumulate: int = 0) -> None:
        self.accumulate = int(check.number(self.name, "accumulate", int(accumulate), 0, 1))

    def __call__(self, x1: Tensor, x2: Tensor, indices: Sequence[Tensor]) -> Tensor:
        return scattering.index_put(x1, indices, x2, bool(self.accumulate))


class _FixedRows(Primitive):
    _combine: str | None

    def __init__(self, indices: int | Sequence[int]) -> None:
        self.indices = check.integers(self.name, "indices", indices)

    def __call__(self, x: Tensor, input_v: Tensor) -> Tensor:
        return scattering.scatter_rows(x, self.indices, input_v, self._combine, self.name)


class InplaceUpdate(_FixedRows):
    """The class form of `ops.inplace_update`, with the rows fixed."""

    _combine = None


class InplaceAdd(_FixedRows):
    """The class form of `ops.inplace_add`."""

    _combine = "add"


class InplaceSub(_FixedRows):
    """The class form of `ops.inplace_sub`."""

    _combine = "sub"


class InplaceUpdateV2(Primitive):
    """The class form of `ops.inplace_update`."""

    def __call__(self, x: Tensor, indices: int | Sequence[int] | Tensor, v: Tensor) -> Tensor:
        return functions.inplace_update(x, v, indices)


class TensorScatterElementsExt(TensorScatterElements):
    """`TensorScatterElements`, with `reduce` for `reduction`."""

    def __init__(self, axis: int = 0, reduce: str = "none") -> None:
        super().__init__(axis, reduce)
