"""Transforms for data of any kind."""

from __future__ import annotations

import enum
from collections.abc import Callable, Sequence
from types import EllipsisType
from typing import Any, TypeVar

import numpy as np
from PIL.Image import Image

from mindspore._arguments import renamed
from mindspore.dataset import _seeds, _values
from mindspore.dataset.transforms import _base
from mindspore.dataset.transforms._base import Operation, Transform
from sporeling.base import check, dtypes
from sporeling.base.dtypes import DType
from sporeling.ir.graph import Array

F = TypeVar("F", bound=Callable[..., Any])
TensorOperation = PyTensorOperation = Transform


@renamed(function="func")
def not_random(func: F) -> F:
    """Accept the hint that `func` draws no random numbers."""
    return func


class Group(Transform):
    """Applies some of `transforms`, which may be any functions."""

    _keeps_pillow = True

    def __init__(self, transforms: Sequence[Operation]) -> None:
        if not isinstance(transforms, tuple | list):
            raise TypeError(f"For '{type(self).__name__}', 'transforms' must be a list, but got {transforms!r}.")
        if not transforms:
            raise ValueError(f"For '{type(self).__name__}', 'transforms' must not be empty.")
        self.transforms = _base.listed(type(self).__name__, "transforms", transforms)

    @property
    def _parts(self) -> Sequence[Operation]:  # type: ignore[override]
        return self.transforms

    @property
    def _is_simple(self) -> bool:  # type: ignore[override]
        return all(getattr(part, "_is_simple", False) for part in self.transforms)

    def _chosen(self) -> Sequence[Operation]:
        return self.transforms

    def _taken(self, value: Any) -> Any:
        return value

    def _on_row(self, *values: Any) -> Sequence[Any]:
        return _base.in_turn(self._chosen(), values)

    def _apply(self, value: Any) -> Any:
        return self._on_row(value)[0]


class Compose(Group):
    """Applies `transforms` in turn."""

    _returns_tuple = False

    @_base.own_call
    def __call__(self, *inputs: Any) -> Any:
        results = tuple(map(_values.cell, self._on_row(*inputs)))
        # Compat: where MindSpore works on PIL images, even a single result comes in a tuple.
        is_tuple = self._returns_tuple or _base.uses_pillow(self) or any(isinstance(x, Image) for x in inputs)
        return results if is_tuple or len(results) != 1 else results[0]

    @staticmethod
    def reduce(operations: list[Operation]) -> list[Operation]:
        """Return `operations` as they are. A `map` joins them itself."""
        return operations


class RandomApply(Group):
    """Applies all `transforms` with probability `prob`, and otherwise none."""

    def __init__(self, transforms: Sequence[Operation], prob: float = 0.5) -> None:
        super().__init__(transforms)
        self.prob = check.number("RandomApply", "prob", prob, 0, 1)

    def _chosen(self) -> Sequence[Operation]:
        return self.transforms if _seeds.draws().random() < self.prob else ()


class RandomChoice(Group):
    """Applies one of `transforms`."""

    def _chosen(self) -> Sequence[Operation]:
        return [_seeds.draws().choice(self.transforms)]


class RandomOrder(Group):
    """Applies all `transforms`, in a random order."""

    def _chosen(self) -> Sequence[Operation]:
        return _seeds.draws().sample(self.transforms, len(self.transforms))


class TypeCast(Transform):
    """Converts to a dtype."""

    _is_table = True

    def __init__(self, data_type: Any) -> None:
        self.data_type = dtypes.resolve(type(self).__name__, "data_type", data_type)

    def _apply(self, value: Array) -> Array:
        return value.astype(self.data_type.numpy, copy=False)

    _bulk = _apply


class OneHot(Transform):
    """Turns each label into a row with a 1 at its place, in the labels' dtype. A negative label gives zeros.

    With `smoothing_rate`, that share is spread evenly over all classes, and the dtype is float64.
    """

    def __init__(self, num_classes: int, smoothing_rate: float = 0.0) -> None:
        self.num_classes = check.positive_int("OneHot", "num_classes", num_classes)
        self.smoothing_rate = check.number("OneHot", "smoothing_rate", smoothing_rate, 0, 1)

    def _rows(self, labels: Array) -> Array:
        if labels.dtype.kind not in "iu" or labels.max(initial=0) >= self.num_classes:
            raise RuntimeError(f"For 'OneHot', labels must be integers below {self.num_classes}, but got {labels}.")
        hot, rate = labels[..., None] == np.arange(self.num_classes), self.smoothing_rate
        return np.asarray(hot * (1 - rate) + rate / self.num_classes) if rate else np.asarray(hot, labels.dtype)

    def _apply(self, value: Array) -> Array:
        return self._rows(value.squeeze())

    def _bulk(self, batch: Array) -> Array:
        return self._rows(batch.reshape(len(batch), *batch[0].squeeze().shape))


