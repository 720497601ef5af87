"""Operators on Python's tuples, lists and numbers."""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable, Sequence
from typing import Any, ClassVar

from mindspore._arguments import needs_tensors
from mindspore.common.tensor import Tensor
from mindspore.ops.functions import language
from mindspore.ops.primitive import Primitive
from sporeling.base.dtypes import DType
from sporeling.lib import creation, joining


class _Binary(Primitive):
    _function: ClassVar[Callable[[Any, Any], Any]]

    def __call__(self, x: Any, y: Any) -> Any:
        return type(self)._function(x, y)


class ScalarAdd(_Binary):
    """Adds two numbers."""

    _function = operator.add


class ScalarSub(_Binary):
    """Subtracts two numbers."""

    _function = operator.sub


class ScalarMul(_Binary):
    """Multiplies two numbers."""

    _function = operator.mul


class ScalarDiv(_Binary):
    """Divides two numbers."""

    _function = operator.truediv


class ScalarFloorDiv(_Binary):
    """Divides two numbers, rounding down."""

    _function = operator.floordiv


class ScalarMod(_Binary):
    """Gives the remainder of two numbers."""

    _function = operator.mod


class ScalarPow(_Binary):
    """Raises a number to a power."""

    _function = operator.pow


class ScalarEq(_Binary):
    """Gives `x == y` for two numbers."""

    _function = operator.eq


class ScalarGe(_Binary):
    """Gives `x >= y` for two numbers."""

    _function = operator.ge


class ScalarGt(_Binary):
    """Gives `x > y` for two numbers."""

    _function = operator.gt


class ScalarLe(_Binary):
    """Gives `x <= y` for two numbers."""

    _function = operator.le


class ScalarLt(_Binary):
    """Gives `x < y` for two numbers."""

    _function = operator.lt


class SequenceAdd(_Binary):
    """Joins two sequences."""

    _function = operator.add


class SequenceMul(_Binary):
    """Repeats a sequence."""

    _function = operator.mul


class SequenceCount(_Binary):
    """Counts the items that equal a value."""

    _function = operator.countOf


class InSequence(Primitive):
    """Tells whether a sequence has an item."""

    def __call__(self, target: Any, sequence: Sequence[Any]) -> bool:
        return target in sequence


class SequenceIndex(Primitive):
    """Finds the first item that equals a value."""

    def __call__(self, sequence: Sequence[Any], target: Any, start: int = 0, end: int | None = None) -> int:
        if not isinstance(sequence, Sequence):
            raise TypeError(f"For '{self.name}', 'sequence' must be a tuple or a list, but got {sequence!r}.")
        return sequence.index(target, start, len(sequence) if end is None else end)


class SequenceMax(Primitive):
    """Gives the greatest item."""

    def __call__(self, sequence: Sequence[Any]) -> Any:
        return max(sequence)


class SequenceMin(Primitive):
    """Gives the least item."""

    def __call__(self, sequence: Sequence[Any]) -> Any:
        return min(sequence)


class SequenceAddN(Primitive):
    """Adds the items."""

    def __call__(self, sequence: Sequence[Any]) -> Any:
        return functools.reduce(operator.add, sequence)


class SequenceSlice(Primitive):
    """Slices a sequence."""

    def __call__(self, sequence: Sequence[Any], start: int, stop: int, step: int) -> Sequence[Any]:
        return sequence[start:stop:step]


class SequenceSliceSetItem(Primitive):
    """Gives a list with a slice replaced."""

    def __call__(self, sequence: Sequence[Any], target: Sequence[Any], start: int, stop: int, step: int) -> list[Any]:
        return language.list_setitem(sequence, slice(start, stop, step), target)


class SequenceZerosLike(Primitive):
    """Gives a zero for each item."""

    def __call__(self, sequence: Sequence[Any]) -> Sequence[Any]:
        zeros = [creation.zeros_like(x) if isinstance(x, Tensor) else type(x)() for x in sequence]
        return zeros if isinstance(sequence, list) else tuple(zeros)


class SequenceStack(Primitive):
    """Stacks a sequence of tensors along a new axis."""

    def __init__(self, axis: int = 0) -> None:
        self.axis = axis

    def __call__(self, sequence: Sequence[Tensor]) -> Tensor:
        return joining.stack(sequence, self.axis)


class ListAppend(Primitive):
    """Gives a list with one more item at the end."""

    def __call__(self, sequence: Sequence[Any], target: Any) -> list[Any]:
        return [*sequence, target]


class ListInsert(Primitive):
    """Gives a list with one more item before a position."""

    def __call__(self, sequence: Sequence[Any], index: int, target: Any) -> list[Any]:
        return [*sequence[:index], target, *sequence[index:]]


class TupleToTensor(Primitive):
    """Converts a sequence of numbers to a vector."""

    def __call__(self, input_tuple: Sequence[Any], dtype: DType | None = None) -> Tensor:
        return Tensor(input_tuple, dtype)


class ListToTensor(TupleToTensor):
    """Converts a list of numbers to a vector."""


class TensorToList(Primitive):
    """Converts a vector to a list of numbers."""

    @needs_tensors
    def __call__(self, input: Tensor) -> list[Any]:
        return list(input.reshaped((input.size,)).tolist())


class TensorToScalar(Primitive):
    """Converts a tensor of one element to a number."""

    @needs_tensors
    def __call__(self, input: Tensor) -> Any:
        return input.item()