def _require_same_kind(op: str, array: Array, value: Any) -> None:
    if (array.dtype.kind in "US") != (np.asarray(value).dtype.kind in "US"):
        raise RuntimeError(f"For '{op}', text and numbers do not mix, but got {value!r} for data of {array.dtype}.")


class Fill(Transform):
    """Sets every element to `fill_value`."""

    def __init__(self, fill_value: Any) -> None:
        self.fill_value = fill_value

    def _apply(self, value: Array) -> Array:
        _require_same_kind("Fill", value, self.fill_value)
        return np.full(value.shape, self.fill_value, None if value.dtype.kind in "US" else value.dtype)


class Duplicate(Transform):
    """Gives a column twice."""

    _is_simple = False

    def _on_row(self, *values: Array) -> Sequence[Array]:
        (value,) = values
        return value, value.copy()


class Concatenate(Transform):
    """Joins the columns' vectors, between `prepend` and `append`."""

    def __init__(self, axis: int = 0, prepend: Array | None = None, append: Array | None = None) -> None:
        if check.integer("Concatenate", "axis", axis) not in (0, -1):
            raise ValueError(f"For 'Concatenate', 'axis' must be 0 or -1, but got {axis}.")
        self.axis, self.prepend, self.append = axis, prepend, append

    def _on_row(self, *values: Array) -> Sequence[Array]:
        parts = [part for part in (self.prepend, *values, self.append) if part is not None]
        for part in parts:
            _require_same_kind("Concatenate", values[0], part)
        joined, dtype = np.concatenate(parts, self.axis), values[0].dtype
        result = joined if dtype.kind in "US" else joined.astype(dtype, copy=False)
        if dtype.kind in "biu" and (result != joined).any():
            raise RuntimeError(f"For 'Concatenate', all values must fit the first column's {dtype}, but got {joined}.")
        return [result]

    def _apply(self, value: Array) -> Array:
        return self._on_row(value)[0]


class Relational(enum.IntEnum):
    """The comparisons of `Mask`."""

    EQ = 0
    NE = 1
    GT = 2
    GE = 3
    LT = 4
    LE = 5


class Mask(Transform):
    """Compares each element with `constant`."""

    def __init__(self, operator: Relational, constant: Any, dtype: DType = dtypes.bool_) -> None:
        self.operator, self.constant = check.instance("Mask", "operator", operator, Relational), constant
        self.dtype = dtypes.resolve("Mask", "dtype", dtype)

    def _apply(self, value: Array) -> Array:
        compare = (np.equal, np.not_equal, np.greater, np.greater_equal, np.less, np.less_equal)[self.operator]
        return np.asarray(compare(value, self.constant), self.dtype.numpy)

    _bulk = _apply


def pad_end(array: Array, shape: Sequence[int], value: Any) -> Array:
    """Cut or fill the end of each axis to reach `shape`. The `value` None is zero or empty text."""
    if value is not None:
        _require_same_kind("padding", array, value)
    is_text = array.dtype.kind in "US"
    dtype = np.result_type(array, np.array(value)) if is_text and value is not None else array.dtype
    result = np.zeros(shape, dtype) if value is None else np.full(shape, value, dtype)
    kept = tuple([slice(min(sizes)) for sizes in zip(array.shape, shape)])
    result[kept] = array[kept]
    return result


class PadEnd(Transform):
    """Cuts or fills the end of each axis to reach `pad_shape`, in which None leaves an axis as it is."""

    def __init__(self, pad_shape: Sequence[int | None], pad_value: Any = None) -> None:
        self.pad_shape = [
            None if size is None else check.positive_int("PadEnd", "pad_shape", size) for size in pad_shape
        ]
        self.pad_value = pad_value

    def _apply(self, value: Array) -> Array:
        if value.ndim != len(self.pad_shape):
            raise RuntimeError(f"For 'PadEnd', the data must have the axes of {self.pad_shape}, but got {value.shape}.")
        return pad_end(value, [size or own for size, own in zip(self.pad_shape, value.shape)], self.pad_value)


class Slice(Transform):
    """Takes an index, a list of them, a slice, or with None or True all, on each leading axis. No axis is dropped."""

    def __init__(self, *slices: int | list[int] | slice | EllipsisType | None) -> None:
        self.slice_input_ = slices

    def _apply(self, value: Array) -> Array:
        for axis, kept in enumerate(self.slice_input_):
            if kept is not None and kept is not Ellipsis and kept is not True:
                value = value[(slice(None),) * axis + ([kept] if isinstance(kept, int | np.integer) else kept,)]
        return value


class Unique(Transform):
    """Gives a batch's distinct values in order of appearance, each element's place among them, and their counts."""

    _is_simple = False

    def _on_row(self, *values: Array) -> Sequence[Array]:
        (value,) = values
        distinct, first, places, counts = np.unique(value, True, True, True)
        order = np.argsort(first)
        return (
            distinct[order],
            np.argsort(order)[places.ravel()].astype(np.int32),
            counts[order].astype(np.int32),
        )
